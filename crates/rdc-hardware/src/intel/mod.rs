//! Intel's counters, through the I/O stream of its Metrics Discovery library. It is unverified on hardware.
//!
//! `library` finds it and `interface` declares it. `sets` lists its metrics, `stream` collects the GPU's reports, and
//! `reports` turns them into values. Only `clocks` touches the GPU's clocks, and only `keeper` calls it.

mod clocks;
#[cfg(test)]
mod fake;
mod interface;
pub mod keeper;
#[cfg(all(test, target_os = "linux"))]
mod keeper_tests;
mod library;
mod reports;
mod sets;
mod stream;
#[cfg(test)]
mod tests;

use std::{collections::HashSet, time::Duration};

use rdc_protocol::counters::Counter;
use rdc_replay::{
    Result,
    counters::{
        sampled::{Meaning, Sampler, Sampling},
        vendor,
    },
    fault, require,
};

use self::{library::Gpu, sets::MetricSet, stream::Stream};
use crate::{Adapter, Vendor};

/// The metrics of the default set have this category.
const SOURCE: &str = "intel_md";
const OTHERS: &str = "intel_md_all";
const DEFAULT_SET: &str = "RenderBasic";
/// The kernel allows users one report in 10 µs, and the library rounds an interval down by up to half.
const SHORTEST_INTERVAL: Duration = Duration::from_micros(20);

pub struct Intel {
    gpu: Gpu,
    /// The default one is first.
    sets: Vec<MetricSet>,
}

impl Intel {
    pub fn open(adapter: &Adapter) -> Result<Self> {
        require!(adapter.vendor == Vendor::Intel, Unsupported, "{} is no Intel GPU", adapter.name);
        let gpu = Gpu::open(adapter.device_id)?;
        // The library hides why the kernel refused, so the setting is named whenever it may be the cause.
        Self::new(gpu).map_err(|fault| match vendor::permission_advice() {
            Some(advice) => fault!(Unsupported, "{fault}. Also, {advice}"),
            None => fault,
        })
    }

    fn new(gpu: Gpu) -> Result<Self> {
        // SAFETY: the device stays open.
        let mut sets = unsafe { MetricSet::all(gpu.device) };
        sets.sort_by_key(|set| set.symbol != DEFAULT_SET);
        let first = sets.first().ok_or_else(|| fault!(Unsupported, "Metrics Discovery has no stream for this GPU"))?;
        // It is the first call that needs permission.
        Stream::open(&gpu, first, Vec::new(), Duration::from_millis(1), 1)?;
        Ok(Self { gpu, sets })
    }
}

impl Sampler for Intel {
    fn counters(&self) -> Vec<Counter> {
        let mut seen = HashSet::new();
        let mut counters = Vec::new();
        for (index, set) in self.sets.iter().enumerate() {
            let new = set.metrics.iter().map(|metric| &metric.counter).filter(|counter| seen.insert(&counter.key));
            let category = if index == 0 { SOURCE } else { OTHERS };
            counters.extend(new.map(|counter| Counter { category: category.into(), ..counter.clone() }));
        }
        counters
    }

    fn meaning(&self, key: &str) -> Meaning {
        self.sets.iter().find_map(|set| set.find(key)).map_or(Meaning::Level, |metric| metric.meaning)
    }

    /// A device has one stream, so sets of different groups take turns too.
    fn passes(&self, keys: &[String]) -> Result<Vec<Vec<String>>> {
        let held: Vec<HashSet<_>> = self
            .sets
            .iter()
            .map(|set| set.metrics.iter().map(|metric| metric.counter.key.as_str()).collect())
            .collect();
        let chosen = vendor::choose_sets(keys, held.len(), |set, key| held[set].contains(key));
        Ok(chosen.into_iter().map(|(_, keys)| keys).collect())
    }

    fn shortest_interval(&self) -> Duration {
        SHORTEST_INTERVAL
    }

    fn start(&self, keys: &[String], interval: Duration, room: usize) -> Result<Option<Box<dyn Sampling + '_>>> {
        let found =
            self.sets.iter().find_map(|set| Some((set, keys.iter().map(|key| set.find(key)).collect::<Option<_>>()?)));
        let (set, metrics) = found.ok_or_else(|| fault!(BadRequest, "no metric set holds {}", keys.join(", ")))?;
        Ok(Some(Box::new(Stream::open(&self.gpu, set, metrics, interval, room)?)))
    }
}
