//! What an ID stands for, and the cells that carry it from one block to another.

use std::rc::Rc;

use super::{
    Translator, invalid,
    pointers::{Pointer, Root},
    types::{ADDRESS, Shape, Type},
    unsupported, wrong_type,
};
use crate::{
    ir::{Builder, Error, Handle, Memory, Result, Texel, Value, Variable, library::Number},
    spirv::{Image, binary::Id},
};

#[derive(Clone)]
pub enum Item {
    /// There are as many as the type has.
    Numbers {
        of: Rc<Type>,
        numbers: Rc<[Number]>,
    },
    /// A composite in memory that nothing writes. Only the parts that are used are ever loaded.
    Deferred(Rc<Pointer>),
    Pointer(Rc<Pointer>),
    /// A variable that is given its place when it is first used.
    Unplaced(Rc<Type>),
    Descriptor(Descriptor),
    TexelPointer(Rc<Texel>),
    /// A global that cannot be translated, which matters only if it is used.
    Refused(Rc<Error>),
}

/// An image, a sampler, or both.
#[derive(Clone, Copy)]
pub struct Descriptor {
    pub image: Option<Image>,
    pub texture: Handle,
    pub sampler: Handle,
}

/// Holds an item that depends on the path taken: a phi, a result, or a variable that is not numbers.
#[derive(Default)]
pub struct Cell {
    /// The first item that it was set to. Any other differs only in its words.
    pattern: Option<Item>,
    variables: Vec<Variable>,
}

impl Item {
    pub fn numbers(of: &Rc<Type>, numbers: Vec<Number>) -> Result<Self> {
        if !of.is_plain || numbers.len() != of.numbers as usize {
            return Err(wrong_type());
        }
        Ok(Self::Numbers { of: of.clone(), numbers: numbers.into() })
    }

    /// It also stands for what is undefined.
    pub fn zeros(of: &Rc<Type>) -> Self {
        Self::Deferred(Rc::new(Pointer::new(Root::Zeros, of.clone())))
    }

    /// Whether it is a null or undefined pointer or descriptor, which can stand for any other.
    fn is_blank(&self) -> bool {
        matches!(self, Self::Deferred(pointer) if matches!(pointer.root, Root::Zeros) && !pointer.of.is_plain)
    }

    /// Replaces each word that can differ between invocations.
    fn map_words(&self, replace: &mut dyn FnMut(Value) -> Value) -> Self {
        match self {
            Self::Numbers { of, numbers } => {
                let map = |&(mut number): &Number| {
                    let count = number.used_words().len();
                    number.words[..count].iter_mut().for_each(|word| *word = replace(*word));
                    number
                };
                Self::Numbers { of: of.clone(), numbers: numbers.iter().map(map).collect() }
            }
            Self::Pointer(pointer) => {
                let mut pointer = Pointer::clone(pointer);
                if let Root::Descriptors(handle) | Root::Memory { memory: Memory::Buffer(handle), .. } =
                    &mut pointer.root
                {
                    handle.element = replace(handle.element);
                }
                pointer.offset = replace(pointer.offset);
                pointer.vector = None;
                Self::Pointer(Rc::new(pointer))
            }
            Self::Descriptor(descriptor) => {
                let mut descriptor = *descriptor;
                descriptor.texture.element = replace(descriptor.texture.element);
                descriptor.sampler.element = replace(descriptor.sampler.element);
                Self::Descriptor(descriptor)
            }
            _ => self.clone(),
        }
    }

    fn words(&self) -> Vec<Value> {
        let mut words = Vec::new();
        self.map_words(&mut |word| {
            words.push(word);
            word
        });
        words
    }

    /// Fails unless the two differ only in their words.
    fn check_alike(&self, other: &Self) -> Result<()> {
        let resources = |descriptor: &Descriptor| [descriptor.texture.resource, descriptor.sampler.resource];
        match (self, other) {
            (Self::Numbers { .. }, Self::Numbers { .. }) => Ok(()),
            (Self::Pointer(one), Self::Pointer(other)) if one.root.is_same_variable(&other.root) => Ok(()),
            (Self::Descriptor(one), Self::Descriptor(other)) if resources(one) == resources(other) => Ok(()),
            _ => Err(unsupported("a pointer or an image that chooses between variables as the shader runs")),
        }
    }
}

