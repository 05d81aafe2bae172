//! Parses declarations, and the heads of functions.

use super::{Declaration, Declarator, Definition, Global, Parameter, Parser, Tokens, TypeName};
use crate::{
    glsl::{lexer::is_name, qualifiers::Qualifiers},
    ir::Result,
};

impl<'a> Parser<'a> {
    /// Takes a statement outside all functions. `None` if it changes nothing.
    pub fn global(&mut self) -> Result<Option<Global<'a>>> {
        if self.skip_inert() {
            return Ok(None);
        }
        let start = self.cursor.rest();
        let is_subroutine = self.unevaluated_qualifiers().subroutine_types.is_some();
        let qualifiers = self.taken_since(start);
        if self.cursor.eat(";") {
            return Ok(Some(Global::Defaults(qualifiers)));
        }
        let is_block = self.cursor.peek() != "struct" && self.cursor.peek_second() == "{";
        let of = if is_block { self.structure()? } else { self.type_name()? };
        if self.cursor.peek_second() == "(" {
            return self.function(qualifiers, is_subroutine, of);
        }
        let declaration = Declaration { qualifiers, of, declarators: self.declarators()? };
        self.expect(";")?;
        Ok(Some(if is_block { Global::Block(declaration) } else { Global::Variables(declaration) }))
    }

    /// Takes an empty statement, or one that only asks for precision or invariance. It returns whether there was one.
    pub(super) fn skip_inert(&mut self) -> bool {
        let is_inert = match self.cursor.peek() {
            ";" => true,
            "precision" => is_name(self.cursor.peek_second()),
            "invariant" | "precise" => self.cursor.rest().get(2).is_some_and(|third| third == ";" || third == ","),
            _ => false,
        };
        if is_inert {
            self.cursor.take_until(";");
        }
        is_inert
    }

    /// No expression begins with two names, so those begin a declaration.
    pub(super) fn is_at_declaration(&self) -> bool {
        self.cursor.peek() == "struct" || (is_name(self.cursor.peek()) && is_name(self.after_brackets()))
    }

    /// It leaves the semicolon.
    pub(super) fn declaration(&mut self) -> Result<Declaration<'a>> {
        let start = self.cursor.rest();
        self.unevaluated_qualifiers();
        Ok(Declaration { qualifiers: self.taken_since(start), of: self.type_name()?, declarators: self.declarators()? })
    }

    fn unevaluated_qualifiers(&mut self) -> Qualifiers {
        Qualifiers::parse(&mut self.cursor, &mut |_| None)
    }

    fn type_name(&mut self) -> Result<TypeName<'a>> {
        if self.cursor.eat("struct") {
            return self.nested(Self::structure);
        }
        Ok(TypeName { name: self.name()?, members: None, lengths: self.brackets()? })
    }

    /// The name, if any, and the members of a structure or a block.
    fn structure(&mut self) -> Result<TypeName<'a>> {
        let name = if self.cursor.peek() == "{" { "" } else { self.name()? };
        self.expect("{")?;
        let mut members = Vec::new();
        while !self.cursor.eat("}") {
            if !self.skip_inert() {
                members.push(self.declaration()?);
                self.expect(";")?;
            }
        }
        Ok(TypeName { name, members: Some(members), lengths: self.brackets()? })
    }

    fn declarators(&mut self) -> Result<Vec<Declarator<'a>>> {
        let mut declarators = Vec::new();
        while is_name(self.cursor.peek()) {
            declarators.push(self.declarator()?);
            if !self.cursor.eat(",") {
                break;
            }
        }
        Ok(declarators)
    }

    fn declarator(&mut self) -> Result<Declarator<'a>> {
        let name = self.name()?;
        let lengths = self.brackets()?;
        let initialiser = if self.cursor.eat("=") { Some(self.assignment()?) } else { None };
        Ok(Declarator { name, lengths, initialiser })
    }

    fn function(
        &mut self,
        qualifiers: Tokens<'a>,
        is_subroutine: bool,
        result: TypeName<'a>,
    ) -> Result<Option<Global<'a>>> {
        let name = self.name()?;
        self.expect("(")?;
        self.cursor.eat("void");
        let mut parameters = Vec::new();
        while !self.cursor.eat(")") {
            parameters.push(self.parameter()?);
            self.cursor.eat(",");
        }
        if self.cursor.eat(";") {
            return Ok(is_subroutine.then_some(Global::SubroutineType(name)));
        }
        self.expect("{")?;
        let start = self.position();
        let body = start..start + self.cursor.take_before(&["}"]).len();
        self.expect("}")?;
        Ok(Some(Global::Function(Definition { qualifiers, is_subroutine, result, name, parameters, body })))
    }

    fn parameter(&mut self) -> Result<Parameter<'a>> {
        let storage = self.unevaluated_qualifiers().storage;
        let of = self.type_name()?;
        let declarator = if is_name(self.cursor.peek()) { self.declarator()? } else { Declarator::default() };
        Ok(Parameter { storage, of, declarator })
    }
}
