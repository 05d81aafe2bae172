//! The qualifiers that come before the type in a declaration.

use super::{
    cursor::{Cursor, split_commas},
    lexer::Token,
};
use crate::Packing;

/// The qualifiers that change nothing in a reflection.
const IGNORED: &str = "highp mediump lowp flat smooth noperspective centroid sample invariant precise \
    coherent volatile restrict writeonly perprimitiveEXT";

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Storage {
    #[default]
    Unqualified,
    Const,
    In,
    Out,
    Attribute,
    Varying,
    Uniform,
    Buffer,
    Shared,
}

impl Storage {
    fn parse(keyword: &str) -> Option<Self> {
        Some(match keyword {
            "const" => Self::Const,
            "in" => Self::In,
            "out" => Self::Out,
            "attribute" => Self::Attribute,
            "varying" => Self::Varying,
            "uniform" => Self::Uniform,
            "buffer" => Self::Buffer,
            "shared" => Self::Shared,
            _ => return None,
        })
    }
}

/// The layout qualifiers for which a statement can set a default.
#[derive(Clone, Copy, Default)]
pub struct BlockLayout {
    pub packing: Option<Packing>,
    pub is_row_major: Option<bool>,
}

impl BlockLayout {
    pub fn or(self, default: Self) -> Self {
        Self { packing: self.packing.or(default.packing), is_row_major: self.is_row_major.or(default.is_row_major) }
    }
}

#[derive(Default)]
pub struct Qualifiers {
    pub storage: Storage,
    pub layout: BlockLayout,
    pub binding: Option<u32>,
    pub location: Option<u32>,
    pub offset: Option<u32>,
    pub align: Option<u32>,
    /// Whether an `offset` or an `align` has a value that we cannot work out.
    pub is_place_unknown: bool,
    pub is_read_only: bool,
    pub is_patch: bool,
    pub local_size: [Option<u32>; 3],
}

impl Qualifiers {
    /// Takes the qualifiers at `cursor`. `evaluate` gives the value of a constant expression.
    pub fn parse(cursor: &mut Cursor, evaluate: impl Fn(&[Token]) -> Option<u32>) -> Self {
        let mut qualifiers = Self::default();
        loop {
            let keyword = cursor.peek();
            if let Some(storage) = Storage::parse(keyword) {
                qualifiers.storage = storage;
            } else if keyword == "readonly" {
                qualifiers.is_read_only = true;
            } else if keyword == "patch" {
                qualifiers.is_patch = true;
            } else if keyword != "layout" && !IGNORED.split(' ').any(|ignored| ignored == keyword) {
                return qualifiers;
            }
            cursor.take();
            if keyword == "layout" && cursor.eat("(") {
                for item in split_commas(cursor.take_until(")")) {
                    // An item is `NAME` or `NAME = VALUE`.
                    let name = Cursor::new(item).peek();
                    let value = item.get(2..).and_then(&evaluate);
                    qualifiers.set_layout(&name.to_ascii_lowercase(), value);
                }
            }
        }
    }

    fn set_layout(&mut self, name: &str, value: Option<u32>) {
        match (name, value) {
            ("std140", _) => self.layout.packing = Some(Packing::Std140),
            ("std430", _) => self.layout.packing = Some(Packing::Std430),
            ("shared" | "packed", _) => self.layout.packing = Some(Packing::Assumed),
            ("row_major", _) => self.layout.is_row_major = Some(true),
            ("column_major", _) => self.layout.is_row_major = Some(false),
            ("binding", Some(_)) => self.binding = value,
            ("location", Some(_)) => self.location = value,
            ("offset", Some(_)) => self.offset = value,
            ("align", Some(_)) => self.align = value,
            ("offset" | "align", None) => self.is_place_unknown = true,
            ("local_size_x", Some(_)) => self.local_size[0] = value,
            ("local_size_y", Some(_)) => self.local_size[1] = value,
            ("local_size_z", Some(_)) => self.local_size[2] = value,
            _ => {}
        }
    }
}
