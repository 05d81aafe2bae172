//! `GL_AMD_performance_monitor`. Each group limits how many of its counters are active at once, which sets the passes.
//! So do limits that drivers have and do not tell of: see [`Setting`].
//!
//! A driver that has the extension has all its calls, so only listing the groups looks for a missing one.
//!
//! # Safety
//!
//! Each pointer is to a local, or to a vector or an array whose length goes to the driver with it.

use std::{
    collections::{HashMap, HashSet},
    mem, ptr,
    thread::sleep,
    time::{Duration, Instant},
};

use rdc_hardware::Vendor;
use rdc_protocol::counters::{Counter, Value, ValueType};
use rdc_replay::{
    Result,
    counters::vendor::{self, Reported},
};

use super::meter::{Meter, Outcome, Source, text};
use crate::driver::EntryPoints;

#[cfg(test)]
mod tests;

const EXTENSION: &str = "GL_AMD_performance_monitor";

const COUNTER_TYPE: u32 = 0x8BC0;
const UNSIGNED_INT64: u32 = 0x8BC2;
const PERCENTAGE: u32 = 0x8BC3;
const RESULT_AVAILABLE: u32 = 0x8BC4;
const RESULT_SIZE: u32 = 0x8BC5;
const RESULT: u32 = 0x8BC6;

/// The extension has no call that waits. This is how long a result may take once the GPU is idle.
const RESULT_TIMEOUT: Duration = Duration::from_millis(500);

/// Room for the name of a group or a counter.
const NAME_BYTES: usize = 256;

/// One counter, and where the driver keeps it.
#[derive(Clone)]
struct Field {
    counter: Counter,
    group: u32,
    id: u32,
    data_type: u32,
    /// How many counters of its group can be active at once.
    most_active: usize,
    setting: Setting,
}

/// What a driver sets once for a whole monitor, so that all its counters must agree on it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Setting {
    /// Intel's drivers read every counter from the metric set of the first, and report no error.
    MetricSet(u32),
    /// radeonsi has one mask of shader stages. It refuses a second, and applies the one to its texture units too.
    Stage(&'static str),
    AllStages,
}

impl Setting {
    fn of(vendor: Vendor, group: u32, title: &str) -> Self {
        if vendor == Vendor::Intel {
            return Self::MetricSet(group);
        }
        // The numbers of an engine and an instance can follow the stage.
        let block = title.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
        let stage = ["_ES", "_GS", "_VS", "_PS", "_LS", "_HS", "_CS"].into_iter().find(|stage| block.ends_with(stage));
        stage.map_or(Self::AllStages, Self::Stage)
    }
}

pub struct Amd {
    vendor: Vendor,
    /// `None` without the extension.
    fields: Option<Vec<Field>>,
    /// Indices into `fields`, of which drivers list many thousands.
    by_key: HashMap<String, usize>,
}

fn unit(data_type: u32) -> Reported {
    if data_type == PERCENTAGE { Reported::Percent } else { Reported::Count }
}

fn list_fields(driver: &EntryPoints, vendor: Vendor) -> Result<Vec<Field>> {
    let mut count = 0;
    unsafe { driver.glGetPerfMonitorGroupsAMD(&mut count, 0, ptr::null_mut()) }?;
    let mut groups = vec![0; count.max(0) as usize];
    unsafe { driver.glGetPerfMonitorGroupsAMD(&mut count, groups.len() as i32, groups.as_mut_ptr()) }?;

    let mut fields = Vec::new();
    for group in groups {
        fields.extend(list_group(driver, vendor, group)?);
    }
    let mut seen = HashSet::new();
    fields.retain(|field| seen.insert(field.counter.key.clone()));
    Ok(fields)
}

