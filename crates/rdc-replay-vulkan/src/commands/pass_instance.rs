//! One pass of the frame, whether it uses a render pass object or dynamic rendering, and its recording.
//!
//! Soundness: `passes` has checked the attachments against the pass, its area and its layers. The structures here were
//! converted into the arena. Contents are always inline, as secondaries are recorded in place.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    rc::Rc,
};

use ash::vk;
use rdc_protocol::Targets;
use rdc_replay::Result;

use super::mirroring::MirrorCopies;
use crate::{
    driver::{CommandBuffer, Dependency, Owned, array_at},
    objects::{
        ImageView, RenderPass, Variant,
        converted_vertices::Conversion,
        pipelines::PassForRendering,
        transitions::{self, Layouts, Transitions},
    },
    plan::fits,
};

const READ_ONLY_DEPTH: [vk::ImageLayout; 4] = [
    vk::ImageLayout::READ_ONLY_OPTIMAL,
    vk::ImageLayout::DEPTH_READ_ONLY_OPTIMAL,
    vk::ImageLayout::DEPTH_STENCIL_READ_ONLY_OPTIMAL,
    vk::ImageLayout::DEPTH_READ_ONLY_STENCIL_ATTACHMENT_OPTIMAL,
];

pub struct PassInstance {
    form: Form,
    pub subpasses: Vec<Subpass>,
    size: vk::Extent2D,
    layers: u32,
    /// The step that ends the pass, or `usize::MAX` if none does.
    pub end: Cell<usize>,
    /// The pass waits for an event, so a barrier goes before it.
    pub waits: Cell<bool>,
    /// Replay can stop inside the pass and go on from there.
    pub is_resumable: Cell<bool>,
    /// For all of its draws, since nothing can be copied inside it.
    pub mirror_copies: RefCell<MirrorCopies>,
    /// Of the attributes that its draws read.
    pub conversions: RefCell<HashMap<*const Conversion, Rc<Conversion>>>,
    /// What pipelines are baked for, if it stands in for dynamic rendering.
    pub for_rendering: Option<PassForRendering>,
}

pub struct Subpass {
    pub targets: Rc<Targets>,
    pub views: u32,
}

pub enum Form {
    Object(ObjectPass),
    Dynamic(DynamicPass),
}

pub struct ObjectPass {
    pub pass: Rc<RenderPass>,
    pub framebuffer: Rc<Owned<vk::Framebuffer>>,
    pub attachments: Vec<Rc<ImageView>>,
    /// It names no pass or framebuffer yet.
    pub begin: vk::RenderPassBeginInfo<'static>,
}

pub struct DynamicPass {
    pub info: vk::RenderingInfo<'static>,
    pub begin: vk::PFN_vkCmdBeginRendering,
    pub end: vk::PFN_vkCmdEndRendering,
}

pub fn lies_in(rect: vk::Rect2D, size: vk::Extent2D) -> bool {
    let fits = |start: i32, length: u32, room: u32| u32::try_from(start).is_ok_and(|start| fits(start, length, room));
    fits(rect.offset.x, rect.extent.width, size.width) && fits(rect.offset.y, rect.extent.height, size.height)
}

impl PassInstance {
    /// `size` and `layers` are what every attachment has.
    pub fn new(form: Form, subpasses: Vec<Subpass>, size: vk::Extent2D, layers: u32) -> Self {
        let is_resumable = Cell::new(subpasses.len() == 1);
        Self {
            form,
            subpasses,
            size,
            layers,
            end: Cell::new(usize::MAX),
            waits: Cell::new(false),
            is_resumable,
            mirror_copies: RefCell::default(),
            conversions: RefCell::default(),
            for_rendering: None,
        }
    }

    pub fn holds(&self, clear: &vk::ClearRect) -> bool {
        lies_in(clear.rect, self.size) && fits(clear.base_array_layer, clear.layer_count, self.layers)
    }

    pub fn record_begin(&self, commands: &CommandBuffer, variant: Variant) -> Result<()> {
        self.mirror_copies.borrow().record_before(commands);
        match &self.form {
            Form::Object(pass) => pass.record_begin(commands, variant, self.waits.get())?,
            Form::Dynamic(pass) => pass.record_begin(commands, variant, self.waits.get()),
        }
        Ok(())
    }

