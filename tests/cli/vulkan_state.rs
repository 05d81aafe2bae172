//! Vulkan's descriptors and fixed-function state, on `vk-sets` and `vk-settings`. Replay gives the driver's answer.

use rdc_core::{Capture, frame::Frame, state::States};
use serde_json::{Value, json};

use crate::{
    edited::Edited,
    replaying::*,
    support::{self, fixture},
};

const HIGH: u32 = 43;
const COPIED: u32 = 59;

fn state(path: &str, eid: u32, args: &[&str]) -> Value {
    support::json(&[&["state", path, "--event", &eid.to_string()], args].concat())
}

fn model(scene: &str, eid: u32) -> Value {
    state(&fixture(scene), eid, &["--model"])
}

fn rows<'a>(report: &'a Value, title: &str) -> Vec<&'a Value> {
    let sections = report["sections"].as_array().unwrap().iter().filter(|section| section["title"] == title);
    sections.flat_map(|section| section["rows"].as_array().unwrap()).collect()
}

#[track_caller]
fn row<'a>(report: &'a Value, title: &str, name: &str) -> &'a Value {
    rows(report, title).into_iter().find(|row| row["name"] == name).unwrap()
}

#[track_caller]
fn binding(model: &Value, [space, slot, element]: [u32; 3]) -> &Value {
    let is_it = |it: &&Value| {
        it["class"] != "push_constants" && it["space"] == space && it["slot"] == slot && it["element"] == element
    };
    model["bindings"].as_array().unwrap().iter().find(is_it).unwrap()
}

#[test]
fn the_driver_reads_the_descriptors_that_the_scene_describes() {
    let [picture] = pictures("vk-sets", [COPIED], &[]);
    let cells: Vec<_> = (0..8).map(|cell| picture.rgb(8 * cell + 4, 4)).collect();
    assert_eq!(cells, [BLUE, [51, 102, 51], CYAN, WHITE, YELLOW, RED, GREEN, GREEN]);
}

#[test]
fn a_view_has_its_levels_and_swizzle_and_a_sampler_its_border() {
    let model = model("vk-sets", HIGH);
    let texture = binding(&model, [0, 0, 0]);
    let view = &texture["view"];
    assert_eq!(json!([view["mip"], view["mips"], view["layers"], view["dimension"]]), json!([1, 2, 1, "d2"]));
    assert_eq!(view["swizzle"], json!(["blue", "green", "red", "one"]));
    let sampling = &texture["sampler"]["sampling"];
    assert_eq!(sampling["address"], json!(["clamp_to_border", "mirrored_repeat", "clamp_to_edge"]));
    assert_eq!(sampling["border"], json!({"float": [0.2, 0.4, 0.2, 1.0]}));

    let immutable = &binding(&model, [0, 6, 0])["sampler"]["sampling"];
    assert_eq!(json!([immutable["reduction"], immutable["border"]]), json!(["min", {"int": [1, 1, 1, 1]}]));

    let report = state(&fixture("vk-sets"), HIGH, &[]);
    let value = |title| row(&report, title, "Set 0, binding 0")["value"].as_str().unwrap();
    assert!(value("Resources").ends_with("mips 1 to 2, swizzle BGR1"), "{}", value("Resources"));
    assert!(value("Samplers").ends_with("Border (0.2, 0.4, 0.2, 1)"), "{}", value("Samplers"));
}

#[test]
fn writes_offsets_and_blocks_land_where_the_driver_reads_them() {
    let model = model("vk-sets", HIGH);
    let places = [[0, 2, 0], [0, 3, 0], [0, 3, 1], [0, 4, 0], [0, 4, 1], [1, 0, 0]];
    assert_eq!(places.map(|place| binding(&model, place)["view"]["offset"].clone()), [0, 256, 512, 256, 768, 0]);
    let yellow = [1.0_f32, 1.0, 0.0, 1.0].map(f32::to_le_bytes).concat();
    assert_eq!(binding(&model, [0, 5, 0])["bytes"], json!(yellow));
    assert_eq!(model["faults"], json!([]));
}

#[test]
fn both_declarations_of_a_binding_are_named() {
    let report = state(&fixture("vk-sets"), HIGH, &[]);
    let shared = row(&report, "Resources", "Set 0, binding 2");
    let mut names = [&shared["shader_name"], &shared["aliases"][0]].map(|name| name.as_str().unwrap().to_lowercase());
    names.sort();
    assert_eq!(names, ["alias", "first"]);
}

#[test]
fn every_element_of_a_long_array_can_be_reached() {
    let model = model("vk-sets", HIGH);
    assert_eq!(model["bindings"].as_array().unwrap().iter().filter(|it| it["slot"] == 8).count(), 256);
    assert_eq!(model["arrays"][0]["elements"], json!({"start": 256, "end": 1024}));

    for (eid, expected) in [(HIGH, &[700][..]), (COPIED, &[700, 900])] {
        let report = state(&fixture("vk-sets"), eid, &["--descriptors"]);
        let elements_of = |name: &str| -> Vec<_> {
            let rows = rows(&report, "Resources").into_iter().filter(|row| row["resource"]["name"] == name);
            rows.map(|row| row["numbers"]["element"].as_u64().unwrap()).collect()
        };
        assert_eq!(elements_of("Green"), expected);
        assert_eq!(elements_of("Red"), Vec::from_iter(0..300));
    }
}

