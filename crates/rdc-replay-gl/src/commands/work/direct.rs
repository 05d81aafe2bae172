//! Draws whose arguments the capture holds.
//!
//! # Safety
//!
//! A multi-draw's arrays are all as long as the count that goes with them.

use std::iter;

use glow::HasContext;
use rdc_core::api::gl::GLenum;
use rdc_replay::{Result, quirks::Quirk};

use super::indirect;
use crate::{
    driver::{Gl, checks::fit},
    plan::{DirectArguments, Draw},
};

/// Uses the plainest call that can express the draw, since ES lacks the fuller ones.
///
/// # Safety
/// An indexed draw has an index buffer.
pub unsafe fn issue(gl: &Gl, draw: &Draw, arguments: DirectArguments) -> Result<()> {
    let DirectArguments { count, base_vertex, index_offset, instances, base_instance } = arguments;
    let mode = draw.mode;
    let ext = &gl.ext;
    let Some(GLenum(index_type)) = draw.index_type else {
        let first = base_vertex;
        match (instances, base_instance) {
            (1, 0) => unsafe { gl.draw_arrays(mode, first, count) },
            (_, 0) => unsafe { gl.draw_arrays_instanced(mode, first, count, instances) },
            _ => unsafe { ext.glDrawArraysInstancedBaseInstance(mode, first, count, instances, base_instance) }?,
        }
        return Ok(());
    };
    let offset = fit(index_offset)?;
    match (base_vertex, base_instance) {
        (0, 0) => unsafe { ext.glDrawElementsInstanced(mode, count, index_type, offset, instances) },
        (_, 0) => unsafe {
            ext.glDrawElementsInstancedBaseVertex(mode, count, index_type, offset, instances, base_vertex)
        },
        _ => unsafe {
            ext.glDrawElementsInstancedBaseVertexBaseInstance(
                mode,
                count,
                index_type,
                offset,
                instances,
                base_vertex,
                base_instance,
            )
        },
    }
}

/// Issues draws of one instance as one call, after as many empty draws as give the first its `gl_DrawID`.
///
/// # Safety
/// An indexed draw has an index buffer.
pub unsafe fn issue_multi(gl: &Gl, draw: &Draw, arguments: &[DirectArguments], first_draw_id: u32) -> Result<()> {
    if first_draw_id > 0 && gl.quirks.has(Quirk::EmptyFirstDrawDropsMultiDraw) {
        return unsafe { indirect::issue_direct_draws(gl, draw, arguments, first_draw_id) };
    }
    let mut counts = Vec::new();
    let mut base_vertices = Vec::new();
    let mut offsets = Vec::new();
    for one in iter::repeat_n(&DirectArguments::EMPTY, first_draw_id as usize).chain(arguments) {
        counts.push(one.count);
        base_vertices.push(one.base_vertex);
        offsets.push(fit(one.index_offset)?);
    }

    let mode = draw.mode;
    let draws = fit(counts.len())?;
    let has_base_vertices = base_vertices.iter().any(|&base_vertex| base_vertex != 0);
    let counts = counts.as_ptr();
    let base_vertices = base_vertices.as_ptr();
    let offsets = offsets.as_ptr();
    match draw.index_type {
        None => unsafe { gl.ext.glMultiDrawArrays(mode, base_vertices, counts, draws) },
        Some(GLenum(index_type)) if has_base_vertices => unsafe {
            gl.ext.glMultiDrawElementsBaseVertex(mode, counts, index_type, offsets, draws, base_vertices)
        },
        Some(GLenum(index_type)) => unsafe { gl.ext.glMultiDrawElements(mode, counts, index_type, offsets, draws) },
    }
}
