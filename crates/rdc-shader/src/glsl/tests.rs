use std::ops::Range;

use super::*;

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
