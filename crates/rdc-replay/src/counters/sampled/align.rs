//! Lines samples up with the spans of a run.

use std::ops::Range;

use super::{SampleClock, Stamps};

/// A span takes whole samples, so each of its ends is off by up to half of one. With so many, that is an eighth in all.
pub const LEAST_SAMPLES: usize = 8;
pub const TOO_SHORT: &str = "it is shorter than 8 samples";
pub const NOT_SAMPLED: &str = "the hardware lost samples of it";
const NO_TIMESTAMPS: &str = "the driver gave no timestamps for it";

/// Samples on the clock of a run's [`Stamps`].
pub struct Alignment {
    /// In seconds.
    pub periods: Vec<[f64; 2]>,
    /// How far the two clocks may be apart.
    uncertainty: f64,
}

impl Alignment {
    pub fn new(periods: &[[u64; 2]], clock: SampleClock, stamps: &Stamps) -> Self {
        let (zero, shift, uncertainty) = match clock {
            SampleClock::Timestamps => (stamps.origin_timestamp, 0.0, 0.0),
            SampleClock::Since(start) => {
                let [later, earlier] = [start - stamps.origin, stamps.origin - start].map(|gap| gap.as_secs_f64());
                (0, later - earlier, stamps.uncertainty.as_secs_f64())
            }
        };
        // Timestamps can count from 1970, which a float does not hold to the nanosecond.
        let seconds = |nanoseconds: u64| nanoseconds.wrapping_sub(zero).cast_signed() as f64 / 1e9 + shift;
        Self { periods: periods.iter().map(|period| period.map(seconds)).collect(), uncertainty }
    }

    /// The samples whose middles lie in a span, if they can stand for it.
    pub fn samples_of(&self, span: Option<[f64; 2]>) -> Result<Range<usize>, &'static str> {
        let [start, end] = span.ok_or(NO_TIMESTAMPS)?;
        let samples = self.within(start, end);
        let own = &self.periods[samples.clone()];
        let is_covered =
            self.periods.first().zip(self.periods.last()).is_some_and(|(a, z)| a[0] <= start && end <= z[1]);
        if !is_covered {
            return Err(NOT_SAMPLED);
        }
        let share = (end - start) / LEAST_SAMPLES as f64;
        if own.len() < LEAST_SAMPLES || 2.0 * self.uncertainty > share {
            return Err(TOO_SHORT);
        }
        let sampled: f64 = own.iter().map(|[start, end]| end - start).sum();
        let gaps = own[own.len() - 1][1] - own[0][0] - sampled;
        if gaps > share / 8.0 || (sampled - (end - start)).abs() > 1.01 * share {
            return Err(NOT_SAMPLED);
        }
        Ok(samples)
    }

    pub fn within(&self, start: f64, end: f64) -> Range<usize> {
        let before = |time: f64| self.periods.partition_point(|[start, end]| start.midpoint(*end) < time);
        before(start)..before(end.max(start))
    }
}
