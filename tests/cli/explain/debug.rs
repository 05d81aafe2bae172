//! `rdscope debug`

use std::collections::BTreeSet;

use serde_json::{Deserializer, Value, json};
use tempfile::TempDir;

use super::DEVICES;
use crate::{
    replaying::id_of,
    support::{Picture, Ran, fixture, run},
};

const SCENE: &str = "gl-debugging";

fn ran(scene: &str, eid: u32, flags: &str) -> Ran {
    let place = ["debug", &fixture(scene), "--event", &eid.to_string()];
    run(&[&place[..], &flags.split_whitespace().collect::<Vec<_>>()].concat())
}

fn debug(scene: &str, eid: u32, flags: &str) -> Value {
    ran(scene, eid, &format!("{flags} --json --device cpu")).expect(0).json()
}

fn rows(array: &Value) -> &[Value] {
    array.as_array().unwrap()
}

fn named<'a>(trace: &'a Value, name: &str) -> Vec<&'a Value> {
    rows(&trace["entries"]).iter().filter(|entry| entry["name"] == name).collect()
}

fn column<'a>(rows: impl IntoIterator<Item = &'a Value>, pointer: &str) -> Value {
    rows.into_iter().map(|row| row.pointer(pointer).cloned().unwrap_or_default()).collect()
}

fn code_of<'a>(trace: &'a Value, step: &Value) -> &'a str {
    let text = trace["listing"]["files"][step["file"].as_u64().unwrap() as usize]["text"].as_str().unwrap();
    text.lines().nth(step["line"].as_u64().unwrap() as usize - 1).unwrap().trim()
}

/// The names of the entries that one comes from, directly or also through others.
fn origins<'a>(trace: &'a Value, entry: &Value, is_deep: bool) -> BTreeSet<&'a str> {
    let direct = rows(&entry["from"]).iter().map(|index| &trace["entries"][index.as_u64().unwrap() as usize]);
    let with_earlier = |entry: &'a Value| {
        let earlier = if is_deep { origins(trace, entry, true) } else { Default::default() };
        earlier.into_iter().chain(entry["name"].as_str())
    };
    direct.flat_map(with_earlier).collect()
}

#[test]
fn a_fragment_has_each_turn_of_its_loop_and_its_real_quad() {
    for device in DEVICES {
        let trace = ran(SCENE, 12, &format!("--pixel 10,10 --trace --json {}", device.join(" "))).expect(0).json();
        assert_eq!(trace["outputs"][0]["name"], "result");
        assert_eq!(trace["outputs"][0]["value"][2], 0.625 * 0.875);
        assert_eq!(column(named(&trace, "sum"), "/value/0"), json!([0.0, 0.5, 0.75, 0.875]));
        assert_eq!(column(named(&trace, "slope"), "/value/0"), json!([0.125]));
        assert_eq!(trace["warnings"], json!([]));

        let steps_at =
            |code| rows(&trace["steps"]).iter().filter(|step| code_of(&trace, step) == code).collect::<Vec<_>>();
        assert_eq!(column(steps_at("return halved;"), "/depth"), json!([1, 1, 1]));
        assert_eq!(trace["functions"][steps_at("return halved;")[0]["function"].as_u64().unwrap() as usize], "halve");
        assert_eq!(column(steps_at("if (sum > 1.0) {"), "/depth"), json!([0]));
        assert!(steps_at("sum = 1.0;").is_empty());
    }
    assert!(debug(SCENE, 12, "--pixel 10,10").get("entries").is_none());
    let text = ran(SCENE, 12, "--pixel 10,10 --trace --device cpu").expect(0).stdout;
    assert!(text.lines().any(|line| line.contains("sum += weight;") && line.ends_with("sum = 0.75")), "{text}");
}

#[test]
fn a_value_leads_back_to_its_lines_constants_and_texels() {
    let trace = debug(SCENE, 12, "--pixel 10,10 --trace");
    let result = &trace["entries"][trace["outputs"][0]["entry"].as_u64().unwrap() as usize];
    assert_eq!(origins(&trace, result, false), ["lit", "sum"].into());
    let all = ["colour.xyz", "halved", "lit", "picture", "return", "sum", "texel", "uv", "value", "weight"];
    assert_eq!(origins(&trace, result, true), all.into());

    // The pixel is at the centre of a texel of mip 1, and a quarter of a texel from one of mip 2.
    let lookup = &named(&trace, "picture")[0]["lookup"];
    assert_eq!((&lookup["coordinates"], &lookup["level"]), (&json!([0.3125, 0.6875]), &json!(1.25)));
    let texels = rows(&lookup["texels"]);
    assert_eq!(column(texels, "/weight"), json!([0.75, 0.140625, 0.046875, 0.046875, 0.015625]));
    assert_eq!(column(texels, "/spot/image/mip"), json!([1, 2, 2, 2, 2]));
    assert_eq!(column(&texels[..2], "/spot/pixel"), json!([[2, 2], [1, 1]]));
    assert_eq!(texels[0]["value"], json!([0.125, 0.3125, 0.5, 1.0]));
    assert_eq!(texels[0]["spot"]["image"]["resource"].to_string(), id_of(SCENE, "Mips"));
}

