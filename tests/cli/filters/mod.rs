//! Filters, held to what `tests/scenes/README.md` says of each scene.

mod commands;
mod mistakes;

use serde_json::{Value, json};

use crate::support::{self, fixture};

fn eids(rows: &Value) -> Vec<u64> {
    rows.as_array().unwrap().iter().map(|row| row["eid"].as_u64().unwrap()).collect()
}

fn events(scene: &str, flags: &[&str]) -> Value {
    support::json(&[&["events", &fixture(scene), "--device", "cpu"], flags].concat())
}

fn found(scene: &str, filter: &str) -> Vec<u64> {
    eids(&events(scene, &["--where", filter]))
}

#[test]
fn one_filter_finds_the_same_quads_on_gl_and_vulkan() {
    const PLAIN: usize = 0;
    const TEXTURED: usize = 1;
    const INSTANCED: usize = 2;
    for (filter, quads) in [
        ("kind == draw", &[PLAIN, TEXTURED, INSTANCED][..]),
        ("vertices == 0x6 and not indexed", &[PLAIN]),
        ("indexed or instances > 1", &[TEXTURED, INSTANCED]),
        ("indexed or instances > 1 and vertices == 4", &[TEXTURED, INSTANCED]),
        ("(indexed || instances > 1) && vertices = 4", &[INSTANCED]),
        ("vertices in 1..4", &[INSTANCED]),
        ("vertices not in (1, 2..4)", &[PLAIN, TEXTURED]),
        ("primitives > vertices", &[INSTANCED]),
        ("has vertices and marker != textured", &[PLAIN, INSTANCED]),
        ("name ~ DRAW and marker contains 'stanc'", &[INSTANCED]),
        ("topology == triangle_strip and primitives == 6", &[INSTANCED]),
        ("pipeline == Textured", &[TEXTURED]),
        ("pipeline ~ flat", &[PLAIN, INSTANCED]),
        ("texture == Checker", &[TEXTURED]),
        ("viewport_width == 64 and cull == none and not has geometry_shader", &[PLAIN, TEXTURED, INSTANCED]),
        ("reads == Checker", &[TEXTURED]),
        ("kind == draw and writes == Checker", &[]),
        ("kind == draw and uses != Material", &[PLAIN, INSTANCED]),
        ("kind == draw and \"checker\"", &[TEXTURED]),
        ("state.picture == Checker and state.viewport[2] == 64", &[TEXTURED]),
        ("constant.tint.r == 0.8", &[TEXTURED]),
        ("constant.Material.tint[3] == 1", &[TEXTURED]),
        ("constant.rect.y > 8", &[INSTANCED]),
        ("kind == draw and samples_passed < 0.3k", &[PLAIN, INSTANCED]),
    ] {
        for (scene, draws) in [("gl-quads", [13, 21, 28]), ("vk-quads", [18, 26, 33])] {
            assert_eq!(
                found(scene, filter),
                Vec::from_iter(quads.iter().map(|&quad| draws[quad])),
                "{scene}: {filter}"
            );
        }
    }
}

#[test]
fn an_absent_value_meets_neither_a_test_nor_its_opposite() {
    assert_eq!(found("vk-quads", "not blend"), [18, 26, 33]);
    assert_eq!(found("vk-quads", "vertices != 6"), [33]);
    assert_eq!(found("vk-quads", "not (vertices == 6 or blend)"), [33]);
    assert_eq!(found("vk-quads", "vertices == 4 or kind == present"), [33, 41]);
    assert_eq!(found("vk-quads", "not has vertices").len(), 41 - 3);
    assert_eq!(found("vk-quads", "not (vertices > 0 and kind == draw)").len(), 41 - 3);
}

