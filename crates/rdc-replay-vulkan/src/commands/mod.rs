//! The frame's calls: checked once, and then recorded and run as often as they are needed.
//!
//! [`translate`] turns each call into an operation of the [`Script`], which is data. The file of each subject has its
//! operations, their checks, and the one function that records them. `recorder` records a stretch of the script, and
//! the [`Player`] keeps track of how far the GPU has run. `edits` says what an edited frame records differently.

mod baking;
mod barriers;
mod bindings;
mod context;
mod copy_regions;
mod draws;
mod dynamic_state;
mod edits;
mod mirroring;
mod pass_instance;
mod passes;
mod player;
mod probe;
mod pushes;
mod queries;
mod recorder;
mod regions;
mod rendering_as_pass;
mod script;
mod state_key;
mod submissions;
mod transfer_images;
mod transfers;
pub mod translate;

pub use player::{Cycle, Player};
pub use probe::{Place, Probe, Work};
pub use script::Script;
