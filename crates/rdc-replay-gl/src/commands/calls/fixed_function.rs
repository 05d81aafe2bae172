//! Fixed-function state, and barriers. They go straight to the driver, and a snapshot puts all the state back.
//!
//! # Safety
//!
//! The calls here pass plain values, but for the patch levels, which are padded to the four that the driver may read.

use glow::{self as gl, HasContext};
use rdc_core::api::gl::{GLenum, Layout};
use rdc_replay::Result;

use super::Handler;
use crate::{
    commands::state::State,
    driver::{
        Gl,
        checks::{first_values, fit, padded},
    },
    objects::Env,
    plan::calls,
};

pub fn handler(layout: Layout) -> Option<Handler> {
    calls!(|call, State { env: Env { gl, .. }, .. }| match layout {
        GlEnable => set_enabled(gl, call.cap, true),
        GlDisable => set_enabled(gl, call.cap, false),
        GlEnablei => gl.set_enabled_at(call.cap.0, call.index, true)?,
        GlDisablei => gl.set_enabled_at(call.cap.0, call.index, false)?,
        GlHint => unsafe { gl.hint(call.target.0, call.mode.0) },

        GlPrimitiveRestartIndex => unsafe { gl.ext.glPrimitiveRestartIndex(call.index)? },
        GlProvokingVertex => unsafe { gl.ext.glProvokingVertex(call.mode.0)? },
        GlClipControl => unsafe { gl.ext.glClipControl(call.origin.0, call.depth.0)? },
        GlPatchParameterfv => {
            let levels: [f32; 4] = padded(&call.values);
            unsafe { gl.ext.glPatchParameterfv(call.pname.0, levels.as_ptr())? };
        }
        GlPatchParameteri | GlPatchParameteriEXT => unsafe { gl.ext.glPatchParameteri(call.pname.0, call.value)? },

        GlViewport => unsafe { gl.viewport(call.x, call.y, call.width, call.height) },
        GlScissor => unsafe { gl.scissor(call.x, call.y, call.width, call.height) },
        GlViewportArrayv => {
            for (index, &[x, y, width, height]) in each_viewport(call.first, call.count.into(), &call.values)? {
                unsafe { gl.ext.glViewportIndexedf(index, x, y, width, height)? };
            }
        }
        GlScissorArrayv => {
            for (index, &[x, y, width, height]) in each_viewport(call.first, fit(call.count)?, &call.values)? {
                unsafe { gl.ext.glScissorIndexed(index, x, y, width, height)? };
            }
        }
        GlFrontFace => unsafe { gl.front_face(call.mode.0) },
        GlCullFace => unsafe { gl.cull_face(call.mode.0) },
        GlPolygonMode => unsafe { gl.ext.glPolygonMode(call.face.0, call.mode.0)? },
        GlPolygonOffset => unsafe { gl.polygon_offset(call.factor, call.units) },
        GlPolygonOffsetClamp => unsafe { gl.ext.glPolygonOffsetClamp(call.factor, call.units, call.clamp)? },
        GlLineWidth => unsafe { gl.line_width(call.width) },
        GlPointSize => unsafe { gl.ext.glPointSize(call.size)? },
        GlPointParameteri => unsafe { gl.ext.glPointParameterf(call.pname.0, call.value as f32)? },
        GlPointParameteriv => unsafe { gl.ext.glPointParameterf(call.pname.0, call.param as f32)? },
        GlPointParameterf | GlPointParameterfv => unsafe { gl.ext.glPointParameterf(call.pname.0, call.param)? },

        GlSampleMaski => unsafe { gl.ext.glSampleMaski(call.mask_number, call.mask)? },
        GlSampleCoverage => unsafe { gl.sample_coverage(call.value, call.invert) },
        GlMinSampleShading => unsafe { gl.ext.glMinSampleShading(call.value)? },
        GlRasterSamplesEXT => unsafe { gl.ext.glRasterSamplesEXT(call.samples, call.fixed_sample_locations)? },

        GlDepthFunc => unsafe { gl.depth_func(call.func.0) },
        GlDepthMask => unsafe { gl.depth_mask(call.flag) },
        GlClearDepth => unsafe { gl.clear_depth(call.depth) },
        GlDepthBoundsEXT => unsafe { gl.ext.glDepthBoundsEXT(call.near, call.far)? },
        GlDepthRange => unsafe { gl.depth_range(call.near, call.far) },
        GlDepthRangef => unsafe { gl.depth_range(call.near.into(), call.far.into()) },
        GlDepthRangeIndexed => gl.set_depth_range_at(call.index, call.near, call.far)?,
        GlDepthRangeArrayv => {
            for (index, &[near, far]) in each_viewport(call.first, fit(call.count)?, &call.values)? {
                gl.set_depth_range_at(index, near, far)?;
            }
        }

        GlClearStencil => unsafe { gl.clear_stencil(call.stencil) },
        GlStencilFunc => unsafe { gl.stencil_func(call.func.0, call.reference, call.mask) },
        GlStencilFuncSeparate => unsafe {
            gl.stencil_func_separate(call.face.0, call.func.0, call.reference, call.mask)
        },
        GlStencilMask => unsafe { gl.stencil_mask(call.mask) },
        GlStencilMaskSeparate => unsafe { gl.stencil_mask_separate(call.face.0, call.mask) },
        GlStencilOp => unsafe { gl.stencil_op(call.fail.0, call.depth_fail.0, call.pass.0) },
        GlStencilOpSeparate => unsafe {
            gl.stencil_op_separate(call.face.0, call.fail.0, call.depth_fail.0, call.pass.0)
        },

        GlClearColor => unsafe { gl.clear_color(call.red, call.green, call.blue, call.alpha) },
        GlBlendColor => unsafe { gl.blend_color(call.red, call.green, call.blue, call.alpha) },
        GlColorMask => unsafe { gl.color_mask(call.red, call.green, call.blue, call.alpha) },
        GlColorMaski => unsafe { gl.ext.glColorMaski(call.index, call.red, call.green, call.blue, call.alpha)? },
        GlBlendFunc => unsafe { gl.blend_func(call.source.0, call.destination.0) },
        GlBlendFunci => {
            let source = call.source.0;
            let destination = call.destination.0;
            unsafe { gl.ext.glBlendFuncSeparatei(call.index, source, destination, source, destination)? };
        }
        GlBlendFuncSeparate => unsafe {
            gl.blend_func_separate(
                call.source_rgb.0,
                call.destination_rgb.0,
                call.source_alpha.0,
                call.destination_alpha.0,
            );
        },
        GlBlendFuncSeparatei => unsafe {
            gl.ext.glBlendFuncSeparatei(
                call.index,
                call.source_rgb.0,
                call.destination_rgb.0,
                call.source_alpha.0,
                call.destination_alpha.0,
            )?;
        },
        GlBlendEquation => unsafe { gl.blend_equation(call.mode.0) },
        GlBlendEquationi => unsafe { gl.ext.glBlendEquationi(call.index, call.mode.0)? },
        GlBlendEquationSeparate => unsafe { gl.blend_equation_separate(call.rgb.0, call.alpha.0) },
        GlBlendEquationSeparatei => unsafe { gl.ext.glBlendEquationSeparatei(call.index, call.rgb.0, call.alpha.0)? },
        GlLogicOp => unsafe { gl.ext.glLogicOp(call.opcode.0)? },

        GlMemoryBarrier => unsafe { gl.memory_barrier(call.barriers.0) },
        GlMemoryBarrierByRegion => unsafe { gl.memory_barrier_by_region(call.barriers.0) },
        GlTextureBarrier => unsafe { gl.ext.glTextureBarrier()? },
        GlBlendBarrierKHR => unsafe { gl.ext.glBlendBarrier()? },
        // Nothing on the CPU waits for a result, so a finish need not stall.
        GlFlush | GlFinish => unsafe { gl.flush() },
    })
}

fn set_enabled(gl: &Gl, GLenum(capability): GLenum, is_enabled: bool) {
    // Nobody listens, and synchronous messages would slow the driver down.
    if !matches!(capability, gl::DEBUG_OUTPUT | gl::DEBUG_OUTPUT_SYNCHRONOUS) {
        gl.set_enabled(capability, is_enabled);
    }
}

/// Numbers the `count` groups of values that a call gives, from the viewport `first`.
fn each_viewport<T, const N: usize>(
    first: u32,
    count: u64,
    values: &[T],
) -> Result<impl Iterator<Item = (u32, &[T; N])>> {
    let (groups, _) = values.as_chunks();
    Ok((first..=u32::MAX).zip(first_values(groups, count)?))
}
