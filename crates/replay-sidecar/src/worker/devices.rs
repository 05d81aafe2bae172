//! The back ends that this binary has, and which of them replays a capture.

use std::{ops::ControlFlow, path::Path, rc::Rc};

use rdc_core::{Api, Capture, Progress};
use rdc_protocol::Reply;
use rdc_replay::{Journal, Replay, Result, Service, Setup, fault};

use crate::opening;

/// Each back end's devices, or the reason that it has none.
pub fn list() -> Reply {
    let mut devices = Vec::new();
    let mut problems = Vec::new();
    for found in [rdc_replay_vulkan::devices(), rdc_replay_gl::devices()] {
        match found {
            Ok(found) => devices.extend(found),
            Err(fault) => problems.push(fault.to_string()),
        }
    }
    Reply::Devices { devices, problems }
}

pub fn open(path: &Path, member: Option<u32>, device: Option<String>, journal: Rc<Journal>) -> Result<Service> {
    let capture = read(path, member, &journal).map_err(|error| fault!(Invalid, "{error:#}"))?;
    Service::open(Rc::new(capture), device, journal, open_back_end)
}

fn read(path: &Path, member: Option<u32>, journal: &Journal) -> anyhow::Result<Capture> {
    let report = &mut |Progress { done, total }| {
        journal.progress(done, total);
        if journal.is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let container = opening::open(path, member, report)?;
    Ok(Capture::index(container, report)?)
}

fn open_back_end(setup: Setup) -> Result<Box<dyn Replay>> {
    if setup.device.as_deref() == Some(rdc_protocol::Device::CPU) {
        return rdc_replay_cpu::open(setup);
    }
    match setup.capture.api() {
        Api::Vulkan => rdc_replay_vulkan::open(setup),
        Api::Gl => rdc_replay_gl::open(setup),
        _ => Err(fault!(
            Unsupported,
            "{} captures can be inspected but not replayed: rdscope replays Vulkan, OpenGL and OpenGL ES",
            setup.capture.container().header.api_name()
        )),
    }
}
