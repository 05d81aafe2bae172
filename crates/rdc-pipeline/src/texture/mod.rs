//! Textures: how they are stored, and how shaders read and write them.

use std::sync::Arc;

use rdc_core::{
    contents::{Aspect, Dimension, ImageIndex, Swizzle, TextureKind},
    format::Format,
    state::Sampling,
};

use crate::{Backing, Descriptor, Lanes, Mask, Result, Storage};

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

/// One aspect of a texture: an image for each mip, layer or slice, and sample.
#[derive(Clone, Debug)]
pub struct Plane {
    /// For depth, that of the aspect alone.
    pub format: Format,
}

/// Tight rows of texels or blocks.
#[derive(Clone, Debug)]
pub struct Image {
    pub width: u32,
    pub height: u32,
}

impl Image {
    pub fn bytes(&self) -> &[u8] {
        todo!()
    }
}

impl Plane {
    pub fn image(&self, index: ImageIndex) -> Option<&Arc<Image>> {
        todo!()
    }

    /// The bytes of each sample of some layers, layer by layer. Those that are shared are copied first.
    pub fn layers_mut(&mut self, mip: u32, layers: std::ops::Range<u32>) -> Vec<&mut [u8]> {
        todo!()
    }
}

impl Texture {
    /// All zeros, which take no memory until they are written.
    pub fn new(shape: Shape) -> Result<Self> {
        todo!()
    }

    /// Takes an image in `shape.format`, with all its planes or aspects, as a capture holds it.
    pub fn set_image(&mut self, index: ImageIndex, bytes: Vec<u8>) -> Result<()> {
        todo!()
    }

    /// The plane of an aspect. [`Aspect::All`] is the colour if there is any, else the depth, else the stencil.
    pub fn plane(&self, aspect: Aspect) -> Option<&Plane> {
        todo!()
    }

    /// Every image, to tell which are shared and what they weigh.
    pub fn images(&self) -> Box<dyn Iterator<Item = &Arc<Image>> + '_> {
        todo!()
    }

    /// An image for people, in the texture's format or its aspect's. With `resolves`, the samples are combined.
    pub fn read_back(
        &self,
        index: ImageIndex,
        aspect: Aspect,
        resolves: bool,
    ) -> Result<rdc_views::texture::Surface<'static>> {
        todo!()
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
    pub mips: std::ops::Range<u32>,
    pub layers: std::ops::Range<u32>,
    pub swizzle: Swizzle,
    /// Counted from the texture's largest mip.
    pub min_lod: f32,
}

/// The operands of [`rdc_shader::ir::Sample`]. Implicit levels are worked out from the quads of `coordinates`.
pub struct Lookup<'a> {
    pub dimension: Dimension,
    pub coordinates: [&'a Lanes; 3],
    pub layer: &'a Lanes,
    pub level: Level<'a>,
    pub offset: Option<[&'a Lanes; 3]>,
    pub reference: Option<&'a Lanes>,
    pub min_lod: Option<&'a Lanes>,
    pub gather: Option<u8>,
    /// A bit for each result that is used. The others can be left as they are.
    pub channels: u8,
}

pub enum Level<'a> {
    Implicit,
    Bias(&'a Lanes),
    Explicit(&'a Lanes),
    Gradients { across: [&'a Lanes; 3], down: [&'a Lanes; 3] },
}

/// The operands of [`rdc_shader::ir::Texel`].
pub struct Texels<'a> {
    pub coordinates: [&'a Lanes; 3],
    pub mip: &'a Lanes,
    pub sample: &'a Lanes,
}

/// Each works on a texture or a texel buffer. Lanes outside `mask` can hold anything, and can get anything.
impl Descriptor {
    pub fn sample(&self, sampling: &Sampling, lookup: &Lookup, mask: Mask, storage: &Storage, out: &mut [Lanes; 4]) {
        todo!()
    }

    pub fn level_of_detail(&self, sampling: &Sampling, lookup: &Lookup, storage: &Storage) -> [Lanes; 2] {
        todo!()
    }

    pub fn fetch(&self, texels: &Texels, mask: Mask, storage: &Storage, out: &mut [Lanes; 4]) {
        todo!()
    }

    pub fn store(&self, texels: &Texels, values: [&Lanes; 4], mask: Mask, storage: &mut Storage) {
        todo!()
    }

    /// The bytes of one lane's texel, for an atomic operation. Empty if it is out of range.
    pub fn texel_mut<'a>(&self, texels: &Texels, lane: usize, storage: &'a mut Storage) -> &'a mut [u8] {
        todo!()
    }

    /// As [`rdc_shader::ir::Expression::TextureSize`] gives it.
    pub fn size(&self, mip: u32, storage: &Storage) -> [u32; 6] {
        todo!()
    }
}

/// Turns the texels or vertex attributes of a plain format into a shader's words, and back.
#[derive(Clone, Debug)]
pub struct Codec {
    pub format: Format,
}

impl Codec {
    /// It is cheap.
    pub fn new(format: Format) -> Result<Self> {
        todo!()
    }

    /// Reads each lane at its offset in bytes. sRGB becomes linear, missing channels are 0, 0, 0 and 1, and a texel that
    /// is out of range has zeros in those that it has. 64-bit channels are narrowed.
    pub fn decode(&self, bytes: &[u8], offsets: &Lanes, mask: Mask, out: &mut [Lanes; 4]) {
        todo!()
    }

    /// Writes each lane of `mask`, in order, at its offset. Red is bit 0 of `write_mask`.
    pub fn encode(&self, values: [&Lanes; 4], write_mask: u8, offsets: &Lanes, mask: Mask, bytes: &mut [u8]) {
        todo!()
    }
}

/// The nearest depth that a format holds.
#[inline(always)]
pub fn round_depth(depth: f32, format: Format) -> f32 {
    todo!()
}
