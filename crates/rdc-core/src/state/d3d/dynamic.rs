//! The fixed-function values that no state object holds, and those that D3D gives no choice of.

use alloc::vec::Vec;

use super::from_each;
use crate::{
    api::{d3d11::D3D11_VIEWPORT, d3d12::D3D12_VIEWPORT, dxgi::RECT},
    state::model::*,
};

const VIEWPORTS: usize = 16;
const DEFAULT_BLEND_FACTOR: [f32; 4] = [1.0; 4];

#[derive(Clone, Default)]
pub struct Dynamic {
    viewports: Traced<Vec<Volume>>,
    scissors: Traced<Vec<Rectangle>>,
    blend_factor: Traced<Option<[f32; 4]>>,
    /// Front, then back.
    pub stencil_references: Traced<[u32; 2]>,
}

/// Where clip space lands.
#[derive(Clone, Copy)]
pub struct Volume {
    area: Area,
    depth_range: [f32; 2],
}

impl Dynamic {
    pub fn set_viewports(&mut self, viewports: impl Iterator<Item = impl Into<Volume>>, origin: Origin) {
        self.viewports = origin.sets(viewports.take(VIEWPORTS).map(Into::into).collect());
    }

    pub fn set_scissors<'a>(&mut self, scissors: impl Iterator<Item = &'a RECT>, origin: Origin) {
        let extent = |from: i32, to: i32| to.max(from).abs_diff(from);
        let rectangle = |it: &RECT| Rectangle {
            x: it.left,
            y: it.top,
            width: extent(it.left, it.right),
            height: extent(it.top, it.bottom),
        };
        self.scissors = origin.sets(scissors.take(VIEWPORTS).map(rectangle).collect());
    }

    /// An empty `factor` is a null pointer, which asks for the default.
    pub fn set_blend_factor(&mut self, factor: &[f32], origin: Origin) {
        self.blend_factor = origin.sets(factor.first_chunk().copied());
    }

    /// All but what state objects and pipelines hold. `state` already has its vertex input.
    pub fn fixed_function(&self, state: &State) -> FixedFunction {
        let mut fixed = FixedFunction::default();
        fixed.primitive_restart.value = state.restart_index.is_some();
        if let Some((Topology::Patches(size), _)) = state.topology {
            fixed.tessellation.patch_size.value = size;
        }
        fixed.rasteriser.clip_origin.value = ClipOrigin::PositiveY;
        fixed.rasteriser.depth_clamp.value = true;
        fixed.rasteriser.biases_fills.value = true;
        fixed.rasteriser.biases_lines.value = true;

        // With no viewport set, the first is empty and nothing is drawn.
        let count = self.viewports.value.len().max(self.scissors.value.len()).max(1);
        fixed.viewports = (0..count).map(|index| self.viewport(index)).collect();
        let Traced { value: factor, origin } = self.blend_factor;
        fixed.blending.constant = Traced { value: factor.unwrap_or(DEFAULT_BLEND_FACTOR), origin };
        let Traced { value: [front, back], origin } = self.stencil_references;
        fixed.depth_stencil.front.reference = Traced { value: front, origin };
        fixed.depth_stencil.back.reference = Traced { value: back, origin };
        fixed
    }

    fn viewport(&self, index: usize) -> Viewport {
        let mut viewport = Viewport::default();
        if let Some(volume) = self.viewports.value.get(index) {
            viewport.area = Traced { value: volume.area, origin: self.viewports.origin };
            viewport.depth_range = Traced { value: volume.depth_range, origin: self.viewports.origin };
        }
        if let Some(&scissor) = self.scissors.value.get(index) {
            viewport.scissor = Traced { value: scissor, origin: self.scissors.origin };
        }
        viewport
    }
}

from_each! { Volume:
    |it: D3D11_VIEWPORT, D3D12_VIEWPORT| Self {
        area: Area { x: it.top_left_x, y: it.top_left_y, width: it.width, height: it.height },
        depth_range: [it.min_depth, it.max_depth],
    };
}
