//! The declarations of structures and of their members.

use std::ops::Range;

use rdc_shader::placement::REGISTER_BYTES;

use super::{
    DEPTH, Fault,
    parser::Parser,
    qualifiers::Qualifiers,
    types::{Base, Member, Type},
};

const TOO_DEEP: &str = "structures and arrays can be nested 16 deep";

impl Member {
    pub fn new(name: &str, span: Range<usize>, of: Type) -> Self {
        Self { name: name.into(), span, of, is_row_major: None, offset: None, align: None, strides: Vec::new() }
    }
}

impl<'a> Parser<'a> {
    /// Takes members between braces. `depth` counts the braces that are then open.
    pub fn body(&mut self, depth: usize) -> Result<Vec<Member>, Fault> {
        if depth > DEPTH {
            return Err(self.cursor.fault_here(TOO_DEEP));
        }
        let start = self.cursor.at;
        self.cursor.expect("{")?;
        let mut members = Vec::new();
        while !self.cursor.eat("}") {
            if self.cursor.peek().is_empty() {
                return Err(self.cursor.fault(start..start + 1, "this `{` is never closed"));
            } else if self.cursor.eat("#") {
                self.directive()?;
            } else if !self.cursor.eat(";") {
                let qualifiers = Qualifiers::take(&mut self.cursor)?;
                members.extend(self.members(qualifiers, depth)?);
            }
        }
        Ok(members)
    }

    /// Takes the rest of a statement such as `float[2] a[3], b;`. Constants and types are no members.
    pub fn members(&mut self, qualifiers: Qualifiers, depth: usize) -> Result<Vec<Member>, Fault> {
        let start = self.cursor.at;
        let is_definition = self.cursor.peek() == "struct";
        let of = self.declared_type(depth)?;
        let mut members = Vec::new();
        let mut has_more = !(is_definition && self.is_at_statement_end());
        while has_more {
            members.extend(self.declarator(&of, qualifiers, start, depth)?);
            has_more = self.cursor.eat(",");
        }
        self.end_statement()?;
        Ok(members)
    }

    /// Takes one name with all that follows it. `start` is the first token of its type.
    fn declarator(&mut self, of: &Type, with: Qualifiers, start: usize, depth: usize) -> Result<Option<Member>, Fault> {
        let label = if depth == 0 { self.take_label(of) } else { None };
        let name = match label {
            Some(label) => label,
            None if self.is_at_statement_end() || self.cursor.peek() == "@" => "",
            None => self.cursor.name()?,
        };
        let of = of.clone().in_arrays(self.lengths()?);
        if of.depth > DEPTH {
            return Err(self.cursor.fault(start..self.cursor.at, TOO_DEEP));
        }
        let mut offset = self.take_annotations()?.or(with.offset);
        if self.cursor.eat("@") {
            offset = Some(self.cursor.number()?);
        }
        let strides = self.take_strides(&of)?;
        let span = self.cursor.span(start..self.cursor.at);
        let value = self.cursor.eat("=").then(|| self.cursor.take_before(&[",", "}"]));
        match value {
            _ if with.is_typedef => _ = self.types.insert(name, of),
            Some(value) if with.is_const => self.cursor.define_constant(name, value),
            _ if with.is_static => {}
            // HLSL allows a structure with no members, and gives it no room.
            _ if of.is_empty() => {}
            _ => {
                let Qualifiers { is_row_major, align, .. } = with;
                return Ok(Some(Member { is_row_major, offset, align, strides, ..Member::new(name, span, of) }));
            }
        }
        Ok(None)
    }

