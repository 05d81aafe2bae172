//! The elements of descriptor arrays that a draw or a dispatch reaches.
//!
//! Each use of an array is followed by a store that marks its element, in a buffer that only this module binds.

use std::{collections::BTreeMap, sync::Arc};

use rdc_core::{Api, ResourceId, frame::Eid, state::DescriptorArray};
use rdc_pipeline::{
    Backing, BufferView, Descriptor, Resources, Storage, Table, draw,
    machine::{self, Dispatch},
};
use rdc_protocol::explain::UsedDescriptor;
use rdc_replay::{Result, fault, require};
use rdc_shader::{
    Kind, Resource,
    ir::{Binary, Expression, Handle, Memory, Shader, Statement},
};

use super::{
    edit::{add_after, handles},
    members::is_array,
};
use crate::{
    explain::{Explainer, work::Work},
    limits, pipeline_fault,
    run::{Ready, Rehearsal},
    shaders::{Linked, Translated},
};

/// One of a shader's arrays, and what was done with it.
struct Marks {
    stage: usize,
    resource: u32,
    /// For each element, a byte that says whether it was read, and then one for whether it was written.
    bytes: Vec<u8>,
}

impl Explainer<'_> {
    /// Fragments count even if they are hidden, so that the answer does not depend on the order of the tests.
    pub fn descriptors(&mut self, eid: Eid) -> Result<Vec<UsedDescriptor>> {
        let work = self.work(eid)?;
        let plain = self.link(&work, 0)?;
        let mut arrays = Vec::new();
        for (stage, shader) in plain.stages.iter().enumerate() {
            let declared = (0..).zip(&shader.ir.resources).filter(|(_, resource)| is_array(resource));
            arrays.extend(declared.map(|(resource, declared)| (stage, resource, elements(declared))));
        }
        if arrays.is_empty() {
            return Ok(Vec::new());
        }
        let (total, limit) =
            (arrays.iter().map(|&(.., elements)| u64::from(elements)).sum::<u64>(), limits::WATCHED_DESCRIPTORS);
        require!(total <= limit, Unsupported, "the arrays of event {eid} have more than {limit} descriptors");
        let blank =
            |(stage, resource, elements): (_, _, u32)| Marks { stage, resource, bytes: vec![0; 2 * elements as usize] };
        let mut marks: Vec<_> = arrays.into_iter().map(blank).collect();

        let marking = plain.edited(plain.stages.iter().map(|stage| with_marking(&stage.ir)).collect())?;
        self.run_marking(&work, &marking, &mut marks)?;
        let mut used: Vec<_> =
            marks.iter().flat_map(|marks| self.marked(&work, &plain.stages[marks.stage], marks)).collect();
        used.sort_by(|one, other| place(one).cmp(&place(other)));
        used.dedup_by(|later, kept| {
            let is_same = place(later) == place(kept);
            kept.is_written |= is_same && later.is_written;
            is_same
        });
        Ok(used)
    }

    fn run_marking(&mut self, work: &Work, marking: &Linked, marks: &mut [Marks]) -> Result<()> {
        let mut attached = (!work.state.is_compute).then(|| self.attached(work)).transpose()?;
        self.rehearse(work, marking, |Rehearsal { ready, workers, gaps }| {
            if let Some(caveat) = gaps.caveat("the list of descriptors") {
                return Err(fault!(Unsupported, "{caveat}"));
            }
            let first = workers.storage.buffers.len();
            let storage = workers.storage;
            let ran = match (ready, &mut attached, marking.programs()) {
                (Ready::Draw(mut draw), Some(attached), _) => {
                    lend(marks, &mut draw.resources, storage);
                    let outcomes = draw::run(&[draw], &mut attached.framebuffer, storage, workers.tick);
                    outcomes.into_iter().try_for_each(|outcome| outcome.map(drop))
                }
                (Ready::Dispatch { mut resources, groups }, _, [program]) => {
                    lend(marks, std::slice::from_mut(&mut resources), storage);
                    let dispatch =
                        Dispatch { program, resources: &resources, groups, first_group: work.state.first_group };
                    machine::dispatch(&dispatch, storage, workers.tick).map(drop)
                }
                _ => Ok(()),
            };
            marks.iter_mut().zip(storage.buffers.drain(first..)).for_each(|(marks, bytes)| marks.bytes = bytes);
            ran.map_err(pipeline_fault)
        })
    }

    fn marked(&mut self, work: &Work, shader: &Translated, marks: &Marks) -> Vec<UsedDescriptor> {
        let reached: Vec<_> = (0..).zip(marks.bytes.as_chunks().0).filter(|(_, marks)| **marks != [0, 0]).collect();
        let declared = &shader.ir.resources[marks.resource as usize];
        let is_own = |resource| resource == marks.resource as usize && !reached.is_empty();
        let bound = self.player.runner.bound_to(&self.player.subject, &work.state, shader, is_own);
        let bound: BTreeMap<_, _> = bound.iter().map(|used| (used.element, &used.binding)).collect();
        let has_elements = self.player.subject.capture.api() == Api::Vulkan;
        let first_slot = if declared.set == DescriptorArray::HEAP { 0 } else { declared.binding.unwrap_or(0) };
        let used = |(element, &[_, written]): (u32, &[u8; 2])| {
            let binding = bound.get(&element);
            let slot = if has_elements { first_slot } else { first_slot.saturating_add(element) };
            let resource = binding.filter(|_| declared.kind != Kind::Sampler).map(|binding| binding.view.resource);
            UsedDescriptor {
                name: declared.label().into(),
                space: declared.set,
                slot: binding.map_or(slot, |binding| binding.slot),
                element,
                resource: resource.filter(|&id| id != ResourceId::NULL),
                is_written: written != 0,
            }
        };
        reached.into_iter().map(used).collect()
    }
}

