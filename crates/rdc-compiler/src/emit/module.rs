//! The sections of a SPIR-V module, as words.

use std::{
    collections::{BTreeSet, HashMap},
    iter,
};

use rspirv::spirv::{
    AddressingModel, Capability, Decoration, ExecutionMode, ExecutionModel, GlslStd450Op, MAGIC_NUMBER, MemoryModel,
    Op, SourceLanguage, StorageClass,
};

use super::{Kind, Word};
use crate::string_words;

pub type Id = u32;

const VERSION_1_0: u32 = 0x1_0000;
const MAIN: Id = 1;
/// The import of `GLSL.std.450`.
const LIBRARY: Id = 2;
/// The source's name.
const FILE: Id = 3;
/// An instruction has at most 65,535 words, so a long source is in pieces.
const SOURCE_PIECE_BYTES: usize = 200_000;

#[derive(Default)]
pub struct Module {
    last_id: Id,
    capabilities: BTreeSet<u32>,
    extensions: BTreeSet<&'static str>,
    /// The inputs and outputs.
    interface: Vec<Id>,
    modes: Vec<u32>,
    /// The source, and then names.
    debug: Vec<u32>,
    annotations: Vec<u32>,
    globals: Vec<u32>,
    /// The variables of `main`, which must come first in it.
    locals: Vec<u32>,
    code: Vec<u32>,
    /// Types and constants, by their opcodes and operands.
    declared: HashMap<Vec<u32>, Id>,
    /// The last block has ended, and no other has begun.
    pub is_unreachable: bool,
}

fn emit(section: &mut Vec<u32>, op: Op, parts: &[&[u32]]) {
    let operands = parts.concat();
    section.push((operands.len() as u32 + 1) << 16 | op as u32);
    section.extend(operands);
}

impl Module {
    pub fn new(source: &str) -> Self {
        let mut module = Self { last_id: FILE, ..Self::default() };
        module.require(Capability::Shader);
        emit(&mut module.debug, Op::String, &[&[FILE], &string_words("edited.glsl")]);
        let source = source.replace('\0', " ");
        let mut rest = source.as_str();
        let mut pieces = iter::from_fn(|| {
            let piece;
            (piece, rest) = rest.split_at(rest.floor_char_boundary(SOURCE_PIECE_BYTES));
            (!piece.is_empty()).then(|| string_words(piece))
        });
        let first = pieces.next().unwrap_or_default();
        emit(&mut module.debug, Op::Source, &[&[SourceLanguage::GLSL as u32, 460, FILE], &first]);
        pieces.for_each(|piece| emit(&mut module.debug, Op::SourceContinued, &[&piece]));
        module
    }

    pub fn finish(mut self, model: ExecutionModel) -> Vec<u32> {
        let void = self.declare_type(Op::TypeVoid, &[]);
        let signature = self.declare_type(Op::TypeFunction, &[void]);
        let first_block = self.new_id();
        let mut words = vec![MAGIC_NUMBER, VERSION_1_0, 0, self.last_id + 1, 0];
        self.capabilities.iter().for_each(|&capability| emit(&mut words, Op::Capability, &[&[capability]]));
        self.extensions.iter().for_each(|name| emit(&mut words, Op::Extension, &[&string_words(name)]));
        emit(&mut words, Op::ExtInstImport, &[&[LIBRARY], &string_words("GLSL.std.450")]);
        emit(&mut words, Op::MemoryModel, &[&[AddressingModel::Logical as u32, MemoryModel::GLSL450 as u32]]);
        emit(&mut words, Op::EntryPoint, &[&[model as u32, MAIN], &string_words("main"), &self.interface]);
        self.name(MAIN, "main");
        words.extend([self.modes, self.debug, self.annotations, self.globals].concat());
        emit(&mut words, Op::Function, &[&[void, MAIN, 0, signature]]);
        emit(&mut words, Op::Label, &[&[first_block]]);
        words.extend([self.locals, self.code].concat());
        emit(&mut words, Op::FunctionEnd, &[]);
        words
    }

