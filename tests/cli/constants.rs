//! What changed in a draw's constants, and which call set each. `tests/scenes/gl-values.c` states the right answers.

use serde_json::{Value, json};

use crate::support::{self, fixture, run};

/// Each value that is marked as changed, with its text, what it was, and the event that set it.
fn changes(scene: &str, eid: u32) -> Vec<Value> {
    fn gather(parent: &str, constants: &Value, found: &mut Vec<Value>) {
        for it in constants.as_array().unwrap().iter().filter(|it| it["changed"] == true) {
            let path = format!("{parent}/{}", it["name"].as_str().unwrap());
            if it["members"] == json!([]) {
                found.push(json!([path, it["text"], it["was"], it["set_at"]]));
            }
            gather(&path, &it["members"], found);
        }
    }
    let report = support::json(&["state", &fixture(scene), "--event", &eid.to_string()]);
    let mut found = Vec::new();
    for block in report["constants"].as_array().unwrap().iter().flat_map(|stage| stage["blocks"].as_array().unwrap()) {
        gather("", &block["constants"], &mut found);
    }
    found
}

#[test]
fn a_changed_value_has_its_previous_value_and_its_own_call() {
    let expected = [
        json!(["/baseColor", "0, 0, 1, 0.5", "1, 0.5, 0, 1", 19]),
        json!(["/turn", "1, 0.12345679; 0, 1", "1, 0; 0, 1", 20]),
        json!(["/lamps/[3]/power", "inf", "1", 22]),
        json!(["/lamps/[150]/power", "NaN", "1", 21]),
    ];
    assert_eq!(changes("gl-values", 24), expected);
    assert!(changes("vk-quads", 26).contains(&json!(["/rect", "32, 8, 24, 16", "8, 8, 16, 16", 24])));

    let text = run(&["state", &fixture("gl-values"), "--event", "24"]).expect(0).stdout;
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(text.contains("baseColor vec4 0, 0, 1, 0.5 * was 1, 0.5, 0, 1 (set at 19)"), "{text}");
}

#[test]
fn only_what_differs_is_marked_and_that_includes_unlisted_elements() {
    assert!(changes("gl-values", 14).is_empty() && changes("gl-values", 17).is_empty());
    assert_eq!(changes("gl-values", 28), [json!(["/samples/[1024]", "176 more, not listed", null, null])]);
}
