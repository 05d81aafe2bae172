//! The class of each pixel, and the pictures that are made of those.

use rdc_protocol::explain::{Class, Overlay};

use crate::prelude::*;

pub struct Classes {
    pub overlay: Overlay,
    /// A byte for each pixel.
    data: Vec<u8>,
}

impl Classes {
    pub fn new(overlay: Overlay, data: Vec<u8>) -> Result<Self> {
        let is_whole = !data.is_empty() && data.len() as u64 == u64::from(overlay.width) * u64::from(overlay.height);
        is_whole.then_some(Self { overlay, data }).ok_or_else(|| "the overlay's data does not suit its size".into())
    }

    pub fn is_empty(&self) -> bool {
        self.overlay.legend.iter().all(|class| class.pixels == 0)
    }

    /// Whether it leaves the picture as it is.
    pub fn is_blank(&self) -> bool {
        self.is_empty() && self.overlay.veil[3] == 0
    }

    pub fn at(&self, Pixel { x, y }: Pixel) -> Option<&Class> {
        let class = self.rows().nth(y as usize)?.get(x as usize)?;
        self.overlay.legend.get(usize::from(*class).checked_sub(1)?)
    }

    /// Each square of `block` × `block` has its greatest class, so no thin line and no lone NaN is lost.
    pub fn picture(&self, block: u32) -> Picture {
        let [width, height] = [self.overlay.width, self.overlay.height].map(|side| side.div_ceil(block));
        let palette: [_; 256] = std::array::from_fn(|class| self.overlay.colour(class as u8));
        let (block, row_length) = (block as usize, self.overlay.width as usize);
        let mut colours = Vec::with_capacity(width as usize * height as usize);
        for band in self.data.chunks(row_length.saturating_mul(block)) {
            let mut greatest = band[..row_length].to_vec();
            for row in band.chunks(row_length).skip(1) {
                greatest.iter_mut().zip(row).for_each(|(greatest, &class)| *greatest = class.max(*greatest));
            }
            let classes = greatest.chunks(block).map(|square| square.iter().copied().max().unwrap_or(0));
            colours.extend(classes.map(|class| palette[usize::from(class)]));
        }
        Picture { width, height, rgba: colours.into_flattened().into() }
    }

    pub fn laid_over(&self, picture: &Picture) -> Picture {
        let mut picture = picture.clone();
        self.overlay.lay_over(&self.data, &mut picture.rgba);
        picture
    }

    fn rows(&self) -> impl Iterator<Item = &[u8]> {
        self.data.chunks(self.overlay.width as usize)
    }
}
