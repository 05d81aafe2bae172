//! What a debugger is given of each language: the text, and the lines and names that go with it.

mod pdb;

use rdc_core::Capture;
use rdc_disassembly::decompile;
use rdc_shader::{
    Entry, Language, Scalar, Stage,
    ir::{Expression, Statement},
    translate::{Listed, Source, listed},
};
use rdc_views::shader::Shaders;

fn list(language: Language, stage: Option<Stage>, code: &[u8]) -> Listed {
    listed(Source::new(language, &[code.into()], &Entry { stage, ..Entry::default() })).unwrap()
}

fn fragment(source: &str) -> Listed {
    list(Language::Glsl, Some(Stage::Fragment), source.as_bytes())
}

fn last_module(scene: &str) -> Vec<u8> {
    let capture = Capture::open(std::fs::read(format!("../../tests/fixtures/{scene}.rdc")).unwrap()).unwrap();
    let shaders = Shaders::list(&capture);
    shaders.all().iter().rfind(|shader| shader.stage == Some(Stage::Fragment)).unwrap().code(&capture).unwrap()
}

fn walk<'a>(body: &'a [Statement], depth: usize, visit: &mut dyn FnMut(&'a Statement, usize)) {
    for statement in body {
        visit(statement, depth);
        match statement {
            Statement::If { then, otherwise, .. } => {
                [then, otherwise].into_iter().for_each(|it| walk(it, depth, visit))
            }
            Statement::Block { function, body, .. } => walk(body, depth + usize::from(function.is_some()), visit),
            Statement::Loop { body, .. } => walk(body, depth, visit),
            _ => {}
        }
    }
}

/// A row for each step, indented by its calls: the text of its line, and each name with its count of words.
fn steps(listed: &Listed) -> String {
    let mut steps = String::new();
    walk(&listed.shader.body, 0, &mut |statement, depth| match statement {
        Statement::Line(at) => {
            let text = listed.files[at.file].text.lines().nth(at.line as usize - 1).unwrap();
            steps += &format!("\n{}{} //", "  ".repeat(depth.saturating_sub(1)), text.trim());
        }
        Statement::Name(named) => steps += &format!(" {}:{}", named.name, named.words.len()),
        _ => {}
    });
    steps
}

