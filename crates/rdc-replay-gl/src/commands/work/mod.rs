//! Issues the plan's draws and dispatches. No other code gives the driver any of the frame's.
//!
//! To start in the middle of a multi-draw, a call skips its earlier draws. If a shader could tell from `gl_DrawID`,
//! they stay in the call, with no vertices.
//!
//! # Safety
//!
//! With no buffer bound, a driver would take the offset of indices or of indirect commands for a pointer. [`draw`]
//! checks that an indexed draw has an index buffer before it calls any of the `unsafe` functions that issue one, and an
//! indirect call binds its own buffer.

mod checks;
mod direct;
mod indirect;

use std::rc::Rc;

use glow::{self as gl, HasContext};
use rdc_replay::{Result, fault, require};

use super::state::State;
use crate::{
    driver::checks::{check_range, fit},
    objects::programs::{Linked, Work},
    plan::{Arguments, DirectArguments, Dispatch, Draw, FeedbackArguments, Step},
};

/// The size of an indirect dispatch's command.
const DISPATCH_COMMAND_BYTES: u64 = 12;

/// Saves what the work could write, applies its edits, and gives its program. `None` if it is not to run.
fn prepare(state: &mut State, work: Work) -> Result<Option<Rc<Linked>>> {
    let State { env, objects, saved, edits, .. } = state;
    require!(env.is_in_frame(), Invalid, "it belongs in the frame");
    let program = objects.programs.first_for(env, work)?;
    let program = program.ok_or_else(|| fault!(Consequence, "this driver cannot link its program"))?;
    saved.save_outputs(&env.gl, objects)?;
    objects.buffers.copy_misaligned_ranges(&env.gl)?;
    if let Some(edits) = edits {
        edits.apply(env, objects, saved)?;
    }
    Ok(state.is_drawing().then_some(program))
}

/// As [`prepare`], and checks the draw, with those of its `arguments` that are known.
fn prepare_draw(state: &mut State, draw: &Draw, arguments: &[DirectArguments]) -> Result<Option<Rc<Linked>>> {
    let Some(program) = prepare(state, Work::Draw)? else { return Ok(None) };
    checks::check_draw(state, &program, draw.index_type, arguments)?;
    Ok(Some(program))
}

/// Issues the draws of a call that `step` covers.
pub fn draw(state: &mut State, draw: &Draw, step: &Step) -> Result<()> {
    match &draw.arguments {
        &Arguments::Direct(arguments) => {
            let Some(_) = prepare_draw(state, draw, &[arguments])? else { return Ok(()) };
            unsafe { direct::issue(&state.env.gl, draw, arguments) }
        }
        Arguments::Multi(all) => {
            let run = step.draws_among(fit(all.len())?);
            let arguments = &all[run.start as usize..run.end as usize];
            let Some(program) = prepare_draw(state, draw, arguments)? else { return Ok(()) };
            let first_draw_id = if program.may_read_draw_id { run.start } else { 0 };
            unsafe { direct::issue_multi(&state.env.gl, draw, arguments, first_draw_id) }
        }
        &Arguments::Indirect(arguments) => {
            require!(arguments.stride >= 0, Invalid, "its stride is {}", arguments.stride);
            let settled = draw.settled_arguments(&state.env.frame, step)?;
            let Some(program) = prepare_draw(state, draw, &settled)? else { return Ok(()) };
            unsafe { indirect::issue(&state.env, &state.objects.buffers, draw, arguments, step, &program) }
        }
        &Arguments::Feedback(FeedbackArguments { feedback, stream, instances }) => {
            let name = state.objects.feedback.to_draw(feedback)?;
            let Some(_) = prepare_draw(state, draw, &[])? else { return Ok(()) };
            let ext = &state.env.gl.ext;
            unsafe { ext.glDrawTransformFeedbackStreamInstanced(draw.mode, name.0.get(), stream, instances) }
        }
    }
}

pub fn dispatch(state: &mut State, dispatch: Dispatch) -> Result<()> {
    let Some(_) = prepare(state, Work::Dispatch)? else { return Ok(()) };
    let gl = &state.env.gl;
    match dispatch {
        Dispatch::Direct { groups: [x, y, z], group_size: None } => unsafe { gl.dispatch_compute(x, y, z) },
        Dispatch::Direct { groups: [x, y, z], group_size: Some([size_x, size_y, size_z]) } => unsafe {
            gl.ext.glDispatchComputeGroupSizeARB(x, y, z, size_x, size_y, size_z)?;
        },
        Dispatch::Indirect { offset } => {
            let buffer = state.objects.buffers.bound_to(gl::DISPATCH_INDIRECT_BUFFER)?;
            check_range(offset, DISPATCH_COMMAND_BYTES, buffer.size, "the buffer of arguments")?;
            unsafe {
                gl.bind_buffer(gl::DISPATCH_INDIRECT_BUFFER, Some(buffer.name));
                gl.ext.glDispatchComputeIndirect(fit(offset)?)?;
            }
        }
    }
    Ok(())
}
