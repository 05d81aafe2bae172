//! One pass over a module, which indexes its names, decorations, types, constants and functions by ID.

use std::collections::BTreeMap;

use ::spirv::{BuiltIn, Capability, Decoration, ExecutionMode, Op, SourceLanguage};

use super::specialisation;
use crate::{
    Entry, Matrix, Scalar, Specialisation, limits, names,
    spirv::{
        binary::{Id, Instruction, Instructions},
        entry_points::EntryPoint,
    },
};

/// More decorations than can apply to one target.
const TARGET_DECORATIONS: usize = 16;

/// What a name or a decoration applies to: an ID, or a member of a structure.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    id: Id,
    member: Option<u32>,
}

impl Target {
    pub fn whole(id: Id) -> Self {
        Self { id, member: None }
    }

    pub fn member(structure: Id, index: u32) -> Self {
        Self { id: structure, member: Some(index) }
    }
}

/// A global `OpVariable`.
#[derive(Clone, Copy)]
pub struct Variable {
    pub id: Id,
    pub pointer_type: Id,
    pub storage_class: u32,
}

#[derive(Default)]
pub struct Declarations<'a> {
    pub entry_points: Vec<EntryPoint<'a>>,
    pub variables: Vec<Variable>,
    pub specialisation: Vec<Specialisation>,
    pub is_from_hlsl: bool,
    pub has_pointers: bool,
    /// Whether reading stopped at an instruction with a wrong length.
    pub is_damaged: bool,
    pub execution_modes: Vec<Instruction<'a>>,
    /// The constants that make up `gl_WorkGroupSize`.
    built_in_group_size: Option<[Id; 3]>,
    types: BTreeMap<Id, Instruction<'a>>,
    names: BTreeMap<Target, &'a [u8]>,
    /// The first operand of each decoration, by its target and its number.
    decorations: BTreeMap<(Target, u32), u32>,
    /// The bits of each scalar constant, after specialisation.
    constants: BTreeMap<Id, u64>,
    function_bodies: BTreeMap<Id, Vec<Instruction<'a>>>,
}

impl<'a> Declarations<'a> {
    pub fn read(code: &'a [u8], entry: &Entry) -> Self {
        let mut declarations = Self::default();
        let mut current_function = None;
        let mut instructions = Instructions::of(code);
        for instruction in &mut instructions {
            if instruction.is(Op::Function) {
                current_function = Some(instruction.operand(1));
            } else if let Some(function) = current_function {
                declarations.function_bodies.entry(function).or_default().push(instruction);
            } else {
                declarations.declare(instruction, entry);
            }
        }
        declarations.is_damaged = instructions.finish().is_err();
        declarations
    }

    fn declare(&mut self, instruction: Instruction<'a>, entry: &Entry) {
        let Some(op) = instruction.op() else { return };
        match op {
            Op::Source => self.is_from_hlsl = instruction.operand(0) == SourceLanguage::HLSL as u32,
            Op::Capability => {
                self.has_pointers |= instruction.operand(0) == Capability::PhysicalStorageBufferAddresses as u32;
            }
            Op::EntryPoint => self.entry_points.push(EntryPoint(instruction)),
            Op::ExecutionMode | Op::ExecutionModeId => self.execution_modes.push(instruction),
            Op::Variable if self.variables.len() < limits::DECLARATIONS => {
                let [pointer_type, id, storage_class] = instruction.operands();
                self.variables.push(Variable { id, pointer_type, storage_class });
            }
            Op::Name => {
                self.names.insert(Target::whole(instruction.operand(0)), instruction.string(1));
            }
            Op::MemberName => {
                let [structure, index] = instruction.operands();
                self.names.insert(Target::member(structure, index), instruction.string(2));
            }
            Op::Decorate => {
                let [id, decoration, value] = instruction.operands();
                self.decorations.insert((Target::whole(id), decoration), value);
            }
            Op::MemberDecorate => {
                let [structure, index, decoration, value] = instruction.operands();
                self.decorations.insert((Target::member(structure, index), decoration), value);
            }
            Op::GroupDecorate => {
                for id in instruction.operands_from(1) {
                    self.apply_group(instruction.operand(0), Target::whole(id));
                }
            }
            Op::GroupMemberDecorate => {
                for index in (1..instruction.operand_count()).step_by(2) {
                    let [structure, member] = instruction.skip(index).operands();
                    self.apply_group(instruction.operand(0), Target::member(structure, member));
                }
            }
            Op::TypeBool
            | Op::TypeInt
            | Op::TypeFloat
            | Op::TypeVector
            | Op::TypeMatrix
            | Op::TypeImage
            | Op::TypeSampler
            | Op::TypeSampledImage
            | Op::TypeArray
            | Op::TypeRuntimeArray
            | Op::TypeStruct
            | Op::TypeOpaque
            | Op::TypePointer
            | Op::TypeAccelerationStructureKHR => {
                self.types.insert(instruction.operand(0), instruction);
            }
            Op::Constant => {
                self.constants.insert(instruction.operand(1), literal(instruction));
            }
            Op::ConstantTrue | Op::ConstantFalse => {
                self.constants.insert(instruction.operand(1), (op == Op::ConstantTrue).into());
            }
            Op::ConstantComposite | Op::SpecConstantComposite => {
                let [_result_type, result, x, y, z] = instruction.operands();
                if self.decoration(Target::whole(result), Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize as u32) {
                    self.built_in_group_size = Some([x, y, z]);
                }
            }
            Op::SpecConstant => self.specialise(instruction, literal(instruction), entry),
            Op::SpecConstantTrue => self.specialise(instruction, 1, entry),
            Op::SpecConstantFalse => self.specialise(instruction, 0, entry),
            Op::SpecConstantOp => {
                if let Some(value) = specialisation::evaluate(self, instruction) {
                    self.constants.insert(instruction.operand(1), value.into());
                }
            }
            _ => {}
        }
    }