#[test]
fn the_texels_of_every_kind_of_lookup_add_up_to_its_result() {
    let pixels: String = (0..24).map(|index| format!(" --pixel {},{}", index * 37 % 64, index * 11 % 64)).collect();
    let mut compared = 0;
    for scene in ["gl-filtering", "vk-filtering"] {
        let draws = crate::support::json(&["events", &fixture(scene)]);
        for draw in rows(&draws).iter().filter(|event| event["kind"] == "draw") {
            let eid = draw["eid"].as_u64().unwrap() as u32;
            let text = ran(scene, eid, &format!("--trace --json --device cpu {pixels}")).expect(0).stdout;
            for trace in Deserializer::from_str(&text).into_iter::<Value>().map(Result::unwrap) {
                let entry = rows(&trace["entries"]).iter().find(|entry| entry["kind"] == "texture").unwrap();
                let code = code_of(&trace, &trace["steps"][entry["step"].as_u64().unwrap() as usize]);
                let sum = |term: &dyn Fn(&Value) -> f64| -> f64 {
                    rows(&entry["lookup"]["texels"]).iter().map(|it| it["weight"].as_f64().unwrap() * term(it)).sum()
                };
                // A border is no texel, and a gather or a comparison is no average of them.
                if sum(&|_| 1.0) > 0.9999 && !code.contains("Gather") && entry["lookup"]["reference"].is_null() {
                    let red = sum(&|texel| texel["value"][0].as_f64().unwrap());
                    assert!((red - entry["value"][0].as_f64().unwrap()).abs() < 1e-4, "{scene} {draw}: {red} {entry}");
                    compared += 1;
                }
            }
        }
    }
    assert!(compared > 400, "{compared}");
}

#[test]
fn each_fault_is_pointed_out_at_its_line() {
    let trace = debug(SCENE, 19, "--pixel 26,10 --trace");
    assert_eq!(trace["outputs"][0]["value"], json!(["NaN", 0.0, 0.0, 1.0]));
    let warnings = rows(&trace["warnings"]);
    assert_eq!(column(warnings, "/kind"), json!(["not_finite", "out_of_range", "never_written"]));
    let lines = [
        "float ratio = colour.g / colour.b;",
        "float beyond = steps[index];",
        "result = vec4(ratio, unset, beyond, 1.0);",
    ];
    assert!(warnings.iter().map(|warning| code_of(&trace, warning)).eq(lines));
    assert_eq!(warnings[1]["text"], "it reads word 5 of steps, which has 3");
    assert_eq!(warnings[2]["text"], "unset is read before anything has written it, and reaches result");
    // This shader fills an array of outputs one element at a time.
    assert_eq!(debug("gl-language", 33, "--vertex 0")["warnings"], json!([]));
}

#[test]
fn the_fragment_is_the_last_that_passed_unless_another_is_named() {
    for device in DEVICES {
        let red = |flags| {
            let trace = ran(SCENE, 42, &format!("--pixel 40,4 --json {flags} {}", device.join(" "))).expect(0).json();
            json!([trace["invocation"]["fragment"]["instance"], trace["outputs"][0]["value"][0]])
        };
        assert_eq!([red(""), red("--instance 1")], [json!([0, 0.0]), json!([1, 1.0])]);
    }
    // The quad's diagonal runs through this pixel.
    let primitive = |sample| {
        let trace = debug("gl-pixels", 14, &format!("--pixel 15,16 --sample {sample}"));
        trace["invocation"]["fragment"]["primitive"].as_u64().unwrap()
    };
    assert_eq!((0..4).map(primitive).sum::<u64>(), 2);
    assert_eq!(debug("vk-passes", 40, "--pixel 1,1 --layer 1")["outputs"][0]["value"], json!([1.0, 0.0, 0.0, 1.0]));
    assert_eq!(
        column(&[46, 45].map(|x| debug(SCENE, 25, &format!("--pixel {x},10"))), "/is_discarded"),
        json!([true, false])
    );
}

