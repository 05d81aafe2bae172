//! A view, resolved against its texture: where its texels are, and how they are read.

use std::{borrow::Cow, ops::Range};

use rdc_core::{
    contents::{Dimension, Swizzle, SwizzleSource, TextureKind},
    format::{Channel, Format, Layout, Numeric},
};

use super::{
    Codec, Image, Part, Plane, Texture, TextureView,
    codec::{Field, word_at},
    depth_steps, tiles,
    vector::{at_least, mask_where, sign_of, to_float},
};
use crate::{LANES, Lanes, Mask, Result, lanes_of, vectorised};

/// An image's key has its mip above this bit, and its place in the mip below.
const KEY_MIP_SHIFT: u32 = 24;

pub struct Source<'a> {
    pub plane: &'a Plane,
    pub codec: Cow<'a, Codec>,
    /// The format of its blocks, if those are decoded.
    blocks: Option<Format>,
    /// A depth of fractions is viewed as some other number, so its floats are turned back into its bits.
    depth_steps: Option<f32>,
    /// The width, the height and the layers or slices, at the view's first mip.
    pub extent: [u32; 3],
    pub first_mip: u32,
    pub mips: u32,
    pub first_layer: u32,
    /// Its third axis shrinks with each mip.
    pub is_volume: bool,
}

impl<'a> Source<'a> {
    /// `Ok(None)` if the view holds no texels. `format` stands in for the view's.
    pub fn new(texture: &'a Texture, view: &TextureView, part: Part, format: Option<Format>) -> Result<Option<Self>> {
        let Some(plane) = texture.part(part) else { return Ok(None) };
        let first_mip = view.mips.start;
        let Some(image) = plane.mips.get(first_mip as usize).and_then(|images| images.first()) else { return Ok(None) };
        let is_volume = texture.shape.kind == TextureKind::D3 && view.dimension.is_none_or(|it| it == Dimension::D3);
        // Vulkan gives a volume's view one layer.
        let end = if is_volume { u32::MAX } else { view.layers.end };
        let layers = end.min(texture.shape.extent(first_mip)[2]).saturating_sub(view.layers.start);
        let mut source = Self {
            plane,
            codec: Cow::Borrowed(plane.codec.as_ref().map_err(Clone::clone)?),
            blocks: Some(plane.format).filter(|format| !matches!(format.layout, Layout::Plain(_))),
            depth_steps: None,
            extent: [image.width, image.height, layers],
            first_mip,
            mips: view.mips.end.min(texture.shape.mips).saturating_sub(first_mip),
            first_layer: view.layers.start,
            is_volume,
        };
        if let Some(format) = format.filter(|&format| format != plane.format) {
            source.reinterpret(part, format)?;
        }
        Ok(Some(source).filter(|source| layers > 0 && source.mips > 0))
    }

    /// That of a view, as it stands.
    pub fn of(texture: &'a Texture, view: &TextureView) -> Result<Option<Self>> {
        Self::new(texture, view, texture.viewed_part(view.aspect, view.format), view.format)
    }

    fn reinterpret(&mut self, part: Part, view: Format) -> Result<()> {
        let own = self.plane.format;
        let texels = match part {
            Part::Stencil if view.has(Channel::Green) => const { Format::plain("G8", Numeric::Uint) },
            Part::Depth if view.has_colour() && !matches!(view.numeric, Numeric::Unorm | Numeric::Typeless) => {
                self.depth_steps = depth_steps(own);
                self.read_as(view)?;
                self.codec.to_mut().texel_bytes = size_of::<f32>() as u32;
                return Ok(());
            }
            Part::Stencil | Part::Depth => return Ok(()),
            Part::Colour(_) => match self.plane.format_under(Some(view))? {
                view if view.block_size() == own.block_size() && self.blocks.is_some() => {
                    let view = Format { layout: own.layout, ..view };
                    self.blocks = Some(view);
                    if view.is_compressed() { view.decompressed() } else { self.codec.format }
                }
                view if self.blocks.take().is_some() => {
                    // Each block is one texel, and the mips' sizes no longer halve.
                    let [width, height] = own.block_size();
                    self.extent = [self.extent[0].div_ceil(width), self.extent[1].div_ceil(height), self.extent[2]];
                    self.mips = self.mips.min(1);
                    view
                }
                view => view,
            },
        };
        self.read_as(texels)
    }

    pub fn read_as(&mut self, format: Format) -> Result<()> {
        self.codec = Cow::Owned(Codec::new(format)?);
        Ok(())
    }

    pub fn is_tiled(&self) -> bool {
        self.blocks.is_some()
    }

    /// A side at a mip of the view, as a float. Only x86 can shift each lane by its own count.
    #[inline(always)]
    pub fn side(&self, axis: usize, mip: u32) -> f32 {
        let scale = f32::from_bits(127_u32.wrapping_sub(mip) << 23);
        at_least((to_float(self.extent[axis]) * scale).floor(), 1.0)
    }

