//! What a picture cannot show. `tests/cli/cpu/glsl.rs` holds the results of running shaders to Mesa's.

use std::thread;

use super::*;
use crate::{
    Entry, Language,
    glsl::token_spans,
    ir::{BuiltIn, Expression, Interpolation, Statement},
    limits,
};

fn linked(stage: Stage, sources: &[&str], active_names: &[&str]) -> Result<Shader> {
    let code: Vec<_> = sources.iter().map(|source| source.as_bytes().to_vec()).collect();
    let entry = Entry { stage: Some(stage), ..Entry::default() };
    let active_names: Vec<_> = active_names.iter().map(|&name| name.into()).collect();
    translate(Source { active_names: &active_names, ..Source::new(Language::Glsl, &code, &entry) }, false)
}

fn fragment(source: &str) -> Result<Shader> {
    linked(Stage::Fragment, &[source], &[])
}

/// The statements of `main` that are outside any branch or call.
fn main_body(shader: &Shader) -> &[Statement] {
    let main = shader.body.iter().find_map(|statement| match statement {
        Statement::Block { function: Some(name), body, .. } if &**name == "main" => Some(body),
        _ => None,
    });
    main.unwrap()
}

/// The floats that `main` outputs, which must be constants.
fn outputs(shader: &Shader) -> Vec<f32> {
    let values = main_body(shader).iter().filter_map(|statement| match statement {
        Statement::Let { expression: Expression::Output { value, .. }, .. } => Some(value),
        _ => None,
    });
    values.map(|value| f32::from_bits(shader.constants[value.0 as usize].unwrap())).collect()
}

#[test]
fn macros_expand_as_in_c() {
    let source = "#define APPLY TWICE\n#define TWICE(x) (2 * (x))\n#define SAME(x) x\n#define JOIN(a, b) + a ## b\n\
        const int n = 1;\n#define n (n + 1)\n#line 20\n\
        void main() { gl_FragColor = vec4(APPLY\n(3), SAME(n), 1 JOIN(, 2), __LINE__); }";
    assert_eq!(outputs(&fragment(source).unwrap()), [6.0, 2.0, 3.0, 20.0]);
}

#[test]
fn what_only_lenient_drivers_accept_is_translated() {
    let source = "float half_of(float sample) { return sample / 2; } int whole(int x) { return x; }
        float unreached() { this is no GLSL; }
        void main() { vec2 cut = vec3(1, 2, 3); vec2 filled = 4; if (cut.x) gl_FragColor = vec4(cut.y, filled.y, half_of(1f), whole(2.5)); }";
    assert_eq!(outputs(&fragment(source).unwrap()), [2.0, 4.0, 0.5, 2.0]);
}

#[test]
fn the_drivers_variables_choose_the_extensions() {
    let source = "#ifdef GL_NV_a\nuniform float witness;\n#define X 1\n#else\n#define X 2\n#endif\n\
        out float x; void main() { x = X; }";
    let with = |active_names| outputs(&linked(Stage::Fragment, &[source], active_names).unwrap());
    assert_eq!([with(&["x"]), with(&["x", "witness"])], [[2.0], [1.0]]);
}

#[test]
fn only_what_is_indexed_at_run_time_is_an_array() {
    let source =
        "uniform int i; const float TABLE[] = {1, 2}; void main() { const int N = 1; float plain[2], indexed[3];
        vec4 v; indexed[0] = plain[N - 1] + v[i]; gl_FragDepth = indexed[i] + TABLE[i] + TABLE[i + 1]; }";
    let arrays = fragment(source).unwrap().arrays;
    let arrays: Vec<_> = arrays.iter().map(|array| (&*array.name, array.words, array.constant.is_some())).collect();
    assert_eq!(arrays, [("indexed", 3, false), ("", 2, true)]);
}

