//! A framebuffer's images, cut into bands of rows that threads can hold at once.

use std::ops::Range;

use rdc_core::{contents::ImageIndex, format::Format};

use super::{Attachment, Framebuffer, bins::BAND_ROWS, limits, shape::Region};
use crate::{
    Error, Result, lanes_of,
    texture::{Plane, Texture},
};

/// An attachment, and what its texture says of it.
#[derive(Clone)]
pub struct Target {
    pub attachment: Attachment,
    pub format: Format,
    pub width: usize,
    pub height: usize,
    pub samples: usize,
    /// Those that the texture has.
    layers: u32,
}

pub struct Targets {
    pub colour: Vec<Option<Target>>,
    pub depth: Option<Target>,
    pub stencil: Option<Target>,
    /// The pixels that all of them have.
    pub region: Region,
    /// How many all of them have.
    pub layers: u32,
    /// The most that any has.
    pub samples: u32,
    pub has_foreign_depths: bool,
}

/// What some draws do to the targets. An image is only copied from a snapshot that shares it if they write it.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    /// A bit for each target that is written or read.
    pub colours: u8,
    pub writes_depth: bool,
    pub writes_stencil: bool,
    pub layers: u32,
}

/// Some rows of every image. Each target's are by layer, and then by sample.
#[derive(Default)]
pub struct Band<'a> {
    pub index: usize,
    pub colour: [Vec<&'a mut [u8]>; limits::COLOUR_TARGETS],
    pub depth: Vec<Rows<'a>>,
    pub stencil: Vec<Rows<'a>>,
}

pub enum Rows<'a> {
    Read(&'a [u8]),
    Written(&'a mut [u8]),
}

impl Needs {
    pub fn with(self, other: Self) -> Self {
        Self {
            colours: self.colours | other.colours,
            writes_depth: self.writes_depth || other.writes_depth,
            writes_stencil: self.writes_stencil || other.writes_stencil,
            layers: self.layers.max(other.layers),
        }
    }
}

impl Rows<'_> {
    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Read(bytes) => bytes,
            Self::Written(bytes) => bytes,
        }
    }
}

impl Band<'_> {
    #[inline(always)]
    pub fn first_row(&self) -> usize {
        self.index * BAND_ROWS
    }
}

impl Target {
    fn new(attachment: &Attachment, texture: &Texture, plane: &Plane) -> Result<Self> {
        let image = |layer| plane.image(ImageIndex { mip: attachment.mip, layer, sample: 0 });
        let Some(first) = image(attachment.layers.start) else {
            return Err(Error::Invalid("a target's mip or layer is not in its texture".into()));
        };
        let format = if plane.format.has_colour() { plane.format_under(attachment.format)? } else { plane.format };
        Ok(Self {
            attachment: attachment.clone(),
            format,
            width: first.width as usize,
            height: first.height as usize,
            samples: texture.shape.samples.max(1) as usize,
            layers: attachment.layers.clone().take_while(|&layer| image(layer).is_some()).count().max(1) as u32,
        })
    }

    fn first_layers(&self, count: u32) -> Range<u32> {
        self.attachment.layers.start..self.attachment.layers.start + count.min(self.layers)
    }

    /// The bytes of one band of one image.
    fn band_bytes(&self, texel_bytes: usize) -> usize {
        (BAND_ROWS * self.width * texel_bytes).max(1)
    }

    /// Hands the rows of a depth or stencil target to the bands.
    fn deal<'a>(
        &self,
        plane: &'a mut Plane,
        texel_bytes: usize,
        layers: u32,
        writes: bool,
        mut give: impl FnMut(usize, Rows<'a>),
    ) {
        let mip = self.attachment.mip;
        let size = self.band_bytes(texel_bytes);
        if writes {
            for image in plane.layers_mut(mip, self.first_layers(layers)) {
                image.chunks_mut(size).enumerate().for_each(|(band, rows)| give(band, Rows::Written(rows)));
            }
            return;
        }
        let plane = &*plane;
        for layer in self.first_layers(layers) {
            for image in (0..self.samples as u32).filter_map(|sample| plane.image(ImageIndex { mip, layer, sample })) {
                image.bytes().chunks(size).enumerate().for_each(|(band, rows)| give(band, Rows::Read(rows)));
            }
        }
    }
}

