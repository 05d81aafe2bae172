use std::ops::Range;

use rdc_core::contents::Dimension;

use super::*;
use crate::{Doubt, Kind, Member, Packing, Scalar, Shape, TextureType, limits};

fn fragment(source: &str) -> Reflection {
    reflect(source, Some(Stage::Fragment))
}

/// Each member of the last block, as `name@offset`.
fn offsets(source: &str) -> String {
    let block = fragment(source).resources.pop().unwrap().contents.unwrap();
    block.members().iter().map(|member| format!("{}@{}", member.name, member.offset)).collect::<Vec<_>>().join(" ")
}

const MEMBERS: &str = "{ float a; float b[3]; vec3 c; float d; S e; float f; mat2 g; dvec3 h; bool i; };";

#[test]
fn std140_rounds_arrays_and_structures_up_and_std430_does_not() {
    let laid_out = |layout| offsets(&format!("struct S {{ vec2 v; }}; layout({layout}) buffer B {MEMBERS}"));
    assert_eq!(laid_out("std140"), "a@0 b@16 c@64 d@76 e@80 f@96 g@112 h@160 i@184");
    assert_eq!(laid_out("std430"), "a@0 b@4 c@16 d@28 e@32 f@40 g@48 h@64 i@88");
}

#[test]
fn qualifiers_move_members() {
    assert_eq!(
        offsets("layout(std140, align = 32) uniform B { float a, b; layout(offset = 70) int c; };"),
        "a@0 b@32 c@96"
    );
    assert_eq!(offsets("layout(row_major) uniform; uniform B { mat2x4 a; float b; };"), "a@0 b@64");
    assert_eq!(offsets("uniform B { float[2] a[3], b; int c; };"), "a@0 b@96 c@128");
}

#[test]
fn a_block_with_no_stated_layout_is_an_assumption() {
    let source = "uniform A { int a; }; layout(std140) uniform; uniform B { int b; }; buffer C { int c; };";
    let packings: Vec<_> = fragment(source).resources.iter().map(|block| block.packing).collect();
    assert_eq!(packings, [Packing::Assumed, Packing::Std140, Packing::Assumed]);
}

#[test]
fn no_offset_is_guessed_after_a_length_that_is_not_known() {
    let block = fragment("uniform B { int a[gl_MaxDrawBuffers]; int b; };").resources.remove(0).contents.unwrap();
    assert!(block.members().iter().all(|member| member.of.shape == Shape::Opaque));
}

#[test]
fn the_preprocessor_chooses_and_expands() {
    let reflection = fragment(
        "#version 300 es\n#define TWICE(x) ((x) * 2)\n#define LONG \\\n (3)\n/* one\ntwo */\n#if defined GL_ES && TWICE(LONG) == 6\n\
         in vec2 kept[TWICE(TWICE(1))];\n#elif 1\nin vec2 dropped;\n#if 1\n#endif\n#else\nin vec2 dropped_too;\n#endif\n\
         #undef LONG\nout vec4 LONG; // in vec2 comment;",
    );
    let all = reflection.inputs.iter().chain(&reflection.outputs).map(|it| format!("{} {}", it.type_name, it.name));
    assert_eq!(all.collect::<Vec<_>>(), ["vec2[4] kept", "vec4 LONG"]);
    assert_eq!(reflection.skipped_lines, [Range { start: 9, end: 14 }]);
    assert_eq!(reflection.facts, [("Version", "GLSL 300 es".into())]);
}

#[test]
fn a_sampler_is_used_only_if_main_can_reach_it() {
    let reflection = fragment(
        "struct M { sampler2D map; }; uniform M material; uniform sampler2D idle; layout(binding = 3) uniform image2D pair[2];
         vec4 dead() { return texture(idle, vec2(0)); } vec4 live() { return texture(material.map, vec2(0)); }
         void main() { imageStore(pair[1], ivec2(0), live()); }",
    );
    let textures = reflection.resources.iter().filter(|it| it.kind == Kind::Texture);
    let found: Vec<_> = textures.map(|it| (&*it.name, it.binding, it.count, it.is_used)).collect();
    let one = Some(1);
    assert_eq!(
        found,
        [("material.map", None, one, true), ("idle", None, one, false), ("pair", Some(3), Some(2), true)]
    );
}

#[test]
fn sources_that_multiply_are_cut_short() {
    let doubling = |line: fn(usize) -> String| (1..50).map(line).collect::<String>();
    let macros = doubling(|n| format!("#define M{n} M{0} M{0}\n", n - 1)) + "M49";
    assert!(fragment(&macros).notes[0].contains("4,000,000 tokens"));
    let structs = doubling(|n| format!("struct S{n} {{ S{0} a, b; }};", n - 1)) + "uniform S49 s;";
    assert_eq!(fragment(&structs).notes, [limits::TOO_MANY_DECLARATIONS]);
    for deep in ["(", "struct {", "-", "#define A(x) A(A(x\nA(", "struct S { S s; };", "1 ? "] {
        let source = format!("#if {0}\n#endif\n{0}\nout int last;", deep.repeat(20_000));
        assert!(fragment(&source).outputs.len() <= 1);
    }
}

#[test]
fn any_part_of_a_source_can_be_missing() {
    let source = format!(
        "#define F(a, b) a ## b\n#if (1 / 0) || é\n#else\nlayout(std140, binding = 1) uniform F(B, 1) {MEMBERS}"
    );
    assert_eq!(fragment(&source).resources[0].name, "B1");
    for (at, c) in source.char_indices() {
        assert!(fragment(&source[..at]).resources.len() <= 1);
        assert!(fragment(&[&source[..at], &source[at + c.len_utf8()..]].concat()).resources.len() <= 2);
    }
}

