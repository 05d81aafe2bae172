//! The part of a box that lies in a plane.

use std::ops::Range;

use rayon::prelude::*;
use rdc_core::{
    contents::{Aspect, ImageIndex},
    state::TexelBox,
};

use crate::{
    Error, Result,
    texture::{Part, Plane, Texture},
};

/// Less work than this is not worth another thread's time.
const TASK_BYTES: usize = 64 << 10;

/// Its first two axes count blocks, and its third counts layers or slices.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    pub mip: u32,
    pub origin: [u32; 3],
    pub size: [u32; 3],
    /// That of the whole mip.
    extent: [u32; 3],
    pub block_bytes: usize,
}

impl Region {
    pub fn new(texture: &Texture, plane: &Plane, of: &TexelBox) -> Result<Self> {
        let missing =
            || Error::Invalid(format!("it names mip {} of a texture that has {}", of.mip, texture.shape.mips));
        let image = plane.image(ImageIndex { mip: of.mip, ..Default::default() }).ok_or_else(missing)?;
        let [block_width, block_height] = plane.format.block_size();
        let layers = texture.shape.extent(of.mip)[2];
        let extent = [image.width.div_ceil(block_width), image.height.div_ceil(block_height), layers];
        // A box in one plane counts that plane's own texels.
        let subsampling = if of.aspect == Aspect::All { plane.subsampling } else { [1, 1] };
        let steps = [block_width * subsampling[0], block_height * subsampling[1], 1];
        let origin = [0, 1, 2].map(|axis| (of.origin[axis] / steps[axis]).min(extent[axis]));
        let size = [0, 1, 2].map(|axis| of.size[axis].div_ceil(steps[axis]).min(extent[axis] - origin[axis]));
        Ok(Self { mip: of.mip, origin, size, extent, block_bytes: plane.stored_format().block_bytes() as usize })
    }

    /// The planes that a box covers, and its region in each.
    pub fn all(texture: &Texture, of: &TexelBox) -> Result<Vec<(Part, Self)>> {
        let planes = texture.parts(of.aspect).into_iter().filter_map(|part| Some((part, texture.part(part)?)));
        planes.map(|(part, plane)| Ok((part, Self::new(texture, plane, of)?))).collect()
    }

    /// The same, with its first two axes counting the plane's texels.
    pub fn in_texels(mut self, plane: &Plane) -> Self {
        for (axis, side) in plane.format.block_size().into_iter().enumerate() {
            self.origin[axis] *= side;
            self.size[axis] *= side;
        }
        self
    }

    pub fn is_empty(&self) -> bool {
        self.size.contains(&0)
    }

    /// Whether it covers all of each of its images.
    pub fn is_whole(&self) -> bool {
        self.size[..2] == self.extent[..2]
    }

    /// Each layer's place in the region. There are none if it is empty.
    pub fn layers(&self) -> Range<u32> {
        0..if self.is_empty() { 0 } else { self.size[2] }
    }

    pub fn image(&self, layer: u32, sample: u32) -> ImageIndex {
        ImageIndex { mip: self.mip, layer: self.origin[2] + layer, sample }
    }

    pub fn row_bytes(&self) -> usize {
        self.size[0] as usize * self.block_bytes
    }

    /// Empty if the plane has no such image.
    pub fn bytes<'a>(&self, plane: &'a Plane, layer: u32, sample: u32) -> &'a [u8] {
        plane.image(self.image(layer, sample)).map_or(&[], |image| image.bytes())
    }

    /// Its part of one of its rows, in the bytes of a whole image.
    pub fn row<'a>(&self, image: &'a [u8], row: usize) -> &'a [u8] {
        let start = (self.origin[1] as usize + row) * self.pitch() + self.origin[0] as usize * self.block_bytes;
        image.get(start..start + self.row_bytes()).unwrap_or_default()
    }

    /// Calls `write` with each row's number and bytes, in any order. Unless it `keeps_bits`, it must set them all.
    pub fn write(
        &self,
        plane: &mut Plane,
        index: ImageIndex,
        keeps_bits: bool,
        write: &(dyn Fn(usize, &mut [u8]) + Sync),
    ) {
        let image = plane.bytes_mut(index, self.is_whole() && !keeps_bits);
        let start = self.origin[1] as usize * self.pitch();
        let Some(rows) = image.get_mut(start..start + self.size[1] as usize * self.pitch()) else { return };
        let left = self.origin[0] as usize * self.block_bytes;
        let write_row = |(row, bytes): (usize, &mut [u8])| write(row, &mut bytes[left..][..self.row_bytes()]);
        if self.row_bytes() * (self.size[1] as usize) < 2 * TASK_BYTES {
            rows.chunks_exact_mut(self.pitch()).enumerate().for_each(write_row);
        } else {
            let rows = rows.par_chunks_exact_mut(self.pitch()).enumerate();
            rows.with_min_len(TASK_BYTES / self.row_bytes()).for_each(write_row);
        }
    }

    fn pitch(&self) -> usize {
        self.extent[0] as usize * self.block_bytes
    }
}

/// A plane that is read, and the one that it is written to, with regions of one size.
pub struct Pair<'a> {
    pub from: &'a Plane,
    pub source: Region,
    pub part: Part,
    pub target: Region,
}

impl<'a> Pair<'a> {
    /// The size of `target` is ignored. Depth goes to depth and stencil to stencil, unless each side has one plane.
    pub fn all(from: &'a Texture, source: &TexelBox, to: &Texture, target: &TexelBox) -> Result<Vec<Self>> {
        let sources = Region::all(from, source)?;
        let targets = Region::all(to, &TexelBox { size: [u32::MAX; 3], ..*target })?;
        let are_single = sources.len() == 1 && targets.len() == 1;
        let pair = |&(own, mut source): &(Part, Region)| {
            let &(part, mut target) = targets.iter().find(|(part, _)| are_single || *part == own)?;
            source.size = [0, 1, 2].map(|axis| source.size[axis].min(target.size[axis]));
            target.size = source.size;
            Some(Self { from: from.part(own)?, source, part, target })
        };
        Ok(sources.iter().filter_map(pair).collect())
    }

    /// Copies one image's bytes as they are, or shares them. The two planes' blocks have one size.
    pub fn copy_image(&self, to: &mut Plane, layer: u32, [from_sample, to_sample]: [u32; 2]) {
        let index = self.target.image(layer, to_sample);
        let Some(image) = self.from.image(self.source.image(layer, from_sample)) else { return };
        // An image keeps what has been decoded of its blocks, so it can only be shared with the same kind.
        let are_alike = self.from.format.layout == to.format.layout
            || [self.from, to].iter().all(|it| it.format.block_size() == [1, 1]);
        let can_share = are_alike && self.source.is_whole() && self.target.is_whole();
        match to.image_mut(index) {
            Some(own) if can_share && (own.width, own.height) == (image.width, image.height) => *own = image.clone(),
            _ => {
                let bytes = image.bytes();
                self.target.write(to, index, false, &|row, out| out.copy_from_slice(self.source.row(bytes, row)));
            }
        }
    }
}
