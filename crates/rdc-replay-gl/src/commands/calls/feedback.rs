//! Transform feedback.
//!
//! # Safety
//!
//! The calls here take no arguments.

use glow::HasContext;
use rdc_core::{api::gl::Layout, meaning::gl::BufferRange};

use super::Handler;
use crate::{commands::state::State, plan::calls};

pub fn handler(layout: Layout) -> Option<Handler> {
    calls!(|call, State { env, objects, saved, .. }| match layout {
        GlGenTransformFeedbacks | GlCreateTransformFeedbacks => objects.feedback.records.create_default(call.feedback),
        GlBindTransformFeedback => objects.feedback.bind(&env.gl, call.feedback)?,
        GlTransformFeedbackBufferBase => {
            objects.feedback.set_range(call.feedback, call.index, BufferRange::whole(call.buffer))?
        }
        GlTransformFeedbackBufferRange => {
            let range = BufferRange { buffer: call.buffer, offset: call.offset, size: call.size };
            objects.feedback.set_range(call.feedback, call.index, range)?;
        }
        GlBeginTransformFeedback => {
            for range in objects.feedback.bound_ranges()? {
                saved.save_range(&env.gl, objects, range)?;
            }
            objects.feedback.begin(&env.gl, &objects.buffers, call.primitive_mode.0)?;
        }
        GlPauseTransformFeedback => unsafe { env.gl.pause_transform_feedback() },
        GlResumeTransformFeedback => unsafe { env.gl.resume_transform_feedback() },
        GlEndTransformFeedback => objects.feedback.end(&env.gl)?,
    })
}
