//! The declarations of a SPIR-V module by ID, and its types.

use std::collections::{BTreeMap, BTreeSet};

use super::words::{Instruction, Instructions, decoration, op};
use crate::shader::{Entry, Matrix, Member, Numeric, Scalar, Shape, Specialisation, Type, limits};

const HLSL: u32 = 5;

/// An ID, or with an index, a member of a structure.
pub type Target = (u32, Option<u32>);

#[derive(Default)]
pub struct Module<'a> {
    pub entry_points: Vec<Instruction<'a>>,
    pub modes: Vec<Instruction<'a>>,
    pub variables: Vec<Instruction<'a>>,
    pub specialisation: Vec<Specialisation>,
    pub types: BTreeMap<u32, Instruction<'a>>,
    pub is_damaged: bool,
    is_from_hlsl: bool,
    names: BTreeMap<Target, Instruction<'a>>,
    decorations: BTreeMap<(Target, u32), u32>,
    constants: BTreeMap<u32, u64>,
    functions: BTreeMap<u32, Vec<Instruction<'a>>>,
    structs: BTreeMap<u32, Type>,
    members_read: usize,
}

impl<'a> Module<'a> {
    pub fn read(code: &'a [u8], entry: &Entry) -> Self {
        let (mut module, mut function) = (Self::default(), None);
        let mut instructions = Instructions::of(code);
        for it in &mut instructions {
            match (it.op, function) {
                (op::FUNCTION, _) => function = Some(it.word(1)),
                (_, Some(function)) => module.functions.entry(function).or_default().push(it),
                _ => module.declare(it, entry),
            }
        }
        module.is_damaged = !instructions.is_finished();
        module
    }

    fn declare(&mut self, it: Instruction<'a>, entry: &Entry) {
        let (whole, member) = ((it.word(0), None), (it.word(0), Some(it.word(1))));
        let literal = u64::from(it.word(2)) | u64::from(it.word(3)) << 32;
        match it.op {
            op::SOURCE => self.is_from_hlsl = it.word(0) == HLSL,
            op::ENTRY_POINT => self.entry_points.push(it),
            op::EXECUTION_MODE => self.modes.push(it),
            op::VARIABLE if self.variables.len() < limits::DECLARATIONS => self.variables.push(it),
            op::NAME => _ = self.names.insert(whole, it),
            op::MEMBER_NAME => _ = self.names.insert(member, it),
            op::DECORATE => _ = self.decorations.insert((whole, it.word(1)), it.word(2)),
            op::MEMBER_DECORATE => _ = self.decorations.insert((member, it.word(2)), it.word(3)),
            op::TYPE_BOOL..=op::TYPE_POINTER | op::TYPE_ACCELERATION_STRUCTURE => _ = self.types.insert(it.word(0), it),
            op::CONSTANT => _ = self.constants.insert(it.word(1), literal),
            op::SPEC_CONSTANT => self.specialise(it, literal, entry),
            op::SPEC_CONSTANT_TRUE => self.specialise(it, 1, entry),
            op::SPEC_CONSTANT_FALSE => self.specialise(it, 0, entry),
            op::SPEC_CONSTANT_OP => self.constants.extend(self.compute(it).map(|value| (it.word(1), value))),
            _ => {}
        }
    }

    fn specialise(&mut self, it: Instruction, default: u64, entry: &Entry) {
        let id = self.decoration((it.word(1), None), decoration::SPEC_ID);
        let set = id.and_then(|id| entry.specialisation.get(&id).copied());
        let bits = set.unwrap_or(default);
        self.constants.insert(it.word(1), bits);
        if let (Some(id), Some(scalar)) = (id, self.scalar(it.word(0)))
            && self.specialisation.len() < limits::DECLARATIONS
        {
            let name = self.name((it.word(1), None)).unwrap_or_else(|| format!("constant_{id}"));
            self.specialisation.push(Specialisation { id, name, scalar, bits, is_default: set.is_none() });
        }
    }

