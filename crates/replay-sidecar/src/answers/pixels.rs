//! A pixel's exact value, and the statistics of a region.

use anyhow::{Result, ensure};
use rdc_core::format::{Channel, Value};
use rdc_protocol::{Subresource, Texels, explain::Number};
use rdc_session::Session;
use rdc_views::texture::{self, Region, Surface, Survey, file::from_replay};
use serde::Serialize;

/// One image of a texture, as replay has read it.
pub struct Image {
    pub about: About,
    /// It is not compressed.
    pub surface: Surface<'static>,
    is_video: bool,
}

#[derive(Clone, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct About {
    pub image: Subresource,
    /// The format that replay read it in.
    pub format: String,
    pub width: u32,
    pub height: u32,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PixelValue {
    #[serde(flatten)]
    pub about: About,
    /// From the top left of the upright picture.
    pub pixel: [u32; 2],
    pub channels: Vec<ChannelValue>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ChannelValue {
    pub name: String,
    /// As a shader reads it, before any sRGB decoding.
    pub value: Number,
    /// The integer that stands for a normalised value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stored: Option<i64>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RegionStatistics {
    #[serde(flatten)]
    pub about: About,
    pub region: Region,
    pub channels: Vec<ChannelStatistics>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ChannelStatistics {
    pub name: String,
    /// Like `max` and `mean`, it is of the finite values, and null if there are none.
    pub min: Option<Extreme>,
    pub max: Option<Extreme>,
    pub mean: Option<f64>,
    pub nans: u64,
    pub infinities: u64,
    /// The first pixel, in reading order, that is NaN or infinite.
    pub first_non_finite: Option<[u32; 2]>,
}

/// A value, and the first pixel in reading order that has it.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Extreme {
    pub value: Number,
    pub pixel: [u32; 2],
}

impl Image {
    /// Takes replay's reply to [`Command::Texture`](rdc_protocol::Command::Texture).
    pub fn replayed(session: &Session, texels: Texels, bytes: Vec<u8>) -> Result<Self> {
        let texture = session.initial_contents().texture(texels.of.resource).cloned().unwrap_or_default();
        let mut surface = from_replay(&texture, texels, bytes)?;
        let Texels { of: image, width, height, .. } = texels;
        let about = About { image, format: surface.format.to_string(), width, height };
        if surface.format.is_compressed() {
            let plain = surface.decompressed()?;
            surface = Surface { bytes: plain.bytes.into_owned().into(), ..plain };
        }
        Ok(Self { about, surface, is_video: texture.ycbcr.is_some() })
    }

    pub fn pixel(&self, pixel @ [x, y]: [u32; 2]) -> Result<PixelValue> {
        let About { width, height, .. } = self.about;
        ensure!(x < width && y < height, "there is no pixel {x},{y}: the image is {width} × {height}");
        let channel = |(channel, value): (Channel, Value)| ChannelValue {
            name: self.name(channel),
            value: value.into(),
            stored: if let Value::Normalised { stored, .. } = value { Some(stored) } else { None },
        };
        let channels = self.surface.texel(x, y)?.into_iter().map(channel).collect();
        Ok(PixelValue { about: self.about.clone(), pixel, channels })
    }

    /// With no region, those of the whole image.
    pub fn statistics(&self, region: Option<Region>) -> Result<RegionStatistics> {
        let About { width, height, .. } = self.about;
        let region = region.unwrap_or(Region { x: 0, y: 0, width, height });
        ensure!(region.width > 0 && region.height > 0, "the region has no pixels: its width or its height is 0");
        let is_inside =
            region.width <= width.saturating_sub(region.x) && region.height <= height.saturating_sub(region.y);
        ensure!(is_inside, "the region reaches outside the image, which is {width} × {height}");

        let extreme = |texture::Extreme { value, pixel }| Extreme { value: value.into(), pixel };
        let channel = |survey: Survey| ChannelStatistics {
            name: self.name(survey.channel),
            min: survey.min.map(extreme),
            max: survey.max.map(extreme),
            mean: survey.mean,
            nans: survey.nans,
            infinities: survey.infinities,
            first_non_finite: survey.first_non_finite,
        };
        let channels = self.surface.survey(region)?.into_iter().map(channel).collect();
        Ok(RegionStatistics { about: self.about.clone(), region, channels })
    }

    fn name(&self, channel: Channel) -> String {
        match channel {
            Channel::Green if self.is_video => "Y".into(),
            Channel::Blue if self.is_video => "Cb".into(),
            Channel::Red if self.is_video => "Cr".into(),
            _ => channel.letter().into(),
        }
    }
}
