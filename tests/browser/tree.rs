//! The event tree: its passes, search, keys and marks, and what it keeps across a reload.

use std::fs;

use rdc_core::{Capture, container::SectionKind};
use tempfile::NamedTempFile;

use crate::{harness::Page, support::fixture};

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../www/sample.rdc");
const SELECTED: &str = ".navigator [aria-selected=true]";
const SEARCH: &str = ".navigator [aria-label=Search]";
const GO_TO: &str = "[aria-label='Go to event']";

/// A fixture whose decompressed frame `edit` has changed.
pub fn edited(scene: &str, edit: impl FnOnce(&Capture, &mut Vec<u8>)) -> NamedTempFile {
    let file = fs::read(fixture(scene)).unwrap();
    let capture = Capture::open(file.clone()).unwrap();
    let (container, section) = (capture.container(), capture.container().section(SectionKind::FRAME).unwrap());
    let mut stream = container.contents(section).unwrap();
    edit(&capture, &mut stream);

    // The section's header gives its stored size, its size, its version and its flags, from its eighth byte.
    let mut head = file[..section.stored.start as usize].to_vec();
    let sizes = [stream.len() as u64, stream.len() as u64, section.version].map(u64::to_le_bytes).concat();
    head[container.header.length as usize + 8..][..28].copy_from_slice(&[&sizes[..], &[0; 4]].concat());
    let saved = NamedTempFile::with_suffix(".rdc").unwrap();
    fs::write(&saved, [head, stream].concat()).unwrap();
    saved
}

/// Waits until an event's row is selected, and can be seen.
fn wait_for_selected(page: &Page, eid: u32) {
    let is_hit = "(at => document.elementFromPoint(at.x + 4, at.y + 10) == it)(it.getBoundingClientRect())";
    page.wait_until(&format!(
        "(it => it?.textContent == {eid} && {is_hit})(document.querySelector('{SELECTED} .number'))"
    ));
    page.settle();
}

/// Presses keys in the list with no pause between them, so that the worker can answer none before the last.
fn press_at_once(page: &Page, keys: &[&str]) {
    let press = "key => document.querySelector('.navigator .list').dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true }))";
    page.eval(&format!("{keys:?}.forEach({press})"));
}

fn wait_for_tip(page: &Page, selector: &str, text: &str) {
    page.wait_until(&format!("document.querySelector({selector:?})?.title.includes({text:?})"));
}

#[test]
fn passes_begin_closed_with_their_draws_targets_and_pictures() {
    let page = Page::with_replay("vk-offsets");
    wait_for_selected(&page, 36);
    let passes = ".navigator [data-kind=pass][aria-expanded=false]";
    assert_eq!(page.texts(&format!("{passes} .work")), ["1 dispatch", "3 draws", "1 draw"]);
    assert!(page.texts(&format!("{passes} .arguments"))[1].starts_with("Swapchain Image"));
    assert_eq!(page.count(".navigator [data-kind=draw]"), 0);

    // The fourth quad, in yellow, is drawn only by the last pass.
    let fourth_quads = "[...document.querySelectorAll('.navigator .preview canvas')]
        .map(it => it.width && it.getContext('2d').getImageData(it.width * 7 / 8, it.height / 8, 1, 1).data.join())";
    page.wait_until(&format!("(([a, b]) => a?.endsWith?.(',255') && a != b && b == '255,255,0,255')({fourth_quads})"));
    page.hover(".navigator .preview", 0.5, 0.5);
    page.wait_until("document.querySelector('.navigator .preview canvas').offsetWidth > 100");

    page.click_text(".navigator .name", "Pass 2");
    page.wait_for_text(".heading h2", "EID 25");
    page.press("ArrowRight");
    page.wait_for_text(&format!("{SELECTED}[aria-expanded=true]"), "Pass 2");
    press_at_once(&page, &["j"; 2]);
    wait_for_selected(&page, 32);

    let page = Page::with_capture("vk-offsets");
    page.wait_for(passes);
    page.settle();
    assert_eq!(page.count(".navigator .preview"), 0);
}

