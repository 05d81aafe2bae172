//! OpenGL and OpenGL ES replay. The events and values are those of `tests/scenes/README.md`.

use tempfile::TempDir;

use crate::{
    edited::Edited,
    replaying::*,
    support::{Picture, Ran, fixture, run},
};

const SCENES: [&str; 14] = [
    "gl-blocks",
    "gl-changes",
    "gl-compute",
    "gl-feedback",
    "gl-formats",
    "gl-heavy",
    "gl-multidraw",
    "gl-quads",
    "gl-shapes",
    "gl-steps",
    "gl-tessellation",
    "gl-trials",
    "gles-quads",
    "gles-trials",
];

#[test]
fn each_draw_adds_its_own_pixels() {
    for scene in ["gl-quads", "gles-quads"] {
        let [cleared, plain, textured, presented] = pictures(scene, [5, 13, 21, 33], &[]);
        let drawn = [&cleared, &plain, &textured, &presented].map(|picture| 4096 - area(picture, BACKGROUND));
        assert_eq!(drawn, [0, 256, 640, 832]);
        let colours = [plain.rgb(8, 8), textured.rgb(32, 8), textured.rgb(55, 23), presented.rgb(40, 47)];
        assert_eq!(colours, [RED, [0, 204, 0], [204; 3], CYAN]);
    }
}

#[test]
fn each_draw_runs_the_code_that_its_program_had_at_the_time_from_either_side() {
    // Each fills one cell. The frame links a program again between 37 and 41.
    const DRAWS: [u32; 9] = [10, 15, 20, 31, 37, 41, 50, 56, 64];
    for order in [[37, 41, 67, 64, 56, 50, 31, 20, 15, 10], [67, 41, 37, 10, 50, 15, 56, 20, 64, 31]] {
        let out = TempDir::new().unwrap();
        let report = Ran::of(&mut replay(&fixture("gl-programs"), &order, &[], &out)).expect(0).json();
        assert!(report["notes"].to_string().contains("lacks its earlier uniforms"), "{report}");
        for eid in order {
            let picture = Picture::read(&out.path().join(format!("{eid}.png")));
            let drawn = DRAWS.iter().filter(|&&draw| draw <= eid).count() as u32;
            for cell in 0..64 {
                let expected = if cell < drawn { GREEN } else { BACKGROUND };
                assert_eq!(picture.rgb(cell % 8 * 8 + 4, 59 - cell / 8 * 8), expected, "event {eid}, cell {cell}");
            }
            assert_eq!(area(&picture, GREEN), 64 * drawn as usize, "event {eid}");
        }
    }
}

#[test]
fn a_depth_target_a_mip_and_a_buffer_are_right_in_mid_frame_from_either_side() {
    let places = [4, 12, 24, 40];
    let expected = [
        (22, [0.75, 0.75, 0.75, 1.0], [RED, RED, RED, GREEN], 1124),
        (29, [0.5, 0.5, 0.75, 1.0], [BLUE, BLUE, RED, GREEN], 1380),
        (36, [0.25, 0.5, 0.75, 1.0], [YELLOW, BLUE, RED, GREEN], 1444),
        (43, [0.25, 0.5, 0.75, 0.875], [YELLOW, BLUE, RED, WHITE], 2724),
    ];
    for order in [[0, 1, 2, 3], [3, 2, 1, 0], [1, 3, 0, 2]] {
        let expected = order.map(|at| expected[at]);
        let events = expected.map(|step| step.0);
        // Raw rows go from the bottom up.
        let depths = words("gl-steps", events, "Depth", &[]);
        let depths = depths.map(|depths| places.map(|at| f32::from_bits(depths[64 * (63 - at) + at])));
        assert_eq!(depths, expected.map(|step| step.1));
        let mips = pictures("gl-steps", events, &["--resource", &id_of("gl-steps", "Mips"), "--mip", "1"]);
        assert_eq!(mips.map(|mip| places.map(|at| mip.rgb(at as u32, at as u32))), expected.map(|step| step.2));
        assert_eq!(words("gl-steps", events, "Counter", &[]), expected.map(|step| [step.3, 100]));
    }
}

#[test]
fn a_draw_into_a_mip_gives_that_mip_beside_the_top_one() {
    let out = save("gl-steps", &[22], &[]);
    let [top, drawn] = ["22.png", "22-mip1.png"].map(|name| Picture::read(&out.path().join(name)));
    assert_eq!([(top.width, top.rgb(0, 0)), (drawn.width, drawn.rgb(0, 0))], [(128, [255, 0, 255]), (64, RED)]);
}

#[test]
fn going_back_restores_what_the_frame_overwrote() {
    assert_eq!(words("gl-steps", [56, 4, 54, 6], "Counter", &[]), [[7, 100], [100, 0], [7, 100], [100, 100]]);
    let [last, first] = pictures("gl-steps", [54, 11], &[]);
    assert_eq!([last.rgb(32, 32), first.rgb(0, 0)], [YELLOW, GREEN]);
}

#[test]
fn every_event_has_the_same_picture_forwards_and_backwards() {
    SCENES.into_iter().for_each(assert_same_forwards_and_backwards);
}

#[test]
fn every_trial_passes_also_after_the_frame_has_spoiled_its_inputs() {
    for (scene, trials) in [("gl-trials", 24), ("gles-trials", 19)] {
        let events = events(scene);
        let (first, last) = (events[0], events[events.len() - 1]);
        let [once, cleared, again] = pictures(scene, [last, first, last - 1], &[]).map(|picture| area(&picture, GREEN));
        assert_eq!([once, cleared, again], [64 * trials, 0, 64 * trials], "{scene}");
    }
}

