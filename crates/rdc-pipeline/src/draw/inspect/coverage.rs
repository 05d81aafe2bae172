//! Where a draw's primitives fall. No fragment is shaded or tested, and the targets only give their size.

use super::{Focus, Origin, each_queue};
use crate::{
    Result,
    draw::{
        Draw, Framebuffer, Workers,
        queue::Queued,
        rules::Rules,
        shape::Region,
        targets::{Band, Targets},
    },
};

/// The tiles along each side of a [`Reach`].
const TILES: u32 = u32::BITS;

/// The parts of its targets that a draw can touch. It is small enough to keep for every draw of a frame.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reach {
    tile_size: [u32; 2],
    /// A bit for each tile.
    rows: [u32; TILES as usize],
}

impl Reach {
    pub fn may_touch(&self, pixel: [u32; 2]) -> bool {
        let [column, row] = [0, 1].map(|axis| pixel[axis] / self.tile_size[axis]);
        column < TILES && self.rows.get(row as usize).is_some_and(|bits| bits >> column & 1 != 0)
    }

    /// `region` is within the targets, and not empty.
    fn add(&mut self, region: Region) {
        let tiles = |axis: usize| [region.start[axis], region.end[axis] - 1].map(|it| it as u32 / self.tile_size[axis]);
        let [[left, right], [top, bottom]] = [tiles(0), tiles(1)];
        let columns = u32::MAX << left & u32::MAX >> (TILES - 1 - right);
        self.rows[top as usize..=bottom as usize].iter_mut().for_each(|bits| *bits |= columns);
    }
}

pub fn reach(draw: &Draw, framebuffer: &Framebuffer, workers: &mut Workers) -> Result<Reach> {
    let targets = Targets::new(framebuffer)?;
    let tile_size = targets.region.end.map(|side| side.cast_unsigned().div_ceil(TILES).max(1));
    let mut reach = Reach { tile_size, rows: [0; TILES as usize] };
    let focus = Focus::default();
    let plan = focus.plan(draw, &targets, workers.storage)?;
    workers.alone(|worker| {
        focus.each_chunk(&plan, worker, |stages, binned, _| {
            binned.regions(&stages.rules).for_each(|region| reach.add(region));
            Ok(())
        })
    })?;
    Ok(reach)
}

/// A pixel that a primitive covers.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Covered {
    pub origin: Origin,
    pub pixel: [u32; 2],
    /// A bit for each.
    pub samples: u32,
    pub is_front: bool,
    /// The whole triangle's, in pixels. It is infinite for one that passes behind the eye, and 0 for a line or a point.
    pub area: f32,
}

pub fn cover(
    draw: &Draw,
    framebuffer: &Framebuffer,
    focus: Focus,
    workers: &mut Workers,
    mut report: impl FnMut(Covered),
) -> Result<()> {
    let targets = Targets::new(framebuffer)?;
    let plan = focus.plan(draw, &targets, workers.storage)?;
    workers.alone(|worker| {
        focus.each_chunk(&plan, worker, |stages, binned, _| {
            binned.bins.bands.clone().try_for_each(|index| {
                each_queue(stages, binned, &mut Band { index, ..Band::default() }, |queue, _| {
                    for quads in queue.quads.chunk_by(|one, other| one.shape == other.shape) {
                        let shape = &queue.shapes[quads[0].shape as usize];
                        if !focus.shows(shape) {
                            continue;
                        }
                        let (origin, area) = (Origin::of(shape), area_of(&stages.rules, shape));
                        for (pixel, samples) in quads.iter().flat_map(|quad| quad.pixels(stages.rules.samples.count)) {
                            report(Covered { origin, pixel, samples, is_front: shape.facet.is_front, area });
                        }
                    }
                    Ok(())
                })
            })
        })
    })
}

fn area_of(rules: &Rules, Queued { facet, chunk }: &Queued) -> f32 {
    let position = |vertex| rules.columns.position.map(|column| chunk.primitives.vertices.float(vertex, column));
    let positions = facet.corners.map(position);
    if positions.iter().any(|position| position[3] <= 0.0) {
        return f32::INFINITY;
    }
    let [a, b, c] = positions.map(|position| rules.viewport(0, chunk.view).project(position));
    ((b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1])).abs() / 2.0
}
