//! A module's definitions and decorations by ID, and what they say of an instruction.

use std::collections::HashMap;

use rspirv::{
    dr::{Instruction, Module, Operand},
    spirv::{Decoration, Op, StorageClass, Word},
};

use super::operands::Operands;

/// The decorations that are read of one target.
const MAX_DECORATIONS: usize = 16;
/// The access chains that are followed back from a pointer to its variable.
const MAX_CHAINS: usize = 8;

/// What a decoration applies to: an ID, or a member of a structure.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Target {
    Whole(Word),
    Member { structure: Word, index: u32 },
}

pub struct Index<'m> {
    /// The instruction that defines each ID, in functions too.
    definitions: HashMap<Word, &'m Instruction>,
    /// Each decoration, followed by its own operands.
    decorations: HashMap<Target, Vec<&'m [Operand]>>,
}

impl<'m> Index<'m> {
    pub fn new(module: &'m Module) -> Self {
        let definitions = module.all_inst_iter().filter_map(|instruction| Some((instruction.result_id?, instruction)));
        let mut index = Self { definitions: definitions.collect(), decorations: HashMap::new() };
        for annotation in &module.annotations {
            let [id, member] = annotation.words();
            if matches!(annotation.op(), Op::MemberDecorate | Op::MemberDecorateString) {
                index.decorate(Target::Member { structure: id, index: member }, annotation.operands.get(2..));
            } else {
                index.decorate(Target::Whole(id), annotation.operands.get(1..));
            }
        }
        index
    }

    fn decorate(&mut self, target: Target, decoration: Option<&'m [Operand]>) {
        self.decorations.entry(target).or_default().extend(decoration);
    }

    pub fn definition(&self, id: Word) -> Option<&'m Instruction> {
        self.definitions.get(&id).copied()
    }

    /// The definition of `id`, if that is an `op`.
    pub fn defined_by(&self, op: Op, id: Word) -> Option<&'m Instruction> {
        self.definition(id).filter(|definition| definition.op() == op)
    }

    /// The definition of a value's type.
    pub fn type_of(&self, value: Word) -> Option<&'m Instruction> {
        self.definition(self.definition(value)?.result_type?)
    }

    pub fn decorations(&self, target: Target) -> impl Iterator<Item = &'m [Operand]> {
        self.decorations.get(&target).into_iter().flatten().copied().take(MAX_DECORATIONS)
    }

    /// Whether nothing can write through `pointer`.
    pub fn is_read_only(&self, pointer: Word) -> bool {
        let Some(pointer_type) =
            self.variable_behind(pointer).and_then(|variable| self.definition(variable.result_type?))
        else {
            return false;
        };
        match pointer_type.operands.first() {
            // Before SPIR-V 1.3, storage buffers are in the uniform class too, decorated as `BufferBlock`.
            Some(Operand::StorageClass(StorageClass::Uniform)) => {
                let mut decorations = self.decorations(Target::Whole(pointer_type.word(1)));
                decorations.any(|operands| operands.first() == Some(&Operand::Decoration(Decoration::Block)))
            }
            Some(Operand::StorageClass(class)) => {
                matches!(class, StorageClass::Input | StorageClass::UniformConstant | StorageClass::PushConstant)
            }
            _ => false,
        }
    }

    fn variable_behind(&self, mut pointer: Word) -> Option<&'m Instruction> {
        for _ in 0..MAX_CHAINS {
            let definition = self.definition(pointer)?;
            if !definition.is_access_chain() {
                return Some(definition);
            }
            pointer = definition.word(0);
        }
        None
    }

    /// The definition of `vector_type`, if it is a vector with one component for each operand of `composite`.
    pub fn vector_of_operands(&self, composite: &Instruction, vector_type: Word) -> Option<&'m Instruction> {
        let vector = self.defined_by(Op::TypeVector, vector_type)?;
        let [_component_type, count] = vector.words();
        (count as usize == composite.operands.len()).then_some(vector)
    }

    /// Whether `composite` makes a vector by repeating one scalar.
    pub fn is_splat(&self, composite: &Instruction) -> bool {
        let is_vector = self.vector_of_operands(composite, composite.type_id()).is_some();
        is_vector && composite.words_from(1).all(|id| id == composite.word(0))
    }

    /// The name of the set that an `OpExtInst` is from.
    pub fn extended_set(&self, instruction: &Instruction) -> &'m str {
        let import = self.definition(instruction.word(0));
        match import.and_then(|import| import.operands.first()) {
            Some(Operand::LiteralString(name)) => name,
            _ => "",
        }
    }

    /// Whether the instruction is only for a debugger.
    pub fn is_debug(&self, instruction: &Instruction) -> bool {
        match instruction.op() {
            Op::Line | Op::NoLine => true,
            Op::ExtInst => self.extended_set(instruction).ends_with("DebugInfo.100"),
            _ => false,
        }
    }
}
