//! `VK_KHR_performance_query`, on `vk-steps`.

use ash::vk::{
    self, PerformanceCounterScopeKHR as Scope, PerformanceCounterStorageKHR as Storage,
    PerformanceCounterUnitKHR as Unit,
};
use rdc_hardware::{Api, amd_gpa};
use rdc_protocol::{
    Subresource,
    counters::{
        self,
        Value::{Float, Integer},
    },
};
use rdc_replay::{Measure, Span};

use super::{
    Scene,
    counter_unit::{Command, Counter, CounterUnit},
    driver::{self, Failure, Fake},
    event,
};
use crate::measure::stamps;

/// A draw, a pass of four draws, and the frame, which has six.
const DRAW: Span = event(16);
const PASS: Span = Span { first: 20, last: 54 };
const FRAME: Span = Span { first: 1, last: 68 };

fn unit() -> CounterUnit {
    let counter = |name, unit, scope, storage, weight, bank| Counter { name, unit, scope, storage, weight, bank };
    CounterUnit::new(vec![
        counter(c"Signed", Unit::GENERIC, Scope::COMMAND, Storage::INT32, -2.0, 0),
        counter(c"Long", Unit::GENERIC, Scope::COMMAND, Storage::INT64, -5e9, 0),
        counter(c"Bytes Read", Unit::BYTES, Scope::COMMAND, Storage::UINT32, 1e9, 1),
        counter(c"GPU Time", Unit::NANOSECONDS, Scope::COMMAND, Storage::UINT64, 5e9, 1),
        counter(c"Busy (%)", Unit::PERCENTAGE, Scope::COMMAND, Storage::FLOAT32, 30.0, 2),
        counter(c"Clocks", Unit::CYCLES, Scope::COMMAND, Storage::FLOAT64, 0.5, 2),
        counter(c"Clocks", Unit::CYCLES, Scope::COMMAND, Storage::FLOAT64, 0.5, 0),
        counter(c"Tiles", Unit::GENERIC, Scope::RENDER_PASS, Storage::UINT32, 10.0, 3),
        counter(c"Flushes", Unit::GENERIC, Scope::COMMAND_BUFFER, Storage::UINT32, 100.0, 4),
    ])
}

fn open(name: &str) -> Scene {
    Scene::open(name, Fake { counters: unit(), is_discrete: true, ..Fake::default() }).unwrap()
}

fn listed(scene: &mut Scene) -> Vec<counters::Counter> {
    scene.replay.counters().into_iter().filter(|counter| counter.category == "khr").collect()
}

#[test]
fn counters_are_listed_once_and_grouped_by_scope() {
    let mut scene = open("vk-steps");
    let listed = listed(&mut scene);
    let keys: Vec<_> = listed.iter().map(|counter| counter.key.clone()).collect();
    assert_eq!(keys.join(" ").replace("khr.", ""), "signed long bytes_read gpu_time busy clocks tiles flushes");
    let units: Vec<_> = listed[2..6].iter().map(|counter| counter.unit).collect();
    assert_eq!(
        units,
        [counters::Unit::Bytes, counters::Unit::Seconds, counters::Unit::Percent, counters::Unit::Cycles]
    );
    let groups = scene.replay.group(&[&keys[..], &["gpu_duration".into()]].concat()).unwrap();
    let sizes: Vec<_> = groups.iter().map(|group| (group.keys.len(), group.passes)).collect();
    assert_eq!(sizes, [(1, 1), (6, 3), (1, 1), (1, 1)]);
}

#[test]
fn every_pass_runs_and_every_type_is_decoded() {
    let mut scene = open("vk-steps");
    let keys = ["khr.signed", "khr.long", "khr.bytes_read", "khr.gpu_time", "khr.busy", "khr.clocks"];
    let expected = [
        [Integer(-2), Integer(-8)],
        [Integer(-5_000_000_000), Integer(-20_000_000_000)],
        [Integer(1_000_000_000), Integer(4_000_000_000)],
        [Float(5.0), Float(20.0)],
        [Float(30.0), Float(100.0)],
        [Float(0.5), Float(2.0)],
    ];
    for _ in 0..2 {
        assert_eq!(scene.measure(&keys, &[DRAW, PASS]).unwrap(), expected.map(|row| row.map(Ok)));
    }
    // The frame overwrites this, so it was restored after the last pass.
    assert_eq!(scene.texel(16, "Mips", Subresource { mip: 1, ..Default::default() }, [0, 0]), [0, 255, 0, 255]);
}

#[test]
fn a_counter_is_absent_where_its_scope_forbids_it() {
    let mut scene = open("vk-steps");
    let [passes, frames] =
        ["the hardware counts it only round whole passes", "the hardware counts it only round the whole frame"];
    assert_eq!(scene.measure(&["khr.tiles"], &[DRAW, PASS]).unwrap(), [[Err(passes), Ok(Integer(40))]]);
    assert_eq!(scene.measure(&["khr.flushes"], &[DRAW, PASS]).unwrap(), [[Err(frames), Err(frames)]]);
    assert_eq!(scene.measure(&["khr.flushes"], &[FRAME]).unwrap(), [[Ok(Integer(600))]]);
}

