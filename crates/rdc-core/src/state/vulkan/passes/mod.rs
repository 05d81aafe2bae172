//! Render passes and dynamic rendering: their targets, and what their edges clear, discard and resolve.

mod dynamic;
mod layouts;
mod objects;
mod operations;
#[cfg(test)]
mod tests;

use alloc::{rc::Rc, vec::Vec};
use core::mem;

pub use self::objects::Passes;
use self::{
    objects::{COLOURS, Description, RenderPassObject, Subpass},
    operations::Operations,
};
use super::Fixed;
use crate::{
    ResourceId,
    api::vulkan::{self as vk, Call},
    contents::{Aspect, Contents},
    state::{Aspects, Attachment, Origin, Rectangle, RenderPass, Role, State, Target, View, usage::Recorder},
};

/// The pass that is running. Secondaries inherit it.
#[derive(Clone, Default)]
pub struct Rendering {
    pass: Option<RenderPass>,
    /// The subpass's targets, with colours by their place in the pass.
    attachments: Vec<Target>,
    /// The fragment output that each colour attachment takes, where a call has changed that.
    locations: Option<Rc<[u32]>>,
    /// The views that are shading rate images or density maps.
    rate_maps: Vec<ResourceId>,
    /// Those that take the place of `attachments` in a custom resolve.
    custom_targets: Vec<Target>,
    /// The framebuffer's views.
    views: Rc<[ResourceId]>,
    /// The framebuffer's.
    layers: u32,
    /// What the last edge of a pass or subpass did.
    at_edge: Vec<Edge>,
    /// What the end of this subpass will do.
    at_end: Vec<Edge>,
    operations: Operations,
}

/// What a load, a resolve or a store touches.
#[derive(Clone, Copy)]
struct Edge {
    view: View,
    view_mask: u32,
    aspects: Aspects,
    role: Role,
}

impl Rendering {
    pub fn apply(&mut self, fixed: &Fixed, call: &Call, origin: Origin) {
        match call {
            Call::VkCmdBeginRenderPass(c) => self.begin(fixed, &c.render_pass_begin, origin),
            Call::VkCmdBeginRenderPass2(c) => self.begin(fixed, &c.render_pass_begin, origin),
            Call::VkCmdBeginRendering(c) => self.begin_dynamic(&fixed.contents, &c.p_rendering_info, origin),
            Call::VkCmdBeginCustomResolveEXT(_) => self.begin_custom_resolve(origin),
            Call::VkCmdSetRenderingAttachmentLocations(c) => {
                let locations = c.p_location_info.p_color_attachment_locations.as_slice();
                self.locations = (!locations.is_empty()).then(|| locations.into());
            }
            Call::VkCmdNextSubpass(_) | Call::VkCmdNextSubpass2(_) => {
                self.at_edge = mem::take(&mut self.at_end);
                self.operations.end_subpass();
                if let Some(pass) = &mut self.pass {
                    pass.subpass += 1;
                }
                self.enter_subpass(fixed, origin);
            }
            Call::VkCmdEndRenderPass(_)
            | Call::VkCmdEndRenderPass2(_)
            | Call::VkCmdEndRendering(_)
            | Call::VkCmdEndRendering2EXT(_) => {
                self.operations.end_subpass();
                let operations = mem::take(&mut self.operations);
                *self = Self { at_edge: mem::take(&mut self.at_end), operations, ..Self::default() }
            }
            _ => {}
        }
    }

    fn begin(&mut self, fixed: &Fixed, info: &vk::VkRenderPassBeginInfo, origin: Origin) {
        *self = Self::default();
        self.pass = Some(RenderPass {
            id: info.render_pass,
            framebuffer: info.framebuffer,
            ..pass_in(&info.render_area, origin)
        });
        if let Some(framebuffer) = fixed.passes.framebuffers.get(&info.framebuffer) {
            self.views = framebuffer.views.clone();
            self.layers = framebuffer.layers;
        }
        if let Some(imageless) = info.next.find::<vk::VkRenderPassAttachmentBeginInfo>()
            && !imageless.p_attachments.is_empty()
        {
            self.views = imageless.p_attachments.as_slice().into();
        }
        if let Some(object) = fixed.passes.render_passes.get(&info.render_pass) {
            self.plan_loads(&fixed.contents, object, &info.p_clear_values);
            self.at_edge = self.edges(&fixed.contents, object, |it| [it.depth.load, it.stencil.load]);
        }
        self.enter_subpass(fixed, origin);
    }

