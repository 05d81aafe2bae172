//! Against a fake driver that holds us to the extension's rules. `fake` says what makes its functions sound.

use std::{cell::RefCell, collections::HashMap};

use rdc_protocol::counters::Unit;

use super::{
    super::fake::{self, WORK, fail, keys, measure, require, write_text},
    *,
};

const EVENT: u32 = 0x94F0;
const REPORT_BYTES: u32 = 64;
const INSTANCES: usize = 2;

/// A counter of the fake's. In a report it lies at eight times its place in its set.
struct Offered {
    name: &'static str,
    description: &'static str,
    kind: u32,
    data_type: u32,
    /// Its value for one unit of work.
    rate: f64,
}

struct OfferedSet {
    /// IDs are the driver's to choose.
    id: u32,
    name: &'static str,
    counters: &'static [Offered],
}

const TIME: Offered = Offered {
    name: "GPU Time Elapsed",
    description: "Time elapsed. Unit: ns.",
    kind: EVENT,
    data_type: UINT64,
    rate: 500.0,
};
const SETS: &[OfferedSet] = &[
    OfferedSet {
        id: 7,
        name: "Render Metrics Basic set",
        counters: &[
            TIME,
            Offered { name: "EU Active", description: "", kind: DURATION_NORM, data_type: FLOAT, rate: 30.0 },
            Offered { name: "VS Threads", description: "Unit: threads.", kind: EVENT, data_type: UINT32, rate: 3.0 },
            Offered { name: "Overrun", description: "", kind: EVENT, data_type: BOOL32, rate: 9.0 },
            Offered { name: "Novel", description: "", kind: EVENT, data_type: 0x94FD, rate: 1.0 },
        ],
    },
    OfferedSet {
        id: 3,
        name: "Metric set TestOa",
        counters: &[TIME, Offered { name: "TestCounter0", description: "", kind: EVENT, data_type: UINT64, rate: 1.0 }],
    },
    OfferedSet {
        id: 40,
        name: "Memory Reads",
        counters: &[
            Offered { name: "GTI Read", description: "", kind: THROUGHPUT, data_type: UINT64, rate: 5e9 },
            Offered { name: "IPC", description: "", kind: EVENT, data_type: DOUBLE, rate: 0.25 },
            TIME,
        ],
    },
];

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    New,
    Active { since: u32 },
    Ended { work: u32 },
}

#[derive(Clone, Copy)]
struct Query {
    set: u32,
    phase: Phase,
}

#[derive(Default)]
struct Driver {
    /// How many of `SETS` it lists.
    sets: usize,
    queries: HashMap<u32, Query>,
    last_handle: u32,
    is_held_elsewhere: bool,
    report_bytes: usize,
}

thread_local!(static DRIVER: RefCell<Driver> = RefCell::default());

fn set(id: u32) -> &'static OfferedSet {
    SETS.iter().find(|set| set.id == id).unwrap()
}

unsafe extern "system" fn first_set(id: *mut u32) {
    match DRIVER.with_borrow(|driver| driver.sets) {
        0 => fail(glow::INVALID_OPERATION),
        _ => unsafe { *id = SETS[0].id },
    }
}

unsafe extern "system" fn next_set(id: u32, next: *mut u32) {
    let listed = &SETS[..DRIVER.with_borrow(|driver| driver.sets)];
    unsafe { *next = listed.iter().skip_while(|set| set.id != id).nth(1).map_or(0, |set| set.id) };
}

type Out = *mut u32;

unsafe extern "system" fn set_info(id: u32, room: u32, name: *mut u8, size: Out, count: Out, instances: Out, _: Out) {
    unsafe {
        write_text(set(id).name, room as usize, name);
        *size = REPORT_BYTES;
        *count = set(id).counters.len() as u32;
        *instances = INSTANCES as u32;
    }
}

