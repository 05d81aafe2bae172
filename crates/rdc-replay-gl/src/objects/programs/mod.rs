//! Programs and pipelines. A program is linked once, when the frame first uses it, with the locations that it had.

mod interface;
mod link;
mod replaced;
mod table;

pub use interface::{FeedbackVaryings, Output};
pub use link::Linked;
pub use table::{Programs, STAGES, Work};
