//! Binary glTF 2.0: one mesh of one primitive, with every attribute as 32-bit floats.

use serde_json::{Map, Value, json};

use super::{
    geometry::Geometry,
    stream::{Meaning, Stream},
};
use crate::text::identifier;

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;
/// By the corners of a primitive: points, lines and triangles.
const MODES: [u32; 3] = [0, 1, 4];
const TYPES: [&str; 4] = ["SCALAR", "VEC2", "VEC3", "VEC4"];
/// glTF wants normals of unit length. Those that are further from it than this are scaled.
const UNIT_TOLERANCE: f32 = 5e-4;

#[derive(Default)]
struct Document {
    binary: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
    /// The accessor of each semantic.
    attributes: Map<String, Value>,
}

pub fn write(geometry: &Geometry, notes: &mut Vec<String>) -> Vec<u8> {
    let mut document = Document::default();
    document.add_positions(&geometry.positions);
    for stream in &geometry.streams {
        document.add_stream(stream);
        notes.extend(stream.notes());
    }
    let accessor = json!({"componentType": UNSIGNED_INT, "count": geometry.indices.len(), "type": "SCALAR"});
    let words = geometry.indices.iter().map(|index| index.to_le_bytes());
    let indices = document.add_accessor(accessor, ELEMENT_ARRAY_BUFFER, words);

    let primitive = json!({"attributes": document.attributes, "indices": indices, "mode": MODES[geometry.corners - 1]});
    let json = json!({
        "asset": {"version": "2.0", "generator": "rdscope"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [primitive]}],
        "accessors": document.accessors,
        "bufferViews": document.views,
        "buffers": [{"byteLength": document.binary.len()}],
    });
    container(json.to_string().into_bytes(), &document.binary)
}

impl Document {
    fn add_positions(&mut self, positions: &[[f32; 3]]) {
        let bound = |pick: fn(f32, f32) -> f32| [0, 1, 2].map(|axis| positions.iter().map(|it| it[axis]).reduce(pick));
        let bounds = json!({"min": bound(f32::min), "max": bound(f32::max)});
        self.add_attribute("POSITION".into(), bounds, positions.as_flattened(), 3);
    }

    /// Each stream is there unchanged: under one of glTF's own semantics if it suits one, or else under its own name.
    fn add_stream(&mut self, stream: &Stream) {
        let own = || self.free_semantic(&format!("_{}", identifier(&stream.name).to_ascii_uppercase()));
        let semantic = match stream.meaning() {
            Some(Meaning::TextureCoordinate) => self.next_in_set("TEXCOORD"),
            Some(Meaning::Colour) => self.next_in_set("COLOR"),
            Some(Meaning::Normal) if self.attributes.contains_key("NORMAL") => own(),
            Some(Meaning::Normal) if stream.components == 3 && stream.has_unit_length(UNIT_TOLERANCE) => {
                "NORMAL".into()
            }
            Some(Meaning::Normal) => {
                let semantic = own();
                self.add_attribute("NORMAL".into(), json!({}), &stream.normalised(), 3);
                semantic
            }
            None => own(),
        };
        let origin = json!({"name": stream.name, "extras": {"format": stream.type_name}});
        self.add_attribute(semantic, origin, &stream.numbers, stream.components);
    }

    fn next_in_set(&self, set: &str) -> String {
        format!("{set}_{}", self.attributes.keys().filter(|semantic| semantic.starts_with(set)).count())
    }

    fn free_semantic(&self, wanted: &str) -> String {
        let mut semantic = wanted.to_owned();
        while self.attributes.contains_key(&semantic) {
            semantic.push('_');
        }
        semantic
    }

    fn add_attribute(&mut self, semantic: String, mut accessor: Value, numbers: &[f32], components: usize) {
        accessor["componentType"] = FLOAT.into();
        accessor["count"] = (numbers.len() / components).into();
        accessor["type"] = TYPES[components - 1].into();
        let index = self.add_accessor(accessor, ARRAY_BUFFER, numbers.iter().map(|number| number.to_le_bytes()));
        self.attributes.insert(semantic, index.into());
    }

    /// Gives the accessor's index. Each has a view of its own.
    fn add_accessor(&mut self, mut accessor: Value, target: u32, words: impl Iterator<Item = [u8; 4]>) -> usize {
        let offset = self.binary.len();
        self.binary.extend(words.flatten());
        let length = self.binary.len() - offset;
        accessor["bufferView"] = self.views.len().into();
        self.views.push(json!({"buffer": 0, "byteOffset": offset, "byteLength": length, "target": target}));
        self.accessors.push(accessor);
        self.accessors.len() - 1
    }
}

fn container(mut json: Vec<u8>, binary: &[u8]) -> Vec<u8> {
    const VERSION: usize = 2;
    /// The file's header, and those of its two chunks.
    const HEADER_BYTES: usize = 12 + 8 + 8;
    json.resize(json.len().next_multiple_of(4), b' ');
    let word = |number: usize| (number as u32).to_le_bytes();
    let header = [*b"glTF", word(VERSION), word(HEADER_BYTES + json.len() + binary.len())];
    let json_header = [word(json.len()), *b"JSON"];
    let binary_header = [word(binary.len()), *b"BIN\0"];
    [header.as_flattened(), json_header.as_flattened(), &json, binary_header.as_flattened(), binary].concat()
}