impl Targets {
    pub fn new(framebuffer: &Framebuffer) -> Result<Self> {
        // A texture that lacks the aspect is as no target.
        let target = |attachment: &Option<Attachment>, plane: fn(&Texture, u8) -> Option<&Plane>| {
            let attachment = attachment.as_ref()?;
            let texture = framebuffer.textures.get(attachment.texture)?;
            Some(Target::new(attachment, texture, plane(texture, attachment.plane)?))
        };
        let colour =
            |attachment| target(attachment, |texture, plane| texture.colour.get(usize::from(plane))).transpose();
        if framebuffer.colour.iter().skip(limits::COLOUR_TARGETS).any(Option::is_some) {
            return Err(Error::TooLarge { what: "colour targets", limit: limits::COLOUR_TARGETS as u64 });
        }
        let colour: Vec<_> =
            framebuffer.colour.iter().take(limits::COLOUR_TARGETS).map(colour).collect::<Result<_>>()?;
        let depth = target(&framebuffer.depth, |texture, _| texture.depth.as_ref()).transpose()?;
        let stencil = target(&framebuffer.stencil, |texture, _| texture.stencil.as_ref()).transpose()?;

        let all = || colour.iter().chain([&depth, &stencil]).flatten();
        let side = |side: fn(&Target) -> usize| all().map(side).min().unwrap_or(limits::TARGET_SIDE as usize);
        let size = [side(|target| target.width), side(|target| target.height)];
        if size.iter().any(|&side| side > limits::TARGET_SIDE as usize) {
            return Err(Error::TooLarge { what: "pixels along its targets", limit: limits::TARGET_SIDE.into() });
        }
        let region = Region { start: [0, 0], end: size.map(|side| side as i32) };
        let layers = all().map(|target| target.layers).min().unwrap_or(1);
        let samples = all().map(|target| target.samples as u32).max().unwrap_or(1);
        Ok(Self { colour, depth, stencil, region, layers, samples, has_foreign_depths: framebuffer.has_foreign_depths })
    }

    pub fn open<'a>(&self, framebuffer: &'a mut Framebuffer, needs: Needs) -> Vec<Band<'a>> {
        let count = (self.region.end[1] as usize).div_ceil(BAND_ROWS);
        let mut bands: Vec<_> = (0..count).map(|index| Band { index, ..Band::default() }).collect();
        for (index, Texture { colour, depth, stencil, .. }) in framebuffer.textures.iter_mut().enumerate() {
            let is_here = |target: &&Target| target.attachment.texture == index;
            if let Some((target, plane)) = self.depth.as_ref().filter(is_here).zip(depth.as_mut()) {
                target.deal(plane, size_of::<f32>(), needs.layers, needs.writes_depth, |band, rows| {
                    bands.get_mut(band).into_iter().zip([rows]).for_each(|(band, rows)| band.depth.push(rows));
                });
            }
            if let Some((target, plane)) = self.stencil.as_ref().filter(is_here).zip(stencil.as_mut()) {
                target.deal(plane, size_of::<u8>(), needs.layers, needs.writes_stencil, |band, rows| {
                    bands.get_mut(band).into_iter().zip([rows]).for_each(|(band, rows)| band.stencil.push(rows));
                });
            }
            for (number, plane) in colour.iter_mut().enumerate() {
                let needed =
                    lanes_of(needs.colours.into()).filter_map(|slot| Some((slot, self.colour.get(slot)?.as_ref()?)));
                let here: Vec<_> =
                    needed.filter(|(_, it)| is_here(it) && usize::from(it.attachment.plane) == number).collect();
                let parts: Vec<_> =
                    here.iter().map(|(_, it)| (it.attachment.mip, it.first_layers(needs.layers))).collect();
                for ((slot, target), images) in here.into_iter().zip(plane.parts_mut(&parts)) {
                    let size = target.band_bytes(target.format.block_bytes() as usize);
                    for image in images {
                        bands
                            .iter_mut()
                            .zip(image.chunks_mut(size))
                            .for_each(|(band, rows)| band.colour[slot].push(rows));
                    }
                }
            }
        }
        bands
    }
}
