//! D3D11's buffers, textures and views.

use super::{
    Texture, TextureKind, ViewDescription, Ycbcr,
    scan::{Scan, handlers},
    texture::Patch,
};
use crate::{Blob, Capture, ResourceId, api::d3d11::*, format::Format};

/// From either version of a description.
macro_rules! texture {
    ($id:expr, $desc:expr, $kind:ident { $($field:ident: $($member:ident).+),* }) => {{
        let is_cube = $desc.misc_flags.contains(D3D11_RESOURCE_MISC_FLAG::D3D11_RESOURCE_MISC_TEXTURECUBE);
        let kind = if is_cube { TextureKind::Cube } else { TextureKind::$kind };
        let empty = Texture::new($id, kind, Format::from_dxgi($desc.format.0), $desc.format);
        let ycbcr = Ycbcr::of_dxgi($desc.format.0);
        Texture { width: $desc.width, mips: $desc.mip_levels, ycbcr, $($field: $desc.$($member).+,)* ..empty }
    }};
    ($id:expr, $desc:expr, 1) => { texture!($id, $desc, D1 { layers: array_size }) };
    ($id:expr, $desc:expr, 2) => { texture!($id, $desc, D2 { height: height, layers: array_size, samples: sample_desc.count }) };
    ($id:expr, $desc:expr, 3) => { texture!($id, $desc, D3 { height: height, depth: depth }) };
}

pub(super) fn scan(capture: &Capture, scan: &mut Scan) {
    handlers!(capture, scan, |call| {
        CreateBuffer => buffer(scan, call.p_buffer, &call.p_desc),
        CreateTexture1D => create(scan, texture!(call.p_texture, call.descriptor, 1), &call.subresource_contents),
        CreateTexture2D | CreateTexture2D1 => {
            create(scan, texture!(call.p_texture, call.descriptor, 2), &call.subresource_contents);
        },
        CreateTexture3D | CreateTexture3D1 => {
            create(scan, texture!(call.p_texture, call.descriptor, 3), &call.subresource_contents);
        },
        CreateSwapBuffer => {
            scan.texture(Texture { is_back_buffer: true, ..texture!(call.swapbuffer_id, call.backbuffer_descriptor, 2) });
        },
        OpenSharedResource => match call.type_ {
            D3D11ResourceType::Resource_Buffer => buffer(scan, call.p_resource, &call.buffer),
            D3D11ResourceType::Resource_Texture1D => scan.texture(texture!(call.p_resource, call.texture_1d, 1)),
            D3D11ResourceType::Resource_Texture2D => scan.texture(texture!(call.p_resource, call.texture_2d, 2)),
            D3D11ResourceType::Resource_Texture3D => scan.texture(texture!(call.p_resource, call.texture_3d, 3)),
            _ => {}
        },
        InitialContents => for (index, data) in call.subresource_contents.iter().enumerate() {
            let pitches = [&call.row_pitch, &call.depth_pitch].map(|pitches| pitches.get(index).copied());
            subresource(scan, call.id, index as u32, *data, pitches);
        },
        CreateShaderResourceView | CreateShaderResourceView1 | CreateRenderTargetView | CreateRenderTargetView1
        | CreateDepthStencilView | CreateUnorderedAccessView | CreateUnorderedAccessView1 => {
            view(scan, call.p_view, call.p_resource, (&call.p_desc.unwrap_or_default()).into());
        },
        UpdateSubresource => if scan.in_frame {
            scan.patch(call.p_dst_resource, call.p_src_data, |texture| region(texture, &call));
        } else {
            let data = if call.is_update { call.p_src_data } else { call.contents };
            subresource(scan, call.p_dst_resource, call.dst_subresource, data, [None; 2]);
        },
        Unmap => subresource(scan, call.p_resource, call.subresource, call.map_written_data, [None; 2]),
    });
}

fn buffer(scan: &mut Scan, id: ResourceId, desc: &D3D11_BUFFER_DESC) {
    scan.buffer(id, desc.byte_width.into());
    scan.contents.buffers.entry(id).and_modify(|buffer| buffer.stride = desc.structure_byte_stride);
}

fn view(scan: &mut Scan, id: ResourceId, resource: ResourceId, description: ViewDescription) {
    let stride = scan.contents.buffer(resource).map_or(0, |buffer| buffer.stride);
    let view = description.view(resource, scan.contents.texture(resource), stride);
    scan.view(id, view);
}

fn create(scan: &mut Scan, texture: Texture, subresources: &[Blob]) {
    let id = texture.id;
    scan.texture(texture);
    for (index, data) in (0..).zip(subresources) {
        subresource(scan, id, index, *data, [None; 2]);
    }
}

/// An update during the frame. One before it holds the whole subresource, whatever its box.
fn region(texture: &Texture, call: &UpdateSubresource) -> Option<Patch> {
    let (mip, layer) = (call.dst_subresource % texture.mips, call.dst_subresource / texture.mips);
    let whole = [[0; 3], texture.size(mip)];
    let [from, to] =
        call.p_dst_box.as_ref().map_or(whole, |it| [[it.left, it.top, it.front], [it.right, it.bottom, it.back]]);
    let size = [0, 1, 2].map(|axis| to[axis].saturating_sub(from[axis]));
    let tight = texture.region(mip, [from[0], from[1], from[2].checked_add(layer)?], size, call.p_src_data)?;
    // A single row needs no pitch.
    Some(Patch {
        row_pitch: tight.row_pitch.max(call.src_row_pitch.into()),
        slice_pitch: call.src_depth_pitch.into(),
        ..tight
    })
}

/// A whole subresource. Rows and slices with no pitch are tight, and a second plane has the pitch of the first.
fn subresource(
    scan: &mut Scan,
    id: ResourceId,
    index: u32,
    mut data: Blob,
    [row_pitch, slice_pitch]: [Option<u32>; 2],
) {
    let Some(texture) = scan.at_start(id) else {
        return scan.patch(id, data, |texture| {
            let (mip, layer) = (index % texture.mips, index / texture.mips);
            texture.region(mip, [0, 0, layer], texture.size(mip), data).filter(|patch| patch.whole() == Some(data))
        });
    };
    let (mip, layer) = (index % texture.mips, index / texture.mips);
    let [width, height, depth] = texture.size(mip);
    for (plane, of) in (0..).zip(texture.format.into_iter().flat_map(Format::planes)) {
        let [width, height] = of.size(width, height);
        let tight = Patch::tight(mip, [0, 0, layer], [width, height, depth], of.format, data);
        let row_pitch = row_pitch.map_or(tight.row_pitch, u64::from);
        let used = row_pitch.saturating_mul(of.format.rows(height).into());
        texture.add(Patch { plane, row_pitch, slice_pitch: slice_pitch.map_or(used, u64::from), ..tight });
        data = data.slice(used, data.size.saturating_sub(used)).unwrap_or_default();
    }
}
