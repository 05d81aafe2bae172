//! Pointers, and the access chains that move them.

use std::rc::Rc;

use ::spirv::Op;

use super::{
    Translator, invalid,
    items::Item,
    ports::{Ports, Vertex},
    types::{List, ListKind, Shape, Type},
    unsupported, wrong_type,
};
use crate::{
    Matrix, Scalar,
    ir::{Array, Binary, Builder, Expression, Handle, Memory, Result, Value, Variable, Wide, library::Function},
    names,
    spirv::{
        Target,
        binary::{Id, Instruction},
    },
};

/// What a pointer leads into.
#[derive(Clone)]
pub enum Root {
    Variables {
        first: Variable,
        words: u32,
    },
    Array(Array),
    Cell(usize),
    Ports(Ports),
    /// Without an explicit layout, a number takes four bytes or eight.
    Memory {
        memory: Memory,
        is_explicit: bool,
        is_read_only: bool,
    },
    /// A resource, whose array may still be to index.
    Descriptors(Handle),
    Zeros,
}

#[derive(Clone)]
pub struct Pointer {
    pub root: Root,
    /// The type that it points to.
    pub of: Rc<Type>,
    /// Its place is the sum of these two: in bytes for memory, and otherwise in words.
    pub offset: Value,
    pub displacement: u32,
    /// What `OpPtrAccessChain` steps by.
    pub stride: Option<u32>,
    /// That of the member that it lies in.
    pub matrix: Matrix,
    /// It is a column of a row-major matrix.
    pub is_scattered: bool,
    /// As the source would write it. Only what the shader can write and a person can watch has one.
    pub name: Option<Rc<str>>,
    /// For a debugger, the vector that it is a component of.
    pub vector: Option<Rc<Pointer>>,
}

impl Root {
    pub fn address(words: [Value; 2]) -> Self {
        Self::Memory { memory: Memory::Address(words), is_explicit: true, is_read_only: false }
    }

    pub fn is_same_variable(&self, other: &Self) -> bool {
        let resource = |root: &Self| match root {
            Self::Descriptors(handle) | Self::Memory { memory: Memory::Buffer(handle), .. } => Some(handle.resource),
            _ => None,
        };
        match (self, other) {
            (Self::Array(one), Self::Array(other)) => one == other,
            (Self::Memory { memory: Memory::Shared, .. }, Self::Memory { memory: Memory::Shared, .. }) => true,
            _ => resource(self).is_some() && resource(self) == resource(other),
        }
    }

    /// How many units of a pointer's place make a word. `None` where the layout is explicit.
    fn word_size(&self) -> Option<u32> {
        match self {
            Self::Memory { is_explicit, .. } => (!is_explicit).then_some(4),
            _ => Some(1),
        }
    }
}

impl Pointer {
    pub fn new(root: Root, of: Rc<Type>) -> Self {
        Self {
            root,
            of,
            offset: Builder::ZERO,
            displacement: 0,
            stride: None,
            matrix: Matrix::default(),
            is_scattered: false,
            name: None,
            vector: None,
        }
    }

    fn stride(&self) -> u32 {
        let explicit = self.stride.unwrap_or(self.of.bytes);
        self.root.word_size().map_or(explicit, |size| self.of.words.wrapping_mul(size))
    }

    fn element_stride(&self, list: &List) -> u32 {
        match (self.root.word_size(), list.kind) {
            (Some(word_size), _) => list.element.words.wrapping_mul(word_size),
            (None, ListKind::Matrix) if self.matrix.is_row_major => list.element.scalar.map_or(0, Scalar::size),
            (None, ListKind::Matrix) => self.matrix.stride,
            (None, ListKind::Vector) if self.is_scattered => self.matrix.stride,
            (None, _) => list.stride,
        }
    }
}

