//! The initial texels of textures.
//!
//! # Safety
//!
//! Uploads go through `objects::textures`, which checks them. The only pointer here is the null that clears to zero.

use std::{borrow::Cow, ptr};

use glow as gl;
use rdc_core::{
    Blob, ResourceId,
    api::gl::{TextureStateInitialData, WglDXLockObjectsNV},
    format::{Channel, Format},
    meaning::gl::{BufferRange, saved_texture_parameters},
};
use rdc_replay::{Result, require};

use crate::{
    contents::{Blitter, Writer, blitter::Blit},
    driver::{
        Gl,
        checks::fit,
        formats::{Pixels, TexelFormat, Transfer, image_bytes},
    },
    objects::{
        render_target::RenderTarget,
        textures::{
            Backing, Level, Region, Scratch, Shape, Texture, Textures, face_count, is_multisampled, mip_size, upload,
        },
    },
};

/// The largest 24-bit depth.
const DEPTH24_ONE: f64 = 16_777_215.0;

/// One mip, or one face of it, as the capture stores it.
struct StoredImage {
    region: Region,
    /// The internal format that the program asked for, which decides how RenderDoc stores texels.
    internal: u32,
    samples: u32,
    blob: Blob,
}

/// Texels that are ready to upload.
struct Texels<'a> {
    /// `None` for compressed blocks.
    pixels: Option<Pixels>,
    bytes: Cow<'a, [u8]>,
}

pub fn fill(
    writer: &mut Writer,
    blitter: &mut Blitter,
    id: ResourceId,
    state: &TextureStateInitialData,
    images: &[Blob],
) -> Result<()> {
    let gl = &writer.env.gl;
    let objects = &mut *writer.objects;
    let target = objects.textures.edit_as(id, state.target.0)?.shape.target;
    let internal = state.internal_format.0;
    if internal == gl::NONE {
        return Ok(());
    }
    if target == gl::TEXTURE_BUFFER {
        let offset = state.buffer_offset.into();
        let left = objects.buffers.size(state.buffer).saturating_sub(offset);
        let range = BufferRange { buffer: state.buffer, offset, size: left.min(state.buffer_size.into()) };
        return objects.textures.attach_buffer(gl, &objects.buffers, id, internal, range);
    }
    for parameter in saved_texture_parameters(state, &writer.env.capture) {
        objects.textures.set_parameter(gl, id, target, parameter)?;
    }
    if images.is_empty() { Ok(()) } else { fill_mips(writer, blitter, id, state, images) }
}

fn fill_mips(
    writer: &mut Writer,
    blitter: &mut Blitter,
    id: ResourceId,
    state: &TextureStateInitialData,
    images: &[Blob],
) -> Result<()> {
    let internal = state.internal_format.0;
    let shape = &writer.objects.textures.records.get(id)?.shape;
    let Shape { target, is_immutable, .. } = *shape;
    let top_size = shape.reorder([state.width, state.height, state.depth]);
    // On ES an unsized format took its storage from the first upload, which only our record remembers.
    let texels = match shape.levels.values().find(|level| level.texels.requested == internal) {
        Some(level) => level.texels,
        None => writer.env.texel_format(internal, None)?,
    };

    let faces = face_count(target);
    for (level, blobs) in (0..).zip(images.chunks(faces as usize)) {
        let size = mip_size(target, top_size, level);
        // The calls before the frame include those that gave the texture another shape during the frame.
        if !is_immutable {
            writer.define_level(id, level, Level { size, texels })?;
        }
        for (face, &blob) in (0..).zip(blobs) {
            let region = face_region(level, size, face, faces);
            fill_image(writer, blitter, id, StoredImage { region, internal, samples: state.samples, blob })?;
        }
    }
    Ok(())
}

pub fn fill_shared(writer: &mut Writer, blitter: &mut Blitter, call: &WglDXLockObjectsNV) -> Result<()> {
    let id = call.resource;
    let internal = call.internal_format.0;
    let faces = face_count(call.target.0);
    writer.save_texture(id)?;
    for (index, &blob) in (0..).zip(&call.images) {
        let shape = &writer.objects.textures.records.get(id)?.shape;
        require!(shape.samples == 0, Unsupported, "multisampled textures shared with Direct3D are not supported");
        let level = index / faces;
        let region = face_region(level, shape.level(level)?.size, index % faces, faces);
        fill_image(writer, blitter, id, StoredImage { region, internal, samples: 1, blob })?;
    }
    Ok(())
}

/// One of a mip's `faces`. With one face, that is the whole mip.
fn face_region(level: u32, [width, height, depth]: [u32; 3], face: u32, faces: u32) -> Region {
    Region { level, origin: [0, 0, face], size: [width, height, depth / faces] }
}

