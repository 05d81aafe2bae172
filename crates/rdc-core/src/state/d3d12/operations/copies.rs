//! Copies and resolves.

use crate::{
    ResourceId,
    api::d3d12::{
        Call, CopyTextureRegion, D3D12_RESOLVE_MODE as Mode, D3D12_TEXTURE_COPY_LOCATION, D3D12_TILE_COPY_FLAGS,
        DXGI_FORMAT,
    },
    format::Format,
    state::{
        Bytes, Operation, Packing, Place, ResolveMode,
        d3d::{Area, Operations, Subresource},
    },
};

/// The chunk of `AtomicCopyBufferUINT64`, which shares its layout with that of 32 bits.
const WIDE_ATOMIC_COPY: u16 = 1090;

pub fn operate(call: &Call, chunk_id: u16, out: &mut Operations) {
    let place = |resource, offset| Place::Buffer { resource, offset };
    match call {
        Call::CopyResource(c) => out.copy_resource(c.p_src_resource, c.p_dst_resource),
        Call::CopyBufferRegion(c) => {
            out.copy_bytes(place(c.p_src_buffer, c.src_offset), place(c.p_dst_buffer, c.dst_offset), c.num_bytes);
        }
        Call::AtomicCopyBuffer(c) => {
            let size = if chunk_id == WIDE_ATOMIC_COPY { 8 } else { 4 };
            out.copy_bytes(place(c.p_src_buffer, c.src_offset), place(c.p_dst_buffer, c.dst_offset), size);
        }
        Call::CopyTextureRegion(c) => texture_region(c, out),
        Call::CopyTiles(c) => {
            let to_tiles = D3D12_TILE_COPY_FLAGS::D3D12_TILE_COPY_FLAG_LINEAR_BUFFER_TO_SWIZZLED_TILED_RESOURCE;
            out.omit("a copy of tiles", if c.flags.contains(to_tiles) { c.p_tiled_resource } else { c.p_buffer });
        }
        Call::ResolveSubresource(c) => {
            let mode = Mode::D3D12_RESOLVE_MODE_AVERAGE;
            let resolve = Resolve { source: c.p_src_resource, target: c.p_dst_resource, format: c.format, mode };
            resolve.part(c.src_subresource, Area::WHOLE, c.dst_subresource, [0, 0], out);
        }
        Call::ResolveSubresourceRegion(c) => {
            let mode = c.resolve_mode;
            let resolve = Resolve { source: c.p_src_resource, target: c.p_dst_resource, format: c.format, mode };
            let area = Area::or_whole(c.p_src_rect.as_ref());
            resolve.part(c.src_subresource, area, c.dst_subresource, [c.dst_x, c.dst_y], out);
        }
        Call::EmitRaytracingAccelerationStructurePostbuildInfo(c) => {
            out.omit("a query of an acceleration structure", c.p_desc.dest_buffer.buffer);
        }
        _ => {}
    }
}

pub struct Resolve {
    pub source: ResourceId,
    pub target: ResourceId,
    pub format: DXGI_FORMAT,
    pub mode: Mode,
}

impl Resolve {
    /// Resolves an area of the subresource `from`, to a place in the subresource `to`.
    pub fn part(&self, from: u32, area: Area, to: u32, [x, y]: [u32; 2], out: &mut Operations) {
        let source = Subresource::plane(out.contents, self.source, from).map(|it| it.part(area));
        let target = Subresource::plane(out.contents, self.target, to).map(|it| it.part(Area::from_origin([x, y, 0])));
        let format = Format::from_dxgi(self.format.0);
        match (self.mode, source.zip(target)) {
            (Mode::D3D12_RESOLVE_MODE_AVERAGE, Some((source, target))) => {
                out.resolve(source, target, format, ResolveMode::Average);
            }
            (Mode::D3D12_RESOLVE_MODE_MIN, Some((source, target))) => {
                out.resolve(source, target, format, ResolveMode::Min)
            }
            (Mode::D3D12_RESOLVE_MODE_MAX, Some((source, target))) => {
                out.resolve(source, target, format, ResolveMode::Max)
            }
            (Mode::D3D12_RESOLVE_MODE_DECOMPRESS, Some((source, target))) => {
                out.push(Operation::Copy { source: source.texels, target: target.texels });
            }
            _ => out.omit("a resolve of sampler feedback", self.target),
        }
    }
}

fn texture_region(call: &CopyTextureRegion, out: &mut Operations) {
    let area = Area::or_whole(call.p_src_box.as_ref());
    let origin = Area::from_origin([call.dst_x, call.dst_y, call.dst_z]);
    let [source, target] =
        [&call.src, &call.dst].map(|it| Subresource::plane(out.contents, it.p_resource, it.subresource_index));
    match (source, target) {
        _ if area.size.contains(&0) => {}
        (Some(source), Some(target)) => {
            out.push(Operation::Copy { source: source.part(area).texels, target: target.part(origin).texels });
        }
        (None, Some(target)) => {
            let Some(Footprint { place, packing, size }) = Footprint::of(&call.src, area, target) else {
                return out.omit_unknown_format(target);
            };
            let target = target.part(Area { size, ..origin }).texels;
            out.push(Operation::Upload { source: Bytes::At(place), packing, target });
        }
        (Some(source), None) => {
            let Some(Footprint { place, packing, size }) = Footprint::of(&call.dst, origin, source) else {
                return out.omit("a copy of texels whose format is not known", call.dst.p_resource);
            };
            let source = source.part(area).part(Area { size, ..Area::WHOLE }).texels;
            out.push(Operation::Download { source, target: place, packing });
        }
        (None, None) => out.omit("a copy between two footprints", call.dst.p_resource),
    }
}

/// A box of texels in a buffer, in the terms of the texture at the copy's other end.
struct Footprint {
    place: Place,
    packing: Packing,
    size: [u32; 3],
}

impl Footprint {
    /// A footprint's own format can have a texel for each of the texture's blocks, or the reverse.
    fn of(location: &D3D12_TEXTURE_COPY_LOCATION, area: Area, texture: Subresource) -> Option<Self> {
        let placed = &location.placed_footprint;
        let footprint = &placed.footprint;
        let format = texture.format?;
        let stated = Format::from_dxgi(footprint.format.0).filter(|it| it.block_bytes() == format.block_bytes());
        let stated = stated.unwrap_or(format);

        let row_pitch = u64::from(footprint.row_pitch);
        let slice_pitch = row_pitch * u64::from(stated.rows(footprint.height));
        let [x, y, z] = area.origin;
        let skipped =
            [stated.row_bytes(x), row_pitch * u64::from(stated.rows(y)), slice_pitch.saturating_mul(z.into())];
        let offset = skipped.into_iter().fold(placed.offset, u64::saturating_add);

        let mut size = [footprint.width, footprint.height, footprint.depth];
        for (axis, side) in size.iter_mut().enumerate() {
            *side = side.saturating_sub(area.origin[axis]).min(area.size[axis]);
        }
        for (side, (from, to)) in size.iter_mut().zip(stated.block_size().into_iter().zip(format.block_size())) {
            *side = side.div_ceil(from).saturating_mul(to);
        }
        let place = Place::Buffer { resource: location.p_resource, offset };
        Some(Self { place, packing: Packing { format, row_pitch, slice_pitch }, size })
    }
}
