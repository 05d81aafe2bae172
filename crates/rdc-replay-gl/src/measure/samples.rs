//! The queue of samples whose results are not in yet.

use std::collections::VecDeque;

use rdc_replay::Reading;

use super::meter::{Meter, Outcome};

/// Samples hold the driver's memory until they are read. The GPU is long past the oldest of this many.
const MOST_WAITING: usize = 4096;

struct Waiting {
    span: usize,
    sample: u32,
}

pub struct Samples<'a> {
    meter: Box<dyn Meter + 'a>,
    key_count: usize,
    waiting: VecDeque<Waiting>,
    readings: Vec<Reading>,
}

impl<'a> Samples<'a> {
    pub fn new(meter: Box<dyn Meter + 'a>, key_count: usize) -> Self {
        Self { meter, key_count, waiting: VecDeque::new(), readings: Vec::new() }
    }

    /// Takes a sample round `work`, which runs even if none can be taken.
    pub fn round<T>(&mut self, span: usize, work: impl FnOnce() -> T) -> T {
        let begun = self.begin();
        let outcome = work();
        match begun {
            Ok(sample) => {
                self.meter.end(sample);
                self.waiting.push_back(Waiting { span, sample });
            }
            Err(reason) => self.record(span, vec![Err(reason); self.key_count]),
        }
        outcome
    }

    fn begin(&mut self) -> Outcome<u32> {
        if self.waiting.len() >= MOST_WAITING {
            self.take_oldest();
        }
        let begun = self.meter.begin();
        // A driver may allow only so many at once.
        if begun.is_err() && self.take_oldest() { self.meter.begin() } else { begun }
    }

    /// Gives whether a sample was waiting.
    fn take_oldest(&mut self) -> bool {
        let Some(Waiting { span, sample }) = self.waiting.pop_front() else { return false };
        let values = self.meter.take(sample);
        self.record(span, values);
        true
    }

    fn record(&mut self, span: usize, values: Vec<Outcome>) {
        for (key, value) in values.into_iter().enumerate() {
            self.readings.push(Reading { span, key, value });
        }
    }

    /// Waits for every sample, and calls `after_each` as each comes in.
    pub fn finish(mut self, after_each: impl Fn()) -> Vec<Reading> {
        while self.take_oldest() {
            after_each();
        }
        if let Some(reason) = self.meter.spoiled() {
            for reading in &mut self.readings {
                reading.value = Err(reason);
            }
        }
        self.readings
    }
}
