//! What the calls of Vulkan read and write, besides what is bound.

mod barriers;
mod transfers;

use super::{Vulkan, operations::is_volume};
use crate::{
    Chunk, Finding, ResourceId,
    api::vulkan::{self as vk, Call, Layout, VkImageAspectFlags},
    frame::Kind,
    state::{
        Aspects, Images, Role,
        usage::{Commands, Recorder, Site, Touches},
    },
};

/// The bytes of a draw count, a condition or a feedback counter.
const WORD: u64 = 4;

impl Touches for Vulkan {
    fn touch(&self, site: &Site, out: &mut Recorder) -> Result<(), Finding> {
        match site.frame.action(site.eid).map(|action| action.kind) {
            Some(Kind::BeginPass | Kind::NextSubpass | Kind::EndPass) => self.rendering.touch_edge(out),
            Some(Kind::Draw) => self.rendering.touch_rate_maps(out),
            _ => {}
        }
        let call = Call::read(&site.chunk)?;
        arguments(&call, site, out);
        barriers::touch(&call, out);
        transfers::touch(&call, out);
        match &call {
            Call::VkCmdClearAttachments(c) => self.rendering.touch_cleared(c, out),
            Call::VkCmdBeginConditionalRenderingEXT(c) => {
                let condition = &c.p_conditional_rendering_begin;
                out.bytes(condition.buffer, condition.offset, WORD, Role::Condition);
            }
            Call::VkCmdBeginTransformFeedbackEXT(c) => {
                counters(&c.p_counter_buffers, &c.p_counter_buffer_offsets, Role::CounterRead, out);
            }
            Call::VkCmdEndTransformFeedbackEXT(c) => {
                counters(&c.p_counter_buffers, &c.p_counter_buffer_offsets, Role::CounterWrite, out);
            }
            Call::VkQueuePresentKHR(c) => out.whole(c.presented_image, Role::Present),
            Call::CaptureEnd(c) => out.whole(c.presented_image, Role::Present),
            _ => {}
        }
        Ok(())
    }

    fn can_be_indexed(&self, chunk: &Chunk) -> bool {
        matches!(
            Layout::of(chunk.id),
            Some(Layout::VkCmdDrawIndexed | Layout::VkCmdDrawIndexedIndirect | Layout::VkCmdDrawIndexedIndirectCount)
        )
    }
}

fn arguments(call: &Call, site: &Site, out: &mut Recorder) {
    macro_rules! counted {
        ($call:ident, $commands:expr) => {{
            site.arguments(out, $call.buffer, $call.offset, $commands.times($call.max_draw_count, $call.stride));
            out.bytes($call.count_buffer, $call.count_buffer_offset, WORD, Role::Arguments);
        }};
    }
    match call {
        Call::VkCmdDrawIndirect(c) => site.arguments(out, c.buffer, c.offset, Commands::DRAW.times(c.count, c.stride)),
        Call::VkCmdDrawIndexedIndirect(c) => {
            site.arguments(out, c.buffer, c.offset, Commands::INDEXED_DRAW.times(c.count, c.stride));
        }
        Call::VkCmdDrawMeshTasksIndirectEXT(c) => {
            site.arguments(out, c.buffer, c.offset, Commands::GROUPS.times(c.draw_count, c.stride));
        }
        Call::VkCmdDrawIndirectCount(c) => counted!(c, Commands::DRAW),
        Call::VkCmdDrawIndexedIndirectCount(c) => counted!(c, Commands::INDEXED_DRAW),
        Call::VkCmdDrawMeshTasksIndirectCountEXT(c) => counted!(c, Commands::GROUPS),
        Call::VkCmdDispatchIndirect(c) => site.arguments(out, c.buffer, c.offset, Commands::GROUPS),
        Call::VkCmdDrawIndirectByteCountEXT(c) => {
            out.bytes(c.counter_buffer, c.counter_buffer_offset, WORD, Role::Arguments);
        }
        _ => {}
    }
}

fn counters(buffers: &[ResourceId], offsets: &[u64], role: Role, out: &mut Recorder) {
    for (index, &buffer) in buffers.iter().enumerate() {
        out.bytes(buffer, offsets.get(index).copied().unwrap_or(0), WORD, role);
    }
}

impl From<VkImageAspectFlags> for Aspects {
    /// The planes of a YCbCr image count as its colour.
    fn from(flags: VkImageAspectFlags) -> Self {
        let depth = flags.contains(VkImageAspectFlags::VK_IMAGE_ASPECT_DEPTH_BIT);
        let stencil = flags.contains(VkImageAspectFlags::VK_IMAGE_ASPECT_STENCIL_BIT);
        Self { colour: !depth && !stencil, depth, stencil }
    }
}

/// The one layer of a volume is all its slices.
fn subresources(image: ResourceId, range: &vk::VkImageSubresourceRange, role: Role, out: &mut Recorder) {
    let mut images =
        Images { mip: range.base_mip_level, mips: range.level_count, aspects: range.aspect_mask.into(), ..Images::ALL };
    if !is_volume(out.contents, image) {
        images.layer = range.base_array_layer;
        images.layers = range.layer_count;
    }
    out.images(image, images, role);
}
