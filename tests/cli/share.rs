//! `rdscope share`.

use std::{fs, path::Path};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Ran, fixture, rdscope};

const BASE: &str = "https://example.org/rdscope/";

/// A user with settings of their own.
struct User(TempDir);

impl User {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn share(&self, args: &[&str]) -> Ran {
        Ran::of(rdscope(&["share"]).args(args).env("XDG_CONFIG_HOME", self.0.path()).env("HOME", self.0.path()))
    }

    fn link(&self, name: &str, flags: &[&str]) -> String {
        let printed = self.share(&[&[&*fixture(name)], flags].concat()).expect(0).stdout;
        assert_eq!(printed.lines().count(), 1);
        printed.trim_end().to_owned()
    }

    /// What a link or a report holds.
    fn read(&self, subject: &str) -> Value {
        self.share(&[subject, "--json"]).expect(0).json()["summary"].take()
    }

    fn path(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }
}

fn names(summary: &Value) -> Vec<&str> {
    summary["tree"].as_array().unwrap().iter().map(|row| row["name"].as_str().unwrap()).collect()
}

#[test]
fn a_link_carries_the_summary_and_the_selection() {
    let user = User::new();
    let link = user.link("vk-quads", &["--base", BASE, "--event", "26", "--view", "State"]);
    assert!(link.starts_with("https://example.org/rdscope/#share=1."), "{link}");
    let held = user.read(&link);
    assert_eq!(
        [&held["api"], &held["back_buffer"], &held["counts"]["draws"]],
        [&json!("Vulkan"), &json!([64, 64]), &json!(3)]
    );
    assert!(
        held["gpu"].as_str().unwrap().starts_with("llvmpipe")
            && held["renderdoc"].as_str().unwrap().starts_with("1.24")
    );
    assert_eq!(held["selection"], json!({"eid": 26, "name": "vkCmdDrawIndexed", "view": "state"}));
    assert_eq!(names(&held), ["Frame", "Quads", "Plain", "Textured", "Instanced"]);
    assert_eq!((&held["left_out"]["thumbnail"], &held["left_out"]["actions"]), (&json!(true), &json!(4)));
    assert!(user.share(&[&fixture("vk-quads"), "--event", "999"]).expect(2).stderr.contains("there is no event 999"));
}

#[test]
fn hundreds_of_markers_are_cut_to_fit_and_the_link_says_so() {
    let user = User::new();
    let link = user.link("gl-markers", &["--base", BASE]);
    let held = user.read(&link);
    let (kept, dropped) = (names(&held), held["left_out"]["markers"].as_u64().unwrap() as usize);
    assert!(link.len() <= 2000 && dropped > 0 && kept.len() + dropped == 312, "{} {dropped}", link.len());
    assert_eq!(kept.iter().filter(|name| name.starts_with("Layer")).count(), 12);
    assert_eq!(names(&user.read(&user.link("gl-markers", &["--long"]))).len(), 312 + 301);
}

#[test]
fn the_long_form_and_the_report_hold_the_same() {
    let user = User::new();
    let held = user.read(&user.link("gl-quads", &["--long", "--report", &user.path("report.json")]));
    assert!(held["thumbnail"].as_str().unwrap().starts_with("/9j/") && names(&held).contains(&"glDrawElements (6)"));
    assert_eq!(user.read(&user.path("report.json")), held);

    // As an editor on Windows saves it, and as a download that broke off leaves it.
    let text = fs::read_to_string(user.path("report.json")).unwrap();
    fs::write(user.path("edited.json"), format!("\u{feff}{}", text.replace(",\"", ",\r\n\""))).unwrap();
    assert_eq!(user.read(&user.path("edited.json")), held);
    fs::write(user.path("cut.json"), &text[..100]).unwrap();
    assert!(user.share(&[&user.path("cut.json")]).expect(2).stderr.contains("cut short"));
}

#[test]
fn names_and_the_thumbnail_can_be_left_out() {
    let user = User::new();
    let held = user.read(&user.link("vk-quads", &["--long", "--no-names", "--no-thumbnail", "--event", "38"]));
    assert!(["Quads", "Done", "vk-quads", "fixtures"].iter().all(|name| !held.to_string().contains(name)), "{held}");
    assert_eq!(
        [&held["thumbnail"], &held["left_out"]["names"], &held["left_out"]["thumbnail"]],
        [&json!(""), &json!(true), &json!(true)]
    );
}

#[test]
fn the_fingerprint_survives_recompression_and_tells_runs_apart() {
    let user = User::new();
    let fingerprint = |name| user.read(&user.link(name, &[]))["fingerprint"].take();
    assert_eq!(fingerprint("gl-quads"), fingerprint("gl-quads-zstd"));
    assert_eq!(fingerprint("gl-quads"), fingerprint("gl-quads-annotated"));
    assert_ne!(fingerprint("gl-changes"), fingerprint("gl-changes-again"));
}