unsafe extern "system" fn counter_info(
    id: u32,
    counter: u32,
    name_room: u32,
    name: *mut u8,
    about_room: u32,
    about: *mut u8,
    offset: Out,
    _size: Out,
    kind: Out,
    data_type: Out,
    _most: *mut u64,
) {
    if require((1..=set(id).counters.len() as u32).contains(&counter), "counters are numbered from 1") {
        let offered = &set(id).counters[counter as usize - 1];
        unsafe {
            write_text(offered.name, name_room as usize, name);
            write_text(offered.description, about_room as usize, about);
            *offset = 8 * (counter - 1);
            *kind = offered.kind;
            *data_type = offered.data_type;
        }
    }
}

unsafe extern "system" fn create(set: u32, handle: Out) {
    DRIVER.with_borrow_mut(|driver| {
        if driver.queries.len() == INSTANCES {
            return fail(glow::OUT_OF_MEMORY);
        }
        driver.last_handle += 1;
        driver.queries.insert(driver.last_handle, Query { set, phase: Phase::New });
        unsafe { *handle = driver.last_handle };
    });
}

extern "system" fn delete(handle: u32) {
    require(DRIVER.with_borrow_mut(|driver| driver.queries.remove(&handle)).is_some(), "only a query can be deleted");
}

extern "system" fn begin(handle: u32) {
    DRIVER.with_borrow_mut(|driver| {
        let set = driver.queries[&handle].set;
        require(driver.queries.values().all(|query| query.set == set), "the counter unit has one set at a time");
        require(driver.queries[&handle].phase == Phase::New, "a query begins once");
        if driver.is_held_elsewhere {
            return fail(glow::INVALID_OPERATION);
        }
        driver.queries.insert(handle, Query { set, phase: Phase::Active { since: WORK.get() } });
    });
}

extern "system" fn end(handle: u32) {
    DRIVER.with_borrow_mut(|driver| match driver.queries[&handle] {
        Query { set, phase: Phase::Active { since } } => {
            driver.queries.insert(handle, Query { set, phase: Phase::Ended { work: WORK.get() - since } });
        }
        _ => _ = require(false, "only an active query can end"),
    });
}

/// Results are always late, so only a call that waits gets one.
unsafe extern "system" fn data(handle: u32, flags: u32, room: i32, to: *mut u8, written: Out) {
    let query = DRIVER.with_borrow(|driver| driver.queries.get(&handle).copied());
    let size = DRIVER.with_borrow(|driver| driver.report_bytes);
    require(matches!(query, Some(Query { phase: Phase::Ended { .. }, .. })), "only an ended query has data");
    if let Some(Query { set: id, phase: Phase::Ended { work } }) = query
        && require(room >= REPORT_BYTES as i32, "the whole report must fit")
        && flags == WAIT
    {
        let mut report = [[0xEE; 8]; 8];
        for (bytes, &Offered { data_type, rate, .. }) in report.iter_mut().zip(set(id).counters) {
            let value = rate * f64::from(work);
            match data_type {
                UINT64 => *bytes = (value as u64).to_ne_bytes(),
                DOUBLE => *bytes = value.to_ne_bytes(),
                FLOAT => bytes[..4].copy_from_slice(&(value as f32).to_ne_bytes()),
                _ => bytes[..4].copy_from_slice(&(value as u32).to_ne_bytes()),
            }
        }
        unsafe {
            to.copy_from(report.as_ptr().cast(), size);
            *written = size as u32;
        }
    }
}

fn open(edit: impl FnOnce(&mut Driver)) -> (Intel, EntryPoints) {
    DRIVER.set(Driver { sets: SETS.len(), report_bytes: REPORT_BYTES as usize, ..Driver::default() });
    DRIVER.with_borrow_mut(edit);
    let functions = [
        ("glGetFirstPerfQueryIdINTEL", first_set as _),
        ("glGetNextPerfQueryIdINTEL", next_set as _),
        ("glGetPerfQueryInfoINTEL", set_info as _),
        ("glGetPerfCounterInfoINTEL", counter_info as _),
        ("glCreatePerfQueryINTEL", create as _),
        ("glDeletePerfQueryINTEL", delete as _),
        ("glBeginPerfQueryINTEL", begin as _),
        ("glEndPerfQueryINTEL", end as _),
        ("glGetPerfQueryDataINTEL", data as _),
    ];
    let driver = fake::load("INTEL_performance_query", &functions);
    (Intel { advice: None, ..Intel::list(&driver) }, driver)
}

