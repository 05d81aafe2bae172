//! Reads and writes places.
//!
//! Buffers and arrays take any index. Elsewhere, each place that the indices could choose is read and selected from.

use super::{
    compiler::Compiler,
    invalid,
    places::{Home, Index, Local, Part, Place, WORD_BYTES},
    types::{Datum, HANDLE, INT, Type, words_of},
    unsupported,
};
use crate::ir::{Array, Binary, Builder, Expression, Handle, Memory, Result, Value, Variable, library::Number};

/// The way to the words of a place.
enum Route {
    /// The value is what the indices add, in bytes.
    Memory(Memory, Value),
    /// The value is what the indices add, in words.
    Array(Array, Value),
    Choices(Vec<Choice>),
}

/// One setting of a place's indices.
struct Choice {
    condition: Value,
    offset: u32,
}

impl Compiler<'_> {
    /// A new variable of one invocation.
    pub fn local(&mut self, name: &str, of: Type) -> Result<Place> {
        let local = self.variables(name, &of)?;
        Ok(Place::new(of, Home::Local(local)))
    }

    pub fn variables(&mut self, name: &str, of: &Type) -> Result<Local> {
        if of.has_opaque() {
            return unsupported("variables that hold samplers or images");
        }
        let words = self.afford(of)?;
        let first = Variable(self.builder.shader.variables.len() as u32);
        for _ in 0..words {
            self.builder.variable(name);
        }
        Ok(Local { first, words })
    }

    pub fn read(&mut self, place: &Place) -> Result<Datum> {
        if place.instance_dimensions > 0 {
            return self.read_instances(place);
        }
        if let Home::Descriptors { resource } = place.home {
            return Ok(self.read_descriptor(place, resource));
        }
        let parts = self.parts(place)?;
        let route = self.route(place, parts.len())?;
        let numbers = parts.into_iter().map(|part| self.read_part(place, &route, part)).collect();
        Ok(Datum { of: place.of.clone(), numbers })
    }

    /// `datum` has the place's type.
    pub fn write(&mut self, place: &Place, datum: &Datum) -> Result<()> {
        let is_read_only = match place.home {
            Home::Words(_) | Home::Input { .. } | Home::Descriptors { .. } => true,
            Home::Buffer { resource } => self.builder.shader.resources[resource as usize].is_read_only,
            _ => place.instance_dimensions > 0,
        };
        if is_read_only {
            return invalid("what is assigned to cannot be changed");
        }
        let parts = self.parts(place)?;
        let route = self.route(place, parts.len())?;
        for (part, &number) in parts.into_iter().zip(&datum.numbers) {
            self.write_part(place, &route, part, number);
        }
        Ok(())
    }

    /// The memory and the offset of a place in a buffer or in shared memory.
    pub fn address(&mut self, place: &Place) -> Result<(Memory, Value)> {
        match self.route(place, 1)? {
            Route::Memory(memory, added) => Ok((memory, self.builder.binary_with(Binary::Add, added, place.offset))),
            _ => invalid("the operand is not in a buffer or in shared memory"),
        }
    }

    /// What `.length()` gives.
    pub fn length(&mut self, place: &Place) -> Result<Datum> {
        let length = match (self.fixed_length(place), place.of.element(), &place.home) {
            (Some(length), ..) => self.builder.constant(length),
            (None, Some(element), &Home::Buffer { resource }) => {
                let size = self.builder.value(Expression::BufferSize(handle(place, resource)));
                let size = self.builder.binary_with(Binary::UnsignedMax, size, place.offset);
                let bytes = self.builder.binary_with(Binary::Subtract, size, place.offset);
                let (stride, _) = place.layout.of_elements(&element);
                self.builder.binary_with(Binary::UnsignedDivide, bytes, stride)
            }
            _ => return invalid(format!("`{}` has no length", place.of)),
        };
        Ok(Datum::of_words(INT, &[length]))
    }

    fn fixed_length(&self, place: &Place) -> Option<u32> {
        place.of.length().or_else(|| match place.home {
            _ if place.instance_dimensions == 0 => None,
            Home::Input { .. } => Some(self.input_vertices()),
            Home::Patch { .. } => Some(self.builder.shader.modes.output_vertices),
            _ => None,
        })
    }

    /// Reads the whole of an array that has an element for each vertex.
    fn read_instances(&mut self, place: &Place) -> Result<Datum> {
        let length = self.fixed_length(place).unwrap_or(1).max(1);
        let of = place.of.element().unwrap_or(Type::Void).array(Some(length))?;
        self.afford(&of)?;
        let mut numbers = Vec::new();
        for index in 0..length {
            let index = self.builder.constant(index);
            let instance = self.element(place.clone(), index)?;
            numbers.extend(self.read(&instance)?.numbers);
        }
        Ok(Datum { of, numbers })
    }

    fn parts(&mut self, place: &Place) -> Result<Vec<Part>> {
        let mut parts = Vec::with_capacity(self.afford(&place.of)? as usize);
        place.layout.collect_parts(&place.of, place.offset, &mut parts)?;
        Ok(parts)
    }

    fn route(&mut self, place: &Place, parts: usize) -> Result<Route> {
        let is_array_indexed = place.indices.iter().any(|index| index.is_of_array);
        let array = match &place.home {
            Home::Buffer { resource } => {
                return Ok(Route::Memory(Memory::Buffer(handle(place, *resource)), self.sum(&place.indices, 1)));
            }
            Home::Shared => return Ok(Route::Memory(Memory::Shared, self.sum(&place.indices, 1))),
            Home::Local(local) if is_array_indexed => Some(self.arrays.promote(*local, &mut self.builder)),
            Home::Words(words) if is_array_indexed && !place.of.has_opaque() => {
                self.spend(words.len() / 8)?;
                self.arrays.table(words, &mut self.builder)
            }
            _ => None,
        };
        match array {
            Some(array) => Ok(Route::Array(array, self.sum(&place.indices, WORD_BYTES))),
            None => self.choices(&place.indices, parts).map(Route::Choices),
        }
    }

    /// What the indices add to an offset, in units of so many bytes.
    fn sum(&mut self, indices: &[Index], unit: u32) -> Value {
        indices.iter().fold(Builder::ZERO, |sum, index| {
            let term = self.builder.binary_with(Binary::Multiply, index.value, index.stride / unit);
            self.builder.binary(Binary::Add, sum, term)
        })
    }

    fn choices(&mut self, indices: &[Index], parts: usize) -> Result<Vec<Choice>> {
        let mut choices = vec![Choice { condition: self.builder.constant(u32::MAX), offset: 0 }];
        for index in indices {
            self.spend(choices.len().saturating_mul(index.length as usize).saturating_mul(parts.max(1)))?;
            let mut inner = Vec::new();
            for position in 0..index.length {
                let is_chosen = self.builder.binary_with(Binary::Equal, index.value, position);
                inner.extend(choices.iter().map(|outer| Choice {
                    condition: self.builder.select(outer.condition, is_chosen, Builder::ZERO),
                    offset: outer.offset + position * index.stride,
                }));
            }
            choices = inner;
        }
        Ok(choices)
    }

    fn read_part(&mut self, place: &Place, route: &Route, part: Part) -> Number {
        let mut number = Number::new(part.scalar, Builder::ZERO);
        let words = number.words.iter_mut().zip(part.offset / WORD_BYTES..).take(words_of(part.scalar) as usize);
        match *route {
            Route::Memory(memory, added) => {
                let offset = self.builder.binary_with(Binary::Add, added, part.offset);
                return self.builder.load(memory, offset, part.scalar);
            }
            Route::Array(array, added) => words.for_each(|(word, position)| {
                let index = self.builder.binary_with(Binary::Add, added, position);
                *word = self.builder.value(Expression::Element { array, index });
            }),
            Route::Choices(ref choices) => words.for_each(|(word, position)| {
                // A handle's resource is the same for every choice, and must stay a constant.
                if part.scalar == HANDLE {
                    *word = self.read_word(place, position);
                }
                for choice in choices {
                    let candidate = self.read_word(place, position + choice.offset / WORD_BYTES);
                    *word = self.builder.select(choice.condition, candidate, *word);
                }
            }),
        }
        number
    }

    fn write_part(&mut self, place: &Place, route: &Route, part: Part, number: Number) {
        let words = number.used_words().iter().copied().zip(part.offset / WORD_BYTES..);
        match *route {
            Route::Memory(memory, added) => {
                let offset = self.builder.binary_with(Binary::Add, added, part.offset);
                self.builder.store(memory, offset, number);
            }
            Route::Array(array, added) => words.for_each(|(value, position)| {
                let index = self.builder.binary_with(Binary::Add, added, position);
                self.builder.effect(Expression::SetElement { array, index, value });
            }),
            Route::Choices(ref choices) => words.for_each(|(value, position)| {
                for choice in choices {
                    self.write_word_if(choice.condition, place, position + choice.offset / WORD_BYTES, value);
                }
            }),
        }
    }

    fn read_word(&mut self, place: &Place, position: u32) -> Value {
        let vertex = place.instance;
        self.builder.value(match place.home {
            Home::Words(ref words) => return words.get(position as usize).copied().unwrap_or(Builder::ZERO),
            Home::Local(Local { first, .. }) | Home::Output { copy: first, .. } => {
                Expression::Get(Variable(first.0 + position))
            }
            Home::Input { first_slot, at: None } => Expression::Input { slot: first_slot + position, vertex },
            Home::Input { first_slot, at: Some(at) } => Expression::Interpolate { slot: first_slot + position, at },
            Home::Patch { first_slot } => Expression::ReadOutput { slot: first_slot + position, vertex },
            Home::Buffer { .. } | Home::Shared | Home::Descriptors { .. } => return Builder::ZERO,
        })
    }

    fn write_word_if(&mut self, condition: Value, place: &Place, position: u32, mut value: Value) {
        let is_certain = self.builder.known(condition) == Some(u32::MAX);
        if let Home::Patch { first_slot } = place.home {
            let output = Expression::Output { slot: first_slot + position, vertex: place.instance, value };
            if is_certain {
                return self.builder.effect(output);
            }
            // Another invocation may be writing a word that is not chosen, so that one is left alone.
            self.builder.begin_if(condition);
            self.builder.effect(output);
            return self.builder.end();
        }
        if !is_certain {
            let earlier = self.read_word(place, position);
            value = self.builder.select(condition, value, earlier);
        }
        if let Home::Local(Local { first, .. }) | Home::Output { copy: first, .. } = place.home {
            self.builder.set(Variable(first.0 + position), value);
        }
        if let Home::Output { first_slot, .. } = place.home {
            self.builder.effect(Expression::Output { slot: first_slot + position, vertex: None, value });
        }
    }
}

fn handle(place: &Place, resource: u32) -> Handle {
    Handle { resource, element: place.instance.unwrap_or(Builder::ZERO) }
}
