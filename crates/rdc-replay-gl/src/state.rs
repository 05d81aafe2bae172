//! Fixed-function state. It goes straight to the driver, and a [`snapshot`](super::snapshot) puts it all back.

use super::prelude::*;

pub fn set_enabled_at(gl: &Gl, capability: u32, index: u32, is_enabled: bool) -> Result<()> {
    unsafe { if is_enabled { gl.ext.glEnablei(capability, index)? } else { gl.ext.glDisablei(capability, index)? } }
    Ok(())
}

pub fn set_depth_range(gl: &Gl, index: u32, near: f64, far: f64) -> Result<()> {
    if gl.is_es {
        unsafe { gl.ext.glDepthRangeIndexedf(index, near as f32, far as f32)? };
    } else {
        unsafe { gl.depth_range_f64_slice(index, 1, &[[near, far]]) };
    }
    Ok(())
}

/// Each of the `count` groups of values that a call gives, with the number of its viewport.
fn each_viewport<T, const N: usize>(
    from: u32,
    count: u64,
    values: &[T],
) -> Result<impl Iterator<Item = (u32, &[T; N])>> {
    Ok((from..=u32::MAX).zip(first(values.as_chunks().0, count)?))
}

fn set_enabled(gl: &Gl, capability: GLenum, is_enabled: bool) {
    // Nobody listens, and synchronous messages would slow the driver down.
    if !matches!(capability.0, gl::DEBUG_OUTPUT | gl::DEBUG_OUTPUT_SYNCHRONOUS) {
        gl.set_enabled(capability.0, is_enabled);
    }
}

