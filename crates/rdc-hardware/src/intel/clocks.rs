//! Holds an Intel GPU at one frequency, with Metrics Discovery's override.
//!
//! The override writes the kernel's frequency limits, which outlast the process. Turning it off writes the hardware's
//! range over whatever limits the user had. So the limits are saved first, and restoring writes them back with no library.

use std::{
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
};

use rdc_replay::{Result, fault, require};

use super::{
    interface::{FILE_NOT_FOUND, FrequencyParams, OK},
    library::{Gpu, refusal},
};

/// Within a PCI device's folder, for i915 and for xe. The lowest is first, as it may never exceed the highest.
const LIMITS: [&[&str]; 2] = [
    &["drm/card*/gt_min_freq_mhz", "drm/card*/gt_max_freq_mhz", "drm/card*/gt_boost_freq_mhz"],
    &["tile0/gt0/freq0/min_freq", "tile0/gt0/freq0/max_freq"],
];

/// A file of the kernel's, and the megahertz that it had.
pub type FrequencyLimit = (PathBuf, u32);

/// The one right to change a GPU's clocks. Dropping it restores nothing: [`restore`] does.
pub struct Clocks {
    gpu: Gpu,
    pub saved: Vec<FrequencyLimit>,
    /// A second holder would save the held frequency as the user's own.
    _lock: File,
}

impl Clocks {
    /// It changes nothing.
    pub fn save() -> Result<Self> {
        Self::save_in(Gpu::open(None)?, Path::new("/sys/bus/pci/devices"))
    }

    pub fn save_in(gpu: Gpu, devices: &Path) -> Result<Self> {
        let folder = glob::Pattern::escape(&devices.join(&gpu.address).to_string_lossy());
        let find = |name: &&str| glob::glob(&format!("{folder}/{name}")).ok()?.next()?.ok();
        let paths = LIMITS.map(|names| names.iter().map_while(find).collect::<Vec<_>>());
        let paths = paths.into_iter().find(|paths| paths.len() >= 2);
        let paths =
            paths.ok_or_else(|| fault!(Unsupported, "the kernel has no frequency limits for {}", gpu.address))?;
        let lock = File::options().write(true).open(&paths[0]).map_err(|error| {
            fault!(Unsupported, "it takes root, or the right to write {}: {error}", paths[0].display())
        })?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => fault!(Unsupported, "another rdscope holds this GPU's clocks"),
            TryLockError::Error(error) => fault!(Unsupported, "{} cannot be locked: {error}", paths[0].display()),
        })?;
        let save = |path: PathBuf| {
            let megahertz = read(&path).ok_or_else(|| fault!(Unsupported, "{} holds no frequency", path.display()))?;
            Ok((path, megahertz))
        };
        Ok(Self { gpu, saved: paths.into_iter().map(save).collect::<Result<_>>()?, _lock: lock })
    }

    /// Gives the megahertz: the highest that both the user's limit and the hardware allow. If it fails, some limits may
    /// have changed.
    pub fn hold(&self) -> Result<u32> {
        let highest = self.gpu.symbol(c"GpuMaxFrequencyMHz").and_then(|highest| u32::try_from(highest).ok());
        let megahertz = self.saved[1].1.min(highest.unwrap_or(u32::MAX));
        let params = FrequencyParams { enable: true, megahertz, process: 0 };
        let frequency = unsafe { self.gpu.device.find_override(c"FrequencyOverride".as_ptr()) };
        let frequency = frequency.ok_or_else(|| fault!(Unsupported, "Metrics Discovery has no frequency override"))?;
        match unsafe { frequency.set(&raw const params, size_of::<FrequencyParams>() as u32) } {
            OK => Ok(megahertz),
            FILE_NOT_FOUND => Err(fault!(Unsupported, "Metrics Discovery may not write the GPU's frequency limits")),
            status => Err(refusal("set the frequency", status)),
        }
    }
}

fn read(path: &Path) -> Option<u32> {
    fs::read_to_string(path).ok()?.trim().parse().ok()
}

/// It tries every limit that has changed, and names those that it could not write.
pub fn restore(saved: &[FrequencyLimit]) -> Result<()> {
    let changed = saved.iter().filter(|(path, megahertz)| read(path) != Some(*megahertz));
    let restore = |(path, megahertz): &FrequencyLimit| {
        let error = fs::write(path, megahertz.to_string()).err()?;
        Some(format!("{megahertz} to {} ({error})", path.display()))
    };
    let failures: Vec<_> = changed.filter_map(restore).collect();
    require!(failures.is_empty(), Driver, "the GPU's clocks are not restored. Write {}", failures.join(", and "));
    Ok(())
}
