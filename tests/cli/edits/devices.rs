//! Each kind of edit, on GL, Vulkan and `cpu`. The scenes' own pictures are those of `tests/scenes/README.md`.

use std::fs;

use rdc_core::ResourceId;
use rdc_protocol::edits::{Change, Edit, Source, Substitute};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    replaying::{BACKGROUND, BLUE, CYAN, GREEN, RED, WHITE, YELLOW, area, id_of, replay, words},
    support::{Picture, Ran, fixture, json, run},
    vulkan::with_validation,
};

const DARK_RED: [u8; 3] = [128, 0, 0];
const DARK_GREEN: [u8; 3] = [0, 128, 0];
const MAGENTA: [u8; 3] = [255, 0, 255];
/// The capture of `vk-settings` has no multisample state for one of its libraries, with or without edits.
const CAPTURED_ERROR: &str = "VUID-VkGraphicsPipelineCreateInfo-renderpass-06631";

struct Scene {
    name: &'static str,
    /// "Near", "Edited", "Next", "Far", "Block", "Same block" and "Kinds".
    draws: [u32; 7],
    dispatch: u32,
}

const SCENES: [Scene; 3] = [
    Scene { name: "gl-edits", draws: [18, 25, 32, 39, 45, 51, 57], dispatch: 7 },
    Scene { name: "vk-edits", draws: [21, 25, 29, 33, 38, 42, 47], dispatch: 12 },
    Scene { name: "vk-edits-dynamic", draws: [29, 33, 37, 41, 46, 50, 55], dispatch: 12 },
];

impl Scene {
    /// Replay stops inside the pass, goes on from there, and then goes back and runs again.
    fn picture(&self, edits: Value) -> Picture {
        let [near, edited, .., last] = self.draws;
        edited_picture(self.name, &[edited, last, near, last], edits)
    }
}

fn file_of(folder: &TempDir, edits: &Value) -> String {
    let path = folder.path().join("edits.json");
    fs::write(&path, json!({"rdscope_edits": 1, "edits": edits}).to_string()).unwrap();
    path.display().to_string()
}

/// The driver's picture at the last of `events`, which is also the `cpu` device's.
fn edited_picture(scene: &str, events: &[u32], edits: Value) -> Picture {
    let [driver, cpu] = [&[][..], &["--device", "cpu"]].map(|device| {
        let out = TempDir::new().unwrap();
        let mut command =
            replay(&fixture(scene), events, &[&["--edits", &file_of(&out, &edits)], device].concat(), &out);
        let ran = Ran::of(with_validation(&mut command)).expect(0);
        let is_error = |line: &&str| line.contains("Validation Error") && !line.contains(CAPTURED_ERROR);
        assert_eq!(ran.stderr.lines().find(is_error), None, "{scene}, {edits}");
        assert_eq!(ran.json()["notes"], json!([]), "{scene}, {edits}");
        Picture::read(&out.path().join(format!("{}.png", events[events.len() - 1])))
    });
    assert!(driver == cpu, "{scene}, {edits}: the devices differ");
    driver
}

/// The middles of the first cells of 8 × 8 in a row.
fn cells<const N: usize>(picture: &Picture, row: u32) -> [[u8; 3]; N] {
    std::array::from_fn(|cell| picture.rgb(8 * cell as u32 + 4, 8 * row + 4))
}

pub fn shader_of(scene: &str, eid: u32, stage: &str) -> u64 {
    let state = json(&["state", &fixture(scene), "--event", &eid.to_string()]);
    let rows = state["sections"][0]["rows"].as_array().unwrap();
    rows.iter().find(|row| row["stage"] == stage).unwrap()["resource"]["id"].as_u64().unwrap()
}

/// The GLSL or the SPIR-V of a draw's fragment shader.
pub fn fragment_code(scene: &str, eid: u32) -> Vec<u8> {
    let out = TempDir::new().unwrap();
    let id = shader_of(scene, eid, "fragment").to_string();
    run(&["extract", &fixture(scene), "--resource", &id, "--out", out.path().to_str().unwrap()]).expect(0);
    fs::read(fs::read_dir(out.path()).unwrap().next().unwrap().unwrap().path()).unwrap()
}

fn constant(scene: &str, eid: u32, stage: &str, name: &str, values: &[f64]) -> Value {
    let shader = shader_of(scene, eid, stage);
    json!({"kind": "constant", "shader": shader, "name": name, "values": values, "events": eid.to_string()})
}

