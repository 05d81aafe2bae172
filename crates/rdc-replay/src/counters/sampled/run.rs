//! Samples runs of the frame, as often as the hardware keeps up with.

use std::{rc::Rc, time::Duration};

use rdc_protocol::{NoteKind, counters::TrackValues};
use web_time::Instant;

use super::{
    Meaning, Sample, Sampler, Samples, Stamps,
    align::{Alignment, LEAST_SAMPLES, NOT_SAMPLED},
};
use crate::{Journal, Measure, Result, Span};

/// The room for one run. A sample of a large GPU takes tens of kilobytes.
const ROOM: usize = 8192;
/// A run may take this many times as long as the last did.
const HEADROOM: u32 = 2;
/// How often a run that lost samples is repeated, each time with twice the interval.
const RETRIES: u32 = 4;
const TOO_LARGE: &str = "it needs several passes of the hardware, and a sample has one";
const TRACK_POINTS: usize = 512;
/// The percentage of the time before the frame for which a busy GPU is someone else's work.
const OTHERS_BUSY: f64 = 10.0;

/// One pass of a sampler's counters.
pub struct SampledPass {
    sampler: Rc<dyn Sampler>,
    keys: Vec<String>,
    /// It is `None` until a run has shown how long the frame takes.
    interval: Option<Duration>,
}

pub struct Sampled {
    /// By key, then by span.
    pub values: Vec<Vec<Sample>>,
    /// On the clock of `points`.
    pub spans: Vec<Option<[f64; 2]>>,
    /// The start and the end of each point of the tracks, in seconds.
    pub points: Vec<[f64; 2]>,
    /// By key. Each `counter` is an index into the keys.
    pub tracks: Vec<TrackValues>,
}

impl SampledPass {
    pub fn new(sampler: Rc<dyn Sampler>, keys: Vec<String>) -> Self {
        Self { sampler, keys, interval: None }
    }

    pub fn run(
        &mut self,
        meter: &mut dyn Measure,
        journal: &Journal,
        spans: &[Span],
        has_tracks: bool,
    ) -> Result<Sampled> {
        let mut interval = self.interval.map_or_else(|| self.first_interval(meter, spans), Ok)?;
        let mut retries = RETRIES;
        loop {
            self.interval = Some(interval);
            let mut sampling = None;
            let stamps = meter.stamp(spans, &mut || {
                sampling = self.sampler.start(&self.keys, interval, ROOM)?;
                std::thread::sleep(lead_in(interval));
                Ok(())
            })?;
            let Some(sampling) = &mut sampling else { return Ok(self.without_values(stamps)) };
            let mut samples = sampling.finish()?;
            let alignment = Alignment::new(samples.periods(), samples.clock(), &stamps);
            let is_cut = stamps.spans.iter().any(|&span| alignment.samples_of(span) == Err(NOT_SAMPLED));
            if retries == 0 || !(is_cut || samples.is_overrun()) {
                return self.read(&mut *samples, &alignment, stamps, journal, has_tracks);
            }
            journal.check_cancelled()?;
            journal.progress(0, 1);
            retries -= 1;
            interval *= 2;
        }
    }

    /// The first run warms the driver up.
    fn first_interval(&self, meter: &mut dyn Measure, spans: &[Span]) -> Result<Duration> {
        let mut began = Instant::now();
        for _ in 0..2 {
            meter.stamp(spans, &mut || {
                began = Instant::now();
                Ok(())
            })?;
        }
        Ok((began.elapsed() * HEADROOM / ROOM as u32).max(self.sampler.shortest_interval()))
    }

    fn without_values(&self, stamps: Stamps) -> Sampled {
        let values = vec![vec![Err(TOO_LARGE); stamps.spans.len()]; self.keys.len()];
        Sampled { values, spans: stamps.spans, points: Vec::new(), tracks: Vec::new() }
    }

    fn read(
        &self,
        samples: &mut dyn Samples,
        alignment: &Alignment,
        stamps: Stamps,
        journal: &Journal,
        has_tracks: bool,
    ) -> Result<Sampled> {
        let mut sampled = self.without_values(stamps);
        for (index, &span) in sampled.spans.iter().enumerate() {
            journal.progress(index as u64, sampled.spans.len() as u64);
            let values = match alignment.samples_of(span) {
                Ok(own) => samples.values(own)?,
                Err(reason) => vec![Err(reason); self.keys.len()],
            };
            sampled.values.iter_mut().zip(values).for_each(|(of_key, value)| of_key[index] = value);
        }
        let mut timed = sampled.spans.iter().flatten();
        let Some((&[start, _], &[_, end])) = timed.clone().next().zip(timed.next_back()) else { return Ok(sampled) };
        // Starting the sampler is work for the GPU, and so is getting ready for the frame.
        let lead_in = lead_in(self.interval.unwrap_or_default()).as_secs_f64();
        let began = alignment.periods.first().map_or(start, |period| period[0]);
        self.note_other_work(samples, alignment.within(began + lead_in / 4.0, began + lead_in * 3.0 / 4.0), journal)?;
        if has_tracks {
            self.add_tracks(samples, alignment, alignment.within(start, end), &mut sampled)?;
        }
        Ok(sampled)
    }

    fn note_other_work(
        &self,
        samples: &mut dyn Samples,
        idle: std::ops::Range<usize>,
        journal: &Journal,
    ) -> Result<()> {
        let whole = "sampled counters are the whole GPU's, so they hold the work of any other program on it too";
        journal.note(NoteKind::Timing, None, whole);
        let busy = self.keys.iter().position(|key| self.sampler.meaning(key) == Meaning::Busy);
        if let Some(busy) = busy.filter(|_| idle.len() >= LEAST_SAMPLES)
            && samples.values(idle)?[busy].is_ok_and(|percent| percent > OTHERS_BUSY)
        {
            let seen =
                "the GPU was busy just before the frame began, so another program's work is likely in the counters";
            journal.note(NoteKind::Timing, None, seen);
        }
        Ok(())
    }

    fn add_tracks(
        &self,
        samples: &mut dyn Samples,
        alignment: &Alignment,
        frame: std::ops::Range<usize>,
        sampled: &mut Sampled,
    ) -> Result<()> {
        let track = |(counter, key): (u32, &String)| TrackValues {
            counter,
            is_rate: self.sampler.meaning(key) == Meaning::Total,
            values: Vec::new(),
        };
        sampled.tracks = (0..).zip(&self.keys).map(track).collect();
        let step = frame.len().div_ceil(TRACK_POINTS).max(1);
        for first in frame.clone().step_by(step) {
            let own = first..(first + step).min(frame.end);
            let [start, end] = [alignment.periods[first][0], alignment.periods[own.end - 1][1]];
            sampled.points.push([start, end]);
            for (track, value) in sampled.tracks.iter_mut().zip(samples.values(own)?) {
                let value = value.ok().map(|value| if track.is_rate { value / (end - start) } else { value });
                track.values.push(value.map(|value| value as f32).filter(|value| value.is_finite()));
            }
        }
        Ok(())
    }
}

/// How long the GPU is sampled before the frame, which shows whether it is idle.
fn lead_in(interval: Duration) -> Duration {
    (interval * 4 * LEAST_SAMPLES as u32).max(Duration::from_millis(1))
}
