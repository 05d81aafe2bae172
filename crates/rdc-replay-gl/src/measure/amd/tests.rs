//! Against a fake driver that holds us to the extension's rules. `fake` says what makes its functions sound.

use std::cell::RefCell;

use rdc_protocol::counters::Unit;

use super::{
    super::fake::{self, WORK, fail, keys, measure, require, write_text},
    *,
};

/// A counter of the fake's. Its ID is ten times its place in its group.
struct Offered {
    name: &'static str,
    data_type: u32,
    /// Its value for one unit of work.
    rate: f64,
}

struct Group {
    id: u32,
    name: &'static str,
    most_active: i32,
    counters: &'static [Offered],
}

const GROUPS: &[Group] = &[
    Group {
        id: 5,
        name: "SQ",
        most_active: 2,
        counters: &[
            Offered { name: "SQ_WAVES", data_type: glow::UNSIGNED_INT, rate: 3.0 },
            Offered { name: "SQ_CYCLES", data_type: UNSIGNED_INT64, rate: 5e9 },
            Offered { name: "SQ_IPC", data_type: glow::FLOAT, rate: 0.25 },
        ],
    },
    Group {
        id: 2,
        name: "TA",
        most_active: 1,
        counters: &[
            Offered { name: "Busy", data_type: PERCENTAGE, rate: 30.0 },
            Offered { name: "Novel", data_type: 0x1234, rate: 1.0 },
        ],
    },
    Group {
        id: 6,
        name: "SQ_PS",
        most_active: 2,
        counters: &[Offered { name: "SQ_PS_WAVES", data_type: glow::UNSIGNED_INT, rate: 2.0 }],
    },
    Group {
        id: 9,
        name: "Self Test",
        most_active: 1,
        counters: &[Offered { name: "Ones", data_type: glow::UNSIGNED_INT, rate: 1.0 }],
    },
    Group {
        id: 8,
        name: "Reserved",
        most_active: 0,
        counters: &[Offered { name: "Locked", data_type: glow::UNSIGNED_INT, rate: 1.0 }],
    },
];
const MOST_MONITORS: usize = 2;

struct Selected {
    group: u32,
    id: u32,
}

#[derive(Default)]
struct Monitor {
    selected: Vec<Selected>,
    since: Option<u32>,
    work: Option<u32>,
    polls: u32,
}

#[derive(Default)]
struct Driver {
    monitors: HashMap<u32, Monitor>,
    last_name: u32,
    /// How often a result is asked for in vain.
    lateness: u32,
    cannot_begin: bool,
    lost_words: usize,
    /// Like iris, it takes every counter from the group of the first.
    is_intel: bool,
}

thread_local!(static DRIVER: RefCell<Driver> = RefCell::default());

fn group(id: u32) -> &'static Group {
    GROUPS.iter().find(|group| group.id == id).unwrap()
}

fn offered(of: u32, id: u32) -> &'static Offered {
    &group(of).counters[id as usize / 10]
}

fn with_monitor<T>(name: u32, work: impl FnOnce(&mut Monitor) -> T) -> T {
    DRIVER.with_borrow_mut(|driver| work(driver.monitors.get_mut(&name).unwrap()))
}

/// # Safety
/// `to` has `room` IDs.
unsafe fn write_ids(ids: Vec<u32>, count: *mut i32, room: i32, to: *mut u32) {
    unsafe { *count = ids.len() as i32 };
    ids.into_iter().take(room as usize).enumerate().for_each(|(at, id)| unsafe { *to.add(at) = id });
}

unsafe extern "system" fn groups(count: *mut i32, room: i32, to: *mut u32) {
    unsafe { write_ids(GROUPS.iter().map(|group| group.id).collect(), count, room, to) };
}

unsafe extern "system" fn counters(of: u32, count: *mut i32, most_active: *mut i32, room: i32, to: *mut u32) {
    unsafe {
        *most_active = group(of).most_active;
        write_ids((0..).step_by(10).take(group(of).counters.len()).collect(), count, room, to);
    }
}

unsafe extern "system" fn group_name(of: u32, room: i32, _: *mut i32, to: *mut u8) {
    unsafe { write_text(group(of).name, room as usize, to) };
}

unsafe extern "system" fn counter_name(of: u32, id: u32, room: i32, _: *mut i32, to: *mut u8) {
    unsafe { write_text(offered(of, id).name, room as usize, to) };
}

