//! What one event does to the results of another.

mod blank_texture;
mod discarded_read;
mod feedback_loop;
mod uncleared_depth;
mod undrawn_present;
mod unwritten_read;

use crate::rule::Rule;

pub const RULES: &[&Rule] = &[
    &discarded_read::RULE,
    &unwritten_read::RULE,
    &blank_texture::RULE,
    &feedback_loop::RULE,
    &uncleared_depth::RULE,
    &undrawn_present::RULE,
];
