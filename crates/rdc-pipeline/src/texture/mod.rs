//! Textures: how they are stored, and how shaders read and write them.
//!
//! A [`Texture`] has a [`Plane`] for each aspect, and a plane has an [`Image`] for each mip, layer and sample. Images are
//! shared until they are written. Every read by a shader goes the same way: coordinates become offsets, one 32-bit word
//! is gathered for each, and a [`Codec`] takes the channels from those words. Only the gather is not vectorised.

mod access;
mod codec;
mod depth;
mod image;
mod limits;
mod plane;
mod sampler;
mod source;
#[cfg(test)]
mod tests;
mod tiles;
pub(crate) mod vector;

use std::{ops::Range, sync::Arc};

use rdc_core::{
    contents::{Aspect, Dimension, Swizzle, TextureKind},
    format::{Channel, Format, Layout},
};

pub(crate) use self::depth::round_quad_to_steps;
pub(crate) use self::tiles::{decoded_format, expand_pairs};
pub use self::{
    access::Texels,
    codec::Codec,
    depth::{depth_steps, round_depth, round_to_steps},
    image::Image,
    plane::Plane,
    sampler::{Level, Look, Lookup, Minification, Tap},
};
use crate::{Backing, Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub kind: TextureKind,
    pub format: Format,
    /// The depth and stencil that a GL window has beside its colour.
    pub window_depth: Option<Format>,
    /// Of the largest mip.
    pub size: [u32; 3],
    pub mips: u32,
    /// Each face of a cube is one.
    pub layers: u32,
    pub samples: u32,
}

impl Shape {
    /// The width, the height, and the number of layers or slices.
    pub fn extent(&self, mip: u32) -> [u32; 3] {
        let [width, height, depth] = self.size.map(|side| side_at(side, mip));
        [width, height, depth.saturating_mul(self.layers)]
    }

    fn check(&self) -> Result<()> {
        let within = |what, count: u64, limit: u64| match count {
            0 => Err(Error::Invalid(format!("a texture has no {what}"))),
            _ if count > limit => Err(Error::TooLarge { what, limit }),
            _ => Ok(()),
        };
        for side in self.size {
            within("texels along a side", side.into(), limits::SIDE.into())?;
        }
        within("mips", self.mips.into(), (limits::SIDE.ilog2() + 1).into())?;
        let [width, height, layers] = self.extent(0);
        let images = u64::from(layers) * u64::from(self.samples);
        within("images in a mip", images, limits::IMAGES_IN_MIP)?;
        within("texels in an image", u64::from(width) * u64::from(height), limits::TEXELS)?;
        let bytes = self.format.image_bytes(width, height, 1).unwrap_or(u64::MAX);
        within("bytes in an image", bytes, limits::IMAGE_BYTES)?;
        within("bytes of texels", bytes * images, limits::TEXTURE_BYTES)
    }
}

fn side_at(side: u32, mip: u32) -> u32 {
    side.checked_shr(mip).unwrap_or(0).max(1)
}

/// A clone shares its images until one of the two writes them.
#[derive(Clone, Debug)]
pub struct Texture {
    pub shape: Shape,
    /// Its colour, or each plane of a video format.
    pub colour: Vec<Plane>,
    /// Stored as 32-bit floats, each rounded to what the plane's format can hold.
    pub depth: Option<Plane>,
    /// Stored as bytes.
    pub stencil: Option<Plane>,
}

/// One of a texture's planes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Colour(usize),
    Depth,
    Stencil,
}

impl Texture {
    /// All zeros, which take no memory until they are written.
    pub fn new(shape: Shape) -> Result<Self> {
        shape.check()?;
        let colours = shape.format.planes().filter(|_| shape.format.has_colour());
        let depth_stencil = shape.window_depth.unwrap_or(shape.format);
        let whole = |format| Plane::new(&shape, format, [1, 1]);
        Ok(Self {
            shape,
            colour: colours.map(|plane| Plane::new(&shape, plane.format, plane.subsampling)).collect(),
            depth: depth_stencil.depth_aspect().map(depth::typed).map(whole),
            stencil: depth_stencil.stencil_aspect().map(whole),
        })
    }

    /// The plane of an aspect. [`Aspect::All`] is the colour if there is any, else the depth, else the stencil.
    pub fn plane(&self, aspect: Aspect) -> Option<&Plane> {
        self.part(self.viewed_part(aspect, None))
    }

    /// Every image, to tell which are shared and what they weigh.
    pub fn images(&self) -> Box<dyn Iterator<Item = &Arc<Image>> + '_> {
        Box::new(self.colour.iter().chain(&self.depth).chain(&self.stencil).flat_map(Plane::images))
    }

    /// The plane that a view reads. D3D chooses by the view's format: stencil is green, and chroma has two channels.
    pub(crate) fn viewed_part(&self, aspect: Aspect, format: Option<Format>) -> Part {
        let has_green = || format.is_some_and(|it| matches!(it.layout, Layout::Plain(_)) && it.has(Channel::Green));
        match aspect {
            Aspect::Plane(plane) if !self.colour.is_empty() => Part::Colour(plane.into()),
            Aspect::Stencil | Aspect::Plane(1) => Part::Stencil,
            Aspect::Depth => Part::Depth,
            _ if !self.colour.is_empty() => Part::Colour(usize::from(self.colour.len() == 2 && has_green())),
            _ if self.depth.is_none() || self.stencil.is_some() && has_green() => Part::Stencil,
            _ => Part::Depth,
        }
    }

    /// The planes that a transfer of an aspect covers.
    pub(crate) fn parts(&self, aspect: Aspect) -> Vec<Part> {
        let mut parts = match aspect {
            Aspect::All if self.colour.is_empty() => vec![Part::Depth, Part::Stencil],
            Aspect::All => (0..self.colour.len()).map(Part::Colour).collect(),
            _ => vec![self.viewed_part(aspect, None)],
        };
        parts.retain(|&part| self.part(part).is_some());
        parts
    }

    pub(crate) fn part(&self, part: Part) -> Option<&Plane> {
        match part {
            Part::Colour(plane) => self.colour.get(plane),
            Part::Depth => self.depth.as_ref(),
            Part::Stencil => self.stencil.as_ref(),
        }
    }

    pub(crate) fn part_mut(&mut self, part: Part) -> Option<&mut Plane> {
        match part {
            Part::Colour(plane) => self.colour.get_mut(plane),
            Part::Depth => self.depth.as_mut(),
            Part::Stencil => self.stencil.as_mut(),
        }
    }
}

/// What a shader sees of a texture.
#[derive(Clone, Debug)]
pub struct TextureView {
    pub backing: Backing<Texture>,
    /// `None` for the texture's own. D3D reads depth as `R32_FLOAT` or `R24X8`, and stencil in green.
    pub format: Option<Format>,
    pub aspect: Aspect,
    /// `None` for the texture's own.
    pub dimension: Option<Dimension>,
    /// Each range can reach past the texture.
    pub mips: Range<u32>,
    pub layers: Range<u32>,
    pub swizzle: Swizzle,
    /// Counted from the texture's largest mip.
    pub min_lod: f32,
}
