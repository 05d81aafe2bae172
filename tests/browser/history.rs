//! A pixel's history and its trail.

use crate::{harness::Page, replay::wait_for_picture, support::fixture};

const PICTURE: &str = ".viewer .layer";
const EVENTS: &str = ".history .rows .cell:first-child";

/// The middle of a pixel of a scene, as a share of its side.
pub fn share(pixel: u32) -> f64 {
    (f64::from(pixel) + 0.5) / 64.0
}

/// `gl-pixels`, drawn in the tab.
pub fn drawing_at(eid: u32) -> Page {
    let page = Page::drawing();
    page.open(&fixture("gl-pixels"));
    page.select_event(eid);
    wait_for_picture(&page, eid);
    page
}

fn right_click(page: &Page, x: u32, y: u32) {
    page.right_click_at(PICTURE, share(x), share(y));
    page.wait_for_text(".history .spot", &format!("{x}, {y} of"));
    page.settle();
}

fn column(page: &Page, title: &str) -> Vec<String> {
    let index = page.texts(".history .header .cell").iter().position(|own| own == title).unwrap();
    page.texts(&format!(".history .rows .cell:nth-child({})", index + 1))
}

fn assert_every_fate(page: &Page) {
    assert_eq!(page.texts(EVENTS), ["7", "14", "21", "29", "39", "47", "56", "64", "73"]);
    let fates = [
        "0.0 0.0 0.25 1.0",
        "1.0 0.0 0.0 1.0",
        "✕ depth test: 0.75 < 0.5 is false",
        "✕ its face is culled",
        "✕ outside the scissor",
        "✕ clipped by depth or a clip distance",
        "✕ stencil test: 3 == 0 is false",
        "✕ the shader discards it",
        "1.0 0.0 0.5 1.0",
    ];
    assert_eq!(column(page, "After"), fates);
    assert_eq!(column(page, "Event")[2], "Hidden glDrawArrays");
    assert_eq!(column(page, "Shader output")[8], "0.0 0.0 0.5 0.0");
    assert_eq!(column(page, "Before")[8], "1.0 0.0 0.0 1.0");
    assert_eq!(column(page, "Depth")[8], "0.5 → 0.25");
}

#[test]
pub fn a_right_click_lists_every_fate_beside_the_picture() {
    let page = drawing_at(91);
    right_click(&page, 10, 10);
    assert_every_fate(&page);
    assert_eq!(page.text(".history .spot"), "10, 10 of Scene up to event 91");
    page.wait_for_text(".event .readout", "0.5");

    // A row selects its event, and the history stays.
    page.click_text(EVENTS, "21");
    wait_for_picture(&page, 21);
    page.wait_for_text(".history .touch", "0.75 < 0.5");
    page.press("ArrowUp");
    wait_for_picture(&page, 14);
    page.click_text(".history label", "Hide rejected");
    assert_eq!(page.texts(EVENTS), ["7", "14", "73"]);
    page.click_text(".history button", "Go to the draw");
    wait_for_picture(&page, 73);

    page.reload();
    page.open(&fixture("gl-pixels"));
    assert_eq!(page.texts(EVENTS), ["7", "14", "73"]);
}

#[test]
fn the_key_takes_the_pointer_or_the_pin_and_the_sample_follows_the_viewer() {
    let page = drawing_at(91);
    page.show_panel("History");
    page.wait_for_text(".history .empty", "Right-click a pixel");
    page.hover(PICTURE, share(30), share(10));
    page.press("h");
    assert_eq!(page.texts(EVENTS), ["7", "21"]);

    page.click_at(PICTURE, share(9), share(49));
    page.hover(".history", 0.5, 0.5);
    page.press("h");
    page.wait_for_text(".history .spot", "9, 49");
    assert_eq!([page.texts(EVENTS), column(&page, "Samples")], [["7", "81"], ["all", "all"]]);
    page.choose(".viewer [aria-label=Sample]", "Sample 2");
    page.wait_for_text(".history .spot", "9, 49 of Scene, sample 2");
    assert_eq!(column(&page, "Samples"), ["2", "2"]);
}

#[test]
fn the_trail_leads_from_the_window_to_the_triangle_and_its_fragment() {
    let page = drawing_at(103);
    right_click(&page, 14, 10);
    page.wait_for_text(".history .answer", "Drawn by event 73, primitive 0");
    let hops = page.texts(".history .hop");
    assert!(hops[1].starts_with("10, 10 of Resolved resolve of event 95"), "{hops:?}");
    assert!(hops[2].starts_with("10, 10 of Scene fragment of event 73 Blended"), "{hops:?}");

    page.click_text(".answer button", "Go to event 73");
    wait_for_picture(&page, 73);
    assert_eq!(page.eval("document.querySelector('.viewer [aria-label=X]').value"), "10");
    page.click_text(".answer button", "Show the primitive");
    page.wait_for_text(".mesh .picked", "Primitive 0");
    page.click_text(".answer button", "Debug the fragment");
    page.wait_for(".panel.debugger");
}

#[test]
fn the_sidecars_gpu_gives_the_same_history_and_a_source_can_be_followed() {
    let page = Page::with_replay("gl-pixels");
    page.select_event(95);
    wait_for_picture(&page, 95);
    right_click(&page, 10, 10);
    page.click_text(".history .touch a", "10, 10 of Scene");
    page.wait_for_text(".history .spot", "of Scene");
    assert_every_fate(&page);
    page.wait_for_text(".textures .maker", "llvmpipe");
    page.run_script("history.back()");
    page.wait_for_text(".history .spot", "of Resolved");
}