impl Translator<'_> {
    pub fn access_chain(&mut self, op: Op, of: &Type, operands: Instruction) -> Result<Item> {
        let mut pointer = Pointer::clone(&*self.pointer(operands.operand(0))?);
        let has_element = matches!(op, Op::PtrAccessChain | Op::InBoundsPtrAccessChain);
        if has_element {
            self.move_by_elements(&mut pointer, operands.operand(1))?;
        }
        for index in operands.operands_from(1 + usize::from(has_element)) {
            let index = self.word(index)?;
            let name = pointer.name.as_ref().map(|name| self.part_name(name, &pointer.of, self.builder.known(index)));
            let is_vector = matches!(pointer.of.shape, Shape::List(List { kind: ListKind::Vector, .. }));
            let vector = (is_vector && self.builder.is_listed).then(|| Rc::new(pointer.clone()));
            pointer = Pointer { name, vector, ..self.step(&pointer, index)? };
        }
        if let Shape::Pointer { stride, .. } = of.shape {
            pointer.stride = stride;
        }
        Ok(Item::Pointer(Rc::new(pointer)))
    }

    /// The pointer to an element or a member. It has no name.
    pub fn step(&mut self, from: &Pointer, index: Value) -> Result<Pointer> {
        self.spend(1)?;
        let mut to = Pointer { name: None, vector: None, ..from.clone() };
        match &from.of.shape {
            Shape::Struct { members, .. } => {
                let member = self.builder.known(index).and_then(|index| members.get(index as usize));
                let member = member.ok_or_else(|| invalid("it names a member that a structure lacks"))?;
                let start = from.root.word_size().map_or(member.offset, |size| member.first_word.wrapping_mul(size));
                to.displacement = to.displacement.wrapping_add(start);
                to.matrix = member.matrix;
                to.of = member.of.clone();
            }
            Shape::List(list) => {
                to.of = list.element.clone();
                to.is_scattered = list.kind == ListKind::Matrix && from.matrix.is_row_major;
                self.index_list(&mut to, list, index, from.element_stride(list))?;
            }
            _ => return Err(invalid("it indexes what has no parts")),
        }
        Ok(to)
    }

    fn index_list(&mut self, pointer: &mut Pointer, list: &List, index: Value, stride: u32) -> Result<()> {
        match &mut pointer.root {
            Root::Descriptors(handle) => {
                let before = self.builder.binary_with(Binary::Multiply, handle.element, list.length.unwrap_or(0));
                let element = self.builder.binary(Binary::Add, before, index);
                let handle = Handle { element, ..*handle };
                pointer.root = self.resource_root(handle, &pointer.of);
                return Ok(());
            }
            Root::Ports(Ports { vertex: vertex @ Vertex::Pending, .. }) => {
                *vertex = Vertex::Chosen(index);
                return Ok(());
            }
            Root::Ports(ports) if self.builder.known(index).is_none() => {
                let length = list.length.unwrap_or(0);
                self.spend(ports.offsets.len().saturating_mul(length as usize))?;
                ports.spread(length, stride);
            }
            _ => {}
        }
        self.advance(pointer, index, stride);
        Ok(())
    }

    /// A block is memory, once any array of it has been indexed.
    pub fn resource_root(&self, handle: Handle, of: &Type) -> Root {
        let Shape::Struct { .. } = of.shape else { return Root::Descriptors(handle) };
        let is_read_only = self.builder.shader.resources[handle.resource as usize].is_read_only;
        Root::Memory { memory: Memory::Buffer(handle), is_explicit: true, is_read_only }
    }

    fn advance(&mut self, pointer: &mut Pointer, index: Value, stride: u32) {
        if let Some(index) = self.builder.known(index) {
            pointer.displacement = pointer.displacement.wrapping_add(index.wrapping_mul(stride));
        } else {
            let distance = self.builder.binary_with(Binary::Multiply, index, stride);
            pointer.offset = self.builder.binary(Binary::Add, pointer.offset, distance);
        }
    }

    fn move_by_elements(&mut self, pointer: &mut Pointer, count: Id) -> Result<()> {
        let count = self.number(count)?;
        let stride = pointer.stride();
        match pointer.root {
            // An address can move backwards, and further than an offset reaches.
            Root::Memory { memory: Memory::Address(start), .. } => {
                let count = self.signed(count);
                let count = self.builder.convert(count, Scalar::Int(8));
                let stride = self.builder.literal(Scalar::Int(8), stride.into());
                let distance = self.builder.apply(Function::Multiply, &[count, stride])?;
                pointer.root = Root::address(self.builder.wide(Wide::Add, start, distance.words));
            }
            _ => self.advance(pointer, count.word(), stride),
        }
        Ok(())
    }

    pub fn offset(&mut self, pointer: &Pointer) -> Value {
        self.builder.binary_with(Binary::Add, pointer.offset, pointer.displacement)
    }

    pub fn address(&mut self, pointer: &Pointer) -> Result<[Value; 2]> {
        let Root::Memory { memory: Memory::Address(start), .. } = pointer.root else { return Err(wrong_type()) };
        let offset = self.offset(pointer);
        Ok(if offset == Builder::ZERO { start } else { self.builder.wide(Wide::Add, start, [offset, Builder::ZERO]) })
    }

    pub fn array_length(&mut self, operands: Instruction) -> Result<Value> {
        let [block, member] = operands.operands();
        let block = self.pointer(block)?;
        let member = self.builder.constant(member);
        let array = self.step(&block, member)?;
        let (Root::Memory { memory: Memory::Buffer(handle), .. }, Some(list)) = (&array.root, array.of.as_array())
        else {
            return Err(wrong_type());
        };
        let size = self.builder.value(Expression::BufferSize(*handle));
        let start = self.offset(&array);
        let end = self.builder.binary(Binary::UnsignedMax, size, start);
        let bytes = self.builder.binary(Binary::Subtract, end, start);
        Ok(self.builder.binary_with(Binary::UnsignedDivide, bytes, list.stride))
    }

    /// `OpPtrEqual`, `OpPtrNotEqual` and `OpPtrDiff`.
    pub fn compare_pointers(&mut self, op: Op, operands: Instruction) -> Result<Value> {
        let left = self.pointer(operands.operand(0))?;
        let right = self.pointer(operands.operand(1))?;
        if !left.root.is_same_variable(&right.root) {
            return Err(unsupported("a comparison of pointers to different variables"));
        }
        let [from, to] = [self.offset(&right), self.offset(&left)];
        let distance = self.builder.binary(Binary::Subtract, to, from);
        Ok(match op {
            Op::PtrEqual => self.builder.binary_with(Binary::Equal, distance, 0),
            Op::PtrNotEqual => self.builder.binary_with(Binary::NotEqual, distance, 0),
            _ => self.builder.binary_with(Binary::SignedDivide, distance, left.stride()),
        })
    }

    /// `index` is `None` where it is known only as the shader runs.
    pub fn part_name(&self, name: &str, of: &Type, index: Option<u32>) -> Rc<str> {
        let name = match (&of.shape, index) {
            (Shape::Struct { id, .. }, Some(index)) => {
                let member = self.declarations.name_or_number(Target::member(*id, index));
                if name.is_empty() { member } else { format!("{name}.{member}") }
            }
            (Shape::List(List { kind: ListKind::Vector, .. }), Some(index @ 0..4)) => {
                format!("{name}.{}", ["x", "y", "z", "w"][index as usize])
            }
            (_, Some(index)) => format!("{name}[{index}]"),
            (_, None) => format!("{name}[]"),
        };
        names::truncated(&name).into()
    }
}
