//! The two by two texels that a linear filter reads: the first row's two, and then the second's.

use super::{
    Sampler,
    address::{Axis, OUTSIDE},
    cube,
};
use crate::{
    LANES, Lanes, Mask, lanes_of,
    texture::{
        codec::NOWHERE,
        source::Source,
        vector::{mask_where, sign_of, to_integer},
    },
    vectorised,
};

/// One image in each lane, counted from the view's first mip and layer.
pub struct Images<'a> {
    pub mips: &'a Lanes,
    pub layers: &'a Lanes,
    /// As floats.
    pub widths: &'a Lanes,
}

/// Where `TAPS` texels are, in each lane.
pub struct Footprint<const TAPS: usize> {
    pub keys: Lanes,
    pub offsets: [Lanes; TAPS],
}

/// The texels of one tap that lie on another face of a cube.
pub struct Crossing {
    footprint: Footprint<1>,
    lanes: Mask,
}

vectorised! {
    /// With one tap, it is the first texel of each axis.
    pub fn locate<const TAPS: usize>(source: &Source, images: &Images, axes: &[Axis; 2]) -> Footprint<TAPS> {
        let keys = Lanes::from_fn(|lane| source.key(images.mips[lane], images.layers[lane], 0));
        let offsets = if source.is_tiled() { offsets(source, true, images, axes) } else { offsets(source, false, images, axes) };
        Footprint { keys, offsets }
    }
}

#[inline(always)]
fn offsets<const TAPS: usize>(source: &Source, is_tiled: bool, images: &Images, [x, y]: &[Axis; 2]) -> [Lanes; TAPS] {
    let mut offsets = [Lanes::ZERO; TAPS];
    for lane in 0..LANES {
        let width = to_integer(images.widths.float(lane));
        let is_outside = sign_of(images.layers[lane]);
        for (tap, offsets) in offsets.iter_mut().enumerate() {
            offsets[lane] =
                source.offset(is_tiled, [x.texels[tap % 2][lane], y.texels[tap / 2][lane]], width) | is_outside;
        }
    }
    offsets
}

vectorised! {
    /// The lanes that have a texel outside their image.
    pub fn outside<const TAPS: usize>(footprint: &Footprint<TAPS>) -> Mask {
        mask_where(|lane| footprint.offsets.iter().fold(false, |any, offsets| any | (offsets[lane] == NOWHERE)))
    }
}

impl Footprint<4> {
    /// Finds on the next face each texel of `mask` that is over one edge. Only those past a corner are still outside.
    pub fn cross_seams(&mut self, sampler: &Sampler, images: &Images, axes: &[Axis; 2], mask: Mask) -> [Crossing; 4] {
        let source = sampler.source;
        std::array::from_fn(|tap| {
            let mut crossing =
                Crossing { footprint: Footprint { keys: self.keys, offsets: [self.offsets[tap]] }, lanes: 0 };
            let ends = [tap % 2, tap / 2];
            for lane in lanes_of(mask) {
                let mut texel = [0, 1].map(|axis| axes[axis].texels[ends[axis]][lane]);
                if (texel[0] == OUTSIDE) == (texel[1] == OUTSIDE) {
                    continue;
                }
                let side = to_integer(images.widths.float(lane));
                let axis = usize::from(texel[1] == OUTSIDE);
                if ends[axis] == 1 {
                    texel[axis] = side;
                }
                let own_face = images.layers[lane] % 6;
                let (face, texel) = cube::across_seam(own_face, texel, side);
                self.offsets[tap][lane] = source.offset(source.is_tiled(), texel, side);
                crossing.footprint.offsets[0][lane] = self.offsets[tap][lane];
                crossing.footprint.keys[lane] = source.key(images.mips[lane], images.layers[lane] - own_face + face, 0);
                crossing.lanes |= 1 << lane;
            }
            crossing
        })
    }
}

impl Crossing {
    /// Replaces the words that were read from the lanes' own faces.
    pub fn gather(&self, source: &Source, word: usize, words: &mut Lanes) {
        if self.lanes != 0 {
            let mut crossed = [Lanes::ZERO];
            source.gather(&self.footprint.keys, &self.footprint.offsets, word, self.lanes, &mut crossed);
            lanes_of(self.lanes).for_each(|lane| words[lane] = crossed[0][lane]);
        }
    }
}
