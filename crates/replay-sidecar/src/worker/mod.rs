//! Replay runs in a child process, because drivers crash and hang.
//!
//! A [`Supervisor`] starts this same binary as `rdscope replay-worker`, speaks the page's protocol to it over
//! pipes, and holds it to a deadline. The command line and the server both replay through one.

mod child;
mod devices;
mod pipe;
mod process;
mod supervisor;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
mod tools;

pub use child::serve;
pub use supervisor::{Interest, Listener, Supervisor, Target};

pub const SUBCOMMAND: &str = "replay-worker";
