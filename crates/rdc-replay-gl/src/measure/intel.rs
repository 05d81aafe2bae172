//! `GL_INTEL_performance_query`. A metric set is one pass, and its report is a blob with a typed value at each offset.
//!
//! A driver that has the extension has all its calls, so only listing the sets looks for a missing one.
//!
//! # Safety
//!
//! Each pointer is to a local, or to a vector or an array whose length goes to the driver with it.

use std::{collections::HashSet, mem};

use rdc_protocol::counters::{Counter, Value, ValueType};
use rdc_replay::counters::vendor::{self, Reported};

use super::meter::{Meter, Outcome, Source, text};
use crate::driver::EntryPoints;

#[cfg(test)]
mod tests;

const EXTENSION: &str = "GL_INTEL_performance_query";

const WAIT: u32 = 0x83FB;
const DURATION_NORM: u32 = 0x94F1;
const THROUGHPUT: u32 = 0x94F3;
const UINT32: u32 = 0x94F8;
const UINT64: u32 = 0x94F9;
const FLOAT: u32 = 0x94FA;
const DOUBLE: u32 = 0x94FB;
const BOOL32: u32 = 0x94FC;

const NAME_BYTES: usize = 256;
const DESCRIPTION_BYTES: usize = 1024;

/// One counter, and where a report holds it.
#[derive(Clone)]
struct Field {
    counter: Counter,
    unit: Reported,
    offset: usize,
    data_type: u32,
}

struct MetricSet {
    id: u32,
    report_bytes: u32,
    fields: Vec<Field>,
}

pub struct Intel {
    /// `None` without the extension.
    sets: Option<Vec<MetricSet>>,
    /// How to get permission for the counters, if the kernel withholds it.
    advice: Option<String>,
}

/// What the driver says of one counter.
#[derive(Default)]
struct CounterInfo {
    name: String,
    description: String,
    offset: u32,
    size: u32,
    kind: u32,
    data_type: u32,
    most: u64,
}

impl CounterInfo {
    fn query(driver: &EntryPoints, set: u32, id: u32) -> Option<Self> {
        let mut info = Self::default();
        let mut name = [0; NAME_BYTES];
        let mut description = [0; DESCRIPTION_BYTES];
        unsafe {
            driver.glGetPerfCounterInfoINTEL(
                set,
                id,
                NAME_BYTES as u32,
                name.as_mut_ptr(),
                DESCRIPTION_BYTES as u32,
                description.as_mut_ptr(),
                &mut info.offset,
                &mut info.size,
                &mut info.kind,
                &mut info.data_type,
                &mut info.most,
            )
        }
        .ok()?;
        info.name = text(&name);
        info.description = text(&description);
        Some(info)
    }

    /// The extension has no units. Mesa ends each description with one; otherwise the kind of counter is all there is.
    fn unit(&self) -> Reported {
        let stated = self.description.rsplit_once("Unit: ").map(|(_, unit)| unit.trim_end_matches('.'));
        let is_float = matches!(self.data_type, FLOAT | DOUBLE);
        match stated {
            Some("ns") => Reported::Nanoseconds,
            Some("us") => Reported::Microseconds,
            Some("percent") => Reported::Percent,
            Some("bytes") => Reported::Bytes,
            Some("cycles") => Reported::Cycles,
            Some(_) => Reported::Count,
            None if self.name == "GPU Time Elapsed" => Reported::Nanoseconds,
            None if self.kind == DURATION_NORM || (is_float && self.most == 100) => Reported::Percent,
            None if self.kind == THROUGHPUT => Reported::Bytes,
            None => Reported::Count,
        }
    }
}

impl Field {
    /// `None` if its type is unknown.
    fn list(driver: &EntryPoints, set: u32, id: u32) -> Option<Self> {
        let info = CounterInfo::query(driver, set, id)?;
        let stored = match info.data_type {
            UINT32 | UINT64 | BOOL32 => ValueType::Integer,
            FLOAT | DOUBLE => ValueType::Float,
            _ => return None,
        };
        let unit = info.unit();
        let counter = unit.describe("intel", &info.name, &info.description, stored);
        Some(Self { counter, unit, offset: info.offset as usize, data_type: info.data_type })
    }

    fn decode(&self, report: &[u8]) -> Option<Value> {
        let bytes = report.get(self.offset..)?;
        Some(match self.data_type {
            UINT32 => Value::Integer(u32::from_ne_bytes(*bytes.first_chunk()?).into()),
            UINT64 => u64::from_ne_bytes(*bytes.first_chunk()?).into(),
            FLOAT => Value::Float(f32::from_ne_bytes(*bytes.first_chunk()?).into()),
            DOUBLE => Value::Float(f64::from_ne_bytes(*bytes.first_chunk()?)),
            _ => Value::Integer((*bytes.first_chunk()? != [0; 4]).into()),
        })
    }
}

