//! The Problems panel, and the signs of problems elsewhere in the page.

use crate::{harness::Page, support::fixture};

const GROUP: &str = ".panel.problems .group";

fn wait_for_the_check(page: &Page) {
    page.wait_for(&format!("{GROUP}[data-rule=missing-mips]"));
    page.wait_until("!document.querySelector('.checking')");
}

#[test]
fn with_no_sidecar_the_overview_leads_from_an_error_to_the_call_behind_it() {
    let page = Page::drawing();
    page.open(&fixture("gl-blank"));
    page.wait_for_text(".overview .problem-summary .lead", "Nothing is drawn in the whole frame");
    page.wait_for_text(".top .badge.bad", "1 error");
    page.click(".navigator [data-kind=draw] .problem-mark");
    page.wait_for_text(".funnel [data-ends=true]", "culled");
    page.wait_for_text(&format!("{GROUP} [data-selected=true]"), "back-facing (clockwise)");
    page.click_text(&format!("{GROUP} .evidence a"), "culling enabled by glEnable");
    page.wait_for_text(".panel.event .heading", "glEnable");
}

#[test]
fn beside_a_sidecar_problems_are_filtered_and_a_rule_stays_off() {
    let page = Page::served(&[&fixture("gl-funnel")]);
    page.show_panel("Problems");
    wait_for_the_check(&page);
    page.click_text(".panel.problems .segments button", "Warnings");
    page.wait_until(&format!("!document.querySelector('{GROUP}[data-severity=advice]')"));
    page.click(&format!("{GROUP}[data-rule=empty-draw] header button"));
    page.wait_for(&format!("{GROUP}[data-rule=non-finite-output]"));
    page.reload();
    page.wait_for(&format!("{GROUP}[data-rule=non-finite-output]"));
    assert_eq!(page.count(&format!("{GROUP}[data-rule=empty-draw]")), 0);

    page.click_text(".panel.problems .toolbar button", "Rules (1 off)");
    page.click(".rules input[name=empty-draw]");
    page.click_text(".panel.problems .toolbar button", "Rules");
    page.wait_for(&format!("{GROUP}[data-rule=empty-draw]"));
    page.click_text(&format!("{GROUP} .evidence a"), "pixel 24, 33");
    page.wait_for_text(".history .spot", "24, 33");
}

#[test]
fn a_closed_region_is_marked_and_a_draw_shows_its_counts() {
    let page = Page::drawing();
    page.open(&fixture("gl-funnel"));
    page.show_panel("Problems");
    wait_for_the_check(&page);
    page.select_event(27);
    page.wait_for_text(".funnel .verdict", "It changes colour and depth.");
    assert_eq!(page.texts(".funnel td.number"), ["6", "2", "0", "0", "0", "512", "128", "0", "128", "0", "256"]);
    page.click("[aria-label='Close or open all rows']");
    page.wait_for(".navigator [aria-expanded=false] .problem-mark[title*='Event 76']");
}

#[test]
fn with_no_replay_nothing_claims_that_the_frame_is_sound() {
    let page = Page::with_capture("gl-blank");
    page.wait_for_text(".problem-summary", "has not been checked");
    page.show_panel("Problems");
    page.wait_for_text(".panel.problems", "Problems are found by replay");
}
