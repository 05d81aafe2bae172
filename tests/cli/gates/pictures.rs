//! Reference pictures. The numbers of pixels are those of `tests/scenes/README.md`.

use std::{fs, path::Path};

use tempfile::TempDir;

use super::{assert_says, gates, run_in};
use crate::{
    edited::Edited,
    replaying::{RED, area},
    support::{Picture, fixture},
};

const REFERENCE: [&str; 2] = ["--reference", "reference.png"];
const UPDATE: [&str; 3] = ["--reference", "reference.png", "--update-reference"];

fn with_reference(scene: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    assert_says(&gates(&folder, &fixture(scene), &REFERENCE, 2)[0], "unchecked", "--update-reference writes it");
    assert_says(&gates(&folder, &fixture(scene), &UPDATE, 0)[0], "passed", "wrote reference.png");
    folder
}

/// With no alpha, as a program that shrinks PNG files leaves it.
fn write_rgb(path: &Path, width: u32, height: u32, pixels: impl Iterator<Item = [u8; 3]>) {
    let mut encoder = png::Encoder::new(fs::File::create(path).unwrap(), width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(&pixels.flatten().collect::<Vec<_>>()).unwrap();
}

#[test]
fn a_picture_that_changed_fails_and_shows_where() {
    let folder = with_reference("gl-changes");
    assert_eq!(Picture::read(&folder.path().join("reference.png")).rgb(8, 8), RED);
    gates(&folder, &fixture("gl-changes-again"), &REFERENCE, 0);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);

    let changed = fixture("gl-changes-uniform");
    let gate = &gates(&folder, &changed, &[&REFERENCE[..], &["--out", "failed/here"]].concat(), 1)[0];
    assert_says(gate, "failed", "64 of 4,096 pixels differ");
    let saved = |kind| Picture::read(&folder.path().join(format!("failed/here/gl-changes-uniform.{kind}.png")));
    assert_eq!(area(&saved("difference"), [255, 0, 255]), 64);
    assert_eq!([saved("difference").rgb(24, 8), saved("actual").rgb(24, 8)], [[255, 0, 255], [255, 255, 0]]);

    for (most, status) in [("63", 1), ("64", 0), ("1.5%", 1), ("1.6%", 0)] {
        gates(&folder, &changed, &[&REFERENCE[..], &["--max-pixels", most]].concat(), status);
    }
    gates(&folder, &changed, &UPDATE, 0);
    gates(&folder, &changed, &REFERENCE, 0);
}

#[test]
fn the_tolerance_is_in_levels_and_no_tolerance_covers_another_size() {
    let (folder, capture) = (with_reference("vk-quads"), fixture("vk-quads"));
    let path = folder.path().join("reference.png");
    let drawn = Picture::read(&path);
    let nudged = || drawn.rgba.iter().map(|&[red, green, blue, _]| [red, green.abs_diff(3), blue]);
    write_rgb(&path, 64, 64, nudged());
    assert_eq!(gates(&folder, &capture, &[&REFERENCE[..], &["--tolerance", "2"]].concat(), 1)[0]["value"], 4096);
    gates(&folder, &capture, &[&REFERENCE[..], &["--tolerance", "3"]].concat(), 0);

    write_rgb(&path, 32, 128, nudged());
    let lenient = [&REFERENCE[..], &["--tolerance", "255", "--max-pixels", "100%"]].concat();
    assert_says(&gates(&folder, &capture, &lenient, 1)[0], "failed", "64 × 64 pixels, and reference.png has 32 × 128");

    fs::write(&path, "version https://git-lfs.github.com/spec/v1").unwrap();
    assert_says(&gates(&folder, &capture, &lenient, 2)[0], "unchecked", "as a PNG");
}

#[test]
fn a_picture_with_work_left_out_neither_passes_nor_becomes_the_reference() {
    let folder = with_reference("gl-quads");
    let before = fs::read(folder.path().join("reference.png")).unwrap();
    let left_out = Edited::new("gl-quads").replace(b"texture(", b"textura(").save();
    for flags in [&[&REFERENCE[..], &["--max-pixels", "100%"]].concat(), &UPDATE[..]] {
        assert_says(&gates(&folder, left_out.to_str().unwrap(), flags, 2)[0], "unchecked", "left out");
    }
    assert_eq!(fs::read(folder.path().join("reference.png")).unwrap(), before);
}

#[test]
fn each_capture_has_a_reference_of_its_own() {
    let folder = TempDir::new().unwrap();
    let (quads, changes) = (fixture("gl-quads"), fixture("gl-changes"));
    let check = |flags: &[&str]| run_in(&folder, &[&["check", "--quick", &quads, &changes], flags].concat());
    check(&["--reference", "pictures", "--update-reference"]).expect(0);
    check(&["--reference", "pictures"]).expect(0);
    fs::copy(folder.path().join("pictures/gl-quads.png"), folder.path().join("pictures/gl-changes.png")).unwrap();
    assert!(check(&["--reference", "pictures"]).expect(1).stdout.ends_with("2 captures: 1 passed, 1 failed\n"));

    assert!(check(&REFERENCE).expect(2).stderr.contains("would share the reference"));
    assert!(check(&["other/gl-quads.rdc", "--reference", "pictures"]).expect(2).stderr.contains("would share"));
}
