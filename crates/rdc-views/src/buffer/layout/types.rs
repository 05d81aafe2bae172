//! Types and members as they are declared, before any packing rules apply.

use std::{ops::Range, rc::Rc};

use rdc_core::{
    api::gl::GLenum,
    format::{self, Format},
};

use crate::shader::{Numeric, Scalar};

/// Names that stand for those which [`Numeric::named`] knows. Minimum precision takes 32 bits in memory.
const SYNONYMS: [(&str, &str); 14] = [
    ("int32_t", "int"),
    ("uint32_t", "uint"),
    ("float32_t", "float"),
    ("float64_t", "double"),
    ("dword", "uint"),
    ("min16float", "float"),
    ("min10float", "float"),
    ("min16int", "int"),
    ("min12int", "int"),
    ("min16uint", "uint"),
    ("i32", "i"),
    ("u32", "u"),
    ("f32", ""),
    ("f64", "d"),
];

/// A type without its array dimensions.
#[derive(Clone)]
pub enum Base {
    Numeric(Numeric),
    /// HLSL's `half`, whose size depends on the rules.
    Half(Numeric),
    Format(Format),
    Struct(Rc<[Member]>),
}

#[derive(Clone)]
pub struct Type {
    pub base: Base,
    /// Outermost first. `None` for empty brackets.
    pub lengths: Vec<Option<u32>>,
    /// The levels of structures and arrays in it.
    pub depth: usize,
}

#[derive(Clone)]
pub struct Member {
    pub name: String,
    /// The bytes of the text that declare it.
    pub span: Range<usize>,
    pub of: Type,
    pub is_row_major: Option<bool>,
    pub offset: Option<u32>,
    pub align: Option<u32>,
    /// Those of its dimensions, outermost first, and then that of a matrix's columns or rows.
    pub strides: Vec<u32>,
}

impl Type {
    pub fn plain(base: Base) -> Self {
        Self { base, lengths: Vec::new(), depth: 0 }
    }

    pub fn structure(members: Vec<Member>) -> Self {
        let depth = 1 + members.iter().map(|member| member.of.depth).max().unwrap_or(0);
        Self { depth, ..Self::plain(Base::Struct(members.into())) }
    }

    pub fn in_arrays(mut self, lengths: Vec<Option<u32>>) -> Self {
        self.depth += lengths.len();
        self.lengths.splice(0..0, lengths);
        self
    }

    pub fn is_empty(&self) -> bool {
        matches!(&self.base, Base::Struct(members) if members.is_empty())
    }

    pub fn is_matrix(&self) -> bool {
        matches!(self.base, Base::Numeric(numeric) | Base::Half(numeric) if numeric.matrix.is_some())
    }
}

impl Base {
    pub fn pointer() -> Self {
        Self::Numeric(Numeric::vector(Scalar::Address, 1))
    }

    /// The scalar, vector, matrix or format that is called `name`.
    pub fn named(name: &str) -> Option<Self> {
        if name == "pointer" {
            return Some(Self::pointer());
        }
        if let Some(shape) = name.strip_prefix("half") {
            return Numeric::named(&format!("float16_t{shape}")).map(Self::Half);
        }
        let renamed = SYNONYMS.iter().find_map(|(synonym, own)| Some(format!("{own}{}", name.strip_prefix(synonym)?)));
        let numeric = Numeric::named(renamed.as_deref().unwrap_or(name));
        numeric.map(Self::Numeric).or_else(|| format_named(name).map(Self::Format))
    }
}

/// The vertex or texel format of any API that State calls `name`.
fn format_named(name: &str) -> Option<Format> {
    /// The last numbers of formats that are not compressed or planar.
    const LAST_VULKAN: u32 = 123;
    const LAST_DXGI: u32 = 115;
    const GL_TYPES: [GLenum; 3] = [GLenum::GL_INT, GLenum::GL_UNSIGNED_INT, GLenum::GL_FIXED];
    if !name.starts_with(['R', 'B', 'A']) || !name.contains('_') {
        return None;
    }
    let vulkan = (1..=LAST_VULKAN).filter_map(Format::from_vulkan);
    let dxgi = (1..=LAST_DXGI).filter_map(Format::from_dxgi);
    let gl = GL_TYPES.into_iter().flat_map(|kind| {
        let sized =
            move |size| [false, true].map(|normalises| Format::from_gl_attribute(kind.0, size, normalises, false));
        (1..=4).flat_map(sized).flatten()
    });
    let mut plain = vulkan.chain(dxgi).chain(gl).filter(|it| matches!(it.layout, format::Layout::Plain(_)));
    plain.find(|format| format.has_colour() && format.to_string() == name)
}
