//! The mesh panel.

use std::fs;

use crate::{
    harness::Page,
    support::{fixture, run},
};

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
    page.wait_for_text(".mesh .summary", "6 indices");
    page.wait_for_text(".mesh .rows", "1, 1");
    assert_eq!(page.texts(".mesh .rows .cell:nth-child(2)"), ["0", "1", "2", "3", "2", "1"]);
    assert_eq!(page.texts(".mesh .rows .cell:nth-child(3)"), ["0, 0", "1, 0", "0, 1", "1, 1", "0, 1", "1, 0"]);

    // The square's diagonal takes 0.92 of the height, and each key turns it by 0.2 radians.
    let width = || page.wait_until(DRAWN_WIDTH).as_f64().unwrap();
    let side = 0.92 / 2_f64.sqrt();
    assert!((width() - side).abs() < 0.02, "{}", width());
    page.click(".wireframe .stage");
    (0..5).for_each(|_| page.press("ArrowLeft"));
    assert!((width() - side * 1_f64.cos()).abs() < 0.02, "{}", width());

    // The camera outlives the draw and the panel.
    page.show_panel("Event");
    page.select_event(18);
    page.show_panel("Mesh");
    page.wait_for_text(".mesh .summary", "6 vertices");
    assert!((width() - side * 1_f64.cos()).abs() < 0.02, "{}", width());
}

#[test]
fn a_constant_attribute_is_a_column() {
    let page = at(Page::with_capture("gl-inputs"), 8);
    page.wait_for_text(".mesh .rows", "0.2, 0.4, 0.6, 1");
    page.choose(".mesh [aria-label=Position]", "tint");
    page.wait_for_text(".mesh .empty", "tint has no array");

    // The choice holds for the next draw, and after the panel has been away.
    page.show_panel("Event");
    page.press("j");
    page.show_panel("Mesh");
    page.wait_for_text(".mesh .empty", "tint has no array");
}

#[test]
fn it_follows_the_selected_draw_unless_one_is_pinned() {
    let page = at(Page::with_capture("vk-indirect"), 31);
    page.wait_for_text(".mesh .empty", "This call makes several draws");
    page.select_event(33);
    page.wait_for_text(".mesh .summary", "12 indices");
    page.fill(".mesh [aria-label=Instance]", "1");
    page.click(".mesh .pin");
    page.wait_for_text(".mesh .pin", "Pinned to event 33");
    page.select_event(64);
    assert!(page.text(".mesh .summary").starts_with("12 indices"));
    page.click(".mesh .pin");
    page.wait_for_text(".mesh .empty", "Select a draw");
    page.select_event(25);
    page.wait_for_text(".mesh .summary", "24 vertices");
    assert_eq!(page.eval("document.querySelector('.mesh [aria-label=Instance]').value"), "1");

    // The table's place outlasts a draw that is too short to have it, and another panel.
    page.wait_for_text(".mesh .rows", "23");
    page.eval("document.querySelector('.mesh .list').scrollTop = 60");
    page.address();
    page.select_event(32);
    page.wait_for_text(".mesh .summary", "6 indices");
    page.show_panel("Event");
    page.select_event(25);
    page.show_panel("Mesh");
    page.wait_until("document.querySelector('.mesh .list')?.scrollTop == 60");
}

#[test]
fn a_saved_mesh_is_the_one_that_the_command_writes() {
    let page = at(Page::with_capture("gl-quads"), 21);
    let folder = tempfile::tempdir().unwrap();
    for (item, format) in [("glTF", "glb"), ("OBJ", "obj"), ("CSV", "csv")] {
        page.click_text(".mesh .opens-menu:enabled", "Save");
        page.click_text("[role=menuitem]", item);
        let out = folder.path().to_str().unwrap();
        run(&["mesh", &fixture("gl-quads"), "--event", "21", "--format", format, "--out", out]).expect(0);
        let name = format!("gl-quads-eid21-mesh.{format}");
        assert_eq!(fs::read(page.downloaded(&name)).unwrap(), fs::read(folder.path().join(name)).unwrap());
    }
}
