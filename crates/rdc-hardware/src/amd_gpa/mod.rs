//! AMD's derived counters, through GPUPerfAPI. Unlike a sampler, it puts commands of its own round each span.
//!
//! It has never run on AMD's hardware. `fake` refuses what its source refuses.

#[cfg(any(test, feature = "fake"))]
pub mod fake;
mod library;
mod session;
#[cfg(test)]
mod tests;

use std::{
    ffi::c_void,
    ptr,
    sync::atomic::{AtomicUsize, Ordering},
};

use rdc_protocol::counters::{Counter, Value, ValueType};
use rdc_replay::{
    CounterGroup, Reading, Result,
    counters::vendor::{self, Reported},
    fault, require,
};

pub use self::session::Pass;
use self::{
    library::{Id, Table, VulkanContext, check},
    session::Session,
};
use crate::{Api, Vendor};

const SOURCE: &str = "amd_gpa";
/// The device extensions that it uses on Vulkan. It can do without the last.
pub const VULKAN_EXTENSIONS: [&str; 3] =
    ["VK_AMD_gpa_interface", "VK_AMD_shader_core_properties", "VK_AMD_shader_core_properties2"];

/// GPUPerfAPI on one device, or the reason that it is not to be had there.
pub struct GpuPerfApi(Result<Context>);

struct Context {
    table: &'static Table,
    id: Id,
    offered: Vec<Offered>,
}

/// One of the library's counters.
struct Offered {
    index: u32,
    counter: Counter,
    is_float: bool,
    reported: Reported,
    /// What turns the library's unit into the `reported` one.
    scale: f64,
}

impl GpuPerfApi {
    /// `driver` is the driver's name and version.
    ///
    /// # Safety
    /// The API's handles outlive it. On GL, the same context is current for every call.
    pub unsafe fn open(vendor: Vendor, driver: &str, api: Api) -> Self {
        let table = refuse_others(vendor, driver).and_then(|()| Table::get(api));
        Self(table.and_then(|table| unsafe { Context::open(table, api) }))
    }

    /// If there are none, one unavailable counter gives the reason.
    pub fn counters(&self) -> Vec<Counter> {
        match &self.0 {
            Ok(context) => context.offered.iter().map(|offered| offered.counter.clone()).collect(),
            Err(fault) => vec![vendor::unavailable(SOURCE, "AMD's GPUPerfAPI", fault.to_string())],
        }
    }

    pub fn owns(key: &str) -> bool {
        key.split_once('.').is_some_and(|(source, _)| source == SOURCE)
    }

    /// Those of `keys` that are its own. The library splits them into passes, and one counter can need several.
    pub fn group(&self, keys: &[String]) -> Result<Option<CounterGroup>> {
        let keys: Vec<_> = keys.iter().filter(|key| Self::owns(key)).cloned().collect();
        if keys.is_empty() {
            return Ok(None);
        }
        let passes = Session::with_counters(self.context()?, &keys)?.passes()?;
        Ok(Some(CounterGroup { keys, passes }))
    }

    /// Calls `run_frame` for each pass. That samples the same spans each time, and waits for the GPU.
    pub fn measure(&self, keys: &[String], run_frame: &mut dyn FnMut(&mut Pass) -> Result<()>) -> Result<Vec<Reading>> {
        Session::with_counters(self.context()?, keys)?.measure(run_frame)
    }

    fn context(&self) -> Result<&Context> {
        self.0.as_ref().map_err(Clone::clone)
    }
}

/// The library is not even loaded for these.
fn refuse_others(vendor: Vendor, driver: &str) -> Result<()> {
    require!(vendor == Vendor::Amd, Unsupported, "the GPU is not AMD's");
    require!(
        !driver.contains("Mesa"),
        Unsupported,
        "GPUPerfAPI works with AMD's own drivers, and not with Mesa's. Those have the khr or amd counters"
    );
    require!(!driver.contains("MoltenVK"), Unsupported, "GPUPerfAPI does not run on macOS");
    Ok(())
}

impl Context {
    unsafe fn open(table: &'static Table, api: Api) -> Result<Self> {
        let mut id = ptr::null_mut();
        let status = match api {
            Api::Gl => {
                // It works on the current context, and uses this value only to tell contexts apart.
                static OPENED: AtomicUsize = AtomicUsize::new(1);
                let name = ptr::without_provenance_mut::<c_void>(OPENED.fetch_add(1, Ordering::Relaxed));
                unsafe { (table.open_context)(name, library::LEAVE_CLOCKS, &mut id) }
            }
            Api::Vulkan(handles) => {
                let mut info = VulkanContext {
                    instance: handles.instance,
                    physical_device: handles.physical_device,
                    device: handles.device,
                    get_instance_proc_addr: handles.get_instance_proc_addr,
                    get_device_proc_addr: handles.get_device_proc_addr,
                };
                let flags = library::LEAVE_CLOCKS | library::HAS_VULKAN_LOADERS;
                unsafe { (table.open_context)((&raw mut info).cast(), flags, &mut id) }
            }
        };
        check(status, "open this device")?;
        let mut context = Self { table, id, offered: Vec::new() };
        let offered = Session::new(&context)?.list()?;
        require!(!offered.is_empty(), Unsupported, "GPUPerfAPI lists no counters for this GPU");
        context.offered = offered;
        Ok(context)
    }

    fn find(&self, key: &str) -> Result<&Offered> {
        let found = self.offered.iter().find(|offered| offered.counter.key == key);
        found.ok_or_else(|| fault!(BadRequest, "the device has no counter {key}"))
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        unsafe { (self.table.close_context)(self.id) };
    }
}

impl Offered {
    /// `usage` is a `GpaUsageType`.
    fn new(index: u32, name: &str, description: &str, data_type: u32, usage: u32) -> Self {
        const PERCENTAGE: u32 = 1;
        const CYCLES: u32 = 2;
        const MILLISECONDS: u32 = 3;
        const BYTES: u32 = 4;
        const KILOBYTES: u32 = 6;
        const NANOSECONDS: u32 = 7;
        let (reported, scale) = match usage {
            PERCENTAGE => (Reported::Percent, 1.0),
            CYCLES => (Reported::Cycles, 1.0),
            MILLISECONDS => (Reported::Microseconds, 1000.0),
            BYTES => (Reported::Bytes, 1.0),
            KILOBYTES => (Reported::Bytes, 1024.0),
            NANOSECONDS => (Reported::Nanoseconds, 1.0),
            _ => (Reported::Count, 1.0),
        };
        let is_float = data_type == library::FLOAT64;
        let stored = if is_float { ValueType::Float } else { ValueType::Integer };
        let counter = reported.describe(SOURCE, name, &format!("{description} (Unverified on hardware)"), stored);
        Self { index, counter, is_float, reported, scale }
    }

    fn decode(&self, result: u64) -> Result<Value, &'static str> {
        self.reported.convert(match self.is_float {
            true => Value::Float(f64::from_bits(result) * self.scale),
            false => result.saturating_mul(self.scale as u64).into(),
        })
    }
}
