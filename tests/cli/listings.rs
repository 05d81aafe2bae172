//! Shaders as text for reading: where their entry points are, and DXBC's names.

use rdc_disassembly::{Notation, disassemble, list};
use rdc_shader::{Entry, Language, SourceFile, SourceLine, entry_points};

use crate::support::dxbc::*;

#[test]
fn dxbc_operands_have_the_names_of_their_variables() {
    let code = named_shader();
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
    assert!(registers.contains("mov r0.xy, cb2[0].xz\n") && registers.ends_with("discard_nz l(1)\n"), "{registers}");
    assert_eq!(disassemble(&code).unwrap(), registers);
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
