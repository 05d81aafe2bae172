//! Dynamic rendering on a device that lacks it: each instance becomes a render pass object with one subpass.
//!
//! Soundness: `passes` has checked the views against the area and the layers. The pass describes those same views.

use std::{collections::HashMap, rc::Rc};

use ash::vk::{self, AttachmentLoadOp as Load, AttachmentStoreOp as Store, ImageLayout};
use rdc_protocol::NoteKind;
use rdc_replay::{Result, require};

use super::pass_instance::ObjectPass;
use crate::{
    driver::{Owned, array_at},
    objects::{ImageView, Objects, RenderPass, Variant, pipelines::PassForRendering},
};

type Attached = vk::RenderingAttachmentInfo<'static>;
type Reference = vk::AttachmentReference2<'static>;

/// What passes must have in common, to be compatible.
#[derive(PartialEq, Eq, Hash)]
struct Shape {
    /// The colour attachments, and then that of depth and stencil.
    attachments: Vec<Option<(vk::Format, vk::SampleCountFlags)>>,
    view_mask: u32,
}

/// The first pass of each shape. Pipelines are baked for it, and so serve all the others.
#[derive(Default)]
pub struct CompatiblePasses(HashMap<Shape, Rc<RenderPass>>);

impl CompatiblePasses {
    /// `views` are all that `info` attaches or resolves to.
    pub fn stand_in(
        &mut self,
        objects: &Objects,
        info: &vk::RenderingInfo<'static>,
        views: &[Rc<ImageView>],
    ) -> Result<(ObjectPass, PassForRendering)> {
        require!(info.p_next.is_null(), Unsupported, "the feature dynamicRendering");
        objects.cursor.note(NoteKind::Timing, "the device lacks dynamic rendering, so replay uses render pass objects");
        let mut builder = Builder { objects, views, flags: info.flags, attachments: Vec::new() };
        let is_attached = |attached: &&Attached| attached.image_view != vk::ImageView::null();
        let depth = unsafe { info.p_depth_attachment.as_ref() }.filter(is_attached);
        let stencil = unsafe { info.p_stencil_attachment.as_ref() }.filter(is_attached);
        let subpass = builder.subpass(info, depth, stencil);
        let (pass, shape) = builder.pass(subpass)?;

        let views: Vec<_> = builder.attachments.iter().map(|attachment| attachment.view.clone()).collect();
        let clears: Vec<_> = builder.attachments.iter().map(|attachment| attachment.clear).collect();
        let begin = vk::RenderPassBeginInfo {
            render_area: info.render_area,
            clear_value_count: clears.len() as u32,
            p_clear_values: objects.arena.keep(&clears),
            ..Default::default()
        };
        let framebuffer = Rc::new(framebuffer(objects, &pass, &views, info)?);
        let handle = self.0.entry(shape).or_insert_with(|| pass.clone()).handle(Variant::default())?;
        let for_pipelines = PassForRendering { handle, has_depth: depth.is_some(), has_stencil: stencil.is_some() };
        Ok((ObjectPass { pass, framebuffer, attachments: views, begin }, for_pipelines))
    }
}

fn framebuffer(
    objects: &Objects,
    pass: &RenderPass,
    views: &[Rc<ImageView>],
    rendering: &vk::RenderingInfo,
) -> Result<Owned<vk::Framebuffer>> {
    let vk::Rect2D { offset, extent } = rendering.render_area;
    let handles: Vec<_> = views.iter().map(|view| *view.handle).collect();
    let info = vk::FramebufferCreateInfo::default()
        .render_pass(pass.handle(Variant::default())?)
        .attachments(&handles)
        .width(extent.width.saturating_add_signed(offset.x).max(1))
        .height(extent.height.saturating_add_signed(offset.y).max(1))
        .layers(if rendering.view_mask == 0 { rendering.layer_count } else { 1 });
    unsafe { Owned::new(&objects.gpu, objects.gpu.create_framebuffer(&info, None)) }
}

struct Attachment {
    view: Rc<ImageView>,
    description: vk::AttachmentDescription2<'static>,
    clear: vk::ClearValue,
}

struct Builder<'a> {
    objects: &'a Objects,
    views: &'a [Rc<ImageView>],
    flags: vk::RenderingFlags,
    attachments: Vec<Attachment>,
}

