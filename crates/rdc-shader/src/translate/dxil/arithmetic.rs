//! LLVM's operators, comparisons and casts, and its instructions on vectors and aggregates.

use std::ops::Range;

use super::{Translator, invalid, operand::Operand, unsupported};
use crate::{
    Scalar,
    d3d::bitcode::{Cast, Instruction, Operation, Operator, Predicate, TypeId, ValueId},
    ir::{
        Binary, Builder, Result, Value,
        library::{Function, Number},
    },
};

/// The bit of a comparison of floats that makes it true of NaN.
const UNORDERED: u8 = 8;
const NOT_EQUAL: u8 = 14;

impl Translator<'_> {
    /// An instruction that has a result of the type `of`, and is no call.
    pub fn compute(&mut self, instruction: &Instruction, of: TypeId) -> Result<Operand> {
        let numbers = match (&instruction.operation, &instruction.operands[..]) {
            (&Operation::Binary { operator, .. }, &[x, y]) => {
                self.pairwise(x, y, &|it, pair| binary(it, operator, pair))
            }
            (&Operation::CompareIntegers(predicate), &[x, y]) => {
                self.pairwise(x, y, &|it, pair| compare_integers(it, predicate, pair))
            }
            (&Operation::CompareFloats { predicate, .. }, &[x, y]) => {
                self.pairwise(x, y, &|it, pair| compare_floats(it, predicate, pair))
            }
            (&Operation::Cast(cast), &[source]) => match self.operand(source)? {
                Operand::Numbers(numbers) => self.cast(cast, &numbers, of),
                pointer => return self.cast_pointer(pointer, self.type_of(source)?, of),
            },
            (Operation::Select, &[condition, then, otherwise]) => return self.select(condition, then, otherwise),
            (Operation::ExtractValue(path), &[whole]) => {
                let numbers = self.numbers(whole)?;
                let part = self.part_at(self.type_of(whole)?, path)?;
                numbers.get(part).map(Vec::from).ok_or_else(|| invalid("it extracts a part that a value lacks"))
            }
            (Operation::InsertValue(path), &[whole, part]) => {
                let mut numbers = self.numbers(whole)?;
                let start = self.part_at(of, path)?.start;
                numbers.iter_mut().skip(start).zip(self.numbers(part)?).for_each(|(old, new)| *old = new);
                Ok(numbers)
            }
            (Operation::ExtractElement, &[vector, place]) => {
                let (numbers, place) = (self.numbers(vector)?, self.word(place)?);
                self.pick(&numbers, &[place])
            }
            (Operation::InsertElement, &[vector, element, place]) => self.insert_element(vector, element, place),
            (Operation::ShuffleVector, &[first, second, places]) => {
                let numbers = [self.numbers(first)?, self.numbers(second)?].concat();
                let places: Vec<Value> = self.numbers(places)?.into_iter().map(Number::word).collect();
                self.pick(&numbers, &places)
            }
            _ => return self.access(instruction, of),
        };
        numbers.map(Operand::Numbers)
    }

    fn pairwise(
        &mut self,
        x: ValueId,
        y: ValueId,
        apply: &dyn Fn(&mut Builder, [Number; 2]) -> Result<Number>,
    ) -> Result<Vec<Number>> {
        let pairs = self.numbers(x)?.into_iter().zip(self.numbers(y)?);
        pairs.map(|pair| apply(&mut self.builder, pair.into())).collect()
    }

    fn cast(&mut self, cast: Cast, numbers: &[Number], of: TypeId) -> Result<Vec<Number>> {
        let to = self.scalar(of)?;
        let builder = &mut self.builder;
        if cast == Cast::Bitcast {
            return builder.reinterpret(numbers, to);
        }
        let convert = |&number: &Number| {
            let source = match cast {
                Cast::SExt | Cast::SiToFp => signed(builder, number),
                Cast::FpToSi => builder.convert(number, Scalar::Int(to.size() as u8)),
                Cast::Trunc => truncated(builder, number, to),
                _ => number,
            };
            builder.convert(source, to)
        };
        Ok(numbers.iter().map(convert).collect())
    }

    fn select(&mut self, condition: ValueId, then: ValueId, otherwise: ValueId) -> Result<Operand> {
        let conditions = self.numbers(condition)?;
        let (mut then, mut otherwise) = (self.operand(then)?, self.operand(otherwise)?);
        if then.shape() != otherwise.shape() {
            return Err(unsupported("a choice between different resources or arrays"));
        }
        let pairs: Vec<_> = then.words_mut().into_iter().zip(otherwise.words_mut()).collect();
        let words_each = pairs.len().div_ceil(conditions.len().max(1));
        let conditions = conditions.iter().flat_map(|condition| std::iter::repeat_n(condition.word(), words_each));
        for ((chosen, other), condition) in pairs.into_iter().zip(conditions) {
            *chosen = self.builder.select(condition, *chosen, *other);
        }
        Ok(then)
    }

    /// The places of a part's numbers among those of an aggregate.
    fn part_at(&mut self, mut of: TypeId, path: &[u64]) -> Result<Range<usize>> {
        let mut start = 0_u32;
        for &place in path {
            start = start.saturating_add(self.size_before(of, place)?.numbers);
            of = self.module.types.part(of, Some(place))?;
        }
        Ok(start as usize..start.saturating_add(self.sizes[of].numbers) as usize)
    }

    fn pick(&mut self, numbers: &[Number], places: &[Value]) -> Result<Vec<Number>> {
        self.spend(numbers.len().saturating_mul(places.len()))?;
        let &first = numbers.first().ok_or_else(|| invalid("it indexes an empty vector"))?;
        let pick = |&place: &Value| {
            numbers.iter().zip(0..).fold(first, |chosen, (&number, index)| {
                let is_wanted = self.builder.binary_with(Binary::Equal, place, index);
                self.builder.choose(is_wanted, number, chosen)
            })
        };
        Ok(places.iter().map(pick).collect())
    }

    fn insert_element(&mut self, vector: ValueId, element: ValueId, place: ValueId) -> Result<Vec<Number>> {
        let mut numbers = self.numbers(vector)?;
        let element = self.operand(element)?.number()?;
        let place = self.word(place)?;
        for (number, index) in numbers.iter_mut().zip(0..) {
            let is_wanted = self.builder.binary_with(Binary::Equal, place, index);
            *number = self.builder.choose(is_wanted, element, *number);
        }
        Ok(numbers)
    }
}

