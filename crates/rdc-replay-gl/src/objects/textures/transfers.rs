//! Uploads to textures, and copies between them.
//!
//! # Safety
//!
//! The driver's unpack state is tight, so an upload from our memory reads the bytes of its region and no more. Each
//! upload checks its source against that size, or against the footprint that the program's unpack state gives it.

use std::{borrow::Cow, ffi::c_void, ptr};

use rdc_core::{format::Format, meaning::gl::Unpack};
use rdc_replay::{Result, fault};
use rdc_views::texture::Surface;

use super::{Region, Texture, face_count};
use crate::{
    driver::{
        Gl,
        checks::{check_payload, fit},
        formats::{Pixels, image_bytes},
    },
    objects::{buffers::Buffer, unpack::with_unpack},
};

/// Uploads tightly packed `bytes`. `pixels` is `None` for compressed blocks.
pub fn upload(gl: &Gl, texture: &Texture, region: Region, pixels: Option<Pixels>, bytes: &[u8]) -> Result<()> {
    let level = texture.shape.level(region.level)?;
    level.check_box(region.origin, region.size)?;
    let Some(layout) = pixels.map(|pixels| pixels.layout).or(level.texels.blocks()) else {
        return Err(fault!(Invalid, "it uploads compressed blocks to a texture that is not compressed"));
    };
    let needed = image_bytes(layout, region.size)?;
    check_payload(bytes.len() as u64, needed)?;
    if needed == 0 {
        return Ok(());
    }
    let bytes = &bytes[..needed as usize];

    if pixels.is_none()
        && let Some(format) = level.texels.decoded_from
        && let Some(transfer) = level.texels.transfer()
    {
        let decoded = decode(format, region.size, bytes)?;
        return upload(gl, texture, region, Some(Pixels::new(transfer)?), &decoded);
    }
    let image_stride = needed / u64::from(region.size[2]);
    // SAFETY: no unpack buffer is bound, and `bytes` holds the whole region.
    unsafe { send(gl, texture, region, pixels, bytes.as_ptr().cast(), image_stride) }
}

fn decode(format: Format, [width, height, depth]: [u32; 3], bytes: &[u8]) -> Result<Vec<u8>> {
    let mut decoded = Vec::new();
    for blocks in bytes.chunks(bytes.len() / depth as usize) {
        let surface = Surface { format, width, height, bytes: Cow::Borrowed(blocks), is_bottom_up: true };
        let plain = surface.decompressed().map_err(|error| fault!(Unsupported, "{error}"))?;
        decoded.extend_from_slice(&plain.bytes);
    }
    Ok(decoded)
}

/// Uploads from `offset` in `buffer`, laid out as `unpack` says. `pixels` is `None` for compressed blocks.
pub fn upload_from_buffer(
    gl: &Gl,
    texture: &Texture,
    region: Region,
    pixels: Option<Pixels>,
    unpack: &Unpack,
    buffer: &Buffer,
    offset: u64,
) -> Result<()> {
    let shape = &texture.shape;
    let texels = shape.level(region.level)?.texels;
    let (size, image_stride) = match pixels {
        Some(pixels) => {
            let footprint = unpack.footprint(pixels.layout, shape.reorder(region.size), shape.dimensions() == 3);
            (footprint.end, footprint.image_stride)
        }
        None => {
            let blocks = texels.blocks().ok_or_else(|| fault!(Invalid, "the texture is not compressed"))?;
            let size = image_bytes(blocks, region.size)?;
            (size, size / u64::from(region.size[2].max(1)))
        }
    };
    let is_empty = region.size.contains(&0);
    buffer.check_range(offset, if is_empty { 0 } else { size })?;

    if pixels.is_none() && texels.decoded_from.is_some() {
        let blocks = buffer.read(gl, offset, size)?;
        return upload(gl, texture, region, None, &blocks);
    }
    let data = ptr::without_provenance(fit(offset)?);
    // SAFETY: `data` is an offset into the buffer, which is bound for the upload.
    unsafe { with_unpack(gl, unpack, buffer.name, || send(gl, texture, region, pixels, data, image_stride)) }
}

