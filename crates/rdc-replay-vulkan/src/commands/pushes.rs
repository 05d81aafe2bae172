//! Checks pushed descriptors. On a device that cannot push, they are bound as sets.
//!
//! Soundness: the function is looked up under the name of its type.

use std::rc::Rc;

use ash::vk;
use rdc_core::{
    api::vulkan::*,
    meaning::vulkan::{PushPoints, PushSet},
};
use rdc_replay::{Result, fault, require};

use super::{
    bindings::{Binding, Call, IndexedSet, Points},
    context::Context,
    state_key::StateKey,
};
use crate::objects::{Objects, PipelineLayout, PushedSet, SetLayout, can_push, descriptors};

fn pushed_points(objects: &Objects, points: PushPoints) -> Result<Points> {
    Points::new(match points {
        PushPoints::Named(points) => points,
        PushPoints::OfTemplate(id) => {
            let template = objects.definitions.get::<VkCreateDescriptorUpdateTemplate>("update template", id)?;
            template.create_info.pipeline_bind_point.into()
        }
    })
}

pub fn translate(context: &mut Context, command: PushSet) -> Result<Binding> {
    let objects = &mut *context.objects;
    let PushSet { points, layout, index, writes, .. } = command;
    let points = pushed_points(objects, points)?;
    let layout = objects.get::<PipelineLayout>(layout)?;
    let Some(&set_layout) = layout.set_layouts.get(index as usize) else {
        return Err(fault!(Invalid, "it pushes a set that its layout lacks"));
    };
    let set_layout = objects.get::<SetLayout>(set_layout)?;
    context.bound.mirrors.push(objects, points.iter(), index, &set_layout, writes)?;
    if !can_push(&objects.gpu) {
        return pushed_as_bound(context, points, *layout.handle, index, &set_layout, writes);
    }
    let writes = descriptors::pushed(objects, &set_layout, writes)?;

    let mut which = points.key_words();
    which.push(index);
    for write in &writes {
        which.extend([write.dst_binding, write.dst_array_element, write.descriptor_count]);
    }
    let key = StateKey::new(Layout::VkCmdPushDescriptorSet, &which);
    if writes.is_empty() {
        return Ok(Binding { key, call: Call::Nothing });
    }
    let function = unsafe { objects.gpu.function("vkCmdPushDescriptorSetKHR") }?;
    Ok(Binding { key, call: Call::PushedSet { function, points, layout: *layout.handle, index, writes } })
}

/// For a device that lacks push descriptors.
fn pushed_as_bound(
    context: &mut Context,
    points: Points,
    layout: vk::PipelineLayout,
    index: u32,
    set_layout: &Rc<SetLayout>,
    writes: &[VkWriteDescriptorSet],
) -> Result<Binding> {
    let mut all = Vec::new();
    for point in points.iter() {
        let pushed = PushedSet::after(context.bound.pushed.remove(&(point, index)), set_layout, writes)?;
        context.bound.pushed.insert((point, index), pushed.clone());
        all.push(pushed);
    }
    // One call binds one set.
    require!(
        all.iter().all(|pushed| pushed.holds_the_same(&all[0])),
        Unsupported,
        "the extension VK_KHR_push_descriptor"
    );
    let live = all[0].make_live(context.objects, &mut context.sets)?;
    let key = StateKey::new(Layout::VkCmdBindDescriptorSets, &[points.key_words(), vec![index]].concat());
    let sets = vec![IndexedSet { index, live, dynamic_offsets: Vec::new() }];
    Ok(Binding { key, call: Call::Sets { points, layout, sets } })
}
