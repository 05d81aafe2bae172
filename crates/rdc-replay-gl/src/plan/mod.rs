//! What the frame does, as data. It is read from the capture alone, and calls no driver.
//!
//! Each chunk becomes an [`Operation`] when replay first reaches it. Draws and dispatches are decoded into a [`Draw`]
//! or a [`Dispatch`], whichever of GL's many calls made them. A [`Step`] says which events one operation covers.

mod calls;
pub mod coverage;
mod dispatches;
mod draws;
mod operations;
mod piecemeal;
mod steps;
mod targets;
mod windows;

pub(crate) use calls::calls;
pub use dispatches::Dispatch;
pub use draws::{Arguments, DirectArguments, Draw, FeedbackArguments, IndirectArguments, index_bytes};
pub use operations::{Operation, Plan, consumes_queries, start_state};
pub use piecemeal::windows_drawn_piecemeal;
pub use steps::Step;
pub use targets::Target;
pub use windows::{Window, WindowList};
