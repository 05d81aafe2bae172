//! A layer between replay and the real driver. Each thread has its own, so tests do not meet.
//!
//! Soundness: each function has the signature of the one that it stands in for, and is called as Vulkan requires.

#![allow(non_snake_case)]

mod device;
mod intercept;
mod pipelines;
mod queries;
mod resources;
mod validation;

use std::{cell::RefCell, collections::HashMap, ffi::CStr, thread};

use ash::vk;

use self::intercept::instance_function;
use super::{compiler::Compiler, counter_unit::CounterUnit};

/// How a device differs from the real one.
#[derive(Default)]
pub struct Fake {
    /// Its memory is apart from the host's, it aligns coarsely, and its first two queue families cannot draw.
    pub is_discrete: bool,
    /// With any, each timestamp is 1000 ticks after the one before, and the counter soon wraps.
    pub timestamp_bits: Option<u32>,
    /// It has only Vulkan 1.2, and the validation layer holds replay to that.
    pub is_validated_1_2: bool,
    /// It cannot have robust buffer access beside descriptors that are updated after binding.
    pub lacks_robust_updates: bool,
    pub lacking_formats: Vec<vk::Format>,
    pub lacking_extensions: Vec<&'static CStr>,
    pub sample_counts: Option<vk::SampleCountFlags>,
    pub edit_features: Option<fn(&mut vk::PhysicalDeviceFeatures)>,
    /// What the offsets of uniform, storage and texel buffers must be multiples of.
    pub offset_alignment: Option<u64>,
    pub driver_id: Option<vk::DriverId>,
    pub timestamp_period: Option<f32>,
    /// With any, it is a portability driver, which a loader lists only to those who ask.
    pub subset: Option<vk::PhysicalDevicePortabilitySubsetFeaturesKHR<'static>>,
    pub stride_alignment: u32,
    /// It is called directly, so the loader's own extensions are missing.
    pub has_no_loader: bool,
    pub counters: CounterUnit,
    pub compiler: Compiler,
    pub failure: Option<Failure>,
    pub seen: Seen,
}

/// A function that fails, and how.
#[derive(Clone, Copy)]
pub struct Failure {
    pub function: &'static str,
    pub error: vk::Result,
}

#[derive(Default)]
pub struct Seen {
    pub calls: Vec<&'static str>,
    broken_rules: Vec<&'static str>,
    memory_types: HashMap<vk::DeviceMemory, u32>,
    query_types: HashMap<vk::QueryPool, vk::QueryType>,
    timestamps: u64,
    device: vk::Device,
}

const GRAPHICS_FAMILY: u32 = 2;

thread_local! {
    static FAKE: RefCell<Fake> = RefCell::default();
}

pub fn with<T>(work: impl FnOnce(&mut Fake) -> T) -> T {
    FAKE.with_borrow_mut(work)
}

/// Fails the test when it is dropped, if a rule was broken. A panic could not leave the driver's functions.
pub struct Verdict;

impl Drop for Verdict {
    fn drop(&mut self) {
        let Fake { seen, counters, is_validated_1_2, .. } = FAKE.take();
        let broken = [seen.broken_rules, counters.finish()].concat();
        assert!(broken.is_empty() || thread::panicking(), "{broken:?}");
        let errors = if is_validated_1_2 { validation::take_errors() } else { Vec::new() };
        assert!(errors.is_empty() || thread::panicking(), "{errors:#?}");
    }
}

impl Fake {
    pub fn install(self) -> (ash::Entry, Verdict) {
        let get_instance_proc_addr =
            if self.is_validated_1_2 { validation::validated_function } else { instance_function };
        FAKE.set(self);
        (unsafe { ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr }) }, Verdict)
    }

    fn require(&mut self, holds: bool, rule: &'static str) {
        self.seen.broken_rules.extend((!holds).then_some(rule));
    }

    fn require_aligned(&mut self, offset: u64) {
        self.require(offset.is_multiple_of(self.offset_alignment.unwrap_or(1)), "a descriptor is not aligned");
    }

    fn family(&mut self, index: u32) -> u32 {
        self.require(index == if self.is_discrete { GRAPHICS_FAMILY } else { 0 }, "the queue family cannot draw");
        0
    }
}
