//! Runs the frame's calls.
//!
//! The [`Player`] steps through the plan. It hands draws and dispatches to `work`, and every other call to the module
//! of its subject in `calls`. `edits` changes what an event finds, for that event alone.

mod calls;
mod edits;
mod player;
mod state;
mod work;

pub use player::Player;
pub use state::RunMode;
