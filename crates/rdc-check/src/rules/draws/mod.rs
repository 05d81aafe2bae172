//! What draws come to once their shaders have run.

mod blank_target;
mod empty_draw;
mod hidden_draw;
mod losses;
mod missing_mips;
mod non_finite_output;
mod redundant_draw;

use crate::rule::Rule;

pub const RULES: &[&Rule] = &[
    &blank_target::RULE,
    &empty_draw::RULE,
    &non_finite_output::RULE,
    &hidden_draw::RULE,
    &redundant_draw::RULE,
    &missing_mips::RULE,
];
