//! Other memory, queues, clocks, formats and features than those of the device that made the capture.

use std::ops::ControlFlow;

use ash::vk::{self, Format, SampleCountFlags as Samples};
use rdc_protocol::{Aspect, Subresource, counters::Value};
use rdc_replay::{FaultKind, Measure, Replay, Span, quirks::Quirk};

use super::{
    Scene,
    driver::{self, Failure, Fake},
    event, open_bare_device,
};

const QUADS: [Span; 3] = [event(18), event(26), event(33)];

fn refusal(name: &str, fake: Fake) -> String {
    Scene::open(name, fake).err().expect("it was not refused").to_string()
}

#[test]
fn memory_and_queues_are_chosen_by_what_they_can_do() {
    let mut scene = Scene::open("vk-steps", Fake { is_discrete: true, ..Fake::default() }).unwrap();
    let mip = Subresource { mip: 1, ..Subresource::default() };
    assert_eq!([35, 16].map(|eid| scene.texel(eid, "Mips", mip, [0, 0])), [[0, 0, 255, 255], [0, 255, 0, 255]]);
    assert!(scene.notes.borrow().is_empty());
}

#[test]
fn times_survive_a_clock_that_wraps() {
    let mut scene = Scene::open("vk-quads", Fake { timestamp_bits: Some(32), ..Fake::default() }).unwrap();
    let values = scene.measure(&["gpu_start", "gpu_duration"], &QUADS).unwrap();
    let [starts, durations] =
        [0, 1].map(|key| values[key].iter().map(|value| value.unwrap().as_f64()).collect::<Vec<_>>());
    assert_eq!(durations, [1e-6; 3]);
    assert!(starts.windows(2).all(|pair| (pair[1] - pair[0] - 2e-6).abs() < 1e-9), "{starts:?}");
}

#[test]
fn times_follow_a_period_that_the_driver_refines() {
    let mut scene = Scene::open("vk-quads", Fake { timestamp_bits: Some(32), ..Fake::default() }).unwrap();
    driver::with(|fake| fake.timestamp_period = Some(40.0));
    assert_eq!(scene.measure(&["gpu_duration"], &QUADS[..1]).unwrap(), [[Ok(Value::Float(40e-6))]]);
}

#[test]
fn times_come_with_what_replay_adds_to_them() {
    let mut scene = Scene::open("vk-steps", Fake::default()).unwrap();
    let additions = ["enables robustBufferAccess", "wrote through mappings"];
    scene.measure(&["samples_passed"], &[event(16)]).unwrap();
    assert_eq!(additions.map(|words| scene.has_note(words)), [false; 2]);
    scene.measure(&["gpu_duration"], &[event(16)]).unwrap();
    assert_eq!(additions.map(|words| scene.has_note(words)), [true; 2]);
}

#[test]
fn a_counter_that_the_device_lacks_has_a_reason() {
    let edit_features =
        Some((|features| features.pipeline_statistics_query = 0) as fn(&mut vk::PhysicalDeviceFeatures));
    let mut scene =
        Scene::open("vk-quads", Fake { timestamp_bits: Some(0), edit_features, ..Fake::default() }).unwrap();
    let counters = scene.replay.counters();
    let reason = |key| counters.iter().find(|counter| counter.key == key).unwrap().unavailable.as_deref();
    assert_eq!(reason("gpu_duration"), Some("the device's queue has no timestamps"));
    assert_eq!(reason("vs_invocations"), Some("the device lacks the feature pipelineStatisticsQuery"));
    assert_eq!(scene.measure(&["samples_passed"], &QUADS).unwrap(), [[256, 384, 192].map(|n| Ok(Value::Integer(n)))]);
    assert!(scene.replay.run_live(&mut |_| ControlFlow::Break(())).unwrap_err().to_string().contains("no timestamps"));
}

