//! The resources panel.

use crate::harness::Page;

fn column(page: &Page, table: &str, number: u32) -> Vec<String> {
    page.settle();
    page.texts(&format!("{table} .rows .cell:nth-child({number})"))
}

fn select(page: &Page, name: &str) {
    page.show_panel("Resources");
    page.fill(".inventory input", name);
    page.settle();
    page.click_text(".inventory .rows .row", name);
    page.wait_for_text(".resource h2", name);
}

#[test]
fn sorts_filters_and_totals() {
    let page = Page::with_capture("gl-quads");
    page.show_panel("Resources");
    assert!(page.texts(".totals tr").contains(&"Buffer 3 76 B".into()));
    page.choose("[aria-label=Kind]", "Buffer");
    page.wait_for_text(".inventory", "3 listed");
    assert_eq!(column(&page, ".inventory", 6), ["48 B", "16 B", "12 B"]);
    page.click_text(".inventory .header button", "Name");
    assert_eq!(column(&page, ".inventory", 2), ["Corners", "Indices", "Material"]);

    // The choices outlive the panel, and the filter takes words in any order.
    page.fill(".inventory input", "buffer  IND ");
    page.click_text(".inventory .rows .row", "Indices");
    page.wait_for_text(".resource h2", "Indices");
    page.click(".resource .open");
    page.wait_for_text(".buffer .rows", "3");
    page.show_panel("Resources");
    assert_eq!(column(&page, ".inventory", 2), ["Indices"]);
    assert_eq!(page.text(".inventory [aria-sort=ascending]"), "Name");
    page.wait_for_text(".resource h2", "Indices");
}

#[test]
fn leads_from_a_target_to_its_writers() {
    for (scene, creation, uses) in [
        ("gl-steps", "glGenTextures", ["11", "22", "29", "36", "43", "54"]),
        ("vk-steps", "vkCreateImage", ["16", "27", "35", "43", "51", "63"]),
    ] {
        let page = Page::with_capture(scene);
        select(&page, "Mips");
        assert_eq!(page.text(".resource .chunk-link"), creation);
        assert_eq!(column(&page, ".uses", 1), uses);
        assert_eq!(column(&page, ".uses", 2), ["read", "write", "write", "write", "write", "read"]);

        page.click_text(".previous button", &format!("Previous write: {}", uses[4]));
        page.wait_for_text(".previous", &format!("Previous write: {}", uses[3]));
        assert_eq!(page.text(".uses .row[aria-selected=true] .cell"), uses[4]);
        page.click(".resource .open");
        page.wait_for_text(".viewer .heading", "Mips");
    }
}

#[test]
fn steps_through_the_uses_while_state_is_on_show() {
    let page = Page::with_capture("gl-steps");
    page.select_event(11);
    select(&page, "Mips");
    page.click_text(".uses button:enabled", "Follow in State");
    page.wait_for(".panel.state");
    page.wait_for_text(".following", "Uses of Mips: 1 of 6");
    ["]", "]", "]", "["].into_iter().for_each(|key| page.press(key));
    page.wait_for_text(".following", "3 of 6");
    page.select_event(30);
    page.wait_for_text(".following", "between 3 and 4 of 6");
    page.click(".following [aria-label=Dismiss]");
    page.wait_until("!document.querySelector('.following')");

    page.choose("[aria-label=Beside]", "Resources");
    page.wait_for_text(".uses .rows", "36");
    page.click(".uses [aria-label='Next use']");
    page.wait_for_text(".uses .row[aria-selected=true] .cell", "36");
    assert_eq!(page.count(".panel.state"), 1);
}

#[test]
fn says_where_in_an_array_a_draw_can_reach_a_texture() {
    let page = Page::with_capture("vk-uses");
    select(&page, "Green");
    assert_eq!(column(&page, ".uses", 4), ["can reach it at index 700"; 2]);
}

#[test]
fn leads_from_a_pipeline_to_its_draws() {
    let page = Page::with_capture("gl-quads");
    select(&page, "Flat");
    assert_eq!(column(&page, ".uses", 1), ["13", "28"]);
}

#[test]
fn names_stay_text() {
    let page = Page::with_capture("gl-diagnostics");
    select(&page, "<script>alert(2)</script>");
    assert_eq!(page.count(".panel script"), 0);
}
