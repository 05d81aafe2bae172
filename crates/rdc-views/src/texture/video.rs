//! The true colours of video textures.

use rdc_core::{
    contents::{Conversion, Matrix, SwizzleSource, Ycbcr},
    format::{Channel, Format},
};

use super::{Error, Surface, texels::Sampler};

/// Narrow-range luma seldom overshoots further than this.
const NARROW_LUMA: std::ops::RangeInclusive<f64> = 12.0 / 255.0..=240.0 / 255.0;
/// More than one texel in this many, outside those bounds, means the full range.
const OVERSHOOTS: usize = 50;

impl Surface<'_> {
    /// The capture's conversion, or else BT.709 in the range that the luma fits.
    pub fn conversion(&self, ycbcr: Ycbcr) -> Result<Conversion, Error> {
        if let Some(stated) = ycbcr.stated {
            return Ok(stated);
        }
        let samplers = self.samplers()?;
        let texels = self.sample_places().map(|[x, row]| read(&samplers, ycbcr, x, row));
        // A decoder leaves its padding as zeros.
        let lumas: Vec<_> = texels.filter(|texel| texel[..3] != [0.0; 3]).map(|[_, luma, ..]| luma).collect();
        let outside = lumas.iter().filter(|luma| !NARROW_LUMA.contains(luma)).count();
        Ok(Conversion { matrix: Matrix::Bt709, is_full_range: outside * OVERSHOOTS > lumas.len() })
    }

    /// In RGB by its usual [`conversion`](Self::conversion), if `ycbcr` says that it holds video.
    pub fn in_true_colours(self, ycbcr: Option<Ycbcr>) -> Result<Self, Error> {
        let Some(ycbcr) = ycbcr else { return Ok(self) };
        self.to_rgb(ycbcr, self.conversion(ycbcr)?)
    }

    /// The image in 8-bit RGBA. Each texel takes the chroma of its own block.
    pub fn to_rgb(&self, ycbcr: Ycbcr, conversion: Conversion) -> Result<Surface<'static>, Error> {
        let samplers = self.samplers()?;
        let bits = samplers.first().map_or(8, Sampler::bits);
        let mut bytes = Vec::with_capacity(4 * self.width as usize * self.height as usize);
        for row in 0..self.height {
            for x in 0..self.width {
                let [cr, y, cb, alpha] = read(&samplers, ycbcr, x, row);
                let [red, green, blue] = conversion.to_rgb([cr, y, cb], bits);
                bytes.extend([red, green, blue, alpha].map(|value| (value * 255.0 + 0.5) as u8));
            }
        }
        Ok(Surface { format: Format::RGBA8, bytes: bytes.into(), ..*self })
    }
}

/// Cr, Y, Cb and alpha.
fn read(samplers: &[Sampler], ycbcr: Ycbcr, x: u32, row: u32) -> [f64; 4] {
    let stored = |channel, missing| {
        let sampler = samplers.iter().find(|sampler| sampler.channel == channel);
        sampler.and_then(|sampler| sampler.at(x, row)).map_or(missing, |value| value.as_f64())
    };
    ycbcr.swizzle.0.map(|source| match source {
        SwizzleSource::Red => stored(Channel::Red, 0.0),
        SwizzleSource::Green => stored(Channel::Green, 0.0),
        SwizzleSource::Blue => stored(Channel::Blue, 0.0),
        SwizzleSource::Alpha => stored(Channel::Alpha, 1.0),
        SwizzleSource::Zero => 0.0,
        SwizzleSource::One => 1.0,
    })
}