/// The counters of a group that can be measured.
fn list_group(driver: &EntryPoints, vendor: Vendor, group: u32) -> Result<Vec<Field>> {
    let mut title = [0; NAME_BYTES];
    unsafe { driver.glGetPerfMonitorGroupStringAMD(group, NAME_BYTES as i32, &mut 0, title.as_mut_ptr()) }?;
    let title = text(&title);

    let mut count = 0;
    let mut most_active = 0;
    unsafe { driver.glGetPerfMonitorCountersAMD(group, &mut count, &mut most_active, 0, ptr::null_mut()) }?;
    let mut ids = vec![0; count.max(0) as usize];
    let room = ids.len() as i32;
    unsafe { driver.glGetPerfMonitorCountersAMD(group, &mut count, &mut most_active, room, ids.as_mut_ptr()) }?;
    if most_active <= 0 || vendor::is_test_set(&title) {
        return Ok(Vec::new());
    }

    let setting = Setting::of(vendor, group, &title);
    let mut fields = Vec::new();
    for id in ids {
        let mut data_type = 0;
        unsafe { driver.glGetPerfMonitorCounterInfoAMD(group, id, COUNTER_TYPE, &mut data_type) }?;
        let stored = match data_type {
            glow::UNSIGNED_INT | UNSIGNED_INT64 => ValueType::Integer,
            glow::FLOAT | PERCENTAGE => ValueType::Float,
            _ => continue,
        };
        let mut name = [0; NAME_BYTES];
        unsafe { driver.glGetPerfMonitorCounterStringAMD(group, id, NAME_BYTES as i32, &mut 0, name.as_mut_ptr()) }?;
        let name = text(&name);
        // Mesa's names begin with their group's. Other drivers use the same ones in several groups.
        let name = if name.starts_with(&title) { name } else { format!("{title} {name}") };
        let counter = unit(data_type).describe("amd", &name, &format!("A raw counter of the group {title}"), stored);
        fields.push(Field { counter, group, id, data_type, most_active: most_active as usize, setting });
    }
    Ok(fields)
}

impl Amd {
    pub fn list(driver: &EntryPoints, vendor: Vendor) -> Self {
        let fields = list_fields(driver, vendor).ok();
        let keys = fields.iter().flatten().map(|field| field.counter.key.clone());
        Self { vendor, by_key: keys.zip(0..).collect(), fields }
    }

    fn field(&self, key: &str) -> Option<&Field> {
        let index = *self.by_key.get(key)?;
        self.fields.as_ref()?.get(index)
    }
}

impl Source for Amd {
    fn counters(&self) -> Vec<Counter> {
        match self.fields.as_deref() {
            None if self.vendor == Vendor::Amd => {
                let reason = format!("the driver lacks {EXTENSION}. radeonsi has it only up to RDNA 2 (GFX10.3)");
                vec![vendor::unavailable("amd", EXTENSION, reason)]
            }
            None => vec![vendor::unavailable("amd", EXTENSION, format!("the driver lacks {EXTENSION}"))],
            Some([]) => vec![vendor::unavailable("amd", EXTENSION, "the driver lists no counters")],
            Some(fields) => fields.iter().map(|field| field.counter.clone()).collect(),
        }
    }

    /// Each counter takes the first pass of its setting in which its group has room.
    fn passes(&self, keys: &[String]) -> Vec<Vec<String>> {
        let mut passes: Vec<Vec<String>> = Vec::new();
        let mut places = HashMap::new();
        let mut taken_by_group: HashMap<u32, usize> = HashMap::new();
        for field in keys.iter().filter_map(|key| self.field(key)) {
            let taken = taken_by_group.entry(field.group).or_default();
            let pass = *places.entry((field.setting, *taken / field.most_active)).or_insert(passes.len());
            if pass == passes.len() {
                passes.push(Vec::new());
            }
            passes[pass].push(field.counter.key.clone());
            *taken += 1;
        }
        passes
    }

    fn meter<'a>(&self, driver: &'a EntryPoints, keys: &[String]) -> Option<Box<dyn Meter + 'a>> {
        let fields = keys.iter().map(|key| self.field(key).cloned()).collect::<Option<_>>()?;
        if self.passes(keys).len() != 1 {
            return None;
        }
        Some(Box::new(Monitors { driver, fields, live: HashSet::new(), timeout: RESULT_TIMEOUT }))
    }
}

struct Monitors<'a> {
    driver: &'a EntryPoints,
    fields: Vec<Field>,
    live: HashSet<u32>,
    /// A driver that has once let us down is not waited for again.
    timeout: Duration,
}

