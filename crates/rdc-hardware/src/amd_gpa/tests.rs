use std::{cell::Cell, mem::offset_of, ptr};

use rdc_protocol::counters::{
    Unit,
    Value::{Float, Integer},
};
use rdc_replay::{Edge, Fault};

use super::{
    fake::{self, Fake},
    *,
};

thread_local!(static WORK: Cell<u32> = const { Cell::new(0) });

fn open() -> GpuPerfApi {
    Fake::counting(|| WORK.get()).open(Api::Gl)
}

fn keys(names: &[&str]) -> Vec<String> {
    names.iter().map(|name| format!("amd_gpa.{name}")).collect()
}

/// A frame of two spans, with one and four units of work.
fn run_frame(pass: &mut Pass) -> Result<()> {
    unsafe { pass.begin(ptr::null_mut()) }?;
    for (span, work) in [1, 4].into_iter().enumerate() {
        WORK.set(WORK.get() + 1000);
        pass.edge(span, Edge::Start)?;
        WORK.set(WORK.get() + work);
        pass.edge(span, Edge::End)?;
    }
    pass.end()
}

fn reason(gpa: &GpuPerfApi) -> String {
    let [Counter { key, unavailable: Some(reason), .. }] = &gpa.counters()[..] else { panic!("it is available") };
    assert_eq!(key, "amd_gpa.*");
    reason.clone()
}

/// The offsets are those that a C++ compiler gives for version 4.3's header.
#[test]
#[cfg(target_pointer_width = "64")]
fn the_table_has_the_layout_of_the_header() {
    let offsets = [
        offset_of!(Table, register_log),
        offset_of!(Table, open_context),
        offset_of!(Table, counter_count),
        offset_of!(Table, counter_description),
        offset_of!(Table, create_session),
        offset_of!(Table, abort_session),
        offset_of!(Table, enable_counter),
        offset_of!(Table, pass_count),
        offset_of!(Table, begin_command_list),
        offset_of!(Table, sample_result),
        size_of::<Table>(),
    ];
    assert_eq!(offsets, [16, 40, 88, 120, 176, 216, 344, 392, 424, 504, 584]);
}

#[test]
fn every_pass_runs_and_values_arrive_in_our_units() {
    let gpa = open();
    let units: Vec<_> = gpa.counters().iter().map(|counter| counter.unit).collect();
    assert_eq!(units, [Unit::Seconds, Unit::Percent, Unit::Count, Unit::Bytes, Unit::Seconds]);
    let keys = keys(&["stall", "fetchsize", "waves", "psbusy", "gputime"]);
    let group = gpa.group(&[&keys[..], &["amd.sq_waves".into()]].concat()).unwrap();
    assert_eq!(group, Some(CounterGroup { keys: keys.clone(), passes: 3 }));

    let values: Vec<_> = gpa.measure(&keys, &mut run_frame).unwrap().into_iter().map(|it| it.value.unwrap()).collect();
    assert_eq!(values[..5], [Float(0.25), Integer(2048), Integer(1), Float(30.0), Float(5e-7)]);
    assert_eq!(values[5..], [Float(1.0), Integer(8192), Integer(4), Float(100.0), Float(2e-6)]);
    drop(gpa);
    assert_eq!(fake::with(|fake| (fake.open_objects, fake.has_fixed_clocks)), (0, false));
}

#[test]
fn a_cancelled_measurement_does_not_block_the_next() {
    let gpa = open();
    let keys = keys(&["waves"]);
    assert_eq!(gpa.measure(&keys, &mut |_| Err(Fault::cancelled())), Err(Fault::cancelled()));
    assert_eq!(gpa.measure(&keys, &mut run_frame).unwrap().len(), 2);
}

#[test]
fn each_obstacle_is_named() {
    let on = |vendor, driver| reason(&unsafe { GpuPerfApi::open(vendor, driver, Api::Gl) });
    assert_eq!(on(Vendor::Nvidia, "NVIDIA 580.65"), "the GPU is not AMD's");
    assert!(on(Vendor::Amd, "radv Mesa 25.1.3").contains("not with Mesa's"));
    let missing = Table::load("Absent").err().unwrap().to_string();
    assert!(missing.contains("cannot be loaded") && missing.ends_with("RDSCOPE_GPA"), "{missing}");

    let mut old = Fake::default();
    old.is_too_old = true;
    assert!(reason(&old.open(Api::Gl)).contains("needs GPUPerfAPI 4.3"));
    let mut refusing = Fake::default();
    refusing.refusal = Some((library::HARDWARE_NOT_SUPPORTED, c"Device not supported."));
    assert!(reason(&refusing.open(Api::Gl)).ends_with("needs RDNA or later: Device not supported."));
}
