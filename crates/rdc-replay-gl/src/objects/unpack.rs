//! The program's unpack state. The driver gets it only for uploads from a buffer: RenderDoc repacked the others.
//!
//! # Safety
//!
//! Uploads from our own memory rest on the driver's unpack state being tight, so [`Unpack::while_applied`] puts that
//! back, and is unsafe to call.

use std::collections::BTreeMap;

use glow::{self as gl, HasContext};

use crate::driver::{Gl, formats::Pixels};

/// The values by their `GL_UNPACK_*` names.
#[derive(Default)]
pub struct Unpack(BTreeMap<u32, i32>);

/// What an upload reads of its buffer, in bytes.
pub struct Footprint {
    pub size: u64,
    /// From one layer, face or slice to the next.
    pub image_stride: u64,
}

impl Unpack {
    /// Ignores the names of pack state, which replay has no use for.
    pub fn set(&mut self, name: u32, value: i32) {
        let is_unpack = matches!(
            name,
            gl::UNPACK_SWAP_BYTES..=gl::UNPACK_ALIGNMENT
                | gl::UNPACK_SKIP_IMAGES
                | gl::UNPACK_IMAGE_HEIGHT
                | gl::UNPACK_COMPRESSED_BLOCK_WIDTH..=gl::UNPACK_COMPRESSED_BLOCK_SIZE
        );
        if is_unpack {
            self.0.insert(name, value);
        }
    }

    pub fn reset(&mut self) {
        self.0.clear();
    }

    /// A value that is unset or negative counts as 0. It is wide, so that no product of them overflows.
    fn get(&self, name: u32) -> u128 {
        let value = self.0.get(&name).copied().unwrap_or(0);
        u128::try_from(value).unwrap_or(0)
    }

    pub fn footprint(&self, pixels: Pixels, [width, height, depth]: [u32; 3], is_3d: bool) -> Footprint {
        let get_or = |name, own: u32| if self.get(name) > 0 { self.get(name) } else { own.into() };
        let texel_bytes = u128::from(pixels.layout.block_bytes());
        let alignment = self.get(gl::UNPACK_ALIGNMENT).max(1);
        let row_stride = (get_or(gl::UNPACK_ROW_LENGTH, width) * texel_bytes).next_multiple_of(alignment);
        let image_stride = row_stride * get_or(gl::UNPACK_IMAGE_HEIGHT, height);

        let skipped_images = if is_3d { self.get(gl::UNPACK_SKIP_IMAGES) } else { 0 };
        let last_image = skipped_images + u128::from(depth.saturating_sub(1));
        let last_row = self.get(gl::UNPACK_SKIP_ROWS) + u128::from(height.saturating_sub(1));
        let row_end = self.get(gl::UNPACK_SKIP_PIXELS) + u128::from(width);
        let size = last_image * image_stride + last_row * row_stride + row_end * texel_bytes;
        Footprint {
            size: size.try_into().unwrap_or(u64::MAX),
            image_stride: image_stride.try_into().unwrap_or(u64::MAX),
        }
    }

    /// Runs `upload` with this state and `buffer` as the source of uploads.
    ///
    /// # Safety
    /// `upload` uploads only from offsets into the buffer.
    pub unsafe fn while_applied<T>(&self, gl: &Gl, buffer: gl::Buffer, upload: impl FnOnce() -> T) -> T {
        let changed = || self.0.iter().filter(|&(_, &value)| value != 0);
        unsafe { gl.bind_buffer(gl::PIXEL_UNPACK_BUFFER, Some(buffer)) };
        for (&name, &value) in changed() {
            unsafe { gl.pixel_store_i32(name, value) };
        }
        let outcome = upload();
        for (&name, _) in changed() {
            let tight = if name == gl::UNPACK_ALIGNMENT { 1 } else { 0 };
            unsafe { gl.pixel_store_i32(name, tight) };
        }
        unsafe { gl.bind_buffer(gl::PIXEL_UNPACK_BUFFER, None) };
        outcome
    }
}
