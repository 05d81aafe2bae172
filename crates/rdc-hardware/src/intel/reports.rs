//! Turns reports into values. A report holds running counts, so the library can calculate between any two.

use std::{ops::Range, time::Duration};

use rdc_protocol::counters::Value;
use rdc_replay::{
    Result,
    counters::sampled::{Meaning, Sample, SampleClock, Samples},
    fault, require,
};

use super::{
    interface::{OK, TypedValue},
    sets::{Metric, MetricSet},
    stream::Anchor,
};

/// The longest time that is calculated in one step, in nanoseconds. A count of 32 bits that all of a large GPU's units add
/// to can wrap in a few milliseconds.
const LONGEST_STRETCH: u64 = 1_000_000;
/// Reports that lie further apart than so many intervals have lost some between them.
const LONGEST_GAP: u32 = 3;

pub struct Reports<'a> {
    set: &'a MetricSet,
    metrics: Vec<&'a Metric>,
    anchor: Anchor,
    interval: Duration,
    bytes: Vec<u8>,
    /// The time of the last report.
    pub end: Option<u64>,
    periods: Vec<[u64; 2]>,
    /// For each period, the report that ends it. The one before starts it.
    closers: Vec<usize>,
    is_overrun: bool,
}

impl<'a> Reports<'a> {
    pub fn new(set: &'a MetricSet, metrics: Vec<&'a Metric>, anchor: Anchor, interval: Duration) -> Self {
        let (bytes, periods, closers) = (Vec::new(), Vec::new(), Vec::new());
        Self { set, metrics, anchor, interval, bytes, end: None, periods, closers, is_overrun: false }
    }

    pub fn extend(&mut self, bytes: &[u8]) -> Result<()> {
        self.bytes.extend_from_slice(bytes);
        let rows = self.calculate(bytes)?;
        // The rows are those of the last reports, since the very first report has none.
        let first = self.bytes.len() / self.set.report_size - rows.len() / self.set.row_length;
        for (closer, row) in (first..).zip(rows.chunks(self.set.row_length)) {
            let end = self.anchor.until(row[self.set.end_column].integer().unwrap_or_default())?;
            let Some(start) = self.end.replace(end) else { continue };
            if end < start || Duration::from_nanos(end - start) > self.interval * LONGEST_GAP {
                self.is_overrun = true;
            } else {
                self.periods.push([start, end]);
                self.closers.push(closer);
            }
        }
        Ok(())
    }

    /// A row for each report and the one before it. The library remembers the last report of the call before.
    fn calculate(&self, bytes: &[u8]) -> Result<Vec<TypedValue>> {
        let mut rows = vec![TypedValue::default(); bytes.len() / self.set.report_size * self.set.row_length];
        let (size, rows_size, mut count) = (bytes.len() as u32, size_of_val(&rows[..]) as u32, 0);
        let status = unsafe {
            self.set.handle.calculate(bytes.as_ptr(), size, rows.as_mut_ptr(), rows_size, &raw mut count, false)
        };
        require!(status == OK, Driver, "Metrics Discovery cannot calculate its metrics: status {status}");
        rows.truncate(count as usize * self.set.row_length);
        Ok(rows)
    }

    /// The row of some consecutive samples, as if they were one.
    fn row(&self, first: usize, last: usize) -> Result<Vec<TypedValue>> {
        let report = |index: usize| &self.bytes[index * self.set.report_size..][..self.set.report_size];
        let rows = self.calculate(&[report(self.closers[first] - 1), report(self.closers[last])].concat())?;
        let row = rows.rchunks(self.set.row_length).next();
        row.map(Vec::from).ok_or_else(|| fault!(Driver, "Metrics Discovery calculated nothing"))
    }
}

impl Samples for Reports<'_> {
    fn clock(&self) -> SampleClock {
        SampleClock::Since(self.anchor.instant)
    }

    fn periods(&self) -> &[[u64; 2]] {
        &self.periods
    }

    fn is_overrun(&self) -> bool {
        self.is_overrun
    }

    /// Totals add up over the stretches. Each other value is their mean, weighted by what it is a ratio to.
    fn values(&mut self, samples: Range<usize>) -> Result<Vec<Sample>> {
        let (mut sums, mut weights) = (vec![0.0; self.metrics.len()], vec![0.0; self.metrics.len()]);
        let mut first = samples.start;
        while first < samples.end {
            let start = self.periods[first][0];
            let continues = |&next: &usize| {
                self.closers[next] == self.closers[next - 1] + 1 && self.periods[next][1] - start <= LONGEST_STRETCH
            };
            let last = (first + 1..samples.end).take_while(continues).last().unwrap_or(first);
            let row = self.row(first, last)?;
            let time = (self.periods[last][1] - start) as f64;
            let cycles = self.set.clocks_column.and_then(|column| row[column].number()).unwrap_or(time);
            for (index, metric) in self.metrics.iter().enumerate() {
                let weight = match metric.meaning {
                    Meaning::Total => 1.0,
                    _ if metric.is_per_cycle => cycles,
                    _ => time,
                };
                if weight > 0.0 {
                    sums[index] += weight * row[metric.column].number().unwrap_or(f64::NAN);
                    weights[index] += weight;
                }
            }
            first = last + 1;
        }
        let value = |(metric, (sum, weight)): (&&Metric, (f64, f64))| {
            let value = match metric.meaning {
                Meaning::Total => sum,
                _ if weight == 0.0 => return Err("the GPU's clock stood still"),
                _ => sum / weight,
            };
            metric.unit.convert(Value::Float(value)).map(Value::as_f64)
        };
        Ok(self.metrics.iter().zip(sums.into_iter().zip(weights)).map(value).collect())
    }
}
