//! Loads Metrics Discovery, and opens its device for the GPU that replays.

use std::{env, ffi::CStr, sync::OnceLock};

use rdc_replay::{Fault, Result, fault, require};

use super::interface::*;

/// Names the library's file, in place of the system's search.
const LIBRARY_VARIABLE: &str = "RDSCOPE_METRICS_DISCOVERY";
/// The PCI address of the GPU that replays, where there are several.
const GPU_VARIABLE: &str = "RDSCOPE_INTEL_GPU";
/// The first that tells a whole PCI address.
const OLDEST_MINOR_VERSION: u32 = 8;

/// The library shares one device among all who open it, and it stays open until the process ends.
#[derive(Clone)]
pub struct Gpu {
    pub device: Device,
    /// Such as `0000:00:02.0`.
    pub address: String,
}

impl Gpu {
    pub fn open(device_id: Option<u32>) -> Result<Self> {
        static LIBRARY: OnceLock<Result<libloading::Library>> = OnceLock::new();
        let library = LIBRARY.get_or_init(load).as_ref().map_err(Fault::clone)?;
        // SAFETY: it has this signature, and the library is never unloaded.
        unsafe {
            let open = library.get(b"OpenAdapterGroup").map_err(|_| too_old())?;
            Self::choose(*open, device_id, env::var(GPU_VARIABLE).ok().as_deref())
        }
    }

    /// # Safety
    /// `open` is the library's.
    pub unsafe fn choose(open: OpenAdapterGroup, device_id: Option<u32>, address: Option<&str>) -> Result<Self> {
        let mut group = None;
        let status = unsafe { open(&raw mut group) };
        let group = group.filter(|_| matches!(status, OK | ALREADY_INITIALIZED)).ok_or_else(no_gpu)?;
        let AdapterGroupParams { version: [major, minor, _], adapters } = unsafe { group.params() };
        require!(major == 1, Unsupported, "version {major} of Metrics Discovery is unknown");
        if minor < OLDEST_MINOR_VERSION {
            return Err(too_old());
        }
        let adapters = (0..adapters).filter_map(|index| unsafe { group.adapter(index) });
        let mut adapters: Vec<_> = adapters.map(|adapter| (adapter, unsafe { adapter.params() })).collect();
        adapters.retain(|(_, params)| device_id.is_none_or(|id| id == params.device_id));
        let addresses: Vec<_> = adapters.iter().map(|(_, params)| pci_address(params)).collect();
        let named = addresses.iter().position(|own| Some(own.as_str()) == address);
        let index = match (named, addresses.len()) {
            (Some(index), _) => index,
            (_, 0) => return Err(no_gpu()),
            (_, 1) if address.is_none() => 0,
            _ => {
                let choices = addresses.join(" or ");
                return Err(fault!(
                    Unsupported,
                    "set {GPU_VARIABLE} to the address of the GPU that replays: {choices}"
                ));
            }
        };
        let mut device = None;
        let status = unsafe { adapters[index].0.open_device(&raw mut device) };
        let device = device.filter(|_| matches!(status, OK | ALREADY_INITIALIZED));
        Ok(Self { device: device.ok_or_else(|| refusal("open the GPU", status))?, address: addresses[index].clone() })
    }

    pub fn symbol(&self, name: &CStr) -> Option<u64> {
        // SAFETY: the value is the device's own.
        unsafe { self.device.symbol(name.as_ptr()).as_ref() }?.integer()
    }
}

fn load() -> Result<libloading::Library> {
    require!(cfg!(target_os = "linux"), Unsupported, "rdscope reads Metrics Discovery only on Linux");
    let name = env::var_os(LIBRARY_VARIABLE).unwrap_or_else(|| "libigdmd.so.1".into());
    // SAFETY: it is Intel's library, from where the user or the system put it.
    unsafe { libloading::Library::new(name) }.map_err(|error| {
        fault!(Unsupported, "{error}. Install Intel's Metrics Discovery, or name its library in {LIBRARY_VARIABLE}")
    })
}

fn pci_address(AdapterParams { domain, bus, device, function, .. }: &AdapterParams) -> String {
    format!("{domain:04x}:{bus:02x}:{device:02x}.{function:x}")
}

fn too_old() -> Fault {
    fault!(Unsupported, "Metrics Discovery is older than version 1.{OLDEST_MINOR_VERSION}")
}

fn no_gpu() -> Fault {
    fault!(Unsupported, "Metrics Discovery does not list this GPU. It does not know it, or may not open it in /dev/dri")
}

/// `action` completes "cannot".
pub fn refusal(action: &str, status: Status) -> Fault {
    let cause = match status {
        GROUP_LOCKED => "another profiler holds the counters",
        NOT_SUPPORTED => "it does not support that with this GPU or kernel",
        ACCESS_DENIED => "the kernel denies this user",
        // It gives this for whatever the kernel refuses.
        GENERAL_ERROR => "the kernel refused, as it does while another profiler holds the counters",
        _ => return fault!(Driver, "Metrics Discovery cannot {action}: status {status}"),
    };
    fault!(Unsupported, "Metrics Discovery cannot {action}: {cause}")
}
