//! Initial contents: what each object held when the frame began.

mod textures;

use std::rc::Rc;

use glow as gl;
use rdc_core::{
    Blob, ResourceId,
    api::gl::{FramebufferInitialData, GLNamespace, InitialContents, WglDXLockObjectsNV},
    meaning::gl::{saved_feedback, saved_sampler_parameters, saved_vertex_array},
};
use rdc_replay::{Result, require};
pub use textures::clear_unfilled_textures;

use super::{Blitter, Writer};
use crate::{
    driver::checks::fit,
    objects::{
        Env, Objects,
        framebuffers::{Attachment, Layers, SLOTS},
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
            for parameter in saved_sampler_parameters(&contents.sampler, &env.capture) {
                writer.objects.samplers.set_parameter(&env.gl, id, parameter)?;
            }
        }
        GLNamespace::Framebuffer if contents.framebuffer.valid => {
            fill_framebuffer(env, writer.objects, id, &contents.framebuffer)?;
        }
        GLNamespace::VertexArray if contents.vertex_array.valid => {
            writer.objects.edit_vertex_array(env, id, &saved_vertex_array(&contents.vertex_array))?;
        }
        GLNamespace::ProgramPipeline if contents.pipeline.valid => {
            *writer.objects.programs.pipelines.edit(id)? = contents.pipeline.programs;
        }
        GLNamespace::TransformFeedback if contents.feedback.valid => {
            writer.objects.feedback.records.edit(id)?.ranges = saved_feedback(&contents.feedback);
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
