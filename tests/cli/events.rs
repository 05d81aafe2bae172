//! Event numbering.

use serde_json::Value;

use crate::support::{fixture, json, run};

fn events(name: &str, flags: &[&str]) -> Vec<Value> {
    json(&[&["events", &fixture(name)], flags].concat()).as_array().unwrap().clone()
}

/// Each event of a kind, as `13 Frame/Quads 6x1`.
fn listed(name: &str, kind: &str) -> Vec<String> {
    let describe = |row: &Value| {
        let markers: Vec<_> = row["markers"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect();
        let size = match (&row["vertices"], &row["groups"]) {
            (Value::Number(vertices), _) => format!("{vertices}x{}", row["instances"]),
            (_, Value::Array(_)) => row["groups"].to_string(),
            _ => String::new(),
        };
        format!("{} {} {size}", row["eid"], markers.join("/")).trim().to_owned()
    };
    events(name, &[]).iter().filter(|row| row["kind"] == kind).map(describe).collect()
}

#[test]
fn actions_have_renderdocs_ids_and_markers() {
    for (name, [clear, plain, textured, instanced, done, present]) in [
        ("gl-quads", [5, 13, 21, 28, 31, 33]),
        ("gles-quads", [5, 13, 21, 28, 31, 33]),
        ("vk-quads", [9, 18, 26, 33, 38, 41]),
    ] {
        let draws = [(plain, "Plain 6x1"), (textured, "Textured 6x1"), (instanced, "Instanced 4x3")];
        assert_eq!(listed(name, "draw"), draws.map(|(eid, rest)| format!("{eid} Frame/Quads/{rest}")));
        assert_eq!(listed(name, "clear"), [format!("{clear} Frame")]);
        assert_eq!(listed(name, "marker"), [format!("{done} Frame")]);
        assert_eq!(listed(name, "present"), [present.to_string()]);
        assert_eq!(events(name, &["--all"]).len(), present);
    }
}

#[test]
fn commands_are_numbered_at_each_submission() {
    let expected = [
        "18 Queue/Spanning/Inside secondary",
        "23 Queue/Spanning/Inside secondary",
        "31 Queue/Spanning",
        "44 Queue/Spanning/Add",
        "57 Queue/Spanning/Add",
        "69 Queue",
    ];
    assert_eq!(listed("vk-secondaries", "draw"), expected.map(|draw| format!("{draw} 6x1")));
    let rows = events("vk-secondaries", &[]);
    let chunk = |eid: u32| &rows.iter().find(|row| row["eid"] == eid).unwrap()["chunk"];
    assert_eq!(chunk(44), chunk(57));
}

#[test]
fn gl_multi_draws_are_expanded_as_far_as_the_capture_tells() {
    let expected = [
        "10 Direct 6x1",
        "11 Direct 12x1",
        "12 Direct 18x1",
        "17 Direct 12x1",
        "18 Direct 6x1",
        "25 CPU arguments 24x2",
        "31 CPU arguments 6x1",
        "32 CPU arguments 12x2",
        "33 CPU arguments 18x1",
        "48 CPU count 24x2",
        "49 CPU count 6x1",
        "64 GPU arguments",
        "65 GPU arguments",
    ];
    assert_eq!(listed("gl-multidraw", "draw"), expected);
}

#[test]
fn vulkan_indirect_draws_are_expanded_as_far_as_the_capture_tells() {
    let expected = [
        "19 CPU arguments 0x0",
        "25 CPU arguments 24x2",
        "32 CPU arguments 6x1",
        "33 CPU arguments 12x2",
        "34 CPU arguments 18x1",
        "49 CPU count 24x2",
        "56 CPU count 24x2",
        "57 CPU count 6x1",
        "74 GPU arguments",
        "75 GPU arguments",
    ];
    assert_eq!(listed("vk-indirect", "draw"), expected);
}

#[test]
fn ids_after_a_count_that_the_gpu_wrote_are_provisional() {
    for (name, call) in [("gl-multidraw", 72), ("vk-indirect", 83)] {
        for row in events(name, &["--all"]) {
            assert_eq!(row["provisional"] == true, row["eid"].as_u64().unwrap() > call, "{name}: {row}");
        }
        assert!(run(&["events", &fixture(name)]).expect(0).stderr.contains(&format!("event {call} has")));
    }
}

#[test]
fn dispatches_have_their_groups() {
    for (name, [all, half, paint]) in [("gl-compute", [8, 12, 17]), ("vk-compute", [13, 17, 23])] {
        let expected = [(all, "Square all [4,1,1]"), (half, "Square half [2,1,1]"), (paint, "Paint [8,8,1]")];
        assert_eq!(listed(name, "dispatch"), expected.map(|(eid, rest)| format!("{eid} {rest}")));
    }
}
