//! The statistics panel.

use crate::harness::Page;

#[test]
fn totals_are_given_for_the_frame_by_marker_and_by_call() {
    let page = Page::with_capture("gl-quads");
    page.show_panel("Statistics");
    page.wait_for_text(".statistics [aria-label=Markers]", "Instanced");
    let totals: Vec<_> =
        page.texts(".statistics .totals dt").into_iter().zip(page.texts(".statistics .totals dd")).collect();
    for (name, value) in [("Calls", "33"), ("Draws", "3"), ("Vertices", "24"), ("Primitives", "10")] {
        assert!(totals.contains(&(name.into(), value.into())), "{name}: {totals:?}");
    }
    let column = |index| page.texts(&format!(".statistics [aria-label=Markers] [role=gridcell]:nth-child({index})"));
    assert_eq!(column(1), ["Frame", "Quads", "Plain", "Textured", "Instanced"]);
    assert_eq!(column(5), ["10", "10", "2", "2", "6"]);

    page.click_text(".statistics .header button", "Primitives");
    page.fill("[aria-label='Filter the statistics']", "quads ED ");
    page.wait_until("document.querySelectorAll('.statistics .rows > .row').length == 2");
    page.show_panel("Profiler");
    page.show_panel("Statistics");
    assert_eq!(column(1), ["Instanced", "Textured"]);

    let selected = |text| page.wait_for_text(".navigator .row[aria-selected=true]", text);
    for marker in ["Textured", "Instanced"] {
        page.click_text(".statistics .rows > .row .cell", marker);
        selected(marker);
    }
    page.eval("history.back()");
    selected("Textured");

    page.fill("[aria-label='Filter the statistics']", "draw");
    page.click_text(".statistics [role=tab]", "By call");
    page.wait_for_text(".statistics [aria-label=Calls]", "glDrawElements");
    assert!(page.texts(".statistics [aria-label=Calls] .rows > .row").iter().all(|call| call.contains("Draw")));
}
