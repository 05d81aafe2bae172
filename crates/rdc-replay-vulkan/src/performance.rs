//! Hardware counters, through `VK_KHR_performance_query`.

use std::{collections::HashSet, rc::Rc};

use ash::{
    khr::performance_query,
    prelude::VkResult,
    vk::{
        self, PerformanceCounterScopeKHR as Scope, PerformanceCounterStorageKHR as Storage,
        PerformanceCounterUnitKHR as Unit,
    },
};
use rdc_protocol::counters::{Counter, Value, ValueType};

use super::{
    counters::NO_RESULT,
    device::{Gpu, Owned, text},
    fault::{Result, missing},
    plan::{Op, Plan},
    record::{Place, Probe},
};
use rdc_replay::counters::vendor::{self, Reported};
use rdc_replay::{CounterGroup, Edge, Reading, Span};

const SOURCE: &str = "khr";
const LOCK_NANOSECONDS: u64 = 5_000_000_000;

type Listed = (vk::PerformanceCounterKHR<'static>, vk::PerformanceCounterDescriptionKHR<'static>);

/// The extension's functions, for our queue family.
struct Driver {
    gpu: Rc<Gpu>,
    instance: performance_query::Instance,
    device: performance_query::Device,
}

impl Driver {
    fn selection<'a>(&self, counters: &'a [u32]) -> vk::QueryPoolPerformanceCreateInfoKHR<'a> {
        vk::QueryPoolPerformanceCreateInfoKHR::default().queue_family_index(self.gpu.family).counter_indices(counters)
    }

    fn enumerate(&self) -> VkResult<Vec<Listed>> {
        let (instance, physical, family) = (&self.instance, self.gpu.physical, self.gpu.family);
        unsafe {
            let count =
                instance.enumerate_physical_device_queue_family_performance_query_counters_len(physical, family)?;
            let (mut counters, mut texts) = (vec![Default::default(); count], vec![Default::default(); count]);
            instance.enumerate_physical_device_queue_family_performance_query_counters(
                physical,
                family,
                &mut counters,
                &mut texts,
            )?;
            Ok(counters.into_iter().zip(texts).collect())
        }
    }

    fn passes(&self, counters: &[u32]) -> u32 {
        let selection = self.selection(counters);
        unsafe {
            self.instance.get_physical_device_queue_family_performance_query_passes(self.gpu.physical, &selection)
        }
    }
}

/// The profiling lock. It must be held from before recording until the commands are gone.
struct Lock<'a>(&'a Driver);

impl<'a> Lock<'a> {
    fn take(driver: &'a Driver) -> Result<Self> {
        let info = vk::AcquireProfilingLockInfoKHR::default().timeout(LOCK_NANOSECONDS);
        unsafe { driver.device.acquire_profiling_lock(&info) }.map(|()| Self(driver)).map_err(|error| {
            let cause = vendor::permission_advice().unwrap_or("another profiler may be using them".into());
            missing!("the hardware counters could not be reserved (VK_{error:?}): {cause}")
        })
    }
}

impl Drop for Lock<'_> {
    fn drop(&mut self) {
        unsafe { self.0.device.release_profiling_lock() };
    }
}

/// The widest scope of counter that can be measured round a span.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// It begins or ends inside a subpass that it leaves, or inside one with several views.
    None,
    Command,
    RenderPass,
    CommandBuffer,
}

pub fn reaches(plan: &Plan, spans: &[Span]) -> Vec<Reach> {
    // The subpass that is open after each step, as the step that began it and its views.
    let (mut open, mut pass) = (None, None);
    let after: Vec<_> = (plan.steps.iter().enumerate().map(|(at, step)| {
        match &step.op {
            Op::BeginPass(begun) => pass = Some((begun, 0)),
            Op::NextSubpass => pass = pass.map(|(pass, subpass)| (pass, subpass + 1)),
            Op::EndPass => pass = None,
            _ => return open,
        }
        open = pass.map(|(pass, subpass)| (at, pass.subpasses[subpass].1));
        open
    }))
    .collect();
    let after = |eid| plan.step_of(eid).and_then(|step| *after.get(step)?);
    let reach = |span: &Span| match (after(span.first.saturating_sub(1)), after(span.last)) {
        (None, None) if span.first <= 1 && span.last + 1 >= plan.eids[plan.steps.len()] => Reach::CommandBuffer,
        (None, None) => Reach::RenderPass,
        (start @ Some((_, 1)), end) if start == end => Reach::Command,
        _ => Reach::None,
    };
    spans.iter().map(reach).collect()
}

