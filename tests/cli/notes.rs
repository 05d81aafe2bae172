//! `rdscope notes`, and the file of notes.

use std::fs;

use rdc_views::notes::Notebook;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Ran, fixture, run};

const V1: &str = include_str!("../fixtures/notes/v1.json");

fn list(capture: &str, notes: impl AsRef<[u8]>, flags: &[&str]) -> Ran {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("notes.json");
    fs::write(&path, notes).unwrap();
    run(&[&["notes", &fixture(capture), path.to_str().unwrap()], flags].concat())
}

fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

fn notebook(text: &str) -> Notebook {
    Notebook::read(text.as_bytes()).unwrap().notebook
}

#[test]
fn version_1_is_read_however_it_was_saved_and_is_written_as_it_was() {
    let rows = list("gl-quads", V1, &["--json"]).expect(0).json();
    assert_eq!(column(&rows, "eid"), json!([13, 21, null]));
    assert_eq!(column(&rows, "subject"), json!(["Pixel 10, 12 of Back Buffer 8", "glDrawElements", "Checker"]));
    assert_eq!(column(&rows, "name"), json!(["", "Tinted", "Chessboard"]));
    assert_eq!(notebook(V1).json(), V1);

    let utf_16: Vec<_> = format!("\u{feff}{V1}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let quoted = format!("Here:\n> ```json\n> {}```\nBye", V1.replace('\n', "\r\n> "));
    let with_null = V1.replace("\"name\":\"Chess", "\"text\":null,\"name\":\"Chess");
    for file in [utf_16, format!("\u{feff}{V1}").into(), quoted.into(), with_null.into()] {
        assert_eq!(list("gl-quads-zstd", file, &["--json"]).expect(0).json(), rows);
    }
}

#[test]
fn a_faulty_file_is_refused_with_its_cause_and_a_faulty_note_costs_only_itself() {
    let cause = |capture, notes: &str| list(capture, notes, &[]).expect(2).stderr;
    assert!(cause("vk-quads", V1).contains("on another capture: gl-quads.rdc"));
    assert!(cause("gl-quads", &V1.replace(":1,", ":2,")).contains("a newer rdscope wrote these notes, in format 2"));
    assert!(cause("gl-quads", &V1[..200]).contains("cut short"));
    assert!(cause("gl-quads", "{}").contains("no file of notes"));
    assert!(cause("gl-quads", &V1.replace("b70d", "../")).contains("not a fingerprint"));

    let ran =
        list("gl-quads", V1.replace("\"text\":\"Pure", "\"txet\":\"Pure").replace("78.0", "9999.0"), &[]).expect(1);
    assert!(ran.stderr.contains("1 note cannot be read (note 3: unknown field `txet`"), "{}", ran.stderr);
    assert!(ran.stdout.contains("Chessboard") && ran.stdout.contains("does not have this call"), "{}", ran.stdout);
}

#[test]
fn a_note_stays_on_its_call_with_and_without_replay() {
    // The third draw of the last call, and the barrier after it.
    let notes = [json!({"event": "125.0.3", "text": "draw"}), json!({"event": "128.0.0", "text": "barrier"})];
    let file = json!({"rdscope_notes": 1, "capture": "8503c04aac15d638", "notes": notes}).to_string();
    let plain = list("vk-indirect", &file, &["--json"]).expect(0).json();
    assert_eq!(column(&plain, "eid"), json!([83, 87]));
    assert_eq!(column(&plain, "provisional"), json!([null, true]));
    assert!(plain[0]["caveat"].as_str().unwrap().contains("only replay knows"));
    let replayed = list("vk-indirect", &file, &["--json", "--replay"]).expect(0).json();
    assert_eq!(column(&replayed, "eid"), json!([86, 90]));
    assert_eq!(column(&replayed, "caveat"), json!([null, null]));
}

#[test]
fn merging_loses_nothing_and_a_second_merge_changes_nothing() {
    let mut own = notebook(V1);
    let theirs = notebook(&V1.replace("Tinted", "Grey").replace("Too dark", "Dim").replace("\"36\"", "\"35\""));
    assert_eq!(own.merge(&theirs).to_string(), "1 note added, 1 merged with yours, 1 here already");
    let note = own.notes().values().next().unwrap();
    assert_eq!(note.name, "Tinted");
    let paragraphs: Vec<_> = note.text.split("\n\n").collect();
    assert_eq!(paragraphs[0], "Too dark: 204, not 255.");
    assert_eq!(paragraphs[2..], ["Dim: 204, not 255.", "Also named: Grey"]);
    assert_eq!(own.merge(&theirs).to_string(), "0 notes added, 3 here already");
}
