//! The declarations in a DXBC program, which give the registers of a shader that was stripped of its names.

use super::{
    bytes::Bytes,
    container::Profile,
    opcodes::Opcode,
    registers::{Registers, ResourceType},
};
use crate::{Reflection, Resource, limits};

/// A program begins with its version and its length.
pub const HEADER_WORDS: u32 = 2;

pub fn read(program: Bytes, reflection: &mut Reflection) {
    let has_spaces = Profile::of(program).has_register_spaces();
    for instruction in instructions(program) {
        if reflection.resources.len() + reflection.facts.len() >= limits::DECLARATIONS {
            return;
        }
        if instruction.opcode() == Some(Opcode::DclThreadGroup) {
            reflection.add_group_size(instruction.tokens.skip_words(1).words());
        } else {
            reflection.resources.extend(instruction.resource(has_spaces));
        }
    }
}

/// Each resource, with the ID of its range. From shader model 5.1 on, operands give that in place of a space.
#[cfg(feature = "disassembly")]
pub fn ranges(program: Bytes<'_>) -> impl Iterator<Item = (u32, Resource)> {
    let has_spaces = Profile::of(program).has_register_spaces();
    instructions(program).filter_map(move |it| Some((it.tokens.word(2), it.resource(has_spaces)?)))
}

pub fn instructions(program: Bytes<'_>) -> impl Iterator<Item = Instruction<'_>> {
    let first = Instruction { tokens: program.skip_words(HEADER_WORDS) };
    let all = std::iter::successors(Some(first), |it| Some(Instruction { tokens: it.tokens.skip_words(it.length()) }));
    all.take_while(|instruction| instruction.length() > 0)
}

#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    /// The program, from the instruction's opcode token on.
    pub tokens: Bytes<'a>,
}

impl Instruction<'_> {
    pub fn opcode(self) -> Option<Opcode> {
        Opcode::from_number(self.tokens.word(0) & 0x7ff)
    }

    /// The length in words.
    pub fn length(self) -> u32 {
        let [opcode_token, data_length] = self.tokens.words();
        if self.opcode() == Some(Opcode::CustomData) { data_length } else { opcode_token >> 24 & 0x7f }
    }

    /// `None` unless the instruction declares a resource.
    pub fn resource(self, has_spaces: bool) -> Option<Resource> {
        Some(self.resource_type(has_spaces)?.unnamed(self.registers(has_spaces), self.rows(has_spaces)))
    }

    fn resource_type(self, has_spaces: bool) -> Option<ResourceType> {
        let dimension = self.tokens.word(0) >> 11 & 0x1f;
        // Each channel has four bits.
        let return_type = self.after_registers(has_spaces) & 0xf;
        Some(match self.opcode()? {
            Opcode::DclConstantBuffer => ResourceType::CONSTANT_BUFFER,
            Opcode::DclSampler => ResourceType::SAMPLER,
            Opcode::DclResource => texture(dimension).returning(return_type),
            Opcode::DclResourceRaw => ResourceType::RAW_BUFFER,
            Opcode::DclResourceStructured => ResourceType::STRUCTURED_BUFFER,
            Opcode::DclUavTyped => texture(dimension).returning(return_type).uav(),
            Opcode::DclUavRaw => ResourceType::RAW_BUFFER.uav(),
            Opcode::DclUavStructured => ResourceType::STRUCTURED_BUFFER.uav(),
            _ => return None,
        })
    }

    fn registers(self, has_spaces: bool) -> Registers {
        if has_spaces {
            let [_opcode, _operand, _range_id, first, last] = self.tokens.words();
            Registers { space: self.tokens.word(self.length() - 1), first, last }
        } else {
            let [_opcode, _operand, register] = self.tokens.words();
            Registers { space: 0, first: register, last: register }
        }
    }

    /// A constant buffer's rows, a structured buffer's stride, or a texture's return types.
    pub fn after_registers(self, has_spaces: bool) -> u32 {
        self.tokens.word(if has_spaces { 5 } else { 3 })
    }

    /// The size of a constant buffer. `None` if the shader leaves it open.
    fn rows(self, has_spaces: bool) -> Option<u32> {
        let rows = self.after_registers(has_spaces);
        (rows > 0).then_some(rows)
    }
}

/// The type of a `D3D10_SB_RESOURCE_DIMENSION`.
fn texture(dimension: u32) -> ResourceType {
    match dimension {
        1 => ResourceType::TYPED_BUFFER,
        2 => ResourceType::TEXTURE_1D,
        3 => ResourceType::TEXTURE_2D,
        4 => ResourceType::TEXTURE_2D_MS,
        5 => ResourceType::TEXTURE_3D,
        6 => ResourceType::TEXTURE_CUBE,
        7 => ResourceType::TEXTURE_1D_ARRAY,
        8 => ResourceType::TEXTURE_2D_ARRAY,
        9 => ResourceType::TEXTURE_2D_MS_ARRAY,
        10 => ResourceType::TEXTURE_CUBE_ARRAY,
        _ => ResourceType::TEXTURE,
    }
}
