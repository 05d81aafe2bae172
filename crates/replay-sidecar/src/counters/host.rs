//! Counters that need no driver: the time and memory of replay itself, and the times that the capture recorded.

use std::time::Instant;

use memory_stats::{MemoryStats, memory_stats};
use rdc_core::{Capture, frame::Frame};
use rdc_protocol::counters::{CPU_DURATION, CPU_START, Counter, RECORDED_DURATION, RECORDED_START, Unit, ValueType};

use crate::replay::{Edge, Span};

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

#[rustfmt::skip]
const TABLE: [(Host, &str, &str, &str); 8] = {
    use {Aspect::*, Gauge::*, Host::Watched};
    [
        (Watched(Clock, Start), CPU_START, "CPU start", "When replay began to issue it, on the GPU start's clock"),
        (Watched(Clock, Change), CPU_DURATION, "CPU time", "How long replay took to issue it to the driver"),
        (Watched(Resident, Start), "rss_start", "Resident memory", "Replay's resident memory before it"),
        (Watched(Resident, Change), "rss_change", "Resident change", "What it added to replay's resident memory"),
        (Watched(Virtual, Start), "vsize_start", "Virtual memory", "Replay's virtual memory before it"),
        (Watched(Virtual, Change), "vsize_change", "Virtual change", "What it added to replay's virtual memory"),
        (Host::Recorded(Recorded(Start)), RECORDED_START, "Recorded start", "When the program made the call, from the start of the captured frame"),
        (Host::Recorded(Recorded(Change)), RECORDED_DURATION, "Recorded time", "How long the program spent in the call while it was captured"),
    ]
};

const NO_MEMORY: &str = "this system does not report a process's memory";

impl Host {
    pub fn from_key(key: &str) -> Option<Self> {
        TABLE.iter().find(|entry| entry.1 == key).map(|entry| entry.0)
    }

    pub fn counters() -> impl Iterator<Item = Counter> {
        let no_memory = memory_stats().is_none().then(|| NO_MEMORY.to_owned());
        TABLE.into_iter().map(move |(host, key, name, description)| {
            let (category, unit, value_type, unavailable) = match host {
                Self::Watched(Gauge::Clock, _) => ("cpu", Unit::Seconds, ValueType::Float, None),
                Self::Watched(..) => ("memory", Unit::Bytes, ValueType::Integer, no_memory.clone()),
                Self::Recorded(_) => ("recorded", Unit::Seconds, ValueType::Float, None),
            };
            let (key, name, description, category) = (key.into(), name.into(), description.into(), category.into());
            Counter { key, name, description, category, unit, value_type, unavailable }
        })
    }
}

impl Recorded {
    pub fn read(self, capture: &Capture, frame: &Frame, span: Span) -> Result<f64, &'static str> {
        const UNTIMED: &str = "the capture has no time for this call";
        let clock = capture.container().header.time_base;
        let chunk = |eid| frame.event(eid).map(|event| event.chunk).ok_or(UNTIMED);
        let header = |chunk| capture.chunk(chunk).header;
        let began = |chunk| header(chunk).timestamp.map(|ticks| clock.time(ticks)).ok_or(UNTIMED);
        let (first, last) = (chunk(span.first)?, chunk(span.last)?);
        let seconds = match self.0 {
            Aspect::Start => began(first)? - began(capture.frame_chunks().start.saturating_sub(1))?,
            Aspect::Change => {
                // RenderDoc gives a call that it did not time a duration of -1.
                let own = header(last).duration.filter(|&ticks| ticks >= 0).map(|ticks| clock.duration(ticks));
                let whole =
                    if first == last { own.ok_or(UNTIMED)? } else { began(last)? - began(first)? + own.unwrap_or(0.0) };
                Some(whole).filter(|&whole| whole >= 0.0).ok_or("its calls were not recorded in this order")?
            }
        };
        Some(seconds).filter(|seconds| seconds.is_finite()).ok_or(UNTIMED)
    }
}

#[derive(Clone, Copy)]
struct Glance {
    time: Instant,
    memory: Option<MemoryStats>,
}

/// Notes the time, and if asked the memory, at the edges of one run's spans.
pub struct Watch {
    pub epoch: Instant,
    wants_memory: bool,
    edges: Vec<[Option<Glance>; 2]>,
}

impl Watch {
    pub fn new(spans: usize, wants_memory: bool) -> Self {
        let edges = vec![[None; 2]; spans];
        Self { epoch: Instant::now(), wants_memory, edges }
    }

    pub fn at_edge(&mut self, span: usize, edge: Edge) {
        let memory = self.wants_memory.then(memory_stats).flatten();
        if let Some(edges) = self.edges.get_mut(span) {
            let glance = Some(Glance { time: Instant::now(), memory });
            // A driver that splits a group issues each span several times. The last time stands.
            *edges = if edge == Edge::Start { [glance, None] } else { [edges[0], glance] };
        }
    }

    /// The seconds from the epoch to the first edge, which go on restoring the frame.
    pub fn lead_in(&self) -> f64 {
        let first = self.edges.iter().filter_map(|edges| Some(edges[0]?.time)).min();
        first.map_or(0.0, |first| (first - self.epoch).as_secs_f64())
    }

    pub fn read(&self, span: usize, gauge: Gauge, aspect: Aspect) -> Result<f64, &'static str> {
        let level = |glance: Option<Glance>| {
            let Glance { time, memory } = glance.ok_or("replay did not issue it")?;
            Ok(match gauge {
                Gauge::Clock => (time - self.epoch).as_secs_f64(),
                Gauge::Resident => memory.ok_or(NO_MEMORY)?.physical_mem as f64,
                Gauge::Virtual => memory.ok_or(NO_MEMORY)?.virtual_mem as f64,
            })
        };
        let [start, end] = self.edges[span];
        if aspect == Aspect::Start { level(start) } else { Ok(level(end)? - level(start)?) }
    }
}
