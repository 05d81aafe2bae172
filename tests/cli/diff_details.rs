//! `rdscope diff`, on the finer parts of a draw's state and on what goes wrong in B.

use std::{fs, ops::ControlFlow};

use rdc_core::{Capture, Error, frame::Frame};
use rdc_views::diff;
use serde_json::{Value, json};

use crate::{
    edited::Edited,
    support::{VERTEX_HASHES, fixture, run},
};

/// For each marker of `gl-details-changes`, the name and the two values of all that differs under it.
fn details() -> impl Fn(&str) -> Vec<[String; 3]> {
    let [a, b] = ["gl-details-changes", "gl-details-changes-all"].map(fixture);
    let found = run(&["diff", &a, &b, "--json"]).expect(1).json();
    let events = run(&["events", &b, "--json"]).expect(0).json();
    move |marker| {
        let is_under = |place: &Value| {
            let event = events.as_array().unwrap().iter().find(|event| event["eid"] == place["b"]);
            event.is_some_and(|event| event["markers"] == json!([marker]))
        };
        let changes = found["changes"].as_array().unwrap().iter().filter(|change| is_under(&change["events"][0]));
        let details = changes.flat_map(|change| change["details"].as_array().unwrap());
        details.map(|detail| ["name", "a", "b"].map(|key| detail[key].as_str().unwrap_or("none").to_owned())).collect()
    }
}

#[test]
fn samplers_attributes_and_conditions_are_compared() {
    let under = details();
    assert_eq!(under("Border"), [["bordered: Border", "1, 0, 0, 1", "0, 1, 0, 1"]]);
    assert!(under("Inert").is_empty());
    assert_eq!(
        under("Constant"),
        [["Attribute tint", "the constant 0.25, 0.5, 0.75, 1", "the constant 0.25, 0.5, 0, 1"]]
    );
    assert_eq!(under("Condition"), [["Condition", "a query, runs unless it is zero", "a query, runs if it is zero"]]);
}

#[test]
fn views_and_empty_slots_are_compared() {
    let under = details();
    let cases = [("Swizzle", "swizzle R0BA"), ("Mips", "mips 1 to 2"), ("Unbound", "nothing is bound")];
    for (marker, in_b) in cases {
        let found = under(marker);
        let [[_, a, b]] = &found[..] else { panic!("{marker}: {found:?}") };
        assert!(!a.contains(in_b) && b.contains(in_b), "{found:?}");
    }
}

#[test]
fn a_descriptor_past_the_listed_ones_is_compared() {
    let edited = Edited::new("vk-sets").set("vkUpdateDescriptorSets", 3, "dstArrayElement", 901).save();
    let found = run(&["diff", &fixture("vk-sets"), edited.to_str().unwrap(), "--json"]).expect(1).json();
    let [change] = &found["changes"].as_array().unwrap()[..] else { panic!("{found:#}") };
    assert_eq!(change["markers"], json!(["Copied"]));
    let details = &change["details"];
    assert_eq!([&details[0]["name"], &details[1]["name"]], ["many[900]", "many[901]"]);
    assert!(details[0]["a"].as_str().unwrap().starts_with("Green (") && details[0]["b"].is_null(), "{details:#}");
    assert_eq!(found["notes"], json!([]));
}

#[test]
fn only_the_used_part_of_a_clear_value_counts() {
    // The four words of the last colour arm, and then the depth and the stencil. The pass clears only depth.
    let with_clear_value = |words: [f32; 6]| {
        let bytes = |words: [f32; 6]| <[u8; 24]>::try_from(words.map(f32::to_le_bytes).concat()).unwrap();
        let edited = Edited::new("vk-steps").replace(&bytes([1.0, 0.0, 0.0, 0.0, 1.0, 0.0]), &bytes(words)).save();
        run(&["diff", &fixture("vk-steps"), edited.to_str().unwrap()])
    };
    with_clear_value([1.0, 7.0, 7.0, 7.0, 1.0, 7.0]).expect(0);
    let text = with_clear_value([0.5, 0.0, 0.0, 0.0, 0.5, 0.0]).expect(1).stdout;
    assert!(text.contains("pClearValues[1].depth: 1.0 → 0.5\n"), "{text}");
}

