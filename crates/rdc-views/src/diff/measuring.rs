//! Measures two frames in turns, A B B A, so that whatever else the machine does slows both alike.

use std::{collections::BTreeMap, slice};

use rdc_core::Progress;
use rdc_protocol::counters::{CPU_START, Counter, GPU_DURATION, GPU_START, Per, Settings, ValueType};

use super::{
    CounterChange, Limit, Place, Steps,
    counters::most_changed,
    samples::{ENOUGH, Samples},
};
use crate::profile::Profile;

/// Measures the first capture (0) or the second (1). Nothing else may use the device until [`Steps::measure`] ends.
pub trait Measure: AsyncFnMut(usize, Settings) -> Result<Profile, String> {}
impl<T: AsyncFnMut(usize, Settings) -> Result<Profile, String>> Measure for T {}

/// Counters that are sampled together.
struct Series {
    settings: Settings,
    /// As the device describes them.
    counters: Vec<Counter>,
    /// By the index of the action's place, or `None` for the frame, and then by that of the counter.
    samples: BTreeMap<(Option<usize>, usize), Samples>,
    rounds: u32,
}

impl Steps {
    /// Every counter of the whole frame, and then the actions whose time changed most, beyond noise. Each has `repeats`
    /// samples, and more while one of `limits` on it is in doubt.
    pub async fn measure(
        &self,
        limits: &[Limit],
        repeats: u32,
        measure: &mut impl Measure,
        report: &mut impl FnMut(Progress),
    ) -> Result<Vec<CounterChange>, String> {
        // Counting disturbs timing, and so does timing each action.
        let mut all = [
            Series::new(Per::Frame, [GPU_DURATION]),
            Series::of_counts(limits),
            Series::new(Per::Action, [GPU_DURATION]),
        ];
        let mut progress = Progress { done: 0, total: all.len() as u64 * u64::from(repeats) };
        report(progress);
        for series in &mut all {
            series
                .run(self, limits, repeats, measure, &mut |is_extra| report(advance(&mut progress, is_extra)))
                .await?;
        }
        let [time, counts, actions] = &all;
        Ok(time.changes(self).chain(counts.changes(self)).chain(most_changed(actions.changes(self))).collect())
    }

    /// In the place of [`measure`](Self::measure) where a frame runs on the `cpu` device, which gives no times. Counts
    /// do not vary, so each frame runs once.
    pub async fn count(
        &self,
        limits: &[Limit],
        measure: &mut impl Measure,
        report: &mut impl FnMut(Progress),
    ) -> Result<Vec<CounterChange>, String> {
        let mut series = Series::of_counts(limits);
        for side in 0..2 {
            report(Progress { done: side as u64, total: 2 });
            let profile = measure(side, series.settings.clone()).await?;
            if side == 0 {
                series.counters.clone_from(&profile.plan.counters);
            }
            series.take(self, side, &profile);
        }
        Ok(series.changes(self).collect())
    }

    /// Measures anew those of `changes` whose limits [need confirming](Limit::needs_confirming).
    pub async fn confirm(
        &self,
        changes: &mut [CounterChange],
        limits: &[Limit],
        repeats: u32,
        measure: &mut impl Measure,
        report: &mut impl FnMut(Progress),
    ) -> Result<(), String> {
        for change in changes {
            if !limits.iter().any(|limit| limit.needs_confirming(slice::from_ref(change))) {
                continue;
            }
            let mut progress = Progress { done: 0, total: repeats.into() };
            let mut series = Series::new(Per::Frame, [change.key.as_str()]);
            series
                .run(self, limits, repeats, measure, &mut |is_extra| report(advance(&mut progress, is_extra)))
                .await?;
            *change =
                series.changes(self).next().ok_or_else(|| format!("{} could not be measured again", change.key))?;
        }
        Ok(())
    }
}

fn advance(progress: &mut Progress, is_extra: bool) -> Progress {
    progress.done += 1;
    progress.total += u64::from(is_extra);
    *progress
}

