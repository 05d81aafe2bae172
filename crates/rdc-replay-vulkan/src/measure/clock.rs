//! The GPU's timestamps, in seconds.

use std::{
    rc::Rc,
    time::{Duration, Instant},
};

use rdc_replay::{Edge, Result, counters::builtin::ticks_between};

use super::queries::Queries;
use crate::{
    commands::Place,
    driver::{CommandBuffer, Gpu},
};

pub fn seconds_between(gpu: &Gpu, start: u64, end: u64) -> f64 {
    let ticks = ticks_between(start, end, gpu.timestamp_bits);
    ticks as f64 * f64::from(gpu.timestamp_period.get()) / 1e9
}

/// A timestamp, and its time on the CPU's clock.
#[derive(Clone, Copy)]
pub struct Moment {
    ticks: u64,
    pub seconds_after_epoch: f64,
    /// How far that can be from the truth.
    pub uncertainty: Duration,
}

impl Moment {
    /// Takes a timestamp, and puts it halfway through the wait for it. Gives `None` if the driver has no result.
    pub fn now(gpu: &Rc<Gpu>, epoch: Instant) -> Result<Option<Self>> {
        let mut queries = Queries::timestamps(gpu);
        let reset = CommandBuffer::begin(gpu)?;
        let write = CommandBuffer::begin(gpu)?;
        let index = queries.write_timestamp(Place { commands: &write, views: 1 }, Edge::End)?;
        queries.record_reset(&reset);
        reset.run()?;

        let write = write.finish()?;
        let before = Instant::now();
        write.run()?;
        let uncertainty = before.elapsed() / 2;
        let halfway = before + uncertainty;
        let seconds_after_epoch = (halfway - epoch).as_secs_f64();
        Ok(queries.results()?[index].map(|ticks| Self { ticks, seconds_after_epoch, uncertainty }))
    }

    /// The moment of another timestamp, which is less than half the clock's range before or after this one.
    pub fn at(self, gpu: &Gpu, ticks: u64) -> Self {
        let later = seconds_between(gpu, self.ticks, ticks);
        let earlier = seconds_between(gpu, ticks, self.ticks);
        let shift = if later <= earlier { later } else { -earlier };
        Self { ticks, seconds_after_epoch: self.seconds_after_epoch + shift, ..self }
    }

    /// Exact where a tick is a nanosecond.
    pub fn nanoseconds(self, gpu: &Gpu) -> u64 {
        let period = (f64::from(gpu.timestamp_period.get()) * f64::from(1 << 24)) as u128;
        ((u128::from(self.ticks) * period) >> 24) as u64
    }
}