#[test]
fn an_array_keeps_its_descriptors_and_its_version_until_they_change() {
    let capture = Capture::open(std::fs::read(fixture("vk-sets")).unwrap()).unwrap();
    let frame = Frame::build(&capture);
    let mut states = States::new(&capture);
    let arrays = [19, HIGH, COPIED].map(|eid| states.at(&capture, &frame, eid).unwrap().arrays.remove(0));
    assert_eq!(arrays[0].version, arrays[1].version);
    assert_ne!(arrays[1].version, arrays[2].version);
    assert_eq!(arrays.map(|array| array.read(&capture, 300..u32::MAX).count()), [1, 1, 2]);
}

#[test]
fn a_faulty_update_is_named_and_costs_only_itself() {
    let cases = [
        ("dstArrayElement", 0, 5000, "past the end of their set"),
        ("dstBinding", 1, 5, "mixes the bytes of an inline block"),
    ];
    for (field, nth, value, cause) in cases {
        let path = Edited::new("vk-sets").set("vkUpdateDescriptorSets", nth, field, value).save();
        let report = state(path.to_str().unwrap(), HIGH, &[]);
        assert!(report["notes"][0].as_str().unwrap().contains(cause), "{}", report["notes"]);
        assert_eq!(row(&report, "Resources", "Set 0, binding 0")["resource"]["name"], "Levels");
    }
}

#[test]
fn a_descriptor_for_an_object_that_the_capture_lacks_holds_nothing() {
    let path = Edited::new("vk-sets").set("vkCmdPushDescriptorSet", 0, "buffer", 9999).save();
    let report = state(path.to_str().unwrap(), HIGH, &[]);
    assert_eq!(row(&report, "Resources", "Set 1, binding 0")["value"], "none");
}

#[test]
fn a_set_that_a_later_bind_disturbs_is_marked() {
    let pushed = |eid| row(&state(&fixture("vk-sets"), eid, &[]), "Resources", "Set 1, binding 0").clone();
    assert_eq!(pushed(COPIED)["problem"], Value::Null);
    assert!(pushed(COPIED + 2)["problem"].as_str().unwrap().contains("incompatible pipeline layout"));
}

#[test]
fn the_driver_draws_with_the_settings_that_the_scene_describes() {
    let [picture] = pictures("vk-settings", [39], &[]);
    assert_eq!([RED, GREEN, BLUE].map(|colour| area(&picture, colour)), [16, 128, 256]);
}

#[test]
fn a_pipeline_gives_its_chained_settings_and_what_they_imply() {
    let model = model("vk-settings", 20);
    let rasteriser = &model["fixed_function"]["rasteriser"];
    let expected = json!({
        "line_mode": "bresenham",
        "line_stipple": {"factor": 2, "pattern": 0xFF},
        "clip_depth": "negative_one_to_one",
        "depth_clamp": true,
        "depth_clip": false,
        "depth_bias": {"constant": 1.0, "slope": 3.0, "clamp": 0.25},
        "biases_fills": true,
        "biases_lines": true,
        "biases_points": true,
        "shader_sets_point_size": true,
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&rasteriser[key], value, "{key}");
    }
    let report = state(&fixture("vk-settings"), 20, &[]);
    assert_eq!(row(&report, "Rasteriser", "Depth clamp")["set_by"]["eid"], model["pipeline"][1]["eid"]);
    assert!(rows(&report, "Rasteriser").iter().all(|row| row["name"] != "Depth clip"));
}

#[test]
fn commands_set_only_what_the_pipeline_leaves_to_them() {
    let dynamic = model("vk-settings", 32);
    let fixed = &dynamic["fixed_function"];
    assert_eq!(fixed["rasteriser"]["cull_mode"], "front");
    assert_eq!(fixed["viewports"].as_array().unwrap().len(), 1);
    assert_eq!(fixed["viewports"][0]["depth_range"], json!([0.25, 0.75]));
    assert_eq!(fixed["viewports"][0]["scissor"], json!({"x": 0, "y": 8, "width": 8, "height": 32}));
    assert_eq!([&dynamic["vertex_buffers"][0]["size"], &dynamic["vertex_buffers"][0]["stride"]], [48, 8]);

    let linked = model("vk-settings", 39);
    let rasteriser = &linked["fixed_function"]["rasteriser"];
    assert_eq!([&rasteriser["cull_mode"], &rasteriser["front_face"]], ["none", "clockwise"]);
    assert_eq!(linked["fixed_function"]["viewports"][0]["depth_range"], json!([0.0, 1.0]));
    assert_eq!([&linked["shaders"][0]["stage"], &linked["shaders"][1]["stage"]], ["vertex", "fragment"]);
    assert_eq!(linked["topology"][0], "triangles");
}

#[test]
fn feedback_appends_where_it_has_a_counter() {
    assert_eq!(model("vk-settings", 39)["feedback"], Value::Null);
    let [afresh, appending] = [51, 64].map(|eid| model("vk-settings", eid)["feedback"]["buffers"][0].clone());
    assert_eq!([&afresh["view"]["offset"], &afresh["view"]["size"]], [16, 96]);
    assert_eq!([&afresh["appends"], &appending["appends"]], [false, true]);
    assert_eq!(appending["view"]["counter"]["in_buffer"]["offset"], 4);
}

#[test]
fn work_has_its_first_group_and_its_condition() {
    assert_eq!(
        [9, 20].map(|eid| model("vk-settings", eid)["first_group"].clone()),
        [json!([2, 3, 4]), json!([0, 0, 0])]
    );
    assert_eq!(model("vk-queries", 26)["condition"], Value::Null);
    let condition = &model("vk-queries", 48)["condition"];
    assert_eq!(condition["resource"].to_string(), id_of("vk-queries", "Results"));
    assert_eq!(json!([condition["offset"], condition["width"], condition["runs_if_zero"]]), json!([4, 4, false]));
}
