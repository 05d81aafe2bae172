//! The calls that set fixed-function state. RenderDoc also records those that GL refuses for a number out of range,
//! which change nothing.

use super::{
    Settings, depths,
    viewports::{area, scissor},
};
use crate::{
    api::gl::{Call, GLenum},
    state::model::*,
};

impl Settings {
    pub fn apply(&mut self, call: &Call, origin: Origin) {
        match call {
            Call::GlEnable(c) => self.enable(c.cap, true, origin),
            Call::GlDisable(c) => self.enable(c.cap, false, origin),
            Call::GlEnablei(c) => self.enable_at(c.cap, c.index, true, origin),
            Call::GlDisablei(c) => self.enable_at(c.cap, c.index, false, origin),
            _ => {
                self.apply_to_primitives(call, origin);
                self.apply_to_viewports(call, origin);
                self.apply_to_rasteriser(call, origin);
                self.apply_to_multisampling(call, origin);
                self.apply_to_tests(call, origin);
                self.apply_to_colours(call, origin);
            }
        }
    }

    fn apply_to_primitives(&mut self, call: &Call, origin: Origin) {
        match call {
            Call::GlPrimitiveRestartIndex(c) => self.restart_index = c.index,
            Call::GlPatchParameteri(c) => self.set_patch_size(c.value, origin),
            Call::GlPatchParameteriEXT(c) => self.set_patch_size(c.value, origin),
            Call::GlPatchParameterfv(c) => match (c.pname, &c.values[..]) {
                (GLenum::GL_PATCH_DEFAULT_INNER_LEVEL, &[a, b, ..]) => {
                    self.edit().tessellation.inner_levels = origin.sets([a, b]);
                }
                (GLenum::GL_PATCH_DEFAULT_OUTER_LEVEL, &[a, b, c, d]) => {
                    self.edit().tessellation.outer_levels = origin.sets([a, b, c, d]);
                }
                _ => {}
            },
            _ => {}
        }
    }

    pub(super) fn set_patch_size(&mut self, vertices: i32, origin: Origin) {
        if vertices > 0 {
            self.edit().tessellation.patch_size = origin.sets(vertices.cast_unsigned());
        }
    }

    fn apply_to_viewports(&mut self, call: &Call, origin: Origin) {
        match call {
            Call::GlViewport(c) if c.width >= 0 && c.height >= 0 => {
                let area = area([c.x, c.y, c.width, c.height].map(|side| side as f32));
                self.set_every_viewport(|it| &mut it.area, origin.sets(area));
            }
            Call::GlScissor(c) if c.width >= 0 && c.height >= 0 => {
                self.set_every_viewport(|it| &mut it.scissor, origin.sets(scissor([c.x, c.y, c.width, c.height])));
            }
            Call::GlDepthRange(c) => {
                self.set_every_viewport(|it| &mut it.depth_range, origin.sets(depths(c.near, c.far)));
            }
            Call::GlDepthRangef(c) => {
                self.set_every_viewport(|it| &mut it.depth_range, origin.sets(depths(c.near.into(), c.far.into())));
            }
            Call::GlViewportArrayv(c) if have_sizes(&c.values) => {
                let areas = c.values.as_chunks().0.iter().copied().map(area);
                self.set_viewports(|it| &mut it.area, c.first, areas, origin);
            }
            Call::GlScissorArrayv(c) if have_sizes(&c.values) => {
                let scissors = c.values.as_chunks().0.iter().copied().map(scissor);
                self.set_viewports(|it| &mut it.scissor, c.first, scissors, origin);
            }
            Call::GlDepthRangeIndexed(c) => {
                self.set_viewports(|it| &mut it.depth_range, c.index, [depths(c.near, c.far)], origin);
            }
            Call::GlDepthRangeArrayv(c) => {
                let ranges = c.values.as_chunks().0.iter().map(|&[near, far]| depths(near, far));
                self.set_viewports(|it| &mut it.depth_range, c.first, ranges, origin);
            }
            _ => {}
        }
    }

    fn apply_to_rasteriser(&mut self, call: &Call, origin: Origin) {
        let bias = |constant, slope, clamp| origin.sets(DepthBias { constant, slope, clamp });
        match call {
            Call::GlFrontFace(c) => self.edit().rasteriser.front_face = origin.sets(c.mode.into()),
            Call::GlCullFace(c) => self.edit().rasteriser.cull_mode = origin.sets(c.mode.into()),
            // Core GL, which is all that RenderDoc captures, refuses a mode for one face.
            Call::GlPolygonMode(c) if c.face == GLenum::GL_FRONT_AND_BACK => {
                self.edit().rasteriser.fill_mode = origin.sets(c.mode.into());
            }
            Call::GlPolygonOffset(c) => self.edit().rasteriser.depth_bias = bias(c.units, c.factor, 0.0),
            Call::GlPolygonOffsetClamp(c) => self.edit().rasteriser.depth_bias = bias(c.units, c.factor, c.clamp),
            Call::GlClipControl(c) => {
                let rasteriser = &mut self.edit().rasteriser;
                rasteriser.clip_origin = origin.sets(c.origin.into());
                rasteriser.clip_depth = origin.sets(c.depth.into());
            }
            Call::GlProvokingVertex(c) => self.edit().rasteriser.provoking_vertex = origin.sets(c.mode.into()),
            Call::GlLineWidth(c) if c.width > 0.0 => self.edit().rasteriser.line_width = origin.sets(c.width),
            Call::GlPointSize(c) if c.size > 0.0 => self.edit().rasteriser.point_size = origin.sets(c.size),
            Call::GlPointParameteri(c) => self.set_point_parameter(c.pname, c.value as f32, origin),
            Call::GlPointParameteriv(c) => self.set_point_parameter(c.pname, c.param as f32, origin),
            Call::GlPointParameterf(c) => self.set_point_parameter(c.pname, c.param, origin),
            Call::GlPointParameterfv(c) => self.set_point_parameter(c.pname, c.param, origin),
            _ => {}
        }
    }

