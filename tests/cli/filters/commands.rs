//! `--where` beyond `events`, and the list of fields.

use super::{eids, events};
use crate::support::{fixture, json, run};

#[test]
fn where_narrows_uses_and_funnels() {
    let steps = fixture("vk-steps");
    let uses = json(&["resources", &steps, "--uses", "Counter", "--where", "marker in (Far, Near)"]);
    assert_eq!(eids(&uses), [27, 43]);
    assert!(run(&["resources", &steps, "--where", "eid > 1"]).expect(2).stderr.contains("needs --uses"));

    let funnels = json(&["funnel", &steps, "--device", "cpu", "--where", "marker == Steps and samples_passed < 1000"]);
    assert_eq!(eids(&funnels), [35, 43]);
}

#[test]
fn where_narrows_counters_on_a_driver_and_on_the_cpu_device() {
    let quads = fixture("vk-quads");
    for device in [&[][..], &["--device", "cpu"]] {
        let flags = ["counters", &quads, "--select", "input_vertices", "--repeats", "1", "--where"];
        let rows = json(&[&flags[..], &["samples_passed in 1..300 and kind == draw"], device].concat());
        assert_eq!(eids(&rows), [18, 33]);
        assert_eq!([0, 1].map(|row| &rows[row]["counters"]["samples_passed"]), [256, 192]);
    }
    let none = run(&["counters", &quads, "--device", "cpu", "--where", "vertices > 6"]).expect(0);
    assert!(none.stdout.starts_with("The filter keeps no action.") && !none.stderr.contains("partial"));
    assert!(run(&["counters", &quads, "--per", "pass", "--where", "eid > 1"]).expect(2).stderr.contains("--per"));
}

#[test]
fn the_fields_have_every_counter_that_a_device_lists() {
    let fields = json(&["fields"]);
    let field = |name: &str| fields.as_array().unwrap().iter().find(|field| field["name"] == name).cloned();
    for counter in json(&["counters", &fixture("vk-quads"), "--list"]).as_array().unwrap() {
        let key = counter["key"].as_str().unwrap();
        if let Some((vendor, _)) = key.split_once('.') {
            let filter = format!("{vendor}.anything > 0");
            let stderr = run(&["events", &fixture("vk-quads"), "--device", "cpu", "--where", &filter]).expect(2).stderr;
            assert!(!stderr.contains("no field"), "{stderr}");
        } else {
            let unit = if counter["unit"] == "count" { "number" } else { counter["unit"].as_str().unwrap() };
            assert_eq!(field(key).expect(key)["type"], unit, "{key}");
        }
    }
}

#[test]
fn every_field_is_a_column_and_every_value_of_a_choice_is_listed() {
    let fields = json(&["fields"]);
    let is_plain =
        |field: &&serde_json::Value| field["group"] != "counters" && !field["name"].to_string().contains('.');
    let fields: Vec<_> = fields.as_array().unwrap().iter().filter(is_plain).collect();
    let names: Vec<_> = fields.iter().map(|field| field["name"].as_str().unwrap()).collect();
    for scene in ["vk-secondaries", "gl-multidraw", "gl-trials"] {
        for row in events(scene, &["--all", "--columns", &names.join(",")]).as_array().unwrap() {
            for (field, name) in fields.iter().zip(&names) {
                let value = row["columns"].get(name).expect(name);
                let is_listed = field["choices"].as_array().is_none_or(|choices| choices.contains(value));
                assert!(is_listed || value.is_null(), "{scene}: {name} is {value}");
            }
        }
    }
}