#[test]
fn uniforms_and_resources_have_gls_names() {
    let source = "struct Light { bool is_on; sampler2D maps[2]; }; uniform Light lights[3];
        layout(location = 4) uniform mat2 turns[2] = {mat2(1), mat2(2)}; uniform Block { int a; } blocks[2][2]; void main() {}";
    let shader = fragment(source).unwrap();
    let uniforms: Vec<_> = shader.uniforms[2..].iter().map(|it| (&*it.name, it.location, it.initial.len())).collect();
    assert_eq!(uniforms, [("lights[2].is_on", None, 0), ("turns[0]", Some(4), 4), ("turns[1]", Some(5), 4)]);
    let element = |name| shader.resources.iter().find_map(|resource| resource.element_named(name));
    assert_eq!(["lights[2].maps[1]", "lights[1].maps", "Block[1][0]"].map(element), [Some(5), Some(2), Some(2)]);
}

#[test]
fn slots_have_their_locations_and_feedback_offsets() {
    let source = "layout(xfb_buffer = 1) out; layout(location = 2, xfb_offset = 4) out Data { float a; dvec3 b; flat mat2 c; } data;
        layout(location = 9, component = 2) out int d; void main() { gl_ClipDistance[1] = 0; }";
    let slots = linked(Stage::Vertex, &[source], &[]).unwrap().outputs;
    let places = [0, 1, 6, 10, 11].map(|index| &slots[index]).map(|slot| {
        (
            &*slot.name,
            slot.location.unwrap(),
            slot.component,
            slot.recording.map(|it| [it.buffer, it.offset, it.stride]),
        )
    });
    let expected = [
        ("Data.a", 2, 0, Some([1, 4, 48])),
        ("Data.b", 3, 0, Some([1, 8, 48])),
        ("Data.b", 4, 1, Some([1, 28, 48])),
        ("Data.c[1]", 6, 1, Some([1, 44, 48])),
        ("d", 9, 2, None),
    ];
    assert_eq!(places, expected);
    assert_eq!([slots[0].interpolation, slots[10].interpolation], [Interpolation::Perspective, Interpolation::Flat]);
    assert_eq!((slots[13].built_in, slots[13].component), (Some(BuiltIn::ClipDistance), 1));
}

#[test]
fn early_names_sample_as_todays_do() {
    let body = |result: &str| {
        let samplers = "uniform sampler2D plain; uniform sampler2DShadow depths; uniform samplerCube cube; in vec4 p;";
        fragment(&format!("{samplers} void main() {{ gl_FragColor = vec4({result}); }}")).unwrap().body
    };
    for (early, today) in [
        ("texture2DProjLod(plain, p, 1.0)", "textureProjLod(plain, p, 1.0)"),
        ("texture2DGradEXT(plain, p.xy, p.zw, p.yz)", "textureGrad(plain, p.xy, p.zw, p.yz)"),
        ("textureCube(cube, p.xyz, 2.0)", "texture(cube, p.xyz, 2.0)"),
        ("shadow2DProj(depths, p)", "vec3(textureProj(depths, p)), 1"),
        ("shadow2DEXT(depths, p.xyz)", "texture(depths, p.xyz)"),
        ("texelFetch2D(plain, ivec2(p), 0)", "texelFetch(plain, ivec2(p), 0)"),
        ("anyInvocationARB(p.x > 0)", "subgroupAny(p.x > 0)"),
    ] {
        assert_eq!(body(early), body(today), "{early}");
    }
}

#[test]
fn a_colour_that_is_fetched_is_an_input_too() {
    let source = "layout(location = 1) inout vec2 colour; uniform samplerExternalOES camera;
        void main() { colour += texture2D(camera, gl_LastFragData[0].xy).x; }";
    let inputs = fragment(source).unwrap().inputs;
    assert!(inputs.iter().all(|slot| slot.built_in == Some(BuiltIn::LastColour)));
    let places: Vec<_> = inputs[..3].iter().map(|slot| [slot.location.unwrap(), slot.component]).collect();
    assert_eq!(places, [[1, 0], [1, 1], [0, 0]]);
}

