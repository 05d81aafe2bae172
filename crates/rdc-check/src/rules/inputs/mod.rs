//! What a draw or a dispatch is given.

mod index_type;

use crate::rule::Rule;

pub const RULES: &[&Rule] = &[&index_type::RULE];
