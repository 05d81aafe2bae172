//! Each tool's answer, against the scenes' known results.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{column, on_cpu};
use crate::support::{Picture, agent::Agent, fixture};

fn picture(answer: &Value) -> Picture {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("answer.png");
    fs::write(&path, data_encoding::BASE64.decode(answer["png"].as_str().unwrap().as_bytes()).unwrap()).unwrap();
    Picture::read(&path)
}

fn has_line(lines: &Value, parts: &[&str]) -> bool {
    lines.as_array().unwrap().iter().any(|line| parts.iter().all(|part| line.as_str().unwrap().contains(part)))
}

fn resource(agent: &mut Agent, name: &str) -> Value {
    agent.data("resources", json!({ "search": name }))["resources"][0]["resource"].take()
}

#[test]
fn the_frame_is_summarised_and_searched() {
    let mut agent = on_cpu("gl-quads");
    let summary = agent.data("summarise", json!({ "depth": 1 }));
    assert_eq!((&summary["api"], &summary["last_eid"]), (&json!("OpenGL"), &json!(33)));
    assert_eq!(column(&summary["regions"], "name"), json!(["Frame", "Quads"]));

    let found = agent.data("find_events", json!({ "where": "kind == draw", "sort": "samples_passed", "limit": 2 }));
    assert_eq!(column(&found["events"], "eid"), json!([21, 13]));
    assert_eq!((column(&found["events"], "samples_passed"), &found["matches"]), (json!([384, 256]), &json!(3)));
    assert!(has_line(&agent.data("find_events", json!({ "list_fields": true }))["fields"], &["vertices ("]));
}

#[test]
fn state_shaders_buffers_and_vertices_are_read() {
    let mut agent = on_cpu("gl-quads");
    let [checker, indices] = ["Checker", "Indices"].map(|name| resource(&mut agent, name));
    let state = agent.data("state", json!({ "eid": 21 }));
    assert!(has_line(&state["arguments"], &["type = GL_UNSIGNED_SHORT"]), "{state}");
    assert_eq!(state["in"], "Frame / Quads / Textured");
    assert!(has_line(&state["lines"], &[&format!("Checker (#{checker})")]), "{state}");
    let searched = agent.data("state", json!({ "eid": 21, "search": "tint" }));
    assert!(has_line(&searched["lines"], &["tint = 0.8, 0.8, 0.8, 1"]) && searched["total"] == 2, "{searched}");

    assert_eq!(column(&agent.data("resources", json!({ "resource": checker }))["uses"], "eid"), json!([21]));
    assert!(has_line(&agent.data("shader", json!({ "eid": 21, "search": "texture" }))["lines"], &["tint"]));
    let rows =
        agent.data("buffer", json!({ "resource": indices, "layout": "uint16_t index;", "from": 3 }))["rows"].take();
    let last_cells: Vec<_> =
        rows.as_array().unwrap().iter().map(|row| row.as_str().unwrap().rsplit(' ').next()).collect();
    assert_eq!(last_cells, ["3", "2", "1"].map(Some));

    assert_eq!(agent.data("vertices", json!({ "eid": 13 }))["total"], 6);
    let transformed = agent.data("vertices", json!({ "eid": 13, "stage": "last" }));
    assert!(has_line(&transformed["vertices"], &["-0.75 0.75"]), "{transformed}");
}

#[test]
fn a_picture_is_cropped_shrunk_measured_and_marked() {
    let mut agent = on_cpu("gl-quads");
    let part = agent.call("picture", json!({ "eid": 13, "region": [4, 8, 8, 2], "size": 16 }));
    let shown = picture(&part);
    assert_eq!((shown.width, shown.height, shown.rgb(7, 0), shown.rgb(8, 0)), (16, 4, [32, 32, 64], [255, 0, 0]));
    assert!(has_line(&part["capture_data"]["channels"], &["to 1.0 at [8, 8], mean 0.5627"]), "{part}");
    assert_eq!(picture(&agent.call("picture", json!({ "size": 16 }))).width, 16);
    let marked = agent.data("picture", json!({ "eid": 21, "overlay": "changed" }));
    assert!(has_line(&marked["overlay"], &["384 pixels"]), "{marked}");
}

