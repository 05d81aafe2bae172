//! `GL_AMD_performance_monitor`. Each group limits how many of its counters are active at once, which sets the passes.

use std::{
    collections::{HashMap, HashSet},
    ptr,
    thread::sleep,
    time::{Duration, Instant},
};

use rdc_protocol::counters::{Counter, Value, ValueType};

use super::meter::{Meter, Outcome, Source, text};
use crate::entry_points::{EntryPoints, Lacking};
use rdc_replay::counters::vendor::{self, Reported};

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
const PATIENCE: Duration = Duration::from_millis(500);

#[derive(Clone)]
struct Field {
    counter: Counter,
    group: u32,
    id: u32,
    kind: u32,
    /// Of its group.
    most_active: usize,
}

pub struct Amd {
    /// `Err` without the extension.
    fields: Result<Vec<Field>, Lacking>,
    /// Drivers list many thousands.
    by_key: HashMap<String, usize>,
}

/// Asks `list` for a count, and then for that many IDs.
fn ids(mut list: impl FnMut(&mut i32, i32, *mut u32) -> Result<(), Lacking>) -> Result<Vec<u32>, Lacking> {
    let mut count = 0;
    list(&mut count, 0, ptr::null_mut())?;
    let mut ids = vec![0; count.max(0) as usize];
    list(&mut count, ids.len() as i32, ids.as_mut_ptr())?;
    Ok(ids)
}

fn name(ask: impl FnOnce(i32, &mut i32, *mut u8) -> Result<(), Lacking>) -> Result<String, Lacking> {
    let mut bytes = [0; 256];
    ask(bytes.len() as i32, &mut 0, bytes.as_mut_ptr())?;
    Ok(text(&bytes))
}

fn unit(kind: u32) -> Reported {
    if kind == PERCENTAGE { Reported::Percent } else { Reported::Count }
}

fn list_fields(driver: &EntryPoints) -> Result<Vec<Field>, Lacking> {
    let mut fields = Vec::new();
    for group in ids(|count, room, ids| unsafe { driver.glGetPerfMonitorGroupsAMD(count, room, ids) })? {
        let title = name(|room, size, to| unsafe { driver.glGetPerfMonitorGroupStringAMD(group, room, size, to) })?;
        let mut most = 0;
        let ids =
            ids(|count, room, ids| unsafe { driver.glGetPerfMonitorCountersAMD(group, count, &mut most, room, ids) })?;
        for id in ids.into_iter().filter(|_| most > 0 && !vendor::is_test_set(&title)) {
            let mut kind = 0;
            unsafe { driver.glGetPerfMonitorCounterInfoAMD(group, id, COUNTER_TYPE, &mut kind)? };
            let stored = match kind {
                glow::UNSIGNED_INT | UNSIGNED_INT64 => ValueType::Integer,
                glow::FLOAT | PERCENTAGE => ValueType::Float,
                _ => continue,
            };
            let own =
                name(|room, size, to| unsafe { driver.glGetPerfMonitorCounterStringAMD(group, id, room, size, to) })?;
            // Mesa's names begin with their group's. Other drivers use the same ones in several groups.
            let name = if own.starts_with(&title) { own } else { format!("{title} {own}") };
            let counter = unit(kind).describe("amd", &name, &format!("A raw counter of the group {title}"), stored);
            fields.push(Field { counter, group, id, kind, most_active: most as usize });
        }
    }
    let mut seen = HashSet::new();
    fields.retain(|field| seen.insert(field.counter.key.clone()));
    Ok(fields)
}

impl Amd {
    pub fn list(driver: &EntryPoints) -> Self {
        let fields = list_fields(driver);
        let keys = fields.iter().flatten().map(|field| field.counter.key.clone());
        Self { by_key: keys.zip(0..).collect(), fields }
    }

    fn field(&self, key: &str) -> Option<&Field> {
        self.fields.as_ref().ok()?.get(*self.by_key.get(key)?)
    }
}

impl Source for Amd {
    fn counters(&self) -> Vec<Counter> {
        match self.fields.as_deref() {
            Err(_) => vec![vendor::unavailable("amd", EXTENSION, format!("the driver lacks {EXTENSION}"))],
            Ok([]) => vec![vendor::unavailable("amd", EXTENSION, "the driver lists no counters")],
            Ok(fields) => fields.iter().map(|field| field.counter.clone()).collect(),
        }
    }

