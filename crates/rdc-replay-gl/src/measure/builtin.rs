//! The built-in counters: a pair of timestamps, and a query for each count.
//!
//! # Safety
//!
//! The calls here pass names and enums, or a pointer to a local of the size that the call writes.

use std::time::Instant;

use glow::{self as gl, HasContext};
use rdc_core::api::gl::GLenum;
use rdc_protocol::counters::Value;
use rdc_replay::counters::builtin::{Builtin, ticks_between};

use super::meter::{Meter, Outcome};
use crate::driver::Gl;

const NANOSECONDS_PER_SECOND: f64 = 1e9;
const GPU_DISJOINT: u32 = GLenum::GL_GPU_DISJOINT_EXT.0;

fn target(counter: Builtin) -> u32 {
    match counter {
        Builtin::Start => gl::TIMESTAMP,
        Builtin::Duration => gl::TIME_ELAPSED,
        Builtin::SamplesPassed => gl::SAMPLES_PASSED,
        Builtin::InputVertices => gl::VERTICES_SUBMITTED,
        Builtin::InputPrimitives => gl::PRIMITIVES_SUBMITTED,
        Builtin::VsInvocations => gl::VERTEX_SHADER_INVOCATIONS,
        Builtin::GsInvocations => gl::GEOMETRY_SHADER_INVOCATIONS,
        Builtin::GsPrimitives => gl::GEOMETRY_SHADER_PRIMITIVES_EMITTED,
        Builtin::RasterizerInvocations => gl::CLIPPING_INPUT_PRIMITIVES,
        Builtin::RasterizedPrimitives => gl::CLIPPING_OUTPUT_PRIMITIVES,
        Builtin::PsInvocations => gl::FRAGMENT_SHADER_INVOCATIONS,
        Builtin::TcsInvocations => gl::TESS_CONTROL_SHADER_PATCHES,
        Builtin::TesInvocations => gl::TESS_EVALUATION_SHADER_INVOCATIONS,
        Builtin::CsInvocations => gl::COMPUTE_SHADER_INVOCATIONS,
    }
}

/// How wide a kind of query is. A driver may offer one and give it no bits. 0 too if it cannot be asked.
fn bits(gl: &Gl, target: u32) -> u32 {
    let mut bits = 0;
    unsafe { gl.ext.glGetQueryiv(target, gl::QUERY_COUNTER_BITS, &mut bits) }.ok();
    bits.unsigned_abs()
}

/// The reason, if any, that this context cannot measure a counter.
pub fn unavailable(gl: &Gl, counter: Builtin) -> Option<&'static str> {
    let has = |counter| bits(gl, target(counter)) > 0;
    match counter {
        _ if counter.is_time() && gl.ext.glQueryCounter.is_none() => {
            Some("the driver lacks GL_EXT_disjoint_timer_query")
        }
        Builtin::Start => (!has(counter)).then_some("the driver has no timestamps"),
        Builtin::Duration => (!has(Builtin::Start) && !has(counter)).then_some("the driver has no timer"),
        Builtin::SamplesPassed if gl.is_es => Some("OpenGL ES tells only whether any sample passed"),
        _ if gl.is_es => Some("OpenGL ES has no pipeline statistics"),
        _ if counter.statistic().is_some() && !gl.has("4.6 ARB_pipeline_statistics_query") => {
            Some("the driver lacks GL_ARB_pipeline_statistics_query")
        }
        _ => (!has(counter)).then_some("the driver does not count it"),
    }
}

/// Turns timestamps into seconds after the epoch.
///
/// It goes from each timestamp to the next, so that a short counter can wrap many times in a frame.
struct Clock {
    bits: u32,
    last_timestamp: u64,
    /// When that was, after the epoch.
    last_seconds: f64,
}

impl Clock {
    /// `None` if the driver has no timestamps.
    fn new(gl: &Gl, epoch: Instant) -> Option<Self> {
        let bits = bits(gl, gl::TIMESTAMP);
        if bits == 0 {
            return None;
        }
        let now = unsafe { gl.get_parameter_i64(gl::TIMESTAMP) };
        Some(Self { bits, last_timestamp: now.cast_unsigned(), last_seconds: epoch.elapsed().as_secs_f64() })
    }

    /// Takes the shorter way round the counter, which may be backwards.
    fn seconds_between(&self, from: u64, to: u64) -> f64 {
        let forwards = ticks_between(from, to, self.bits) as f64 / NANOSECONDS_PER_SECOND;
        let backwards = ticks_between(to, from, self.bits) as f64 / NANOSECONDS_PER_SECOND;
        if forwards <= backwards { forwards } else { -backwards }
    }

    fn seconds_at(&mut self, timestamp: u64) -> f64 {
        self.last_seconds += self.seconds_between(self.last_timestamp, timestamp);
        self.last_timestamp = timestamp;
        self.last_seconds
    }
}

#[derive(Clone, Copy)]
struct Timestamps {
    start: gl::Query,
    end: gl::Query,
}

/// The driver's queries for one sample.
struct Sample {
    /// One for each of the meter's targets.
    ranged: Vec<gl::Query>,
    timestamps: Option<Timestamps>,
}

