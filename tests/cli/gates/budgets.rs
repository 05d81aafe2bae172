//! Limits on a frame and on its markers. The values are those of `tests/scenes/README.md`.

use std::fs;

use serde_json::Value;

use super::{assert_says, column, gates, run_in};
use crate::{
    edited::Edited,
    files::{bytes, saved},
    support::{fixture, json},
};

fn stored() -> String {
    fixture("").replace("/.rdc", "/budgets/v1.toml")
}

#[track_caller]
fn limited(capture: &str, budget: &str, status: i32) -> Vec<Value> {
    gates(".", capture, &["--budget", budget], status)
}

#[track_caller]
fn under_file(capture: &str, budget: &str, status: i32) -> Vec<Value> {
    limited(capture, &saved("budget.toml", budget.as_bytes()).1, status)
}

#[test]
fn a_limit_holds_up_to_its_amount_and_no_further() {
    let quads = fixture("gl-quads");
    let kept = limited(&quads, "draws<=3, draws<4,draws>=3,draws>2,draws == 3,buffer_bytes<=76B", 0);
    assert_eq!(column(&kept, "value"), [3, 3, 3, 3, 3, 76]);
    let broken = limited(&quads, "draws<=2,draws<3,draws>=4,draws>3,draws==2,buffer_bytes<=75", 1);
    assert_eq!(column(&broken, "verdict"), ["failed"; 6]);

    let units =
        limited(&quads, "buffer_bytes<1.5KiB,buffer_bytes<2 MB,texture_bytes<256MiB,vertices<1.25k,calls<1_000", 0);
    assert_eq!(column(&units, "limit"), [1536, 2_000_000, 256 << 20, 1250, 1000]);
}

#[test]
fn totals_have_the_names_and_the_values_that_diff_gives_them() {
    let capture = fixture("vk-quads");
    let diff = json(&["diff", &capture, &capture]);
    let limit = |total: &Value| format!("{}=={}", total["key"].as_str().unwrap(), total["a"]);
    let limits: Vec<_> = diff["totals"].as_array().unwrap().iter().map(limit).collect();
    assert_eq!(column(&limited(&capture, &limits.join(","), 0), "verdict"), ["passed"; 12]);
}

#[test]
fn format_1_keeps_its_meaning_however_it_is_saved() {
    let text = fs::read_to_string(stored()).unwrap();
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf_16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in [text.as_bytes(), windows.as_bytes(), &utf_16] {
        let gates = limited(&fixture("vk-quads"), &saved("budget.toml", file).1, 1);
        let row = |gate: &Value| format!("{} | {} | {}", gate["name"], gate["verdict"], gate["value"]).replace('"', "");
        assert_eq!(
            gates.iter().map(row).collect::<Vec<_>>(),
            [
                "no unread-pass | passed | 0",
                "draws >= 1 | passed | 3",
                "draws <= 3 | passed | 3",
                "vertices == 24 | passed | 24",
                "buffer_bytes <= 512 B | passed | 76",
                "changes.targets < 2 | passed | 1",
                "samples_passed <= 1,000 | passed | 832",
                "Frame > Quads: draws <= 3 | passed | 3",
                "*ed: samples_passed <= 300 | failed | 384",
                "Plain | passed | null",
                "Überblendung | skipped | null",
            ]
        );
        assert_says(&gates[8], "failed", "384 in Frame > Quads > Textured (event 20), the worst of 2 regions");
    }
}

#[test]
fn a_mistake_is_shown_at_its_place_before_any_capture_is_opened() {
    let refusal = |budget: &str| run_in(".", &["check", "absent.rdc", "--budget", budget]).expect(2).stderr;
    assert_eq!(
        refusal("draws<=5,texture_byts<=1"),
        "rdscope: --budget:1:10: there is no measure \"texture_byts\": the nearest is \"texture_bytes\"\n  \
         draws<=5,texture_byts<=1\n           ^\n"
    );
    for (budget, place, words) in [
        ("texture_bytes<=2MIB", ":1:17:", "the nearest is \"MiB\""),
        ("draws=5", ":1:6:", "<="),
        ("draws<=1,000", ":1:10:", "thousands"),
        ("draws<=1.000", ":1:8:", "whole number"),
        ("draws<=-1", ":1:8:", "an amount is needed"),
        ("draws<=99999999999999999999", ":1:8:", "too many digits"),
        ("gpu_duration<=5", ":1:1:", "--fail-on"),
        ("absent.toml", "absent.toml", "readable file"),
    ] {
        let said = refusal(budget);
        assert!(said.contains(place) && said.contains(words), "{said}");
    }
    for (file, place, words) in [
        ("[frame]\n\tdrwas = 5", ":2:2:", "the nearest is \"draws\""),
        ("[frame]\nchanges.shader = 5", ":2:9:", "the nearest is \"changes.shaders\""),
        ("[frame]\nbuffer_bytes = \"5 Kib\"", ":2:19:", "the nearest is \"KiB\""),
        ("[frame]\ndraws = -5", ":2:9:", "whole number"),
        ("[frame]\ndraws = 5MiB", ":2:", "quoted"),
        ("[marker.Sky]\ndraws = 5", ":1:2:", "the nearest is \"markers\""),
        ("[markers.Sky]\noptinal = true", ":2:1:", "the nearest is \"optional\""),
        ("[markers.Sky]\ntexture_bytes = 1", ":2:1:", "memory_bytes"),
        ("[rules]\nof = []", ":2:1:", "the nearest is \"off\""),
        ("[rules]\noff = [\"empty-draw\", \"hiden-draw\"]", ":2:23:", "the nearest is \"hidden-draw\""),
        ("draws = 5", ":1:1:", "[frame]"),
        ("# Nothing\n[frame]", ":1:1:", "no limit"),
        ("later = 1\nrdscope_budget = 2", ":2:18:", "update it"),
    ] {
        let said = refusal(&saved("budget.toml", file.as_bytes()).1);
        assert!(said.contains(&format!("budget.toml{place}")) && said.contains(words), "{said}");
    }
}

