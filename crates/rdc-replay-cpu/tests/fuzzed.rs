//! The fuzz targets that run shaders and frames, on a sound input and on all that they have found.

#[path = "../../../fuzz/execute.rs"]
mod execute;
#[allow(dead_code, reason = "the decoder's tests use the rest")]
#[path = "../../../fuzz/exercise.rs"]
mod exercise;

use std::fs;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

#[test]
fn the_targets_reach_the_machine_and_what_they_found_stays_fixed() {
    assert!(execute::shader(b"\0#version 330\nin vec4 p; void main() { gl_Position = p * p; }"));
    assert!(!execute::shader(b"\0#version 330\nvoid main() { gl_Position = absent; }"));
    assert!(execute::frame(fs::read(format!("{ROOT}/tests/fixtures/gl-quads.rdc")).unwrap()));

    for entry in fs::read_dir(format!("{ROOT}/fuzz/found")).unwrap().map(Result::unwrap) {
        let input = fs::read(entry.path()).unwrap();
        match entry.file_name().to_str().unwrap().split('-').next() {
            Some("shader") => _ = execute::shader(&input),
            Some("frame") => _ = execute::frame(exercise::file_around(&input).unwrap()),
            target => assert!(matches!(target, Some("file" | "stream" | "chunk")), "no test runs {entry:?}"),
        }
    }
}
