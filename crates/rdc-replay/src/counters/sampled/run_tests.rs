//! What a pass asks of its sampler, and what it says of the runs.

use std::{
    cell::{Cell, RefCell},
    ops::{ControlFlow, Range},
    rc::Rc,
    time::Duration,
};

use rdc_protocol::{Reply, bounds::Limit, counters::Counter};
use web_time::Instant;

use super::{Meaning, Sample, SampleClock, SampledPass, Sampler, Samples, Sampling, Stamps, room::Room};
use crate::{CounterGroup, Edge, Journal, Measure, Reading, Result, Run, Span};

const INTERVAL: Duration = Duration::from_micros(2);
/// In microseconds, within samples that span 2,000.
const FRAME_START: usize = 900;

/// A GPU that always counts as busy, and whose frame takes 100 µs.
#[derive(Default)]
struct Gpu {
    /// The throughput of its one unit, before the frame and after it.
    idle_throughputs: [f64; 2],
    is_slow_when_sampled: bool,
    starts: Cell<u32>,
    is_held: Cell<bool>,
}

struct Meter(Rc<Gpu>);

struct Recording {
    idle_throughputs: [f64; 2],
    periods: Vec<[u64; 2]>,
}

impl Measure for Meter {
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

    fn stamp(&mut self, _: &[Span], ready: &mut dyn FnMut() -> Result<()>) -> Result<Stamps> {
        let starts = self.0.starts.get();
        ready()?;
        let length = if self.0.is_slow_when_sampled && self.0.starts.get() > starts { 200 } else { 100 };
        let spans = vec![Some([FRAME_START, FRAME_START + length].map(|microseconds| microseconds as f64 / 1e6))];
        Ok(Stamps { spans, origin_timestamp: 0, origin: Instant::now(), uncertainty: Duration::ZERO })
    }
}

impl Sampler for Gpu {
    fn counters(&self) -> Vec<Counter> {
        Vec::new()
    }

    fn meaning(&self, key: &str) -> Meaning {
        if key == "busy" { Meaning::Busy } else { Meaning::Throughput(Limit::Memory) }
    }

    fn passes(&self, keys: &[String]) -> Result<Vec<Vec<String>>> {
        Ok(vec![keys.to_vec()])
    }

    fn shortest_interval(&self) -> Duration {
        INTERVAL
    }

    fn start(&self, _: &[String], _: Duration, _: usize) -> Result<Option<Box<dyn Sampling + '_>>> {
        self.starts.set(self.starts.get() + 1);
        self.is_held.set(true);
        Ok(Some(Box::new(self)))
    }

    fn release(&self) {
        self.is_held.set(false);
    }
}

impl Sampling for &Gpu {
    fn finish(&mut self) -> Result<Box<dyn Samples + '_>> {
        let periods = (0..1000).map(|sample| [2000 * sample, 2000 * (sample + 1)]).collect();
        Ok(Box::new(Recording { idle_throughputs: self.idle_throughputs, periods }))
    }
}

impl Samples for Recording {
    fn clock(&self) -> SampleClock {
        SampleClock::Timestamps
    }

    fn periods(&self) -> &[[u64; 2]] {
        &self.periods
    }

    fn is_overrun(&self) -> bool {
        false
    }

    fn values(&mut self, samples: Range<usize>) -> Result<Vec<Sample>> {
        Ok(vec![Ok(100.0), Ok(self.idle_throughputs[usize::from(2 * samples.start >= FRAME_START)])])
    }
}

/// Gives the notes of a pass of so many runs.
fn sample(gpu: &Rc<Gpu>, runs: u32) -> String {
    let notes = Rc::new(RefCell::new(String::new()));
    let listener = notes.clone();
    let listen = move |reply| {
        if let Reply::Notes(new) = reply {
            listener.borrow_mut().extend(new.into_iter().map(|note| note.text));
        }
    };
    let journal = Journal::new(listen, || false);
    let mut pass = SampledPass::new(gpu.clone(), vec!["busy".into(), "memory".into()]);
    for _ in 0..runs {
        let sampled = pass.run(&mut Meter(gpu.clone()), &journal, &[Span { first: 1, last: 1 }], false).unwrap();
        assert_eq!(sampled.values[0], [Ok(100.0)]);
        assert!(gpu.is_held.get());
    }
    drop(pass);
    assert!(!gpu.is_held.get());
    notes.take()
}

#[test]
fn another_program_is_suspected_only_if_a_unit_works_on_both_sides_of_the_frame() {
    for (idle_throughputs, is_suspected) in
        [([0.0, 0.0], false), ([40.0, 0.0], false), ([0.0, 40.0], false), ([40.0, 40.0], true)]
    {
        let notes = sample(&Rc::new(Gpu { idle_throughputs, ..Gpu::default() }), 1);
        assert_eq!(notes.contains("another program's work"), is_suspected, "{idle_throughputs:?}");
    }
}

#[test]
fn a_frame_that_is_slow_whenever_it_is_sampled_is_not_repeated_for_every_run() {
    let steady = Rc::new(Gpu::default());
    assert!(!sample(&steady, 6).contains("slower"));
    assert_eq!(steady.starts.get(), 6);

    let slow = Rc::new(Gpu { is_slow_when_sampled: true, ..Gpu::default() });
    assert!(sample(&slow, 6).contains("slower"));
    assert!(slow.starts.get() <= 6 + 3, "{}", slow.starts.get());
}

#[test]
fn a_room_fits_its_frame_and_outlasts_small_changes() {
    let short = Room::new(Duration::from_micros(500), INTERVAL);
    assert_eq!((short.interval, short.samples), (INTERVAL, 2500));
    for microseconds in [10, 500, 9_000, 35_000, 4_000_000] {
        let frame = Duration::from_micros(microseconds);
        let room = Room::new(frame, INTERVAL);
        assert!(room.samples <= 8192 && room.interval * room.samples as u32 > frame + 2 * room.margin(), "{room:?}");
        assert!([0.9, 1.0, 1.1].into_iter().all(|change| room.suits(frame.mul_f64(change), INTERVAL)), "{room:?}");
        assert!(!room.suits(2 * frame + Duration::from_millis(2), INTERVAL), "{room:?}");
        assert!(!room.suits(frame, 2 * room.interval), "{room:?}");
    }
    let coarse = Room::new(Duration::from_millis(70), INTERVAL);
    assert!(!coarse.suits(Duration::from_millis(38), INTERVAL));
}
