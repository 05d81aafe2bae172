//! Shades queued quads, and takes their samples through the late tests to the targets.

use std::sync::OnceLock;

use super::{
    Statistics,
    bins::BAND_ROWS,
    colour::{Scratch, Source},
    depth_stencil::{Comparison, Incoming, Passed, Tests},
    interface::ColourSlots,
    interpolation::{Fragments, Weights, supply},
    plan::FragmentStages,
    quads::{Coverage, QUADS, Quads, whole_quads},
    rasteriser::{Quad, Queue, Queued},
    shape::DEPTH,
    targets::Band,
    tile::{TILE_WIDTH, Tile, per_pixel, quad_of, tile_of},
    workers::Worker,
};
use crate::{
    Error, Lanes, Mask, Result,
    machine::{Active, Batch},
    mask_of, vectorised,
};

/// Takes one draw's quads in one band.
pub struct Shading<'a> {
    stages: &'a FragmentStages<'a>,
    /// Any thread can set it, and then all stop.
    failure: &'a OnceLock<Error>,
    is_loaded: bool,
    pub statistics: Statistics,
}

/// What a thread keeps from batch to batch, so as not to clear it for each.
pub struct Buffers {
    weights: Weights,
    colour: Scratch,
}

/// A batch whose shader has run.
pub struct Shaded<'a> {
    pub fragments: &'a Fragments<'a>,
    batch: &'a Batch,
    /// What smooth lines and fading points multiply alpha by.
    opacity: Option<Lanes>,
}

impl Default for Buffers {
    fn default() -> Self {
        Self { weights: Weights::ZERO, colour: Scratch::ZERO }
    }
}

impl<'a> Shading<'a> {
    pub fn new(stages: &'a FragmentStages<'a>, failure: &'a OnceLock<Error>) -> Self {
        Self { stages, failure, is_loaded: false, statistics: Statistics::default() }
    }

    /// Leaves the quads that do not fill a batch in the queue.
    pub fn shade_whole_batches(&mut self, queue: &mut Queue, band: &mut Band, worker: &mut Worker) -> Result<()> {
        self.shade_queue(queue, QUADS, band, worker)?;
        (worker.tick)();
        Ok(())
    }

    pub fn shade_all(&mut self, queue: &mut Queue, band: &mut Band, worker: &mut Worker) -> Result<()> {
        self.shade_queue(queue, 1, band, worker)
    }

    fn shade_queue(&mut self, queue: &mut Queue, least: usize, band: &mut Band, worker: &mut Worker) -> Result<()> {
        let stages = self.stages;
        let Some(shader) = &stages.shader else { return Ok(()) };
        let samples = stages.rules.samples.count;
        let mut done = 0;
        while queue.quads.len() - done >= least {
            if let Some(error) = self.failure.get() {
                return Err(error.clone());
            }
            if !std::mem::replace(&mut self.is_loaded, true) {
                worker.batch.load(shader);
            }
            let quads = Quads::new(&queue.quads[done..], &queue.shapes, samples, !stages.fetched.is_empty());
            for sample in stages.invocations() {
                self.shade(&Fragments { stages, quads: &quads, sample }, band, worker)?;
            }
            done += quads.quads.len();
        }
        queue.remove(done);
        Ok(())
    }

    fn shade(&mut self, fragments: &Fragments, band: &mut Band, worker: &mut Worker) -> Result<()> {
        self.statistics.fragment_invocations += u64::from(fragments.live().count_ones());
        let kept = fragments.run(band, worker)?;
        if kept == 0 {
            return Ok(());
        }

        let shaded = Shaded::new(fragments, worker.batch);
        let kept = kept & shaded.alpha_test();
        let mut coverage = Coverage::default();
        for sample in fragments.samples() {
            let mut mask = fragments.quads.coverage[sample] & kept & shaded.coverage(sample);
            if let Some(tests) = &self.stages.late_tests {
                mask = late_tests(&shaded, tests, sample, mask, band);
            }
            coverage[sample] = mask;
            self.statistics.samples_passed += u64::from(mask.count_ones());
        }
        shaded.write(&coverage, band, worker.buffers);
        Ok(())
    }
}

impl FragmentStages<'_> {
    /// The sample of each run of the shader on a batch.
    pub fn invocations(&self) -> impl Iterator<Item = Option<usize>> {
        let runs = if self.shades_samples { self.rules.samples.count } else { 1 };
        (0..runs).map(|sample| self.shades_samples.then_some(sample))
    }
}

impl Fragments<'_> {
    /// Those that this run is for.
    pub fn samples(&self) -> std::ops::Range<usize> {
        self.sample.map_or(0..self.stages.rules.samples.count, |sample| sample..sample + 1)
    }

    fn live(&self) -> Mask {
        self.quads.coverage[self.samples()].iter().fold(0, |live, mask| live | mask)
    }

    /// Gives the lanes that were not discarded. The registers have been loaded.
    pub fn run(&self, band: &Band, worker: &mut Worker) -> Result<Mask> {
        let live = self.live();
        let Some(shader) = self.stages.shader.as_ref().filter(|_| live != 0) else { return Ok(live) };
        supply(self, shader, worker.batch, band, &mut worker.buffers.weights);
        let helpers = if shader.program.needs_quads() { whole_quads(live) & !live } else { 0 };
        worker.batch.run(shader, Active { live, helpers }, worker.storage, &mut Fragments { ..*self })
    }
}

