//! Single texels of textures and texel buffers, and their sizes.

use std::sync::Arc;

use rdc_core::{
    contents::{Dimension, Swizzle, TextureKind},
    state::{Filter, Sampling},
};

use super::{
    Codec, Texture, TextureView,
    codec::{NOWHERE, unpack},
    side_at,
    source::{Origin, Source, split_key},
    vector::{ONE, mask_where, to_integer},
};
use crate::{Backing, Descriptor, Error, Lanes, Mask, Result, Storage, lanes_of, vectorised};

/// The operands of [`rdc_shader::ir::Texel`].
pub struct Texels<'a> {
    pub coordinates: [&'a Lanes; 3],
    pub mip: &'a Lanes,
    pub sample: &'a Lanes,
}

/// Where each lane's texel is. One that is out of range has the offset [`NOWHERE`].
struct Places {
    keys: Lanes,
    offsets: [Lanes; 1],
}

/// Each works on a texture or a texel buffer. Lanes outside `mask` can hold anything, and can get anything.
impl Descriptor {
    /// Why a shader cannot read it. Such a descriptor reads as an empty one.
    pub fn check(&self, storage: &Storage) -> Result<()> {
        let is_cubic = |sampling: Sampling| [sampling.min_filter, sampling.mag_filter].contains(&Filter::Cubic);
        if self.sampling.is_some_and(is_cubic) {
            return Err(Error::Unsupported("cubic filtering".into()));
        }
        if let Some((view, texture)) = self.viewed(storage) {
            Source::of(texture, view)?;
        } else if let Some(format) = self.format {
            Codec::new(format)?;
        }
        Ok(())
    }

    pub fn fetch(&self, texels: &Texels, mask: Mask, storage: &Storage, out: &mut [Lanes; 4]) {
        if let Some((view, source)) = self.source(storage) {
            fetch(&source, view.swizzle, texels, mask, out);
        } else if let Some((buffer, codec)) = self.buffer.as_ref().zip(self.buffer_codec()) {
            codec.decode(buffer.bytes(storage), &buffer_offsets(&codec, texels), mask, out);
        } else {
            self.read_nothing(out);
        }
    }

    pub fn store(&self, texels: &Texels, values: [&Lanes; 4], mask: Mask, storage: &mut Storage) {
        if let Some((_, source)) = self.source(storage).filter(|(_, source)| !source.is_tiled()) {
            let Places { keys, offsets: [offsets] } = locate(&source, texels);
            let codec = source.codec.into_owned();
            let mut left = mask & mask_where(|lane| offsets[lane] != NOWHERE);
            while let Some(key) = lanes_of(left).next().map(|first| keys[first]) {
                let in_image = left & mask_where(|lane| keys[lane] == key);
                codec.encode(values, 0xF, &offsets, in_image, self.image_mut(key, storage).unwrap_or_default());
                left &= !in_image;
            }
        } else if let Some((buffer, codec)) = self.buffer.as_ref().zip(self.buffer_codec()) {
            codec.encode(values, 0xF, &buffer_offsets(&codec, texels), mask, buffer.bytes_mut(storage));
        }
    }