#[test]
fn a_fragment_is_debugged_and_a_lost_draw_explained() {
    let mut agent = on_cpu("gl-quads");
    let trace = agent.data("debug_shader", json!({ "eid": 21, "pixel": [34, 10], "search": "tint" }));
    assert!(has_line(&trace["outputs"], &["(0.0, 0.8, 0.0, 1.0)"]) && has_line(&trace["steps"], &["0.8"]), "{trace}");

    agent.call("edit", json!({ "add": [{ "kind": "state", "events": "13", "set": { "write_mask": 0 } }] }));
    let lost = agent.data("problems", json!({ "eid": 13 }));
    assert!(has_line(&lost["funnel"], &["masked: 256"]), "{lost}");
}

#[test]
fn edits_add_up_and_are_undone_and_a_bad_one_changes_nothing() {
    let mut agent = Agent::start(&[&fixture("gl-quads")]);
    let skipped = agent.call("edit", json!({ "add": [{ "kind": "skip", "events": "13" }] }));
    assert_eq!(
        (&skipped["capture_data"]["pixels_changed"], picture(&skipped).rgb(10, 10)),
        (&json!(256), [32, 32, 64])
    );

    let shader = agent.data("shader", json!({ "eid": 21, "form": "editable" }))["shader"].take();
    let patch = |replace: &str| json!({ "patch": { "shader": shader, "stage": "fragment", "find": "* tint", "replace": replace } });
    assert!(agent.error("edit", patch("* missing")).contains("missing"));
    let patched = agent.call("edit", patch("* tint.a"));
    assert_eq!((&patched["capture_data"]["pixels_changed"], picture(&patched).rgb(34, 10)), (&json!(640), [0, 255, 0]));
    assert_eq!(agent.data("measure", json!({ "what": "edits" }))["changes"].as_array().map(Vec::is_empty), Some(false));

    agent.call("open", json!({ "device": "cpu" }));
    let moved = agent.call("picture", json!({}));
    assert_eq!((&moved["capture_data"]["device"], picture(&moved).rgb(34, 10)), (&json!("cpu"), [0, 255, 0]));
    assert_eq!(agent.data("edit", json!({ "undo": 1 }))["pixels_changed"], 256);
    assert_eq!(agent.data("edit", json!({ "undo": 99 }))["pixels_changed"], 0);
}

#[test]
fn the_costliest_comes_first_with_a_driver_and_without() {
    let mut agent = Agent::start(&[&fixture("vk-quads")]);
    let counted = agent.data("measure", json!({ "what": "draws", "counters": ["samples_passed"], "limit": 3 }));
    assert_eq!(column(&counted["rows"], "eid"), json!([26, 18, 33]));
    assert_eq!(
        agent.data("measure", json!({ "what": "shaders" }))["groups"][0]["share"].as_str().map(|it| it.ends_with('%')),
        Some(true)
    );

    agent.call("open", json!({ "device": "cpu" }));
    let on_cpu = agent.data("measure", json!({ "what": "draws" }));
    assert_eq!((&on_cpu["ordered_by"], &on_cpu["rows"][0]["eid"]), (&json!("ps_invocations"), &json!(26)));
    assert!(agent.error("measure", json!({ "what": "bounds" })).contains("the cpu device has none"));
}

#[test]
fn two_captures_are_compared_and_stay_open() {
    let mut agent = on_cpu("gl-changes-uniform");
    let answer = agent.call("diff", json!({ "baseline": fixture("gl-changes"), "pictures": true }));
    let diff = &answer["capture_data"];
    assert!(has_line(&diff["changes"][0]["details"], &["colour"]) && diff["total"] == 1, "{diff}");
    assert_eq!(picture(&answer).rgba.iter().filter(|&&pixel| pixel == [255, 0, 255, 255]).count(), 64);
    assert_eq!(picture(&agent.call("picture", json!({}))).rgb(26, 10), [255, 255, 0]);
    assert_eq!(picture(&agent.call("picture", json!({ "capture": fixture("gl-changes") }))).rgb(26, 10), [0, 255, 0]);
}
