//! The schema compiler's answers, and its complaints.

use rdc_schema::{
    Expr, Payload, Schema, Step,
    compile::{compile, typed_readers},
};

fn schema(text: &str) -> Schema {
    compile([("test.rds", text)]).unwrap()
}

fn condition(expression: &str) -> Expr {
    let text = format!("enum Kind u32 {{ A 1; B 2 }}\nlayout L {{ if {expression} {{ x u8 }} }}");
    let Step::If { condition, .. } = schema(&text).records.remove(0).body.remove(0) else { panic!("it is no `if`") };
    condition
}

#[test]
fn operators_bind_as_in_rust() {
    let cases = [
        ("1 + 2 * 3", 7),
        ("(1 + 2) * 3", 9),
        ("10 - 3 - 2", 5),
        ("1 << 2 + 1", 8),
        ("0 && 1 || 1", 1),
        ("!5", 0),
        ("version >= 0x15 ? 4 : 9", 4),
        ("2 in (A, Kind.B)", 1),
        ("max(3, 8) + mip_count(256)", 17),
        ("7 / 0", 0),
    ];
    for (expression, expected) in cases {
        assert_eq!(condition(expression).evaluate(&[], &|_| 0x15), expected, "{expression}");
    }
}

#[test]
fn chunks_share_layouts_or_have_none() {
    let schema = schema("chunks { 7 draw; 8 \"Draw::EXT\" -> draw; 9 get unwritten }\nlayout draw { count u32 }");
    let payloads = [7, 8, 9].map(|id| schema.chunk(id).unwrap().payload);
    assert_eq!(payloads, [Payload::Layout(0), Payload::Layout(0), Payload::Unwritten]);
    assert!(typed_readers(&schema, &Schema::default()).contains("Draw = 7 | 8"));
}

#[test]
fn enums_and_flags_keep_values_with_no_name() {
    let schema = schema("enum E i32 { First 1; Alias 1 }\nflags F u32 { A 0x1; B 0x4 }");
    let spell = |name, value| schema.enums.iter().find(|it| it.name == name).unwrap().spell(value).to_string();
    assert_eq!([spell("E", 1), spell("E", u64::MAX)], ["First", "-1"]);
    assert_eq!([spell("F", 5), spell("F", 0x21), spell("F", 0)], ["A | B", "A | 0x20", "0"]);
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let cases = [
        ("layout L {\n  x Missing\n}", "test.rds:2: there is no type `Missing`"),
        ("chunks {\n 1 a\n 1 a\n}\nlayout a {}", "test.rds:3: chunk 1 is listed twice"),
        ("chunks { 1 a }", "test.rds:1: there is no `layout a`"),
        (
            "layout L { if version { x u8 } else { x u16 } }",
            "test.rds:1: `x` has two types in `L`: rename one with `as`",
        ),
    ];
    for (text, expected) in cases {
        assert_eq!(compile([("test.rds", text)]).unwrap_err().to_string(), expected);
    }
}