#[test]
fn progress_rises_through_every_phase_and_each_can_be_cancelled() {
    let captures = ["gl-trials", "gl-steps"].map(|scene| Capture::open(fs::read(fixture(scene)).unwrap()).unwrap());
    let frames = captures.each_ref().map(Frame::build);
    let sides = [0, 1].map(|side| (&captures[side], &frames[side]));
    let mut percents = Vec::new();
    diff::compare(sides, &mut |progress| {
        percents.push(100 * progress.done / progress.total);
        ControlFlow::Continue(())
    })
    .unwrap();
    assert!(percents.is_sorted() && percents.last() == Some(&100), "{percents:?}");
    for percent in [0, 60, 80, 90, 99] {
        let mut after = 0;
        let outcome = diff::compare(sides, &mut |progress| {
            after += u32::from(100 * progress.done / progress.total >= percent);
            if after > 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        assert!(matches!(outcome, Err(Error::Cancelled)) && after == 1, "{percent}");
    }
}

#[test]
fn a_buffer_has_the_hash_of_its_bytes() {
    let [a, b] = VERTEX_HASHES.map(|hash| format!("Triangle (24 B from offset 0, hash {hash})"));
    assert_eq!(details()("Bytes"), [["Vertex buffer 0".to_owned(), a, b]]);
}

#[test]
fn each_draw_reads_its_own_upload() {
    let edited = Edited::new("gl-uploads").set("glBufferSubData", 5, "offset", 0).save();
    let found = run(&["diff", &fixture("gl-uploads"), edited.to_str().unwrap(), "--json"]).expect(1).json();
    // The sixth triangle takes the place of the first, and its own stays empty.
    assert_eq!(found["changes"][0]["summary"], "2 draws changed resources");
    let [first, sixth] = [0, 1].map(|at| found["changes"][0]["events"][at]["b"].as_u64().unwrap());
    assert_eq!(sixth - first, 5);
}

#[test]
fn an_api_error_is_shown_only_if_it_is_new() {
    let [clean, faulty] = ["gl-quads", "gl-diagnostics"].map(fixture);
    let found = run(&["diff", &clean, &faulty, "--fail-on", "api_errors", "--json"]).expect(1).json();
    let error = &found["problems"][0];
    let message = &run(&["info", &faulty, "--json"]).json()["debug_messages"][0];
    assert_eq!([&error["kind"], &error["a"], &error["b"]], [&json!("api_error"), &json!(0), &json!(1)]);
    assert_eq!(error["events"], json!([message["eid"]]));
    assert_eq!(found["exceeded"], json!(["api_errors rose by 1, over the limit of 0"]));

    let text = run(&["diff", &clean, &faulty]).expect(1).stdout;
    assert!(text.starts_with("1 new API error in B at event ") && text.contains("glLineWidth"), "{text}");
    for [a, b] in [[&faulty, &clean], [&faulty, &faulty]] {
        assert_eq!(run(&["diff", a, b, "--fail-on", "api_errors", "--json"]).expect(0).json()["problems"], json!([]));
    }
}

#[test]
fn an_unreadable_call_is_left_out_once_with_or_without_replay() {
    let edited = Edited::new("gl-quads").renumber("glDebugMessageInsert", 4999).save();
    for flags in [&[][..], &["--replay", "--repeats", "3"]] {
        let args = ["diff", &fixture("gl-quads"), edited.to_str().unwrap(), "--fail-on", "left_out", "--json"];
        let found = run(&[&args, flags].concat()).expect(1).json();
        assert_eq!(found["exceeded"], json!(["left_out rose by 1, over the limit of 0"]));
        assert!(found["problems"][0]["text"].as_str().unwrap().starts_with("Chunk 4999 cannot be read"), "{found}");
    }
}

#[test]
fn what_only_replay_skips_is_shown_with_replay() {
    let edited = Edited::new("gl-quads").replace(b"texture(", b"textura(").save();
    let args = ["diff", &fixture("gl-quads"), edited.to_str().unwrap(), "--fail-on", "left_out"];
    run(&args).expect(0);
    let text = run(&[&args[..], &["--replay", "--repeats", "3"]].concat()).expect(1).stdout;
    assert!(text.contains("left out in B") && text.contains("does not compile"), "{text}");
}
