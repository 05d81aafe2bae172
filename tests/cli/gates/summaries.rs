//! Several captures in one run, and the files that sum it up.

use std::fs;

use quick_xml::{Reader, XmlVersion, events::Event};
use tempfile::TempDir;

use super::{column, run_in};
use crate::{
    edited::Edited,
    files::{bytes, gzipped},
    support::fixture,
};

const SUMMARIES: [&str; 4] = ["--junit", "out/junit.xml", "--markdown", "out/summary.md"];

/// Each element as its name and its attributes: `failure message=found 5`.
fn elements(xml: &str) -> Vec<String> {
    let mut reader = Reader::from_str(xml);
    let mut found = Vec::new();
    loop {
        match reader.read_event().unwrap() {
            Event::Start(element) => {
                let attributes = element.attributes().map(Result::unwrap).map(|attribute| {
                    format!(" {}={}", attribute.key.0, attribute.normalized_value(XmlVersion::Explicit1_0).unwrap())
                });
                found.push(element.name().0.to_owned() + &attributes.collect::<String>());
            }
            Event::Eof => return found,
            _ => {}
        }
    }
}

fn summaries(folder: &TempDir) -> [String; 2] {
    ["out/junit.xml", "out/summary.md"].map(|name| fs::read_to_string(folder.path().join(name)).unwrap())
}

#[test]
fn a_capture_that_cannot_be_opened_stops_no_other_and_decides_the_status() {
    let folder = TempDir::new().unwrap();
    for (name, contents) in
        [("over.rdc", bytes("gl-changes")), ("junk.rdc", vec![7; 99]), ("under.rdc", bytes("vk-quads"))]
    {
        fs::write(folder.path().join(name), contents).unwrap();
    }
    let check =
        |files: &[&str]| run_in(&folder, &[&["check", "--budget", "draws<=4", "--json"], files, &SUMMARIES].concat());
    check(&["under.rdc", "under.rdc"]).expect(0);
    check(&["over.rdc", "under.rdc"]).expect(1);
    let ran = check(&["over.rdc", "junk.rdc", "under.rdc"]).expect(2);
    assert!(ran.stderr.contains("junk.rdc"), "{}", ran.stderr);
    assert_eq!(column(ran.json()["captures"].as_array().unwrap(), "verdict"), ["failed", "unchecked", "passed"]);

    let [junit, markdown] = summaries(&folder);
    let mut elements = elements(&junit);
    elements.retain(|element| element != "system-out");
    assert!(elements.remove(7).starts_with("error message=junk.rdc: "), "{junit}");
    assert_eq!(
        elements,
        [
            "testsuites name=rdscope check tests=5 failures=1 errors=1",
            "testsuite name=over.rdc tests=2 failures=1 errors=0 skipped=0",
            "testcase classname=over.rdc name=no errors",
            "testcase classname=over.rdc name=draws <= 4",
            "failure message=found 5",
            "testsuite name=junk.rdc tests=1 failures=0 errors=1 skipped=0",
            "testcase classname=junk.rdc name=capture",
            "testsuite name=under.rdc tests=2 failures=0 errors=0 skipped=0",
            "testcase classname=under.rdc name=no errors",
            "testcase classname=under.rdc name=draws <= 4",
        ]
    );
    assert!(markdown.contains("3 captures: 1 passed, 1 failed, 1 unchecked."), "{markdown}");
    let headings: Vec<_> = markdown.lines().filter(|line| line.starts_with("### ")).collect();
    assert_eq!(headings, ["### ⚠️ `junk.rdc`", "### ❌ `over.rdc`", "### ✅ `under.rdc`"]);
    assert!(markdown.contains("| ❌ failed | `draws <= 4` | `found 5` |"), "{markdown}");
}

#[test]
fn text_from_a_capture_stays_text() {
    let folder = TempDir::new().unwrap();
    let marked = Edited::new("gl-quads")
        .replace(b"Instanced", b"<a>&\"`|\x1b\n")
        .replace(b"Plain", b"\x01\xef\xbf\xbf\r")
        .save();
    fs::write(folder.path().join("budget.toml"), "markers.'*'.draws = 0").unwrap();
    let args = ["check", marked.to_str().unwrap(), "--quick", "--budget", "budget.toml"];
    let ran = run_in(&folder, &[&args[..], &SUMMARIES].concat()).expect(1);

    let [junit, markdown] = summaries(&folder);
    for text in [&junit, &markdown, &ran.stdout] {
        assert!(!text.contains(|character: char| character.is_control() && character != '\n'), "{text:?}");
    }
    assert!(junit.contains(r"&lt;a&gt;&amp;&quot;`|\u{1b}\n") && junit.contains(r"\u{1}\u{ffff}\r"), "{junit}");
    assert_eq!(elements(&junit).len(), 6);
    assert!(markdown.contains(r#"<br>`found 1 in Frame > Quads > <a>&"'¦\u{1b}\n (event 23)` |"#), "{markdown}");
}

#[test]
fn markdown_fits_a_step_summary_and_keeps_what_failed() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("budget.toml"), format!("frame.draws = [{}2]", "3, ".repeat(30_000))).unwrap();
    let args = ["check", &fixture("gl-quads"), "--quick", "--budget", "budget.toml"];
    run_in(&folder, &[&args[..], &SUMMARIES].concat()).expect(1);
    let [_, markdown] = summaries(&folder);
    assert!(markdown.len() < 1 << 20 && markdown.contains("`draws <= 2`") && markdown.contains("The rest is too long"));
}

#[test]
fn no_output_replaces_a_capture_or_the_budget() {
    let folder = TempDir::new().unwrap();
    let kept = [
        ("frame.rdc", bytes("gl-quads")),
        ("other.rdc", bytes("vk-quads")),
        ("other.gz", gzipped(&bytes("vk-quads"))),
        ("other.png", bytes("vk-quads")),
        ("frame.actual.png", bytes("vk-quads")),
        ("budget.toml", b"frame.draws = 3".into()),
    ];
    kept.iter().for_each(|(name, contents)| fs::write(folder.path().join(name), contents).unwrap());
    run_in(&folder, &["check", &fixture("gl-changes"), "--reference", "changes.png", "--update-reference"]).expect(0);
    for flags in [
        &["--junit", "frame.rdc"][..],
        &["--junit", "other.rdc"],
        &["--markdown", "other.gz"],
        &["--markdown", "./budget.toml", "--budget", "budget.toml"],
        &["--markdown", "both", "--junit", "./both"],
        &["--reference", "frame.rdc", "--update-reference"],
        &["--reference", "other.png", "--update-reference"],
        &["--reference", "changes.png"],
    ] {
        let said = run_in(&folder, &[&["check", "frame.rdc", "--quick"], flags].concat()).expect(2).stderr;
        assert!(said.contains("overwrite it"), "{said}");
    }
    kept.iter().for_each(|(name, contents)| assert_eq!(&fs::read(folder.path().join(name)).unwrap(), contents));
}
