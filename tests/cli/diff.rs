//! `rdscope diff`, on the scenes that differ in one way each.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Picture, Ran, fixture, run};

const APIS: [&str; 2] = ["gl", "vk"];

fn diff(a: &str, b: &str, flags: &[&str]) -> Ran {
    run(&[&["diff", &fixture(a), &fixture(b)], flags].concat())
}

fn against(api: &str, change: &str, flags: &[&str]) -> Ran {
    diff(&format!("{api}-changes"), &format!("{api}-changes-{change}"), flags)
}

/// The one change, which is in one place, under `marker`.
#[track_caller]
fn only_change(api: &str, change: &str, kind: &str, marker: &str) -> Value {
    let found = against(api, change, &["--json"]).expect(1).json();
    let [change] = &found["changes"].as_array().unwrap()[..] else { panic!("{api}: {:#}", found["changes"]) };
    assert_eq!((&change["kind"], &change["markers"]), (&json!(kind), &json!([marker])), "{api}: {change:#}");
    assert_eq!((change["events"].as_array().unwrap().len(), &found["same"]), (1, &json!(false)));
    change.clone()
}

#[track_caller]
fn only_detail(change: &Value) -> &Value {
    let [detail] = &change["details"].as_array().unwrap()[..] else { panic!("{change:#}") };
    detail
}

#[test]
fn a_capture_equals_its_recompressed_and_its_annotated_copy() {
    for copy in ["gl-quads-zstd", "gl-quads-annotated"] {
        assert!(diff("gl-quads", copy, &[]).expect(0).stdout.starts_with("The frames are the same."));
    }
}

#[test]
fn two_runs_of_a_scene_are_equal() {
    for api in APIS {
        let found = against(api, "again", &["--json"]).expect(0).json();
        assert_eq!((&found["same"], &found["changes"], &found["notes"]), (&json!(true), &json!([]), &json!([])));
    }
}

#[test]
fn one_uniform() {
    for (api, name) in [("gl", "colour"), ("vk", "Quad.colour")] {
        let change = only_change(api, "uniform", "constants", "Row");
        assert_eq!(*only_detail(&change), json!({"name": name, "a": "0, 1, 0, 1", "b": "1, 1, 0, 1", "varies": false}));
    }
}

#[test]
fn one_blend_state() {
    for api in APIS {
        let change = only_change(api, "blend", "state", "Last");
        assert_eq!(*only_detail(&change), json!({"name": "Blend", "a": "off", "b": "on", "varies": false}));
    }
}

#[test]
fn one_texture() {
    for api in APIS {
        let change = only_change(api, "texture", "resources", "Textured");
        let detail = only_detail(&change);
        assert_eq!(detail["name"], "picture");
        assert!(detail["a"].as_str().unwrap().starts_with("Checker (2 × 2 ") && detail["a"] != detail["b"], "{detail}");
        for (key, suffix) in [("a_resource", ""), ("b_resource", "-texture")] {
            let listed = crate::support::json(&["resources", &fixture(&format!("{api}-changes{suffix}"))]);
            let checker = listed.as_array().unwrap().iter().find(|it| it["name"] == "Checker").unwrap();
            assert_eq!(detail[key], json!({"id": checker["id"], "kind": "texture"}));
        }
    }
}

#[test]
fn one_shader_line() {
    for api in APIS {
        let change = only_change(api, "shader", "shader", "Textured");
        let detail = only_detail(&change);
        let lines: Vec<_> =
            detail["lines"].as_array().unwrap().iter().map(|it| json!([it["added"], it["text"]])).collect();
        assert_eq!(detail["name"], "Fragment shader");
        assert_eq!(lines, [json!([false, "  result = texel;"]), json!([true, "  result = texel.bgra;"])]);
    }
}

#[test]
fn one_extra_draw_is_one_insertion_and_the_other_way_one_removal() {
    for (api, eid) in [("gl", 16), ("vk", 19)] {
        assert_eq!(only_change(api, "draw", "added", "Row")["events"], json!([{"a": null, "b": eid}]));
        let text = diff(&format!("{api}-changes-draw"), &format!("{api}-changes"), &[]).expect(1).stdout;
        assert!(text.starts_with(&format!("1 draw removed at event {eid} in A: ")), "{text}");
        assert!(text.lines().any(|line| line.split_whitespace().eq(["draws", "6", "5", "-1"])), "{text}");
    }
}

