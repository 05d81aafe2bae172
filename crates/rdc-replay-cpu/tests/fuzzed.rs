//! The fuzz targets that run shaders and frames, on a sound input and on all that they have found.

#[path = "../../../fuzz/execute.rs"]
mod execute;
#[allow(dead_code, reason = "the decoder's tests use the rest")]
#[path = "../../../fuzz/exercise.rs"]
mod exercise;

use std::fs;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

#[test]
fn the_targets_reach_the_machine_and_a_picture() {
    assert!(execute::shader(b"\0#version 330\nin vec4 p; void main() { gl_Position = p * p; }"));
    assert!(!execute::shader(b"\0#version 330\nvoid main() { gl_Position = absent; }"));
    assert!(execute::frame(fs::read(format!("{ROOT}/tests/fixtures/gl-quads.rdc")).unwrap()));
}

#[test]
fn what_the_fuzzers_found_stays_fixed() {
    for entry in fs::read_dir(format!("{ROOT}/fuzz/found/running")).unwrap().map(Result::unwrap) {
        let input = fs::read(entry.path()).unwrap();
        match entry.file_name().to_str().unwrap().starts_with("shader") {
            true => execute::shader(&input),
            false => execute::frame(exercise::file_around(&input).unwrap()),
        };
    }
}
