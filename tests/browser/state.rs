//! The state panel.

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
