//! What needs no GPU, against NVIDIA's own library. `cargo xtask test` installs it.

use std::{ffi::CStr, sync::Mutex};

use rdc_protocol::counters::Unit;

use super::{
    chip::Chip,
    library::Library,
    passes::{Config, find_all, pack},
};

fn with_chip(name: &CStr, test: impl FnOnce(&Chip)) {
    /// The library does not say that threads can share it.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    test(&Chip::new(Library::get().unwrap(), name).unwrap());
}

fn keys_in(chip: &Chip, category: &str) -> Vec<String> {
    let counters = chip.metrics.iter().map(|metric| &metric.counter);
    counters.filter(|counter| counter.category == category).map(|counter| counter.key.clone()).collect()
}

#[test]
fn every_metric_has_its_description_and_unit() {
    with_chip(c"GH100", |chip| {
        let counter = |key: &str| chip.find(key).unwrap().counter.clone();
        assert!(keys_in(chip, "nvidia_all").len() > 611 + 63);
        assert_eq!(counter("nvidia.dram__bytes_write.sum").unit, Unit::Bytes);
        assert!(counter("nvidia.dram__bytes_write.sum").description.contains("bytes written"));
        assert_eq!(counter("nvidia.sm__cycles_active.sum").unit, Unit::Cycles);
        assert_eq!(counter("nvidia.gpu__time_duration.sum").unit, Unit::Seconds);
        assert_eq!(counter("nvidia.l1tex__t_sector_hit_rate.pct").unit, Unit::Percent);
        assert!(counter("nvidia.sm__inst_executed.sum").description.ends_with("(instructions)"));
    });
}

#[test]
fn each_generation_has_a_default_set_that_takes_few_passes() {
    for (name, has_graphics_units) in
        [(c"TU102", true), (c"GA102", true), (c"GH100", false), (c"AD102", true), (c"GB202", true)]
    {
        with_chip(name, |chip| {
            let keys = keys_in(chip, "nvidia");
            let has = |key: &str| keys.contains(&format!("nvidia.{key}"));
            for key in ["sm_throughput", "memory_throughput", "occupancy", "l1_hit_rate", "bytes_read", "bytes_written"]
            {
                assert!(has(key), "{name:?} lacks {key}");
            }
            assert_eq!(has("colour_throughput"), has_graphics_units, "{name:?}");
            let passes = pack(chip, &keys).unwrap();
            assert!(passes.len() <= 4, "{name:?}: {passes:?}");
            assert_eq!(passes.concat().len(), keys.len());
            for pass in &passes {
                let config = Config::of(chip, &find_all(chip, pass).unwrap()).unwrap().unwrap();
                assert!(config.image().unwrap().size > 0 && config.prefix().unwrap().size > 0);
            }
        });
    }
}

#[test]
fn a_metric_that_no_pass_holds_is_set_apart() {
    with_chip(c"GH100", |chip| {
        let keys =
            ["sm__throughput.avg.pct_of_peak_sustained_elapsed", "dram__bytes_write.sum", "gr__cycles_active.sum"];
        let keys = keys.map(|name| format!("nvidia.{name}"));
        let passes = pack(chip, &keys).unwrap();
        assert_eq!(passes, [&keys[1..], &keys[..1]]);
        assert!(Config::of(chip, &find_all(chip, &passes[1]).unwrap()).unwrap().is_none());
    });
}
