//! Two replayed targets as pictures, and the picture of their difference.

use rdc_core::{format::Format, frame::Eid};
use rdc_protocol::{Aspect, Texels};

use crate::texture::{Display, Picture, Surface};

/// A target as replay gave it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TargetImage {
    /// The first capture (0) or the second (1).
    pub side: usize,
    /// The event after which it was read.
    pub eid: Eid,
    pub texels: Texels,
    pub bytes: Vec<u8>,
}

/// Two targets in one range, so that equal values look the same.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Developed {
    pub pictures: [Picture; 2],
    /// It also marks differences that are too small to see. `None` if the sizes differ.
    pub difference: Option<Picture>,
    /// The values that are black and white, unless those are the format's own.
    pub range: Option<[f64; 2]>,
}

impl TargetImage {
    pub fn new(side: usize, eid: Eid, texels: Texels, bytes: Vec<u8>) -> Self {
        Self { side, eid, texels, bytes }
    }

    pub fn surface(&self) -> Result<Surface<'_>, String> {
        let Texels { format, width, height, is_bottom_up, .. } = self.texels;
        let format = Format::from_vulkan(format).ok_or("the picture's format is not known")?;
        Ok(Surface { format, width, height, bytes: self.bytes[..].into(), is_bottom_up })
    }

    /// As a window shows it, with no alpha.
    pub fn as_presented(&self) -> Result<Picture, String> {
        self.picture(&Display { channels: [true, true, true, false], ..Display::default() })
    }

    fn picture(&self, display: &Display) -> Result<Picture, String> {
        self.surface()?.picture(display).map_err(|cause| cause.to_string())
    }

    /// The bytes of a pixel. `index` counts along the rows from the top.
    fn texel_bytes(&self, index: usize) -> Option<&[u8]> {
        let [width, height] = [self.texels.width, self.texels.height].map(|side| side as usize);
        let size = self.bytes.len().checked_div(width * height)?;
        let row = if self.texels.is_bottom_up { height.checked_sub(1 + index / width)? } else { index / width };
        self.bytes.get((row * width + index % width) * size..)?.get(..size)
    }
}

impl Developed {
    pub fn of([a, b]: &[TargetImage; 2]) -> Result<Self, String> {
        let format = b.surface()?.format;
        let mut display = Display { channels: Display::first_channels(format), ..Display::default() };
        let extremes = |image: &TargetImage| image.surface().ok()?.extremes(&display).ok()?;
        let both = [a, b].into_iter().filter_map(extremes).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let is_plain_colour = b.texels.of.aspect == Aspect::Colour && !format.is_integer();
        display.range = both.filter(|&[low, high]| low < high && (!is_plain_colour || low < 0.0 || high > 1.0));

        let pictures = [a.picture(&display)?, b.picture(&display)?];
        let difference = if a.texels.format == b.texels.format {
            marked(&pictures, |index| a.texel_bytes(index) != b.texel_bytes(index))
        } else {
            difference(&pictures)
        };
        Ok(Self { pictures, difference: difference.map(|it| it.picture), range: display.range })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The second picture in grey, with the pixels that differ in magenta.
    pub picture: Picture,
    pub differing_pixels: usize,
}

impl Difference {
    /// Of the pixels in which some channel differs by more than `tolerance` levels. `None` if the sizes differ.
    pub fn beyond(tolerance: u8, pictures: &[Picture; 2]) -> Option<Self> {
        let [a, b] = pictures.each_ref().map(|picture| picture.rgba.as_chunks::<4>().0);
        marked(pictures, |index| a[index].iter().zip(b[index]).any(|(a, b)| a.abs_diff(b) > tolerance))
    }
}

/// `None` if the sizes differ.
pub(super) fn difference(pictures: &[Picture; 2]) -> Option<Difference> {
    Difference::beyond(0, pictures)
}

fn marked([a, b]: &[Picture; 2], differs: impl Fn(usize) -> bool) -> Option<Difference> {
    if (a.width, a.height) != (b.width, b.height) {
        return None;
    }
    let mut differing_pixels = 0;
    let pixel = |(index, rgba): (usize, &[u8; 4])| {
        if differs(index) {
            differing_pixels += 1;
            return [255, 0, 255, 255];
        }
        let grey = (rgba[..3].iter().map(|&channel| u16::from(channel)).sum::<u16>() / 8) as u8;
        [grey, grey, grey, 255]
    };
    let rgba = b.rgba.as_chunks().0.iter().enumerate().flat_map(pixel).collect();
    Some(Difference { picture: Picture { width: b.width, height: b.height, rgba }, differing_pixels })
}

#[cfg(test)]
mod tests {
    use rdc_protocol::Subresource;

    use super::*;

    #[test]
    fn depths_share_a_range_and_the_least_difference_is_marked() {
        const D16_UNORM: u32 = 124;
        let image = |side, rows: [u16; 3]| {
            let of = Subresource { aspect: Aspect::Depth, ..Subresource::default() };
            let texels = Texels { of, format: D16_UNORM, width: 1, height: 3, is_bottom_up: true };
            TargetImage { side, eid: 1, texels, bytes: rows.map(u16::to_le_bytes).concat() }
        };
        let found = Developed::of(&[image(0, [60_000, 60_000, 65_535]), image(1, [60_001, 60_000, 65_535])]).unwrap();
        let black = [0, 0, 0, 255];
        assert_eq!(found.pictures.map(|it| it.rgba), [(); 2].map(|()| [[255; 4], black, black].concat()));
        assert_eq!(found.difference.unwrap().rgba[4..], [black, [255, 0, 255, 255]].concat());
    }
}
