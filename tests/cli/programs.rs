//! The code, uniforms and bindings that a draw's programs have, on `gl-programs` and `vk-declarations`.

use std::{collections::BTreeMap, fs, rc::Rc};

use rdc_core::{
    Capture,
    contents::Dimension,
    frame::{Eid, Frame},
    state::{State, States},
};
use rdc_views::shader::{Library, Reflection, Scalar, Stage};
use serde_json::Value;

use crate::support::{fixture, json, run};

/// The draw or dispatch in a region of a scene.
pub struct Work {
    scene: &'static str,
    capture: Capture,
    pub frame: Frame,
    library: Library,
    pub eid: Eid,
    state: State,
}

impl Work {
    pub fn of(scene: &'static str, region: &str) -> Self {
        let capture = Capture::open(fs::read(fixture(scene)).unwrap()).unwrap();
        let frame = Frame::build(&capture);
        let mut work = frame.actions().iter().filter(|action| action.kind.is_work()).map(|action| action.eid);
        let eid = work.find(|&eid| frame.markers(eid) == [region]).unwrap();
        let state = States::new(&capture).at(&capture, &frame, eid).unwrap();
        Self { scene, library: Library::new(&capture), capture, frame, eid, state }
    }

    /// That of the first shader of the last stage.
    pub fn reflection(&self) -> Rc<Reflection> {
        let stage = self.state.shaders.last().unwrap().stage;
        let shader = self.state.shaders.iter().find(|shader| shader.stage == stage).unwrap();
        self.library.reflection(&self.capture, shader).unwrap()
    }

    fn fragment_sources(&self) -> Vec<String> {
        let shaders = self.state.shaders.iter().filter(|shader| shader.stage == Stage::Fragment);
        let code = shaders.map(|shader| self.library.code_of(shader).unwrap().code(&self.capture).unwrap());
        code.map(|code| String::from_utf8(code).unwrap()).collect()
    }

    fn report(&self) -> Value {
        json(&["state", &fixture(self.scene), "--event", &self.eid.to_string()])
    }

    /// The blocks of the last stage, as `rdscope state` gives them.
    pub fn blocks(&self) -> Vec<Value> {
        self.report()["constants"].as_array().unwrap().last().unwrap()["blocks"].as_array().unwrap().clone()
    }

    /// Each value in those blocks, as `name = text`.
    pub fn constants(&self) -> Vec<String> {
        self.blocks().iter().flat_map(|block| leaves("", &block["constants"])).collect()
    }
}

fn leaves(parent: &str, constants: &Value) -> Vec<String> {
    let of_one = |constant: &Value| {
        let name = format!("{parent}{}", constant["name"].as_str().unwrap());
        match constant["members"][0] {
            Value::Null => vec![format!("{name} = {}", constant["text"].as_str().unwrap())],
            _ => leaves(&name, &constant["members"]),
        }
    };
    constants.as_array().unwrap().iter().flat_map(of_one).collect()
}

fn draw(region: &str) -> Work {
    Work::of("gl-programs", region)
}

#[test]
fn a_program_runs_what_was_compiled_before_its_link() {
    for (region, mark, constant) in [("first", "// FIRST", "colour = 0, 1, 0, 1"), ("second", "// SECOND", "green = 1")]
    {
        let draw = draw(region);
        assert!(draw.fragment_sources()[0].contains(mark));
        assert_eq!(draw.constants(), [constant]);
    }
}

#[test]
fn every_version_of_a_shader_is_extracted() {
    let out = tempfile::tempdir().unwrap();
    let items = json(&["extract", &fixture("gl-programs"), "--shaders", "--out", out.path().to_str().unwrap()]);
    let versions = items.as_array().unwrap().iter().filter(|item| item["name"] == "Reused");
    let files: Vec<_> = versions.map(|item| item["file"].as_str().unwrap()).collect();
    assert_eq!(files.len(), 3);
    for (file, (end, mark)) in files.iter().zip([(".v1.frag", "FIRST"), (".v2.frag", "SECOND"), (".v3.frag", "THIRD")])
    {
        assert!(file.ends_with(end) && fs::read_to_string(out.path().join(file)).unwrap().contains(mark), "{file}");
    }
}

