//! The registers of a shader that names nothing: from DXBC's own declarations, or from DXIL's PSV0 part.

use super::Bytes;
use crate::shader::{Kind, Member, Numeric, Packing, Reflection, Resource, Scalar, Stage, Type, limits};

/// A constant buffer holds at most this many rows of 16 bytes.
const MOST_ROWS: u32 = 4096;

struct Registers {
    space: u32,
    first: u32,
    last: u32,
}

fn unnamed(kind: Kind, is_storage: bool, type_name: &str, at: &Registers, rows: Option<u32>) -> Resource {
    let type_name = format!("{}{type_name}", if is_storage { "RW" } else { "" });
    let mut resource = Resource { is_storage, ..Resource::new(String::new(), kind, &type_name) };
    resource.name = format!("{}{}", resource.register_class(), at.first);
    (resource.set, resource.binding) = (at.space, Some(at.first));
    resource.count = at.last.checked_add(1).map(|end| end.saturating_sub(at.first));
    if kind == Kind::Constants {
        let row = Type::numeric("float4", Numeric::vector(Scalar::Float(4), 4));
        let rows = Type::array(row, rows.map(|rows| rows.min(MOST_ROWS)), 16);
        resource.contents =
            Some(Type::structure("", vec![Member { name: resource.name.clone(), offset: 0, of: rows }]));
        resource.packing = Packing::Unknown;
    }
    resource
}

fn group_size(size: Bytes) -> (&'static str, String) {
    ("Group size", format!("{} × {} × {}", size.word(0), size.word(1), size.word(2)))
}

pub fn from_tokens(program: Bytes, reflection: &mut Reflection) {
    const CUSTOM_DATA: u32 = 53;
    const THREAD_GROUP: u32 = 155;
    const SHAPES: [&str; 11] = [
        "Texture",
        "Buffer",
        "Texture1D",
        "Texture2D",
        "Texture2DMS",
        "Texture3D",
        "TextureCube",
        "Texture1DArray",
        "Texture2DArray",
        "Texture2DMSArray",
        "TextureCubeArray",
    ];
    let has_spaces = program.word(0) & 0xff >= 0x51;
    let mut rest = program.from(8);
    while reflection.resources.len() + reflection.facts.len() < limits::DECLARATIONS {
        let (token, it) = (rest.word(0), rest);
        let length = if token & 0x7ff == CUSTOM_DATA { it.word(1) } else { token >> 24 & 0x7f };
        if length == 0 {
            return;
        }
        rest = rest.from(length.saturating_mul(4));
        let shape = SHAPES.get((token >> 11 & 31) as usize).unwrap_or(&SHAPES[0]);
        let (kind, is_storage, type_name) = match token & 0x7ff {
            88 => (Kind::Texture, false, *shape),
            89 => (Kind::Constants, false, "cbuffer"),
            90 => (Kind::Sampler, false, "SamplerState"),
            156 => (Kind::Texture, true, *shape),
            opcode @ (157 | 161) => (Kind::Buffer, opcode == 157, "ByteAddressBuffer"),
            opcode @ (158 | 162) => (Kind::Buffer, opcode == 158, "StructuredBuffer"),
            THREAD_GROUP => {
                reflection.facts.push(group_size(it.from(4)));
                continue;
            }
            _ => continue,
        };
        let (at, rows) = match has_spaces {
            true => (Registers { space: it.word(length - 1), first: it.word(3), last: it.word(4) }, it.word(5)),
            false => (Registers { space: 0, first: it.word(2), last: it.word(2) }, it.word(3)),
        };
        reflection.resources.push(unnamed(kind, is_storage, type_name, &at, Some(rows).filter(|&rows| rows > 0)));
    }
}

pub fn from_validation(part: Bytes, stage: Option<Stage>, reflection: &mut Reflection) {
    const GROUP_SIZE_OFFSET: u32 = 36;
    const SHAPES: [&str; 11] = [
        "Texture",
        "Texture1D",
        "Texture2D",
        "Texture2DMS",
        "Texture3D",
        "TextureCube",
        "Texture1DArray",
        "Texture2DArray",
        "Texture2DMSArray",
        "TextureCubeArray",
        "Buffer",
    ];
    let (about, resources) = (part.from(4).first(part.word(0)), part.from(4).from(part.word(0)));
    if matches!(stage, Some(Stage::Compute | Stage::Task | Stage::Mesh)) && !about.from(GROUP_SIZE_OFFSET).0.is_empty()
    {
        reflection.facts.push(group_size(about.from(GROUP_SIZE_OFFSET)));
    }
    for it in resources.from(8).table(resources.word(0), resources.word(1)) {
        let (kind, type_name) = match (it.word(0), it.word(4)) {
            (_, 16) => (Kind::AccelerationStructure, "RaytracingAccelerationStructure"),
            (1, _) => (Kind::Sampler, "SamplerState"),
            (2, _) => (Kind::Constants, "cbuffer"),
            (3 | 6, shape) => (Kind::Texture, *SHAPES.get(shape as usize).unwrap_or(&SHAPES[0])),
            (4 | 7, _) => (Kind::Buffer, "ByteAddressBuffer"),
            (5 | 8 | 9, _) => (Kind::Buffer, "StructuredBuffer"),
            _ => continue,
        };
        let at = Registers { space: it.word(1), first: it.word(2), last: it.word(3) };
        reflection.resources.push(unnamed(kind, it.word(0) >= 6, type_name, &at, None));
    }
}
