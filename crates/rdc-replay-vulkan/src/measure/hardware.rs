//! Hardware counters, through `VK_KHR_performance_query`.
//!
//! Soundness: the extension's functions are called only if its feature is enabled, with counters that the driver
//! listed. A query goes only round a span that its counters' scope allows, under the profiling lock.

use std::{collections::HashSet, rc::Rc};

use ash::{
    khr::performance_query,
    prelude::VkResult,
    vk::{
        self, PerformanceCounterScopeKHR as Scope, PerformanceCounterStorageKHR as Storage,
        PerformanceCounterUnitKHR as Unit,
    },
};
use rdc_protocol::{
    NoteKind,
    counters::{Counter, Value, ValueType},
};
use rdc_replay::{
    CounterGroup, Edge, Reading, Result, Run,
    counters::vendor::{self, Reported},
    fault,
};

use super::{
    queries::NO_RESULT,
    reach::{self, Reach},
};
use crate::{
    commands::{Place, Player, Probe},
    driver::{CommandBuffer, Gpu, Owned, driver_fault, text},
};

const SOURCE: &str = "khr";
const LOCK_TIMEOUT_NANOSECONDS: u64 = 5_000_000_000;
const RADV_CLOCKS: &str = "RADV fixes the GPU's clocks while it reads hardware counters, by default at their peak. \
    Times are measured without that";

pub struct HardwareCounters {
    extension: Extension,
    /// The device's counters, or the reason that it has none.
    offered: Result<Vec<Offered>, String>,
}

impl HardwareCounters {
    pub fn new(gpu: &Rc<Gpu>) -> Self {
        let extension = Extension::load(gpu);
        let offered = extension.offered().map_err(|cause| vendor::permission_advice().unwrap_or(cause));
        Self { extension, offered }
    }

    pub fn counters(&self) -> Vec<Counter> {
        match &self.offered {
            Ok(all) => all.iter().map(|offered| offered.counter.clone()).collect(),
            Err(reason) => vec![vendor::unavailable(SOURCE, "VK_KHR_performance_query", reason)],
        }
    }

    fn find(&self, key: &str) -> Option<&Offered> {
        self.offered.iter().flatten().find(|offered| offered.counter.key == key)
    }

    /// One group for each scope, so that a narrow counter is not held back by a wide one. The driver splits each.
    pub fn groups(&self, keys: &[String]) -> Vec<CounterGroup> {
        let mut groups = Vec::new();
        for scope in [Reach::Command, Reach::RenderPass, Reach::CommandBuffer] {
            let chosen: Vec<_> =
                keys.iter().filter_map(|key| self.find(key)).filter(|offered| offered.needs == scope).collect();
            if !chosen.is_empty() {
                let keys = chosen.iter().map(|offered| offered.counter.key.clone()).collect();
                groups.push(CounterGroup { keys, passes: self.extension.passes(&chosen) });
            }
        }
        groups
    }

    /// The frame is recorded once, and submitted for each pass that the driver needs.
    pub fn measure(
        &self,
        player: &mut Player,
        run: &Run,
        at_edge: &mut dyn FnMut(usize, Edge),
    ) -> Result<Vec<Reading>> {
        player.save_query_results()?;
        player.rewind()?;
        let chosen: Option<Vec<_>> = run.group.keys.iter().map(|key| self.find(key)).collect();
        let chosen = chosen.ok_or_else(|| fault!(BadRequest, "the device has no such counters"))?;
        let reaches = reach::of_spans(&player.script, run.spans);

        let _lock = ProfilingLock::take(&self.extension)?;
        if player.gpu().driver == vk::DriverId::MESA_RADV {
            player.objects.journal().note(NoteKind::Timing, None, RADV_CLOCKS);
        }
        let passes = self.extension.passes(&chosen);
        let mut meter = Meter {
            pool: self.extension.create_pool(&chosen, query_count(&reaches))?,
            needs: chosen.iter().map(|offered| offered.needs).max().unwrap_or(Reach::Command),
            chosen,
            reaches,
            at_edge,
        };
        let cycle = player.record_cycle(&mut meter, run.spans)?;
        meter.reset()?;
        for pass in 0..passes {
            player.objects.journal().progress(pass.into(), passes.into());
            cycle.frame.commands.submit(Some(pass))?;
            cycle.restore.run()?;
        }
        drop(cycle);
        meter.readings()
    }
}

/// One of the driver's counters.
struct Offered {
    index: u32,
    counter: Counter,
    reported: Reported,
    storage: Storage,
    needs: Reach,
}

