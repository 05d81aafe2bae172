//! Edits on the command line: their file, their flags, what is refused, and the subcommands that see them.

use std::{fs, path::Path};

use rdc_views::edits::{from_json, to_json};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    replaying::{BACKGROUND, BLUE, CYAN, GREEN, RED, WHITE, YELLOW, pictures},
    support::{Picture, fixture, json, run},
};

const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/edits/version-1.json");
/// In `gl-quads`: the flat and the textured fragment shader, and the texture.
const FLAT: u64 = 28;
const TEXTURED: u64 = 31;
const CHECKER: u64 = 36;
const GREEN_FRAGMENT: &str = "#version 330\nout vec4 result;\nvoid main() { result = vec4(0, 1, 0, 1); }\n";

fn write(folder: &TempDir, name: &str, contents: impl AsRef<[u8]>) -> String {
    let path = folder.path().join(name);
    fs::write(&path, contents).unwrap();
    path.display().to_string()
}

fn file_of(folder: &TempDir, edits: Value) -> String {
    write(folder, "edits.json", json!({"rdscope_edits": 1, "edits": edits}).to_string())
}

fn refusal(args: &[&str]) -> String {
    let out = TempDir::new().unwrap();
    let replay = ["replay", &fixture("gl-quads"), "--device", "cpu", "--out", out.path().to_str().unwrap()];
    let ran = run(&[&replay, args].concat()).expect(2);
    assert_eq!(fs::read_dir(out.path()).unwrap().count(), 0, "a picture was saved");
    ran.stderr
}

#[test]
fn a_stored_file_opens_whole_and_is_written_as_it_was() {
    let stored = fs::read(STORED).unwrap();
    assert_eq!(to_json(&from_json(&stored).unwrap()).as_bytes(), stored);
    for device in [&[][..], &["--device", "cpu"]] {
        let [picture] = pictures("gl-quads", [33], &[&["--edits", STORED], device].concat());
        let seen = [(10, 10), (20, 10), (34, 10), (10, 42)].map(|(x, y)| picture.rgb(x, y));
        assert_eq!(seen, [GREEN, BACKGROUND, RED, BACKGROUND], "{device:?}");
    }
}

#[test]
fn a_file_as_people_send_it_gives_the_same_edits_or_its_cause() {
    let text = fs::read_to_string(STORED).unwrap();
    let utf16: Vec<_> = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for sent in [utf16, format!("Try these:\r\n```json\r\n{text}```\r\n").into()] {
        assert_eq!(from_json(&sent), from_json(text.as_bytes()));
    }
    let folder = TempDir::new().unwrap();
    for (contents, cause) in [
        (text[..100].to_owned(), "cut short"),
        (text.replace("edits\":1", "edits\":2"), "a newer rdscope"),
        (text.replace("\"cull\"", "\"cul\""), "edit 4: unknown field `cul`"),
        (text.replace("\"off\"", "\"of\""), "edit 1: unknown field `of`"),
        (text.replace("28-30", "30-28"), "edit 2: \"30-28\" is neither"),
        ("{}".into(), "no file of edits"),
    ] {
        let said = refusal(&["--edits", &write(&folder, "edits.json", contents)]);
        assert!(said.contains(cause), "{said}");
    }
}

#[test]
fn the_short_forms_skip_and_replace() {
    let folder = TempDir::new().unwrap();
    let shader = format!("{FLAT}:fragment={}", write(&folder, "green.frag", GREEN_FRAGMENT));
    let [picture] = pictures("gl-quads", [33], &["--device", "cpu", "--skip", "13,20-22", "--replace-shader", &shader]);
    assert_eq!([(10, 10), (34, 10), (10, 42)].map(|(x, y)| picture.rgb(x, y)), [BACKGROUND, BACKGROUND, GREEN]);
}

#[test]
fn an_edit_that_does_not_fit_is_named_with_its_cause() {
    let folder = TempDir::new().unwrap();
    let constant = |name, values| json!({"kind": "constant", "shader": TEXTURED, "name": name, "values": values});
    let image = json!({"file": {"name": "notes.txt", "bytes": "aGVsbG8="}});
    for (edit, cause) in [
        (json!({"kind": "skip", "events": "1-4"}), "there is no draw or dispatch at 1-4"),
        (json!({"kind": "state", "events": "13", "set": {}}), "it sets nothing"),
        (constant("tin", json!([1])), "no scalar, vector or matrix tin. It has tint"),
        (constant("tint", json!([1])), "tint is a vec4, which takes 4 numbers and not 1"),
        (constant("tint", json!([1e300, 0, 0, 0])), "cannot hold"),
        (json!({"kind": "shader", "shader": 5, "source": {"glsl": ""}}), "The frame runs 27 (vertex), 28 (fragment)"),
        (json!({"kind": "texture", "texture": 28, "with": "checker"}), "the capture has no texture 28"),
        (json!({"kind": "texture", "texture": CHECKER, "with": image}), "notes.txt: it is neither a PNG nor a JPEG"),
    ] {
        let said = refusal(&["--edits", &file_of(&folder, json!([{"kind": "skip", "events": "13"}, edit]))]);
        assert!(said.contains("edit 2 (") && said.contains(cause), "{said}");
    }
}

#[test]
fn a_compilers_error_names_the_file_and_the_line() {
    let folder = TempDir::new().unwrap();
    let file = write(&folder, "broken.frag", GREEN_FRAGMENT.replace("vec4(0, 1, 0, 1)", "missing"));
    let said = refusal(&["--replace-shader", &format!("{FLAT}={file}")]);
    assert!(said.contains("broken.frag:3: error: ") && said.contains("missing"), "{said}");
}

