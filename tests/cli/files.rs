//! Files as people send them, and what `info`, `verify` and `export` make of them.

use std::{
    fs,
    io::{Cursor, Write},
    process::Stdio,
};

use serde_json::{Value, json};
use tempfile::TempDir;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use crate::{
    edited::Edited,
    support::{self, Ran, fixture, rdscope, run},
};

pub fn bytes(name: &str) -> Vec<u8> {
    fs::read(fixture(name)).unwrap()
}

/// The folder lasts as long as the result does.
pub fn saved(name: &str, bytes: &[u8]) -> (TempDir, String) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join(name).display().to_string();
    fs::write(&path, bytes).unwrap();
    (folder, path)
}

pub fn zipped(method: CompressionMethod, entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        zip.start_file(*name, SimpleFileOptions::default().compression_method(method)).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut gzip =
        flate2::GzBuilder::new().filename("frame.rdc").comment("a").extra([1, 2]).write(Vec::new(), <_>::default());
    gzip.write_all(bytes).unwrap();
    gzip.finish().unwrap()
}

#[test]
fn a_capture_in_an_archive_under_any_name_equals_the_bare_one() {
    // A long last section makes the archive's reader go back and forth.
    let padding = "0123456789".repeat(700_000);
    let capture = [bytes("vk-quads"), format!("A\n{}\n0\n1\npadding\n{padding}", padding.len()).into()].concat();
    let entries = [("__MACOSX/._frame.rdc", &b"junk"[..]), ("bug report/frame", &capture), ("readme.txt", b"hello")];
    let export = |bytes: &[u8]| run(&["export", &saved("größe 1.dat", bytes).1]).expect(0).stdout;
    let expected = export(&capture);
    for archive in
        [zipped(CompressionMethod::Deflated, &entries), zipped(CompressionMethod::Stored, &entries), gzipped(&capture)]
    {
        assert!(export(&archive) == expected);
        run(&["verify", &saved("a.rdc", &archive).1]).expect(0);
    }
}

#[test]
fn the_user_chooses_among_several() {
    let entries = [("good/a.rdc", &bytes("gl-quads")[..]), ("bad/b.rdc", &bytes("vk-quads"))];
    let (_folder, path) = saved("two.zip", &zipped(CompressionMethod::Deflated, &entries));
    let asked = run(&["info", &path]).expect(2).stderr;
    assert!(asked.contains("--member") && asked.contains("1  good/a.rdc") && asked.contains("2  bad/b.rdc"), "{asked}");
    for (choice, api) in [("1", "OpenGL"), ("2", "Vulkan"), ("b.rdc", "Vulkan")] {
        assert_eq!(support::json(&["info", &path, "--member", choice])["api"], api);
    }
}

#[test]
fn a_cut_file_or_archive_gives_what_it_has_and_fails_verify() {
    let capture = bytes("vk-quads");
    let all = support::json(&["verify", &fixture("vk-quads")])["chunks"].as_u64().unwrap();
    for whole in [capture.clone(), gzipped(&capture), zipped(CompressionMethod::Deflated, &[("a.rdc", &capture)])] {
        let (_folder, path) = saved("cut", &whole[..whole.len() * 2 / 3]);
        let report = run(&["verify", &path, "--json"]).expect(1).json();
        assert!((1..all).contains(&report["chunks"].as_u64().unwrap()), "{report}");
        assert!(report["findings"][0]["message"].as_str().unwrap().contains("cut short"), "{report}");
        assert!(run(&["events", &path]).expect(0).stderr.contains("cut short"));
    }
}

#[test]
fn a_wrong_checksum_is_damage() {
    let capture = bytes("gl-quads");
    let (mut gzip, mut zip) = (gzipped(&capture), zipped(CompressionMethod::Stored, &[("a.rdc", &capture)]));
    let checksum = gzip.len() - 8;
    gzip[checksum] ^= 1;
    // In the thumbnail, where nothing else would notice.
    zip[300] ^= 1;
    for archive in [gzip, zip] {
        assert!(run(&["verify", &saved("a", &archive).1]).expect(1).stdout.contains("checksum"));
    }
}

#[test]
fn damage_fails_verify_even_if_nobody_reads_the_findings() {
    let (_folder, path) = saved("cut", &bytes("vk-quads")[..5000]);
    let (_, closed) = std::io::pipe().unwrap();
    assert_eq!(rdscope(&["verify", &path]).stdout(closed).status().unwrap().code(), Some(1));
}

