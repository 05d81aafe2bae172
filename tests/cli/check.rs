//! `rdscope check`, with the rules that only read.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{Ran, fixture, hide_drivers, json, rdscope, run};

/// Those that no region can hold, since they are about the whole frame.
const OF_THE_FRAME: [&str; 2] = ["undrawn-present", "unused-resource"];

fn check(scene: &str, flags: &[&str]) -> Ran {
    let mut command = rdscope(&[&["check", &fixture(scene), "--quick"], flags].concat());
    Ran::of(hide_drivers(&mut command))
}

fn problems(scene: &str, flags: &[&str]) -> Vec<Value> {
    serde_json::from_str(&check(scene, &[flags, &["--json"]].concat()).stdout).unwrap()
}

fn of_rule<'a>(problems: &'a [Value], rule: &'a str) -> impl Iterator<Item = &'a Value> {
    problems.iter().filter(move |problem| problem["rule"] == rule)
}

/// Each region's name, with its events.
fn regions(scene: &str) -> Vec<(String, Vec<Value>)> {
    let mut regions: Vec<(String, Vec<Value>)> = Vec::new();
    for event in json(&["events", &fixture(scene), "--all"]).as_array().unwrap() {
        if event["kind"] == "region" {
            regions.push((event["name"].as_str().unwrap().into(), Vec::new()));
        } else if event["markers"] != serde_json::json!([]) {
            regions.last_mut().unwrap().1.push(event["eid"].clone());
        }
    }
    regions
}