#[test]
fn uses_and_depth_state_follow_the_steps() {
    for (scene, steps) in [("gl-steps", [22, 29, 36, 43]), ("vk-steps", [27, 35, 43, 51])] {
        assert_eq!(found(scene, "kind == draw and writes == Counter"), steps);
        assert_eq!(found(scene, "colour_target == Mips and depth_target == Depth"), steps);
        assert_eq!(found(scene, "depth_write and depth_function == less and marker == Steps"), steps);
        assert_eq!(found(scene, "constant.depth in 0.25..0.5"), steps[1..3]);
    }
    assert_eq!(found("vk-steps", "kind == copy and reads == Counter"), [10]);
}

#[test]
fn plain_words_are_no_filter() {
    assert_eq!(found("vk-quads", "flat strip kind"), [0; 0]);
    assert_eq!(found("gl-quads", "GLDRAW triangles"), [13, 21]);
    for words in ["Frame > Quads", "List<int>", "size=2", "copy and paste", "not found", "pass in flight", "it's"] {
        assert_eq!(found("vk-quads", words), [0; 0], "{words}");
    }
}

#[test]
fn columns_hold_values_in_any_order() {
    let columns = "samples_passed,marker,constant.rect,texture,geometry_shader,indexed";
    let rows = events("gl-quads", &["--where", "kind == draw", "--columns", columns, "--sort", "-samples_passed"]);
    assert_eq!(eids(&rows), [21, 13, 28]);
    let expected = json!({
        "samples_passed": 384,
        "marker": ["Frame", "Quads", "Textured"],
        "constant.rect": [32, 8, 24, 16],
        "texture": [{"id": 36, "name": "Checker"}],
        "geometry_shader": null,
        "indexed": true,
    });
    assert_eq!(rows[0]["columns"], expected);
    assert_eq!(found("gl-quads", "texture == 36"), [21]);
    assert_eq!(eids(&events("gl-quads", &["--sort", "vertices"]))[..3], [28, 13, 21]);
}

#[test]
fn a_listing_finds_what_its_supplied_counters_say() {
    use rdc_session::queries::{
        events::{Listing, Tally},
        filter::Supply,
    };

    let capture = rdc_core::Capture::open(std::fs::read(fixture("vk-quads")).unwrap()).unwrap();
    let session = rdc_session::Session::new(capture);
    let filter = "samples_passed > 0";
    let draws_after = |counters: Value| {
        let supply = Supply { filter: filter.into(), counters: serde_json::from_value(counters).unwrap() };
        let mistake = session.ask(supply).unwrap().mistake;
        let listing = Listing { search: filter.into(), ..Listing::default() };
        (mistake.map(|mistake| mistake.place), session.ask(Tally { listing }).unwrap().draws)
    };
    assert_eq!(draws_after(json!({})), (Some(0..14), 0));
    assert_eq!(draws_after(json!({"samples_passed": [[18, 1], [26, 0]]})), (None, 1));
    assert_eq!(draws_after(json!({"samples_passed": [[18, 1], [26, 5]]})), (None, 2));
}

#[test]
fn a_counter_settles_the_frame() {
    // The last band's three draws exist only once replay has read their count.
    assert_eq!(found("vk-indirect", "marker == 'GPU count' and kind == draw"), [0; 0]);
    assert_eq!(found("vk-indirect", "marker == 'GPU count' and samples_passed >= 48"), [85, 86]);
}

#[test]
fn rows_and_constants_compare_with_fields_flags_and_each_other_as_numbers() {
    for filter in [
        "kind == draw and state.viewport[2] == state.viewport[3]",
        "kind == draw and state.viewport[2] > vertices",
        "kind == draw and constant.rect == constant.rect",
        "kind == draw and state.scissor_test == 0 and state.fill_mode == fill",
    ] {
        assert_eq!(found("gl-quads", filter), [13, 21, 28], "{filter}");
    }
    assert!(found("gl-quads", "constant.rect != constant.rect").is_empty());
    // As text, the textured quad's 32 would come before the others' 8.
    assert_eq!(eids(&events("gl-quads", &["--where", "kind == draw", "--sort", "constant.rect"])), [13, 28, 21]);
}
