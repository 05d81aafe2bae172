//! What each of LLVM's values becomes, and the numbers that its type is made of.

use super::{Translator, invalid, memory::Pointer, operations::Binding, unsupported};
use crate::{
    Scalar,
    d3d::bitcode::{Definition, Type, TypeId, Types, ValueId},
    ir::{Builder, Error, Result, Value, library::Number},
    limits,
};

#[derive(Clone, PartialEq)]
pub enum Operand {
    /// A scalar, or all those of a vector, an array or a structure.
    Numbers(Vec<Number>),
    Pointer(Pointer),
    Handle(Binding),
    /// An undefined pointer or handle, or a pointer that only marks a lifetime. It is an error to use it.
    Unusable,
}

impl Operand {
    pub fn numbers(self) -> Result<Vec<Number>> {
        if let Self::Numbers(numbers) = self { Ok(numbers) } else { Err(invalid("it computes with what is no number")) }
    }

    pub fn number(self) -> Result<Number> {
        if let [number] = self.numbers()?[..] { Ok(number) } else { Err(invalid("it has a vector for a scalar")) }
    }

    /// The part of it that can change as the shader runs.
    pub fn words_mut(&mut self) -> Vec<&mut Value> {
        match self {
            Self::Numbers(numbers) => numbers.iter_mut().flat_map(used_words).collect(),
            Self::Pointer(pointer) => vec![&mut pointer.index],
            Self::Handle(binding) => vec![&mut binding.element],
            Self::Unusable => Vec::new(),
        }
    }

    /// Two with the same shape differ only in their words.
    pub fn shape(&self) -> Self {
        let mut shape = self.clone();
        shape.words_mut().into_iter().for_each(|word| *word = Builder::ZERO);
        shape
    }
}

fn used_words(number: &mut Number) -> &mut [Value] {
    let count = number.used_words().len();
    &mut number.words[..count]
}

/// What a type holds. In memory each number has a word to itself, or two.
#[derive(Clone, Copy, Default)]
pub struct Size {
    pub numbers: u32,
    pub words: u32,
    has_pointers: bool,
}

impl Size {
    fn plus(self, other: Self) -> Self {
        Self {
            numbers: self.numbers.saturating_add(other.numbers),
            words: self.words.saturating_add(other.words),
            has_pointers: self.has_pointers || other.has_pointers,
        }
    }

    fn times(self, count: u32) -> Self {
        Self { numbers: self.numbers.saturating_mul(count), words: self.words.saturating_mul(count), ..self }
    }
}

pub fn sizes(types: &Types) -> Vec<Size> {
    let mut sizes: Vec<Size> = Vec::new();
    for of in types.all() {
        sizes.push(match *of {
            Type::Integer { bits } | Type::Float { bits } => {
                Size { numbers: 1, words: bits.div_ceil(32), has_pointers: false }
            }
            Type::Array { element, length } | Type::Vector { element, length } => sizes[element].times(length),
            Type::Struct { ref members, .. } => members.iter().fold(Size::default(), |sum, &it| sum.plus(sizes[it])),
            _ => Size { has_pointers: true, ..Size::default() },
        });
    }
    sizes
}

