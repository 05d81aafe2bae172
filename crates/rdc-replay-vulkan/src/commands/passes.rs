//! Checks the calls that begin, advance and end a pass.
//!
//! Soundness: a framebuffer is created only from views that suit its pass, and that are as large as it is.

use std::rc::Rc;

use ash::vk::{self, ImageAspectFlags as Aspect};
use rdc_core::{Chunk, ResourceId, api::vulkan::*};
use rdc_protocol::{Subresource, Targets};
use rdc_replay::{Result, require};

use super::{
    context::{Context, PassState},
    pass_instance::{DynamicPass, Form, ObjectPass, OpenPass, PassInstance, Subpass, lies_in},
};
use crate::{
    driver::{Owned, formats},
    objects::{
        ImageView, Key, Objects, RenderPass, Variant,
        lower::{self, Lower},
        transitions::Layouts,
    },
    plan::misrouted,
};

pub enum PassOp {
    Begin(Rc<PassInstance>),
    NextSubpass,
    End,
}

enum BeginInfo<'a> {
    Object(&'a VkRenderPassBeginInfo),
    Dynamic(&'a VkRenderingInfo),
}

pub fn translate(context: &mut Context, layout: Layout, chunk: &Chunk) -> Result<PassOp> {
    match layout {
        Layout::VkCmdBeginRenderPass => {
            begin(context, BeginInfo::Object(&chunk.read::<VkCmdBeginRenderPass>()?.render_pass_begin))
        }
        Layout::VkCmdBeginRenderPass2 => {
            begin(context, BeginInfo::Object(&chunk.read::<VkCmdBeginRenderPass2>()?.render_pass_begin))
        }
        Layout::VkCmdBeginRendering => {
            begin(context, BeginInfo::Dynamic(&chunk.read::<VkCmdBeginRendering>()?.p_rendering_info))
        }
        // These have no arguments that matter, and are read only to find damage.
        Layout::VkCmdNextSubpass => {
            chunk.read::<VkCmdNextSubpass>()?;
            next_subpass(context)
        }
        Layout::VkCmdNextSubpass2 => {
            chunk.read::<VkCmdNextSubpass2>()?;
            next_subpass(context)
        }
        Layout::VkCmdEndRenderPass => {
            chunk.read::<VkCmdEndRenderPass>()?;
            end(context)
        }
        Layout::VkCmdEndRenderPass2 => {
            chunk.read::<VkCmdEndRenderPass2>()?;
            end(context)
        }
        Layout::VkCmdEndRendering => {
            chunk.read::<VkCmdEndRendering>()?;
            end(context)
        }
        Layout::VkCmdEndRendering2EXT => {
            chunk.read::<VkCmdEndRendering2EXT>()?;
            end(context)
        }
        _ => Err(misrouted()),
    }
}

fn begin(context: &mut Context, info: BeginInfo) -> Result<PassOp> {
    context.require_no_pass()?;
    context.pass = PassState::Lost;
    let pass = Rc::new(match info {
        BeginInfo::Object(info) => object_pass(context.objects, info)?,
        BeginInfo::Dynamic(info) => dynamic_pass(context, info)?,
    });
    enter(context, OpenPass::new(pass.clone()));
    Ok(PassOp::Begin(pass))
}

fn next_subpass(context: &mut Context) -> Result<PassOp> {
    let mut open = context.require_pass()?.clone();
    open.subpass += 1;
    require!(open.subpass < open.pass.subpasses.len(), Invalid, "its pass has no more subpasses");
    enter(context, open);
    Ok(PassOp::NextSubpass)
}

fn enter(context: &mut Context, open: OpenPass) {
    context.targets = open.current().targets.clone();
    context.pass = PassState::Inside(open);
}

fn end(context: &mut Context) -> Result<PassOp> {
    let open = context.require_pass().cloned();
    context.pass = PassState::Outside;
    open?.pass.end.set(context.step());
    Ok(PassOp::End)
}

fn object_pass(objects: &mut Objects, captured: &VkRenderPassBeginInfo) -> Result<PassInstance> {
    let pass = objects.get::<RenderPass>(captured.render_pass)?;
    let info = &objects.definitions.get::<VkCreateFramebuffer>("framebuffer", captured.framebuffer)?.create_info;
    let imageless =
        captured.next.find::<VkRenderPassAttachmentBeginInfo>().filter(|late| !late.p_attachments.is_empty());
    let views = attachments(objects, imageless.map_or(&info.p_attachments, |late| &late.p_attachments))?;
    let size = vk::Extent2D { width: info.width, height: info.height };
    let is_suitable = views.len() == pass.attachments().len()
        && views.iter().zip(pass.attachments()).all(|(view, attachment)| suits(view, attachment))
        && lies_in(size.into(), common_size(&views));
    require!(is_suitable, Invalid, "its framebuffer does not suit its attachments");
    let view_mask = pass.subpasses().iter().fold(0, |mask, subpass| mask | subpass.view_mask);
    let layers = check_layers(&views, info.layers, view_mask)?;

    // An imageless framebuffer would have to list the usage that we add, so each use of one gets an ordinary one.
    let create = |objects: &mut Objects| create_framebuffer(objects, &pass, &views, info);
    let framebuffer = match imageless {
        Some(_) => Rc::new(create(objects)?),
        None => objects.get_or(Key::Id(captured.framebuffer), &create)?,
    };
    let mut clears = lower::list(objects, &captured.p_clear_values)?;
    clears.resize(views.len(), vk::ClearValue::default());
    let begin = vk::RenderPassBeginInfo {
        p_next: lower::chain(objects, &captured.next)?,
        render_area: captured.render_area.lower(objects)?,
        clear_value_count: clears.len() as u32,
        p_clear_values: objects.arena.keep(&clears),
        ..Default::default()
    };
    check_area(begin.render_area, size)?;

    for (index, view) in views.iter().enumerate() {
        view.image.expect_layouts(view.range, Layouts::ByAspect(pass.layouts(index, Variant::default()).before));
    }

    let view_of = |reference: &vk::AttachmentReference2| views.get(reference.attachment as usize);
    let mut subpasses = Vec::new();
    for (index, description) in pass.subpasses().iter().enumerate() {
        let colour: Vec<_> = pass.colour_references(index).iter().filter_map(view_of).collect();
        let depth = pass.depth_reference(index).and_then(view_of);
        subpasses.push(subpass(&colour, depth, description.view_mask));
    }
    let form = Form::Object(ObjectPass { pass, framebuffer, attachments: views, begin });
    Ok(PassInstance::new(form, subpasses, size, layers))
}

fn suits(view: &ImageView, attachment: &vk::AttachmentDescription2) -> bool {
    let format = formats::describe(attachment.format);
    view.image.info.samples == attachment.samples
        && format.is_some_and(|format| format.block_bytes() == view.image.format.block_bytes())
}

fn create_framebuffer(
    objects: &Objects,
    pass: &RenderPass,
    views: &[Rc<ImageView>],
    captured: &VkFramebufferCreateInfo,
) -> Result<Owned<vk::Framebuffer>> {
    let handles: Vec<_> = views.iter().map(|view| *view.handle).collect();
    let info = vk::FramebufferCreateInfo::default()
        .render_pass(pass.handle(Variant::default())?)
        .attachments(&handles)
        .width(captured.width)
        .height(captured.height)
        .layers(captured.layers);
    unsafe { Owned::new(&objects.gpu, objects.gpu.create_framebuffer(&info, None)) }
}

fn dynamic_pass(context: &mut Context, captured: &VkRenderingInfo) -> Result<PassInstance> {
    let objects = &mut *context.objects;
    let depth_and_stencil = captured.p_depth_attachment.iter().chain(&captured.p_stencil_attachment);
    let mut ids = Vec::new();
    for attachment in captured.p_color_attachments.iter().chain(depth_and_stencil.clone()) {
        ids.extend(attachment.image_view.non_null());
        if resolves(attachment) {
            ids.extend(attachment.resolve_image_view.non_null());
        }
    }
    let views = attachments(objects, &ids)?;
    let view_of = |attachment: &VkRenderingAttachmentInfo| {
        ids.iter().position(|&id| id == attachment.image_view).map(|index| &views[index])
    };
    let colour: Vec<_> = captured.p_color_attachments.iter().filter_map(view_of).collect();
    let depth = depth_and_stencil.clone().find_map(view_of);
    let only_subpass = subpass(&colour, depth, captured.view_mask);

    let info = captured.lower(objects)?;
    let gpu = &objects.gpu;
    require!(info.color_attachment_count <= gpu.limits().max_color_attachments, Invalid, "it has too many attachments");

    let layers = check_layers(&views, info.layer_count, info.view_mask)?;
    let size = common_size(&views);
    check_area(info.render_area, size)?;
    expect_dynamic_layouts(objects, captured)?;
    if !objects.gpu.features.has("dynamicRendering") {
        let (object, for_rendering) = context.compatible_passes.stand_in(objects, &info, &views)?;
        let mut pass = PassInstance::new(Form::Object(object), vec![only_subpass], size, layers);
        pass.for_rendering = Some(for_rendering);
        pass.waits.set(info.flags.contains(vk::RenderingFlags::RESUMING));
        return Ok(pass);
    }
    let begin = unsafe { objects.gpu.function("vkCmdBeginRendering") }?;
    let end = unsafe { objects.gpu.function("vkCmdEndRendering") }?;
    Ok(PassInstance::new(Form::Dynamic(DynamicPass { info, begin, end }), vec![only_subpass], size, layers))
}

/// Dynamic rendering changes no layouts, so each attachment must be in its own already.
fn expect_dynamic_layouts(objects: &mut Objects, captured: &VkRenderingInfo) -> Result<()> {
    let mut expect = |view: ResourceId, aspect: Aspect, layout: VkImageLayout| -> Result<()> {
        if !view.is_null() {
            let view = objects.get::<ImageView>(view)?;
            view.image.expect_layouts(view.range.aspect_mask(aspect), Layouts::All(layout.lower(objects)?));
        }
        Ok(())
    };
    let colour = captured.p_color_attachments.iter().map(|attachment| (attachment, Aspect::COLOR));
    let depth = captured.p_depth_attachment.iter().map(|attachment| (attachment, Aspect::DEPTH));
    let stencil = captured.p_stencil_attachment.iter().map(|attachment| (attachment, Aspect::STENCIL));
    for (attachment, aspect) in colour.chain(depth).chain(stencil) {
        expect(attachment.image_view, aspect, attachment.image_layout)?;
        if resolves(attachment) {
            expect(attachment.resolve_image_view, aspect, attachment.resolve_image_layout)?;
        }
    }
    if let Some(rates) = captured.next.find::<VkRenderingFragmentShadingRateAttachmentInfoKHR>() {
        expect(rates.image_view, Aspect::COLOR, rates.image_layout)?;
    }
    if let Some(density) = captured.next.find::<VkRenderingFragmentDensityMapAttachmentInfoEXT>() {
        expect(density.image_view, Aspect::COLOR, density.image_layout)?;
    }
    Ok(())
}

fn resolves(attachment: &VkRenderingAttachmentInfo) -> bool {
    attachment.resolve_mode.0 != vk::ResolveModeFlags::NONE.as_raw()
}

/// The views, whose images count as written from here on.
fn attachments(objects: &mut Objects, ids: &[ResourceId]) -> Result<Vec<Rc<ImageView>>> {
    let mut views = Vec::new();
    for &id in ids {
        let view = objects.get::<ImageView>(id)?;
        view.image.mark_written(objects.cursor.step);
        views.push(view);
    }
    Ok(views)
}

/// The attachments that are as large as the pass. One for shading rates is smaller.
fn full_sized(views: &[Rc<ImageView>]) -> impl Iterator<Item = &Rc<ImageView>> {
    let shading_rate = vk::ImageUsageFlags::FRAGMENT_SHADING_RATE_ATTACHMENT_KHR;
    views.iter().filter(move |view| !view.image.info.usage.contains(shading_rate))
}

/// The size that all the attachments have.
fn common_size(views: &[Rc<ImageView>]) -> vk::Extent2D {
    let mut size = vk::Extent2D { width: u32::MAX, height: u32::MAX };
    for view in full_sized(views) {
        let extent = view.image.extent(view.range.base_mip_level);
        size.width = size.width.min(extent.width);
        size.height = size.height.min(extent.height);
    }
    size
}

/// Gives how many layers a pass draws to, if its attachments have them all.
fn check_layers(views: &[Rc<ImageView>], layers: u32, view_mask: u32) -> Result<u32> {
    let layers = if view_mask == 0 { layers } else { view_mask.ilog2() + 1 };
    let has_layers = full_sized(views).all(|view| view.layers >= layers);
    require!(has_layers, Invalid, "its attachments have fewer than {layers} layers");
    Ok(layers)
}

fn check_area(area: vk::Rect2D, size: vk::Extent2D) -> Result<()> {
    let vk::Extent2D { width, height } = size;
    require!(lies_in(area, size), Invalid, "its area does not fit in its {width} x {height} attachments");
    Ok(())
}

/// With multiview, the targets are the layers of the first view.
fn subpass(colour: &[&Rc<ImageView>], depth: Option<&Rc<ImageView>>, view_mask: u32) -> Subpass {
    let first_view = if view_mask == 0 { 0 } else { view_mask.trailing_zeros() };
    let target = |view: &Rc<ImageView>| Subresource { layer: view.first.layer + first_view, ..view.first };
    let targets = Targets { colour: colour.iter().copied().map(target).collect(), depth: depth.map(target) };
    Subpass { targets: Rc::new(targets), views: view_mask.count_ones().max(1) }
}
