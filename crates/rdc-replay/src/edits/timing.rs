//! Times the frame under several sets of patches, in turn, so that a machine's drift falls on all of them alike.

use std::rc::Rc;

use rdc_core::{Capture, Progress, frame::Frame};
use rdc_protocol::{
    counters::{GPU_DURATION, MAX_REPEATS, Per, Summary},
    edits::{Effect, LEAST_PAIRS, TimeChange},
};
use web_time::Instant;

use super::Patches;
use crate::{CounterGroup, Journal, Replay, Result, Run, Span, counters::boundaries, fault, require};

/// The share of intervals that may miss the true median, on each side.
const TAIL: f64 = 0.025;

pub struct Stopwatch<'a> {
    pub replay: &'a mut dyn Replay,
    pub journal: &'a Journal,
    /// It is told of each round.
    pub report: &'a mut dyn FnMut(Progress),
}

/// One span's time in each round. `None` where the device gave none.
pub type Samples = Vec<Option<f64>>;

impl Stopwatch<'_> {
    /// The frame, and then each pass. It leaves the device with either set of patches.
    pub fn compare(
        &mut self,
        capture: &Capture,
        frame: &Frame,
        patches: &Rc<Patches>,
        effects: &[Effect],
        pairs: u32,
    ) -> Result<Vec<TimeChange>> {
        require!(**patches != Patches::default(), BadRequest, "no edit is in force");
        let layers = [Per::Frame, Per::Pass].map(|per| boundaries::list(capture, frame, per));
        let spans = layers.each_ref().map(|rows| rows.iter().map(|row| row.span).collect::<Vec<_>>());
        let samples = self.time(&[Rc::default(), patches.clone()], &spans, pairs)?;
        let edited: rdc_protocol::edits::Events = effects.iter().flat_map(|it| it.events.ranges()).cloned().collect();
        let mut changes = Vec::new();
        for (row, (before, after)) in layers.iter().flatten().zip(samples[0].iter().zip(&samples[1])) {
            let Some(Difference { original, edited: changed, change, interval }) = Difference::of(before, after) else {
                continue;
            };
            let next = edited.ranges().partition_point(|range| *range.end() < row.span.first);
            let is_edited = edited.ranges().get(next).is_some_and(|range| *range.start() <= row.span.last);
            let row = row.describe(capture, frame);
            changes.push(TimeChange { row, is_edited, original, edited: changed, change, interval });
        }
        require!(!changes.is_empty(), Driver, "the device gave no times");
        Ok(changes)
    }

    /// By variant, and then by the spans of all `layers` in order. The spans of one layer do not overlap.
    pub fn time(&mut self, variants: &[Rc<Patches>], layers: &[Vec<Span>], rounds: u32) -> Result<Vec<Vec<Samples>>> {
        self.check(rounds)?;
        let mut samples = vec![vec![Samples::new(); layers.iter().map(Vec::len).sum()]; variants.len()];
        // Round 0 warms each variant up. The order turns, so that none always follows the same other.
        for round in 0..=rounds {
            for turn in 0..variants.len() {
                let variant = (turn + round as usize) % variants.len();
                self.replay.set_patches(variants[variant].clone()).map_err(|refusal| refusal.fault)?;
                let times = layers.iter().map(|spans| self.run(spans)).collect::<Result<Vec<_>>>()?;
                if round > 0 {
                    samples[variant].iter_mut().zip(times.concat()).for_each(|(all, time)| all.push(time));
                }
            }
            (self.report)(Progress { done: u64::from(round) + 1, total: u64::from(rounds) + 1 });
        }
        Ok(samples)
    }

    /// Fails unless the device can be timed so often.
    pub fn check(&mut self, rounds: u32) -> Result<()> {
        let allowed = LEAST_PAIRS..=MAX_REPEATS;
        require!(allowed.contains(&rounds), BadRequest, "it takes from {LEAST_PAIRS} to {MAX_REPEATS} samples");
        let counters = self.replay.as_measure().map(|meter| meter.counters()).unwrap_or_default();
        let clock = counters.into_iter().find(|counter| counter.key == GPU_DURATION);
        let lack = clock.map_or(Some("the device has no clock".into()), |clock| clock.unavailable);
        lack.map_or(Ok(()), |reason| Err(fault!(Unsupported, "the frame cannot be timed: {reason}")))
    }

    fn run(&mut self, spans: &[Span]) -> Result<Vec<Option<f64>>> {
        self.journal.check_cancelled()?;
        let mut times = vec![None; spans.len()];
        if let Some(meter) = self.replay.as_measure().filter(|_| !spans.is_empty()) {
            let group = CounterGroup { keys: vec![GPU_DURATION.into()], passes: 1 };
            for reading in meter.measure(&Run { group: &group, spans, epoch: Instant::now() }, &mut |_, _| ())? {
                times[reading.span] = reading.value.ok().map(|value| value.as_f64()).filter(|time| time.is_finite());
            }
        }
        Ok(times)
    }
}

/// What paired samples say of a change.
#[derive(Clone, Copy, Debug)]
pub struct Difference {
    pub original: Summary,
    pub edited: Summary,
    pub change: f64,
    pub interval: [f64; 2],
}

impl Difference {
    /// `None` if too few rounds have both times.
    pub fn of(before: &Samples, after: &Samples) -> Option<Self> {
        let pairs = before.iter().zip(after).filter_map(|(before, after)| before.zip(*after));
        let (mut original, mut edited): (Vec<_>, Vec<_>) = pairs.clone().unzip();
        let mut differences: Vec<_> = pairs.map(|(before, after)| after - before).collect();
        differences.sort_by(f64::total_cmp);
        let outside = ranks_outside(differences.len())?;
        Some(Self {
            interval: [differences[outside], differences[differences.len() - 1 - outside]],
            change: Summary::of(&mut differences, false)?.median,
            original: Summary::of(&mut original, false)?,
            edited: Summary::of(&mut edited, false)?,
        })
    }
}

/// How many of so many sorted samples lie beyond each end of the median's interval. It is the sign test's, which
/// assumes nothing of how times are distributed. `None` if even the whole range is too narrow.
fn ranks_outside(samples: usize) -> Option<usize> {
    let mut exactly = 0.5_f64.powi(samples as i32);
    let mut at_most = 0.0;
    let is_rare = |&below: &usize| {
        at_most += exactly;
        exactly *= (samples - below) as f64 / (below + 1) as f64;
        at_most <= TAIL
    };
    (0..samples).take_while(is_rare).last()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The critical values of the two-sided sign test at 5%.
    #[test]
    fn the_interval_is_the_sign_tests() {
        let expected = [(5, None), (6, Some(0)), (9, Some(1)), (12, Some(2)), (20, Some(5)), (100, Some(39))];
        assert_eq!(expected.map(|(samples, _)| (samples, ranks_outside(samples))), expected);
    }

    #[test]
    fn drift_that_both_share_is_no_part_of_a_change() {
        let before: Samples = (0..9).map(|round| Some(100.0 * f64::from(round))).collect();
        let after: Samples = (0..9).map(|round| Some(101.0 * f64::from(round) + 1.0)).collect();
        let Difference { change, interval, .. } = Difference::of(&before, &after).unwrap();
        assert_eq!((change, interval), (5.0, [2.0, 8.0]));
    }
}
