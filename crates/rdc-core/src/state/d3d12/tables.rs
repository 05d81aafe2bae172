//! A run of a heap's descriptors as bindings: a range of a table, or a whole heap that shaders index directly.

use alloc::{boxed::Box, rc::Rc};
use core::ops::Range;

use super::{
    descriptors::DescriptorCache,
    heaps::{Heap, Occupied},
};
use crate::{Api, Capture, Finding, ResourceId, state::model::*};

const CLASSES: [Class; 4] = [Class::Constants, Class::Resource, Class::Storage, Class::Sampler];

pub struct Window {
    pub heap_id: ResourceId,
    pub heap: Rc<Heap>,
    pub cache: Rc<DescriptorCache>,
    /// The index in the heap of element 0.
    pub start: u32,
    /// It may reach past the heap's end.
    pub count: u32,
    /// `None` for descriptors of every class.
    pub class: Option<Class>,
    pub space: u32,
    /// The register of element 0.
    pub slot: u32,
    pub stages: Stages,
    /// The call that bound the table or the heap.
    pub origin: Origin,
}

impl Window {
    /// Lists the first descriptors in `state`, and gives it the rest as an array.
    pub fn list(self, capture: &Capture, state: &mut State) -> Result<(), Finding> {
        let mut occupied = self.occupied(0..self.count);
        for slot in occupied.by_ref().take(LISTED_DESCRIPTORS) {
            state.bindings.push(self.binding(capture, slot)?);
        }
        let first_unlisted = occupied.next().map(|slot| slot.index - self.start);
        drop(occupied);
        state.arrays.extend(first_unlisted.map(|first| self.array_from(first)));
        Ok(())
    }

    pub fn array_from(self, first: u32) -> DescriptorArray {
        let indices = self.indices(first..self.count);
        let elements = first..indices.end - self.start;
        let written_by = self.heap.written_by(self.classes(), indices);
        DescriptorArray {
            class: self.class,
            stages: self.stages,
            space: self.space,
            slot: self.slot,
            elements,
            version: ArrayVersion { owner: self.heap_id, start: self.start, written_by },
            descriptors: Rc::new(self),
        }
    }

    fn classes(&self) -> &[Class] {
        if self.class.is_some() { self.class.as_slice() } else { &CLASSES }
    }

    /// The places in the heap of those `elements` that are inside it and have a register.
    fn indices(&self, elements: Range<u32>) -> Range<u32> {
        let room = self.heap.size.unwrap_or(u32::MAX).saturating_sub(self.start);
        let end = elements.end.min(room).min(u32::MAX - self.slot);
        self.start + elements.start.min(end)..self.start + end
    }

    fn occupied(&self, elements: Range<u32>) -> Box<dyn Iterator<Item = Occupied> + '_> {
        self.heap.occupied(self.classes(), self.indices(elements))
    }

    fn binding(&self, capture: &Capture, Occupied { index, class, held }: Occupied) -> Result<Binding, Finding> {
        let descriptor = self.cache.read(capture, held)?;
        let sampler = descriptor.sampling.map(|it| Sampler::new(Api::D3d12, ResourceId::NULL, *it, held.origin));
        let origin = if held.origin.eid > 0 { held.origin } else { self.origin };
        let binding = Binding::new(class, self.stages, self.slot + (index - self.start), descriptor.view, origin);
        Ok(Binding { space: self.space, sampler, ..binding })
    }
}

impl Descriptors for Window {
    fn elements<'a>(&'a self, capture: &'a Capture, range: Range<u32>) -> Elements<'a> {
        Box::new(self.occupied(range).map(|slot| self.binding(capture, slot)))
    }
}
