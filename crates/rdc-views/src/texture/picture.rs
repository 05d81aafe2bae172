//! Turns texels into the 8-bit RGBA that people look at.

use rdc_core::format::{Channel, Format, Numeric, Value};
use serde::{Deserialize, Serialize};

use super::{
    Error, Surface,
    texels::{Levels, Sampler},
};

/// How to show a surface. The default is as stored.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Display {
    /// Red, green, blue and alpha; for a depth format, depth and stencil. One on its own is shown in grey.
    pub channels: [bool; 4],
    /// The values that become black and white. The default is 0 to 1, and 0 to 255 for integers.
    pub range: Option<[f64; 2]>,
    /// The values are linear light, so encode them as sRGB.
    pub gamma: bool,
    /// Shrinks the picture until neither side is longer.
    pub fit: Option<u32>,
}

impl Default for Display {
    fn default() -> Self {
        Self { channels: [true; 4], range: None, gamma: false, fit: None }
    }
}

/// Upright 8-bit RGBA with straight alpha.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Picture {
    pub width: u32,
    pub height: u32,
    pub rgba: Vec<u8>,
}

impl Picture {
    pub fn to_png(&self) -> Result<Vec<u8>, Error> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width, self.height);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::Fastest);
        let written = encoder.write_header().and_then(|mut writer| {
            writer.write_image_data(&self.rgba)?;
            writer.finish()
        });
        written.map_err(|error| Error::Png(error.to_string())).map(|()| file)
    }
}

impl Display {
    /// What to show at first. Alpha is seldom coverage and often 0, and a lone channel reads best in grey.
    pub fn first_channels(format: Format) -> [bool; 4] {
        let has_more = format.has(Channel::Green) || format.has(Channel::Blue);
        match [Channel::Red, Channel::Depth, Channel::Alpha].map(|channel| format.has(channel)) {
            [true, ..] | [_, true, _] if !has_more => [true, false, false, false],
            [.., true] if !has_more && !format.has(Channel::Luminance) => [false, false, false, true],
            _ => [true, true, true, false],
        }
    }

    /// What red, green, blue and alpha show.
    fn sources<'a>(&self, samplers: &'a [Sampler<'a>]) -> [Option<&'a Sampler<'a>>; 4] {
        use Channel::*;
        let wanted = |slot: usize, channels: &[Channel]| {
            samplers.iter().find(|sampler| self.channels[slot] && channels.contains(&sampler.channel))
        };
        let grey = |source| [source, source, source, None];
        if let Some(source) = wanted(0, &[Depth]).or(wanted(1, &[Stencil])) {
            return grey(Some(source));
        }
        let [red, green, blue] =
            [(0, Red), (1, Green), (2, Blue)].map(|(slot, own)| wanted(slot, &[own, Luminance, Intensity]));
        let alpha = wanted(3, &[Alpha, Intensity]);
        match self.channels.iter().filter(|&&is_on| is_on).count() {
            1 => grey(red.or(green).or(blue).or(alpha)),
            _ => [red, green, blue, alpha],
        }
    }

    /// What red, green and blue show, each source once.
    pub(super) fn colour_sources<'a>(&self, samplers: &'a [Sampler<'a>]) -> Vec<&'a Sampler<'a>> {
        let mut colours: Vec<_> = self.sources(samplers).into_iter().take(3).flatten().collect();
        colours.dedup_by_key(|source| source.channel);
        colours
    }

    fn level(&self, value: f64, [black, white]: [f64; 2]) -> f64 {
        let level = ((value - black) / (white - black)).clamp(0.0, 1.0);
        match level {
            _ if level.is_nan() => 0.0,
            _ if !self.gamma => level,
            ..=0.003_130_8 => 12.92 * level,
            _ => 1.055 * level.powf(1.0 / 2.4) - 0.055,
        }
    }
}

