//! Whole frames: every scene, in any order of events, and what is said of work that is left out.

use std::fs;

use serde_json::Value;
use tempfile::TempDir;

use crate::{
    replaying::{BACKGROUND, RED, replay, words},
    support::{Picture, Ran, fixture, json},
};

const CPU: [&str; 2] = ["--device", "cpu"];
/// Scenes whose pictures no specification settles, or that have their own tests.
const UNCOMPARED: [&str; 5] = ["gl-mistakes", "vk-mistakes", "gl-debugging", "gl-endless", "vk-language"];
/// The most events of a scene whose pictures are compared.
const EVENTS: usize = 60;

fn scenes() -> Vec<String> {
    let files = fs::read_dir(fixture("").replace(".rdc", "")).unwrap();
    let names = files.filter_map(|file| Some(file.unwrap().file_name().to_str()?.strip_suffix(".rdc")?.to_string()));
    names.filter(|name| !UNCOMPARED.contains(&&**name) && !name.contains("-changes-")).collect()
}

fn draws_and_presents(scene: &str) -> Vec<u32> {
    let events = json(&["events", &fixture(scene), "--replay", "--device", "cpu"]);
    let shown = events.as_array().unwrap().iter().filter(|it| it["kind"] == "draw" || it["kind"] == "present");
    let all: Vec<_> = shown.map(|event| event["eid"].as_u64().unwrap() as u32).collect();
    all.iter().rev().step_by(all.len().div_ceil(EVENTS)).copied().collect()
}

/// The pictures of the events that have one, and the report.
fn draw(scene: &str, events: &[u32], args: &[&str], threads: &str) -> (Vec<Option<Picture>>, Value) {
    let out = TempDir::new().unwrap();
    let ran = Ran::of(replay(&fixture(scene), events, args, &out).env("RAYON_NUM_THREADS", threads));
    let files = events.iter().map(|eid| out.path().join(format!("{eid}.png")));
    (files.map(|file| file.exists().then(|| Picture::read(&file))).collect(), ran.json())
}

fn pixels_off(ours: &Picture, theirs: &Picture) -> usize {
    // Mesa decodes signed RGTC to bytes, and a step of those is two of a picture.
    let is_off = |(ours, theirs): &(&[u8; 4], &[u8; 4])| (0..3).any(|at| ours[at].abs_diff(theirs[at]) > 4);
    ours.rgba.iter().zip(&theirs.rgba).filter(is_off).count()
}

#[test]
fn every_scene_is_drawn_as_mesa_draws_it() {
    let mut differences = Vec::new();
    for scene in scenes() {
        let events = draws_and_presents(&scene);
        let (ours, _) = draw(&scene, &events, &CPU, "2");
        let (theirs, _) = draw(&scene, &events, &[], "2");
        assert!(theirs.iter().any(Option::is_some), "{scene}");
        for ((eid, ours), theirs) in events.iter().zip(ours).zip(theirs) {
            let off = ours.as_ref().zip(theirs.as_ref()).map(|(ours, theirs)| pixels_off(ours, theirs));
            if theirs.is_some() && off != Some(0) {
                differences.push(format!("{scene}, event {eid}: {off:?} pixels"));
            }
        }
    }
    assert!(differences.is_empty(), "{differences:#?}");
}

#[test]
fn a_picture_depends_neither_on_threads_nor_on_what_was_asked_before() {
    for scene in ["gl-steps", "vk-steps", "gl-feedback", "vk-indirect", "gl-tessellation", "vk-passes"] {
        let mut events = draws_and_presents(scene);
        let (backwards, _) = draw(scene, &events, &CPU, "1");
        events.reverse();
        let (mut forwards, _) = draw(scene, &events, &CPU, "5");
        forwards.reverse();
        assert!(forwards[0].is_some() && backwards == forwards, "{scene}");
    }
}

#[test]
fn a_buffer_that_draws_write_is_right_at_each_event() {
    let counters = words("vk-steps", [51, 7, 27, 57, 35], "Counter", &CPU);
    assert_eq!(counters, [[2724, 100], [100, 0], [1124, 100], [7, 100], [1380, 100]]);
}

#[test]
fn indirect_draws_get_the_ids_that_a_driver_gives_them() {
    for scene in ["vk-indirect", "gl-multidraw", "vk-compute", "gl-compute"] {
        let on_mesa = ["events", &fixture(scene), "--replay"];
        assert_eq!(json(&[&on_mesa[..], &CPU].concat()), json(&on_mesa), "{scene}");
    }
}

#[test]
fn an_endless_loop_is_named_and_marks_only_what_depends_on_it() {
    let (pictures, report) = draw("gl-endless", &[19], &CPU, "2");
    assert_eq!(pictures[0].as_ref().unwrap().rgb(10, 10), RED);
    assert_eq!(report["notes"], serde_json::json!([]));

    let (_, report) = draw("gl-endless", &[27], &CPU, "2");
    assert_eq!(report["notes"][0]["eid"], 11);
    assert!(report["notes"][0]["text"].as_str().unwrap().contains("its loop may never end"), "{report}");
}

#[test]
fn the_corners_of_gl_come_out_as_the_program_saw_them() {
    let (pictures, report) = draw("gl-corners", &draws_and_presents("gl-corners")[..1], &CPU, "2");
    let cells: Vec<_> = (0..7).map(|cell| pictures[0].as_ref().unwrap().rgb(8 * cell + 4, 4)).collect();
    assert_eq!(cells, [[0, 255, 0]; 7]);
    let notes = report["notes"].to_string();
    assert!(notes.contains("from before the frame") && notes.contains("type of index"), "{notes}");
}

#[test]
fn varyings_that_share_locations_reach_the_fragment_shader() {
    let [ours, theirs] = [&CPU[..], &[]].map(|device| draw("vk-language", &[70], device, "2").0.remove(0).unwrap());
    // lavapipe 26.2 misreads the second of `levels`, in the program itself too, so the source gives the blue there.
    for (x, y) in (0..64).flat_map(|y| (0..64).map(move |x| (x, y))) {
        let mut expected = theirs.rgb(x, y);
        if x >= 32 && expected != BACKGROUND {
            expected[2] = if y % 3 == 2 { 96 } else { 191 };
        }
        assert!(ours.rgb(x, y).iter().zip(expected).all(|(ours, theirs)| ours.abs_diff(theirs) <= 1), "{x}, {y}");
    }
}
