//! The user's own bookmarks, notes and names.

use std::fs;

use serde_json::json;
use tempfile::TempDir;

use crate::{
    harness::{Page, static_site},
    share::{link_of, paste},
    support::{fixture, run},
};

const V1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/notes/v1.json");

/// Presses `n`, types, and closes the editor.
pub fn write_note(page: &Page, name: &str, text: &str) {
    page.wait_for(".note-keys");
    page.press("e");
    page.press("n");
    page.wait_for(".note-editor textarea:focus");
    page.fill(".note-editor input[aria-label=Name]", name);
    page.fill(".note-editor textarea", text);
    page.wait_for(".note-editor h3 .badge");
    page.press("Escape");
    page.wait_until("!document.querySelector('.note-editor')");
}

fn wait_for_cards(page: &Page, count: usize) {
    page.wait_until(&format!("document.querySelectorAll('.note-card:not(.captured)').length == {count}"));
}

fn wait_for_selection(page: &Page, row: &str) {
    page.wait_for_text(".navigator [aria-selected=true]", row);
}

#[test]
pub fn notes_are_kept_by_the_captures_fingerprint_and_deleting_can_be_undone() {
    let page = Page::with_capture("gl-quads");
    page.select_event(21);
    write_note(&page, "Tinted", "Too dark");
    page.press("b");
    page.wait_for_text(".navigator .own-mark", "★ ✎ Tinted");

    // The same frame in another file, which has RenderDoc's bookmarks at 13 and 28.
    page.reload();
    page.open(&fixture("gl-quads-annotated"));
    page.show_panel("Notes");
    page.wait_for_text(".note-card", "★ 21 glDrawElements Frame › Quads › Textured ✎ ✕ Tinted Too dark");
    page.wait_for_text(".note-card.captured", "The red quad");
    for (key, row) in [(".", "28"), (".", "13"), (".", "21"), (",", "13")] {
        page.press(key);
        wait_for_selection(&page, row);
    }

    page.click(".note-card [aria-label=Delete]");
    wait_for_cards(&page, 0);
    assert_eq!(page.count(".own-mark"), 0);
    page.click_text(".note-banner button", "Undo");
    page.click_text(".note-card a", "glDrawElements");
    page.wait_for_text(".panel.event .note-controls", "★ ✎ Tinted: Too dark");

    page.open(&fixture("gles-quads"));
    page.show_panel("Notes");
    page.wait_for_text(".panel.notes .empty", "to bookmark the selected event");
}

#[test]
fn notes_are_imported_before_their_capture_and_exported_and_their_names_show_everywhere() {
    let page = Page::empty();
    page.drop_file(V1, ".app");
    page.wait_for_text(".welcome", "v1.json: 3 notes added. They are on gl-quads.rdc");
    page.open(&fixture("gles-quads"));
    page.drop_file(V1, ".app");
    page.wait_for_text(".note-banner", "3 here already. They are on another capture, gl-quads.rdc");

    page.open(&fixture("gl-quads"));
    page.select_event(21);
    page.show_panel("State");
    page.fill("[aria-label='Filter state']", "chessboard");
    page.wait_for_text(".panel.state .resource-link", "Chessboard");
    page.fill("[aria-label=Search]", "chessboard");
    page.wait_for_text(".navigator .row", "glBindTexture");

    page.show_panel("Notes");
    page.choose("[aria-label=Beside]", "Resources");
    page.click_text(".note-card a", "Checker");
    page.wait_for_text(".panel.resources .row[aria-selected=true]", "Chessboard");
    page.click(".note-card:last-of-type [aria-label=Edit]");
    page.fill(".note-editor input[aria-label=Name]", "Draughts");
    page.press("Enter");
    page.wait_for_text(".panel.resources .row", "Draughts");
    page.wait_for_text(".navigator .tally", "Nothing matches");

    for (format, suffix) in [("JSON", "gl-quads-notes.json"), ("Markdown", "gl-quads-notes.md")] {
        page.click_text(".panel.notes button", "Export");
        page.click_text("[role=menuitem]", format);
        let listed = run(&["notes", &fixture("gl-quads"), page.downloaded(suffix).to_str().unwrap()]).expect(0).stdout;
        assert!(listed.contains("Draughts") && listed.contains("Pure red"), "{listed}");
    }
    let markdown = fs::read_to_string(page.downloaded(".md")).unwrap();
    assert!(markdown.contains("### ★ Event 21: `glDrawElements`") && markdown.contains(r"> See \<Material\>"));

    page.choose_file(".panel.notes input[type=file]", V1.as_ref());
    page.wait_for_text(".note-banner", "0 notes added, 1 merged with yours, 2 here already");
    page.wait_for_text(".note-card", "Draughts Also named: Chessboard");
    let folder = TempDir::new().unwrap();
    let newer = folder.path().join("newer.json");
    fs::write(&newer, "{\"rdscope_notes\": 2}").unwrap();
    page.drop_file(newer.to_str().unwrap(), ".app");
    page.wait_for_text(".failure", "newer.json: a newer rdscope");
    wait_for_cards(&page, 3);
}

#[test]
fn a_note_on_a_draw_that_only_replay_knows_is_kept_without_replay() {
    let page = Page::with_replay("vk-indirect");
    page.wait_for(".replay-status .good");
    page.select_event(86);
    write_note(&page, "", "The third draw");
    page.select_event(93);
    write_note(&page, "", "The present");
    page.show_panel("Notes");
    page.click_text(".panel.notes button", "Export");
    page.click_text("[role=menuitem]", "JSON");

    let plain = Page::with_capture("vk-indirect");
    plain.show_panel("Notes");
    plain.choose_file(".panel.notes input[type=file]", &page.downloaded(".json"));
    wait_for_cards(&plain, 2);
    let cards = plain.texts(".note-card");
    assert!(cards[0].starts_with("☆ 83 vkCmdDrawIndirectCount") && cards[0].contains("only replay knows"), "{cards:?}");
    assert!(cards[1].starts_with("☆ ≥90 vkQueuePresentKHR"), "{cards:?}");
}

