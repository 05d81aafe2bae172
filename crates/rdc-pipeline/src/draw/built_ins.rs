//! The inputs of a fragment shader that are not interpolated from its vertices' outputs.

use rdc_shader::ir::{BuiltIn, Interpolation, SampledAt};

use super::{
    depth_stencil::clamp_depth,
    interface::{Input, Supply},
    interpolation::{Fragments, Weights},
    rasteriser::Queued,
    setup::provoking_vertex,
    shape::{DEPTH, INVERSE_W, SECOND},
    targets::Band,
    vertex_shader::depth_range,
};
use crate::Lanes;

impl Fragments<'_> {
    /// An input that does not depend on where in its primitive a fragment is.
    #[inline(always)]
    pub fn constant(&self, input: &Input, band: &Band) -> Lanes {
        let Self { stages, quads, .. } = *self;
        match input.supply {
            Supply::Varying(column) => quads.per_shape(|Queued { facet, chunk }| {
                chunk.primitives.vertices.in_column(provoking_vertex(&stages.rules, facet.corners), column)
            }),
            Supply::Target(index) => self.last_colour(index, input.component, band),
            Supply::BuiltIn(built_in) => self.built_in(built_in, input.component),
            Supply::Zero => Lanes::ZERO,
        }
    }

    /// A built-in that does. `weights` are those at `place`.
    #[inline(always)]
    pub fn weighed_built_in(&self, input: &Input, place: SampledAt, weights: &Weights) -> Lanes {
        match (input.supply, input.component) {
            (Supply::BuiltIn(BuiltIn::FragmentCoordinate), axis @ (0 | 1)) => {
                let offsets = if place == SampledAt::Centre { Lanes::ZERO } else { self.offsets(place)[axis] };
                Lanes::from_floats(|lane| {
                    self.quads.pixels[axis][lane].cast_signed() as f32 + 0.5 + offsets.float(lane)
                })
            }
            (Supply::BuiltIn(BuiltIn::FragmentCoordinate), 2) => {
                let mut depths = weights.terms[DEPTH];
                for (quad, depths) in self.quads.quads.iter().zip(depths.as_chunks_mut::<4>().0) {
                    let facet = &self.quads.shape(quad).facet;
                    depths.iter_mut().for_each(|depth| *depth = clamp_depth(f32::from_bits(*depth), facet).to_bits());
                }
                depths
            }
            (Supply::BuiltIn(BuiltIn::FragmentCoordinate), _) => weights.terms[INVERSE_W],
            (Supply::BuiltIn(BuiltIn::PointCoordinate), axis) => weights.perspective[axis % 2],
            (_, corner) => self.barycentric(corner, input.interpolation, weights),
        }
    }

    fn barycentric(&self, corner: usize, interpolation: Interpolation, weights: &Weights) -> Lanes {
        let weight = |corner: usize, lane: usize| {
            if interpolation != Interpolation::Linear {
                return weights.perspective[corner - 1].float(lane);
            }
            let Queued { facet, chunk } = self.quads.shape_of_lane(lane);
            let w = chunk.primitives.vertices.float(facet.corners[corner], self.stages.rules.columns.position[3]);
            weights.terms[SECOND + corner - 1].float(lane) * w
        };
        Lanes::from_floats(|lane| match corner {
            0 => 1.0 - weight(1, lane) - weight(2, lane),
            _ => weight(corner.min(2), lane),
        })
    }

    fn built_in(&self, built_in: BuiltIn, component: usize) -> Lanes {
        let Self { stages, quads, sample } = *self;
        let samples = stages.rules.samples.count;
        match built_in {
            BuiltIn::IsFrontFacing => quads.per_shape(|shape| u32::from(shape.facet.is_front).wrapping_neg()),
            BuiltIn::PrimitiveId => {
                quads.per_shape(|shape| shape.chunk.primitives.sources[shape.facet.primitive as usize].id)
            }
            BuiltIn::ViewIndex => Lanes::splat(quads.shapes()[0].chunk.view),
            BuiltIn::SampleId => Lanes::splat(sample.unwrap_or(0) as u32),
            BuiltIn::SampleCount => Lanes::splat(samples as u32),
            BuiltIn::SamplePosition => {
                let offsets = self.offsets(SampledAt::Sample)[component % 2];
                Lanes::from_floats(|lane| 0.5 + offsets.float(lane))
            }
            BuiltIn::SampleMask if component == 0 => {
                // D3D shows the whole pixel's coverage to each sample's invocation.
                let shown = sample.filter(|_| !stages.is_d3d()).map_or(0..samples, |sample| sample..sample + 1);
                Lanes::from_fn(|lane| {
                    shown.clone().map(|sample| ((quads.coverage[sample] >> lane & 1) as u32) << sample).sum()
                })
            }
            BuiltIn::TargetSize => Lanes::splat(stages.rules.target_size[component % 2].cast_unsigned()),
            BuiltIn::DepthRange => Lanes::splat(depth_range(stages.draw, component)),
            _ => Lanes::ZERO,
        }
    }

    fn last_colour(&self, index: usize, component: usize, band: &Band) -> Lanes {
        let target = self.stages.fetched.iter().find(|target| target.index == index);
        target.map_or(Lanes::ZERO, |target| target.read(self.quads, self.sample.unwrap_or(0), band)[component % 4])
    }
}