    /// The bytes of one lane's texel, for an atomic operation. Empty if it is out of range.
    pub fn texel_mut<'a>(&self, texels: &Texels, lane: usize, storage: &'a mut Storage) -> &'a mut [u8] {
        let (bytes, offset, size) = if let Some((_, source)) = self.source(storage) {
            let Places { keys, offsets: [offsets] } = locate(&source, texels);
            let size = if source.is_tiled() { 0 } else { source.codec.texel_bytes };
            (self.image_mut(keys[lane], storage), offsets[lane], size)
        } else {
            let size = self.format.map_or(0, |format| format.block_bytes());
            let offset = texels.coordinates[0][lane].saturating_mul(size);
            (self.buffer.as_ref().map(|buffer| buffer.bytes_mut(storage)), offset, size)
        };
        bytes.and_then(|bytes| bytes.get_mut(offset as usize..)?.get_mut(..size as usize)).unwrap_or_default()
    }

    /// As [`rdc_shader::ir::Expression::TextureSize`] gives it.
    pub fn size(&self, mip: u32, storage: &Storage) -> [u32; 6] {
        if let Some((buffer, format)) = self.buffer.as_ref().zip(self.format) {
            let texels = buffer.size / format.block_bytes() as usize;
            return [texels.try_into().unwrap_or(u32::MAX), 1, 1, 1, 1, 1];
        }
        let Some(((view, texture), (_, source))) = self.viewed(storage).zip(self.source(storage)) else {
            return [0; 6];
        };
        let is_cube = match view.dimension {
            Some(dimension) => matches!(dimension, Dimension::Cube | Dimension::CubeArray),
            None => texture.shape.kind == TextureKind::Cube,
        };
        let [width, height, third] = source.extent;
        let (depth, layers) = if source.is_volume { (third, 1) } else { (1, third / if is_cube { 6 } else { 1 }) };
        let side = |side| if mip < source.mips { side_at(side, mip) } else { 0 };
        [side(width), side(height), side(depth), layers, source.mips, texture.shape.samples]
    }

    pub(super) fn viewed<'a>(&'a self, storage: &'a Storage) -> Option<(&'a TextureView, &'a Texture)> {
        let view = self.texture.as_ref()?;
        Some((view, view.backing.get(&storage.textures)?))
    }

    /// `None` also where [`check`](Self::check) fails.
    pub(super) fn source<'a>(&'a self, storage: &'a Storage) -> Option<(&'a TextureView, Source<'a>)> {
        let (view, texture) = self.viewed(storage)?;
        Some((view, Source::of(texture, view).ok()??))
    }

    pub(super) fn read_nothing(&self, out: &mut [Lanes; 4]) {
        *out = [0, 0, 0, if self.is_opaque_when_empty { ONE } else { 0 }].map(Lanes::splat);
    }

    fn buffer_codec(&self) -> Option<Codec> {
        Codec::new(self.format?).ok()
    }

    fn image_mut<'a>(&self, key: u32, storage: &'a mut Storage) -> Option<&'a mut [u8]> {
        let view = self.texture.as_ref()?;
        let Backing::Stored(index) = view.backing else { return None };
        let texture = storage.textures.get_mut(index)?;
        let plane = texture.part_mut(texture.viewed_part(view.aspect, view.format))?;
        let (mip, place) = split_key(key);
        Some(Arc::make_mut(plane.mips.get_mut(mip)?.get_mut(place)?).bytes_mut())
    }
}

pub(super) fn fetch(source: &Source, swizzle: Swizzle, texels: &Texels, mask: Mask, out: &mut [Lanes; 4]) {
    let Places { keys, offsets } = locate(source, texels);
    if let Some(bytes) = source.only_image(&keys, mask).filter(|_| swizzle == Swizzle::default()) {
        return source.codec.decode(bytes, &offsets[0], mask, out);
    }
    let mut words = [Lanes::ZERO];
    let mut gathered = None;
    for (origin, out) in source.swizzled(swizzle).into_iter().zip(out) {
        match origin {
            Origin::Constant(word) => *out = Lanes::splat(word),
            Origin::Field(field) => {
                if gathered.replace(field.word) != Some(field.word) {
                    source.gather(&keys, &offsets, field.word.into(), mask, &mut words);
                }
                unpack(field, &words[0], out);
            }
        }
    }
}

fn buffer_offsets(codec: &Codec, texels: &Texels) -> Lanes {
    let last = NOWHERE / codec.texel_bytes;
    Lanes::from_fn(|lane| texels.coordinates[0][lane].min(last) * codec.texel_bytes)
}

vectorised! {
    fn locate(source: &Source, texels: &Texels) -> Places {
        let Texels { coordinates: [x, y, layers], mip: mips, sample: samples } = *texels;
        let sides = |axis| Lanes::from_fn(|lane| to_integer(source.side(axis, mips[lane])));
        let widths = sides(0);
        let heights = sides(1);
        let depths = if source.is_volume { sides(2) } else { Lanes::splat(source.extent[2]) };
        let (mip_count, sample_count) = (source.mips, source.plane.samples);
        let columns = Lanes::from_fn(|lane| {
            let is_in_image = (x[lane] < widths[lane]) & (y[lane] < heights[lane]);
            let has_image = (layers[lane] < depths[lane]) & (mips[lane] < mip_count) & (samples[lane] < sample_count);
            if is_in_image & has_image { x[lane] } else { NOWHERE }
        });
        let offsets = match source.is_tiled() {
            true => Lanes::from_fn(|lane| source.offset(true, [columns[lane], y[lane]], widths[lane])),
            false => Lanes::from_fn(|lane| source.offset(false, [columns[lane], y[lane]], widths[lane])),
        };
        Places { keys: Lanes::from_fn(|lane| source.key(mips[lane], layers[lane], samples[lane])), offsets: [offsets] }
    }
}
