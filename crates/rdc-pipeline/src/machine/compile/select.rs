//! Selects the instruction for each node that is not control flow.

use std::array;

use rdc_shader::{
    Stage,
    ir::{Binary, Expression, Memory, Value},
};

use super::{
    emit::Emitter,
    graph::{Node, Sum, SumForm},
    simplify::{MINUS_ZERO, is_commutative},
};
use crate::machine::{
    code::{General, Instruction, Loads, Operand, Part, Register, Remark, Scalar, ScalarInstruction, ZERO_REGISTER},
    trace::Note,
};

impl Emitter<'_> {
    pub fn operation(&mut self, node: Node) {
        match node {
            Node::Let { first, expression } => {
                if let Expression::Element { array, .. } | Expression::SetElement { array, .. } = expression {
                    self.lay_out_array(array.0);
                }
                let mut results = (0..expression.results()).filter_map(|result| self.place(Value(first.0 + result)));
                match results.next() {
                    Some(Operand::Scalar(to)) => self.scalar_expression(first, to, expression),
                    Some(Operand::Register(to)) => self.expression(first, to, expression),
                    None => self.effect(first, expression),
                }
            }
            Node::Load { to, memory, base, displacement, bytes } => self.load(to, memory, base, displacement, bytes),
            Node::Sum(sum) => self.sum(&sum),
            Node::Copy { to, from, exit } => {
                let is_masked =
                    exit.is_some_and(|exit| exit.follows_others && self.constructs[exit.construct].is_divergent);
                match (self.operand(to), self.operand(from)) {
                    (to, from) if to == from => {}
                    (Operand::Register(to), from) if is_masked => self.push(Instruction::MaskedMove { to, from }),
                    (Operand::Register(to), from) => self.push(Instruction::Move { to, from }),
                    (Operand::Scalar(to), _) => {
                        self.push_scalar(ScalarInstruction::Move { to, from: self.index(from) })
                    }
                }
            }
            Node::Note(note) => self.remark(*note),
            _ => {}
        }
    }

    fn place(&self, value: Value) -> Option<Operand> {
        self.places.values[value.0 as usize]
    }

    /// The index of a value's place, where it is known whether that is a scalar or a register.
    fn index(&self, value: Value) -> u16 {
        let (Operand::Register(index) | Operand::Scalar(index)) = self.operand(value);
        index
    }

    fn scalar_expression(&mut self, first: Value, to: Scalar, mut expression: Expression) {
        let instruction = match expression {
            Expression::Unary(operation, from) => ScalarInstruction::Unary { operation, to, from: self.index(from) },
            Expression::Binary(operation, left, right) => {
                ScalarInstruction::Binary { operation, to, left: self.index(left), right: self.index(right) }
            }
            Expression::Select { condition, then, otherwise } => {
                let [condition, then, otherwise] = [condition, then, otherwise].map(|value| self.index(value));
                ScalarInstruction::Select { to, condition, then, otherwise }
            }
            _ => {
                expression.visit_operands(&mut |operand| operand.0 = self.index(*operand).into());
                ScalarInstruction::General(self.add_general(first, expression))
            }
        };
        self.push_scalar(instruction);
    }

    fn expression(&mut self, first: Value, to: Register, expression: Expression) {
        let instruction = match expression {
            Expression::Unary(operation, from) => Instruction::Unary { operation, to, from: self.register(from) },
            Expression::Binary(operation, left, right) => self.binary(operation, to, left, right),
            Expression::Select { condition, then, otherwise } => {
                let [condition, then, otherwise] = [condition, then, otherwise].map(|value| self.operand(value));
                Instruction::Select { to, condition, then, otherwise }
            }
            Expression::Derivative { axis, is_fine, value } => {
                Instruction::Derivative { axis, is_fine, to, from: self.register(value) }
            }
            Expression::Element { array, index } => {
                Instruction::Element { to, array: array.0, index: self.operand(index) }
            }
            _ => self.general(first, expression),
        };
        self.push(instruction);
    }

    fn effect(&mut self, first: Value, expression: Expression) {
        let instruction = match expression {
            Expression::SetElement { array, index, value } => {
                Instruction::SetElement { array: array.0, index: self.operand(index), from: self.register(value) }
            }
            Expression::Output { slot, value, .. } if self.shader.stage != Stage::TessControl => {
                return self.output(slot as usize, self.operand(value));
            }
            Expression::Discard => Instruction::Discard,
            Expression::Barrier => Instruction::Barrier,
            _ => self.general(first, expression),
        };
        self.push(instruction);
    }

    fn output(&mut self, slot: usize, from: Operand) {
        match from {
            // Nothing is computed after the outputs of the other stages.
            Operand::Register(register) if self.shader.stage != Stage::Geometry => self.code.outputs[slot] = register,
            _ => {
                if self.code.outputs[slot] == ZERO_REGISTER {
                    self.code.outputs[slot] = self.places.new_register();
                }
                self.push(Instruction::Move { to: self.code.outputs[slot], from });
            }
        }
    }

    fn binary(&mut self, operation: Binary, to: Register, left: Value, right: Value) -> Instruction {
        let (left, right) = match self.operand(left) {
            Operand::Register(left) => (left, self.operand(right)),
            left if is_commutative(operation) => (self.register(right), left),
            Operand::Scalar(left) => {
                return Instruction::BinaryOfScalar { operation, to, left, right: self.register(right) };
            }
        };
        match operation {
            Binary::FloatAdd => Instruction::Add { to, left, right },
            Binary::FloatSubtract => Instruction::Subtract { to, left, right },
            Binary::FloatMultiply => Instruction::Multiply { to, left, right },
            _ => Instruction::Binary { operation, to, left, right },
        }
    }

    fn sum(&mut self, sum: &Sum) {
        let (to, terms) = (self.index(sum.to), sum.products.len() as u8);
        let side = |side: usize| array::from_fn(|term| sum.products.get(term).map_or(0, |pair| self.index(pair[side])));
        let (left, right): ([u16; 4], _) = (side(0), side(1));
        let factor = self.operand(sum.products[0][1]);
        let instruction = match (sum.addend, factor) {
            (Some(addend), _) if terms == 1 => {
                let (left, addend) = (left[0], self.operand(addend));
                let is_reversed = sum.form == SumForm::SubtractProduct;
                match sum.form {
                    SumForm::Add => Instruction::MultiplyAdd { to, left, right: factor, addend },
                    _ => Instruction::MultiplySubtract { to, left, right: factor, other: addend, is_reversed },
                }
            }
            (_, Operand::Register(_)) => Instruction::Dot { terms, to, left, right },
            (Some(addend), _) => Instruction::ScalarDot { terms, to, left, right, addend: self.index(addend) },
            // Adding minus zero changes nothing.
            (None, _) => Instruction::ScalarDot { terms, to, left, right, addend: self.minus_zero() },
        };
        self.push(instruction);
    }

    fn minus_zero(&mut self) -> Scalar {
        *self.minus_zero.get_or_insert_with(|| self.places.new_scalar(MINUS_ZERO))
    }

    fn load(&mut self, to: Value, mut memory: Memory, base: Value, displacement: u32, bytes: u8) {
        let source = LoadSource { memory, base, bytes };
        let part = Part { displacement, to: self.index(to) };
        if self.latest_load == Some(source)
            && let Some(loads) = self.code.loads.last_mut()
        {
            return loads.parts.push(part);
        }
        let mut is_memory_scalar = true;
        memory.visit_operands(&mut |operand| is_memory_scalar &= matches!(self.operand(*operand), Operand::Scalar(_)));
        memory.visit_operands(&mut |operand| {
            operand.0 = if is_memory_scalar { self.index(*operand) } else { self.register(*operand) }.into();
        });
        let is_scalar = matches!(self.operand(to), Operand::Scalar(_));
        let base = if is_scalar { self.index(base) } else { self.register(base) };
        let index = self.code.loads.len() as u32;
        self.code.loads.push(Loads { memory, is_memory_scalar, base, bytes, parts: vec![part] });
        if is_scalar {
            self.push_scalar(ScalarInstruction::Loads(index))
        } else {
            self.push(Instruction::Loads(index))
        }
        self.latest_load = Some(source);
    }

    fn general(&mut self, first: Value, mut expression: Expression) -> Instruction {
        expression.visit_operands(&mut |operand| operand.0 = self.register(*operand).into());
        Instruction::General(self.add_general(first, expression))
    }

    fn add_general(&mut self, first: Value, expression: Expression) -> u32 {
        let results = array::from_fn(|result| {
            let value = Value(first.0 + result as u32);
            (result < expression.results() as usize && self.place(value).is_some()).then(|| self.index(value))
        });
        self.code.general.push(General { expression, results });
        self.code.general.len() as u32 - 1
    }

    fn remark(&mut self, mut note: Note) {
        let mut operands = Vec::new();
        note.visit_operands(&mut |value| {
            operands.push(self.operand(*value));
            value.0 = operands.len() as u32 - 1;
        });
        self.push(Instruction::Remark(self.code.remarks.len() as u32));
        self.code.remarks.push(Remark { note, operands });
    }
}

/// What the loads that can be one instruction have in common.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct LoadSource {
    memory: Memory,
    base: Value,
    bytes: u8,
}
