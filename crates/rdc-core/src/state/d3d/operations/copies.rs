//! Copies, resolves and uploads, between numbered subresources.

use core::array;

use super::Operations;
use crate::{
    Blob, ResourceId,
    api::{d3d11::D3D11_BOX, d3d12::D3D12_BOX, dxgi::RECT},
    contents::{Aspect, Contents},
    format::Format,
    state::{Bytes, Operation, Packing, Place, ResolveMode, TexelBox, View, d3d::from_each},
};

/// A box in a subresource. In a buffer, its first axis counts bytes.
#[derive(Clone, Copy)]
pub struct Area {
    pub origin: [u32; 3],
    pub size: [u32; 3],
}

impl Area {
    pub const WHOLE: Self = Self::from_origin([0; 3]);

    pub const fn from_origin(origin: [u32; 3]) -> Self {
        Self { origin, size: [u32::MAX; 3] }
    }

    pub fn or_whole(area: Option<impl Into<Self>>) -> Self {
        area.map_or(Self::WHOLE, Into::into)
    }

    fn between(origin: [u32; 3], end: [u32; 3]) -> Self {
        Self { origin, size: array::from_fn(|axis| end[axis].saturating_sub(origin[axis])) }
    }

    /// The part of `whole` that it covers, counted from the origin of that.
    pub fn within(self, whole: TexelBox) -> TexelBox {
        let origin = array::from_fn(|axis| whole.origin[axis].saturating_add(self.origin[axis]));
        let size = array::from_fn(|axis| whole.size[axis].saturating_sub(self.origin[axis]).min(self.size[axis]));
        TexelBox { origin, size, ..whole }
    }

    fn place_in(self, resource: ResourceId) -> Place {
        Place::Buffer { resource, offset: self.origin[0].into() }
    }
}

from_each! { Area:
    |it: D3D11_BOX, D3D12_BOX| Self::between([it.left, it.top, it.front], [it.right, it.bottom, it.back]);
    |it: RECT| {
        let [left, top, right, bottom] = [it.left, it.top, it.right, it.bottom].map(|side| side.max(0) as u32);
        Self::between([left, top, 0], [right, bottom, u32::MAX])
    };
}

/// A subresource of a texture.
#[derive(Clone, Copy)]
pub struct Subresource {
    pub texels: TexelBox,
    /// That of its bytes in memory. `None` where that is not known.
    pub format: Option<Format>,
}

impl Subresource {
    /// As D3D11 numbers them, with all of each texel. `None` for a buffer.
    pub fn whole(contents: &Contents, id: ResourceId, index: u32) -> Option<Self> {
        let texture = contents.texture(id)?;
        let numbered = texture.numbered(index);
        let view = View { mip: numbered.mip, layer: numbered.layer, ..View::whole(id) };
        let texels = TexelBox { size: texture.size(numbered.mip), ..TexelBox::of(&view) };
        Some(Self { texels, format: texture.stored_format() })
    }

    /// As D3D12 numbers them, with stencil and chroma in planes of their own.
    pub fn plane(contents: &Contents, id: ResourceId, index: u32) -> Option<Self> {
        let plane = contents.texture(id)?.numbered(index).plane;
        Some(Self::whole(contents, id, index)?.only_plane(plane))
    }

    fn only_plane(mut self, plane: u32) -> Self {
        let Some(format) = self.format else { return self };
        if format.has_stencil() {
            self.texels.aspect = if plane == 0 { Aspect::Depth } else { Aspect::Stencil };
            self.format = if plane == 0 { format.depth_aspect() } else { format.stencil_aspect() };
        } else if let Some(of) = format.planes().nth(plane as usize).filter(|of| of.format != format) {
            let [width, height, depth] = self.texels.size;
            let [width, height] = of.size(width, height);
            self.texels = TexelBox { aspect: Aspect::Plane(plane as u8), size: [width, height, depth], ..self.texels };
            self.format = Some(of.format);
        }
        self
    }

