//! Push descriptors on a device that lacks them: after each push, all that the set holds becomes a live set.

use std::{collections::BTreeMap, rc::Rc};

use rdc_core::{
    api::vulkan::VkWriteDescriptorSet,
    meaning::vulkan::{Descriptor, Update, Values},
};
use rdc_protocol::NoteKind;
use rdc_replay::{Result, fault, require};

use super::{
    descriptors,
    layouts::SetLayout,
    sets::{LiveSet, Sets},
    store::Objects,
};
use crate::{driver::Gpu, plan::descriptors::invalid};

pub fn can_push(gpu: &Gpu) -> bool {
    gpu.features.has_extension("push_descriptor")
}

/// What the pushes to one set of a command buffer add up to.
#[derive(Clone)]
pub struct PushedSet {
    layout: Rc<SetLayout>,
    /// By binding, and then by element.
    held: BTreeMap<u32, BTreeMap<u32, Descriptor>>,
}

impl PushedSet {
    /// `earlier` is what the set held before. It counts only if its layout is compatible.
    pub fn after(earlier: Option<Self>, layout: &Rc<SetLayout>, writes: &[VkWriteDescriptorSet]) -> Result<Self> {
        require!(layout.captured.dynamic_offset_count() == 0, Invalid, "it pushes a set that has dynamic offsets");
        let earlier = earlier.filter(|earlier| earlier.layout.captured.is_compatible(&layout.captured));
        let mut held = earlier.map(|earlier| earlier.held).unwrap_or_default();
        for write in writes {
            for Update { binding, first, values } in layout.captured.written(write).map_err(invalid)? {
                let Values::Descriptors(descriptors) = values else {
                    return Err(fault!(Invalid, "it pushes an inline block"));
                };
                held.entry(binding.number).or_default().extend((first..).zip(descriptors));
            }
        }
        Ok(Self { layout: layout.clone(), held })
    }

    pub fn holds_the_same(&self, other: &Self) -> bool {
        self.held == other.held
    }

    pub fn make_live(&self, objects: &mut Objects, sets: &mut Sets) -> Result<Rc<LiveSet>> {
        let text = "the device lacks push descriptors, so each push binds an ordinary set";
        objects.cursor.note(NoteKind::Timing, text);
        let mut writes = Vec::new();
        for binding in self.layout.captured.bindings() {
            for (&element, &descriptor) in self.held.get(&binding.number).into_iter().flatten() {
                writes.extend(descriptors::writes(objects, &binding, element, &[descriptor])?);
            }
        }
        sets.add_own(objects, &self.layout, writes)
    }
}
