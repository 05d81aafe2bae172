//! Shaders, constants and meshes of the known scenes, through the functions that the command line and the page share.

use std::collections::BTreeMap;

use rdc_core::{
    Capture,
    contents::Contents,
    frame::{Draw, Eid, Frame, Kind, Work},
    state::{State, States},
};
use rdc_views::{
    mesh::{Buffers, Layout, LayoutError, Mesh, buffer_rows},
    pipeline::Readers,
    shader::{self, Constant, Entry, Language, Library, Stage},
};

use crate::support::fixture;

struct Scene {
    capture: Capture,
    frame: Frame,
    contents: Contents,
    library: Library,
}

impl Scene {
    fn open(name: &str) -> Self {
        let capture = Capture::open(std::fs::read(fixture(name)).unwrap()).unwrap();
        let frame = Frame::build(&capture);
        Self { contents: Contents::build(&capture, &frame), library: Library::new(&capture), capture, frame }
    }

    fn draw(&self, index: usize) -> Eid {
        self.frame.actions().iter().filter(|action| action.kind == Kind::Draw).nth(index).unwrap().eid
    }

    fn state(&self, eid: Eid) -> State {
        States::new(&self.capture).at(&self.capture, &self.frame, eid).unwrap()
    }

    fn buffers(&self, eid: Eid) -> Buffers<'_> {
        Buffers::for_event(&self.capture, &self.frame, &self.contents, eid)
    }

    /// Those of every stage, by name.
    fn constants(&self, eid: Eid) -> BTreeMap<String, String> {
        let state = self.state(eid);
        let blocks = state.shaders.iter().flat_map(|shader| self.library.constants(self.buffers(eid), &state, shader));
        let constants: Vec<_> =
            blocks.inspect(|block| assert_eq!(block.caveats, [""; 0])).flat_map(|it| it.constants).collect();
        Constant::leaves(&constants).into_iter().map(|(name, constant)| (name, constant.text.clone())).collect()
    }

    fn mesh(&self, eid: Eid) -> Mesh {
        let state = self.state(eid);
        let draw = match self.frame.action(eid).unwrap().work {
            Work::Draw(draw) => draw,
            // `gl-feedback` draws as many as the GPU captured.
            _ => Draw { vertices: 6, ..Draw::default() },
        };
        Mesh::new(&state, draw, &self.library.reflection(&self.capture, &state.shaders[0]).unwrap().inputs)
    }
}

#[track_caller]
fn assert_holds(constants: &BTreeMap<String, String>, expected: &[(&str, &str)]) {
    let found: Vec<_> =
        expected.iter().map(|&(name, _)| (name, constants.get(name).map_or("absent", |it| it))).collect();
    assert_eq!(found, expected);
}

#[test]
fn every_shader_is_listed_with_its_source() {
    for (name, language, count) in [("gl-quads", Language::Glsl, 4), ("vk-quads", Language::Spirv, 6)] {
        let Scene { capture, library, .. } = Scene::open(name);
        assert_eq!(library.shaders.all().len(), count);
        for listed in library.shaders.all() {
            let source = &shader::sources(language, &listed.code(&capture).unwrap())[0].text;
            assert_eq!(listed.language, language);
            assert_eq!(listed.stage == Some(Stage::Vertex), source.contains("gl_Position ="), "{source}");
        }
    }
}

/// On Vulkan the offsets are glslang's, and on GL ours.
#[test]
fn block_members_show_their_own_words() {
    for name in ["gl-blocks", "vk-blocks"] {
        let scene = Scene::open(name);
        let expected = [
            ("first", "64"),
            ("after_padding", "68, 69, 70"),
            ("in_the_gap", "71"),
            ("pair_b", "74, 75"),
            ("by_column", "76, 80; 77, 81; 78, 82"),
            ("by_row", "84, 85; 88, 89; 92, 93"),
            ("edges[0].from", "96, 97"),
            ("edges[2].weights[1]", "128"),
            ("edges[3].from", "absent"),
            ("grid[1][0]", "140"),
            ("last", "164, 165, 166, 167"),
            ("rect", "8, 8, 16, 16"),
        ];
        assert_holds(&scene.constants(scene.draw(0)), &expected);
    }
}

#[test]
fn a_matrix_from_hlsl_keeps_the_rows_of_its_source() {
    const FROM_GLSL_460: [u8; 8] = [2, 0, 0, 0, 0xcc, 1, 0, 0];
    let Scene { capture, library, .. } = Scene::open("vk-blocks");
    let mut code =
        library.shaders.all().iter().find(|it| it.stage == Some(Stage::Fragment)).unwrap().code(&capture).unwrap();
    let matrix = |code: &[u8]| {
        let block = shader::reflect(Language::Spirv, code, &Entry::default()).resources.remove(0).contents.unwrap();
        format!("{} {}", block.members()[5].of.name, block.members()[5].place())
    };
    assert_eq!(matrix(&code), "mat2x3 at 48, columns 16 apart");
    let language = code.windows(8).position(|words| words == FROM_GLSL_460).unwrap();
    code[language] = 5;
    assert_eq!(matrix(&code), "float2x3 at 48, rows 16 apart");
}

