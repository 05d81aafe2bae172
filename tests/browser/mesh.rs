//! The mesh panel.

use crate::harness::Page;

/// The width of what is drawn, clear of the axes in the corner.
const DRAWN_WIDTH: &str = "(() => {
    const canvas = document.querySelector('.wireframe canvas');
    if (!canvas?.width) return null;
    const row = canvas.getContext('2d').getImageData(0, canvas.height / 2, canvas.width, 1).data;
    return (row.findLastIndex(Boolean) - row.findIndex(Boolean)) / 4 / canvas.height || null;
})()";

fn at(page: Page, eid: u32) -> Page {
    page.select_event(eid);
    page.show_panel("Mesh");
    page
}

#[test]
fn a_draw_shows_its_indices_and_a_wireframe_that_turns() {
    let page = at(Page::with_capture("vk-quads"), 26);
    page.wait_for_text(".panel .summary", "6 indices");
    page.wait_for_text(".panel .rows", "1, 1");
    assert_eq!(page.texts(".panel .rows .cell:nth-child(2)"), ["0", "1", "2", "3", "2", "1"]);
    assert_eq!(page.texts(".panel .rows .cell:nth-child(3)"), ["0, 0", "1, 0", "0, 1", "1, 1", "0, 1", "1, 0"]);

    // The square's diagonal takes 0.92 of the height, and each key turns it by 0.2 radians.
    let width = || page.wait_until(DRAWN_WIDTH).as_f64().unwrap();
    let side = 0.92 / 2_f64.sqrt();
    assert!((width() - side).abs() < 0.02, "{}", width());
    page.click(".wireframe .stage");
    (0..5).for_each(|_| page.press("ArrowLeft"));
    assert!((width() - side * 1_f64.cos()).abs() < 0.02, "{}", width());
}

#[test]
fn a_buffer_is_shown_as_hex_or_under_a_layout() {
    let page = at(Page::with_capture("gl-quads"), 21);
    page.click_text(".panel .buffers a", "Indices");
    page.wait_for_text(".panel .rows", "00 00 01 00");
    page.fill(".panel .layout", "uint16_t3 triangle");
    page.wait_for_text(".panel .rows", "3, 2, 1");
    page.fill(".panel .layout", "short");
    page.wait_for_text(".panel .failure", "`short` is not understood");
}

#[test]
fn a_buffer_that_the_gpu_wrote_comes_from_replay() {
    let captured = |page| {
        let page = at(page, 23);
        page.click_text(".panel .segments button", "Buffer");
        page.choose(".panel select", "Captured");
        page.fill(".panel .layout", "vec2");
        page
    };
    let page = captured(Page::with_capture("gl-feedback"));
    page.wait_for_text(".panel .notice", "the GPU may have written the buffer at event 11");
    let page = captured(Page::with_replay("gl-feedback"));
    page.wait_for_text(".panel .rows", "0.5, 0.5");
    page.wait_for_text(".panel .origin", "Read from the replay.");
}

#[test]
fn a_constant_attribute_is_a_column() {
    let page = at(Page::with_capture("gl-inputs"), 8);
    page.wait_for_text(".panel .rows", "0.2, 0.4, 0.6, 1");
}
