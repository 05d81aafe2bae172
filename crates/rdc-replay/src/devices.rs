//! Finds the device that the user asked for.

use rdc_protocol::Device;

use crate::{Result, fault};

/// The place in `devices` of the one that `wanted` names, by index or by part of its name. By default, the first real GPU.
pub fn choose_device(devices: &[Device], wanted: Option<&str>) -> Result<usize> {
    let Some(wanted) = wanted else {
        return Ok(devices.iter().position(|device| !device.is_software).unwrap_or(0));
    };
    let by_index = devices.iter().position(|device| wanted.parse() == Ok(device.index));
    let by_name = || devices.iter().position(|device| device.name.to_lowercase().contains(&wanted.to_lowercase()));
    by_index.or_else(by_name).ok_or_else(|| {
        let names: Vec<_> = devices.iter().map(|device| format!("{} ({})", device.index, device.name)).collect();
        fault!(BadRequest, "no device matches \"{wanted}\". For this capture there are: {}", names.join(", "))
    })
}
