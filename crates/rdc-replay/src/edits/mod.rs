//! Edits, from what a user states to the [`Patches`] that a device applies.

mod patches;
mod recent;
mod stand_in_shape;

pub use self::patches::*;
pub use self::{recent::Recent, stand_in_shape::Outline};
