//! Doubles. A register holds two: one in `xy`, and one in `zw`.

use super::{
    FLOAT, INT, Translator, UINT, ZERO,
    instruction::{Instruction, Operand},
};
use crate::{
    Scalar,
    d3d::opcodes::Opcode,
    ir::{
        Binary, Result,
        library::{Function, Number},
    },
};

const DOUBLE: Scalar = Scalar::Float(8);

impl Translator<'_> {
    /// An instruction whose results are doubles.
    pub(super) fn make_doubles(&mut self, it: &Instruction) -> Result<()> {
        let destination = it.operand(0)?;
        let halves = (0..2).filter(|half| destination.mask >> (2 * half) & 3 != 0);
        let mut words = [ZERO; 4];
        for (count, half) in halves.enumerate() {
            let mut result = match it.opcode {
                Opcode::FToD => self.widen(it.operand(1)?, count, FLOAT)?,
                Opcode::IToD => self.widen(it.operand(1)?, count, INT)?,
                Opcode::UToD => self.widen(it.operand(1)?, count, UINT)?,
                _ => self.double_result(it, half)?,
            };
            if it.saturates() {
                result = self.builder.apply(Function::Saturate, &[result])?;
            }
            words[2 * half..][..2].copy_from_slice(&result.words);
        }
        self.write(destination, words, DOUBLE)
    }

    /// A comparison or a conversion. The first double gives the first component of the mask, wherever that is.
    pub(super) fn narrow_doubles(&mut self, it: &Instruction) -> Result<()> {
        let scalar = match it.opcode {
            Opcode::DToF => FLOAT,
            Opcode::DToI => INT,
            _ => UINT,
        };
        let mut words = [ZERO; 4];
        for (half, component) in (0..2).zip(it.operand(0)?.components()) {
            let result = match it.opcode {
                Opcode::DEq => self.apply_to_doubles(Function::Equal, it, half)?,
                Opcode::DNe => self.apply_to_doubles(Function::NotEqual, it, half)?,
                Opcode::DLt => self.apply_to_doubles(Function::Less, it, half)?,
                Opcode::DGe => self.apply_to_doubles(Function::GreaterOrEqual, it, half)?,
                _ => {
                    let double = self.read_double(it.operand(1)?, half)?;
                    self.builder.convert(double, scalar)
                }
            };
            words[component] = result.word();
        }
        self.finish(it, words, scalar)
    }

    fn double_result(&mut self, it: &Instruction, half: usize) -> Result<Number> {
        match it.opcode {
            Opcode::DAdd => self.apply_to_doubles(Function::Add, it, half),
            Opcode::DMul => self.apply_to_doubles(Function::Multiply, it, half),
            Opcode::DDiv => self.apply_to_doubles(Function::Divide, it, half),
            Opcode::DMin => self.apply_to_doubles(Function::Min, it, half),
            Opcode::DMax => self.apply_to_doubles(Function::Max, it, half),
            Opcode::DFma => self.apply_to_doubles(Function::MultiplyAdd, it, half),
            Opcode::DRcp => {
                let operands = [self.builder.number(DOUBLE, 1.0), self.read_double(it.operand(1)?, half)?];
                self.builder.apply(Function::Divide, &operands)
            }
            Opcode::DMovC => {
                let word = self.read(it.operand(1)?, half, UINT)?;
                let condition = self.builder.binary(Binary::NotEqual, word, ZERO);
                let then = self.read_double(it.operand(2)?, half)?;
                let otherwise = self.read_double(it.operand(3)?, half)?;
                Ok(self.builder.choose(condition, then, otherwise))
            }
            _ => self.read_double(it.operand(1)?, half),
        }
    }

    fn apply_to_doubles(&mut self, function: Function, it: &Instruction, half: usize) -> Result<Number> {
        let sources = it.operands.iter().skip(1).map(|source| self.read_double(source, half));
        let operands = sources.collect::<Result<Vec<_>>>()?;
        self.builder.apply(function, &operands)
    }

    fn read_double(&mut self, operand: &Operand, half: usize) -> Result<Number> {
        // The sign is in the high word, where a float has it.
        let words = [self.read_unmodified(operand, 2 * half)?, self.read(operand, 2 * half + 1, FLOAT)?];
        Ok(Number { scalar: DOUBLE, words })
    }

    fn widen(&mut self, operand: &Operand, component: usize, scalar: Scalar) -> Result<Number> {
        let word = self.read(operand, component, scalar)?;
        Ok(self.builder.convert(Number::new(scalar, word), DOUBLE))
    }
}
