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

const SHAPE: &str = ".wireframe canvas";

/// The place in the shape's canvas, as shares of its sides, at which the draw's own camera has a scene's pixel.
fn place_of(page: &Page, x: f64, y: f64) -> [f64; 2] {
    let side = |name| page.eval(&format!("document.querySelector('{SHAPE}').{name}")).as_f64().unwrap();
    let [width, height] = ["width", "height"].map(side);
    [(x, width), (y, height)].map(|(place, side)| 0.5 + (place / 64.0 - 0.5) * 0.86 * width.min(height) / side)
}

fn is_drawn_at(page: &Page, x: f64, y: f64) -> bool {
    page.settle();
    let [x, y] = place_of(page, x, y);
    let pixel = format!("it => it.getContext('2d').getImageData({x} * it.width, {y} * it.height, 1, 1).data[3] > 0");
    page.eval(&format!("({pixel})(document.querySelector('{SHAPE}'))")) == true
}

fn drawing(scene: &str, eid: u32) -> Page {
    let page = Page::drawing();
    page.open(&fixture(scene));
    let page = at(page, eid);
    page.wait_for(".mesh [aria-label=Shape]");
    page
}

#[test]
fn outputs_stand_beside_inputs_and_the_shape_is_the_cameras_and_can_be_picked() {
    for (scene, eid, corner) in [("gl-quads", 21, "0, 0.75"), ("vk-quads", 26, "0, -0.75")] {
        let page = drawing(scene, eid);
        page.wait_for_text(".mesh .header", "out gl_Position");
        assert!(page.text(".mesh .rows .cell:nth-child(3)").starts_with(corner));
        assert_eq!(page.texts(".mesh .rows .cell:last-child")[..3], ["0, 0", "1, 0", "0, 1"]);
        assert_eq!(
            [(36.0, 12.0), (28.0, 12.0), (36.0, 52.0)].map(|(x, y)| is_drawn_at(&page, x, y)),
            [true, false, false]
        );

        let [x, y] = place_of(&page, 53.0, 22.0);
        page.click_at(SHAPE, x, y);
        page.wait_for_text(".mesh .picked", "Primitive 1");
        assert_eq!(page.texts(".mesh .cell:first-child .corner"), ["3", "4", "5"]);
        assert_eq!(page.text(".mesh .row[aria-selected=true] .cell"), "3");
        page.click_text(".mesh button", "Flat shading");
        assert!(!is_drawn_at(&page, 36.0, 12.0));
        page.click_text(".mesh button", "Debug the vertex");
        page.wait_for(".panel.debugger");
    }
}

#[test]
fn pulled_vertices_have_a_shape_for_each_instance_and_the_odd_ones_are_marked() {
    let page = drawing("gl-vertices", 5);
    assert_eq!(page.texts(".mesh .counts .mark"), ["✕ NaN or infinite", "◆ behind the eye", "▪ clipped"]);
    page.wait_for_text(".mesh .header", "Mark");
    assert_eq!(
        page.texts(".mesh .rows .cell:nth-child(3)")[4..],
        ["", "◆ behind the eye", "", "▪ clipped", "✕ NaN or infinite"]
    );
    page.click_text(".mesh .counts button", "behind the eye 1");
    assert_eq!(page.text(".mesh .row[aria-selected=true] .cell"), "5");

    // The triangle that passes the eye is cut there, and runs off the bottom of the picture.
    let places = [(12.0, 12.0), (44.0, 12.0), (32.0, 62.0)];
    assert_eq!(places.map(|(x, y)| is_drawn_at(&page, x, y)), [true, false, true]);
    page.fill(".mesh [aria-label=Instance]", "1");
    assert_eq!(places.map(|(x, y)| is_drawn_at(&page, x, y)), [false, true, true]);
    page.click_text(".mesh button", "Outside");
    assert!(!is_drawn_at(&page, 44.0, 12.0));
}

#[test]
fn each_view_can_be_chosen() {
    let page = drawing("vk-passes", 40);
    page.choose(".mesh [aria-label=View]", "View 1");
    assert!(is_drawn_at(&page, 4.0, 6.0));
    assert_eq!(page.eval("document.querySelector('.mesh [aria-label=View]').value"), "View 1");
}

#[test]
fn with_a_sidecar_each_stage_can_be_chosen() {
    let page = at(Page::with_replay("gl-tessellation"), 11);
    page.wait_for_text(".mesh .header", "Primitive");
    assert_eq!(page.texts(".mesh .outputs [role=tab]"), ["Input", "Vertex", "Tess control", "Tess evaluation"]);
    assert_eq!([(13.0, 18.0), (40.0, 40.0)].map(|(x, y)| is_drawn_at(&page, x, y)), [true, false]);
    page.click_text(".mesh [role=tab]", "Tess control");
    page.settle();
    assert_eq!(page.count(".mesh .rows .row"), 4);

    // A draw that lacks the stage shows its last.
    page.select_event(18);
    page.wait_for_text(".mesh [role=tab][aria-selected=true]", "Geometry");
    assert_eq!([(13.0, 18.0), (38.0, 41.0)].map(|(x, y)| is_drawn_at(&page, x, y)), [false, true]);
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
    page.wait_for_text(".mesh .rows", "10");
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
