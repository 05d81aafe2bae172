//! What the calls of D3D11 read and write, besides what is bound.

use super::D3d11;
use crate::api::d3d11 as api;
use crate::{
    Capture, ResourceId,
    state::{Role, usage::Touches},
};
use alloc::vec::Vec;

impl Touches for D3d11 {
    fn touched(&self, capture: &Capture, chunk: u32) -> Option<Vec<(ResourceId, Role)>> {
        let layout = api::Layout::of(capture.chunk_ids()[chunk as usize])?;
        matches!(layout, api::Layout::Present | api::Layout::CaptureEnd).then(|| {
            self.fixed
                .contents
                .textures()
                .filter(|it| it.is_back_buffer)
                .map(|it| (it.id, Role::Present))
                .take(1)
                .collect()
        })
    }
}