fn texture(scene: &str, name: &str, with: Substitute) -> Value {
    json!(Edit::from(Change::Texture { texture: ResourceId(id_of(scene, name).parse().unwrap()), with }))
}

fn shader(shader: u64, source: Source) -> Value {
    json!(Edit::from(Change::Shader { shader: ResourceId(shader), stage: None, source }))
}

#[test]
fn an_override_holds_for_its_one_draw() {
    let cases = [
        (json!({"depth_test": false}), [DARK_GREEN, BLUE]),
        (json!({"depth_write": false, "cull": "front"}), [DARK_RED, BLUE]),
        (json!({"cull": "back"}), [DARK_RED, BLUE]),
        (json!({"depth_function": "always", "blend": "additive"}), [[128, 128, 0], [32, 160, 64]]),
        (json!({"depth_function": "always", "write_mask": 0b1011}), [DARK_GREEN, [0, 128, 64]]),
        (json!({"depth_function": "always", "scissor": {"rectangle": [0, 0, 8, 8]}}), [DARK_GREEN, BLUE]),
        (json!({"stencil_test": true}), [DARK_RED, BLUE]),
        (json!({"stencil_test": true, "stencil_reference": 0}), [DARK_RED, DARK_GREEN]),
        (json!({"stencil_test": true, "stencil_function": "greater", "cull": "front"}), [DARK_RED, DARK_GREEN]),
    ];
    for scene in SCENES {
        for (set, expected) in &cases {
            let picture = scene.picture(json!([{"kind": "state", "events": scene.draws[1].to_string(), "set": set}]));
            assert_eq!(cells(&picture, 0), *expected, "{}, {set}", scene.name);
            assert_eq!(cells(&picture, 1), [DARK_RED, DARK_GREEN, BLUE], "{}, {set}", scene.name);
        }
    }
}

#[test]
fn a_linked_pipeline_takes_overrides_of_each_of_its_parts() {
    let set = json!({"scissor": {"rectangle": [32, 16, 4, 16]}, "blend": "additive", "depth_test": false});
    let picture = edited_picture("vk-settings", &[39], json!([{"kind": "state", "events": "39", "set": set}]));
    assert_eq!([area(&picture, [32, 32, 255]), area(&picture, BLUE)], [64, 0]);
}

#[test]
fn skipped_work_leaves_nothing() {
    for scene in SCENES {
        let picture =
            scene.picture(json!([{"kind": "skip", "events": format!("{},{}", scene.dispatch, scene.draws[1])}]));
        assert_eq!([cells(&picture, 0), cells(&picture, 2)], [[DARK_RED, BLUE], [[0; 3]; 2]], "{}", scene.name);
    }
}

#[test]
fn the_other_draws_of_a_multi_draw_keep_their_indices() {
    let calls = [
        ("gl-multidraw", 10, 0, RED),
        ("gl-multidraw", 73, 7, CYAN),
        ("vk-indirect", 32, 2, GREEN),
        ("vk-indirect", 84, 7, CYAN),
    ];
    for (scene, first, band, colour) in calls {
        let edits = json!([
            {"kind": "skip", "events": first.to_string()},
            {"kind": "state", "events": (first + 1).to_string(), "set": {"write_mask": 0}},
        ]);
        let picture = edited_picture(scene, &[first + 1, first + 2], edits);
        // The second and the third draw of some calls begin at their second cell.
        let seen = [0, 20, 36].map(|x| picture.rgb(x, 8 * band));
        assert_eq!(seen, [BACKGROUND, BACKGROUND, colour], "{scene}, {first}");
    }
}

#[test]
fn a_condition_follows_the_edited_query() {
    for (scene, visible, conditional) in [("gl-feedback", 33, 51), ("vk-queries", 17, 39)] {
        let picture = edited_picture(scene, &[conditional], json!([{"kind": "skip", "events": visible.to_string()}]));
        assert_eq!(area(&picture, BLUE), 0, "{scene}");
    }
}

