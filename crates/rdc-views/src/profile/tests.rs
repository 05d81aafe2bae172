use rdc_protocol::{
    Backend,
    counters::{GPU_START, Settings, ValueType},
};
use serde_json::{Value, json};

use super::*;

/// A marker that holds two draws, which overlap on the GPU. The marker was timed in another run, much later.
fn profile(keys: &[&str]) -> Profile {
    let counter = |key: &&str| {
        let (key, name, description, category) = (key.to_string(), String::new(), String::new(), String::new());
        Counter {
            key,
            name,
            description,
            category,
            unit: Unit::Seconds,
            value_type: ValueType::Float,
            unavailable: None,
        }
    };
    let (name, driver, api_version) = ("Card".into(), "Driver 1".into(), String::new());
    let device = Device { backend: Backend::Gl, index: 0, name, driver, api_version, is_software: false };
    let counters = keys.iter().map(counter).collect();
    let mut profile = Profile::new(Plan { device, settings: Settings::default(), counters, passes: 2, runs: 11 });

    let rows = [
        (Per::Action, 2, 2, "a"),
        (Per::Action, 3, 3, "b"),
        (Per::Action, 5, 5, "c"),
        (Per::Marker, 1, 4, " =1+1,\"x\"\n"),
    ];
    let row = |(per, eid, last, name): (_, _, _, &str)| Row {
        per,
        eid,
        last,
        kind: None,
        name: name.into(),
        markers: vec![],
    };
    profile.apply(Reply::Rows(rows.map(row).into()));
    for (key, counter) in keys.iter().zip(0..) {
        let medians = if *key == GPU_START { [(0, 1.0), (1, 2.0), (3, 50.0)] } else { [(0, 1.5), (1, 3.0), (3, 4.5)] };
        let values =
            medians.map(|(row, median)| (row, Summary { median, min: 1.0, max: 60.0, spread: 0.5, samples: 5 }));
        profile.apply(Reply::Values { counter, values: values.into() });
        profile.apply(Reply::Absent { counter, reason: "skipped".into(), rows: vec![2, 99] });
    }
    profile
}

