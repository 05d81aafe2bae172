//! `rdscope state`, and the passes, usage and statistics that come from the same state.

use rdc_core::{
    Capture,
    contents::Contents,
    frame::Frame,
    resources::Resources,
    state::{Role, passes},
};
use rdc_views::{analysis::Statistics, pipeline, shader::Library};
use serde_json::{Value, json};

use crate::support::{self, fixture, run};

struct Report(Value);

impl Report {
    fn of(name: &str, eid: u32) -> Self {
        Self(support::json(&["state", &fixture(name), "--event", &eid.to_string()]))
    }

    fn rows(&self, title: &str) -> Vec<&Value> {
        let sections = self.0["sections"].as_array().unwrap().iter().filter(|section| section["title"] == title);
        sections.flat_map(|section| section["rows"].as_array().unwrap()).collect()
    }

    /// By its own name, or the shader's.
    #[track_caller]
    fn row(&self, title: &str, name: &str) -> &Value {
        self.rows(title).into_iter().find(|row| row["name"] == name || row["shader_name"] == name).unwrap()
    }

    #[track_caller]
    fn constant(&self, name: &str) -> &Value {
        let blocks =
            self.0["constants"].as_array().unwrap().iter().flat_map(|stage| stage["blocks"].as_array().unwrap());
        let mut constants = blocks.flat_map(|block| block["constants"].as_array().unwrap());
        &constants.find(|constant| constant["name"] == name).unwrap()["text"]
    }
}

fn open(name: &str) -> (Capture, Frame) {
    let capture = Capture::open(std::fs::read(fixture(name)).unwrap()).unwrap();
    let frame = Frame::build(&capture);
    (capture, frame)
}

#[test]
fn a_draw_has_its_objects_under_the_shaders_names() {
    for (name, eid) in [("gl-quads", 21), ("gles-quads", 21), ("vk-quads", 26)] {
        let state = Report::of(name, eid);
        assert_eq!(state.rows("Shaders")[0]["resource"]["name"], "Textured");
        assert_eq!(state.row("Resources", "picture")["resource"]["name"], "Checker");
        assert_eq!(state.row("Resources", "Material")["numbers"]["size"], 16);
        assert!(state.row("Samplers", "picture")["value"].as_str().unwrap().contains("Magnification NEAREST"));
        assert_eq!(state.row("Vertex input", "Indices")["value"], "16-bit, offset 0");
        assert_eq!(state.row("Vertex input", "Buffer 0")["resource"]["name"], "Corners");
        assert_eq!(state.row("Vertex input", "corner")["value"], "R32G32_FLOAT from buffer 0 at 0");
        assert_eq!(state.row("Viewports", "Viewport")["value"], "0, 0, 64, 64");
        assert_eq!([state.constant("rect"), state.constant("tint")], ["32, 8, 24, 16", "0.8, 0.8, 0.8, 1"]);
    }
}

#[test]
fn changes_are_marked_with_the_call_that_made_them() {
    for (name, previous, eid, call) in [("gl-quads", 13, 21, "glUseProgram"), ("vk-quads", 18, 26, "vkCmdBindPipeline")]
    {
        let state = Report::of(name, eid);
        let pipeline = state.rows("Shaders")[0];
        assert_eq!(
            [&state.0["compared_with"], &pipeline["changed"], &pipeline["was"]],
            [&json!(previous), &json!(true), &json!("Flat")]
        );
        assert_eq!(state.row("Targets", "Colour 0")["changed"], false);
        let events = support::json(&["events", &fixture(name), "--all"]);
        assert_eq!(events[pipeline["set_by"]["eid"].as_u64().unwrap() as usize - 1]["name"], call);
    }
}

#[test]
fn targets_have_their_mip_and_depth() {
    for (name, eid) in [("gl-steps", 29), ("vk-steps", 35)] {
        let state = Report::of(name, eid);
        let colour = state.row("Targets", "Colour 0");
        assert_eq!([&colour["resource"]["name"], &colour["numbers"]["mip"]], [&json!("Mips"), &json!(1)]);
        assert_eq!(state.row("Targets", "Depth")["resource"]["name"], "Depth");
        assert_eq!(state.row("Depth and stencil", "Depth test")["value"], "on");
    }
}

