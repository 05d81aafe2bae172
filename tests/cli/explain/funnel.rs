//! `rdscope funnel`

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::DEVICES;
use crate::support::{fixture, json, run};

/// Each draw's innermost marker, by its event.
pub fn draws(scene: &str) -> BTreeMap<u64, String> {
    let events = json(&["events", &fixture(scene)]);
    let draws = events.as_array().unwrap().iter().filter(|event| event["kind"] == "draw");
    let marker = |event: &Value| event["markers"].as_array()?.last()?.as_str().map(String::from);
    draws.map(|event| (event["eid"].as_u64().unwrap(), marker(event).unwrap_or_default())).collect()
}

fn funnels(scene: &str, device: &[&str]) -> Vec<Value> {
    let events: Vec<_> = draws(scene).keys().map(u64::to_string).collect();
    json(&[&["funnel", &fixture(scene), "--event", &events.join(",")], device].concat()).as_array().unwrap().clone()
}

#[test]
fn the_counts_are_those_of_mesas_pipeline_counters() {
    for scene in ["gl-funnel", "gl-pixels", "vk-steps", "vk-quads"] {
        let counted = json(&["counters", &fixture(scene), "--select", "pipeline", "--repeats", "1"]);
        let funnels = funnels(scene, DEVICES[0]);
        assert!(funnels.len() >= 3);
        for funnel in &funnels {
            let row = counted.as_array().unwrap().iter().find(|row| row["eid"] == funnel["eid"]).unwrap();
            let ours = |name: &str| funnel[name].as_u64().unwrap();
            let mesas = |name: &str| row["counters"][name].as_u64().unwrap();
            let place = format!("{scene}: {funnel}");
            assert_eq!(ours("masked") + ours("written"), mesas("samples_passed"), "{place}");
            assert_eq!(ours("assembled"), mesas("input_primitives"), "{place}");
            // Mesa counts nothing that cannot reach the rasteriser.
            if funnel["loss"]["step"] != "primitives" {
                assert_eq!(ours("vertices"), mesas("input_vertices"), "{place}");
                assert_eq!(ours("primitives"), mesas("rasterizer_invocations"), "{place}");
            }
            // Lavapipe gives 0 here for some draws whose samples pass.
            if funnel["loss"]["step"] != "primitives" && scene.starts_with("gl") {
                assert_eq!(ours("primitives") - ours("clipped"), mesas("rasterized_primitives"), "{place}");
            }
        }
    }
}

/// The draw's marker, its step, its outlook, words of its reason, and the first call that is blamed.
const LOSSES: [[&str; 5]; 27] = [
    ["Mirror", "clipped", "hidden", "All its 2 primitives are off to the right", ""],
    ["No vertices", "vertices", "empty", "0 vertices", ""],
    ["Two vertices", "primitives", "impossible", "of its 2 vertices", "glDrawArrays"],
    ["Not rasterised", "primitives", "impossible", "Rasterisation is off", "glEnable"],
    ["Left", "clipped", "hidden", "off to the left. Primitive 0 has a vertex at (-2.0, 0.75, 0.0, 1.0)", ""],
    ["Above", "clipped", "hidden", "above the view", ""],
    ["Far", "clipped", "hidden", "beyond the far plane", ""],
    ["Behind", "clipped", "hidden", "behind the camera", ""],
    ["Nowhere", "clipped", "impossible", "NaN or infinite. Primitive 0 has a vertex at (NaN, 0.75", ""],
    ["Shrunk", "culled", "hidden", "shrunk to a point", ""],
    ["Flat", "culled", "hidden", "without area", ""],
    ["Back", "culled", "hidden", "back-facing (clockwise)", "glEnable"],
    ["Tiny", "missed", "hidden", "too small", ""],
    ["Scissored", "missed", "hidden", "outside the scissor of 8 × 8 at 0, 0", "glScissor"],
    ["Empty scissor", "missed", "impossible", "scissor is empty: 0 × 8 at 4, 4", "glScissor"],
    ["Empty viewport", "missed", "impossible", "viewport is empty: 64 × 0", "glViewport"],
    ["Discarded", "discarded", "hidden", "shader discards all its 64 fragments", ""],
    ["Stencilled", "failed_stencil", "hidden", "Equal 3 under the mask 0xff, drops all its 64", "glStencilFunc"],
    ["Hidden", "failed_depth", "hidden", "their depth is 0.75, and the target holds 0.5.", "glEnable"],
    ["Greater", "failed_depth", "impossible", "holds 1, which it was cleared to", "glDepthFunc"],
    ["Queried", "failed_depth", "hidden", "The depth test, Less,", "glDepthFunc"],
    ["Conditional", "vertices", "skipped", "condition fails", "glBeginConditionalRender"],
    ["Depth alone", "written", "hidden", "write mask is 0", "glColorMask"],
    ["Masked", "masked", "impossible", "write mask is 0", "glColorMask"],
    ["Transparent", "written", "redundant", "alpha of every fragment is 0", "glBlendFunc"],
    ["Kept", "written", "impossible", "Zero and One", "glBlendFunc"],
    ["Twice", "written", "redundant", "already holds", "glClear"],
];

