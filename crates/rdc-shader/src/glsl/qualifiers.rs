//! The qualifiers that come before the type in a declaration.

use std::collections::BTreeMap;

use super::{
    cursor::{Cursor, split_commas},
    lexer::{Token, is_name},
};
use crate::{
    Packing,
    ir::{Interpolation, SampledAt},
};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Storage {
    #[default]
    Unqualified,
    Const,
    In,
    Out,
    InOut,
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
            "inout" => Self::InOut,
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
    /// Vulkan's `scalar`.
    pub is_scalar: bool,
}

impl BlockLayout {
    pub fn or(self, default: Self) -> Self {
        Self {
            is_scalar: self.is_scalar || default.is_scalar,
            packing: if self.is_scalar { None } else { self.packing.or(default.packing) },
            is_row_major: self.is_row_major.or(default.is_row_major),
        }
    }
}

#[derive(Clone, Default)]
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
    pub interpolation: Option<Interpolation>,
    pub sampled_at: Option<SampledAt>,
    /// The types in brackets after `subroutine`. `None` without that keyword.
    pub subroutine_types: Option<Vec<String>>,
    /// The layout qualifiers that have no field of their own, by their names in lower case.
    pub others: BTreeMap<String, Option<u32>>,
}

impl Qualifiers {
    /// Takes the qualifiers at `cursor`. `evaluate` gives the value of a constant expression.
    pub fn parse<'t, 'a>(
        cursor: &mut Cursor<'t, 'a>,
        evaluate: &mut dyn FnMut(&'t [Token<'a>]) -> Option<u32>,
    ) -> Self {
        let mut qualifiers = Self::default();
        loop {
            let keyword = cursor.peek();
            let has_list = matches!(keyword, "layout" | "subroutine") && cursor.peek_second() == "(";
            // Many keywords are free for names in early versions, as in `sample = 1.0`.
            let precedes_more = is_name(cursor.peek_second()) || matches!(cursor.peek_second(), ";" | "");
            if !(has_list || precedes_more) || !qualifiers.set_keyword(keyword) {
                return qualifiers;
            }
            cursor.take();
            if has_list && cursor.eat("(") {
                for item in split_commas(cursor.take_until(")")) {
                    // An item is `NAME` or `NAME = VALUE`.
                    let name = Cursor::new(item).peek();
                    match &mut qualifiers.subroutine_types {
                        Some(types) if keyword == "subroutine" => types.push(name.into()),
                        _ => qualifiers.set_layout(&name.to_ascii_lowercase(), item.get(2..).and_then(&mut *evaluate)),
                    }
                }
            }
        }
    }

    /// The value of one of the [`others`](Self::others).
    pub fn value(&self, name: &str) -> Option<u32> {
        *self.others.get(name)?
    }

    /// It returns whether `keyword` is a qualifier.
    fn set_keyword(&mut self, keyword: &str) -> bool {
        match keyword {
            "readonly" => self.is_read_only = true,
            "patch" => self.is_patch = true,
            "smooth" => self.interpolation = Some(Interpolation::Perspective),
            "noperspective" => self.interpolation = Some(Interpolation::Linear),
            "flat" => self.interpolation = Some(Interpolation::Flat),
            "centroid" => self.sampled_at = Some(SampledAt::Centroid),
            "sample" => self.sampled_at = Some(SampledAt::Sample),
            "subroutine" => self.subroutine_types = Some(Vec::new()),
            "layout" | "highp" | "mediump" | "lowp" | "invariant" | "precise" => {}
            "coherent" | "volatile" | "restrict" | "writeonly" | "perprimitiveEXT" | "nonuniformEXT" => {}
            _ => match Storage::parse(keyword) {
                Some(storage) => self.storage = storage,
                None => return false,
            },
        }
        true
    }

    fn set_layout(&mut self, name: &str, value: Option<u32>) {
        match (name, value) {
            ("std140", _) => self.layout.packing = Some(Packing::Std140),
            ("std430", _) => self.layout.packing = Some(Packing::Std430),
            ("shared" | "packed", _) => self.layout.packing = Some(Packing::Assumed),
            ("scalar", _) => self.layout.is_scalar = true,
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
            _ => {
                self.others.insert(name.into(), value);
            }
        }
    }
}
