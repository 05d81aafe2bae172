//! Depth-stencil states.

use super::{from_each, is_on};
use crate::{
    api::{d3d11::*, d3d12::*},
    state::model::*,
};

#[derive(Clone, Copy)]
pub struct DepthStencilState {
    depth_test: bool,
    depth_write: bool,
    depth_function: CompareOp,
    /// `None` in a description that lacks it.
    bounds_test: Option<bool>,
    stencil_test: bool,
    front: Face,
    back: Face,
}

#[derive(Clone, Copy)]
struct Face {
    function: CompareOp,
    read_mask: u8,
    write_mask: u8,
    fail: StencilOp,
    depth_fail: StencilOp,
    pass: StencilOp,
}

impl DepthStencilState {
    pub fn apply(&self, fixed: &mut FixedFunction, origin: Origin) {
        let tests = &mut fixed.depth_stencil;
        tests.depth_test = origin.sets(self.depth_test);
        tests.depth_write = origin.sets(self.depth_write);
        tests.depth_function = origin.sets(self.depth_function);
        if let Some(bounds_test) = self.bounds_test {
            tests.bounds_test = origin.sets(bounds_test);
        }
        tests.stencil_test = origin.sets(self.stencil_test);
        self.front.apply(&mut tests.front, origin);
        self.back.apply(&mut tests.back, origin);
    }
}

/// What a null state means on D3D11.
impl Default for DepthStencilState {
    fn default() -> Self {
        let face = Face {
            function: CompareOp::Always,
            read_mask: 0xFF,
            write_mask: 0xFF,
            fail: StencilOp::Keep,
            depth_fail: StencilOp::Keep,
            pass: StencilOp::Keep,
        };
        Self {
            depth_test: true,
            depth_write: true,
            depth_function: CompareOp::Less,
            bounds_test: None,
            stencil_test: false,
            front: face,
            back: face,
        }
    }
}

impl Face {
    fn apply(&self, face: &mut StencilFace, origin: Origin) {
        face.function = origin.sets(self.function);
        face.read_mask = origin.sets(self.read_mask.into());
        face.write_mask = origin.sets(self.write_mask.into());
        face.fail = origin.sets(self.fail);
        face.depth_fail = origin.sets(self.depth_fail);
        face.pass = origin.sets(self.pass);
    }
}

macro_rules! face {
    ($face:expr, $masks:expr) => {
        Face {
            function: $face.stencil_func.into(),
            read_mask: $masks.stencil_read_mask,
            write_mask: $masks.stencil_write_mask,
            fail: $face.stencil_fail_op.into(),
            depth_fail: $face.stencil_depth_fail_op.into(),
            pass: $face.stencil_pass_op.into(),
        }
    };
}

/// The newest description has stencil masks for each face, and the others one pair for both.
macro_rules! state {
    ($it:ident, masks: [$front:expr, $back:expr], bounds_test: $bounds_test:expr) => {
        DepthStencilState {
            depth_test: is_on($it.depth_enable),
            depth_write: is_on($it.depth_write_mask),
            depth_function: $it.depth_func.into(),
            bounds_test: $bounds_test,
            stencil_test: is_on($it.stencil_enable),
            front: face!($it.front_face, $front),
            back: face!($it.back_face, $back),
        }
    };
}

from_each! { DepthStencilState:
    |it: D3D11_DEPTH_STENCIL_DESC, D3D12_DEPTH_STENCIL_DESC| state!(it, masks: [it, it], bounds_test: None);
    |it: D3D12_DEPTH_STENCIL_DESC1| state!(it, masks: [it, it], bounds_test: Some(is_on(it.depth_bounds_test_enable)));
    |it: D3D12_DEPTH_STENCIL_DESC2| {
        state!(it, masks: [it.front_face, it.back_face], bounds_test: Some(is_on(it.depth_bounds_test_enable)))
    };
}
