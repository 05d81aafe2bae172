//! The state panel.

use rdc_core::{Capture, frame::Frame};
use serde_json::json;

use crate::{harness::Page, support::fixture};

#[test]
fn a_draw_shows_its_state_and_what_changed() {
    for (name, eid, call) in [("gl-quads", 21, "glUseProgram"), ("vk-quads", 26, "vkCmdBindPipeline")] {
        let page = Page::with_capture(name);
        page.select_event(eid);
        page.show_panel("State");
        page.wait_for_text(".state [aria-label=Resources]", "picture");
        assert!(page.text(".state [aria-label=Resources]").contains("Checker 2 × 2"));
        assert!(page.text(".state [aria-label=Viewports]").contains("0, 0, 64, 64"));
        assert!(page.text(".state [aria-label=Shaders] .changed").contains("was Flat"));

        page.click_text(".state label", "Only changes");
        page.wait_until("!document.querySelector('.state [aria-label=Viewports]')");
        page.click(".state [aria-label=Shaders] .set-by a");
        page.wait_for_text(".panel.event", call);
    }
}

#[test]
fn names_from_the_capture_stay_text() {
    let page = Page::with_capture("gl-diagnostics");
    page.select_event(10);
    page.show_panel("State");
    page.wait_for_text(".state [aria-label=Shaders]", "<script>alert(2)</script>");
    assert_eq!(page.count(".state script"), 0);
}

#[test]
fn what_is_lacking_or_gone_is_shown() {
    let page = Page::with_capture("gl-sampling");
    page.select_event(71);
    page.show_panel("State");
    page.wait_for_text(".state [aria-label=Resources] .problem", "nothing is bound");

    page.open(&fixture("vk-steps"));
    page.select_event(63);
    page.show_panel("State");
    page.wait_for_text(".state [aria-label=Targets] .removed", "no longer in use was Depth");
}

#[test]
fn any_element_of_a_long_array_can_be_listed() {
    let page = Page::with_capture("vk-sets");
    page.select_event(43);
    page.show_panel("State");
    page.fill(".state .from-element", "700");
    page.wait_for_text(".state [aria-label=Elements]", "binding 8[700]");
    assert!(page.text(".state [aria-label=Elements]").contains("Green"));
    assert!(!page.text(".state [aria-label=Elements]").contains("binding 8[699]"));
}

#[test]
fn constants_are_listed_with_their_changes() {
    let page = Page::with_capture("gl-values");
    page.select_event(24);
    page.show_panel("State");
    page.wait_for_text(".state .heading", "Event 24 glDrawArrays");
    page.wait_for_text(".state .constant.changed", "baseColor 0, 0, 1, 0.5 was 1, 0.5, 0, 1 vec4 19");
    page.wait_for_text(".state .constant.changed[aria-expanded=false]", "lampsNaN∞");
    assert_eq!(page.texts(".state .grids > .matrix > span"), ["1", "0.12345679", "0", "1"]);
    assert_eq!(page.texts(".state .matrix > [data-changed=true]"), ["0.12345679", "0"]);
    // `lightIntensity` has none.
    let colours = "[...document.querySelectorAll('.state .colour')].map(it => it.style.getPropertyValue('--colour'))";
    assert_eq!(page.eval(colours), json!(["0.0% 0.0% 100.0%", "100.0% 50.0% 0.0%"]));

    page.click_text(".state .name", "lamps");
    page.wait_for_text(".state .constant.changed", "[128] … [191]NaN");
    page.press("ArrowDown");
    page.press("ArrowRight");
    page.wait_for_text(".state .constant.changed", "[3]∞");
    page.select_event(28);
    page.wait_for_text(".state .constant:not(.changed)", "[3]∞");

    page.select_event(24);
    page.click_text(".state label", "Only changes");
    page.wait_for_text(".state .constant.changed", "powerNaN NaN was 1 float 21");
    assert_eq!(page.count(".state table"), 0);
    page.click_text(".state .constant .set-by a", "21");
    page.wait_for_text(".panel.event", "glBufferSubData");
}

#[test]
fn filters_match_titles_and_an_empty_panel_says_why() {
    let page = Page::with_capture("gl-values");
    page.select_event(17);
    page.show_panel("State");
    page.fill("[aria-label='Filter state']", "rasteriser  fill ");
    page.wait_until("document.querySelectorAll('.state :is(tr, .constant)').length == 1");
    page.wait_for_text(".state tr", "Fill mode");
    page.fill("[aria-label='Filter state']", "constants lights intensity ");
    page.wait_until("document.querySelectorAll('.state .constant').length == 2");
    page.fill("[aria-label='Filter state']", "quux ");
    page.wait_for_text(".state .empty", "No state matches “quux”.");
    page.press("Escape");
    page.click_text(".state label", "Only changes");
    page.wait_for_text(".state .empty", "Nothing changed since event 14.");
    page.select_event(14);
    page.wait_for_text(".state .empty", "No draw or dispatch of its kind comes before");
}

#[test]
fn a_selected_chunk_shows_the_state_of_its_event() {
    let page = Page::with_capture("vk-secondaries");
    let capture = Capture::open(std::fs::read(fixture("vk-secondaries")).unwrap()).unwrap();
    let submitted_twice = Frame::build(&capture).event(44).unwrap().chunk;
    page.select_event(5);
    page.show_panel("State");
    let address = page.address();
    let select = |chunk: u32| page.eval(&format!("location.href = '{address}&chunk={chunk}'"));
    select(submitted_twice);
    page.wait_for_text(".state .notice", "is 2 events: 44 57");
    page.wait_for_text(".state .heading", "Event 44 vkCmdDraw");
    page.click_text(".state .notice a", "57");
    page.wait_for_text(".state .heading", "Event 57 vkCmdDraw");
    select(1);
    page.wait_for_text(".state .empty", "is no event of the frame");
}

#[test]
fn beside_the_picture_it_fits_and_keeps_its_place() {
    let page = Page::with_replay("gl-values");
    page.resize(960, 600);
    page.select_event(17);
    page.show_panel("State");
    page.wait_for(".panel.textures");
    page.wait_for(".state .matrix");
    let tables = "document.querySelector('.state .tables')";
    page.eval(&format!("{tables}.scrollTop = 400"));
    page.wait_until("location.hash.includes('state.top=400')");
    page.select_event(24);
    page.wait_for(".state .grids .was");
    assert_eq!(
        page.eval(&format!("[{tables}.scrollTop, {tables}.scrollWidth - {tables}.clientWidth]")),
        json!([400, 0])
    );
    page.show_panel("Event");
    page.show_panel("State");
    page.wait_until(&format!("{tables}.scrollTop == 400"));

    page.click_text(".state .constant a", "Light data");
    page.wait_for_text(".panel.buffers", "lightIntensity");
}