/// The length of an array that is declared with `expression`, as its type spells it.
fn length(expression: &str) -> String {
    let source = format!("const int N = 2; const mat2 M = mat2(1); out float a[{expression}];");
    fragment(&source).outputs[0].type_name.replace("float", "")
}

#[test]
fn constant_expressions_have_glsls_types() {
    for (expression, expected) in [
        ("7 / 2 + int(7 / 2.0 * 2)", "[10]"),
        ("(0u - 1u) / 0x40000000u", "[3]"),
        ("(-8 >> 1u) + 010", "[4]"),
        ("0x1e+1", "[31]"),
        ("int((true ? 1 : 2.0) / 2 * 4)", "[2]"),
        ("N > 1 ? 3 : gl_MaxDrawBuffers", "[3]"),
        ("ivec3(ivec2(N), 5).zx.x * M.length()", "[10]"),
        ("findMSB(40) + bitCount(7u)", "[8]"),
        ("ivec2(1, 2) == ivec2(1, 3) ? 1 : int[](4, 6)[1]", "[6]"),
    ] {
        assert_eq!(length(expression), expected, "{expression}");
    }
    for unknown in ["gl_MaxLights + 1", "N / 0", "int(round(2.5))", "int(M[0][0])", "1 << 32", "max(1", "-1", "1.5"] {
        assert_eq!(length(unknown), "[unknown length]", "{unknown}");
    }
}

#[test]
fn no_offset_is_guessed_from_a_stride_a_qualifier_or_a_type_that_is_not_known() {
    for members in ["S a[2]; int b;", "layout(offset = gl_MaxLights) int a; int b;", "Included a; int b;"] {
        let source = format!("struct S {{ int first; int rest[gl_MaxLights]; }}; uniform B {{ {members} }};");
        let block = fragment(&source).resources.remove(0).contents.unwrap();
        assert!(block.members().iter().all(|member| member.of.doubt() == Some(Doubt::Offset)), "{members}");
    }
}

#[test]
fn an_extension_puts_in_doubt_only_what_it_changes() {
    let reflection = fragment(
        "#if defined GL_NV_a && GL_NV_b\n#define T dvec4\n#else\n#define T vec4\n#endif\n#if 0\nint never;\n#endif\n\
         uniform Same { int a; }; uniform Other { int b; T c; int d; layout(offset = 128) int e; };",
    );
    let [same, other] = &reflection.resources[..] else { panic!() };
    assert_eq!(same.caveats, [""; 0]);
    assert!(other.caveats[0].contains("GL_NV_a or GL_NV_b"));
    let places: Vec<_> = other.contents.as_ref().unwrap().members().iter().map(Member::place).collect();
    assert_eq!(places, ["at 0", "depends on an extension", "depends on an extension", "at 128"]);
    assert_eq!(reflection.skipped_lines, [Range { start: 6, end: 7 }]);
}

#[test]
fn a_reading_that_would_not_compile_is_ruled_out() {
    let source = "#ifdef GL_NV_a\n#define N 2\n#else\n#error needed\n#endif\nuniform B { int a[N]; int b; };";
    assert_eq!(offsets(source), "a@0 b@32");
    assert_eq!(fragment(source).notes, [""; 0]);
}

#[test]
fn a_variable_that_another_stage_names_settles_nothing() {
    let source = "#ifdef GL_NV_a\nuniform int witness;\n#endif";
    let mut link = Link { active_names: vec!["witness".into()], ..Link::default() };
    assert!(!reflect_linked(source, Stage::Fragment, &link).depends_on_extensions);
    link.other_stages.push("uniform int witness;".into());
    assert!(reflect_linked(source, Stage::Fragment, &link).depends_on_extensions);
}

#[test]
fn too_many_extensions_to_try_are_owned_up_to() {
    let tests: String = (0..5000).map(|index| format!("#ifdef GL_NV_{index}\n#endif\n")).collect();
    assert_eq!(fragment(&(tests + "uniform B { int a; };")).resources[0].caveats, [limits::TOO_MANY_READINGS]);
}

#[test]
fn storage_is_read_only_where_it_is_declared_so() {
    let reflection = fragment(
        "readonly buffer A { int a; }; buffer B { readonly int b, c; }; buffer C { readonly int d; int e; };
         readonly uniform iimage2DMSArray f; uniform image3D g; uniform atomic_uint h; uniform samplerCubeShadow i;",
    );
    let read_only: Vec<_> = reflection.resources.iter().filter(|it| it.is_read_only).map(|it| &*it.name).collect();
    assert_eq!(read_only, ["A", "B", "f", "i"]);
    let TextureType { dimension, is_multisampled, scalar } = reflection.resources[3].texture.unwrap();
    assert_eq!((dimension, is_multisampled, scalar), (Some(Dimension::D2Array), true, Scalar::Int(4)));
}

#[test]
fn matrices_and_arrays_take_further_locations() {
    let further = |source, stage| {
        let Reflection { inputs, outputs, .. } = reflect(source, Some(stage));
        inputs.iter().chain(&outputs).map(|it| it.further_locations).collect::<Vec<_>>()
    };
    assert_eq!(further("in mat3x2 a[2]; in dvec4 b; out dvec4 c;", Stage::Vertex), [5, 0, 1]);
    assert_eq!(further("in vec4 a[3]; out mat2 b[4]; patch out float c[4];", Stage::TessControl), [0, 1, 3]);
}