#[test]
fn live_replay_keeps_frames_in_flight() {
    let mut scene = Scene::open("vk-steps", Fake { timestamp_bits: Some(32), ..Fake::default() }).unwrap();
    let mut times = Vec::new();
    let mut calls = Vec::new();
    let mut each_frame = |seconds| {
        times.push(seconds);
        calls.push(driver::with(|fake| std::mem::take(&mut fake.seen.calls)));
        if times.len() < 8 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    scene.replay.run_live(&mut each_frame).unwrap();
    assert_eq!(times, [1e-6; 8]);
    let stalls = |call: &&str| matches!(*call, "vkQueueWaitIdle" | "vkBeginCommandBuffer" | "vkAllocateMemory");
    assert!(!calls[1..].concat().iter().any(stalls), "{calls:?}");
    assert_eq!(scene.texel(16, "Mips", Subresource { mip: 1, ..Default::default() }, [0, 0]), [0, 255, 0, 255]);
}

#[test]
fn a_missing_depth_format_has_a_stand_in() {
    let mut scene =
        Scene::open("vk-shapes", Fake { lacking_formats: vec![Format::D32_SFLOAT_S8_UINT], ..Fake::default() })
            .unwrap();
    let [depth, stencil] = [Aspect::Depth, Aspect::Stencil]
        .map(|aspect| scene.texel(0, "../Depth", Subresource { aspect, ..Default::default() }, [4, 2]));
    assert_eq!((&depth[..3], &stencil[..]), (&[0, 0, 0x40][..], &[7][..]));
    assert!(scene.has_note("D24_UNORM_S8_UINT stands in"));
}

#[test]
fn a_missing_compressed_format_is_decoded() {
    let mut scene =
        Scene::open("vk-passes", Fake { lacking_formats: vec![Format::BC1_RGBA_UNORM_BLOCK], ..Fake::default() })
            .unwrap();
    scene.replay.run_to(55).unwrap();
    let window = scene.replay.targets().unwrap().colour[0];
    let bgra = scene.replay.read_texture(window).unwrap().bytes;
    assert_eq!([0, 15].map(|y| bgra.as_chunks().0[64 * y]), [[0, 0, 255, 255], [255, 0, 0, 255]]);
    assert!(scene.has_note("the device lacks VK_FORMAT_BC1_RGBA_UNORM_BLOCK"));
}

#[test]
fn a_missing_sample_count_becomes_the_nearest() {
    let mut scene =
        Scene::open("vk-passes", Fake { sample_counts: Some(Samples::TYPE_1 | Samples::TYPE_8), ..Fake::default() })
            .unwrap();
    let red =
        |sample| scene.texel(0, "Samples", Subresource { sample: Some(sample), ..Default::default() }, [40, 40])[0];
    assert_eq!([0, 1, 2, 3, 4].map(red), [0, 0, 255, 255, 0]);
    assert_eq!(scene.texel(31, "Resolved", Subresource::default(), [0, 0]), [255, 0, 0, 255]);
    assert!(scene.has_note("images of 4 samples have 8"));
}

#[test]
fn what_the_program_asked_for_counts_only_if_the_frame_uses_it() {
    let lacking = || Fake { lacking_extensions: vec![vk::EXT_CONDITIONAL_RENDERING_NAME], ..Fake::default() };
    assert!(Scene::open("vk-passes", lacking()).is_ok());
    let message = refusal("vk-queries", Fake { lacking_formats: vec![Format::R32G32_SFLOAT], ..lacking() });
    for need in
        ["vkCmdBeginConditionalRenderingEXT (event 34)", "vertex attributes of VK_FORMAT_R32G32_SFLOAT (event 13)"]
    {
        assert!(message.contains(need), "{message}");
    }
}

#[test]
fn what_the_frame_uses_and_the_device_lacks_is_refused_by_name() {
    let edit_features = Some((|features| features.depth_clamp = 0) as fn(&mut vk::PhysicalDeviceFeatures));
    let message = refusal("vk-features", Fake { edit_features, ..Fake::default() });
    assert!(message.contains("It needs: the feature depthClamp (event 10)"), "{message}");
    let lacking_extensions = vec![vk::EXT_GRAPHICS_PIPELINE_LIBRARY_NAME];
    let message = refusal("vk-settings", Fake { lacking_extensions, ..Fake::default() });
    assert!(message.contains("the extension VK_EXT_graphics_pipeline_library"), "{message}");
}

#[test]
fn a_refusal_comes_before_any_work() {
    let edit_features = Some((|features| features.multi_draw_indirect = 0) as fn(&mut vk::PhysicalDeviceFeatures));
    let failure = Some(Failure { function: "vkQueueSubmit", error: vk::Result::ERROR_UNKNOWN });
    let message = refusal("vk-indirect", Fake { edit_features, failure, ..Fake::default() });
    assert!(message.contains("It needs: the feature multiDrawIndirect"), "{message}");
}

#[test]
fn a_lost_device_and_a_full_one_end_in_a_message() {
    let full = Some(Failure { function: "vkAllocateMemory", error: vk::Result::ERROR_OUT_OF_DEVICE_MEMORY });
    assert_eq!(
        refusal("vk-quads", Fake { failure: full, ..Fake::default() }),
        "the device has too little memory for this capture"
    );
    let mut scene = Scene::open("vk-quads", Fake::default()).unwrap();
    driver::with(|fake| {
        fake.failure = Some(Failure { function: "vkQueueSubmit", error: vk::Result::ERROR_DEVICE_LOST })
    });
    let lost = scene.measure(&["gpu_duration"], &QUADS).unwrap_err();
    assert!(lost.to_string().contains("the GPU stopped"));
    assert_eq!(lost.kind(), FaultKind::Driver);
}

#[test]
fn only_lavapipe_is_taken_to_keep_a_stale_count_buffer() {
    for (driver_id, has_quirk) in [(vk::DriverId::MESA_LLVMPIPE, true), (vk::DriverId::GOOGLE_SWIFTSHADER, false)] {
        let (loader, _verdict) = Fake { driver_id: Some(driver_id), ..Fake::default() }.install();
        let gpu = open_bare_device(loader, &[]).unwrap();
        assert_eq!(gpu.quirks.has(Quirk::StaleCountBuffer), has_quirk, "{driver_id:?}");
    }
}

#[test]
fn only_what_is_needed_runs_again() {
    let mut scene = Scene::open("vk-steps", Fake::default()).unwrap();
    let mut draws_for = |eid| {
        scene.texel(eid, "Depth", Subresource::default(), [0, 0]);
        driver::with(|fake| std::mem::take(&mut fake.seen.calls)).iter().filter(|&&call| call == "vkCmdDraw").count()
    };
    assert_eq!([27, 35, 35, 51, 27].map(&mut draws_for), [2, 1, 0, 2, 2]);
}
