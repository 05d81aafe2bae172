//! Edits, from what a user states to the [`Patches`] that a device applies.
//!
//! The [`Editor`] finds the work that each edit names, and refuses a list of which any edit does not fit. Then `constants`,
//! `overrides`, `stand_ins` and [`shaders`] each make one kind of patch, and `timing` tells whether the patches paid.

mod constants;
mod editor;
mod experiments;
mod model;
mod overrides;
mod patches;
mod products;
mod recent;
mod rejection;
pub mod shaders;
mod stand_in_shape;
mod stand_ins;
pub(crate) mod timing;
mod work;

pub(crate) use self::editor::{Editor, Resolved};
pub use self::{patches::*, recent::Recent, stand_in_shape::Outline, work::captured_work};
