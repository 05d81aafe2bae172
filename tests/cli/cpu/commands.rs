//! The commands on the `cpu` device: when it is chosen, and what they say of it.

use rdc_core::container::Driver;
use serde_json::{Value, json as object};
use tempfile::TempDir;

use crate::{
    d3d::writer::Writer,
    replaying::replay,
    support::{Picture, Ran, fixture, json, run},
};

#[test]
fn it_is_listed_last_under_an_index_that_no_driver_has() {
    let devices = json(&["devices"]);
    let (cpu, drivers) = devices.as_array().unwrap().split_last().unwrap();
    assert_eq!(cpu["name"], "cpu");
    assert!(!drivers.is_empty() && drivers.iter().all(|device| device["index"] != cpu["index"]));
    assert!(run(&["devices"]).expect(0).stdout.lines().last().unwrap().starts_with("Any "));

    let out = TempDir::new().unwrap();
    let by_index = ["--device", &cpu["index"].to_string()];
    assert_eq!(Ran::of(&mut replay(&fixture("gl-quads"), &[13], &by_index, &out)).expect(0).json()["device"], *cpu);
    let refusal = Ran::of(&mut replay(&fixture("gl-quads"), &[13], &["--device", "absent"], &out)).expect(2).stderr;
    assert!(refusal.contains("With --device cpu"), "{refusal}");
}

#[test]
fn it_is_the_default_for_d3d() {
    let mut capture = Writer::new(Driver::D3D11);
    let size =
        object!({"Width": 4, "Height": 2, "MipLevels": 1, "ArraySize": 1, "Format": 28, "SampleDesc": {"Count": 1}});
    capture.call("CreateTexture2D", object!({"Descriptor": size, "pTexture": 1}));
    capture.call("CreateRenderTargetView", object!({"pResource": 1, "pView": 2}));
    capture.call("Beginning of Capture", object!({}));
    capture.call("ClearRenderTargetView", object!({"pRenderTargetView": 2, "ColorRGBA": [1.0, 0.2, 0.0, 1.0]}));
    let out = TempDir::new().unwrap();
    let path = out.path().join("clear.rdc");
    std::fs::write(&path, capture.finish()).unwrap();

    let ran = Ran::of(&mut replay(path.to_str().unwrap(), &[1], &[], &out)).expect(0);
    assert!(ran.stderr.contains("note: the cpu device replays this frame"), "{}", ran.stderr);
    assert_eq!(Picture::read(&out.path().join("1.png")).rgba, [[255, 51, 0, 255]; 8]);
}

#[test]
fn it_counts_as_mesa_does_and_gives_no_times() {
    let counts = |device: &[&str]| {
        let select = ["counters", &fixture("vk-quads"), "--select", "samples_passed,input_vertices,input_primitives"];
        json(&[&select[..], device].concat()).as_array().unwrap().iter().map(|row| row["counters"].clone()).collect()
    };
    let on_mesa: Vec<Value> = counts(&[]);
    assert_eq!(counts(&["--device", "cpu"]), on_mesa);

    let table = run(&["counters", &fixture("vk-quads"), "--device", "cpu"]).expect(0);
    assert!(table.stderr.contains("gives no GPU times") && !table.stdout.contains("duration"), "{}", table.stdout);
    run(&["counters", &fixture("vk-quads"), "--device", "cpu", "--select", "time"]).expect(2);
}

#[test]
fn a_diff_finds_the_pixels_that_mesa_finds_and_refuses_a_limit_on_time() {
    let pair = ["diff", &fixture("gl-changes"), &fixture("gl-changes-draw"), "--replay", "--json"];
    let on_mesa = run(&pair).expect(1).json();
    let on_cpu = run(&[&pair[..], &["--device", "cpu"]].concat()).expect(1).json();
    for key in ["differing_pixels", "divergence"] {
        assert_eq!(on_cpu["replay"][key], on_mesa["replay"][key]);
    }
    let limited = |limit| run(&[&pair[..], &["--device", "cpu", "--fail-on", limit]].concat());
    assert!(limited("input_vertices").expect(1).stdout.contains("input_vertices rose by"));
    assert!(limited("gpu_duration=5%").expect(2).stderr.contains("gpu_duration is unavailable"));
}

#[test]
fn a_picture_that_depends_on_left_out_work_gets_a_warning() {
    let out = TempDir::new().unwrap();
    let ran = Ran::of(&mut replay(&fixture("gl-endless"), &[27, 19], &["--device", "cpu"], &out)).expect(0);
    assert!(ran.stderr.contains("warning: after event 27, resource"), "{}", ran.stderr);
    let saved = &ran.json()["saved"];
    assert!(saved[0]["notes"][0].as_str().unwrap().ends_with("(event 11)"), "{saved}");
    assert!(saved[1]["notes"].is_null());
}
