//! Types, with the sizes that flatten them and the layouts that place them in memory.

use std::{collections::HashMap, rc::Rc};

use ::spirv::{Decoration, Op, StorageClass};

use super::{Translator, wrong_type};
use crate::{
    Matrix, Scalar,
    ir::{Error, Result},
    limits,
    spirv::{
        Image, Target,
        binary::{Id, Instruction},
    },
};

/// A device address is a number like any other, until it is followed.
pub const ADDRESS: Scalar = Scalar::Uint(8);

#[derive(Default)]
pub struct Type {
    pub shape: Shape,
    /// That of a scalar, a vector, a matrix or an address.
    pub scalar: Option<Scalar>,
    /// It consists of numbers alone.
    pub is_plain: bool,
    pub numbers: u32,
    /// Its size where it has no explicit layout: a word to a number, or two for 64 bits.
    pub words: u32,
    /// No less than its size in an explicit layout.
    pub bytes: u32,
    depth: usize,
}

#[derive(Default)]
pub enum Shape {
    Scalar,
    List(List),
    Struct {
        id: Id,
        members: Vec<Member>,
    },
    Pointer {
        pointee: Id,
        stride: Option<u32>,
    },
    /// With or without its sampler.
    Image(Image),
    Sampler,
    /// Void, and every type that cannot be run.
    #[default]
    Other,
}

pub struct List {
    pub kind: ListKind,
    pub element: Rc<Type>,
    /// `None` for a runtime array.
    pub length: Option<u32>,
    pub stride: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ListKind {
    Vector,
    Matrix,
    Array,
}

pub struct Member {
    pub of: Rc<Type>,
    pub offset: u32,
    /// The layout of any matrix in it.
    pub matrix: Matrix,
    pub first_number: u32,
    pub first_word: u32,
}

impl Type {
    /// How many elements or members it has.
    pub fn parts(&self) -> u32 {
        match &self.shape {
            Shape::List(list) => list.length.unwrap_or(0),
            Shape::Struct { members, .. } => members.len() as u32,
            _ => 0,
        }
    }

    /// An element or a member, and the place of its first number.
    pub fn part(&self, index: u32) -> Result<(&Rc<Type>, u32)> {
        match &self.shape {
            _ if index >= self.parts() => Err(wrong_type()),
            Shape::List(list) => Ok((&list.element, index.saturating_mul(list.element.numbers))),
            Shape::Struct { members, .. } => Ok((&members[index as usize].of, members[index as usize].first_number)),
            _ => Err(wrong_type()),
        }
    }

    pub fn as_array(&self) -> Option<&List> {
        match &self.shape {
            Shape::List(list) if list.kind == ListKind::Array => Some(list),
            _ => None,
        }
    }

    /// The type without its array dimensions.
    pub fn innermost(&self) -> &Self {
        self.as_array().map_or(self, |array| array.element.innermost())
    }

    /// How many of the innermost it holds. `None` if that has no bound.
    pub fn element_count(&self) -> Option<u32> {
        self.as_array().map_or(Some(1), |array| Some(array.length?.saturating_mul(array.element.element_count()?)))
    }

    /// The scalar, if it is one number.
    pub fn as_number(&self) -> Option<Scalar> {
        self.scalar.filter(|_| !matches!(self.shape, Shape::List(_)))
    }

    pub fn numeric_scalar(&self) -> Result<Scalar> {
        self.scalar.ok_or_else(wrong_type)
    }

    fn number(shape: Shape, scalar: Scalar) -> Self {
        let bytes = scalar.size();
        Self { shape, scalar: Some(scalar), is_plain: true, numbers: 1, words: bytes.div_ceil(4), bytes, depth: 0 }
    }

    fn list(list: List) -> Self {
        let length = list.length.unwrap_or(0);
        let element = &list.element;
        Self {
            scalar: element.scalar.filter(|_| list.kind != ListKind::Array),
            is_plain: element.is_plain,
            numbers: element.numbers.saturating_mul(length),
            words: element.words.saturating_mul(length),
            bytes: list.stride.saturating_mul(length),
            depth: element.depth + 1,
            shape: Shape::List(list),
        }
    }

    fn opaque(shape: Shape) -> Self {
        Self { shape, ..Self::default() }
    }
}

#[derive(Default)]
pub struct Types {
    by_id: HashMap<Id, Rc<Type>>,
    other: Rc<Type>,
}

impl Types {
    pub fn get(&self, id: Id) -> Rc<Type> {
        self.by_id.get(&id).unwrap_or(&self.other).clone()
    }
}

impl Translator<'_> {
    pub fn declare_type(&mut self, declaration: Instruction) -> Result<()> {
        let [id, inner, count] = declaration.operands();
        let stride = self.declarations.decoration(Target::whole(id), Decoration::ArrayStride);
        let element = self.types.get(inner);
        let list = |kind, length| {
            Type::list(List { kind, length, stride: stride.unwrap_or(element.bytes), element: element.clone() })
        };
        let declared = match declaration.op() {
            Some(Op::TypeVector) if element.as_number().is_some() && count <= 16 => list(ListKind::Vector, Some(count)),
            Some(Op::TypeMatrix) if element.depth == 1 && count <= 4 => list(ListKind::Matrix, Some(count)),
            Some(Op::TypeArray) => list(ListKind::Array, Some(self.constant(count)?)),
            Some(Op::TypeRuntimeArray) => list(ListKind::Array, None),
            Some(Op::TypeStruct) => self.structure(declaration),
            Some(Op::TypePointer) => {
                let [_result, class, pointee] = declaration.operands();
                let shape = Shape::Pointer { pointee, stride };
                let is_address = class == StorageClass::PhysicalStorageBuffer as u32;
                if is_address { Type::number(shape, ADDRESS) } else { Type::opaque(shape) }
            }
            Some(Op::TypeImage) => Type::opaque(Shape::Image(Image::read(declaration))),
            Some(Op::TypeSampledImage) => match element.shape {
                Shape::Image(image) => Type::opaque(Shape::Image(image)),
                _ => return Err(wrong_type()),
            },
            Some(Op::TypeSampler) => Type::opaque(Shape::Sampler),
            _ => self.declarations.scalar(id).map(|scalar| Type::number(Shape::Scalar, scalar)).unwrap_or_default(),
        };
        if declared.depth > limits::DEPTH {
            return Err(Error::TooLarge { what: "levels of nested types", limit: limits::DEPTH });
        }
        self.types.by_id.insert(id, Rc::new(declared));
        Ok(())
    }

    fn structure(&self, declaration: Instruction) -> Type {
        let id = declaration.operand(0);
        let mut whole = Type { is_plain: true, ..Type::default() };
        let mut members = Vec::new();
        for (index, member_type) in (0..).zip(declaration.operands_from(1)) {
            let target = Target::member(id, index);
            let of = self.types.get(member_type);
            let offset = self.declarations.decoration(target, Decoration::Offset).unwrap_or(0);
            let matrix = self.declarations.matrix_layout(target);
            let end = offset.saturating_add(of.bytes.max(matrix.stride.saturating_mul(4)));
            members.push(Member {
                of: of.clone(),
                offset,
                matrix,
                first_number: whole.numbers,
                first_word: whole.words,
            });
            whole.is_plain &= of.is_plain;
            whole.numbers = whole.numbers.saturating_add(of.numbers);
            whole.words = whole.words.saturating_add(of.words);
            whole.bytes = whole.bytes.max(end);
            whole.depth = whole.depth.max(of.depth + 1);
        }
        Type { shape: Shape::Struct { id, members }, ..whole }
    }
}
