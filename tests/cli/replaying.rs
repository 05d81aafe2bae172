//! What the tests of the two back ends share.

use std::{fs, process::Command};

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Picture, Ran, fixture, is_under_wine, json, rdscope};

pub const BACKGROUND: [u8; 3] = [32, 32, 64];
pub const RED: [u8; 3] = [255, 0, 0];
pub const GREEN: [u8; 3] = [0, 255, 0];
pub const BLUE: [u8; 3] = [0, 0, 255];
pub const YELLOW: [u8; 3] = [255, 255, 0];
pub const CYAN: [u8; 3] = [0, 255, 255];
pub const WHITE: [u8; 3] = [255; 3];

pub fn replay(path: &str, events: &[u32], args: &[&str], out: &TempDir) -> Command {
    let events: Vec<_> = events.iter().map(u32::to_string).collect();
    let mut command = rdscope(&["replay", path, "--json", "--event", &events.join(",")]);
    command.args(args).arg("--out").arg(out.path());
    command
}

/// Visits the events in the order given, all in one replay, which must have nothing to note.
pub fn save(scene: &str, events: &[u32], args: &[&str]) -> TempDir {
    let out = TempDir::new().unwrap();
    let report = Ran::of(&mut replay(&fixture(scene), events, args, &out)).expect(0).json();
    let is_expected = |note: &Value| is_under_wine() && note.to_string().contains("stands in for OpenGL ES");
    assert!(report["notes"].as_array().unwrap().iter().all(is_expected), "{scene}: {}", report["notes"]);
    out
}

pub fn pictures<const N: usize>(scene: &str, events: [u32; N], args: &[&str]) -> [Picture; N] {
    let out = save(scene, &events, args);
    events.map(|eid| Picture::read(&out.path().join(format!("{eid}.png"))))
}

pub fn id_of(scene: &str, name: &str) -> String {
    let resources = json(&["resources", &fixture(scene)]);
    resources.as_array().unwrap().iter().find(|one| one["name"] == name).unwrap()["id"].to_string()
}

pub fn words<const N: usize>(scene: &str, events: [u32; N], name: &str, args: &[&str]) -> [Vec<u32>; N] {
    let id = id_of(scene, name);
    let out = save(scene, &events, &[&["--raw", "--resource", &id], args].concat());
    let bytes = events.map(|eid| fs::read(out.path().join(format!("{eid}.bin"))).unwrap());
    bytes.map(|bytes| bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect())
}

/// Texels on the diagonal of a named RGBA8 image that is 64 wide.
pub fn diagonal<const N: usize, const M: usize>(
    scene: &str,
    events: [u32; N],
    name: &str,
    args: &[&str],
    at: [usize; M],
) -> [[[u8; 3]; M]; N] {
    words(scene, events, name, args).map(|texels| at.map(|at| *texels[65 * at].to_le_bytes().first_chunk().unwrap()))
}

pub fn area(picture: &Picture, colour: [u8; 3]) -> usize {
    picture.rgba.iter().filter(|pixel| pixel[..3] == colour).count()
}

/// Of each draw and dispatch.
pub fn counts(scene: &str, key: &str) -> Vec<(u64, u64)> {
    let rows = json(&["counters", &fixture(scene), "--repeats", "1"]);
    let count = |row: &Value| Some((row["eid"].as_u64()?, row["counters"][key].as_u64()?));
    rows.as_array().unwrap().iter().filter_map(count).collect()
}

/// All the events of a scene but those before it has a target.
pub fn events(scene: &str) -> Vec<u32> {
    let actions = json(&["events", &fixture(scene), "--replay"]);
    let actions = actions.as_array().unwrap();
    let eid = |action: Option<&Value>| action.unwrap()["eid"].as_u64().unwrap() as u32;
    (eid(actions.iter().find(|action| action["kind"] == "clear"))..=eid(actions.last())).collect()
}

pub fn assert_same_forwards_and_backwards(scene: &str) {
    let mut events = events(scene);
    let forwards = save(scene, &events, &["--raw"]);
    events.reverse();
    let backwards = save(scene, &events, &["--raw"]);
    let names: Vec<_> = fs::read_dir(&forwards).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert!(names.len() >= events.len());
    for name in names {
        let [forwards, backwards] = [&forwards, &backwards].map(|out| fs::read(out.path().join(&name)).unwrap());
        assert!(forwards == backwards, "{scene}, {}", name.display());
    }
}