impl Offered {
    fn new(index: u32, listed: &vk::PerformanceCounterKHR, texts: &vk::PerformanceCounterDescriptionKHR) -> Self {
        let name = text(texts.name_as_c_str());
        let reported = match listed.unit {
            // RADV gives these as percentages, and labels them as bytes.
            Unit::BYTES if name.ends_with("hit ratio") => Reported::Percent,
            Unit::PERCENTAGE => Reported::Percent,
            Unit::NANOSECONDS => Reported::Nanoseconds,
            Unit::BYTES => Reported::Bytes,
            Unit::CYCLES => Reported::Cycles,
            _ => Reported::Count,
        };
        let needs = match listed.scope {
            Scope::COMMAND => Reach::Command,
            Scope::RENDER_PASS => Reach::RenderPass,
            _ => Reach::CommandBuffer,
        };
        let value_type = match listed.storage {
            Storage::FLOAT32 | Storage::FLOAT64 => ValueType::Float,
            _ => ValueType::Integer,
        };
        let counter = reported.describe(SOURCE, &name, &text(texts.description_as_c_str()), value_type);
        Self { index, counter, reported, storage: listed.storage, needs }
    }

    /// A result is a union of eight bytes.
    fn decode(&self, result: u64) -> Result<Value, &'static str> {
        let bytes = result.to_ne_bytes();
        let half = [bytes[0], bytes[1], bytes[2], bytes[3]];
        let stored = match self.storage {
            Storage::INT32 => Value::Integer(i32::from_ne_bytes(half).into()),
            Storage::UINT32 => Value::Integer(u32::from_ne_bytes(half).into()),
            Storage::INT64 => Value::Integer(i64::from_ne_bytes(bytes)),
            Storage::UINT64 => result.into(),
            Storage::FLOAT32 => Value::Float(f32::from_ne_bytes(half).into()),
            Storage::FLOAT64 => Value::Float(f64::from_ne_bytes(bytes)),
            _ => return Err("the driver stores it in a way that rdscope does not know"),
        };
        self.reported.convert(stored)
    }
}

/// The extension's functions, for our queue family.
struct Extension {
    gpu: Rc<Gpu>,
    instance: performance_query::Instance,
    device: performance_query::Device,
}

impl Extension {
    fn load(gpu: &Rc<Gpu>) -> Self {
        Self {
            gpu: gpu.clone(),
            instance: performance_query::Instance::new(&gpu.instance.entry, &gpu.instance),
            device: performance_query::Device::new(&gpu.instance, gpu),
        }
    }

    /// The counters, each key once, or the reason that there are none.
    fn offered(&self) -> Result<Vec<Offered>, String> {
        if !self.gpu.features.has("performanceCounterQueryPools") {
            return Err("the driver does not offer this extension".into());
        }
        let mut offered =
            self.list().map_err(|error| format!("the driver could not list its counters (VK_{error:?})"))?;
        if offered.is_empty() {
            return Err("the driver lists no counters".into());
        }
        let mut seen = HashSet::new();
        offered.retain(|offered| seen.insert(offered.counter.key.clone()));
        Ok(offered)
    }

    fn list(&self) -> VkResult<Vec<Offered>> {
        let Gpu { physical, queue_family: family, .. } = *self.gpu;
        let instance = &self.instance;
        let count = unsafe {
            instance.enumerate_physical_device_queue_family_performance_query_counters_len(physical, family)
        }?;
        let mut counters = vec![vk::PerformanceCounterKHR::default(); count];
        let mut texts = vec![vk::PerformanceCounterDescriptionKHR::default(); count];
        unsafe {
            instance.enumerate_physical_device_queue_family_performance_query_counters(
                physical,
                family,
                &mut counters,
                &mut texts,
            )
        }?;
        Ok((0..count).map(|index| Offered::new(index as u32, &counters[index], &texts[index])).collect())
    }

    fn selection<'a>(&self, indices: &'a [u32]) -> vk::QueryPoolPerformanceCreateInfoKHR<'a> {
        vk::QueryPoolPerformanceCreateInfoKHR::default()
            .queue_family_index(self.gpu.queue_family)
            .counter_indices(indices)
    }

    fn passes(&self, chosen: &[&Offered]) -> u32 {
        let indices = indices_of(chosen);
        let selection = self.selection(&indices);
        unsafe {
            self.instance.get_physical_device_queue_family_performance_query_passes(self.gpu.physical, &selection)
        }
    }

    fn create_pool(&self, chosen: &[&Offered], queries: u32) -> Result<Owned<vk::QueryPool>> {
        let indices = indices_of(chosen);
        let mut selection = self.selection(&indices);
        let info = vk::QueryPoolCreateInfo::default()
            .query_type(vk::QueryType::PERFORMANCE_QUERY_KHR)
            .query_count(queries)
            .push_next(&mut selection);
        unsafe { Owned::new(&self.gpu, self.gpu.create_query_pool(&info, None)) }
    }
}