#[test]
fn markdown_keeps_a_captures_text_as_text() {
    let text = User::new().share(&[&fixture("gl-diagnostics"), "--markdown", "--base", BASE]).expect(0).stdout;
    for line in ["| Draws | `4` |", "| 5 | `<img src=x onerror=alert(1)>` | 1 |", r#"| 19 | `=1+1,"two"\nlines` | 1 |"#]
    {
        assert!(text.lines().any(|it| it == line), "{line} in {text}");
    }
    assert!(text.contains("[Open in rdscope](<https://example.org/rdscope/#share=1.") && !text.contains('\x1b'));
}

#[test]
fn the_base_is_stored_and_loopback_is_warned_of() {
    let (user, file) = (User::new(), fixture("gl-quads"));
    let is_local = |ran: Ran| {
        ran.stdout.starts_with("http://127.0.0.1:") && ran.stderr.contains("only where rdscope is installed")
    };
    assert!(is_local(user.share(&[&file])));

    user.share(&["--set-base", "https://example.org/stored/#token=secret"]).expect(0);
    let ran = user.share(&[&file]);
    assert!(ran.stdout.starts_with("https://example.org/stored/#share=") && !ran.stderr.contains("warning"));
    assert!(user.link("gl-quads", &["--base", BASE]).starts_with(BASE));
    assert!(user.share(&["--set-base", "file:///home/me/site"]).expect(2).stderr.contains("https://"));

    user.share(&["--set-base", ""]).expect(0);
    assert!(is_local(user.share(&[&file])));
}

#[test]
fn a_cut_a_changed_and_a_newer_link_each_say_so() {
    let user = User::new();
    let link = user.link("gl-quads", &[]);
    let (start, end) = link.split_at(link.len() - 30);
    let faults = [
        (start.to_owned(), "cut short: its last 30 characters are missing"),
        (format!("{start}A{end}"), "fails its checksum"),
        (link.replace("share=1.", "share=3."), "a newer rdscope made this"),
    ];
    for (link, message) in faults {
        assert!(user.share(&[&link, "--json"]).expect(2).stderr.contains(message), "{message}");
    }
}

/// The files in `fixtures/links` were written by earlier releases. They are never made again.
#[test]
fn links_and_reports_of_version_1_still_open() {
    let (user, folder) = (User::new(), Path::new(&fixture("")).with_file_name("links"));
    let text = |name| fs::read_to_string(folder.join(name)).unwrap();
    let whole = serde_json::from_str::<Value>(&text("v1-report.json")).unwrap()["summary"].take();
    assert_eq!(user.read(folder.join("v1-report.json").to_str().unwrap()), whole);
    assert_eq!(user.read(&text("v1-long.txt")), whole);

    let short = user.read(&text("v1-short.txt"));
    for key in ["api", "gpu", "counts", "memory", "selection", "passes", "fingerprint"] {
        assert_eq!(short[key], whole[key], "{key}");
    }
    assert_eq!(user.read(&user.link("vk-quads", &[]))["fingerprint"], whole["fingerprint"]);
}

#[test]
fn links_and_reports_of_version_2_still_open() {
    let (user, folder) = (User::new(), Path::new(&fixture("")).with_file_name("links"));
    for name in ["v2-short.txt", "v2-report.json"] {
        let held = user.share(&[folder.join(name).to_str().unwrap(), "--json"]).expect(0).json();
        assert_eq!(
            held["summary"]["selection"],
            json!({"eid": 85, "name": "vkCmdDrawIndirectCount[1]", "view": "state"})
        );
        assert_eq!(held["handover"], stored_handover(), "{name}");
    }
}

fn stored_handover() -> Value {
    json!({
        "view": "view=1&event=85&call=125.0.2&panel=state",
        "note": "Band 7 is too wide.\nSee its second draw.",
        "provisional_after": null,
        "settings_left_out": 0,
        "is_note_cut": false,
    })
}

#[test]
fn a_link_names_its_event_by_identity_where_replay_changes_ids() {
    let user = User::new();
    let handover =
        |flags: &[&str]| user.share(&[&user.link("vk-indirect", flags), "--json"]).expect(0).json()["handover"].take();
    let note = "Band 7 is too wide.\nSee its second draw.";
    assert_eq!(handover(&["--replay", "--event", "85", "--view", "state", "--note", note]), stored_handover());

    // The marker "Done", with and without replay.
    let [settled, provisional] = [handover(&["--replay", "--event", "91"]), handover(&["--event", "88"])];
    assert_eq!(settled["view"].as_str().unwrap().replace("event=91", "event=88"), provisional["view"]);
    assert_eq!(provisional["provisional_after"], 83);
}

#[test]
fn measuring_adds_the_passes_and_the_counters() {
    let user = User::new();
    let held = user.read(&user.link("gl-quads", &["--measure", "--long"]));
    let column = held["columns"].as_array().unwrap().iter().position(|it| it["name"] == "Samples passed").unwrap();
    let textured = names(&held).iter().position(|&name| name == "Textured").unwrap();
    assert_eq!(held["tree"][textured]["values"][column], 384.0);
    assert!(held["passes"][0]["seconds"].is_number() && held["measured_on"].is_string(), "{held}");
}
