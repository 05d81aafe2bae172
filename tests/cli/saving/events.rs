//! Textures and buffers at an event, with and without replay.

use std::{fs, path::Path};

use tempfile::TempDir;

use super::{
    containers::{DDS_HEADER, read_exr, words},
    extract,
};
use crate::support::{Picture, fixture, json, local};

#[test]
fn replay_gives_the_files_that_the_capture_gives_of_what_the_frame_leaves_alone() {
    for scene in ["gl-shapes", "vk-shapes"] {
        for format in ["dds", "ktx2"] {
            let stored = extract(scene, &format!("--textures --format {format}"));
            let replayed = extract(scene, &format!("--textures --format {format} --event 2 --replay"));
            for name in ["Array", "Cube", "Volume", "Samples", "../Depth"] {
                assert_eq!(replayed.bytes(name), stored.bytes(name), "{scene} {name} {format}");
            }
        }
    }
    // GLES replay holds these in red and green.
    let names = ["Alpha", "Luminance and alpha"];
    let [stored, replayed] =
        ["--textures", "--textures --event 2 --replay"].map(|options| extract("gles-sampling", options));
    assert_eq!(names.map(|name| replayed.bytes(name)), names.map(|name| stored.bytes(name)));
}

#[test]
fn a_target_and_a_buffer_are_saved_as_an_event_leaves_them() {
    for (scene, middle, first_row) in [("gl-steps", 29, 63), ("vk-steps", 35, 0)] {
        let options = format!("--event {middle} --resource Mips --resource Counter --format dds");
        let out = extract(scene, &format!("{options} --replay"));
        assert_eq!(words(&out.bytes("Counter")), [1380, 100]);
        let file = fs::read(out.ending_in(&format!("-Mips-eid{middle}.dds"))).unwrap();
        let (top, drawn) = file[DDS_HEADER..].split_at(4 * 128 * 128);
        assert_eq!(top[..4], [255, 0, 255, 255]);
        assert_eq!(drawn[4 * 64 * first_row..][..4], [0, 0, 255, 255]);

        let stale = extract(scene, &options);
        assert_eq!(words(&stale.bytes("Counter")), [100, 100]);
        assert!(stale.item("Counter")["notes"][0].as_str().unwrap().starts_with("may be out of date"));
        assert!(stale.ending_in(&format!("-Mips-eid{middle}-outdated.dds")).exists());
        assert!(stale.item("Mips")["notes"][0].as_str().unwrap().contains(&format!("event {middle} writes it")));
    }
}

#[test]
fn replay_saves_an_events_target_in_each_format() {
    for (scene, near) in [("gl-steps", "36"), ("vk-steps", "43")] {
        let folder = TempDir::new().unwrap();
        let save = |options: &[&str]| {
            let common = ["replay", &fixture(scene), "--event", near, "--out", folder.path().to_str().unwrap()];
            local(json(&[&common[..], options].concat())["saved"][0]["file"].as_str().unwrap())
        };
        let depth = save(&["--aspect", "depth", "--format", "exr"]);
        assert!(depth.ends_with(&format!("-Depth-eid{near}.exr")) && depth.contains(scene), "{depth}");
        let depths = &read_exr(Path::new(&depth))["mip0.Z"];
        assert_eq!([0, 10, 20, 40].map(|x| depths[x]), [0.25, 0.5, 0.75, 1.0]);

        let fitted = Picture::read(Path::new(&save(&["--aspect", "depth", "--format", "png", "--range", "fit"])));
        assert_eq!([0, 10, 40].map(|x| fitted.rgb(x, 0)[0]), [0, 85, 255]);
        let upright = fs::read(save(&["--format", "dds", "--upright"])).unwrap();
        assert_eq!(upright[DDS_HEADER + 4 * 128 * 128..][..4], [255, 255, 0, 255]);
    }
}