#[test]
fn two_draws_that_change_places_are_one_move() {
    APIS.into_iter().for_each(|api| _ = only_change(api, "order", "moved", "Row"));
}

#[test]
fn the_earliest_change_leads() {
    for api in APIS {
        // Constants are listed after shaders, unless they come first in the frame.
        let found = diff(&format!("{api}-changes-uniform"), &format!("{api}-changes-shader"), &["--json"]).json();
        let kinds: Vec<_> = found["changes"].as_array().unwrap().iter().map(|change| &change["kind"]).collect();
        assert_eq!(kinds, ["constants", "shader"]);
    }
}

#[test]
fn a_change_that_repeats_is_told_once() {
    // The two dialects of GLSL begin with other lines, and two of the three draws share their shaders.
    let found = diff("gl-quads", "gles-quads", &["--json"]).expect(1).json();
    let shaders = found["changes"].as_array().unwrap().iter().filter(|change| change["kind"] == "shader");
    let summaries: Vec<_> = shaders.map(|change| &change["summary"]).collect();
    assert_eq!(summaries, ["3 draws changed shader", "2 draws changed shader", "1 draw changed shader"]);
}

#[test]
fn text_from_a_capture_does_not_reach_the_terminal() {
    let text = diff("gl-quads", "gl-diagnostics", &["--all"]).expect(1).stdout;
    assert!(text.contains(r"\u{1b}[31mred") && !text.contains('\x1b'), "{text}");
}

#[test]
fn with_limits_only_they_decide() {
    let failed = against("gl", "draw", &["--fail-on", "texture_bytes,draws"]).expect(1).stdout;
    assert!(failed.ends_with("failed: draws rose by 1, over the limit of 0\n"), "{failed}");
    for (limit, status) in [("draws=1", 0), ("draws=20%", 0), ("draws=19%", 1), ("vertices=5", 1), ("clears", 0)] {
        against("gl", "draw", &["--fail-on", limit]).expect(status);
    }
    diff("gl-changes-draw", "gl-changes", &["--fail-on", "draws"]).expect(0);
    assert!(against("gl", "draw", &["--fail-on", "drws"]).expect(2).stderr.contains("does not know drws"));
}

#[test]
fn a_file_that_cannot_be_read_is_no_difference() {
    assert!(diff("gl-quads", "missing", &[]).expect(2).stderr.contains("missing.rdc"));
}

#[test]
fn replay_finds_the_pixels_and_the_first_event_that_differ() {
    for api in APIS {
        for (change, pixels) in [("uniform", 64), ("shader", 128), ("draw", 64)] {
            let found = against(api, change, &["--replay", "--repeats", "3", "--json"]).expect(1).json();
            let (replay, place) = (&found["replay"], &found["changes"][0]["events"][0]);
            assert_eq!(replay["differing_pixels"], pixels, "{api} {change}");
            assert_eq!(replay["divergence"], json!({"a": place["a"], "b": place["b"], "bisected": false}));
        }
        let found = against(api, "again", &["--replay", "--json"]).expect(0).json();
        assert_eq!((&found["replay"]["differing_pixels"], &found["replay"]["divergence"]), (&json!(0), &Value::Null));
    }
}

#[test]
fn replay_saves_the_pictures_and_checks_counters() {
    for api in APIS {
        let folder = TempDir::new().unwrap();
        let flags = ["--out", folder.path().to_str().unwrap(), "--fail-on", "samples_passed=63,pixels=64", "--json"];
        let found = against(api, "draw", &flags).expect(1).json();
        assert_eq!(found["exceeded"], json!(["samples_passed rose by 64, over the limit of 63"]));
        let at = |name: &str| Picture::read(&folder.path().join(name)).rgb(20, 20);
        assert_eq!([at("a.png"), at("b.png"), at("difference.png")], [[32, 32, 64], [255; 3], [255, 0, 255]]);
    }
}
