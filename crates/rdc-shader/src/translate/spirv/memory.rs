//! Loads and stores, of whole composites and of their words.

use std::rc::Rc;

use super::{
    Translator, invalid,
    items::{Descriptor, Item},
    pointers::{Pointer, Root},
    types::Shape,
    unsupported, wrong_type,
};
use crate::{
    Scalar,
    ir::{Builder, Error, Expression, Result, Value, Variable, library::Number},
    spirv::binary::Id,
};

impl Translator<'_> {
    pub fn load(&mut self, pointer: Rc<Pointer>) -> Result<Item> {
        let descriptor = |image, handle| Ok(Item::Descriptor(Descriptor { image, texture: handle, sampler: handle }));
        match (&pointer.root, &pointer.of.shape) {
            (&Root::Cell(cell), _) => self.get_cell(cell, &pointer.of),
            (&Root::Descriptors(handle), &Shape::Image(image)) => descriptor(Some(image), handle),
            (&Root::Descriptors(handle), Shape::Sampler) => descriptor(None, handle),
            (Root::Descriptors(_), Shape::Other) => Err(unsupported("ray queries")),
            _ if pointer.of.scalar.is_none() && self.is_read_only(&pointer.root) => Ok(Item::Deferred(pointer)),
            _ => Item::numbers(&pointer.of, self.read(&pointer)?),
        }
    }

    fn is_read_only(&self, root: &Root) -> bool {
        match root {
            Root::Variables { .. } | Root::Cell(_) => false,
            Root::Array(array) => self.builder.shader.arrays[array.0 as usize].constant.is_some(),
            Root::Ports(ports) => !ports.is_output,
            Root::Memory { is_read_only, .. } => *is_read_only,
            Root::Descriptors(_) | Root::Zeros => true,
        }
    }

    pub fn read(&mut self, pointer: &Pointer) -> Result<Vec<Number>> {
        if !pointer.of.is_plain {
            return Err(opaque_composite());
        }
        let mut numbers = Vec::new();
        self.read_into(pointer, &mut numbers)?;
        Ok(numbers)
    }

    fn read_into(&mut self, pointer: &Pointer, numbers: &mut Vec<Number>) -> Result<()> {
        if let Some(scalar) = pointer.of.as_number() {
            numbers.push(self.read_number(pointer, scalar)?);
        }
        for index in 0..pointer.of.parts() {
            let part = self.part(pointer, index)?;
            self.read_into(&part, numbers)?;
        }
        Ok(())
    }

    pub fn part(&mut self, whole: &Pointer, index: u32) -> Result<Pointer> {
        self.builder.check()?;
        let index = self.builder.constant(index);
        self.step(whole, index)
    }

    fn read_number(&mut self, pointer: &Pointer, scalar: Scalar) -> Result<Number> {
        if let Root::Memory { memory, .. } = pointer.root {
            let offset = self.offset(pointer);
            return Ok(self.builder.load(memory, offset, scalar));
        }
        let mut number = Number::new(scalar, Builder::ZERO);
        for (word, index) in number.words.iter_mut().zip(0..pointer.of.words) {
            *word = self.read_word(pointer, pointer.displacement.wrapping_add(index))?;
        }
        Ok(number)
    }

    fn read_word(&mut self, pointer: &Pointer, displacement: u32) -> Result<Value> {
        Ok(match &pointer.root {
            Root::Variables { .. } => variable(pointer, displacement)?.map_or(Builder::ZERO, |it| self.builder.get(it)),
            &Root::Array(array) => {
                let index = self.offset(&Pointer { displacement, ..pointer.clone() });
                let table = self.builder.shader.arrays[array.0 as usize].constant.as_ref();
                match table.zip(self.builder.known(index)) {
                    Some((table, index)) => self.builder.constant(table.get(index as usize).copied().unwrap_or(0)),
                    None => self.builder.value(Expression::Element { array, index }),
                }
            }
            Root::Ports(ports) => self.read_ports(ports, pointer.offset, displacement)?,
            Root::Zeros => Builder::ZERO,
            Root::Memory { .. } | Root::Cell(_) | Root::Descriptors(_) => return Err(opaque_composite()),
        })
    }

    pub fn store_to(&mut self, target: Id, item: Item) -> Result<()> {
        if self.stand_in(target, &item)? {
            return Ok(());
        }
        let pointer = self.pointer(target)?;
        self.store(&pointer, item)
    }

    pub fn store(&mut self, pointer: &Pointer, item: Item) -> Result<()> {
        if let Root::Cell(cell) = pointer.root {
            return self.set_cell(cell, item, &pointer.of);
        }
        let numbers = self.numbers_of(&item)?;
        self.write(pointer, &numbers)
    }

    pub fn write(&mut self, pointer: &Pointer, numbers: &[Number]) -> Result<()> {
        self.write_parts(pointer, numbers)?;
        self.name_written(pointer, numbers)
    }

    fn write_parts(&mut self, pointer: &Pointer, numbers: &[Number]) -> Result<()> {
        if numbers.len() != pointer.of.numbers as usize {
            return Err(wrong_type());
        }
        if let (Some(_), &[number]) = (pointer.of.as_number(), numbers) {
            return self.write_number(pointer, number);
        }
        let mut rest = numbers;
        for index in 0..pointer.of.parts() {
            let part = self.part(pointer, index)?;
            self.write_parts(&part, rest.split_off(..part.of.numbers as usize).ok_or_else(wrong_type)?)?;
        }
        Ok(())
    }

    fn write_number(&mut self, pointer: &Pointer, number: Number) -> Result<()> {
        if self.is_read_only(&pointer.root) && !matches!(pointer.root, Root::Memory { .. }) {
            return Err(invalid("it writes to what can only be read"));
        }
        if let Root::Memory { memory, .. } = pointer.root {
            let offset = self.offset(pointer);
            self.builder.store(memory, offset, number);
            return Ok(());
        }
        for (value, index) in number.words.into_iter().zip(0..pointer.of.words) {
            let displacement = pointer.displacement.wrapping_add(index);
            match &pointer.root {
                &Root::Array(array) => {
                    let index = self.offset(&Pointer { displacement, ..pointer.clone() });
                    self.builder.effect(Expression::SetElement { array, index, value });
                }
                Root::Ports(ports) => self.write_ports(ports, pointer.offset, displacement, value)?,
                _ => {
                    if let Some(variable) = variable(pointer, displacement)? {
                        self.builder.set(variable, value);
                    }
                }
            }
        }
        Ok(())
    }
}

/// `None` past the end of what is pointed into.
fn variable(pointer: &Pointer, displacement: u32) -> Result<Option<Variable>> {
    match pointer.root {
        Root::Variables { first, words } if pointer.offset == Builder::ZERO => {
            Ok((displacement < words).then(|| Variable(first.0 + displacement)))
        }
        Root::Variables { .. } => Err(unsupported("a pointer to a local variable that is kept in another")),
        _ => Err(opaque_composite()),
    }
}

fn opaque_composite() -> Error {
    unsupported("a composite that holds images, samplers, pointers or a type that is not known")
}
