//! Sources that sample the whole GPU over time, and know nothing of events or of the API.
//!
//! A vendor implements [`Sampler`]. `run` samples one run of the frame, and `align` finds the samples of each span by its
//! timestamps. `room` chooses how finely to sample, `pace` keeps the GPU at speed, and `others` looks for other programs.

mod align;
mod others;
mod pace;
mod room;
mod run;
#[cfg(test)]
mod run_tests;
#[cfg(test)]
mod tests;

use std::{ops::Range, time::Duration};

use rdc_protocol::{bounds::Limit, counters::Counter};
use web_time::Instant;

pub(crate) use self::run::SampledPass;
use crate::{Result, fault};

/// A counter's value, or the reason that it is missing.
pub type Sample = Result<f64, &'static str>;

pub trait Sampler {
    /// Its counters. If it has none, one unavailable counter gives the reason.
    fn counters(&self) -> Vec<Counter>;

    fn meaning(&self, key: &str) -> Meaning;

    /// Splits some of its own available counters into few groups that can each be sampled at once.
    fn passes(&self, keys: &[String]) -> Result<Vec<Vec<String>>>;

    fn shortest_interval(&self) -> Duration;

    /// Begins to sample one of its passes, about so often, with room for so many samples. `None` for counters that
    /// need several passes each.
    fn start(&self, keys: &[String], interval: Duration, room: usize) -> Result<Option<Box<dyn Sampling + '_>>>;

    /// Frees the hardware, which it may keep from one run to the next if they are started alike.
    fn release(&self) {}
}

/// Dropping it stops it.
pub trait Sampling {
    /// The GPU has finished the work. Samples must reach to now.
    fn finish(&mut self) -> Result<Box<dyn Samples + '_>>;
}

pub trait Samples {
    fn clock(&self) -> SampleClock;

    /// The start and the end of each sample, in order, in nanoseconds.
    fn periods(&self) -> &[[u64; 2]];

    /// The hardware could not keep up, so a longer interval may do better.
    fn is_overrun(&self) -> bool;

    /// Each key's value over some consecutive samples, as if they were one, in its counter's unit.
    fn values(&mut self, samples: Range<usize>) -> Result<Vec<Sample>>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SampleClock {
    /// That of the API's timestamp queries.
    Timestamps,
    /// The CPU's, from this moment.
    Since(Instant),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// It adds up over time, as bytes do.
    Total,
    /// It holds at each moment, as a hit rate does.
    Level,
    /// The percentage of the time in which the GPU has any work.
    Busy,
    /// The percentage of a unit's peak, which is a sign of this limit when it is high.
    Throughput(Limit),
}

/// When the spans of one run were on the GPU.
#[derive(Clone, Debug)]
pub struct Stamps {
    /// The start and the end of each, in seconds after the origin.
    pub spans: Vec<Option<[f64; 2]>>,
    /// The origin as a timestamp, in nanoseconds.
    pub origin_timestamp: u64,
    /// The origin on the CPU's clock, give or take `uncertainty`.
    pub origin: Instant,
    pub uncertainty: Duration,
}

/// Stands in for a source that this machine lacks.
pub struct Absent(pub Counter);

impl Sampler for Absent {
    fn counters(&self) -> Vec<Counter> {
        vec![self.0.clone()]
    }

    fn meaning(&self, _key: &str) -> Meaning {
        Meaning::Level
    }

    fn passes(&self, _keys: &[String]) -> Result<Vec<Vec<String>>> {
        Ok(Vec::new())
    }

    fn shortest_interval(&self) -> Duration {
        Duration::MAX
    }

    fn start(&self, _keys: &[String], _interval: Duration, _room: usize) -> Result<Option<Box<dyn Sampling + '_>>> {
        Err(fault!(Unsupported, "{}", self.0.unavailable.as_deref().unwrap_or_default()))
    }
}