    /// Names an image, by the view's mip and layer.
    #[inline(always)]
    pub fn key(&self, mip: u32, layer: u32, sample: u32) -> u32 {
        let place = layer.wrapping_add(self.first_layer).wrapping_mul(self.plane.samples).wrapping_add(sample);
        mip.wrapping_add(self.first_mip) << KEY_MIP_SHIFT | place
    }

    /// A texel's place in its image. It is [`NOWHERE`](super::codec::NOWHERE) if a coordinate is negative.
    #[inline(always)]
    pub fn offset(&self, is_tiled: bool, [x, y]: [u32; 2], width: u32) -> u32 {
        let column = x.wrapping_mul(self.codec.texel_bytes);
        let pitch = width.wrapping_mul(self.codec.texel_bytes);
        let inside =
            if is_tiled { tiles::offset(column, y, pitch) } else { y.wrapping_mul(pitch).wrapping_add(column) };
        inside | sign_of(x | y)
    }

    #[inline(always)]
    fn image(&self, key: u32) -> Option<&'a Image> {
        let (mip, place) = split_key(key);
        Some(self.plane.mips.get(mip)?.get(place)?)
    }

    /// The image of all the lanes of `mask`, if they have the same one and the codec can read it as it is.
    pub fn only_image(&self, keys: &Lanes, mask: Mask) -> Option<&'a [u8]> {
        let key = keys[lanes_of(mask).next()?];
        let is_plain = self.blocks.is_none() && self.depth_steps.is_none();
        self.image(key).filter(|_| is_plain && others(keys, key) & mask == 0).map(Image::written_bytes)
    }

    /// Reads one word of some texels, all in one image, for each lane of `mask`. What is not there is zero.
    pub fn gather<const TAPS: usize>(
        &self,
        keys: &Lanes,
        offsets: &[Lanes; TAPS],
        word: usize,
        mask: Mask,
        out: &mut [Lanes; TAPS],
    ) {
        let changes = changes(keys);
        let mut left = mask;
        while left != 0 {
            let first = left.trailing_zeros() as usize;
            let later_changes = changes & (Mask::MAX << first << 1);
            let run = left & later_changes.wrapping_sub(1) & !later_changes;
            left &= !run;
            let lanes = first..LANES - run.leading_zeros() as usize;
            let image = self.image(keys[first]);
            if let Some((image, format)) = image.zip(self.blocks) {
                let tiles = image.tiles(format);
                read_run(lanes, offsets, out, |offset| tiles.word(image, offset, word));
            } else if let Some(bytes @ [_, ..]) = image.and_then(|image| image.written_bytes().get(4 * word..)) {
                read_run(lanes, offsets, out, |offset| word_at(bytes, offset));
            } else {
                out.iter_mut().for_each(|words| words[lanes.clone()].fill(0));
            }
        }
        if let Some(steps) = self.depth_steps {
            let words = out.iter_mut().flat_map(|words| words.iter_mut());
            words.for_each(|word| *word = (f32::from_bits(*word) * steps + 0.5) as u32);
        }
    }

    /// Where each of a shader's channels comes from.
    pub fn swizzled(&self, swizzle: Swizzle) -> [Origin; 4] {
        swizzle.0.map(|source| {
            let channel = match source {
                SwizzleSource::Red => 0,
                SwizzleSource::Green => 1,
                SwizzleSource::Blue => 2,
                SwizzleSource::Alpha => 3,
                SwizzleSource::Zero => return Origin::Constant(0),
                SwizzleSource::One => return Origin::Constant(self.codec.one()),
            };
            self.codec.fields[channel].map_or(Origin::Constant(self.codec.missing(channel)), Origin::Field)
        })
    }
}

#[derive(Clone, Copy)]
pub enum Origin {
    Field(Field),
    Constant(u32),
}

/// The texture's mip, and the image's place in it.
#[inline(always)]
pub fn split_key(key: u32) -> (usize, usize) {
    ((key >> KEY_MIP_SHIFT) as usize, (key % (1 << KEY_MIP_SHIFT)) as usize)
}

vectorised! {
    /// The lanes whose key is not that of the lane before.
    fn changes(keys: &Lanes) -> Mask {
        if keys.iter().fold(0, |differences, key| differences | key ^ keys[0]) == 0 {
            return 0;
        }
        let mut previous = *keys;
        previous[1..].copy_from_slice(&keys[..LANES - 1]);
        mask_where(|lane| keys[lane] != previous[lane])
    }
}

vectorised! {
    fn others(keys: &Lanes, key: u32) -> Mask {
        mask_where(|lane| keys[lane] != key)
    }
}

#[inline(always)]
fn read_run<const TAPS: usize>(
    lanes: Range<usize>,
    offsets: &[Lanes; TAPS],
    out: &mut [Lanes; TAPS],
    read: impl Fn(u32) -> u32,
) {
    for lane in lanes.start..lanes.end.min(LANES) {
        for tap in 0..TAPS {
            out[tap][lane] = read(offsets[tap][lane]);
        }
    }
}
