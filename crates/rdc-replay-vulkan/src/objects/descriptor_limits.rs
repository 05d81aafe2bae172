//! Holds a pipeline layout against the device's limits on descriptors. Many drivers run one that is over them, and
//! programs declare far more than they fill, so that costs only a note.
//!
//! Soundness: the one call asks a device of Vulkan 1.2 for a structure of that version.

use ash::vk::{self, DescriptorType as Type};
use rdc_core::ResourceId;
use rdc_protocol::NoteKind;

use super::{layouts::SetLayout, store::Objects};
use crate::plan::descriptors::descriptor_type;

/// What one stage can have of some types.
struct Limit {
    noun: &'static str,
    types: &'static [Type],
    most: u32,
    /// Where a set can be updated after it is bound.
    most_after_bind: u32,
}

fn limits(objects: &Objects) -> [Limit; 5] {
    let gpu = &objects.gpu;
    let mut after_bind = vk::PhysicalDeviceDescriptorIndexingProperties::default();
    let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut after_bind);
    unsafe { gpu.instance.get_physical_device_properties2(gpu.physical, &mut chain) };
    let plain = gpu.limits();
    [
        Limit {
            noun: "samplers",
            types: &[Type::SAMPLER, Type::COMBINED_IMAGE_SAMPLER],
            most: plain.max_per_stage_descriptor_samplers,
            most_after_bind: after_bind.max_per_stage_descriptor_update_after_bind_samplers,
        },
        Limit {
            noun: "sampled images",
            types: &[Type::SAMPLED_IMAGE, Type::COMBINED_IMAGE_SAMPLER, Type::UNIFORM_TEXEL_BUFFER],
            most: plain.max_per_stage_descriptor_sampled_images,
            most_after_bind: after_bind.max_per_stage_descriptor_update_after_bind_sampled_images,
        },
        Limit {
            noun: "storage images",
            types: &[Type::STORAGE_IMAGE, Type::STORAGE_TEXEL_BUFFER],
            most: plain.max_per_stage_descriptor_storage_images,
            most_after_bind: after_bind.max_per_stage_descriptor_update_after_bind_storage_images,
        },
        Limit {
            noun: "uniform buffers",
            types: &[Type::UNIFORM_BUFFER, Type::UNIFORM_BUFFER_DYNAMIC],
            most: plain.max_per_stage_descriptor_uniform_buffers,
            most_after_bind: after_bind.max_per_stage_descriptor_update_after_bind_uniform_buffers,
        },
        Limit {
            noun: "storage buffers",
            types: &[Type::STORAGE_BUFFER, Type::STORAGE_BUFFER_DYNAMIC],
            most: plain.max_per_stage_descriptor_storage_buffers,
            most_after_bind: after_bind.max_per_stage_descriptor_update_after_bind_storage_buffers,
        },
    ]
}

/// The set layouts have been made, but for any that are null.
pub(super) fn note_excess(objects: &mut Objects, set_layouts: &[ResourceId]) {
    let layouts: Vec<_> = set_layouts.iter().filter_map(|&id| objects.get::<SetLayout>(id.non_null()?).ok()).collect();
    let updates_after_bind = layouts.iter().any(|layout| layout.updates_after_bind());
    let bindings: Vec<_> = layouts.iter().flat_map(|layout| layout.captured.bindings()).collect();
    for Limit { noun, types, most, most_after_bind } in limits(objects) {
        let most = if updates_after_bind { most.max(most_after_bind) } else { most };
        let of_types = || bindings.iter().filter(|binding| types.contains(&descriptor_type(binding.kind)));
        let in_stage = |bit| of_types().filter(|it| it.stages.0 >> bit & 1 != 0).map(|it| u64::from(it.count)).sum();
        if (0..u32::BITS).map(in_stage).any(|count: u64| count > most.into()) {
            let text = format!("a layout gives a stage more {noun} than the {most} that this device allows");
            objects.cursor.note(NoteKind::Suspect, text);
        }
    }
}