    fn apply_group(&mut self, group: Id, target: Target) {
        let decorations = self.decorations_of(Target::whole(group));
        let copies: Vec<_> = decorations.map(|(decoration, operand)| ((target, decoration as u32), operand)).collect();
        self.decorations.extend(copies);
    }

    fn specialise(&mut self, constant: Instruction, default: u64, entry: &Entry) {
        let [result_type, result] = constant.operands();
        let spec_id = self.decoration(Target::whole(result), Decoration::SpecId);
        let from_pipeline = spec_id.and_then(|id| entry.specialisation.get(&id).copied());
        let bits = from_pipeline.unwrap_or(default);
        self.constants.insert(result, bits);
        if let Some(id) = spec_id
            && let Some(scalar) = self.scalar(result_type)
            && self.specialisation.len() < limits::DECLARATIONS
        {
            let name = self.name(Target::whole(result)).unwrap_or_else(|| format!("constant_{id}"));
            self.specialisation.push(Specialisation { id, name, scalar, bits, is_default: from_pipeline.is_none() });
        }
    }

    /// `None` if the target has no name, or an empty one.
    pub fn name(&self, target: Target) -> Option<String> {
        let name = self.names.get(&target)?;
        (!name.is_empty()).then(|| names::from_bytes(name))
    }

    /// The target's name, or else its number, such as `_12`.
    pub fn name_or_number(&self, target: Target) -> String {
        self.name(target).unwrap_or_else(|| format!("_{}", target.member.unwrap_or(target.id)))
    }

    /// The decoration's first operand, or 0 if it takes none.
    pub fn decoration(&self, target: Target, decoration: Decoration) -> Option<u32> {
        self.decorations.get(&(target, decoration as u32)).copied()
    }

    /// Each decoration with its first operand, except any that are newer than the `spirv` crate.
    pub fn decorations_of(&self, target: Target) -> impl Iterator<Item = (Decoration, u32)> {
        let all = self.decorations.range((target, 0)..=(target, u32::MAX)).take(TARGET_DECORATIONS);
        all.filter_map(|(&(_, number), &operand)| Some((Decoration::from_u32(number)?, operand)))
    }

    pub fn has_decoration(&self, target: Target, decoration: Decoration) -> bool {
        self.decoration(target, decoration).is_some()
    }

    /// The layout of any matrix that a member holds.
    pub fn matrix_layout(&self, member: Target) -> Matrix {
        Matrix {
            stride: self.decoration(member, Decoration::MatrixStride).unwrap_or(0),
            is_row_major: self.has_decoration(member, Decoration::RowMajor),
        }
    }

    pub fn constant(&self, id: Id) -> Option<u64> {
        self.constants.get(&id).copied()
    }

    pub fn type_declaration(&self, id: Id) -> Option<Instruction<'a>> {
        self.types.get(&id).copied()
    }

    /// The declaration of a type without its array dimensions.
    pub fn innermost(&self, mut id: Id) -> Option<Instruction<'a>> {
        for _ in 0..limits::DEPTH {
            let declaration = self.type_declaration(id)?;
            if !declaration.is(Op::TypeArray) && !declaration.is(Op::TypeRuntimeArray) {
                return Some(declaration);
            }
            id = declaration.operand(1);
        }
        None
    }

    pub fn scalar(&self, id: Id) -> Option<Scalar> {
        let declaration = self.type_declaration(id)?;
        let [_result, width, signedness] = declaration.operands();
        let bytes = (width / 8) as u8;
        Some(match (declaration.op()?, width) {
            (Op::TypeBool, _) => Scalar::Bool,
            (Op::TypeInt, 8 | 16 | 32 | 64) if signedness == 0 => Scalar::Uint(bytes),
            (Op::TypeInt, 8 | 16 | 32 | 64) => Scalar::Int(bytes),
            // A further operand names an encoding other than IEEE's.
            (Op::TypeFloat, 16 | 32 | 64) if declaration.operand_count() == 2 => Scalar::Float(bytes),
            (Op::TypePointer, _) => Scalar::Address,
            _ => return None,
        })
    }

    /// The built-in constant, where there is one, overrides the execution mode.
    pub fn group_size(&self, function: Id) -> Option<[u32; 3]> {
        let values =
            |[x, y, z]: [Id; 3]| Some([self.constant(x)? as u32, self.constant(y)? as u32, self.constant(z)? as u32]);
        if let Some(constants) = self.built_in_group_size {
            return values(constants);
        }
        self.execution_modes.iter().find_map(|instruction| {
            let [entry_point, mode, x, y, z] = instruction.operands();
            match ExecutionMode::from_u32(mode).filter(|_| entry_point == function)? {
                ExecutionMode::LocalSize => Some([x, y, z]),
                ExecutionMode::LocalSizeId => values([x, y, z]),
                _ => None,
            }
        })
    }

    /// It is empty unless `id` is a function's.
    pub fn function_body(&self, id: Id) -> &[Instruction<'a>] {
        self.function_bodies.get(&id).map_or(&[], Vec::as_slice)
    }
}

/// The value of a scalar constant, which takes one word or two.
fn literal(constant: Instruction) -> u64 {
    let [_result_type, _result, low, high] = constant.operands();
    u64::from(high) << 32 | u64::from(low)
}