#[test]
fn lines_and_names_are_kept() {
    let shader = fragment("#define ONE 1.0\nvoid main() {\n/*\n*/ vec2 v;\nv.y =\nONE;\n}").unwrap();
    let notes = main_body(&shader).iter().filter_map(|statement| match statement {
        Statement::Line(source) => Some(source.line.to_string()),
        Statement::Name(named) => Some(named.name.clone()),
        _ => None,
    });
    assert_eq!(notes.collect::<Vec<_>>(), ["1", "3", "4", "v.y"]);
}

#[test]
fn errors_name_their_line() {
    for (sources, message) in [
        (&["void main() {\n\nint x = ;}"][..], "line 3: `;` stands where an expression should"),
        (&["void main() { f(); }", "\nvoid f() { x++; }"], "line 2 of source 2: `x` is not declared"),
        (&["void main() {\ngl_Fog; }"], "it uses `gl_Fog` (line 2), which rdscope cannot run"),
        (&["void f() {\nf(); } void main() { f(); }"], "line 2: there is no function `f()`"),
    ] {
        assert_eq!(linked(Stage::Fragment, sources, &[]).unwrap_err().to_string(), message);
    }
}

#[test]
fn depth_and_growth_end_at_a_limit() {
    let chain = |count, link: fn(usize) -> String| (1..count).map(link).collect::<String>();
    let nested =
        ["(", "-", "f(", "a[", "1 ? 1 : ", "a = ", "{", "if (a > 0) ", "for (;;) ", "struct S { ", "int b = {"];
    let mut sources: Vec<_> = nested.map(|it| format!("uniform int a; void main() {{ {} }}", it.repeat(1000))).into();
    for source in &mut sources {
        source.push_str(&"}])".repeat(1000));
    }
    sources.extend([
        chain(1000, |n| format!("int f{n}() {{ if (true) {{ return 1 + f{}(); }} }}", n + 1)) + "void main() { f1(); }",
        chain(100, |n| format!("struct S{n} {{ S{} s; }};", n - 1)).replace("S0", "int"),
        "void main() { float a[1000000000][1000000000]; }".into(),
    ]);
    // A browser gives as much.
    let run = thread::Builder::new().stack_size(4 << 20).spawn(move || {
        for source in sources {
            assert!(fragment(&source).is_err(), "{}", &source[..40]);
        }
        let long = format!("out float x; void main() {{ x = 0{}; }}", " + 1".repeat(10 * limits::GLSL_NESTING));
        assert_eq!(outputs(&fragment(&long).unwrap()), [2560.0]);
    });
    run.unwrap().join().unwrap();
}

#[test]
fn no_mutation_panics() {
    let source = "struct S { dmat2x3 m; bool b[2]; }; layout(std430, row_major) buffer B { S s; uint open[]; } b[2];
        uniform sampler2DShadow t[2]; uniform iimage1DArray g; uniform atomic_uint c; uniform int i = 1; in Data { vec4 v[2]; } d;
        subroutine void T(inout vec2 p); subroutine(T) void f(inout vec2 p) { p.yx[i]++; } subroutine uniform T u[2];
        S copy(S s) { for (;;) { if (s.b[i]) return s; continue; } }
        void main() { vec2 a[] = {vec2(1), d.v[i].zw}; u[i](a[i]); b[i].s = copy(b[0].s);
          switch (b[1].open.length()) { case 1: int x = atomicAdd(b[0].open[i], atomicCounterIncrement(c)); default: discard; }
          gl_FragData[i] = i > 0 && a[0] == a[1] ? imageLoad(g, ivec2(a[0])) : textureProj(t[i], transpose(mat4(2)) * gl_FragCoord).xxxx; }";
    fragment(source).unwrap();
    let spans = token_spans(source);
    let mut accepted = 0;
    for (index, span) in spans.iter().enumerate() {
        let [near, far] = [7, 101].map(|step| &source[spans[(index * step + 3) % spans.len()].clone()]);
        for replacement in [near, far, "", ["0", "4294967295u", "void", "dvec3", "t"][index % 5]] {
            let mutated = [&source[..span.start], replacement, &source[span.end..]].join(" ");
            accepted += usize::from(fragment(&mutated).is_ok());
        }
    }
    assert!(accepted > 20, "the mutations must reach beyond the parser");
}
