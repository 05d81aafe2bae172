//! Render pass and framebuffer objects, whichever version of the call made them.

use alloc::{collections::BTreeMap, rc::Rc, vec::Vec};

use super::layouts::{Operations, Reference};
use crate::{
    ResourceId,
    api::vulkan::{self as vk, Call, VkImageLayout},
    contents::Aspect,
    state::Attachment,
};

/// No device has more colour targets.
pub const COLOURS: u32 = 32;
/// The attachments of a render pass that are followed.
const ATTACHMENTS: usize = 1024;

#[derive(Default)]
pub struct Passes {
    pub(super) render_passes: BTreeMap<ResourceId, RenderPassObject>,
    pub(super) framebuffers: BTreeMap<ResourceId, Framebuffer>,
}

pub struct RenderPassObject {
    pub attachments: Vec<Description>,
    pub subpasses: Vec<Subpass>,
}

/// What a render pass does to one attachment.
pub struct Description {
    /// For colour too.
    pub depth: Operations,
    pub stencil: Operations,
    /// The layers that the subpasses which use it draw to, or 0 without multiview. `None` if no subpass uses it.
    pub view_mask: Option<u32>,
    /// The subpass that first uses it, and so loads it.
    pub first_subpass: u32,
}

#[derive(Default)]
pub struct Subpass {
    pub targets: Vec<SubpassTarget>,
    pub depth_resolve: vk::VkResolveModeFlags,
    pub stencil_resolve: vk::VkResolveModeFlags,
    /// The attachments that are a shading rate image or a density map.
    pub rate_maps: Vec<u32>,
    pub inputs: Vec<u32>,
    pub view_mask: u32,
}

impl Subpass {
    /// What [`Attachment::DepthResolve`] receives.
    pub fn resolved_aspect(&self) -> Aspect {
        match (self.depth_resolve.0 != 0, self.stencil_resolve.0 != 0) {
            (true, false) => Aspect::Depth,
            (false, true) => Aspect::Stencil,
            _ => Aspect::All,
        }
    }
}

pub struct SubpassTarget {
    pub attachment: Attachment,
    pub reference: Reference,
}

pub struct Framebuffer {
    pub views: Rc<[ResourceId]>,
    pub layers: u32,
}

/// From either version of a subpass's description.
macro_rules! subpass {
    ($info:expr) => {{
        let colours = (0..COLOURS).map(Attachment::Colour).zip(&$info.p_color_attachments);
        let depth = $info.p_depth_stencil_attachment.iter().map(|it| (Attachment::Depth, it));
        let resolves = (0..COLOURS).map(Attachment::Resolve).zip(&$info.p_resolve_attachments);
        let targets = colours.chain(depth).chain(resolves);
        Subpass {
            targets: targets.map(|(attachment, it)| SubpassTarget { attachment, reference: it.into() }).collect(),
            inputs: $info.p_input_attachments.iter().map(|it| it.attachment).collect(),
            ..Subpass::default()
        }
    }};
}

/// From either version of an attachment's description.
macro_rules! description {
    ($info:expr, $stencil_layout:expr) => {
        Description {
            depth: Operations::new($info.load_op, $info.store_op).starting_in($info.initial_layout),
            stencil: Operations::new($info.stencil_load_op, $info.stencil_store_op).starting_in($stencil_layout),
            view_mask: None,
            first_subpass: u32::MAX,
        }
    };
}

impl Passes {
    pub fn create(&mut self, call: &Call) {
        match call {
            Call::VkCreateRenderPass(c) => {
                self.render_passes.insert(c.render_pass, first_version(&c.create_info));
            }
            Call::VkCreateRenderPass2(c) => {
                self.render_passes.insert(c.render_pass, second_version(&c.create_info));
            }
            Call::VkCreateFramebuffer(c) => {
                let views = c.create_info.p_attachments.as_slice().into();
                self.framebuffers.insert(c.framebuffer, Framebuffer { views, layers: c.create_info.layers });
            }
            _ => {}
        }
    }
}

fn first_version(info: &vk::VkRenderPassCreateInfo) -> RenderPassObject {
    let mut subpasses: Vec<_> = info.p_subpasses.iter().map(|subpass| subpass!(subpass)).collect();
    if let Some(multiview) = info.next.find::<vk::VkRenderPassMultiviewCreateInfo>() {
        for (subpass, &view_mask) in subpasses.iter_mut().zip(&multiview.p_view_masks) {
            subpass.view_mask = view_mask;
        }
    }
    let attachments = info.p_attachments.iter().map(|it| description!(it, it.initial_layout));
    RenderPassObject::new(attachments, subpasses, info.next.find())
}

fn second_version(info: &vk::VkRenderPassCreateInfo2) -> RenderPassObject {
    let stencil_layout = |it: &vk::VkAttachmentDescription2| -> VkImageLayout {
        let apart = it.next.find::<vk::VkAttachmentDescriptionStencilLayout>();
        apart.map_or(it.initial_layout, |layouts| layouts.stencil_initial_layout)
    };
    let attachments = info.p_attachments.iter().map(|it| description!(it, stencil_layout(it)));
    RenderPassObject::new(attachments, info.p_subpasses.iter().map(second_subpass).collect(), info.next.find())
}

fn second_subpass(info: &vk::VkSubpassDescription2) -> Subpass {
    let mut subpass = Subpass { view_mask: info.view_mask, ..subpass!(info) };
    if let Some(resolve) = info.next.find::<vk::VkSubpassDescriptionDepthStencilResolve>()
        && let Some(reference) = &resolve.p_depth_stencil_resolve_attachment
    {
        subpass.targets.push(SubpassTarget { attachment: Attachment::DepthResolve, reference: reference.into() });
        subpass.depth_resolve = resolve.depth_resolve_mode;
        subpass.stencil_resolve = resolve.stencil_resolve_mode;
    }
    let rates = info.next.find::<vk::VkFragmentShadingRateAttachmentInfoKHR>();
    subpass.rate_maps.extend(rates.and_then(|it| Some(it.p_fragment_shading_rate_attachment.as_ref()?.attachment)));
    subpass
}

impl RenderPassObject {
    fn new(
        attachments: impl Iterator<Item = Description>,
        mut subpasses: Vec<Subpass>,
        density: Option<&vk::VkRenderPassFragmentDensityMapCreateInfoEXT>,
    ) -> Self {
        let mut attachments: Vec<_> = attachments.take(ATTACHMENTS).collect();
        for (number, subpass) in (0..).zip(&mut subpasses) {
            subpass.rate_maps.extend(density.map(|it| it.fragment_density_map_attachment.attachment));
            let targets = subpass.targets.iter().map(|target| target.reference.index);
            for index in targets.chain(subpass.inputs.iter().copied()) {
                if let Some(attachment) = attachments.get_mut(index as usize) {
                    *attachment.view_mask.get_or_insert(0) |= subpass.view_mask;
                    attachment.first_subpass = attachment.first_subpass.min(number);
                }
            }
        }
        Self { attachments, subpasses }
    }
}