    fn set_point_parameter(&mut self, name: GLenum, value: f32, origin: Origin) {
        let rasteriser = &mut self.edit().rasteriser;
        match name {
            GLenum::GL_POINT_FADE_THRESHOLD_SIZE if value >= 0.0 => {
                rasteriser.point_fade_threshold = origin.sets(value);
            }
            GLenum::GL_POINT_SPRITE_COORD_ORIGIN => {
                rasteriser.is_point_origin_upper_left = origin.sets(GLenum(value as u32) == GLenum::GL_UPPER_LEFT);
            }
            _ => {}
        }
    }

    fn apply_to_multisampling(&mut self, call: &Call, origin: Origin) {
        match call {
            Call::GlSampleMaski(c) if c.mask_number == 0 => self.edit().multisampling.sample_mask = origin.sets(c.mask),
            Call::GlSampleCoverage(c) => {
                self.set_coverage(Coverage { value: c.value.clamp(0.0, 1.0), is_inverted: c.invert }, origin);
            }
            Call::GlMinSampleShading(c) => {
                self.edit().multisampling.min_sample_shading = origin.sets(c.value.clamp(0.0, 1.0));
            }
            Call::GlRasterSamplesEXT(c) => self.set_raster_samples(c.samples, origin),
            _ => {}
        }
    }

    fn apply_to_tests(&mut self, call: &Call, origin: Origin) {
        let both = GLenum::GL_FRONT_AND_BACK;
        match call {
            Call::GlDepthFunc(c) => self.edit().depth_stencil.depth_function = origin.sets(c.func.into()),
            Call::GlDepthMask(c) => self.edit().depth_stencil.depth_write = origin.sets(c.flag),
            Call::GlDepthBoundsEXT(c) if c.near <= c.far => {
                self.edit().depth_stencil.bounds = origin.sets(depths(c.near, c.far));
            }
            Call::GlStencilFunc(c) => self.set_stencil_test(both, c.func, c.reference, c.mask, origin),
            Call::GlStencilFuncSeparate(c) => self.set_stencil_test(c.face, c.func, c.reference, c.mask, origin),
            Call::GlStencilMask(c) => self.set_stencil_write_mask(both, c.mask, origin),
            Call::GlStencilMaskSeparate(c) => self.set_stencil_write_mask(c.face, c.mask, origin),
            Call::GlStencilOp(c) => self.set_stencil_ops(both, [c.fail, c.depth_fail, c.pass], origin),
            Call::GlStencilOpSeparate(c) => self.set_stencil_ops(c.face, [c.fail, c.depth_fail, c.pass], origin),
            Call::GlClearDepth(c) => self.edit().clear_values.depth = origin.sets(c.depth.clamp(0.0, 1.0) as f32),
            Call::GlClearStencil(c) => self.edit().clear_values.stencil = origin.sets(c.stencil),
            _ => {}
        }
    }

    fn apply_to_colours(&mut self, call: &Call, origin: Origin) {
        match call {
            Call::GlClearColor(c) => self.edit().clear_values.colour = origin.sets([c.red, c.green, c.blue, c.alpha]),
            Call::GlBlendColor(c) => self.edit().blending.constant = origin.sets([c.red, c.green, c.blue, c.alpha]),
            Call::GlLogicOp(c) => self.edit().blending.logic_op = origin.sets(c.opcode.into()),
            Call::GlColorMask(c) => self.set_write_mask(None, [c.red, c.green, c.blue, c.alpha], origin),
            Call::GlColorMaski(c) => self.set_write_mask(Some(c.index), [c.red, c.green, c.blue, c.alpha], origin),
            Call::GlBlendFunc(c) => self.set_factors(None, [c.source, c.destination, c.source, c.destination], origin),
            Call::GlBlendFunci(c) => {
                self.set_factors(Some(c.index), [c.source, c.destination, c.source, c.destination], origin);
            }
            Call::GlBlendFuncSeparate(c) => {
                self.set_factors(None, [c.source_rgb, c.destination_rgb, c.source_alpha, c.destination_alpha], origin);
            }
            Call::GlBlendFuncSeparatei(c) => {
                let factors = [c.source_rgb, c.destination_rgb, c.source_alpha, c.destination_alpha];
                self.set_factors(Some(c.index), factors, origin);
            }
            Call::GlBlendEquation(c) => self.set_equations(None, c.mode, c.mode, origin),
            Call::GlBlendEquationi(c) => self.set_equations(Some(c.index), c.mode, c.mode, origin),
            Call::GlBlendEquationSeparate(c) => self.set_equations(None, c.rgb, c.alpha, origin),
            Call::GlBlendEquationSeparatei(c) => self.set_equations(Some(c.index), c.rgb, c.alpha, origin),
            _ => {}
        }
    }
}

/// Whether no rectangle of x, y, width and height has a negative side.
fn have_sizes<T: Default + PartialOrd>(rectangles: &[T]) -> bool {
    rectangles.as_chunks().0.iter().all(|[_, _, width, height]| *width >= T::default() && *height >= T::default())
}
