//! One 2D image of a plane.

use std::sync::OnceLock;

use rdc_core::format::{Format, Numeric};

use super::tiles::Tiles;

/// Tight rows of texels or blocks.
#[derive(Debug)]
pub struct Image {
    pub width: u32,
    pub height: u32,
    length: usize,
    /// What every texel holds until `bytes` is made. Empty for zeros.
    pattern: Vec<u8>,
    bytes: OnceLock<Vec<u8>>,
    /// What samplers have decoded of its blocks: as unsigned, and as signed.
    tiles: [OnceLock<Tiles>; 2],
}

impl Clone for Image {
    fn clone(&self) -> Self {
        Self { bytes: self.bytes.clone(), ..self.filled(&self.pattern) }
    }
}

impl Image {
    pub(super) fn zeros([width, height]: [u32; 2], format: Format) -> Self {
        let length = format.row_bytes(width) as usize * format.rows(height) as usize;
        Self { width, height, length, pattern: Vec::new(), bytes: OnceLock::new(), tiles: Default::default() }
    }

    /// An image of the same size, whose every texel is `pattern`.
    pub(crate) fn filled(&self, pattern: &[u8]) -> Self {
        let pattern = if pattern.iter().all(|&byte| byte == 0) { Vec::new() } else { pattern.to_vec() };
        Self { pattern, bytes: OnceLock::new(), tiles: Default::default(), ..*self }
    }

    /// An image of the same size. `None` if there are too few bytes.
    pub(crate) fn with_bytes(&self, mut bytes: Vec<u8>) -> Option<Self> {
        bytes.truncate(self.length);
        (bytes.len() == self.length).then(|| Self { bytes: bytes.into(), ..self.filled(&[]) })
    }

    /// An image that is new, or has only been cleared, gets its memory now.
    pub fn bytes(&self) -> &[u8] {
        self.bytes.get_or_init(|| match self.pattern.len() {
            0 => vec![0; self.length],
            texel_bytes => self.pattern.repeat(self.length / texel_bytes),
        })
    }

    /// The bytes of memory that it takes now.
    pub fn weight(&self) -> usize {
        let decoded: usize = self.tiles.iter().filter_map(OnceLock::get).map(Tiles::weight).sum();
        self.bytes.get().map_or(0, Vec::len) + decoded
    }

    /// Empty for zeros that were never written.
    #[inline]
    pub(super) fn written_bytes(&self) -> &[u8] {
        match self.bytes.get() {
            Some(bytes) => bytes,
            None if self.pattern.is_empty() => &[],
            None => self.bytes(),
        }
    }

    pub(super) fn bytes_mut(&mut self) -> &mut [u8] {
        self.bytes();
        self.tiles = Default::default();
        self.bytes.get_mut().map_or(&mut [], Vec::as_mut_slice)
    }

    /// `format` has the image's own blocks.
    #[inline]
    pub(super) fn tiles(&self, format: Format) -> &Tiles {
        let is_signed = matches!(format.numeric, Numeric::Snorm | Numeric::Float);
        self.tiles[usize::from(is_signed)].get_or_init(|| Tiles::new(self, format))
    }
}
