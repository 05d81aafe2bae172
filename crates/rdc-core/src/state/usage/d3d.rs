//! Direct3D's numbered subresources, as regions. They run by mip, then by layer, and on D3D12 then by plane.

use core::ops::Range;

use super::{Aspects, Images, REST, Recorder, Role};
use crate::{ResourceId, contents::TextureKind, format::Format, state::View};

/// The most that an array can have.
const LAYERS: u32 = 2048;

/// A box in a subresource, as far as it chooses the bytes of a buffer or the slices of a volume.
#[derive(Clone, Copy)]
pub struct Extent {
    pub x: u64,
    pub width: u64,
    pub z: u32,
    pub depth: u32,
}

impl Extent {
    pub const WHOLE: Self = Self { x: 0, width: REST, z: 0, depth: u32::MAX };

    pub fn between(x: Range<u32>, z: Range<u32>) -> Self {
        Self { x: x.start.into(), width: x.len() as u64, z: z.start, depth: z.len() as u32 }
    }
}

impl Recorder<'_> {
    /// The box that fills a subresource.
    pub fn extent_of(&self, id: ResourceId, index: u32) -> Extent {
        match self.contents.texture(id) {
            Some(texture) => Extent { depth: texture.size(index % texture.mips)[2], ..Extent::WHOLE },
            None => Extent { width: self.contents.size(id).unwrap_or(REST), ..Extent::WHOLE },
        }
    }

    /// A subresource of D3D11, which holds depth and stencil together.
    pub fn subresource(&mut self, id: ResourceId, index: u32, extent: Extent, role: Role) {
        self.numbered(id, index, extent, role, |_| Aspects::ALL);
    }

    /// A subresource of D3D12, where stencil is the second plane.
    pub fn plane(&mut self, id: ResourceId, index: u32, extent: Extent, role: Role) {
        let aspects = |plane| Aspects::COLOUR | if plane == 0 { Aspects::DEPTH } else { Aspects::STENCIL };
        self.numbered(id, index, extent, role, aspects);
    }

    /// Consecutive subresources of D3D12.
    pub fn subresources(&mut self, id: ResourceId, first: u32, count: u32, role: Role) {
        let Some(texture) = self.contents.texture(id) else { return self.whole(id, role) };
        let planes = if texture.format.is_some_and(Format::has_stencil) { 2 } else { 1 };
        let total = planes * texture.mips * texture.layers.min(LAYERS);
        for index in first..first.saturating_add(count).min(total) {
            self.plane(id, index, Extent::WHOLE, role);
        }
    }

    /// Those of `aspects` that a depth view's format has.
    pub fn depth_view(&mut self, view: &View, aspects: Aspects, role: Role) {
        self.view_aspects(view, aspects & self.depth_aspects(view), role);
    }

    fn numbered(&mut self, id: ResourceId, index: u32, extent: Extent, role: Role, aspects: fn(u32) -> Aspects) {
        let Some(texture) = self.contents.texture(id) else { return self.bytes(id, extent.x, extent.width, role) };
        let numbered = texture.numbered(index);
        let mut images = Images::one(numbered.mip, numbered.layer, aspects(numbered.plane));
        if texture.kind == TextureKind::D3 {
            images.layer = extent.z;
            images.layers = extent.depth;
        }
        self.images(id, images, role);
    }
}
