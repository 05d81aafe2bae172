//! The console that Explorer opens when a capture is dropped on the program, or opened with it.

use std::{
    env,
    io::{self, IsTerminal},
};

use crate::tell;

/// That console closes with the program, so an error in it has to wait for its reader. A subcommand never waits, since a
/// scheduled task can have a console of its own that nobody sees.
pub fn keep_open(command: &clap::Command) {
    let has_subcommand = env::args_os().nth(1).is_some_and(|first| command.find_subcommand(first).is_some());
    if !has_subcommand && io::stdin().is_terminal() && io::stderr().is_terminal() && rdc_win32::owns_console() {
        tell("Press Enter to close this window.");
        _ = io::stdin().read_line(&mut String::new());
    }
}
