//! Making a link, and opening one.

use serde_json::json;

use crate::{
    harness::{Page, static_site},
    support::{fixture, run},
};

const LINK: &str = "textarea[aria-label=Link]";

pub fn link_of(name: &str, base: &str, flags: &[&str]) -> String {
    run(&[&["share", &fixture(name), "--base", base], flags].concat()).expect(0).stdout.trim().to_owned()
}

pub fn paste(page: &Page, text: &str) {
    let data = format!("(data => (data.setData('text/plain', {}), data))(new DataTransfer())", json!(text));
    // Firefox ignores data that is given to the constructor.
    let event =
        format!("Object.defineProperty(new Event('paste', {{ bubbles: true }}), 'clipboardData', {{ value: {data} }})");
    page.eval(&format!("document.body.dispatchEvent({event})"));
}

fn shown_link(page: &Page) -> String {
    page.settle();
    page.wait_until(&format!("document.querySelector('{LINK}')?.value")).as_str().unwrap().to_owned()
}

#[test]
fn a_link_opens_from_a_static_host_and_says_what_it_left_out() {
    let page = Page::at(&link_of("gl-markers", &static_site(), &[]));
    let facts = page.text(".facts");
    assert!(["GPU llvmpipe", "Draws 300", "Marker regions 312"].iter().all(|fact| facts.contains(fact)), "{facts}");
    page.wait_for_text(".omissions", "Left out: the thumbnail; 301 actions; ");
    page.wait_for_text(".omissions", "marker regions.");
    page.wait_for_text("[aria-label='Marker tree'] .row", "Layer 0");
}

#[test]
fn the_shared_capture_opens_at_the_shared_event_and_another_is_told_apart() {
    let page = Page::at(&link_of("gl-quads", &static_site(), &["--event", "21", "--view", "state"]));
    page.wait_for(".received");
    page.open(&fixture("gles-quads"));
    page.wait_for_text(".mismatch", "a different capture");
    page.open(&fixture("gl-quads-zstd"));
    page.wait_for(".panel[aria-label=State]");
    assert_eq!(page.count(".mismatch"), 0);
    page.click(".share-button");
    page.wait_for_text(".shared-summary .facts", "Selected event 21 glDrawElements View state");
}

#[test]
fn a_pasted_link_opens_whatever_its_base_and_its_text_stays_text() {
    let (page, link) = (Page::empty(), link_of("gl-diagnostics", "https://example.org/", &["--long"]));
    paste(&page, &format!("Look at this: {link}."));
    page.wait_for_text("[aria-label='Marker tree'] .row", "<img src=x onerror=alert(1)>");
    page.wait_until("document.querySelector('.thumbnail').naturalWidth == 64");
    assert_eq!(page.count(".received img"), 1);

    paste(&page, &link[..200]);
    page.wait_for_text(".failure", "cut short");
    paste(&page, &link.replace("share=1.", "share=9."));
    page.wait_for_text(".failure", "newer rdscope");
}

#[test]
fn the_sender_sees_what_the_link_holds_and_the_token_stays_out() {
    let page = Page::with_replay("vk-quads");
    page.click(".share-button");
    page.wait_for_text(".notice", "only where rdscope is installed");
    let token = page.sidecar.as_ref().unwrap().url.split("token=").nth(1).unwrap();
    assert!(!shown_link(&page).contains(token));

    page.fill("[aria-label=Base]", "https://example.org/rdscope/");
    page.wait_until(&format!("document.querySelector('{LINK}')?.value.startsWith('https://example.org/')"));
    let expected = link_of("vk-quads", "https://example.org/rdscope/", &["--event", "41", "--view", "overview"]);
    let summary = |link: &str| run(&["share", link, "--json"]).expect(0).json()["summary"].take();
    assert_eq!(summary(&shown_link(&page)), summary(&expected));

    page.wait_for_text("[aria-label='Marker tree'] .row", "Textured");
    page.click_text("label", "Names");
    page.wait_for_text(".omissions", "the names of the program and its markers");
    assert!(!page.text(".shared-summary").contains("Textured"));
}

