//! `GL_INTEL_performance_query`. A metric set is one pass, and its report is a blob with a typed value at each offset.

use std::{collections::HashSet, iter::successors};

use rdc_protocol::counters::{Counter, Value, ValueType};

use super::meter::{Meter, Outcome, Source, text};
use crate::entry_points::{EntryPoints, Lacking};
use rdc_replay::counters::vendor::{self, Reported};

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

#[derive(Clone)]
struct Field {
    counter: Counter,
    unit: Reported,
    offset: usize,
    data_type: u32,
}

struct Set {
    id: u32,
    report_bytes: u32,
    fields: Vec<Field>,
}

pub struct Intel {
    /// `Err` without the extension.
    sets: Result<Vec<Set>, Lacking>,
    advice: Option<String>,
}

/// The extension has no units. Mesa ends each description with one; otherwise the kind of counter is all there is.
fn unit(name: &str, description: &str, kind: u32, most: u64, is_float: bool) -> Reported {
    match description.rsplit_once("Unit: ").map(|(_, unit)| unit.trim_end_matches('.')) {
        Some("ns") => Reported::Nanoseconds,
        Some("us") => Reported::Microseconds,
        Some("percent") => Reported::Percent,
        Some("bytes") => Reported::Bytes,
        Some("cycles") => Reported::Cycles,
        Some(_) => Reported::Count,
        None if name == "GPU Time Elapsed" => Reported::Nanoseconds,
        None if kind == DURATION_NORM || (is_float && most == 100) => Reported::Percent,
        None if kind == THROUGHPUT => Reported::Bytes,
        None => Reported::Count,
    }
}

impl Field {
    /// `None` if its type is unknown.
    fn list(driver: &EntryPoints, set: u32, id: u32) -> Option<Self> {
        let (mut name, mut about) = ([0; 256], [0; 1024]);
        let (mut offset, mut size, mut kind, mut data_type, mut most) = (0, 0, 0, 0, 0);
        let (name_at, about_at) = (name.as_mut_ptr(), about.as_mut_ptr());
        unsafe {
            driver.glGetPerfCounterInfoINTEL(
                set,
                id,
                256,
                name_at,
                1024,
                about_at,
                &mut offset,
                &mut size,
                &mut kind,
                &mut data_type,
                &mut most,
            )
        }
        .ok()?;
        let stored = match data_type {
            UINT32 | UINT64 | BOOL32 => ValueType::Integer,
            FLOAT | DOUBLE => ValueType::Float,
            _ => return None,
        };
        let (name, about) = (text(&name), text(&about));
        let unit = unit(&name, &about, kind, most, stored == ValueType::Float);
        Some(Self { counter: unit.describe("intel", &name, &about, stored), unit, offset: offset as usize, data_type })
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

impl Set {
    /// `None` for a test set.
    fn list(driver: &EntryPoints, id: u32) -> Option<Self> {
        let (mut name, mut report_bytes, mut count, mut instances, mut capabilities) = ([0; 256], 0, 0, 0, 0);
        let name_at = name.as_mut_ptr();
        unsafe {
            driver.glGetPerfQueryInfoINTEL(
                id,
                256,
                name_at,
                &mut report_bytes,
                &mut count,
                &mut instances,
                &mut capabilities,
            )
        }
        .ok()?;
        let fields = (1..=count).filter_map(|counter| Field::list(driver, id, counter));
        (!vendor::is_test_set(&text(&name))).then(|| Self { id, report_bytes, fields: fields.collect() })
    }

    fn field(&self, key: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.counter.key == key)
    }
}

impl Intel {
    pub fn list(driver: &EntryPoints) -> Self {
        let mut first = 0;
        let next = |&id: &u32| {
            let mut next = 0;
            unsafe { driver.glGetNextPerfQueryIdINTEL(id, &mut next) }.ok();
            Some(next).filter(|&next| next != 0)
        };
        let sets = unsafe { driver.glGetFirstPerfQueryIdINTEL(&mut first) }.map(|()| {
            successors(Some(first).filter(|&first| first != 0), next).filter_map(|id| Set::list(driver, id)).collect()
        });
        // A driver with no sets answers with an error.
        driver.take_error();
        Self { sets, advice: vendor::permission_advice() }
    }

    fn sets(&self) -> &[Set] {
        self.sets.as_deref().unwrap_or_default()
    }
}

impl Source for Intel {
    fn counters(&self) -> Vec<Counter> {
        let (fields, mut seen) = (self.sets().iter().flat_map(|set| &set.fields), HashSet::new());
        let mut counters: Vec<_> =
            fields.filter(|it| seen.insert(&it.counter.key)).map(|it| it.counter.clone()).collect();
        // Without permission Mesa still lists one set, of pipeline statistics.
        let reason = match &self.advice {
            _ if self.sets.is_err() => Some(format!("the driver lacks {EXTENSION}")),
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
            let set = Set { fields, ..*set };
            Some(Box::new(Queries { driver, set, live: HashSet::new() }) as _)
        })
    }
}

struct Queries<'a> {
    driver: &'a EntryPoints,
    /// With only the fields that are wanted.
    set: Set,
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
        let (mut report, mut written) = (vec![0; self.set.report_bytes as usize], 0);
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
        std::mem::take(&mut self.live).into_iter().for_each(|query| self.delete(query));
    }
}
