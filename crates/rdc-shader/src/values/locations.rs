//! The locations of GL's uniforms, where the code states them.

use std::collections::BTreeMap;

use super::join_path;
use crate::{
    Shape, Type,
    limits::{self, Budget},
};

/// The location of each value in a default block, by its whole name. `first_locations` has those of the block's members.
pub fn uniform_locations(block: &Type, first_locations: &BTreeMap<String, u32>) -> BTreeMap<String, u32> {
    let mut numbering = Numbering { locations: BTreeMap::new(), next: 0, budget: Budget::new(limits::CONSTANTS) };
    // After a length that is in doubt, so is every location.
    for member in block.members().iter().filter(|member| member.of.is_certain()) {
        if let Some(&first) = first_locations.get(&member.name) {
            numbering.next = first;
            numbering.number(&member.of, member.name.clone());
        }
    }
    numbering.locations
}

/// Each scalar, vector, matrix or sampler takes the next location.
struct Numbering {
    locations: BTreeMap<String, u32>,
    next: u32,
    budget: Budget,
}

impl Numbering {
    fn number(&mut self, of: &Type, path: String) {
        match &of.shape {
            Shape::Array { element, length, .. } => {
                for index in 0..length.unwrap_or(0) {
                    if !self.budget.try_spend(1) {
                        break;
                    }
                    self.number(element, format!("{path}[{index}]"));
                }
            }
            Shape::Struct(members) => {
                for member in members.iter() {
                    if !self.budget.try_spend(1) {
                        break;
                    }
                    self.number(&member.of, join_path(&path, &member.name));
                }
            }
            Shape::Numeric(_) | Shape::Opaque => {
                self.locations.insert(path, self.next);
                self.next = self.next.saturating_add(1);
            }
        }
    }
}
