//! The passes of the frame, whether they use a render pass object or dynamic rendering.

use std::{cell::Cell, rc::Rc};

use ash::vk;
use rdc_core::{ResourceId, api::vulkan::*};
use rdc_protocol::{Subresource, Targets};

use super::{
    barriers::{Scope, Transitions},
    device::{Gpu, Owned},
    fault::{Result, check, fits},
    images::View,
    lower::{Lower, items},
    objects::Objects,
    plan::{Handlers, Op, Planner, handlers},
    render_pass::{RenderPass, Variant},
};

pub struct Pass {
    form: Form,
    /// The targets and the number of views of each.
    pub subpasses: Vec<(Rc<Targets>, u32)>,
    size: vk::Extent2D,
    layers: u32,
    /// The step that ends it.
    pub end: Cell<usize>,
    /// It waits for an event.
    pub waits: Cell<bool>,
    pub is_resumable: Cell<bool>,
}

enum Form {
    Object { pass: Rc<RenderPass>, begin: vk::RenderPassBeginInfo<'static>, views: Vec<Rc<View>> },
    Dynamic { info: vk::RenderingInfo<'static>, begin: vk::PFN_vkCmdBeginRendering, end: vk::PFN_vkCmdEndRendering },
}

fn lies_in(rect: vk::Rect2D, size: vk::Extent2D) -> bool {
    let fits = |at: i32, length: u32, room: u32| u32::try_from(at).is_ok_and(|at| fits(at, length, room));
    fits(rect.offset.x, rect.extent.width, size.width) && fits(rect.offset.y, rect.extent.height, size.height)
}

/// The attachments that are as large as the pass.
fn drawn(views: &[Rc<View>]) -> impl Iterator<Item = &Rc<View>> {
    views
        .iter()
        .filter(|view| !view.image.info.usage.contains(vk::ImageUsageFlags::FRAGMENT_SHADING_RATE_ATTACHMENT_KHR))
}

/// Gives how many layers a pass draws to, if its attachments have them all.
fn check_layers(views: &[Rc<View>], layers: u32, view_mask: u32) -> Result<u32> {
    let layers = if view_mask == 0 { layers } else { view_mask.ilog2() + 1 };
    check!(drawn(views).all(|view| view.layers >= layers), "its attachments have fewer than {layers} layers");
    Ok(layers)
}

/// The size that all of them have.
fn common_size(views: &[Rc<View>]) -> vk::Extent2D {
    let sizes = drawn(views).map(|view| view.image.extent(view.range.base_mip_level));
    let (width, height) =
        sizes.fold((u32::MAX, u32::MAX), |(width, height), size| (width.min(size.width), height.min(size.height)));
    vk::Extent2D { width, height }
}

fn subpass(colour: Vec<Option<&Rc<View>>>, depth: Option<&Rc<View>>, view_mask: u32) -> (Rc<Targets>, u32) {
    let first_view = if view_mask == 0 { 0 } else { view_mask.trailing_zeros() };
    let target = |view: &Rc<View>| Subresource { layer: view.first.layer + first_view, ..view.first };
    let targets = Targets { colour: colour.into_iter().flatten().map(target).collect(), depth: depth.map(target) };
    (Rc::new(targets), view_mask.count_ones().max(1))
}

impl Pass {
    fn new(
        form: Form,
        subpasses: Vec<(Rc<Targets>, u32)>,
        area: vk::Rect2D,
        size: vk::Extent2D,
        layers: u32,
    ) -> Result<Self> {
        check!(lies_in(area, size), "its area does not fit in its {} x {} attachments", size.width, size.height);
        let is_resumable = (subpasses.len() == 1).into();
        Ok(Self { form, subpasses, size, layers, end: usize::MAX.into(), waits: false.into(), is_resumable })
    }

    pub fn holds(&self, clear: &vk::ClearRect) -> bool {
        lies_in(clear.rect, self.size) && fits(clear.base_array_layer, clear.layer_count, self.layers)
    }

    fn of_object(objects: &mut Objects, captured: &VkRenderPassBeginInfo) -> Result<Self> {
        let pass = objects.get::<RenderPass>(captured.render_pass)?;
        let framebuffer = &objects.defined.get::<VkCreateFramebuffer>("framebuffer", captured.framebuffer)?.create_info;
        // An imageless framebuffer would have to list the usage that we add, so it becomes an ordinary one.
        let late =
            captured.next.find::<VkRenderPassAttachmentBeginInfo>().filter(|late| !late.p_attachments.is_empty());
        let views = attachments(objects, late.map_or(&framebuffer.p_attachments, |late| &late.p_attachments))?;
        let size = vk::Extent2D { width: framebuffer.width, height: framebuffer.height };
        let is_alike = |(view, own): (&Rc<View>, &vk::AttachmentDescription2)| {
            view.image.info.samples == own.samples
                && super::formats::describe(own.format)
                    .is_some_and(|own| own.block_bytes() == view.image.format.block_bytes())
        };
        let is_whole = views.len() == pass.attachments().len() && views.iter().zip(pass.attachments()).all(is_alike);
        check!(is_whole && lies_in(size.into(), common_size(&views)), "its framebuffer does not suit its attachments");

        let view_mask = pass.subpasses().iter().fold(0, |mask, subpass| mask | subpass.view_mask);
        let layers = check_layers(&views, framebuffer.layers, view_mask)?;

        let create = |objects: &mut Objects| {
            let handles: Vec<_> = views.iter().map(|view| *view.handle).collect();
            let info = vk::FramebufferCreateInfo::default()
                .render_pass(pass.handle(Variant::default())?)
                .attachments(&handles);
            let info = info.width(size.width).height(size.height).layers(framebuffer.layers);
            objects.gpu.own(unsafe { objects.gpu.create_framebuffer(&info, None) })
        };
        let key = if late.is_some() { ResourceId(!(objects.step as u64)) } else { captured.framebuffer };
        let framebuffer: Rc<Owned<vk::Framebuffer>> = objects.get_or(key, create)?;
        let mut clears = objects.list(&captured.p_clear_values)?;
        clears.resize(views.len(), vk::ClearValue::default());
        let begin = vk::RenderPassBeginInfo {
            p_next: objects.chain(&captured.next)?.cast(),
            framebuffer: **framebuffer,
            render_area: captured.render_area.lower(objects)?,
            clear_value_count: clears.len() as u32,
            p_clear_values: objects.keep(&clears),
            ..Default::default()
        };
        let view = |reference: &vk::AttachmentReference2| views.get(reference.attachment as usize);
        let subpasses = pass.subpasses().iter().map(|own| {
            let colour =
                unsafe { items(own.p_color_attachments, own.color_attachment_count) }.iter().map(view).collect();
            subpass(colour, unsafe { own.p_depth_stencil_attachment.as_ref() }.and_then(view), own.view_mask)
        });
        let subpasses = subpasses.collect();
        Self::new(Form::Object { pass, begin, views }, subpasses, begin.render_area, size, layers)
    }

    fn dynamic(objects: &mut Objects, captured: &VkRenderingInfo) -> Result<Self> {
        let depth = captured.p_depth_attachment.iter().chain(&captured.p_stencil_attachment);
        let resolved =
            |one: &VkRenderingAttachmentInfo| one.resolve_image_view.non_null().filter(|_| one.resolve_mode.0 != 0);
        let all = captured.p_color_attachments.iter().chain(depth.clone());
        let ids: Vec<_> = all.flat_map(|one| [one.image_view.non_null(), resolved(one)]).flatten().collect();
        let views = attachments(objects, &ids)?;
        let view =
            |one: &VkRenderingAttachmentInfo| ids.iter().position(|&id| id == one.image_view).map(|at| &views[at]);
        let only = subpass(
            captured.p_color_attachments.iter().map(view).collect(),
            depth.clone().find_map(view),
            captured.view_mask,
        );
        let (info, gpu) = (captured.lower(objects)?, &objects.gpu);
        check!(info.color_attachment_count <= gpu.limits().max_color_attachments, "it has too many attachments");
        let (begin, end) = unsafe { (gpu.function("vkCmdBeginRendering")?, gpu.function("vkCmdEndRendering")?) };
        let layers = check_layers(&views, info.layer_count, info.view_mask)?;
        Self::new(Form::Dynamic { info, begin, end }, vec![only], info.render_area, common_size(&views), layers)
    }

    /// Its contents are always inline, as secondaries are recorded in place.
    pub fn begin(&self, gpu: &Gpu, commands: vk::CommandBuffer, mut variant: Variant) -> Result<()> {
        match &self.form {
            Form::Object { pass, begin, views } => {
                let mut transitions = Transitions::default();
                for (index, view) in views.iter().enumerate() {
                    let (first, last) = pass.layouts(index, variant);
                    let side = |slot: usize| slot % 2;
                    transitions.add(&view.image, view.range, |slot| first[side(slot)]);
                    // The pass makes these itself, and nothing inside it asks.
                    Transitions::default().add(&view.image, view.range, |slot| last[side(slot)]);
                }
                if variant.keeps || self.waits.get() || !transitions.is_empty() {
                    transitions.record(gpu, commands, Scope::EVERYTHING);
                }
                let begin = begin.render_pass(pass.handle(variant)?);
                unsafe { gpu.cmd_begin_render_pass(commands, &begin, vk::SubpassContents::INLINE) };
            }
            Form::Dynamic { info, begin, .. } => {
                // The parts of a suspended pass become passes of their own, between which replay can stop and measure.
                variant.resumes |= info.flags.contains(vk::RenderingFlags::RESUMING);
                variant.cut = variant.cut.or(info.flags.contains(vk::RenderingFlags::SUSPENDING).then_some(0));
                let vary = |start, count| -> Vec<_> {
                    let one = |own: &vk::RenderingAttachmentInfo<'static>| {
                        let own = own.load_op(variant.load(own.load_op)).store_op(variant.store(own.store_op));
                        if variant.cut.is_some() { own.resolve_mode(vk::ResolveModeFlags::NONE) } else { own }
                    };
                    unsafe { items(start, count) }.iter().map(one).collect()
                };
                let colour = vary(info.p_color_attachments, info.color_attachment_count);
                let [depth, stencil] = [info.p_depth_attachment, info.p_stencil_attachment].map(|one| vary(one, 1));
                let info = info.flags(vk::RenderingFlags::empty()).color_attachments(&colour);
                let info = depth.iter().fold(info, |info, depth| info.depth_attachment(depth));
                let info = stencil.iter().fold(info, |info, stencil| info.stencil_attachment(stencil));
                if variant.keeps || variant.resumes || self.waits.get() {
                    gpu.barrier(commands, Scope::EVERYTHING);
                }
                unsafe { begin(commands, &info) };
            }
        }
        Ok(())
    }

    /// Ends it, from any subpass.
    pub fn finish(&self, gpu: &Gpu, commands: vk::CommandBuffer, subpass: usize) {
        for _ in subpass + 1..self.subpasses.len() {
            unsafe { gpu.cmd_next_subpass(commands, vk::SubpassContents::INLINE) };
        }
        match self.form {
            Form::Object { .. } => unsafe { gpu.cmd_end_render_pass(commands) },
            Form::Dynamic { end, .. } => unsafe { end(commands) },
        }
    }
}

fn attachments(objects: &mut Objects, ids: &[ResourceId]) -> Result<Vec<Rc<View>>> {
    ids.iter().map(|&id| objects.get::<View>(id).inspect(|view| view.image.mark_written(objects.step))).collect()
}

impl Planner<'_> {
    fn begin_pass(&mut self, make: impl FnOnce(&mut Objects) -> Result<Pass>) -> Result<Op> {
        check!(self.pass.is_none(), "it is inside a pass");
        self.is_pass_lost = true;
        let pass = Rc::new(make(self.objects)?);
        (self.pass, self.is_pass_lost, self.subpass) = (Some(pass.clone()), false, 0);
        self.targets = pass.subpasses[0].0.clone();
        Ok(Op::BeginPass(pass))
    }

