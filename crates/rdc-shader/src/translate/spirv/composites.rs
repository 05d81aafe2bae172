//! Builds composites, takes them apart and chooses between them.

use std::{ops::Range, rc::Rc};

use ::spirv::Op;

use super::{Translator, instructions::refusal, items::Item, pointers::Pointer, types::Type, wrong_type};
use crate::{
    ir::{Binary, Builder, Result, library::Number},
    spirv::binary::Instruction,
};

/// The type of the part that some indices lead to, and the places of its numbers.
fn locate(mut of: &Rc<Type>, indices: impl Iterator<Item = u32>) -> Result<(&Rc<Type>, Range<usize>)> {
    let mut start = 0_u32;
    for index in indices {
        let (part, first) = of.part(index)?;
        start = start.saturating_add(first);
        of = part;
    }
    Ok((of, start as usize..start.saturating_add(of.numbers) as usize))
}

impl Translator<'_> {
    pub fn extract(&mut self, operands: Instruction) -> Result<Item> {
        let indices = operands.operands_from(1);
        match self.item(operands.operand(0))? {
            Item::Deferred(whole) => {
                let mut pointer = Pointer::clone(&whole);
                for index in indices {
                    pointer = self.part(&pointer, index)?;
                }
                self.load(Rc::new(pointer))
            }
            Item::Numbers { of, numbers } => {
                let (part, range) = locate(&of, indices)?;
                self.spend(range.len())?;
                Item::numbers(part, numbers.get(range).ok_or_else(wrong_type)?.to_vec())
            }
            _ => Err(wrong_type()),
        }
    }

    pub fn select(&mut self, of: &Rc<Type>, operands: Instruction) -> Result<Item> {
        let [condition, then, otherwise] = operands.operands();
        if let [condition] = *self.numbers(condition)? {
            let [then, otherwise] = [self.item(then)?, self.item(otherwise)?];
            return self.choose_item(condition.word(), then, otherwise, of);
        }
        let numbers = self.each(of, operands, 3, &|this, it| Ok(this.builder.choose(it[0].word(), it[1], it[2])))?;
        Item::numbers(of, numbers)
    }

    pub fn compose(&mut self, op: Op, of: &Rc<Type>, operands: Instruction) -> Result<Vec<Number>> {
        let [first, second, third] = operands.operands();
        let zero = || Ok(Number::new(of.numeric_scalar()?, Builder::ZERO));
        let mut result = Vec::new();
        match op {
            Op::CompositeConstruct => {
                for part in operands.operands_from(0) {
                    result.extend_from_slice(&self.numbers(part)?);
                }
            }
            Op::CompositeConstructReplicateEXT => {
                for _ in 0..of.parts() {
                    self.spend(1)?;
                    result.extend_from_slice(&self.numbers(first)?);
                }
            }
            Op::CompositeInsert => {
                let part = self.numbers(first)?;
                let (_, range) = locate(of, operands.operands_from(2))?;
                result.extend_from_slice(&self.numbers(second)?);
                let place = result.get_mut(range).filter(|place| place.len() == part.len());
                place.ok_or_else(wrong_type)?.copy_from_slice(&part);
            }
            Op::VectorShuffle => {
                let both = [self.numbers(first)?, self.numbers(second)?].concat();
                for index in operands.operands_from(2) {
                    result.push(both.get(index as usize).copied().map_or_else(zero, Ok)?);
                }
            }
            Op::VectorExtractDynamic => {
                let index = self.word(second)?;
                let mut chosen = zero()?;
                for (place, &component) in (0..).zip(&*self.numbers(first)?) {
                    let is_chosen = self.builder.binary_with(Binary::Equal, index, place);
                    chosen = self.builder.choose(is_chosen, component, chosen);
                }
                result.push(chosen);
            }
            Op::VectorInsertDynamic => {
                let inserted = self.number(second)?;
                let index = self.word(third)?;
                for (place, &component) in (0..).zip(&*self.numbers(first)?) {
                    let is_chosen = self.builder.binary_with(Binary::Equal, index, place);
                    result.push(self.builder.choose(is_chosen, inserted, component));
                }
            }
            Op::Transpose => {
                let matrix = self.numbers(first)?;
                let rows = (of.parts() as usize).min(matrix.len());
                result.extend((0..rows).flat_map(|row| matrix.iter().skip(row).step_by(rows)));
            }
            _ => return Err(refusal(op as u32)),
        }
        Ok(result)
    }
}
