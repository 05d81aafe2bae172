//! `rdscope`: the command line, the server behind the page, and the replay process that both of them use.

mod cli;
mod file;
mod server;
mod settings;
mod worker;

fn main() -> std::process::ExitCode {
    cli::run()
}

/// A line for the user on standard error, if anyone is there to read it.
fn tell(line: impl std::fmt::Display) {
    use std::io::Write;
    _ = writeln!(std::io::stderr(), "{line}");
}
