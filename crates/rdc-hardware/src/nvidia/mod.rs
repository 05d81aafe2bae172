//! NVIDIA's counters, through the periodic sampler of its NvPerf library. It never touches the GPU's clocks.
//!
//! `library` finds NvPerf and `functions` declares it. `chip` lists metrics and `passes` packs them, both with no GPU.
//! `session` samples them, and `samples` gives their values.

mod chip;
mod defaults;
mod functions;
mod library;
mod passes;
mod samples;
mod session;
#[cfg(test)]
mod tests;

use std::{cell::RefCell, ffi::CStr, rc::Rc, time::Duration};

use rdc_protocol::counters::Counter;
use rdc_replay::{
    Result,
    counters::{
        sampled::{Absent, Meaning, Sampler, Sampling},
        vendor,
    },
    fault, require,
};

use self::{
    chip::Chip,
    functions::*,
    library::Library,
    session::{Run, Session, Setup, Trigger},
};
use crate::{Adapter, Api, Vendor, VulkanHandles};

/// The short default set has this category.
const SOURCE: &str = "nvidia";
/// Shorter ones make many more samples to read, and the GPU lowers its clocks meanwhile.
const SHORTEST_INTERVAL: Duration = Duration::from_micros(2);

struct Nvidia {
    chip: Chip,
    /// The library's index of the GPU.
    device: usize,
    trigger: Trigger,
    /// That of the latest run, until the sampler is released.
    session: RefCell<Option<Session>>,
}

/// # Safety
/// As for [`samplers`](crate::samplers).
pub unsafe fn open(adapter: &Adapter) -> Rc<dyn Sampler> {
    match unsafe { Nvidia::open(adapter) } {
        Ok(nvidia) => Rc::new(nvidia),
        Err(fault) => Rc::new(Absent(vendor::unavailable(SOURCE, "NVIDIA's NvPerf library", fault.to_string()))),
    }
}

impl Nvidia {
    unsafe fn open(adapter: &Adapter) -> Result<Self> {
        require!(adapter.vendor == Vendor::Nvidia, Unsupported, "{} is no NVIDIA GPU", adapter.name);
        let library = Library::get()?;
        // SAFETY: these take no pointers but the adapter's handles, and the names that they give are the library's own.
        unsafe {
            library.call(InitializeTarget {})?;
            let device =
                device_index(library, adapter.api).map_err(|fault| fault.about("it needs NVIDIA's own driver"))?;
            let names = library.call(DeviceGetNames { device, ..Default::default() })?;
            let name = CStr::from_ptr(names.chip_name);
            require_support(library.call(SamplerIsGpuSupported { device, ..Default::default() })?, name)?;
            // It is the first call that needs permission.
            library.call(SamplerGetCounterAvailability { device, ..Default::default() })?;
            let (chip, trigger) = (Chip::new(library, name)?, Trigger::choose(library, device)?);
            Ok(Self { chip, device, trigger, session: RefCell::default() })
        }
    }
}

/// NvPerf has one pair of calls for EGL's contexts, and another for those of WGL and GLX.
unsafe fn gl_device_index(library: &Library) -> Result<usize> {
    let of_egl = || -> Result<_> {
        unsafe { library.call(EglLoadDriver {}) }?;
        Ok(unsafe { library.call(EglGetDeviceIndex::default()) }?.device)
    };
    let of_window_system = || -> Result<_> {
        unsafe { library.call(OpenGlLoadDriver {}) }?;
        Ok(unsafe { library.call(OpenGlGetDeviceIndex::default()) }?.device)
    };
    if cfg!(windows) { of_window_system() } else { of_egl().or_else(|fault| of_window_system().map_err(|_| fault)) }
}

unsafe fn device_index(library: &Library, api: Api) -> Result<usize> {
    let Api::Vulkan(handles) = api else { return unsafe { gl_device_index(library) } };
    let VulkanHandles {
        instance,
        physical_device,
        device: logical_device,
        get_instance_proc_addr,
        get_device_proc_addr,
    } = handles;
    unsafe { library.call(VulkanLoadDriver { instance }) }?;
    let asked = VulkanGetDeviceIndex {
        physical_device,
        instance,
        logical_device,
        get_instance_proc_addr,
        get_device_proc_addr,
        ..Default::default()
    };
    Ok(unsafe { library.call(asked) }?.device)
}

fn require_support(support: SamplerIsGpuSupported, chip: &CStr) -> Result<()> {
    /// Every kind of support has this level.
    const UNSUPPORTED: u32 = 1;
    const VIRTUAL_GPU_DISALLOWED: u32 = 2;
    let obstacles = [
        (support.architecture == UNSUPPORTED, "this version of the library does not know its architecture"),
        (support.sli == UNSUPPORTED, "it is in SLI"),
        (support.virtual_gpu == UNSUPPORTED, "it is a virtual GPU"),
        (support.virtual_gpu == VIRTUAL_GPU_DISALLOWED, "the host does not let this virtual GPU be profiled"),
        (support.confidential_compute == UNSUPPORTED, "it is in confidential compute mode"),
        (support.mining == UNSUPPORTED, "it is a mining processor"),
        (support.wsl == UNSUPPORTED, "its driver is too old for WSL"),
    ];
    let obstacle = obstacles.into_iter().find(|&(applies, _)| applies).map_or("it gives no reason", |(_, text)| text);
    if support.is_supported == 0 {
        return Err(fault!(Unsupported, "NvPerf cannot sample this {}: {obstacle}", chip.to_string_lossy()));
    }
    Ok(())
}

impl Sampler for Nvidia {
    fn counters(&self) -> Vec<Counter> {
        self.chip.metrics.iter().map(|metric| metric.counter.clone()).collect()
    }

    fn meaning(&self, key: &str) -> Meaning {
        self.chip.find(key).map_or(Meaning::Level, |metric| metric.meaning)
    }

    fn passes(&self, keys: &[String]) -> Result<Vec<Vec<String>>> {
        passes::pack(&self.chip, keys)
    }

    fn shortest_interval(&self) -> Duration {
        SHORTEST_INTERVAL
    }

    fn start(&self, keys: &[String], interval: Duration, room: usize) -> Result<Option<Box<dyn Sampling + '_>>> {
        Ok(Run::start(self, Setup { keys: keys.into(), interval, room })?.map(|run| Box::new(run) as _))
    }

    fn release(&self) {
        self.session.take();
    }
}
