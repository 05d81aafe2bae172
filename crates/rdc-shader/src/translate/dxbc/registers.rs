//! Reads and writes operands.

use super::{
    FLOAT, INT, Translator, ZERO,
    declarations::Rows,
    instruction::{Index, Instruction, Operand},
    invalid,
};
use crate::{
    Scalar,
    d3d::{opcodes::File, registers::ROW_BYTES},
    ir::{Binary, BuiltIn, Error, Expression, Handle, Memory, Result, Unary, Value, Variable},
    translate::d3d,
};

pub const COMPONENT_NAMES: [char; 4] = ['x', 'y', 'z', 'w'];

/// One component of a register. In order, those that a relative index chooses among are neighbours.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word {
    pub file: File,
    pub component: usize,
    pub register: u32,
}

impl Translator<'_> {
    /// What a source gives for one component of a result. `scalar` decides what its modifiers do.
    pub(super) fn read(&mut self, operand: &Operand, component: usize, scalar: Scalar) -> Result<Value> {
        let word = self.read_unmodified(operand, component)?;
        Ok(self.modify(operand, word, scalar))
    }

    /// The first `count` components of a source, and then zeros.
    pub(super) fn read_vector(&mut self, operand: &Operand, count: usize, scalar: Scalar) -> Result<[Value; 4]> {
        let mut words = [ZERO; 4];
        for (component, word) in words.iter_mut().enumerate().take(count) {
            *word = self.read(operand, component, scalar)?;
        }
        Ok(words)
    }

    pub(super) fn modify(&mut self, operand: &Operand, mut word: Value, scalar: Scalar) -> Value {
        let builder = &mut self.builder;
        if operand.is_absolute && scalar == FLOAT {
            word = builder.unary(Unary::FloatAbs, word);
        } else if operand.is_absolute {
            let negated = builder.binary(Binary::Subtract, ZERO, word);
            word = builder.binary(Binary::SignedMax, word, negated);
        }
        match operand.is_negated {
            true if scalar == FLOAT => builder.unary(Unary::FloatNegate, word),
            true => builder.binary(Binary::Subtract, ZERO, word),
            false => word,
        }
    }

    pub(super) fn read_unmodified(&mut self, operand: &Operand, component: usize) -> Result<Value> {
        let component = operand.swizzle[component];
        match operand.file {
            File::Immediate32 | File::Immediate64 => Ok(self.builder.constant(operand.words[component])),
            File::Temp => {
                let variable = self.temporary(operand, component)?;
                Ok(*self.latest.entry(variable).or_insert_with(|| self.builder.get(variable)))
            }
            File::IndexableTemp | File::ImmediateConstantBuffer => {
                let (rows, index) = self.element(operand, component)?;
                Ok(self.builder.value(Expression::Element { array: rows.array, index }))
            }
            File::ConstantBuffer => {
                let memory = Memory::Buffer(self.handle(operand)?);
                let row = self.index(operand.index(if self.declarations.has_ranges { 2 } else { 1 })?)?;
                let start = d3d::element_offset(&mut self.builder, row, ROW_BYTES);
                let offset = self.builder.binary_with(Binary::Add, start, 4 * component as u32);
                Ok(self.builder.value(Expression::Load { memory, offset, bytes: 4 }))
            }
            File::Input | File::InputControlPoint | File::OutputControlPoint | File::PatchConstant => {
                self.read_slot(operand, component, None)
            }
            File::ForkInstanceId | File::JoinInstanceId => Ok(self.builder.constant(self.phase_instance.unwrap_or(0))),
            file => self.system_value(file, component as u32),
        }
    }

    fn system_value(&mut self, file: File, component: u32) -> Result<Value> {
        let (built_in, components) = match file {
            File::PrimitiveId => (BuiltIn::PrimitiveId, 1),
            File::OutputControlPointId | File::GsInstanceId => (BuiltIn::InvocationId, 1),
            File::DomainPoint => (BuiltIn::TessCoordinate, 3),
            File::ThreadId => (BuiltIn::GlobalId, 3),
            File::GroupId => (BuiltIn::GroupId, 3),
            File::ThreadIdInGroup => (BuiltIn::LocalId, 3),
            File::FlattenedThreadIdInGroup => (BuiltIn::LocalIndex, 1),
            File::InputCoverage => (BuiltIn::SampleMask, 1),
            File::InnerCoverage => return Err(Error::Unsupported("inner coverage".into())),
            File::CycleCounter => return Err(Error::Unsupported("the cycle counter".into())),
            _ => return Err(invalid(format!("it reads an operand of type {file:?}"))),
        };
        Ok(self.builder.built_in(built_in, component.min(components - 1)))
    }

    /// As [`write`](Self::write), with the instruction's saturation.
    pub(super) fn write_result(
        &mut self,
        it: &Instruction,
        operand: &Operand,
        mut words: [Value; 4],
        scalar: Scalar,
    ) -> Result<()> {
        if it.saturates() && scalar == FLOAT {
            for component in operand.components() {
                words[component] = self.builder.unary(Unary::Saturate, words[component]);
            }
        }
        self.write(operand, words, scalar)
    }

    /// Writes the components that are in the operand's mask, and names them.
    pub(super) fn write(&mut self, operand: &Operand, words: [Value; 4], scalar: Scalar) -> Result<()> {
        for component in operand.components() {
            let value = words[component];
            match operand.file {
                File::Temp => {
                    let variable = self.temporary(operand, component)?;
                    self.builder.set(variable, value);
                    self.latest.insert(variable, value);
                }
                File::IndexableTemp => {
                    let (rows, index) = self.element(operand, component)?;
                    self.builder.effect(Expression::SetElement { array: rows.array, index, value });
                }
                file if file == File::Output || self.declarations.special_outputs.contains(&file) => {
                    self.write_slot(operand, component, value)?;
                }
                file => return Err(invalid(format!("it writes an operand of type {file:?}"))),
            }
        }
        if self.symbols.is_some() {
            self.name_variables(operand, words);
        } else if operand.mask != 0 {
            self.builder.name(name(operand), scalar, operand.components().map(|component| words[component]).collect());
        }
        Ok(())
    }

    pub(super) fn index(&mut self, index: &Index) -> Result<Value> {
        let relative = index.relative.as_ref().map_or(Ok(ZERO), |operand| self.read(operand, 0, INT))?;
        Ok(self.builder.binary_with(Binary::Add, relative, index.constant))
    }

    pub(super) fn handle(&mut self, operand: &Operand) -> Result<Handle> {
        let declared = self.declarations.resource(operand)?;
        if operand.file == File::Shared {
            return Err(invalid("it uses shared memory as a resource"));
        }
        let mut element = ZERO;
        if self.declarations.has_ranges {
            let register = self.index(operand.index(1)?)?;
            element = self.builder.binary_with(Binary::Add, register, declared.first.wrapping_neg());
        }
        Ok(Handle { resource: declared.resource, element })
    }

    fn temporary(&mut self, operand: &Operand, component: usize) -> Result<Variable> {
        let register = operand.number()?;
        let entry = self.temporaries.entry(Word { file: File::Temp, component, register });
        Ok(*entry.or_insert_with(|| self.builder.variable(format!("r{register}.{}", COMPONENT_NAMES[component]))))
    }

    /// The array that an operand names, and the index of one of its words.
    fn element(&mut self, operand: &Operand, component: usize) -> Result<(Rows, Value)> {
        let (rows, row) = match operand.file {
            File::IndexableTemp => (self.declarations.indexable.get(&operand.number()?).copied(), operand.index(1)?),
            _ => (self.declarations.immediate_constants, operand.index(0)?),
        };
        let rows = rows.ok_or_else(|| invalid(format!("it does not declare its {:?}", operand.file)))?;
        let row = self.index(row)?;
        let start = self.builder.binary_with(Binary::Multiply, row, rows.width);
        Ok((rows, self.builder.binary_with(Binary::Add, start, component as u32)))
    }
}

/// A destination as the disassembly spells it.
fn name(operand: &Operand) -> String {
    let register = match (operand.file, &operand.indices[..]) {
        (File::Temp, [number]) => format!("r{}", number.constant),
        (File::Output, [Index { constant, relative: None }]) => format!("o{constant}"),
        (File::Output, [index]) => format!("o[{}]", index_name(index)),
        (File::IndexableTemp, [number, index]) => format!("x{}[{}]", number.constant, index_name(index)),
        (File::OutputCoverage, _) => return "oMask".into(),
        (File::StencilReference, _) => return "oStencilRef".into(),
        (File::Depth | File::DepthGreaterEqual | File::DepthLessEqual, _) => return "oDepth".into(),
        (file, _) => format!("{file:?}"),
    };
    let components: String = operand.components().map(|component| COMPONENT_NAMES[component]).collect();
    format!("{register}.{components}")
}

fn index_name(index: &Index) -> String {
    match &index.relative {
        Some(relative) => format!("{} + {}", name(relative), index.constant),
        None => index.constant.to_string(),
    }
}
