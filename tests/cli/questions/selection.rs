//! `--fields` and `--limit`

use serde_json::json;

use super::{json, refuses, run};

#[test]
fn fields_pass_through_lists_and_keep_the_digits_of_the_whole() {
    assert_eq!(
        json("info @gl-quads --fields counts.draws,back_buffer"),
        json!({"counts": {"draws": 3}, "back_buffer": [64, 64]})
    );
    let names = json("state @vk-quads --event 26 --fields constants.stage");
    assert_eq!(names, json!({"constants": [{"stage": "vertex"}, {"stage": "fragment"}]}));
    let bound = run(r#"query @vk-quads shaders.bound {"eid":26} --fields resource --limit 1"#).expect(0).json();
    assert_eq!(bound, json!([{"resource": 163}]));

    let model = "state @gl-fixed --all --model";
    let whole = json(model);
    let keys: Vec<_> = whole[0].as_object().unwrap().keys().map(String::as_str).collect();
    assert_eq!(json(&format!("{model} --limit 1 --fields {}", keys.join(","))), json!([whole[0]]));
    assert_eq!(json("info @gl-quads --fields counts,counts.draws")["counts"], json("info @gl-quads")["counts"]);
}

#[test]
fn a_misspelt_field_is_refused_and_one_that_is_only_absent_is_not() {
    refuses("info @gl-quads --json --fields counts.drews", "no counts.drews. The nearest is counts.draws");
    refuses("events @gl-quads --json --limit 0 --fields eid,nmae", "The nearest is name");
    refuses("events @gl-quads --json --fields eid.", "there is no eid.");
    refuses(
        r#"query @gl-quads filter.find {"filter":"","rows":{"start":0,"end":1}} --fields rows.columns.nmae"#,
        "rows.columns.name",
    );
    refuses("events @gl-quads --fields eid", "--json");
    refuses("events @gl-quads --columns shader --json --fields columns.shadr", "The nearest is columns.shader");
    assert_eq!(json("events @gl-quads --where eid>99 --columns shader --fields columns.shader"), json!([]));
    assert_eq!(json("info @gl-quads --fields provisional_after"), json!({}));
    assert_eq!(json("info @gl-quads --fields bookmarks.text"), json!({"bookmarks": []}));
}

#[test]
fn a_limit_keeps_the_first_rows_and_says_so() {
    let cut = run("events @gl-quads --all --json --limit 2 --fields eid").expect(0);
    assert!(cut.json() == json!([{"eid": 1}, {"eid": 2}]) && cut.stderr.contains("more rows"), "{}", cut.stdout);
    assert_eq!(run("events @gl-quads --all --json --limit 33").expect(0).stderr, "");

    let cut = run("info @gl-quads-annotated --json --limit 1 --fields bookmarks.eid,back_buffer").expect(0);
    assert_eq!(cut.json(), json!({"bookmarks": [{"eid": 13}], "back_buffer": [64, 64]}));
    assert!(cut.stderr.contains("bookmarks has 2 rows"), "{}", cut.stderr);
}

#[test]
fn a_limit_changes_no_verdict() {
    assert_eq!(run("diff @gl-changes @gl-changes-uniform --json --limit 0").status, 1);
}
