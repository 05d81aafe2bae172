//! Paths with spaces and other scripts, and on Windows with drive letters and backslashes.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::json;
use tempfile::TempDir;

use crate::{
    replaying::{BLUE, RED},
    support::{Picture, agent::Agent, fixture, is_under_wine, json, run},
};

/// As a user of the binary's own system writes it. Wine's drive Z is the root.
pub fn spelt(path: &Path) -> String {
    let path = path.to_str().unwrap();
    if is_under_wine() { format!("Z:{}", path.replace('/', "\\")) } else { path.into() }
}

fn awkward_capture(root: &TempDir) -> PathBuf {
    let capture = root.path().join("Мои кадры & 100%/図 = 1.rdc");
    fs::create_dir(capture.parent().unwrap()).unwrap();
    fs::copy(fixture("gl-quads"), &capture).unwrap();
    capture
}

#[test]
fn commands_read_and_write_them() {
    let root = TempDir::new().unwrap();
    let capture = awkward_capture(&root);
    let [shader, out] = ["μπλε = 1.frag", "결과 2"].map(|name| capture.with_file_name(name));
    fs::write(&shader, "#version 330\nout vec4 colour;\nvoid main() { colour = vec4(0, 0, 1, 1); }\n").unwrap();
    let replacement = format!("{}={}", fragment_shader(), spelt(&shader));
    run(&["replay", &spelt(&capture), "--event", "13", "--replace-shader", &replacement, "--out", &spelt(&out)])
        .expect(0);
    assert_eq!(Picture::read(&out.join("13.png")).rgb(10, 10), BLUE);

    let overwriting = run(&["export", &spelt(&capture), "--out", &spelt(&capture)]).expect(2);
    assert!(overwriting.stderr.contains("図 = 1.rdc is the capture itself"), "{}", overwriting.stderr);
}

fn fragment_shader() -> String {
    json(&["shader", &fixture("gl-quads"), "--event", "13", "--stage", "fragment"])["shader"].to_string()
}

#[test]
fn an_agent_gets_them_back_as_it_would_write_them() {
    let root = TempDir::new().unwrap();
    let capture = awkward_capture(&root);
    let mut agent = Agent::start(&["--device", "cpu", "--write", &spelt(root.path())]);
    let opened = agent.call("open", json!({ "path": spelt(&capture) })).to_string();
    assert!(opened.contains(&json!(spelt(&capture)).to_string()), "{opened}");

    let picture = capture.with_file_name("絵 1.png");
    let saved = agent.call("picture", json!({ "save": spelt(&picture), "size": 16 })).to_string();
    assert!(saved.contains(&json!(spelt(&picture)).to_string()), "{saved}");
    assert_eq!(Picture::read(&picture).rgb(10, 10), RED);

    // On Windows that would be a hidden part of the capture.
    let stream = agent.try_call("picture", json!({ "save": format!("{}:a.png", spelt(&capture)) }));
    assert_eq!(stream["error"].as_str().is_some_and(|error| error.contains("must be a file's name")), is_under_wine());
}
