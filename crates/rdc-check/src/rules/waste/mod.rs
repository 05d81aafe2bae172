//! Work that changes nothing that is shown.

mod mergeable_draws;
mod redundant_state;
mod unread;
mod unread_clear;
mod unread_pass;
mod unread_store;
mod unread_upload;
mod unused_resource;

use crate::rule::Rule;

pub const RULES: &[&Rule] = &[
    &unread_pass::RULE,
    &unread_clear::RULE,
    &unread_store::RULE,
    &unread_upload::RULE,
    &mergeable_draws::RULE,
    &redundant_state::RULE,
    &unused_resource::RULE,
];