#[test]
fn uniforms_and_specialisation_have_their_names() {
    let (gl, vulkan) = (Scene::open("gl-blocks"), Scene::open("vk-blocks"));
    let uniforms = [
        ("gain[0]", "2"),
        ("gain[2]", "4"),
        ("lamps[1].power", "5"),
        ("lamps[1].at", "6, 7"),
        ("turn", "1, 2, 3; 4, 5, 6"),
        ("steps", "-1, 8"),
        ("lit", "true"),
        ("idle", "not active"),
    ];
    assert_holds(&gl.constants(gl.draw(0)), &uniforms);
    assert_holds(&vulkan.constants(vulkan.draw(0)), &[("gain", "1.5 (default)"), ("colour", "1, 0, 0, 1")]);
}

#[test]
fn a_mapped_write_shows_from_the_next_submission() {
    let scene = Scene::open("vk-queues");
    assert_holds(&scene.constants(37), &[("tint", "0, 0, 1, 1")]);
}

#[test]
fn bindings_have_the_names_that_shaders_give_them() {
    for name in ["gl-quads", "gles-quads", "vk-quads"] {
        let scene = Scene::open(name);
        let state = scene.state(scene.draw(1));
        let mut readers = Readers::new(&scene.capture, &scene.library);
        let mut names: Vec<_> =
            state.bindings.iter().filter_map(|it| readers.name(&state, it)).filter(|name| name != "Quad").collect();
        names.sort();
        assert_eq!(names, ["Material", "picture"]);
        assert_holds(&scene.constants(scene.draw(1)), &[("tint", "0.8, 0.8, 0.8, 1")]);
    }
}

#[test]
fn an_indexed_draw_has_its_vertices_and_edges() {
    for name in ["gl-quads", "vk-quads"] {
        let scene = Scene::open(name);
        let (mesh, buffers) = (scene.mesh(scene.draw(1)), scene.buffers(scene.draw(1)));
        let table = mesh.rows(buffers, 0, 2..100);
        assert_eq!((table.length, &*table.columns[2].0), (6, "corner"));
        assert_eq!(table.rows, [["2", "2", "0, 1"], ["3", "3", "1, 1"], ["4", "2", "0, 1"], ["5", "1", "1, 0"]]);
        let wireframe = mesh.wireframe(buffers, 0, 0);
        assert_eq!(wireframe.edges, [[0, 1], [0, 2], [1, 2], [1, 3], [2, 3]]);
        assert_eq!(wireframe.points[3], [1.0, 1.0, 0.0]);
    }
}

#[test]
fn a_draw_that_overruns_its_buffers_says_so() {
    let scene = Scene::open("gl-quads");
    let (mut mesh, buffers) = (scene.mesh(scene.draw(1)), scene.buffers(scene.draw(1)));
    (mesh.draw.first, mesh.draw.base_vertex, mesh.draw.vertices) = (4, 4, u32::MAX);
    let rows = [["0", "6", "out of range"], ["1", "5", "1, 0"], ["2", "out of range", ""]];
    assert_eq!(mesh.rows(buffers, 0, 0..3).rows, rows);
    assert!(mesh.wireframe(buffers, 0, 0).is_cut);
}

#[test]
fn vertices_that_the_gpu_wrote_are_not_shown_as_current() {
    let scene = Scene::open("gl-feedback");
    let (mesh, buffers) = (scene.mesh(23), scene.buffers(23));
    let stale = mesh.rows(buffers, 0, 1..2).provenance;
    assert!(stale.caveat().unwrap().contains("at event 11"));

    let replayed = [(stale.wanted[0], [0.0_f32, 0.0, 0.5, 0.0].map(f32::to_le_bytes).concat())];
    let current = mesh.rows(Buffers { replayed: &replayed, ..buffers }, 0, 1..2);
    assert_eq!((&*current.rows[0][2], current.provenance.caveat()), ("0.5, 0", None));
}

#[test]
fn a_buffer_is_hex_or_records() {
    let scene = Scene::open("vk-blocks");
    let counting = scene.contents.buffers().find(|buffer| buffer.size == 768).unwrap().id;
    let rows = |layout: &str, rows| buffer_rows(scene.buffers(1), counting, 4, &layout.parse().unwrap(), rows);
    assert_eq!(
        rows("", 0..1).rows,
        [["00000004", "00 00 80 3f  00 00 00 40  00 00 40 40  00 00 80 40", "···?···@··@@···@"]]
    );
    let records = rows("vec2 a; uint b @12; stride 32", 23..u64::MAX);
    assert_eq!(
        (records.length, records.rows),
        (24, vec![["23", "740", "185, 186", "1128005632"].map(String::from).into()])
    );
    assert_eq!("vec5 a".parse::<Layout>(), Err(LayoutError::Field("vec5 a".into())));
    assert_eq!("float a @70000".parse::<Layout>(), Err(LayoutError::TooLarge));
}

#[test]
fn any_word_of_a_module_can_be_wrong() {
    let Scene { capture, library, .. } = Scene::open("vk-blocks");
    let sound =
        library.shaders.all().iter().find(|it| it.stage == Some(Stage::Fragment)).unwrap().code(&capture).unwrap();
    assert_eq!(shader::reflect(Language::Spirv, &sound, &Entry::default()).resources.len(), 1);
    for at in (0..sound.len()).step_by(4) {
        for wrong in [0, u32::from(sound[at]) + 1, u32::MAX] {
            let mut code = sound.clone();
            code[at..at + 4].copy_from_slice(&wrong.to_le_bytes());
            let reflection = shader::reflect(Language::Spirv, &code, &Entry::default());
            assert!(reflection.resources.len() <= 2 && shader::sources(Language::Spirv, &code).len() <= 1);
            reflection.resources.iter().filter_map(|it| it.contents.as_ref()).for_each(|it| _ = Layout::text_for(it));
        }
    }
}
