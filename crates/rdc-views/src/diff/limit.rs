//! Limits on how far a total or a counter may rise, for CI.

use std::str::FromStr;

use rdc_protocol::counters::{GPU_DURATION, Unit};

use super::{CounterChange, Diff, Pictures, ProblemKind, samples::Verdict, totals};
use crate::profile;

const PIXELS: &str = "pixels";

/// The names of the limits on what is new in B.
const PROBLEMS: [(&str, ProblemKind); 4] = [
    ("api_errors", ProblemKind::ApiError),
    ("api_warnings", ProblemKind::ApiWarning),
    ("left_out", ProblemKind::LeftOut),
    ("replay_notes", ProblemKind::ReplayNote),
];

/// `draws` allows no rise, `draws=10` a rise of ten, and `gpu_duration=5%` one of a twentieth.
#[derive(Clone, Debug, PartialEq)]
pub struct Limit {
    key: String,
    rise: f64,
    is_percent: bool,
}

impl FromStr for Limit {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (key, amount) = text.split_once('=').unwrap_or((text, "0"));
        let key = key.trim().to_ascii_lowercase().replace('-', "_");
        let number = amount.trim().trim_end_matches('%');
        match number.parse() {
            Ok(rise @ 0.0..f64::INFINITY)
                if !key.is_empty() && key.bytes().all(|c| c.is_ascii_alphanumeric() || b"_.".contains(&c)) =>
            {
                let key = if key == "gpu_time" { GPU_DURATION.into() } else { key };
                Ok(Self { key, rise, is_percent: number != amount.trim() })
            }
            _ => Err("a limit is NAME, NAME=NUMBER or NAME=PERCENT%, such as draws=10 or gpu_duration=5%".into()),
        }
    }
}

impl Limit {
    /// The names that need no replay.
    pub const TOTALS: &[&str] = &totals::KEYS;

