//! Shades queued quads, and takes their samples through the late tests to the targets.

use std::sync::OnceLock;

use super::{
    Statistics,
    colour::Scratch,
    interpolation::{Fragments, Weights, supply},
    plan::FragmentStages,
    quads::{Coverage, QUADS, Quads, whole_quads},
    queue::Queue,
    shaded::{Shaded, late_tests},
    tally::Tally,
    targets::Band,
    workers::Worker,
};
use crate::{
    Error, Mask, Result,
    machine::{Active, Watch},
    vectorised,
};

/// Takes one draw's quads in one band.
pub struct Shading<'a> {
    stages: &'a FragmentStages<'a>,
    /// Any thread can set it, and then all stop.
    failure: &'a OnceLock<Error>,
    is_loaded: bool,
    pub statistics: Statistics,
    pub tally: Option<Tally>,
}

/// What a thread keeps from batch to batch, so as not to clear it for each.
pub struct Buffers {
    weights: Weights,
    pub colour: Scratch,
}

impl Default for Buffers {
    fn default() -> Self {
        Self { weights: Weights::ZERO, colour: Scratch::ZERO }
    }
}

impl<'a> Shading<'a> {
    pub fn new(stages: &'a FragmentStages<'a>, failure: &'a OnceLock<Error>) -> Self {
        Self { stages, failure, is_loaded: false, statistics: Statistics::default(), tally: None }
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
        let Some(shader) = &self.stages.shader else { return Ok(()) };
        let mut done = 0;
        while queue.quads.len() - done >= least {
            if let Some(error) = self.failure.get() {
                return Err(error.clone());
            }
            if !std::mem::replace(&mut self.is_loaded, true) {
                worker.batch.load(shader);
            }
            done += shade_batch(self, queue, done, band, worker)?;
        }
        queue.remove(done);
        Ok(())
    }

    #[inline(always)]
    fn shade(&mut self, fragments: &Fragments, band: &mut Band, worker: &mut Worker) -> Result<()> {
        self.statistics.fragment_invocations += u64::from(fragments.live().count_ones());
        let kept = fragments.run(band, worker)?;
        if let Some(tally) = &mut self.tally {
            tally.count_discards(fragments, kept);
        }
        if kept == 0 {
            return Ok(());
        }

        let shaded = Shaded::new(fragments, worker.batch);
        let kept = kept & shaded.alpha_test();
        let mut coverage = Coverage::default();
        for sample in fragments.samples() {
            let mut mask = fragments.quads.coverage[sample] & kept & shaded.coverage(sample);
            if let Some(tests) = &self.stages.late_tests {
                mask = match &mut self.tally {
                    None => late_tests(&shaded, tests, sample, mask, band),
                    Some(tally) => tally.test_late(&shaded, tests, sample, mask, band),
                };
            }
            coverage[sample] = mask;
            self.statistics.samples_passed += u64::from(mask.count_ones());
        }
        match &mut self.tally {
            None => shaded.write(&coverage, band, &mut worker.buffers.colour),
            Some(tally) => tally.write(&shaded, &coverage, band, &mut worker.buffers.colour),
        }
        Ok(())
    }
}

vectorised! {
    /// Shades the queue's quads from `first` on, as far as they fit a batch, and gives how many did.
    fn shade_batch(
        shading: &mut Shading,
        queue: &Queue,
        first: usize,
        band: &mut Band,
        worker: &mut Worker,
    ) -> Result<usize> {
        let stages = shading.stages;
        let must_not_overlap = !stages.fetched.is_empty();
        let quads = Quads::new(&queue.quads[first..], &queue.shapes, stages.rules.samples.count, must_not_overlap);
        for sample in stages.invocations() {
            shading.shade(&Fragments { stages, quads: &quads, sample }, band, worker)?;
        }
        Ok(quads.quads.len())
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
    #[inline(always)]
    pub fn run(&self, band: &Band, worker: &mut Worker) -> Result<Mask> {
        self.trace(band, worker, None)
    }

    /// As [`run`](Self::run), and tells `watch` what its lane does.
    #[inline(always)]
    pub fn trace(&self, band: &Band, worker: &mut Worker, watch: Option<&mut Watch>) -> Result<Mask> {
        let live = self.live();
        let Some(shader) = self.stages.shader.as_ref().filter(|_| live != 0) else { return Ok(live) };
        supply(self, shader, worker.batch, band, &mut worker.buffers.weights);
        let helpers = if shader.program.needs_quads() { whole_quads(live) & !live } else { 0 };
        worker.batch.trace(shader, Active { live, helpers }, worker.storage, &mut Fragments { ..*self }, watch)
    }
}
