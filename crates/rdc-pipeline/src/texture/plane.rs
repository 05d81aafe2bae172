//! The images of one aspect of a texture.

use std::{ops::Range, sync::Arc};

use rdc_core::{
    contents::ImageIndex,
    format::{Format, Layout, Numeric},
};

use super::{Codec, Image, Shape, tiles};
use crate::{Error, Result};

/// One aspect of a texture: an image for each mip, layer or slice, and sample.
#[derive(Clone, Debug)]
pub struct Plane {
    /// For depth, that of the aspect alone.
    pub format: Format,
    /// How many of the texture's texels, across and down, share each of its own.
    pub(crate) subsampling: [u32; 2],
    /// For its texels as they are stored, or as its blocks are decoded.
    pub(super) codec: Result<Codec>,
    pub(super) samples: u32,
    /// By mip, then by layer and sample.
    pub(super) mips: Vec<Vec<Arc<Image>>>,
}

impl Plane {
    pub(super) fn new(shape: &Shape, format: Format, subsampling: [u32; 2]) -> Self {
        let stored = stored_format(format);
        let mip = |mip| {
            let [width, height, layers] = shape.extent(mip);
            let size = [width.div_ceil(subsampling[0]), height.div_ceil(subsampling[1])];
            let zeros = Arc::new(Image::zeros(size, stored));
            vec![zeros; (layers * shape.samples) as usize]
        };
        let codec = tiles::decoded_format(stored).and_then(Codec::new);
        Self { format, subsampling, codec, samples: shape.samples, mips: (0..shape.mips).map(mip).collect() }
    }

    pub fn image(&self, index: ImageIndex) -> Option<&Arc<Image>> {
        self.mips.get(index.mip as usize)?.get(self.place(index)?)
    }

    /// `None` outside the image, and where texels have no bytes of their own.
    pub(crate) fn texel(&self, index: ImageIndex, [x, y]: [u32; 2]) -> Option<&[u8]> {
        let image = self.image(index).filter(|image| x < image.width && y < image.height)?;
        let format = Some(self.stored_format()).filter(|format| format.block_size() == [1, 1])?;
        let size = format.block_bytes() as usize;
        image.bytes().get((y as usize * image.width as usize + x as usize) * size..)?.get(..size)
    }

    /// The bytes of each sample of some layers, layer by layer. Those that are shared are copied first.
    pub fn layers_mut(&mut self, mip: u32, layers: Range<u32>) -> Vec<&mut [u8]> {
        let [first, end] = [layers.start, layers.end].map(|layer| layer.saturating_mul(self.samples) as usize);
        let images = self.mips.get_mut(mip as usize).into_iter().flatten();
        images.take(end).skip(first).map(|image| Arc::make_mut(image).bytes_mut()).collect()
    }

    /// As [`layers_mut`](Self::layers_mut), for several mips and their layers. An image goes to the first that names it.
    pub(crate) fn parts_mut(&mut self, parts: &[(u32, Range<u32>)]) -> Vec<Vec<&mut [u8]>> {
        let mut found: Vec<_> = parts.iter().map(|_| Vec::new()).collect();
        let mips = (0..).zip(&mut self.mips).filter(|(mip, _)| parts.iter().any(|(named, _)| named == mip));
        for (mip, images) in mips {
            for (layer, samples) in (0..).zip(images.chunks_mut(self.samples as usize)) {
                if let Some(part) = parts.iter().position(|(named, layers)| *named == mip && layers.contains(&layer)) {
                    found[part].extend(samples.iter_mut().map(|image| Arc::make_mut(image).bytes_mut()));
                }
            }
        }
        found
    }

    /// That of its images' bytes.
    pub(crate) fn stored_format(&self) -> Format {
        stored_format(self.format)
    }

    /// The format in which a view or a transfer sees its bytes. Only a colour can be seen as another.
    pub(crate) fn format_under(&self, view: Option<Format>) -> Result<Format> {
        let is_planar = |format: Format| matches!(format.layout, Layout::Planar { .. });
        match view.filter(|&view| self.format.has_colour() && view.has_colour() && !is_planar(view)) {
            None => Ok(self.stored_format()),
            Some(view) if view.block_bytes() == self.format.block_bytes() => Ok(view),
            Some(view) => Err(Error::Invalid(format!("a texture of {} cannot be viewed as {view}", self.format))),
        }
    }

    pub(super) fn images(&self) -> impl Iterator<Item = &Arc<Image>> {
        self.mips.iter().flatten()
    }

    /// Empty if there is no such image. One that is shared is copied first, unless it is all to be overwritten.
    pub(crate) fn bytes_mut(&mut self, index: ImageIndex, overwrites_all: bool) -> &mut [u8] {
        let Some(image) = self.image_mut(index) else { return &mut [] };
        if overwrites_all && Arc::get_mut(image).is_none() {
            *image = Arc::new(image.filled(&[]));
        }
        Arc::make_mut(image).bytes_mut()
    }

    /// What is put there must have the same size.
    pub(crate) fn image_mut(&mut self, index: ImageIndex) -> Option<&mut Arc<Image>> {
        let place = self.place(index)?;
        self.mips.get_mut(index.mip as usize)?.get_mut(place)
    }

    fn place(&self, index: ImageIndex) -> Option<usize> {
        let first = index.layer.checked_mul(self.samples).filter(|_| index.sample < self.samples)?;
        Some(first.checked_add(index.sample)? as usize)
    }
}

fn stored_format(format: Format) -> Format {
    let Layout::Plain(_) = format.layout else { return format };
    if format.has_depth() { const { Format::plain("D32", Numeric::Float) } } else { format }
}
