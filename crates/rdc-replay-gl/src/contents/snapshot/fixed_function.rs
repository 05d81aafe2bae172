//! The fixed-function state of a snapshot.
//!
//! A snapshot holds all that any driver has, with zeros for what the capturing one lacked. So a missing entry point or
//! an error from the driver means nothing here, and both are dropped.
//!
//! # Safety
//!
//! The calls here pass plain values, or an array of the length that the parameter has.

use glow::{self as gl, HasContext};
use rdc_core::{
    api::gl::{BlendState, ColorMask, GLRenderState},
    meaning::gl::{saved_capabilities, saved_constants},
};

use crate::{driver::Gl, objects::vertex_arrays::set_constant};

pub fn apply(gl: &Gl, state: &GLRenderState, is_es_capture: bool) {
    for (capability, is_enabled) in saved_capabilities(state, is_es_capture) {
        gl.set_enabled(capability.0, is_enabled);
    }
    for (index, constant) in saved_constants(state).take(gl.limits.attributes as usize) {
        set_constant(gl, index, constant).ok();
    }
    set_rasterisation(gl, state);
    set_viewports(gl, state);
    set_depth(gl, state);
    set_stencil(gl, state);
    set_blending(gl, state);
    if !is_es_capture {
        set_desktop_state(gl, state);
    }
    gl.ext.take_error();
}

fn set_rasterisation(gl: &Gl, state: &GLRenderState) {
    let factor = state.polygon_offset_factor;
    let units = state.polygon_offset_units;
    unsafe {
        gl.line_width(state.line_width);
        gl.front_face(state.front_face.0);
        gl.cull_face(state.cull_face_mode.0);
        gl.polygon_offset(factor, units);
        gl.sample_coverage(state.sample_coverage_value, state.sample_coverage_invert);
        gl.hint(gl::FRAGMENT_SHADER_DERIVATIVE_HINT, state.fragment_shader_derivative_hint.0);
        gl.ext.glPolygonOffsetClamp(factor, units, state.polygon_offset_clamp).ok();
        gl.ext.glPolygonMode(gl::FRONT_AND_BACK, state.polygon_mode.0).ok();
        gl.ext.glClipControl(state.clip_origin.0, state.clip_depth_mode.0).ok();
        gl.ext.glPatchParameteri(gl::PATCH_VERTICES, state.patch_vertices).ok();
        gl.ext.glSampleMaski(0, state.sample_mask_value[0]).ok();
        gl.ext.glMinSampleShading(state.min_sample_shading).ok();
        gl.ext.glRasterSamplesEXT(state.raster_samples, state.raster_fixed_sample_locations).ok();
    }
}

/// The plain calls set every viewport, on any driver. The indexed ones then set each, where there are several.
fn set_viewports(gl: &Gl, state: &GLRenderState) {
    let all = state.viewports.iter().zip(&state.scissors).zip(&state.depth_ranges);
    for (index, ((view, scissor), depth)) in (0..gl.limits.viewports).zip(all) {
        if index == 0 {
            unsafe {
                gl.viewport(view.x as i32, view.y as i32, view.width as i32, view.height as i32);
                gl.scissor(scissor.x, scissor.y, scissor.width, scissor.height);
                gl.depth_range(depth.near, depth.far);
            }
            gl.set_enabled(gl::SCISSOR_TEST, scissor.enabled);
        }
        if gl.limits.viewports > 1 {
            unsafe {
                gl.ext.glViewportIndexedf(index, view.x, view.y, view.width, view.height).ok();
                gl.ext.glScissorIndexed(index, scissor.x, scissor.y, scissor.width, scissor.height).ok();
            }
            gl.set_depth_range_at(index, depth.near, depth.far).ok();
            gl.set_enabled_at(gl::SCISSOR_TEST, index, scissor.enabled).ok();
        }
    }
}

fn set_depth(gl: &Gl, state: &GLRenderState) {
    unsafe {
        gl.depth_mask(state.depth_writemask != 0);
        gl.clear_depth(state.depth_clear_value.into());
        gl.depth_func(state.depth_func.0);
        gl.ext.glDepthBoundsEXT(state.depth_bounds.near, state.depth_bounds.far).ok();
    }
}