    /// Each counter takes the first pass in which its group has room.
    fn passes(&self, keys: &[String]) -> Vec<Vec<String>> {
        let (mut passes, mut taken) = (Vec::<Vec<_>>::new(), HashMap::<_, usize>::new());
        for field in keys.iter().filter_map(|key| self.field(key)) {
            let taken = taken.entry(field.group).or_default();
            let pass = *taken / field.most_active;
            passes.resize_with(passes.len().max(pass + 1), Vec::new);
            passes[pass].push(field.counter.key.clone());
            *taken += 1;
        }
        passes
    }

    fn meter<'a>(&self, driver: &'a EntryPoints, keys: &[String]) -> Option<Box<dyn Meter + 'a>> {
        let fields = keys.iter().map(|key| self.field(key).cloned()).collect::<Option<_>>()?;
        let monitors = Monitors { driver, fields, live: HashSet::new(), patience: PATIENCE };
        (self.passes(keys).len() == 1).then(|| Box::new(monitors) as _)
    }
}

struct Monitors<'a> {
    driver: &'a EntryPoints,
    fields: Vec<Field>,
    live: HashSet<u32>,
    /// A driver that has once let us down is not waited for again.
    patience: Duration,
}

impl Monitors<'_> {
    fn delete(&mut self, monitor: u32) {
        self.live.remove(&monitor);
        unsafe { self.driver.glDeletePerfMonitorsAMD(1, &monitor) }.ok();
    }

    fn data(&self, monitor: u32, name: u32, words: usize) -> Vec<u32> {
        let (mut data, mut written) = (vec![0; words], 0);
        let room = size_of_val(&data[..]) as i32;
        unsafe { self.driver.glGetPerfMonitorCounterDataAMD(monitor, name, room, data.as_mut_ptr(), &mut written) }
            .ok();
        data.truncate(written.max(0) as usize / 4);
        data
    }

    fn wait_for(&mut self, monitor: u32) -> Outcome<Vec<u32>> {
        let is_ready = || self.data(monitor, RESULT_AVAILABLE, 1).iter().any(|&word| word != 0);
        if !is_ready() {
            unsafe { self.driver.glFinish() }.ok();
            let idle_since = Instant::now();
            while !is_ready() {
                if idle_since.elapsed() >= self.patience {
                    self.patience = Duration::ZERO;
                    return Err("the driver's result never came");
                }
                sleep(Duration::from_millis(1));
            }
        }
        let bytes = self.data(monitor, RESULT_SIZE, 1).first().copied().unwrap_or(0);
        Ok(self.data(monitor, RESULT, bytes as usize / 4))
    }

    /// Records are a group, a counter and a value, in any order. Only its type tells how long one is.
    fn decode(&self, mut words: &[u32]) -> Vec<Outcome> {
        let mut values = vec![Err("the driver's result lacks it"); self.fields.len()];
        while let [group, id, rest @ ..] = words
            && let Some(key) = self.fields.iter().position(|field| (field.group, field.id) == (*group, *id))
        {
            let kind = self.fields[key].kind;
            let stored;
            (stored, words) = match (kind, rest) {
                (UNSIGNED_INT64, [low, high, rest @ ..]) => ((u64::from(*high) << 32 | u64::from(*low)).into(), rest),
                (glow::UNSIGNED_INT, [word, rest @ ..]) => (Value::Integer((*word).into()), rest),
                (glow::FLOAT | PERCENTAGE, [word, rest @ ..]) => (Value::Float(f32::from_bits(*word).into()), rest),
                _ => break,
            };
            values[key] = unit(kind).convert(stored);
        }
        values
    }
}

impl Meter for Monitors<'_> {
    fn begin(&mut self) -> Outcome<u32> {
        let (driver, mut monitor) = (self.driver, 0);
        driver.take_error();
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
        words.map_or_else(|reason| vec![Err(reason); self.fields.len()], |words| self.decode(&words))
    }
}

impl Drop for Monitors<'_> {
    fn drop(&mut self) {
        std::mem::take(&mut self.live).into_iter().for_each(|monitor| self.delete(monitor));
    }
}