fn place(used: &UsedDescriptor) -> (u32, u32, u32, &str) {
    (used.space, used.slot, used.element, &used.name)
}

fn elements(array: &Resource) -> u32 {
    array.count.unwrap_or(u32::MAX).min(limits::UNBOUNDED_DESCRIPTORS)
}

/// The marks are a last resource, which has an element for each of the others.
fn with_marking(shader: &Shader) -> Shader {
    let mut marking = shader.clone();
    let own = shader.resources.len() as u32;
    marking.modes.has_early_tests = false;
    // This is the one kind of resource that no binding fills.
    marking.resources.push(Resource::new(String::new(), Kind::Uniforms, ""));
    add_after(&mut marking, &mut |_, statement, addition| {
        use Expression::{Atomic, Store, StoreTexel, TexelAtomic};
        let Statement::Let { expression, .. } = statement else { return };
        let is_write = matches!(expression, Store { .. } | Atomic { .. } | StoreTexel(..) | TexelAtomic(..));
        for Handle { resource, element } in handles(expression) {
            let Some(array) = shader.resources.get(resource as usize).filter(|it| is_array(it)) else { continue };
            let [end, which, value, marks] =
                [elements(array), is_write.into(), 1, resource].map(|bits| addition.constant(bits));
            let element = addition.add(Expression::Binary(Binary::UnsignedMin, element, end));
            let pair = addition.add(Expression::Binary(Binary::Add, element, element));
            let offset = addition.add(Expression::Binary(Binary::Add, pair, which));
            let memory = Memory::Buffer(Handle { resource: own, element: marks });
            addition.add(Store { memory, offset, bytes: 1, value });
        }
    });
    marking
}

/// Moves the marks to the end of the storage, and binds them.
fn lend(marks: &mut [Marks], resources: &mut [Resources], storage: &mut Storage) {
    let mut tables = vec![Table::default(); resources.len()];
    for Marks { stage, resource, bytes } in marks {
        let view = BufferView { backing: Backing::Stored(storage.buffers.len()), offset: 0, size: bytes.len() };
        tables[*stage].0.push((*resource, Descriptor { buffer: Some(view), ..Descriptor::default() }));
        storage.buffers.push(std::mem::take(bytes));
    }
    for (resources, table) in resources.iter_mut().zip(tables) {
        resources.tables.pop();
        resources.tables.push(Arc::new(table));
    }
}
