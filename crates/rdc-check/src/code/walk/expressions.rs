//! The node of each expression that is no plain read or write of a variable.

use rdc_shader::ir::{self, Binary, Expression, Memory, Unary};

use super::{Place, Walk, Word};
use crate::code::graph::{Making, NodeId, Reach};

impl Walk<'_> {
    pub(super) fn compute(&mut self, expression: &Expression, place: Place) -> Word {
        let mut operands = Vec::new();
        expression.clone().visit_operands(&mut |value| operands.push(self.word(*value)));
        let sources = operands.iter().map(|word| word.node).chain(self.origins(expression)).collect();
        let making = self.making(expression);
        let node = self.graph.add(making, sources);
        if matches!(making, Making::Sum | Making::Product) || matches!(expression, Expression::Sample(_)) {
            operands.iter().for_each(|&word| self.note_read(word, node, place));
        }
        if making != Making::Choice && !takes_integers(expression) {
            operands.iter().for_each(|word| self.graph.mark_as_float(word.node));
        }
        match expression {
            Expression::SetElement { array, .. } => self.graph.add_choice(self.arrays[array.0 as usize], node),
            Expression::Store { memory: Memory::Shared, .. } => self.graph.mark(node, Reach::USED),
            Expression::Store { .. }
            | Expression::Atomic { .. }
            | Expression::StoreTexel(..)
            | Expression::TexelAtomic(..) => {
                self.stores = true;
                self.sink(node, Reach::USED, place);
            }
            _ => {}
        }
        let base = match (expression, &operands[..]) {
            (Expression::Binary(Binary::Add, ..), [left, right]) => left.base.wrapping_add(right.base),
            (Expression::Binary(Binary::Multiply, ..), [left, right]) => left.base.wrapping_mul(right.base),
            (Expression::Binary(Binary::ShiftLeft, ..), [left, right]) => left.base.wrapping_shl(right.base),
            _ => 0,
        };
        Word { node, base, unwritten: None }
    }

    fn making(&self, expression: &Expression) -> Making {
        match *expression {
            Expression::Unary(Unary::FloatNegate | Unary::FloatAbs | Unary::Saturate | Unary::Sqrt, _)
            | Expression::Binary(Binary::FloatAdd | Binary::FloatSubtract, ..) => Making::Sum,
            Expression::Binary(Binary::FloatMultiply, ..) => Making::Product,
            Expression::Select { .. } | Expression::Binary(Binary::And, ..) => Making::Choice,
            Expression::Load { memory: Memory::Buffer(buffer), offset, bytes: 4 } => Making::Load {
                resource: buffer.resource,
                offset: self.word(offset).base,
                is_indexed: self.shader.constants[offset.0 as usize].is_none(),
            },
            Expression::Sample(ref sample) if sample.reference.is_none() && sample.gather != Some(3) => {
                Making::Texel { resource: sample.texture.resource }
            }
            Expression::Fetch(ref texel) => Making::Texel { resource: texel.texture.resource },
            _ => Making::Other,
        }
    }

    /// The inputs, arrays and resources that an expression reaches.
    fn origins(&self, expression: &Expression) -> Vec<NodeId> {
        let resource = |handle: &ir::Handle| self.resources[handle.resource as usize];
        match expression {
            Expression::Input { slot, .. } | Expression::Interpolate { slot, .. } => vec![self.inputs[*slot as usize]],
            Expression::Element { array, .. } => vec![self.arrays[array.0 as usize]],
            Expression::Load { memory, .. } | Expression::Store { memory, .. } | Expression::Atomic { memory, .. } => {
                match memory {
                    Memory::Buffer(buffer) | Memory::Counter(buffer) => vec![resource(buffer)],
                    Memory::Shared | Memory::Address(_) => Vec::new(),
                }
            }
            Expression::Sample(sample) => vec![resource(&sample.texture), resource(&sample.sampler)],
            Expression::Fetch(texel) | Expression::StoreTexel(texel, _) | Expression::TexelAtomic(texel, _) => {
                vec![resource(&texel.texture)]
            }
            _ => Vec::new(),
        }
    }
}

fn takes_integers(expression: &Expression) -> bool {
    use Binary::*;
    use Unary::*;
    match *expression {
        Expression::Unary(operation, _) => matches!(
            operation,
            Not | BitCount | BitReverse | LowestBit | HighestBit | SignedToFloat | UnsignedToFloat | HalfToFloat
        ),
        Expression::Binary(operation, ..) => !matches!(
            operation,
            FloatAdd
                | FloatSubtract
                | FloatMultiply
                | FloatDivide
                | FloatMin
                | FloatMax
                | FloatEqual
                | FloatNotEqual
                | FloatLess
                | FloatLessOrEqual
        ),
        Expression::Load { .. } | Expression::Fetch(_) | Expression::Element { .. } => true,
        _ => false,
    }
}
