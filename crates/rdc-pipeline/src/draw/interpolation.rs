//! The inputs of a batch of fragments.

use rdc_shader::ir::{BuiltIn, Interpolation, SampledAt};
use wide::bytemuck::cast;

use super::{
    interface::{Input, Supply},
    plan::FragmentStages,
    quad::Quad,
    quads::{QUADS, Quads},
    queue::Queued,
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

impl Weights {
    pub const ZERO: Self = Self { terms: [Lanes::ZERO; 4], perspective: [Lanes::ZERO; 2] };

    #[inline(always)]
    fn fill(&mut self, quads: &Quads, offsets: &Offsets) {
        if let [only] = quads.shapes() {
            let planes = only.facet.planes;
            for lane in 0..LANES {
                let x = (quads.pixels[0][lane].cast_signed() - planes.origin[0]) as f32 + offsets[0].float(lane);
                let y = (quads.pixels[1][lane].cast_signed() - planes.origin[1]) as f32 + offsets[1].float(lane);
                for term in 0..4 {
                    self.terms[term][lane] = planes.at(term, x, y).to_bits();
                }
            }
        } else {
            for (index, quad) in quads.quads.iter().enumerate() {
                let planes = &quads.shape(quad).facet.planes;
                let places = planes.places(quad.first_pixel(), [offsets[0].quad(index), offsets[1].quad(index)]);
                for term in 0..4 {
                    self.terms[term].set_quad(index, cast(planes.in_quad(term, places)));
                }
            }
        }
        for lane in 0..LANES {
            let w = 1.0 / self.terms[INVERSE_W].float(lane);
            self.perspective[0][lane] = (self.terms[SECOND].float(lane) * w).to_bits();
            self.perspective[1][lane] = (self.terms[THIRD].float(lane) * w).to_bits();
        }
    }
}

/// The outputs of a shape's corners.
#[derive(Clone, Copy, Default)]
struct Corners<'a> {
    /// As [`Vertices::words_from`](super::vertices::Vertices::words_from) gives them.
    words: [&'a [u32]; 3],
}

impl<'a> Corners<'a> {
    #[inline(always)]
    fn of(shape: &Queued<'a>) -> Self {
        let vertices = &shape.chunk.primitives.vertices;
        let [a, b, c] = shape.facet.corners;
        Self { words: [vertices.words_from(a), vertices.words_from(b), vertices.words_from(c)] }
    }

    #[inline(always)]
    fn float(&self, corner: usize, column: usize) -> f32 {
        self.words[corner].get(column * LANES).map_or(0.0, |&word| f32::from_bits(word))
    }

    /// The first corner's value, and the change to each of the others. Without perspective, `w` is that column.
    #[inline(always)]
    fn values(&self, column: usize, w: Option<usize>) -> [f32; 3] {
        let base = self.float(0, column);
        let [second, third] = [self.float(1, column) - base, self.float(2, column) - base];
        match w {
            Some(w) => [base, second * self.float(1, w), third * self.float(2, w)],
            None => [base, second, third],
        }
    }
}

/// The shapes of a batch.
struct Shapes<'a> {
    quads: &'a [Quad],
    /// In order.
    corners: [Corners<'a>; QUADS],
    count: usize,
}

impl<'a> Shapes<'a> {
    #[inline(always)]
    fn of(quads: &Quads<'a>) -> Self {
        let mut corners = [Corners::default(); QUADS];
        for (corners, shape) in corners.iter_mut().zip(quads.shapes()) {
            *corners = Corners::of(shape);
        }
        Self { quads: quads.quads, corners, count: quads.shapes().len() }
    }

    /// A value that is the same at all three corners comes out exactly.
    #[inline(always)]
    fn interpolate(&self, column: usize, [second, third]: [&Lanes; 2], w: Option<usize>, out: &mut Lanes) {
        if self.count == 1 {
            let [base, to_second, to_third] = self.corners[0].values(column, w);
            *out = Lanes::from_floats(|lane| base + second.float(lane) * to_second + third.float(lane) * to_third);
            return;
        }
        let mut values = [[0.0; 3]; QUADS];
        for (values, corners) in values.iter_mut().zip(&self.corners[..self.count]) {
            *values = corners.values(column, w);
        }
        let first_shape = self.quads[0].shape;
        for (index, quad) in self.quads.iter().enumerate() {
            let [base, to_second, to_third] = values[(quad.shape - first_shape) as usize % QUADS];
            out.set_quad(index, cast(base + second.quad(index) * to_second + third.quad(index) * to_third));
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
                    SampledAt::Centre => weights.fill(fragments.quads, &const { [Lanes::ZERO; 2] }),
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