#[test]
fn a_saved_report_opens_with_what_was_measured() {
    let page = Page::with_replay("gl-quads");
    page.click(".measure button.primary");
    page.show_panel("Profiler");
    page.wait_for(".ranking li");
    page.wait_for(".measure button.primary:enabled");
    page.click(".share-button");
    page.wait_for(".passes tr");
    page.click_text("button", "Save report");
    let report = page.downloaded(".rdscope.json");

    let reader = Page::empty();
    reader.drop_file(report.to_str().unwrap(), ".app");
    reader.wait_for(".received .passes tr");
    reader.wait_for_text(".received [aria-label='Marker tree'] .row", "384");
}

#[test]
fn the_sidecar_opens_a_link_of_any_base() {
    let page = Page::served(&[&link_of("vk-quads", "https://example.org/", &[])]);
    page.wait_for_text(".received .facts", "API Vulkan");
    assert!(page.eval("location.hash").as_str().unwrap().starts_with("#share="));
}

#[test]
fn a_link_or_a_report_opens_from_inside_other_text() {
    let folder = tempfile::TempDir::new().unwrap();
    let path = folder.path().join("bug.md").display().to_string();
    let link = link_of("vk-quads", "https://example.org/", &["--report", &path]);
    let fenced = format!("It flickers:\n\n```json\n{}```\n", std::fs::read_to_string(&path).unwrap());
    std::fs::write(&path, &fenced).unwrap();

    let page = Page::served(&[&path]);
    let shows_summary = || {
        page.wait_for_text(".received .facts", "API Vulkan");
        page.click_text(".top button", "Close");
        page.wait_for(".welcome");
    };
    shows_summary();
    page.drop_file(&path, ".app");
    shows_summary();
    for text in [fenced, format!("> bug #12: {}\n> {}", &link[..60], link[60..].replace('_', "\\_"))] {
        paste(&page, &text);
        shows_summary();
    }
}

#[test]
pub fn a_link_restores_the_view_and_keeps_its_note_and_measurements_at_hand() {
    const NOTE: &str = "<b>Band 7</b> is too wide";
    let sender = Page::with_replay("vk-indirect");
    sender.click(".measure button.primary");
    sender.show_panel("Profiler");
    sender.wait_for(".ranking li");
    sender.wait_for(".measure button.primary:enabled");
    sender.select_event(89);
    sender.show_panel("Resources");
    sender.fill(".panel.resources input[type=search]", "private");
    sender.show_panel("State");
    sender.choose("[aria-label=Beside]", "Event");
    sender.fill("[aria-label='Filter state']", "viewport");
    sender.click(".share-button");
    sender.fill("[aria-label=Base]", &static_site());
    sender.fill("[aria-label=Note]", NOTE);
    sender.wait_for_text(".shared-summary .note", NOTE);
    let link = shown_link(&sender);
    assert!(!sender.text(".shared-summary").contains("private"));

    // The reader has no replay, so the same call has another ID.
    let reader = Page::at(&link);
    reader.wait_for_text(".received .note", NOTE);
    reader.open(&fixture("vk-indirect"));
    let shows_the_view = || {
        reader.wait_for_text(".navigator [aria-selected=true]", "≥86 vkCmdEndRenderPass");
        reader.wait_until("document.querySelector('[aria-label=\"Filter state\"]')?.value == 'viewport'");
        reader.wait_for(".panel.event");
        reader.wait_for_text(".link-note", NOTE);
    };
    shows_the_view();
    reader.reload();
    reader.open(&fixture("vk-indirect"));
    shows_the_view();
    reader.click_text(".link-note a", "Its measurements");
    reader.wait_for(".panel.share .passes tr");
    reader.show_panel("Profiler");
    reader.wait_for(".panel.profiler .passes tr");

    paste(&reader, &link_of("vk-indirect", "https://example.org/", &["--replay", "--event", "85"]));
    reader.wait_for_text(".message", "only replay knows of the draw");
    reader.wait_for_text(".navigator [aria-selected=true]", "83 vkCmdDrawIndirectCount");
}