#[test]
fn a_marker_that_matches_nothing_does_not_pass() {
    let budget = "[markers.Plian]\ndraws = 9\n[markers.\"Frame > Plain\"]\n[markers.\"*\"]\ndraws = 1";
    let gates = under_file(&fixture("gl-quads"), budget, 2);
    assert_says(&gates[0], "unchecked", "the nearest is \"Frame > Quads > Plain\"");
    assert_says(&gates[1], "unchecked", "the nearest is \"Frame > Quads > Plain\"");
    assert_says(&gates[2], "failed", "3 in Frame (event 2), the worst of 5 regions");
    assert_eq!(gates[2]["details"], serde_json::json!(["found 3 in Frame > Quads (event 6)"]));
}

#[test]
fn draws_that_only_the_gpu_knows_are_counted() {
    // The capture alone shows 10 draws, and none under this marker.
    let budget = "[frame]\ndraws = 12\n[markers.\"GPU count\"]\ndraws = 2\nvertices = 48";
    let gates = under_file(&fixture("vk-indirect"), budget, 1);
    assert_eq!(column(&gates, "value"), [13, 3, 48]);
    assert_eq!(column(&gates, "verdict"), ["failed", "failed", "passed"]);
}

#[test]
fn a_count_that_may_be_too_low_does_not_pass() {
    let no_arguments = Edited::new("vk-indirect").set("vkCmdDispatch", 0, "x", 1 << 30).save();
    let budget =
        "[frame]\ndraws = 12\nclears = 1\n[markers.\"CPU count\"]\ndraws = 3\n[markers.\"GPU count\"]\ndraws = 2";
    let gates = under_file(no_arguments.to_str().unwrap(), budget, 2);
    assert_eq!(column(&gates, "verdict"), ["unchecked", "passed", "passed", "unchecked"]);
    assert_says(&gates[3], "unchecked", "depends on work that was left out");

    let gates = limited(&fixture("gl-feedback"), "vertices<=30,input_vertices<=29,draws<=6", 2);
    assert_says(&gates[0], "unchecked", "only the GPU knows the size of 1 draw");
    assert_eq!(column(&gates[1..], "verdict"), ["failed", "passed"]);

    let unknown_draw = Edited::new("gl-quads").renumber("glDrawElements", 1999).save();
    assert_says(&limited(unknown_draw.to_str().unwrap(), "draws<=2", 2)[0], "unchecked", "cannot be read");

    let unknown_format = Edited::new("vk-quads").set("vkCreateImage", 0, "format", 987_654).save();
    let gates = limited(unknown_format.to_str().unwrap(), "texture_bytes<=1MiB,buffer_bytes<=1MiB", 2);
    assert_eq!(column(&gates, "verdict"), ["unchecked", "passed"]);

    let left_out = Edited::new("gl-quads").replace(b"texture(", b"textura(").save();
    assert_says(&limited(left_out.to_str().unwrap(), "samples_passed<=500", 2)[0], "unchecked", "left out");
}

#[test]
fn a_capture_that_is_cut_short_passes_no_gate() {
    let whole = fs::read(Edited::new("gl-quads").save()).unwrap();
    let (_folder, cut) = saved("cut.rdc", &whole[..whole.len() - 600]);
    let checked =
        run_in(".", &["check", &cut, "--budget", "draws<=3", "--off", "undrawn-present", "--json"]).expect(2).json();
    assert_eq!(column(checked["captures"][0]["gates"].as_array().unwrap(), "verdict"), ["unchecked"; 2]);
}

#[test]
fn advice_fails_only_under_a_rule_that_is_enforced() {
    let (_folder, capture) = saved("frame.rdc", &bytes("vk-indirect"));
    let check = |flags: &[&str]| run_in(".", &[&["check", &capture], flags].concat());
    assert!(check(&["--json"]).expect(0).json().is_array());
    let gates = gates(".", &capture, &["--enforce", "redundant-state,unread-pass"], 1);
    assert_eq!(column(&gates, "verdict"), ["failed", "passed"]);

    let (_folder, off) = saved("off.toml", b"rules.off = ['redundant-state']");
    assert!(!check(&["--budget", &off]).expect(0).stdout.contains("redundant-state"));
    assert!(check(&["--budget", &off, "--enforce", "redundant-state"]).expect(2).stderr.contains("both enforced and"));
    assert!(check(&["--quick", "--enforce", "hidden-draw"]).expect(2).stderr.contains("--quick leaves it out"));
    assert!(check(&["--enforce", "hiden-draw"]).expect(2).stderr.contains("the nearest is \"hidden-draw\""));
}

#[test]
fn an_error_fails_a_frame_that_keeps_its_budget() {
    assert_eq!(column(&limited(&fixture("vk-mistakes"), "draws<=1M", 1), "verdict"), ["passed"]);
}
