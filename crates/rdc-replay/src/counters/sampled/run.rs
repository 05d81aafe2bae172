//! Samples runs of the frame, as often as the hardware keeps up with.

use std::{rc::Rc, thread, time::Duration};

use rdc_protocol::{NoteKind, counters::TrackValues};
use web_time::Instant;

use super::{
    Meaning, Sample, Sampler, Samples, Stamps,
    align::{Alignment, NOT_SAMPLED},
    others,
    pace::Pace,
    room::Room,
};
use crate::{Journal, Measure, Result, Span};

/// How often a run that lost samples is repeated.
const RETRIES: u32 = 4;
const TOO_LARGE: &str = "it needs several passes of the hardware, and a sample has one";
const SLOW: &str =
    "some sampled runs were much slower than others, as when a GPU lowers its clocks, which lowers their throughputs";
const TRACK_POINTS: usize = 512;
const WHOLE_GPU: &str = "sampled counters are the whole GPU's, so they hold the work of any other program on it too";
const OTHERS_AT_WORK: &str =
    "the GPU was at work before and after the frame, so another program's work may be in the counters";

/// One pass of a sampler's counters.
pub struct SampledPass {
    sampler: Rc<dyn Sampler>,
    keys: Vec<String>,
    /// The shortest that the hardware keeps up with, as far as is known.
    interval: Duration,
    /// That of the latest run.
    room: Option<Room>,
    pace: Pace,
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
        let interval = sampler.shortest_interval();
        Self { sampler, keys, interval, room: None, pace: Pace::default() }
    }

    pub fn run(
        &mut self,
        meter: &mut dyn Measure,
        journal: &Journal,
        spans: &[Span],
        has_tracks: bool,
    ) -> Result<Sampled> {
        let mut retries = RETRIES;
        // How long the frame took when it last outgrew its room.
        let mut outgrown = Duration::ZERO;
        loop {
            let length = self.pace.warm_up(meter, spans)?.max(outgrown);
            let kept = self.room.filter(|room| room.suits(length, self.interval));
            let room = *self.room.insert(kept.unwrap_or_else(|| Room::new(length, self.interval)));
            let (mut sampling, mut began) = (None, Instant::now());
            let stamps = meter.stamp(spans, &mut || {
                sampling = self.sampler.start(&self.keys, room.interval, room.samples)?;
                began = Instant::now();
                thread::sleep(room.margin());
                Ok(())
            })?;
            let Some(sampling) = &mut sampling else { return Ok(self.without_values(stamps)) };
            let taken = began.elapsed();
            thread::sleep(room.margin());
            let mut samples = sampling.finish()?;
            let alignment = Alignment::new(samples.periods(), samples.clock(), &stamps);
            let is_cut = stamps.spans.iter().any(|&span| alignment.samples_of(span) == Err(NOT_SAMPLED));
            let (is_lost, is_slow) = (is_cut || samples.is_overrun(), self.pace.is_slow(&stamps));
            if is_lost && retries > 0 {
                retries -= 1;
            } else if !(is_slow && self.pace.allows_retry()) {
                if is_slow {
                    journal.note(NoteKind::Timing, None, SLOW);
                }
                return self.read(&mut *samples, &alignment, room.margin(), stamps, journal, has_tracks);
            }
            journal.check_cancelled()?;
            journal.progress(0, 1);
            if is_cut {
                outgrown = taken;
            }
            if samples.is_overrun() {
                self.interval = 2 * room.interval;
            }
        }
    }

    fn without_values(&self, stamps: Stamps) -> Sampled {
        let values = vec![vec![Err(TOO_LARGE); stamps.spans.len()]; self.keys.len()];
        Sampled { values, spans: stamps.spans, points: Vec::new(), tracks: Vec::new() }
    }

    fn read(
        &self,
        samples: &mut dyn Samples,
        alignment: &Alignment,
        margin: Duration,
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
        journal.note(NoteKind::Timing, None, WHOLE_GPU);
        let meanings: Vec<_> = self.keys.iter().map(|key| self.sampler.meaning(key)).collect();
        if others::are_at_work(samples, &meanings, alignment, margin, [start, end])? {
            journal.note(NoteKind::Timing, None, OTHERS_AT_WORK);
        }
        if has_tracks {
            self.add_tracks(samples, alignment, alignment.within(start, end), &mut sampled)?;
        }
        Ok(sampled)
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

impl Drop for SampledPass {
    fn drop(&mut self) {
        self.sampler.release();
    }
}
