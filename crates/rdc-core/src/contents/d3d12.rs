//! D3D12's resources and heaps.

use alloc::vec::Vec;

use rdc_calls::{Read, Reader};

use super::{
    Texture, TextureKind, Ycbcr,
    scan::{Scan, handlers},
    texture::Patch,
    updates::from_offset,
};
use crate::{Blob, Capture, Chunk, Finding, ResourceId, api::d3d12::*, format::Format, system};

/// `D3D12_TEXTURE_DATA_PITCH_ALIGNMENT` and `D3D12_TEXTURE_DATA_PLACEMENT_ALIGNMENT`.
const PITCH_ALIGNMENT: u64 = 256;
const PLACEMENT_ALIGNMENT: u64 = 512;

/// From either version of the description.
macro_rules! create {
    ($scan:ident, $id:expr, $desc:expr, $clear_value:expr) => {
        if $desc.dimension == D3D12_RESOURCE_DIMENSION::D3D12_RESOURCE_DIMENSION_BUFFER {
            $scan.buffer($id, $desc.width);
        } else {
            $scan.texture(Texture {
                width: $desc.width.try_into().unwrap_or(u32::MAX),
                height: $desc.height,
                mips: $desc.mip_levels.into(),
                samples: $desc.sample_desc.count,
                ..texture($id, $desc.dimension, $desc.format, $desc.depth_or_array_size.into(), $clear_value)
            });
        }
    };
}

pub(super) fn scan(capture: &Capture, scan: &mut Scan) {
    handlers!(capture, scan, |call| {
        CreateHeap | CreateHeap1 => scan.memory(call.p_heap, call.p_desc.size_in_bytes),
        CreateCommittedResource | CreateCommittedResource1 | CreateCommittedResource2 | CreateCommittedResource3
        | CreateReservedResource | CreateReservedResource1 | CreateReservedResource2 => {
            create!(scan, call.p_resource, call.p_desc, call.p_optimized_clear_value);
        },
        CreatePlacedResource | CreatePlacedResource1 | CreatePlacedResource2 => {
            create!(scan, call.p_resource, call.p_desc, call.p_optimized_clear_value);
            scan.bind(call.p_resource, call.p_heap, call.heap_offset);
        },
        CreateSwapBuffer => {
            create!(scan, call.swapbuffer_id, call.backbuffer_descriptor, None);
            scan.contents.textures.entry(call.swapbuffer_id).and_modify(|texture| texture.is_back_buffer = true);
        },
        OpenSharedHandle => if call.desc.width > 0 {
            create!(scan, call.resource_id, call.desc, None);
        } else if call.heap_desc.size_in_bytes > 0 {
            scan.memory(call.resource_id, call.heap_desc.size_in_bytes);
        },
        CopyTextureRegion => if scan.contents.buffer(call.src.p_resource).is_some() {
            scan.update(call.dst.p_resource, Some(call.src.p_resource), |texture| [region(texture, &call)]);
        },
        MapDataWrite => scan.upload(call.resource, call.mapped_data),
        WriteToSubresource => scan.upload(call.resource, call.p_src_data),
    });
    scan.each(capture, |id| id == system::INITIAL_CONTENTS, initial_contents);
}

/// The first fields of [`InitialContents`].
#[derive(Default)]
struct Subject(D3D12ResourceType);

impl Read for Subject {
    fn read(reader: &mut Reader) -> Self {
        ResourceId::read(reader);
        Self(Read::read(reader))
    }
}

/// Whether a chunk holds a heap's descriptors. As [`InitialContents`], a million of them would take a gigabyte.
pub(crate) fn saves_descriptors(chunk: &Chunk) -> bool {
    chunk.id == system::INITIAL_CONTENTS && matches!(chunk.read(), Ok(Subject(D3D12ResourceType::DescriptorHeap)))
}

fn initial_contents(scan: &mut Scan, chunk: &Chunk) -> Result<(), Finding> {
    if !saves_descriptors(chunk) {
        let call: InitialContents = chunk.read()?;
        scan.at_start(call.id).and_then(|texture| fill(texture, call.resource_contents, &call.subresources_included));
    }
    Ok(())
}

