//! `rdscope pixels`

use serde_json::{Value, json};

use super::{json, refuses, words};

fn of_channels(report: &Value, pointer: &str) -> Value {
    report["channels"].as_array().unwrap().iter().map(|channel| channel.pointer(pointer).cloned()).collect()
}

#[test]
fn a_pixel_counts_from_the_top_left_and_has_its_channels_in_order() {
    for frame in ["@gl-quads --event 21", "@vk-quads --event 26", "@vk-quads --device cpu"] {
        let stored = |pixel| of_channels(&json(&format!("pixels {frame} --pixel {pixel}")), "/stored");
        assert_eq!([stored("55,8"), stored("32,23")], [json!([0, 0, 204, 255]), json!([204, 204, 0, 255])], "{frame}");
    }
    let text = words("pixels @gl-quads --event 13 --pixel 8,8 --device cpu");
    assert!(text.ends_with("after event 13 Channel Value Stored R 1.0 255 G 0.0 0 B 0.0 0 A 1.0 255"), "{text}");
}

#[test]
fn a_mip_and_a_depth_can_be_read() {
    let top = json("pixels @gl-steps --resource 36 --pixel 127,127 --device cpu");
    assert_eq!(of_channels(&top, "/stored"), json!([255, 0, 255, 255]));
    let second = json("pixels @gl-steps --event 4 --resource 36 --mip 1 --device cpu");
    assert_eq!((&second["width"], of_channels(&second, "/mean")), (&json!(64), json!([0.0, 1.0, 0.0, 1.0])));
    let depth = json("pixels @gl-pixels --event 14 --aspect depth --pixel 10,10 --device cpu");
    assert!((depth["channels"][0]["value"].as_f64().unwrap() - 0.5).abs() < 1e-6, "{depth}");
}

#[test]
fn a_region_has_its_extremes_and_its_mean() {
    // Of these 32 × 32 pixels, the red quad covers a quarter.
    let report = json("pixels @gl-quads --event 13 --region 0,0,32,32");
    let red = &report["channels"][0];
    assert_eq!((&red["max"], &red["min"]["pixel"]), (&json!({"value": 1.0, "pixel": [8, 8]}), &json!([0, 0])));
    assert!((red["mean"].as_f64().unwrap() - (0.25 + 0.75 * 32.0 / 255.0)).abs() < 1e-9, "{red}");
}

#[test]
fn nans_are_counted_and_spoil_no_other_figure() {
    let report = json("pixels @gl-pixels --event 91 --device cpu");
    assert_eq!(of_channels(&report, "/nans"), json!([0, 0, 4, 0]));
    let [red, green, blue, _] = &report["channels"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!([&red["max"]["value"], &green["min"]["value"]], [2.0, -1.0]);
    assert!(blue["mean"].is_f64() && blue["first_non_finite"][1] == 48, "{blue}");
    let pixel = format!("{},48", blue["first_non_finite"][0]);
    assert_eq!(
        json(&format!("pixels @gl-pixels --event 91 --device cpu --pixel {pixel}"))["channels"][2]["value"],
        "NaN"
    );
}

#[test]
fn a_place_outside_the_image_is_refused_with_its_size() {
    refuses("pixels @gl-quads --device cpu --pixel 64,0", "64 × 64");
    refuses("pixels @gl-quads --device cpu --region 60,0,4294967295,1", "64 × 64");
    refuses("pixels @gl-quads --device cpu --region 0,0,0,1", "no pixels");
    refuses("pixels @gl-quads --device cpu --event 34", "events 1 to 33");
}
