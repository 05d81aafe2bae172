//! What `rdscope counters` says of the causes of time: names, groups, waste and the heat map.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    replaying::replay,
    support::{Ran, fixture, json, run},
};

fn rows(scene: &str, flags: &[&str]) -> Vec<Value> {
    serde_json::from_value(json(&[&["counters", &fixture(scene), "--repeats", "1"], flags].concat())).unwrap()
}

/// Each group's name and events, in the order of names, since times decide the real one.
fn groups(scene: &str, by: &str) -> Value {
    let mut groups = rows(scene, &["--by", by]);
    assert!(groups.iter().all(|group| group["untimed"] == 0), "{groups:?}");
    assert!(groups.iter().map(|group| group["gpu_duration"].as_f64().unwrap()).is_sorted_by(|a, b| a >= b));
    groups.sort_by_key(|group| group["name"].to_string());
    groups.iter().map(|group| json!([group["name"], group["events"]])).collect()
}

#[test]
fn each_group_has_the_events_that_the_scene_gives_it() {
    assert_eq!(groups("gl-heavy", "pipeline"), json!([["Flat", [10, 18, 27, 35]], ["Heavy", [21]]]));
    assert_eq!(groups("vk-heavy", "pipeline"), json!([["Flat", [14, 24, 36, 46]], ["Heavy", [30]]]));
    assert!(groups("gl-heavy", "target").as_array().unwrap().contains(&json!(["Layers", [18, 21, 27]])));
    assert_eq!(groups("gl-heavy", "texture"), json!([]));
    let events = |groups: Value| {
        let mut events: Vec<Vec<u32>> =
            groups.as_array().unwrap().iter().map(|group| serde_json::from_value(group[1].clone()).unwrap()).collect();
        events.sort();
        events
    };
    assert_eq!(events(groups("vk-heavy", "shader")), [vec![14, 24, 36, 46], vec![30]]);
    let mut barriers = events(groups("vk-heavy", "barrier")).concat();
    barriers.sort();
    assert_eq!(barriers, [5, 7, 17, 39, 49]);
}

#[test]
fn the_table_of_groups_says_what_its_shares_are_of() {
    let table = run(&["counters", &fixture("gl-heavy"), "--by", "pipeline", "--repeats", "1"]).expect(0).stdout;
    assert!(table.contains("one by one, and shares are of that sum. Timed whole, the frame takes "), "{table}");
}

#[test]
fn waste_is_the_advice_that_has_events() {
    let problems = run(&["check", &fixture("gl-mistakes"), "--json", "--device", "llvmpipe"]).expect(1).json();
    let advice = problems.as_array().unwrap().iter().filter(|it| it["severity"] == "advice" && it["eid"] != 0);
    let waste = rows("gl-mistakes", &["--by", "waste"]);
    assert_eq!(waste.len(), advice.count());
    assert!(waste[0]["gpu_duration"].is_number(), "{waste:?}");
}

#[test]
fn a_draw_is_named_by_its_marker_shader_and_mesh() {
    let heavy = rows("vk-heavy", &[]).into_iter().find(|row| row["eid"] == 30).unwrap();
    assert_eq!(heavy["name"], "vkCmdDraw");
    let [shader, mesh] = ["shader", "mesh"].map(|key| heavy[key].as_str().unwrap());
    assert!(shader.starts_with("Heavy") && mesh.starts_with("16 × 6 vertices of "), "{heavy}");
    let table = run(&["counters", &fixture("vk-heavy"), "--repeats", "1"]).expect(0).stdout;
    assert!(table.contains(&format!("vkCmdDraw: Heavy · {shader} · {mesh}")), "{table}");
}

#[test]
fn a_frame_in_which_no_sample_passes_shows_its_zeros() {
    let args = ["counters", &fixture("gl-heavy"), "--repeats", "1", "--per", "frame", "--skip", "10,18,21,27,35"];
    let table = run(&args).expect(0).stdout;
    assert!(table.contains("samples_passed") && !table.contains("ps_invocations"), "{table}");
}

#[test]
fn the_heat_map_covers_the_pixels_that_were_shaded() {
    let out = TempDir::new().unwrap();
    let report = Ran::of(&mut replay(&fixture("vk-heavy"), &[24, 30], &["--overlay", "cost"], &out)).expect(0).json();
    let pixels = |at: usize| -> u64 {
        report["saved"][at]["legend"].as_array().unwrap().iter().map(|class| class["pixels"].as_u64().unwrap()).sum()
    };
    assert_eq!([0, 1].map(pixels), [2 * 64, 64 * 64]);
}
