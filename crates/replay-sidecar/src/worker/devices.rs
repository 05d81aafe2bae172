//! The back ends that this binary has, and which of them replays a capture.

use std::{ops::ControlFlow, path::Path, rc::Rc};

use rdc_core::{Api, Capture, Progress};
use rdc_protocol::{Device, NoteKind, Reply};
use rdc_replay::{Fault, FaultKind, Journal, Replay, Result, Service, Setup, choose_device, fault};

use super::tools;
use crate::opening;

/// Each back end's devices, or the reason that it has none. The `cpu` device comes last.
pub fn list() -> Reply {
    let mut devices = Vec::new();
    let mut problems = Vec::new();
    for found in [rdc_replay_vulkan::devices(), rdc_replay_gl::devices()] {
        match found {
            Ok(found) => devices.extend(found),
            Err(fault) => problems.push(fault.to_string()),
        }
    }
    devices.push(Device::cpu());
    Reply::Devices { devices, problems }
}

pub fn open(path: &Path, member: Option<u32>, device: Option<String>, journal: Rc<Journal>) -> Result<Service> {
    let capture = read(path, member, &journal).map_err(|error| fault!(Invalid, "{error:#}"))?;
    let service = Service::open(Rc::new(capture), device, journal.clone(), open_back_end)?;
    Ok(service.explaining_with(rdc_replay_cpu::open_explainer).with_tools(Rc::new(tools::Installed { journal })))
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
    let api = setup.capture.container().header.api_name().to_string();
    match setup.capture.api() {
        Api::Metal | Api::Other => Err(fault!(
            Unsupported,
            "{api} captures cannot be replayed: rdscope replays Vulkan, OpenGL, OpenGL ES, D3D11 and D3D12"
        )),
        _ if setup.device.as_deref().is_some_and(Device::names_cpu) => rdc_replay_cpu::open(setup),
        Api::Vulkan => open_driver(setup, rdc_replay_vulkan::open, rdc_replay_vulkan::devices),
        Api::Gl => open_driver(setup, rdc_replay_gl::open, rdc_replay_gl::devices),
        _ => open_without_driver(setup, &format!("rdscope uses no {api} driver")),
    }
}

/// The devices are listed only after a failure, because that opens each of them.
fn open_driver(
    setup: Setup,
    open: fn(Setup) -> Result<Box<dyn Replay>>,
    devices: fn() -> Result<Vec<Device>>,
) -> Result<Box<dyn Replay>> {
    let refusal = match open(setup.clone()) {
        Err(fault) if fault.kind() != FaultKind::Cancelled => fault,
        opened => return opened,
    };
    if setup.device.is_none() && !devices().is_ok_and(|devices| !devices.is_empty()) {
        return open_without_driver(setup, &format!("there is no driver ({refusal})"));
    }
    let refusal_text = refusal.to_string();
    let offer = "With --device cpu, it replays with no GPU";
    Err(Fault::new(refusal.kind(), format!("{}. {offer}", refusal_text.trim_end_matches('.'))))
}

fn open_without_driver(setup: Setup, reason: &str) -> Result<Box<dyn Replay>> {
    choose_device(&[Device::cpu()], setup.device.as_deref())?;
    setup.journal.note(NoteKind::Timing, None, format!("the cpu device replays this frame, as {reason}"));
    rdc_replay_cpu::open(setup)
}
