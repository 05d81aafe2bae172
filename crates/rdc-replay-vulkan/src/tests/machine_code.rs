//! `VK_KHR_pipeline_executable_properties`.

use rdc_core::state::Stage;
use rdc_protocol::{
    counters::Value::{Float, Integer},
    machine_code::StatisticValue::{Boolean, Number},
};
use rdc_replay::Measure;

use super::{
    Scene,
    compiler::{ASSEMBLY, Compiler},
    driver::Fake,
};

fn open(name: &str) -> Scene {
    Scene::open(name, Fake { compiler: Compiler { is_offered: true, is_enabled: false }, ..Fake::default() }).unwrap()
}

#[test]
fn statistics_and_code_come_from_a_copy_of_the_pipeline() {
    let mut scene = open("vk-quads");
    let executable = scene.replay.machine_code(18).unwrap().executables.remove(0);
    assert_eq!((executable.stages, executable.subgroup_size), (vec![Stage::Vertex, Stage::Geometry], Some(64)));
    let values: Vec<_> = executable.statistics.iter().map(|statistic| statistic.value).collect();
    assert_eq!(values, [Number(Integer(24)), Number(Integer(-3)), Number(Float(1.5)), Boolean(false)]);
    assert_eq!(executable.listings[0].text.as_deref(), ASSEMBLY.to_str().ok());
    assert_eq!(scene.measure(&["samples_passed"], &[super::event(18)]).unwrap(), [[Ok(Integer(256))]]);
}

#[test]
fn every_kind_of_pipeline_has_code() {
    for name in ["vk-compute", "vk-features", "vk-edits-dynamic"] {
        let mut scene = open(name);
        let last = rdc_core::frame::Frame::build(&scene.capture).last_eid();
        let outcomes: Vec<_> = (0..=last).map(|eid| scene.replay.machine_code(eid)).collect();
        assert!(outcomes.iter().any(Result::is_ok), "{name}");
        for fault in outcomes.into_iter().filter_map(Result::err).map(|fault| fault.to_string()) {
            assert!(fault.contains("is no draw") || fault.contains("shader objects"), "{name}: {fault}");
        }
    }
}

#[test]
fn a_driver_without_the_extension_says_so() {
    let fault = Scene::open("vk-quads", Fake::default()).unwrap().replay.machine_code(18).unwrap_err();
    assert!(fault.to_string().ends_with("lacks VK_KHR_pipeline_executable_properties"), "{fault}");
}