struct Offered {
    index: u32,
    counter: Counter,
    reported: Reported,
    storage: Storage,
    needs: Reach,
}

pub struct Hardware {
    driver: Driver,
    /// Or why there are none.
    offered: std::result::Result<Vec<Offered>, String>,
}

impl Hardware {
    pub fn new(gpu: &Rc<Gpu>) -> Self {
        let instance = performance_query::Instance::new(&gpu.instance.entry, &gpu.instance);
        let driver = Driver { instance, device: performance_query::Device::new(&gpu.instance, gpu), gpu: gpu.clone() };
        let advised = |cause: &str| vendor::permission_advice().unwrap_or(cause.into());
        let offered = match gpu.features.has("performanceCounterQueryPools").then(|| driver.enumerate()) {
            None => Err(advised("the driver does not offer this extension")),
            Some(Err(error)) => Err(advised(&format!("the driver could not list its counters (VK_{error:?})"))),
            Some(Ok(listed)) if listed.is_empty() => Err(advised("the driver lists no counters")),
            Some(Ok(listed)) => {
                let mut seen = HashSet::new();
                Ok((0..).zip(&listed).map(offer).filter(|offered| seen.insert(offered.counter.key.clone())).collect())
            }
        };
        Self { driver, offered }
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
        let group = |scope| {
            let chosen: Vec<_> =
                keys.iter().filter_map(|key| self.find(key)).filter(|offered| offered.needs == scope).collect();
            let indices: Vec<_> = chosen.iter().map(|offered| offered.index).collect();
            let passes = (!chosen.is_empty()).then(|| self.driver.passes(&indices))?;
            Some(CounterGroup { keys: chosen.iter().map(|offered| offered.counter.key.clone()).collect(), passes })
        };
        [Reach::Command, Reach::RenderPass, Reach::CommandBuffer].into_iter().filter_map(group).collect()
    }

    pub fn begin<'a>(
        &'a self,
        keys: &[String],
        reaches: &'a [Reach],
        at_edge: &'a mut dyn FnMut(usize, Edge),
    ) -> Result<Session<'a>> {
        let chosen: Option<Vec<_>> = keys.iter().map(|key| self.find(key)).collect();
        let chosen = chosen.ok_or_else(|| missing!("the device has no such counters"))?;
        let (lock, gpu) = (Lock::take(&self.driver)?, &self.driver.gpu);
        let indices: Vec<_> = chosen.iter().map(|offered| offered.index).collect();
        let mut selection = self.driver.selection(&indices);
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::PERFORMANCE_QUERY_KHR);
        let info = info.query_count(reaches.len().max(1) as u32).push_next(&mut selection);
        let pool = gpu.own(unsafe { gpu.create_query_pool(&info, None) })?;
        let needs = chosen.iter().map(|offered| offered.needs).max().unwrap_or(Reach::Command);
        Ok(Session { passes: self.driver.passes(&indices), chosen, needs, reaches, at_edge, pool, _lock: lock })
    }
}

fn offer((index, (counter, texts)): (u32, &Listed)) -> Offered {
    let reported = match counter.unit {
        Unit::PERCENTAGE => Reported::Percent,
        Unit::NANOSECONDS => Reported::Nanoseconds,
        Unit::BYTES => Reported::Bytes,
        Unit::CYCLES => Reported::Cycles,
        _ => Reported::Count,
    };
    let needs = match counter.scope {
        Scope::COMMAND => Reach::Command,
        Scope::RENDER_PASS => Reach::RenderPass,
        _ => Reach::CommandBuffer,
    };
    let stored = if matches!(counter.storage, Storage::FLOAT32 | Storage::FLOAT64) {
        ValueType::Float
    } else {
        ValueType::Integer
    };
    let described =
        reported.describe(SOURCE, &text(texts.name_as_c_str()), &text(texts.description_as_c_str()), stored);
    Offered { index, counter: described, reported, storage: counter.storage, needs }
}