#[test]
fn a_link_inside_the_frame_takes_effect_at_its_time() {
    let before = draw("before");
    assert!(before.fragment_sources()[0].contains("// OLD"));
    assert_eq!(before.constants(), ["was = 8"]);
    let after = draw("after");
    assert!(after.fragment_sources()[0].contains("// NEW"));
    assert_eq!(after.constants(), ["now = 9"]);
}

#[test]
fn the_shaders_of_one_stage_share_their_constants_and_their_uses() {
    let draw = draw("two objects");
    let [library, main] = &draw.fragment_sources()[..] else { panic!() };
    assert!(library.contains("// LIBRARY") && main.contains("// MAIN"));
    assert_eq!(draw.constants(), ["both = 3", "lightColour = 0, 1, 0, 1", "colour = 1, 1, 1, 1", "common_value = 0"]);
    assert_eq!(draw.report()["constants"].as_array().unwrap().len(), 2);
    assert!(draw.reflection().resources.iter().find(|resource| resource.name == "picture").unwrap().is_used);
}

#[test]
fn a_call_that_gl_refuses_changes_no_uniform() {
    let expected = [
        "plain = 1",
        "pair = 2, 3",
        "run[0] = 4",
        "run[1] = 5",
        "run[2] = 6",
        "after = 7",
        "wide = 1, 2; 3, 4; 5, 6",
        "flag = true",
    ];
    assert_eq!(draw("refused").constants(), expected);
}

#[test]
fn spirv_reads_the_units_and_the_binding_that_the_frame_gave_it() {
    let draw = draw("spirv");
    let printed = run(&["state", &fixture("gl-programs"), "--event", &draw.eid.to_string()]).expect(0).stdout;
    let slots = printed.lines().filter_map(|line| line.split_once("Texture unit ")?.1.split(' ').next());
    let mut units: Vec<_> = slots.collect();
    units.sort();
    units.dedup();
    assert_eq!(units, ["1", "6", "7"], "{printed}");

    let constants = draw.constants();
    let mut values: Vec<_> = constants.iter().map(|constant| constant.split_once(" = ").unwrap().1).collect();
    values.sort();
    assert_eq!(values, ["1", "2", "2.5", "64"]);
    assert_eq!(draw.blocks()[1]["slot"], "binding 4");
}

#[test]
fn a_pipeline_has_each_programs_uniforms_and_subroutines() {
    let pipeline = draw("pipeline");
    assert_eq!(pipeline.constants(), ["level = 0.25"]);
    let subroutines: Vec<_> = pipeline.state.shaders.iter().map(|shader| shader.subroutines.to_vec()).collect();
    assert_eq!(subroutines, [vec![], vec![2]]);
    assert!(draw("feedback").state.shaders.iter().all(|shader| shader.subroutines.is_empty()));
}

#[test]
fn a_program_has_the_outputs_and_varyings_of_its_link() {
    let state = draw("feedback").state;
    assert_eq!(state.programs[0].outputs, BTreeMap::from([("result".into(), 0)]));
    let outputs = state.feedback.unwrap().outputs;
    let recorded: Vec<_> = outputs.iter().map(|it| (it.slot, it.name.as_deref(), it.components)).collect();
    assert_eq!(
        recorded,
        [(0, Some("near"), None), (0, None, Some(2)), (0, Some("middle"), None), (1, Some("far"), None)]
    );
}

#[test]
fn spirv_storage_is_read_only_unless_an_instruction_may_write_it() {
    let reflection = Work::of("vk-declarations", "declarations").reflection();
    let mut written: Vec<_> = reflection.resources.iter().filter(|it| !it.is_read_only).map(|it| &*it.name).collect();
    written.sort();
    assert_eq!(written, ["counted", "painted", "stored"]);

    let unused: Vec<_> = reflection.resources.iter().filter(|resource| !resource.is_used).collect();
    let [idle] = unused[..] else { panic!("{unused:?}") };
    assert_eq!(idle.texture.map(|it| (it.dimension, it.scalar)), Some((Some(Dimension::Cube), Scalar::Uint(4))));
    assert!(reflection.facts.contains(&("Group size", "4 × 2 × 1".into())));
}

#[test]
fn each_declaration_of_a_binding_has_its_constants() {
    let constants = Work::of("vk-declarations", "declarations").constants();
    assert_eq!(constants[..4], ["zero = 0", "one = 1", "pairs[0] = 0, 1", "pairs[1] = 4, 5"]);
}
