//! `rdscope replay --overlay`

use serde_json::Value;
use tempfile::TempDir;

use super::DEVICES;
use crate::{
    replaying::{RED, replay},
    support::{Picture, Ran, fixture},
};

fn overlay(scene: &str, eid: u32, name: &str, device: &[&str]) -> (Picture, Value) {
    let out = TempDir::new().unwrap();
    let report =
        Ran::of(&mut replay(&fixture(scene), &[eid], &[&["--overlay", name], device].concat(), &out)).expect(0).json();
    (Picture::read(&out.path().join(format!("{eid}-{name}.png"))), report["saved"][0].clone())
}

fn pixels_by_class(saved: &Value) -> Vec<u64> {
    saved["legend"].as_array().unwrap().iter().map(|class| class["pixels"].as_u64().unwrap()).collect()
}

#[test]
fn each_class_has_the_pixels_that_the_scene_gives_it() {
    let cases: [(&str, u32, &str, &[u64]); 12] = [
        ("gl-pixels", 21, "changed", &[256]),
        ("gl-pixels", 21, "depth", &[256, 256]),
        ("gl-pixels", 56, "stencil", &[256, 0]),
        ("gl-pixels", 29, "culling", &[256, 0]),
        ("gl-pixels", 14, "culling", &[0, 256]),
        ("gl-pixels", 91, "nan", &[0, 0, 4]),
        ("gl-pixels", 91, "range", &[8, 16, 4]),
        ("gl-pixels", 14, "triangle-size", &[0, 0, 0, 256, 0, 0, 0, 0]),
        ("vk-steps", 51, "depth", &[1024, 1280]),
        ("vk-steps", 51, "overdraw", &[1280, 0, 0, 0, 0, 0, 0, 0]),
        ("vk-steps", 51, "pass-overdraw", &[1280 + 768, 192, 64, 0, 0, 0, 0, 0]),
        // Both triangles are in each of the eight quads along the diagonal.
        ("gl-quads", 13, "quad-overdraw", &[256 - 32, 32, 0, 0, 0, 0, 0, 0]),
    ];
    for (scene, eid, name, expected) in cases {
        for device in DEVICES {
            assert_eq!(
                pixels_by_class(&overlay(scene, eid, name, device).1),
                expected,
                "{name} of {scene} on {device:?}"
            );
        }
    }
}

#[test]
fn an_outline_is_upright_and_leaves_the_draws_own_pixels() {
    for (scene, eid) in [("gl-quads", 13), ("vk-quads", 18)] {
        let (picture, saved) = overlay(scene, eid, "outline", DEVICES[0]);
        let line: [u8; 4] = serde_json::from_value(saved["legend"][1]["colour"].clone()).unwrap();
        assert_eq!([picture.rgb(8, 10), picture.rgb(23, 23)], [RED; 2]);
        assert!([[7, 10], [24, 10], [10, 7], [10, 24]].iter().all(|&[x, y]| picture.rgb(x, y) == line[..3]));
        assert_eq!(pixels_by_class(&saved)[1], 4 * 16);
    }
}

#[test]
fn the_scissor_and_the_wireframe_are_where_the_scene_has_them() {
    let (_, saved) = overlay("gl-pixels", 39, "viewport", DEVICES[0]);
    assert_eq!(saved["legend"][2]["label"], "Cut off by the scissor");
    assert_eq!(pixels_by_class(&saved)[2], 256);

    let (picture, _) = overlay("gl-quads", 13, "wireframe", DEVICES[0]);
    assert!(picture.rgb(10, 12) == RED && picture.rgb(15, 16) != RED);
}

#[test]
fn an_overlay_that_does_not_apply_says_why() {
    for (eid, name, cause) in [(13, "depth", "event 13 has no depth test"), (5, "outline", "event 5 is no draw")] {
        let (_, saved) = overlay("gl-quads", eid, name, DEVICES[0]);
        assert_eq!(saved["notes"][0], cause);
        assert_eq!(pixels_by_class(&saved).iter().sum::<u64>(), 0);
    }
}
