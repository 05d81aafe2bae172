//! Runs the tests and the writing of colours, and looks at the targets before and after.

use rdc_core::format::{Channel, Numeric};

use super::{NonFinite, Tally};
use crate::{
    Mask,
    draw::{
        colour::{ColourOutput, Scratch},
        depth_stencil::{Incoming, Passed, Tests, clamp_depths},
        interpolation::Fragments,
        quad::{QuadMask, WHOLE_QUAD},
        quads::Coverage,
        shaded::Shaded,
        shape::Facet,
        targets::Band,
    },
    lanes_of, mask_where,
};

const CHANNELS: [Channel; 4] = [Channel::Red, Channel::Green, Channel::Blue, Channel::Alpha];

impl Tally {
    /// As [`Tests::run`].
    #[inline(always)]
    pub(in crate::draw) fn test(
        &mut self,
        tests: &Tests,
        band: &mut Band,
        facet: &Facet,
        incoming: Incoming,
    ) -> Passed {
        let may_change = tests.writes_depth() && !self.changes_depth || tests.writes_stencil() && !self.changes_stencil;
        let must_look = may_change || !self.has_passed || tests.has_foreign_depths;
        let before = must_look.then(|| tests.stored(band, facet, &incoming));
        let depths = before.map_or(incoming.depths, |before| tests.meet(incoming.depths, before.depths, facet));
        let incoming = Incoming { depths, ..incoming };
        let passed = tests.run(band, facet, &incoming);
        self.failed_bounds += u64::from((incoming.mask & !passed.bounds).count_ones());
        self.failed_stencil += u64::from((passed.bounds & !passed.stencil).count_ones());
        self.failed_depth += u64::from((passed.stencil & !passed.depth).count_ones());
        let Some(before) = before else { return passed };
        if may_change {
            let after = tests.stored(band, facet, &incoming);
            self.changes_depth |= after.depths.map(f32::to_bits) != before.depths.map(f32::to_bits);
            self.changes_stencil |= after.stencils != before.stencils;
        }
        self.has_passed |= passed.depth != 0;
        let depths = clamp_depths(depths, facet).to_array();
        for pixel in lanes_of((incoming.mask & !passed.depth).into()) {
            self.failed_depths.add(depths[pixel]);
            self.stored_depths.add(before.depths[pixel]);
            self.stored_stencils.add(before.stencils[pixel].into());
        }
        passed
    }

    /// As [`late_tests`](crate::draw::shaded::late_tests).
    pub(in crate::draw) fn test_late(
        &mut self,
        shaded: &Shaded,
        tests: &Tests,
        sample: usize,
        mask: Mask,
        band: &mut Band,
    ) -> Mask {
        let quads = shaded.fragments.quads;
        let mut passed = 0;
        for (index, quad) in quads.quads.iter().enumerate() {
            let lanes = (mask >> (4 * index)) as QuadMask & WHOLE_QUAD;
            if lanes != 0 {
                let depths = shaded.depths(index, sample);
                let incoming = shaded.incoming(index, sample, lanes, depths);
                passed |= Mask::from(self.test(tests, band, &quads.shape(quad).facet, incoming).depth) << (4 * index);
            }
        }
        passed
    }

    /// `kept` are the lanes that the shader did not discard.
    pub(in crate::draw) fn count_discards(&mut self, fragments: &Fragments, kept: Mask) {
        let covered = &fragments.quads.coverage[fragments.samples()];
        self.discarded += covered.iter().map(|lanes| u64::from((lanes & !kept).count_ones())).sum::<u64>();
    }

    /// As [`Shaded::write`].
    pub(in crate::draw) fn write(
        &mut self,
        shaded: &Shaded,
        coverage: &Coverage,
        band: &mut Band,
        scratch: &mut Scratch,
    ) {
        let Fragments { stages, quads, .. } = *shaded.fragments;
        let samples = &coverage[..stages.rules.samples.count];
        let live = samples.iter().fold(0, |live, lanes| live | lanes);
        let faulty =
            stages.outputs.iter().fold(0, |faulty, output| faulty | self.find_non_finite(shaded, output, live));
        self.non_finite += samples.iter().map(|lanes| u64::from((lanes & faulty).count_ones())).sum::<u64>();
        if self.changes_colour || live == 0 {
            return shaded.write(coverage, band, scratch);
        }
        if let Some(first) = stages.outputs.first() {
            lanes_of(live).for_each(|lane| self.alphas.add(shaded.output(first.slots[3]).float(lane)));
        }
        let texels = |band: &Band| {
            let mut bytes = Vec::new();
            stages.outputs.iter().for_each(|output| output.target.copy_texels(quads, live, band, &mut bytes));
            bytes
        };
        let before = texels(band);
        shaded.write(coverage, band, scratch);
        self.changes_colour = texels(band) != before;
    }

    /// Gives the lanes of `live` that write NaN, or an infinity that the target will keep.
    fn find_non_finite(&mut self, shaded: &Shaded, output: &ColourOutput, live: Mask) -> Mask {
        let format = output.target.codec.format;
        if format.is_integer() {
            return 0;
        }
        let is_stored = matches!(format.numeric, Numeric::Float | Numeric::Ufloat);
        let least_faulty = f32::INFINITY.to_bits() + u32::from(!is_stored);
        let quads = shaded.fragments.quads;
        let mut all = 0;
        for channel in lanes_of(output.write_mask.into()) {
            let values = shaded.output(output.slots[channel]);
            let faulty = live & mask_where(|lane| values.float(lane).abs().to_bits() >= least_faulty);
            if faulty == 0 || !format.has(CHANNELS[channel]) {
                continue;
            }
            let found = lanes_of(faulty).map(|lane| {
                let [column, row] = quads.pixel(lane);
                let layer = quads.shape_of_lane(lane).facet.layer;
                NonFinite { row, column, layer, target: output.target.index, channel, bits: values[lane], is_stored }
            });
            self.first_non_finite = found.chain(self.first_non_finite).min();
            all |= faulty;
        }
        all
    }
}
