//! The pieces of a GLSL declaration: qualifiers, types and declarators.

use std::{collections::BTreeMap, rc::Rc};

use super::{
    layout::{Base, Field, Length, Struct},
    tokens::{Token, evaluate, is_name, length_until, split_commas},
};
use crate::shader::{Numeric, Packing, limits, types::short};

const STORAGE: [&str; 8] = ["const", "in", "out", "attribute", "varying", "uniform", "buffer", "shared"];
const OTHER_QUALIFIERS: &str = "highp mediump lowp flat smooth noperspective centroid sample patch invariant precise \
    coherent volatile restrict readonly writeonly perprimitiveEXT";

#[derive(Clone, Default)]
pub struct Qualifiers {
    pub storage: &'static str,
    pub packing: Option<Packing>,
    pub is_row_major: Option<bool>,
    /// Such as `binding` and `location`.
    pub numbers: BTreeMap<String, u32>,
}

impl Qualifiers {
    pub fn number(&self, name: &str) -> Option<u32> {
        self.numbers.get(name).copied()
    }
}

/// What is left of a statement.
pub struct Cursor<'t, 'a>(pub &'t [Token<'a>]);

impl<'t, 'a> Cursor<'t, 'a> {
    pub fn peek(&self, ahead: usize) -> &'t str {
        self.0.get(ahead).map_or("", |token| token)
    }

    pub fn take(&mut self) -> &'t str {
        let token = self.peek(0);
        self.0 = self.0.get(1..).unwrap_or_default();
        token
    }

    pub fn eat(&mut self, token: &str) -> bool {
        self.peek(0) == token && !self.take().is_empty()
    }

    /// Takes the tokens before `end`, and `end` too.
    pub fn until(&mut self, end: &str) -> &'t [Token<'a>] {
        let taken;
        (taken, self.0) = self.0.split_at(length_until(self.0, &[end]));
        self.take();
        taken
    }
}

/// The structures and integer constants so far.
#[derive(Default)]
pub struct Scope {
    structs: BTreeMap<String, Rc<Struct>>,
    constants: BTreeMap<String, i64>,
    pub fields_read: usize,
}

impl Scope {
    fn evaluate(&self, tokens: &[Token]) -> Option<i64> {
        evaluate(tokens, &|name| self.constants.get(name).copied())
    }

    pub fn qualifiers(&self, cursor: &mut Cursor) -> Qualifiers {
        let mut found = Qualifiers::default();
        loop {
            let word = cursor.peek(0);
            if let Some(storage) = STORAGE.into_iter().find(|&storage| storage == word) {
                found.storage = storage;
            } else if word != "layout" && !OTHER_QUALIFIERS.split(' ').any(|known| known == word) {
                return found;
            }
            if cursor.take() == "layout" && cursor.eat("(") {
                split_commas(cursor.until(")")).into_iter().for_each(|item| self.layout_item(item, &mut found));
            }
        }
    }

    fn layout_item(&self, item: &[Token], found: &mut Qualifiers) {
        let Some(name) = item.first() else { return };
        match &**name {
            "std140" => found.packing = Some(Packing::Std140),
            "std430" => found.packing = Some(Packing::Std430),
            "shared" | "packed" => found.packing = Some(Packing::Assumed),
            "row_major" => found.is_row_major = Some(true),
            "column_major" => found.is_row_major = Some(false),
            _ => {
                let value = item.get(2..).and_then(|value| u32::try_from(self.evaluate(value)?).ok());
                found.numbers.extend(value.map(|value| (name.to_string(), value)));
            }
        }
    }

    /// A type and the variables that are declared with it.
    pub fn variables(&mut self, cursor: &mut Cursor, qualifiers: &Qualifiers, depth: usize) -> Vec<Field> {
        let base = match cursor.take() {
            "struct" => {
                let name = if cursor.peek(0) == "{" { "struct" } else { cursor.take() };
                let structure = Rc::new(self.structure(name, cursor, depth + 1));
                self.structs.insert(name.into(), structure.clone());
                Base::Struct(structure)
            }
            name => match self.structs.get(name) {
                Some(structure) => Base::Struct(structure.clone()),
                None => Numeric::named(name).map_or_else(|| Base::Opaque(short(name).into()), Base::Numeric),
            },
        };
        let inner = self.lengths(cursor);
        let mut fields = Vec::new();
        while is_name(cursor.peek(0)) && self.fields_read < limits::DECLARATIONS {
            self.fields_read += 1;
            let (name, mut lengths) = (cursor.take(), self.lengths(cursor));
            lengths.extend(&inner);
            let value = cursor.until(",").get(1..).filter(|_| qualifiers.storage == "const");
            self.constants.extend(value.and_then(|value| self.evaluate(value)).map(|value| (name.into(), value)));
            fields.push(Field {
                name: short(name).into(),
                base: base.clone(),
                lengths,
                is_row_major: qualifiers.is_row_major,
                offset: qualifiers.number("offset"),
                align: qualifiers.number("align"),
            });
        }
        fields
    }

    /// The members between braces, of a structure or a block.
    pub fn structure(&mut self, name: &str, cursor: &mut Cursor, depth: usize) -> Struct {
        let mut body = Cursor(if cursor.eat("{") { cursor.until("}") } else { &[] });
        let mut fields = Vec::new();
        while !body.0.is_empty() && depth < limits::DEPTH {
            let mut member = Cursor(body.until(";"));
            let qualifiers = self.qualifiers(&mut member);
            fields.extend(self.variables(&mut member, &qualifiers, depth));
        }
        let depth_of = |field: &Field| if let Base::Struct(inner) = &field.base { inner.depth + 1 } else { 0 };
        for field in fields.iter_mut().filter(|field| depth_of(field) > limits::DEPTH) {
            field.base = Base::Opaque("nested too deeply".into());
        }
        Struct { name: short(name).into(), depth: fields.iter().map(depth_of).max().unwrap_or(0), fields }
    }

    pub fn lengths(&self, cursor: &mut Cursor) -> Vec<Length> {
        const MOST_DIMENSIONS: usize = 8;
        let mut lengths = Vec::new();
        while cursor.eat("[") {
            lengths.push(match cursor.until("]") {
                [] => Length::Open,
                length => self.evaluate(length).and_then(|n| n.try_into().ok()).map_or(Length::Unknown, Length::Fixed),
            });
        }
        if lengths.len() > MOST_DIMENSIONS { vec![Length::Unknown] } else { lengths }
    }
}