impl Translator<'_> {
    /// A half that is only a minimum precision is run as a float.
    pub fn scalar(&self, of: TypeId) -> Result<Scalar> {
        Ok(match self.module.types[self.module.types.innermost(of)] {
            Type::Integer { bits: 1 } => Scalar::Bool,
            Type::Integer { bits: bits @ (8 | 16 | 32 | 64) } => Scalar::Uint(bits as u8 / 8),
            Type::Integer { bits } => return Err(Error::Unsupported(format!("integers of {bits} bits"))),
            Type::Float { bits: 16 } if !self.has_native_16_bits => Scalar::Float(4),
            Type::Float { bits } => Scalar::Float(bits as u8 / 8),
            _ => return Err(invalid("it computes with what is no number")),
        })
    }

    /// The type of each number in a value.
    pub fn scalars(&mut self, of: TypeId) -> Result<Vec<Scalar>> {
        let count = self.sizes[of].numbers as usize;
        if count > limits::TABLE_NUMBERS {
            return Err(Error::TooLarge { what: "numbers in one value", limit: limits::TABLE_NUMBERS });
        }
        self.spend(count + 1)?;
        Ok(match self.module.types[of] {
            _ if count == 0 => Vec::new(),
            Type::Array { element, length } | Type::Vector { element, length } => {
                self.scalars(element)?.repeat(length as usize)
            }
            Type::Struct { ref members, .. } => {
                members.iter().map(|&member| self.scalars(member)).collect::<Result<Vec<_>>>()?.concat()
            }
            _ => vec![self.scalar(of)?],
        })
    }

    /// The size of what comes before a part of an aggregate.
    pub fn size_before(&mut self, aggregate: TypeId, place: u64) -> Result<Size> {
        let part = self.module.types.part(aggregate, Some(place))?;
        let Type::Struct { members, .. } = &self.module.types[aggregate] else {
            return Ok(self.sizes[part].times(place as u32));
        };
        self.spend(members.len())?;
        let earlier = members.iter().take(place as u32 as usize);
        Ok(earlier.fold(Size::default(), |sum, &member| sum.plus(self.sizes[member])))
    }

    pub fn type_of(&self, id: ValueId) -> Result<TypeId> {
        Ok(self.frame.scope.value(id)?.of)
    }

    pub fn operand(&mut self, id: ValueId) -> Result<Operand> {
        let known = self.frame.values.get(&id).or_else(|| self.globals.get(&id)).cloned();
        let operand = known.map_or_else(|| self.constant(id), Ok)?;
        self.spend(if let Operand::Numbers(numbers) = &operand { numbers.len() + 1 } else { 1 })?;
        Ok(operand)
    }

    pub fn numbers(&mut self, id: ValueId) -> Result<Vec<Number>> {
        self.operand(id)?.numbers()
    }

    pub fn word(&mut self, id: ValueId) -> Result<Value> {
        Ok(self.operand(id)?.number()?.word())
    }

    /// A constant can be made of others, and in damaged code of itself.
    fn constant(&mut self, id: ValueId) -> Result<Operand> {
        self.frame.depth += 1;
        if self.frame.depth > limits::DEPTH {
            return Err(Error::TooLarge { what: "levels of nested constants and calls", limit: limits::DEPTH });
        }
        let constant = self.evaluate_constant(id);
        self.frame.depth -= 1;
        constant
    }

    fn evaluate_constant(&mut self, id: ValueId) -> Result<Operand> {
        let value = self.frame.scope.value(id)?;
        Ok(Operand::Numbers(match &value.definition {
            Definition::Undefined | Definition::Zero if self.sizes[value.of].has_pointers => {
                return Ok(Operand::Unusable);
            }
            Definition::Undefined | Definition::Zero => {
                self.scalars(value.of)?.into_iter().map(|scalar| Number::new(scalar, Builder::ZERO)).collect()
            }
            &Definition::Number(bits) => vec![self.literal(value.of, bits)?],
            Definition::Numbers(all) => all.iter().map(|&bits| self.literal(value.of, bits)).collect::<Result<_>>()?,
            Definition::Aggregate(parts) => {
                let mut numbers = Vec::new();
                for &part in parts {
                    numbers.extend(self.numbers(part)?);
                    if numbers.len() > self.sizes[value.of].numbers.min(limits::TABLE_NUMBERS as u32) as usize {
                        return Err(invalid("a constant has more numbers than its type or the limit allows"));
                    }
                }
                numbers
            }
            Definition::Expression(instruction) => return self.compute(instruction, value.of),
            Definition::Variable(_) | Definition::Function(_) => return Err(unsupported("linking by global names")),
            Definition::Parameter | Definition::Result => return Err(invalid("it uses a value before it defines it")),
        }))
    }

    fn literal(&mut self, of: TypeId, bits: u64) -> Result<Number> {
        let scalar = self.scalar(of)?;
        let is_half = self.module.types[self.module.types.innermost(of)] == Type::Float { bits: 16 };
        let exact = self.builder.literal(if is_half { Scalar::Float(2) } else { scalar }, bits);
        Ok(self.builder.convert(exact, scalar))
    }
}
