//! Finding one's way in a frame: the tree, search, a call's fields, the keyboard and the tab's history.

use crate::{harness::Page, support::fixture, tree::edited};

const SELECTED: &str = ".navigator [aria-selected=true]";

fn names(page: &Page) -> Vec<String> {
    page.settle();
    page.texts(".navigator .rows .name")
}

#[test]
fn the_tree_opens_expanded_and_works_by_keyboard() {
    let page = Page::with_capture("gl-quads");
    page.settle();
    let draws = page.texts(".navigator [data-kind=draw] .name");
    assert_eq!(draws, ["glDrawArrays", "glDrawElements", "glDrawArraysInstanced"]);

    page.select_event(13);
    page.wait_for_text(".heading h2", "Frame › Quads › Plain › glDrawArrays");
    page.press("j");
    page.wait_for_text(SELECTED, "21 glDrawElements");
    page.press("ArrowLeft");
    page.wait_for_text(SELECTED, "Textured");
    page.press("ArrowLeft");
    page.wait_for(&format!("{SELECTED}[aria-expanded=false]"));
    assert!(!names(&page).contains(&"glDrawElements".into()));
    page.press("ArrowDown");
    page.wait_for_text(".heading strong", "Instanced");
    page.press("k");
    page.wait_for_text(SELECTED, "21 glDrawElements");

    page.press("?");
    page.wait_for_text("dialog", "Go to an event by its ID");
}

#[test]
fn search_and_filters_keep_the_markers_around_what_they_find() {
    let page = Page::with_capture("gl-quads");
    page.fill("[aria-label=Search]", "strip");
    assert_eq!(names(&page), ["Frame", "Quads", "Instanced", "glDrawArraysInstanced"]);
    page.fill("[aria-label=Search]", "useprogram textured");
    assert_eq!(names(&page), ["Frame", "Quads", "Textured", "glUseProgram"]);
    page.fill("[aria-label=Search]", "no such thing");
    page.wait_for_text(".navigator", "Nothing matches");
    page.fill("[aria-label=Search]", "");
    page.choose("[aria-label=Show]", "Clears");
    assert_eq!(names(&page), ["Frame", "glClear"]);
}

#[test]
fn a_field_marks_its_bytes_and_a_resource_is_a_link_with_a_way_back() {
    let page = Page::with_capture("vk-quads");
    page.select_event(33);
    page.wait_for_text(".heading", "CPU time");
    page.wait_for_text("[aria-label=Fields] .row", "vertexCount 4 uint32_t");
    page.click_text("[aria-label=Fields] .cell", "instanceCount");
    page.wait_for_text(".hex mark", "03 00 00 00");

    page.fill("[aria-label=Search]", "vkCmdBindPipeline textured");
    page.settle();
    page.click_text(".navigator .name", "vkCmdBindPipeline");
    page.wait_for_text("[aria-label=Fields] .row", "VK_PIPELINE_BIND_POINT_GRAPHICS");
    page.click_text("[aria-label=Fields] a", "Textured");
    page.wait_for(".panel.resources");
    page.eval("history.back()");
    page.wait_for_text(".heading strong", "vkCmdBindPipeline");
    page.eval("history.back()");
    page.wait_for_text(".heading h2", "EID 33");
    page.eval("history.forward()");
    page.wait_for_text(".heading strong", "vkCmdBindPipeline");
}

#[test]
fn hostile_names_stay_text_and_a_call_shows_its_message_and_callstack() {
    let page = Page::with_capture("gl-diagnostics");
    assert!(names(&page).contains(&"<img src=x onerror=alert(1)>".into()));
    assert_eq!(page.count(".navigator img"), 0);
    page.wait_for_text(".overview tr", "GL_INVALID_VALUE in glLineWidth");
    page.click_text(".overview td a", "32");
    page.wait_for_text(".heading .notice", "GL_INVALID_VALUE in glLineWidth");
    page.click(".heading summary");
    page.wait_for_text(".heading pre", "+0x");
}

#[test]
fn panes_and_the_theme_are_remembered() {
    let page = Page::with_capture("gl-quads");
    let look =
        || page.eval("[document.querySelector('.navigator').offsetWidth, getComputedStyle(document.body).color]");
    let before = look();
    page.eval("document.querySelector('.workspace > .split > .bar').focus()");
    page.press("ArrowRight");
    page.press("t");
    let changed = look();
    assert!(changed[0].as_u64() > before[0].as_u64() && changed[1] != before[1], "{before} {changed}");
    page.reload();
    page.wait_for(".welcome");
    page.open(&fixture("gl-quads"));
    assert_eq!(look(), changed);
}

#[test]
fn a_frame_too_tall_for_an_element_scrolls_to_its_every_row() {
    let long = edited("gl-quads", |capture, stream| {
        let draw = capture.chunks().find(|chunk| chunk.name() == "glDrawArrays").unwrap();
        let [start, end] = [draw.index, draw.index + 1].map(|index| capture.chunk(index).header.offset as usize);
        let copies = stream[start..end].repeat(500_000);
        stream.splice(start..start, copies);
    });
    let page = Page::empty();
    page.open(long.path().to_str().unwrap());
    let in_sight = |eid: u32| {
        let rows = "[...document.querySelectorAll('.navigator .rows .number')]";
        let is_hit = "(at => document.elementFromPoint(at.x + 4, at.y + 10) == it)(it.getBoundingClientRect())";
        page.wait_until(&format!("{rows}.some(it => it.textContent == {eid} && {is_hit})"));
    };
    in_sight(500_033);
    page.eval("document.querySelector('.navigator .list').scrollTop = 0");
    in_sight(13);
    page.eval("document.querySelector('.navigator .list').scrollTop = 1e9");
    in_sight(500_033);
    page.select_event(250_000);
    in_sight(250_000);
    page.eval("Array.from({ length: 1000 }, () => document.activeElement.dispatchEvent(new KeyboardEvent('keydown', { key: 'ArrowDown' }))).length");
    page.wait_for_text(".heading h2", "EID 251000");
    in_sight(251_000);
    assert!(page.count(".navigator .row") < 100);
}

#[test]
fn an_action_lists_the_calls_that_set_it_up() {
    let page = Page::with_capture("gl-quads");
    page.select_event(21);
    page.wait_for_text(".calls [aria-selected=true]", "21 glDrawElements");
    page.click_text(".calls .cell", "glUseProgram");
    page.wait_for_text("[aria-label=Fields] a", "Textured");
    page.wait_for_text(".navigator [data-gap]", "glDrawElements");
}
