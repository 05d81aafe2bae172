//! The unit of coverage and of the depth and stencil tests: four pixels of each of two rows, which is two quads.

use super::targets::Rows;

pub const TILE_WIDTH: usize = 4;
pub const TILE_PIXELS: usize = 2 * TILE_WIDTH;

/// A bit for each pixel of a tile, row by row.
pub type TileMask = u32;

/// Its first pixel, with the row counted in its band.
#[derive(Clone, Copy)]
pub struct Tile {
    pub column: usize,
    pub row: usize,
}

#[inline(always)]
pub fn per_pixel<T: Copy + Default>(mut value: impl FnMut(usize) -> T) -> [T; TILE_PIXELS] {
    let mut values = [T::default(); TILE_PIXELS];
    for (pixel, place) in values.iter_mut().enumerate() {
        *place = value(pixel);
    }
    values
}

#[inline(always)]
pub fn mask_where(is_set: impl Fn(usize) -> bool) -> TileMask {
    (0..TILE_PIXELS).fold(0, |mask, pixel| mask | if is_set(pixel) { 1 << pixel } else { 0 })
}

/// The four bits of a tile's first or second quad.
#[inline(always)]
pub fn quad_of(mask: TileMask, quad: usize) -> u32 {
    let mask = mask >> (2 * quad);
    mask & 0b11 | mask >> 2 & 0b1100
}

/// The inverse of [`quad_of`].
#[inline(always)]
pub fn tile_of(mask: u32, quad: usize) -> TileMask {
    (mask & 0b11 | (mask & 0b1100) << 2) << (2 * quad)
}

impl Tile {
    /// `None` for a pixel past the end of its row.
    fn texel(self, pixel: usize, width: usize) -> Option<usize> {
        let column = self.column + pixel % TILE_WIDTH;
        (column < width).then_some((self.row + pixel / TILE_WIDTH) * width + column)
    }

    /// Texels of `N` bytes. Those outside the image are zeros.
    #[inline(always)]
    pub fn load<const N: usize>(self, rows: &Rows, width: usize) -> [[u8; N]; TILE_PIXELS] {
        let texels = match rows {
            Rows::Read(bytes) => bytes.as_chunks::<N>().0,
            Rows::Written(bytes) => bytes.as_chunks::<N>().0,
        };
        let start = self.row * width + self.column;
        match texels.get(start..start + width + TILE_WIDTH) {
            Some(both) if self.column + TILE_WIDTH <= width => {
                let mut tile = [[0; N]; TILE_PIXELS];
                tile[..TILE_WIDTH].copy_from_slice(&both[..TILE_WIDTH]);
                tile[TILE_WIDTH..].copy_from_slice(&both[width..]);
                tile
            }
            _ => self.load_edge(texels, width),
        }
    }

    #[inline(always)]
    pub fn store<const N: usize>(self, tile: [[u8; N]; TILE_PIXELS], rows: &mut Rows, width: usize) {
        let Rows::Written(bytes) = rows else { return };
        let texels = bytes.as_chunks_mut::<N>().0;
        let start = self.row * width + self.column;
        match texels.get_mut(start..start + width + TILE_WIDTH) {
            Some(both) if self.column + TILE_WIDTH <= width => {
                both[..TILE_WIDTH].copy_from_slice(&tile[..TILE_WIDTH]);
                both[width..].copy_from_slice(&tile[TILE_WIDTH..]);
            }
            _ => self.store_edge(tile, texels, width),
        }
    }

    #[cold]
    fn load_edge<const N: usize>(self, texels: &[[u8; N]], width: usize) -> [[u8; N]; TILE_PIXELS] {
        std::array::from_fn(|pixel| self.texel(pixel, width).and_then(|at| texels.get(at)).copied().unwrap_or([0; N]))
    }

    #[cold]
    fn store_edge<const N: usize>(self, tile: [[u8; N]; TILE_PIXELS], texels: &mut [[u8; N]], width: usize) {
        for (pixel, value) in tile.into_iter().enumerate() {
            if let Some(texel) = self.texel(pixel, width).and_then(|at| texels.get_mut(at)) {
                *texel = value;
            }
        }
    }
}
