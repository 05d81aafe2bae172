//! Edits, from what a user states to the [`Patches`] that a device applies.

mod patches;

pub use self::patches::*;
