//! From an image's bytes to exact texels, and to pictures.
//!
//! Only [`Surface::decompressed`], [`Surface::to_png`] and the writers in [`mod@file`] reach third-party codecs, so a
//! program that calls none does not link them. Everything else wants a surface that is not compressed.

mod codecs;
mod container;
mod eac;
mod exposure;
pub mod file;
mod picture;
mod survey;
#[cfg(test)]
mod tests;
mod texels;
mod video;

use std::borrow::Cow;

pub use container::{Container, TextureFile};
pub use picture::{Display, Picture};
use rdc_core::{
    Capture,
    contents::{Image, ImageIndex, Texture},
    format::Format,
};
use serde::{Deserialize, Serialize};
pub use survey::{Extreme, Region, Survey};

/// The most texels in one surface: 16384 x 16384.
pub const TEXELS: u64 = 1 << 28;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("an image of {width} x {height} texels cannot be shown: it must have from 1 to {TEXELS} texels")]
    Size { width: u32, height: u32 },
    #[error("the image has {found} bytes, and its format and size need {needed}")]
    TooFewBytes { found: u64, needed: u64 },
    #[error("there is no decoder for {0}")]
    Unsupported(Format),
    #[error("the {0} image has not been decompressed")]
    Compressed(Format),
    #[error("the decoder for {0} failed on the image's blocks")]
    Codec(Format),
    #[error("the PNG could not be made: {0}")]
    Png(String),
}

/// One 2D image, with tight rows. Planes follow one another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Surface<'a> {
    pub format: Format,
    pub width: u32,
    pub height: u32,
    pub bytes: Cow<'a, [u8]>,
    /// The first row is the picture's lowest, as in GL.
    pub is_bottom_up: bool,
}

impl Surface<'_> {
    /// An image at the frame's start, or `None` if the capture holds none of it.
    pub fn at_start(capture: &Capture, texture: &Texture, index: ImageIndex) -> rdc_core::Result<Option<Self>> {
        Ok(texture.image(capture, index)?.map(|image| Self::of(texture, image)))
    }

    pub fn of(texture: &Texture, Image { format, width, height, bytes, .. }: Image) -> Self {
        Self { format, width, height, bytes: bytes.into(), is_bottom_up: texture.is_bottom_up }
    }

    /// Upright RGBA with the stored values: 8-bit ones unchanged, no sRGB conversion, floats clamped, depth in grey.
    pub fn to_png(&self) -> Result<Vec<u8>, Error> {
        self.decompressed()?.picture(&Display::default())?.to_png()
    }

    /// The bytes that its format and size take, once they are known to be there.
    fn checked_bytes(&self) -> Result<&[u8], Error> {
        let (width, height) = (self.width, self.height);
        if !(1..=TEXELS).contains(&(u64::from(width) * u64::from(height))) {
            return Err(Error::Size { width, height });
        }
        let needed = self.format.image_bytes(width, height, 1).unwrap_or(u64::MAX);
        let bytes = usize::try_from(needed).ok().and_then(|needed| self.bytes.get(..needed));
        bytes.ok_or(Error::TooFewBytes { found: self.bytes.len() as u64, needed })
    }

    /// The stored row that is `y` from the picture's top.
    fn stored_row(&self, y: u32) -> u32 {
        if self.is_bottom_up { self.height - 1 - y } else { y }
    }
}
