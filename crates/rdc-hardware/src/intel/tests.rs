use std::{fs, time::Duration};

use rdc_protocol::counters::Unit;
use rdc_replay::{
    Result,
    counters::sampled::{Meaning, Sampler, Samples},
};

use super::{
    Intel,
    clocks::{Clocks, restore},
    fake::{self, STATE},
    interface::{ACCESS_DENIED, GROUP_LOCKED},
    library::Gpu,
};

fn choose(device_id: Option<u32>, address: Option<&str>) -> Result<Gpu> {
    unsafe { Gpu::choose(fake::open, device_id, address) }
}

fn gpu() -> Gpu {
    choose(Some(0x56a0), None).unwrap()
}

fn keys(names: &[&str]) -> Vec<String> {
    names.iter().map(|name| format!("intel_md.{name}")).collect()
}

#[test]
fn the_adapter_is_that_of_the_replaying_gpu() {
    assert_eq!(gpu().address, "0000:03:00.0");
    assert_eq!(choose(None, Some("0000:00:00.0")).unwrap().address, "0000:00:00.0");
    let refusal = |id, address| choose(id, address).err().unwrap().to_string();
    assert!(refusal(None, None).ends_with("0000:00:00.0 or 0000:03:00.0"));
    assert!(refusal(Some(0x56a0), Some("0000:00:00.0")).ends_with(": 0000:03:00.0"));
    assert!(refusal(Some(1), None).contains("does not list this GPU"));
    for (status, reason) in [(ACCESS_DENIED, "denies this user"), (GROUP_LOCKED, "another profiler")] {
        STATE.with_borrow_mut(|state| state.stream_status = status);
        assert!(Intel::new(gpu()).err().unwrap().to_string().contains(reason));
    }
}

#[test]
fn sets_that_stream_become_counters_and_passes() {
    let intel = Intel::new(gpu()).unwrap();
    let counters = intel.counters();
    let (default, others) = counters.split_at(5);
    assert!(default.iter().all(|counter| counter.category == "intel_md"));
    let units: Vec<_> = default.iter().map(|counter| counter.unit).collect();
    assert_eq!(units, [Unit::Seconds, Unit::Cycles, Unit::Count, Unit::Percent, Unit::Bytes]);
    assert_eq!(default[2].description, "It counts (MHz). Unverified on hardware");
    assert_eq!(others.len(), 1 + 5);
    assert_eq!(intel.meaning("intel_md.gpu_busy"), Meaning::Busy);

    let asked = keys(&["gpu_time", "slm_bytes_read", "gti_read_throughput", "oam0_gpu_time"]);
    let passes = [keys(&["gpu_time", "gti_read_throughput"]), keys(&["slm_bytes_read"]), keys(&["oam0_gpu_time"])];
    assert_eq!(intel.passes(&asked).unwrap(), passes);
    for pass in passes {
        intel.start(&pass, intel.shortest_interval(), 100).unwrap();
    }
    assert!(!STATE.with_borrow(|state| state.is_streaming));
}

/// It waits, so that all of them lie in the past.
fn sample(steps: Vec<[u64; 4]>, names: &[&str], check: impl FnOnce(&mut dyn Samples)) {
    let intel = Intel::new(gpu()).unwrap();
    let mut sampling = intel.start(&keys(names), Duration::from_micros(600), 100).unwrap().unwrap();
    STATE.with_borrow_mut(|state| state.steps = steps);
    std::thread::sleep(Duration::from_millis(30));
    check(&mut *sampling.finish().unwrap());
}

#[test]
fn totals_add_up_and_a_percentage_is_weighted_by_cycles() {
    // An idle 300 MHz, then a busy 1200 MHz. The count of bytes wraps five times, and the clock once.
    let steps = [vec![[500_000, 150_000, 0, 0]; 2 + 20], vec![[500_000, 600_000, 600_000, 1 << 30]; 20]].concat();
    sample(steps, &["gpu_busy", "gti_read_throughput", "avg_gpu_core_frequency_mhz", "gpu_time"], |samples| {
        assert_eq!(samples.periods().len(), 40);
        assert_eq!(samples.periods()[39], [20_500_000, 21_000_000]);
        assert_eq!(samples.values(0..40).unwrap(), [80.0, 20.0 * f64::from(1 << 30), 750.0, 0.02].map(Ok));
        assert_eq!(samples.values(19..21).unwrap(), [80.0, f64::from(1 << 30), 750.0, 0.001].map(Ok));
        assert!(!samples.is_overrun());
    });
}

#[test]
fn lost_reports_leave_a_gap() {
    let mut steps = vec![[400_000, 1000, 0, 10]; 6];
    steps[3] = [4_000_000, 10_000, 0, 100];
    sample(steps, &["gti_read_throughput"], |samples| {
        assert_eq!(samples.periods(), [[800_000, 1_200_000], [5_200_000, 5_600_000], [5_600_000, 6_000_000]]);
        assert_eq!(samples.values(0..3).unwrap(), [Ok(30.0)]);
        assert!(samples.is_overrun());
    });
}

#[test]
fn clocks_go_back_to_the_users_own_limits() {
    let i915 = ["drm/card1/gt_min_freq_mhz", "drm/card1/gt_max_freq_mhz", "drm/card1/gt_boost_freq_mhz"];
    let xe = ["tile0/gt0/freq0/min_freq", "tile0/gt0/freq0/max_freq"];
    for (names, before, held) in [(&i915[..], &[350, 1100, 900][..], 1100), (&xe, &[400, 1500], 1300)] {
        let devices = tempfile::tempdir().unwrap();
        let limits: Vec<_> = names.iter().map(|name| devices.path().join("0000:03:00.0").join(name)).collect();
        fs::create_dir_all(limits[0].parent().unwrap()).unwrap();
        limits.iter().zip(before).for_each(|(path, value)| fs::write(path, format!("{value}\n")).unwrap());
        STATE.with_borrow_mut(|state| state.limits.clone_from(&limits));
        let now = || {
            Vec::from_iter(limits.iter().map(|path| fs::read_to_string(path).unwrap().trim().parse::<u32>().unwrap()))
        };

        let clocks = Clocks::save_in(gpu(), devices.path()).unwrap();
        assert_eq!(now(), before);
        assert_eq!(clocks.hold().unwrap(), held);
        assert_eq!(now(), vec![held; limits.len()]);
        assert!(Clocks::save_in(gpu(), devices.path()).err().unwrap().to_string().contains("another rdscope"));
        restore(&clocks.saved).unwrap();
        assert_eq!(now(), before);

        devices.close().unwrap();
        assert!(restore(&clocks.saved).unwrap_err().to_string().contains(&format!("Write {} to", before[0])));
    }
}
