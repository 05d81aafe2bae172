//! The declarations in a DXBC program, which give the registers of a shader that was stripped of its names.

use super::{
    bytes::Bytes,
    container::Profile,
    registers::{Registers, ResourceType},
};
use crate::{Reflection, Resource, limits};

/// Values of `D3D10_SB_OPCODE_TYPE`.
mod opcode {
    pub const CUSTOM_DATA: u32 = 53;
    pub const DCL_RESOURCE: u32 = 88;
    pub const DCL_CONSTANT_BUFFER: u32 = 89;
    pub const DCL_SAMPLER: u32 = 90;
    pub const DCL_THREAD_GROUP: u32 = 155;
    pub const DCL_UAV_TYPED: u32 = 156;
    pub const DCL_UAV_RAW: u32 = 157;
    pub const DCL_UAV_STRUCTURED: u32 = 158;
    pub const DCL_RESOURCE_RAW: u32 = 161;
    pub const DCL_RESOURCE_STRUCTURED: u32 = 162;
}

/// A program begins with its version and its length.
const HEADER_WORDS: u32 = 2;

pub fn read(program: Bytes, reflection: &mut Reflection) {
    let has_spaces = Profile::of(program).has_register_spaces();
    for instruction in instructions(program) {
        if reflection.resources.len() + reflection.facts.len() >= limits::DECLARATIONS {
            return;
        }
        if instruction.opcode() == opcode::DCL_THREAD_GROUP {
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

fn instructions(program: Bytes<'_>) -> impl Iterator<Item = Instruction<'_>> {
    let first = Instruction { tokens: program.skip_words(HEADER_WORDS) };
    let all = std::iter::successors(Some(first), |it| Some(Instruction { tokens: it.tokens.skip_words(it.length()) }));
    all.take_while(|instruction| instruction.length() > 0)
}

#[derive(Clone, Copy)]
struct Instruction<'a> {
    /// The program, from the instruction's opcode token on.
    tokens: Bytes<'a>,
}

impl Instruction<'_> {
    fn opcode(self) -> u32 {
        self.tokens.word(0) & 0x7ff
    }

    /// The length in words.
    fn length(self) -> u32 {
        let [opcode_token, data_length] = self.tokens.words();
        if self.opcode() == opcode::CUSTOM_DATA { data_length } else { opcode_token >> 24 & 0x7f }
    }

    /// `None` unless the instruction declares a resource.
    fn resource(self, has_spaces: bool) -> Option<Resource> {
        Some(self.resource_type(has_spaces)?.unnamed(self.registers(has_spaces), self.rows(has_spaces)))
    }

    fn resource_type(self, has_spaces: bool) -> Option<ResourceType> {
        let dimension = self.tokens.word(0) >> 11 & 0x1f;
        // Each channel has four bits.
        let return_type = self.after_registers(has_spaces) & 0xf;
        Some(match self.opcode() {
            opcode::DCL_CONSTANT_BUFFER => ResourceType::CONSTANT_BUFFER,
            opcode::DCL_SAMPLER => ResourceType::SAMPLER,
            opcode::DCL_RESOURCE => texture(dimension).returning(return_type),
            opcode::DCL_RESOURCE_RAW => ResourceType::RAW_BUFFER,
            opcode::DCL_RESOURCE_STRUCTURED => ResourceType::STRUCTURED_BUFFER,
            opcode::DCL_UAV_TYPED => texture(dimension).returning(return_type).uav(),
            opcode::DCL_UAV_RAW => ResourceType::RAW_BUFFER.uav(),
            opcode::DCL_UAV_STRUCTURED => ResourceType::STRUCTURED_BUFFER.uav(),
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

    fn after_registers(self, has_spaces: bool) -> u32 {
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
