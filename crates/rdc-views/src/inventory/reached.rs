//! What draws and dispatches really used of the arrays of descriptors that they can reach.

use std::collections::{BTreeMap, BTreeSet};

use rdc_core::{ResourceId, contents::Contents, frame::Eid, state::Role};
use rdc_protocol::explain::UsedDescriptor;

use super::PartUse;
use crate::pipeline::{Report, Subject};

/// The elements that some events used, as a device found by running them. Of any other event nothing is known.
#[derive(Clone, Debug, Default)]
pub struct Reached(BTreeMap<Eid, Vec<UsedDescriptor>>);

impl Reached {
    pub fn insert(&mut self, eid: Eid, used: Vec<UsedDescriptor>) {
        self.0.insert(eid, used);
    }

    /// How many events are known.
    pub fn events(&self) -> usize {
        self.0.len()
    }

    /// The buffers and textures that an event used through arrays, if that is known.
    pub fn resources(&self, eid: Eid, contents: &Contents) -> Option<BTreeSet<ResourceId>> {
        Some(self.0.get(&eid)?.iter().filter_map(|used| Some(contents.resolve(used.resource?))).collect())
    }

    /// Of a resource's uses, makes certain those through an array that took place, and drops those that did not.
    pub fn settle(&self, id: ResourceId, uses: &mut Vec<PartUse>, contents: &Contents) {
        let id = contents.resolve(id);
        let parts: BTreeSet<_> = contents.residents(id).chain([id]).collect();
        let holds_it = |used: &&UsedDescriptor| used.resource.is_some_and(|it| parts.contains(&contents.resolve(it)));
        uses.retain_mut(|part| {
            let (Some(indices), Some(used)) = (&mut part.indices, self.0.get(&part.eid)) else { return true };
            let elements: BTreeSet<_> = used.iter().filter(holds_it).map(|used| used.element).collect();
            let Some(&first) = elements.first() else { return false };
            indices.first = first;
            indices.count = elements.len() as u32;
            part.is_reached = true;
            if part.role == Role::ShaderWrite && !used.iter().filter(holds_it).any(|used| used.is_written) {
                part.role = Role::ShaderRead;
            }
            true
        });
        uses.dedup();
    }

    /// Marks as unused the elements of a report that its event did not reach, in the arrays of which it reached some.
    pub fn mark(&self, report: &mut Report) {
        let Some(used) = self.0.get(&report.eid) else { return };
        let arrays: BTreeSet<_> = used.iter().map(|used| used.name.as_str()).collect();
        let elements: BTreeSet<_> = used.iter().map(|used| format!("{}[{}]", used.name, used.element)).collect();
        let is_passed_over = |name: &String| {
            let element = name.split_once('[').filter(|(_, index)| !index.contains('['));
            element.is_some_and(|(array, _)| arrays.contains(array)) && !elements.contains(name)
        };
        let bound =
            report.sections.iter_mut().filter(|it| matches!(it.subject, Subject::Resources | Subject::Samplers));
        for row in bound.flat_map(|section| &mut section.rows) {
            row.unused |=
                row.shader_name.as_ref().is_some_and(is_passed_over) && row.aliases.iter().all(is_passed_over);
        }
    }
}