    fn next_subpass(&mut self) -> Result<Op> {
        let pass = self.in_pass()?;
        check!(self.subpass + 1 < pass.subpasses.len(), "its pass has no more subpasses");
        self.subpass += 1;
        self.targets = pass.subpasses[self.subpass].0.clone();
        Ok(Op::NextSubpass)
    }

    fn end_pass(&mut self) -> Result<Op> {
        let pass = self.in_pass();
        (self.pass, self.is_pass_lost) = (None, false);
        pass?.end.set(self.objects.step);
        Ok(Op::EndPass)
    }
}

pub const CALLS: Handlers = handlers! { plan;
    VkCmdBeginRenderPass(call) => plan.begin_pass(|objects| Pass::of_object(objects, &call.render_pass_begin))?,
    VkCmdBeginRenderPass2(call) => plan.begin_pass(|objects| Pass::of_object(objects, &call.render_pass_begin))?,
    VkCmdBeginRendering(call) => plan.begin_pass(|objects| Pass::dynamic(objects, &call.p_rendering_info))?,
    VkCmdNextSubpass(_) => plan.next_subpass()?,
    VkCmdNextSubpass2(_) => plan.next_subpass()?,
    VkCmdEndRenderPass(_) => plan.end_pass()?,
    VkCmdEndRenderPass2(_) => plan.end_pass()?,
    VkCmdEndRendering(_) => plan.end_pass()?,
    VkCmdEndRendering2EXT(_) => plan.end_pass()?,
};
