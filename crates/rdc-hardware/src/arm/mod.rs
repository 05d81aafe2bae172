//! Arm's counters, from Mali's own kernel driver, kbase. No library is needed. It is unverified on hardware.
//!
//! `kernel` declares the driver's calls, and `gpu` asks it what the GPU is. `table` says where each counter lies.
//! `reader` takes one sample through either of the driver's two interfaces, and `session` does so over and over.

#[cfg(test)]
mod fake;
mod gpu;
mod kernel;
mod reader;
mod session;
mod table;
#[cfg(test)]
mod tests;

use std::{cell::RefCell, path::Path, time::Duration};

use rdc_protocol::counters::Counter;
use rdc_replay::{
    Result,
    counters::sampled::{Meaning, Sampler, Sampling},
    fault, require,
};

use self::{gpu::Gpu, kernel::Node, reader::Reader, session::Session, table::Metric};
use crate::{Adapter, Vendor};

const DEVICE: &str = "/dev/mali0";
/// Each sample is a round trip to the GPU, which must write all its blocks to memory.
const SHORTEST_INTERVAL: Duration = Duration::from_micros(250);

pub struct Mali {
    node: RefCell<Box<dyn Node>>,
    gpu: Gpu,
    metrics: Vec<Metric>,
}

impl Mali {
    pub fn open(adapter: &Adapter) -> Result<Self> {
        require!(adapter.vendor == Vendor::Arm, Unsupported, "{} is no Arm GPU", adapter.name);
        Self::new(kernel::open(Path::new(DEVICE))?)
    }

    fn new(mut node: Box<dyn Node>) -> Result<Self> {
        let gpu = Gpu::identify(&mut *node)?;
        let metrics = table::metrics(&gpu);
        // It is the first call that the driver can keep from a user.
        Reader::open(&mut *node, &gpu, metrics.iter().flat_map(Metric::places).collect())?;
        Ok(Self { node: RefCell::new(node), gpu, metrics })
    }

    fn find(&self, key: &str) -> Result<&Metric> {
        let found = self.metrics.iter().find(|metric| metric.counter.key == key);
        found.ok_or_else(|| fault!(BadRequest, "the GPU has no counter {key}"))
    }
}

impl Sampler for Mali {
    fn counters(&self) -> Vec<Counter> {
        self.metrics.iter().map(|metric| metric.counter.clone()).collect()
    }

    fn meaning(&self, key: &str) -> Meaning {
        self.find(key).map_or(Meaning::Level, |metric| metric.meaning)
    }

    /// The hardware counts everything at once.
    fn passes(&self, keys: &[String]) -> Result<Vec<Vec<String>>> {
        Ok(vec![keys.to_vec()])
    }

    fn shortest_interval(&self) -> Duration {
        SHORTEST_INTERVAL
    }

    fn start(&self, keys: &[String], interval: Duration, room: usize) -> Result<Option<Box<dyn Sampling + '_>>> {
        let metrics = keys.iter().map(|key| self.find(key)).collect::<Result<Vec<_>>>()?;
        let places = metrics.iter().flat_map(|metric| metric.places()).collect();
        let reader = Reader::open(&mut **self.node.borrow_mut(), &self.gpu, places)?;
        Ok(Some(Box::new(Session::start(reader, metrics, interval, room)?)))
    }
}
