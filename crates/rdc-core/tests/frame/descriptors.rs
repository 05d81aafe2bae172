//! Vulkan's descriptor sets, in forms that no scene can record.

use rdc_core::{
    ResourceId,
    api::vulkan::*,
    meaning::vulkan::{BindPoints, SetLayout, Values},
};

/// Uniform buffers: for each binding, its number and its count.
fn layout(bindings: &[[u32; 2]]) -> SetLayout {
    let mut info = VkDescriptorSetLayoutCreateInfo::default();
    for &[number, count] in bindings {
        let mut binding = VkDescriptorSetLayoutBinding::default();
        binding.binding = number;
        binding.descriptor_count = count;
        binding.descriptor_type = VkDescriptorType::VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
        info.p_bindings.push(binding);
    }
    SetLayout::new(&info).unwrap()
}

/// The buffers of each binding that has any, from untyped slots that name `buffers`.
fn restored(layout: &SetLayout, buffers: &[u64]) -> Vec<Vec<u64>> {
    let mut saved = InitialContents::default();
    for &buffer in buffers {
        let mut slot = DescriptorSetSlot::default();
        slot.buffer_info.buffer = ResourceId(buffer);
        saved.bindings.push(slot);
    }
    let buffers = |values| match values {
        Values::Descriptors(descriptors) => descriptors.iter().map(|it| it.resource.0).collect(),
        Values::Bytes(_) => Vec::new(),
    };
    layout.saved(0x10, &saved).map(|update| buffers(update.values)).collect()
}

#[test]
fn the_slots_that_old_releases_saved_for_skipped_numbers_are_passed_over() {
    let layout = layout(&[[4, 1], [1, 2], [2, 0]]);
    let expected = [vec![10, 11], vec![40]];
    assert_eq!(restored(&layout, &[0, 10, 11, 0, 40]), expected);
    assert_eq!(restored(&layout, &[10, 11, 40]), expected);
}

#[test]
fn a_copy_is_split_wherever_either_side_runs_on_into_another_binding() {
    let mut copy = VkCopyDescriptorSet::default();
    copy.src_array_element = 1;
    copy.descriptor_count = 4;
    let [source, destination] = [layout(&[[0, 2], [1, 0], [5, 3]]), layout(&[[0, 3], [1, 1]])];
    let parts = source.copied(&destination, &copy).unwrap();
    let sides: Vec<_> =
        parts.into_iter().map(|it| [it.source, it.destination].map(|side| (side.binding.number, side.range))).collect();
    assert_eq!(sides, [[(0, 1..2), (0, 0..1)], [(5, 0..2), (0, 1..3)], [(5, 2..3), (1, 0..1)]]);

    copy.descriptor_count = u32::MAX;
    assert!(source.copied(&destination, &copy).is_err());
}

#[test]
fn ray_tracing_stages_name_neither_graphics_nor_compute() {
    let points = BindPoints::from(VkShaderStageFlags::VK_SHADER_STAGE_RAYGEN_BIT_KHR);
    assert_eq!([points.graphics, points.compute, points.ray_tracing], [false, false, true]);
    let points = BindPoints::from(VkShaderStageFlags::VK_SHADER_STAGE_ALL);
    assert_eq!([points.graphics, points.compute, points.ray_tracing], [true; 3]);
}
