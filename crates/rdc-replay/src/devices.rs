//! Finds the device that the user asked for, or the best one for a capture.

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

/// How well a device suits a capture, where the user names none. The least is the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Preference {
    CapturedGpu,
    DiscreteGpu,
    OtherGpu,
    /// Also if it made the capture.
    Software,
}

impl Preference {
    /// `captured` is the name of the device that made the capture.
    pub fn of(device: &Device, is_discrete: bool, captured: Option<&str>) -> Self {
        if device.is_software {
            Self::Software
        } else if captured.is_some_and(|captured| model(captured) == model(&device.name)) {
            Self::CapturedGpu
        } else if is_discrete {
            Self::DiscreteGpu
        } else {
            Self::OtherGpu
        }
    }
}

/// A GPU's name without what drivers add to it, such as their own versions.
fn model(name: &str) -> String {
    let name = name.to_lowercase().replace(" (tm)", "");
    let end = [" (", "/"].into_iter().filter_map(|mark| name.find(mark)).min().unwrap_or(name.len());
    name[..end].trim_start_matches("mesa ").into()
}

#[cfg(test)]
mod tests {
    use super::{Preference::*, *};

    fn gpu(name: &str) -> Device {
        Device { name: name.into(), is_software: false, ..Device::cpu() }
    }

    #[test]
    fn the_captured_gpu_comes_first_whatever_its_driver_adds_to_its_name() {
        for (here, captured, expected) in [
            ("AMD Radeon RX 6800 (RADV NAVI21)", "AMD Radeon RX 6800", CapturedGpu),
            ("Mesa Intel(R) UHD Graphics 620 (KBL GT2)", "Intel(R) UHD Graphics 620", CapturedGpu),
            ("NVIDIA GeForce RTX 3080/PCIe/SSE2", "NVIDIA GeForce RTX 3080", CapturedGpu),
            ("AMD Radeon RX 6800 XT", "AMD Radeon RX 6800", OtherGpu),
            ("Adreno (TM) 650", "Adreno (TM) 740", OtherGpu),
        ] {
            assert_eq!(Preference::of(&gpu(here), false, Some(captured)), expected, "{here}");
        }
    }

    #[test]
    fn a_discrete_gpu_comes_next_and_the_software_that_made_the_capture_last() {
        let software = Device { is_software: true, ..gpu("llvmpipe") };
        let devices = [(gpu("Discrete"), true), (gpu("Integrated"), false), (software, false)];
        let ranks = devices.map(|(device, is_discrete)| Preference::of(&device, is_discrete, Some("llvmpipe")));
        assert!(CapturedGpu < ranks[0] && ranks[0] < ranks[1] && ranks[1] < ranks[2], "{ranks:?}");
    }
}
