//! What every source of counters provides, and the queue of samples whose results are not in yet.

use std::collections::VecDeque;

use rdc_protocol::counters::{Counter, Value};

use crate::entry_points::EntryPoints;
use rdc_replay::Reading;

/// Samples hold the driver's memory until they are read. The GPU is long past the oldest of this many.
const MOST_WAITING: usize = 4096;

/// A value, or why there is none.
pub type Outcome<T = Value> = Result<T, &'static str>;

/// A vendor's hardware counters.
pub trait Source {
    /// With one that says why, if there are none.
    fn counters(&self) -> Vec<Counter>;

    /// Splits those of `keys` that are its own into few passes.
    fn passes(&self, keys: &[String]) -> Vec<Vec<String>>;

    /// `None` unless `keys` are one of its passes.
    fn meter<'a>(&self, driver: &'a EntryPoints, keys: &[String]) -> Option<Box<dyn Meter + 'a>>;
}

/// Takes samples of one pass's counters, one at a time. Dropping it frees all that it holds.
pub trait Meter {
    fn begin(&mut self) -> Outcome<u32>;

    fn end(&mut self, sample: u32);

    /// Waits for the oldest sample, and gives a value for each key.
    fn take(&mut self, sample: u32) -> Vec<Outcome>;

    /// Why the samples since the last call cannot be trusted.
    fn spoiled(&mut self) -> Option<&'static str> {
        None
    }
}

pub struct Samples<'a> {
    meter: Box<dyn Meter + 'a>,
    keys: usize,
    /// Each with its span.
    waiting: VecDeque<(usize, u32)>,
    readings: Vec<Reading>,
}

impl<'a> Samples<'a> {
    pub fn new(meter: Box<dyn Meter + 'a>, keys: usize) -> Self {
        Self { meter, keys, waiting: VecDeque::new(), readings: Vec::new() }
    }

    /// Takes a sample round `work`, which runs even if none can be taken.
    pub fn round<T>(&mut self, span: usize, work: impl FnOnce() -> T) -> T {
        if self.waiting.len() >= MOST_WAITING {
            self.take_oldest();
        }
        // A driver may allow only so many at once.
        let begun =
            self.meter.begin().or_else(|reason| if self.take_oldest() { self.meter.begin() } else { Err(reason) });
        let outcome = work();
        match begun {
            Ok(sample) => {
                self.meter.end(sample);
                self.waiting.push_back((span, sample));
            }
            Err(reason) => self.readings.extend((0..self.keys).map(|key| Reading { span, key, value: Err(reason) })),
        }
        outcome
    }

    fn take_oldest(&mut self) -> bool {
        let Some((span, sample)) = self.waiting.pop_front() else { return false };
        self.readings.extend(self.meter.take(sample).into_iter().enumerate().map(|(key, value)| Reading {
            span,
            key,
            value,
        }));
        true
    }

    pub fn finish(mut self, pulse: impl Fn()) -> Vec<Reading> {
        while self.take_oldest() {
            pulse();
        }
        if let Some(reason) = self.meter.spoiled() {
            self.readings.iter_mut().for_each(|reading| reading.value = Err(reason));
        }
        self.readings
    }
}

/// The text that a driver writes into a buffer.
pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).trim().into()
}
