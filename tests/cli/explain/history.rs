//! `rdscope history`

use serde_json::{Value, json};

use super::DEVICES;
use crate::{
    replaying::{id_of, pictures},
    support::{fixture, json, run},
};

fn history(scene: &str, eid: u32, [x, y]: [u32; 2], args: &[&[&str]]) -> Vec<Value> {
    let place = ["history", &fixture(scene), "--event", &eid.to_string(), "--pixel", &format!("{x},{y}")];
    json(&[&place[..], &args.concat()].concat()).as_array().unwrap().clone()
}

/// One value of each row.
fn column(rows: &[Value], pointer: &str) -> Value {
    rows.iter().map(|row| row.pointer(pointer).cloned().unwrap_or_default()).collect()
}

#[test]
fn each_fate_of_a_fragment_is_named_with_what_was_compared() {
    for device in DEVICES {
        let rows = history("gl-pixels", 91, [10, 10], &[device]);
        assert_eq!(column(&rows, "/eid"), json!([7, 14, 21, 29, 39, 47, 56, 64, 73]));
        assert_eq!(column(&rows, "/passed"), json!([true, true, false, false, false, false, false, false, true]));
        let tests = json!([null, null, "depth", "culling", "scissor", "clipping", "stencil", "discard", null]);
        assert_eq!(column(&rows, "/rejection/test"), tests);
        assert_eq!(rows[2]["rejection"]["comparison"], json!({"left": 0.75, "operator": "<", "right": 0.5}));
        assert_eq!(rows[6]["rejection"]["comparison"], json!({"left": 3, "operator": "==", "right": 0}));

        let blended = &rows[8];
        assert_eq!(blended["before"], json!({"colour": [1.0, 0.0, 0.0, 1.0], "depth": 0.5, "stencil": 0}));
        assert_eq!(blended["output"]["colour"], json!([0.0, 0.0, 0.5, 0.0]));
        assert_eq!(blended["after"], json!({"colour": [1.0, 0.0, 0.5, 1.0], "depth": 0.25, "stencil": 0}));
        assert!(rows.iter().all(|row| row["samples"] == json!([0, 1, 2, 3]) && row["gpu_after"].is_null()));
    }
}

#[test]
fn samples_on_an_edge_belong_to_different_primitives() {
    for device in DEVICES {
        let of_sample = |sample: u32| {
            let rows = history("gl-pixels", 14, [15, 16], &[device, &["--sample", &sample.to_string()]]);
            assert_eq!(column(&rows, "/kind"), json!(["clear", "fragment"]));
            rows[1]["primitive"].as_u64().unwrap()
        };
        assert_eq!((0..4).map(of_sample).sum::<u64>(), 2);
    }
}

#[test]
fn a_mip_and_a_depth_target_have_histories_of_their_own() {
    for (scene, draws) in [("gl-steps", [22, 29, 36, 43]), ("vk-steps", [27, 35, 43, 51])] {
        for device in DEVICES {
            let rows = history(scene, draws[3], [12, 12], &[device]);
            assert_eq!(column(&rows, "/eid"), json!([draws[0], draws[1], draws[3]]));
            assert_eq!(column(&rows, "/passed"), json!([true, true, false]));
            assert_eq!(rows[0]["before"]["colour"], json!([0.0, 1.0, 0.0, 1.0]));

            let rows = history(scene, draws[3], [4, 4], &[device, &["--aspect", "depth"]]);
            assert_eq!(column(&rows, "/after/depth"), json!([1.0, 0.75, 0.5, 0.25, 0.25]));
            assert!(history(scene, draws[3], [4, 4], &[device, &["--resource", &id_of(scene, "Mips")]]).is_empty());
        }
    }
}

#[test]
fn a_dispatch_a_resolve_and_each_view_are_listed() {
    for device in DEVICES {
        let rows = history("vk-compute", 32, [51, 0], &[device, &["--resource", &id_of("vk-compute", "Gradient")]]);
        let stored = rows.last().unwrap();
        assert_eq!(
            [&stored["eid"], &stored["kind"], &stored["after"]["colour"][0]],
            [&json!(23), &json!("store"), &json!(0.8)]
        );

        let rows = history("gl-pixels", 95, [10, 10], &[device]);
        assert_eq!([&rows[0]["kind"], &rows[0]["source"]["pixel"]], [&json!("resolve"), &json!([10, 10])]);

        let rows =
            history("vk-passes", 45, [4, 4], &[device, &["--resource", &id_of("vk-passes", "Views"), "--layer", "1"]]);
        assert_eq!(column(&rows, "/eid"), json!([40]));
    }
}

#[test]
fn the_last_value_is_the_pictures() {
    for (scene, eid) in
        [("gl-quads", 33), ("gl-steps", 56), ("gl-transfers", 102), ("gl-tessellation", 18), ("gl-pixels", 105)]
    {
        let [picture] = pictures(scene, [eid], &[]);
        for [x, y] in [[10, 10], [38, 12], [40, 38]] {
            let rows = history(scene, eid, [x, y], &[DEVICES[0]]);
            let colour = rows.last().unwrap()["after"]["colour"].as_array().unwrap();
            let is_near =
                |(number, byte): (&Value, u8)| (number.as_f64().unwrap() * 255.0 - f64::from(byte)).abs() < 1.5;
            assert!(colour.iter().zip(picture.rgb(x, y)).all(is_near), "{scene}, {x}, {y}: {colour:?}");
        }
    }
}

#[test]
fn a_trail_leads_through_post_processing_and_a_resolve_to_the_draw() {
    for device in DEVICES {
        let hops = history("gl-pixels", 105, [14, 10], &[device, &["--trail"]]);
        assert_eq!(column(&hops, "/touch/eid"), json!([103, 95, 73]));
        assert_eq!(column(&hops, "/spot/pixel"), json!([[14, 10], [10, 10], [10, 10]]));
    }
}

#[test]
fn where_the_cpu_cannot_run_a_draw_the_gpus_values_stand() {
    let [on_cpu, beside_gpu] = DEVICES.map(|device| history("gl-endless", 11, [2, 2], &[device]).pop().unwrap());
    for row in [&on_cpu, &beside_gpu] {
        assert_eq!([&row["eid"], &row["kind"]], [&json!(11), &json!("unexplained")]);
        assert!(row["note"].as_str().unwrap().contains("its loop may never end"), "{row}");
    }
    assert_eq!(on_cpu["before"], on_cpu["after"]);
    assert_eq!(beside_gpu["after"]["colour"], json!([1.0, 1.0, 1.0, 1.0]));
}

#[test]
fn where_the_two_disagree_both_are_shown() {
    // lavapipe 26.2 misreads a varying here, whose value in the source is 0.75.
    let row = history("vk-language", 70, [43, 3], &[]).pop().unwrap();
    assert_eq!([&row["output"]["colour"][2], &row["gpu_after"]["colour"][2]], [&json!(0.75), &json!(1.0)]);
}

#[test]
fn a_pixel_or_an_event_that_is_not_there_is_refused() {
    let refusal =
        |eid, pixel| run(&["history", &fixture("gl-quads"), "--event", eid, "--pixel", pixel]).expect(2).stderr;
    assert!(refusal("13", "64,0").contains("outside the picture, which is 64 × 64"));
    assert!(refusal("99", "0,0").contains("there is no event 99"));
    assert!(refusal("13", "1").contains("it needs 2 whole numbers"));
}
