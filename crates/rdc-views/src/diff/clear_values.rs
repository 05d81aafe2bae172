//! Which part of each of a Vulkan call's clear values counts. The value is a union, and programs leave the rest of it
//! uninitialised.

use rdc_core::{
    Api, Chunk,
    api::vulkan::{self as vk, Call, Layout, VkAttachmentLoadOp, VkImageAspectFlags},
    format::Format,
    resources::Resources,
};

const CLEAR: VkAttachmentLoadOp = VkAttachmentLoadOp::VK_ATTACHMENT_LOAD_OP_CLEAR;

/// The parts of a `VkClearValue` that are used.
#[derive(Clone, Copy, Default)]
pub struct Cleared {
    pub colour: bool,
    pub depth: bool,
    pub stencil: bool,
}

impl Cleared {
    /// It fills the union, so it also stands for a value whose use is not known.
    const COLOUR: Self = Self { colour: true, depth: false, stencil: false };

    /// For each clear value of a call, in the order of its fields. It is empty if the call cannot be read.
    pub fn in_call(chunk: &Chunk, resources: &Resources) -> Vec<Self> {
        use Layout::*;
        let has_values = matches!(
            Layout::of(chunk.id),
            Some(VkCmdClearAttachments | VkCmdBeginRendering | VkCmdBeginRenderPass | VkCmdBeginRenderPass2)
        );
        if chunk.capture.api() != Api::Vulkan || !has_values {
            return Vec::new();
        }
        let in_pass = |begin: &vk::VkRenderPassBeginInfo| {
            let made = resources.get(begin.render_pass);
            made.map(|made| Self::in_render_pass(&chunk.capture.chunk(made.chunk))).unwrap_or_default()
        };
        match Call::read(chunk) {
            Ok(Call::VkCmdClearAttachments(call)) => {
                call.p_attachments.iter().map(|it| Self::of_aspects(it.aspect_mask)).collect()
            }
            Ok(Call::VkCmdBeginRendering(call)) => Self::in_rendering(&call.p_rendering_info),
            Ok(Call::VkCmdBeginRenderPass(call)) => in_pass(&call.render_pass_begin),
            Ok(Call::VkCmdBeginRenderPass2(call)) => in_pass(&call.render_pass_begin),
            _ => Vec::new(),
        }
    }

    fn of_aspects(aspects: VkImageAspectFlags) -> Self {
        Self {
            colour: aspects.contains(VkImageAspectFlags::VK_IMAGE_ASPECT_COLOR_BIT),
            depth: aspects.contains(VkImageAspectFlags::VK_IMAGE_ASPECT_DEPTH_BIT),
            stencil: aspects.contains(VkImageAspectFlags::VK_IMAGE_ASPECT_STENCIL_BIT),
        }
    }

    fn in_rendering(info: &vk::VkRenderingInfo) -> Vec<Self> {
        let none = Self::default();
        let colours = info.p_color_attachments.iter().map(|it| Self { colour: it.load_op == CLEAR, ..none });
        let depth = info.p_depth_attachment.iter().map(|it| Self { depth: it.load_op == CLEAR, ..none });
        let stencil = info.p_stencil_attachment.iter().map(|it| Self { stencil: it.load_op == CLEAR, ..none });
        colours.chain(depth).chain(stencil).collect()
    }

    fn in_render_pass(creation: &Chunk) -> Vec<Self> {
        match Call::read(creation) {
            Ok(Call::VkCreateRenderPass(call)) => {
                let attachments = call.create_info.p_attachments.iter();
                attachments.map(|it| Self::of_attachment(it.format, it.load_op, it.stencil_load_op)).collect()
            }
            Ok(Call::VkCreateRenderPass2(call)) => {
                let attachments = call.create_info.p_attachments.iter();
                attachments.map(|it| Self::of_attachment(it.format, it.load_op, it.stencil_load_op)).collect()
            }
            _ => Vec::new(),
        }
    }

    fn of_attachment(format: vk::VkFormat, load: VkAttachmentLoadOp, stencil_load: VkAttachmentLoadOp) -> Self {
        let Some(format) = Format::from_vulkan(format.0) else { return Self::COLOUR };
        Self {
            colour: format.has_colour() && load == CLEAR,
            depth: format.has_depth() && load == CLEAR,
            stencil: format.has_stencil() && stencil_load == CLEAR,
        }
    }
}
