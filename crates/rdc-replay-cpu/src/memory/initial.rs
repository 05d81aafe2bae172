//! Reads what a buffer or texture holds at the frame's start.

use rdc_core::{
    Api, Capture,
    contents::{self, Aspect, Contents, ImageIndex, LinearRows},
    state::{ClearValue, Components, Packing, TexelBox},
};
use rdc_pipeline::{
    texture::{Shape, Texture},
    transfer,
};
use rdc_replay::{Result, fault, require};

use super::keys::Store;
use crate::{limits, pipeline_fault};

/// The most that the log of writes gives at once.
const READ_BYTES: u64 = 128 << 20;

pub fn bytes(capture: &Capture, contents: &Contents, store: &Store) -> Result<Vec<u8>> {
    let size = store.range.end - store.range.start;
    let (id, start) = store.buffer.map_or((store.owner, store.range.start), |buffer| (buffer, 0));
    let limit = limits::STORE_BYTES;
    require!(size <= limit, Unsupported, "buffer {id} has {size} bytes, and the cpu device holds at most {limit}");
    let mut bytes = Vec::new();
    for from in (start..start + size).step_by(READ_BYTES as usize) {
        let range = from..from.saturating_add(READ_BYTES).min(start + size);
        let read = contents.last_known_bytes(capture, id, range, 0);
        let piece = read.map_err(|error| fault!(Invalid, "buffer {id}: {error}"))?;
        if bytes.is_empty() {
            bytes = piece;
        } else {
            bytes.extend(piece);
        }
    }
    bytes.resize(size as usize, 0);
    Ok(bytes)
}

/// A texture of zeros.
pub fn blank_texture(api: Api, declared: &contents::Texture) -> Result<Texture> {
    let contents::Texture { id, kind, window_depth, layers, samples, .. } = *declared;
    let unknown = || fault!(Unsupported, "texture {id} has the format {}, which is not known", declared.format_name);
    let format = declared.stored_format().ok_or_else(unknown)?;
    let size = declared.size(0);
    // A GL texture can gain mips during the frame.
    let can_grow = api == Api::Gl && samples == 1 && !declared.is_back_buffer;
    let mips = if can_grow { full_mips(size) } else { declared.mips };
    Texture::new(Shape { kind, format, window_depth, size, mips, layers, samples })
        .map_err(|error| pipeline_fault(error).about(format_args!("texture {id}")))
}

pub fn texture(capture: &Capture, contents: &Contents, declared: &contents::Texture) -> Result<Texture> {
    let mut texture = blank_texture(capture.api(), declared)?;
    if !declared.has_contents() {
        if capture.api() == Api::Gl && declared.is_back_buffer {
            clear_window(declared, &mut texture)?;
        }
        if let Some(rows) = contents.linear_rows(declared.id) {
            upload_rows(capture, contents, declared, rows, &mut texture)?;
        }
        return Ok(texture);
    }
    for mip in 0..declared.mips.min(texture.shape.mips) {
        for layer in 0..declared.slices(mip) {
            for sample in 0..declared.samples {
                let index = ImageIndex { mip, layer, sample };
                if let Some(image) = declared.image(capture, index)? {
                    texture.set_image(index, image.bytes).map_err(pipeline_fault)?;
                }
            }
        }
    }
    Ok(texture)
}

/// A program that cleared its depth before the frame must not lose every draw. The GL device starts a window the same.
fn clear_window(declared: &contents::Texture, texture: &mut Texture) -> Result<()> {
    let whole = TexelBox {
        resource: declared.id,
        format: None,
        aspect: Aspect::All,
        mip: 0,
        origin: [0; 3],
        size: [u32::MAX; 3],
    };
    let black = ClearValue::Colour { value: Components::Float([0.0, 0.0, 0.0, 1.0]), write_mask: 0xF };
    [black, ClearValue::Depth(1.0)]
        .into_iter()
        .try_for_each(|value| transfer::clear(texture, &whole, value))
        .map_err(pipeline_fault)
}

/// A linear image that only the CPU wrote has its texels in the saved contents of its memory.
fn upload_rows(
    capture: &Capture,
    contents: &Contents,
    declared: &contents::Texture,
    rows: LinearRows,
    texture: &mut Texture,
) -> Result<()> {
    let slice_pitch = rows.pitch.saturating_mul(declared.height.into());
    let read = contents.last_known_bytes(capture, rows.memory, rows.offset..rows.offset.saturating_add(slice_pitch), 0);
    let bytes = read.map_err(|error| fault!(Invalid, "texture {}: {error}", declared.id))?;
    let packing = Packing { format: texture.shape.format, row_pitch: rows.pitch, slice_pitch };
    let size = [declared.width, declared.height, 1];
    let target = TexelBox { resource: declared.id, format: None, aspect: Aspect::All, mip: 0, origin: [0; 3], size };
    transfer::upload(&bytes, packing, texture, &target).map_err(pipeline_fault)
}

/// The mips down to one texel.
pub fn full_mips(size: [u32; 3]) -> u32 {
    size.into_iter().fold(1, u32::max).ilog2() + 1
}