    /// The arithmetic that the lengths of arrays are made with.
    fn compute(&self, it: Instruction) -> Option<u64> {
        let (left, right) = (*self.constants.get(&it.word(3))? as u32, *self.constants.get(&it.word(4))? as u32);
        let value = match it.word(2) as u16 {
            op::I_ADD => left.wrapping_add(right),
            op::I_SUB => left.wrapping_sub(right),
            op::I_MUL => left.wrapping_mul(right),
            op::U_DIV => left.checked_div(right)?,
            op::S_DIV => left.cast_signed().checked_div(right.cast_signed())?.cast_unsigned(),
            op::SHIFT_LEFT_LOGICAL => left.checked_shl(right)?,
            op::SHIFT_RIGHT_LOGICAL => left.checked_shr(right)?,
            _ => return None,
        };
        Some(value.into())
    }

    pub fn name(&self, target: Target) -> Option<String> {
        Some(self.names.get(&target)?.name(if target.1.is_some() { 2 } else { 1 })).filter(|name| !name.is_empty())
    }

    pub fn decoration(&self, target: Target, decoration: u32) -> Option<u32> {
        self.decorations.get(&(target, decoration)).copied()
    }

    /// Every ID that `function` names, or that a function does which it can reach.
    pub fn reached_from(&self, function: u32) -> BTreeSet<u32> {
        // Their literals would pass for IDs, and they take no pointers.
        let has_literals = [op::LINE, op::VECTOR_SHUFFLE, op::COMPOSITE_EXTRACT, op::COMPOSITE_INSERT, op::SWITCH];
        let (mut reached, mut pending) = (BTreeSet::new(), vec![function]);
        while let Some(function) = pending.pop() {
            let body = self.functions.get(&function).into_iter().flatten();
            for it in body.filter(|it| !has_literals.contains(&it.op)) {
                let ids = it.words(if it.op == op::EXT_INST { 4 } else { 0 });
                pending.extend(ids.filter(|&id| reached.insert(id)));
            }
        }
        reached
    }

