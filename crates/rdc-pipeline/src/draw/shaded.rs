//! What follows the fragment shader: the alpha test, its coverage, the late tests, and the writing of its colours.

use wide::{bytemuck::cast, f32x4};

use super::{
    colour::{Scratch, Source},
    depth_stencil::{Comparison, Incoming, Passed, Tests},
    interface::ColourSlots,
    interpolation::Fragments,
    quad::{QuadMask, WHOLE_QUAD},
    quads::Coverage,
    queue::Queued,
    shape::DEPTH,
    targets::Band,
};
use crate::{Lanes, Mask, machine::Batch, mask_of, vectorised};

/// A batch whose shader has run.
pub struct Shaded<'a> {
    pub fragments: &'a Fragments<'a>,
    batch: &'a Batch,
    /// Some of its fragments are of smooth lines, or of points that fade.
    fades: bool,
}

impl<'a> Shaded<'a> {
    #[inline(always)]
    pub fn new(fragments: &'a Fragments<'a>, batch: &'a Batch) -> Self {
        let fades = |shape: &Queued| shape.facet.stroke.is_some() || shape.facet.opacity != 1.0;
        Self { fragments, batch, fades: fragments.quads.shapes().iter().any(fades) }
    }

    /// One that is not written is zero.
    #[inline(always)]
    pub fn output(&self, slot: Option<usize>) -> &'a Lanes {
        let shader = self.fragments.stages.shader.as_ref();
        slot.zip(shader).map_or(&Lanes::ZERO, |(slot, shader)| self.batch.output(shader, slot))
    }

    #[inline(always)]
    fn colour(&self, [red, green, blue, alpha]: ColourSlots) -> [&'a Lanes; 4] {
        [self.output(red), self.output(green), self.output(blue), self.output(alpha)]
    }

    fn faded_alpha(&self, colour: ColourSlots) -> Lanes {
        let quads = self.fragments.quads;
        let alpha = self.output(colour[3]);
        if !self.fades {
            return *alpha;
        }
        Lanes::from_floats(|lane| {
            let Queued { facet, chunk } = quads.shape_of_lane(lane);
            let stroke = facet.stroke.and_then(|stroke| chunk.strokes.get(stroke as usize));
            let pixel = quads.pixel(lane).map(u32::cast_signed);
            alpha.float(lane) * stroke.map_or(facet.opacity, |stroke| stroke.coverage(pixel))
        })
    }

    fn where_first_alpha(&self, holds: impl Fn(f32) -> bool) -> Mask {
        let alpha = self.faded_alpha(self.fragments.stages.interface.outputs.colours[0]);
        mask_of(&Lanes::from_fn(|lane| u32::from(holds(alpha.float(lane))).wrapping_neg()))
    }

    #[inline(always)]
    pub fn alpha_test(&self) -> Mask {
        let Some(test) = self.fragments.stages.alpha_test else { return Mask::MAX };
        let comparison = Comparison::new(test.function);
        self.where_first_alpha(|alpha| comparison.holds(alpha.clamp(0.0, 1.0), test.reference))
    }

    /// The lanes whose sample mask and alpha keep a sample.
    #[inline(always)]
    pub fn coverage(&self, sample: usize) -> Mask {
        let stages = self.fragments.stages;
        let mut kept = Mask::MAX;
        if stages.sample_mask.is_some() {
            let masks = self.output(stages.sample_mask);
            kept &= mask_of(&Lanes::from_fn(|lane| masks[lane] << (31 - sample)));
        }
        if stages.alpha_to_coverage {
            let samples = stages.rules.samples.count;
            let threshold = if samples == 1 { 0.5 } else { sample as f32 / samples as f32 };
            kept &= self.where_first_alpha(|alpha| alpha > threshold);
        }
        kept
    }

    /// Tests one sample of some pixels of the batch's quad `index`, which have these `depths`.
    #[inline(always)]
    pub fn test_quad(
        &self,
        tests: &Tests,
        index: usize,
        sample: usize,
        mask: QuadMask,
        depths: f32x4,
        band: &mut Band,
    ) -> Passed {
        let quads = self.fragments.quads;
        tests.run(band, &quads.shape(&quads.quads[index]).facet, &self.incoming(index, sample, mask, depths))
    }

    #[inline(always)]
    pub fn incoming(&self, index: usize, sample: usize, mask: QuadMask, depths: f32x4) -> Incoming {
        let Fragments { stages, quads, .. } = self.fragments;
        let references = stages.interface.outputs.stencil_reference.map(|slot| {
            let words: [u32; 4] = cast(self.output(Some(slot)).quad(index));
            words.map(|word| word as u8)
        });
        Incoming { first_pixel: quads.quads[index].first_pixel(), sample, mask, depths, references }
    }

    /// Those of one sample in the batch's quad `index`: the shader's, or else the primitive's.
    #[inline(always)]
    pub fn depths(&self, index: usize, sample: usize) -> f32x4 {
        let Fragments { stages, quads, .. } = self.fragments;
        if let Some(slot) = stages.interface.outputs.depth {
            return self.output(Some(slot)).quad(index);
        }
        let quad = &quads.quads[index];
        let planes = &quads.shape(quad).facet.planes;
        let offsets = stages.rules.samples.offsets_in_quad(sample, [quad.column.into(), quad.row.into()]);
        planes.in_quad(DEPTH, planes.places(quad.first_pixel(), offsets))
    }

    #[inline(always)]
    pub fn write(&self, coverage: &Coverage, band: &mut Band, scratch: &mut Scratch) {
        let Fragments { stages, quads, .. } = self.fragments;
        let coverage = &coverage[..stages.rules.samples.count];
        if coverage.iter().all(|&mask| mask == 0) {
            return;
        }
        for output in &stages.outputs {
            let mut source = Source { colour: self.colour(output.slots), second: self.colour(output.second_slots) };
            let alpha;
            if (stages.alpha_to_one || self.fades) && !output.target.codec.format.is_integer() {
                alpha =
                    if stages.alpha_to_one { Lanes::splat(1.0_f32.to_bits()) } else { self.faded_alpha(output.slots) };
                source.colour[3] = &alpha;
            }
            output.write(&source, quads, coverage, band, scratch);
        }
    }
}

vectorised! {
    /// Quad by quad, in order. Gives the lanes that pass.
    pub fn late_tests(shaded: &Shaded, tests: &Tests, sample: usize, mask: Mask, band: &mut Band) -> Mask {
        let mut passed = 0;
        for index in 0..shaded.fragments.quads.quads.len() {
            let lanes = (mask >> (4 * index)) as QuadMask & WHOLE_QUAD;
            if lanes != 0 {
                let depths = shaded.depths(index, sample);
                passed |= Mask::from(shaded.test_quad(tests, index, sample, lanes, depths, band).depth) << (4 * index);
            }
        }
        passed
    }
}