impl<'a> Shaded<'a> {
    pub fn new(fragments: &'a Fragments<'a>, batch: &'a Batch) -> Self {
        let quads = fragments.quads;
        let fades = |shape: &Queued| shape.facet.stroke.is_some() || shape.facet.opacity != 1.0;
        let opacity = quads.shapes().iter().any(fades).then(|| {
            Lanes::from_floats(|lane| {
                let Queued { facet, chunk } = quads.shape_of_lane(lane);
                let stroke = facet.stroke.and_then(|stroke| chunk.strokes.get(stroke as usize));
                stroke.map_or(facet.opacity, |stroke| stroke.coverage(quads.pixel(lane).map(u32::cast_signed)))
            })
        });
        Self { fragments, batch, opacity }
    }

    /// One that is not written is zero.
    #[inline(always)]
    pub fn output(&self, slot: Option<usize>) -> &'a Lanes {
        let shader = self.fragments.stages.shader.as_ref();
        slot.zip(shader).map_or(&Lanes::ZERO, |(slot, shader)| self.batch.output(shader, slot))
    }

    fn faded_alpha(&self, colour: ColourSlots) -> Lanes {
        let alpha = self.output(colour[3]);
        self.opacity.map_or(*alpha, |opacity| Lanes::from_floats(|lane| alpha.float(lane) * opacity.float(lane)))
    }

    fn where_first_alpha(&self, holds: impl Fn(f32) -> bool) -> Mask {
        let alpha = self.faded_alpha(self.fragments.stages.interface.outputs.colours[0]);
        mask_of(&Lanes::from_fn(|lane| u32::from(holds(alpha.float(lane))).wrapping_neg()))
    }

    pub fn alpha_test(&self) -> Mask {
        let Some(test) = self.fragments.stages.alpha_test else { return Mask::MAX };
        let comparison = Comparison::new(test.function);
        self.where_first_alpha(|alpha| comparison.holds(alpha.clamp(0.0, 1.0), test.reference))
    }

    /// The lanes whose sample mask and alpha keep a sample.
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

    /// Tests one sample of the lanes in `mask` of the batch's quad `index`. The result is in that quad's four bits.
    #[inline(always)]
    pub fn test_quad(&self, tests: &Tests, index: usize, sample: usize, mask: u32, band: &mut Band) -> Passed {
        let Fragments { stages, quads, .. } = self.fragments;
        let quad = &quads.quads[index];
        let facet = &quads.shape(quad).facet;
        // The quad stands in both halves of its tile, and the mask picks the right one.
        let lane_of = |pixel: usize| index % QUADS * 4 + pixel / TILE_WIDTH * 2 + pixel % 2;
        let outputs = &stages.interface.outputs;
        let depths = match outputs.depth {
            Some(_) => {
                let depths = self.output(outputs.depth);
                per_pixel(|pixel| depths.float(lane_of(pixel)))
            }
            None => {
                let depths = self.interpolated_depths(quad, sample);
                per_pixel(|pixel| depths[lane_of(pixel) % 4])
            }
        };
        let references = outputs.stencil_reference.map(|_| {
            let references = self.output(outputs.stencil_reference);
            per_pixel(|pixel| references[lane_of(pixel)] as u8)
        });

        let column = usize::from(quad.column);
        let half = column / 2 % 2;
        let tile = Tile { column: column - 2 * half, row: usize::from(quad.row) % BAND_ROWS };
        let mut images = tests.images(band, facet.layer, sample);
        let passed = tests.run(&mut images, facet, &Incoming { tile, mask: tile_of(mask, half), depths, references });
        Passed {
            bounds: quad_of(passed.bounds, half),
            stencil: quad_of(passed.stencil, half),
            depth: quad_of(passed.depth, half),
        }
    }

    #[inline(always)]
    pub fn interpolated_depths(&self, quad: &Quad, sample: usize) -> [f32; 4] {
        let samples = &self.fragments.stages.rules.samples;
        let planes = &self.fragments.quads.shape(quad).facet.planes;
        let mut depths = [0.0; 4];
        for (lane, depth) in (0..).zip(&mut depths) {
            let pixel = [u32::from(quad.column) + lane % 2, u32::from(quad.row) + lane / 2];
            let offset = samples.offset(sample, pixel);
            let place = |axis: usize| (pixel[axis].cast_signed() - planes.origin[axis]) as f32 + offset[axis];
            *depth = planes.at(DEPTH, place(0), place(1));
        }
        depths
    }

    pub fn write(&self, coverage: &Coverage, band: &mut Band, buffers: &mut Buffers) {
        let Fragments { stages, quads, .. } = self.fragments;
        let coverage = &coverage[..stages.rules.samples.count];
        if coverage.iter().all(|&mask| mask == 0) {
            return;
        }
        for output in &stages.outputs {
            let mut source = Source { colour: output.slots.map(|slot| self.output(slot)), second: [&Lanes::ZERO; 4] };
            if let Some(slots) = output.second_slots {
                source.second = slots.map(|slot| self.output(slot));
            }
            let alpha;
            if (stages.alpha_to_one || self.opacity.is_some()) && !output.target.codec.format.is_integer() {
                alpha =
                    if stages.alpha_to_one { Lanes::splat(1.0_f32.to_bits()) } else { self.faded_alpha(output.slots) };
                source.colour[3] = &alpha;
            }
            output.write(&source, quads, coverage, band, &mut buffers.colour);
        }
    }
}

vectorised! {
    /// Quad by quad, in order. Gives the lanes that pass.
    fn late_tests(shaded: &Shaded, tests: &Tests, sample: usize, mask: Mask, band: &mut Band) -> Mask {
        let mut passed = 0;
        for index in 0..shaded.fragments.quads.quads.len() {
            let lanes = (mask >> (4 * index)) as u32 & 0xF;
            if lanes != 0 {
                passed |= Mask::from(shaded.test_quad(tests, index, sample, lanes, band).depth) << (4 * index);
            }
        }
        passed
    }
}
