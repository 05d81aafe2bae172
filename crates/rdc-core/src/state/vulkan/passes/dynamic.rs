//! Dynamic rendering, whose attachments come with the call that begins it.

use alloc::vec::Vec;

use super::{
    Edge, Rendering, attached,
    layouts::{Layouts, Operations},
    objects::COLOURS,
    pass_in,
};
use crate::{
    api::vulkan::{self as vk, VkRenderingFlags as Flags, VkResolveModeFlags as ResolveMode},
    contents::{Aspect, Contents},
    state::{Aspects, Attachment, Origin, RenderPass, Role, Target, View},
};

impl Rendering {
    pub(super) fn begin_dynamic(&mut self, contents: &Contents, info: &vk::VkRenderingInfo, origin: Origin) {
        *self = Self::default();
        self.pass = Some(RenderPass { view_mask: info.view_mask, ..pass_in(&info.render_area, origin) });
        for (index, it) in (0..COLOURS).zip(&info.p_color_attachments) {
            self.attach(contents, info, it, Attachment::Colour(index), origin);
        }
        if let Some(it) = &info.p_depth_attachment {
            self.attach(contents, info, it, Attachment::Depth, origin);
        }
        if let Some(it) = &info.p_stencil_attachment {
            self.attach(contents, info, it, Attachment::Stencil, origin);
        }
        tidy(&mut self.attachments, contents);
        tidy(&mut self.custom_targets, contents);

        let rates = info.next.find::<vk::VkRenderingFragmentShadingRateAttachmentInfoKHR>().map(|it| it.image_view);
        let density = info.next.find::<vk::VkRenderingFragmentDensityMapAttachmentInfoEXT>().map(|it| it.image_view);
        self.rate_maps = rates.into_iter().chain(density).collect();

        // The parts of a suspended pass are one pass: only the first loads, and only the last resolves and stores.
        if info.flags.contains(Flags::VK_RENDERING_RESUMING_BIT) {
            self.at_edge.clear();
        } else {
            self.operations.begin_subpass(0);
        }
        if info.flags.contains(Flags::VK_RENDERING_SUSPENDING_BIT) {
            self.at_end.clear();
            self.operations.suspend();
        }
    }

    fn attach(
        &mut self,
        contents: &Contents,
        info: &vk::VkRenderingInfo,
        it: &vk::VkRenderingAttachmentInfo,
        attachment: Attachment,
        origin: Origin,
    ) {
        if it.image_view.is_null() {
            return;
        }
        let (aspect, resolve) = match attachment {
            Attachment::Colour(index) => (Aspect::All, Attachment::Resolve(index)),
            Attachment::Depth => (Aspect::Depth, Attachment::DepthResolve),
            _ => (Aspect::Stencil, Attachment::DepthResolve),
        };
        let view_of = |id| View { aspect, ..attached(contents, id, info.layer_count, info.view_mask) };
        let edge = |view, role| Edge { view, view_mask: info.view_mask, aspects: Aspects::ALL, role };
        let view = view_of(it.image_view);
        self.attachments.push(Layouts::both(it.image_layout).target(attachment, view, origin));

        let operations = Operations::new(it.load_op, it.store_op);
        self.at_edge.extend(operations.load.map(|role| edge(view, role)));
        self.at_end.extend(operations.store.map(|role| edge(view, role)));
        if operations.load == Some(Role::Clear) {
            self.plan_clear(0, &view, info.view_mask, aspect.into(), &it.clear_value);
        }
        if it.resolve_mode == ResolveMode::VK_RESOLVE_MODE_NONE || it.resolve_image_view.is_null() {
            return;
        }
        let resolved = view_of(it.resolve_image_view);
        self.attachments.push(Target::new(resolve, resolved, origin));
        if it.resolve_mode == ResolveMode::VK_RESOLVE_MODE_CUSTOM_BIT_EXT {
            self.custom_targets.push(Target::new(attachment, resolved, origin));
        } else {
            self.at_end.extend([edge(view, Role::CopySource), edge(resolved, Role::CopyDestination)]);
            self.plan_resolve(view, resolved, aspect, it.resolve_mode);
        }
    }

    /// From here on, draws write to the images that are resolved by shaders.
    pub(super) fn begin_custom_resolve(&mut self, origin: Origin) {
        self.attachments = self.custom_targets.iter().map(|&target| Target { origin, ..target }).collect();
        self.at_edge.clear();
    }
}

fn tidy(targets: &mut Vec<Target>, contents: &Contents) {
    targets.sort_by_key(|target| target.attachment);
    targets.dedup_by(join_stencil);
    targets.iter_mut().for_each(|target| target.view = target.view.with_plain_aspect(contents));
}

/// Makes `depth` stand for `stencil` too, if they are aspects of one view.
fn join_stencil(stencil: &mut Target, depth: &mut Target) -> bool {
    let is_pair = depth.view.aspect == Aspect::Depth && stencil.view.aspect == Aspect::Stencil;
    let joins = is_pair && depth.view.id == stencil.view.id;
    if joins {
        depth.view.aspect = Aspect::All;
        depth.is_stencil_read_only = stencil.is_stencil_read_only;
    }
    joins
}
