//! `rdscope counters`, on both back ends.

use std::{
    io::{BufRead, BufReader},
    process::Stdio,
};

use serde_json::Value;

use crate::support::{fixture, is_under_wine, json, rdscope, run};

const HEAVY: [&str; 2] = ["gl-heavy", "vk-heavy"];

fn rows(scene: &str, args: &[&str]) -> Vec<Value> {
    let repeats: &[&str] = if args.contains(&"--repeats") { &[] } else { &["--repeats", "1"] };
    serde_json::from_value(json(&[&["counters", &fixture(scene)], repeats, args].concat())).unwrap()
}

/// Of the rows that have it.
fn counts(rows: &[Value], key: &str) -> Vec<u64> {
    rows.iter().filter_map(|row| row["counters"][key].as_u64()).collect()
}

fn most<'a>(rows: &'a [Value], key: &str) -> &'a Value {
    let value = |row: &Value| row["counters"][key].as_f64().unwrap_or(0.0);
    rows.iter().max_by(|a, b| value(a).total_cmp(&value(b))).unwrap()
}

#[test]
fn the_list_has_every_source_and_says_why_one_is_missing() {
    for scene in HEAVY {
        let list = json(&["counters", &fixture(scene), "--list"]);
        let list = list.as_array().unwrap();
        let offered =
            |category: &str| list.iter().filter(|c| c["category"] == category && c["unavailable"].is_null()).count();
        assert_eq!(["time", "pipeline", "cpu", "memory", "recorded"].map(offered), [2, 12, 2, 4, 2], "{scene}");
        let hardware = if scene == "gl-heavy" { "intel" } else { "khr" };
        assert!(list.iter().any(|counter| counter["category"] == hardware), "{scene}");
        let gpa = list.iter().find(|counter| counter["category"] == "amd_gpa").unwrap();
        assert_eq!(gpa["unavailable"], "the GPU is not AMD's", "{scene}");
    }
}

#[test]
fn another_vendors_counters_and_clocks_are_refused_with_the_reason() {
    let capture = fixture("vk-heavy");
    for (flag, reason) in [
        ("--select=intel_md", "is no Intel GPU"),
        ("--select=arm", if cfg!(target_os = "linux") && !is_under_wine() { "is no Arm GPU" } else { "only on Linux" }),
        ("--stable-clocks", "--stable-clocks: only an Intel GPU's clocks can be held"),
    ] {
        let output = rdscope(&["counters", &capture, flag]).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{flag}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(reason), "{output:?}");
    }
}

#[test]
fn the_heavy_draw_ranks_first() {
    for scene in HEAVY {
        let actions = rows(scene, &[]);
        assert_eq!(counts(&actions, "samples_passed"), [64, 64, 65_536, 64, 64], "{scene}");
        assert_eq!(counts(&actions, "input_vertices"), [6, 6, 96, 6, 6], "{scene}");
        for key in ["ps_invocations", "vs_invocations"] {
            assert_eq!(most(&actions, key)["markers"], serde_json::json!(["Middle", "Heavy"]), "{scene}");
        }
        assert!(actions.iter().all(|row| row["counters"]["gpu_duration"].is_number()), "{scene}");
        assert_eq!(actions[0]["absent"]["samples_passed"], "only draws and dispatches are counted");
    }
}

#[test]
fn counts_add_up_at_every_boundary() {
    for scene in HEAVY {
        let vertices = |per| {
            let rows = rows(scene, &["--per", per]);
            assert!(
                per == "call" || rows.iter().all(|row| row["counters"]["gpu_duration"].is_number()),
                "{scene} {per}"
            );
            counts(&rows, "input_vertices")
        };
        assert_eq!(vertices("call"), [6, 6, 96, 6, 6], "{scene}");
        assert_eq!(vertices("marker"), [6, 108, 96, 6], "{scene}");
        assert_eq!(vertices("pass"), [6, 108, 6], "{scene}");
        assert_eq!(vertices("frame"), [120], "{scene}");
    }
}

#[test]
fn a_pass_that_is_all_of_a_marker_has_that_markers_time() {
    let rows = json(&["counters", &fixture("vk-queues"), "--per", "marker,pass", "--select", "time"]);
    let times = |per: &str| -> Vec<_> {
        let rows = rows.as_array().unwrap().iter().filter(|row| row["per"] == per);
        rows.map(|row| row["counters"]["gpu_duration"].as_f64().unwrap()).collect()
    };
    // The first marker holds a copy, and each of the other two a render pass.
    assert_eq!(times("pass"), times("marker")[1..]);
}

#[test]
fn a_multi_draw_is_one_call_and_an_action_for_each_draw_that_the_gpu_decides_on() {
    for scene in ["gl-multidraw", "vk-indirect"] {
        let of_last_call = |per| {
            let mut rows = rows(scene, &["--per", per]);
            rows.retain(|row| row["markers"][0] == "GPU count");
            counts(&rows, "input_vertices")
        };
        assert_eq!((of_last_call("action"), of_last_call("call")), (vec![6, 24, 18], vec![48]), "{scene}");
    }
}

#[test]
fn repeats_give_statistics_beside_the_medians() {
    for scene in HEAVY {
        let frame =
            &rows(scene, &["--per", "frame", "--repeats", "3", "--select", "gpu_duration,samples_passed,memory"])[0];
        let time = ["min", "median", "max"].map(|key| frame["statistics"]["gpu_duration"][key].as_f64().unwrap());
        assert!(time.is_sorted() && time[1] == frame["counters"]["gpu_duration"], "{frame}");
        let exact = serde_json::json!({"median": 65_792, "min": 65_792, "max": 65_792, "spread": 0, "samples": 3});
        assert_eq!(frame["statistics"]["samples_passed"], exact);
        let [virtual_bytes, resident] =
            ["vsize_start", "rss_start"].map(|key| frame["counters"][key].as_u64().unwrap());
        // Windows counts only private memory as virtual, and shared libraries as resident too.
        assert!(resident > 0 && (virtual_bytes > resident || is_under_wine()), "{frame}");
    }
}