#[test]
fn each_way_of_drawing_nothing_is_named_with_its_values_and_its_call() {
    let markers = draws("gl-funnel");
    let [on_cpu, beside_mesa] = DEVICES.map(|device| funnels("gl-funnel", device));
    assert_eq!(on_cpu, beside_mesa);
    let of = |marker: &str| on_cpu.iter().find(|it| markers[&it["eid"].as_u64().unwrap()] == marker).unwrap();
    for [marker, step, outlook, reason, call] in LOSSES {
        let loss = &of(marker)["loss"];
        assert_eq!((&loss["step"], &loss["outlook"]), (&json!(step), &json!(outlook)), "{marker}: {loss}");
        assert!(loss["reason"].as_str().unwrap().contains(reason), "{marker}: {loss}");
        let mut in_frame = loss["calls"].as_array().unwrap().iter().filter(|call| !call["eid"].is_null());
        let blamed = in_frame.next().and_then(|call| call["label"].as_str()?.split(" by ").nth(1)?.split(' ').next());
        assert_eq!(blamed.unwrap_or_default(), call, "{marker}: {loss}");
    }
    assert_eq!(on_cpu.iter().filter(|funnel| !funnel["loss"].is_null()).count(), LOSSES.len());

    let steps = |marker| {
        ["fragments", "discarded", "failed_stencil", "failed_depth", "masked", "written"]
            .map(|step| of(marker)[step].as_u64().unwrap())
    };
    assert_eq!(steps("Partly"), [512, 128, 0, 128, 0, 256]);
    assert_eq!(steps("Stencilled"), [64, 0, 64, 0, 0, 0]);
    assert_eq!(steps("Masked"), [64, 0, 0, 0, 64, 0]);
    assert_eq!(of("Whole")["changes"], json!({"colour": true, "depth": true, "stencil": false}));
    assert_eq!(of("Depth alone")["changes"], json!({"colour": false, "depth": true, "stencil": false}));
    assert_eq!((&of("Queried")["has_effects"], &of("Hidden")["has_effects"]), (&json!(true), &json!(false)));
}

#[test]
fn the_text_marks_the_last_step_and_an_event_that_is_no_draw_is_refused() {
    let (scene, eid) = (fixture("gl-blank"), draws("gl-blank").pop_first().unwrap().0.to_string());
    let text = run(&["funnel", &scene, "--event", &eid, "--device", "cpu"]).expect(0).stdout;
    let marked: Vec<_> = text.lines().filter(|line| line.contains("ends here")).collect();
    assert!(matches!(marked[..], [line] if line.contains("culled")), "{text}");
    assert!(text.contains("It changes no pixel. All its 2 primitives are culled as back-facing"), "{text}");
    let refused = run(&["funnel", &scene, "--event", "1", "--device", "cpu"]).expect(2);
    assert!(refused.stderr.contains("event 1 is no draw"), "{}", refused.stderr);
}
