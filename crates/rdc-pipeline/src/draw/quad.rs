//! Two columns of two rows: the unit of coverage, of the depth and stencil tests, and of derivatives.
//!
//! Its four pixels are explicit vectors, as the compiler does not reliably vectorise so few.

use wide::{bytemuck::cast, f32x4, i32x4};

use super::{bins::BAND_ROWS, targets::Rows};
use crate::Lanes;

/// A bit for each pixel of a quad, row by row.
pub type QuadMask = u32;

pub const WHOLE_QUAD: QuadMask = 0xF;

/// The covered samples of one shape in a quad.
#[derive(Clone, Copy, Debug)]
pub struct Quad {
    pub column: u16,
    pub row: u16,
    /// An index of its queue's shapes.
    pub shape: u32,
    /// A [`QuadMask`] for each sample.
    pub coverage: u64,
}

impl Quad {
    #[inline(always)]
    pub fn first_pixel(&self) -> [i32; 2] {
        [self.column.into(), self.row.into()]
    }

    /// Each pixel that is covered, with a bit for each of its samples that is.
    pub fn pixels(&self, samples: usize) -> impl Iterator<Item = ([u32; 2], u32)> {
        (0..4).filter_map(move |pixel: u32| {
            let bit = |sample: u32| ((self.coverage >> (4 * sample + pixel) & 1) as u32) << sample;
            let covered: u32 = (0..samples as u32).map(bit).sum();
            (covered != 0).then(|| ([u32::from(self.column) + pixel % 2, u32::from(self.row) + pixel / 2], covered))
        })
    }
}

/// Each pixel's, in a quad that starts at `first`.
#[inline(always)]
pub fn columns_from(first: i32) -> i32x4 {
    i32x4::splat(first) + i32x4::from_array([0, 1, 0, 1])
}

#[inline(always)]
pub fn rows_from(first: i32) -> i32x4 {
    i32x4::splat(first) + i32x4::from_array([0, 0, 1, 1])
}

/// `chosen` in the pixels of a mask, and `other` in the rest.
#[inline(always)]
pub fn choose(mask: QuadMask, chosen: f32x4, other: f32x4) -> f32x4 {
    let bits = i32x4::from_array([1, 2, 4, 8]);
    (i32x4::splat(mask.cast_signed()) & bits).simd_eq(bits).select(chosen, other)
}

impl Lanes {
    #[inline(always)]
    pub(super) fn quad(&self, index: usize) -> f32x4 {
        let quads = self.as_chunks::<4>().0;
        cast(quads[index % quads.len()])
    }

    #[inline(always)]
    pub(super) fn set_quad(&mut self, index: usize, words: [u32; 4]) {
        let quads = self.as_chunks_mut::<4>().0;
        quads[index % quads.len()] = words;
    }
}

/// Where a quad's two pairs of texels are in a band. `PAIR` is the bytes of each.
///
/// In an image of odd width, a pair can run on into the next row. Whoever stores it leaves that texel as it was loaded.
#[derive(Clone, Copy)]
pub struct Texels<const PAIR: usize>([usize; 2]);

impl<const PAIR: usize> Texels<PAIR> {
    #[inline(always)]
    pub fn new([column, row]: [i32; 2], width: usize) -> Self {
        let first = row as usize % BAND_ROWS * width + column as usize;
        Self([first * (PAIR / 2), (first + width) * (PAIR / 2)])
    }

    /// What is past the end of the band is zeros.
    #[inline(always)]
    pub fn load(self, rows: &Rows) -> [[u8; PAIR]; 2] {
        let bytes = rows.bytes();
        [load_pair(bytes, self.0[0]), load_pair(bytes, self.0[1])]
    }

    #[inline(always)]
    pub fn store(self, pairs: [[u8; PAIR]; 2], rows: &mut Rows) {
        if let Rows::Written(bytes) = rows {
            store_pair(pairs[0], bytes, self.0[0]);
            store_pair(pairs[1], bytes, self.0[1]);
        }
    }
}

#[inline(always)]
fn load_pair<const PAIR: usize>(bytes: &[u8], start: usize) -> [u8; PAIR] {
    #[cold]
    fn load_last<const PAIR: usize>(bytes: &[u8], start: usize) -> [u8; PAIR] {
        std::array::from_fn(|index| bytes.get(start + index).copied().unwrap_or(0))
    }
    match bytes.get(start..start + PAIR).and_then(<[u8]>::first_chunk) {
        Some(pair) => *pair,
        None => load_last(bytes, start),
    }
}

#[inline(always)]
fn store_pair<const PAIR: usize>(pair: [u8; PAIR], bytes: &mut [u8], start: usize) {
    #[cold]
    fn store_last<const PAIR: usize>(pair: [u8; PAIR], bytes: &mut [u8], start: usize) {
        bytes.iter_mut().skip(start).zip(pair).for_each(|(byte, value)| *byte = value);
    }
    match bytes.get_mut(start..start + PAIR).and_then(<[u8]>::first_chunk_mut) {
        Some(place) => *place = pair,
        None => store_last(pair, bytes, start),
    }
}