#[test]
fn gles_has_times_and_a_reason_for_each_statistic() {
    let draw = rows("gles-quads", &[]).pop().unwrap();
    assert!(draw["counters"]["gpu_duration"].is_number() && draw["counters"]["vs_invocations"].is_null(), "{draw}");
    assert!(draw["absent"]["vs_invocations"].is_string(), "{draw}");
}

#[test]
fn names_from_a_capture_stay_text() {
    let args = ["counters", &fixture("gl-diagnostics"), "--per", "marker", "--repeats", "1"];
    assert!(!run(&args).expect(0).stdout.contains('\x1b'));
    let table = run(&[&args[..], &["--format", "csv"]].concat()).expect(0).stdout;
    let names: Vec<_> =
        csv::Reader::from_reader(table.as_bytes()).records().map(|line| line.unwrap()[4].to_owned()).collect();
    assert_eq!(names[2], r#"'=1+1,"two"\nlines"#);
}

#[test]
fn a_trace_has_a_track_for_each_boundary_and_names_the_device() {
    for scene in HEAVY {
        let trace = run(&["counters", &fixture(scene), "--format", "trace", "--repeats", "1"]).expect(0).json();
        assert!(trace["metadata"]["device"]["driver"].is_string());
        let on_gpu =
            |per| trace["traceEvents"].as_array().unwrap().iter().filter(|e| e["cat"] == per && e["pid"] == 1).count();
        assert_eq!(["frame", "pass", "marker", "action"].map(on_gpu), [1, 3, 4, 6], "{scene}");
        assert_eq!(trace["metadata"]["partial"], false, "{scene}");
        for pass in trace["traceEvents"].as_array().unwrap().iter().filter(|e| e["cat"] == "pass" && e["pid"] == 1) {
            let microseconds = 1e6 * pass["args"]["counters"]["gpu_duration"].as_f64().unwrap();
            assert!((pass["dur"].as_f64().unwrap() - microseconds).abs() < 0.002, "{pass}");
        }
    }
}

#[test]
fn the_loop_gives_as_many_frames_as_asked() {
    for scene in ["gl-quads", "vk-quads"] {
        let frames = json(&["counters", &fixture(scene), "--loop", "--frames", "7"]);
        let times = frames.as_array().unwrap().iter().map(|frame| frame["counters"]["gpu_duration"].as_f64().unwrap());
        assert_eq!(times.filter(|&seconds| seconds >= 0.0).count(), 7, "{scene}");
    }
    assert!(
        run(&["counters", &fixture("gl-quads"), "--loop", "--frames", "7"])
            .expect(0)
            .stdout
            .contains("In all, 7 frames")
    );
}

#[test]
fn an_endless_loop_ends_quietly_with_its_reader() {
    let mut process =
        rdscope(&["counters", &fixture("gl-quads"), "--loop", "--json"]).stdout(Stdio::piped()).spawn().unwrap();
    let line = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert_eq!(serde_json::from_str::<Value>(&line).unwrap()["frame"], 1);
    assert!(process.wait().unwrap().success());
}

#[test]
fn a_table_says_how_it_was_timed_and_a_note_what_it_means() {
    let ran =
        run(&["counters", &fixture("gl-piecemeal"), "--per", "pass", "--select", "all", "--repeats", "1"]).expect(0);
    assert!(ran.stdout.contains("are timed whole") && !ran.stdout.contains("partial"), "{}", ran.stdout);
    assert!(ran.stderr.contains("(pixels may differ)"), "{}", ran.stderr);
}

#[test]
fn no_mode_takes_another_mode_or_an_option_that_it_would_ignore() {
    let modes = ["--list", "--loop", "--compare", "--explain", "--by=shader", "--machine-code=13"];
    let options: [(&str, &[&str]); 7] = [
        ("--select=time", &["--loop"]),
        ("--per=pass", &["--explain"]),
        ("--repeats=6", &["--compare", "--explain", "--by=shader"]),
        ("--format=csv", &[]),
        ("--event=13", &["--explain"]),
        ("--frames=2", &["--loop"]),
        ("--stable-clocks", &["--loop", "--compare", "--explain", "--by=shader"]),
    ];
    // Flags that go together get as far as the missing file.
    let is_refused = |mode, other| {
        let stderr = run(&["counters", "missing.rdc", "--skip=1", mode, other]).expect(2).stderr;
        assert_ne!(stderr.contains("cannot be used with"), stderr.contains("missing.rdc"), "{stderr}");
        stderr.contains("cannot be used with")
    };
    for (index, mode) in modes.into_iter().enumerate() {
        for &other in &modes[..index] {
            assert!(is_refused(mode, other), "{mode} {other}");
        }
        for (option, users) in options {
            assert_eq!(is_refused(mode, option), !users.contains(&mode), "{mode} {option}");
        }
    }
}

#[test]
fn an_unknown_counter_is_named() {
    assert!(
        run(&["counters", &fixture("gl-quads"), "--select", "time,warmth"]).expect(2).stderr.contains("\"warmth\"")
    );
}

#[test]
fn machine_code_that_cannot_be_had_has_a_reason() {
    for (scene, eid, reason) in
        [("gl-quads", "13", "only a Vulkan driver"), ("vk-quads", "1", "is no draw or dispatch")]
    {
        let ran = run(&["counters", &fixture(scene), "--machine-code", eid]).expect(2);
        assert!(ran.stderr.contains(reason), "{}", ran.stderr);
    }
}
