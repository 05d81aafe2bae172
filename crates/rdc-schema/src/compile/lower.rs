//! Turns the syntax tree into a [`Schema`]: looks names up, splices shared fields, and gives a slot to each value that
//! an expression uses.

use std::collections::BTreeMap;

use super::{
    Place, Result, members,
    names::Names,
    syntax::{self, Action, Body, Source, Statement},
};
use crate::{ChunkDef, Expr, Field, Payload, Record, RecordKind, Schema, Step, Type, Variable};

/// For each record, the slot of every path into it that some expression uses.
type Slots = Vec<BTreeMap<Vec<String>, usize>>;

pub fn schema(source: &Source) -> Result<Schema> {
    let names = Names::new(source)?;
    let mut schema = Schema::default();
    let mut slots = vec![BTreeMap::new(); names.records.len()];

    for (index, declaration) in names.records.iter().enumerate() {
        let Body::Record { kind, structure_types, statements } = &declaration.body else { continue };
        let place = declaration.place.clone();
        let mut scope = Scope { names: &names, slots: &mut slots, record: index, earlier: Vec::new(), place };
        for structure_type in structure_types {
            let (owner, value) = scope.constant(structure_type, None)?;
            schema.structure_type = owner.or(schema.structure_type);
            schema.chain.push((value as u32, index));
        }
        let body = scope.steps(statements)?;
        let creates = scope.earlier.iter().any(|field| field.creates.is_some());
        let (ident, name) = (declaration.ident.clone(), declaration.shown.clone());
        let record = Record { ident, name, kind: *kind, slots: 0, creates, body };
        members::check(&record).map_err(|message| declaration.place.error(message))?;
        schema.records.push(record);
    }
    for (index, record) in schema.records.iter_mut().enumerate() {
        record.slots = slots[index].len();
        connect(&mut record.body, &slots, index);
    }
    schema.chain.sort_unstable();
    schema.chunks = chunks(source, &names, &schema.records)?;
    (schema.enums, schema.handles) = (names.enums, names.handles);
    Ok(schema)
}

fn chunks(source: &Source, names: &Names, records: &[Record]) -> Result<Vec<ChunkDef>> {
    let mut chunks = BTreeMap::new();
    for syntax::Chunk { place, id, name, payload } in &source.chunks {
        let payload = match payload {
            syntax::Payload::Unwritten => Payload::Unwritten,
            syntax::Payload::Opaque => Payload::Opaque,
            syntax::Payload::Layout(layout) => match names.ty(layout) {
                Some(Type::Record(index)) if records[index].kind == RecordKind::Layout => Payload::Layout(index),
                _ => return Err(place.error(format!("there is no `layout {layout}`"))),
            },
        };
        if chunks.insert(*id, ChunkDef { id: *id, name: name.clone(), payload }).is_some() {
            return Err(place.error(format!("chunk {id} is listed twice")));
        }
    }
    Ok(chunks.into_values().collect())
}

/// Tells each field which slots it fills. Any record can ask for a path into any other, so this comes last.
fn connect(steps: &mut [Step], slots: &Slots, record: usize) {
    for step in steps {
        match step {
            Step::Field(field) => {
                for (path, &slot) in slots[record].iter().filter(|(path, _)| path[0] == field.member) {
                    let held = if let Type::Nullable(inner) = &field.ty { inner } else { &field.ty };
                    match (&path[1..], held) {
                        ([], _) => field.slot = Some(slot),
                        (inner, Type::Record(child)) => {
                            field.lifts.extend(slots[*child].get(inner).map(|&from| (from, slot)));
                        }
                        _ => {}
                    }
                }
            }
            Step::If { then, otherwise, .. } => {
                connect(then, slots, record);
                connect(otherwise, slots, record);
            }
            Step::Repeat { body, .. } | Step::Group { body, .. } => connect(body, slots, record),
            Step::Unknown(_) => {}
        }
    }
}

/// One record, part of the way through.
struct Scope<'a, 'b> {
    names: &'b Names<'a>,
    slots: &'b mut Slots,
    record: usize,
    earlier: Vec<&'a syntax::Field>,
    place: Place,
}

