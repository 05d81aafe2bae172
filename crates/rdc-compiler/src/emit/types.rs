//! The types and constants that words have, and casts between them.

use rspirv::spirv::{Op, StorageClass};

use super::{
    Kind, Word,
    module::{Id, Module},
};

impl Module {
    pub fn scalar_type(&mut self, kind: Kind) -> Id {
        match kind {
            Kind::Float => self.declare_type(Op::TypeFloat, &[32]),
            Kind::Uint => self.declare_type(Op::TypeInt, &[32, 0]),
            Kind::Int => self.declare_type(Op::TypeInt, &[32, 1]),
            Kind::Bool => self.declare_type(Op::TypeBool, &[]),
        }
    }

    /// A scalar for one component.
    pub fn vector_type(&mut self, kind: Kind, components: usize) -> Id {
        let scalar = self.scalar_type(kind);
        if components == 1 { scalar } else { self.declare_type(Op::TypeVector, &[scalar, components as u32]) }
    }

    pub fn array_type(&mut self, element: Id, length: u32) -> Id {
        let length = self.uint(length.max(1));
        self.declare_type(Op::TypeArray, &[element, length])
    }

    pub fn pointer_type(&mut self, class: StorageClass, pointee: Id) -> Id {
        self.declare_type(Op::TypePointer, &[class as u32, pointee])
    }

    pub fn constant(&mut self, kind: Kind, bits: u32) -> Id {
        let of = self.scalar_type(kind);
        match (kind, bits) {
            (Kind::Bool, 0) => self.declare_constant(Op::ConstantFalse, of, &[]),
            (Kind::Bool, _) => self.declare_constant(Op::ConstantTrue, of, &[]),
            _ => self.declare_constant(Op::Constant, of, &[bits]),
        }
    }

    pub fn uint(&mut self, number: u32) -> Id {
        self.constant(Kind::Uint, number)
    }

    /// The same bits as another kind. Any that is not zero is true.
    pub fn cast(&mut self, word: Word, kind: Kind) -> Id {
        match (word.kind, kind) {
            (from, to) if from == to => word.id,
            (Kind::Bool, _) => {
                let [ones, zeros] = [u32::MAX, 0].map(|bits| self.uint(bits));
                let mask = self.word(Op::Select, Kind::Uint, &[word.id, ones, zeros]);
                self.cast(mask, kind)
            }
            (_, Kind::Bool) => {
                let operands = [self.cast(word, Kind::Uint), self.uint(0)];
                self.word(Op::INotEqual, kind, &operands).id
            }
            _ => self.word(Op::Bitcast, kind, &[word.id]).id,
        }
    }

    /// The words of a scalar or a vector.
    pub fn split(&mut self, id: Id, kind: Kind, components: usize) -> Vec<Word> {
        if components == 1 {
            return vec![Word { id, kind }];
        }
        (0..components as u32).map(|index| self.word(Op::CompositeExtract, kind, &[id, index])).collect()
    }

    /// A pointer to a part of a variable.
    pub fn part(&mut self, class: StorageClass, of: Id, variable: Id, indices: &[Id]) -> Id {
        if indices.is_empty() {
            return variable;
        }
        let pointer = self.pointer_type(class, of);
        self.value(Op::AccessChain, pointer, &[&[variable], indices].concat())
    }
}
