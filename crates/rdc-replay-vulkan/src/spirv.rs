//! As much of SPIR-V as replay reads and writes.

use super::fault::{Result, check, invalid};

/// The words before the first instruction. The fourth is one more than the highest ID.
pub const HEADER: usize = 5;
const MAGIC: u32 = 0x0723_0203;

pub mod op {
    pub const EXTENSION: u16 = 10;
    pub const CAPABILITY: u16 = 17;
    pub const TYPE_BOOL: u16 = 20;
    pub const TYPE_INT: u16 = 21;
    pub const TYPE_POINTER: u16 = 32;
    pub const TYPE_FUNCTION: u16 = 33;
    pub const CONSTANT: u16 = 43;
    pub const FUNCTION: u16 = 54;
    pub const FUNCTION_PARAMETER: u16 = 55;
    pub const FUNCTION_END: u16 = 56;
    pub const FUNCTION_CALL: u16 = 57;
    pub const LOAD: u16 = 61;
    pub const STORE: u16 = 62;
    pub const COPY_MEMORY: u16 = 63;
    pub const DECORATE: u16 = 71;
    pub const MEMBER_DECORATE: u16 = 72;
    pub const CONVERT_PTR_TO_U: u16 = 117;
    pub const CONVERT_U_TO_PTR: u16 = 120;
    pub const I_ADD: u16 = 128;
    pub const I_SUB: u16 = 130;
    pub const SELECT: u16 = 169;
    pub const U_LESS_THAN: u16 = 176;
    pub const ATOMIC_LOAD: u16 = 227;
    pub const ATOMIC_STORE: u16 = 228;
    pub const ATOMIC_EXCHANGE: u16 = 229;
    pub const ATOMIC_XOR: u16 = 242;
    pub const LABEL: u16 = 248;
    pub const RETURN_VALUE: u16 = 254;
    pub const COOPERATIVE_MATRIX_LOAD: u16 = 4457;
    pub const COOPERATIVE_MATRIX_STORE: u16 = 4458;
    pub const ATOMIC_F_MIN: u16 = 5614;
    pub const ATOMIC_F_MAX: u16 = 5615;
    pub const ATOMIC_F_ADD: u16 = 6035;
}

/// Each begins with the word that has its length and opcode.
pub fn instructions(mut words: &[u32]) -> Result<Vec<&[u32]>> {
    check!(words.split_off(..HEADER).is_some_and(|header| header[0] == MAGIC), "a shader is not SPIR-V");
    let mut all = Vec::new();
    while let Some(&first) = words.first() {
        let instruction = words.split_off(..(first >> 16) as usize).filter(|instruction| !instruction.is_empty());
        all.push(instruction.ok_or_else(|| invalid!("a shader's SPIR-V is damaged"))?);
    }
    Ok(all)
}

pub fn opcode(instruction: &[u32]) -> u16 {
    instruction[0] as u16
}

pub fn text(operands: &[u32]) -> String {
    operands.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).map(char::from).collect()
}

pub fn emit(out: &mut Vec<u32>, opcode: u16, operands: &[u32]) {
    out.push((operands.len() as u32 + 1) << 16 | u32::from(opcode));
    out.extend(operands);
}
