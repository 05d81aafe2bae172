//! The images that make up a texture's file.

use std::io;

use rdc_core::{
    contents::{ImageIndex, Texture, TextureKind},
    format::Format,
};
use rdc_protocol::{Aspect, Subresource};
use serde::{Deserialize, Serialize};

use super::{Encoding, Options};
use crate::inventory::check_blanks;

/// In one file. The largest array of any API has 2,048 layers of 15 mips.
const MOST_IMAGES: u64 = 1 << 16;

/// Every mip, layer and sample of a texture, and where they come from.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Whole {
    pub texture: Texture,
    pub is_replayed: bool,
    /// That of the images, unless replay gives them in a wider one. `None` if it is not known.
    pub format: Option<Format>,
    /// What is read of each image. Replay gives depth and stencil apart.
    pub aspects: Vec<Aspect>,
    /// How many of its bytes the capture lacks.
    blank_bytes: u64,
}

impl Whole {
    /// As the capture holds it.
    pub fn stored(texture: &Texture) -> Self {
        let held = texture.stored().iter().fold(0_u64, |sum, blob| sum.saturating_add(blob.size));
        Self {
            texture: texture.clone(),
            is_replayed: false,
            format: texture.stored_format(),
            aspects: vec![Aspect::Colour],
            blank_bytes: texture.bytes().unwrap_or(u64::MAX).saturating_sub(held),
        }
    }

    /// As replay gives it. `aspect` chooses between a GL window's colour and its depth and stencil, which share an ID.
    pub fn replayed(texture: &Texture, aspect: Aspect) -> Self {
        let format = texture.window_depth.filter(|_| aspect != Aspect::Colour).or(texture.stored_format());
        let aspects = match format.map(|format| (format.has_depth(), format.has_stencil())) {
            Some((true, true)) => vec![Aspect::Depth, Aspect::Stencil],
            Some((true, false)) => vec![Aspect::Depth],
            Some((false, true)) => vec![Aspect::Stencil],
            _ => vec![Aspect::Colour],
        };
        Self { texture: texture.clone(), is_replayed: true, format, aspects, blank_bytes: 0 }
    }

    /// Fails if a small capture claims a texture that would fill the memory or the disk.
    pub fn check_size(&self) -> io::Result<()> {
        self.known_format()?;
        check_blanks(self.blank_bytes, &[])?;
        match self.image_count() {
            ..=MOST_IMAGES => Ok(()),
            count => Err(io::Error::other(format!("it has {count} images, and the limit is {MOST_IMAGES}"))),
        }
    }

    /// How a file will hold it, as far as that is known before any image is read.
    pub fn expected_encoding(&self, options: Options) -> io::Result<Encoding> {
        Encoding::choose(self, self.known_format()?, options)
    }

    pub fn image_count(&self) -> u64 {
        let slices = (0..self.texture.mips).map(|mip| u64::from(self.texture.slices(mip)));
        slices.sum::<u64>() * u64::from(self.texture.samples)
    }

    /// Every image, from the largest mip down.
    pub fn indices(&self) -> impl Iterator<Item = ImageIndex> {
        (0..self.texture.mips).flat_map(|mip| self.indices_of(mip))
    }

    /// What has to be read for a file.
    pub fn reads(&self) -> impl Iterator<Item = Subresource> {
        self.indices().flat_map(move |index| self.aspects.iter().map(move |&aspect| self.subresource(index, aspect)))
    }

    pub fn subresource(&self, ImageIndex { mip, layer, sample }: ImageIndex, aspect: Aspect) -> Subresource {
        let sample = (self.texture.samples > 1).then_some(sample);
        Subresource { resource: self.texture.id, mip, layer, sample, aspect }
    }

    /// Whether its first row is the lowest. A cube's faces have their top row first on every API.
    pub fn is_bottom_up(&self) -> bool {
        self.texture.is_bottom_up && !matches!(self.kind(), TextureKind::D1 | TextureKind::Cube)
    }

    /// The images of one mip: by layer or slice, and then by sample.
    pub(super) fn indices_of(&self, mip: u32) -> impl Iterator<Item = ImageIndex> + use<> {
        let samples = self.texture.samples;
        let of_layer = move |layer| (0..samples).map(move |sample| ImageIndex { mip, layer, sample });
        (0..self.texture.slices(mip)).flat_map(of_layer)
    }

    /// Vulkan lets a cube's image have layers to spare. A file holds such a one as an array.
    pub(super) fn kind(&self) -> TextureKind {
        match self.texture.kind {
            TextureKind::Cube if !self.texture.layers.is_multiple_of(6) => TextureKind::D2,
            kind => kind,
        }
    }

    /// The layers of a DDS or KTX2 file, in which each face and each sample is one.
    pub(super) fn layers(&self) -> u32 {
        self.texture.layers.saturating_mul(self.texture.samples)
    }

    pub(super) fn known_format(&self) -> io::Result<Format> {
        self.format.ok_or_else(|| io::Error::other(format!("the format {} is not known", self.texture.format_name)))
    }
}

/// The place of an image in the capture, which holds samples and not their resolve.
pub fn index_of(image: Subresource) -> ImageIndex {
    ImageIndex { mip: image.mip, layer: image.layer, sample: image.sample.unwrap_or(0) }
}
