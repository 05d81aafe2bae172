//! Meshes as files, and why one can be empty.

use std::fs;

use rdc_core::{
    Capture, ResourceId,
    contents::Contents,
    format::{Format, Numeric},
    frame::{Frame, Work},
    state::{States, Topology},
};
use rdc_views::{
    mesh::{Buffers, Exported, FileFormat, Lack, Mesh, Span},
    shader::Library,
};
use serde_json::{Value, json};

use crate::{
    edited::Edited,
    support::{self, fixture, run},
};

const RESTART: u16 = u16::MAX;
/// The corners of the scene's quad.
const CORNERS: [f32; 12] = [0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 1.0, 0.0, 1.0, 1.0, 0.0];

/// Gives `test` the draw of `gl-inputs` that has a restart index, as if its buffers held `indices` and `corners`.
fn with_draw<T>(indices: &[u16], corners: [f32; 12], test: impl FnOnce(Mesh, Buffers) -> T) -> T {
    let capture = Capture::open(fs::read(fixture("gl-inputs")).unwrap()).unwrap();
    let frame = Frame::build(&capture);
    let contents = Contents::build(&capture, &frame);
    let action = frame.actions().iter().rfind(|action| matches!(action.work, Work::Draw(_))).unwrap();
    let Work::Draw(draw) = action.work else { unreachable!() };
    let state = States::new(&capture).at(&capture, &frame, action.eid).unwrap();
    let mut mesh = Mesh::reflected(&capture, &Library::new(&capture), &state, draw);
    mesh.draw.vertices = indices.len() as u32;
    mesh.attributes.truncate(1);

    let stored = Buffers::for_event(&capture, &frame, &contents, action.eid);
    let holding = |buffer, bytes| (Span { buffer, eid: stored.eid, offset: 0, size: u64::MAX }, bytes);
    let replayed = [
        holding(mesh.index_buffer().unwrap().buffer, indices.iter().flat_map(|it| it.to_le_bytes()).collect()),
        holding(mesh.attributes[0].buffer, corners.map(f32::to_le_bytes).concat()),
    ];
    test(mesh, Buffers { replayed: &replayed, ..stored })
}

fn text(exported: Exported) -> String {
    String::from_utf8(exported.file.unwrap()).unwrap()
}

struct Glb {
    json: Value,
    binary: Vec<u8>,
}

impl Glb {
    fn read(file: &[u8]) -> Self {
        let word = |at: usize| u32::from_le_bytes(file[at..at + 4].try_into().unwrap()) as usize;
        assert_eq!((&file[..4], word(4), word(8), word(12) % 4), (&b"glTF"[..], 2, file.len(), 0));
        let (json, rest) = file[20..].split_at(word(12));
        Self { json: serde_json::from_slice(json).unwrap(), binary: rest[8..].into() }
    }

    fn attribute(&self, semantic: &str) -> Vec<f32> {
        let at = |list: &str, index: &Value| &self.json[list][index.as_u64().expect(semantic) as usize];
        let accessor = at("accessors", &self.json["meshes"][0]["primitives"][0]["attributes"][semantic]);
        let view = at("bufferViews", &accessor["bufferView"]);
        let [offset, length] = ["byteOffset", "byteLength"].map(|key| view[key].as_u64().unwrap() as usize);
        self.binary[offset..][..length].as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
    }
}

