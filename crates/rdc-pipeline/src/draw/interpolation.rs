//! The inputs of a batch of fragments.

use rdc_shader::ir::{BuiltIn, Interpolation, SampledAt};

use super::{
    interface::{Input, Supply},
    plan::FragmentStages,
    quads::{IN_QUAD, QUADS, Quads},
    rasteriser::Queued,
    shape::{INVERSE_W, SECOND, THIRD},
    targets::Band,
};
use crate::{
    LANES, Lanes,
    machine::{Batch, Bound, Host, PixelPlace},
    vectorised,
};

/// A place in each lane's pixel: its column and row, in pixels from the centre.
type Offsets = [Lanes; 2];

/// One run of the shader on some quads.
pub struct Fragments<'a> {
    pub stages: &'a FragmentStages<'a>,
    pub quads: &'a Quads<'a>,
    /// The one that is shaded, if each is on its own.
    pub sample: Option<usize>,
}

/// Where in its primitive each lane is.
pub struct Weights {
    /// The terms of [`Planes`](super::shape::Planes).
    pub terms: [Lanes; 4],
    /// Of the second and the third corner.
    pub perspective: [Lanes; 2],
}

/// The outputs of a shape's corners.
#[derive(Clone, Copy, Default)]
struct Corners<'a> {
    columns: [&'a [Lanes]; 3],
    lanes: [usize; 3],
    /// How many of the batch's quads it has.
    quads: usize,
}

impl Weights {
    pub const ZERO: Self = Self { terms: [Lanes::ZERO; 4], perspective: [Lanes::ZERO; 2] };

    #[inline(always)]
    fn fill(&mut self, quads: &Quads, offsets: &Offsets) {
        for (index, quad) in quads.quads.iter().enumerate().take(QUADS) {
            let planes = &quads.shape(quad).facet.planes;
            let (mut x, mut y) = ([0.0; 4], [0.0; 4]);
            for lane in 0..4 {
                let column = i32::from(quad.column) - planes.origin[0] + IN_QUAD[0][lane] as i32;
                let row = i32::from(quad.row) - planes.origin[1] + IN_QUAD[1][lane] as i32;
                x[lane] = column as f32 + offsets[0].float(4 * index + lane);
                y[lane] = row as f32 + offsets[1].float(4 * index + lane);
            }
            for (term, lanes) in self.terms.iter_mut().enumerate() {
                let mut values = [0; 4];
                for lane in 0..4 {
                    values[lane] = planes.at(term, x[lane], y[lane]).to_bits();
                }
                lanes.as_chunks_mut().0[index] = values;
            }
        }
        for lane in 0..LANES {
            let w = 1.0 / self.terms[INVERSE_W].float(lane);
            self.perspective[0][lane] = (self.terms[SECOND].float(lane) * w).to_bits();
            self.perspective[1][lane] = (self.terms[THIRD].float(lane) * w).to_bits();
        }
    }
}

impl<'a> Corners<'a> {
    #[inline(always)]
    fn of(shape: &Queued<'a>) -> Self {
        let mut corners = Self::default();
        for (corner, &vertex) in shape.facet.corners.iter().enumerate() {
            corners.columns[corner] = shape.chunk.primitives.vertices.batch(vertex as usize / LANES);
            corners.lanes[corner] = vertex as usize;
        }
        corners
    }

    #[inline(always)]
    fn float(&self, corner: usize, column: usize) -> f32 {
        self.columns[corner].get(column).map_or(0.0, |lanes| lanes.float(self.lanes[corner] % LANES))
    }
}

/// Each shape of a batch, in order.
struct Shapes<'a> {
    corners: [Corners<'a>; QUADS],
    count: usize,
}

impl<'a> Shapes<'a> {
    #[inline(always)]
    fn of(quads: &Quads<'a>) -> Self {
        let mut shapes = Self { corners: [Corners::default(); QUADS], count: quads.shapes().len() };
        shapes.corners.iter_mut().zip(quads.shapes()).for_each(|(corners, shape)| *corners = Corners::of(shape));
        quads.quads.iter().for_each(|quad| shapes.corners[(quad.shape - quads.quads[0].shape) as usize].quads += 1);
        shapes
    }

    /// A value that is the same at all three corners comes out exactly. Without perspective, `w` is that column.
    #[inline(always)]
    fn interpolate(&self, column: usize, [second, third]: [&Lanes; 2], w: Option<usize>, out: &mut Lanes) {
        let mut first_quad = 0;
        for corners in &self.corners[..self.count] {
            let base = corners.float(0, column);
            let mut changes = [corners.float(1, column) - base, corners.float(2, column) - base];
            if let Some(w) = w {
                changes = [changes[0] * corners.float(1, w), changes[1] * corners.float(2, w)];
            }
            let at = |lane: usize| base + second.float(lane) * changes[0] + third.float(lane) * changes[1];
            if self.count == 1 {
                *out = Lanes::from_floats(at);
                return;
            }
            for quad in first_quad..first_quad + corners.quads {
                let lane = quad % QUADS * 4;
                out.as_chunks_mut().0[quad % QUADS] =
                    [at(lane), at(lane + 1), at(lane + 2), at(lane + 3)].map(f32::to_bits);
            }
            first_quad += corners.quads;
        }
    }
}

