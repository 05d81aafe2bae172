//! Measures spans of the frame, with the counters of one source at a time.

mod amd;
mod builtin;
#[cfg(test)]
mod fake;
mod intel;
mod meter;

use std::{cell::OnceCell, collections::VecDeque, ops::ControlFlow, time::Instant};

use rdc_protocol::counters::Counter;

use self::{
    builtin::Queries,
    meter::{Meter, Samples, Source},
};
use super::{plan::Pace, prelude::*};
use rdc_replay::counters::builtin::Builtin;
use rdc_replay::{CounterGroup, Edge, Reading, Run};

/// How far the CPU may run ahead of the GPU in a live loop.
const FRAMES_IN_FLIGHT: usize = 4;
const FENCE_WAIT_NANOSECONDS: i32 = 50_000_000;

#[derive(Default)]
pub struct Counters {
    /// The vendors' sources. Adding one takes a file, and a line below.
    sources: OnceCell<[Box<dyn Source>; 2]>,
}

impl Counters {
    fn sources(&self, gl: &Gl) -> &[Box<dyn Source>] {
        self.sources.get_or_init(|| [Box::new(intel::Intel::list(&gl.ext)), Box::new(amd::Amd::list(&gl.ext))])
    }

    pub fn list(&self, gl: &Gl) -> Vec<Counter> {
        let builtin = Builtin::all().map(|counter| counter.describe(builtin::unavailable(gl, counter).map(Into::into)));
        builtin.chain(self.sources(gl).iter().flat_map(|source| source.counters())).collect()
    }

    /// Each built-in counter is a query of its own kind, so they all fit in one pass.
    pub fn group(&self, gl: &Gl, keys: &[String]) -> Vec<CounterGroup> {
        let builtin = keys.iter().filter(|key| Builtin::from_key(key).is_some()).cloned().collect();
        let groups = [builtin].into_iter().chain(self.sources(gl).iter().flat_map(|source| source.passes(keys)));
        groups.filter(|keys: &Vec<_>| !keys.is_empty()).map(|keys| CounterGroup { keys, passes: 1 }).collect()
    }

    fn meter<'a>(&self, gl: &'a Gl, run: &Run) -> Result<Box<dyn Meter + 'a>> {
        let keys = &run.group.keys;
        match keys.iter().map(|key| Builtin::from_key(key)).collect() {
            Some(counters) => Ok(Box::new(Queries::new(gl, counters, run.epoch))),
            None => {
                let meter = self.sources(gl).iter().find_map(|source| source.meter(&gl.ext, keys));
                meter.context("those counters cannot be measured in one pass")
            }
        }
    }
}

impl Player {
    /// Leaves replay at the start, with nothing left to decode, link or save that a measurement would count.
    fn prepare_to_measure(&mut self) -> Result<()> {
        let last = self.frame.last_eid();
        self.guess_earlier_pixels()?;
        if self.reached < last {
            self.advance(last, if self.queries.is_any_consumed() { Pace::Careful } else { Pace::Rehearsal })?;
        }
        self.rewind()?;
        unsafe { self.gl.finish() };
        Ok(())
    }

    pub fn measure_spans(&mut self, run: &Run, at_edge: &mut dyn FnMut(usize, Edge)) -> Result<Vec<Reading>> {
        self.prepare_to_measure()?;
        let gl = self.gl.clone();
        let mut samples = Samples::new(self.counters.meter(&gl, run)?, run.group.keys.len());
        for (index, span) in run.spans.iter().enumerate() {
            self.journal.check_cancelled()?;
            self.advance(span.first.saturating_sub(1), Pace::Measured)?;
            samples.round(index, || {
                at_edge(index, Edge::Start);
                let outcome = self.advance(span.last, Pace::Measured);
                at_edge(index, Edge::End);
                outcome
            })?;
        }
        let readings = samples.finish(|| self.journal.progress(self.at.into(), self.frame.last_eid().into()));
        gl.check_alive()?;
        Ok(readings)
    }

    pub fn measure_frames(&mut self, each_frame: &mut dyn FnMut(f64) -> ControlFlow<()>) -> Result<()> {
        let gl = self.gl.clone();
        builtin::unavailable(&gl, Builtin::Duration).map_or(Ok(()), |reason| Err(anyhow!(reason)))?;
        self.prepare_to_measure()?;
        let (mut meter, mut in_flight) = (Queries::new(&gl, vec![Builtin::Duration], Instant::now()), VecDeque::new());
        loop {
            self.journal.check_cancelled()?;
            if in_flight.len() < FRAMES_IN_FLIGHT {
                let sample = meter.begin().map_err(Error::msg)?;
                let outcome = self.advance(self.frame.last_eid(), Pace::Measured);
                meter.end(sample);
                outcome?;
                in_flight.push_back((sample, Fence::new(&gl)?));
                self.rewind()?;
            }
            // With the ring full the CPU can wait, as the GPU has other frames to go on with.
            let patience = if in_flight.len() == FRAMES_IN_FLIGHT { FENCE_WAIT_NANOSECONDS } else { 0 };
            if let Some((sample, _)) = in_flight.pop_front_if(|(_, fence)| fence.has_signalled(patience))
                && let [Ok(seconds)] = meter.take(sample)[..]
                && meter.spoiled().is_none()
                && each_frame(seconds.as_f64()).is_break()
            {
                return Ok(());
            }
        }
    }
}

struct Fence<'a>(&'a Gl, gl::Fence);

impl<'a> Fence<'a> {
    fn new(gl: &'a Gl) -> Result<Self> {
        let fence = unsafe { gl.fence_sync(gl::SYNC_GPU_COMMANDS_COMPLETE, 0) }.map_err(Error::msg)?;
        unsafe { gl.flush() };
        Ok(Self(gl, fence))
    }

    fn has_signalled(&self, nanoseconds: i32) -> bool {
        unsafe { self.0.client_wait_sync(self.1, 0, nanoseconds) != gl::TIMEOUT_EXPIRED }
    }
}

impl Drop for Fence<'_> {
    fn drop(&mut self) {
        unsafe { self.0.delete_sync(self.1) };
    }
}