fn indices_of(chosen: &[&Offered]) -> Vec<u32> {
    chosen.iter().map(|offered| offered.index).collect()
}

/// There is a query for each span, and a pool cannot be empty.
fn query_count(reaches: &[Reach]) -> u32 {
    reaches.len().max(1) as u32
}

/// It must be held from before recording until the commands are gone.
struct ProfilingLock<'a>(&'a Extension);

impl<'a> ProfilingLock<'a> {
    fn take(extension: &'a Extension) -> Result<Self> {
        let info = vk::AcquireProfilingLockInfoKHR::default().timeout(LOCK_TIMEOUT_NANOSECONDS);
        if let Err(error) = unsafe { extension.device.acquire_profiling_lock(&info) } {
            let cause = vendor::permission_advice().unwrap_or("another profiler may be using them".into());
            return Err(fault!(Driver, "the hardware counters could not be reserved (VK_{error:?}): {cause}"));
        }
        Ok(Self(extension))
    }
}

impl Drop for ProfilingLock<'_> {
    fn drop(&mut self) {
        unsafe { self.0.device.release_profiling_lock() };
    }
}

/// One measurement, with a query for each span.
struct Meter<'a> {
    pool: Owned<vk::QueryPool>,
    chosen: Vec<&'a Offered>,
    /// The widest scope among the chosen counters.
    needs: Reach,
    /// The reach of each span.
    reaches: Vec<Reach>,
    at_edge: &'a mut dyn FnMut(usize, Edge),
}

impl Meter<'_> {
    /// Performance queries cannot be reset in the command buffer that uses them.
    fn reset(&self) -> Result<()> {
        let gpu = self.pool.gpu();
        let commands = CommandBuffer::begin(gpu)?;
        unsafe { gpu.cmd_reset_query_pool(commands.handle(), *self.pool, 0, query_count(&self.reaches)) };
        commands.run()
    }

    /// The reason that a span has no query, if it has none.
    fn obstacle(&self, span: usize) -> Option<&'static str> {
        match self.reaches[span] {
            reach if reach >= self.needs => None,
            Reach::None => Some("a hardware query cannot leave its subpass, or run in one with several views"),
            _ if self.needs == Reach::RenderPass => Some("the hardware counts it only round whole passes"),
            _ => Some("the hardware counts it only round the whole frame"),
        }
    }

    /// Waits for a span's query, and says whether the driver gave its results.
    fn fetch(&self, span: usize, results: &mut [u64]) -> Result<bool> {
        let gpu = self.pool.gpu();
        let get_results = gpu.fp_v1_0().get_query_pool_results;
        let size = size_of_val(results);
        let out = results.as_mut_ptr().cast();
        let wait = vk::QueryResultFlags::WAIT;
        match unsafe { get_results(gpu.handle(), *self.pool, span as u32, 1, size, out, size as u64, wait) } {
            lost @ vk::Result::ERROR_DEVICE_LOST => Err(driver_fault(lost)),
            outcome => Ok(outcome == vk::Result::SUCCESS),
        }
    }

    fn readings(&self) -> Result<Vec<Reading>> {
        let mut readings = Vec::new();
        let mut results = vec![0; self.chosen.len()];
        for span in 0..self.reaches.len() {
            let mut missing = self.obstacle(span);
            if missing.is_none() && !self.fetch(span, &mut results)? {
                missing = Some(NO_RESULT);
            }
            for (key, (offered, &result)) in self.chosen.iter().zip(&results).enumerate() {
                let value = missing.map_or_else(|| offered.decode(result), Err);
                readings.push(Reading { span, key, value });
            }
        }
        Ok(readings)
    }
}

impl Probe for Meter<'_> {
    fn edge(&mut self, place: Place, span: usize, edge: Edge) -> Result<()> {
        (self.at_edge)(span, edge);
        if self.obstacle(span).is_some() {
            return Ok(());
        }
        let gpu = self.pool.gpu();
        let handle = place.commands.handle();
        match edge {
            Edge::Start => unsafe { gpu.cmd_begin_query(handle, *self.pool, span as u32, Default::default()) },
            Edge::End => unsafe { gpu.cmd_end_query(handle, *self.pool, span as u32) },
        }
        Ok(())
    }

    fn is_exclusive(&self) -> bool {
        true
    }
}
