//! The text from which an edit starts, compiled with no other tool, draws what the captured shader drew.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    process::Command as Program,
    rc::Rc,
};

use rdc_core::{
    Capture, ResourceId,
    frame::{Eid, Frame},
    state::{Class, Stage, State, States},
};
use rdc_protocol::{
    Command, Reply, Subresource,
    edits::{self, Change, Source},
};
use rdc_replay::{
    Journal, Replay, Service, Setup,
    edits::{
        Code, captured_work,
        shaders::{self, Original},
    },
};
use rdc_shader::{Language, disassembly::disassemble};
use rdc_views::shader::Library;
use tempfile::TempDir;

use super::switching::is_own_process;
use crate::support::{Ran, fixture};

type Open = fn(Setup) -> rdc_replay::Result<Box<dyn Replay>>;

struct Scene {
    capture: Rc<Capture>,
    library: Library,
    work: Vec<(Eid, State)>,
    service: Service,
}

impl Scene {
    fn open(path: &str, device: Open) -> Self {
        let capture = Rc::new(Capture::open(fs::read(path).unwrap()).unwrap());
        let (frame, mut states) = (Frame::build(&capture), States::new(&capture));
        let work_at = |eid| captured_work(&capture, &frame, &mut states, eid).into_iter().map(move |it| (eid, it));
        let work = (1..=frame.last_eid()).flat_map(work_at).collect();
        let service = Service::open(capture.clone(), None, Rc::new(Journal::new(drop, || false)), device).unwrap();
        Self { library: Library::new(&capture), capture, work, service }
    }

    /// Each shader, with the first work that runs it.
    fn originals(&self) -> BTreeMap<(ResourceId, Stage), Original<'_>> {
        let mut originals = BTreeMap::new();
        for (_, state) in &self.work {
            for shader in state.shaders.iter().filter(|shader| (shader.stage == Stage::Compute) == state.is_compute) {
                let original = Original { capture: &self.capture, library: &self.library, state, shader };
                originals.entry((shader.resource, shader.stage)).or_insert(original);
            }
        }
        originals
    }

    fn replace(&mut self, sources: BTreeMap<(ResourceId, Stage), Source>) {
        let edit = |((shader, stage), source)| Change::Shader { shader, stage: Some(stage), source }.into();
        let command = Command::Edits(edits::Command::Set(sources.into_iter().map(edit).collect()));
        let reply = self.service.answer(command, &mut drop).unwrap().reply;
        assert!(matches!(reply, Reply::Edits(edits::Reply::Applied(_))), "{reply:?}");
    }

    fn make_fragments_trivial(&mut self) {
        let trivial = |original| match shaders::trivial_fragment(&original).unwrap() {
            code if code.language == Language::Glsl => Source::Glsl(String::from_utf8(code.bytes).unwrap()),
            code => Source::Binary(code.bytes),
        };
        let fragments = self.originals().into_iter().filter(|((_, stage), _)| *stage == Stage::Fragment);
        let sources = fragments.map(|(key, original)| (key, trivial(original))).collect();
        self.replace(sources);
    }

    /// What each draw and dispatch can have written, by its event and the resource.
    fn results(&mut self) -> BTreeMap<(Eid, ResourceId), Vec<u8>> {
        let mut results = BTreeMap::new();
        for &(eid, ref state) in &self.work {
            let bound = |class| state.bindings.iter().filter(move |it| it.class == class).map(|it| it.view);
            let images = state.targets.iter().map(|target| target.view).chain(bound(Class::Image)).map(|view| {
                let of =
                    Subresource { resource: view.resource, mip: view.mip, layer: view.layer, ..Default::default() };
                (view.resource, Command::Texture { eid, of: Some(of) })
            });
            let buffers = bound(Class::Storage).chain(bound(Class::Image)).map(|view| view.resource);
            let buffers =
                buffers.map(|resource| (resource, Command::Buffer { eid, resource, offset: 0, size: 1 << 20 }));
            // A storage texel buffer is asked for both ways, and only one has an answer.
            for (resource, command) in images.chain(buffers) {
                results.extend(self.service.answer(command, &mut drop).ok().map(|it| ((eid, resource), it.data)));
            }
        }
        results
    }

    fn changes(&mut self, sources: BTreeMap<(ResourceId, Stage), Source>) -> Vec<(Eid, ResourceId)> {
        let before = self.results();
        assert!(!before.is_empty());
        self.replace(sources);
        let after = self.results();
        before.into_iter().filter(|(key, bytes)| after.get(key) != Some(bytes)).map(|(key, _)| key).collect()
    }
}

pub fn assert_valid(code: &[u8]) {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("shader.spv"), code).unwrap();
    Ran::of(Program::new("spirv-val").args(["--target-env", "vulkan1.0", "shader.spv"]).current_dir(&folder)).expect(0);
}

