//! A second driver, with few extensions. It lacks push descriptors, colour write enables and most vertex formats.

use std::{env, fs, process::Command};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::with_validation;
use crate::{
    edited::Edited,
    replaying::*,
    support::{Picture, Ran, fixture, rdscope},
};

const SCENE: &str = "vk-adaptations";
const MAGENTA: [u8; 3] = [255, 0, 255];
const STATES: [[u8; 3]; 8] = [RED, YELLOW, YELLOW, BACKGROUND, BACKGROUND, YELLOW, BACKGROUND, YELLOW];
const FORMATS: [[u8; 3]; 8] = [
    [204, 102, 122],
    [0, 204, 102],
    [153, 0, 204],
    [102, 204, 102],
    [0, 204, 102],
    [0, 102, 204],
    [102, 102, 204],
    [153, 102, 204],
];

fn with_swiftshader(command: &mut Command) -> &mut Command {
    let manifest = env::var_os("RDSCOPE_SWIFTSHADER").expect("`cargo xtask test` sets RDSCOPE_SWIFTSHADER");
    command.env("VK_ICD_FILENAMES", &manifest).env("VK_DRIVER_FILES", &manifest)
}

/// The validation layer must find nothing.
fn on_swiftshader(command: &mut Command) -> Ran {
    let ran = Ran::of(with_swiftshader(with_validation(command)));
    assert_eq!(ran.stderr.lines().find(|line| line.contains("Validation Error")), None, "{command:?}");
    ran
}

/// Visits the events in the order given. Gives their pictures, and the report.
fn draw<const N: usize>(scene: &str, events: [u32; N], args: &[&str], edits: Value) -> ([Picture; N], Value) {
    let out = TempDir::new().unwrap();
    let file = out.path().join("edits.json");
    fs::write(&file, json!({"rdscope_edits": 1, "edits": edits}).to_string()).unwrap();
    let args = [&["--device", "SwiftShader", "--edits", file.to_str().unwrap()], args].concat();
    let report = on_swiftshader(&mut replay(&fixture(scene), &events, &args, &out)).expect(0).json();
    (events.map(|eid| Picture::read(&out.path().join(format!("{eid}.png")))), report)
}

/// The middles of the cells of 8 × 8 in a row.
fn cells(picture: &Picture, row: u32) -> [[u8; 3]; 8] {
    std::array::from_fn(|cell| picture.rgb(8 * cell as u32 + 4, 8 * row + 4))
}

#[test]
fn the_scene_has_its_results_on_the_driver_that_needs_no_adaptation() {
    let [picture] = pictures(SCENE, [160], &[]);
    assert_eq!([cells(&picture, 0), cells(&picture, 1)], [STATES, FORMATS]);
}

#[test]
fn an_adapted_frame_is_right_wherever_replay_stops_and_each_adaptation_is_noted() {
    let ([added, masked, stencilled, last, first], report) = draw(SCENE, [47, 53, 59, 160, 42], &[], json!([]));
    assert_eq!([cells(&last, 0), cells(&last, 1)], [STATES, FORMATS]);
    assert_eq!([&first, &added, &masked, &stencilled].map(|it| 4096 - area(it, BACKGROUND)), [64, 128, 128, 192]);

    let notes = report["notes"].as_array().unwrap();
    assert!(notes.iter().all(|note| note["kind"] == "timing"), "{notes:?}");
    for words in ["lacks push descriptors", "COLOR_WRITE_ENABLE_EXT", "VK_FORMAT_R8G8B8_SNORM, so replay converts"] {
        assert!(notes.iter().any(|note| note["text"].as_str().unwrap().contains(words)), "{words}: {notes:?}");
    }
}

#[test]
fn vertices_that_the_frame_writes_are_converted_again_and_the_bound_dispatch_survives() {
    let ([resolved], _) = draw(SCENE, [160], &["--resource", &id_of(SCENE, "Resolved")], json!([]));
    assert_eq!([resolved.rgb(4, 4), resolved.rgb(12, 12), resolved.rgb(12, 4)], [GREEN, GREEN, [0; 3]]);

    let out = TempDir::new().unwrap();
    let args = ["--device", "SwiftShader", "--raw", "--resource", &id_of(SCENE, "Written")];
    on_swiftshader(&mut replay(&fixture(SCENE), &[156], &args, &out)).expect(0);
    assert_eq!(fs::read(out.path().join("156.bin")).unwrap(), 7_u32.to_le_bytes());
}

#[test]
fn each_adapted_draw_is_counted() {
    let mut command = rdscope(&["counters", &fixture(SCENE), "--repeats", "1", "--json", "--device", "SwiftShader"]);
    let rows = on_swiftshader(&mut command).expect(0).json();
    let samples = |eid: u32| {
        let row = rows.as_array().unwrap().iter().find(|row| row["eid"] == eid).unwrap();
        row["counters"]["samples_passed"].as_u64().unwrap()
    };
    assert_eq!([42, 53, 59, 65, 71, 77, 82, 96, 146].map(samples), [64, 64, 64, 0, 64, 0, 64, 64, 256]);
}

