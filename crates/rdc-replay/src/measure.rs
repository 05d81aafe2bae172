//! A device that measures a frame. The scheduler in [`counters`](crate::counters) decides what it measures, and when.

use std::{ops::ControlFlow, rc::Rc};

use rdc_core::frame::Eid;
use rdc_protocol::{
    counters::{Counter, Value},
    machine_code::MachineCode,
};
use web_time::Instant;

use crate::{
    Result,
    counters::sampled::{Sampler, Stamps},
    fault,
};

pub trait Measure {
    /// Every GPU counter that the back end knows, with the reason for each one that this device lacks.
    fn counters(&mut self) -> Vec<Counter>;

    /// Splits available counters into the fewest groups that can each be measured at once.
    fn group(&mut self, keys: &[String]) -> Result<Vec<CounterGroup>>;

    /// Restores the frame and runs it, measuring the run's group round each of its spans. `at_edge` is given a span's
    /// index as the CPU issues its start and its end.
    fn measure(&mut self, run: &Run, at_edge: &mut dyn FnMut(usize, Edge)) -> Result<Vec<Reading>>;

    /// Replays the frame over and over, and gives each one's GPU time in seconds, without waiting for the GPU to get it.
    fn run_live(&mut self, each_frame: &mut dyn FnMut(f64) -> ControlFlow<()>) -> Result<()>;

    /// What the driver made of the shaders of a draw or a dispatch, with any edits.
    fn machine_code(&mut self, _eid: Eid) -> Result<MachineCode> {
        Err(fault!(Unsupported, "only a Vulkan driver gives machine code, and only for a Vulkan capture"))
    }

    /// The sources that sample this GPU over time. Their libraries are loaded only now.
    fn samplers(&mut self) -> Vec<Rc<dyn Sampler>> {
        Vec::new()
    }

    /// Restores the frame, calls `ready` when only running it is left, and runs it to its end with timestamps round each span.
    fn stamp(&mut self, _spans: &[Span], _ready: &mut dyn FnMut() -> Result<()>) -> Result<Stamps> {
        Err(fault!(Unsupported, "the device has no timestamps"))
    }
}

/// Counters that are measured together.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CounterGroup {
    /// Empty for a run that only the host's counters watch.
    pub keys: Vec<String>,
    /// How many times the frame runs for them. Only a driver that splits a group itself needs more than one.
    pub passes: u32,
}

/// From just before one event to just after another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub first: Eid,
    pub last: Eid,
}

/// One measured run of the frame.
pub struct Run<'a> {
    pub group: &'a CounterGroup,
    /// In order, and none overlaps another.
    pub spans: &'a [Span],
    /// The moment from which `gpu_start` counts, so that it lines up with times on the CPU.
    pub epoch: Instant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    Start,
    End,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    /// An index into the run's spans.
    pub span: usize,
    /// An index into the group's keys.
    pub key: usize,
    /// The counter's value, or the reason that it is missing.
    pub value: Result<Value, &'static str>,
}
