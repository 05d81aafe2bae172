//! `rdscope`: the command line, the server behind the page, and the replay process that both of them use.

mod cli;
mod counters;
mod file;
mod replay;

fn main() -> std::process::ExitCode {
    cli::run()
}
