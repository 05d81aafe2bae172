//! Packs metrics into passes, and makes what the hardware is set up with for one. It needs no GPU.
//!
//! # Safety
//!
//! Each handle is destroyed once, by its owner. Each list is passed with its own length.

use std::ptr;

use rdc_replay::{Result, fault};

use super::{
    chip::{Chip, Metric},
    functions::*,
    library::Image,
};

/// The library's kind of activity for sampling over time.
const SAMPLED: u32 = 2;
/// A metric is tried in so many of the latest passes, so that packing all takes seconds.
const OPEN_PASSES: usize = 3;

/// The raw counters of some metrics, which fit in one pass.
pub struct Config<'a> {
    chip: &'a Chip,
    handle: Handle,
    counters: Vec<RawCounter>,
}

/// The metrics that no single pass holds come last, together. [`Config::of`] refuses those.
pub fn pack(chip: &Chip, keys: &[String]) -> Result<Vec<Vec<String>>> {
    let metrics = find_all(chip, keys)?;
    if Config::of(chip, &metrics)?.is_some() {
        return Ok(vec![keys.to_vec()]);
    }
    let (mut passes, mut too_large) = (Vec::<Vec<&Metric>>::new(), Vec::new());
    'metrics: for metric in metrics {
        if Config::of(chip, &[metric])?.is_none() {
            too_large.push(metric);
            continue;
        }
        let first_open = passes.len().saturating_sub(OPEN_PASSES);
        for pass in &mut passes[first_open..] {
            pass.push(metric);
            if Config::of(chip, pass)?.is_some() {
                continue 'metrics;
            }
            pass.pop();
        }
        passes.push(vec![metric]);
    }
    passes.extend((!too_large.is_empty()).then_some(too_large));
    Ok(passes.iter().map(|pass| pass.iter().map(|metric| metric.counter.key.clone()).collect()).collect())
}

pub fn find_all<'a>(chip: &'a Chip, keys: &[String]) -> Result<Vec<&'a Metric>> {
    keys.iter().map(|key| chip.find(key).ok_or_else(|| fault!(BadRequest, "the GPU has no counter {key}"))).collect()
}

impl<'a> Config<'a> {
    /// `None` if they need more than one pass.
    pub fn of(chip: &'a Chip, metrics: &[&Metric]) -> Result<Option<Self>> {
        let library = chip.library;
        let counters = chip.raw_counters(&metrics.iter().map(|metric| metric.request).collect::<Vec<_>>())?;
        let asked = ConfigCreate { chip_name: chip.name.as_ptr(), activity: SAMPLED, config: ptr::null_mut() };
        let made = Self { chip, handle: unsafe { library.call(asked) }?.config, counters };
        let (config, counters) = (made.handle, &made.counters);
        unsafe {
            let mut domains = vec![0; library.call(ConfigDomains { config, ..Default::default() })?.count];
            let count =
                library.call(ConfigDomains { config, count: domains.len(), domains: domains.as_mut_ptr() })?.count;
            library.call(ConfigBeginPassGroup { config, count, domains: domains.as_ptr() })?;
            let added = ConfigAdd {
                config,
                counter_size: RAW_COUNTER_SIZE,
                count: counters.len(),
                counters: counters.as_ptr(),
            };
            // It refuses a counter that only its other profiler can read.
            if library.call(added).is_err() {
                return Ok(None);
            }
            library.call(ConfigEndPassGroup { config, count, domains: domains.as_ptr() })?;
            Ok((library.call(ConfigPasses { config, passes: 0 })?.passes == 1).then_some(made))
        }
    }

    /// What programs the hardware.
    pub fn image(&self) -> Result<Image> {
        let (library, config) = (self.chip.library, self.handle);
        unsafe {
            library.call(ConfigGenerate { config })?;
            let mut image = Image::new(library.call(ConfigImage { config, ..Default::default() })?.size);
            library.call(ConfigImage { config, room: image.size, bytes: image.as_mut_ptr(), size: 0 })?;
            Ok(image)
        }
    }

    /// What lays out an image of its samples.
    pub fn prefix(&self) -> Result<Image> {
        let Self { chip: Chip { library, name, .. }, counters, .. } = self;
        let builder =
            unsafe { library.call(BuilderCreate { builder: ptr::null_mut(), chip_name: name.as_ptr() }) }?.builder;
        let build = || unsafe {
            library.call(BuilderAdd {
                builder,
                counter_size: RAW_COUNTER_SIZE,
                count: counters.len(),
                counters: counters.as_ptr(),
            })?;
            let mut prefix = Image::new(library.call(BuilderPrefix { builder, ..Default::default() })?.size);
            library.call(BuilderPrefix { builder, room: prefix.size, bytes: prefix.as_mut_ptr(), size: 0 })?;
            Ok(prefix)
        };
        let prefix = build();
        unsafe { library.call(BuilderDestroy { builder }) }.and(prefix)
    }
}

impl Drop for Config<'_> {
    fn drop(&mut self) {
        // It fails only for a handle that is not a configuration.
        _ = unsafe { self.chip.library.call(ConfigDestroy { config: self.handle }) };
    }
}
