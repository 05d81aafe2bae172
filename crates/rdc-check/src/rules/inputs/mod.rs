//! What a draw or a dispatch is given.

mod api_error;
mod attribute_type;
mod equal_indices;
mod equal_vertices;
mod garbage_constant;
mod incomplete_texture;
mod index_type;
mod matrices;
mod missing_attribute;
mod missing_state;
mod mistyped_resource;
mod out_of_range;
mod short_constants;
mod singular_matrix;
mod unbound_resource;
mod varying_mismatch;
mod vertex_stride;
mod vertices;

use crate::rule::Rule;

pub const RULES: &[&Rule] = &[
    &index_type::RULE,
    &missing_state::RULE,
    &api_error::RULE,
    &garbage_constant::RULE,
    &singular_matrix::RULE,
    &short_constants::RULE,
    &attribute_type::RULE,
    &missing_attribute::RULE,
    &vertex_stride::RULE,
    &out_of_range::RULE,
    &equal_indices::RULE,
    &equal_vertices::RULE,
    &mistyped_resource::RULE,
    &incomplete_texture::RULE,
    &unbound_resource::RULE,
    &varying_mismatch::RULE,
];
