//! Inputs and outputs: the slot of each register's components, and the instructions that reach them.

use std::collections::BTreeMap;

use super::{
    FLOAT, INT, Translator, UINT, ZERO,
    declarations::Declarations,
    instruction::{Instruction, Operand, components},
    invalid,
    registers::Word,
};
use crate::{
    Stage,
    d3d::{
        container::Container,
        opcodes::{File, Opcode},
        signature,
    },
    ir::{Binary, Builder, BuiltIn, Error, Expression, Result, SamplePlace, Value},
    limits,
    locations::Direction,
    translate::d3d::{Element, read_input, snapped_offset},
};

/// A word has several slots where the streams of a geometry shader share its register.
#[derive(Default)]
pub struct Slots(BTreeMap<Word, Vec<u32>>);

/// A slot that an operand reaches if the condition holds.
struct Candidate {
    slot: u32,
    condition: Value,
}

impl Slots {
    pub fn declare(container: Container, declarations: &Declarations, builder: &mut Builder) -> Result<Self> {
        let mut slots = Self::default();
        let stage = builder.shader.stage;
        let mut add = |elements, file, direction| slots.add(elements, file, direction, declarations, builder);
        add(signature::elements(container, Direction::In), File::Input, Direction::In)?;
        add(signature::elements(container, Direction::Out), File::Output, Direction::Out)?;
        if matches!(stage, Stage::TessControl | Stage::TessEvaluation) {
            let direction = if stage == Stage::TessControl { Direction::Out } else { Direction::In };
            add(signature::patch_elements(container, direction), File::PatchConstant, direction)?;
        }
        for &file in &declarations.special_outputs {
            slots.add_special_output(file, builder)?;
        }
        Ok(slots)
    }

    fn add(
        &mut self,
        mut elements: Vec<signature::Element>,
        file: File,
        direction: Direction,
        declarations: &Declarations,
        builder: &mut Builder,
    ) -> Result<()> {
        if elements.len() > limits::SIGNATURE_ELEMENTS {
            return Err(Error::TooLarge { what: "elements in a signature", limit: limits::SIGNATURE_ELEMENTS });
        }
        elements.sort_by_key(|element| element.semantic_index);
        for it in &elements {
            let Some(register) = it.parameter.location else { continue };
            for component in components(it.mask.into()) {
                let word = Word { file, component, register };
                let mode = declarations.interpolation_modes.get(&word).copied();
                // Its slot alone would shade each sample.
                if mode.is_none() && it.semantic.eq_ignore_ascii_case("SV_SampleIndex") {
                    continue;
                }
                let element = Element {
                    semantic: &it.semantic,
                    index: it.semantic_index,
                    register,
                    scalar: it.scalar,
                    interpolation_mode: mode.unwrap_or(0),
                    stream: it.stream,
                    is_patch: file == File::PatchConstant,
                };
                self.0.entry(word).or_default().push(element.declare(builder, direction, component as u32)?);
            }
        }
        Ok(())
    }

    fn add_special_output(&mut self, file: File, builder: &mut Builder) -> Result<()> {
        let (semantic, scalar) = match file {
            File::Depth | File::DepthGreaterEqual | File::DepthLessEqual => ("SV_Depth", FLOAT),
            File::OutputCoverage => ("SV_Coverage", UINT),
            File::StencilReference => ("SV_StencilRef", UINT),
            _ => return Err(invalid(format!("it declares an output of type {file:?}"))),
        };
        let element =
            Element { semantic, index: 0, register: 0, scalar, interpolation_mode: 0, stream: 0, is_patch: false };
        self.0.insert(Word { file, component: 0, register: 0 }, vec![element.declare(builder, Direction::Out, 0)?]);
        Ok(())
    }
}