fn decode(storage: Storage, bytes: [u8; 8]) -> std::result::Result<Value, &'static str> {
    let half = [bytes[0], bytes[1], bytes[2], bytes[3]];
    Ok(match storage {
        Storage::INT32 => Value::Integer(i32::from_ne_bytes(half).into()),
        Storage::UINT32 => Value::Integer(u32::from_ne_bytes(half).into()),
        Storage::INT64 => Value::Integer(i64::from_ne_bytes(bytes)),
        Storage::UINT64 => u64::from_ne_bytes(bytes).into(),
        Storage::FLOAT32 => Value::Float(f32::from_ne_bytes(half).into()),
        Storage::FLOAT64 => Value::Float(f64::from_ne_bytes(bytes)),
        _ => return Err("the driver stores it in a way that rdscope does not know"),
    })
}

/// One measurement, with a query for each span. Its commands are recorded once, and submitted for each pass.
pub struct Session<'a> {
    pub passes: u32,
    chosen: Vec<&'a Offered>,
    needs: Reach,
    reaches: &'a [Reach],
    at_edge: &'a mut dyn FnMut(usize, Edge),
    pool: Owned<vk::QueryPool>,
    _lock: Lock<'a>,
}

impl Session<'_> {
    /// `commands` must not be those that use the queries.
    pub fn reset(&self, commands: vk::CommandBuffer) {
        unsafe { self.pool.gpu.cmd_reset_query_pool(commands, *self.pool, 0, self.reaches.len().max(1) as u32) };
    }

    /// Waits for one query. Each of its results is a union of eight bytes.
    fn fetch(&self, query: u32, results: &mut [u64]) -> vk::Result {
        let (gpu, size, wait) = (&self.pool.gpu, size_of_val(results), vk::QueryResultFlags::WAIT);
        let get = gpu.fp_v1_0().get_query_pool_results;
        unsafe { get(gpu.handle(), *self.pool, query, 1, size, results.as_mut_ptr().cast(), size as u64, wait) }
    }

    pub fn readings(&self) -> Result<Vec<Reading>> {
        let (mut readings, mut results) = (Vec::new(), vec![0; self.chosen.len()]);
        for (span, &reach) in self.reaches.iter().enumerate() {
            let outcome = match self.needs {
                _ if reach == Reach::None => {
                    Err("a hardware query cannot leave its subpass, or run in one with several views")
                }
                Reach::RenderPass if reach < self.needs => Err("the hardware counts it only round whole passes"),
                Reach::CommandBuffer if reach < self.needs => Err("the hardware counts it only round the whole frame"),
                _ => match self.fetch(span as u32, &mut results) {
                    vk::Result::SUCCESS => Ok(()),
                    lost @ vk::Result::ERROR_DEVICE_LOST => return Err(lost.into()),
                    _ => Err(NO_RESULT),
                },
            };
            for (key, (offered, result)) in self.chosen.iter().zip(&results).enumerate() {
                let stored = outcome.and_then(|()| decode(offered.storage, result.to_ne_bytes()));
                readings.push(Reading { span, key, value: stored.and_then(|stored| offered.reported.convert(stored)) });
            }
        }
        Ok(readings)
    }
}

impl Probe for Session<'_> {
    fn edge(&mut self, Place { commands, .. }: Place, span: usize, edge: Edge) -> Result<()> {
        (self.at_edge)(span, edge);
        let (gpu, pool, query) = (&self.pool.gpu, *self.pool, span as u32);
        match edge {
            _ if self.reaches[span] < self.needs => {}
            Edge::Start => unsafe { gpu.cmd_begin_query(commands, pool, query, Default::default()) },
            Edge::End => unsafe { gpu.cmd_end_query(commands, pool, query) },
        }
        Ok(())
    }

    fn is_exclusive(&self) -> bool {
        true
    }
}
