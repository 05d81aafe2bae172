//! Runs the frame's calls.
//!
//! The [`Player`] steps through the plan. It hands draws and dispatches to `work`, and every other call to the module
//! of its subject in `calls`.

mod calls;
mod player;
mod state;
mod work;

pub use player::Player;
pub use state::RunMode;
