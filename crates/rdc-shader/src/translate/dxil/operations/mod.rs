//! The operations that DXIL adds to LLVM's, by their names in its specification.
//!
//! Each family passes on the names that are not its own, and takes a call's arguments in order.

mod buffers;
mod handles;
mod interface;
mod maths;
mod stages;
mod textures;
mod waves;

use std::vec;

pub use self::{
    handles::{Binding, Views},
    interface::Interface,
};
use super::{Translator, arithmetic::signed, invalid, operand::Operand};
use crate::{
    Scalar,
    d3d::{
        bitcode::{Definition, Instruction},
        dxil::{operations::Opcode, widened},
    },
    ir::{Builder, Error, Result, Value, library::Number},
};

const UINT: Scalar = Scalar::Uint(4);
const FLOAT: Scalar = Scalar::Float(4);

struct Call {
    opcode: Opcode,
    name: &'static str,
    arguments: vec::IntoIter<Argument>,
    /// The type of each number in its result.
    results: Vec<Scalar>,
}

struct Argument {
    operand: Operand,
    is_undefined: bool,
    /// The low word of a scalar constant.
    constant: Option<u32>,
}

impl Call {
    fn argument(&mut self) -> Result<Argument> {
        self.arguments.next().ok_or_else(|| Error::Invalid(format!("a call of {} lacks an argument", self.name)))
    }

    fn number(&mut self) -> Result<Number> {
        self.argument()?.operand.number()
    }

    fn numbers(&mut self, count: usize) -> Result<Vec<Number>> {
        (0..count).map(|_| self.number()).collect()
    }

    fn remaining(&mut self) -> Result<Vec<Number>> {
        self.numbers(self.arguments.len())
    }

    fn word(&mut self) -> Result<Value> {
        Ok(self.number()?.word())
    }

    fn words<const N: usize>(&mut self) -> Result<[Value; N]> {
        let numbers = self.numbers(N)?;
        Ok(std::array::from_fn(|place| numbers[place].word()))
    }

    /// `None` if the argument is undefined.
    fn optional(&mut self) -> Result<Option<Value>> {
        let Argument { operand, is_undefined, .. } = self.argument()?;
        Ok(Some(operand.number()?.word()).filter(|_| !is_undefined))
    }

    fn constant(&mut self) -> Result<u32> {
        self.argument()?.constant.ok_or_else(|| Error::Invalid(format!("a call of {} lacks a constant", self.name)))
    }

    /// The entry of `table` that the next argument chooses.
    fn choice<T: Copy>(&mut self, table: &[T]) -> Result<T> {
        let chosen = table.get(self.constant()? as usize).copied();
        chosen.ok_or_else(|| Error::Invalid(format!("a call of {} has an unknown mode", self.name)))
    }

    /// The type that it is overloaded for.
    fn scalar(&self) -> Scalar {
        self.results.first().copied().unwrap_or(UINT)
    }

    /// Its results, from words that hold them as registers and texels do.
    fn typed(&self, words: &[Value]) -> Vec<Number> {
        let scalar = if matches!(self.scalar(), Scalar::Float(_)) { FLOAT } else { UINT };
        words.iter().map(|&word| Number::new(scalar, word)).collect()
    }

    fn refusal(&self) -> Error {
        let feature = match self.opcode.0 {
            141..=161 | 213 => "ray tracing",
            168..=173 => "mesh shaders",
            174..=177 => "sampler feedback",
            178..=215 => "ray queries",
            238..=253 => "work graphs",
            258.. => return Error::Unsupported(format!("operation {}, of shader model 6.9 or later", self.opcode.0)),
            _ => return Error::Unsupported(format!("the operation {}", self.name)),
        };
        Error::Unsupported(feature.into())
    }
}

impl Translator<'_> {
    pub(super) fn operation(&mut self, opcode: Opcode, instruction: &Instruction) -> Result<Operand> {
        let scope = self.frame.scope;
        let mut arguments = Vec::new();
        for &id in instruction.operands.iter().skip(2) {
            let is_undefined = matches!(scope.value(id)?.definition, Definition::Undefined);
            let constant = scope.constant(id).map(|bits| bits as u32);
            arguments.push(Argument { operand: self.operand(id)?, is_undefined, constant });
        }
        let mut call = Call { opcode, name: opcode.name(), arguments: arguments.into_iter(), results: Vec::new() };
        if let Some(binding) = self.views.create(&mut self.builder, &mut call)? {
            return Ok(Operand::Handle(binding));
        }
        if let Some(result) = instruction.result {
            call.results = self.scalars(self.type_of(result)?)?;
        }
        // What a family leaves out, such as the status of a tiled resource, is zero.
        let mut numbers = self.maths(&mut call)?.into_iter();
        let fit = |&scalar: &Scalar| match numbers.next() {
            Some(number) => self.builder.convert(number, scalar),
            None => Number::new(scalar, Builder::ZERO),
        };
        Ok(Operand::Numbers(call.results.iter().map(fit).collect()))
    }
}

/// The word that holds a number in a register or a texel of the type `declared`.
fn register_word(builder: &mut Builder, number: Number, declared: Scalar) -> Value {
    let number = if matches!(declared, Scalar::Int(_)) { signed(builder, number) } else { number };
    builder.convert(number, widened(number.scalar)).word()
}

fn unsigned(words: &[Value]) -> Vec<Number> {
    words.iter().map(|&word| Number::new(UINT, word)).collect()
}

fn boolean(word: Value) -> Vec<Number> {
    vec![Number::new(Scalar::Bool, word)]
}

fn wrong_resource() -> Error {
    invalid("it uses a resource as one of another kind")
}
