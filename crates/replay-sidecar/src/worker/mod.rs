//! Replay runs in a child process, because drivers crash and hang.
//!
//! A [`Supervisor`] starts this same binary as `rdscope replay-worker`, speaks the page's protocol to it over its
//! standard input and output, and holds it to a deadline. The command line and the server both replay through one.

mod child;
mod devices;
mod pipe;
mod process;
mod supervisor;
mod tools;

pub use child::serve;
pub use supervisor::{Interest, Listener, Supervisor, Target};

pub const SUBCOMMAND: &str = "replay-worker";