impl<'a> Scope<'a, '_> {
    fn steps(&mut self, statements: &'a [Statement]) -> Result<Vec<Step>> {
        let mut steps = Vec::new();
        for Statement { place, action } in statements {
            self.place = place.clone();
            match action {
                Action::Field(field) => steps.push(Step::Field(self.field(field)?)),
                Action::If(condition, then, otherwise) => steps.push(Step::If {
                    condition: self.expr(condition)?,
                    then: self.steps(then)?,
                    otherwise: self.steps(otherwise)?,
                }),
                Action::Switch { subject, cases, otherwise } => steps.extend(self.switch(subject, cases, otherwise)?),
                Action::Repeat(count, body) => {
                    steps.push(Step::Repeat { count: self.expr(count)?, body: self.steps(body)? });
                }
                Action::Group { name, type_name, body } => {
                    steps.push(Step::Group {
                        name: name.clone(),
                        type_name: type_name.clone(),
                        body: self.steps(body)?,
                    });
                }
                Action::Use(name) => steps.extend(self.steps(self.names.fields(name, place)?)?),
                Action::Unknown(what) => steps.push(Step::Unknown(what.clone())),
            }
        }
        Ok(steps)
    }

    fn switch(
        &mut self,
        subject: &syntax::Expr,
        cases: &'a [(Vec<syntax::Expr>, Vec<Statement>)],
        otherwise: &'a [Statement],
    ) -> Result<Vec<Step>> {
        let Some(((values, body), later)) = cases.split_first() else { return self.steps(otherwise) };
        Ok(vec![Step::If {
            condition: self.one_of(subject, values)?,
            then: self.steps(body)?,
            otherwise: self.switch(subject, later, otherwise)?,
        }])
    }

    fn field(&mut self, field: &'a syntax::Field) -> Result<Field> {
        let ty = self.ty(&field.ty)?;
        self.earlier.push(field);
        Ok(Field {
            name: field.name.clone(),
            member: field.member.clone(),
            ty,
            hidden: field.hidden,
            key: field.key,
            creates: field.creates.clone(),
            slot: None,
            lifts: Vec::new(),
        })
    }

    fn ty(&mut self, ty: &syntax::Type) -> Result<Type> {
        Ok(match ty {
            syntax::Type::Named(name) => match self.names.alias(name) {
                Some(ty) => self.ty(ty)?,
                None => self.names.ty(name).ok_or_else(|| self.place.error(format!("there is no type `{name}`")))?,
            },
            syntax::Type::Raw(size) => Type::Raw(Box::new(self.expr(size)?)),
            syntax::Type::Array(element, fixed) => Type::Array { element: Box::new(self.ty(element)?), fixed: *fixed },
            syntax::Type::Nullable(inner) => Type::Nullable(Box::new(self.ty(inner)?)),
            syntax::Type::Computed(inner, value) => match self.ty(inner)? {
                inner @ (Type::Number(_) | Type::Bool | Type::Enum(_) | Type::Handle(_) | Type::Address) => {
                    Type::Computed(Box::new(inner), Box::new(self.expr(value)?))
                }
                _ => return Err(self.place.error("only a number, enum, handle or bool can be computed")),
            },
        })
    }

    fn expr(&mut self, expr: &syntax::Expr) -> Result<Expr> {
        self.beside(expr, None).map(|(expr, _)| expr)
    }

    /// Also gives the enum that the result belongs to, from which the other side of a comparison takes its constants.
    fn beside(&mut self, expr: &syntax::Expr, neighbour: Option<usize>) -> Result<(Expr, Option<usize>)> {
        let lowered = match expr {
            syntax::Expr::Number(value) => Expr::Constant(*value),
            syntax::Expr::Path(path) => return self.path(path, neighbour),
            syntax::Expr::Binary(operator, operands) => {
                let (left, owner) = self.beside(&operands[0], neighbour)?;
                Expr::Binary(*operator, Box::new([left, self.beside(&operands[1], owner)?.0]))
            }
            syntax::Expr::Choose(parts) => {
                Expr::Choose(Box::new([self.expr(&parts[0])?, self.expr(&parts[1])?, self.expr(&parts[2])?]))
            }
            syntax::Expr::In(subject, values) => self.one_of(subject, values)?,
            syntax::Expr::MipCount(size) => Expr::MipCount(Box::new(self.expr(size)?)),
        };
        Ok((lowered, None))
    }

    fn one_of(&mut self, subject: &syntax::Expr, values: &[syntax::Expr]) -> Result<Expr> {
        let (subject, owner) = self.beside(subject, None)?;
        let values = values.iter().map(|value| Ok(self.constant(value, owner)?.1)).collect::<Result<_>>()?;
        Ok(Expr::In(Box::new(subject), values))
    }

    fn constant(&self, expr: &syntax::Expr, preferred: Option<usize>) -> Result<(Option<usize>, i64)> {
        match expr {
            syntax::Expr::Number(value) => Ok((None, *value)),
            syntax::Expr::Path(path) => {
                self.names.constant(path, preferred, &self.place).map(|(owner, value)| (Some(owner), value))
            }
            _ => Err(self.place.error("expected a constant")),
        }
    }

    fn path(&mut self, path: &[String], neighbour: Option<usize>) -> Result<(Expr, Option<usize>)> {
        let variable = match path[0].as_str() {
            "version" => Variable::Version,
            "release" => Variable::Release,
            "pointer_size" => Variable::PointerSize,
            "remaining" => Variable::Remaining,
            "in_frame" => Variable::InFrame,
            first => {
                let Some(field) = self.earlier.iter().rev().copied().find(|field| field.member == first) else {
                    let (owner, value) = self.names.constant(path, neighbour, &self.place)?;
                    return Ok((Expr::Constant(value), Some(owner)));
                };
                let (slot, held) = self.slot(self.record, field, path)?;
                let owner = if let Some(Type::Enum(owner)) = held { Some(owner) } else { None };
                return Ok((Expr::Field { slot, path: path.to_vec() }, owner));
            }
        };
        Ok((Expr::Variable(variable), None))
    }

    /// Reserves a slot for `path`, which begins at `field`, in each record along it. Gives the first, and the path's type.
    fn slot(&mut self, record: usize, field: &syntax::Field, path: &[String]) -> Result<(usize, Option<Type>)> {
        let mut held = self.names.held(&field.ty);
        if let Some(inner) = path.get(1) {
            let missing = || self.place.error(format!("`{}` has no member `{inner}`", path[0]));
            let Some(Type::Record(child)) = held else { return Err(missing()) };
            let member = self.names.member(child, inner).ok_or_else(missing)?;
            held = self.slot(child, member, &path[1..])?.1;
        }
        let slots = &mut self.slots[record];
        let next = slots.len();
        Ok((*slots.entry(path.to_vec()).or_insert(next), held))
    }
}
