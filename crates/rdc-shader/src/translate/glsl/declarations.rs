//! Types and qualifiers as declarations state them, and local variables.

use super::{
    compiler::Compiler,
    invalid,
    places::Place,
    scopes::Symbol,
    syntax::{Brackets, Declaration, Declarator, Parser, Tokens, TypeName},
    types::{Datum, Member, Type},
    vulkan,
};
use crate::{
    Numeric,
    glsl::{
        cursor::Cursor,
        opaque,
        qualifiers::{Qualifiers, Storage},
    },
    ir::Result,
};

impl<'a> Compiler<'a> {
    pub fn qualifiers(&mut self, tokens: Tokens<'a>) -> Result<Qualifiers> {
        self.spend(tokens.len())?;
        let mut fault = None;
        let qualifiers = Qualifiers::parse(&mut Cursor::new(tokens), &mut |value| {
            let expression = Parser::of_tokens(&self.sources[self.line.file], value).expression();
            let value = expression.and_then(|expression| self.count(&expression));
            value.map_err(|error| fault = Some(error)).ok()
        });
        fault.map_or(Ok(qualifiers), Err)
    }

    /// A structure that is in scope, or one of the language's own types.
    pub fn named_type(&self, name: &str) -> Option<Type> {
        match self.scopes.find(name) {
            Some(Symbol::Type(of)) => Some(of.clone()),
            _ if name == "void" => Some(Type::Void),
            _ => Numeric::named(name).map(Type::Numeric).or_else(|| {
                let is_opaque = name == "atomic_uint" || opaque::texture_type(name).is_some();
                let is_opaque = is_opaque || (self.vulkan.is_some() && vulkan::is_opaque(name));
                is_opaque.then(|| Type::Opaque(name.into()))
            }),
        }
    }

    /// It declares a structure that is defined there.
    pub fn resolve(&mut self, name: &TypeName<'a>) -> Result<Type> {
        let base = match &name.members {
            Some(members) => {
                let structure = self.nested(|compiler| compiler.structure(name.name, members))?;
                self.scopes.declare(name.name, Symbol::Type(structure.clone()));
                structure
            }
            None => self.named_type(name.name).map_or_else(|| invalid(format!("`{}` is no type", name.name)), Ok)?,
        };
        self.with_lengths(base, &name.lengths)
    }

    pub fn structure(&mut self, name: &str, declarations: &[Declaration<'a>]) -> Result<Type> {
        let mut members = Vec::new();
        for declaration in declarations {
            let qualifiers = self.qualifiers(declaration.qualifiers)?;
            let base = self.resolve(&declaration.of)?;
            for declarator in &declaration.declarators {
                self.spend(1 + declaration.qualifiers.len())?;
                let of = self.declared_type(&base, declarator)?;
                members.push(Member { name: declarator.name.into(), of, qualifiers: qualifiers.clone() });
            }
        }
        if members.is_empty() {
            return invalid(format!("`{name}` has no members"));
        }
        Type::structure(name, members)
    }

    pub fn with_lengths(&mut self, mut of: Type, lengths: &Brackets<'a>) -> Result<Type> {
        for length in lengths.iter().rev() {
            let length = length.as_ref().map(|length| self.count(length)).transpose()?;
            if length.is_some_and(|length| length.cast_signed() < 1) || of == Type::Void {
                return invalid("an array has no elements");
            }
            of = of.array(length)?;
        }
        Ok(of)
    }

    pub fn declared_type(&mut self, base: &Type, declarator: &Declarator<'a>) -> Result<Type> {
        if *base == Type::Void {
            return invalid(format!("`{}` cannot be `void`", declarator.name));
        }
        self.with_lengths(base.clone(), &declarator.lengths)
    }

    /// Gives an array that is declared with no length room for each index that the sources write as a number.
    pub fn with_implied_length(&mut self, name: &str, of: Type) -> Result<Type> {
        let Type::Array(element, None) = &of else { return Ok(of) };
        let mut length = 1;
        for source in self.sources {
            self.spend(source.tokens.len() / 8)?;
            let uses = source.tokens.windows(3).filter(|tokens| tokens[1] == "[" && tokens[0] == name);
            let indices = uses.filter_map(|tokens| tokens[2].parse::<u16>().ok());
            length = indices.fold(length, |length, index| length.max(u32::from(index) + 1));
        }
        Ok(Type::Array(element.clone(), Some(length)))
    }

    /// `may_be_skipped` says that code in the declaration's scope can run without it, as in a later `case`.
    pub fn declare_locals(&mut self, declaration: &Declaration<'a>, may_be_skipped: bool) -> Result<()> {
        let is_const = self.qualifiers(declaration.qualifiers)?.storage == Storage::Const;
        let base = self.resolve(&declaration.of)?;
        for declarator in &declaration.declarators {
            let name = declarator.name;
            let of = self.declared_type(&base, declarator)?;
            let place = match &declarator.initialiser {
                Some(initialiser) => {
                    let datum = self.initial_value(initialiser, &of)?;
                    let can_change = !is_const && (may_be_skipped || self.frame.can_change(name));
                    self.initialised(name, datum, can_change)?
                }
                None => self.with_implied_length(name, of).and_then(|of| self.local(name, of))?,
            };
            self.scopes.declare(name, Symbol::Variable(place));
        }
        Ok(())
    }

    /// A variable that starts as `datum`. One that cannot change needs no storage, and so constants fold through it.
    pub fn initialised(&mut self, name: &str, datum: Datum, can_change: bool) -> Result<Place> {
        let is_array = matches!(datum.of, Type::Array(..)) && !datum.of.has_opaque();
        let is_table = is_array && datum.words().all(|word| self.builder.known(word).is_some());
        if !is_table {
            self.announce(name, &datum)?;
        }
        // Other arrays are stored, as they are likely to be indexed in a loop.
        if !can_change && (is_table || !is_array) {
            return Ok(Place::holding(datum));
        }
        let place = self.local(name, datum.of.clone())?;
        self.write(&place, &datum)?;
        Ok(place)
    }
}
