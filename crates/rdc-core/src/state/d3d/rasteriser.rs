//! Rasteriser states.

use super::{from_each, is_on};
use crate::{
    api::{d3d11::*, d3d12::*},
    state::model::*,
};

/// A member is `None` where a version of the description lacks it.
#[derive(Clone, Copy)]
pub struct RasteriserState {
    fill_mode: FillMode,
    cull_mode: CullMode,
    front_face: Winding,
    depth_bias: DepthBias,
    depth_clip: bool,
    scissor_test: Option<bool>,
    lines: Lines,
    /// 0 forces none.
    forced_samples: u32,
    conservative: Option<Conservative>,
}

/// How a description chooses the rule for lines.
#[derive(Clone, Copy)]
enum Lines {
    Flags { multisample: bool, antialiased: bool },
    Mode(LineMode),
}

impl RasteriserState {
    /// `fixed` already has its viewports.
    pub fn apply(&self, fixed: &mut FixedFunction, origin: Origin) {
        let FixedFunction { rasteriser, multisampling, viewports, .. } = fixed;
        rasteriser.fill_mode = origin.sets(self.fill_mode);
        rasteriser.cull_mode = origin.sets(self.cull_mode);
        rasteriser.front_face = origin.sets(self.front_face);
        rasteriser.depth_bias = origin.sets(self.depth_bias);
        rasteriser.depth_clip = origin.sets(self.depth_clip);
        if let Some(conservative) = self.conservative {
            rasteriser.conservative = origin.sets(conservative);
        }
        if self.forced_samples > 0 {
            multisampling.samples = origin.sets(Some(self.forced_samples));
        }
        if let Some(scissor_test) = self.scissor_test {
            // One switch serves every viewport, and is shown with the first.
            for (index, viewport) in viewports.iter_mut().enumerate() {
                viewport.scissor_test = Traced { value: scissor_test, origin: (index == 0).then_some(origin) };
            }
        }
        match self.lines {
            Lines::Flags { multisample, antialiased } => {
                let single_sampled = if antialiased { LineMode::Smooth } else { LineMode::Bresenham };
                multisampling.enabled = origin.sets(multisample);
                rasteriser.line_mode = Traced::implied(if multisample { LineMode::Wide } else { single_sampled });
            }
            Lines::Mode(mode) => {
                multisampling.enabled = Traced::implied(matches!(mode, LineMode::Wide | LineMode::Rectangular));
                rasteriser.line_mode = origin.sets(mode);
            }
        }
    }
}

/// What a null state means on D3D11.
impl Default for RasteriserState {
    fn default() -> Self {
        Self {
            fill_mode: FillMode::Fill,
            cull_mode: CullMode::Back,
            front_face: Winding::Clockwise,
            depth_bias: DepthBias::default(),
            depth_clip: true,
            scissor_test: Some(false),
            lines: Lines::Flags { multisample: false, antialiased: false },
            forced_samples: 0,
            conservative: None,
        }
    }
}

/// The members that every version has.
macro_rules! common {
    ($it:ident) => {
        common!(
            $it,
            Lines::Flags {
                multisample: is_on($it.multisample_enable),
                antialiased: is_on($it.antialiased_line_enable),
            }
        )
    };
    ($it:ident, $lines:expr) => {
        RasteriserState {
            fill_mode: $it.fill_mode.into(),
            cull_mode: $it.cull_mode.into(),
            front_face: if is_on($it.front_counter_clockwise) { Winding::CounterClockwise } else { Winding::Clockwise },
            depth_bias: DepthBias {
                constant: $it.depth_bias as f32,
                slope: $it.slope_scaled_depth_bias,
                clamp: $it.depth_bias_clamp,
            },
            depth_clip: is_on($it.depth_clip_enable),
            scissor_test: None,
            lines: $lines,
            forced_samples: 0,
            conservative: None,
        }
    };
}

from_each! { RasteriserState:
    |it: D3D11_RASTERIZER_DESC| Self { scissor_test: Some(it.scissor_enable), ..common!(it) };
    |it: D3D11_RASTERIZER_DESC1| Self {
        scissor_test: Some(it.scissor_enable),
        forced_samples: it.forced_sample_count,
        ..common!(it)
    };
    |it: D3D11_RASTERIZER_DESC2| Self {
        scissor_test: Some(it.scissor_enable),
        forced_samples: it.forced_sample_count,
        conservative: Some(it.conservative_raster.into()),
        ..common!(it)
    };
    |it: D3D12_RASTERIZER_DESC| Self {
        forced_samples: it.forced_sample_count,
        conservative: Some(it.conservative_raster.into()),
        ..common!(it)
    };
    |it: D3D12_RASTERIZER_DESC2| Self {
        forced_samples: it.forced_sample_count,
        conservative: Some(it.conservative_raster.into()),
        ..common!(it, Lines::Mode(it.line_rasterization_mode.into()))
    };
}