#[test]
fn a_secondary_inherits_its_targets_and_a_resubmission_its_state() {
    let inside = Report::of("vk-secondaries", 18);
    assert_eq!(inside.row("Blending", "Blend")["value"], "off");
    assert_eq!(inside.row("Blending", "Source colour")["unused"], true);
    let again = Report::of("vk-secondaries", 57);
    assert_eq!(inside.row("Targets", "Colour 0")["resource"], again.row("Targets", "Colour 0")["resource"]);
    assert_eq!(again.row("Blending", "Destination colour")["value"], "VK_BLEND_FACTOR_ONE");
    assert!(again.row("Blending", "Blend")["set_by"]["eid"].as_u64() > Some(44));
}

#[test]
fn a_dispatch_has_no_graphics_state() {
    for (name, eid) in [("gl-compute", 17), ("vk-compute", 23)] {
        let state = Report::of(name, eid);
        assert_eq!(state.rows("Shaders")[1]["name"], "Compute");
        assert!(
            state.rows("Resources").iter().any(|row| row["class"] == "image" && row["resource"]["name"] == "Gradient")
        );
        assert!(state.rows("Targets").is_empty() && state.rows("Rasteriser").is_empty());
    }
}

#[test]
fn patches_and_feedback_are_followed() {
    assert_eq!(Report::of("gl-tessellation", 11).row("Vertex input", "Topology")["value"], "patches of 4");
    assert_eq!(Report::of("gl-feedback", 11).row("Stream output", "Buffer 0")["resource"]["name"], "Captured");
    assert!(Report::of("gl-feedback", 23).rows("Stream output").is_empty());
}

#[test]
fn text_is_safe_and_a_missing_event_is_explained() {
    let ran = run(&["state", &fixture("gl-diagnostics"), "--event", "16"]).expect(0);
    assert!(ran.stdout.contains("<script>alert(2)</script>") && !ran.stdout.contains('\x1b'));
    let ran = run(&["state", &fixture("gl-quads"), "--event", "34"]);
    assert!(ran.status != 0 && ran.stderr.contains("events 1 to 33"), "{}", ran.stderr);
}

#[test]
fn passes_follow_the_targets() {
    let draws = |name| {
        let (capture, frame) = open(name);
        passes(&capture, &frame).iter().map(|pass| (pass.draws, pass.targets.len())).collect::<Vec<_>>()
    };
    assert_eq!(draws("gl-steps"), [(1, 1), (4, 2), (1, 1)]);
    assert_eq!(draws("vk-steps"), [(1, 1), (4, 2), (1, 1)]);
}

#[test]
fn usage_finds_readers_and_the_previous_writer() {
    for (name, [before, far, middle, near, behind, after]) in
        [("gl-steps", [11, 22, 29, 36, 43, 54]), ("vk-steps", [16, 27, 35, 43, 51, 63])]
    {
        let (capture, frame) = open(name);
        let resources = Resources::scan(&capture);
        let mips = resources.iter().find(|it| resources.label(it.id) == Some("Mips")).unwrap().id;
        let usage = pipeline::usage(&capture, &frame, &Library::new(&capture));
        let eids = |role| usage.uses(mips).iter().filter(|it| it.role == role).map(|it| it.eid).collect::<Vec<_>>();
        assert_eq!(eids(Role::ShaderRead), [before, after], "{name}");
        assert_eq!(eids(Role::ColourTarget), [far, middle, near, behind], "{name}");
        assert_eq!(usage.previous_write(mips, after).map(|it| it.eid), Some(behind));
        assert_eq!(usage.previous_write(mips, before), None);
    }
}

#[test]
fn statistics_add_up_by_marker() {
    for name in ["gl-quads", "vk-quads"] {
        let (capture, frame) = open(name);
        let statistics =
            Statistics::of(&capture, &frame, &Contents::build(&capture, &frame), &Library::new(&capture), &[]);
        let all = statistics.frame;
        assert_eq!(
            (all.draws, all.clears, all.vertices, all.primitives, all.changes.shaders),
            (3, 1, 24, 10, 3),
            "{name}"
        );
        let regions: Vec<_> = statistics.regions.iter().map(|it| (it.depth, it.totals.primitives)).collect();
        assert_eq!(regions, [(0, 10), (1, 10), (2, 2), (2, 2), (2, 6)], "{name}");
        // The window, `Corners`, `Indices`, `Material` and `Checker`.
        assert_eq!(statistics.regions[3].totals.memory_bytes, 64 * 64 * 4 + 48 + 12 + 16 + 16, "{name}");
    }
}
