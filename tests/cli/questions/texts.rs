//! Shaders, buffers, statistics and the folded state.

use serde_json::json;

use super::{json, refuses, run, words};
use crate::edited::Edited;

#[test]
fn a_shader_is_found_by_its_event_or_its_id_and_cut_to_some_lines() {
    let whole = json("shader @gl-values --event 24");
    let entry = whole["entry_line"].as_u64().unwrap();
    let part = json(&format!("shader @gl-values --resource {} --lines {entry}-{}", whole["shader"], entry + 1));
    assert!(part["text"].as_str().unwrap().starts_with("void main() {\n  result = baseColor"), "{part}");
    assert_eq!((part["text"].as_str().unwrap().lines().count(), &part["first_line"]), (2, &json!(entry)));
    let numbered = words(&format!("shader @gl-values --event 24 --lines {entry}"));
    assert!(numbered.ends_with(&format!("entry point at {entry} {entry} void main() {{")), "{numbered}");
    assert!(words("shader @gl-values --event 24 --stage vertex").contains("gl_Position"));
}

#[test]
fn a_binary_has_each_of_its_views() {
    assert_eq!(json("shader @vk-quads --event 26")["views"], json!(["source", "decompiled", "disassembly"]));
    for (view, sign) in [("source", "#version"), ("decompiled", "tint"), ("disassembly", "OpEntryPoint Fragment")] {
        assert!(words(&format!("shader @vk-quads --event 26 --stage pixel --view {view}")).contains(sign), "{view}");
    }
    assert!(words("shader @vk-quads --resource 163 --view disassembly").contains("OpEntryPoint Vertex"));
}

#[test]
fn what_a_shader_lacks_is_refused_with_what_it_has() {
    refuses("shader @gl-quads --event 13 --view disassembly", "no disassembly view, only: source");
    refuses("shader @vk-quads --event 26 --stage compute", "163 (vertex), 164 (fragment)");
    refuses("shader @vk-quads --resource 157", "holds no shader");
    refuses("shader @vk-quads --event 26 --lines 9000", "there is no line 9000");
    refuses("shader @vk-quads --event 26 --source-file 9", "the source files 0 to");
}

#[test]
fn a_buffer_is_printed_under_its_binding_or_a_layout() {
    assert!(words("buffer @vk-quads --resource 172 --event 26 --print").contains("0.8, 0.8, 0.8, 1"));
    let indices = "buffer @vk-quads --resource 169 --print --layout uint16_t";
    let table = json(&format!("{indices} --first 3"));
    assert_eq!(
        (&table["rows"], &table["row_count"]),
        (&json!([["3", "6", "3"], ["4", "8", "2"], ["5", "10", "1"]]), &json!(6))
    );
    assert!(words(&format!("{indices} --count 2")).contains("1 2 1 … and 4 more. --first 2"));
    refuses(&format!("{indices} --first 6"), "the table has 6");
}

#[test]
fn a_printed_buffer_has_what_the_gpu_wrote_or_says_that_it_may_not() {
    let counter = "buffer @gl-steps --resource 34 --event 6 --print --layout uint";
    assert_eq!(json(&format!("{counter} --replay"))["rows"], json!([["0", "0", "100"], ["1", "4", "100"]]));
    let at_end = json("buffer @gl-steps --resource 34 --print --layout uint");
    assert!(at_end["caveat"].as_str().unwrap().contains("out of date"), "{at_end}");
}

#[test]
fn statistics_count_the_frame_its_markers_and_its_calls() {
    let totals = &json("statistics @gl-quads")["totals"];
    assert_eq!([&totals["draws"], &totals["vertices"], &totals["primitives"]], [3, 24, 10]);
    assert!(words("statistics @gl-quads").contains("Geometry Vertices 24 Primitives 10"));
    let markers = json("statistics @vk-quads --by marker");
    let instanced = markers.as_array().unwrap().iter().find(|row| row["name"] == "Instanced").unwrap();
    assert_eq!(instanced["region"]["totals"]["primitives"], 6);
    assert!(words("statistics @vk-quads --by call").contains("vkCmdDraw 2 "));
    assert_eq!(json("statistics @vk-indirect")["provisional_after"], 83);
}

#[test]
fn a_long_array_is_folded_around_what_changed_and_can_be_seen_whole() {
    let state = "state @gl-values --event 24";
    let folded = words(state);
    assert!(folded.contains("[2] 1 element folded [3] Lamp") && folded.contains("power float inf * was 1"), "{folded}");
    assert!(folded.contains("[4] … [149] 146 elements folded [150] Lamp") && folded.contains("--unfold"), "{folded}");
    let line_count = |line: &str| run(line).expect(0).stdout.lines().count();
    assert!(line_count(state) < 150 && line_count(&format!("{state} --unfold")) > 1600);
    let one = words(&format!("{state} --constants lamps[77]"));
    assert!(one.ends_with("lamps[77] Lamp tint vec3 0, 0, 0 power float 1") && !one.contains("Viewport"), "{one}");
    refuses(&format!("{state} --constants lanterns"), "no constant at event 24");
}

#[test]
fn a_block_that_is_unused_or_repeated_takes_one_line() {
    let reading = b"samples[1100].xy, lamps[0].tint.x * lightIntensity.x";
    let file = Edited::new("gl-values").replace(reading, &[b'1'; 52]).save();
    let state = |flags: &[&str]| {
        crate::support::run(&[&["state", file.to_str().unwrap(), "--event", "14"], flags].concat()).expect(0).stdout
    };
    let folded = state(&[]);
    assert!(folded.contains("Lights (binding 0): unused") && !folded.contains("lightIntensity"), "{folded}");
    assert!(state(&["--unused"]).contains("lightIntensity"));

    assert!(words("state @vk-quads --event 18").ends_with("Quad (push constants): as in the vertex stage"));
    assert_eq!(words("state @vk-quads --event 18 --unfold").matches("8, 8, 16, 16").count(), 2);
}

#[test]
fn a_table_longer_than_one_answer_of_the_session_has_every_row() {
    let table = json("buffer @gl-values --resource 31 --event 24 --print --layout float --first 5 --count 2500");
    let rows = table["rows"].as_array().unwrap();
    assert!(rows.iter().map(|row| row[0].as_str().unwrap().parse::<u32>().unwrap()).eq(5..2505));
    // The power of the lamp 150, which follows four floats and 150 lamps of four.
    assert_eq!(rows[4 + 4 * 150 + 3 - 5][2], "NaN");
}
