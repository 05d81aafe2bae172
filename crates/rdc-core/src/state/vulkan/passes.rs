//! Render passes and dynamic rendering: their targets, and what their edges clear and resolve.

use alloc::{collections::BTreeMap, rc::Rc, vec::Vec};

use super::Fixed;
use crate::{
    ResourceId,
    api::vulkan::{self as vk, Call, VkAttachmentLoadOp, VkImageAspectFlags},
    state::{Attachment, Origin, Role, Target, View},
};

const CLEAR: VkAttachmentLoadOp = VkAttachmentLoadOp::VK_ATTACHMENT_LOAD_OP_CLEAR;

struct RenderPass {
    /// For each subpass, its targets as indices of attachments.
    subpasses: Vec<Vec<(Attachment, u32)>>,
    is_cleared: Vec<bool>,
}

#[derive(Default)]
pub struct Passes {
    render_passes: BTreeMap<ResourceId, RenderPass>,
    framebuffers: BTreeMap<ResourceId, Rc<[ResourceId]>>,
}

macro_rules! render_pass {
    ($info:expr, $depth_resolve:expr) => {{
        let subpasses = $info.p_subpasses.iter().map(|subpass| {
            let colours = (0..32).map(Attachment::Colour).zip(&subpass.p_color_attachments);
            let depth = subpass.p_depth_stencil_attachment.iter().map(|it| (Attachment::Depth, it));
            let resolves = (0..32).map(Attachment::Resolve).zip(&subpass.p_resolve_attachments);
            let targets = colours.chain(depth).chain(resolves).map(|(attachment, it)| (attachment, it.attachment));
            targets.chain($depth_resolve(subpass).map(|index| (Attachment::DepthResolve, index))).collect()
        });
        let is_cleared = $info.p_attachments.iter().map(|it| it.load_op == CLEAR || it.stencil_load_op == CLEAR);
        RenderPass { subpasses: subpasses.collect(), is_cleared: is_cleared.collect() }
    }};
}

fn depth_resolve(subpass: &vk::VkSubpassDescription2) -> Option<u32> {
    let resolve = subpass.next.find::<vk::VkSubpassDescriptionDepthStencilResolve>()?;
    Some(resolve.p_depth_stencil_resolve_attachment.as_ref()?.attachment)
}

impl Passes {
    pub fn create(&mut self, call: &Call) {
        match call {
            Call::VkCreateRenderPass(c) => {
                self.render_passes.insert(c.render_pass, render_pass!(c.create_info, |_| None));
            }
            Call::VkCreateRenderPass2(c) => {
                self.render_passes.insert(c.render_pass, render_pass!(c.create_info, depth_resolve));
            }
            Call::VkCreateFramebuffer(c) => {
                self.framebuffers.insert(c.framebuffer, c.create_info.p_attachments.as_slice().into());
            }
            _ => {}
        }
    }
}

/// The pass that is running. Secondaries inherit it.
#[derive(Clone, Default)]
pub struct Rendering {
    pub targets: Vec<Target>,
    render_pass: ResourceId,
    views: Rc<[ResourceId]>,
    subpass: usize,
    /// What the last edge of a pass cleared or resolved.
    at_edge: Vec<(ResourceId, Role)>,
}

impl Rendering {
    pub fn apply(&mut self, fixed: &Fixed, call: &Call, origin: Origin) {
        match call {
            Call::VkCmdBeginRenderPass(c) => self.begin(fixed, &c.render_pass_begin, origin),
            Call::VkCmdBeginRenderPass2(c) => self.begin(fixed, &c.render_pass_begin, origin),
            Call::VkCmdBeginRendering(c) => self.begin_dynamic(fixed, &c.p_rendering_info, origin),
            Call::VkCmdNextSubpass(_) | Call::VkCmdNextSubpass2(_) => {
                self.end();
                self.subpass += 1;
                self.enter(fixed, origin);
            }
            Call::VkCmdEndRenderPass(_)
            | Call::VkCmdEndRenderPass2(_)
            | Call::VkCmdEndRendering(_)
            | Call::VkCmdEndRendering2EXT(_) => self.end(),
            _ => {}
        }
    }

