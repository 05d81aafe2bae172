//! Draws whose arguments are in a buffer.
//!
//! # Safety
//!
//! Each call binds the buffers that it reads just before it is made, and its range has been checked against them.

use std::ops::Range;

use glow::{self as gl, HasContext};
use rdc_core::api::gl::GLenum;
use rdc_protocol::NoteKind;
use rdc_replay::{Result, quirks::Quirk};

use crate::{
    driver::{
        Gl,
        checks::{check_range, fit, padded},
    },
    objects::{
        Env,
        buffers::{Buffer, Buffers},
        programs::Linked,
    },
    plan::{DirectArguments, Draw, IndirectArguments, Step},
};

/// The size of a draw count in the parameter buffer.
const COUNT_BYTES: u64 = 4;

/// # Safety
/// An indexed draw has an index buffer.
pub unsafe fn issue(
    env: &Env,
    buffers: &Buffers,
    draw: &Draw,
    arguments: IndirectArguments,
    step: &Step,
    program: &Linked,
) -> Result<()> {
    let gl = &*env.gl;
    let mut run = step.draws_among(fit(arguments.draw_count)?);
    let source = buffers.bound_to(gl::DRAW_INDIRECT_BUFFER)?;
    let commands = arguments.commands_of(&run, draw.index_type.is_some());
    check_range(commands.offset, commands.size, source.size, "the buffer of arguments")?;

    // A step that covers part of the call already knows how many draws there are.
    if let Some(count_offset) = arguments.count_offset
        && step.draws.is_none()
    {
        let counts = buffers.bound_to(gl::PARAMETER_BUFFER)?;
        check_range(count_offset, COUNT_BYTES, counts.size, "the parameter buffer")?;
        if gl.ext.glMultiDrawArraysIndirectCount.is_some() {
            return unsafe { issue_counted(gl, draw, arguments, source, counts, count_offset) };
        }
        env.note(NoteKind::Timing, "this driver cannot take a count from a buffer, so the CPU waits for it");
        let count = counts.read(gl, count_offset, COUNT_BYTES)?;
        run.end = run.end.min(u32::from_le_bytes(padded(&count)));
    }

    if run.start == 0 || !program.may_read_draw_id {
        let arguments = IndirectArguments::new(commands.offset, fit(run.len())?, arguments.stride);
        return unsafe { issue_from(gl, draw, source, arguments) };
    }
    let copy_commands = |padded: &Buffer, offset| source.copy_to(gl, commands.offset, padded, offset, commands.size);
    unsafe { issue_after_empty_draws(gl, draw, arguments.stride, run, copy_commands) }
}

/// Issues direct draws as an indirect call, after as many empty draws as give the first its `gl_DrawID`.
///
/// # Safety
/// An indexed draw has an index buffer.
pub unsafe fn issue_direct_draws(
    gl: &Gl,
    draw: &Draw,
    arguments: &[DirectArguments],
    first_draw_id: u32,
) -> Result<()> {
    let mut commands = Vec::new();
    for one in arguments {
        commands.extend(one.to_command(draw.index_type)?);
    }
    let run = first_draw_id..first_draw_id + fit::<u32, _>(arguments.len())?;
    let write_commands = |padded: &Buffer, offset| padded.write(gl, offset, &commands);
    unsafe { issue_after_empty_draws(gl, draw, 0, run, write_commands) }
}

/// Issues `run` from a buffer in which the draws before it are empty. `fill` puts its commands at an offset of that.
///
/// # Safety
/// An indexed draw has an index buffer.
unsafe fn issue_after_empty_draws(
    gl: &Gl,
    draw: &Draw,
    stride: i32,
    run: Range<u32>,
    fill: impl FnOnce(&Buffer, u64) -> Result<()>,
) -> Result<()> {
    let arguments = IndirectArguments::new(0, fit(run.end)?, stride);
    let commands = arguments.commands_of(&run, draw.index_type.is_some());
    let empty_draws = vec![0; fit(commands.offset)?];
    let mut padded = Buffer::new(gl, gl::STREAM_COPY)?;
    let outcome = padded
        .allocate(gl, commands.offset + commands.size, &empty_draws)
        .and_then(|()| fill(&padded, commands.offset))
        .and_then(|()| unsafe { issue_from(gl, draw, &padded, arguments) });
    padded.delete(gl);
    outcome
}

/// Uses the call for one draw where it can, since ES lacks the others.
///
/// # Safety
/// `source` holds the commands of `arguments`, and an indexed draw has an index buffer.
unsafe fn issue_from(gl: &Gl, draw: &Draw, source: &Buffer, arguments: IndirectArguments) -> Result<()> {
    let IndirectArguments { draw_count, stride, .. } = arguments;
    if draw_count == 0 {
        return Ok(());
    }
    let mode = draw.mode;
    let offset = fit(arguments.offset)?;
    unsafe {
        gl.bind_buffer(gl::DRAW_INDIRECT_BUFFER, Some(source.name));
        match draw.index_type {
            None if draw_count == 1 => gl.ext.glDrawArraysIndirect(mode, offset),
            None => gl.ext.glMultiDrawArraysIndirect(mode, offset, draw_count, stride),
            Some(GLenum(index_type)) if draw_count == 1 => gl.ext.glDrawElementsIndirect(mode, index_type, offset),
            Some(GLenum(index_type)) => {
                gl.ext.glMultiDrawElementsIndirect(mode, index_type, offset, draw_count, stride)
            }
        }
    }
}

/// # Safety
/// As for [`issue_from`], and `counts` holds a count at `count_offset`.
unsafe fn issue_counted(
    gl: &Gl,
    draw: &Draw,
    arguments: IndirectArguments,
    source: &Buffer,
    counts: &Buffer,
    count_offset: u64,
) -> Result<()> {
    let IndirectArguments { draw_count: most, stride, .. } = arguments;
    let offset = fit(arguments.offset)?;
    let count_offset = fit(count_offset)?;
    unsafe {
        gl.bind_buffer(gl::DRAW_INDIRECT_BUFFER, Some(source.name));
        gl.bind_buffer(gl::PARAMETER_BUFFER, Some(counts.name));
    }
    let outcome = match draw.index_type {
        None => unsafe { gl.ext.glMultiDrawArraysIndirectCount(draw.mode, offset, count_offset, most, stride) },
        Some(GLenum(index_type)) => unsafe {
            gl.ext.glMultiDrawElementsIndirectCount(draw.mode, index_type, offset, count_offset, most, stride)
        },
    };
    if gl.quirks.has(Quirk::ParameterBufferLimitsEveryDraw) {
        unsafe { gl.bind_buffer(gl::PARAMETER_BUFFER, None) };
    }
    outcome
}
