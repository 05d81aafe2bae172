//! Vulkan replay. The events and values are those of `tests/scenes/README.md`.

mod features;
mod lies;
mod pointers;
#[cfg(target_os = "linux")]
mod swiftshader;

use std::process::Command;

use tempfile::TempDir;

use crate::{
    edited::Edited,
    replaying::*,
    support::{Ran, fixture, rdscope},
};

const SCENES: [&str; 15] = [
    "vk-blocks",
    "vk-changes",
    "vk-compute",
    "vk-features",
    "vk-heavy",
    "vk-indirect",
    "vk-lifetimes",
    "vk-offsets",
    "vk-passes",
    "vk-quads",
    "vk-queries",
    "vk-queues",
    "vk-secondaries",
    "vk-shapes",
    "vk-steps",
];

#[test]
fn each_draw_adds_its_own_pixels() {
    let [cleared, plain, textured, presented] = pictures("vk-quads", [9, 18, 26, 41], &[]);
    assert_eq!(
        [&cleared, &plain, &textured, &presented].map(|picture| 4096 - area(picture, BACKGROUND)),
        [0, 256, 640, 832]
    );
    assert_eq!(
        [plain.rgb(8, 8), textured.rgb(32, 8), textured.rgb(55, 23), presented.rgb(40, 47)],
        [RED, [0, 204, 0], [204; 3], CYAN]
    );
}

#[test]
fn a_depth_target_a_mip_and_a_buffer_are_right_in_the_middle_of_a_pass_from_either_side() {
    let places = [4, 12, 24, 40];
    let expected = [
        (27, [0.75, 0.75, 0.75, 1.0], [RED, RED, RED, GREEN], 1124),
        (35, [0.5, 0.5, 0.75, 1.0], [BLUE, BLUE, RED, GREEN], 1380),
        (43, [0.25, 0.5, 0.75, 1.0], [YELLOW, BLUE, RED, GREEN], 1444),
        (51, [0.25, 0.5, 0.75, 0.875], [YELLOW, BLUE, RED, WHITE], 2724),
    ];
    for order in [[0, 1, 2, 3], [3, 2, 1, 0], [1, 3, 0, 2]] {
        let expected = order.map(|at| expected[at]);
        let events = expected.map(|step| step.0);
        let depths =
            words("vk-steps", events, "Depth", &[]).map(|depths| places.map(|at| f32::from_bits(depths[65 * at])));
        assert_eq!(depths, expected.map(|step| step.1));
        assert_eq!(diagonal("vk-steps", events, "Mips", &["--mip", "1"], places), expected.map(|step| step.2));
        assert_eq!(words("vk-steps", events, "Counter", &[]), expected.map(|step| [step.3, 100]));
    }
}

#[test]
fn going_back_restores_what_the_frame_overwrote() {
    assert_eq!(words("vk-steps", [68, 7, 57, 10], "Counter", &[]), [[7, 100], [100, 0], [7, 100], [100, 100]]);
    let [last, first] = pictures("vk-steps", [63, 16], &[]);
    assert_eq!([last.rgb(32, 32), first.rgb(0, 0)], [YELLOW, GREEN]);
}

#[test]
fn every_event_has_the_same_picture_forwards_and_backwards() {
    SCENES.into_iter().for_each(assert_same_forwards_and_backwards);
}

#[test]
fn replay_stops_inside_secondaries_and_measures_each_submission() {
    let [second, first, twice, once] = pictures("vk-secondaries", [23, 18, 57, 44], &[]);
    assert_eq!(
        [&first, &second].map(|picture| [RED, GREEN, BLUE].map(|colour| area(picture, colour))),
        [[256, 0, 0], [256, 128, 0]]
    );
    assert_eq!([once.rgb(0, 32), twice.rgb(0, 32)], [[96, 32, 64], [160, 32, 64]]);
    assert_eq!(
        counts("vk-secondaries", "samples_passed"),
        [(18, 256), (23, 128), (31, 64), (44, 512), (57, 512), (69, 32)]
    );
}

#[test]
fn replay_stops_among_draws_that_the_gpu_counted() {
    let drawn = pictures("vk-indirect", [86, 84, 85], &[]).map(|picture| area(&picture, CYAN));
    assert_eq!(drawn, [128, 16, 80]);
    assert_eq!(events("vk-indirect").last(), Some(&93));
    let samples = counts("vk-indirect", "samples_passed");
    assert_eq!(samples[..5], [(19, 0), (25, 128), (32, 16), (33, 64), (34, 48)]);
    assert_eq!(samples[samples.len() - 3..], [(84, 16), (85, 64), (86, 48)]);
}