unsafe extern "system" fn counter_info(of: u32, id: u32, name: u32, to: *mut u32) {
    if require(name == COUNTER_TYPE, "a range takes more than one word") {
        unsafe { *to = offered(of, id).data_type };
    }
}

unsafe extern "system" fn generate(_: i32, name: *mut u32) {
    DRIVER.with_borrow_mut(|driver| {
        if driver.monitors.len() == MOST_MONITORS {
            return fail(glow::OUT_OF_MEMORY);
        }
        driver.last_name += 1;
        driver.monitors.insert(driver.last_name, Monitor::default());
        unsafe { *name = driver.last_name };
    });
}

unsafe extern "system" fn delete(_: i32, name: *const u32) {
    let removed = DRIVER.with_borrow_mut(|driver| driver.monitors.remove(unsafe { &*name }));
    require(removed.is_some(), "only a monitor can be deleted");
}

unsafe extern "system" fn select(name: u32, _: bool, of: u32, _: i32, id: *const u32) {
    with_monitor(name, |monitor| {
        require(monitor.since.is_none(), "a selection discards the monitor's results");
        monitor.selected.push(Selected { group: of, id: unsafe { *id } });
        let active = monitor.selected.iter().filter(|selected| selected.group == of).count();
        require(active as i32 <= group(of).most_active, "a group limits its active counters");
    });
}

extern "system" fn begin(name: u32) {
    let is_active = |monitor: &Monitor| monitor.since.is_some() && monitor.work.is_none();
    require(!DRIVER.with_borrow(|driver| driver.monitors.values().any(is_active)), "monitors cannot nest");
    // radeonsi refuses this.
    let has_group = |id| with_monitor(name, |monitor| monitor.selected.iter().any(|selected| selected.group == id));
    let mixes_stages = has_group(5) && has_group(6);
    match mixes_stages || DRIVER.with_borrow(|driver| driver.cannot_begin) {
        true => fail(glow::INVALID_OPERATION),
        false => with_monitor(name, |monitor| monitor.since = Some(WORK.get())),
    }
}

extern "system" fn end(name: u32) {
    with_monitor(name, |monitor| {
        require(monitor.since.is_some() && monitor.work.is_none(), "only an active monitor can end");
        monitor.work = monitor.since.map(|since| WORK.get() - since);
    });
}

/// Its records come in the opposite order to the selection.
fn records(monitor: &Monitor, is_intel: bool) -> Vec<u32> {
    let record = |&Selected { group: of, id }: &Selected| {
        let data_type = offered(of, id).data_type;
        let rate = offered(if is_intel { monitor.selected[0].group } else { of }, id).rate;
        let value = rate * f64::from(monitor.work.unwrap_or(0));
        match data_type {
            UNSIGNED_INT64 => vec![of, id, value as u64 as u32, (value as u64 >> 32) as u32],
            glow::UNSIGNED_INT => vec![of, id, value as u32],
            _ => vec![of, id, (value as f32).to_bits()],
        }
    };
    monitor.selected.iter().rev().flat_map(record).collect()
}

unsafe extern "system" fn data(name: u32, what: u32, room: i32, to: *mut u32, written: *mut i32) {
    let lateness = DRIVER.with_borrow(|driver| driver.lateness);
    let lost_words = DRIVER.with_borrow(|driver| driver.lost_words);
    let is_intel = DRIVER.with_borrow(|driver| driver.is_intel);
    let mut words = with_monitor(name, |monitor| {
        monitor.polls += u32::from(what == RESULT_AVAILABLE);
        let is_ready = monitor.work.is_some() && monitor.polls > lateness;
        let records = records(monitor, is_intel);
        require(is_ready || what == RESULT_AVAILABLE, "a result is read once it is available");
        match what {
            RESULT_AVAILABLE => vec![is_ready.into()],
            RESULT_SIZE => vec![4 * records.len() as u32],
            _ => records[..records.len() - lost_words].to_vec(),
        }
    });
    words.truncate(room as usize / 4);
    unsafe {
        to.copy_from(words.as_ptr(), words.len());
        *written = 4 * words.len() as i32;
    }
}

