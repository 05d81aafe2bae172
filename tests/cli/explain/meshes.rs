//! `rdscope mesh --stage`

use serde_json::{Value, json};

use super::DEVICES;
use crate::support::{fixture, json, run};

fn rows(scene: &str, eid: u32, stage: &str, args: &[&str]) -> Vec<Value> {
    let draw = ["mesh", &fixture(scene), "--event", &eid.to_string(), "--stage", stage];
    json(&[&draw[..], args].concat()).as_array().unwrap().clone()
}

#[test]
fn an_event_is_the_same_draw_at_every_stage_where_only_replay_settles_the_ids() {
    let events = json(&["events", &fixture("vk-indirect"), "--replay"]);
    let last = events.as_array().unwrap().iter().rfind(|event| event["kind"] == "draw").unwrap();
    let count = |stage| rows("vk-indirect", last["eid"].as_u64().unwrap() as u32, stage, &[]).len();
    assert!(count("vertex") > 0);
    assert_eq!(count("input"), count("vertex"));
}

#[test]
fn rows_are_in_the_order_of_the_indices_before_and_after_the_shader() {
    for stage in ["input", "vertex", "last"] {
        let indices: Value = rows("gl-quads", 21, stage, &[]).iter().map(|row| row["index"].clone()).collect();
        assert_eq!(indices, json!([0, 1, 2, 3, 2, 1]));
    }
    assert_eq!(rows("gl-quads", 21, "input", &[])[3]["values"], json!({"corner": [1.0, 1.0]}));
    for device in DEVICES {
        // The corner at pixel 56, 24.
        let corner = &rows("gl-quads", 21, "vertex", device)[3];
        assert_eq!(
            [&corner["position"], &corner["values"]["uv"]],
            [&json!([0.75, 0.25, -1.0, 1.0]), &json!([1.0, 0.0])]
        );
        assert_eq!(rows("vk-quads", 26, "vertex", device)[3]["position"], json!([0.75, -0.25, 0.0, 1.0]));
    }
}

#[test]
fn any_instance_can_be_listed() {
    assert_eq!(rows("gl-quads", 28, "vertex", &["--instance", "2"])[0]["position"][0], 0.25);
    let refused =
        run(&["mesh", &fixture("gl-quads"), "--event", "28", "--stage", "vertex", "--instance", "3"]).expect(2);
    assert!(refused.stderr.contains("only 3 instances"), "{}", refused.stderr);
}

#[test]
fn later_stages_give_the_corners_of_their_primitives() {
    let patch = rows("gl-tessellation", 11, "tess-control", &[]);
    assert_eq!((patch.len(), &patch[3]["values"]["gl_TessLevelInner"]), (4, &json!([4.0, 4.0])));
    assert_eq!(rows("gl-tessellation", 11, "last", &[]).len(), 3 * 32);

    let primitives: Value =
        rows("gl-tessellation", 18, "geometry", &[]).chunks(6).map(|it| it[5]["primitive"].clone()).collect();
    assert_eq!(primitives, json!([0, 1, 2]));
    let refused = run(&["mesh", &fixture("gl-quads"), "--event", "13", "--stage", "geometry"]).expect(2);
    assert!(refused.stderr.contains("no shader for that stage"), "{}", refused.stderr);
}

#[test]
fn vertices_that_an_earlier_draw_recorded_are_read_and_clipped_ones_marked() {
    for device in DEVICES {
        let drawn = rows("gl-feedback", 23, "vertex", device);
        assert!(drawn.len() == 6 && drawn[0]["position"] != drawn[3]["position"] && drawn[0]["mark"].is_null());
    }
    assert!(rows("gl-pixels", 47, "vertex", &[]).iter().all(|row| row["mark"] == "clipped"));
}
