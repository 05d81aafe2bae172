//! What a capture says of a video texture's colours.

use core::fmt;

use serde::{Deserialize, Serialize};

use super::Swizzle;

/// The texels are luma and chroma: Cr in red, Y in green and Cb in blue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Ycbcr {
    /// That of the first view to name a matrix. Only Vulkan has such views.
    pub stated: Option<Conversion>,
    /// Where that view's conversion takes Cr, Y, Cb and alpha from.
    pub swizzle: Swizzle,
}

/// How luma and chroma become red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Conversion {
    /// The weights of red, green and blue in luma.
    pub matrix: Matrix,
    /// Values use every code. In the narrow range, 8-bit luma runs from 16 to 235, and chroma from 16 to 240.
    pub is_full_range: bool,
}

/// An ITU-R recommendation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are the ITU's own")]
pub enum Matrix {
    Bt601,
    Bt709,
    Bt2020,
}

impl Ycbcr {
    /// DXGI's other formats with shared channels, `R8G8_B8G8` and `G8R8_G8B8`, hold red, green and blue.
    pub(super) fn of_dxgi(format: u32) -> Option<Self> {
        matches!(format, 100..=110 | 130..=132).then(Self::default)
    }

    /// The formats of `VK_KHR_sampler_ycbcr_conversion` and `VK_EXT_ycbcr_2plane_444_formats`, but for those of one plane's view.
    pub(super) fn of_vulkan(format: u32) -> Option<Self> {
        let is_plane = matches!(format, 1_000_156_007 | 1_000_156_008 | 1_000_156_017 | 1_000_156_018);
        let is_video = matches!(format, 1_000_156_000..=1_000_156_033 | 1_000_330_000..=1_000_330_003);
        (is_video && !is_plane).then(Self::default)
    }
}

impl Conversion {
    /// Every matrix, in both ranges.
    pub fn all() -> impl Iterator<Item = Self> {
        let ranges = |matrix| [false, true].map(|is_full_range| Self { matrix, is_full_range });
        [Matrix::Bt601, Matrix::Bt709, Matrix::Bt2020].into_iter().flat_map(ranges)
    }

    /// Cr, Y and Cb from normalised values of `bits` bits: luma from 0 to 1, and chroma from -0.5 to 0.5.
    pub fn expand_range([cr, y, cb]: [f64; 3], bits: u8, is_full_range: bool) -> [f64; 3] {
        let codes = f64::from(1_u32 << bits.clamp(8, 16));
        // One step of an 8-bit value, normalised.
        let step = codes / 256.0 / (codes - 1.0);
        let (luma, chroma_span) = match is_full_range {
            true => (y, 1.0),
            false => ((y - 16.0 * step) / (219.0 * step), 224.0 * step),
        };
        let [cr, cb] = [cr, cb].map(|chroma| (chroma - 128.0 * step) / chroma_span);
        [cr, luma, cb]
    }

    /// Red, green and blue from normalised values of `bits` bits. They can lie outside 0 to 1.
    pub fn to_rgb(self, stored: [f64; 3], bits: u8) -> [f64; 3] {
        let [cr, luma, cb] = Self::expand_range(stored, bits, self.is_full_range);
        let (red_weight, blue_weight) = match self.matrix {
            Matrix::Bt601 => (0.299, 0.114),
            Matrix::Bt709 => (0.2126, 0.0722),
            Matrix::Bt2020 => (0.2627, 0.0593),
        };
        let red = luma + 2.0 * (1.0 - red_weight) * cr;
        let blue = luma + 2.0 * (1.0 - blue_weight) * cb;
        let green = (luma - red_weight * red - blue_weight * blue) / (1.0 - red_weight - blue_weight);
        [red, green, blue]
    }
}

impl fmt::Display for Conversion {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let number = match self.matrix {
            Matrix::Bt601 => 601,
            Matrix::Bt709 => 709,
            Matrix::Bt2020 => 2020,
        };
        write!(out, "BT.{number}, {} range", if self.is_full_range { "full" } else { "narrow" })
    }
}
