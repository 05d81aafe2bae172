//! Replays a frame on this machine's GPU. The two back ends are twins behind [`Replay`].
//!
//! A back end decodes the capture once, plans, and only then creates anything. It runs in the [`worker`](crate::worker)
//! process, so a driver that crashes or hangs takes nothing else with it. `unsafe` lives in the back ends alone, and
//! every size, offset and index from the capture is checked against its object before a driver sees it.

mod gl;
mod journal;
mod vulkan;

use std::{ops::ControlFlow, rc::Rc, time::Instant};

use anyhow::{Result, bail};
pub use journal::{Cancelled, Journal};
use rdc_core::{
    Api, Capture, ResourceId,
    frame::{Eid, Frame},
};
use rdc_protocol::{
    Device, Subresource, Targets, Texels,
    counters::{Counter, Value},
};

pub trait Replay {
    fn device(&self) -> Device;

    /// Takes the same frame with its events numbered again, once their counts are settled.
    fn renumber(&mut self, frame: Rc<Frame>) -> Result<()>;

    /// Brings every resource to what it holds just after `eid`; 0 is the start of the frame. Going forward continues
    /// from where replay stands. A call whose draws are not listed yet runs whole at its own event.
    fn run_to(&mut self, eid: Eid) -> Result<()>;

    /// Those of the event at which replay stands.
    fn targets(&mut self) -> Result<Targets>;

    fn read_texture(&mut self, of: Subresource) -> Result<(Texels, Vec<u8>)>;

    /// Gives fewer than `size` bytes where the buffer ends sooner.
    fn read_buffer(&mut self, buffer: ResourceId, offset: u64, size: u64) -> Result<Vec<u8>>;

    /// Every GPU counter that this back end knows, with the reason for each one that this device lacks.
    fn counters(&mut self) -> Vec<Counter>;

    /// Splits available counters into the fewest groups that can each be measured at once.
    fn group(&mut self, keys: &[String]) -> Result<Vec<Group>>;

    /// Restores the frame and runs it, measuring one group round each of `spans`, which are in order and do not overlap.
    /// The group can be empty. `at_edge` is called as the CPU issues the start and the end of each span.
    fn measure(&mut self, run: &Run, at_edge: &mut dyn FnMut(usize, Edge)) -> Result<Vec<Reading>>;

    /// Replays the frame over and over, and gives each one's GPU time in seconds, without waiting for the GPU to get it.
    fn run_live(&mut self, each_frame: &mut dyn FnMut(f64) -> ControlFlow<()>) -> Result<()>;
}

/// Counters that are measured together.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Group {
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

pub struct Run<'a> {
    pub group: &'a Group,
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
    /// Indices into the run's spans and the group's keys.
    pub span: usize,
    pub key: usize,
    /// Or why there is none.
    pub value: Result<Value, &'static str>,
}

/// What a back end is opened with.
pub struct Setup {
    pub capture: Rc<Capture>,
    pub frame: Rc<Frame>,
    /// The user's choice: an index, or part of a name.
    pub device: Option<String>,
    pub journal: Rc<Journal>,
}

pub fn open(setup: Setup) -> Result<Box<dyn Replay>> {
    match setup.capture.api() {
        Api::Vulkan => vulkan::open(setup),
        Api::Gl => gl::open(setup),
        _ => bail!(
            "{} captures can be inspected but not replayed: rdscope replays Vulkan, OpenGL and OpenGL ES",
            setup.capture.container().header.api_name()
        ),
    }
}

/// Each back end's devices, or why it has none.
pub fn devices() -> Vec<Result<Vec<Device>>> {
    vec![vulkan::devices(), gl::devices()]
}

/// The place in `devices` of the one that the user asked for. By default, the first real GPU.
fn choose(devices: &[Device], wanted: Option<&str>) -> Result<usize> {
    let Some(wanted) = wanted else {
        return Ok(devices.iter().position(|device| !device.is_software).unwrap_or(0));
    };
    let found = devices.iter().position(|device| match wanted.parse::<u32>() {
        Ok(index) if devices.iter().any(|device| device.index == index) => device.index == index,
        _ => device.name.to_lowercase().contains(&wanted.to_lowercase()),
    });
    let Some(found) = found else {
        let names: Vec<_> = devices.iter().map(|device| format!("{} ({})", device.index, device.name)).collect();
        bail!("no device matches \"{wanted}\". For this capture there are: {}", names.join(", "));
    };
    Ok(found)
}
