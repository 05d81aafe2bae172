//! Lists the EGL devices, and opens the one that is to replay.

use rdc_protocol::Device;
use rdc_replay::{Result, choose_device, fault, require};

use super::{
    Gl,
    platform::{Adapter, Flavour},
};

/// Opens each device in turn, which changes this thread's current context.
pub fn list_devices() -> Result<Vec<Device>> {
    let adapters = Adapter::all()?;
    let opened = adapters.iter().filter_map(|adapter| Gl::open(adapter, Flavour::Desktop).ok());
    let devices: Vec<_> = opened.map(|gl| gl.device).collect();
    require!(!devices.is_empty(), Unsupported, "no EGL device offers OpenGL 4.3 or OpenGL ES 3.1");
    Ok(devices)
}

/// Opens the device that the user asked for, or else the first real GPU, or else the first that opens.
pub fn open_device(wanted: Option<&str>, flavour: Flavour) -> Result<Gl> {
    let mut adapters = Adapter::all()?;
    if wanted.is_some() {
        let devices = list_devices()?;
        let chosen = &devices[choose_device(&devices, wanted)?];
        adapters.retain(|adapter| adapter.index() == chosen.index);
    }
    adapters.sort_by_key(Adapter::is_software);

    let mut fallback = Err(fault!(Unsupported, "EGL lists no device"));
    for adapter in &adapters {
        match Gl::open(adapter, flavour) {
            Ok(gl) if !gl.device.is_software => return Ok(gl),
            _ if fallback.is_ok() => {}
            Ok(gl) => fallback = Ok(gl),
            Err(fault) => fallback = Err(fault.about(format!("OpenGL device {} cannot replay", adapter.index()))),
        }
    }
    let gl = fallback?;
    gl.make_current()?;
    Ok(gl)
}
