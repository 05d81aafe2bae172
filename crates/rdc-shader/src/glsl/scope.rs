//! GLSL's types and variables as they are declared, with the structures and constants that later declarations name.

use std::{collections::BTreeMap, rc::Rc};

use super::{
    cursor::Cursor,
    expression::evaluate,
    lexer::{Token, is_name},
    qualifiers::{Qualifiers, Storage},
};
use crate::{Numeric, limits, names};

/// A type without its array dimensions.
#[derive(Clone)]
pub enum Base {
    Numeric(Numeric),
    Struct(Rc<Struct>),
    /// A sampler or the like, or a name that is not known.
    Opaque(Rc<str>),
}

impl Base {
    /// The levels of structures in the type.
    fn depth(&self) -> usize {
        if let Self::Struct(structure) = self { structure.inner_depth + 1 } else { 0 }
    }
}

pub struct Struct {
    pub name: String,
    pub fields: Vec<Field>,
    /// The levels of structures in the fields.
    inner_depth: usize,
}

#[derive(Clone, Copy)]
pub enum Length {
    Fixed(u32),
    /// Empty brackets.
    Open,
    /// An expression that we cannot work out.
    Unknown,
}

/// A variable, or a member of a structure or block.
pub struct Field {
    pub name: String,
    pub base: Base,
    /// The array dimensions, outermost first.
    pub lengths: Vec<Length>,
    pub is_row_major: Option<bool>,
    pub offset: Option<u32>,
    pub align: Option<u32>,
    pub is_read_only: bool,
}

impl Field {
    /// GLSL reserves the prefix.
    pub fn is_built_in(&self) -> bool {
        self.name.starts_with("gl_")
    }
}

/// The structures and integer constants that have been declared so far.
#[derive(Default)]
pub struct Scope {
    structs: BTreeMap<String, Rc<Struct>>,
    constants: BTreeMap<String, i64>,
    fields_read: usize,
}

impl Scope {
    pub fn is_over_limit(&self) -> bool {
        self.fields_read >= limits::DECLARATIONS
    }

    pub fn qualifiers(&self, cursor: &mut Cursor) -> Qualifiers {
        Qualifiers::parse(cursor, |tokens| self.evaluate_unsigned(tokens))
    }

    /// Takes a type and the variables that are declared with it, as in `float[2] a[3], b`.
    pub fn variables(&mut self, cursor: &mut Cursor, qualifiers: &Qualifiers, depth: usize) -> Vec<Field> {
        let base = self.base(cursor, depth);
        let inner_lengths = self.lengths(cursor);
        let mut fields = Vec::new();
        while is_name(cursor.peek()) && !self.is_over_limit() {
            self.fields_read += 1;
            let name = cursor.take();
            let mut lengths = self.lengths(cursor);
            lengths.extend(&inner_lengths);
            if let [_equals, initialiser @ ..] = cursor.take_until(",")
                && qualifiers.storage == Storage::Const
                && let Some(value) = self.evaluate(initialiser)
            {
                self.constants.insert(name.into(), value);
            }
            fields.push(Field {
                name: names::truncated(name).into(),
                base: base.clone(),
                lengths,
                is_row_major: qualifiers.layout.is_row_major,
                offset: qualifiers.offset,
                align: qualifiers.align,
                is_read_only: qualifiers.is_read_only,
            });
        }
        fields
    }

    /// Takes the name of a type, or the definition of a structure.
    fn base(&mut self, cursor: &mut Cursor, depth: usize) -> Base {
        if cursor.eat("struct") {
            let is_anonymous = cursor.peek() == "{";
            let name = if is_anonymous { "struct" } else { cursor.take() };
            let structure = Rc::new(self.structure(name, cursor, depth + 1));
            self.structs.insert(name.into(), structure.clone());
            return Base::Struct(structure);
        }
        let name = cursor.take();
        if let Some(structure) = self.structs.get(name) {
            Base::Struct(structure.clone())
        } else if let Some(numeric) = Numeric::named(name) {
            Base::Numeric(numeric)
        } else {
            Base::Opaque(names::truncated(name).into())
        }
    }

    /// Takes the members between the braces of a structure or a block.
    pub fn structure(&mut self, name: &str, cursor: &mut Cursor, depth: usize) -> Struct {
        let mut body = Cursor::new(if cursor.eat("{") { cursor.take_until("}") } else { &[] });
        let mut fields = Vec::new();
        while !body.is_empty() && depth < limits::DEPTH {
            let mut member = Cursor::new(body.take_until(";"));
            let qualifiers = self.qualifiers(&mut member);
            fields.extend(self.variables(&mut member, &qualifiers, depth));
        }
        // Structures also nest by naming earlier ones, which `depth` does not count.
        for field in fields.iter_mut().filter(|field| field.base.depth() > limits::DEPTH) {
            field.base = Base::Opaque("nested too deeply".into());
        }
        let inner_depth = fields.iter().map(|field| field.base.depth()).max().unwrap_or(0);
        Struct { name: names::truncated(name).into(), fields, inner_depth }
    }

    /// Takes any array dimensions, such as `[2][N + 1]`.
    pub fn lengths(&self, cursor: &mut Cursor) -> Vec<Length> {
        let mut lengths = Vec::new();
        while cursor.eat("[") {
            lengths.push(match cursor.take_until("]") {
                [] => Length::Open,
                expression => self.evaluate_unsigned(expression).map_or(Length::Unknown, Length::Fixed),
            });
        }
        if lengths.len() > limits::DIMENSIONS { vec![Length::Unknown] } else { lengths }
    }

    fn evaluate(&self, tokens: &[Token]) -> Option<i64> {
        evaluate(tokens, &|name| self.constants.get(name).copied())
    }

    fn evaluate_unsigned(&self, tokens: &[Token]) -> Option<u32> {
        self.evaluate(tokens)?.try_into().ok()
    }
}
