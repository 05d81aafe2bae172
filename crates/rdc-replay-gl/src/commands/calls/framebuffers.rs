//! Framebuffers: their attachments, their bindings and blits between them.
//!
//! # Safety
//!
//! A blit passes plain values, and the driver clips it.

use glow::{self as gl, HasContext};
use rdc_core::{
    ResourceId,
    api::gl::{GLenum, Layout},
};
use rdc_replay::Result;

use super::Handler;
use crate::{
    commands::state::State,
    driver::{Gl, checks::fit},
    objects::{
        framebuffers::{Attachment, Framebuffers, Layers, slots_of_point},
        textures::face_of,
    },
    plan::calls,
};

pub fn handler(layout: Layout) -> Option<Handler> {
    calls!(|call, state| match layout {
        GlGenFramebuffers | GlCreateFramebuffers => state.objects.framebuffers.records.create_default(call.framebuffer),
        GlBindFramebuffer => {
            if call.target.0 != gl::READ_FRAMEBUFFER {
                state.objects.framebuffers.draw = call.framebuffer;
            }
            if call.target.0 != gl::DRAW_FRAMEBUFFER {
                state.objects.framebuffers.read = call.framebuffer;
            }
            state.objects.rebind_framebuffers(&state.env)?;
        }

        GlFramebufferReadBufferEXT => state.objects.edit_framebuffer(&state.env, call.framebuffer, |framebuffer| {
            framebuffer.set_read_buffer(call.buffer);
        })?,
        GlFramebufferDrawBufferEXT => state.objects.edit_framebuffer(&state.env, call.framebuffer, |framebuffer| {
            framebuffer.set_draw_buffers(&[call.buffer]);
        })?,
        GlFramebufferDrawBuffersEXT => state.objects.edit_framebuffer(&state.env, call.framebuffer, |framebuffer| {
            framebuffer.set_draw_buffers(&call.buffers);
        })?,
        GlNamedFramebufferParameteriEXT => {
            state.objects.edit_framebuffer(&state.env, call.framebuffer, |framebuffer| {
                framebuffer.set_parameter(call.pname.0, call.param);
            })?
        }

        GlNamedFramebufferTextureEXT | GlNamedFramebufferTexture1DEXT => {
            attach(state, call.framebuffer, call.attachment, call.texture, call.level, Layers::All)?
        }
        GlNamedFramebufferTexture2DEXT => {
            attach(state, call.framebuffer, call.attachment, call.texture, call.level, face(call.textarget))?
        }
        GlFramebufferTexture2DMultisampleEXT => {
            state.env.note_implicit_samples(call.samples);
            attach(state, call.framebuffer, call.attachment, call.texture, call.level, face(call.textarget))?;
        }
        GlNamedFramebufferTexture3DEXT => {
            let slice = Layers::One(fit(call.zoffset)?);
            attach(state, call.framebuffer, call.attachment, call.texture, call.level, slice)?;
        }
        GlNamedFramebufferTextureLayerEXT => {
            let layer = Layers::One(fit(call.layer)?);
            attach(state, call.framebuffer, call.attachment, call.texture, call.level, layer)?;
        }
        GlNamedFramebufferRenderbufferEXT => {
            attach(state, call.framebuffer, call.attachment, call.renderbuffer, 0, Layers::All)?
        }
        GlFramebufferTextureMultiviewOVR => {
            let framebuffer = bound_to(&state.objects.framebuffers, call.target);
            let views = Layers::Views { first: fit(call.base_view_index)?, count: fit(call.num_views)? };
            attach(state, framebuffer, call.attachment, call.texture, call.level, views)?;
        }
        GlFramebufferTextureMultisampleMultiviewOVR => {
            state.env.note_implicit_samples(call.samples);
            let framebuffer = bound_to(&state.objects.framebuffers, call.target);
            let views = Layers::Views { first: fit(call.base_view_index)?, count: fit(call.num_views)? };
            attach(state, framebuffer, call.attachment, call.texture, call.level, views)?;
        }

        GlBlitNamedFramebuffer =>
            with_framebuffers(state, call.read_framebuffer, call.draw_framebuffer, |gl| unsafe {
                gl.blit_framebuffer(
                    call.src_x0,
                    call.src_y0,
                    call.src_x1,
                    call.src_y1,
                    call.dst_x0,
                    call.dst_y0,
                    call.dst_x1,
                    call.dst_y1,
                    call.mask.0,
                    call.filter.0,
                );
            })?,
    })
}

fn bound_to(framebuffers: &Framebuffers, target: GLenum) -> ResourceId {
    if target.0 == gl::READ_FRAMEBUFFER { framebuffers.read } else { framebuffers.draw }
}

/// The one layer that a 2D call's target names.
fn face(target: GLenum) -> Layers {
    Layers::One(face_of(target.0).unwrap_or(0))
}

fn attach(
    state: &mut State,
    id: ResourceId,
    point: GLenum,
    texture: ResourceId,
    level: i32,
    layers: Layers,
) -> Result<()> {
    let slots = slots_of_point(point.0)?;
    let attachment = Attachment { texture: texture.into(), level: fit(level)?, layers };
    state.objects.edit_framebuffer(&state.env, id, |framebuffer| framebuffer.attachments[slots].fill(attachment))
}

/// Runs `work` with other framebuffers bound, once what it draws into is saved.
pub fn with_framebuffers(state: &mut State, read: ResourceId, draw: ResourceId, work: impl FnOnce(&Gl)) -> Result<()> {
    state.saved.save_attachments(&state.env.gl, &state.objects, draw)?;
    if !state.is_drawing() {
        return Ok(());
    }
    let State { env, objects, .. } = state;
    let bound = objects.framebuffers.bind_on_driver(&env.gl, &objects.textures, read, draw);
    if bound.is_ok() {
        work(&env.gl);
    }
    let rebound = objects.rebind_framebuffers(env);
    bound.and(rebound)
}