vectorised! {
    /// Puts every input that the shader reads in its registers.
    pub fn supply(fragments: &Fragments, shader: &Bound, batch: &mut Batch, band: &Band, weights: &mut Weights) {
        let stages = fragments.stages;
        let shapes = Shapes::of(fragments.quads);
        let mut weighed_at = None;
        for input in &stages.interface.inputs {
            let Some(lanes) = batch.input(shader, input.slot) else { continue };
            if !input.is_interpolated() {
                *lanes = fragments.constant(input, band);
                continue;
            }
            let place = fragments.place_of(input);
            if weighed_at != Some(place) {
                weighed_at = Some(place);
                match place {
                    SampledAt::Centre => weights.fill(fragments.quads, &[Lanes::ZERO; 2]),
                    _ => fill_at(weights, fragments.quads, &fragments.offsets(place)),
                }
            }
            match input.supply {
                Supply::Varying(column) => fragments.varying(input, column, &shapes, weights, lanes),
                _ => *lanes = fragments.weighed_built_in(input, place, weights),
            }
        }
    }
}

vectorised! {
    fn fill_at(weights: &mut Weights, quads: &Quads, offsets: &Offsets) {
        weights.fill(quads, offsets);
    }
}

impl Fragments<'_> {
    #[inline(always)]
    fn place_of(&self, input: &Input) -> SampledAt {
        let is_coordinate = input.supply == Supply::BuiltIn(BuiltIn::FragmentCoordinate);
        match (self.sample, input.sampled_at) {
            _ if self.stages.rules.samples.count == 1 => SampledAt::Centre,
            (Some(_), _) if self.stages.forces_samples || is_coordinate && !self.stages.is_d3d() => SampledAt::Sample,
            (Some(_), SampledAt::Centroid) => SampledAt::Sample,
            (None, SampledAt::Sample) => SampledAt::Centre,
            (_, place) => place,
        }
    }

    /// The centroid is the centre of a pixel that is wholly covered, and otherwise its first covered sample.
    pub fn offsets(&self, place: SampledAt) -> Offsets {
        let coverage = &self.quads.coverage[..self.stages.rules.samples.count];
        let whole = coverage.iter().fold(u64::MAX, |whole, mask| whole & mask);
        self.sample_offsets(|lane| match place {
            SampledAt::Sample => self.sample,
            SampledAt::Centroid if whole >> lane & 1 == 0 => coverage.iter().position(|mask| mask >> lane & 1 != 0),
            _ => None,
        })
    }

    fn sample_offsets(&self, sample_of: impl Fn(usize) -> Option<usize>) -> Offsets {
        let mut offsets = [Lanes::ZERO; 2];
        for (lane, sample) in (0..LANES).filter_map(|lane| Some((lane, sample_of(lane)?))) {
            let [x, y] = self.stages.rules.samples.offset(sample, self.quads.pixel(lane));
            offsets[0][lane] = x.to_bits();
            offsets[1][lane] = y.to_bits();
        }
        offsets
    }

    #[inline(always)]
    fn varying(&self, input: &Input, column: usize, shapes: &Shapes, weights: &Weights, out: &mut Lanes) {
        let Weights { terms, perspective } = weights;
        match input.interpolation {
            Interpolation::Linear => {
                shapes.interpolate(column, [&terms[SECOND], &terms[THIRD]], self.stages.rules.columns.position[3], out);
            }
            _ => shapes.interpolate(column, [&perspective[0], &perspective[1]], None, out),
        }
    }
}

impl Host for Fragments<'_> {
    fn vertex_input(&mut self, slot: usize, vertex: &Lanes) -> Lanes {
        let input = self.stages.interface.inputs.iter().find(|input| input.slot == slot);
        let Some(Supply::Varying(column)) = input.map(|input| input.supply) else { return Lanes::ZERO };
        Lanes::from_fn(|lane| {
            let Queued { facet, chunk } = self.quads.shape_of_lane(lane);
            chunk.primitives.vertices.in_column(facet.corners[vertex[lane].min(2) as usize], column)
        })
    }

    fn interpolate(&mut self, slot: usize, at: PixelPlace) -> Lanes {
        let Some(input) = self.stages.interface.inputs.iter().find(|input| input.slot == slot) else {
            return Lanes::ZERO;
        };
        if !input.is_interpolated() {
            return self.constant(input, &Band::default());
        }
        let offsets = match at {
            PixelPlace::Centroid => self.offsets(SampledAt::Centroid),
            PixelPlace::Sample(samples) => self.sample_offsets(|lane| Some(samples[lane] as usize)),
            PixelPlace::Offset([x, y]) => [*x, *y],
        };
        let mut weights = Weights::ZERO;
        fill_at(&mut weights, self.quads, &offsets);
        let Supply::Varying(column) = input.supply else {
            return self.weighed_built_in(input, SampledAt::Centre, &weights);
        };
        let mut lanes = Lanes::ZERO;
        self.varying(input, column, &Shapes::of(self.quads), &weights, &mut lanes);
        lanes
    }
}