fn fill_image(writer: &mut Writer, blitter: &mut Blitter, id: ResourceId, image: StoredImage) -> Result<()> {
    let gl = &writer.env.gl;
    let bytes = writer.payloads.get(writer.env, image.blob)?;
    let texture = writer.objects.textures.records.edit(id)?;
    if texture.shape.is_refused {
        return Ok(());
    }
    texture.is_filled = true;

    let storage = texture.shape.level(image.region.level)?.texels;
    let stored = Transfer::matching(image.internal).map(Pixels::new).transpose()?;
    let texels = match stored {
        Some(stored) if gl.is_es => convert_for_es(stored, storage, &bytes)?,
        pixels => Texels { pixels, bytes: Cow::Borrowed(&bytes) },
    };
    if is_multisampled(texture.shape.target) {
        draw_samples(gl, blitter, texture, &image, &texels)
    } else {
        upload(gl, texture, image.region, texels.pixels, &texels.bytes)
    }
}

/// Each sample of each layer is stored as a flat image, and has to be drawn in.
fn draw_samples(gl: &Gl, blitter: &mut Blitter, texture: &Texture, image: &StoredImage, texels: &Texels) -> Result<()> {
    let [width, height, layers] = image.region.size;
    let storage = texture.shape.level(image.region.level)?.texels;
    let flat = Scratch::new(gl, Shape::flat(storage.unswizzled(), [width, height], 0))?;
    let whole = Region { size: [width, height, 1], ..image.region };
    let layout = texels.pixels.map_or(storage.format, |pixels| pixels.layout);
    let plane_bytes = image_bytes(layout, whole.size)?;
    let mut planes = texels.bytes.chunks(fit(plane_bytes.max(1))?);

    for layer in 0..layers {
        let target = RenderTarget::new(gl, texture, layer)?;
        target.clear();
        for sample in 0..image.samples.clamp(1, u32::BITS) {
            upload(gl, &flat, whole, texels.pixels, planes.next().unwrap_or_default())?;
            unsafe { gl.ext.glSampleMaski(0, 1 << sample) }?;
            gl.set_enabled(gl::SAMPLE_MASK, true);
            let drawn = blits_of(storage.format).try_for_each(|blit| blitter.blit(&target, &flat, 0, blit));
            gl.set_enabled(gl::SAMPLE_MASK, false);
            drawn?;
        }
    }
    Ok(())
}

/// The blits that between them copy every aspect of a format.
fn blits_of(format: Format) -> impl Iterator<Item = Blit> {
    let colour = format.has_colour().then_some(Blit::Colour);
    let depth = format.has_depth().then_some(Blit::Depth);
    let stencil = format.has_stencil().then_some(Blit::Stencil);
    [colour, depth, stencil].into_iter().flatten()
}

/// ES converts nothing on upload, and an unsized format's texels are stored in one type whatever they were made with.
fn convert_for_es(stored: Pixels, storage: TexelFormat, bytes: &[u8]) -> Result<Texels<'_>> {
    let unchanged = Texels { pixels: Some(stored), bytes: Cow::Borrowed(bytes) };
    let Some(wanted) = storage.transfer() else { return Ok(unchanged) };
    let converted = |data_type, bytes| {
        let pixels = Pixels::new(Transfer { data_type, ..wanted })?;
        Ok(Texels { pixels: Some(pixels), bytes: Cow::Owned(bytes) })
    };
    match (stored.data_type, wanted.data_type) {
        (gl::UNSIGNED_BYTE, gl::HALF_FLOAT | gl::FLOAT) => converted(gl::FLOAT, bytes_to_floats(bytes)),
        (gl::FLOAT_32_UNSIGNED_INT_24_8_REV, gl::UNSIGNED_INT_24_8) => {
            converted(gl::UNSIGNED_INT_24_8, to_depth24_stencil8(stored.layout, bytes))
        }
        _ => Ok(unchanged),
    }
}

fn bytes_to_floats(bytes: &[u8]) -> Vec<u8> {
    bytes.iter().flat_map(|&byte| (f32::from(byte) / 255.0).to_ne_bytes()).collect()
}

fn to_depth24_stencil8(layout: Format, bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    for texel in bytes.chunks_exact(layout.block_bytes() as usize) {
        let mut word = 0;
        for (channel, value) in layout.values(texel) {
            word |= match channel {
                Channel::Stencil => value.as_f64() as u32,
                _ => ((value.as_f64().clamp(0.0, 1.0) * DEPTH24_ONE).round() as u32) << 8,
            };
        }
        packed.extend(word.to_ne_bytes());
    }
    packed
}

/// A driver may hand out storage with anything in it, and two runs would differ.
///
/// This is as good as the driver allows: the call is an extension, and some formats cannot be cleared.
pub fn clear_unfilled_textures(gl: &Gl, textures: &Textures) {
    for texture in textures.records.all().filter(|texture| !texture.is_filled && texture.backing == Backing::Own) {
        let name = texture.name.0.get();
        for (&index, level) in &texture.shape.levels {
            let Some(Transfer { format, data_type }) = level.texels.transfer() else { continue };
            let index = index.cast_signed();
            let [width, height, depth] = texture.shape.to_arguments(level.size);
            let zeros = ptr::null();
            unsafe { gl.ext.glClearTexSubImage(name, index, 0, 0, 0, width, height, depth, format, data_type, zeros) }
                .ok();
        }
    }
    gl.ext.take_error();
}
