//! `resources` and `extract`, and the formats and contents behind them.

mod contents;
mod decoders;

use std::{collections::BTreeMap, fs, path::PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Picture, fixture, json, run};

fn named<'a>(rows: &'a Value, name: &str) -> &'a Value {
    rows.as_array().unwrap().iter().find(|row| row["name"] == name).unwrap_or_else(|| panic!("no {name} in {rows}"))
}

/// The files of one run, by the names of their resources.
struct Extracted {
    folder: TempDir,
    files: BTreeMap<String, PathBuf>,
}

fn extract(scene: &str, options: &[&str]) -> Extracted {
    let folder = TempDir::new().unwrap();
    let out = folder.path().join("new");
    let items = json(&[&["extract", &fixture(scene), "--out", out.to_str().unwrap()], options].concat());
    let file = |item: &Value| Some((item["name"].as_str()?.into(), out.join(item["file"].as_str()?)));
    Extracted { files: items.as_array().unwrap().iter().filter_map(file).collect(), folder }
}

impl Extracted {
    fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(&self.files[name]).unwrap()
    }
}

#[test]
fn lists_shapes_and_sizes_largest_first() {
    for (scene, format) in [("gl-shapes", "RGBA8"), ("vk-shapes", "R8G8B8A8_UNORM")] {
        let rows = json(&["resources", &fixture(scene)]);
        for (name, shape, texels) in [
            ("Array", "5 × 3, 3 layers, 3 mips", 3 * (15 + 2 + 1)),
            ("Cube", "4 × 4 cube, 2 mips", 6 * (16 + 4)),
            ("Volume", "5 × 3 × 4, 3 mips", 60 + 4 + 1),
            ("Samples", "5 × 3, 4 samples", 60),
        ] {
            let row = named(&rows, name);
            assert_eq!(
                [&row["shape"], &row["format"], &row["bytes"]],
                [&json!(shape), &json!(format), &json!(4 * texels)]
            );
        }
        let sizes: Vec<_> = rows.as_array().unwrap().iter().map(|row| row["bytes"].as_u64()).collect();
        assert!(sizes.iter().rev().is_sorted());
        assert_eq!(rows[0]["texture"]["width"], 64, "the window is the largest");
    }
}

#[test]
fn filters_and_totals() {
    let totals = json(&["resources", &fixture("gl-quads"), "--totals", "--filter", "buffer"]);
    assert!(
        totals.as_array().unwrap().contains(&json!({"kind": "Buffer", "count": 3, "bytes": 48 + 12 + 16})),
        "{totals}"
    );
    let table = run(&["resources", &fixture("gl-quads-annotated"), "--filter", "four"]).expect(0).stdout;
    let row: Vec<_> = table.lines().nth(1).unwrap().split_whitespace().collect();
    assert_eq!((row.join(" "), table.lines().count()), ("36 Texture 16 B RGBA8 2 × 2 Four colours".into(), 2));
}

#[test]
fn lists_the_readers_and_writers_of_a_resource() {
    for (scene, reads, writes) in [("gl-steps", [11, 54], [22, 29, 36, 43]), ("vk-steps", [16, 63], [27, 35, 43, 51])] {
        let uses = json(&["resources", &fixture(scene), "--uses", "Mips"]);
        let with = |role: &str| -> Vec<_> {
            uses.as_array().unwrap().iter().filter(|it| it["role"] == role).map(|it| it["eid"].clone()).collect()
        };
        assert_eq!(with("shader_read"), reads, "{uses}");
        assert_eq!(with("colour_target"), writes, "{uses}");
    }
    let uses = json(&["resources", &fixture("vk-queues"), "--uses", "Tint"]);
    assert!(uses.as_array().unwrap().iter().any(|it| it["role"] == "upload"), "a write to its memory counts: {uses}");
    let missing = run(&["resources", &fixture("gl-steps"), "--uses", "Nothing"]).expect(2);
    assert!(missing.stderr.contains("no resource has the ID or the name Nothing"));
}

#[test]
fn extracts_upright_pictures_and_shaders_by_default() {
    for (scene, extension, start) in
        [("gl-quads", "frag", &b"#version 450"[..]), ("vk-quads", "spv", b"\x03\x02\x23\x07")]
    {
        let out = extract(scene, &[]);
        let checker = Picture::read(&out.files["Checker"]).rgba;
        assert_eq!(checker, [[0, 255, 0, 255], [0, 0, 255, 255], [255, 255, 0, 255], [255; 4]]);
        let shader = out.files.values().find(|path| path.extension().unwrap() == extension).unwrap();
        assert!(fs::read(shader).unwrap().starts_with(start));
        assert!(!out.files.contains_key("Indices"));
    }
}

