//! What `extract`, `replay --format` and `export` save, and under which names.

mod containers;
mod events;

use std::{fs, io::Cursor, path::PathBuf};

use rdc_core::ResourceId;
use rdc_views::file_name::FileName;
use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Picture, fixture, run};

/// The items of one run of `extract`.
struct Extracted {
    folder: TempDir,
    items: Vec<Value>,
}

fn extract(scene: &str, options: &str) -> Extracted {
    let folder = TempDir::new().unwrap();
    let path = fixture(scene);
    let mut args = vec!["extract", &path, "--json", "--out", folder.path().to_str().unwrap()];
    args.extend(options.split_whitespace());
    let ran = run(&args);
    assert!(ran.status <= 1, "{}", ran.stderr);
    Extracted { items: ran.json().as_array().unwrap().clone(), folder }
}

impl Extracted {
    fn item(&self, name: &str) -> &Value {
        self.items.iter().find(|item| item["name"] == name).unwrap_or_else(|| panic!("no {name} in {:?}", self.items))
    }

    fn path(&self, name: &str) -> PathBuf {
        let item = self.item(name);
        self.folder.path().join(item["file"].as_str().unwrap_or_else(|| panic!("no file in {item}")))
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn files(&self) -> Vec<&str> {
        self.items.iter().filter_map(|item| item["file"].as_str()).collect()
    }

    fn ending_in(&self, end: &str) -> PathBuf {
        let files = self.files();
        self.folder.path().join(files.iter().find(|file| file.ends_with(end)).unwrap_or_else(|| panic!("{files:?}")))
    }
}

#[test]
fn a_name_is_one_plain_component_and_long_ones_still_differ() {
    let in_capture = |path: &str| FileName::new().in_capture(path).with_extension("xml");
    assert_eq!(in_capture("shots\\a b:c*.rdc"), "a_b_c.xml");
    assert_eq!(["nul.rdc", "COM1.x.rdc", "../.."].map(in_capture), ["_nul.xml", "_COM1.x.xml", "capture.xml"]);
    let long = |end: &str| {
        let name = FileName::new().resource(ResourceId(u64::MAX), &"大".repeat(500)).event(u32::MAX);
        name.part(&"x".repeat(99)).part(&"y".repeat(99)).part(end).in_capture(&"c".repeat(300)).with_extension("ktx2")
    };
    assert!(long("a").len() <= 255 && long("a") != long("b"));
}

#[test]
fn every_image_has_a_png_of_its_own() {
    for scene in ["gl-shapes", "vk-shapes"] {
        let out = extract(scene, "--textures --all-images --full-names");
        assert_eq!(fs::read_dir(&out.folder).unwrap().count(), out.files().len(), "no file replaced another");
        assert!(out.files().iter().all(|file| file.starts_with(scene)));
        let count = |name: &str| out.items.iter().filter(|item| item["name"] == name).count();
        assert_eq!(["Array", "Cube", "Volume", "Samples", "../Depth"].map(count), [9, 12, 7, 4, 2]);
        let place = |end| Picture::read(&out.ending_in(end)).rgba[0][1..3].to_vec();
        assert_eq!(
            ["Cube-mip1-posz.png", "Array-layer2.png", "Volume-mip1-slice1.png"].map(place),
            [[4, 1], [2, 0], [1, 1]]
        );
        assert_eq!(Picture::read(&out.ending_in("Depth-stencil.png")).rgba[0], [7, 7, 7, 255]);
    }
    let ranged = extract("vk-shapes", "--resource ../Depth --range 0,0.5");
    assert_eq!(Picture::read(&ranged.path("../Depth")).rgba[0], [128, 128, 128, 255]);
    assert_eq!(ranged.item("../Depth")["notes"][0], "black is 0, and white is 0.5");
}

#[test]
fn a_shader_is_saved_in_each_form() {
    let out = extract("vk-quads", "--shaders --shader-form code,source,disassembly,decompiled");
    assert_eq!(fs::read_dir(&out.folder).unwrap().count(), out.items.len());
    let text = |end| fs::read_to_string(out.ending_in(end)).unwrap();
    assert!(text(".spvasm").contains("OpEntryPoint"));
    assert!(text("decompiled.txt").contains("main("));
    let source = out.files().into_iter().find(|file| file.contains("-file0")).unwrap();
    assert!(text(source).contains("void main("));

    let glsl = extract("gl-quads", "--shaders --shader-form disassembly");
    assert!(glsl.items.iter().all(|item| item["skipped"] == "only SPIR-V, DXBC and DXIL are disassembled"));
}

#[test]
fn the_thumbnail_is_the_captures_own() {
    let out = extract("vk-quads", "--thumbnail");
    assert_eq!(out.files(), ["thumbnail.png"]);
    let mut reader = png::Decoder::new(Cursor::new(out.bytes("Thumbnail"))).read_info().unwrap();
    assert_eq!(reader.info().size(), (64, 64));
    assert_eq!(reader.next_row().unwrap().unwrap().data()[..3], [32, 32, 64]);
}

#[test]
fn a_choice_that_matches_nothing_is_told() {
    let path = fixture("vk-quads");
    let export = |options: &[&str]| run(&[&["export", &path][..], options].concat()).expect(0).stderr;
    assert!(export(&["--events", "1,000-2,000"]).contains("holds no chunk, as there is no event 1000"));
    assert!(export(&["--events", "1-5", "--name", "Draw"]).contains("no call among these events has \"Draw\""));
    assert_eq!(export(&["--name", "Draw"]), "");

    let folder = TempDir::new().unwrap();
    let refusal = |options: &[&str]| {
        run(&[&["extract", &path, "--out", folder.path().to_str().unwrap()][..], options].concat()).expect(2).stderr
    };
    assert!(refusal(&["--resource", "Nothing"]).contains("no resource has the ID or the name Nothing"));
    assert!(refusal(&["--resource", "Checker", "--buffers"]).contains("names no texture, buffer or shader"));
    assert!(refusal(&["--event", "999"]).contains("there is no event 999"));
    assert!(refusal(&["--range", "1,1"]).contains("two different"));
}

#[test]
fn video_is_saved_in_the_colours_that_the_driver_samples() {
    let extracted = extract("vk-pictures", "--textures");
    let out = extracted.folder.path();
    run(&["replay", &fixture("vk-pictures"), "--out", out.to_str().unwrap()]).expect(0);
    let window = Picture::read(&out.join("52.png"));
    for (left, name) in [(0, "NV12"), (16, "YV12"), (32, "YUYV")] {
        let saved = Picture::read(&extracted.path(name));
        // An odd texel lies midway between two chroma samples, and a driver may take either.
        for (x, y) in (0..64).map(|at| (at % 8 * 2, at / 8 * 2)) {
            let (saved, sampled) = (saved.rgb(x, y), window.rgb(left + x, y));
            assert!(
                (0..3).all(|at| saved[at].abs_diff(sampled[at]) <= 1),
                "{name} at {x}, {y}: {saved:?}, {sampled:?}"
            );
        }
    }
}