#[test]
fn edits_reach_baked_pipelines_and_pushed_sets() {
    let state = crate::support::json(&["state", &fixture(SCENE), "--event", "42"]);
    let rows = state["sections"][0]["rows"].as_array().unwrap();
    let shader = &rows.iter().find(|row| row["stage"] == "fragment").unwrap()["resource"]["id"];
    let edits = json!([
        {"kind": "constant", "shader": shader, "name": "bias", "values": [0, 0, 1, 0], "events": "42"},
        {"kind": "state", "events": "47", "set": {"write_mask": 0b1010}},
        // Its colour writes are off, whatever its mask is.
        {"kind": "state", "events": "53", "set": {"write_mask": 0b1111}},
        {"kind": "skip", "events": "59,96"},
        {"kind": "state", "events": "65", "set": {"cull": "none"}},
    ]);
    let ([_, picture], _) = draw(SCENE, [47, 160], &[], edits);
    assert_eq!(
        cells(&picture, 0),
        [MAGENTA, [32, 255, 64], BACKGROUND, BACKGROUND, YELLOW, YELLOW, BACKGROUND, YELLOW]
    );
    assert_eq!(cells(&picture, 1)[..3], [FORMATS[0], BACKGROUND, FORMATS[2]]);
}

/// The RenderDoc that makes the fixtures cannot capture that extension, so one call is turned into another.
#[test]
fn the_third_extended_dynamic_state_is_baked_as_the_first_driver_takes_it() {
    const RASTERIZER_DISCARD_ENABLE: u32 = 1_000_377_001;
    const POLYGON_MODE: u32 = 1_000_455_004;
    const SET_POLYGON_MODE: u16 = 1191;
    const LINE: u64 = 1;
    let call = "vkCmdSetRasterizerDiscardEnable";
    let file = Edited::new(SCENE)
        .replace(&RASTERIZER_DISCARD_ENABLE.to_le_bytes(), &POLYGON_MODE.to_le_bytes())
        .set(call, 0, "rasterizerDiscardEnable", LINE)
        .renumber(call, SET_POLYGON_MODE)
        .save();
    let out = TempDir::new().unwrap();
    let command = || replay(file.to_str().unwrap(), &[42], &[], &out);
    let is_outline = || {
        let picture = Picture::read(&out.path().join("42.png"));
        area(&picture, RED) > 0 && picture.rgb(2, 2) == BACKGROUND
    };
    assert!(on_swiftshader(&mut command()).expect(0).stderr.contains("POLYGON_MODE_EXT") && is_outline());
    assert!(!Ran::of(&mut command()).expect(0).stderr.contains("baked") && is_outline());
}

#[test]
fn the_layout_for_feedback_loops_becomes_the_general_one() {
    const FEEDBACK_LOOP: u64 = 1_000_339_000;
    let file = Edited::new(SCENE)
        .set("vkCmdPipelineBarrier", 1, "newLayout", FEEDBACK_LOOP)
        .set("vkCmdBeginRendering", 0, "imageLayout", FEEDBACK_LOOP)
        .save();
    let out = TempDir::new().unwrap();
    on_swiftshader(&mut replay(file.to_str().unwrap(), &[160], &[], &out)).expect(0);
    assert_eq!(cells(&Picture::read(&out.path().join("160.png")), 0), STATES);
}

#[test]
fn other_scenes_have_the_pictures_of_the_first_driver() {
    let scenes = [("vk-edits-dynamic", 55), ("vk-offsets", 32), ("vk-passes", 55), ("vk-steps", 68)];
    for (scene, eid) in scenes {
        assert!(draw(scene, [eid], &[], json!([])).0 == pictures(scene, [eid], &[]), "{scene}");
    }
}

/// Such a layout breaks Vulkan's rules, so this runs without the validation layer.
#[test]
fn a_set_of_variable_size_is_read_though_its_layout_is_noted_as_past_the_limits() {
    let out = TempDir::new().unwrap();
    let mut command = replay(&fixture("vk-sets"), &[59], &["--device", "SwiftShader"], &out);
    let notes = Ran::of(with_swiftshader(&mut command)).expect(0).json()["notes"].to_string();
    assert!(notes.contains("more samplers than the") && notes.contains("lacks samplerFilterMinmax"), "{notes}");
    assert_eq!(cells(&Picture::read(&out.path().join("59.png")), 0)[2..], [CYAN, WHITE, YELLOW, RED, GREEN, GREEN]);
}

#[test]
fn what_cannot_be_adapted_is_refused_by_name_and_offered_the_cpu_device() {
    let out = TempDir::new().unwrap();
    let ran = on_swiftshader(&mut replay(&fixture("vk-features"), &[16], &["--device", "SwiftShader"], &out));
    assert!(ran.stderr.contains("It needs: the feature shaderFloat64 (event 10). With --device cpu"), "{}", ran.stderr);
}