#[test]
fn extracts_buffers() {
    for scene in ["gl-quads", "gles-quads", "vk-quads"] {
        let out = extract(scene, &["--buffers"]);
        assert_eq!(out.bytes("Indices"), [0, 0, 1, 0, 2, 0, 3, 0, 2, 0, 1, 0]);
        assert!(!out.files.contains_key("Checker"));
    }
}

#[test]
fn a_name_does_not_lead_out_of_the_folder() {
    let out = extract("gl-shapes", &["--textures"]);
    assert_eq!(Picture::read(&out.files["../Depth"]).rgba[0], [64, 64, 64, 255]);
    assert_eq!(out.files["../Depth"].parent().unwrap(), out.folder.path().join("new"));
    assert_eq!(fs::read_dir(out.folder.path()).unwrap().count(), 1);
}

#[test]
fn the_capture_is_not_overwritten() {
    let (folder, original) = (TempDir::new().unwrap(), fs::read(fixture("gl-quads")).unwrap());
    let capture = folder.path().join("36-Checker.png");
    fs::write(&capture, &original).unwrap();
    let ran = run(&["extract", capture.to_str().unwrap(), "--out", folder.path().to_str().unwrap()]).expect(2);
    assert!(ran.stderr.contains("is the capture itself"));
    assert_eq!(fs::read(capture).unwrap(), original);
}

/// The texels of some layers or slices of a mip, in the `shapes` scenes.
fn labelled(width: u8, height: u8, slices: std::ops::Range<u8>, mip: u8) -> Vec<u8> {
    let slice = |z| (0..height).flat_map(move |y| (0..width).flat_map(move |x| [x + 16 * y, z, mip, 255]));
    slices.flat_map(slice).collect()
}

#[test]
fn dds_keeps_every_subresource() {
    for scene in ["gl-shapes", "vk-shapes"] {
        let out = extract(scene, &["--textures", "--format", "dds"]);
        let (array, volume) = (out.bytes("Array"), out.bytes("Volume"));
        let words: Vec<_> = array.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect();
        // Height, width, mips, format and layers.
        assert_eq!((&array[..4], [3, 4, 7, 32, 35].map(|at| words[at])), (&b"DDS "[..], [3, 5, 3, 28, 3]));
        let layer =
            |z| [labelled(5, 3, z..z + 1, 0), labelled(2, 1, z..z + 1, 1), labelled(1, 1, z..z + 1, 2)].concat();
        assert_eq!(array[148..], [0, 1, 2].map(layer).concat());
        assert_eq!(volume[148..], [labelled(5, 3, 0..4, 0), labelled(2, 1, 0..2, 1), labelled(1, 1, 0..1, 2)].concat());
        assert_eq!(out.bytes("Samples")[148..], [255, 0, 0, 255].repeat(60));
        assert_eq!(out.bytes("../Depth")[148..][..5], [&0.25f32.to_le_bytes()[..], &[7]].concat());
    }
}

#[test]
fn ktx2_keeps_every_subresource() {
    for (scene, orientation) in [("gl-shapes", b"ru\0"), ("vk-shapes", b"rd\0")] {
        let out = extract(scene, &["--textures", "--format", "ktx2"]);
        let file = ktx2::Reader::new(out.bytes("Cube")).unwrap();
        let header = file.header();
        assert_eq!((header.format, header.face_count, header.layer_count), (Some(ktx2::Format::R8G8B8A8_UNORM), 6, 0));
        let levels: Vec<_> = file.levels().map(|level| level.data).collect();
        assert_eq!(levels, [labelled(4, 4, 0..6, 0), labelled(2, 2, 0..6, 1)]);
        assert_eq!(file.key_value_data().next(), Some(("KTXorientation", &b"rd\0"[..])), "KTX2 allows a cube no other");
        let array = ktx2::Reader::new(out.bytes("Array")).unwrap();
        assert_eq!(array.key_value_data().next(), Some(("KTXorientation", &orientation[..])));
    }
}

#[test]
fn every_format_has_a_lossless_file() {
    let out = extract("gl-formats", &["--textures", "--format", "dds"]);
    assert_eq!(out.files.len(), 2 * decoders::FORMATS);
    assert_eq!(out.bytes("RGBA_BPTC_UNORM").len(), 148 + 8 * 4 * 16);
    let astc = ktx2::Reader::new(out.bytes("RGBA_ASTC_8x5_KHR")).unwrap();
    assert_eq!(astc.header().format, Some(ktx2::Format::ASTC_8x5_UNORM_BLOCK));
    assert_eq!(astc.levels().next().unwrap().data.len(), 4 * 3 * 16);
}
