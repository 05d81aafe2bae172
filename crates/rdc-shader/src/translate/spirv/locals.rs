//! The places of an invocation's own variables.
//!
//! One that only constants index is a row of the IR's variables, and any other is an array. One that is written just
//! once, with a constant or a copy of uniforms, needs no place: compilers make such copies only to index them.

use std::{collections::HashMap, rc::Rc};

use ::spirv::{GlslStd450Op, Op};

use super::{
    Translator,
    items::Item,
    pointers::{Pointer, Root},
    types::Type,
};
use crate::{
    ir::{Array, ArrayDeclaration, Builder, Error, Memory, Result, Variable, library::Number},
    limits,
    spirv::{
        Declarations, Target,
        binary::{Id, Instruction, Instructions},
    },
};

#[derive(Clone, Copy, Default)]
struct Usage {
    is_indexed: bool,
    /// The instructions that write it. An initialiser is one.
    writes: u32,
}

/// How the module uses its pointers. Those that can lead into the same variable form a family.
#[derive(Default)]
pub struct Locals {
    /// A family's head has none.
    parents: HashMap<Id, Id>,
    /// By each family's head.
    usages: HashMap<Id, Usage>,
    /// Every call of a function shares its arrays.
    arrays: HashMap<Id, Array>,
    tables: HashMap<Vec<u32>, Array>,
}

impl Locals {
    pub fn survey(declarations: &Declarations, code: &[u8]) -> Self {
        let mut locals = Self::default();
        for instruction in Instructions::of(code) {
            locals.note(declarations, instruction);
        }
        locals
    }

    fn note(&mut self, declarations: &Declarations, instruction: Instruction) {
        let is_pointer = |id| declarations.type_declaration(id).is_some_and(|it| it.is(Op::TypePointer));
        let [result_type, result, base] = instruction.operands();
        match instruction.op() {
            Some(Op::Variable) if instruction.operand_count() > 3 => self.note_write(result),
            Some(Op::Store | Op::CopyMemory) => self.note_write(instruction.operand(0)),
            Some(Op::ExtInst)
                if [GlslStd450Op::Modf as u32, GlslStd450Op::Frexp as u32].contains(&instruction.operand(3)) =>
            {
                self.note_write(instruction.operand(5));
            }
            Some(Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain) => {
                self.join(base, result);
                let is_indexed = instruction.operands_from(3).any(|index| declarations.constant(index).is_none());
                self.usage(base).is_indexed |= is_indexed;
            }
            Some(Op::CopyObject) if is_pointer(result_type) => self.join(base, result),
            Some(op @ (Op::Select | Op::Phi)) if is_pointer(result_type) => {
                let (first, step) = if op == Op::Phi { (2, 2) } else { (3, 1) };
                instruction.operands_from(first).step_by(step).for_each(|choice| self.join(choice, result));
                self.usage(result).is_indexed = true;
            }
            Some(Op::FunctionCall) => {
                let head = declarations.function_body(base).iter().take(2 * instruction.operand_count());
                let parameters = head.filter(|it| it.is(Op::FunctionParameter));
                for (parameter, argument) in parameters.zip(instruction.operands_from(3)) {
                    if is_pointer(parameter.operand(0)) {
                        self.join(parameter.operand(1), argument);
                    }
                }
            }
            _ => {}
        }
    }

    fn note_write(&mut self, pointer: Id) {
        self.usage(pointer).writes += 1;
    }

    fn usage(&mut self, pointer: Id) -> &mut Usage {
        let head = self.head(pointer);
        self.usages.entry(head).or_default()
    }

    fn head(&mut self, mut id: Id) -> Id {
        while let Some(&parent) = self.parents.get(&id) {
            let Some(&grandparent) = self.parents.get(&parent) else { return parent };
            self.parents.insert(id, grandparent);
            id = grandparent;
        }
        id
    }