fn open(state: Driver) -> (Amd, EntryPoints) {
    let vendor = if state.is_intel { Vendor::Intel } else { Vendor::Amd };
    DRIVER.set(state);
    let functions = [
        ("glGetPerfMonitorGroupsAMD", groups as _),
        ("glGetPerfMonitorCountersAMD", counters as _),
        ("glGetPerfMonitorGroupStringAMD", group_name as _),
        ("glGetPerfMonitorCounterStringAMD", counter_name as _),
        ("glGetPerfMonitorCounterInfoAMD", counter_info as _),
        ("glGenPerfMonitorsAMD", generate as _),
        ("glDeletePerfMonitorsAMD", delete as _),
        ("glSelectPerfMonitorCountersAMD", select as _),
        ("glBeginPerfMonitorAMD", begin as _),
        ("glEndPerfMonitorAMD", end as _),
        ("glGetPerfMonitorCounterDataAMD", data as _),
    ];
    let driver = fake::load("AMD_performance_monitor", &functions);
    (Amd::list(&driver, vendor), driver)
}

fn measured(state: Driver, names: &[&str], work: &[u32]) -> Vec<Vec<Outcome<f64>>> {
    let (amd, driver) = open(state);
    let values = measure(&amd, &driver, &keys("amd", names), work);
    assert_eq!(DRIVER.with_borrow(|driver| driver.monitors.len()), 0);
    values
}

const ALL: [&str; 4] = ["sq_waves", "sq_cycles", "sq_ipc", "ta_busy"];

#[test]
fn only_counters_that_can_be_measured_are_listed() {
    let listed: Vec<_> = open(Driver::default()).0.counters().into_iter().map(|it| (it.key, it.unit)).collect();
    let units = [Unit::Count, Unit::Count, Unit::Count, Unit::Percent, Unit::Count];
    assert_eq!(listed, keys("amd", &[&ALL[..], &["sq_ps_waves"]].concat()).into_iter().zip(units).collect::<Vec<_>>());
    let reason = |vendor| Amd::list(&fake::load("", &[]), vendor).counters().remove(0).unavailable.unwrap();
    assert_eq!(reason(Vendor::Other), "the driver lacks GL_AMD_performance_monitor");
    assert!(reason(Vendor::Amd).contains("GFX10.3"));
}

#[test]
fn the_fullest_group_sets_the_passes() {
    let passes = open(Driver::default()).0.passes(&keys("amd", &ALL));
    assert_eq!(passes, [keys("amd", &["sq_waves", "sq_cycles", "ta_busy"]), keys("amd", &["sq_ipc"])]);
}

#[test]
fn late_records_of_every_type_are_decoded_for_more_spans_than_there_can_be_monitors() {
    let expected = [[3.0, 0.0, 12.0], [5e9, 0.0, 2e10], [0.25, 0.0, 1.0], [30.0, 0.0, 100.0]];
    let values = measured(Driver { lateness: 3, ..Driver::default() }, &ALL, &[1, 0, 4]);
    assert_eq!(values, expected.map(|values| values.map(Ok)));
}

#[test]
fn each_failure_of_the_driver_gives_its_reason() {
    let pair = |state| measured(state, &ALL[..2], &[1]).concat();
    assert_eq!(pair(Driver { lateness: u32::MAX, ..Driver::default() }), [Err("the driver's result never came"); 2]);
    assert_eq!(pair(Driver { lost_words: 1, ..Driver::default() }), [Err("the driver's result lacks it"), Ok(5e9)]);
    let refusal = Err("the driver cannot start these counters together");
    assert_eq!(pair(Driver { cannot_begin: true, ..Driver::default() }), [refusal; 2]);
}

#[test]
fn shader_stages_are_counted_apart() {
    let names = ["sq_waves", "sq_ps_waves", "ta_busy"];
    let passes = open(Driver::default()).0.passes(&keys("amd", &names));
    assert_eq!(passes, [keys("amd", &["sq_waves", "ta_busy"]), keys("amd", &["sq_ps_waves"])]);
    assert_eq!(measured(Driver::default(), &names, &[1]).concat(), [Ok(3.0), Ok(2.0), Ok(30.0)]);
}

#[test]
fn on_intel_each_group_has_its_own_monitor() {
    let values = measured(Driver { is_intel: true, ..Driver::default() }, &["sq_waves", "ta_busy"], &[1]);
    assert_eq!(values.concat(), [Ok(3.0), Ok(30.0)]);
}
