//! Measure and the profiler panel, on the scenes with one heavy draw.

use std::fs;

use serde_json::Value;

use crate::{
    harness::{Page, Point, Sidecar},
    wire,
};

const TABLE: &str = "[aria-label=Counters] .rows > .row";
const TREE_TIMES: &str = ".navigator .counter:not(:empty)";

fn measured(scene: &str) -> Page {
    let page = Page::with_replay(scene);
    page.show_panel("Profiler");
    measure(&page);
    page
}

fn measure(page: &Page) {
    page.click_text(".measure button", "Measure");
    page.wait_for(".ranking li");
    page.wait_for(".measure .primary:enabled");
}

/// Every time that the table and the event tree show.
fn times(page: &Page) -> Vec<String> {
    [page.texts(&format!("{TABLE} > :nth-child(3)")), page.texts(TREE_TIMES)].concat()
}

fn download(page: &Page, button: &str, name: &str) -> Value {
    page.click_text(".downloads button", button);
    serde_json::from_slice(&fs::read(page.downloaded(name)).unwrap()).unwrap()
}

#[test]
fn two_clicks_list_the_passes_and_sorting_finds_the_heavy_draw() {
    for scene in ["gl-heavy", "vk-heavy"] {
        let page = measured(scene);
        let passes = page.texts("[aria-label='Most expensive passes'] li");
        assert!(passes.len() == 3 && passes.iter().all(|pass| pass.contains("Pass ")), "{passes:?}");
        let draws = page.texts("[aria-label='Most expensive draws'] li");
        assert!(draws.len() == 5 && draws.iter().all(|draw| draw.contains("Draw")), "{draws:?}");

        page.click_text("[aria-label=Counters] .header button", "Samples passed");
        page.wait_for_text("[aria-label=Counters] .rows > :first-child", "65,536");
        page.click("[aria-label=Counters] .rows > :first-child .cell");
        page.click_text(".results label", "Details");
        page.wait_for_text(".results .facts", "Input vertices 96");
        page.wait_for_text(".workspace .pane:first-child [role=row][aria-selected=true]", "65,536");
    }
}

#[test]
fn the_timeline_selects_what_is_clicked() {
    let page = measured("vk-heavy");
    page.click_text(".results label", "Details");
    page.click_text(".results [role=tab]", "Markers");
    // The first lanes are the passes, then the outer markers. Which one is under the pointer depends on the times.
    let at = (1..20).map(|step| f64::from(step) / 20.0).find(|&x| {
        page.hover(".chart canvas", x, 0.5);
        !page.text(".pointed").is_empty()
    });
    let area = page.eval("document.querySelector('.chart canvas').getBoundingClientRect()");
    let [x, y, width, height] = ["x", "y", "width", "height"].map(|key| area[key].as_f64().unwrap());
    page.click_point(Point { x: x + at.unwrap() * width, y: y + 0.5 * height });
    let pointed = page.text(".pointed");
    page.wait_for_text("[aria-label=Counters] [aria-selected=true]", pointed.split(' ').nth(1).unwrap());

    let whole = page.texts(".chart .tick");
    page.press("+");
    assert_ne!(page.texts(".chart .tick"), whole);
    page.press("0");
    assert_eq!(page.texts(".chart .tick"), whole);
}

#[test]
fn the_picker_changes_the_passes_and_the_download_records_the_choice() {
    let page = Page::with_replay("gl-heavy");
    page.show_panel("Profiler");
    page.wait_for_text(".cost", "5 passes");
    page.click_text(".profiler button", "Counters");
    page.fill("[aria-label='Search counters']", "resident added");
    page.wait_until("document.querySelectorAll('.picker .about').length == 1");
    page.click_text(".picker label", "Resident change");
    page.wait_for_text(".cost", "9 passes");

    measure(&page);
    page.click_text(".profiler button", "CSV");
    let table = fs::read_to_string(page.downloaded("gl-heavy-counters.csv")).unwrap();
    assert!(table.contains(",rss_change,") && !table.contains("vsize") && table.contains(",65536,"), "{table}");
}

#[test]
fn live_draws_frames_until_it_is_switched_off_and_gives_way_to_other_requests() {
    let page = wire::watched("vk-quads");
    let more_frames = || {
        let before = page.text(".live .count");
        page.wait_until(&format!("document.querySelector('.live .count').innerText != {before:?}"));
    };
    page.show_panel("Profiler");
    page.click_text(".profiler label", "Live");
    page.wait_for_text(".live .legend", "median");
    page.wait_until("document.querySelector('.live polyline:last-child').points.length > 5");

    page.click_text(".profiler button", "Counters");
    page.wait_for_text(".picker", "Samples passed");
    more_frames();
    page.choose("[aria-label=Beside]", "Event");
    page.select_event(18);
    page.wait_for_text(".panel.event", "after event 18");
    measure(&page);
    more_frames();

    page.click_text(".profiler label", "Live");
    let last = |word| format!("wire.sent.findLastIndex(message => message.includes('{word}'))");
    page.wait_until(&format!("!document.querySelector('.live') && {} > {}", last("cancel"), last("live")));
}

