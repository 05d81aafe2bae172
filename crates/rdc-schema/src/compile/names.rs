//! One API's namespace: its types, constants and shared field lists.

use std::collections::HashMap;

use super::{
    Place, Result,
    syntax::{self, Action, Body, Declaration, Source, Statement},
};
use crate::{Enum, Number, Type};

pub struct Names<'a> {
    declarations: HashMap<&'a str, &'a Declaration>,
    types: HashMap<&'a str, Type>,
    /// For each constant, the enums that have it, with its value there.
    constants: HashMap<&'a str, Vec<(usize, i64)>>,
    pub records: Vec<&'a Declaration>,
    pub enums: Vec<Enum>,
    pub handles: Vec<String>,
}

fn built_in(name: &str) -> Option<Type> {
    let width = || Some(name[1..].parse::<u8>().ok().filter(|bits| [8, 16, 32, 64].contains(bits))? / 8);
    Some(match name {
        "bool" => Type::Bool,
        "char" => Type::Char,
        "address" => Type::Address,
        "string" => Type::String,
        "bytes" => Type::Bytes,
        "f32" | "f64" => Type::Number(Number::Float(width()?)),
        _ if name.starts_with('u') => Type::Number(Number::Unsigned(width()?)),
        _ if name.starts_with('i') => Type::Number(Number::Signed(width()?)),
        _ => return None,
    })
}

impl<'a> Names<'a> {
    pub fn new(source: &'a Source) -> Result<Self> {
        let mut names = Self {
            declarations: HashMap::new(),
            types: HashMap::new(),
            constants: HashMap::new(),
            records: Vec::new(),
            enums: Vec::new(),
            handles: Vec::new(),
        };
        source.declarations.iter().try_for_each(|declaration| names.declare(declaration))?;
        Ok(names)
    }

    fn declare(&mut self, declaration: &'a Declaration) -> Result<()> {
        let Declaration { place, ident, shown, body } = declaration;
        if let Some(earlier) = self.declarations.insert(ident, declaration) {
            return Err(place.error(format!("`{ident}` is also declared in {}", earlier.place.file)));
        }
        let ty = match body {
            Body::Record { .. } => {
                self.records.push(declaration);
                Type::Record(self.records.len() - 1)
            }
            Body::Handle => {
                self.handles.push(shown.clone());
                Type::Handle(self.handles.len() - 1)
            }
            Body::Enum { is_flags, number, constants } => {
                let Some(Type::Number(number @ (Number::Unsigned(_) | Number::Signed(_)))) = built_in(number) else {
                    return Err(place.error(format!("`{number}` is no integer type")));
                };
                let index = self.enums.len();
                for (name, value) in constants {
                    self.constants.entry(name).or_default().push((index, number.widen(*value).cast_signed()));
                }
                let mut constants: Vec<_> =
                    constants.iter().map(|(name, value)| (number.widen(*value), name.clone())).collect();
                constants.sort_by_key(|constant| constant.0);
                self.enums.push(Enum {
                    ident: ident.clone(),
                    name: shown.clone(),
                    number,
                    is_flags: *is_flags,
                    constants,
                });
                Type::Enum(index)
            }
            Body::Alias(_) | Body::Fields(_) => return Ok(()),
        };
        self.types.insert(ident, ty);
        Ok(())
    }

    pub fn alias(&self, name: &str) -> Option<&'a syntax::Type> {
        match &self.declarations.get(name)?.body {
            Body::Alias(ty) => Some(ty),
            _ => None,
        }
    }

    pub fn ty(&self, name: &str) -> Option<Type> {
        self.types.get(name).cloned().or_else(|| built_in(name))
    }

    pub fn fields(&self, name: &str, place: &Place) -> Result<&'a [Statement]> {
        match self.declarations.get(name).map(|declaration| &declaration.body) {
            Some(Body::Fields(statements)) => Ok(statements),
            _ => Err(place.error(format!("there are no `fields {name}`"))),
        }
    }

    /// What a field holds, as a path in an expression sees it: through aliases and `?`.
    pub fn held(&self, ty: &syntax::Type) -> Option<Type> {
        match ty {
            syntax::Type::Named(name) => self.alias(name).map_or_else(|| self.ty(name), |ty| self.held(ty)),
            syntax::Type::Nullable(inner) | syntax::Type::Computed(inner, _) => self.held(inner),
            syntax::Type::Raw(_) | syntax::Type::Array(..) => None,
        }
    }

    /// The first field called `member`, in any branch of a record.
    pub fn member(&self, record: usize, member: &str) -> Option<&'a syntax::Field> {
        let Body::Record { statements, .. } = &self.records[record].body else { return None };
        self.search(statements, member)
    }

    fn search(&self, statements: &'a [Statement], member: &str) -> Option<&'a syntax::Field> {
        let within = |statements| self.search(statements, member);
        statements.iter().find_map(|statement| match &statement.action {
            Action::Field(field) => (field.member == member).then_some(field),
            Action::If(_, then, otherwise) => within(then).or_else(|| within(otherwise)),
            Action::Switch { cases, otherwise, .. } => {
                cases.iter().find_map(|case| within(&case.1)).or_else(|| within(otherwise))
            }
            Action::Repeat(_, body) | Action::Group { body, .. } => within(body),
            Action::Use(name) => within(self.fields(name, &statement.place).ok()?),
            Action::Unknown(_) => None,
        })
    }

    /// A constant's enum and value. A name that several enums have is taken from `preferred`.
    pub fn constant(&self, path: &[String], preferred: Option<usize>, place: &Place) -> Result<(usize, i64)> {
        let unknown = || place.error(format!("`{}` is no earlier field and no constant", path.join(".")));
        let candidates = path.last().and_then(|name| self.constants.get(name.as_str())).ok_or_else(unknown)?;
        let in_enum = |index| candidates.iter().copied().find(|candidate| Some(candidate.0) == index);
        match path {
            [owner, _] => in_enum(self.enums.iter().position(|found| found.ident == *owner)).ok_or_else(unknown),
            [_] if candidates.iter().all(|candidate| candidate.1 == candidates[0].1) => Ok(candidates[0]),
            [name] => in_enum(preferred).ok_or_else(|| place.error(format!("write `Enum.{name}`: several have it"))),
            _ => Err(unknown()),
        }
    }
}