#[test]
fn what_cannot_be_opened_is_refused_with_its_cause() {
    let cases = [
        (Vec::new(), "empty"),
        (b"hello".to_vec(), "not a RenderDoc capture"),
        (bytes("gl-quads")[..20].to_vec(), "cut short"),
        (zipped(CompressionMethod::Stored, &[("a.rdc", b"text")]), "holds no RenderDoc capture"),
        (gzipped(&[&[0; 257][..], b"ustar"].concat()), "tar archive"),
    ];
    for (file, cause) in cases {
        let (_folder, path) = saved("a.rdc", &file);
        for job in ["info", "verify", "events", "export", "replay"] {
            let ran = run(&[job, &path]).expect(2);
            assert!(
                ran.stderr.contains(cause) && ran.stderr.contains(&path) && ran.stdout.is_empty(),
                "{job}: {}",
                ran.stderr
            );
        }
    }
    assert!(run(&["info", "/"]).expect(2).stderr.contains("folder"));
}

#[test]
fn info_shows_the_other_sections() {
    let info = support::json(&["info", &fixture("gl-quads-annotated")]);
    assert_eq!(info["bookmarks"], json!([{"eid": 13, "text": "The red quad"}, {"eid": 28, "text": ""}]));
    assert_eq!(info["notes"]["comments"], "Three quads.\nThe textured one is tinted.");
    assert_eq!((&info["back_buffer"], &info["counts"]["draws"]), (&json!([64, 64]), &json!(3)));
    let log = run(&["info", &fixture("gl-quads-annotated"), "--log"]).expect(0).stdout;
    assert_eq!(log, "The scene started.\nThe scene drew three quads.\n");

    let message = &support::json(&["info", &fixture("gl-diagnostics")])["debug_messages"][0];
    assert_eq!((&message["eid"], &message["message"]["text"]), (&json!(32), &json!("GL_INVALID_VALUE in glLineWidth")));
}

#[test]
fn a_damaged_section_costs_only_itself_and_embedded_files_are_listed() {
    let files = "\x01\0\0\0\x05\0\0\0a.pdb\x03\0\0\0abc";
    let sections = format!("A\n2\n3\n1\nbookmarks\n{{[A\n{}\n12\n1\nfiles\n{files}A\n2\n10\n1\ncore\nMZ", files.len());
    let (_folder, path) = saved("a.rdc", &[bytes("gl-quads"), sections.into()].concat());
    let ran = run(&["info", &path, "--json"]).expect(0);
    assert!(ran.stderr.contains("bookmarks"), "{}", ran.stderr);
    assert_eq!(
        ran.json()["embedded_files"],
        json!([{"name": "D3D12Core.dll", "size": 2}, {"name": "a.pdb", "size": 3}])
    );
}

#[test]
fn callstacks_are_shown_by_module_and_renames_win() {
    use rdc_views::extras::{Modules, named_resources};
    let capture = rdc_core::Capture::open(bytes("gl-diagnostics")).unwrap();
    let modules = Modules::read(capture.container()).unwrap();
    let stack = capture.chunks().find(|chunk| chunk.name() == "glDrawArrays").unwrap().callstack();
    assert!(stack.iter().any(|&address| modules.locate(address).starts_with("libc.so.6+0x")), "{stack:x?}");

    let capture = rdc_core::Capture::open(bytes("gl-quads-annotated")).unwrap();
    assert_eq!(named_resources(&capture).name(rdc_core::ResourceId(36)), "Four colours");
}