    /// A loose scalar or vector can have any text for its name, such as `frame time` or the path `lights[0].colour`.
    /// Brackets are an array's unless they hold 0, lead to a member, or go on from such a path.
    fn take_label(&mut self, of: &Type) -> Option<&'a str> {
        let tokens = self.cursor.before(&["@", ",", ":", "=", "{", "}"]);
        let label = self.cursor.source(tokens.clone());
        let stem = self.cursor.peek();
        let is_path = label.contains("[0]") || label.contains("].") || self.paths.contains(stem);
        // A type in the text is the sign of a missing semicolon.
        let is_type = |index: usize| self.cursor.token(index - 1) != "." && self.is_type(self.cursor.token(index));
        let is_label = matches!(of.base, Base::Numeric(_))
            && !of.is_matrix()
            && matches!(self.cursor.token(tokens.end), "@" | ";" | "")
            && (is_path || !label.contains('['))
            && !label.contains('\n')
            && !tokens.clone().skip(1).any(is_type);
        if !is_label {
            return None;
        }
        if label.contains('[') {
            self.paths.insert(stem);
        }
        self.cursor.at = tokens.end;
        Some(label)
    }

    fn is_type(&self, name: &str) -> bool {
        self.types.contains_key(name) || Base::named(name).is_some()
    }

    /// Takes the name or the definition of a type, with any dimensions.
    pub fn declared_type(&mut self, depth: usize) -> Result<Type, Fault> {
        let start = self.cursor.at;
        let of = match self.cursor.name().map_err(|_| self.cursor.unexpected("a type"))? {
            "struct" => self.structure(depth)?,
            "unsigned" if self.cursor.eat("int") => self.named_type("uint", start)?,
            template @ ("vector" | "matrix") => {
                let name = self.take_template(template == "matrix")?;
                self.named_type(&name, start)?
            }
            name => self.named_type(name, start)?,
        };
        Ok(of.in_arrays(self.lengths()?))
    }

    fn named_type(&self, name: &str, start: usize) -> Result<Type, Fault> {
        self.types.get(name).cloned().or_else(|| Base::named(name).map(Type::plain)).ok_or_else(|| {
            let advice = "Use one such as `vec3`, `float4x4`, `uint16_t` or `R8G8B8A8_UNORM`, or declare it first";
            self.cursor.fault(start..self.cursor.at, format!("`{name}` is not understood as a type. {advice}"))
        })
    }

    /// Takes what follows HLSL's `vector` or `matrix`, and gives the type's plain name.
    fn take_template(&mut self, is_matrix: bool) -> Result<String, Fault> {
        if !self.cursor.eat("<") {
            return Ok(if is_matrix { "float4x4" } else { "float4" }.into());
        }
        let scalar = self.cursor.name()?;
        let mut sizes = Vec::new();
        while self.cursor.eat(",") {
            sizes.push(self.cursor.number()?.to_string());
        }
        self.cursor.expect(">")?;
        Ok(format!("{scalar}{}", sizes.join("x")))
    }

    /// Takes what follows `struct`.
    fn structure(&mut self, depth: usize) -> Result<Type, Fault> {
        let name = self.cursor.name().ok();
        let structure = Type::structure(self.body(depth + 1)?);
        self.types.extend(name.map(|name| (name, structure.clone())));
        self.last_struct = Some(structure.clone());
        Ok(structure)
    }

    /// Takes any array dimensions, such as `[2][N + 1]`.
    pub fn lengths(&mut self) -> Result<Vec<Option<u32>>, Fault> {
        let mut lengths = Vec::new();
        while self.cursor.eat("[") {
            let start = self.cursor.at;
            let length = if self.cursor.peek() == "]" { None } else { Some(self.cursor.expression(&["]"])?) };
            if length == Some(0) {
                return Err(self.cursor.fault(start..self.cursor.at, "an array cannot have the length 0"));
            }
            self.cursor.expect("]")?;
            lengths.push(length);
        }
        Ok(lengths)
    }

    /// Takes HLSL's semantics, registers and `packoffset`, and gives the offset that the last states.
    pub fn take_annotations(&mut self) -> Result<Option<u32>, Fault> {
        let mut offset = None;
        while self.cursor.eat(":") {
            let name = self.cursor.name().map_err(|_| self.cursor.fault_here("bit fields are not understood"))?;
            if self.cursor.eat("(") {
                let tokens = self.cursor.take_before(&[")"]);
                if name == "packoffset" {
                    let wrong = || self.cursor.fault(tokens.clone(), "a `packoffset` is written as `c2` or `c2.y`");
                    offset = Some(register_offset(self.cursor.source(tokens.clone())).ok_or_else(wrong)?);
                }
                self.cursor.expect(")")?;
            }
        }
        Ok(offset)
    }

    fn take_strides(&mut self, of: &Type) -> Result<Vec<u32>, Fault> {
        let start = self.cursor.at;
        let mut strides = Vec::new();
        let mut has_more = self.cursor.eat("stride");
        while has_more {
            strides.push(self.cursor.number()?);
            has_more = self.cursor.peek().starts_with(|first: char| first.is_ascii_digit());
        }
        if strides.len() > of.lengths.len() + usize::from(of.is_matrix()) {
            let message = "a member has a stride only for each dimension and for a matrix. A record's follows a `;`";
            return Err(self.cursor.fault(start..self.cursor.at, message));
        }
        Ok(strides)
    }

    fn is_at_statement_end(&self) -> bool {
        matches!(self.cursor.peek(), ";" | "}" | "")
    }

    /// The last statement needs no semicolon.
    pub fn end_statement(&mut self) -> Result<(), Fault> {
        if matches!(self.cursor.peek(), "}" | "") { Ok(()) } else { self.cursor.expect(";") }
    }
}

/// The offset of `c2.y`.
fn register_offset(text: &str) -> Option<u32> {
    let (register, component) = text.split_once('.').unwrap_or((text, "x"));
    let register: u32 = register.trim().strip_prefix('c')?.parse().ok()?;
    let component = ["x", "y", "z", "w", "r", "g", "b", "a"].iter().position(|&name| name == component.trim())? % 4;
    register.checked_mul(REGISTER_BYTES as u32)?.checked_add(4 * component as u32)
}