impl Translator<'_> {
    pub fn item(&mut self, id: Id) -> Result<Item> {
        match self.items.get(&id).cloned() {
            Some(Item::Refused(error)) => Err(Error::clone(&error)),
            Some(Item::Unplaced(of)) => self.place(id, of),
            Some(item) => Ok(item),
            None => Err(Error::Invalid(format!("it uses %{id}, which has no value there"))),
        }
    }

    pub fn numbers(&mut self, id: Id) -> Result<Rc<[Number]>> {
        let item = self.item(id)?;
        self.numbers_of(&item)
    }

    pub fn numbers_of(&mut self, item: &Item) -> Result<Rc<[Number]>> {
        match item {
            Item::Numbers { numbers, .. } => self.spend(numbers.len()).map(|()| numbers.clone()),
            Item::Deferred(pointer) => Ok(self.read(pointer)?.into()),
            Item::Pointer(pointer) => Ok(Rc::new([Number { scalar: ADDRESS, words: self.address(pointer)? }])),
            _ => Err(wrong_type()),
        }
    }

    pub fn number(&mut self, id: Id) -> Result<Number> {
        self.numbers(id)?.first().copied().ok_or_else(wrong_type)
    }

    pub fn word(&mut self, id: Id) -> Result<Value> {
        self.number(id).map(Number::word)
    }

    /// The first word of each of a vector's components, and zeros after its end.
    pub fn words<const N: usize>(&mut self, id: Id) -> Result<[Value; N]> {
        let numbers = self.numbers(id)?;
        Ok(std::array::from_fn(|index| numbers.get(index).map_or(Builder::ZERO, |number| number.word())))
    }

    pub fn constant(&mut self, id: Id) -> Result<u32> {
        let word = self.word(id)?;
        self.builder.known(word).ok_or_else(|| invalid("an operand that must be a constant is not"))
    }

    pub fn pointer(&mut self, id: Id) -> Result<Rc<Pointer>> {
        let item = self.item(id)?;
        let of = match &item {
            Item::Pointer(pointer) => return Ok(pointer.clone()),
            Item::Numbers { of, .. } => of,
            Item::Deferred(pointer) => &pointer.of,
            _ => return Err(wrong_type()),
        };
        let Shape::Pointer { pointee, stride } = of.shape else { return Err(wrong_type()) };
        let root = if of.is_plain { Root::address(self.number(id)?.words) } else { Root::Zeros };
        Ok(Rc::new(Pointer { stride, ..Pointer::new(root, self.types.get(pointee)) }))
    }

    pub fn descriptor(&mut self, id: Id) -> Result<Descriptor> {
        match self.item(id)? {
            Item::Descriptor(descriptor) => Ok(descriptor),
            _ => Err(wrong_type()),
        }
    }

    /// An item of type `of`, with all that can differ between invocations in its words.
    fn settled(&mut self, item: Item, of: &Rc<Type>) -> Result<Item> {
        match &item {
            _ if of.is_plain => Item::numbers(of, self.numbers_of(&item)?.to_vec()),
            Item::Pointer(pointer) => {
                let offset = self.offset(pointer);
                Ok(Item::Pointer(Rc::new(Pointer { offset, displacement: 0, ..Pointer::clone(pointer) })))
            }
            _ => Ok(item),
        }
    }

    pub fn choose_item(&mut self, condition: Value, then: Item, otherwise: Item, of: &Rc<Type>) -> Result<Item> {
        match self.builder.known(condition) {
            Some(0) => return Ok(otherwise),
            Some(_) => return Ok(then),
            None if then.is_blank() => return Ok(otherwise),
            None if otherwise.is_blank() => return Ok(then),
            None => {}
        }
        let then = self.settled(then, of)?;
        let otherwise = self.settled(otherwise, of)?;
        then.check_alike(&otherwise)?;
        let mut others = otherwise.words().into_iter();
        Ok(then.map_words(&mut |word| self.builder.select(condition, word, others.next().unwrap_or(Builder::ZERO))))
    }

    pub fn new_cell(&mut self) -> usize {
        self.cells.push(Cell::default());
        self.cells.len() - 1
    }

    pub fn set_cell(&mut self, cell: usize, item: Item, of: &Rc<Type>) -> Result<()> {
        if item.is_blank() {
            return Ok(());
        }
        let item = self.settled(item, of)?;
        let words = item.words();
        let cell = &mut self.cells[cell];
        if let Some(pattern) = &cell.pattern {
            pattern.check_alike(&item)?;
        } else {
            cell.variables = words.iter().map(|_| self.builder.variable("")).collect();
            cell.pattern = Some(item);
        }
        for (&variable, word) in cell.variables.iter().zip(words) {
            self.builder.set(variable, word);
        }
        Ok(())
    }

    pub fn get_cell(&mut self, cell: usize, of: &Rc<Type>) -> Result<Item> {
        self.spend(self.cells[cell].variables.len())?;
        let Cell { pattern: Some(pattern), variables } = &self.cells[cell] else { return Ok(Item::zeros(of)) };
        let mut variables = variables.iter();
        Ok(pattern.map_words(&mut |_| variables.next().map_or(Builder::ZERO, |&variable| self.builder.get(variable))))
    }
}
