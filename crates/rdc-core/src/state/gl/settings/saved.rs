//! The fixed-function state that a context saves. What the context does not have is stored as zero.

use super::{
    Settings, depths,
    viewports::{area, scissor},
};
use crate::{
    api::gl::{GLRenderState, GLenum},
    meaning::gl::saved_capabilities,
    state::model::*,
};

impl Settings {
    pub fn restore(&mut self, saved: &GLRenderState, is_es: bool, origin: Origin) {
        *self = Self::default();
        self.restart_index = saved.primitive_restart_index;
        self.set_patch_size(saved.patch_vertices, origin);
        for (capability, is_on) in saved_capabilities(saved, is_es) {
            self.enable(capability, is_on, origin);
        }
        self.restore_rasteriser(saved, origin);
        self.restore_multisampling(saved, origin);
        self.restore_tests(saved, origin);
        self.restore_colours(saved, origin);
        if is_es {
            self.imply_what_es_fixes();
        } else {
            self.restore_desktop_state(saved, origin);
        }
    }

    fn restore_rasteriser(&mut self, saved: &GLRenderState, origin: Origin) {
        let viewports = saved.viewports.iter().zip(&saved.depth_ranges).zip(&saved.scissors);
        let viewports = viewports.map(|((port, depth), cut)| Viewport {
            area: origin.sets(area([port.x, port.y, port.width, port.height])),
            depth_range: origin.sets(depths(depth.near, depth.far)),
            scissor_test: origin.sets(cut.enabled),
            scissor: origin.sets(scissor([cut.x, cut.y, cut.width, cut.height])),
        });
        self.restore_viewports(viewports.collect());

        let rasteriser = &mut self.edit().rasteriser;
        restore_term(&mut rasteriser.fill_mode, saved.polygon_mode, origin);
        restore_term(&mut rasteriser.cull_mode, saved.cull_face_mode, origin);
        restore_term(&mut rasteriser.front_face, saved.front_face, origin);
        restore_term(&mut rasteriser.clip_origin, saved.clip_origin, origin);
        restore_term(&mut rasteriser.clip_depth, saved.clip_depth_mode, origin);
        rasteriser.line_width = origin.sets(saved.line_width);
        rasteriser.depth_bias = origin.sets(DepthBias {
            constant: saved.polygon_offset_units,
            slope: saved.polygon_offset_factor,
            clamp: saved.polygon_offset_clamp,
        });
    }

    fn restore_multisampling(&mut self, saved: &GLRenderState, origin: Origin) {
        let coverage = Coverage { value: saved.sample_coverage_value, is_inverted: saved.sample_coverage_invert };
        self.set_coverage(coverage, origin);
        self.set_raster_samples(saved.raster_samples, origin);
        let multisampling = &mut self.edit().multisampling;
        multisampling.sample_mask = origin.sets(saved.sample_mask_value[0]);
        multisampling.min_sample_shading = origin.sets(saved.min_sample_shading);
    }

    fn restore_tests(&mut self, saved: &GLRenderState, origin: Origin) {
        let tests = &mut self.edit().depth_stencil;
        tests.depth_write = origin.sets(saved.depth_writemask != 0);
        tests.bounds = origin.sets(depths(saved.depth_bounds.near, saved.depth_bounds.far));
        restore_term(&mut tests.depth_function, saved.depth_func, origin);

        let front = GLenum::GL_FRONT;
        let ops = [saved.stencil_fail, saved.stencil_pass_depth_fail, saved.stencil_pass_depth_pass];
        self.set_stencil_test(front, saved.stencil_func, saved.stencil_ref, saved.stencil_value_mask.into(), origin);
        self.set_stencil_write_mask(front, saved.stencil_writemask.into(), origin);
        self.set_stencil_ops(front, ops, origin);

        let back = GLenum::GL_BACK;
        let ops = [saved.stencil_back_fail, saved.stencil_back_pass_depth_fail, saved.stencil_back_pass_depth_pass];
        let read_mask = saved.stencil_back_value_mask.into();
        self.set_stencil_test(back, saved.stencil_back_func, saved.stencil_back_ref, read_mask, origin);
        self.set_stencil_write_mask(back, saved.stencil_back_writemask.into(), origin);
        self.set_stencil_ops(back, ops, origin);
    }

    fn restore_colours(&mut self, saved: &GLRenderState, origin: Origin) {
        let targets = (0..).zip(saved.blends.iter().zip(&saved.color_masks));
        for (index, (blend, mask)) in targets.filter(|(_, (blend, _))| blend.equation_rgb != GLenum::GL_NONE) {
            let factors = [blend.source_rgb, blend.destination_rgb, blend.source_alpha, blend.destination_alpha];
            let channels = [mask.red, mask.green, mask.blue, mask.alpha].map(|channel| channel != 0);
            self.enable_at(GLenum::GL_BLEND, index, blend.enabled, origin);
            self.set_factors(Some(index), factors, origin);
            self.set_equations(Some(index), blend.equation_rgb, blend.equation_alpha, origin);
            self.set_write_mask(Some(index), channels, origin);
        }
        let fixed = self.edit();
        let clear = &saved.color_clear_value;
        fixed.blending.constant = origin.sets(saved.blend_color);
        fixed.clear_values.colour = origin.sets([clear.red, clear.green, clear.blue, clear.alpha]);
        fixed.clear_values.depth = origin.sets(saved.depth_clear_value);
        fixed.clear_values.stencil = origin.sets(saved.stencil_clear_value.cast_signed());
    }

    fn restore_desktop_state(&mut self, saved: &GLRenderState, origin: Origin) {
        let FixedFunction { tessellation, rasteriser, blending, .. } = self.edit();
        tessellation.inner_levels = origin.sets(saved.patch_default_inner_level);
        tessellation.outer_levels = origin.sets(saved.patch_default_outer_level);
        rasteriser.point_size = origin.sets(saved.point_size);
        rasteriser.point_fade_threshold = origin.sets(saved.point_fade_threshold_size);
        rasteriser.is_point_origin_upper_left = origin.sets(saved.point_sprite_coord_origin != GLenum::GL_LOWER_LEFT);
        restore_term(&mut rasteriser.provoking_vertex, saved.provoking_vertex, origin);
        restore_term(&mut blending.logic_op, saved.logic_op_mode, origin);
    }

    /// No call can have set these.
    fn imply_what_es_fixes(&mut self) {
        let FixedFunction { rasteriser, multisampling, .. } = self.edit();
        multisampling.enabled.origin = None;
        rasteriser.shader_sets_point_size.origin = None;
        rasteriser.biases_lines.origin = None;
        rasteriser.biases_points.origin = None;
        rasteriser.line_mode.origin = None;
    }
}

fn restore_term<T: From<GLenum>>(term: &mut Traced<T>, saved: GLenum, origin: Origin) {
    if saved != GLenum::GL_NONE {
        *term = origin.sets(saved.into());
    }
}
