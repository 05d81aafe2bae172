//! What is wrong in the code itself.

mod disabled_feature;
mod invalid_shader;
mod unwritten_colour;
mod unwritten_position;
mod unwritten_variable;

use crate::rule::Rule;

pub const RULES: &[&Rule] = &[
    &invalid_shader::RULE,
    &unwritten_position::RULE,
    &unwritten_variable::RULE,
    &unwritten_colour::RULE,
    &disabled_feature::RULE,
];