#[test]
fn results_stay_until_whole_ones_replace_them_and_partial_ones_are_marked() {
    let mut page = wire::watched("gl-heavy");
    page.show_panel("Profiler");
    wire::stall_measurements(&page, true);
    page.click_text(".measure button", "Measure");
    page.wait_for(TREE_TIMES);
    page.click_text(".measure button", "Stop");
    page.wait_for_text(".measure", "Partial results");
    page.wait_for_text(".caveats", "results are partial");
    page.wait_for_text(".navigator .header", "Partial: GPU time");
    assert_eq!(download(&page, "JSON", "gl-heavy-partial-counters.json")["partial"], true);

    wire::stall_measurements(&page, false);
    page.click_text(".measure button", "Measure");
    page.wait_until("document.querySelector('.measure').innerText.trim() == 'Measure'");
    page.wait_for(".measure .primary:enabled");
    assert_eq!(download(&page, "JSON", "gl-heavy-counters.json")["partial"], false);
    let whole = times(&page);

    page.choose("[aria-label='Samples of each value']", "3 samples");
    page.wait_for_text(".standing", "other settings: 5 samples of time, pipeline, cpu, recorded, on ");
    wire::stall_measurements(&page, true);
    let place = "document.querySelector('.measure .primary').getBoundingClientRect().x";
    let before = page.eval(place);
    page.click_text(".measure button", "Measure");
    page.wait_for(".measure progress[value='1000']");
    assert_eq!(page.eval(place), before, "a double click would miss");
    assert_eq!(times(&page), whole);
    page.click_text(".measure button", "Stop");
    page.wait_for_text(".standing", "did not finish");
    assert_eq!(times(&page), whole);

    page.click_text(".measure button", "Measure");
    page.wait_for(".measure progress[value]");
    page.sidecar = None;
    page.wait_for_text(".profiler .failure", "the sidecar does not answer");
    assert_eq!(times(&page), whole);
    let next = Sidecar::start(&["--port", page.eval("location.port").as_str().unwrap()]);
    page.eval(&format!("location.href = '{}'", next.url));
    page.wait_for_text(".measure", "Earlier results");
    assert_eq!((page.count(".failure"), times(&page)), (0, whole));
}

#[test]
fn a_pass_has_one_time_everywhere() {
    let page = measured("vk-offsets");
    page.click_text(".results [role=tab]", "Passes");
    page.click_text("[aria-label=Counters] .header button", "EID");
    page.click_text("[aria-label=Counters] .header button", "EID");
    page.wait_for_text("[aria-label=Counters] .header", "Σ actions");
    let without_spread = |time: &String| time.split(" ±").next().unwrap().to_owned();
    let in_table: Vec<_> = page.texts(&format!("{TABLE} > :nth-child(3)")).iter().map(without_spread).collect();
    assert_eq!(in_table.len(), 3);
    assert_eq!(page.texts(".navigator [data-kind=pass] .counter"), in_table);

    // A trace has the timeline's own slices.
    let trace = download(&page, "Trace", "trace.json");
    let slices = trace["traceEvents"].as_array().unwrap().iter().filter(|it| it["cat"] == "pass" && it["pid"] == 1);
    let errors: Vec<_> = slices
        .map(|it| it["dur"].as_f64().unwrap() - 1e6 * it["args"]["counters"]["gpu_duration"].as_f64().unwrap())
        .collect();
    assert!(errors.len() == 3 && errors.iter().all(|microseconds| microseconds.abs() < 0.002), "{errors:?}");

    page.click(".navigator [data-kind=pass] .name");
    page.show_panel("Event");
    page.wait_for_text(".panel.event .surroundings", &in_table[0]);
}

#[test]
fn choices_outlive_the_panel_and_a_reload() {
    let page = Page::served(&[&crate::support::fixture("gl-heavy")]);
    page.show_panel("Profiler");
    page.choose("[aria-label='Samples of each value']", "1 sample");
    measure(&page);
    page.click_text(".results [role=tab]", "Markers");
    page.click_text("[aria-label=Counters] .header button", "Name");
    page.fill("[aria-label='Filter the results']", "MIDDLE ");
    page.eval("document.querySelector('.chart canvas').focus()");
    page.press("+");
    let is_as_left = || {
        page.wait_until(&format!("document.querySelectorAll({TABLE:?}).length == 2"));
        assert_eq!(page.texts(&format!("{TABLE} > :nth-child(2)")), ["Heavy", "Middle"]);
    };
    is_as_left();
    let ticks = page.texts(".chart .tick");
    page.show_panel("Statistics");
    page.show_panel("Profiler");
    is_as_left();
    assert_eq!(page.texts(".chart .tick"), ticks);

    page.reload();
    page.wait_for_text(".cost", "runs");
    measure(&page);
    is_as_left();
    assert_eq!(download(&page, "JSON", "counters.json")["settings"]["repeats"], 1);
}

#[test]
fn with_no_replay_measure_says_how_to_start_one() {
    let page = Page::with_capture("gl-quads");
    page.click_text(".measure button", "Measure");
    page.wait_for_text(".profiler .empty", "the cpu device is stopped");
}