    /// The names that count what goes wrong in B and not in A.
    pub fn problems() -> impl Iterator<Item = &'static str> {
        PROBLEMS.into_iter().map(|(name, _)| name)
    }

    /// The name of what it limits.
    pub fn key(&self) -> &str {
        &self.key
    }

    pub fn needs_replay(&self) -> bool {
        match self.problem() {
            Some(kind) => kind == ProblemKind::ReplayNote,
            None => !Self::TOTALS.contains(&self.key.as_str()),
        }
    }

    /// The counter that it is on, if it is on one.
    pub fn counter(&self) -> Option<&str> {
        (self.needs_replay() && self.problem().is_none() && self.key != PIXELS).then_some(&self.key)
    }

    /// A sentence for a counter whose median is past the limit, but whose samples are too noisy to bear that out.
    pub fn doubt(&self, counters: &[CounterChange]) -> Option<String> {
        let change = counters.iter().find(|change| self.is_on(change) && self.verdict(change) != Verdict::Above)?;
        let rise = change.b.median - change.a.median;
        (rise > self.allowed(change.a.median)).then(|| {
            let (key, rise, samples) = (&self.key, profile::format(change.unit, rise), change.b.samples);
            format!("{key} rose by {rise}, but {samples} samples are too noisy to show that it is over its limit.")
        })
    }

    /// How the limit is exceeded, if it is. Noise never exceeds one. It is an error if its value is missing.
    pub fn check(
        &self,
        diff: &Diff,
        pictures: Option<&Pictures>,
        counters: &[CounterChange],
    ) -> Result<Option<String>, String> {
        let key = &self.key;
        let total = diff.totals.iter().find(|total| total.key == *key);
        let counter = counters.iter().find(|counter| self.is_on(counter));
        let (unit, whole, rise) = match (total, counter, pictures.filter(|_| key == PIXELS)) {
            _ if let Some(kind) = self.problem() => {
                let problems = diff.problems.iter().filter(|problem| problem.kind == kind);
                let in_a: u64 = problems.clone().map(|problem| problem.a).sum();
                (Unit::Count, in_a as f64, problems.map(|problem| problem.rise()).sum::<u64>() as f64)
            }
            (Some(total), ..) => (
                if total.is_memory() { Unit::Bytes } else { Unit::Count },
                total.a as f64,
                total.b as f64 - total.a as f64,
            ),
            (_, Some(counter), _) if self.verdict(counter) != Verdict::Above => return Ok(None),
            (_, Some(counter), _) => (counter.unit, counter.a.median, counter.b.median - counter.a.median),
            (.., Some(pictures)) => (Unit::Count, pictures.pixels as f64, pictures.differing_pixels as f64),
            _ => return Err(format!("{key} was not measured in both captures, so its limit cannot be checked")),
        };
        let allowed = self.allowed(whole);
        let [shown, limit] = [rise, allowed].map(|value| profile::format(unit, value));
        let what = if key == PIXELS { format!("{shown} pixels differ") } else { format!("{key} rose by {shown}") };
        Ok((rise > allowed).then(|| format!("{what}, over the limit of {limit}")))
    }

    /// Whether it is exceeded by a counter that varies from run to run. See [`Steps::confirm`](super::Steps::confirm).
    pub fn needs_confirming(&self, counters: &[CounterChange]) -> bool {
        let varies = |CounterChange { a, b, .. }: &CounterChange| a.min < a.max || b.min < b.max;
        counters.iter().any(|change| self.is_on(change) && varies(change) && self.verdict(change) == Verdict::Above)
    }

    /// Whether more samples could settle it.
    pub(super) fn is_in_doubt(&self, change: &CounterChange) -> bool {
        self.is_on(change) && self.verdict(change) == Verdict::InDoubt
    }

    fn is_on(&self, change: &CounterChange) -> bool {
        change.key == self.key && change.event.is_none()
    }

    fn verdict(&self, change: &CounterChange) -> Verdict {
        match &change.samples {
            Some(samples) => samples.verdict(self.allowed(change.a.median)),
            None if change.noise => Verdict::NotAbove,
            None => Verdict::Above,
        }
    }

    fn allowed(&self, whole: f64) -> f64 {
        if self.is_percent { whole.abs() * self.rise / 100.0 } else { self.rise }
    }

    fn problem(&self) -> Option<ProblemKind> {
        PROBLEMS.into_iter().find(|(name, _)| *name == self.key).map(|(_, kind)| kind)
    }
}

#[cfg(test)]
mod tests {
    use rdc_protocol::counters::Summary;

    use super::*;

    /// Whether a limit is exceeded, from two sets of milliseconds: the least, the median and the most.
    fn exceeds(limit: &str, times: [[f64; 3]; 2]) -> bool {
        let summary =
            |[min, median, max]: [f64; 3]| Summary { median, min, max, spread: (max - min) / 4.0, samples: 5 };
        let change =
            CounterChange::new(GPU_DURATION, Unit::Seconds, None, times.map(|it| summary(it.map(|ms| ms / 1e3))));
        limit.parse::<Limit>().unwrap().check(&Diff::default(), None, &[change]).unwrap().is_some()
    }

    #[test]
    fn time_must_rise_past_the_limit_and_past_the_spread() {
        let (quick, slow) = ([9.9, 10.0, 10.1], [10.9, 11.0, 11.1]);
        assert!(exceeds("gpu_duration=5%", [quick, slow]));
        assert!(exceeds("gpu-time=0.0005", [quick, slow]));
        assert!(!exceeds("gpu_duration=15%", [quick, slow]));
        assert!(!exceeds("gpu_duration", [slow, quick]));
        assert!(!exceeds("gpu_duration=5%", [[8.0, 10.0, 12.0], slow]));
    }

    #[test]
    fn a_malformed_limit_is_refused() {
        for text in ["", "draws=", "draws=-1", "draws=NaN", "draws>5", "draws=1,5%"] {
            assert!(text.parse::<Limit>().is_err(), "{text}");
        }
    }
}
