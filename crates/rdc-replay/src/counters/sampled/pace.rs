//! Keeps the GPU at its working speed. It idles while samples are read, and then lowers its clocks.

use std::time::Duration;

use web_time::Instant;

use super::Stamps;
use crate::{Measure, Result, Span};

/// A run is slow if it takes this many times as long as the fastest.
const SLOW: f64 = 1.5;
/// Runs go on for so long at first, and for at most so long while they are slow.
const FIRST_WARMING: Duration = Duration::from_millis(100);
const LONGEST_WARMING: Duration = Duration::from_secs(1);
/// How many slow runs are repeated, in all. Some frames are slow whenever they are sampled.
const RETRIES: u32 = 3;

#[derive(Default)]
pub struct Pace {
    /// The seconds of the spans, in the fastest run that was not sampled.
    fastest: Option<f64>,
    /// Warming up has failed, as it does for a frame that is too light to raise the clocks. It is not tried again.
    has_given_up: bool,
    slow_runs: u32,
}

impl Pace {
    /// Runs the frame until it is not slow. Gives how long the CPU waited for the last run.
    pub fn warm_up(&mut self, meter: &mut dyn Measure, spans: &[Span]) -> Result<Duration> {
        let start = Instant::now();
        let least = if self.fastest.is_none() { FIRST_WARMING } else { Duration::ZERO };
        loop {
            let mut began = Instant::now();
            let stamps = meter.stamp(spans, &mut || {
                began = Instant::now();
                Ok(())
            })?;
            let length = began.elapsed();
            let is_slow = self.is_slow(&stamps);
            let is_warm = self.fastest.is_some() && !is_slow && start.elapsed() >= least;
            self.fastest = Some(self.fastest.map_or(seconds(&stamps), |fastest| fastest.min(seconds(&stamps))));
            let is_late = start.elapsed() > LONGEST_WARMING + length;
            self.has_given_up |= is_slow && is_late;
            if is_warm || is_late || self.has_given_up {
                return Ok(length);
            }
        }
    }

    /// Whether to repeat a sampled run that was slow.
    pub fn allows_retry(&mut self) -> bool {
        self.slow_runs += 1;
        !self.has_given_up && self.slow_runs <= RETRIES
    }

    pub fn is_slow(&self, stamps: &Stamps) -> bool {
        self.fastest.is_some_and(|fastest| seconds(stamps) > SLOW * fastest)
    }
}

fn seconds(stamps: &Stamps) -> f64 {
    stamps.spans.iter().flatten().map(|[start, end]| end - start).sum()
}
