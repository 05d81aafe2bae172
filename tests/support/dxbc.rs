//! DXBC, written out by hand after `d3d12TokenizedProgramFormat.hpp`.

pub const TEMP: u32 = 0;
const INPUT: u32 = 1;
const OUTPUT: u32 = 2;
pub const RESOURCE: u32 = 7;
const CONSTANT_BUFFER: u32 = 8;

const ADD: u32 = 0;
const DISCARD_NZ: u32 = 13 | 1 << 18;
const DP3: u32 = 16;
pub const LD: u32 = 45;
const MOV: u32 = 54;
pub const DCL_RESOURCE: u32 = 88 | 3 << 11;
const DCL_CONSTANT_BUFFER: u32 = 89;

pub fn text(letters: &[u8; 4]) -> u32 {
    u32::from_le_bytes(*letters)
}

pub fn container(parts: &[(&[u8; 4], &[u32])]) -> Vec<u8> {
    let mut words = vec![text(b"DXBC"), 0, 0, 0, 0, 1, 0, parts.len() as u32];
    words.resize(8 + parts.len(), 0);
    for (index, (name, part)) in parts.iter().enumerate() {
        words[8 + index] = 4 * words.len() as u32;
        words.extend([text(name), 4 * part.len() as u32].iter().chain(*part));
    }
    words[6] = 4 * words.len() as u32;
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn components(letters: &str) -> impl Iterator<Item = u32> {
    letters.chars().map(|letter| "xyzw".find(letter).unwrap() as u32)
}

fn operand(kind: u32, indices: &[u32], selection: u32) -> Vec<u32> {
    [&[2 | selection << 2 | kind << 12 | (indices.len() as u32) << 20], indices].concat()
}

pub fn written(kind: u32, register: u32, mask: &str) -> Vec<u32> {
    operand(kind, &[register], components(mask).map(|component| 4 << component).sum())
}

pub fn read(kind: u32, indices: &[u32], swizzle: &str) -> Vec<u32> {
    let lanes = components(swizzle).zip(1..).map(|(component, lane)| component << (2 * lane));
    operand(kind, indices, 1 + lanes.sum::<u32>())
}

/// Adds `r0.x` to the last index.
pub fn dynamic(mut operand: Vec<u32>) -> Vec<u32> {
    operand[0] |= 3 << (22 + 3 * (operand.len() - 2));
    [operand, self::operand(TEMP, &[0], 2)].concat()
}

pub fn instruction(opcode: u32, operands: &[Vec<u32>]) -> Vec<u32> {
    let operands = operands.concat();
    [vec![opcode | (operands.len() as u32 + 1) << 24], operands].concat()
}

pub fn program(version: u32, instructions: &[Vec<u32>]) -> Vec<u32> {
    let instructions = instructions.concat();
    [vec![version, instructions.len() as u32 + 2], instructions].concat()
}

/// A pixel shader that declares `cbuffer Per : register(b2) { float a; float2 uv; float3x2 m[2]; }` and
/// `Texture2D map : register(t5)`.
pub fn named_shader() -> Vec<u8> {
    #[rustfmt::skip]
    let definitions = [
        1, 92, 2, 28, 0xffff_0400, 0, 236,
        236, 0, 0, 0, 0, 2, 1, 0,  240, 2, 5, 4, 0, 5, 1, 0,                         // 28: the bindings
        236, 3, 116, 80, 0, 0,                                                       // 92: the buffer
        244, 0, 4, 2, 188, 0,  248, 4, 8, 2, 204, 0,  252, 16, 60, 2, 220, 0,        // 116: its variables
        3 << 16, 1 << 16 | 1, 0, 0,  3 << 16 | 1, 2 << 16 | 1, 0, 0,                 // 188: float, float2
        3 << 16 | 3, 2 << 16 | 3, 2, 0,                                              // 220: float3x2[2]
        text(b"Per\0"), text(b"map\0"), text(b"a\0\0\0"), text(b"uv\0\0"), text(b"m\0\0\0"),
    ];
    let signature = [2, 8, 56, 0, 0, 3, 1, 0b0011, 56, 1, 0, 3, 1, 0b1100, text(b"UV\0\0")];
    let row = |row, swizzle| read(CONSTANT_BUFFER, &[2, row], swizzle);
    let instructions = [
        instruction(DCL_CONSTANT_BUFFER, &[row(5, "xyzw")]),
        instruction(ADD, &[written(OUTPUT, 1, "zw"), read(INPUT, &[1], "xxxy"), row(0, "xxyz")]),
        instruction(MOV, &[written(TEMP, 0, "xy"), row(0, "xzxx")]),
        instruction(DP3, &[written(TEMP, 0, "x"), row(4, "xyzx"), dynamic(row(2, "xyzx"))]),
        instruction(MOV, &[written(TEMP, 0, "x"), row(0, "wwww")]),
        instruction(LD, &[written(TEMP, 0, "xyzw"), read(INPUT, &[1], "xyzw"), read(RESOURCE, &[5], "xyzw")]),
        instruction(ADD, &[written(TEMP, 0, "x"), vec![0x4001, 1e-9_f32.to_bits()], vec![0x4001, 0.5_f32.to_bits()]]),
        instruction(DISCARD_NZ, &[vec![0x4001, 1]]),
    ];
    let program = program(0x40, &instructions);
    container(&[(b"RDEF", &definitions), (b"ISGN", &signature), (b"OSGN", &signature), (b"SHDR", &program)])
}
