//! Measure and the profiler panel, on the scenes with one heavy draw.

use std::fs;

use crate::harness::Point;

use crate::harness::Page;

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

#[test]
fn two_clicks_list_the_passes_and_sorting_finds_the_heavy_draw() {
    for scene in ["gl-heavy", "vk-heavy"] {
        let page = measured(scene);
        let passes = page.texts("[aria-label='Most expensive passes'] li");
        assert!(passes.len() == 3 && passes.iter().all(|pass| pass.contains("Pass ")), "{passes:?}");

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
        page.hover(".chart canvas", x, 0.3);
        !page.text(".pointed").is_empty()
    });
    let area = page.eval("document.querySelector('.chart canvas').getBoundingClientRect()");
    let [x, y, width, height] = ["x", "y", "width", "height"].map(|key| area[key].as_f64().unwrap());
    page.click_point(Point { x: x + at.unwrap() * width, y: y + 0.3 * height });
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
    page.wait_for_text(".cost", "6 passes");
    page.click_text(".profiler button", "Counters");
    page.fill("[aria-label='Search counters']", "resident added");
    page.wait_until("document.querySelectorAll('.picker .about').length == 1");
    page.click_text(".picker label", "Resident change");
    page.wait_for_text(".cost", "11 passes");

    measure(&page);
    page.click_text(".profiler button", "CSV");
    let table = fs::read_to_string(page.downloaded("gl-heavy-counters.csv")).unwrap();
    assert!(table.contains(",rss_change,") && !table.contains("vsize") && table.contains(",65536,"), "{table}");
}

#[test]
fn live_draws_frames_until_it_is_switched_off() {
    let page = Page::with_replay("vk-quads");
    page.show_panel("Profiler");
    page.click_text(".profiler label", "Live");
    page.wait_for_text(".live .legend", "median");
    page.wait_until("document.querySelector('.live polyline:last-child').points.length > 5");
    page.click_text(".profiler label", "Live");
    measure(&page);
}

#[test]
fn with_no_sidecar_measure_says_how_to_start_one() {
    let page = Page::with_capture("gl-quads");
    page.click_text(".measure button", "Measure");
    page.wait_for_text(".profiler .empty", "start rdscope on this machine");
}
