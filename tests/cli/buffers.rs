//! Layouts, and `rdscope buffer`.

use std::fs;

use rdc_core::{Capture, contents::Contents, frame::Frame};
use rdc_views::{
    buffer::{Form, Layout, Records, Rules},
    mesh::{Buffers, Table},
};

use crate::support::{fixture, json, local, run};

/// The table of a buffer whose word `i` is the float `i`.
fn table(text: &str, rules: Option<Rules>, form: Form) -> Table {
    let capture = Capture::open(fs::read(fixture("vk-blocks")).unwrap()).unwrap();
    let frame = Frame::build(&capture);
    let contents = Contents::build(&capture, &frame);
    let buffer = contents.buffers().find(|buffer| buffer.size == 768).unwrap().id;
    let buffers = Buffers::for_event(&capture, &frame, &contents, 1);
    let layout = Layout::read(text, rules).unwrap_or_else(|fault| panic!("{text}: {fault}"));
    Records { buffers, buffer, offset: 0, layout: &layout }.table(Some(form), 0..1000)
}

/// Each field as `NAME@OFFSET`.
fn offsets(text: &str, rules: Option<Rules>) -> String {
    let rows = table(text, rules, Form::Fields).rows;
    rows.iter().map(|row| format!("{}@{}", row[1], row[0])).collect::<Vec<_>>().join(" ")
}

fn first_record(text: &str) -> String {
    let table = table(text, None, Form::Records);
    let cells = table.columns.iter().zip(&table.rows[0]).skip(2);
    cells.map(|((name, _), value)| format!("{name}={value}")).collect::<Vec<_>>().join(" | ")
}

/// The offsets are glslang's.
#[test]
fn a_glsl_block_has_the_offsets_of_its_rules() {
    let block = |rules: &str| {
        format!(
            "#version 460\n#define N 1 + 1\nconst int M = N * 1;\nstruct S {{ double d; float f; }}; // Two\n\
             layout({rules}, binding = 0) readonly buffer B {{ float a, b[M]; vec3 c; S s[2]; float e; /* Last: */\n\
             layout(row_major) mat2x3 m; float z; }} instance;"
        )
    };
    let expected = [
        ("std140", "a@0 b[0]@16 b[1]@32 c@48 s[0].d@64 s[0].f@72 s[1].d@80 s[1].f@88 e@96 m@112 z@160"),
        ("std430", "a@0 b[0]@4 b[1]@8 c@16 s[0].d@32 s[0].f@40 s[1].d@48 s[1].f@56 e@64 m@72 z@96"),
        ("scalar", "a@0 b[0]@4 b[1]@8 c@12 s[0].d@24 s[0].f@32 s[1].d@40 s[1].f@48 e@52 m@56 z@80"),
    ];
    for (rules, expected) in expected {
        assert_eq!(offsets(&block(rules), None), expected);
        assert_eq!(offsets(&block("std140"), Rules::named(rules)), expected);
    }
    let placed = "uniform B { float a; layout(offset = 20) float b; layout(align = 64) vec2 c; float[2] g[1]; };";
    assert_eq!(offsets(placed, None), "a@0 b@20 c@64 g[0][0]@80 g[0][1]@96");
}

#[test]
fn hlsl_packs_into_registers_or_as_c_does() {
    let constants = "struct E {}; struct S { E e; float2 v; };\ncbuffer C : register(b0) {\nstatic const uint N = 2;\n\
        float2 a; float3 b; half c; float d[N]; float e; S s; float f; float3x2 m; float g; float p : packoffset(c9.y); }";
    assert_eq!(offsets(constants, None), "a@0 b@16 c@28 d[0]@32 d[1]@48 e@52 s.v@64 f@72 m@80 g@108 p@148");
    let structured =
        "struct P { float a : POSITION; double d; uint16_t u; };\nRWStructuredBuffer<P> all : register(u0);";
    assert!(offsets(structured, None).starts_with("all[0].a@0 all[0].d@8 all[0].u@16 all[1].a@24"));
    assert_eq!(first_record("float2x2 c; row_major matrix<float, 2, 2> r"), "c=0, 2; 1, 3 | r=4, 5; 6, 7");
}

#[test]
fn a_last_array_with_no_length_is_the_records() {
    let text = "struct P { vec3 at; };\nbuffer B { float count; P rest[]; };";
    let table = table(text, None, Form::Records);
    assert_eq!((table.length, &table.head[..]), (47, &["count = 0".to_owned()][..]));
    assert_eq!(table.rows[1], ["1", "32", "8, 9, 10"]);
    assert_eq!(first_record("mat4 many[5000]"), "many=0, 4, 8, 12; 1, 5, 9, 13; 2, 6, 10, 14; 3, 7, 11, 15");
}

