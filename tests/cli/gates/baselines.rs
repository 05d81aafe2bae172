//! A saved report in place of `diff`'s first capture.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::run_in;
use crate::{
    edited::Edited,
    support::{Ran, fixture},
};

fn report_of(scene: &str, flags: &[&str]) -> TempDir {
    let folder = TempDir::new().unwrap();
    run_in(&folder, &[&["share", &fixture(scene), "--report", "report.json"], flags].concat()).expect(0);
    folder
}

fn since(report: &TempDir, capture: &str, flags: &[&str]) -> Ran {
    run_in(report, &[&["diff", "report.json", capture], flags].concat())
}

fn stored(name: &str) -> String {
    fixture("").replace("/.rdc", &format!("/links/{name}"))
}

#[test]
fn a_capture_does_not_differ_from_its_own_report() {
    for (scene, flags) in [
        ("gl-markers", &[][..]),
        ("vk-quads", &["--no-names"]),
        ("vk-indirect", &[]),
        ("vk-indirect", &["--replay"]),
        ("gl-compute", &[]),
    ] {
        let diff = since(&report_of(scene, flags), &fixture(scene), &["--json"]).expect(0).json();
        assert_eq!([&diff["same"], &diff["from_report"]], [true; 2], "{diff}");
    }
    for (name, scene) in
        [("v1-report.json", "vk-quads"), ("v1-short.txt", "vk-quads"), ("v2-report.json", "vk-indirect")]
    {
        let printed = run_in(".", &["diff", &stored(name), &fixture(scene)]).expect(0).stdout;
        assert!(printed.starts_with("The frames are the same in all that a report holds."), "{printed}");
        run_in(".", &["diff", &stored(name), &fixture("vk-changes"), "--fail-on", "markers"]).expect(0);
        run_in(".", &["diff", &stored(name), &fixture("gl-markers"), "--fail-on", "markers"]).expect(1);
    }
}

#[test]
fn it_gives_the_totals_and_the_actions_that_the_capture_would() {
    let (report, more) = (report_of("gl-changes", &[]), fixture("gl-changes-draw"));
    let diff = since(&report, &more, &["--json"]).expect(1).json();
    let mut whole = run_in(".", &["diff", &fixture("gl-changes"), &more, "--json"]).expect(1).json();
    whole["totals"].as_array_mut().unwrap().retain(|total| total["key"] != "vertices");
    assert_eq!(diff["totals"], whole["totals"]);
    let outline = |diff: &Value| {
        let changes = diff["changes"].as_array().unwrap().iter();
        changes.map(|change| json!([change["kind"], change["name"], change["markers"]])).collect::<Vec<_>>()
    };
    assert_eq!(outline(&diff), outline(&whole));
    assert!(since(&report, &more, &["--fail-on", "draws"]).expect(1).stdout.contains("failed: draws rose by 1"));
    since(&report, &more, &["--fail-on", "draws=1,texture_bytes"]).expect(0);
    since(&report, &fixture("gl-changes-again"), &[]).expect(0);

    let changed = Edited::new("gl-changes").set("glDrawArrays", 1, "count", 3).replace(b"Last", b"Lost").save();
    let diff = since(&report, changed.to_str().unwrap(), &["--json"]).expect(1).json();
    let changes = diff["changes"].as_array().unwrap();
    let summaries: Vec<_> = changes.iter().map(|change| &change["summary"]).collect();
    assert_eq!(summaries, ["1 action changed arguments", "1 marker removed", "1 marker added"]);
    assert_eq!(changes[0]["events"], json!([{"a": 16, "b": 16}]));
    assert_eq!(changes[0]["details"], json!([{"name": "size", "a": "6", "b": "3", "varies": false}]));
}

#[test]
fn what_it_does_not_hold_is_refused_or_named() {
    let (report, capture) = (report_of("gl-changes", &[]), fixture("gl-changes-shader"));
    assert!(since(&report, &capture, &[]).expect(0).stdout.contains("Shaders, state, constants"));
    for key in ["vertices", "pixels", "api_errors", "gpu_duration"] {
        let said = since(&report, &capture, &["--fail-on", key]).expect(2).stderr;
        assert!(said.contains(&format!("a report does not hold {key}")), "{said}");
    }
    for flags in [&["--replay"][..], &["--out", "."], &["--skip", "11"]] {
        assert!(since(&report, &capture, flags).expect(2).stderr.contains("no frame to replay"));
    }
    let text = fs::read_to_string(report.path().join("report.json")).unwrap();
    fs::write(report.path().join("report.json"), &text[..200]).unwrap();
    assert!(since(&report, &capture, &[]).expect(2).stderr.contains("cut short"));
}

#[test]
fn a_provisional_count_passes_no_limit() {
    let capture = fixture("vk-indirect");
    let provisional = report_of("vk-indirect", &[]);
    assert!(since(&provisional, &capture, &["--fail-on", "draws"]).expect(2).stderr.contains("share --replay"));
    since(&provisional, &capture, &["--fail-on", "texture_bytes"]).expect(0);

    let settled = report_of("vk-indirect", &["--replay"]);
    since(&settled, &capture, &["--fail-on", "draws"]).expect(0);
    let no_arguments = Edited::new("vk-indirect").set("vkCmdDispatch", 0, "x", 1 << 30).save();
    assert!(
        since(&settled, no_arguments.to_str().unwrap(), &["--fail-on", "draws"]).expect(2).stderr.contains("left out")
    );
}
