//! Barriers and layout transitions.

use super::subresources;
use crate::{
    api::vulkan::{self as vk, Call, VkImageLayout},
    state::{Role, usage::Recorder},
};

/// From any version of an image's barrier. A transition from no layout loses the contents.
macro_rules! transitions {
    ($barriers:expr, $out:ident) => {
        for it in &$barriers {
            subresources(it.image, &it.subresource_range, Role::Barrier, $out);
            if it.old_layout == VkImageLayout::VK_IMAGE_LAYOUT_UNDEFINED && it.new_layout != it.old_layout {
                subresources(it.image, &it.subresource_range, Role::Discard, $out);
            }
        }
    };
}

/// From anything that holds barriers for buffers and for images.
macro_rules! barriers {
    ($holder:expr, $out:ident) => {{
        for it in &$holder.p_buffer_memory_barriers {
            $out.bytes(it.buffer, it.offset, it.size, Role::Barrier);
        }
        transitions!($holder.p_image_memory_barriers, $out);
    }};
}

pub fn touch(call: &Call, out: &mut Recorder) {
    match call {
        Call::VkCmdPipelineBarrier(c) => barriers!(c, out),
        Call::VkCmdWaitEvents(c) => barriers!(c, out),
        Call::VkCmdPipelineBarrier2(c) => dependency(&c.dependency_info, out),
        Call::VkCmdWaitEvents2(c) => c.p_dependency_infos.iter().for_each(|info| dependency(info, out)),
        Call::VkTransitionImageLayout(c) => transitions!(c.p_transitions, out),
        _ => {}
    }
}

fn dependency(info: &vk::VkDependencyInfo, out: &mut Recorder) {
    barriers!(info, out);
}