#[test]
fn what_is_not_there_is_refused_by_name() {
    for (eid, flags, text) in [
        (12, "--pixel 0,0", "event 12 has no fragment at pixel 0,0"),
        (12, "--pixel 10,10 --primitive 1", "event 12 has no such fragment"),
        (12, "--pixel 64,0", "outside the picture"),
        (12, "--pixel 10,10 --layer 1", "does not draw into layer 1"),
        (12, "--vertex 6", "only 6 vertices"),
        (12, "--vertex 0 --instance 1", "only 1 instances"),
        (12, "--thread 0,0,0", "event 12 is no dispatch"),
        (35, "--thread 192,0,0", "no such thread among its 192 × 1 × 1"),
        (35, "--pixel 0,0", "event 35 is no draw"),
        (12, "--paint 4000000000 --out unwritten.png", "no value at site"),
    ] {
        let said = ran(SCENE, eid, &format!("{flags} --device cpu")).expect(2).stderr;
        assert!(said.contains(text), "{said}");
    }
}

#[test]
fn a_vertex_is_found_by_its_place_in_the_draw() {
    // The fourth index is 3: the corner at 56, 24.
    for (scene, eid, y) in [("gl-quads", 21, 0.25), ("vk-quads", 26, -0.25)] {
        let trace = debug(scene, eid, "--vertex 3 --trace");
        assert_eq!(named(&trace, "pixel")[0]["value"], json!([56.0, 24.0]));
        assert_eq!(named(&trace, "corner")[0]["kind"], "input");
        let position = rows(&trace["outputs"]).iter().find(|output| output["name"] == "gl_Position").unwrap();
        assert_eq!(rows(&position["value"])[..2], [0.75, y]);
    }
    assert_eq!(
        named(&debug("vk-quads", 33, "--vertex 0 --instance 2 --trace"), "pixel")[0]["value"],
        json!([40.0, 40.0])
    );
}

#[test]
fn a_thread_reads_what_its_group_shared_and_its_outputs_are_its_stores() {
    let trace = debug(SCENE, 35, "--thread 97,0,0");
    assert_eq!(column(rows(&trace["outputs"]), "/value"), json!([[1900]]));
    assert_eq!(trace["warnings"], json!([]));
    let last = debug(SCENE, 35, "--thread 191,0,0");
    assert_eq!(last["warnings"][0]["text"], "it writes byte 764 of Numbers, past what is bound");

    for device in DEVICES {
        let trace = ran("vk-compute", 17, &format!("--thread 3,0,0 --json {}", device.join(" "))).expect(0).json();
        assert_eq!(trace["outputs"][0]["value"], json!([81]));
    }
    let stored = debug("vk-compute", 23, "--thread 3,4,0 --trace");
    assert_eq!(named(&stored, "gradient")[0]["lookup"]["texels"][0]["spot"]["pixel"], json!([3, 4]));
}

#[test]
fn a_trace_that_is_cut_keeps_its_outputs() {
    let trace = debug(SCENE, 31, "--pixel 8,24");
    assert_eq!(trace["outputs"][0]["value"][0], 120_000.0);
    assert!(trace["notes"][0].as_str().unwrap().starts_with("only its first"));
}

#[test]
fn a_value_is_painted_where_its_fragments_are_visible() {
    let out = TempDir::new().unwrap();
    let file = out.path().join("painted.png");
    let paint = |eid, flags| {
        (debug(SCENE, eid, &format!("{flags} --out {}", file.display()))["pixels"].clone(), Picture::read(&file))
    };

    let (pixels, uv) = paint(12, "--paint uv --pixel 10,10");
    assert_eq!((pixels, uv.rgb(8, 8), uv.rgb(15, 15), uv.rgba[0]), (json!(64), [16, 239, 0], [239, 16, 0], [0; 4]));
    assert_eq!(paint(12, "--paint sum --pixel 10,10").1.rgb(9, 14), [223; 3]);
    assert_eq!(paint(12, "--paint picture --pixel 10,10").1.rgb(10, 10), [27, 69, 159]);
    let (pixels, chosen) = paint(25, "--paint result --pixel 41,10");
    assert_eq!((pixels, chosen.rgb(45, 10)), (json!(48), [0, 255, 0]));
    assert_eq!(paint(42, "--paint result --pixel 40,4").1.rgb(40, 4), [0, 255, 0]);
}

#[test]
fn only_the_descriptors_that_are_reached_are_listed() {
    let used = |scene, eid| {
        let all = debug(scene, eid, "--descriptors");
        let row = |row: &Value| format!("{}[{}] {}", row["name"].as_str().unwrap(), row["element"], row["resource"]);
        rows(&all).iter().map(row).collect::<Vec<_>>()
    };
    assert_eq!(used(SCENE, 25), [format!("pictures[2] {}", id_of(SCENE, "Plain"))]);
    assert_eq!(used(SCENE, 12), [""; 0]);
    assert_eq!(used("vk-sets", 27), [format!("later[1] {}", id_of("vk-sets", "Colours"))]);
    assert_eq!(used("vk-sets", 59), [format!("many[900] {}", id_of("vk-sets", "Green"))]);
    assert_eq!(column(rows(&debug("vk-sets", 43, "--descriptors")), "/slot"), json!([8]));
}
