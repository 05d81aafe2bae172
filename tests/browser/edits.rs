//! Edits in the page: made where their subject is shown, kept, taken back and compared with the original.

use std::fs;

use serde_json::json;

use crate::{
    harness::Page,
    replay::{BACKGROUND, PICTURE, RED, wait_for_picture},
    support::fixture,
};

const GREEN: [u8; 4] = [0, 204, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const BESIDE: &str = ".panel.textures .stage canvas";
const COMPARED: &str = ".panel.edits .stage canvas";
const EDITOR: &str = "document.querySelector('.code-editor')?.shadowRoot";

fn drawing(scene: &str) -> Page {
    let page = Page::drawing();
    page.open(&fixture(scene));
    page.wait_for_text(".replay-status", "cpu, in this tab");
    page
}

fn wait_for_pixel(page: &Page, canvas: &str, [x, y]: [u32; 2], colour: [u8; 4]) {
    let pixel =
        format!("document.querySelector({canvas:?})?.getContext('2d').getImageData({x}, {y}, 1, 1).data.join()");
    page.wait_until(&format!("{pixel} == {}.join()", json!(colour)));
}

fn choose_from(page: &Page, menu: &str, item: &str) {
    page.click_text("button.opens-menu:enabled", menu);
    page.click_text("[role=menuitem]", item);
}

fn wait_until_proven(page: &Page) {
    page.settle();
    page.wait_until("!Object.keys(localStorage).some(key => key.endsWith('.held'))");
}

fn reopen(page: &Page, scene: &str) {
    page.reload();
    page.open(&fixture(scene));
}

/// Opens the editor of an event's fragment shader, and gives its text.
fn open_editor(page: &Page, eid: u32) -> String {
    page.select_event(eid);
    page.show_panel("Shaders");
    page.click_text(".panel.shaders button", "Edit");
    page.wait_until(&format!("!!{EDITOR}?.querySelector('.cm-content')"));
    page.eval("document.querySelector('.code-editor > pre').textContent").as_str().unwrap().into()
}

/// Pastes over all of the editor's text.
fn paste(page: &Page, text: &str) {
    page.click(".code-editor");
    page.press("Control+a");
    let event = "Object.assign(new Event('paste', { bubbles: true, composed: true }), { clipboardData })";
    let data =
        format!("const clipboardData = new DataTransfer(); clipboardData.setData('text/plain', {})", json!(text));
    page.run_script(&format!("{{ {data}; {EDITOR}.querySelector('.cm-content').dispatchEvent({event}) }}"));
}

fn in_blue(source: &str) -> String {
    assert!(source.contains("texture(picture, uv) * tint"), "{source}");
    source.replace("texture(picture, uv) * tint", "vec4(0, 0, 1, 1)")
}

#[test]
fn a_skipped_draw_is_marked_kept_compared_and_carried_by_a_file_and_a_finding() {
    let page = drawing("gl-quads");
    page.select_event(13);
    wait_for_pixel(&page, PICTURE, [10, 10], RED);
    choose_from(&page, "Edit", "Skip event 13");
    wait_for_pixel(&page, PICTURE, [10, 10], BACKGROUND);
    page.wait_for_text(".navigator [data-kind=draw]:has(.skipped)", "13");
    assert_eq!(page.count(".navigator [data-kind=draw] .edit-mark"), 1);
    for colour in [RED, BACKGROUND] {
        page.press("a");
        wait_for_pixel(&page, PICTURE, [10, 10], colour);
    }

    wait_until_proven(&page);
    reopen(&page, "gl-quads");
    page.wait_for_text(".edit-bar", "Skip event 13");
    page.show_panel("Edits");
    for (mode, colour) in [("Original", RED), ("Edited", BACKGROUND)] {
        page.click_text(".panel.edits [role=tab]", mode);
        assert_eq!([page.pixel(COMPARED, 10, 10), page.pixel(COMPARED, 34, 10)], [colour, GREEN]);
    }
    page.click_text(".panel.edits button", "Change");
    page.fill(".edit-form [aria-label=Events]", "21");
    wait_for_pixel(&page, COMPARED, [34, 10], BACKGROUND);
    assert_eq!(page.pixel(COMPARED, 10, 10), RED);

    page.click_text(".panel.edits button", "Save edits");
    page.show_panel("Notes");
    page.click_text(".panel.notes button", "Save finding");
    for file in [page.downloaded("edits.json"), page.downloaded("finding.html")] {
        page.show_panel("Edits");
        page.click_text(".panel.edits button", "Remove all");
        page.wait_for(".edit-bar[hidden]");
        page.drop_file(file.to_str().unwrap(), ".app");
        page.wait_for_text(".edit-bar:not([hidden])", "Skip event 21");
    }
}

#[test]
fn constants_state_and_textures_are_edited_where_they_are_shown() {
    let page = drawing("vk-quads");
    page.select_event(26);
    page.show_panel("State");
    wait_for_pixel(&page, BESIDE, [34, 10], GREEN);
    page.click("[aria-label='Set tint']");
    page.fill(".edit-form [aria-label='Row 1, column 2']", "0.2");
    wait_for_pixel(&page, BESIDE, [34, 10], [0, 51, 0, 255]);
    page.press("Escape");
    assert_eq!(page.text(".constant .edited"), "edited 0.8 0.2 0.8 1");

    page.click_text(".panel.state button", "Override");
    page.fill(".overrides [aria-label='Write mask']", "g");
    wait_for_pixel(&page, BESIDE, [34, 10], [BACKGROUND[0], 51, BACKGROUND[2], 255]);
    page.fill(".overrides [aria-label=Scissor]", "0 0 8 8");
    wait_for_pixel(&page, BESIDE, [34, 10], BACKGROUND);
    page.choose(".overrides [aria-label=Blend]", "Additive");
    page.fill(".overrides [aria-label=Scissor]", "");
    wait_for_pixel(&page, BESIDE, [34, 10], [BACKGROUND[0], BACKGROUND[1] + 51, BACKGROUND[2], 255]);
    page.click_text(".overrides button", "Reset");

    page.show_panel("Textures");
    page.click_text(".panel.textures .card", "Checker");
    choose_from(&page, "Replace", "With white");
    page.show_panel("Event");
    wait_for_pixel(&page, PICTURE, [34, 10], [204, 51, 204, 255]);

    // A file that is no image is rejected, and the others stay.
    page.show_panel("Edits");
    page.click(".entries li:last-child .head button");
    page.choose_file(".entries .substitute input", fixture("gl-quads").as_ref());
    page.wait_for_text(".edit-bar", "1 rejected");
    page.wait_for_text(".entries .outcome", "Its last good version is in use");
    page.click(".entries li:first-child [type=checkbox]");
    page.show_panel("Event");
    wait_for_pixel(&page, PICTURE, [34, 10], [204, 204, 204, 255]);
}

#[test]
pub fn a_shader_is_edited_with_errors_on_their_lines_and_the_last_good_frame_kept() {
    let page = drawing("gl-quads");
    page.run_script("window.refused = []; onsecuritypolicyviolation = event => refused.push(event.violatedDirective)");
    let source = open_editor(&page, 21);
    paste(&page, &in_blue(&source));
    wait_for_pixel(&page, BESIDE, [34, 10], BLUE);

    // These are the page's keys for the theme and for turning edits off.
    paste(&page, &in_blue(&source).replace("vec4(0, 0, 1, 1)", "missing"));
    page.press("ArrowUp");
    page.press("t");
    page.press("a");
    page.wait_for_text(".code-editor > pre", "ta");
    assert_eq!(page.eval("document.documentElement.dataset.theme"), "");
    paste(&page, &in_blue(&source).replace("vec4(0, 0, 1, 1)", "missing"));
    page.press("Control+Enter");
    page.wait_until(&format!(
        "{EDITOR}.querySelector('.cm-lintRange-error')?.parentNode.innerText.includes('missing')"
    ));
    page.wait_for_text(".editor-foot", "Its last good version is in use");
    assert_eq!(page.pixel(BESIDE, 34, 10), BLUE);
    assert_eq!(page.eval("refused"), json!([]));

    page.press("Tab");
    assert_eq!(page.eval("document.activeElement.matches('.code-editor')"), false);
    page.click_text(".panel.shaders button", "Revert");
    wait_for_pixel(&page, BESIDE, [34, 10], GREEN);
    assert_eq!(page.eval("document.querySelector('.code-editor > pre').textContent"), source);
}

#[test]
fn an_edit_that_hangs_is_undone_and_does_not_come_back_by_itself() {
    let page = drawing("gl-quads");
    page.select_event(13);
    page.press("Delete");
    wait_for_pixel(&page, PICTURE, [10, 10], BACKGROUND);
    let source = open_editor(&page, 21);
    let endless = "result = tint; while (result.r > 0.0) result.g += uv.x; result += texture(picture, uv)";
    let endless = source.replace("result = texture(picture, uv) * tint", endless);
    paste(&page, &endless);
    page.wait_for_text(".editor-foot", "It changes event 21");
    page.click_text(".edit-bar button", "Undo");
    // The worker that takes the place of the hung one has the other edit.
    assert_eq!([page.pixel(BESIDE, 10, 10), page.pixel(BESIDE, 34, 10)], [BACKGROUND, GREEN]);

    paste(&page, &endless);
    page.wait_for_text(".editor-foot", "It changes event 21");
    reopen(&page, "gl-quads");
    page.wait_for_text(".edit-bar", "2 edits, all off");
    wait_for_pixel(&page, BESIDE, [10, 10], RED);
}

#[test]
fn on_a_gpu_a_shader_is_saved_from_another_editor_timed_and_kept_on_another_device() {
    for (scene, eid) in [("gl-quads", 21), ("vk-quads", 26)] {
        let page = Page::with_replay(scene);
        let source = open_editor(&page, eid);
        page.click_text(".panel.shaders button", "Edit in my editor");
        fs::write(page.text(".watched .path"), in_blue(&source)).unwrap();
        wait_for_pixel(&page, BESIDE, [34, 10], BLUE);
        page.wait_for_text(".code-editor > pre", "vec4(0, 0, 1, 1)");

        page.click_text(".verdict button", "Time the edits");
        page.wait_until(r"/\d (ns|µs|ms)/.test(document.querySelector('.verdict').innerText)");
        page.show_panel("Edits");
        page.wait_for(".times tbody tr:first-child .edit-mark");
        page.press("a");
        page.wait_for_text(".verdict", "Earlier edits");
        page.press("a");

        page.show_panel("Overview");
        page.choose(".panel.overview [aria-label=Device]", "cpu");
        page.show_panel("Event");
        page.wait_for_text(".target .maker", "cpu");
        wait_for_picture(&page, eid);
        assert_eq!(page.pixel(PICTURE, 34, 10), BLUE);
    }
}