    fn begin(&mut self, fixed: &Fixed, info: &vk::VkRenderPassBeginInfo, origin: Origin) {
        let imageless =
            info.next.find::<vk::VkRenderPassAttachmentBeginInfo>().filter(|it| !it.p_attachments.is_empty());
        let views = imageless.map(|it| it.p_attachments.as_slice().into());
        let views = views.or_else(|| fixed.passes.framebuffers.get(&info.framebuffer).cloned()).unwrap_or_default();
        *self = Self { render_pass: info.render_pass, views, ..Self::default() };
        self.enter(fixed, origin);
        let is_cleared = fixed.passes.render_passes.get(&info.render_pass).into_iter().flat_map(|it| &it.is_cleared);
        let cleared = self.views.iter().zip(is_cleared).take(256).filter(|(_, is_cleared)| **is_cleared);
        self.at_edge = cleared.map(|(&view, _)| (fixed.contents.resolve(view), Role::Clear)).collect();
    }

    fn enter(&mut self, fixed: &Fixed, origin: Origin) {
        let subpass = fixed.passes.render_passes.get(&self.render_pass).and_then(|it| it.subpasses.get(self.subpass));
        let target = |&(attachment, index): &(Attachment, u32)| {
            Some(Target::new(attachment, View::of(&fixed.contents, *self.views.get(index as usize)?), origin))
        };
        self.targets = subpass.into_iter().flatten().filter_map(target).collect();
    }

    fn begin_dynamic(&mut self, fixed: &Fixed, info: &vk::VkRenderingInfo, origin: Origin) {
        *self = Self::default();
        let depth_view = info.p_depth_attachment.as_ref().map(|it| it.image_view);
        let colours =
            (0..32).map(|index| (Attachment::Colour(index), Attachment::Resolve(index))).zip(&info.p_color_attachments);
        let depth = info.p_depth_attachment.iter().map(|it| ((Attachment::Depth, Attachment::DepthResolve), it));
        let stencil = info.p_stencil_attachment.iter().filter(|it| Some(it.image_view) != depth_view);
        let stencil = stencil.map(|it| ((Attachment::Stencil, Attachment::DepthResolve), it));
        let is_resumed = info.flags.contains(vk::VkRenderingFlags::VK_RENDERING_RESUMING_BIT);
        for ((attachment, resolve), it) in
            colours.chain(depth).chain(stencil).filter(|(_, it)| !it.image_view.is_null())
        {
            let view = View::of(&fixed.contents, it.image_view);
            self.targets.push(Target::new(attachment, view, origin));
            self.at_edge.extend((it.load_op == CLEAR && !is_resumed).then_some((view.resource, Role::Clear)));
            if it.resolve_mode.0 != 0 {
                self.targets.push(Target::new(resolve, View::of(&fixed.contents, it.resolve_image_view), origin));
            }
        }
        self.targets.sort_by_key(|target| target.attachment);
    }

    fn end(&mut self) {
        let image = |attachment| self.targets.iter().find(|it| it.attachment == attachment).map(|it| it.view.resource);
        let resolved = self.targets.iter().filter_map(|target| {
            let source = match target.attachment {
                Attachment::Resolve(index) => Attachment::Colour(index),
                Attachment::DepthResolve => Attachment::Depth,
                _ => return None,
            };
            Some([(image(source)?, Role::CopySource), (target.view.resource, Role::CopyDestination)])
        });
        self.at_edge = resolved.flatten().collect();
        self.targets.clear();
    }

    pub fn touched(&self, call: &Call) -> Option<Vec<(ResourceId, Role)>> {
        match call {
            Call::VkCmdClearAttachments(c) => {
                let is_cleared = |target: &&Target| {
                    c.p_attachments.iter().any(|it| match it.aspect_mask {
                        VkImageAspectFlags::VK_IMAGE_ASPECT_COLOR_BIT => {
                            target.attachment == Attachment::Colour(it.color_attachment)
                        }
                        _ => matches!(target.attachment, Attachment::Depth | Attachment::Stencil),
                    })
                };
                Some(self.targets.iter().filter(is_cleared).map(|target| (target.view.resource, Role::Clear)).collect())
            }
            Call::VkCmdBeginRenderPass(_)
            | Call::VkCmdBeginRenderPass2(_)
            | Call::VkCmdBeginRendering(_)
            | Call::VkCmdNextSubpass(_)
            | Call::VkCmdNextSubpass2(_)
            | Call::VkCmdEndRenderPass(_)
            | Call::VkCmdEndRenderPass2(_)
            | Call::VkCmdEndRendering(_)
            | Call::VkCmdEndRendering2EXT(_) => Some(self.at_edge.clone()),
            _ => None,
        }
    }
}