fn texture(
    id: ResourceId,
    dimension: D3D12_RESOURCE_DIMENSION,
    format: DXGI_FORMAT,
    depth_or_layers: u32,
    clear_value: Option<D3D12_CLEAR_VALUE>,
) -> Texture {
    let (kind, depth, layers) = match dimension {
        D3D12_RESOURCE_DIMENSION::D3D12_RESOURCE_DIMENSION_TEXTURE1D => (TextureKind::D1, 1, depth_or_layers),
        D3D12_RESOURCE_DIMENSION::D3D12_RESOURCE_DIMENSION_TEXTURE3D => (TextureKind::D3, depth_or_layers, 1),
        _ => (TextureKind::D2, 1, depth_or_layers),
    };
    let read_as = clear_value.and_then(|clear| Format::from_dxgi(clear.format.0)).map(|format| format.numeric);
    let ycbcr = Ycbcr::of_dxgi(format.0);
    Texture { depth, layers, read_as, ycbcr, ..Texture::new(id, kind, Format::from_dxgi(format.0), format) }
}

/// A copy from a footprint in a buffer.
fn region(texture: &Texture, call: &CopyTextureRegion) -> Option<Patch> {
    let (placed, index) = (&call.src.placed_footprint, call.dst.subresource_index);
    let (footprint, row_pitch) = (&placed.footprint, u64::from(placed.footprint.row_pitch));
    let format = Format::from_dxgi(footprint.format.0)
        .filter(|given| texture.format.is_some_and(|own| own.layout == given.layout))?;
    let whole = [[0; 3], [footprint.width, footprint.height, footprint.depth]];
    let [from, to] =
        call.p_src_box.as_ref().map_or(whole, |it| [[it.left, it.top, it.front], [it.right, it.bottom, it.back]]);
    let slice_pitch = row_pitch * u64::from(format.rows(footprint.height));
    let skipped = [
        format.row_bytes(from[0]),
        row_pitch * u64::from(format.rows(from[1])),
        slice_pitch.checked_mul(from[2].into())?,
    ];
    let data = from_offset(skipped.into_iter().try_fold(placed.offset, u64::checked_add)?);
    let origin = [call.dst_x, call.dst_y, call.dst_z.checked_add(index / texture.mips)?];
    let size = [0, 1, 2].map(|axis| to[axis].saturating_sub(from[axis]));
    Some(Patch { row_pitch, slice_pitch, ..texture.region(index % texture.mips, origin, size, data)? })
}

/// Initial contents are laid out as `GetCopyableFootprints` does it: by plane, then layer, then mip. Of a reserved
/// texture, only the subresources in `included` are there.
fn fill(texture: &mut Texture, mut data: Blob, included: &[u32]) -> Option<()> {
    let footprint = |mip, plane| {
        let tight: Patch = *texture.aspects(mip, data).get(plane)?;
        let row_pitch = tight.row_pitch.next_multiple_of(PITCH_ALIGNMENT);
        Some(Patch { row_pitch, slice_pitch: row_pitch.checked_mul(tight.format.rows(tight.size[1]).into())?, ..tight })
    };
    let planes: Vec<Vec<_>> =
        (0..3).map_while(|plane| (0..texture.mips).map(|mip| footprint(mip, plane)).collect()).collect();
    if matches!(included, [] | [u32::MAX]) {
        for mips in planes {
            data = texture.add_by_layer(&mips, data, PLACEMENT_ALIGNMENT)?;
        }
        return Some(());
    }
    for subresource in included {
        let (mip, layer) = (subresource % texture.mips, subresource / texture.mips);
        let mut patch = planes.get((layer / texture.layers) as usize)?[mip as usize];
        (patch.origin[2], patch.size[2]) = (layer % texture.layers, texture.size(mip)[2]);
        texture.add(Patch { data, ..patch });
        let used = texture.span(&patch)?.checked_next_multiple_of(PLACEMENT_ALIGNMENT)?;
        data = data.slice(used, data.size.checked_sub(used)?)?;
    }
    Some(())
}