#[test]
fn exports_are_filtered_and_hold_the_same() {
    let export = |more: &[&str]| run(&[&["export", &fixture("gl-quads")], more].concat()).expect(0);
    let chunks =
        |more: &[&str]| export(&[&["--format", "json"], more].concat()).json()["chunks"].as_array().unwrap().clone();

    let [draw] = &chunks(&["--events", "13"])[..] else { panic!("one event has one chunk") };
    assert_eq!(
        draw["fields"][0],
        json!({"kind": "enum", "name": "mode", "type": "GLdrawmode", "value": 4, "string": "GL_TRIANGLES"})
    );
    let xml = export(&["--events", "13"]).stdout;
    assert!(xml.contains(r#"string="GL_TRIANGLES">4</enum>"#) && xml.matches("<chunk ").count() == 1, "{xml}");

    let names: Vec<Value> =
        chunks(&["--name", "DRAWarrays", "--events", "1-20"]).iter().map(|it| it["name"].clone()).collect();
    assert_eq!(names, ["glDrawArrays"]);
    assert_eq!(chunks(&[]).len(), export(&[]).stdout.matches("<chunk ").count());
}

#[test]
fn text_from_a_capture_stays_text() {
    let file = fixture("gl-diagnostics");
    let (events, xml) = (run(&["events", &file]).expect(0).stdout, run(&["export", &file]).expect(0).stdout);
    assert!(events.contains(r"\u{1b}[31mred") && !events.contains('\x1b'), "{events}");
    assert!(xml.contains("&lt;img src=x") && !xml.contains("<img") && !xml.contains('\x1b'));
}

#[test]
fn json_and_xml_escape_what_a_terminal_would_obey() {
    // DEL, CSI and a right-to-left override, in as many bytes as the marker "Instanced".
    let name = "a\u{7f}\u{9b}\u{202e}bc";
    let path = Edited::new("gl-quads").replace::<9>(b"Instanced", name.as_bytes().try_into().unwrap()).save();
    let file = path.to_str().unwrap();
    let (_folder, report) = saved("report.json", b"");
    let jobs = [
        &["events", file, "--json"][..],
        &["export", file, "--format", "json"],
        &["share", file, "--json", "--report", &report],
        &["counters", file, "--per", "marker", "--repeats", "1", "--format", "json"],
        &["counters", file, "--repeats", "1", "--format", "trace"],
    ];
    let outputs = jobs.map(|job| run(job).expect(0).stdout);
    for json in outputs.into_iter().chain([fs::read_to_string(&report).unwrap()]) {
        assert!(!json.contains(['\u{7f}', '\u{9b}', '\u{202e}']), "{json}");
        assert!(serde_json::from_str::<Value>(&json).unwrap().to_string().contains(name), "{json}");
    }
    assert!(run(&["export", file]).expect(0).stdout.contains(">a&#127;&#155;&#8238;bc<"));
    let csv = run(&["counters", file, "--repeats", "1", "--format", "csv"]).expect(0).stdout;
    assert!(csv.contains(r"a\u{7f}\u{9b}\u{202e}b"), "{csv}");
}

#[cfg(target_os = "linux")]
#[test]
fn paths_need_not_be_utf_8() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};
    let folder = TempDir::new().unwrap();
    let out = folder.path().join(OsStr::from_bytes(b"gr\xf6sse"));
    let file = out.with_extension("rdc");
    fs::copy(fixture("gl-quads"), &file).unwrap();
    let ran = Ran::of(rdscope(&["replay", "--json", "--event", "13", "--out"]).args([&out, &file])).expect(0);
    assert!(ran.json()["saved"][0]["file"].as_str().unwrap().ends_with("gr\u{fffd}sse/13.png"));
    assert!(out.join("13.png").is_file());
    Ran::of(rdscope(&["extract", "--json", "--out"]).args([&out, &file])).expect(0);
    Ran::of(rdscope(&["diff", "--json"]).args([&file, &file])).expect(0);
    Ran::of(rdscope(&["share", "--json"]).arg(&file)).expect(0);
}

#[cfg(unix)]
#[test]
fn a_pipe_is_refused_as_input_and_taken_as_output() {
    let folder = TempDir::new().unwrap();
    let pipe = folder.path().join("pipe").display().to_string();
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    for job in ["share", "info", "verify", "events", "export", "replay", "counters", "layouts", "--no-open"] {
        assert!(run(&[job, &pipe]).expect(2).stderr.contains("not a plain file"), "{job}");
    }
    assert!(run(&["diff", &fixture("gl-quads"), &pipe]).expect(2).stderr.contains("not a plain file"));

    let mut export = rdscope(&["export", &fixture("gl-quads"), "--out", &pipe]).spawn().unwrap();
    assert!(fs::read_to_string(&pipe).unwrap().ends_with("</rdc>\n"));
    assert!(export.wait().unwrap().success());
}

#[test]
fn the_capture_is_never_overwritten() {
    let (folder, path) = saved("a.rdc", &bytes("gl-quads"));
    let link = folder.path().join("link.xml");
    fs::hard_link(&path, &link).unwrap();
    assert!(run(&["export", &path, "--out", link.to_str().unwrap()]).expect(2).stderr.contains("the capture itself"));
    assert_eq!(fs::read(&path).unwrap(), bytes("gl-quads"));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    for job in ["export", "events", "info", "verify"] {
        for form in [None, Some("--json")].into_iter().filter(|form| job != "export" || form.is_none()) {
            let (reader, writer) = std::io::pipe().unwrap();
            drop(reader);
            let ran = rdscope(&[job, &fixture("vk-quads")])
                .args(form)
                .stdout(writer)
                .stderr(Stdio::piped())
                .output()
                .unwrap();
            assert_eq!(
                (ran.status.code(), String::from_utf8(ran.stderr).unwrap()),
                (Some(0), String::new()),
                "{job} {form:?}"
            );
        }
    }
}