    pub fn part(self, area: Area) -> Self {
        Self { texels: area.within(self.texels), ..self }
    }

    fn packing(self, pitches: Pitches) -> Option<Packing> {
        let format = self.format?;
        let [width, height, _] = self.texels.size;
        let row_pitch = format.row_bytes(width).max(pitches.row.into());
        let tight_slice = row_pitch.saturating_mul(format.rows(height).into());
        Some(Packing {
            format,
            row_pitch,
            slice_pitch: if pitches.slice == 0 { tight_slice } else { pitches.slice.into() },
        })
    }
}

/// In bytes. 0 stands for tight rows or slices.
#[derive(Clone, Copy, Default)]
pub struct Pitches {
    pub row: u32,
    pub slice: u32,
}

impl Operations<'_> {
    pub fn copy_resource(&mut self, source: ResourceId, target: ResourceId) {
        let Some(texture) = self.contents.texture(source) else {
            return self.copy_bytes(Area::WHOLE.place_in(source), Area::WHOLE.place_in(target), u64::MAX);
        };
        for mip in 0..texture.mips {
            let [source, target] = [source, target].map(|id| TexelBox::of(&View { mip, ..View::whole(id) }));
            self.push(Operation::Copy { source, target });
        }
    }

    pub fn copy_bytes(&mut self, source: Place, target: Place, size: u64) {
        self.push(Operation::Write { source: Bytes::At(source), target, size });
    }

    /// `format` is what a typeless colour is read and written as.
    pub fn resolve(&mut self, source: Subresource, target: Subresource, format: Option<Format>, mode: ResolveMode) {
        let format = format.filter(|_| source.format.is_some_and(Format::has_colour));
        let [source, target] = [source, target].map(|it| TexelBox { format, ..it.texels });
        self.push(Operation::Resolve { source, target, mode });
    }

    pub fn write(&mut self, buffer: ResourceId, offset: u64, data: Blob) {
        let target = Place::Buffer { resource: buffer, offset };
        self.push(Operation::Write { source: Bytes::Stored(data), target, size: data.size });
    }

    /// Where a subresource has several planes, each follows the one before it, with the same pitch.
    pub fn upload(&mut self, target: Subresource, mut data: Blob, pitches: Pitches) {
        let planes = target.format.map_or(1, |format| format.planes().count() as u32);
        for plane in 0..planes {
            let mut part = if planes > 1 { target.only_plane(plane) } else { target };
            if let Some(of) = target.format.and_then(|format| format.planes().nth(plane as usize)) {
                let [x, y, z] = part.texels.origin;
                part.texels.origin = [x / of.subsampling[0], y / of.subsampling[1], z];
            }
            let Some(packing) = part.packing(pitches) else { return self.omit_unknown_format(target) };
            self.push(Operation::Upload { source: Bytes::Stored(data), packing, target: part.texels });
            let used = packing.row_pitch.saturating_mul(part.texels.size[1].into());
            data = data.slice(used, data.size.saturating_sub(used)).unwrap_or_default();
        }
    }

    /// A write through a mapping, to the bytes from `offset` of a subresource with tight rows.
    pub fn write_mapped(&mut self, target: Subresource, offset: u64, data: Blob) {
        let Some(packing) = target.packing(Pitches::default()) else { return self.omit_unknown_format(target) };
        let [width, height, depth] = target.texels.size;
        if offset == 0 && packing.format.image_bytes(width, height, depth).is_some_and(|all| data.size >= all) {
            self.upload(target, data, Pitches::default());
        } else if packing.format.planes().count() > 1 {
            self.omit("a mapped write to part of a video texture", target.texels.resource);
        } else {
            self.push(Operation::Overwrite { source: Bytes::Stored(data), offset, packing, target: target.texels });
        }
    }

    pub fn omit_unknown_format(&mut self, texture: Subresource) {
        self.omit("a copy of texels whose format is not known", texture.texels.resource);
    }
}