#[test]
fn a_note_on_a_pixel_leads_back_to_it_and_goes_with_a_link() {
    let page = Page::with_replay("gl-steps");
    page.select_event(29);
    write_note(&page, "", "On the event");
    page.show_panel("Textures");
    page.wait_for(".panel.textures .layer:not([hidden])");
    page.click_at(".panel.textures .layer:not([hidden])", 10.5 / 64.0, 12.5 / 64.0);
    page.wait_for(".panel.textures [title='Bookmark this pixel']");
    write_note(&page, "", "Should be red");
    page.select_event(36);
    page.click(".share-button");
    page.wait_until("document.querySelector('.panel.share [aria-label=Note]')?.value == 'Should be red'");

    page.select_event(11);
    page.show_panel("Textures");
    page.click("[aria-label='Clear the pin']");
    page.show_panel("Notes");
    page.click_text(".note-card a", "Pixel 10, 12 (mip 1) of Mips");
    wait_for_selection(&page, "29");
    page.wait_for_text(".panel.textures .note-controls", "Should be red");
    page.click(".share-button");
    let expected = json!("Should be red\n\nOn the event");
    page.wait_until(&format!("document.querySelector('.panel.share [aria-label=Note]')?.value == {expected}"));
}

#[test]
fn two_tabs_keep_each_others_notes_and_a_faulty_storage_loses_none() {
    let page = Page::at(&static_site());
    let other = "window.other?.document";
    page.run_script("addEventListener('click', () => window.other = open(location.href), { once: true })");
    page.click_text("button", "Open the sample");
    page.wait_until(&format!("!![...{other}.querySelectorAll('.target button')].pop()"));
    page.run_script(&format!("[...{other}.querySelectorAll('.target button')].pop().click()"));
    page.wait_until(&format!("!!{other}.querySelector('.note-keys')"));
    page.select_event(20);
    write_note(&page, "First tab", "");
    page.run_script(&format!("{other}.querySelector('[data-key=b]').click()"));
    page.show_panel("Notes");
    wait_for_cards(&page, 2);

    // A newer release has written the first note. It is not replaced, though that leaves the new one unsaved.
    let key = page.eval("Object.keys(localStorage).find(key => localStorage[key].includes('First tab'))");
    page.run_script(&format!("other.localStorage[{key}] = '{{\"rdscope_notes\": 7}}'"));
    page.wait_for_text(".note-banner", "1 of the stored notes cannot be read, and will be left alone: a newer rdscope");
    write_note(&page, "Again", "");
    page.wait_for_text(".note-banner", "not saved");
    assert_eq!(page.eval(&format!("localStorage[{key}]")), "{\"rdscope_notes\": 7}");
    page.click_text(".note-banner button", "Move to a file");
    assert_eq!(fs::read_to_string(page.downloaded(".txt")).unwrap(), "{\"rdscope_notes\": 7}");
    page.wait_until(&format!("localStorage[{key}].includes('Again') && !document.querySelector('.note-banner')"));

    page.run_script(
        "for (let size = 1 << 23, count = 0; size; ) {
            try { localStorage['filler' + count++] = 'x'.repeat(size) } catch { size >>= 1 }
        }",
    );
    let long = "long ".repeat(50);
    write_note(&page, "Again", &long);
    page.wait_for_text(".note-banner", "the browser's storage for this address is full");
    page.wait_for_text(".note-card", long.trim());
    page.run_script(
        "Object.keys(localStorage).filter(key => key.startsWith('filler')).forEach(key => delete localStorage[key])",
    );
    page.click_text(".note-banner button", "Try again");
    page.wait_until(&format!("localStorage[{key}].includes('long long') && !document.querySelector('.note-banner')"));
}

#[test]
fn pasted_notes_and_a_links_note_are_kept_in_the_tab_where_storage_is_refused() {
    let link = |flags: &[&str]| link_of("gl-quads", "https://example.org/", flags);
    let page = Page::empty();
    page.run_script(
        "Object.defineProperty(window, 'localStorage', { get() { throw new DOMException('Denied', 'SecurityError') } })",
    );
    page.open(&fixture("gl-quads"));
    paste(&page, &format!("Mine:\n\n```json\n{}```\n", fs::read_to_string(V1).unwrap()));
    page.wait_for_text(".note-banner", "The pasted text: 3 notes added. They are not saved");
    page.wait_for_text(".note-banner[role=alert]", "the browser refuses to store anything");

    // The note goes on the link's event, wherever the reader has moved since.
    paste(&page, &link(&["--event", "21", "--note", "Blending is off"]));
    page.wait_for_text(".link-note", "Blending is off");
    page.select_event(13);
    wait_for_selection(&page, "13 glDrawArrays");
    page.click_text(".link-note a", "Keep the note");
    page.wait_until("!document.querySelector('.link-note')");
    page.show_panel("Notes");
    page.wait_for_text(".note-card", "Blending is off");
    wait_for_cards(&page, 3);
    let cards = page.texts(".note-card");
    assert!(cards.iter().any(|card| card.contains("Too dark") && card.contains("Blending is off")), "{cards:?}");

    // A link with no view has a note of its own to show.
    paste(&page, &link(&["--note", "A second thought"]));
    page.wait_for_text(".link-note", "A second thought");
}
