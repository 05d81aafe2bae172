//! Initial contents: what each object held when the frame began.

mod parameters;
mod textures;

use std::rc::Rc;

use glow as gl;
use rdc_core::{
    Blob, ResourceId,
    api::gl::{
        FeedbackInitialData, FramebufferInitialData, GLNamespace, InitialContents, VAOInitialData,
        VertexAttribInitialData, WglDXLockObjectsNV,
    },
};
use rdc_replay::{Result, require};
pub use textures::clear_unfilled_textures;

use super::{Blitter, Writer};
use crate::{
    driver::checks::fit,
    objects::{
        Env, Objects,
        buffers::BufferRange,
        framebuffers::{Attachment, Layers, SLOTS},
        vertex_arrays::{AttributeFormat, Conversion, Slot, VertexBuffer},
    },
};

pub fn apply(writer: &mut Writer, blitter: &mut Blitter, contents: &InitialContents) -> Result<()> {
    let env = writer.env;
    let id = contents.id;
    require!(!env.is_in_frame(), Invalid, "initial contents belong before the frame");
    match contents.kind {
        GLNamespace::Buffer => fill_buffer(writer, id, contents.size.into(), contents.data)?,
        GLNamespace::Texture if contents.texture.target.0 != gl::NONE => {
            textures::fill(writer, blitter, id, &contents.texture, &contents.images)?;
        }
        // A program gets its contents when it is linked.
        GLNamespace::Program => {
            writer.objects.programs.records.edit(id)?.initial_contents = Some(Rc::new(contents.clone()));
        }
        GLNamespace::Sampler if contents.sampler.valid => {
            for parameter in parameters::of_sampler(&contents.sampler, env.capture.version()) {
                writer.objects.samplers.set_parameter(&env.gl, id, parameter)?;
            }
        }
        GLNamespace::Framebuffer if contents.framebuffer.valid => {
            fill_framebuffer(env, writer.objects, id, &contents.framebuffer)?;
        }
        GLNamespace::VertexArray if contents.vertex_array.valid => {
            fill_vertex_array(env, writer.objects, id, &contents.vertex_array)?;
        }
        GLNamespace::ProgramPipeline if contents.pipeline.valid => {
            *writer.objects.programs.pipelines.edit(id)? = contents.pipeline.programs;
        }
        GLNamespace::TransformFeedback if contents.feedback.valid => {
            let FeedbackInitialData { buffers, offsets, sizes, .. } = contents.feedback;
            let range =
                |index: usize| BufferRange { buffer: buffers[index], offset: offsets[index], size: sizes[index] };
            writer.objects.feedback.records.edit(id)?.ranges = std::array::from_fn(range);
        }
        _ => {}
    }
    Ok(())
}

/// Gives an object that is shared with Direct3D what Direct3D left in it. This can happen in the frame too.
pub fn apply_shared(writer: &mut Writer, blitter: &mut Blitter, call: &WglDXLockObjectsNV) -> Result<()> {
    match call.target.0 {
        gl::NONE => writer.write_buffer(call.resource, 0, call.length.into(), call.contents),
        _ => textures::fill_shared(writer, blitter, call),
    }
}

fn fill_buffer(writer: &mut Writer, id: ResourceId, size: u64, data: Blob) -> Result<()> {
    let buffer = writer.objects.buffers.records.get(id)?;
    if size > buffer.size {
        writer.allocate_buffer(id, size, data, buffer.usage)
    } else {
        writer.write_buffer(id, 0, size, data)
    }
}

fn fill_framebuffer(env: &Env, objects: &mut Objects, id: ResourceId, state: &FramebufferInitialData) -> Result<()> {
    for (slot, stored) in state.attachments.iter().take(SLOTS).enumerate() {
        env.note_implicit_samples(stored.samples);
        let layers = if stored.views > 1 {
            Layers::Views { first: fit(stored.first_view)?, count: fit(stored.views)? }
        } else if stored.layered {
            Layers::All
        } else {
            Layers::One(fit(stored.layer)?)
        };
        let attachment = Attachment { texture: stored.object.into(), level: fit(stored.level)?, layers };
        objects.edit_framebuffer(env, id, |framebuffer| framebuffer.attachments[slot] = attachment)?;
    }
    objects.edit_framebuffer(env, id, |framebuffer| {
        framebuffer.set_draw_buffers(&state.draw_buffers);
        framebuffer.set_read_buffer(state.read_buffer);
    })
}

fn fill_vertex_array(env: &Env, objects: &mut Objects, id: ResourceId, state: &VAOInitialData) -> Result<()> {
    for (index, (attribute, binding)) in (0..).zip(state.attributes.iter().zip(&state.bindings)) {
        let slot = Slot::new(&env.gl, index)?;
        let source = VertexBuffer::new(binding.buffer, binding.offset, fit(binding.stride)?)?;
        let binding_slot = Slot::new(&env.gl, attribute.binding)?;
        let format = attribute_format(attribute)?;
        objects.edit_vertex_array(env, id, |array| {
            array.binding(slot).source = source;
            array.binding(slot).divisor = binding.divisor;
            array.attribute(slot).is_enabled = attribute.enabled != 0;
            array.attribute(slot).binding = binding_slot;
            if let Some(format) = format {
                array.attribute(slot).format = format;
            }
        })?;
    }
    objects.edit_vertex_array(env, id, |array| array.index_buffer = state.element_buffer)
}

/// `None` for an attribute that the capturing driver lacked.
fn attribute_format(stored: &VertexAttribInitialData) -> Result<Option<AttributeFormat>> {
    if stored.size == 0 {
        return Ok(None);
    }
    let conversion = match stored.type_.0 {
        gl::DOUBLE => Conversion::Double,
        _ if stored.integer != 0 => Conversion::Integer,
        _ => Conversion::to_float(stored.normalized != 0),
    };
    AttributeFormat::new(fit(stored.size)?, stored.type_, conversion, stored.offset).map(Some)
}