impl Series {
    fn new<'a>(per: Per, keys: impl IntoIterator<Item = &'a str>) -> Self {
        let settings = Settings { select: keys.into_iter().map(String::from).collect(), per: vec![per], repeats: 1 };
        Self { settings, counters: Vec::new(), samples: BTreeMap::new(), rounds: 0 }
    }

    /// The pipeline's counts for the whole frame, and any other counter but the GPU's time that has a limit.
    fn of_counts(limits: &[Limit]) -> Self {
        let limited = limits.iter().filter_map(Limit::counter).filter(|&key| key != GPU_DURATION);
        Self::new(Per::Frame, limited.chain(["pipeline"]))
    }

    /// `after_round` is told whether the round was one more than `repeats`.
    async fn run(
        &mut self,
        steps: &Steps,
        limits: &[Limit],
        repeats: u32,
        measure: &mut impl Measure,
        after_round: &mut impl FnMut(bool),
    ) -> Result<(), String> {
        self.warm_up(measure).await?;
        while self.rounds < repeats || self.rounds < ENOUGH && self.is_in_doubt(steps, limits) {
            self.take_round(steps, measure).await?;
            after_round(self.rounds > repeats);
        }
        Ok(())
    }

    /// Drivers compile shaders in the first run. B goes last, so that A's first sample follows B as every other one does.
    async fn warm_up(&mut self, measure: &mut impl Measure) -> Result<(), String> {
        self.counters = measure(0, self.settings.clone()).await?.plan.counters;
        self.counters.retain(|counter| ![GPU_START, CPU_START].contains(&counter.key.as_str()));
        measure(1, self.settings.clone()).await.map(drop)
    }

    async fn take_round(&mut self, steps: &Steps, measure: &mut impl Measure) -> Result<(), String> {
        for side in if self.rounds.is_multiple_of(2) { [0, 1] } else { [1, 0] } {
            let profile = measure(side, self.settings.clone()).await?;
            self.take(steps, side, &profile);
        }
        self.rounds += 1;
        Ok(())
    }

    /// A value that the driver did not give is no sample.
    fn take(&mut self, steps: &Steps, side: usize, profile: &Profile) {
        let frame = profile.range(Per::Frame).map(|row| (None, row));
        let actions = steps.places.iter().enumerate().filter_map(|(at, &Place { a, b })| {
            let eid = [a?, b?][side];
            Some((Some(at), profile.find(Per::Action, eid)?))
        });
        for (place, row) in frame.chain(actions) {
            for (index, counter) in self.counters.iter().enumerate() {
                if let Ok(value) = profile.get(row, &counter.key) {
                    self.samples.entry((place, index)).or_default().sides[side].push(value.median);
                }
            }
        }
    }

    fn changes(&self, steps: &Steps) -> impl Iterator<Item = CounterChange> {
        self.samples.iter().filter_map(|(&(place, index), samples)| {
            let Counter { key, unit, value_type, .. } = &self.counters[index];
            let summaries = samples.summaries(*value_type == ValueType::Integer)?;
            let change = CounterChange::new(key, *unit, place.map(|at| steps.places[at]), summaries);
            Some(change.with_samples(samples.clone()))
        })
    }

    fn is_in_doubt(&self, steps: &Steps, limits: &[Limit]) -> bool {
        self.changes(steps).any(|change| limits.iter().any(|limit| limit.is_in_doubt(&change)))
    }
}

#[cfg(test)]
mod tests {
    use std::task::{Context, Poll, Waker};

    use rdc_protocol::{
        Backend, Device,
        counters::{Plan, Reply, Row, Summary, Unit},
    };

    use super::*;
    use crate::diff::Diff;

    fn frame_taking(seconds: f64, settings: Settings) -> Profile {
        let text = String::new;
        let device = Device {
            backend: Backend::Gl,
            index: 0,
            name: text(),
            driver: text(),
            api_version: text(),
            is_software: true,
        };
        let counter = Counter {
            key: GPU_DURATION.into(),
            name: text(),
            description: text(),
            category: text(),
            unit: Unit::Seconds,
            value_type: ValueType::Float,
            unavailable: None,
        };
        let counters = Vec::from_iter(Some(counter).filter(|it| settings.select.contains(&it.key)));
        let row = Row { per: settings.per[0], eid: 1, last: 1, kind: None, name: text(), markers: Vec::new() };
        let mut profile = Profile::new(Plan { device, settings, counters, passes: 1, runs: 1 });
        profile.apply(Reply::Rows(vec![row]));
        profile.apply(Reply::Values { counter: 0, values: vec![(0, Summary::of(&mut [seconds], false).unwrap())] });
        profile
    }

    /// Whether the limit is exceeded on a machine that slows by 4% with each run, and the side of each run.
    fn on_a_slowing_machine(seconds: [f64; 2]) -> (bool, Vec<usize>) {
        let limits = ["gpu_duration=5%".parse().unwrap()];
        let mut order = Vec::new();
        let mut measure = async |side: usize, settings| {
            order.push(side);
            Ok(frame_taking(seconds[side] * (1.0 + 0.04 * order.len() as f64), settings))
        };
        let Poll::Ready(Ok(changes)) = Box::pin(Steps::default().measure(&limits, 5, &mut measure, &mut |_| ()))
            .as_mut()
            .poll(&mut Context::from_waker(Waker::noop()))
        else {
            panic!("measuring never waits")
        };
        (limits[0].check(&Diff::default(), None, &changes).unwrap().is_some(), order)
    }

    #[test]
    fn a_slowing_machine_fails_only_a_slower_frame() {
        let (is_exceeded, order) = on_a_slowing_machine([0.010, 0.010]);
        assert!(!is_exceeded);
        assert_eq!(order[..10], [0, 1, 0, 1, 1, 0, 0, 1, 1, 0]);
        assert!(on_a_slowing_machine([0.010, 0.016]).0);
    }
}
