//! The buffers panel.

use std::fs;

use crate::harness::Page;

const LAYOUT: &str = ".buffer .layout";
const ROWS: &str = ".buffer .rows";

fn at(page: Page, eid: u32) -> Page {
    page.select_event(eid);
    page.show_panel("Buffers");
    page
}

fn choose(page: &Page, name: &str) {
    page.settle();
    page.click_text(".chooser .row", name);
    page.wait_for_text(".buffer .heading", name);
    page.settle();
}

fn save(page: &Page, item: &str, suffix: &str) -> Vec<u8> {
    page.click_text(".buffer button", "Save");
    page.click_text("[role=menuitem]", item);
    fs::read(page.downloaded(suffix)).unwrap()
}

#[test]
fn bound_buffers_open_as_they_are_declared_and_each_keeps_its_layout() {
    for (scene, eid) in [("gl-quads", 21), ("vk-quads", 26)] {
        let page = at(Page::with_capture(scene), eid);
        page.wait_for_text(".buffer .header", "corner");
        assert_eq!(page.texts(".chooser .name")[..3], ["Corners", "Indices", "Material"]);
        choose(&page, "Material");
        page.wait_for_text(ROWS, "tint float4 0.8, 0.8, 0.8, 1");

        choose(&page, "Indices");
        page.fill(LAYOUT, "uint16_t pair[2]");
        page.fill(".buffer [aria-label='From byte']", "4");
        page.wait_for_text(ROWS, "0 4 2 3 1 8 2 1");
        choose(&page, "Corners");
        page.click_text(".buffer .segments button", "Hex");
        page.wait_for_text(ROWS, "00 00 80 3f");
        page.show_panel("Event");
        page.select_event(1);
        page.show_panel("Buffers");
        page.fill(".chooser input", "all ind ");
        choose(&page, "Indices");
        page.wait_for_text(ROWS, "0 4 2 3 1 8 2 1");
        assert_eq!(page.texts(".chooser .name"), ["Indices"]);

        assert_eq!(save(&page, "CSV", ".csv"), b"row,offset,pair[0],pair[1]\n0,4,2,3\n1,8,2,1\n");
        assert_eq!(save(&page, "Bytes", "-Indices-eid1.bin"), [0, 0, 1, 0, 2, 0, 3, 0, 2, 0, 1, 0]);
    }
}

#[test]
fn a_calls_own_buffers_are_listed() {
    let page = at(Page::with_capture("vk-steps"), 10);
    page.wait_for_text(".chooser", "copy destination");
    assert_eq!(page.texts(".chooser .role")[..2], ["copy source", "copy destination"]);
    page.wait_for_text(".buffer .heading", "Counter");

    let page = at(Page::with_capture("vk-indirect"), 49);
    page.wait_for_text(".chooser", "indirect count");
    choose(&page, "CPU draws");
    page.wait_for_text(".buffer .header", "vertex_count");
}

#[test]
fn a_pasted_block_follows_its_rules_and_a_fault_keeps_the_table() {
    let page = at(Page::with_capture("gl-layouts"), 1);
    choose(&page, "Counting");
    let block = "layout(std140) uniform B {\n  float a[2]; // Padded\n  mat2 m;\n};";
    page.fill(LAYOUT, block);
    page.wait_for_text(ROWS, "32 m float2x2 8, 12; 9, 13");
    page.choose(".buffer [aria-label=Packing]", "std430");
    page.wait_for_text(ROWS, "8 m float2x2 2, 4; 3, 5");

    page.fill(LAYOUT, &block.replace("mat2", "mat5"));
    page.wait_for_text(".buffer .failure", "Line 3, column 3: `mat5` is not understood");
    page.settle();
    assert!(page.text(ROWS).contains("2, 4; 3, 5"));
    page.click(".buffer .failure a");
    assert_eq!(page.eval("(it => it.value.slice(it.selectionStart, it.selectionEnd))(document.activeElement)"), "mat5");
}

#[test]
fn a_buffer_that_the_gpu_wrote_comes_from_replay() {
    let page = at(Page::with_capture("gl-compute"), 8);
    page.wait_for_text(".buffer .notice", "the GPU may have written the buffer at event 8");

    let page = at(Page::with_replay("gl-compute"), 8);
    page.wait_for_text(ROWS, "15 60 225");
    page.wait_for_text(".buffer .origin", "Read from the replay on llvmpipe");
    let squares: Vec<_> = (0..16_u32).flat_map(|index| (index * index).to_le_bytes()).collect();
    assert_eq!(save(&page, "Bytes", ".bin"), squares);
    page.choose(".buffer [aria-label=When]", "Before");
    page.wait_for_text(ROWS, "15 60 15");
}
