//! Reads a GPU's own counters, through its vendor's library or kernel driver. Each is found as the program runs, and one
//! that is missing says why.
//!
//! # Safety
//!
//! Nothing from a capture comes here. What makes a call sound is that its declarations match the vendor's, which each
//! module says how to check.

#![allow(unsafe_code)]

pub mod amd_gpa;
#[cfg(target_os = "linux")]
mod arm;
mod intel;
mod nvidia;

use std::{ffi::c_void, rc::Rc};

use rdc_replay::{
    Result,
    counters::{
        sampled::{Absent, Sampler},
        vendor,
    },
};

pub use self::intel::keeper::{StableClocks, keep_clocks};

/// The GPU that replays.
pub struct Adapter {
    pub name: String,
    pub vendor: Vendor,
    /// The PCI device ID, where the API tells it.
    pub device_id: Option<u32>,
    pub api: Api,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    Nvidia,
    Intel,
    Amd,
    Arm,
    /// Software drivers too.
    Other,
}

#[derive(Clone, Copy)]
pub enum Api {
    /// The context is current.
    Gl,
    Vulkan(VulkanHandles),
}

#[derive(Clone, Copy)]
pub struct VulkanHandles {
    pub instance: *mut c_void,
    pub physical_device: *mut c_void,
    pub device: *mut c_void,
    pub get_instance_proc_addr: *mut c_void,
    pub get_device_proc_addr: *mut c_void,
}

impl Vendor {
    pub fn of_pci_id(id: u32) -> Self {
        match id {
            0x10de => Self::Nvidia,
            0x8086 => Self::Intel,
            0x1002 => Self::Amd,
            0x13b5 => Self::Arm,
            _ => Self::Other,
        }
    }

    /// `names` holds GL's vendor and renderer.
    pub fn named_in(names: &str) -> Self {
        let known = [
            ("nvidia", Self::Nvidia),
            ("intel", Self::Intel),
            ("amd", Self::Amd),
            ("ati", Self::Amd),
            ("mali", Self::Arm),
        ];
        let is_named =
            |name: &str| names.split(|c: char| !c.is_ascii_alphabetic()).any(|word| word.eq_ignore_ascii_case(name));
        known.into_iter().find(|(name, _)| is_named(name)).map_or(Self::Other, |(_, vendor)| vendor)
    }
}

/// One for each vendor that has a sampler, whether or not it works here.
///
/// # Safety
/// The adapter's handles, or its context, outlive the samplers.
pub unsafe fn samplers(adapter: &Adapter) -> Vec<Rc<dyn Sampler>> {
    #[cfg(target_os = "linux")]
    let mali = arm::Mali::open(adapter);
    #[cfg(not(target_os = "linux"))]
    let mali = Err::<Absent, _>(rdc_replay::fault!(Unsupported, "Mali's kernel driver is only on Linux"));
    vec![
        unsafe { nvidia::open(adapter) },
        or_absent("intel_md", "Intel's Metrics Discovery library", intel::Intel::open(adapter)),
        or_absent("arm", "Arm's Mali driver", mali),
    ]
}

fn or_absent(source: &str, name: &str, opened: Result<impl Sampler + 'static>) -> Rc<dyn Sampler> {
    match opened {
        Ok(sampler) => Rc::new(sampler),
        Err(fault) => Rc::new(Absent(vendor::unavailable(source, name, fault.to_string()))),
    }
}