#[test]
fn a_constant_changes_for_its_one_draw_and_not_in_its_buffer() {
    for scene in SCENES {
        let [_, edited, _, _, block, _, last] = scene.draws;
        let edits = json!([
            constant(scene.name, edited, "fragment", "colour", &[1.0, 1.0, 1.0, 1.0]),
            constant(scene.name, block, "fragment", "first", &[1.0, 0.0, 0.0, 0.0]),
        ]);
        let folder = TempDir::new().unwrap();
        let [colours] = words(scene.name, [last], "Colours", &["--edits", &file_of(&folder, &edits)]);
        assert_eq!(colours[64..72], [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0].map(f32::to_bits), "{}", scene.name);

        let picture = scene.picture(edits);
        let rows = [0, 1, 2].map(|row| cells(&picture, row));
        assert_eq!(rows, [[DARK_RED, WHITE], [DARK_RED, DARK_GREEN], [MAGENTA, BLUE]], "{}", scene.name);
    }
}

#[test]
fn a_constant_changes_in_every_kind_of_descriptor() {
    let in_block = |eid, block: &str| {
        let mut edit = constant("vk-sets", eid, "fragment", "value", &[1.0, 0.0, 1.0, 1.0]);
        edit["block"] = block.into();
        edit
    };
    let edits = json!([in_block(31, "moved[1]"), in_block(35, "block"), in_block(39, "pushed")]);
    let picture = edited_picture("vk-sets", &[43], edits);
    assert_eq!(cells::<7>(&picture, 0)[2..], [CYAN, MAGENTA, MAGENTA, MAGENTA, GREEN]);

    let edits = json!([constant("vk-offsets", 22, "fragment", "colour", &[1.0, 0.0, 1.0, 1.0])]);
    let picture = edited_picture("vk-offsets", &[32], edits);
    assert_eq!([0, 16, 32, 48].map(|x| picture.rgb(x, 0)), [WHITE, MAGENTA, RED, YELLOW]);
}

fn red_beside_green() -> Substitute {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 2, 2);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data([RED, GREEN, RED, GREEN].as_flattened()).unwrap();
    Substitute::File { name: "halves.png".into(), bytes }
}

#[test]
fn a_stand_in_is_sampled_through_every_kind_of_view() {
    for scene in SCENES {
        let all =
            ["Row", "Layers", "Volume", "Cube", "Cubes"].map(|name| texture(scene.name, name, red_beside_green()));
        let picture = scene.picture(json!(all));
        for cell in 0..6 {
            assert_eq!([1, 6].map(|x| picture.rgb(8 * cell + x, 28)), [RED, GREEN], "{}, {cell}", scene.name);
        }
        let picture = scene.picture(json!([texture(scene.name, "Layers", Substitute::Colour([0, 255, 255, 255]))]));
        assert_eq!(cells(&picture, 3), [YELLOW, CYAN, CYAN, YELLOW, YELLOW, YELLOW], "{}", scene.name);
    }
}

#[test]
fn a_stand_in_has_its_own_mips_and_colours() {
    let picture = edited_picture("vk-sets", &[23], json!([texture("vk-sets", "Levels", Substitute::MipColours)]));
    assert_eq!(cells(&picture, 0), [RED, [51, 102, 51]]);
}

#[test]
fn a_shader_is_replaced_under_an_override_too() {
    for (scene, textured) in [("gl-changes", 28), ("vk-changes", 31)] {
        let swapping = fragment_code(&format!("{scene}-shader"), textured);
        let source = String::from_utf8(swapping.clone()).ok().filter(|text| text.starts_with("#version"));
        let replaced =
            shader(shader_of(scene, textured, "fragment"), source.map_or(Source::Binary(swapping), Source::Glsl));
        let no_green = json!({"kind": "state", "events": textured.to_string(), "set": {"write_mask": 0b1101}});
        for (edits, expected) in
            [(json!([replaced]), [RED, CYAN]), (json!([replaced, no_green]), [[255, 32, 0], [0, 32, 255]])]
        {
            let picture = edited_picture(scene, &[textured], edits);
            assert_eq!(expected.map(|colour| area(&picture, colour) >= 64), [true; 2], "{scene}");
            assert_eq!(area(&picture, YELLOW), 0, "{scene}");
        }
    }
}

#[test]
fn uniforms_follow_their_names_into_a_new_program() {
    let text = "#version 450 core\nuniform vec4 added = vec4(0, 0, 1, 0);\nuniform float depth;\nuniform vec4 colour;\n\
        out vec4 result;\nvoid main() { result = vec4(colour.gr, 0, 1) * float(depth < 0.6) + added; }\n";
    let scene = &SCENES[0];
    let picture = scene.picture(json!([shader(shader_of(scene.name, 18, "fragment"), Source::Glsl(text.into()))]));
    assert_eq!(cells(&picture, 0), [[0, 128, 255], [128, 0, 255], BLUE]);
}
