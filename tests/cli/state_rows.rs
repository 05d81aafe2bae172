//! The rows of `rdscope state` for what a draw lacks, has lost, or declares twice.

use serde_json::{Value, json};

use crate::{
    edited::Edited,
    support::{self, fixture, run},
};

fn report(path: &str, eid: u32) -> Value {
    support::json(&["state", path, "--event", &eid.to_string()])
}

/// The `rows` or the `removed` of every section.
fn listed<'a>(report: &'a Value, list: &'a str) -> impl Iterator<Item = &'a Value> {
    report["sections"].as_array().unwrap().iter().flat_map(move |section| section[list].as_array().unwrap())
}

/// Each row with a problem: its slot, the shader's name for it, and the problem.
fn problems(path: &str, eid: u32) -> Vec<String> {
    let line = |row: &Value| {
        let problem = row["problem"].as_str()?;
        Some(format!("{} {}: {problem}", row["name"].as_str()?, row["shader_name"].as_str().unwrap_or("-")))
    };
    listed(&report(path, eid), "rows").filter_map(line).collect()
}

/// Those of the textured quad in `vk-quads`, with one field changed.
fn problems_with(chunk: &str, nth: usize, field: &str, value: u64) -> Vec<String> {
    let path = Edited::new("vk-quads").set(chunk, nth, field, value).save();
    problems(path.to_str().unwrap(), 26)
}

#[test]
fn a_sound_draw_has_no_problem_nor_has_a_state_that_is_still_being_set() {
    for eid in 1..=41 {
        assert_eq!(problems(&fixture("vk-quads"), eid), [""; 0], "event {eid}");
    }
}

#[test]
fn a_slot_that_a_shader_uses_and_nothing_fills_has_a_row() {
    assert_eq!(
        problems(&fixture("gl-sampling"), 71),
        ["Texture unit 0 unit: The program reads it, and nothing is bound."]
    );
    let other_target = problems(&fixture("gl-sampling"), 79);
    assert!(other_target.len() == 1 && other_target[0].contains("another type"), "{other_target:?}");

    let path = Edited::new("vk-quads").set("vkCreateDescriptorSetLayout", 0, "binding", 9).save();
    let unbound = problems(path.to_str().unwrap(), 26);
    assert!(
        unbound.iter().any(|line| line.starts_with("Set 0, binding 0") && line.ends_with("nothing is bound.")),
        "{unbound:?}"
    );
}

#[test]
fn a_texture_of_another_type_than_the_shaders_is_named() {
    const VIEW_TYPE_CUBE: u64 = 3;
    const R8G8B8A8_UINT: u64 = 41;
    for (field, value, words) in
        [("viewType", VIEW_TYPE_CUBE, "another dimension"), ("format", R8G8B8A8_UINT, "is of integers")]
    {
        let found = problems_with("vkCreateImageView", 0, field, value);
        assert!(found.len() == 1 && found[0].contains("picture: The shader declares sampler2D"), "{found:?}");
        assert!(found[0].contains(words), "{found:?}");
    }
}

#[test]
fn vertex_input_that_nothing_feeds_has_a_row() {
    let no_buffer = problems_with("vkCreateGraphicsPipelines", 1, "binding", 5);
    assert_eq!(no_buffer, ["Buffer 0 -: Attribute 0 reads it, and no buffer is bound."]);
    let no_attribute = problems_with("vkCreateGraphicsPipelines", 1, "location", 5);
    assert_eq!(no_attribute, ["Input 0 corner: The vertex shader declares it, and no attribute supplies it."]);
}

#[test]
fn a_target_or_binding_that_has_gone_is_a_change() {
    for (name, eid) in [("gl-steps", 54), ("vk-steps", 63)] {
        let report = report(&fixture(name), eid);
        let depth = listed(&report, "removed").find(|row| row["name"] == "Depth").unwrap();
        assert!(depth["changed"] == true && depth["was"].as_str().unwrap().starts_with("Depth: 64 × 64"), "{depth}");
    }
    let text = run(&["state", &fixture("gl-quads"), "--event", "28"]).expect(0).stdout;
    assert!(text.contains("* Texture unit 0") && text.contains("no longer in use; was Checker"), "{text}");
}

#[test]
fn a_binding_has_every_name_that_declares_it() {
    let report = report(&fixture("vk-sets"), 27);
    let row = listed(&report, "rows").find(|row| row["name"] == "Set 0, binding 2").unwrap();
    assert_eq!([&row["shader_name"], &row["aliases"]], [&json!("first"), &json!(["alias"])]);
}

#[test]
fn a_constant_attribute_has_its_value() {
    let report = report(&fixture("gl-inputs"), 8);
    let row = listed(&report, "rows").find(|row| row["shader_name"] == "tint").unwrap();
    assert_eq!(row["value"], "the constant 0.2, 0.4, 0.6, 1");
}

#[test]
fn every_column_of_a_matrix_input_is_in_use() {
    let reports = support::json(&["state", &fixture("gl-matrix"), "--all"]);
    let attributes = listed(&reports[0], "rows").filter(|row| row["numbers"]["location"].is_u64());
    let read: Vec<_> = attributes.map(|row| json!([row["shader_name"], row["unused"]])).collect();
    assert_eq!(json!(read), json!([["corner", false], ["scale", false], ["scale", false], [null, true]]));
}

#[test]
fn an_unreadable_call_is_named_in_every_later_state() {
    let path = Edited::new("gl-quads").renumber("glDrawElements", 60_000).save();
    let notes = |eid| report(path.to_str().unwrap(), eid)["notes"].to_string();
    assert_eq!(notes(13), "[]");
    assert!(notes(28).contains("An earlier call could not be read"), "{}", notes(28));
}
