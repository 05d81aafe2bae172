//! What comes before the type in a declaration.

use super::{Fault, Rules, cursor::Cursor};

/// The qualifiers that move nothing.
const IGNORED: &str = "highp mediump lowp readonly writeonly coherent volatile restrict precise invariant in out \
    attribute varying flat smooth noperspective centroid sample linear nointerpolation globallycoherent groupshared";
/// The items of `layout(…)` and `[[…]]` that move nothing.
const IGNORED_ITEMS: &str = "binding set location component constant_id counter_binding buffer_reference_align \
    local_size_x local_size_y local_size_z";

#[derive(Clone, Copy, Default)]
pub struct Qualifiers {
    /// The rules that it names.
    pub rules: Option<Rules>,
    /// The rules of a GLSL block that names none. `None` without `uniform` or `buffer`.
    pub block_rules: Option<Rules>,
    pub is_row_major: Option<bool>,
    pub offset: Option<u32>,
    pub align: Option<u32>,
    pub is_const: bool,
    pub is_static: bool,
    pub is_typedef: bool,
    /// A block that is the target of pointers.
    pub is_reference: bool,
}

impl Qualifiers {
    pub fn take(cursor: &mut Cursor) -> Result<Self, Fault> {
        let mut qualifiers = Self::default();
        loop {
            if cursor.eat("layout") {
                cursor.expect("(")?;
                qualifiers.take_items(cursor, ")")?;
            } else if cursor.peek() == "[" && cursor.peek_second() == "[" {
                cursor.at += 2;
                qualifiers.take_items(cursor, "]")?;
                cursor.expect("]")?;
            } else if qualifiers.add_keyword(cursor.peek()) {
                cursor.take();
            } else {
                return Ok(qualifiers);
            }
        }
    }

    /// Says whether `word` is a qualifier.
    fn add_keyword(&mut self, word: &str) -> bool {
        match word {
            "uniform" => self.block_rules = self.block_rules.or(Some(Rules::Std140)),
            "buffer" => self.block_rules = Some(Rules::Std430),
            "row_major" => self.is_row_major = Some(true),
            "column_major" => self.is_row_major = Some(false),
            "const" => self.is_const = true,
            "static" => self.is_static = true,
            "typedef" => self.is_typedef = true,
            _ => return is_among(IGNORED, word),
        }
        true
    }

    fn take_items(&mut self, cursor: &mut Cursor, end: &str) -> Result<(), Fault> {
        self.take_item(cursor, end)?;
        while cursor.eat(",") {
            self.take_item(cursor, end)?;
        }
        cursor.expect(end)
    }

    /// GLSL's `NAME = VALUE`, HLSL's `vk::NAME(VALUE)`, or a name alone.
    fn take_item(&mut self, cursor: &mut Cursor, end: &str) -> Result<(), Fault> {
        if cursor.eat("vk") {
            cursor.expect(":")?;
            cursor.expect(":")?;
        }
        let start = cursor.at;
        let name = cursor.name()?;
        cursor.eat("=");
        let ends = [",", end];
        match name {
            "offset" => self.offset = Some(cursor.expression(&ends)?),
            "align" => match cursor.expression(&ends)? {
                align if align.is_power_of_two() => self.align = Some(align),
                _ => return Err(cursor.fault(start..cursor.at, "an alignment must be a power of two")),
            },
            "row_major" | "column_major" => _ = self.add_keyword(name),
            // The driver chooses for these two, and most choose std140.
            "shared" | "packed" => self.rules = Some(Rules::Std140),
            "push_constant" => self.block_rules = Some(Rules::Std430),
            "buffer_reference" => self.is_reference = true,
            _ if is_among(IGNORED_ITEMS, name) => _ = cursor.take_before(&ends),
            _ => {
                let unknown = || cursor.fault(start..start + 1, format!("`{name}` is not understood as a qualifier"));
                self.rules = Some(Rules::named(name).ok_or_else(unknown)?);
            }
        }
        Ok(())
    }
}

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}