#[test]
fn replay_stops_inside_multi_draws_and_each_draw_keeps_its_index() {
    let [third, first, second] = pictures("gl-multidraw", [12, 10, 11], &[]);
    assert_eq!([&first, &second, &third].map(|picture| area(picture, RED)), [16, 48, 96]);
    assert_eq!([second.rgb(16, 0), second.rgb(32, 0)], [RED, BACKGROUND]);
    assert_eq!(pictures("gl-multidraw", [75, 73, 74], &[]).map(|picture| area(&picture, CYAN)), [128, 16, 80]);
    assert_eq!(area(&pictures("gl-multidraw", [79], &[])[0], BLUE), 144);
    let samples = counts("gl-multidraw", "samples_passed");
    assert_eq!(samples[..6], [(10, 16), (11, 32), (12, 48), (17, 32), (18, 16), (25, 128)]);
    assert_eq!(samples[samples.len() - 3..], [(73, 16), (74, 64), (75, 48)]);
}

#[test]
fn dispatches_write_buffers_and_images() {
    let [twice, once, before] = words("gl-compute", [12, 8, 1], "Values", &[]);
    assert_eq!([before, once, twice].map(|values| [values[3], values[9]]), [[3, 9], [9, 81], [81, 81]]);
    assert_eq!(pictures("gl-compute", [24], &[])[0].rgb(5, 9), [20, 36, 0]);
    assert_eq!(counts("gl-compute", "cs_invocations"), [(8, 16), (12, 8), (17, 4096), (24, 0)]);
}

#[test]
fn tessellation_and_geometry_shaders_run_and_are_counted() {
    let [picture] = pictures("gl-tessellation", [18], &[]);
    assert_eq!([RED, GREEN].map(|colour| area(&picture, colour)), [1024, 192]);
    assert_eq!(counts("gl-tessellation", "gs_invocations"), [(11, 0), (18, 3)]);
    assert_eq!(counts("gl-tessellation", "rasterizer_invocations"), [(11, 32), (18, 6)]);
}

#[test]
fn feedback_and_the_programs_own_queries_still_work_while_we_count() {
    let [after, before] = words("gl-feedback", [23, 1], "Captured", &[]);
    assert_eq!([before, after].map(|words| [2, 3].map(|at| f32::from_bits(words[at]))), [[0.0, 0.0], [0.5, 0.0]]);
    let [picture] = pictures("gl-feedback", [60], &[]);
    assert_eq!([picture.rgb(0, 0), picture.rgb(0, 32), picture.rgb(32, 32)], [RED, BLUE, BACKGROUND]);
    assert_eq!(counts("gl-feedback", "samples_passed"), [(11, 0), (23, 256), (33, 64), (42, 0), (51, 128), (60, 0)]);
}

#[test]
fn a_lie_about_a_size_costs_only_its_own_call_and_names_its_event() {
    const HUGE: u64 = u64::MAX - 3;
    for (scene, last, chunk, field, value, eid, words) in [
        ("gl-quads", 33, "glDrawArrays", "count", 1 << 30, 13, "the source of attribute 0"),
        ("gl-quads", 33, "glDrawArrays", "count", HUGE, 13, "out of range"),
        ("gl-quads", 33, "glDrawElements", "count", 1 << 30, 21, "do not fit in the index buffer"),
        ("gl-quads", 33, "glDrawElements", "type", 7, 21, "indices cannot be"),
        ("gl-steps", 56, "glCopyBufferSubData", "size", 8, 6, "8 bytes at offset 4 do not fit"),
        ("gl-steps", 56, "glCopyBufferSubData", "readOffset", HUGE, 6, "do not fit"),
        ("gl-compute", 24, "glDispatchComputeIndirect", "offset", 1 << 20, 12, "the buffer of arguments"),
        ("gl-multidraw", 33, "glDrawArraysIndirect", "offset", 1 << 20, 25, "the buffer of arguments"),
    ] {
        let (notes, picture) = Edited::new(scene).set(chunk, 0, field, value).replay(last);
        let is_named = notes.contains(&format!("\"eid\":{eid},")) && notes.contains(&format!("{chunk} is left out"));
        assert!(is_named && notes.contains(words) && notes.contains("suspect"), "{chunk}.{field}: {notes}");
        assert_eq!(picture.width, 64);
    }
}

#[test]
fn a_shader_that_does_not_compile_is_reported_with_its_log_and_the_rest_is_drawn() {
    let (notes, picture) = Edited::new("gl-quads").replace(b"texture(", b"textura(").replay(33);
    assert!(notes.contains("does not compile") && notes.contains("textura"), "{notes}");
    assert_eq!([picture.rgb(8, 8), picture.rgb(32, 8), picture.rgb(40, 47)], [RED, BACKGROUND, CYAN]);
}

#[test]
fn a_call_that_is_not_known_is_named() {
    let (notes, picture) = Edited::new("gl-quads").renumber("glDebugMessageInsert", 4999).replay(33);
    assert!(notes.contains("Chunk 4999 is left out") && notes.contains("suspect"), "{notes}");
    assert_eq!(area(&picture, RED), 256);
}

#[test]
fn a_device_that_is_not_there_is_answered_with_those_that_are() {
    let refusal = run(&["counters", &fixture("gl-quads"), "--device", "Voodoo"]).expect(2).stderr;
    assert!(refusal.contains("no device matches \"Voodoo\"") && refusal.contains("llvmpipe"), "{refusal}");
}