impl Monitors<'_> {
    fn delete(&mut self, monitor: u32) {
        self.live.remove(&monitor);
        unsafe { self.driver.glDeletePerfMonitorsAMD(1, &monitor) }.ok();
    }

    /// Asks for up to `words` of a monitor's data, and gives those that the driver wrote.
    fn data(&self, monitor: u32, name: u32, words: usize) -> Vec<u32> {
        let mut data = vec![0; words];
        let mut written_bytes = 0;
        let room = size_of_val(&data[..]) as i32;
        let driver = self.driver;
        unsafe { driver.glGetPerfMonitorCounterDataAMD(monitor, name, room, data.as_mut_ptr(), &mut written_bytes) }
            .ok();
        data.truncate(written_bytes.max(0) as usize / size_of::<u32>());
        data
    }

    fn wait_for(&mut self, monitor: u32) -> Outcome<Vec<u32>> {
        let is_ready = || self.data(monitor, RESULT_AVAILABLE, 1).iter().any(|&word| word != 0);
        if !is_ready() {
            unsafe { self.driver.glFinish() }.ok();
            let idle_since = Instant::now();
            while !is_ready() {
                if idle_since.elapsed() >= self.timeout {
                    self.timeout = Duration::ZERO;
                    return Err("the driver's result never came");
                }
                sleep(Duration::from_millis(1));
            }
        }
        let bytes = self.data(monitor, RESULT_SIZE, 1).first().copied().unwrap_or(0);
        Ok(self.data(monitor, RESULT, bytes as usize / size_of::<u32>()))
    }

    /// Records are a group, a counter and a value, in any order. Only its type tells how long one is.
    fn decode(&self, mut words: &[u32]) -> Vec<Outcome> {
        let mut values = vec![Err("the driver's result lacks it"); self.fields.len()];
        while let [group, id, rest @ ..] = words
            && let Some(key) = self.fields.iter().position(|field| field.group == *group && field.id == *id)
        {
            words = rest;
            let data_type = self.fields[key].data_type;
            let Some(stored) = take_value(&mut words, data_type) else { break };
            values[key] = unit(data_type).convert(stored);
        }
        values
    }
}

/// Takes one value off the front of `words`. `None` if they end too soon.
fn take_value(words: &mut &[u32], data_type: u32) -> Option<Value> {
    let first = *words.split_off_first()?;
    Some(match data_type {
        UNSIGNED_INT64 => {
            let high = *words.split_off_first()?;
            Value::from(u64::from(high) << 32 | u64::from(first))
        }
        glow::UNSIGNED_INT => Value::Integer(first.into()),
        _ => Value::Float(f32::from_bits(first).into()),
    })
}

impl Meter for Monitors<'_> {
    fn begin(&mut self) -> Outcome<u32> {
        let driver = self.driver;
        // The errors of the frame's own calls must not be taken for these calls'.
        driver.take_error();
        let mut monitor = 0;
        unsafe { driver.glGenPerfMonitorsAMD(1, &mut monitor) }.ok();
        if driver.take_error().is_some() {
            return Err("the driver gives no more monitors");
        }
        for field in &self.fields {
            unsafe { driver.glSelectPerfMonitorCountersAMD(monitor, true, field.group, 1, &field.id) }.ok();
        }
        unsafe { driver.glBeginPerfMonitorAMD(monitor) }.ok();
        if driver.take_error().is_some() {
            self.delete(monitor);
            return Err("the driver cannot start these counters together");
        }
        self.live.insert(monitor);
        Ok(monitor)
    }

    fn end(&mut self, monitor: u32) {
        unsafe { self.driver.glEndPerfMonitorAMD(monitor) }.ok();
    }

    fn take(&mut self, monitor: u32) -> Vec<Outcome> {
        let words = self.wait_for(monitor);
        self.delete(monitor);
        match words {
            Ok(words) => self.decode(&words),
            Err(reason) => vec![Err(reason); self.fields.len()],
        }
    }
}

impl Drop for Monitors<'_> {
    fn drop(&mut self) {
        for monitor in mem::take(&mut self.live) {
            self.delete(monitor);
        }
    }
}
