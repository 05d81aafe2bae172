//! GLSL's types and variables as they are declared, with the structures and constants that later declarations name.

use std::{collections::BTreeMap, rc::Rc};

use super::{
    cursor::Cursor,
    expression::{evaluate, initialise},
    lexer::{Token, is_name},
    qualifiers::{Qualifiers, Storage},
    value::{Primitive, Value},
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

impl Struct {
    pub fn new(name: &str, fields: Vec<Field>) -> Self {
        let inner_depth = fields.iter().map(|field| field.base.depth()).max().unwrap_or(0);
        Self { name: names::truncated(name).into(), fields, inner_depth }
    }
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
    /// Whether its `offset` or `align` has a value that we cannot work out.
    pub is_place_unknown: bool,
    pub is_read_only: bool,
}

impl Field {
    pub fn new(name: &str, base: Base, lengths: Vec<Length>, qualifiers: &Qualifiers) -> Self {
        Self {
            name: names::truncated(name).into(),
            base,
            lengths,
            is_row_major: qualifiers.layout.is_row_major,
            offset: qualifiers.offset,
            align: qualifiers.align,
            is_place_unknown: qualifiers.is_place_unknown,
            is_read_only: qualifiers.is_read_only,
        }
    }

    /// GLSL reserves the prefix.
    pub fn is_built_in(&self) -> bool {
        self.name.starts_with("gl_")
    }

    /// What `length()` gives.
    fn length(&self) -> Option<u32> {
        match (self.lengths.first(), &self.base) {
            (Some(Length::Fixed(length)), _) => Some(*length),
            (None, Base::Numeric(numeric)) => Some(numeric.columns.into()),
            _ => None,
        }
    }

    /// Empty brackets take their lengths from the variable's initial value.
    fn take_lengths_from(&mut self, value: &Value) {
        let first = Value::scalar(Primitive::Int, 0.0);
        let mut array = value.clone();
        for length in &mut self.lengths {
            if let Length::Open = length {
                *length = array.length().map_or(Length::Unknown, Length::Fixed);
            }
            array = array.element(&first).unwrap_or_default();
        }
    }
}

/// The type that a declaration begins with, such as `float[2]`.
struct DeclaredType {
    base: Base,
    lengths: Vec<Length>,
}

/// The structures and variables that have been declared so far.
#[derive(Default)]
pub struct Scope {
    structs: BTreeMap<String, Rc<Struct>>,
    /// Of one that is not constant, only the length is known.
    variables: BTreeMap<String, Value>,
    fields_read: usize,
}

impl Scope {
    pub fn is_over_limit(&self) -> bool {
        self.fields_read >= limits::DECLARATIONS
    }

    pub fn qualifiers(&self, cursor: &mut Cursor) -> Qualifiers {
        Qualifiers::parse(cursor, &mut |tokens| self.evaluate_unsigned(tokens))
    }

    pub fn variable(&self, name: &str) -> Option<&Value> {
        self.variables.get(name)
    }

    /// A structure that has been declared, or a scalar, vector or matrix.
    pub fn named_type(&self, name: &str) -> Option<Base> {
        self.structs.get(name).cloned().map(Base::Struct).or_else(|| Numeric::named(name).map(Base::Numeric))
    }

    /// Takes a type and the global variables that are declared with it, as in `float[2] a[3], b`.
    pub fn globals(&mut self, cursor: &mut Cursor, qualifiers: &Qualifiers) -> Vec<Field> {
        let of = self.declared_type(cursor, 0);
        let mut fields = Vec::new();
        while let Some(mut field) = self.field(cursor, &of, qualifiers) {
            let mut value = Value::Unknown;
            if let [_equals, initialiser @ ..] = cursor.take_until(",") {
                value = initialise(initialiser, &field.base, field.lengths.len(), self);
                field.take_lengths_from(&value);
            }
            if qualifiers.storage != Storage::Const || value.length().is_none() {
                value = field.length().map_or(Value::Unknown, Value::of_length);
            }
            self.variables.insert(field.name.clone(), value);
            fields.push(field);
        }
        fields
    }

    fn declared_type(&mut self, cursor: &mut Cursor, depth: usize) -> DeclaredType {
        DeclaredType { base: self.base(cursor, depth), lengths: self.lengths(cursor) }
    }

    /// Takes a name and its own array dimensions.
    fn field(&mut self, cursor: &mut Cursor, of: &DeclaredType, qualifiers: &Qualifiers) -> Option<Field> {
        if !is_name(cursor.peek()) || self.is_over_limit() {
            return None;
        }
        self.fields_read += 1;
        let name = cursor.take();
        let mut lengths = self.lengths(cursor);
        lengths.extend(&of.lengths);
        Some(Field::new(name, of.base.clone(), lengths, qualifiers))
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
        self.named_type(name).unwrap_or_else(|| Base::Opaque(names::truncated(name).into()))
    }

    /// Takes the members between the braces of a structure or a block.
    pub fn structure(&mut self, name: &str, cursor: &mut Cursor, depth: usize) -> Struct {
        let mut body = Cursor::new(if cursor.eat("{") { cursor.take_until("}") } else { &[] });
        let mut fields = Vec::new();
        while !body.is_empty() && depth < limits::DEPTH {
            let mut member = Cursor::new(body.take_until(";"));
            let qualifiers = self.qualifiers(&mut member);
            let of = self.declared_type(&mut member, depth);
            while let Some(field) = self.field(&mut member, &of, &qualifiers) {
                fields.push(field);
                member.take_until(",");
            }
        }
        // Structures also nest by naming earlier ones, which `depth` does not count.
        for field in fields.iter_mut().filter(|field| field.base.depth() > limits::DEPTH) {
            field.base = Base::Opaque("nested too deeply".into());
        }
        Struct::new(name, fields)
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

    fn evaluate_unsigned(&self, tokens: &[Token]) -> Option<u32> {
        evaluate(tokens, self).unsigned()
    }
}