impl Surface<'_> {
    pub fn picture(&self, display: &Display) -> Result<Picture, Error> {
        let samplers = self.samplers()?;
        let longest = self.width.max(self.height);
        let fit = display.fit.unwrap_or(longest).clamp(1, longest);
        let [width, height] = [self.width, self.height].map(|side| rescale(side, longest, fit).max(1));
        let mut rgba = vec![255; 4 * width as usize * height as usize];
        if fit == longest && self.copy_bytes(display, &mut rgba) {
            return Ok(Picture { width, height, rgba });
        }
        // A smaller picture averages a few texels of each box, so that its cost does not grow with the surface.
        let taps = (longest / fit).min(3);
        let sources = display.sources(&samplers);
        let channels = sources.map(|source| source.map(|source| source.channel));
        for (slot, source) in sources.into_iter().enumerate() {
            // Grey is worked out once.
            if matches!(slot, 1 | 2) && channels[slot] == channels[0] {
                rgba.chunks_mut(4).for_each(|pixel| pixel[slot] = pixel[0]);
                continue;
            }
            let stored = [0.0, if source.is_some_and(|source| self.is_integer(source)) { 255.0 } else { 1.0 }];
            let (display, range) =
                if slot == 3 { (&Display::default(), stored) } else { (display, display.range.unwrap_or(stored)) };
            let mut whole = source.filter(|_| fit == longest).map(|source| (source, Levels::default()));
            let level = |value: Value| (display.level(value.as_f64(), range) * 255.0 + 0.5) as u8;
            for (y, row) in (0..).zip(rgba.chunks_mut(4 * width as usize)) {
                if let Some((source, known)) = &mut whole
                    && source.fill_row(self.stored_row(y), row.as_chunks_mut().0, slot, known, &level).is_some()
                {
                    continue;
                }
                for (x, pixel) in (0..).zip(row.chunks_mut(4)) {
                    let Some(source) = source else {
                        pixel[slot] = if slot == 3 { 255 } else { 0 };
                        continue;
                    };
                    let levels = (0..taps * taps).filter_map(|tap| {
                        let x = rescale(x * taps + tap % taps, width * taps, self.width);
                        let y = rescale(y * taps + tap / taps, height * taps, self.height);
                        Some(display.level(source.at(x, self.stored_row(y))?.as_f64(), range))
                    });
                    pixel[slot] = (levels.sum::<f64>() * 255.0 / f64::from(taps * taps) + 0.5) as u8;
                }
            }
        }
        Ok(Picture { width, height, rgba })
    }

    /// The lowest and highest finite values that `display` shows as colour.
    pub fn extremes(&self, display: &Display) -> Result<Option<[f64; 2]>, Error> {
        let samplers = self.samplers()?;
        let [mut low, mut high] = [f64::INFINITY, f64::NEG_INFINITY];
        for source in display.colour_sources(&samplers) {
            let values = (0..self.height).flat_map(|row| (0..self.width).filter_map(move |x| source.at(x, row)));
            for value in values.map(|value| value.as_f64()).filter(|value| value.is_finite()) {
                [low, high] = [low.min(value), high.max(value)];
            }
        }
        Ok((low <= high).then_some([low, high]))
    }

    pub(super) fn is_integer(&self, source: &Sampler) -> bool {
        source.channel == Channel::Stencil || self.format.is_integer()
    }

    /// The fast path, for 8-bit RGBA and BGRA as stored. False if this is another case.
    fn copy_bytes(&self, display: &Display, rgba: &mut [u8]) -> bool {
        let is_bgra = self.format.layout == const { Format::plain("B8G8R8A8", Numeric::Unorm).layout };
        let is_unchanged = matches!(self.format.numeric, Numeric::Unorm | Numeric::Srgb | Numeric::Typeless)
            && (display.channels[..3] == [true; 3] && display.range.is_none() && !display.gamma);
        if !is_unchanged || !(is_bgra || self.format.layout == Format::RGBA8.layout) {
            return false;
        }
        let pitch = 4 * self.width as usize;
        let opaque = if display.channels[3] { 0 } else { 0xFF00_0000 };
        for (y, row) in (0..).zip(rgba.chunks_mut(pitch)) {
            row.copy_from_slice(&self.bytes[self.stored_row(y) as usize * pitch..][..pitch]);
            if is_bgra || opaque != 0 {
                for pixel in row.as_chunks_mut().0 {
                    let word = u32::from_le_bytes(*pixel) | opaque;
                    *pixel = if is_bgra { word.swap_bytes().rotate_right(8) } else { word }.to_le_bytes();
                }
            }
        }
        true
    }
}

/// `position`, which is out of `from`, out of `to`.
fn rescale(position: u32, from: u32, to: u32) -> u32 {
    if from == to { position } else { (u64::from(position) * u64::from(to) / u64::from(from)) as u32 }
}