#[test]
fn each_rule_finds_its_mistake_and_not_the_mended_twin() {
    let mut tried: BTreeSet<_> = OF_THE_FRAME.map(String::from).into();
    let mut faults = Vec::new();
    for scene in ["gl-mistakes", "vk-mistakes"] {
        let problems = problems(scene, &[]);
        for (name, events) in regions(scene) {
            let is_inside =
                |problem: &&Value| problem["events"].as_array().unwrap().iter().any(|it| events.contains(it));
            let mut inside = problems.iter().filter(is_inside);
            match name.split_once(' ') {
                Some((rule, verdict @ ("doubtful" | "certain"))) => {
                    let own = inside.filter(|problem| problem["rule"] == rule || problem["severity"] == "error");
                    let found: Vec<_> = own.map(|problem| [&problem["rule"], &problem["severity"]]).collect();
                    if found != [[rule, if verdict == "certain" { "error" } else { "warning" }]] {
                        faults.push(format!("{scene}, {name} at {}: {found:?}", events[0]));
                    }
                }
                Some((rule, _)) => {
                    let alarms = inside.filter(|problem| problem["rule"] == rule || problem["severity"] != "advice");
                    faults.extend(alarms.map(|problem| format!("{scene}, {name}: {problem}")));
                }
                None if inside.any(|problem| problem["rule"] == name) => _ = tried.insert(name),
                None => faults.push(format!("{scene}: {name} finds nothing")),
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    let rules = json(&["rules"]);
    let reading = rules.as_array().unwrap().iter().filter(|rule| rule["phase"] == "reading");
    assert_eq!(tried, reading.map(|rule| rule["name"].as_str().unwrap().into()).collect());
}

#[test]
fn a_frame_that_never_reaches_its_window_and_an_idle_texture_are_found() {
    let message =
        |scene, rule| of_rule(&problems(scene, &[]), rule).next().map(|problem| problem["message"].to_string());
    assert!(message("vk-mistakes", "undrawn-present").unwrap().contains("Offscreen"));
    assert_eq!(message("vk-steps", "undrawn-present"), None);
    assert!(message("gl-mistakes", "unused-resource").unwrap().contains(r#"\"Array\" (32.0 KiB)"#));
    assert_eq!(message("gl-steps", "unused-resource"), None);
}

#[test]
fn a_sound_frame_has_no_error_or_warning() {
    for scene in ["gl-quads", "gles-quads", "vk-quads", "gl-steps", "vk-steps", "gl-multidraw", "vk-indirect"] {
        let ran = check(scene, &[]).expect(0);
        assert!(ran.stdout.contains("0 errors, 0 warnings"), "{scene}: {}", ran.stdout);
    }
}

#[test]
fn a_problem_has_its_values_its_evidence_and_its_size() {
    let problems = problems("gl-mistakes", &[]);
    let first = |rule| of_rule(&problems, rule).next().unwrap();
    let says = |rule, words: &str| assert!(first(rule)["message"].as_str().unwrap().contains(words), "{}", first(rule));
    says("index-type", "is GL_FLOAT");
    says("out-of-range", "holds only 2: 16 bytes");
    let too_many = r#"12 indices of 16 bits from index 0, but "Indices" holds only 6"#;
    let counted = of_rule(&problems, "out-of-range").find(|it| it["message"].as_str().unwrap().contains(too_many));
    assert_eq!(counted.unwrap()["severity"], "warning", "it still draws its six indices");
    says("unwritten-position", "`.w` of the position");
    says("unwritten-variable", "`sum` at line 8");
    says("short-constants", "reads 32 bytes of `Place`, but it is given only 16");

    let constant = first("garbage-constant");
    let link = |kind| constant["evidence"].as_array().unwrap().iter().find(|link| link["kind"] == kind).unwrap();
    assert_eq!(link("constant")["name"], "transform");
    let events = json(&["events", &fixture("gl-mistakes"), "--all"]);
    assert_eq!(events[link("call")["eid"].as_u64().unwrap() as usize - 1]["name"], "glUniformMatrix4fv");
    assert!(
        of_rule(&problems, "garbage-constant")
            .any(|it| it["message"].as_str().unwrap().starts_with("`bones[1]` holds NaN"))
    );

    assert_eq!(first("unread-clear")["size"], serde_json::json!({"amount": 64 * 64 * 4, "unit": "bytes"}));
    assert_eq!(first("mergeable-draws")["size"], serde_json::json!({"amount": 9, "unit": "draws"}));
    let repeated = of_rule(&problems, "redundant-state").find(|it| it["message"].to_string().contains("glDepthFunc"));
    assert_eq!(repeated.unwrap()["events"].as_array().unwrap().len(), 4);
}

#[test]
fn errors_come_first_and_set_the_status_unless_their_rules_are_off() {
    let all = problems("vk-mistakes", &[]);
    let mut severities: Vec<_> = all.iter().map(|problem| &problem["severity"]).collect();
    severities.dedup();
    assert_eq!(severities, ["error", "warning", "advice"]);
    assert!(check("vk-mistakes", &[]).expect(1).stdout.starts_with("error: attribute-type\n  event "));

    let errors: Vec<_> =
        all.iter().filter(|it| it["severity"] == "error").map(|it| it["rule"].as_str().unwrap()).collect();
    check("vk-mistakes", &["--off", &errors.join(",")]).expect(0);
    assert_eq!(problems("vk-mistakes", &["--off", "attribute-type"]), all[1..]);
    let misspelt = check("vk-mistakes", &["--off", "atribute-typ"]).expect(2);
    assert!(misspelt.stderr.contains("the nearest is \"attribute-type\""), "{}", misspelt.stderr);
}

#[test]
fn errors_that_only_spoil_colours_follow_the_others() {
    let all = problems("gl-mistakes", &[]);
    let place = |rule| all.iter().position(|problem| problem["rule"] == rule).unwrap();
    let (empty_slot, no_position) = (place("unbound-resource"), place("unwritten-position"));
    assert!(all[empty_slot]["eid"].as_u64() < all[no_position]["eid"].as_u64());
    assert_eq!(all[empty_slot]["severity"], "error");
    assert!(no_position < empty_slot);
}

#[test]
fn a_target_that_is_sampled_after_its_depth_prepass_alone_is_blank() {
    let all = run(&["check", &fixture("gl-mistakes"), "--json"]).expect(1).json();
    let mut blank = of_rule(all.as_array().unwrap(), "blank-target");
    assert!(blank.any(|problem| problem["message"].as_str().unwrap().contains(r#"a colour of "Masked""#)));
}

#[test]
fn a_gpu_changes_no_verdict() {
    let beside =
        run(&["check", &fixture("gl-diagnostics"), "--quick", "--json", "--device", "llvmpipe"]).expect(1).json();
    assert_eq!(beside.as_array().unwrap(), &problems("gl-diagnostics", &[]));
}

#[test]
fn an_edit_that_mends_a_problem_takes_it_away() {
    let before = problems("gl-mistakes", &[]);
    let broken = of_rule(&before, "garbage-constant").find(|it| it["message"].to_string().contains("bones")).unwrap();
    let shader = broken["evidence"].as_array().unwrap().iter().find(|link| link["kind"] == "shader").unwrap();
    let edit = serde_json::json!({"kind": "constant", "shader": shader["resource"], "block": "Skin", "name": "bones[1]",
        "values": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1], "events": broken["eid"].to_string()});
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, serde_json::json!({"rdscope_edits": 1, "edits": [edit]}).to_string()).unwrap();
    let after = problems("gl-mistakes", &["--edits", file.path().to_str().unwrap()]);
    assert_eq!(
        after.iter().collect::<Vec<_>>(),
        before.iter().filter(|&problem| problem != broken).collect::<Vec<_>>()
    );
}
