//! The last clear of each target, for the draws that are tested against it or drawn over it.

use std::collections::BTreeMap;

use rdc_core::{
    ResourceId,
    frame::Eid,
    state::{ClearValue, Operation},
};

use crate::script::Script;

/// It follows the frame forwards.
#[derive(Default)]
pub struct Clears {
    /// The steps of the script that it has taken in.
    steps: usize,
    pub colour: BTreeMap<ResourceId, Eid>,
    pub depth: BTreeMap<ResourceId, (Eid, f32)>,
    pub stencil: BTreeMap<ResourceId, (Eid, f32)>,
}

impl Clears {
    /// Takes in the clears up to an event's own.
    pub fn follow(&mut self, script: &Script, eid: Eid) {
        for step in script.steps[self.steps..].iter().take_while(|step| step.eid <= eid) {
            for operation in &step.operations {
                let Operation::Clear { target, value } = operation else { continue };
                match *value {
                    ClearValue::Depth(depth) => _ = self.depth.insert(target.resource, (step.eid, depth)),
                    ClearValue::Stencil { value, .. } => {
                        _ = self.stencil.insert(target.resource, (step.eid, value.into()))
                    }
                    _ => _ = self.colour.insert(target.resource, step.eid),
                }
            }
            self.steps += 1;
        }
    }
}