impl Builder<'_> {
    fn subpass(
        &mut self,
        info: &vk::RenderingInfo<'static>,
        depth: Option<&Attached>,
        stencil: Option<&Attached>,
    ) -> vk::SubpassDescription2<'static> {
        let arena = &self.objects.arena;
        let attached = unsafe { array_at(info.p_color_attachments, info.color_attachment_count) };
        let colours: Vec<_> = attached.iter().map(|colour| self.add(Some(colour), None)).collect();
        let resolves: Vec<_> = attached.iter().map(|colour| self.add(self.resolved(colour).as_ref(), None)).collect();
        let mut subpass = vk::SubpassDescription2 {
            view_mask: info.view_mask,
            color_attachment_count: colours.len() as u32,
            p_color_attachments: arena.keep(&colours),
            p_resolve_attachments: arena.keep(&resolves),
            p_depth_stencil_attachment: arena.keep(&[self.add(depth, stencil)]),
            ..Default::default()
        };

        let [depth, stencil] = [depth, stencil].map(|aspect| self.resolved(aspect?));
        if depth.or(stencil).is_some() {
            let [depth_resolve_mode, stencil_resolve_mode] =
                [depth, stencil].map(|it| it.unwrap_or_default().resolve_mode);
            let resolve = vk::SubpassDescriptionDepthStencilResolve {
                depth_resolve_mode,
                stencil_resolve_mode,
                p_depth_stencil_resolve_attachment: arena.keep(&[self.add(depth.as_ref(), stencil.as_ref())]),
                ..Default::default()
            };
            subpass.p_next = arena.keep(&[resolve]).cast();
        }
        subpass
    }

    fn pass(&self, subpass: vk::SubpassDescription2<'static>) -> Result<(Rc<RenderPass>, Shape)> {
        let arena = &self.objects.arena;
        let descriptions: Vec<_> = self.attachments.iter().map(|attachment| attachment.description).collect();
        let info = vk::RenderPassCreateInfo2 {
            attachment_count: descriptions.len() as u32,
            p_attachments: arena.keep(&descriptions),
            subpass_count: 1,
            p_subpasses: arena.keep(&[subpass]),
            ..Default::default()
        };
        let pass = Rc::new(unsafe { RenderPass::new(self.objects, info) }?);
        let references = pass.colour_references(0).iter().chain(pass.depth_reference(0));
        let described = references.map(|reference| descriptions.get(reference.attachment as usize));
        let attachments = described.map(|description| description.map(|it| (it.format, it.samples))).collect();
        Ok((pass, Shape { attachments, view_mask: subpass.view_mask }))
    }

    /// The image that an attachment is resolved to, as an attachment of its own. A suspended pass resolves nothing.
    fn resolved(&self, attached: &Attached) -> Option<Attached> {
        let resolves = attached.image_view != vk::ImageView::null()
            && !attached.resolve_mode.is_empty()
            && !self.flags.contains(vk::RenderingFlags::SUSPENDING);
        let target = attached.image_view(attached.resolve_image_view).image_layout(attached.resolve_image_layout);
        resolves.then(|| target.load_op(Load::LOAD).store_op(Store::STORE))
    }

    /// Adds an attachment for colour or depth, for stencil, or for both. An aspect that is not attached is kept.
    fn add(&mut self, main: Option<&Attached>, stencil: Option<&Attached>) -> Reference {
        let unused = Reference::default().attachment(vk::ATTACHMENT_UNUSED);
        let Some(either) = main.or(stencil) else { return unused };
        let Some(view) = self.views.iter().find(|view| *view.handle == either.image_view) else { return unused };
        let [depth_layout, stencil_layout] = by_aspect(either.image_layout);
        let format = view.image.format;
        let layout = main.map_or(if format.has_depth() { depth_layout } else { stencil_layout }, |it| it.image_layout);
        let stencil_layout = stencil.map_or(stencil_layout, |it| it.image_layout);

        let (load_op, store_op) = self.operations(main);
        let (stencil_load_op, stencil_store_op) = self.operations(stencil);
        let mut description = vk::AttachmentDescription2 {
            format: view.format,
            samples: view.image.info.samples,
            load_op,
            store_op,
            stencil_load_op,
            stencil_store_op,
            initial_layout: layout,
            final_layout: layout,
            ..Default::default()
        };
        let mut reference = Reference::default().attachment(self.attachments.len() as u32).layout(layout);
        if !format.has_stencil() {
            description = description.stencil_load_op(Load::DONT_CARE).stencil_store_op(Store::DONT_CARE);
        } else if stencil_layout != layout {
            let arena = &self.objects.arena;
            let link = vk::AttachmentDescriptionStencilLayout::default().stencil_initial_layout(stencil_layout);
            description.p_next = arena.keep(&[link.stencil_final_layout(stencil_layout)]).cast();
            let link = vk::AttachmentReferenceStencilLayout::default().stencil_layout(stencil_layout);
            reference.p_next = arena.keep(&[link]).cast();
        }
        let mut clear = either.clear_value;
        if let Some(stencil) = stencil {
            clear.depth_stencil.stencil = unsafe { stencil.clear_value.depth_stencil.stencil };
        }
        self.attachments.push(Attachment { view: view.clone(), description, clear });
        reference
    }

    /// The parts of a suspended pass become passes of their own. The operations that do nothing need an extension.
    fn operations(&self, attached: Option<&Attached>) -> (Load, Store) {
        let Some(attached) = attached else { return (Load::LOAD, Store::STORE) };
        let loads = self.flags.contains(vk::RenderingFlags::RESUMING) || attached.load_op == Load::NONE_KHR;
        let stores = self.flags.contains(vk::RenderingFlags::SUSPENDING) || attached.store_op == Store::NONE;
        (if loads { Load::LOAD } else { attached.load_op }, if stores { Store::STORE } else { attached.store_op })
    }
}

/// The layouts of depth and of stencil that go with a layout of either, or of both.
fn by_aspect(layout: ImageLayout) -> [ImageLayout; 2] {
    let pairs = [
        [ImageLayout::DEPTH_ATTACHMENT_OPTIMAL, ImageLayout::STENCIL_ATTACHMENT_OPTIMAL],
        [ImageLayout::DEPTH_READ_ONLY_OPTIMAL, ImageLayout::STENCIL_READ_ONLY_OPTIMAL],
    ];
    pairs.into_iter().find(|pair| pair.contains(&layout)).unwrap_or([layout; 2])
}
