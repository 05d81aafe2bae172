//! `counters --explain`, and the sources of sampled counters on a machine that has none.

use serde_json::{Value, json};

use crate::support::{fixture, json, run};

/// No test holds a time, so this holds which experiments run. `gl-bounds` has the limits, for a real GPU.
#[test]
fn explaining_tries_each_experiment_that_applies() {
    for (scene, draw) in [("gl-quads", "21"), ("vk-quads", "26")] {
        let rows =
            json(&["counters", &fixture(scene), "--explain", "--per", "action", "--event", draw, "--repeats", "6"]);
        let bounds = &rows[0]["bounds"];
        assert_eq!(bounds["first"].to_string(), draw);
        let outcome = |it: &Value| json!([it["trial"], it["saving"]["interval"].is_array(), it["absent"]]);
        let outcomes: Vec<_> = bounds["experiments"].as_array().unwrap().iter().map(outcome).collect();
        let expected = json!([
            ["skip", true, null],
            ["tiny_scissor", true, null],
            ["trivial_fragment", true, null],
            ["tiny_textures", true, null],
            ["no_blending", false, "nothing blends"],
        ]);
        assert_eq!(json!(outcomes), expected, "{scene}");
        assert!(bounds["sentence"].as_str().unwrap().contains(". It takes "), "{bounds}");
    }
}

#[test]
fn the_cpu_device_says_that_it_has_no_times_to_explain() {
    let ran = run(&["counters", &fixture("gl-quads"), "--explain", "--device", "cpu"]).expect(2);
    assert!(ran.stderr.contains("the cpu device is no GPU"), "{}", ran.stderr);
}

#[test]
fn every_device_names_each_vendor_with_its_reason() {
    for (scene, device) in [("gl-quads", "llvmpipe"), ("vk-quads", "llvmpipe"), ("vk-quads", "cpu")] {
        let listed = json(&["counters", &fixture(scene), "--list", "--device", device]);
        for vendor in ["nvidia", "intel_md", "amd_gpa", "arm"] {
            let entry = listed.as_array().unwrap().iter().find(|counter| counter["category"] == vendor);
            assert!(entry.is_some_and(|entry| entry["unavailable"].is_string()), "{scene} on {device}: {vendor}");
        }
    }
    for mode in [&[][..], &["--loop", "--frames", "1"]] {
        let ran = run(&[&["counters", &fixture("vk-quads"), "--select", "nvidia"], mode].concat()).expect(2);
        assert!(ran.stderr.contains("is no NVIDIA GPU"), "{}", ran.stderr);
    }
}
