//! What a draw or dispatch can touch, going by its state alone. Its shaders may use less.

use std::{collections::BTreeMap, ops::Range, rc::Rc};

use rdc_core::{
    Api, Capture,
    frame::Work,
    state::{
        ArrayVersion, Attachment, Binding, Class, Condition, Counter, DescriptorArray, FeedbackBuffer, ImageAccess,
        Place, State, View,
    },
};

use super::Touched;
use crate::player::Subject;

/// The descriptors that [`Arrays`] keeps.
const KEPT_DESCRIPTORS: usize = 200_000;

/// The elements of long arrays of descriptors. Draws in a row mostly share them, and they are slow to read.
#[derive(Default)]
pub struct Arrays {
    known: BTreeMap<ArrayIdentity, Rc<[Binding]>>,
    descriptors: usize,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ArrayIdentity {
    version: ArrayVersion,
    space: u32,
    slot: u32,
    bounds: [u32; 2],
}

impl Arrays {
    /// A descriptor that cannot be read holds nothing here. The state's faults have its call.
    pub fn read(&mut self, capture: &Capture, array: &DescriptorArray) -> Rc<[Binding]> {
        let Range { start, end } = array.elements;
        let identity =
            ArrayIdentity { version: array.version, space: array.space, slot: array.slot, bounds: [start, end] };
        if self.descriptors > KEPT_DESCRIPTORS && !self.known.contains_key(&identity) {
            *self = Self::default();
        }
        let elements = self.known.entry(identity).or_insert_with(|| {
            let elements: Rc<[Binding]> = array.read(capture, start..end).flatten().collect();
            self.descriptors += elements.len() + 1;
            elements
        });
        elements.clone()
    }
}

impl Touched<'_> {
    pub(super) fn work(&mut self, subject: &Subject, state: &State, arrays: &mut Arrays) {
        state.bindings.iter().for_each(|binding| self.binding(binding));
        for array in &state.arrays {
            arrays.read(&subject.capture, array).iter().for_each(|binding| self.binding(binding));
        }
        if subject.follows_pointers(state) {
            subject.addresses.iter().for_each(|&(_, buffer)| self.write(buffer));
        }
        if let Some(condition) = state.condition {
            self.read_place(condition_place(condition));
        }
        if !state.is_compute {
            self.draw(subject.capture.api(), state);
        }
    }

    fn binding(&mut self, binding: &Binding) {
        let is_storage = matches!(binding.class, Class::Storage | Class::Image | Class::Counter);
        if is_storage && binding.access != Some(ImageAccess::ReadOnly) {
            self.write(binding.view.resource);
        } else {
            self.read(binding.view.resource);
        }
        if let Some(counter) = counter_place(&binding.view) {
            self.write_place(counter, 1);
        }
    }

    fn draw(&mut self, api: Api, state: &State) {
        if let Some(indices) = state.index_buffer {
            self.read(indices.buffer);
        }
        if let Some(redrawn) = state.redrawn {
            self.read_place(redrawn.primitives);
        }
        for vertices in &state.vertex_buffers {
            self.read(vertices.buffer);
            if state.work == Work::Unknown {
                self.read_place(Place::Recorded { buffer: vertices.buffer, slot: 0 });
            }
        }
        for buffer in state.feedback.iter().flat_map(|feedback| &feedback.buffers) {
            self.write(buffer.view.resource);
            self.write_place(filled_place(api, buffer), 1);
        }
        for target in &state.targets {
            if !matches!(target.attachment, Attachment::Resolve(_) | Attachment::DepthResolve) {
                self.write(target.view.resource);
            }
        }
    }
}

pub fn condition_place(Condition { resource, offset, width, .. }: Condition) -> Place {
    if width == 0 { Place::Query { owner: resource, index: 0 } } else { Place::Buffer { resource, offset } }
}

/// Where a D3D view keeps its count.
pub fn counter_place(view: &View) -> Option<Place> {
    Some(match view.counter? {
        Counter::InBuffer { buffer, offset } => Place::Buffer { resource: buffer, offset },
        _ => Place::ViewCounter(view.id),
    })
}

/// Where the number of recorded bytes is kept while draws record. Only D3D12 keeps it in a buffer all along.
pub fn filled_place(api: Api, buffer: &FeedbackBuffer) -> Place {
    let hidden =
        Place::Recorded { buffer: buffer.view.resource, slot: if api == Api::D3d11 { 0 } else { buffer.slot } };
    counter_place(&buffer.view).filter(|_| api == Api::D3d12).unwrap_or(hidden)
}
