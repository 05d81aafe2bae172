//! The frame's list, on the scenes that `tests/scenes/README.md` describes.

use rdc_core::Capture;
use rdc_session::{
    Early, Session,
    queries::events::{Calls, Count, Listing, Rows, Show},
};

fn open(scene: &str) -> Session {
    let path = format!("{}/../../tests/fixtures/{scene}.rdc", env!("CARGO_MANIFEST_DIR"));
    Session::new(Capture::open(std::fs::read(path).unwrap()).unwrap())
}

fn found_work(scene: &str, search: &str) -> Vec<u32> {
    let listing = Listing { search: search.into(), ..Listing::default() };
    let rows = open(scene).ask(Rows { listing, rows: 0..u32::MAX }).unwrap();
    rows.into_iter().filter(|row| matches!(&*row.kind, "draw" | "dispatch")).filter_map(|row| row.number).collect()
}

#[test]
fn a_search_finds_work_by_every_kind_of_use() {
    for (scene, search, events) in [
        ("gl-quads", "checker", &[21][..]),
        ("vk-quads", "checker", &[26]),
        ("vk-quads", "Image View 184", &[26]),
        ("vk-quads", "image view 18", &[]),
        ("vk-quads", "nearest", &[26]),
        ("vk-quads", "flat strip", &[33]),
        ("vk-quads", "Shader Module 161", &[18]),
        ("vk-quads", "window pass", &[18, 26, 33]),
        ("vk-quads", "Swapchain Image vkCmdDrawIndexed", &[26]),
        ("vk-quads", "corners 4", &[33]),
        // A number by itself is an argument, and no part of a used resource's name.
        ("vk-quads", "draw 161", &[]),
        // All share one shader, which indexes the array that holds it. Only the GPU knows which element each reads.
        ("vk-sets", "vkCmdDraw green", &[19, 23, 27, 31, 35, 39, 43, 59]),
        ("vk-compute", "vkCmdDispatch gradient", &[23]),
    ] {
        assert_eq!(found_work(scene, search), events, "{search} in {scene}");
    }
}

#[test]
fn a_uniform_has_the_name_of_its_location_in_the_link_that_the_call_finds() {
    let rows = open("gl-programs").ask(Calls { events: 23..35 }).unwrap();
    let uniforms = rows.iter().filter(|row| row.name.starts_with("glUniform"));
    let names: Vec<_> = uniforms.map(|row| row.arguments.split(',').next().unwrap()).collect();
    assert_eq!(names, ["plain", "plain", "pair", "run[0]", "wide", "flag", "was"]);
}

#[test]
fn an_early_answer_is_the_full_one_or_none() {
    let rows = |show| Rows { listing: Listing { show, ..Listing::default() }, rows: 0..u32::MAX };
    for (scene, show) in [("gl-programs", Show::Actions), ("vk-quads", Show::Calls), ("vk-offsets", Show::Chunks)] {
        assert_eq!(rows(show).answer_early(&open(scene)), Some(open(scene).ask(rows(show)).unwrap()));
    }
    assert_eq!(rows(Show::Calls).answer_early(&open("gl-programs")), None);
    assert_eq!(rows(Show::Actions).answer_early(&open("vk-offsets")), None);
    let listing = Listing { search: "checker".into(), ..Listing::default() };
    assert_eq!(Count { listing }.answer_early(&open("vk-quads")), None);
}
