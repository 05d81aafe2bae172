//! Bad calls, and what the server will not read or write.

use std::fs;

use serde_json::json;
use tempfile::TempDir;

use super::on_cpu;
use crate::support::{Picture, agent::Agent, fixture, run};

#[test]
fn a_bad_call_says_how_to_mend_it_and_the_server_goes_on() {
    let mut agent = Agent::start(&["--device", "cpu"]);
    assert!(agent.error("problems", json!({})).contains("Call `open`"));
    agent.call("open", json!({ "path": fixture("gl-quads") }));
    for (tool, arguments, remedy) in [
        ("state", json!({}), "missing field `eid`"),
        ("state", json!({ "event": 13 }), "unknown field `event`, expected one of `eid`"),
        ("state", json!({ "eid": "13" }), "eid: invalid type"),
        ("state", json!({ "eid": 34 }), "from 1 to 33"),
        ("state", json!({ "eid": 13, "max_bytes": 5 }), "from 2000"),
        ("state", json!({ "eid": 13, "capture": "missing.rdc" }), "Give the whole path"),
        ("find_events", json!({ "where": "verticse > 3" }), "vertices"),
        ("picture", json!({ "region": [60, 60, 4294967295_u32, 1] }), "64 × 64"),
        ("picture", json!({ "overlay": "wire" }), "`wireframe`"),
        ("pixel_history", json!({ "pixel": [64, 0] }), "64"),
        ("debug_shader", json!({ "eid": 13 }), "exactly one of"),
        ("edit", json!({ "add": [{ "kind": "skipp" }] }), "expected one of `skip`"),
        ("open", json!({ "device": "no such GPU" }), "no such GPU"),
    ] {
        let error = agent.error(tool, arguments);
        assert!(error.contains(remedy), "{tool}: {error}");
    }
    assert_eq!(agent.data("state", json!({ "eid": 13 }))["call"], "glDrawArrays");
    assert_eq!(agent.data("vertices", json!({ "eid": 13, "from": u64::MAX }))["vertices"], json!([]));
}

#[test]
fn what_the_capture_says_stays_under_capture_data() {
    let mut agent = on_cpu("gl-quads");
    for (tool, arguments) in [("summarise", json!({})), ("find_events", json!({})), ("state", json!({ "eid": 21 }))] {
        let mut answer = agent.call(tool, arguments);
        assert!(answer["capture_data"].take().to_string().contains("Textured"));
        assert!(!answer.to_string().contains("Textured"), "{answer}");
    }
}

#[test]
fn it_reads_no_file_but_a_capture_and_follows_one_that_is_replaced() {
    let folder = TempDir::new().unwrap();
    let [secret, capture] = ["secret.rdc", "frame.rdc"].map(|name| folder.path().join(name));
    fs::write(&secret, "password = swordfish\n".repeat(20)).unwrap();
    fs::copy(fixture("gl-quads"), &capture).unwrap();
    let mut agent = Agent::start(&[capture.to_str().unwrap(), "--device", "cpu"]);
    agent.call("edit", json!({ "add": [{ "kind": "skip", "events": "13" }] }));
    for (tool, arguments) in [("open", json!({ "path": secret })), ("diff", json!({ "baseline": secret }))] {
        let error = agent.error(tool, arguments);
        assert!(error.contains("not a RenderDoc capture") && !error.contains("pass"), "{error}");
    }
    assert_eq!(agent.data("picture", json!({}))["edits_in_force"], 1);

    fs::copy(fixture("vk-quads"), &capture).unwrap();
    let summary = agent.data("summarise", json!({}));
    assert!(
        summary["api"] == "Vulkan" && summary["notes"][0].as_str().unwrap().contains("changed on disk"),
        "{summary}"
    );
}

#[test]
fn it_writes_only_new_files_under_the_folders_that_it_was_given() {
    let root = TempDir::new().unwrap();
    let allowed = root.path().join("allowed");
    fs::create_dir(&allowed).unwrap();
    assert!(on_cpu("gl-quads").error("picture", json!({ "save": allowed.join("a.png") })).contains("--write DIR"));

    let mut agent = Agent::start(&[&fixture("gl-quads"), "--device", "cpu", "--write", allowed.to_str().unwrap()]);
    agent.call("picture", json!({ "save": "a.png", "size": 16 }));
    assert_eq!(Picture::read(&allowed.join("a.png")).rgb(10, 10), [255, 0, 0]);
    let mut refused = vec!["a.png".into(), "../b.png".into(), root.path().join("b.png"), "b.rdc".into(), "..".into()];
    #[cfg(unix)]
    for (link, to, name) in [("out", "", "out/b.png"), ("link.png", "b.png", "link.png")] {
        std::os::unix::fs::symlink(root.path().join(to), allowed.join(link)).unwrap();
        refused.push(name.into());
    }
    for name in refused {
        assert!(agent.error("picture", json!({ "save": name })).contains("`save`"));
    }
    assert_eq!(fs::read_dir(&root).unwrap().count(), 1);

    agent.call("edit", json!({ "add": [{ "kind": "skip", "events": "13" }], "save": "fix.json" }));
    let [edits, out] = [allowed.join("fix.json"), allowed.clone()].map(|path| path.display().to_string());
    run(&["replay", &fixture("gl-quads"), "--device", "cpu", "--edits", &edits, "--out", &out]).expect(0);
    assert_eq!(Picture::read(&allowed.join("33.png")).rgb(10, 10), [32, 32, 64]);
}