#[test]
fn glsl_has_a_step_for_each_statement_and_each_turn() {
    let listed = fragment(
        "#version 330
        #line 500
        in vec2 uv; out vec4 colour;
        float split(vec2 v, out float rest) {
            rest = v.y;
            return v.x;
        }
        void main() {
            float rest;
            colour.a = split(uv, rest);
            for (int i = 0; i < 3; i++)
                colour.rgb += rest;
            if (uv.x > 0.5)
                discard;
        }",
    );
    let expected = "
void main() { //
float rest; //
colour.a = split(uv, rest); //
  float split(vec2 v, out float rest) { // v:2
  rest = v.y; // rest:1
  return v.x; // return:1
colour.a = split(uv, rest); // rest:1 colour:4
for (int i = 0; i < 3; i++) // i:1 if:1
colour.rgb += rest; // colour:4
for (int i = 0; i < 3; i++) // i:1
if (uv.x > 0.5) // if:1
discard; //";
    assert_eq!((steps(&listed).as_str(), listed.is_source), (expected, true));
}

#[test]
fn a_vector_that_is_written_in_part_is_named_with_the_values_written() {
    let listed = fragment("void main() { vec2 v = vec2(1.0);\nv.y = 2.0; }");
    let mut named = Vec::new();
    walk(&listed.shader.body, 0, &mut |statement, _| {
        if let Statement::Name(name) = statement {
            named = name.words.iter().map(|word| listed.shader.constants[word.0 as usize]).collect();
        }
    });
    assert_eq!(named, [None, Some(2.0_f32.to_bits())]);
}

#[test]
fn a_long_array_is_named_only_in_part() {
    let listed = fragment("uniform float given[100];\nvoid main() {\nfloat copy[100] = given; }");
    assert!(steps(&listed).ends_with("copy[14]:1 copy[15]:1"), "{}", steps(&listed));
}

#[test]
fn a_local_that_was_never_written_is_still_read() {
    let listed = fragment("void main() { float unset; gl_FragDepth = unset; }");
    let mut reads = Vec::new();
    walk(&listed.shader.body, 0, &mut |statement, _| {
        if let Statement::Let { expression: Expression::Get(variable), .. } = statement {
            reads.push(&listed.shader.variables[variable.0 as usize]);
        }
    });
    assert_eq!(reads, ["unset"]);
}

#[test]
fn bytes_have_the_names_of_members_and_uniforms() {
    let listed = fragment(
        "struct Light { float range; vec3 colour; };
        layout(std140) uniform Scene { mat4 view; Light lights[3]; };
        uniform ivec2 sizes[2];
        void main() { gl_FragDepth = view[0].x + sizes[1].x + gl_FragCoord.x; }",
    );
    assert_eq!(listed.name_of_bytes(0, 148), Some(("lights[2].colour".into(), Scalar::Float(4), 144..156)));
    assert_eq!([68, 160].map(|padding| listed.name_of_bytes(0, padding)), [None, None]);
    assert_eq!(listed.name_of_bytes(1, 12), Some(("sizes[1]".into(), Scalar::Int(4), 8..16)));
    assert_eq!(listed.shader.inputs[0].name, "gl_FragCoord");
}

#[test]
fn spirv_with_its_source_has_its_lines() {
    let listed = list(Language::Spirv, None, &last_module("vk-language"));
    let expected = "
void main() { //
ivec2 pixel = ivec2(gl_FragCoord.xy); // pixel:2
if (pixel.x % block.steps[pixel.y & 1][pixel.y / 32] == 0) discard; // if:1
result = vec4(block.turn * pair, levels[pixel.x / 32], 1); // result:4
result[pixel.y % 3] *= 0.5; // result:4";
    assert_eq!((steps(&listed).as_str(), listed.is_source), (expected, true));
}

#[test]
fn spirv_that_was_stripped_has_the_lines_of_its_view() {
    let code = std::fs::read("../../tests/fixtures/dxil/flow.spv").unwrap();
    let listed = list(Language::Spirv, None, &code);
    assert_eq!((&listed.files[0].text, listed.is_source), (&decompile(&code).unwrap(), false));
    let expected = "
uint _169 = _10(_168); //
  uint _10(uint _9) { // _9:1
  _12 = 0u; // _12:1
  loop { //
  if (!(_12 < 40u)) { // if:1
  break; //";
    assert!(steps(&listed).contains(expected), "{}", steps(&listed));
}

#[test]
fn spirv_that_is_newer_than_the_decompiler_is_printed_from_the_ir() {
    let mut code = std::fs::read("../../tests/fixtures/dxil/flow.spv").unwrap();
    let unknown_capability = [0x2_0011_u32, 999_999].map(u32::to_le_bytes).concat();
    code.splice(20..20, unknown_capability);
    assert!(decompile(&code).is_err());
    let steps = steps(&list(Language::Spirv, None, &code));
    assert!(steps.contains("while (true) { //") && steps.contains("// if:1"), "{steps}");
}

#[test]
fn dxil_has_the_lines_of_its_view_and_each_names_what_it_assigns() {
    for name in ["expressions", "flow", "patch", "textures", "widths"] {
        let code = std::fs::read(format!("../../tests/fixtures/dxil/{name}.dxil")).unwrap();
        let listed = list(Language::Dxil, None, &code);
        assert_eq!((&listed.files[0].text, listed.is_source), (&decompile(&code).unwrap(), false));
        let steps = steps(&listed);
        let declarations = listed.files[0].text.lines().map(str::trim);
        for line in declarations.filter(|line| {
            line.split(' ').nth(1).is_some_and(|it| it.starts_with("tmp")) && line.split(' ').nth(2) == Some("=")
        }) {
            let step = format!("{line} // {}:", line.split(' ').nth(1).unwrap());
            assert!(steps.contains(&step), "{name}: {step}");
        }
        assert!(steps.starts_with("\nvoid main() { //") && steps.lines().count() > 5, "{steps}");
    }
}

#[test]
fn dxbc_has_the_lines_calls_and_variables_of_its_pdb() {
    let listed = list(Language::Dxbc, None, &pdb::container(true));
    let expected = "
float2 uv = id.xy; // uv:2
float total = sum(uv); //
  return v.x + v.y; // return:1
cells[0] = total; //
} //";
    assert_eq!((steps(&listed).as_str(), listed.is_source), (expected, true));
}

#[test]
fn dxbc_with_no_source_has_its_vectors_regrouped() {
    let listed = list(Language::Dxbc, None, &pdb::container(false));
    let expected = "
void main() { //
float2 tmp0 = float(in.SV_DispatchThreadID.xy); // tmp0:2
u0.word_at[0] = dot(tmp0.xy, tmp0.xy); //";
    assert_eq!((steps(&listed).as_str(), listed.is_source), (expected, false));
}

#[test]
fn any_word_of_a_pdb_can_be_wrong() {
    let sound = pdb::container(true);
    let start = sound.windows(4).position(|name| name == b"SPDB").unwrap();
    for at in (start..sound.len()).step_by(4).filter(|&at| sound[at..at + 4] != [0; 4]) {
        for wrong in [0, 1, 0x1000, 0xffff, 0x8000_0000, u32::MAX] {
            let mut code = sound.clone();
            code[at..at + 4].copy_from_slice(&wrong.to_le_bytes());
            assert!(steps(&list(Language::Dxbc, None, &code)).contains("//"));
        }
    }
}
