//! Counters that need no driver: the time and memory of replay itself, and the times that the capture recorded.

use memory_stats::{MemoryStats, memory_stats};
use rdc_core::{Capture, frame::Frame};
use rdc_protocol::{
    Device,
    counters::{CPU_DURATION, CPU_START, Counter, RECORDED_DURATION, RECORDED_START, Unit},
};
use web_time::Instant;

use super::{builtin::Label, samples::Sample};
use crate::{Edge, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    Watched(Gauge, Aspect),
    Recorded(Recorded),
}

/// What is read at each edge of a span.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gauge {
    Clock,
    Resident,
    Virtual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aspect {
    Start,
    Change,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recorded(Aspect);

const NO_MEMORY: &str = "this system does not report a process's memory";
const NO_DRIVER: &str = "the cpu device issues nothing to a driver";
const UNTIMED: &str = "the capture has no time for this call";

impl Host {
    fn all() -> impl Iterator<Item = Self> {
        let aspects = [Aspect::Start, Aspect::Change];
        let gauges = [Gauge::Clock, Gauge::Resident, Gauge::Virtual];
        let watched = gauges.into_iter().flat_map(move |gauge| aspects.map(|aspect| Self::Watched(gauge, aspect)));
        watched.chain(aspects.map(|aspect| Self::Recorded(Recorded(aspect))))
    }

    pub fn from_key(key: &str) -> Option<Self> {
        Self::all().find(|counter| counter.label().key == key)
    }

    pub fn counters(device: &Device) -> impl Iterator<Item = Counter> {
        let no_driver = device.is_cpu().then(|| NO_DRIVER.to_owned());
        let no_memory = no_driver.clone().or_else(|| memory_stats().is_none().then(|| NO_MEMORY.to_owned()));
        Self::all().map(move |counter| match counter {
            Self::Watched(Gauge::Clock, _) => counter.label().describe("cpu", Unit::Seconds, no_driver.clone()),
            Self::Watched(..) => counter.label().describe("memory", Unit::Bytes, no_memory.clone()),
            Self::Recorded(_) => counter.label().describe("recorded", Unit::Seconds, None),
        })
    }

    fn label(self) -> Label {
        use {Aspect::*, Gauge::*};
        match self {
            Self::Watched(Clock, Start) => {
                Label::new(CPU_START, "CPU start", "When replay began to issue it, on the GPU start's clock")
            }
            Self::Watched(Clock, Change) => {
                Label::new(CPU_DURATION, "CPU time", "How long replay took to issue it to the driver")
            }
            Self::Watched(Resident, Start) => {
                Label::new("rss_start", "Resident memory", "Replay's resident memory before it")
            }
            Self::Watched(Resident, Change) => {
                Label::new("rss_change", "Resident change", "What it added to replay's resident memory")
            }
            Self::Watched(Virtual, Start) => {
                Label::new("vsize_start", "Virtual memory", "Replay's virtual memory before it")
            }
            Self::Watched(Virtual, Change) => {
                Label::new("vsize_change", "Virtual change", "What it added to replay's virtual memory")
            }
            Self::Recorded(Recorded(Start)) => Label::new(
                RECORDED_START,
                "Recorded start",
                "When the program made the call, from the start of the captured frame",
            ),
            Self::Recorded(Recorded(Change)) => Label::new(
                RECORDED_DURATION,
                "Recorded time",
                "How long the program spent in the call while it was captured",
            ),
        }
    }
}

impl Recorded {
    pub fn read(self, capture: &Capture, frame: &Frame, span: Span) -> Sample {
        let chunk = |eid| frame.event(eid).map(|event| event.chunk).ok_or(UNTIMED);
        let first = chunk(span.first)?;
        let last = chunk(span.last)?;
        let seconds = match self.0 {
            Aspect::Start => began(capture, first)? - began(capture, capture.frame_chunks().start.saturating_sub(1))?,
            Aspect::Change if first == last => took(capture, last)?,
            Aspect::Change => began(capture, last)? - began(capture, first)? + took(capture, last).unwrap_or(0.0),
        };
        if self.0 == Aspect::Change && seconds < 0.0 {
            return Err("its calls were not recorded in this order");
        }
        if seconds.is_finite() { Ok(seconds) } else { Err(UNTIMED) }
    }
}

/// When the program made a call, in seconds.
fn began(capture: &Capture, chunk: u32) -> Sample {
    let ticks = capture.chunk(chunk).header.timestamp.ok_or(UNTIMED)?;
    Ok(capture.container().header.time_base.time(ticks))
}

/// How long the program spent in a call, in seconds.
fn took(capture: &Capture, chunk: u32) -> Sample {
    // RenderDoc gives a call that it did not time a duration of -1.
    let ticks = capture.chunk(chunk).header.duration.filter(|&ticks| ticks >= 0).ok_or(UNTIMED)?;
    Ok(capture.container().header.time_base.duration(ticks))
}

/// The gauges at one edge of a span.
#[derive(Clone, Copy)]
struct Levels {
    time: Instant,
    memory: Option<MemoryStats>,
}

#[derive(Clone, Copy, Default)]
struct Edges {
    start: Option<Levels>,
    end: Option<Levels>,
}

/// Notes the time, and if asked the memory, at the edges of one run's spans.
pub struct Watch {
    pub epoch: Instant,
    wants_memory: bool,
    edges: Vec<Edges>,
}

impl Watch {
    pub fn new(spans: usize, wants_memory: bool) -> Self {
        let edges = vec![Edges::default(); spans];
        Self { epoch: Instant::now(), wants_memory, edges }
    }

    pub fn at_edge(&mut self, span: usize, edge: Edge) {
        let memory = self.wants_memory.then(memory_stats).flatten();
        let Some(edges) = self.edges.get_mut(span) else { return };
        let levels = Some(Levels { time: Instant::now(), memory });
        match edge {
            // A driver that splits a group issues each span several times. The last time stands.
            Edge::Start => *edges = Edges { start: levels, end: None },
            Edge::End => edges.end = levels,
        }
    }

    /// The seconds from the epoch to the first edge, which are spent on restoring the frame.
    pub fn lead_in(&self) -> f64 {
        let first = self.edges.iter().filter_map(|edges| Some(edges.start?.time)).min();
        first.map_or(0.0, |first| (first - self.epoch).as_secs_f64())
    }

    pub fn read(&self, span: usize, gauge: Gauge, aspect: Aspect) -> Sample {
        let level = |levels: Option<Levels>| {
            let Levels { time, memory } = levels.ok_or("replay did not issue it")?;
            Ok(match gauge {
                Gauge::Clock => (time - self.epoch).as_secs_f64(),
                Gauge::Resident => memory.ok_or(NO_MEMORY)?.physical_mem as f64,
                Gauge::Virtual => memory.ok_or(NO_MEMORY)?.virtual_mem as f64,
            })
        };
        let Edges { start, end } = self.edges[span];
        if aspect == Aspect::Start { level(start) } else { Ok(level(end)? - level(start)?) }
    }
}