#[test]
fn a_saved_texture_put_back_as_a_file_changes_nothing() {
    let folder = TempDir::new().unwrap();
    let out = folder.path().to_str().unwrap();
    json(&["replay", &fixture("gl-quads"), "--event", "1", "--resource", &CHECKER.to_string(), "--out", out]);
    let bytes = fs::read(Path::new(out).join("1.png")).unwrap();
    let with = json!(rdc_protocol::edits::Substitute::File { name: "1.png".into(), bytes });
    let untinted = json!({"kind": "constant", "shader": TEXTURED, "name": "tint", "values": [1, 1, 1, 1]});
    let edits = file_of(&folder, json!([{"kind": "texture", "texture": CHECKER, "with": with}, untinted]));
    let [picture] = pictures("gl-quads", [33], &["--device", "cpu", "--edits", &edits]);
    assert_eq!([(34, 10), (54, 10), (34, 22), (54, 22)].map(|(x, y)| picture.rgb(x, y)), [GREEN, BLUE, YELLOW, WHITE]);
}

#[test]
fn isolating_a_draw_skips_only_those_into_its_target() {
    let folder = TempDir::new().unwrap();
    let edits = file_of(&folder, json!([{"kind": "isolate", "events": "29,54"}]));
    let [picture] = pictures("gl-steps", [56], &["--device", "cpu", "--edits", &edits]);
    assert_eq!([(4, 4), (34, 34), (44, 44)].map(|(x, y)| picture.rgb(x, y)), [BACKGROUND, BLUE, GREEN]);
}

#[test]
fn isolating_a_second_draw_keeps_the_first() {
    let folder = TempDir::new().unwrap();
    let edits = file_of(&folder, json!([{"kind": "isolate", "events": "13"}, {"kind": "isolate", "events": "28"}]));
    let [picture] = pictures("gl-quads", [33], &["--device", "cpu", "--edits", &edits]);
    assert_eq!([(10, 10), (34, 10), (10, 42)].map(|(x, y)| picture.rgb(x, y)), [RED, BACKGROUND, CYAN]);
}

#[test]
fn a_renamed_output_still_reaches_its_target() {
    let folder = TempDir::new().unwrap();
    let shader = format!("{FLAT}={}", write(&folder, "green.frag", GREEN_FRAGMENT.replace("result", "renamed")));
    for device in [&[][..], &["--device", "cpu"]] {
        let [picture] = pictures("gl-quads", [33], &[&["--replace-shader", &shader], device].concat());
        assert_eq!(picture.rgb(10, 10), GREEN, "{device:?}");
    }
}

#[test]
fn history_and_the_debugger_see_the_edited_frame() {
    let folder = TempDir::new().unwrap();
    let shader = format!("{FLAT}={}", write(&folder, "green.frag", GREEN_FRAGMENT));
    for device in [&[][..], &["--device", "cpu"]] {
        let ask =
            |args: &[&str]| run(&[&[args[0], &fixture("gl-quads"), "--pixel", "10,10"], &args[1..], device].concat());
        let history = |edits: &[&str]| ask(&[&["history", "--event", "33"], edits].concat()).expect(0).stdout;
        assert!(history(&[]).contains("primitive 0") && !history(&["--skip", "13"]).contains("primitive 0"));
        let traced = ask(&["debug", "--event", "13", "--trace", "--replace-shader", &shader]).expect(0).stdout;
        assert!(traced.contains("result = vec4(0, 1, 0, 1)"), "{traced}");
        assert!(ask(&["debug", "--event", "13", "--skip", "13"]).expect(2).stderr.contains("an edit skips event 13"));
    }
}

#[test]
fn counters_count_the_edited_frame() {
    let args = ["counters", &fixture("gl-quads"), "--device", "cpu", "--select", "samples_passed", "--per", "frame"];
    assert_eq!(json(&[&args[..], &["--skip", "21"]].concat())[0]["counters"]["samples_passed"], 256 + 192);
}

#[test]
fn comparing_times_the_frame_and_each_pass_both_ways() {
    let rows = json(&["counters", &fixture("vk-heavy"), "--skip", "30", "--compare", "--repeats", "6"]);
    let rows = rows.as_array().unwrap();
    let edited: Vec<_> = rows.iter().map(|row| json!([row["per"], row["eid"], row["is_edited"]])).collect();
    assert_eq!(json!(edited), json!([["frame", 1, true], ["pass", 9, false], ["pass", 19, true], ["pass", 41, false]]));
    for row in rows {
        let [least, change, most] = [&row["interval"][0], &row["change"], &row["interval"][1]].map(Value::as_f64);
        assert!(least.is_some() && least <= change && change <= most, "{row}");
        assert_eq!([&row["original"]["samples"], &row["edited"]["samples"]], [6, 6]);
    }
    let on_cpu = run(&["counters", &fixture("vk-heavy"), "--skip", "30", "--compare", "--device", "cpu"]).expect(2);
    assert!(on_cpu.stderr.contains("the frame cannot be timed: the cpu device is no GPU"), "{}", on_cpu.stderr);
}

#[test]
fn diff_holds_a_frame_against_its_edited_self() {
    let out = TempDir::new().unwrap();
    let args = ["diff", &fixture("gl-quads"), "--skip", "28", "--device", "cpu", "--json", "--out"];
    let found = run(&[&args[..], &[out.path().to_str().unwrap()]].concat()).expect(1).json();
    assert_eq!([&found["replay"]["differing_pixels"], &found["replay"]["divergence"]["b"]], [192, 28]);
    assert!(found["notes"].to_string().contains("Skip event 28"), "{found}");
    assert_eq!(["a.png", "b.png"].map(|name| Picture::read(&out.path().join(name)).rgb(10, 42)), [CYAN, BACKGROUND]);
}