pub struct BuiltinMeter<'a> {
    gl: &'a Gl,
    counters: Vec<Builtin>,
    /// The targets of the queries that are active during each sample.
    targets: Vec<u32>,
    /// `None` if no timestamps are taken.
    clock: Option<Clock>,
    /// A software driver runs the draws of a batch tile by tile, so only a flush sets one's time apart.
    flushes: bool,
    /// A sample's handle is its index here.
    samples: Vec<Sample>,
    /// The samples that have been read, and can be used again.
    free: Vec<u32>,
}

impl<'a> BuiltinMeter<'a> {
    /// Every one of `counters` is available.
    pub fn new(gl: &'a Gl, counters: Vec<Builtin>, epoch: Instant) -> Self {
        let is_timed = counters.iter().any(|counter| counter.is_time());
        let clock = if is_timed { Clock::new(gl, epoch) } else { None };
        // Without timestamps, a duration is a query like the others.
        let ranged = counters.iter().filter(|counter| clock.is_none() || !counter.is_time());
        let targets = ranged.map(|&counter| target(counter)).collect();
        let flushes = is_timed && gl.device.is_software;
        let mut meter = Self { gl, counters, targets, clock, flushes, samples: Vec::new(), free: Vec::new() };
        // A disturbance before now does not count.
        meter.spoiled();
        meter
    }

    /// The timestamp that it read last, with its seconds after the epoch. `None` if it takes no timestamps.
    pub fn latest(&self) -> Option<(u64, f64)> {
        self.clock.as_ref().map(|clock| (clock.last_timestamp, clock.last_seconds))
    }

    fn add_sample(&mut self) -> Outcome<u32> {
        let create = || unsafe { self.gl.create_query() }.map_err(|_| "the driver gives no more queries");
        let ranged = self.targets.iter().map(|_| create()).collect::<Outcome<_>>()?;
        let timestamps = match self.clock {
            Some(_) => Some(Timestamps { start: create()?, end: create()? }),
            None => None,
        };
        let handle = self.samples.len() as u32;
        self.samples.push(Sample { ranged, timestamps });
        Ok(handle)
    }

    /// Marks the start or the end of a sample.
    fn mark_edge(&self, timestamp: Option<gl::Query>) {
        if let Some(query) = timestamp {
            // There is a clock only where the driver has this call.
            unsafe { self.gl.ext.glQueryCounter(query.0.get(), gl::TIMESTAMP) }.ok();
        }
        if self.flushes {
            unsafe { self.gl.flush() };
        }
    }
}

impl Meter for BuiltinMeter<'_> {
    fn begin(&mut self) -> Outcome<u32> {
        let handle = match self.free.pop() {
            Some(handle) => handle,
            None => self.add_sample()?,
        };
        let sample = &self.samples[handle as usize];
        self.mark_edge(sample.timestamps.map(|timestamps| timestamps.start));
        for (&target, &query) in self.targets.iter().zip(&sample.ranged) {
            unsafe { self.gl.begin_query(target, query) };
        }
        Ok(handle)
    }

    fn end(&mut self, handle: u32) {
        for &target in &self.targets {
            unsafe { self.gl.end_query(target) };
        }
        self.mark_edge(self.samples[handle as usize].timestamps.map(|timestamps| timestamps.end));
    }

    fn take(&mut self, handle: u32) -> Vec<Outcome> {
        self.free.push(handle);
        let sample = &self.samples[handle as usize];
        let results: Vec<_> = sample.ranged.iter().map(|&query| self.gl.query_result(query)).collect();
        let result_of = |counter| {
            let place = self.targets.iter().position(|&active| active == target(counter));
            place.map_or(0, |place| results[place])
        };

        let mut start_seconds = 0.0;
        let mut duration = result_of(Builtin::Duration) as f64 / NANOSECONDS_PER_SECOND;
        if let Some(clock) = &mut self.clock
            && let Some(timestamps) = sample.timestamps
        {
            let start = self.gl.query_result(timestamps.start);
            let end = self.gl.query_result(timestamps.end);
            start_seconds = clock.seconds_at(start);
            duration = clock.seconds_between(start, end).max(0.0);
        }
        let value = |&counter: &Builtin| match counter {
            Builtin::Start => Value::Float(start_seconds),
            Builtin::Duration => Value::Float(duration),
            _ => result_of(counter).into(),
        };
        self.counters.iter().map(value).map(Ok).collect()
    }

    /// Reading the driver's flag clears it.
    fn spoiled(&mut self) -> Option<&'static str> {
        let is_watched = self.gl.is_es && self.counters.iter().any(|counter| counter.is_time());
        let is_disjoint = is_watched && unsafe { self.gl.get_parameter_i32(GPU_DISJOINT) } != 0;
        is_disjoint.then_some("the GPU's clock was disturbed while the frame ran")
    }
}

impl Drop for BuiltinMeter<'_> {
    fn drop(&mut self) {
        for sample in &self.samples {
            let timestamps = sample.timestamps.iter().flat_map(|timestamps| [timestamps.start, timestamps.end]);
            for query in sample.ranged.iter().copied().chain(timestamps) {
                unsafe { self.gl.delete_query(query) };
            }
        }
    }
}
