//! `--replay`, and the marks on what is provisional without it.
//!
//! In `vk-indirect`, the GPU decides that call 83 has three draws. Without replay the frame ends at 90, and with it at 93.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Ran, fixture, json, rdscope, run};

const NOTE: &str = "only the GPU knows how many draws event 83 has, so later IDs are provisional until --replay";

fn on_scene(command: &str, flags: &[&str]) -> Ran {
    run(&[&[command, &fixture("vk-indirect")], flags].concat())
}

/// The output of a run without replay, which must explain its marks.
#[track_caller]
fn provisional(command: &str, flags: &[&str]) -> Ran {
    let ran = on_scene(command, flags).expect(0);
    assert!(ran.stderr.contains(NOTE), "{}", ran.stderr);
    ran
}

/// The output of a run with replay, which must have no marks.
#[track_caller]
fn settled(command: &str, flags: &[&str]) -> Ran {
    let ran = on_scene(command, &[flags, &["--replay"]].concat()).expect(0);
    assert_unmarked(&ran);
    ran
}

#[track_caller]
fn assert_unmarked(ran: &Ran) {
    // A link's handover has every field, set or not.
    let printed = format!("{}{}", ran.stdout, ran.stderr).replace(r#""provisional_after": null"#, "");
    let has_mark = printed.as_bytes().windows(2).any(|pair| pair[0].is_ascii_digit() && pair[1] == b'?');
    assert!(!has_mark && !printed.contains("provisional"), "{printed}");
}

#[track_caller]
fn assert_marked(object: &Value) {
    assert_eq!([&object["provisional"], &object["provisional_after"]], [&json!(true), &json!(83)], "{object}");
}

/// Whether a line of the text has these words, however they are aligned.
fn has_line(text: &str, words: &str) -> bool {
    text.lines().any(|line| line.split_whitespace().eq(words.split(' ')))
}

#[test]
fn state_answers_for_the_same_call_as_events() {
    for (name, call) in [("vk-indirect", 83), ("gl-multidraw", 72)] {
        let path = fixture(name);
        for replay in [&[][..], &["--replay"]] {
            let events = json(&[&["events", &path, "--all"], replay].concat());
            let events = events.as_array().unwrap();
            for event in [&events[call - 1], &events[call + 1], events.last().unwrap()] {
                let state = json(&[&["state", &path, "--event", &event["eid"].to_string()], replay].concat());
                assert_eq!([&state["name"], &state["provisional"]], [&event["name"], &event["provisional"]]);
            }
        }
    }
}

#[test]
fn state_marks_a_provisional_id() {
    assert!(provisional("state", &["--event", "86"]).stdout.contains("Event 86?: vkCmdEndRenderPass"));
    assert_marked(&provisional("state", &["--event", "86", "--json"]).json());
    assert!(settled("state", &["--event", "86"]).stdout.contains("Event 86: vkCmdDrawIndirectCount[2]"));
    assert_unmarked(&on_scene("state", &["--event", "83"]).expect(0));

    let last = |ran: Ran| ran.json().as_array().unwrap().last().unwrap()["eid"].clone();
    assert_eq!(last(provisional("state", &["--all", "--json"])), 75);
    assert_eq!(last(settled("state", &["--all", "--json"])), 86);
}

#[test]
fn an_event_that_replay_may_find_is_denied_with_that_advice() {
    for command in ["state", "share"] {
        let denial = on_scene(command, &["--event", "93"]).expect(2).stderr;
        assert!(denial.contains("provisional") && denial.contains("--replay"), "{denial}");
        for flags in [&["--event", "94", "--replay"][..], &["--event", "0"]] {
            let denial = on_scene(command, flags).expect(2).stderr;
            assert!(denial.contains("there is no event") && !denial.contains("--replay"), "{denial}");
        }
    }
}

#[test]
fn state_reads_the_constants_that_the_gpu_wrote() {
    let path = fixture("gl-trials");
    let stored = run(&["state", &path, "--event", "227"]).expect(0).stdout;
    assert!(has_line(&stored, "counts uvec2 0, 9") && stored.contains("May be out of date"), "{stored}");
    let replayed = run(&["state", &path, "--event", "227", "--replay"]).expect(0).stdout;
    assert!(has_line(&replayed, "counts uvec2 64, 9") && !replayed.contains("May be out of date"), "{replayed}");

    let failed = run(&["state", &path, "--event", "227", "--replay", "--device", "no such device"]).expect(0);
    assert!(failed.stderr.contains("warning: replay cannot read buffer"), "{}", failed.stderr);
    assert_eq!(failed.stdout, stored);
}

#[test]
fn export_warns_of_a_range_with_provisional_ids() {
    let export = provisional("export", &["--events", "86", "--format", "json"]);
    assert!(export.stderr.starts_with("warning: "), "{}", export.stderr);
    assert_marked(&export.json());
    assert_eq!(export.json()["chunks"][0]["name"], "vkCmdEndRenderPass");
    assert!(provisional("export", &["--events", "80-93"]).stdout.contains("provisional after 83 -->"));

    let export = settled("export", &["--events", "86", "--format", "json"]);
    assert_eq!(export.json()["chunks"][0]["name"], "vkCmdDrawIndirectCount");
    for flags in [&["--events", "1-83", "--format", "json"][..], &["--format", "json"]] {
        assert_unmarked(&on_scene("export", flags).expect(0));
    }
}

#[test]
fn the_uses_of_a_resource_are_marked_and_settled() {
    let window = ["--uses", "Swapchain Image 132"];
    assert!(has_line(&provisional("resources", &window).stdout, "90? read present vkQueuePresentKHR"));
    assert!(has_line(&settled("resources", &window).stdout, "93 read present vkQueuePresentKHR"));

    let uses = provisional("resources", &[&window[..], &["--json"]].concat()).json();
    let (earlier, [barrier, present]) = uses.as_array().unwrap().split_last_chunk().unwrap();
    assert_marked(barrier);
    assert_marked(present);
    assert!(earlier.iter().all(|row| row.get("provisional").is_none()));
    assert_unmarked(&on_scene("resources", &[]).expect(0));
}

#[test]
fn info_marks_its_counts() {
    let text = provisional("info", &[]).stdout;
    assert!(["Events 90?", "Draws 10?", "Dispatches 1"].iter().all(|line| has_line(&text, line)), "{text}");
    let info = provisional("info", &["--json"]).json();
    assert_marked(&info);
    assert_eq!(info["counts"]["events"], 90);

    let counts = settled("info", &["--json"]).json()["counts"].take();
    assert_eq!([&counts["events"], &counts["draws"]], [93, 13]);
}

#[test]
fn share_marks_its_summary() {
    let base = ["--base", "https://example.org/"];
    let with = |flags: &[&'static str]| [&base[..], flags].concat();
    assert_marked(&provisional("share", &with(&["--json"])).json());
    assert!(provisional("share", &with(&["--markdown"])).stdout.contains("the counts are provisional"));
    let link = provisional("share", &base).stdout;
    assert!(run(&["share", link.trim(), "--replay"]).expect(2).stderr.contains("needs the capture itself"));

    let summary = settled("share", &with(&["--event", "93", "--json"])).json()["summary"].take();
    assert_eq!(summary["selection"]["name"], "vkQueuePresentKHR");
    assert_eq!([&summary["counts"]["draws"], &summary["measured_on"]], [&json!(13), &Value::Null]);
}

#[test]
fn diff_marks_the_side_that_is_provisional() {
    let other = fixture("vk-quads");
    let diff = on_scene("diff", &[&other]).expect(1);
    assert!(diff.stderr.contains(&format!("in A, {NOTE}")), "{}", diff.stderr);
    assert!(
        has_line(&diff.stdout, "events 90? 41 -49?") && has_line(&diff.stdout, "draws 10? 3 -7?"),
        "{}",
        diff.stdout
    );
    let diff = on_scene("diff", &[&other, "--json"]).expect(1).json();
    assert_eq!([&diff["provisional"], &diff["provisional_after"]], [&json!(true), &json!({"a": 83, "b": null})]);
    assert_eq!(diff["provisional_totals"], json!(["events", "draws", "vertices"]));

    let diff = on_scene("diff", &[&other, "--replay", "--repeats", "3"]).expect(1);
    assert_unmarked(&diff);
    assert!(has_line(&diff.stdout, "events 93 41 -52"), "{}", diff.stdout);
}

#[test]
fn commands_that_always_replay_accept_the_flag() {
    let folder = TempDir::new().unwrap();
    let replayed = settled("replay", &["--out", folder.path().to_str().unwrap(), "--json"]).json();
    assert_eq!(replayed["saved"][0]["eid"], 93);
    let rows = settled("counters", &["--select", "gpu_duration", "--repeats", "1", "--json"]).json();
    assert!(rows.as_array().unwrap().iter().any(|row| row["eid"] == 86), "{rows}");
}

#[test]
fn replay_starts_a_device_only_where_the_capture_cannot_tell() {
    let without_drivers = |command, scene, flags: &[&str]| {
        let settings = ["VK_ICD_FILENAMES", "VK_DRIVER_FILES"].map(|name| (name, "/nonexistent.json"));
        Ran::of(rdscope(&[command, &fixture(scene), "--replay"]).args(flags).envs(settings))
    };
    for (command, flags) in [("info", &[][..]), ("state", &["--event", "26"]), ("export", &["--events", "26"])] {
        let plain = run(&[&[command, &fixture("vk-quads")], flags].concat()).expect(0);
        let unreplayed = without_drivers(command, "vk-quads", flags).expect(0);
        assert_eq!([unreplayed.stdout, unreplayed.stderr], [plain.stdout, plain.stderr]);
        assert!(without_drivers(command, "vk-indirect", flags).expect(0).stderr.contains("there is no driver"));
    }
}

#[test]
fn no_gate_passes_on_a_count_that_may_be_too_low() {
    let [quads, indirect] = ["vk-quads", "vk-indirect"].map(fixture);
    let draws =
        |file: &str, flags: &[&str]| json(&[&["info", file], flags].concat())["counts"]["draws"].as_u64().unwrap();
    let rise_without_replay = draws(&indirect, &[]) - draws(&quads, &[]);
    assert!(draws(&indirect, &["--replay"]) > draws(&indirect, &[]));
    run(&["diff", &quads, &indirect, "--fail-on", &format!("draws={rise_without_replay}")]).expect(1);

    let folder = tempfile::TempDir::new().unwrap();
    let (cut, whole) = (folder.path().join("cut.rdc").display().to_string(), std::fs::read(&quads).unwrap());
    std::fs::write(&cut, &whole[..whole.len() / 2]).unwrap();
    for command in [&["diff", &quads, &cut, "--fail-on", "draws"][..], &["check", &cut]] {
        assert!(run(command).expect(2).stderr.contains("cannot be read"));
    }
}