/// The same bits, with a sign. A true `i1` is -1.
pub fn signed(builder: &mut Builder, number: Number) -> Number {
    match number.scalar {
        Scalar::Bool => Number::new(Scalar::Int(4), number.word()),
        Scalar::Uint(bytes) => builder.convert(number, Scalar::Int(bytes)),
        _ => number,
    }
}

/// An `i1` is an integer's lowest bit.
fn truncated(builder: &mut Builder, mut number: Number, to: Scalar) -> Number {
    if to == Scalar::Bool {
        number = Number::new(Scalar::Uint(4), builder.binary_with(Binary::And, number.word(), 1));
    }
    builder.convert(number, to)
}

fn with_sign(builder: &mut Builder, function: Function, is_signed: bool, operands: [Number; 2]) -> Result<Number> {
    let is_logical =
        matches!(function, Function::And | Function::Or | Function::Xor | Function::Equal | Function::NotEqual);
    let operands = operands.map(|operand| match operand.scalar {
        _ if is_signed => signed(builder, operand),
        Scalar::Bool if !is_logical => builder.convert(operand, Scalar::Uint(4)),
        _ => operand,
    });
    builder.apply(function, &operands)
}

fn binary(builder: &mut Builder, operator: Operator, operands: [Number; 2]) -> Result<Number> {
    let function = match operator {
        Operator::Add | Operator::FAdd => Function::Add,
        Operator::Sub | Operator::FSub => Function::Subtract,
        Operator::Mul | Operator::FMul => Function::Multiply,
        Operator::UDiv | Operator::SDiv | Operator::FDiv => Function::Divide,
        Operator::URem | Operator::SRem | Operator::FRem => Function::Remainder,
        Operator::Shl => Function::ShiftLeft,
        Operator::LShr | Operator::AShr => Function::ShiftRight,
        Operator::And => Function::And,
        Operator::Or => Function::Or,
        Operator::Xor => Function::Xor,
    };
    let [x, y] = operands;
    // This is how LLVM negates.
    if operator == Operator::FSub && x == builder.number(x.scalar, -0.0) {
        return builder.apply(Function::Negate, &[y]);
    }
    let is_signed = matches!(operator, Operator::SDiv | Operator::SRem | Operator::AShr);
    let result = with_sign(builder, function, is_signed, operands)?;
    Ok(if result.scalar == x.scalar { result } else { truncated(builder, result, x.scalar) })
}

fn compare_integers(builder: &mut Builder, predicate: Predicate, operands: [Number; 2]) -> Result<Number> {
    use Predicate::*;
    let function = match predicate {
        // Unoptimised code tests each bool again and again.
        Ne if operands[1] == Number::new(Scalar::Bool, Builder::ZERO) => return Ok(operands[0]),
        Eq => Function::Equal,
        Ne => Function::NotEqual,
        Ugt | Sgt => Function::Greater,
        Uge | Sge => Function::GreaterOrEqual,
        Ult | Slt => Function::Less,
        Ule | Sle => Function::LessOrEqual,
    };
    with_sign(builder, function, matches!(predicate, Sgt | Sge | Slt | Sle), operands)
}

fn compare_floats(builder: &mut Builder, predicate: u8, operands: [Number; 2]) -> Result<Number> {
    let mut either = |first: Function, second: Function| {
        let holds = [builder.apply(first, &operands)?, builder.apply(second, &operands)?];
        builder.apply(Function::Or, &holds)
    };
    match predicate {
        0 => Ok(Number::new(Scalar::Bool, Builder::ZERO)),
        1 => builder.apply(Function::Equal, &operands),
        2 => builder.apply(Function::Greater, &operands),
        3 => builder.apply(Function::GreaterOrEqual, &operands),
        4 => builder.apply(Function::Less, &operands),
        5 => builder.apply(Function::LessOrEqual, &operands),
        6 => either(Function::Less, Function::Greater),
        7 => either(Function::LessOrEqual, Function::Greater),
        NOT_EQUAL => builder.apply(Function::NotEqual, &operands),
        UNORDERED.. => {
            let opposite = compare_floats(builder, !predicate & (UNORDERED - 1), operands)?;
            builder.apply(Function::Not, &[opposite])
        }
    }
}