/// The corners are those of "Primitive Topologies" in the Vulkan specification, with a fan's hub first.
#[test]
fn each_topology_becomes_a_list_with_its_winding() {
    let all = [0, 1, 2, 3, 4, 5];
    let cases: [(Topology, &[u16], &str); 10] = [
        (Topology::Points, &all[..2], "p 1, p 2"),
        (Topology::LineStrip, &[0, 1, RESTART, 2, 3, 0], "l 1 2, l 3 4, l 4 1"),
        (Topology::LineLoop, &all[..3], "l 1 2, l 2 3, l 3 1"),
        (Topology::TriangleStrip, &all[..5], "f 1 2 3, f 2 4 3, f 3 4 5"),
        (Topology::TriangleStrip, &[0, 1, 2, RESTART, RESTART, 3], "f 1 2 3"),
        (Topology::TriangleFan, &all[..4], "f 1 2 3, f 1 3 4"),
        (Topology::QuadStrip, &all[..4], "f 1 2 4, f 1 4 3"),
        (Topology::LinesAdjacent, &[3, 1, 0, 2], "l 2 1"),
        (Topology::TrianglesAdjacent, &[2, 5, 0, 5, 1, 5], "f 3 1 2"),
        (Topology::Patches(5), &all[..5], "p 1, p 2, p 3, p 4, p 5"),
    ];
    for (topology, indices, expected) in cases {
        let obj = with_draw(indices, CORNERS, |mut mesh, buffers| {
            mesh.topology = Some(topology);
            text(mesh.export(buffers, FileFormat::Obj, 0, 0..1))
        });
        let primitives: Vec<_> = obj.lines().filter(|line| line.starts_with(['p', 'l', 'f'])).collect();
        assert_eq!(primitives.join(", "), expected, "{topology:?}");
    }
}