#[test]
fn loose_fields_are_tight_and_can_have_any_name() {
    assert_eq!(first_record("uint8_t4; float frame time; vec2 größe @016"), "=0, 0, 0, 0 | frame time=1 | größe=4, 5");
    let paths = "float2 m[0] @0; float2 m[1] @16; float l[2].x @8; stride 32";
    assert_eq!(first_record(paths), "m[0]=0, 1 | m[1]=4, 5 | l[2].x=2");
    assert_eq!(first_record("float a[2] @4 stride 12; R8G8B8A8_UNORM c @8"), "a[0]=1 | a[1]=4 | c=0, 0, 0, 0.25098");
}

#[test]
fn what_cannot_be_read_is_named_at_its_place() {
    let doubling: String = (0..15).map(|at| format!("struct S{} {{ S{at} a, b; }};\n", at + 1)).collect();
    let faults = [
        ("vec3 a\nvec3 b;", "line 2, column 1: `vec3` is where `;` should be"),
        ("float é; float a[N];", "line 1, column 18: `N` is no whole number that is known"),
        ("struct S { float a;", "line 1, column 10: this `{` is never closed"),
        ("float a[]; float b;", "line 1, column 1: only the record's last member"),
        ("layout(std999) uniform B { float a; };", "line 1, column 8: `std999` is not understood"),
        ("struct S { uint a : 3; };", "line 1, column 21: bit fields"),
        ("#if A\nfloat a;", "line 1, column 1: the directive `#if A`"),
        ("cbuffer A { float a; }\ncbuffer B { float b; }", "line 2, column 1: this is a second block"),
        ("float a[2000000000][2000000000]; float b", "line 1, column 1: a record can have at most"),
        (&"struct { ".repeat(10_000), "line 1, column 152: structures and arrays can be nested 16 deep"),
        (&format!("struct S0 {{ uint8_t a; }};\n{doubling}"), "line 16, column 14: a record can have at most"),
    ];
    for (text, expected) in faults {
        let fault = Layout::read(text, None).unwrap_err().to_string();
        assert!(fault.starts_with(expected), "{fault}");
    }
    let sound = "[[vk::binding(0)]] cbuffer C { layout(offset = 4) struct { half2 é[2 * 3] @4 stride 8; } s : A; }";
    for (cut, _) in sound.char_indices() {
        for text in [&sound[..cut], &sound[cut..]] {
            assert!(Layout::read(text, None).err().is_none_or(|fault| text.get(fault.span).is_some()));
        }
    }
}

#[test]
fn the_command_saves_bytes_and_tables() {
    let folder = tempfile::tempdir().unwrap();
    let save = |scene: &str, name: &str, more: &[&str]| {
        let capture = fixture(scene);
        let id = json(&["resources", &capture, "--filter", name])[0]["id"].to_string();
        let args = ["buffer", &capture, "--resource", &id, "--out", folder.path().to_str().unwrap()];
        let report = json(&[&args, more].concat());
        (fs::read(local(report["file"].as_str().unwrap())).unwrap(), report["notes"].to_string())
    };
    let words = |power| Vec::from_iter((0..16_u32).flat_map(|index| index.pow(power).to_le_bytes()));
    for (scene, eid) in [("gl-compute", "8"), ("vk-compute", "13")] {
        assert_eq!(save(scene, "Values", &["--event", eid, "--replay"]), (words(2), "[]".into()));
        assert_eq!(save(scene, "Values", &["--event", eid, "--before"]), (words(1), "[]".into()));
        assert!(save(scene, "Values", &["--event", eid]).1.contains("May be out of date"));
    }
    let csv = |name, more: &[&str]| String::from_utf8(save("gl-quads", name, more).0).unwrap();
    let declared = "offset,field,type,value0,value1,value2,value3\n0,tint,float4,0.8,0.8,0.8,1\n";
    assert_eq!(csv("Material", &["--format", "csv"]), declared);
    assert_eq!(
        csv("Material", &["--layout", "vec2 -1+\"1\"", "--offset", "8"]).lines().next(),
        Some(r#"row,offset,"'-1+""1"".x","'-1+""1"".y""#)
    );

    let refused = run(&["buffer", &fixture("gl-quads"), "--resource", "1"]).expect(2);
    assert!(refused.stderr.contains("no buffer with the ID 1"), "{}", refused.stderr);
}

#[test]
fn an_indirect_draws_arguments_open_with_their_names() {
    let folder = tempfile::tempdir().unwrap();
    for (scene, eid) in [("gl-multidraw", "32"), ("vk-indirect", "33")] {
        let capture = fixture(scene);
        let id = json(&["resources", &capture, "--filter", "CPU indexed draws"])[0]["id"].to_string();
        let out = folder.path().to_str().unwrap();
        let report = json(&["buffer", &capture, "--resource", &id, "--event", eid, "--format", "csv", "--out", out]);
        let csv = fs::read_to_string(local(report["file"].as_str().unwrap())).unwrap();
        assert!(csv.starts_with("row,offset,index_count,instance_count,first_index,vertex_offset,"), "{csv}");
        assert!(csv.contains("\n0,20,12,2,"), "{csv}");
    }
}