impl Translator<'_> {
    /// The slots of one component, among the registers of `file` that the operand's last index can choose.
    fn candidates(&mut self, operand: &Operand, file: File, component: usize) -> Result<Vec<Candidate>> {
        let index = operand.indices.last().map_or(Ok(ZERO), |index| self.index(index))?;
        let known = self.builder.known(index);
        let word = |register| Word { file, component, register };
        let mut candidates = Vec::new();
        for (word, slots) in self.slots.0.range(word(known.unwrap_or(0))..=word(known.unwrap_or(u32::MAX))) {
            let condition = self.builder.binary_with(Binary::Equal, index, word.register);
            candidates.extend(slots.iter().map(|&slot| Candidate { slot, condition }));
        }
        Ok(candidates)
    }

    /// Reads an input, or what an earlier phase of a hull shader wrote. `at` is where a pixel's input is interpolated.
    pub(super) fn read_slot(&mut self, operand: &Operand, component: usize, at: Option<SamplePlace>) -> Result<Value> {
        let (file, is_output) = match operand.file {
            File::OutputControlPoint => (File::Output, true),
            File::PatchConstant => (File::PatchConstant, self.builder.shader.stage == Stage::TessControl),
            _ => (File::Input, false),
        };
        let vertex = if let [vertex, _] = &operand.indices[..] { Some(self.index(vertex)?) } else { None };
        let mut value = ZERO;
        for Candidate { slot, condition } in self.candidates(operand, file, component)? {
            let read = match at {
                _ if is_output => self.builder.value(Expression::ReadOutput { slot, vertex }),
                Some(at) => self.builder.value(Expression::Interpolate { slot, at }),
                None => read_input(&mut self.builder, slot, vertex),
            };
            value = self.builder.select(condition, read, value);
        }
        Ok(value)
    }

    pub(super) fn write_slot(&mut self, operand: &Operand, component: usize, value: Value) -> Result<()> {
        let is_of_patch = self.phase_instance.is_some();
        let file = if is_of_patch { File::PatchConstant } else { operand.file };
        let is_of_control_point = !is_of_patch && self.builder.shader.stage == Stage::TessControl;
        let vertex = is_of_control_point.then(|| self.builder.built_in(BuiltIn::InvocationId, 0));
        for Candidate { slot, condition } in self.candidates(operand, file, component)? {
            self.when(condition, |builder| builder.effect(Expression::Output { slot, vertex, value }));
        }
        Ok(())
    }

    /// What a hull shader with no control-point phase does.
    pub(super) fn pass_control_point_on(&mut self) {
        let vertex = Some(self.builder.built_in(BuiltIn::InvocationId, 0));
        for (word, outputs) in self.slots.0.iter().filter(|(word, _)| word.file == File::Output) {
            let inputs = self.slots.0.get(&Word { file: File::Input, ..*word });
            for (&input, &slot) in inputs.into_iter().flatten().zip(outputs) {
                let value = read_input(&mut self.builder, input, vertex);
                self.builder.effect(Expression::Output { slot, vertex, value });
            }
        }
    }

    pub(super) fn evaluate_input(&mut self, it: &Instruction) -> Result<()> {
        let at = match it.opcode {
            Opcode::EvalCentroid => SamplePlace::Centroid,
            Opcode::EvalSampleIndex => SamplePlace::Sample(self.read(it.operand(2)?, 0, INT)?),
            _ => SamplePlace::Offset([self.snapped_offset(it, 0)?, self.snapped_offset(it, 1)?]),
        };
        let input = it.operand(1)?;
        let mut words = [ZERO; 4];
        for component in it.operand(0)?.components() {
            let word = self.read_slot(input, input.swizzle[component], Some(at))?;
            words[component] = self.modify(input, word, FLOAT);
        }
        self.finish(it, words, FLOAT)
    }

    fn snapped_offset(&mut self, it: &Instruction, axis: usize) -> Result<Value> {
        let word = self.read(it.operand(2)?, axis, INT)?;
        Ok(snapped_offset(&mut self.builder, word))
    }

    pub(super) fn emit(&mut self, it: &Instruction) -> Result<()> {
        let stream = it.operands.first().map_or(Ok(0), Operand::number)?;
        if !matches!(it.opcode, Opcode::Cut | Opcode::CutStream) {
            self.builder.effect(Expression::EmitVertex { stream });
        }
        if !matches!(it.opcode, Opcode::Emit | Opcode::EmitStream) {
            self.builder.effect(Expression::EndPrimitive { stream });
        }
        Ok(())
    }
}