#[test]
fn a_search_finds_the_draws_that_use_a_resource_and_the_keys_keep_to_them() {
    let page = Page::empty();
    page.resize(960, 700);
    page.open(SAMPLE);
    wait_for_selected(&page, 270);
    assert!(page.eval(&format!("document.querySelector({SEARCH:?}).offsetWidth")).as_u64() > Some(140));
    page.fill(SEARCH, "Floor tiles ");
    page.wait_for_text(".navigator .tally", "20 draws found");
    page.press("Enter");
    wait_for_selected(&page, 81);
    press_at_once(&page, &["j"; 19]);
    wait_for_selected(&page, 241);
    press_at_once(&page, &["ArrowUp"; 7]);
    wait_for_selected(&page, 183);
    page.select_event(100);
    page.press("ArrowDown");
    wait_for_selected(&page, 107);

    page.fill(SEARCH, "floor tiles 2016");
    page.wait_for_text(".navigator .tally", "9 draws found");
    page.press("Escape");
    page.wait_for_text(".navigator [data-kind=region]", "Sky");
    assert_eq!(page.count(".navigator .tally"), 0);

    page.choose("[aria-label=Show]", "Clears");
    page.select_event(100);
    page.press("k");
    wait_for_selected(&page, 67);
    page.choose("[aria-label=Show]", "Actions");
    page.select_event(12);
    page.click("[aria-label='Close or open all rows']");
    page.wait_for_text(&format!("{SELECTED}[aria-expanded=false]"), "12 draws");
    press_at_once(&page, &["j"; 20]);
    wait_for_selected(&page, 133);
}

#[test]
fn go_to_takes_an_id_as_it_is_written_and_says_why_it_refuses_one() {
    let page = Page::with_capture("gl-markers");
    for (typed, eid) in [("EID 120", 120), ("#121", 121), ("≥122", 122)] {
        page.fill(GO_TO, typed);
        page.press("Enter");
        page.wait_for_text(".heading h2", &format!("EID {eid}"));
    }
    for (typed, reason) in [("1,234", "no event 1234: its last is 934"), ("0", "count from 1"), ("1.5", "whole number")]
    {
        page.fill(GO_TO, typed);
        page.press("Enter");
        page.wait_for_text(".navigator [role=alert]", reason);
    }
    page.press("Escape");
    page.wait_until("!document.querySelector('.navigator [role=alert]')");
}

#[test]
fn a_reload_keeps_the_listing_its_folds_and_its_scroll() {
    let page = Page::served(&[SAMPLE]);
    page.resize(960, 500);
    page.choose("[aria-label=Show]", "All calls");
    page.fill(SEARCH, "gldrawelements");
    page.wait_for(".navigator .tally");
    page.select_event(241);
    wait_for_selected(&page, 241);
    page.reload();
    wait_for_selected(&page, 241);

    let top = "document.querySelector('.navigator .list').scrollTop";
    page.eval(&format!("{top} = 20"));
    page.click_text(".navigator [data-kind=region]", "Sculpture");
    page.press("ArrowLeft");
    page.wait_for(&format!("{SELECTED}[aria-expanded=false]"));
    page.settle();
    page.eval(&format!("{top} = 200"));
    page.wait_until("decodeURIComponent(location.hash).includes('is_scrolled')");
    page.reload();
    page.wait_for_text(".navigator .tally", "32 draws found");
    page.wait_for_text(".heading h2", "Sculpture");
    page.settle();
    assert_eq!(page.eval(top), 200);
    page.eval(&format!("{top} = 0"));
    page.wait_for_text(&format!("{SELECTED}[aria-expanded=false]"), "Sculpture");
    let controls = format!("[{SEARCH:?}, '[aria-label=Show]'].map(it => document.querySelector(it).value)");
    assert_eq!(page.eval(&controls), serde_json::json!(["gldrawelements", "All calls"]));
}

#[test]
fn api_errors_and_calls_left_out_of_replay_are_marked_through_closed_rows() {
    let page = Page::with_capture("gl-diagnostics");
    wait_for_tip(&page, ".navigator [data-kind=draw] .error", "API error at event 32: GL_INVALID_VALUE in glLineWidth");
    assert_eq!(page.count(".navigator .problem"), 1);
    page.click("[aria-label='Close or open all rows']");
    wait_for_tip(&page, ".navigator [aria-expanded=false] .error", "GL_INVALID_VALUE");

    let broken = edited("gl-quads", |_, stream| {
        let call = stream.windows(8).position(|bytes| bytes == b"texture(").unwrap();
        stream[call] = b'm';
    });
    let page = Page::served(&[broken.path().to_str().unwrap()]);
    wait_for_tip(
        &page,
        ".navigator [data-kind=draw] .left-out",
        "Left out of replay at event 21: this driver cannot link",
    );
    assert_eq!(page.count(".navigator .problem"), 1);
}

#[test]
fn a_uniform_is_shown_and_found_by_its_name() {
    let page = Page::with_capture("gl-programs");
    page.fill(SEARCH, "glUniform wide");
    page.wait_for_text(".navigator .tally", "1 event found");
    page.wait_for_text(".navigator [data-kind=call] .arguments", "wide, [1.0, 2.0");
    page.press("Enter");
    page.wait_for_text("[aria-label=Fields] .row", "location 6 (wide)");
    page.wait_for_text(".calls .arguments", "run[0], [4.0, 5.0");
    // The frame links this program again, after which the location has another name.
    page.select_event(34);
    page.wait_for_text(".calls [aria-selected=true] .arguments", "was, [8.0]");
}