    fn enter_subpass(&mut self, fixed: &Fixed, origin: Origin) {
        self.attachments.clear();
        let Some(pass) = &mut self.pass else { return };
        let Some(object) = fixed.passes.render_passes.get(&pass.id) else { return };
        let Some(subpass) = object.subpasses.get(pass.subpass as usize) else { return };
        let is_last = pass.subpass as usize + 1 == object.subpasses.len();
        pass.view_mask = subpass.view_mask;

        let view_at = |index: u32| self.views.get(index as usize).copied();
        self.rate_maps = subpass.rate_maps.iter().filter_map(|&index| view_at(index)).collect();
        for it in &subpass.targets {
            let Some(id) = view_at(it.reference.index) else { continue };
            let mut view = attached(&fixed.contents, id, self.layers, subpass.view_mask);
            let mut attachment = it.attachment;
            if attachment == Attachment::DepthResolve {
                view.aspect = subpass.resolved_aspect();
                view = view.with_plain_aspect(&fixed.contents);
            } else if view.format.is_some_and(|format| format.has_stencil() && !format.has_depth()) {
                attachment = Attachment::Stencil;
            }
            self.attachments.push(it.reference.layouts.target(attachment, view, origin));
        }
        self.operations.begin_subpass(pass.subpass);
        self.at_end.clear();
        self.resolve_subpass(subpass);
        if is_last {
            let stores = self.edges(&fixed.contents, object, |it| [it.depth.store, it.stencil.store]);
            self.at_end.extend(stores);
        }
    }

    /// The loads or the stores of a render pass object. `roles` gives that of colour or depth, and that of stencil.
    fn edges(
        &self,
        contents: &Contents,
        object: &RenderPassObject,
        roles: fn(&Description) -> [Option<Role>; 2],
    ) -> Vec<Edge> {
        let mut edges = Vec::new();
        for (&id, description) in self.views.iter().zip(&object.attachments) {
            // An attachment that no subpass uses is neither loaded nor stored.
            let Some(view_mask) = description.view_mask else { continue };
            let view = attached(contents, id, self.layers, view_mask);
            let [role, stencil_role] = roles(description);
            let stencil_role = stencil_role.filter(|_| view.format.is_some_and(|format| format.has_stencil()));
            let edge = |aspects, role| Edge { view, view_mask, aspects, role };
            edges.extend(role.map(|role| edge(Aspects::COLOUR | Aspects::DEPTH, role)));
            edges.extend(stencil_role.map(|role| edge(Aspects::STENCIL, role)));
        }
        edges
    }

    fn resolve_subpass(&mut self, subpass: &Subpass) {
        for target in self.attachments.clone() {
            let is_source = |source: &&Target| match target.attachment {
                Attachment::Resolve(index) => source.attachment == Attachment::Colour(index),
                Attachment::DepthResolve => matches!(source.attachment, Attachment::Depth | Attachment::Stencil),
                _ => false,
            };
            let Some(source) = self.attachments.iter().find(is_source).map(|source| source.view) else { continue };
            let edge =
                |view, role| Edge { view, view_mask: subpass.view_mask, aspects: target.view.aspect.into(), role };
            self.at_end.extend([edge(source, Role::CopySource), edge(target.view, Role::CopyDestination)]);
            if target.attachment != Attachment::DepthResolve {
                self.plan_resolve(
                    source,
                    target.view,
                    Aspect::All,
                    vk::VkResolveModeFlags::VK_RESOLVE_MODE_AVERAGE_BIT,
                );
                continue;
            }
            self.plan_resolve(source, target.view, Aspect::Depth, subpass.depth_resolve);
            self.plan_resolve(source, target.view, Aspect::Stencil, subpass.stencil_resolve);
        }
    }

