//! Collects the reports that the GPU writes on a timer, and finds when it wrote each.

use std::{
    thread,
    time::{Duration, Instant},
};

use rdc_replay::{
    Result,
    counters::sampled::{Samples, Sampling},
    fault, require,
};

use super::{
    interface::{OK, READ_PENDING},
    library::{Gpu, refusal},
    reports::Reports,
    sets::{Metric, MetricSet},
};

const REPORTS_AT_ONCE: usize = 512;
/// The kernel looks for new reports every 5 ms.
const PAUSE: Duration = Duration::from_millis(2);
/// For how long no later report may come, beyond one interval.
const PATIENCE: Duration = Duration::from_millis(200);
/// The most that the two clocks may differ by over a run.
const DRIFT: Duration = Duration::from_millis(100);

pub struct Stream<'a> {
    set: &'a MetricSet,
    metrics: Vec<&'a Metric>,
    anchor: Anchor,
    interval: Duration,
    is_open: bool,
}

/// One moment on the GPU's clock and on the CPU's.
#[derive(Clone, Copy)]
pub struct Anchor {
    pub instant: Instant,
    timestamp: u64,
    /// The GPU's clock starts again after so many nanoseconds, which on many GPUs is a few minutes.
    wrap: u64,
}

impl Anchor {
    /// The quickest of a few readings is the surest.
    fn now(gpu: &Gpu) -> Result<Self> {
        let wrap = gpu.symbol(c"MaxTimestamp").filter(|&wrap| wrap > 0).unwrap_or(u64::MAX);
        let read = || -> Result<_> {
            let (before, mut timestamp, mut cpu_timestamp, mut cpu) = (Instant::now(), 0, 0, 0);
            let status = unsafe { gpu.device.timestamps(&raw mut timestamp, &raw mut cpu_timestamp, &raw mut cpu) };
            let taken = before.elapsed();
            require!(status == OK, Unsupported, "Metrics Discovery cannot read the GPU's clock: status {status}");
            Ok((taken, Self { instant: before + taken / 2, timestamp, wrap }))
        };
        let quickest = (0..8).try_fold(read()?, |best, _| read().map(|next| if next.0 < best.0 { next } else { best }));
        Ok(quickest?.1)
    }

    /// Nanoseconds from it to a report's timestamp.
    pub fn until(&self, timestamp: u64) -> Result<u64> {
        let nanoseconds = (i128::from(timestamp) - i128::from(self.timestamp)).rem_euclid(self.wrap.into()) as u64;
        let is_past = Duration::from_nanos(nanoseconds) <= self.instant.elapsed() + DRIFT;
        require!(is_past, Driver, "the times in Metrics Discovery's reports are not on the GPU's clock");
        Ok(nanoseconds)
    }
}

impl<'a> Stream<'a> {
    pub fn open(
        gpu: &Gpu,
        set: &'a MetricSet,
        metrics: Vec<&'a Metric>,
        interval: Duration,
        room: usize,
    ) -> Result<Self> {
        let anchor = Anchor::now(gpu)?;
        let mut nanoseconds = u32::try_from(interval.as_nanos()).unwrap_or(u32::MAX);
        // The library rounds both the interval and the size down, each by up to half.
        let mut size = u32::try_from(room.saturating_mul(4 * set.report_size)).unwrap_or(u32::MAX);
        match unsafe { set.group.open_stream(set.handle, 0, &raw mut nanoseconds, &raw mut size) } {
            OK => Ok(Self { set, metrics, anchor, interval: Duration::from_nanos(nanoseconds.into()), is_open: true }),
            status => Err(refusal("start sampling", status)),
        }
    }

    /// All that the kernel has. It is quick, so the GPU's buffer empties before the slow work of calculating.
    fn drain(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        loop {
            let (known, mut count) = (bytes.len(), REPORTS_AT_ONCE as u32);
            bytes.resize(known + REPORTS_AT_ONCE * self.set.report_size, 0);
            let status = unsafe { self.set.group.read_stream(&raw mut count, bytes[known..].as_mut_ptr(), 0) };
            bytes.truncate(known + count as usize * self.set.report_size);
            match status {
                OK if count > 0 => {}
                OK | READ_PENDING => return Ok(bytes),
                _ => return Err(fault!(Driver, "Metrics Discovery cannot read its samples: status {status}")),
            }
        }
    }

    fn close(&mut self) {
        if std::mem::take(&mut self.is_open) {
            // It fails only for a stream that is not open.
            unsafe { self.set.group.close_stream() };
        }
    }
}

impl Sampling for Stream<'_> {
    fn finish(&mut self) -> Result<Box<dyn Samples + '_>> {
        let now = Some(self.anchor.instant.elapsed().as_nanos() as u64);
        let mut reports = Reports::new(self.set, self.metrics.clone(), self.anchor, self.interval);
        let mut last_progress = Instant::now();
        while reports.end < now && last_progress.elapsed() < PATIENCE + self.interval {
            let reached = reports.end;
            for chunk in self.drain()?.chunks(REPORTS_AT_ONCE * self.set.report_size) {
                if reports.end < now {
                    reports.extend(chunk)?;
                }
            }
            if reports.end > reached {
                last_progress = Instant::now();
            } else {
                thread::sleep(PAUSE);
            }
        }
        self.close();
        Ok(Box::new(reports))
    }
}

impl Drop for Stream<'_> {
    fn drop(&mut self) {
        self.close();
    }
}
