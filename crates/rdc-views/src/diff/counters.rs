//! How the counters of two frames differ, and which of that is noise.

use rdc_protocol::counters::{CPU_START, Counter, GPU_DURATION, GPU_START, Per, Settings, Summary, Unit};
use serde::Serialize;

use super::{Place, Steps, samples::Samples};
use crate::profile::{self, Profile};

const MOST_ACTIONS: usize = 10;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct CounterChange {
    pub key: String,
    pub unit: Unit,
    /// `None` for the whole frame.
    pub event: Option<Place>,
    pub a: Summary,
    pub b: Summary,
    /// The medians differ by no more than the samples do among themselves.
    pub noise: bool,
    /// `None` where only the summaries are known.
    #[serde(skip)]
    pub(super) samples: Option<Samples>,
}

impl CounterChange {
    pub(super) fn new(key: &str, unit: Unit, event: Option<Place>, [a, b]: [Summary; 2]) -> Self {
        let (change, do_overlap) = ((a.median - b.median).abs(), a.min <= b.max && b.min <= a.max);
        Self {
            key: key.into(),
            unit,
            event,
            a,
            b,
            noise: change > 0.0 && (do_overlap || change <= a.spread + b.spread),
            samples: None,
        }
    }

    /// Many samples can show a change although their ranges overlap.
    pub(super) fn with_samples(self, samples: Samples) -> Self {
        Self { noise: self.noise && !samples.differ_for_certain(), samples: Some(samples), ..self }
    }

    /// With A and B exchanged.
    #[must_use]
    pub fn swapped(&self) -> Self {
        let mut swapped = Self { event: self.event.map(Place::swapped), a: self.b, b: self.a, ..self.clone() };
        if let Some(samples) = &mut swapped.samples {
            samples.sides.reverse();
        }
        swapped
    }

    /// What it is of, its two values and their difference, as text.
    pub fn cells(&self) -> [String; 4] {
        let (a, b) = (self.a.median, self.b.median);
        let change = match self.noise {
            true => "noise".to_owned(),
            false if a == b => String::new(),
            false if a == 0.0 => profile::format(self.unit, b),
            false => format!("{:+.1}%", 100.0 * (b - a) / a.abs()),
        };
        let name = self.event.map_or(self.key.clone(), |place| format!("{} at {place}", self.key));
        let show = |summary| profile::format_with_spread(self.unit, summary);
        [name, show(self.a), show(self.b), change]
    }
}

impl Steps {
    /// What to measure in each capture for [`counter_changes`](Self::counter_changes), besides `keys`.
    pub fn settings(keys: impl IntoIterator<Item = String>, repeats: u32) -> Settings {
        let select = [GPU_DURATION, "pipeline"].map(String::from).into_iter().chain(keys).collect();
        Settings { select, per: vec![Per::Action, Per::Frame], repeats }
    }

    /// As [`measure`](Self::measure), from two frames that were measured apart.
    pub fn counter_changes(&self, profiles: [&Profile; 2]) -> Vec<CounterChange> {
        let both = |key, rows: [Option<usize>; 2]| {
            Some([profiles[0].get(rows[0]?, key).ok()?, profiles[1].get(rows[1]?, key).ok()?])
        };
        let frames = profiles.map(|profile| profile.range(Per::Frame).next());
        let counters = profiles[0].plan.counters.iter().filter(|it| ![GPU_START, CPU_START].contains(&it.key.as_str()));
        let of_frames = counters.filter_map(|Counter { key, unit, .. }| {
            Some(CounterChange::new(key, *unit, None, both(key.as_str(), frames)?))
        });

        let of_action = |&place: &Place| {
            let rows = [profiles[0].find(Per::Action, place.a?), profiles[1].find(Per::Action, place.b?)];
            Some(CounterChange::new(GPU_DURATION, Unit::Seconds, Some(place), both(GPU_DURATION, rows)?))
        };
        of_frames.chain(most_changed(self.places.iter().filter_map(of_action))).collect()
    }
}

/// The largest changes that are no noise, the largest first.
pub fn most_changed(actions: impl Iterator<Item = CounterChange>) -> Vec<CounterChange> {
    let size = |change: &CounterChange| (change.a.median - change.b.median).abs();
    let mut changed: Vec<_> = actions.filter(|it| !it.noise && size(it) > 0.0).collect();
    changed.sort_by(|one, other| size(other).total_cmp(&size(one)));
    changed.truncate(MOST_ACTIONS);
    changed
}