/// Gives the stages of the shaders that began as GLSL.
fn assert_recompiles(name: &str) -> BTreeSet<Stage> {
    let mut scene = Scene::open(&fixture(name), rdc_replay_vulkan::open);
    let mut sources = BTreeMap::new();
    let mut stages = BTreeSet::new();
    for (key, original) in scene.originals() {
        let source = shaders::source(&original, None).unwrap();
        if let Source::Glsl(_) = source {
            assert_valid(&shaders::compile(&source, &original, None).unwrap().code.bytes);
            stages.insert(key.1);
        }
        sources.insert(key, source);
    }
    assert_eq!(scene.changes(sources), [], "{name}");
    stages
}

#[test]
fn our_spirv_is_valid_and_writes_what_glslangs_wrote() {
    let scenes = ["vk-quads", "vk-compute", "vk-blocks", "vk-sets", "vk-passes", "vk-pictures", "vk-declarations"];
    let stages: BTreeSet<_> = scenes.into_iter().flat_map(assert_recompiles).collect();
    assert!(stages.is_superset(&[Stage::Vertex, Stage::Fragment, Stage::Compute].into()), "{stages:?}");
}

#[test]
fn a_constant_that_sets_a_size_has_the_pipelines_value() {
    let text = "#version 450\nlayout(local_size_x_id = 1) in;\nlayout(constant_id = 2) const int LENGTH = 1;
        layout(binding = 2) buffer Results { int results[]; };\nint cells[LENGTH];
        void main() { results[gl_LocalInvocationIndex] = cells.length(); }";
    let scene = Scene::open(&fixture("vk-language"), rdc_replay_cpu::open);
    let originals = scene.originals();
    let original = originals.values().find(|original| original.shader.specialisation.contains_key(&1)).unwrap();
    let compiled = shaders::compile(&Source::Glsl(text.into()), original, None).unwrap();
    assert!(compiled.is_specialised);
    assert!(disassemble(&compiled.code.bytes).unwrap().contains("LocalSize 4 1 1"));
}

#[test]
fn the_disassembly_assembles_to_code_that_does_the_same() {
    let mut scene = Scene::open(&fixture("vk-language"), rdc_replay_vulkan::open);
    let text = |original: Original| {
        let code = original.library.code_of(original.shader).unwrap().code(original.capture).unwrap();
        Source::SpirvAssembly(disassemble(&code).unwrap())
    };
    let sources = scene.originals().into_iter().map(|(key, original)| (key, text(original))).collect();
    assert_eq!(scene.changes(sources), []);
}

#[test]
fn a_trivial_fragment_shader_paints_white_on_gl() {
    if is_own_process() {
        assert_paints_white("gl-quads", rdc_replay_gl::open);
        assert_paints_white("gles-quads", rdc_replay_gl::open);
        // A stage of several shaders must still link.
        Scene::open(&fixture("gl-programs"), rdc_replay_gl::open).make_fragments_trivial();
    }
}

#[test]
fn a_trivial_fragment_shader_paints_white_on_vulkan() {
    assert_paints_white("vk-quads", rdc_replay_vulkan::open);
}

fn assert_paints_white(name: &str, device: Open) {
    let mut scene = Scene::open(&fixture(name), device);
    scene.make_fragments_trivial();
    let (_, texels) = scene.results().pop_last().unwrap();
    let white = texels.chunks(4).filter(|texel| *texel == [255; 4]).count();
    assert_eq!(white, 16 * 16 + 24 * 16 + 3 * 8 * 8, "{name}");
}

#[test]
fn embedded_source_has_its_includes_and_its_macros() {
    let folder = TempDir::new().unwrap();
    let head = "#version 450\n#extension GL_GOOGLE_include_directive : require\n";
    let main = "layout(location = 0) out vec4 result;\nvoid main() { result = paint(); }\n";
    let paint = "vec4 paint() { return vec4(LEVEL); }\n";
    fs::write(folder.path().join("a.frag"), format!("{head}#include \"paint.h\"\n{main}")).unwrap();
    fs::write(folder.path().join("paint.h"), paint).unwrap();
    // glslang records a macro in one way for SPIR-V 1.0, and in another after it.
    for version in ["vulkan1.0", "vulkan1.1"] {
        let flags = ["--target-env", version, "-g", "-DLEVEL=0.5", "-o", "a.spv", "a.frag"];
        Ran::of(Program::new("glslangValidator").args(flags).current_dir(&folder)).expect(0);
        let bytes = fs::read(folder.path().join("a.spv")).unwrap();
        let source = shaders::embedded_source(&Code { language: Language::Spirv, bytes, entry_point: None });
        let whole = format!("{head}{paint}{main}").replace("450\n", "450\n#define LEVEL 0.5\n");
        assert_eq!(source, Some(Source::Glsl(whole)), "{version}");
    }
}
