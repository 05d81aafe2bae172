//! The textures panel.

use crate::{harness::Page, support::Picture};

const CANVAS: &str = ".viewer .layer";

fn show(page: &Page, name: &str) {
    page.show_panel("Textures");
    page.click_text(".toolbar button", "All");
    page.fill("[aria-label=Filter]", name);
    page.settle();
    page.click_text(".gallery .card", name);
    page.wait_for_text(".viewer .heading", name);
    page.settle();
}

fn pixel(page: &Page, x: u32, y: u32) -> [u8; 4] {
    page.settle();
    page.pixel(CANVAS, x, y)
}

#[test]
fn shows_a_draws_textures_with_no_sidecar() {
    for (scene, draw) in [("gl-quads", 21), ("vk-quads", 26)] {
        let page = Page::with_capture(scene);
        page.select_event(draw);
        page.show_panel("Textures");
        page.wait_for_text(".viewer .heading", "Checker");
        page.wait_for_text(".origin", &format!("From the frame's start. No call writes it up to event {draw}."));
        assert_eq!([pixel(&page, 0, 0), pixel(&page, 0, 1)], [[0, 255, 0, 255], [255, 255, 0, 255]]);
        assert_eq!(page.texts(".gallery .card > .muted")[0], "colour 0");
        assert_eq!(page.pixel(".gallery canvas:not([hidden])", 1, 0), [0, 0, 255, 255]);

        page.hover(CANVAS, 0.75, 0.25);
        page.wait_for_text(".pointed", "B 1.0 (255)");
        assert_eq!(page.texts(".pointed .value"), ["R 0.0 (0)", "G 0.0 (0)", "B 1.0 (255)", "A 1.0 (255)"]);

        page.click_text(".viewer button", "Save");
        page.click_text("[role=menuitem]", "as shown");
        assert_eq!(Picture::read(&page.downloaded(".png")).rgb(0, 0), [0, 255, 0]);
    }
}

#[test]
fn chooses_mips_layers_faces_and_aspects() {
    let page = Page::with_capture("vk-shapes");
    for (name, layer, index) in [("Array", "Layer 2", 2), ("Cube", "Face +Z", 4), ("Volume", "Slice 1", 1)] {
        show(&page, name);
        page.choose("[aria-label=Layer]", layer);
        assert_eq!(pixel(&page, 3, 2), [3 + 32, index, 0, 255]);
        page.choose("[aria-label=Mip]", "Mip 1");
        assert_eq!(pixel(&page, 1, 0), [1, index, 1, 255]);
    }
    page.show_panel("Event");
    page.select_event(5);
    show(&page, "Cube");
    assert_eq!(pixel(&page, 1, 0), [1, 4, 1, 255], "a texture keeps its face and mip");
    show(&page, "Depth");
    page.click(CANVAS);
    assert_eq!(page.texts(".texel .value"), ["D 0.25", "S 7"]);
    assert_eq!(pixel(&page, 0, 0), [64, 64, 64, 255]);
    page.click_text(".viewer button", "Stencil");
    assert_eq!(pixel(&page, 0, 0), [255; 4]);
    page.choose("[aria-label=Range]", "Stored");
    assert_eq!(pixel(&page, 0, 0), [7, 7, 7, 255]);
}

#[test]
fn applies_channels_range_and_gamma() {
    let page = Page::with_capture("vk-shapes");
    show(&page, "Array");
    page.click_text(".channels button", "G");
    page.click_text(".channels button", "B");
    page.click_text(".channels button", "A");
    assert_eq!(pixel(&page, 2, 1), [18, 18, 18, 255]);
    page.click("[aria-label=Gamma]");
    assert_eq!(pixel(&page, 2, 1), [75, 75, 75, 255]);
    page.click("[aria-label=Gamma]");
    page.fill("[aria-label=White]", "0.1");
    assert_eq!(pixel(&page, 2, 1), [180, 180, 180, 255]);
    page.choose("[aria-label=Range]", "Min–max");
    assert_eq!(pixel(&page, 4, 2), [255; 4]);
}

#[test]
fn decodes_blocks_as_the_driver_did() {
    let page = Page::with_capture("gl-formats");
    show(&page, "Sampled RGBA_BPTC_UNORM");
    let sampled = [pixel(&page, 0, 0), pixel(&page, 29, 13)];
    page.fill("[aria-label=Filter]", "COMPRESSED_RGBA_BPTC");
    page.wait_until("document.querySelectorAll('.gallery .card').length == 1");
    page.click(".gallery .card");
    page.wait_for_text(".viewer .heading", "COMPRESSED_RGBA_BPTC_UNORM");
    assert_eq!([pixel(&page, 0, 0), pixel(&page, 29, 13)], sampled);
}

#[test]
fn says_when_a_picture_is_out_of_date() {
    let page = Page::with_capture("gl-steps");
    page.select_event(29);
    show(&page, "Mips");
    page.wait_for_text(".origin", "No call writes it up to event 29.");
    page.choose("[aria-label=Mip]", "Mip 1");
    page.wait_for_text(".origin[data-stale=true]", "From the frame's start. Out of date: written by event 29");
}

#[test]
fn names_the_last_write_to_the_face_or_aspect_that_is_shown() {
    let page = Page::with_capture("gl-uses");
    page.select_event(64);
    show(&page, "Probe");
    page.wait_for_text(".origin", "written by event 9 ");
    page.choose("[aria-label=Layer]", "Face −Z");
    page.wait_for_text(".origin", "written by event 17 ");

    show(&page, "Back Buffer");
    page.wait_for_text(".origin", "written by event 30 (clear)");
    page.click_text(".viewer button", "Stencil");
    page.wait_for_text(".origin", "written by event 52 (depth target)");
}

#[test]
fn shows_the_selected_event_with_a_sidecar() {
    for (scene, far, middle) in [("gl-steps", 22, 29), ("vk-steps", 27, 35)] {
        let page = Page::with_replay(scene);
        page.select_event(far);
        page.show_panel("Textures");
        page.wait_for_text(".origin", &format!("After event {far}, from replay."));
        assert_eq!(pixel(&page, 4, 4), [255, 0, 0, 255]);
        page.select_event(middle);
        page.wait_for_text(".origin", &format!("After event {middle}, from replay."));
        assert_eq!(pixel(&page, 4, 4), [0, 0, 255, 255]);

        page.click_text(".gallery .card", "Depth");
        page.fill("[aria-label=X]", "0");
        page.wait_for_text(".texel", "D 0.5");
        page.click_text(".gallery .card", "Mips");
        page.wait_for_text(".viewer .heading", "Mips");
        page.click_text(".origin button", "Frame start");
        page.wait_for_text(".origin", "From the frame's start.");
        assert_eq!(pixel(&page, 4, 4), [0, 255, 0, 255]);
    }
}
