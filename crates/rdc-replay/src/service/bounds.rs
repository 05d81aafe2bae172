//! Answers "what bounds this?" by experiment.

use rdc_protocol::{
    NoteKind, Reply,
    bounds::{Bounds, Experiment, Limit, Saving, Trial},
    counters::{self, Summary},
};

use super::Service;
use crate::{
    FaultKind, Result, Span,
    counters::{Load, load},
    edits::timing::{Difference, Samples, Stopwatch},
    fault, require,
};

const TRIALS: [Trial; 5] =
    [Trial::Skip, Trial::TinyScissor, Trial::TrivialFragment, Trial::TinyTextures, Trial::NoBlending];

impl Service {
    pub(super) fn bounds(&mut self, span: Span, rounds: u32, stream: &mut dyn FnMut(Reply)) -> Result<Bounds> {
        let Span { first, last } = span;
        self.require_event(last)?;
        require!((1..=last).contains(&first), BadRequest, "events {first} to {last} are no range");
        let report = &mut |progress| stream(Reply::Counters(counters::Reply::Ran(progress)));
        Stopwatch { replay: &mut *self.replay, journal: &self.journal, report }.check(rounds)?;

        let base = self.lend_device();
        let mut variants = vec![base.clone()];
        let mut experiments = Vec::new();
        for trial in TRIALS {
            let made = self.editor().experiment(&base, span, trial);
            let taken = made.and_then(|patches| {
                self.replay.set_patches(patches.clone()).map(|()| patches).map_err(|refusal| refusal.fault)
            });
            let absent = match taken {
                Err(fault) if fault.kind() == FaultKind::Cancelled => return Err(fault),
                taken => taken.map(|patches| variants.push(patches)).err().map(|fault| fault.to_string()),
            };
            experiments.push(Experiment { trial, saving: None, absent });
        }

        let mut stopwatch = Stopwatch { replay: &mut *self.replay, journal: &self.journal, report };
        let samples = stopwatch.time(&variants, &[vec![span]], rounds)?.concat();
        let time = Summary::of(&mut samples[0].iter().flatten().copied().collect::<Vec<_>>(), false);
        let time = time.filter(|time| time.median > 0.0).ok_or_else(|| fault!(Driver, "the device gave it no time"))?;
        for (experiment, changed) in experiments.iter_mut().filter(|it| it.absent.is_none()).zip(&samples[1..]) {
            experiment.saving = saving(&samples[0], changed);
            experiment.absent = experiment.saving.is_none().then(|| "the device gave too few times".into());
        }
        // They come last, as the GPU idles while they are read, and then runs slowly.
        self.replay.set_patches(base).map_err(|refusal| refusal.fault)?;
        let Load { throughputs, busy } = self.load_if_readable(span)?;
        let (limit, mut sentence) = rdc_views::profile::judge(time, &experiments, &throughputs, busy);
        if limit == Limit::Arithmetic && !self.editor().can_shrink_all_textures(span) {
            sentence +=
                " The cost may instead be that of reading textures which cannot be shrunk, such as shadow maps.";
        }
        Ok(Bounds { first, last, limit, sentence, time, experiments, throughputs, busy })
    }

    /// The experiments stand without the hardware's counters.
    fn load_if_readable(&mut self, span: Span) -> Result<Load> {
        match load(&mut self.counter_subject()?, span) {
            Err(fault) if fault.kind() != FaultKind::Cancelled => {
                self.journal.note(NoteKind::Timing, None, format!("the hardware's throughputs were not read: {fault}"));
                Ok(Load::default())
            }
            load => load,
        }
    }
}

/// Each round's saving is a share of that round's own time.
fn saving(before: &Samples, after: &Samples) -> Option<Saving> {
    let left = |(before, after): (&Option<f64>, &Option<f64>)| Some((*after)? / before.filter(|&time| time > 0.0)?);
    let left = before.iter().zip(after).map(left).collect();
    let Difference { change, interval, .. } = Difference::of(&left, &vec![Some(1.0); before.len()])?;
    Some(Saving { median: change, interval })
}
