//! The built-in counters: a pair of timestamps, and a query for each count.

use std::time::Instant;

use rdc_protocol::counters::Value;

use super::meter::{Meter, Outcome};
use crate::prelude::*;
use rdc_replay::counters::builtin::{Builtin, ticks_between};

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

/// How wide a kind of query is. A driver may offer one and give it no bits.
fn bits(gl: &Gl, target: u32) -> u32 {
    let mut bits = 0;
    unsafe { gl.ext.glGetQueryiv(target, gl::QUERY_COUNTER_BITS, &mut bits) }.ok();
    bits.unsigned_abs()
}

/// Why this context cannot measure a counter.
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

pub struct Queries<'a> {
    gl: &'a Gl,
    counters: Vec<Builtin>,
    /// Of the queries that run round each sample. In a sample, the two timestamps follow theirs.
    targets: Vec<u32>,
    /// 0 if none are taken.
    timestamp_bits: u32,
    /// The last timestamp, and its seconds after the epoch.
    clock: (u64, f64),
    /// A software driver runs the draws of a batch tile by tile, so only a flush sets one's time apart.
    flushes: bool,
    samples: Vec<Vec<gl::Query>>,
    free: Vec<u32>,
}

impl<'a> Queries<'a> {
    /// Every one of `counters` is available.
    pub fn new(gl: &'a Gl, counters: Vec<Builtin>, epoch: Instant) -> Self {
        let is_timed = counters.iter().any(|counter| counter.is_time());
        let timestamp_bits = if is_timed { bits(gl, gl::TIMESTAMP) } else { 0 };
        let ranged = counters.iter().filter(|counter| timestamp_bits == 0 || !counter.is_time());
        let targets: Vec<_> = ranged.map(|&counter| target(counter)).collect();
        let now = if timestamp_bits > 0 { unsafe { gl.get_parameter_i64(gl::TIMESTAMP) } } else { 0 };
        let clock = (now.cast_unsigned(), epoch.elapsed().as_secs_f64());
        let flushes = is_timed && gl.about.is_software;
        let (samples, free) = Default::default();
        let mut queries = Self { gl, counters, targets, timestamp_bits, clock, flushes, samples, free };
        queries.spoiled();
        queries
    }

    fn stamp(&self, sample: u32, edge: usize) {
        if let Some(query) = self.samples[sample as usize].get(self.targets.len() + edge) {
            unsafe { self.gl.ext.glQueryCounter(query.0.get(), gl::TIMESTAMP) }.ok();
        }
        if self.flushes {
            unsafe { self.gl.flush() };
        }
    }
}

impl Meter for Queries<'_> {
    fn begin(&mut self) -> Outcome<u32> {
        if self.free.is_empty() {
            let count = self.targets.len() + if self.timestamp_bits > 0 { 2 } else { 0 };
            let queries: Result<_, _> = (0..count).map(|_| unsafe { self.gl.create_query() }).collect();
            self.samples.push(queries.map_err(|_| "the driver gives no more queries")?);
        }
        let sample = self.free.pop().unwrap_or(self.samples.len() as u32 - 1);
        self.stamp(sample, 0);
        for (&target, &query) in self.targets.iter().zip(&self.samples[sample as usize]) {
            unsafe { self.gl.begin_query(target, query) };
        }
        Ok(sample)
    }

    fn end(&mut self, sample: u32) {
        self.targets.iter().for_each(|&target| unsafe { self.gl.end_query(target) });
        self.stamp(sample, 1);
    }

    fn take(&mut self, sample: u32) -> Vec<Outcome> {
        let results: Vec<_> = self.samples[sample as usize].iter().map(|&query| self.gl.query_result(query)).collect();
        self.free.push(sample);
        let of = |counter| self.targets.iter().position(|&it| it == target(counter)).map_or(0, |at| results[at]);
        let seconds = |from, to| ticks_between(from, to, self.timestamp_bits) as f64 / 1e9;
        // From each start to the next, so that a short counter can wrap many times in a frame.
        let step =
            |from, to| if seconds(from, to) <= seconds(to, from) { seconds(from, to) } else { -seconds(to, from) };
        let mut duration = of(Builtin::Duration) as f64 / 1e9;
        if let [start, end] = results[self.targets.len()..] {
            self.clock = (start, self.clock.1 + step(self.clock.0, start));
            duration = step(start, end).max(0.0);
        }
        let value = |&counter: &Builtin| match counter {
            Builtin::Start => Value::Float(self.clock.1),
            Builtin::Duration => Value::Float(duration),
            _ => of(counter).into(),
        };
        self.counters.iter().map(value).map(Ok).collect()
    }

    /// Reading the flag clears it.
    fn spoiled(&mut self) -> Option<&'static str> {
        let is_watched = self.gl.is_es && self.counters.iter().any(|counter| counter.is_time());
        let is_disjoint = is_watched && unsafe { self.gl.get_parameter_i32(GPU_DISJOINT) } != 0;
        is_disjoint.then_some("the GPU's clock was disturbed while the frame ran")
    }
}

impl Drop for Queries<'_> {
    fn drop(&mut self) {
        self.samples.iter().flatten().for_each(|&query| unsafe { self.gl.delete_query(query) });
    }
}
