//! The rules of `rdscope check` that run shaders.

use serde_json::{Value, json};

use super::funnel::draws;
use crate::support::{fixture, run};

const RULES: [&str; 6] =
    ["blank-target", "empty-draw", "non-finite-output", "hidden-draw", "redundant-draw", "missing-mips"];

/// The problems that those rules find.
fn check(scene: &str, args: &[&str], status: i32) -> Vec<Value> {
    let all = run(&[&["check", &fixture(scene), "--json"], args].concat()).expect(status).json();
    all.as_array()
        .unwrap()
        .iter()
        .filter(|problem| RULES.iter().any(|rule| problem["rule"] == *rule))
        .cloned()
        .collect()
}

#[test]
fn each_rule_finds_its_own_draws_and_no_others() {
    let (markers, problems) = (draws("gl-funnel"), check("gl-funnel", &[], 1));
    let of = |rule: &'static str| problems.iter().filter(move |problem| problem["rule"] == rule);
    let found = |rule, severity: &str| {
        assert!(of(rule).all(|problem| problem["severity"] == severity), "{rule}");
        let mut events: Vec<_> =
            of(rule).flat_map(|it| it["events"].as_array().unwrap()).filter_map(Value::as_u64).collect();
        events.sort_unstable();
        events.iter().map(|eid| &*markers[eid]).collect::<Vec<_>>().join(", ")
    };
    assert_eq!(found("blank-target", "warning"), "Mirror");
    assert_eq!(
        found("empty-draw", "warning"),
        "Two vertices, Not rasterised, Nowhere, Empty scissor, Empty viewport, Greater, Masked, Kept"
    );
    assert_eq!(
        found("hidden-draw", "advice"),
        "No vertices, Left, Above, Far, Behind, Shrunk, Flat, Back, Tiny, Scissored, Discarded, Stencilled, Hidden"
    );
    assert_eq!(found("redundant-draw", "advice"), "Transparent, Twice");
    assert_eq!(found("non-finite-output", "warning"), "Infinite");
    assert_eq!(found("missing-mips", "advice"), "Minified");

    let sizes = |rule| of(rule).map(|problem| problem["size"]["amount"].as_u64().unwrap()).collect::<Vec<_>>();
    assert_eq!((sizes("redundant-draw"), sizes("missing-mips")), (vec![256, 64], vec![256]));
    let infinite = of("non-finite-output").next().unwrap();
    assert!(
        infinite["message"].as_str().unwrap().contains("inf to the green of pixel 24, 33 in \"Scene\""),
        "{infinite}"
    );
    assert_eq!(
        (&infinite["evidence"][0]["kind"], &infinite["evidence"][0]["pixel"]),
        (&json!("pixel"), &json!([24, 33]))
    );
}

#[test]
fn a_cause_that_is_found_by_reading_comes_before_its_empty_draw() {
    let all = run(&["check", &fixture("gl-funnel"), "--json"]).expect(1).json();
    let markers = draws("gl-funnel");
    let is_of_nan = |problem: &&Value| markers.get(&problem["eid"].as_u64().unwrap()).is_some_and(|it| it == "Nowhere");
    let rules: Vec<_> = all.as_array().unwrap().iter().filter(is_of_nan).map(|problem| &problem["rule"]).collect();
    assert_eq!(rules, ["garbage-constant", "empty-draw"]);
}

#[test]
fn a_frame_in_which_nothing_is_drawn_is_an_error() {
    let [problem] = &check("gl-blank", &[], 1)[..] else { panic!("there is not one problem") };
    assert_eq!((&problem["rule"], &problem["severity"]), (&json!("blank-target"), &json!("error")));
    assert!(
        problem["message"]
            .as_str()
            .unwrap()
            .starts_with("Nothing is drawn in the whole frame. All its 2 primitives are culled")
    );
    assert!(check("gl-blank", &["--quick"], 0).is_empty());
}

#[test]
fn scenes_whose_draws_are_all_seen_trip_none() {
    for scene in ["gl-quads", "vk-quads", "vk-steps"] {
        assert_eq!(check(scene, &[], 0), [] as [Value; 0], "{scene}");
    }
}
