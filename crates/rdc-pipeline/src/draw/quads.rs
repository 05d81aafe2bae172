//! The quads of one batch of fragments, and their lanes.

use super::{
    limits,
    rasteriser::{Quad, Queued},
};
use crate::{LANES, Lanes, Mask, first_lanes};

pub const QUADS: usize = LANES / 4;

/// The column and the row in its quad of each of four lanes.
pub const IN_QUAD: [[u32; 4]; 2] = [[0, 1, 0, 1], [0, 0, 1, 1]];

/// For each sample, the lanes that have it.
pub type Coverage = [Mask; limits::SAMPLES];

pub struct Quads<'a> {
    /// At least one. All are of one layer and one view.
    pub quads: &'a [Quad],
    shapes: &'a [Queued<'a>],
    /// The column and the row of each lane.
    pub pixels: [Lanes; 2],
    pub coverage: Coverage,
}

impl<'a> Quads<'a> {
    /// Takes as many of `quads` as fit a batch. With `must_not_overlap`, it stops at one that shares a sample with another.
    #[inline(always)]
    pub fn new(quads: &'a [Quad], shapes: &'a [Queued<'a>], samples: usize, must_not_overlap: bool) -> Self {
        let mut quads = &quads[..quads.len().min(QUADS)];
        let image_of = |quad: &Quad| {
            let shape = &shapes[quad.shape as usize];
            (shape.facet.layer, shape.chunk.view)
        };
        if !have_one_shape(quads) {
            let first = image_of(&quads[0]);
            quads = &quads[..quads.iter().take_while(|quad| image_of(quad) == first).count()];
        }
        if must_not_overlap {
            quads = &quads[..apart(quads)];
        }

        let mut pixels = [Lanes::ZERO; 2];
        let [columns, rows] = &mut pixels;
        for ((quad, columns), rows) in quads.iter().zip(columns.as_chunks_mut::<4>().0).zip(rows.as_chunks_mut::<4>().0)
        {
            for lane in 0..4 {
                columns[lane] = u32::from(quad.column) + IN_QUAD[0][lane];
                rows[lane] = u32::from(quad.row) + IN_QUAD[1][lane];
            }
        }
        let mut coverage = [0; limits::SAMPLES];
        for (sample, mask) in coverage.iter_mut().enumerate().take(samples) {
            *mask = quads.iter().rev().fold(0, |mask, quad| mask << 4 | quad.coverage >> (4 * sample) & 0xF);
        }
        Self { quads, shapes, pixels, coverage }
    }

    #[inline(always)]
    pub fn shape(&self, quad: &Quad) -> &'a Queued<'a> {
        &self.shapes[quad.shape as usize]
    }

    /// That of a lane, or the last for one that is not used.
    pub fn shape_of_lane(&self, lane: usize) -> &'a Queued<'a> {
        self.shape(&self.quads[(lane / 4).min(self.quads.len() - 1)])
    }

    /// In order.
    #[inline(always)]
    pub fn shapes(&self) -> &'a [Queued<'a>] {
        &self.shapes[self.quads[0].shape as usize..=self.quads[self.quads.len() - 1].shape as usize]
    }

    #[inline(always)]
    pub fn pixel(&self, lane: usize) -> [u32; 2] {
        [self.pixels[0][lane], self.pixels[1][lane]]
    }

    /// A word of each lane's shape.
    #[inline(always)]
    pub fn per_shape(&self, word: impl Fn(&Queued) -> u32) -> Lanes {
        let mut lanes = Lanes::ZERO;
        for (quad, lanes) in self.quads.iter().zip(lanes.as_chunks_mut::<4>().0) {
            *lanes = [word(self.shape(quad)); 4];
        }
        lanes
    }

    /// The lanes, in runs that touch no sample twice. Blending takes each run in turn.
    pub fn waves(&self) -> impl Iterator<Item = Mask> {
        let mut start = 0;
        std::iter::from_fn(move || {
            let before = first_lanes(4 * start);
            start += apart(self.quads.get(start..).filter(|rest| !rest.is_empty())?);
            Some(first_lanes(4 * start) & !before)
        })
    }
}

/// All the lanes of each quad that has any in `mask`.
#[inline(always)]
pub fn whole_quads(mask: Mask) -> Mask {
    let pairs = mask | mask >> 1;
    ((pairs | pairs >> 2) & (Mask::MAX / 0xF)) * 0xF
}

#[inline(always)]
fn have_one_shape(quads: &[Quad]) -> bool {
    quads.first().map(|quad| quad.shape) == quads.last().map(|quad| quad.shape)
}

/// How many quads come before the first that shares a sample with an earlier one.
fn apart(quads: &[Quad]) -> usize {
    if have_one_shape(quads) {
        return quads.len();
    }
    let overlap = |one: &Quad, other: &Quad| {
        (one.column == other.column) & (one.row == other.row) & (one.coverage & other.coverage != 0)
    };
    let overlaps_earlier =
        |&index: &usize| quads[..index].iter().fold(false, |any, earlier| any | overlap(earlier, &quads[index]));
    (1..quads.len()).find(overlaps_earlier).unwrap_or(quads.len())
}