impl MetricSet {
    /// `None` for a test set.
    fn list(driver: &EntryPoints, id: u32) -> Option<Self> {
        let mut name = [0; NAME_BYTES];
        let mut report_bytes = 0;
        let mut count = 0;
        let room = NAME_BYTES as u32;
        unsafe {
            driver.glGetPerfQueryInfoINTEL(id, room, name.as_mut_ptr(), &mut report_bytes, &mut count, &mut 0, &mut 0)
        }
        .ok()?;
        if vendor::is_test_set(&text(&name)) {
            return None;
        }
        let fields = (1..=count).filter_map(|counter| Field::list(driver, id, counter)).collect();
        Some(Self { id, report_bytes, fields })
    }

    fn field(&self, key: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.counter.key == key)
    }
}

/// `None` without the extension.
fn list_sets(driver: &EntryPoints) -> Option<Vec<MetricSet>> {
    let mut sets = Vec::new();
    let mut id = 0;
    unsafe { driver.glGetFirstPerfQueryIdINTEL(&mut id) }.ok()?;
    while id != 0 {
        sets.extend(MetricSet::list(driver, id));
        let mut next = 0;
        unsafe { driver.glGetNextPerfQueryIdINTEL(id, &mut next) }.ok()?;
        id = next;
    }
    Some(sets)
}

impl Intel {
    pub fn list(driver: &EntryPoints) -> Self {
        let sets = list_sets(driver);
        // A driver with no sets answers with an error.
        driver.take_error();
        Self { sets, advice: vendor::permission_advice() }
    }

    fn sets(&self) -> &[MetricSet] {
        self.sets.as_deref().unwrap_or_default()
    }
}

impl Source for Intel {
    fn counters(&self) -> Vec<Counter> {
        let fields = self.sets().iter().flat_map(|set| &set.fields);
        let mut counters: Vec<_> = fields.map(|field| field.counter.clone()).collect();
        let mut seen = HashSet::new();
        counters.retain(|counter| seen.insert(counter.key.clone()));

        // Without permission Mesa still lists one set, of pipeline statistics.
        let reason = match &self.advice {
            _ if self.sets.is_none() => Some(format!("the driver lacks {EXTENSION}")),
            Some(advice) if self.sets().len() <= 1 => Some(advice.clone()),
            _ => counters.is_empty().then(|| "the driver lists no metric sets".into()),
        };
        counters.extend(reason.map(|reason| vendor::unavailable("intel", EXTENSION, reason)));
        counters
    }

    fn passes(&self, keys: &[String]) -> Vec<Vec<String>> {
        let chosen = vendor::choose_sets(keys, self.sets().len(), |set, key| self.sets()[set].field(key).is_some());
        chosen.into_iter().map(|(_, keys)| keys).collect()
    }

    fn meter<'a>(&self, driver: &'a EntryPoints, keys: &[String]) -> Option<Box<dyn Meter + 'a>> {
        self.sets().iter().find_map(|set| {
            let fields = keys.iter().map(|key| set.field(key).cloned()).collect::<Option<_>>()?;
            let set = MetricSet { fields, ..*set };
            Some(Box::new(Queries { driver, set, live: HashSet::new() }) as _)
        })
    }
}

struct Queries<'a> {
    driver: &'a EntryPoints,
    /// The set, with only the fields that are wanted.
    set: MetricSet,
    /// The counter unit cannot change to another set while any of these exists.
    live: HashSet<u32>,
}

impl Queries<'_> {
    fn delete(&mut self, query: u32) {
        self.live.remove(&query);
        unsafe { self.driver.glDeletePerfQueryINTEL(query) }.ok();
    }
}

impl Meter for Queries<'_> {
    fn begin(&mut self) -> Outcome<u32> {
        let mut query = 0;
        unsafe { self.driver.glCreatePerfQueryINTEL(self.set.id, &mut query) }.ok();
        // That drops the errors of the frame's own calls too.
        self.driver.take_error();
        if query == 0 {
            return Err("the driver gives no more queries");
        }
        unsafe { self.driver.glBeginPerfQueryINTEL(query) }.ok();
        if self.driver.take_error().is_some() {
            self.delete(query);
            return Err("the driver cannot start the counters: another program may hold them");
        }
        self.live.insert(query);
        Ok(query)
    }

    fn end(&mut self, query: u32) {
        unsafe { self.driver.glEndPerfQueryINTEL(query) }.ok();
    }

    fn take(&mut self, query: u32) -> Vec<Outcome> {
        let mut report = vec![0; self.set.report_bytes as usize];
        let mut written = 0;
        let room = self.set.report_bytes.cast_signed();
        unsafe { self.driver.glGetPerfQueryDataINTEL(query, WAIT, room, report.as_mut_ptr(), &mut written) }.ok();
        report.truncate(written as usize);
        self.delete(query);
        let value = |field: &Field| field.unit.convert(field.decode(&report).ok_or("the driver's report lacks it")?);
        self.set.fields.iter().map(value).collect()
    }
}

impl Drop for Queries<'_> {
    fn drop(&mut self) {
        for query in mem::take(&mut self.live) {
            self.delete(query);
        }
    }
}
