//! The unpack state, which says how the pixels of an upload lie in a buffer.

use alloc::collections::BTreeMap;

use crate::{
    api::gl::{GLRenderState, GLenum as Gl},
    format::Format,
};

/// The values of `glPixelStorei` that uploads obey.
#[derive(Clone, Debug, Default)]
pub struct Unpack(BTreeMap<Gl, i32>);

/// What an upload reads of its buffer, in bytes from the call's offset. A value that overflows saturates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Footprint {
    /// Where its first texel starts.
    pub start: u64,
    /// Where its last texel ends.
    pub end: u64,
    /// From one row of texels or blocks to the next.
    pub row_stride: u64,
    /// From one layer, face or slice to the next.
    pub image_stride: u64,
}

impl Unpack {
    /// That of a context's saved state.
    pub fn saved(state: &GLRenderState) -> Self {
        Self(BTreeMap::from([
            (Gl::GL_UNPACK_SWAP_BYTES, state.unpack_swap_bytes),
            (Gl::GL_UNPACK_ROW_LENGTH, state.unpack_row_length),
            (Gl::GL_UNPACK_IMAGE_HEIGHT, state.unpack_image_height),
            (Gl::GL_UNPACK_SKIP_PIXELS, state.unpack_skip_pixels),
            (Gl::GL_UNPACK_SKIP_ROWS, state.unpack_skip_rows),
            (Gl::GL_UNPACK_SKIP_IMAGES, state.unpack_skip_images),
            (Gl::GL_UNPACK_ALIGNMENT, state.unpack_alignment),
            (Gl::GL_UNPACK_COMPRESSED_BLOCK_WIDTH, state.unpack_compressed_block_width),
            (Gl::GL_UNPACK_COMPRESSED_BLOCK_HEIGHT, state.unpack_compressed_block_height),
            (Gl::GL_UNPACK_COMPRESSED_BLOCK_DEPTH, state.unpack_compressed_block_depth),
            (Gl::GL_UNPACK_COMPRESSED_BLOCK_SIZE, state.unpack_compressed_block_size),
        ]))
    }

    /// Ignores the names of pack state, as RenderDoc records no call that obeys it.
    pub fn set(&mut self, name: Gl, value: i32) {
        let is_unpack = (Gl::GL_UNPACK_SWAP_BYTES..=Gl::GL_UNPACK_ALIGNMENT).contains(&name)
            || (Gl::GL_UNPACK_COMPRESSED_BLOCK_WIDTH..=Gl::GL_UNPACK_COMPRESSED_BLOCK_SIZE).contains(&name)
            || matches!(name, Gl::GL_UNPACK_SKIP_IMAGES | Gl::GL_UNPACK_IMAGE_HEIGHT);
        if is_unpack {
            self.0.insert(name, value);
        }
    }

    /// The names whose values are not 0, with those values.
    pub fn changed(&self) -> impl Iterator<Item = (Gl, i32)> {
        self.0.iter().map(|(&name, &value)| (name, value)).filter(|&(_, value)| value != 0)
    }

    /// Whether the bytes of each component are in the opposite order.
    pub fn swaps_bytes(&self) -> bool {
        self.get(Gl::GL_UNPACK_SWAP_BYTES) != 0
    }

    /// A value that is unset or negative counts as 0.
    fn get(&self, name: Gl) -> u32 {
        self.0.get(&name).map_or(0, |&value| value.max(0).cast_unsigned())
    }

    /// The footprint of a box whose `size` is in the call's order of axes.
    pub fn footprint(&self, format: Format, [width, height, depth]: [u32; 3], is_3d: bool) -> Footprint {
        // Compressed blocks obey the state only along the axes whose block size the program has given.
        let on_axis = |block_side: Gl, name: Gl| {
            let is_given = self.get(Gl::GL_UNPACK_COMPRESSED_BLOCK_SIZE) > 0 && self.get(block_side) > 0;
            if is_given || !format.is_compressed() { self.get(name) } else { 0 }
        };
        let across = |name| on_axis(Gl::GL_UNPACK_COMPRESSED_BLOCK_WIDTH, name);
        let down = |name| on_axis(Gl::GL_UNPACK_COMPRESSED_BLOCK_HEIGHT, name);
        let deep = |name| if is_3d { on_axis(Gl::GL_UNPACK_COMPRESSED_BLOCK_DEPTH, name) } else { 0 };
        let or_own = |given: u32, own: u32| if given > 0 { given } else { own };

        // These are wide, so that no product overflows.
        let bytes = |texels| u128::from(format.row_bytes(texels));
        let rows = |texels| u128::from(format.rows(texels));
        let alignment = if format.is_compressed() { 1 } else { self.get(Gl::GL_UNPACK_ALIGNMENT).max(1) };
        let row_stride = bytes(or_own(across(Gl::GL_UNPACK_ROW_LENGTH), width)).next_multiple_of(alignment.into());
        let image_stride = row_stride * rows(or_own(down(Gl::GL_UNPACK_IMAGE_HEIGHT), height));
        let start = u128::from(deep(Gl::GL_UNPACK_SKIP_IMAGES)) * image_stride
            + rows(down(Gl::GL_UNPACK_SKIP_ROWS)) * row_stride
            + bytes(across(Gl::GL_UNPACK_SKIP_PIXELS));
        let last_row = u128::from(depth.saturating_sub(1)) * image_stride + rows(height).saturating_sub(1) * row_stride;

        let narrow = |value: u128| u64::try_from(value).unwrap_or(u64::MAX);
        Footprint {
            start: narrow(start),
            end: narrow(start + last_row + bytes(width)),
            row_stride: narrow(row_stride),
            image_stride: narrow(image_stride),
        }
    }
}
