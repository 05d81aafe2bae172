//! What `glEnable` and `glDisable` switch.

use super::Settings;
use crate::{api::gl::GLenum, state::model::*};

/// RenderDoc does not record the functions and patterns that go with these, or the model has no place for them.
pub const LEGACY: [GLenum; 5] = [
    GLenum::GL_ALPHA_TEST,
    GLenum::GL_LINE_STIPPLE,
    GLenum::GL_POLYGON_STIPPLE,
    GLenum::GL_POLYGON_SMOOTH,
    GLenum::GL_POINT_SMOOTH,
];
const CLIP_DISTANCES: u32 = 8;
const CONSERVATIVE_RASTERIZATION_INTEL: GLenum = GLenum(0x83FE);
const CONSERVATIVE_RASTERIZATION_NV: GLenum = GLenum(0x9346);

impl Settings {
    pub(super) fn enable(&mut self, capability: GLenum, is_on: bool, origin: Origin) {
        let clip_distance = capability.0.wrapping_sub(GLenum::GL_CLIP_DISTANCE0.0);
        match capability {
            GLenum::GL_BLEND => self.edit_targets(None, |target| target.enabled = origin.sets(is_on)),
            GLenum::GL_SCISSOR_TEST => self.set_every_viewport(|it| &mut it.scissor_test, origin.sets(is_on)),
            GLenum::GL_DEPTH_CLAMP => {
                let rasteriser = &mut self.edit().rasteriser;
                rasteriser.depth_clamp = origin.sets(is_on);
                rasteriser.depth_clip = Traced::implied(!is_on);
            }
            GLenum::GL_LINE_SMOOTH => {
                let mode = if is_on { LineMode::Smooth } else { LineMode::Default };
                self.edit().rasteriser.line_mode = origin.sets(mode);
            }
            CONSERVATIVE_RASTERIZATION_INTEL | CONSERVATIVE_RASTERIZATION_NV => {
                let mode = if is_on { Conservative::Overestimate } else { Conservative::Off };
                self.edit().rasteriser.conservative = origin.sets(mode);
            }
            GLenum::GL_PRIMITIVE_RESTART | GLenum::GL_PRIMITIVE_RESTART_FIXED_INDEX => {
                self.remember(capability, is_on);
                let restarts =
                    self.is_on(GLenum::GL_PRIMITIVE_RESTART) || self.is_on(GLenum::GL_PRIMITIVE_RESTART_FIXED_INDEX);
                self.edit().primitive_restart = origin.sets(restarts);
            }
            GLenum::GL_SAMPLE_COVERAGE => {
                self.remember(capability, is_on);
                self.set_coverage(self.coverage, origin);
            }
            GLenum::GL_RASTER_MULTISAMPLE_EXT => {
                self.remember(capability, is_on);
                self.set_raster_samples(self.raster_samples, origin);
            }
            GLenum::GL_TEXTURE_CUBE_MAP_SEAMLESS => self.remember(capability, is_on),
            _ if LEGACY.contains(&capability) => self.remember(capability, is_on),
            _ if clip_distance < CLIP_DISTANCES => {
                let distances = &mut self.edit().rasteriser.clip_distances;
                let others = distances.value & !(1 << clip_distance);
                *distances = origin.sets(others | u32::from(is_on) << clip_distance);
            }
            _ => {
                if let Some(flag) = flag_of(self.edit(), capability) {
                    *flag = origin.sets(is_on);
                }
            }
        }
    }

    /// GL refuses an index for any other capability.
    pub(super) fn enable_at(&mut self, capability: GLenum, index: u32, is_on: bool, origin: Origin) {
        match capability {
            GLenum::GL_BLEND => self.edit_targets(Some(index), |target| target.enabled = origin.sets(is_on)),
            GLenum::GL_SCISSOR_TEST => self.set_viewports(|it| &mut it.scissor_test, index, [is_on], origin),
            _ => {}
        }
    }

    fn remember(&mut self, capability: GLenum, is_on: bool) {
        if is_on {
            self.enabled.insert(capability);
        } else {
            self.enabled.remove(&capability);
        }
    }

    /// Only for the capabilities that have no flag of their own.
    pub(super) fn is_on(&self, capability: GLenum) -> bool {
        self.enabled.contains(&capability)
    }

    pub(super) fn set_coverage(&mut self, coverage: Coverage, origin: Origin) {
        self.coverage = coverage;
        let applied = self.is_on(GLenum::GL_SAMPLE_COVERAGE).then_some(coverage);
        self.edit().multisampling.coverage = origin.sets(applied);
    }

    pub(super) fn set_raster_samples(&mut self, samples: u32, origin: Origin) {
        self.raster_samples = samples;
        let applied = self.is_on(GLenum::GL_RASTER_MULTISAMPLE_EXT).then_some(samples);
        self.edit().multisampling.samples = origin.sets(applied);
    }
}

fn flag_of(fixed: &mut FixedFunction, capability: GLenum) -> Option<&mut Traced<bool>> {
    Some(match capability {
        GLenum::GL_RASTERIZER_DISCARD => &mut fixed.rasteriser.discard,
        GLenum::GL_CULL_FACE => &mut fixed.rasteriser.culling,
        GLenum::GL_POLYGON_OFFSET_FILL => &mut fixed.rasteriser.biases_fills,
        GLenum::GL_POLYGON_OFFSET_LINE => &mut fixed.rasteriser.biases_lines,
        GLenum::GL_POLYGON_OFFSET_POINT => &mut fixed.rasteriser.biases_points,
        GLenum::GL_PROGRAM_POINT_SIZE => &mut fixed.rasteriser.shader_sets_point_size,
        GLenum::GL_MULTISAMPLE => &mut fixed.multisampling.enabled,
        GLenum::GL_SAMPLE_SHADING => &mut fixed.multisampling.sample_shading,
        GLenum::GL_SAMPLE_MASK => &mut fixed.multisampling.mask_test,
        GLenum::GL_SAMPLE_ALPHA_TO_COVERAGE => &mut fixed.multisampling.alpha_to_coverage,
        GLenum::GL_SAMPLE_ALPHA_TO_ONE => &mut fixed.multisampling.alpha_to_one,
        GLenum::GL_DEPTH_TEST => &mut fixed.depth_stencil.depth_test,
        GLenum::GL_DEPTH_BOUNDS_TEST_EXT => &mut fixed.depth_stencil.bounds_test,
        GLenum::GL_STENCIL_TEST => &mut fixed.depth_stencil.stencil_test,
        GLenum::GL_COLOR_LOGIC_OP => &mut fixed.blending.logic_test,
        GLenum::GL_FRAMEBUFFER_SRGB => &mut fixed.blending.srgb_writes,
        GLenum::GL_DITHER => &mut fixed.blending.dither,
        _ => return None,
    })
}