    /// Ends the pass, from any subpass.
    pub fn record_end(&self, commands: &CommandBuffer, subpass: usize) {
        let gpu = commands.gpu();
        for _ in subpass + 1..self.subpasses.len() {
            unsafe { gpu.cmd_next_subpass(commands.handle(), vk::SubpassContents::INLINE) };
        }
        match &self.form {
            Form::Object(_) => unsafe { gpu.cmd_end_render_pass(commands.handle()) },
            Form::Dynamic(pass) => unsafe { (pass.end)(commands.handle()) },
        }
        self.mirror_copies.borrow().record_after(commands);
    }
}

impl ObjectPass {
    fn record_begin(&self, commands: &CommandBuffer, variant: Variant, waits: bool) -> Result<()> {
        let mut transitions = Transitions::default();
        for (index, view) in self.attachments.iter().enumerate() {
            let layouts = self.pass.layouts(index, variant);
            transitions.add(&view.image, view.range, Layouts::ByAspect(layouts.before));
            // Nothing inside the pass asks for a layout, so the final ones can be noted now.
            transitions::assume(&view.image, view.range, Layouts::ByAspect(layouts.after));
        }
        if variant.keeps_contents || waits || !transitions.is_empty() {
            transitions.record(commands, Dependency::EVERYTHING);
        }
        let begin = self.begin.render_pass(self.pass.handle(variant)?).framebuffer(**self.framebuffer);
        unsafe { commands.gpu().cmd_begin_render_pass(commands.handle(), &begin, vk::SubpassContents::INLINE) };
        Ok(())
    }
}

impl DynamicPass {
    fn record_begin(&self, commands: &CommandBuffer, mut variant: Variant, waits: bool) {
        // The parts of a suspended pass become passes of their own, between which replay can stop and measure.
        variant.resumes |= self.info.flags.contains(vk::RenderingFlags::RESUMING);
        if self.info.flags.contains(vk::RenderingFlags::SUSPENDING) {
            variant.cut_in = Some(0);
        }
        let colour = unsafe { array_at(self.info.p_color_attachments, self.info.color_attachment_count) };
        let colour: Vec<_> = colour.iter().map(|attachment| vary(attachment, variant)).collect();
        let depth = unsafe { self.info.p_depth_attachment.as_ref() }.map(|attachment| vary(attachment, variant));
        let stencil = unsafe { self.info.p_stencil_attachment.as_ref() }.map(|attachment| vary(attachment, variant));

        let mut info = self.info.flags(vk::RenderingFlags::empty()).color_attachments(&colour);
        if let Some(depth) = &depth {
            info = info.depth_attachment(depth);
        }
        if let Some(stencil) = &stencil {
            info = info.stencil_attachment(stencil);
        }
        if variant.keeps_contents || variant.resumes || waits {
            commands.full_barrier();
        }
        unsafe { (self.begin)(commands.handle(), &info) };
    }
}

fn vary(captured: &vk::RenderingAttachmentInfo<'static>, variant: Variant) -> vk::RenderingAttachmentInfo<'static> {
    let varied = captured.load_op(variant.load_op(captured.load_op)).store_op(variant.store_op(captured.store_op));
    if variant.cut_in.is_some() { varied.resolve_mode(vk::ResolveModeFlags::NONE) } else { varied }
}

/// A pass that has begun.
#[derive(Clone)]
pub struct OpenPass {
    pub pass: Rc<PassInstance>,
    pub subpass: usize,
}

impl OpenPass {
    pub fn new(pass: Rc<PassInstance>) -> Self {
        Self { pass, subpass: 0 }
    }

    pub fn has_read_only_depth(&self) -> bool {
        let layout = match &self.pass.form {
            Form::Object(object) => {
                let reference = object.pass.depth_reference(self.subpass);
                reference.filter(|it| it.attachment != vk::ATTACHMENT_UNUSED).map(|it| it.layout)
            }
            Form::Dynamic(dynamic) => {
                let attachment = unsafe { dynamic.info.p_depth_attachment.as_ref() };
                attachment.filter(|it| it.image_view != vk::ImageView::null()).map(|it| it.image_layout)
            }
        };
        layout.is_some_and(|layout| READ_ONLY_DEPTH.contains(&layout))
    }

    /// Unused attachments count too.
    pub fn colour_count(&self) -> u32 {
        match &self.pass.form {
            Form::Object(object) => object.pass.subpasses()[self.subpass].color_attachment_count,
            Form::Dynamic(dynamic) => dynamic.info.color_attachment_count,
        }
    }

    pub fn current(&self) -> &Subpass {
        &self.pass.subpasses[self.subpass]
    }
}
