//! A program's parts: its main function, its subroutines, and the phases of a hull shader.

use std::collections::BTreeMap;

use super::{
    Translator,
    declarations::Declarations,
    instruction::{Instruction, Operand},
    invalid,
};
use crate::{
    d3d::{
        bytes::Bytes,
        declarations::{HEADER_WORDS, instructions},
        opcodes::Opcode,
    },
    ir::{Binary, Builder, BuiltIn, Error, Expression, Result},
    limits,
};

#[derive(Default)]
pub struct Sections {
    /// In a hull shader, the control-point phase. It is empty if that only passes its inputs on.
    pub main: Vec<Instruction>,
    /// By label.
    pub subroutines: BTreeMap<u32, Vec<Instruction>>,
    phases: Vec<Phase>,
}

/// A fork or a join.
struct Phase {
    name: &'static str,
    instances: u32,
    body: Vec<Instruction>,
}

impl Sections {
    /// Declarations go to `declarations`, and the other instructions to the section that they are in.
    pub fn read(program: Bytes, declarations: &mut Declarations, builder: &mut Builder) -> Result<Self> {
        let mut sections = Self::default();
        let mut label = None;
        let mut words_left = program.word(1).saturating_sub(HEADER_WORDS);
        for (count, encoded) in instructions(program.take(program.word(1).saturating_mul(4))).enumerate() {
            let tokens = encoded.tokens.take(encoded.length().saturating_mul(4));
            if tokens.len() / 4 != encoded.length() as usize {
                break;
            }
            if count == limits::STATEMENTS {
                return Err(too_many_instructions());
            }
            let offset = (program.word(1) - words_left).saturating_mul(4);
            words_left -= encoded.length();
            let unknown = || invalid(format!("it has the unknown opcode {}", tokens.word(0) & 0x7ff));
            match encoded.opcode().ok_or_else(unknown)? {
                Opcode::HsControlPointPhase => label = None,
                opcode @ (Opcode::HsForkPhase | Opcode::HsJoinPhase) => {
                    let name = if opcode == Opcode::HsForkPhase { "fork_phase" } else { "join_phase" };
                    sections.phases.push(Phase { name, instances: 1, body: Vec::new() });
                    label = None;
                }
                Opcode::DclForkInstances | Opcode::DclJoinInstances => {
                    let phase = sections.phases.last_mut().ok_or_else(|| invalid("it counts instances of no phase"))?;
                    phase.instances = tokens.word(1);
                    if phase.instances as usize > limits::PHASE_INSTANCES {
                        return Err(Error::TooLarge { what: "instances of a phase", limit: limits::PHASE_INSTANCES });
                    }
                }
                Opcode::Label => label = Some(Operand::declared(tokens)?.number()?),
                opcode if opcode.is_declaration() => declarations.add(opcode, tokens, builder)?,
                opcode => sections.body(label).push(Instruction::decode(opcode, tokens, offset)?),
            }
        }
        if words_left > 0 {
            return Err(invalid("its program is cut short"));
        }
        Ok(sections)
    }

    fn body(&mut self, label: Option<u32>) -> &mut Vec<Instruction> {
        match (label, self.phases.last_mut()) {
            (Some(label), _) => self.subroutines.entry(label).or_default(),
            (None, Some(phase)) => &mut phase.body,
            (None, None) => &mut self.main,
        }
    }
}

pub fn too_many_instructions() -> Error {
    Error::TooLarge { what: "instructions once its calls are inlined", limit: limits::STATEMENTS }
}

impl Translator<'_> {
    /// Each invocation makes a control point, and then the first runs every instance of the other phases.
    pub(super) fn hull_shader(&mut self) -> Result<()> {
        let sections = self.sections;
        if sections.main.is_empty() {
            self.pass_control_point_on();
        } else {
            self.function("control_point_phase", &sections.main)?;
        }
        self.builder.effect(Expression::Barrier);

        let invocation = self.builder.built_in(BuiltIn::InvocationId, 0);
        let is_first = self.builder.binary_with(Binary::Equal, invocation, 0);
        self.builder.begin_if(is_first);
        for phase in &sections.phases {
            for instance in 0..phase.instances {
                self.phase_instance = Some(instance);
                self.function(phase.name, &phase.body)?;
            }
        }
        self.builder.end();
        Ok(())
    }
}