    /// Colours are by the fragment output that they take. One that takes none is left out.
    pub fn targets(&self) -> Vec<Target> {
        let located = |&target: &Target| {
            let attachment = match target.attachment {
                Attachment::Colour(index) => Attachment::Colour(self.location(index)?),
                Attachment::Resolve(index) => Attachment::Resolve(self.location(index)?),
                other => other,
            };
            Some(Target { attachment, ..target })
        };
        let mut targets: Vec<_> = self.attachments.iter().filter_map(located).collect();
        targets.sort_by_key(|target| target.attachment);
        targets
    }

    fn location(&self, index: u32) -> Option<u32> {
        let moved = self.locations.as_ref().and_then(|locations| locations.get(index as usize));
        Some(moved.copied().unwrap_or(index)).filter(|&location| location < COLOURS)
    }

    /// The state's fixed function must be in place: blending belongs to an attachment, and so moves with it.
    pub fn describe(&self, state: &mut State) {
        state.targets = self.targets();
        state.render_pass = self.pass;
        if self.locations.is_none() {
            return;
        }
        let blending = &mut Rc::make_mut(&mut state.fixed_function).blending.targets;
        for (index, own) in (0..).zip(mem::take(blending)) {
            if let Some(location) = self.location(index).map(|location| location as usize) {
                blending.resize_with(blending.len().max(location + 1), Default::default);
                blending[location] = own;
            }
        }
    }

    /// Records what the edge of a pass or subpass has just done.
    pub fn touch_edge(&self, out: &mut Recorder) {
        for it in &self.at_edge {
            out.views(&it.view, it.view_mask, it.aspects, it.role);
        }
    }

    /// Records what every draw reads of the pass.
    pub fn touch_rate_maps(&self, out: &mut Recorder) {
        self.rate_maps.iter().for_each(|&view| out.whole(view, Role::ShadingRate));
    }

    pub fn touch_cleared(&self, call: &vk::VkCmdClearAttachments, out: &mut Recorder) {
        let view_mask = self.view_mask();
        for target in &self.attachments {
            let cleared = call.p_attachments.iter().map(|it| cleared_aspects(it, target));
            let aspects = cleared.fold(Aspects::NONE, |all, aspects| all | aspects);
            for area in &call.p_rects {
                out.views(&cleared_layers(&target.view, area), view_mask, aspects, Role::Clear);
            }
        }
    }
}

/// What one clear of `vkCmdClearAttachments` reaches of a target.
fn cleared_aspects(clear: &vk::VkClearAttachment, target: &Target) -> Aspects {
    match (Aspects::from(clear.aspect_mask), target.attachment) {
        (Aspects::COLOUR, Attachment::Colour(index)) if index == clear.color_attachment => Aspects::COLOUR,
        (aspects, Attachment::Depth | Attachment::Stencil) => aspects & (Aspects::DEPTH | Aspects::STENCIL),
        _ => Aspects::NONE,
    }
}

fn cleared_layers(view: &View, area: &vk::VkClearRect) -> View {
    View { layer: view.layer.saturating_add(area.base_array_layer), layers: Some(area.layer_count), ..*view }
}

fn rectangle(area: &vk::VkRect2D) -> Rectangle {
    Rectangle { x: area.offset.x, y: area.offset.y, width: area.extent.width, height: area.extent.height }
}

fn pass_in(area: &vk::VkRect2D, origin: Origin) -> RenderPass {
    RenderPass { area: Some(rectangle(area)), origin, ..RenderPass::default() }
}

/// The images of a view that a pass can draw to. An attachment's aspects are its format's, whatever its view says.
fn attached(contents: &Contents, id: ResourceId, pass_layers: u32, view_mask: u32) -> View {
    let view = View::of(contents, id);
    let drawn = if view_mask == 0 { pass_layers } else { u32::BITS - view_mask.leading_zeros() };
    let layers = view.layers.map_or(drawn, |own| own.min(drawn));
    View { mips: Some(1), layers: Some(layers.max(1)), aspect: Aspect::All, ..view }
}