    pub fn new_id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    pub fn require(&mut self, capability: Capability) {
        self.capabilities.insert(capability as u32);
        self.extensions.extend(rspirv::dr::Operand::Capability(capability).required_extensions().first());
    }

    pub fn mode(&mut self, mode: ExecutionMode, operands: &[u32]) {
        emit(&mut self.modes, Op::ExecutionMode, &[&[MAIN, mode as u32], operands]);
    }

    pub fn name(&mut self, id: Id, name: &str) {
        emit(&mut self.debug, Op::Name, &[&[id], &string_words(name)]);
    }

    pub fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) {
        emit(&mut self.annotations, Op::Decorate, &[&[id, decoration as u32], operands]);
    }

    pub fn decorate_first_member(&mut self, structure: Id, decoration: Decoration, operands: &[u32]) {
        emit(&mut self.annotations, Op::MemberDecorate, &[&[structure, 0, decoration as u32], operands]);
    }

    /// Declares it once.
    pub fn declare_type(&mut self, op: Op, operands: &[u32]) -> Id {
        self.once(op, operands.to_vec(), |module| module.new_type(op, operands))
    }

    /// One that can have decorations of its own.
    pub fn new_type(&mut self, op: Op, operands: &[u32]) -> Id {
        let id = self.new_id();
        emit(&mut self.globals, op, &[&[id], operands]);
        id
    }

    /// Declares it once.
    pub fn declare_constant(&mut self, op: Op, of: Id, operands: &[u32]) -> Id {
        self.once(op, [operands, &[of]].concat(), |module| module.new_global(op, of, operands))
    }

    pub fn new_global(&mut self, op: Op, of: Id, operands: &[u32]) -> Id {
        let id = self.new_id();
        emit(&mut self.globals, op, &[&[of, id], operands]);
        id
    }

    fn once(&mut self, op: Op, mut key: Vec<u32>, declare: impl FnOnce(&mut Self) -> Id) -> Id {
        key.push(op as u32);
        if let Some(&id) = self.declared.get(&key) {
            return id;
        }
        let id = declare(self);
        self.declared.insert(key, id);
        id
    }

    pub fn variable(&mut self, class: StorageClass, of: Id, initial: Option<Id>) -> Id {
        let pointer = self.pointer_type(class, of);
        let id = self.new_id();
        let section = if class == StorageClass::Function { &mut self.locals } else { &mut self.globals };
        emit(section, Op::Variable, &[&[pointer, id, class as u32], initial.as_slice()]);
        if matches!(class, StorageClass::Input | StorageClass::Output) {
            self.interface.push(id);
        }
        id
    }

    pub fn statement(&mut self, op: Op, operands: &[u32]) {
        emit(&mut self.code, op, &[operands]);
    }

    /// `line` counts from 1.
    pub fn line(&mut self, line: u32) {
        self.statement(Op::Line, &[FILE, line, 0]);
    }

    pub fn value(&mut self, op: Op, of: Id, operands: &[u32]) -> Id {
        let id = self.new_id();
        emit(&mut self.code, op, &[&[of, id], operands]);
        id
    }

    pub fn library_value(&mut self, function: GlslStd450Op, of: Id, operands: &[Id]) -> Id {
        self.value(Op::ExtInst, of, &[&[LIBRARY, function as u32], operands].concat())
    }

    pub fn begin_block(&mut self, label: Id) {
        self.statement(Op::Label, &[label]);
        self.is_unreachable = false;
    }

    /// Does nothing if the block has ended already.
    pub fn end_block(&mut self, op: Op, operands: &[u32]) {
        if !self.is_unreachable {
            self.statement(op, operands);
        }
        self.is_unreachable = true;
    }

    pub fn word(&mut self, op: Op, kind: Kind, operands: &[u32]) -> Word {
        let of = self.scalar_type(kind);
        Word { id: self.value(op, of, operands), kind }
    }
}
