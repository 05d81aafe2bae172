//! The GPU times of a frame that replays over and over.

use serde::Serialize;

/// Percentiles in seconds. Each is the time of a frame that ran: the one of the nearest rank.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FrameTimes {
    pub min: f64,
    pub median: f64,
    pub p95: f64,
    pub p99: f64,
    pub max: f64,
}

impl FrameTimes {
    pub fn of(times: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut sorted: Vec<_> = times.into_iter().collect();
        sorted.sort_by(f64::total_cmp);
        let at = |percent: usize| sorted.get((sorted.len() * percent).div_ceil(100).saturating_sub(1)).copied();
        Some(Self { min: at(0)?, median: at(50)?, p95: at(95)?, p99: at(99)?, max: at(100)? })
    }

    /// Each with its name for people.
    pub fn labelled(self) -> [(&'static str, f64); 5] {
        [("min", self.min), ("median", self.median), ("95%", self.p95), ("99%", self.p99), ("max", self.max)]
    }
}
