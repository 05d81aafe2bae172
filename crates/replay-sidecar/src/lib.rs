//! The command line, the server behind the page, and the replay process that both of them use.
//!
//! This is all of the `rdscope` binary but its page, and no interface for other programs: those use `rdc-session` and
//! `rdc-replay`. It is a library so that it compiles while the page does, and not again when the page changes.

mod answers;
mod caller;
mod cli;
mod edit_files;
mod file;
mod opening;
mod server;
mod settings;
mod worker;

#[cfg(feature = "schema")]
pub use crate::cli::schemas::schemas;
pub use crate::{cli::run, server::Page};

/// A line for the user on standard error, if anyone is there to read it.
fn tell(line: impl std::fmt::Display) {
    use std::io::Write;
    match caller::current() {
        Some(caller) => caller.note(line.to_string()),
        None => _ = writeln!(std::io::stderr(), "{line}"),
    }
}