calls! { |p, c|
    GlEnable => set_enabled(&p.gl, c.cap, true),
    GlDisable => set_enabled(&p.gl, c.cap, false),
    GlEnablei => set_enabled_at(&p.gl, c.cap.0, c.index, true)?,
    GlDisablei => set_enabled_at(&p.gl, c.cap.0, c.index, false)?,
    GlHint => p.gl.hint(c.target.0, c.mode.0),

    GlPrimitiveRestartIndex => p.gl.ext.glPrimitiveRestartIndex(c.index)?,
    GlProvokingVertex => p.gl.ext.glProvokingVertex(c.mode.0)?,
    GlClipControl => p.gl.ext.glClipControl(c.origin.0, c.depth.0)?,
    GlPatchParameterfv => p.gl.ext.glPatchParameterfv(c.pname.0, four(&c.values).as_ptr())?,
    GlPatchParameteri | GlPatchParameteriEXT => p.gl.ext.glPatchParameteri(c.pname.0, c.value)?,

    GlViewport => p.gl.viewport(c.x, c.y, c.width, c.height),
    GlScissor => p.gl.scissor(c.x, c.y, c.width, c.height),
    GlViewportArrayv => for (index, &[x, y, width, height]) in each_viewport(c.first, c.count.into(), &c.values)? {
        p.gl.ext.glViewportIndexedf(index, x, y, width, height)?;
    },
    GlScissorArrayv => for (index, &[x, y, width, height]) in each_viewport(c.first, fit(c.count)?, &c.values)? {
        p.gl.ext.glScissorIndexed(index, x, y, width, height)?;
    },
    GlFrontFace => p.gl.front_face(c.mode.0),
    GlCullFace => p.gl.cull_face(c.mode.0),
    GlPolygonMode => p.gl.ext.glPolygonMode(c.face.0, c.mode.0)?,
    GlPolygonOffset => p.gl.polygon_offset(c.factor, c.units),
    GlPolygonOffsetClamp => p.gl.ext.glPolygonOffsetClamp(c.factor, c.units, c.clamp)?,
    GlLineWidth => p.gl.line_width(c.width),
    GlPointSize => p.gl.ext.glPointSize(c.size)?,
    GlPointParameteri => p.gl.ext.glPointParameterf(c.pname.0, c.value as f32)?,
    GlPointParameteriv | GlPointParameterf | GlPointParameterfv => p.gl.ext.glPointParameterf(c.pname.0, c.param as f32)?,

    GlSampleMaski => p.gl.ext.glSampleMaski(c.mask_number, c.mask)?,
    GlSampleCoverage => p.gl.sample_coverage(c.value, c.invert),
    GlMinSampleShading => p.gl.ext.glMinSampleShading(c.value)?,
    GlRasterSamplesEXT => p.gl.ext.glRasterSamplesEXT(c.samples, c.fixed_sample_locations)?,

    GlDepthFunc => p.gl.depth_func(c.func.0),
    GlDepthMask => p.gl.depth_mask(c.flag),
    GlClearDepth => p.gl.clear_depth(c.depth),
    GlDepthBoundsEXT => p.gl.ext.glDepthBoundsEXT(c.near, c.far)?,
    GlDepthRange | GlDepthRangef => p.gl.depth_range(c.near as f64, c.far as f64),
    GlDepthRangeIndexed => set_depth_range(&p.gl, c.index, c.near, c.far)?,
    GlDepthRangeArrayv => for (index, &[near, far]) in each_viewport(c.first, fit(c.count)?, &c.values)? {
        set_depth_range(&p.gl, index, near, far)?;
    },

    GlClearStencil => p.gl.clear_stencil(c.stencil),
    GlStencilFunc => p.gl.stencil_func(c.func.0, c.reference, c.mask),
    GlStencilFuncSeparate => p.gl.stencil_func_separate(c.face.0, c.func.0, c.reference, c.mask),
    GlStencilMask => p.gl.stencil_mask(c.mask),
    GlStencilMaskSeparate => p.gl.stencil_mask_separate(c.face.0, c.mask),
    GlStencilOp => p.gl.stencil_op(c.fail.0, c.depth_fail.0, c.pass.0),
    GlStencilOpSeparate => p.gl.stencil_op_separate(c.face.0, c.fail.0, c.depth_fail.0, c.pass.0),

    GlClearColor => p.gl.clear_color(c.red, c.green, c.blue, c.alpha),
    GlBlendColor => p.gl.blend_color(c.red, c.green, c.blue, c.alpha),
    GlColorMask => p.gl.color_mask(c.red, c.green, c.blue, c.alpha),
    GlColorMaski => p.gl.ext.glColorMaski(c.index, c.red, c.green, c.blue, c.alpha)?,
    GlBlendFunc => p.gl.blend_func(c.source.0, c.destination.0),
    GlBlendFunci => p.gl.ext.glBlendFuncSeparatei(c.index, c.source.0, c.destination.0, c.source.0, c.destination.0)?,
    GlBlendFuncSeparate => {
        p.gl.blend_func_separate(c.source_rgb.0, c.destination_rgb.0, c.source_alpha.0, c.destination_alpha.0);
    },
    GlBlendFuncSeparatei => {
        let (source, destination) = (c.source_rgb.0, c.destination_rgb.0);
        p.gl.ext.glBlendFuncSeparatei(c.index, source, destination, c.source_alpha.0, c.destination_alpha.0)?;
    },
    GlBlendEquation => p.gl.blend_equation(c.mode.0),
    GlBlendEquationi => p.gl.ext.glBlendEquationi(c.index, c.mode.0)?,
    GlBlendEquationSeparate => p.gl.blend_equation_separate(c.rgb.0, c.alpha.0),
    GlBlendEquationSeparatei => p.gl.ext.glBlendEquationSeparatei(c.index, c.rgb.0, c.alpha.0)?,
    GlLogicOp => p.gl.ext.glLogicOp(c.opcode.0)?,

    GlMemoryBarrier => p.gl.memory_barrier(c.barriers.0),
    GlMemoryBarrierByRegion => p.gl.memory_barrier_by_region(c.barriers.0),
    GlTextureBarrier => p.gl.ext.glTextureBarrier()?,
    GlBlendBarrierKHR => p.gl.ext.glBlendBarrier()?,
    // Nothing on the CPU waits for a result, so a finish need not stall.
    GlFlush | GlFinish => p.gl.flush(),
}
