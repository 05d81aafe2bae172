//! DXBC's RDEF part: the names of resources, and the members of constant and structured buffers.

use std::collections::BTreeMap;

use super::Bytes;
use crate::shader::{Kind, Matrix, Member, Numeric, Reflection, Resource, Scalar, Type, limits};

/// Constant buffers are packed into registers of this size. Structured buffers have no padding.
const REGISTER: u64 = 16;

pub fn read(part: Bytes, reflection: &mut Reflection) {
    let version = part.word(4) & 0xffff;
    let mut reader = Reader { part, is_model_5: version >= 0x500, members_left: limits::DECLARATIONS };
    reflection.facts.push(("Compiler", part.name(part.word(6))));
    let blocks: BTreeMap<_, _> =
        part.from(part.word(1)).table(part.word(0), 24).map(|block| (part.name(block.word(0)), block)).collect();

    reflection.resources.clear();
    for it in part.from(part.word(3)).table(part.word(2), if version >= 0x501 { 40 } else { 32 }) {
        let (kind, is_storage, type_name) = match it.word(1) {
            0 => (Kind::Constants, false, "cbuffer"),
            1 => (Kind::Buffer, false, "tbuffer"),
            3 => (Kind::Sampler, false, "SamplerState"),
            class @ (2 | 4) => (Kind::Texture, class == 4, shape(it.word(3))),
            class @ (7 | 8) => (Kind::Buffer, class == 8, "ByteAddressBuffer"),
            class => (Kind::Buffer, class != 5, "StructuredBuffer"),
        };
        let name = part.name(it.word(0));
        let block = blocks.get(&name).or_else(|| blocks.get(&format!("{name}[0]")));
        let contents = block.filter(|_| matches!(kind, Kind::Constants | Kind::Buffer));
        let contents = contents.map(|&block| reader.block(&name, block));
        reflection.resources.push(Resource {
            set: it.word(8),
            binding: Some(it.word(5)),
            count: Some(it.word(6)).filter(|count| ![0, u32::MAX].contains(count)),
            is_storage,
            contents,
            ..Resource::new(name, kind, &format!("{}{type_name}", if is_storage { "RW" } else { "" }))
        });
    }
    if reader.members_left == 0 {
        reflection.note(limits::TOO_MANY_DECLARATIONS);
    }
}

fn shape(dimension: u32) -> &'static str {
    match dimension {
        2 => "Texture1D",
        3 => "Texture1DArray",
        4 => "Texture2D",
        5 => "Texture2DArray",
        6 => "Texture2DMS",
        7 => "Texture2DMSArray",
        8 => "Texture3D",
        9 => "TextureCube",
        10 => "TextureCubeArray",
        _ => "Buffer",
    }
}

struct Reader<'a> {
    part: Bytes<'a>,
    is_model_5: bool,
    members_left: usize,
}

impl Reader<'_> {
    fn block(&mut self, name: &str, block: Bytes) -> Type {
        const STRUCTURED: u32 = 3;
        let is_structured = block.word(5) == STRUCTURED;
        let variables = self.part.from(block.word(2)).table(block.word(1), if self.is_model_5 { 40 } else { 24 });
        let members = variables.map(|it| [it.word(0), it.word(4), it.word(1)]);
        let mut members = self.members(members, if is_structured { 1 } else { REGISTER }, 0);
        if is_structured && let Some(element) = members.pop() {
            let of = Type::array(element.of, None, block.word(3).into());
            members = vec![Member { name: name.into(), offset: 0, of }];
        }
        Type::structure(name, members)
    }

    /// Each is given as the places of its name and its type, and its offset.
    fn members(&mut self, members: impl Iterator<Item = [u32; 3]>, alignment: u64, depth: usize) -> Vec<Member> {
        let mut read = Vec::new();
        for [name, of, offset] in members {
            let Some(left) = self.members_left.checked_sub(1) else { break };
            self.members_left = left;
            let of = self.resolve(self.part.from(of), alignment, depth);
            read.push(Member { name: self.part.name(name), offset: offset.into(), of });
        }
        read
    }

    fn resolve(&mut self, it: Bytes, alignment: u64, depth: usize) -> Type {
        const ROW_MAJOR: u32 = 2;
        const COLUMN_MAJOR: u32 = 3;
        const STRUCT: u32 = 5;
        let [(class, base), (rows, columns), (elements, members)] =
            [0, 1, 2].map(|index| (it.word(index) & 0xffff, it.word(index) >> 16));
        let element = match (class, scalar(base)) {
            (STRUCT, _) if depth < limits::DEPTH => {
                let members = self.part.from(it.word(3)).table(members, 12).map(|it| [0, 1, 2].map(|at| it.word(at)));
                let name = if self.is_model_5 { self.part.name(it.word(8)) } else { "struct".into() };
                Type::structure(&name, self.members(members, alignment, depth + 1))
            }
            (..=COLUMN_MAJOR, Some(scalar)) if rows <= 4 && columns <= 4 => {
                let is_row_major = class == ROW_MAJOR;
                let line = scalar.size() * if is_row_major { columns } else { rows };
                let matrix = Matrix { stride: line.next_multiple_of(alignment as u32), is_row_major };
                let matrix = (class >= ROW_MAJOR).then_some(matrix);
                let numeric = Numeric { scalar, rows: rows as u8, columns: columns as u8, matrix };
                Type::numeric(&numeric.hlsl_name(), numeric)
            }
            _ => Type::opaque("object"),
        };
        let stride = element.size.checked_next_multiple_of(alignment).unwrap_or(0);
        if elements == 0 { element } else { Type::array(element, Some(elements), stride) }
    }
}

/// A `D3D_SHADER_VARIABLE_TYPE`. Those of minimum precision take 32 bits in memory.
fn scalar(base: u32) -> Option<Scalar> {
    Some(match base {
        1 => Scalar::Bool,
        2 | 55 | 56 => Scalar::Int(4),
        3 | 52..=54 => Scalar::Float(4),
        19 | 57 => Scalar::Uint(4),
        39 => Scalar::Float(8),
        _ => return None,
    })
}