fn set_stencil(gl: &Gl, state: &GLRenderState) {
    unsafe {
        gl.clear_stencil(state.stencil_clear_value.cast_signed());

        gl.stencil_func_separate(gl::FRONT, state.stencil_func.0, state.stencil_ref, state.stencil_value_mask.into());
        gl.stencil_mask_separate(gl::FRONT, state.stencil_writemask.into());
        gl.stencil_op_separate(
            gl::FRONT,
            state.stencil_fail.0,
            state.stencil_pass_depth_fail.0,
            state.stencil_pass_depth_pass.0,
        );

        gl.stencil_func_separate(
            gl::BACK,
            state.stencil_back_func.0,
            state.stencil_back_ref,
            state.stencil_back_value_mask.into(),
        );
        gl.stencil_mask_separate(gl::BACK, state.stencil_back_writemask.into());
        gl.stencil_op_separate(
            gl::BACK,
            state.stencil_back_fail.0,
            state.stencil_back_pass_depth_fail.0,
            state.stencil_back_pass_depth_pass.0,
        );
    }
}

/// As with viewports, the first draw buffer's state is given to all.
fn set_blending(gl: &Gl, state: &GLRenderState) {
    let [red, green, blue, alpha] = state.blend_color;
    let clear = &state.color_clear_value;
    unsafe {
        gl.blend_color(red, green, blue, alpha);
        gl.clear_color(clear.red, clear.green, clear.blue, clear.alpha);
    }
    for (index, (blend, mask)) in (0..gl.limits.draw_buffers).zip(state.blends.iter().zip(&state.color_masks)) {
        if index == 0 {
            set_blend_of_all(gl, blend, mask);
        } else if blend.equation_rgb.0 != gl::NONE {
            set_blend_at(gl, index, blend, mask);
        }
    }
}

fn set_blend_of_all(gl: &Gl, blend: &BlendState, mask: &ColorMask) {
    let BlendState {
        equation_rgb, equation_alpha, source_rgb, source_alpha, destination_rgb, destination_alpha, ..
    } = *blend;
    gl.set_enabled(gl::BLEND, blend.enabled);
    unsafe {
        gl.color_mask(mask.red != 0, mask.green != 0, mask.blue != 0, mask.alpha != 0);
        gl.blend_func_separate(source_rgb.0, destination_rgb.0, source_alpha.0, destination_alpha.0);
        // Only the call with one equation takes an advanced one.
        if equation_rgb == equation_alpha {
            gl.blend_equation(equation_rgb.0);
        } else {
            gl.blend_equation_separate(equation_rgb.0, equation_alpha.0);
        }
    }
}

fn set_blend_at(gl: &Gl, index: u32, blend: &BlendState, mask: &ColorMask) {
    let BlendState {
        equation_rgb, equation_alpha, source_rgb, source_alpha, destination_rgb, destination_alpha, ..
    } = *blend;
    gl.set_enabled_at(gl::BLEND, index, blend.enabled).ok();
    unsafe {
        gl.ext.glColorMaski(index, mask.red != 0, mask.green != 0, mask.blue != 0, mask.alpha != 0).ok();
        gl.ext.glBlendFuncSeparatei(index, source_rgb.0, destination_rgb.0, source_alpha.0, destination_alpha.0).ok();
        gl.ext.glBlendEquationi(index, equation_rgb.0).ok();
        if equation_rgb != equation_alpha {
            gl.ext.glBlendEquationSeparatei(index, equation_rgb.0, equation_alpha.0).ok();
        }
    }
}

fn set_desktop_state(gl: &Gl, state: &GLRenderState) {
    unsafe {
        gl.hint(gl::LINE_SMOOTH_HINT, state.line_smooth_hint.0);
        gl.hint(gl::POLYGON_SMOOTH_HINT, state.polygon_smooth_hint.0);
        gl.ext.glPointSize(state.point_size).ok();
        gl.ext.glPointParameterf(gl::POINT_FADE_THRESHOLD_SIZE, state.point_fade_threshold_size).ok();
        gl.ext.glPointParameterf(gl::POINT_SPRITE_COORD_ORIGIN, state.point_sprite_coord_origin.0 as f32).ok();
        gl.ext.glPrimitiveRestartIndex(state.primitive_restart_index).ok();
        gl.ext.glProvokingVertex(state.provoking_vertex.0).ok();
        gl.ext.glLogicOp(state.logic_op_mode.0).ok();
        gl.ext.glPatchParameterfv(gl::PATCH_DEFAULT_INNER_LEVEL, state.patch_default_inner_level.as_ptr()).ok();
        gl.ext.glPatchParameterfv(gl::PATCH_DEFAULT_OUTER_LEVEL, state.patch_default_outer_level.as_ptr()).ok();
    }
}