fn leaked() -> usize {
    DRIVER.with_borrow(|driver| driver.queries.len())
}

#[test]
fn each_counter_is_listed_once_with_its_unit_and_test_sets_are_not() {
    let listed: Vec<_> = open(|_| ()).0.counters().into_iter().map(|counter| (counter.key, counter.unit)).collect();
    let names = keys("intel", &["gpu_time_elapsed", "eu_active", "vs_threads", "overrun", "gti_read", "ipc"]);
    let units = [Unit::Seconds, Unit::Percent, Unit::Count, Unit::Count, Unit::Bytes, Unit::Count];
    assert_eq!(listed, names.into_iter().zip(units).collect::<Vec<_>>());
}

#[test]
fn a_counter_that_several_sets_hold_adds_no_pass() {
    let passes = |names| open(|_| ()).0.passes(&keys("intel", names)).len();
    assert_eq!([passes(&["gpu_time_elapsed", "ipc"]), passes(&["eu_active", "gpu_time_elapsed", "ipc"])], [1, 2]);
}

#[test]
fn every_type_is_decoded_for_more_spans_than_there_can_be_queries() {
    let (intel, driver) = open(|_| ());
    let all: Vec<_> = intel.counters().into_iter().map(|counter| counter.key).collect();
    let expected =
        [[5e-7, 0.0, 2e-6], [30.0, 0.0, 100.0], [3.0, 0.0, 12.0], [1.0, 0.0, 1.0], [5e9, 0.0, 2e10], [0.25, 0.0, 1.0]];
    assert_eq!(measure(&intel, &driver, &all, &[1, 0, 4]), expected.map(|values| values.map(Ok)));
    assert_eq!(leaked(), 0);
}

#[test]
fn a_counter_unit_that_another_program_holds_gives_a_reason() {
    let (intel, driver) = open(|driver| driver.is_held_elsewhere = true);
    let values = measure(&intel, &driver, &keys("intel", &["ipc"]), &[1]);
    assert!(values[0][0].unwrap_err().contains("another program may hold them"));
    assert_eq!(leaked(), 0);
}

#[test]
fn a_short_report_costs_only_what_it_lacks() {
    let (intel, driver) = open(|driver| driver.report_bytes = 18);
    let values = measure(&intel, &driver, &keys("intel", &["eu_active", "vs_threads"]), &[2]);
    assert_eq!(values, [[Ok(60.0)], [Err("the driver's report lacks it")]]);
}

#[test]
fn a_cancelled_pass_leaves_no_query_to_block_the_next_set() {
    let (intel, driver) = open(|_| ());
    let mut meter = intel.meter(&driver, &keys("intel", &["ipc"])).unwrap();
    meter.begin().map(|query| meter.end(query)).unwrap();
    drop(meter);
    assert_eq!(measure(&intel, &driver, &keys("intel", &["vs_threads"]), &[1]), [[Ok(3.0)]]);
}

#[test]
fn missing_sets_are_explained() {
    let reason = |intel: Intel| intel.counters().pop().unwrap().unavailable.unwrap();
    assert_eq!(reason(Intel::list(&fake::load("", &[]))), "the driver lacks GL_INTEL_performance_query");
    assert_eq!(reason(open(|driver| driver.sets = 0).0), "the driver lists no metric sets");
    assert_eq!(reason(Intel { advice: Some("sysctl".into()), ..open(|driver| driver.sets = 1).0 }), "sysctl");
}
