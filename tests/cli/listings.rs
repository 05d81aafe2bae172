//! Shaders as text for reading: where their entry points are, and DXBC's names. The DXBC is written out by hand, after
//! `d3d12TokenizedProgramFormat.hpp`.

use rdc_disassembly::{Notation, disassemble, list};
use rdc_shader::{Entry, Language, SourceFile, SourceLine, entry_points};

const TEMP: u32 = 0;
const INPUT: u32 = 1;
const OUTPUT: u32 = 2;
const RESOURCE: u32 = 7;
const CONSTANT_BUFFER: u32 = 8;

const ADD: u32 = 0;
const DISCARD_NZ: u32 = 13 | 1 << 18;
const DP3: u32 = 16;
const LD: u32 = 45;
const MOV: u32 = 54;
const DCL_RESOURCE: u32 = 88 | 3 << 11;
const DCL_CONSTANT_BUFFER: u32 = 89;

fn text(letters: &[u8; 4]) -> u32 {
    u32::from_le_bytes(*letters)
}

fn container(parts: &[(&[u8; 4], &[u32])]) -> Vec<u8> {
    let mut words = vec![text(b"DXBC"), 0, 0, 0, 0, 1, 0, parts.len() as u32];
    words.resize(8 + parts.len(), 0);
    for (index, (name, part)) in parts.iter().enumerate() {
        words[8 + index] = 4 * words.len() as u32;
        words.extend([text(name), 4 * part.len() as u32].iter().chain(*part));
    }
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn components(letters: &str) -> impl Iterator<Item = u32> {
    letters.chars().map(|letter| "xyzw".find(letter).unwrap() as u32)
}

fn operand(kind: u32, indices: &[u32], selection: u32) -> Vec<u32> {
    [&[2 | selection << 2 | kind << 12 | (indices.len() as u32) << 20], indices].concat()
}

fn written(kind: u32, register: u32, mask: &str) -> Vec<u32> {
    operand(kind, &[register], components(mask).map(|component| 4 << component).sum())
}

fn read(kind: u32, indices: &[u32], swizzle: &str) -> Vec<u32> {
    let lanes = components(swizzle).zip(1..).map(|(component, lane)| component << (2 * lane));
    operand(kind, indices, 1 + lanes.sum::<u32>())
}

/// Adds `r0.x` to the last index.
fn dynamic(mut operand: Vec<u32>) -> Vec<u32> {
    operand[0] |= 3 << (22 + 3 * (operand.len() - 2));
    [operand, self::operand(TEMP, &[0], 2)].concat()
}

fn instruction(opcode: u32, operands: &[Vec<u32>]) -> Vec<u32> {
    let operands = operands.concat();
    [vec![opcode | (operands.len() as u32 + 1) << 24], operands].concat()
}

fn program(version: u32, instructions: &[Vec<u32>]) -> Vec<u32> {
    let instructions = instructions.concat();
    [vec![version, instructions.len() as u32 + 2], instructions].concat()
}

#[test]
fn dxbc_operands_have_the_names_of_their_variables() {
    // cbuffer Per : register(b2) { float a; float2 uv; float3x2 m[2]; }  Texture2D map : register(t5);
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
    let code = container(&[(b"RDEF", &definitions), (b"ISGN", &signature), (b"OSGN", &signature), (b"SHDR", &program)]);

    let named = list(&code, Notation::Named, &Entry::default()).unwrap();
    let expected = [
        "ps_4_0",
        "dcl_constantbuffer cb2[5].xyzw, immediateIndexed  // Per",
        "add out.UV1.zw, in.UV.xxxy, uv.xxxy",
        "mov r0.xy, {a, uv.y}",
        "dp3 r0.x, m[1].col[1].xyz, m[r0.x / 2].col[1].xyz",
        "mov r0.x, cb2[0].w",
        "ld r0.xyzw, v1.xyzw, map.xyzw",
        "add r0.x, l(1e-9), l(0.500000)",
        "discard_nz l(1)",
    ];
    assert_eq!(named.text.lines().collect::<Vec<_>>(), expected);
    assert_eq!(named.entry_line, Some(2));
    let registers = list(&code, Notation::Registers, &Entry::default()).unwrap().text;
    assert!([registers, disassemble(&code).unwrap()].iter().all(|text| text.contains("mov r0.xy, cb2[0].xz\n")));
}

#[test]
fn from_shader_model_5_1_a_register_is_found_through_its_range() {
    // Texture2D a : register(t3);  Texture2D all[] : register(t3, space7);
    #[rustfmt::skip]
    let definitions = [
        0, 0, 2, 28, 0xffff_0501, 0, 108,
        108, 2, 5, 4, 0, 3, 1, 0, 0, 0,  112, 2, 5, 4, 0, 3, 0, 0, 7, 1,
        text(b"a\0\0\0"), text(b"all\0"),
    ];
    let declare = |range, space| instruction(DCL_RESOURCE, &[read(RESOURCE, range, "xyzw"), vec![0x5555, space]]);
    let load = |texture| instruction(LD, &[written(TEMP, 0, "x"), read(TEMP, &[0], "xxxx"), texture]);
    let instructions = [
        declare(&[0, 3, 3], 0),
        declare(&[1, 3, u32::MAX], 7),
        load(read(RESOURCE, &[0, 3], "xxxx")),
        load(dynamic(read(RESOURCE, &[1, 5], "xxxx"))),
    ];
    let code = container(&[(b"RDEF", &definitions), (b"SHEX", &program(0x51, &instructions))]);
    let text = list(&code, Notation::Named, &Entry::default()).unwrap().text;
    assert!(text.ends_with("ld r0.x, r0.x, a.x\nld r0.x, r0.x, all[r0.x + 2].x\n"), "{text}");
}

#[test]
fn the_entry_point_is_a_definition_in_whichever_file_has_it() {
    let file = |text: &str| SourceFile { name: String::new(), text: text.into() };
    let header = file("float4 main(float2 uv);\n/* void main() {\n} */\n#define M void main() {\nvoid domain() {}\n");
    let body = file("void main() {}\n[numthreads(8, 8, 1)]\nfloat4 main(\n  float2 uv : UV) : SV_Target\n{\n}\n");
    let first_line = 0..1;
    let found = entry_points(Language::Dxbc, &[], &[header, body], &[first_line]);
    assert_eq!(found[0].source, Some(SourceLine { file: 1, line: 2 }));
}
