//! Walks a layout over a chunk's bytes.

use alloc::vec::Vec;

use rdc_calls::{Cause, Reader};
use rdc_schema::{Expr, Number, Record, RecordKind, Schema, Step, Type};

use super::{Field, Shape, Value, Visitor, type_name};
use crate::ResourceId;

/// Moves `reader` past the fields of `layout`, and shows them to `visitor`.
pub fn run(schema: &'static Schema, layout: &'static Record, reader: &mut Reader, visitor: Option<&mut dyn Visitor>) {
    let mut interpreter = Interpreter { schema, reader, visitor, slots: Vec::new(), base: 0 };
    interpreter.record(layout, &[]);
}

/// Pairs of a slot in a structure, and the slot of the record around it that gets its value.
type Lifts = &'static [(usize, usize)];

struct Interpreter<'r, 's, 'v> {
    schema: &'static Schema,
    reader: &'r mut Reader<'s>,
    /// `None` inside what the visitor has chosen to skip.
    visitor: Option<&'v mut dyn Visitor>,
    /// The values that expressions use, for each open record. The innermost one's begin at `base`.
    slots: Vec<i64>,
    base: usize,
}

impl Interpreter<'_, '_, '_> {
    fn record(&mut self, record: &'static Record, lifts: Lifts) {
        if record.kind == RecordKind::Chained {
            self.chain();
        }
        let outer = core::mem::replace(&mut self.base, self.slots.len());
        self.slots.resize(self.base + record.slots, 0);
        self.steps(&record.body);
        for &(from, to) in lifts {
            self.slots[outer + to] = self.slots[self.base + from];
        }
        self.slots.truncate(self.base);
        self.base = outer;
    }

    fn chain(&mut self) {
        let Some(types) = self.schema.structure_type else { return };
        let (ty, type_name) = (Type::Enum(types), self.schema.enums[types].name.as_str());
        self.scalar(&Field { name: "sType", type_name, ..Field::default() }, &ty);

        let start = self.reader.position();
        let mut next = Field { name: "pNext", type_name: "void *", nullable: true, ..Field::default() };
        if self.reader.flag() {
            let s_type = self.scalar(&Field { name: "pNextType", type_name, hidden: true, ..next }, &ty) as u32;
            let Some(link) = self.schema.chained(s_type) else { return self.reader.fail(Cause::UnknownLink(s_type)) };
            next.type_name = &link.name;
            if self.reader.flag() {
                return self.compound(&next, Shape::Struct, start, |this| this.record(link, &[]));
            }
        }
        self.emit(&next, Value::Null, start);
    }

    fn steps(&mut self, steps: &'static [Step]) {
        for step in steps {
            if !self.reader.is_sound() {
                return;
            }
            match step {
                Step::Field(definition) => {
                    let field = Field {
                        name: &definition.name,
                        type_name: type_name(self.schema, &definition.ty),
                        hidden: definition.hidden,
                        key: definition.key,
                        nullable: matches!(definition.ty, Type::Nullable(_)),
                        creates: definition.creates.as_deref(),
                    };
                    // A null structure must not leave the values of an earlier turn of a `repeat`.
                    definition.lifts.iter().for_each(|&(_, to)| self.slots[self.base + to] = 0);
                    let operand = self.field(&field, &definition.ty, &definition.lifts);
                    if let Some(slot) = definition.slot {
                        self.slots[self.base + slot] = operand;
                    }
                }
                Step::If { condition, then, otherwise } => {
                    self.steps(if self.evaluate(condition) == 0 { otherwise } else { then });
                }
                Step::Repeat { count, body } => {
                    for _ in 0..self.evaluate(count) {
                        let before = self.reader.position();
                        self.steps(body);
                        if !self.reader.may_repeat(before) {
                            break;
                        }
                    }
                }
                Step::Group { name, type_name, body } => {
                    let field = Field { name, type_name, ..Field::default() };
                    self.compound(&field, Shape::Struct, self.reader.position(), |this| this.steps(body));
                }
                Step::Unknown(what) => self.reader.unknown(what),
            }
        }
    }

    /// Reads one field, and gives its value as expressions see it.
    fn field(&mut self, field: &Field, ty: &'static Type, lifts: Lifts) -> i64 {
        let start = self.reader.position();
        let (value, operand) = match ty {
            Type::Nullable(inner) if self.reader.flag() => return self.field(field, inner, lifts),
            Type::Nullable(_) => (Value::Null, 0),
            Type::Record(index) => {
                let record = &self.schema.records[*index];
                let shape = if record.kind == RecordKind::Union { Shape::Union } else { Shape::Struct };
                self.compound(field, shape, start, |this| this.record(record, lifts));
                return 1;
            }
            Type::Array { element, fixed } => {
                let length = self.reader.count();
                let shape = Shape::Array { length, is_fixed: fixed.is_some() };
                self.compound(field, shape, start, |this| this.elements(field, element, length));
                return length.cast_signed();
            }
            Type::String => {
                let text = self.reader.string();
                let length = text.as_ref().map_or(0, |text| text.len() as i64);
                (Value::String(text), length)
            }
            Type::Bytes | Type::Raw(_) => {
                let size = if let Type::Raw(size) = ty { Some(self.evaluate(size)) } else { None };
                let blob = match size {
                    Some(size) => self.reader.raw(size),
                    None => self.reader.blob(),
                };
                (Value::Bytes(blob), blob.size.cast_signed())
            }
            Type::Computed(inner, value) => self.interpret(inner, self.evaluate(value).cast_unsigned()),
            _ => return self.scalar(field, ty),
        };
        self.emit(field, value, start);
        operand
    }

    fn elements(&mut self, array: &Field, ty: &'static Type, length: u64) {
        if let Some(width) = self.width(ty).filter(|_| self.visitor.is_none()) {
            self.reader.skip(length.saturating_mul(width.into()));
            return;
        }
        let element = Field { type_name: array.type_name, creates: array.creates, ..Field::default() };
        self.reader.spend(length);
        for _ in 0..length {
            if !self.reader.is_sound() {
                return;
            }
            self.field(&element, ty, &[]);
        }
    }

    fn scalar(&mut self, field: &Field, ty: &Type) -> i64 {
        let start = self.reader.position();
        let bits = match self.width(ty) {
            Some(1) => u8::from_le_bytes(self.reader.bytes()).into(),
            Some(2) => u16::from_le_bytes(self.reader.bytes()).into(),
            Some(4) => self.reader.u32().into(),
            _ => self.reader.u64(),
        };
        let (value, operand) = self.interpret(ty, bits);
        self.emit(field, value, start);
        operand
    }

    fn width(&self, ty: &Type) -> Option<u8> {
        match ty {
            Type::Number(number) => Some(number.width()),
            Type::Enum(index) => Some(self.schema.enums[*index].number.width()),
            Type::Bool | Type::Char => Some(1),
            Type::Address | Type::Handle(_) => Some(8),
            _ => None,
        }
    }

    fn interpret(&self, ty: &Type, bits: u64) -> (Value, i64) {
        let (value, operand) = match *ty {
            Type::Number(Number::Float(4)) => (Value::Float(f32::from_bits(bits as u32)), 0),
            Type::Number(Number::Float(_)) => (Value::Double(f64::from_bits(bits)), 0),
            Type::Number(number @ Number::Signed(width)) => {
                (Value::Signed(number.widen(bits).cast_signed(), width), number.widen(bits))
            }
            Type::Number(number) => (Value::Unsigned(number.widen(bits), number.width()), number.widen(bits)),
            Type::Enum(index) => {
                let definition = &self.schema.enums[index];
                (Value::Enum(definition.number.widen(bits), definition), definition.number.widen(bits))
            }
            Type::Bool => (Value::Bool(bits != 0), (bits != 0).into()),
            Type::Char => (Value::Char(bits as u8), bits),
            Type::Handle(_) => (Value::Resource(ResourceId(bits)), bits),
            _ => (Value::Address(bits), bits),
        };
        (value, operand.cast_signed())
    }

    fn compound(&mut self, field: &Field, shape: Shape, start: u64, contents: impl FnOnce(&mut Self)) {
        if !self.reader.descend() {
            return;
        }
        let muted = self.visitor.take_if(|visitor| !visitor.enter(field, shape));
        contents(self);
        self.visitor = muted.or(self.visitor.take());
        self.reader.ascend();
        if let Some(visitor) = &mut self.visitor {
            visitor.leave(field, shape, start..self.reader.position());
        }
    }

    fn emit(&mut self, field: &Field, value: Value, start: u64) {
        if let Some(visitor) = self.visitor.as_mut().filter(|_| self.reader.is_sound()) {
            visitor.value(field, value, start..self.reader.position());
        }
    }

    fn evaluate(&self, expr: &Expr) -> i64 {
        expr.evaluate(&self.slots[self.base..], &|variable| self.reader.variable(variable))
    }
}