fn written(format: Format) -> String {
    let mut bytes = Vec::new();
    profile(&[GPU_DURATION, GPU_START]).write(format, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn extents(profile: &Profile) -> Vec<Vec<(f64, f64)>> {
    timeline(profile).iter().map(|lane| lane.slices.iter().map(|slice| (slice.start, slice.end)).collect()).collect()
}

#[test]
fn rows_are_found_and_ranked() {
    let profile = profile(&[GPU_DURATION]);
    assert_eq!((profile.find(Per::Marker, 1), profile.find(Per::Action, 1)), (Some(3), None));
    assert_eq!(profile.most_expensive(Per::Action, 5).iter().map(|top| top.0).collect::<Vec<_>>(), [1, 0]);
}

#[test]
fn a_marker_is_as_long_as_its_own_time() {
    assert_eq!(extents(&profile(&[GPU_START, GPU_DURATION])), [vec![(50.0, 54.5)], vec![(1.0, 2.0), (2.0, 5.0)]]);
    assert_eq!(extents(&profile(&[GPU_DURATION])), [vec![(0.0, 4.5)], vec![(0.0, 1.5), (1.5, 4.5)]]);
}

#[test]
fn regions_from_slower_runs_are_moved_into_the_one_that_holds_them() {
    let mut profile = Profile::new(profile(&[GPU_START, GPU_DURATION]).plan);
    let row = |(per, eid, last)| Row { per, eid, last, kind: None, name: String::new(), markers: vec![] };
    let rows = [(Per::Marker, 3, 4), (Per::Pass, 2, 5), (Per::Pass, 6, 8), (Per::Frame, 1, 9)];
    profile.apply(Reply::Rows(rows.map(row).into()));
    let exactly = |median| Summary { median, min: median, max: median, spread: 0.0, samples: 1 };
    for (counter, medians) in [(0, [90.0, 1.0, 40.0, 0.0]), (1, [3.0, 2.0, 4.0, 10.0])] {
        assert!(profile.is_partial() && profile.caveats()[0].contains("partial"));
        profile.apply(Reply::Values { counter, values: (0..).zip(medians.map(exactly)).collect() });
    }
    assert!(!profile.is_partial() && profile.caveats().is_empty());
    assert_eq!(extents(&profile), [vec![(0.0, 10.0)], vec![(1.0, 3.0), (6.0, 10.0)], vec![(1.0, 4.0)]]);
}

#[test]
fn a_table_is_filtered_and_has_rows_with_no_value_last() {
    let profile = profile(&[GPU_DURATION]);
    let by_time = Field::Counter(GPU_DURATION.into());
    let listed = |filter, is_descending| profile.listed(Per::Action, &text::Words::of(filter), &by_time, is_descending);
    assert_eq!([listed("", false), listed("", true), listed("B ", true)], [vec![0, 1, 2], vec![1, 0, 2], vec![1]]);
    assert_eq!(profile.time_of_actions(3), Some(Sum { value: 4.5, actions: 2 }));
    assert_eq!(profile.sum_of_actions(1..=5, 0), None);
}

#[test]
fn csv_keeps_a_formula_as_text_and_an_absent_value_empty() {
    let csv = written(Format::Csv);
    let lines: Vec<_> = csv.lines().collect();
    assert!(lines[0].starts_with("per,eid,last,kind,name,markers,gpu_duration,gpu_duration_min,"));
    assert_eq!(lines[3], "action,5,5,,c,,,,,,,,,,Card,Driver 1,5,");
    assert!(lines[4].starts_with(r#"marker,1,4,,"' =1+1,""x""\n",,4.5,1,60,0.5,"#), "{}", lines[4]);
}

#[test]
fn json_has_medians_with_statistics_and_reasons_beside_them() {
    let json: Value = serde_json::from_str(&written(Format::Json)).unwrap();
    assert_eq!((&json["device"]["driver"], &json["settings"]["repeats"]), (&json!("Driver 1"), &json!(5)));
    assert_eq!(json["rows"][0]["counters"], json!({"gpu_duration": 1.5, "gpu_start": 1.0}));
    assert_eq!(json["rows"][0]["statistics"]["gpu_start"]["spread"], 0.5);
    assert_eq!(
        (&json["rows"][2]["counters"], &json["rows"][2]["absent"]["gpu_start"]),
        (&json!({}), &json!("skipped"))
    );
}

#[test]
fn a_trace_has_microseconds_and_keeps_the_measured_time_of_a_slice_cut_short() {
    let trace: Value = serde_json::from_str(&written(Format::Trace)).unwrap();
    let draw = trace["traceEvents"].as_array().unwrap().iter().find(|event| event["name"] == "a").unwrap();
    assert_eq!([&draw["ts"], &draw["dur"], &draw["args"]["counters"]["gpu_duration"]], [1e6, 1e6, 1.5]);
}

#[test]
fn values_carry_their_unit_and_spread() {
    let summary = Summary { median: 12.4e-6, min: 0.0, max: 1.0, spread: 0.5e-6, samples: 5 };
    assert_eq!(format_with_spread(Unit::Seconds, summary), "12.4 µs ± 4%");
    assert_eq!([format(Unit::Bytes, -4096.0), format(Unit::Count, 65536.0)], ["-4.00 KiB", "65,536"]);
}

#[test]
fn percentiles_are_times_that_occurred() {
    let times = FrameTimes::of((1..=200).rev().map(f64::from)).unwrap();
    assert_eq!(times.labelled().map(|labelled| labelled.1), [1.0, 100.0, 190.0, 198.0, 200.0]);
    assert_eq!(FrameTimes::of([]), None);
}
