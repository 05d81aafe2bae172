use std::{
    ops::{ControlFlow, Range},
    rc::Rc,
    time::Duration,
};

use rdc_core::frame::Frame;
use rdc_protocol::{
    Device,
    counters::{Command, Counter, Per, Reply, Settings, ValueType},
};
use rdc_views::profile::{Format, Profile};
use web_time::Instant;

use super::{
    Meaning, Sample, SampleClock, Sampler, Samples, Sampling, Stamps,
    align::{Alignment, NOT_SAMPLED, TOO_SHORT},
};
use crate::{
    CounterGroup, Edge, Journal, Measure, Reading, Result, Run, Span,
    counters::{Subject, answer, tests::quads, vendor::Reported},
};

/// Nanoseconds since 1970, as NVIDIA's timestamps count.
const NOW: u64 = 1_800_000_000_000_000_123;

fn stamps() -> Stamps {
    Stamps { spans: Vec::new(), origin_timestamp: NOW, origin: Instant::now(), uncertainty: Duration::from_micros(2) }
}

/// A hundred of a microsecond each.
fn periods(start: u64) -> Vec<[u64; 2]> {
    (0..100).map(|sample| [start + 1000 * sample, start + 1000 * (sample + 1)]).collect()
}

fn microseconds(start: f64, end: f64) -> Option<[f64; 2]> {
    Some([start / 1e6, end / 1e6])
}

#[test]
fn a_span_takes_the_samples_whose_middles_it_holds() {
    let alignment = Alignment::new(&periods(NOW - 10_000), SampleClock::Timestamps, &stamps());
    assert_eq!(alignment.samples_of(microseconds(0.4, 20.6)), Ok(10..31));
    assert_eq!(alignment.samples_of(microseconds(20.6, 40.4)), Ok(31..50));
}

#[test]
fn a_short_span_gets_no_value() {
    let alignment = Alignment::new(&periods(NOW), SampleClock::Timestamps, &stamps());
    assert_eq!(alignment.samples_of(microseconds(5.2, 5.7)), Err(TOO_SHORT));
    assert_eq!(alignment.samples_of(microseconds(5.0, 12.0)), Err(TOO_SHORT));
    assert_eq!(alignment.samples_of(microseconds(5.0, 13.0)), Ok(5..13));
}

#[test]
fn a_span_that_samples_do_not_cover_gets_no_value() {
    let mut periods = periods(NOW);
    periods.drain(40..45);
    let alignment = Alignment::new(&periods, SampleClock::Timestamps, &stamps());
    assert_eq!(alignment.samples_of(microseconds(20.0, 70.0)), Err(NOT_SAMPLED));
    assert_eq!(alignment.samples_of(microseconds(60.0, 101.0)), Err(NOT_SAMPLED));
    assert_eq!(alignment.samples_of(microseconds(50.0, 70.0)), Ok(45..65));
}

#[test]
fn on_the_cpus_clock_a_span_must_outlast_the_doubt_about_its_start() {
    let stamps = stamps();
    let alignment = Alignment::new(&periods(0), SampleClock::Since(stamps.origin - Duration::from_micros(30)), &stamps);
    assert_eq!(alignment.samples_of(microseconds(0.0, 20.0)), Err(TOO_SHORT));
    assert_eq!(alignment.samples_of(microseconds(0.0, 40.0)), Ok(30..70));
}

/// A GPU on which each event takes 10 µs and writes a byte each nanosecond, and a sampler of it.
struct Steady;

struct Recording(Vec<[u64; 2]>);

impl Measure for Steady {
    fn counters(&mut self) -> Vec<Counter> {
        Vec::new()
    }

    fn group(&mut self, _: &[String]) -> Result<Vec<CounterGroup>> {
        unreachable!("it has only sampled counters")
    }

    fn measure(&mut self, _: &Run, _: &mut dyn FnMut(usize, Edge)) -> Result<Vec<Reading>> {
        unreachable!("it has only sampled counters")
    }

    fn run_live(&mut self, _: &mut dyn FnMut(f64) -> ControlFlow<()>) -> Result<()> {
        unreachable!("it has only sampled counters")
    }

    fn samplers(&mut self) -> Vec<Rc<dyn Sampler>> {
        vec![Rc::new(Self)]
    }

    fn stamp(&mut self, spans: &[Span], ready: &mut dyn FnMut() -> Result<()>) -> Result<Stamps> {
        ready()?;
        let times = |span: &Span| microseconds(10.0 * f64::from(span.first), 10.0 * f64::from(span.last + 1));
        Ok(Stamps { spans: spans.iter().map(times).collect(), ..stamps() })
    }
}

impl Sampler for Steady {
    fn counters(&self) -> Vec<Counter> {
        vec![Reported::Bytes.describe("maker", "Written", "", ValueType::Integer)]
    }

    fn meaning(&self, _: &str) -> Meaning {
        Meaning::Total
    }

    fn passes(&self, keys: &[String]) -> Result<Vec<Vec<String>>> {
        Ok(vec![keys.to_vec()])
    }

    fn shortest_interval(&self) -> Duration {
        Duration::from_micros(2)
    }

    fn start(&self, _: &[String], _: Duration, _: usize) -> Result<Option<Box<dyn Sampling + '_>>> {
        Ok(Some(Box::new(Self)))
    }
}

impl Sampling for Steady {
    fn finish(&mut self) -> Result<Box<dyn Samples + '_>> {
        Ok(Box::new(Recording((0..500).map(|sample| [NOW + 2000 * sample, NOW + 2000 * (sample + 1)]).collect())))
    }
}

impl Samples for Recording {
    fn clock(&self) -> SampleClock {
        SampleClock::Timestamps
    }

    fn periods(&self) -> &[[u64; 2]] {
        &self.0
    }

    fn is_overrun(&self) -> bool {
        false
    }

    fn values(&mut self, samples: Range<usize>) -> Result<Vec<Sample>> {
        Ok(vec![Ok(2000.0 * samples.len() as f64)])
    }
}

#[test]
fn rows_get_their_own_samples_and_the_trace_gets_tracks() {
    let capture = quads();
    let (frame, journal) = (Frame::build(&capture), Journal::new(|_| (), || false));
    let subject =
        Subject { capture: &capture, frame: &frame, device: Device::cpu(), meter: &mut Steady, journal: &journal };
    let settings = Settings { select: vec!["maker".into()], per: vec![Per::Action, Per::Frame], repeats: 1 };
    let mut profile = None;
    let stream = &mut |reply| match (reply, &mut profile) {
        (Reply::Started(plan), _) => profile = Some(Profile::new(plan)),
        (reply, profile) => profile.as_mut().unwrap().apply(reply),
    };
    answer(Command::Measure(settings), subject, stream).unwrap();
    let profile = profile.unwrap();
    assert_eq!(profile.get(profile.find(Per::Action, 13).unwrap(), "maker.written"), Err(TOO_SHORT));
    assert_eq!(profile.get(profile.find(Per::Frame, 1).unwrap(), "maker.written").unwrap().median, 330_000.0);

    let tracks = rdc_views::profile::tracks(&profile, &[]);
    let of_frame = tracks.iter().find(|track| track.per == Per::Frame).unwrap();
    assert_eq!(of_frame.points.len(), 165);
    assert!(of_frame.points.iter().all(|point| (point.value / 1e9 - 1.0).abs() < 1e-6));
    let mut trace = Vec::new();
    profile.write(Format::Trace, &mut trace).unwrap();
    assert_eq!(String::from_utf8(trace).unwrap().matches("Written (bytes/s), by frame").count(), 165 + 1);
}