    fn join(&mut self, one: Id, other: Id) {
        let [head, joined] = [self.head(one), self.head(other)];
        if head != joined {
            self.parents.insert(joined, head);
            let added = self.usages.remove(&joined).unwrap_or_default();
            let usage = self.usage(head);
            usage.is_indexed |= added.is_indexed;
            usage.writes += added.writes;
        }
    }
}

impl Translator<'_> {
    /// An `OpVariable` of a function, or a private one.
    pub fn declare_local(&mut self, variable: Instruction) -> Result<()> {
        let [pointer_type, id, _class, initialiser] = variable.operands();
        self.items.insert(id, Item::Unplaced(self.types.get(self.pointee(pointer_type))));
        if initialiser != 0 {
            let initial = self.item(initialiser)?;
            self.store_to(id, initial)?;
        }
        Ok(())
    }

    pub fn pointee(&self, pointer_type: Id) -> Id {
        self.declarations.type_declaration(pointer_type).map_or(0, |declaration| declaration.operand(2))
    }

    pub fn place(&mut self, id: Id, of: Rc<Type>) -> Result<Item> {
        if of.words as usize > limits::PRIVATE_WORDS {
            return Err(Error::TooLarge { what: "words in a variable", limit: limits::PRIVATE_WORDS });
        }
        let name = self.shown_name(id);
        let label = name.clone().unwrap_or_default();
        let root = if !of.is_plain {
            Root::Cell(self.new_cell())
        } else if self.locals.usage(id).is_indexed {
            let declaration = ArrayDeclaration { name: label, words: of.words, constant: None };
            Root::Array(*self.locals.arrays.entry(id).or_insert_with(|| self.builder.array(declaration)))
        } else {
            let first = Variable(self.builder.shader.variables.len() as u32);
            for _ in 0..of.words {
                self.builder.variable(&*label);
            }
            self.builder.check()?;
            Root::Variables { first, words: of.words }
        };
        let item = Item::Pointer(Rc::new(Pointer { name: name.map(Rc::from), ..Pointer::new(root, of) }));
        self.items.insert(id, item.clone());
        Ok(item)
    }

    /// Points a variable at `contents` instead of copying them, if this is its only write and they never change.
    pub fn stand_in(&mut self, id: Id, contents: &Item) -> Result<bool> {
        let Some(Item::Unplaced(of)) = self.items.get(&id).cloned() else { return Ok(false) };
        if !matches!(self.locals.usage(id), Usage { is_indexed: true, writes: 1 }) {
            return Ok(false);
        }
        let pointer = match contents {
            Item::Deferred(pointer) if self.is_fixed(pointer) => pointer.clone(),
            Item::Numbers { numbers, .. } => {
                self.spend(numbers.len())?;
                let words = numbers.iter().flat_map(Number::used_words).map(|&word| self.builder.known(word));
                let Some(words) = words.collect() else { return Ok(false) };
                Rc::new(Pointer::new(Root::Array(self.table(id, words)), of))
            }
            _ => return Ok(false),
        };
        self.items.insert(id, Item::Pointer(pointer));
        Ok(true)
    }

    /// Whether a pointer means the same wherever it is used.
    fn is_fixed(&self, pointer: &Pointer) -> bool {
        let has_fixed_root = match pointer.root {
            Root::Memory { memory: Memory::Buffer(handle), .. } => self.builder.known(handle.element).is_some(),
            Root::Array(_) | Root::Zeros => true,
            _ => false,
        };
        has_fixed_root && pointer.offset == Builder::ZERO
    }

    fn table(&mut self, id: Id, words: Vec<u32>) -> Array {
        *self.locals.tables.entry(words).or_insert_with_key(|words| {
            let name = self.declarations.name(Target::whole(id)).unwrap_or_default();
            self.builder.array(ArrayDeclaration { name, words: words.len() as u32, constant: Some(words.clone()) })
        })
    }
}