#[test]
fn a_query_neither_leaves_its_subpass_nor_runs_in_several_views() {
    let spans = [Span { first: 14, last: 20 }, event(30), event(40)];
    let values = open("vk-passes").measure(&["khr.signed"], &spans).unwrap().remove(0);
    assert_eq!(values.iter().map(|value| value.ok()).collect::<Vec<_>>(), [None, Some(Integer(-2)), None]);
}

#[test]
fn radv_gives_hit_ratios_as_percentages_and_fixes_the_clocks() {
    let ratio = Counter {
        name: c"L2 cache hit ratio",
        unit: Unit::BYTES,
        scope: Scope::COMMAND,
        storage: Storage::FLOAT64,
        weight: 87.5,
        bank: 0,
    };
    let fake =
        Fake { counters: CounterUnit::new(vec![ratio]), driver_id: Some(vk::DriverId::MESA_RADV), ..Fake::default() };
    let mut scene = Scene::open("vk-steps", fake).unwrap();
    assert_eq!(listed(&mut scene)[0].unit, counters::Unit::Percent);
    assert!(!scene.has_note("clocks"));
    assert_eq!(scene.measure(&["khr.l2_cache_hit_ratio"], &[DRAW]).unwrap(), [[Ok(Float(87.5))]]);
    assert!(scene.has_note("RADV fixes the GPU's clocks"));
}

#[test]
fn gpu_perf_api_samples_each_span_in_each_of_its_passes() {
    let mut scene = Scene::open("vk-steps", Fake::default()).unwrap();
    let draws = || driver::with(|fake| fake.seen.calls.iter().filter(|&&call| call == "vkCmdDraw").count() as u32);
    let gpu = super::open_bare_device(crate::driver::load().unwrap(), &[]).unwrap();
    let api = Api::Vulkan(stamps::handles(&gpu));
    scene.replay.gpa = amd_gpa::fake::Fake::counting(draws).open(api).into();

    let keys = ["amd_gpa.waves", "amd_gpa.fetchsize"];
    assert_eq!(scene.replay.group(&keys.map(String::from)).unwrap()[0].passes, 2);
    let expected = [[1, 4], [2048, 8192]].map(|row| row.map(|value| Ok(Integer(value))));
    assert_eq!(scene.measure(&keys, &[DRAW, PASS]).unwrap(), expected);
}

#[test]
fn a_lost_result_costs_only_its_own_span() {
    let mut scene = open("vk-steps");
    driver::with(|fake| fake.counters.lost_query = Some(0));
    assert_eq!(
        scene.measure(&["khr.signed"], &[DRAW, PASS]).unwrap(),
        [[Err("the driver gave no result"), Ok(Integer(-8))]]
    );
}

#[test]
fn a_failure_is_explained_and_gives_the_lock_back() {
    for (function, error, words) in [
        ("vkAcquireProfilingLockKHR", vk::Result::TIMEOUT, "could not be reserved (VK_TIMEOUT)"),
        ("vkCreateQueryPool", vk::Result::ERROR_OUT_OF_DEVICE_MEMORY, "too little memory"),
        ("vkGetQueryPoolResults", vk::Result::ERROR_DEVICE_LOST, "VK_ERROR_DEVICE_LOST"),
    ] {
        let mut scene = open("vk-steps");
        driver::with(|fake| fake.failure = Some(Failure { function, error }));
        let message = scene.measure(&["khr.signed"], &[DRAW]).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
        driver::with(|fake| fake.failure = None);
        assert_eq!(scene.measure(&["khr.signed"], &[DRAW]).unwrap(), [[Ok(Integer(-2))]]);
    }
}

#[test]
fn a_device_with_no_counters_says_why() {
    let refused = Some(Failure {
        function: "vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR",
        error: vk::Result::ERROR_INITIALIZATION_FAILED,
    });
    for (counters, failure, cause) in [
        (CounterUnit::default(), None, "does not offer"),
        (CounterUnit::new(Vec::new()), None, "lists no counters"),
        (unit(), refused, "VK_ERROR_INITIALIZATION_FAILED"),
    ] {
        let mut scene = Scene::open("vk-steps", Fake { counters, failure, ..Fake::default() }).unwrap();
        let reasons: Vec<_> = listed(&mut scene).into_iter().map(|counter| counter.unavailable.unwrap()).collect();
        assert!(matches!(&reasons[..], [reason] if reason.contains(cause) || reason.contains("sysctl")), "{reasons:?}");
    }
}

#[test]
fn the_fake_notices_broken_rules() {
    let mut unit = unit();
    let commands = vk::CommandBuffer::null();
    unit.is_enabled = true;
    unit.create_pool(&[0, 2], 1);
    unit.begin(commands);
    for command in [Command::Reset { first: 0, count: 1 }, Command::Begin(0), Command::End(0)] {
        unit.record(commands, command);
    }
    unit.submit(commands, 0);
    assert_eq!(unit.results(0, Default::default(), &mut [0; 2]), vk::Result::NOT_READY);
    unit.destroy_pool();
    assert_eq!(unit.finish().iter().map(|rule| &rule[..5]).collect::<Vec<_>>(), ["03223", "02863", "03231"]);
}