#[test]
fn dispatches_write_buffers_and_images() {
    let [twice, once, before] = words("vk-compute", [17, 13, 1], "Values", &[]);
    assert_eq!([before, once, twice].map(|values| [values[3], values[9]]), [[3, 9], [9, 81], [81, 81]]);
    assert_eq!(pictures("vk-compute", [32], &[])[0].rgb(5, 9), [20, 36, 0]);
    assert_eq!(counts("vk-compute", "cs_invocations"), [(13, 16), (17, 8), (23, 4096), (32, 0)]);
}

#[test]
fn waits_and_mapped_writes_keep_their_place_between_submissions() {
    let tints = words("vk-queues", [37, 22, 1], "Tint", &[]).map(|tint| [0, 1, 2].map(|at| f32::from_bits(tint[at])));
    assert_eq!(tints, [[0.0, 0.0, 1.0], [0.0, 1.0, 0.0], [1.0, 0.0, 0.0]]);
    let [picture] = pictures("vk-queues", [37], &[]);
    assert_eq!([GREEN, BLUE].map(|colour| area(&picture, colour)), [1024, 256]);
}

#[test]
fn a_stop_runs_no_later_clear_or_resolve() {
    assert_eq!(diagonal("vk-passes", [14, 20], "First", &[], [0, 40]), [[RED, BLUE]; 2]);
    assert_eq!(diagonal("vk-passes", [20, 14, 15], "Second", &[], [40]), [[BLUE], [GREEN], [BLUE]]);
    assert_eq!(diagonal("vk-passes", [30, 31], "Resolved", &[], [0]).map(|[texel]| texel == RED), [false, true]);
}

#[test]
fn each_sample_and_each_view_can_be_read() {
    assert_eq!(
        diagonal("vk-passes", [30, 6], "Samples", &["--sample", "1"], [0, 40]),
        [[RED, YELLOW], [YELLOW, YELLOW]]
    );
    assert_eq!(diagonal("vk-passes", [30, 6], "Samples", &["--sample", "2"], [0, 40]), [[RED, GREEN], [GREEN, GREEN]]);
    assert_eq!(diagonal("vk-passes", [35, 45], "Views", &["--layer", "1"], [0]), [[GREEN], [RED]]);
    assert_eq!(
        counts("vk-passes", "samples_passed"),
        [(14, 256), (20, 64), (30, 1024), (40, 512), (45, 128), (55, 256)]
    );
}

#[test]
fn the_programs_own_queries_still_decide_its_draws_while_we_count() {
    assert_eq!(words("vk-queries", [17, 54, 26], "Results", &[]), [[0, 1], [64, 0], [0, 1]]);
    let [picture] = pictures("vk-queries", [54], &[]);
    assert_eq!([picture.rgb(0, 32), picture.rgb(32, 32)], [BLUE, BACKGROUND]);
    assert_eq!(counts("vk-queries", "samples_passed"), [(17, 64), (26, 0), (39, 128), (48, 0)]);
}

/// The validation layer checks the layouts themselves, as it does for every scene.
#[test]
fn images_that_the_capture_has_no_layouts_for_keep_their_contents() {
    let [picture] = pictures("vk-lifetimes", [23], &[]);
    assert_eq!([RED, GREEN].map(|colour| area(&picture, colour)), [256, 1024]);
}

pub fn with_validation(command: &mut Command) -> &mut Command {
    let checks = "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT:\
        VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT";
    command.env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation").env("VK_LAYER_ENABLES", checks)
}

/// Gives what the layer reported.
fn validate(mut command: Command) -> String {
    let lines = Ran::of(with_validation(&mut command)).expect(0).stderr;
    lines.lines().filter(|line| line.contains("Validation Error")).collect()
}

#[test]
fn the_validation_layer_finds_nothing() {
    for scene in SCENES {
        let (path, out, mut events) = (fixture(scene), TempDir::new().unwrap(), events(scene));
        events.extend(events.clone().into_iter().rev().step_by(7));
        assert_eq!(validate(replay(&path, &events, &["--raw"], &out)), "", "{scene}");
        assert_eq!(validate(rdscope(&["counters", &path, "--repeats", "2"])), "", "{scene}");
        assert_eq!(validate(rdscope(&["counters", &path, "--loop", "--frames", "4"])), "", "{scene}");
    }
}

#[test]
fn the_validation_layer_finds_a_race_in_the_capture() {
    let racy = Edited::new("vk-shapes")
        .set("vkCmdPipelineBarrier", 2, "srcStageMask", 1)
        .set("vkCmdPipelineBarrier", 2, "srcAccessMask", 0)
        .save();
    assert!(
        validate(rdscope(&["counters", racy.to_str().unwrap(), "--repeats", "1"]))
            .contains("SYNC-HAZARD-WRITE-AFTER-WRITE")
    );
}
