//! Samples on a thread of its own, while replay waits for the GPU.

use std::{
    io,
    ops::Range,
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use rdc_replay::{
    Result,
    counters::sampled::{Sample, SampleClock, Samples, Sampling},
    fault,
};

use super::{kernel, reader::Reader, table::Metric};

pub struct Session<'a> {
    metrics: Vec<&'a Metric>,
    began: Instant,
    /// Dropping the sender tells the thread to take its last sample.
    running: Option<(Sender<()>, JoinHandle<io::Result<Recording>>)>,
}

#[derive(Default)]
struct Recording {
    periods: Vec<[u64; 2]>,
    /// By sample, then by place.
    counts: Vec<Vec<u64>>,
    is_overrun: bool,
}

struct Finished<'a> {
    session: &'a Session<'a>,
    recording: Recording,
}

impl<'a> Session<'a> {
    pub fn start(mut reader: Reader, metrics: Vec<&'a Metric>, interval: Duration, room: usize) -> Result<Self> {
        let (began, zero) = (Instant::now(), kernel::now());
        // The first reading holds what came before, and only says when the next one starts.
        let first = reader.read().map_err(failure)?.end;
        let (stop, stopped) = mpsc::channel();
        let record = move || record(reader, zero, first, interval, room, &stopped);
        let thread = thread::Builder::new().spawn(record).map_err(failure)?;
        Ok(Self { metrics, began, running: Some((stop, thread)) })
    }

    fn stop(&mut self) -> io::Result<Recording> {
        let (stop, thread) = self.running.take().ok_or_else(|| io::Error::other("sampling has ended"))?;
        drop(stop);
        thread.join().map_err(|_| io::Error::other("the thread that samples has failed"))?
    }
}

fn failure(error: io::Error) -> rdc_replay::Fault {
    fault!(Driver, "the Mali driver gave no sample: {error}")
}

fn record(
    mut reader: Reader,
    zero: u64,
    mut start: u64,
    interval: Duration,
    room: usize,
    stopped: &Receiver<()>,
) -> io::Result<Recording> {
    let mut recording = Recording::default();
    while recording.periods.len() < room {
        let is_last = stopped.recv_timeout(interval) != Err(RecvTimeoutError::Timeout);
        let reading = reader.read()?;
        if let Some(counts) = reading.counts {
            recording.periods.push([start, reading.end].map(|time| time.saturating_sub(zero)));
            recording.counts.push(counts);
        }
        start = reading.end;
        if is_last {
            return Ok(recording);
        }
    }
    Ok(Recording { is_overrun: true, ..recording })
}

impl Sampling for Session<'_> {
    fn finish(&mut self) -> Result<Box<dyn Samples + '_>> {
        let recording = self.stop().map_err(failure)?;
        Ok(Box::new(Finished { session: self, recording }))
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        // Nobody wants its samples, or the reason that there are none.
        _ = self.stop();
    }
}

impl Samples for Finished<'_> {
    fn clock(&self) -> SampleClock {
        SampleClock::Since(self.session.began)
    }

    fn periods(&self) -> &[[u64; 2]] {
        &self.recording.periods
    }

    fn is_overrun(&self) -> bool {
        self.recording.is_overrun
    }

    fn values(&mut self, samples: Range<usize>) -> Result<Vec<Sample>> {
        let samples = &self.recording.counts[samples];
        let mut sums =
            (0..).map(|place: usize| samples.iter().map(|counts| counts[place]).fold(0, u64::saturating_add));
        Ok(self.session.metrics.iter().map(|metric| metric.value(&mut sums)).collect())
    }
}