#[test]
fn gltf_holds_only_finite_numbers_and_csv_holds_all() {
    let mut corners = CORNERS;
    corners[2] = f32::NAN;
    with_draw(&[0, 1, 2, 1, 2, 3], corners, |mut mesh, buffers| {
        mesh.draw.base_vertex = 1;
        let mut other = mesh.attributes[0].clone();
        other.name = "=uv,\n".into();
        other.offset = 24;
        mesh.attributes.push(other);

        let exported = mesh.export(buffers, FileFormat::Glb, 0, 0..1);
        let glb = Glb::read(exported.file.as_ref().unwrap());
        assert_eq!(glb.attribute("POSITION"), [0.0, 1.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0]);
        assert_eq!(glb.json["accessors"][0]["min"], json!([0.0, 1.0, 0.0]));
        assert_eq!(glb.attribute("TEXCOORD_0"), [1.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
        assert!(exported.notes[0].ends_with("infinite: 1.") && exported.notes[1].ends_with("the file has 0."));

        let csv = text(mesh.export(buffers, FileFormat::Csv, 0, 0..1));
        let titles = r#"instance,vertex,index,corner.x,corner.y,"'=uv,\n.x","'=uv,\n.y""#;
        assert_eq!(csv.lines().take(2).collect::<Vec<_>>(), [titles, "0,0,1,NaN,0,0,1"]);
    });
}

#[test]
fn a_packed_normal_is_scaled_and_kept_for_each_instance() {
    let mut corners = CORNERS;
    // 361 / 511 in x and y, which is a little short of a unit vector. The second instance's is along z.
    corners[10] = f32::from_bits(361 << 10 | 361);
    corners[11] = f32::from_bits(511 << 20);
    with_draw(&[0, 1, 2], corners, |mut mesh, buffers| {
        let mut normal = mesh.attributes[0].clone();
        normal.name = "normal".into();
        normal.format = Some(Format::plain("R10G10B10A2", Numeric::Snorm));
        normal.offset = 40;
        normal.stride = 4;
        normal.divisor = Some(1);
        mesh.attributes.push(normal);
        let glb = Glb::read(&mesh.export(buffers, FileFormat::Glb, 0, 0..2).file.unwrap());
        assert!((glb.attribute("NORMAL")[0] - 0.5_f32.sqrt()).abs() < 1e-6);
        assert_eq!(glb.attribute("NORMAL")[9..12], [0.0, 0.0, 1.0]);
        assert_eq!(glb.attribute("_NORMAL")[..4], [361.0 / 511.0, 361.0 / 511.0, 0.0, 0.0]);
        assert_eq!(glb.attribute("_INSTANCE"), [0.0, 0.0, 0.0, 1.0, 1.0, 1.0]);
    });
}

#[test]
fn an_empty_mesh_says_its_own_cause() {
    let lack = |indices: &[u16], corners, change: fn(&mut Mesh)| {
        with_draw(indices, corners, |mut mesh, buffers| {
            change(&mut mesh);
            mesh.wireframe(buffers, 0, 0).lack
        })
    };
    let changed = |change| lack(&[0, 1, 2], CORNERS, change);
    assert_eq!(changed(|_| ()), None);
    assert_eq!(changed(|mesh| mesh.draw.vertices = 0), Some(Lack::NoIndices));
    assert_eq!(changed(|mesh| mesh.draw.first = 6), Some(Lack::IndicesOutOfRange { first: 6, held: 6 }));
    assert_eq!(changed(|mesh| mesh.draw.base_vertex = -3), Some(Lack::NegativeIndices { base_vertex: -3 }));
    assert_eq!(changed(|mesh| mesh.draw.base_vertex = 6), Some(Lack::OutOfRange("corner".into())));
    assert_eq!(changed(|mesh| mesh.draw.base_vertex = 5), Some(Lack::NoWholePrimitive));
    assert_eq!(changed(|mesh| mesh.attributes[0].end = Some(4)), Some(Lack::OutOfRange("corner".into())));
    assert_eq!(changed(|mesh| mesh.attributes[0].buffer = ResourceId::NULL), Some(Lack::Unbound("corner".into())));
    assert_eq!(changed(|mesh| mesh.attributes.clear()), Some(Lack::NoAttributes));
    assert_eq!(lack(&[0, 1], CORNERS, |_| ()), Some(Lack::TooFewVertices { topology: "triangles".into() }));
    assert_eq!(lack(&[RESTART; 3], CORNERS, |_| ()), Some(Lack::OnlyRestarts));
    assert_eq!(lack(&[0, 1, 2], [f32::NAN; 12], |_| ()), Some(Lack::NotFinite("corner".into())));
}

#[test]
fn an_index_buffer_that_is_empty_or_unbound_is_blamed() {
    let folder = tempfile::tempdir().unwrap();
    let cases = [
        ("vkCreateBuffer", 1, "size", "The index buffer is empty."),
        ("vkCmdBindIndexBuffer", 0, "buffer", "no index buffer is bound."),
    ];
    for (chunk, nth, field, expected) in cases {
        let path = Edited::new("vk-quads").set(chunk, nth, field, 0).save();
        let args = ["mesh", path.to_str().unwrap(), "--event", "26", "--out", folder.path().to_str().unwrap()];
        let ran = run(&args).expect(2);
        assert!(ran.stderr.contains(expected), "{}", ran.stderr);
    }
}

#[test]
fn the_command_saves_a_draw_or_says_why_not() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("quad.obj");
    let out = out.to_str().unwrap();
    for (scene, eid) in [("gl-quads", "21"), ("vk-quads", "26")] {
        assert_eq!(support::json(&["mesh", &fixture(scene), "--event", eid, "--out", out])["notes"], json!([]));
        let expected = "o mesh\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nf 1 2 3\nf 4 3 2\n";
        assert_eq!(fs::read_to_string(out).unwrap(), expected);
    }
    fs::remove_file(out).unwrap();
    let refusals: [(&str, &[&str], &str); 5] = [
        ("gl-quads", &["--event", "5"], "Select a draw"),
        ("gl-quads", &["--event", "28", "--instance", "3"], "its last is 2"),
        ("gl-quads", &["--event", "21", "--position", "p"], "no attribute called p, among: corner"),
        ("vk-indirect", &["--event", "74"], "Replay may tell"),
        ("gl-feedback", &["--event", "23"], "Only the GPU knows"),
    ];
    for (scene, args, expected) in refusals {
        let ran = run(&[&["mesh", &fixture(scene), "--out", out], args].concat()).expect(2);
        assert!(ran.stderr.contains(expected), "{}", ran.stderr);
    }
    let as_text = out.replace(".obj", ".gltf");
    assert!(run(&["mesh", &fixture("gl-quads"), "--event", "21", "--out", &as_text]).expect(2).stderr.contains(".glb"));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}