    /// The declaration of a type, or of the elements if it is an array.
    pub fn innermost(&self, id: u32) -> Option<Instruction<'a>> {
        let is_array = |it: &Instruction| matches!(it.op, op::TYPE_ARRAY | op::TYPE_RUNTIME_ARRAY);
        std::iter::successors(self.types.get(&id), |it| self.types.get(&it.word(1)))
            .take(limits::DEPTH)
            .copied()
            .find(|it| !is_array(it))
    }

    pub fn resolve(&mut self, id: u32) -> Type {
        self.resolve_within(id, Matrix::default(), 0)
    }

    /// A matrix has its layout from the member that it is in.
    fn resolve_within(&mut self, id: u32, matrix: Matrix, depth: usize) -> Type {
        let Some(&it) = self.types.get(&id).filter(|_| depth <= limits::DEPTH) else { return Type::opaque("unknown") };
        match it.op {
            op::TYPE_ARRAY | op::TYPE_RUNTIME_ARRAY => {
                let element = self.resolve_within(it.word(1), matrix, depth + 1);
                let stride = self.decoration((id, None), decoration::ARRAY_STRIDE).map_or(element.size, u64::from);
                match (it.op, self.constants.get(&it.word(2))) {
                    (op::TYPE_ARRAY, None) => Type::opaque(&format!("{}[unknown length]", element.name)),
                    (_, length) => Type::array(element, length.map(|&length| length as u32), stride),
                }
            }
            op::TYPE_STRUCT => self.structure(it, depth),
            op::TYPE_IMAGE => Type::opaque(&self.image_name(it, false)),
            op::TYPE_SAMPLED_IMAGE => {
                Type::opaque(&self.image_name(self.types.get(&it.word(1)).copied().unwrap_or(it), true))
            }
            op::TYPE_SAMPLER => Type::opaque("sampler"),
            op::TYPE_ACCELERATION_STRUCTURE => Type::opaque("accelerationStructureEXT"),
            _ => self.numeric(it, matrix).map_or(Type::opaque("unknown"), |of| self.as_in_source(of)),
        }
    }

    /// Compilers give the rows of an HLSL matrix to SPIR-V as its columns.
    fn as_in_source(&self, mut of: Numeric) -> Type {
        if !self.is_from_hlsl {
            return Type::numeric(&of.glsl_name(), of);
        }
        if let Some(matrix) = &mut of.matrix {
            (of.rows, of.columns, matrix.is_row_major) = (of.columns, of.rows, !matrix.is_row_major);
        }
        Type::numeric(&of.hlsl_name(), of)
    }

    fn structure(&mut self, it: Instruction, depth: usize) -> Type {
        let id = it.word(0);
        if let Some(known) = self.structs.get(&id) {
            return known.clone();
        }
        self.structs.insert(id, Type::opaque("contains itself"));
        let mut members = Vec::new();
        for (index, of) in (0..).zip(it.words(1)) {
            self.members_read += 1;
            if self.is_over_limit() {
                break;
            }
            let target = (id, Some(index));
            let matrix = Matrix {
                stride: self.decoration(target, decoration::MATRIX_STRIDE).unwrap_or(0),
                is_row_major: self.decoration(target, decoration::ROW_MAJOR).is_some(),
            };
            members.push(Member {
                name: self.name(target).unwrap_or_else(|| format!("_{index}")),
                offset: self.decoration(target, decoration::OFFSET).unwrap_or(0).into(),
                of: self.resolve_within(of, matrix, depth + 1),
            });
        }
        let structure = Type::structure(&self.name((id, None)).unwrap_or_else(|| format!("_{id}")), members);
        self.structs.insert(id, structure.clone());
        structure
    }

    pub fn is_over_limit(&self) -> bool {
        self.members_read.max(self.variables.len()) >= limits::DECLARATIONS
    }

    fn numeric(&self, it: Instruction, matrix: Matrix) -> Option<Numeric> {
        let count = |it: Instruction| u8::try_from(it.word(2)).ok().filter(|count| (1..=4).contains(count));
        Some(match it.op {
            op::TYPE_VECTOR => Numeric::vector(self.scalar(it.word(1))?, count(it)?),
            op::TYPE_MATRIX => {
                let column = *self.types.get(&it.word(1))?;
                let scalar = self.scalar(column.word(1))?;
                Numeric { scalar, rows: count(column)?, columns: count(it)?, matrix: Some(matrix) }
            }
            _ => Numeric::vector(self.scalar(it.word(0))?, 1),
        })
    }

    fn scalar(&self, id: u32) -> Option<Scalar> {
        let it = self.types.get(&id)?;
        let bytes = (it.word(1) / 8) as u8;
        Some(match (it.op, it.word(1), it.word(2)) {
            (op::TYPE_BOOL, ..) => Scalar::Bool,
            (op::TYPE_INT, 8 | 16 | 32 | 64, 0) => Scalar::Uint(bytes),
            (op::TYPE_INT, 8 | 16 | 32 | 64, _) => Scalar::Int(bytes),
            // A further operand names an encoding other than IEEE's.
            (op::TYPE_FLOAT, 16 | 32 | 64, _) if it.words(2).next().is_none() => Scalar::Float(bytes),
            (op::TYPE_POINTER, ..) => Scalar::Address,
            _ => return None,
        })
    }

    fn image_name(&self, image: Instruction, has_sampler: bool) -> String {
        let prefix = match self.scalar(image.word(1)) {
            Some(Scalar::Int(_)) => "i",
            Some(Scalar::Uint(_)) => "u",
            _ => "",
        };
        let kind = match (has_sampler, is_storage_image(image)) {
            (true, _) => "sampler",
            (false, true) => "image",
            (false, false) => "texture",
        };
        let flag = |operand, text| if image.word(operand) == 1 { text } else { "" };
        match ["1D", "2D", "3D", "Cube", "2DRect", "Buffer"].get(image.word(2) as usize) {
            Some(shape) => format!("{prefix}{kind}{shape}{}{}{}", flag(5, "MS"), flag(4, "Array"), flag(3, "Shadow")),
            None => format!("{prefix}subpassInput{}", flag(5, "MS")),
        }
    }
}

pub fn is_storage_image(it: Instruction) -> bool {
    const SUBPASS_DATA: u32 = 6;
    it.op == op::TYPE_IMAGE && it.word(6) == 2 && it.word(2) != SUBPASS_DATA
}

pub fn is_opaque(of: &Type) -> bool {
    of.innermost().0.shape == Shape::Opaque
}