/// # Safety
/// `data` is an offset into the bound unpack buffer, or points at `image_stride` bytes for each z of the region.
unsafe fn send(
    gl: &Gl,
    texture: &Texture,
    region: Region,
    pixels: Option<Pixels>,
    data: *const c_void,
    image_stride: u64,
) -> Result<()> {
    let shape = &texture.shape;
    let internal = shape.level(region.level)?.texels.internal;
    let level = region.level.cast_signed();
    let [x, y, z] = shape.to_arguments(region.origin);
    let [width, height, depth] = shape.to_arguments(region.size);
    // A cube map takes a call for each face.
    let calls = if face_count(shape.target) > 1 { region.size[2] } else { 1 };
    let compressed_size = || fit(image_stride * u64::from(region.size[2] / calls));

    let ext = &gl.ext;
    texture.bind_to_edit(gl);
    for face in 0..calls {
        let target = shape.target_at(region.origin[2] + face);
        let data = data.wrapping_byte_add(fit(image_stride * u64::from(face))?);
        match (shape.dimensions(), pixels) {
            (1, Some(Pixels { format, data_type, .. })) => unsafe {
                ext.glTexSubImage1D(target, level, x, width, format, data_type, data)?;
            },
            (2, Some(Pixels { format, data_type, .. })) => unsafe {
                ext.glTexSubImage2D(target, level, x, y, width, height, format, data_type, data)?;
            },
            (_, Some(Pixels { format, data_type, .. })) => unsafe {
                ext.glTexSubImage3D(target, level, x, y, z, width, height, depth, format, data_type, data)?;
            },
            (3, None) => unsafe {
                let size = compressed_size()?;
                ext.glCompressedTexSubImage3D(target, level, x, y, z, width, height, depth, internal, size, data)?;
            },
            (_, None) => unsafe {
                let size = compressed_size()?;
                ext.glCompressedTexSubImage2D(target, level, x, y, width, height, internal, size, data)?;
            },
        }
    }
    Ok(())
}

/// One end of a copy.
#[derive(Clone, Copy)]
pub struct Location<'a> {
    pub texture: &'a Texture,
    pub level: u32,
    pub origin: [u32; 3],
}

impl<'a> Location<'a> {
    /// The first texel of a mip.
    pub fn start_of(texture: &'a Texture, level: u32) -> Self {
        Self { texture, level, origin: [0; 3] }
    }
}

/// Copies texels as they are. No state affects it, and no query counts it.
pub fn copy_texels(gl: &Gl, from: Location, to: Location, size: [u32; 3]) -> Result<()> {
    let from_level = from.texture.shape.level(from.level)?;
    let to_level = to.texture.shape.level(to.level)?;
    from_level.check_box(from.origin, size)?;
    // Between a compressed format and a plain one, a block stands for a texel.
    let from_block = from_level.texels.format.block_size();
    let to_block = to_level.texels.format.block_size();
    let scaled = |axis: usize| size[axis].div_ceil(from_block[axis]) * to_block[axis];
    to_level.check_box(to.origin, [scaled(0), scaled(1), size[2]])?;

    let [from_x, from_y, from_z] = from.origin.map(u32::cast_signed);
    let [to_x, to_y, to_z] = to.origin.map(u32::cast_signed);
    let [width, height, depth] = size.map(u32::cast_signed);
    #[rustfmt::skip]
    let copy = || unsafe {
        gl.ext.glCopyImageSubData(
            from.texture.name.0.get(), from.texture.shape.target, from.level.cast_signed(), from_x, from_y, from_z,
            to.texture.name.0.get(), to.texture.shape.target, to.level.cast_signed(), to_x, to_y, to_z,
            width, height, depth,
        )
    };
    if from.texture.name == to.texture.name {
        return copy();
    }
    from.texture.while_complete(gl, from.level, || to.texture.while_complete(gl, to.level, copy))
}
