//! The table of types.

use std::{collections::HashMap, mem, ops::Index};

use super::{damaged, index, stream::Stream};
use crate::{
    ir::{Error, Result},
    limits, names,
};

pub type TypeId = usize;

mod code {
    pub const COUNT: u64 = 1;
    pub const VOID: u64 = 2;
    pub const FLOAT: u64 = 3;
    pub const DOUBLE: u64 = 4;
    pub const LABEL: u64 = 5;
    pub const OPAQUE: u64 = 6;
    pub const INTEGER: u64 = 7;
    pub const POINTER: u64 = 8;
    pub const HALF: u64 = 10;
    pub const ARRAY: u64 = 11;
    pub const VECTOR: u64 = 12;
    pub const METADATA: u64 = 16;
    pub const STRUCT: u64 = 18;
    pub const STRUCT_NAME: u64 = 19;
    pub const NAMED_STRUCT: u64 = 20;
    pub const FUNCTION: u64 = 21;
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Label,
    Metadata,
    Integer { bits: u32 },
    Float { bits: u32 },
    Pointer { to: TypeId, space: u32 },
    Array { element: TypeId, length: u32 },
    Vector { element: TypeId, length: u32 },
    Struct { name: Option<String>, members: Vec<TypeId> },
    Function { result: TypeId, parameters: Vec<TypeId> },
}

impl Type {
    /// The types that it is made of.
    fn parts(&self) -> Vec<TypeId> {
        match self {
            &Self::Pointer { to: part, .. } | &Self::Array { element: part, .. } => vec![part],
            &Self::Vector { element, .. } => vec![element],
            Self::Struct { members, .. } => members.clone(),
            Self::Function { result, parameters } => [&[*result], &parameters[..]].concat(),
            _ => Vec::new(),
        }
    }
}

/// Each type comes after its parts, as DXIL has no recursive ones, and none is deeper than [`limits::DEPTH`].
#[derive(Default)]
pub struct Types {
    list: Vec<Type>,
    depths: Vec<usize>,
    ids: HashMap<Type, TypeId>,
}

impl Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.list[id]
    }
}

impl Types {
    pub fn all(&self) -> &[Type] {
        &self.list
    }

    pub fn pointee(&self, pointer: TypeId) -> Result<TypeId> {
        if let Type::Pointer { to, .. } = self[pointer] {
            Ok(to)
        } else {
            Err(damaged("it follows what is no pointer"))
        }
    }

    /// The type of an aggregate's element or member. Only a structure needs its `place`.
    pub fn part(&self, aggregate: TypeId, place: Option<u64>) -> Result<TypeId> {
        let part = match &self[aggregate] {
            Type::Array { element, .. } | Type::Vector { element, .. } => Some(element),
            Type::Struct { members, .. } => place.and_then(|place| members.get(index(place))),
            _ => None,
        };
        part.copied().ok_or_else(|| damaged("it selects a part that a type lacks"))
    }

    /// The type without its array and vector dimensions.
    pub fn innermost(&self, id: TypeId) -> TypeId {
        self.part(id, None).map_or(id, |element| self.innermost(element))
    }

    pub(super) fn id(&self, field: u64) -> Result<TypeId> {
        Some(index(field)).filter(|&id| id < self.list.len()).ok_or_else(|| damaged("it names a type that it lacks"))
    }

    /// The ID of a type that an instruction implies.
    pub(super) fn intern(&mut self, implied: Type) -> Result<TypeId> {
        self.ids.get(&implied).copied().map_or_else(|| self.add(implied), Ok)
    }

    fn add(&mut self, new: Type) -> Result<TypeId> {
        let depth = new.parts().into_iter().map(|part| self.depths[part] + 1).max().unwrap_or(0);
        if depth > limits::DEPTH {
            return Err(Error::TooLarge { what: "levels of nested types", limit: limits::DEPTH });
        }
        let id = self.list.len();
        self.ids.entry(new.clone()).or_insert(id);
        self.list.push(new);
        self.depths.push(depth);
        Ok(id)
    }

    fn ids(&self, fields: &[u64]) -> Result<Vec<TypeId>> {
        fields.iter().map(|&field| self.id(field)).collect()
    }

    pub(super) fn read(&mut self, stream: &mut Stream) -> Result<()> {
        let mut name = String::new();
        while let Some(record) = stream.record()? {
            let [first, second] = record.first();
            let new = match record.code {
                code::COUNT => continue,
                code::STRUCT_NAME => {
                    name = names::from_bytes(&record.bytes(0));
                    continue;
                }
                code::VOID => Type::Void,
                code::LABEL => Type::Label,
                code::METADATA => Type::Metadata,
                code::HALF => Type::Float { bits: 16 },
                code::FLOAT => Type::Float { bits: 32 },
                code::DOUBLE => Type::Float { bits: 64 },
                code::INTEGER if matches!(first, 1..=64) => Type::Integer { bits: first as u32 },
                code::POINTER => Type::Pointer { to: self.id(first)?, space: second as u32 },
                code::ARRAY => Type::Array { element: self.id(second)?, length: first as u32 },
                code::VECTOR => Type::Vector { element: self.id(second)?, length: first as u32 },
                code::STRUCT => Type::Struct { name: None, members: self.ids(record.after(1))? },
                code::NAMED_STRUCT | code::OPAQUE => {
                    Type::Struct { name: Some(mem::take(&mut name)), members: self.ids(record.after(1))? }
                }
                code::FUNCTION => Type::Function { result: self.id(second)?, parameters: self.ids(record.after(2))? },
                _ => return Err(damaged("it has a type that DXIL does not")),
            };
            self.add(new)?;
        }
        Ok(())
    }
}
