//! The workspace: two panels at once, the address and the history, and captures that stay open.

use std::{fs, path::Path};

use tempfile::TempDir;

use crate::{
    harness::{Page, static_site},
    support::{fixture, run},
};

fn wait_for_panels(page: &Page, titles: &[&str]) {
    page.wait_until(&format!(
        "[...document.querySelectorAll('.panel')].map(it => it.ariaLabel).join() == {:?}",
        titles.join(",")
    ));
}

fn wait_for_selection(page: &Page, row: &str) {
    page.wait_for_text(".navigator [aria-selected=true]", row);
}

#[test]
pub fn any_two_panels_stand_side_by_side_in_a_narrow_window_and_are_remembered() {
    let page = Page::with_replay("gl-quads");
    page.resize(960, 700);
    page.select_event(21);
    page.show_panel("State");
    wait_for_panels(&page, &["State", "Textures"]);
    page.wait_for(".panel.textures .stage canvas");
    let width =
        |selector: &str| page.eval(&format!("document.querySelector({selector:?}).offsetWidth")).as_u64().unwrap();
    assert!(width("[aria-label=Search]") >= 100 && width(".panel.state") >= 300 && width(".panel.textures") >= 300);

    page.choose("[aria-label=Beside]", "Resources");
    wait_for_panels(&page, &["State", "Resources"]);
    page.show_panel("Resources");
    wait_for_panels(&page, &["Resources", "State"]);

    // Nothing of any panel may reach past the window.
    for title in page.texts(".tabs button") {
        page.show_panel(&title);
        assert_eq!(page.eval("document.documentElement.scrollWidth"), 960, "{title}");
    }

    page.open(&fixture("vk-quads"));
    wait_for_panels(&page, &["Overview", "Resources"]);
    page.choose("[aria-label=Beside]", "Nothing");
    page.show_panel("State");
    wait_for_panels(&page, &["State"]);
}

#[test]
fn after_a_reload_the_page_asks_for_the_same_file_and_goes_on() {
    let page = Page::with_capture("gl-quads");
    page.select_event(21);
    page.show_panel("State");
    page.fill("[aria-label='Filter state']", "blend & #1");
    let address = page.address();
    assert!(address.contains("event=21") && address.contains("panel=state") && !address.contains("quads"), "{address}");

    page.reload();
    page.wait_for_text(".awaited", "Open gl-quads.rdc again, to go on at event 21.");
    page.open(&fixture("gl-quads-zstd"));
    wait_for_selection(&page, "21 glDrawElements");
    page.wait_until("document.querySelector('[aria-label=\"Filter state\"]')?.value == 'blend & #1'");

    page.reload();
    page.open(&fixture("vk-quads"));
    page.wait_for_text(".message", "not the capture that the address named");
    wait_for_panels(&page, &["Overview"]);
}

#[test]
pub fn back_and_forward_return_to_views_and_to_other_captures() {
    let page = Page::with_capture("gl-quads");
    page.select_event(13);
    page.show_panel("State");
    page.fill("[aria-label='Filter state']", "viewport");
    page.show_panel("Shaders");
    page.open(&fixture("vk-quads"));
    page.wait_for_text(".way-back", "Back to gl-quads.rdc");

    page.eval("history.back()");
    page.wait_for_text(".file-name", "gl-quads.rdc");
    wait_for_panels(&page, &["Shaders"]);
    page.eval("history.back()");
    page.wait_until("document.querySelector('[aria-label=\"Filter state\"]')?.value == 'viewport'");
    wait_for_selection(&page, "13 glDrawArrays");
    page.eval("history.go(2)");
    page.wait_for_text(".file-name", "vk-quads.rdc");

    page.click(".way-back");
    page.wait_for_text(".way-back", "Back to vk-quads.rdc");
    page.click(".top .home");
    page.click_text(".welcome .way-back", "Back to gl-quads.rdc");
    wait_for_selection(&page, "13 glDrawArrays");

    // The list leaves Alt with an arrow to the browser.
    page.eval("document.querySelector('.navigator .list').focus()");
    let chord = "new KeyboardEvent('keydown', { key: 'ArrowLeft', altKey: true, bubbles: true, cancelable: true })";
    assert_eq!(page.eval(&format!("document.activeElement.dispatchEvent({chord})")), true);
    page.settle();
    wait_for_selection(&page, "13 glDrawArrays");
}

#[test]
fn the_sidecar_opens_at_an_event_of_the_settled_frame_and_a_reload_returns_there() {
    // Without replay, the frame ends at event 90.
    let page = Page::served(&[&fixture("vk-indirect"), "--event", "91", "--view", "state"]);
    wait_for_selection(&page, "91 Done");
    wait_for_panels(&page, &["State", "Textures"]);

    page.select_event(85);
    page.wait_until("location.hash.includes('call=')");
    page.reload();
    wait_for_selection(&page, "85 vkCmdDrawIndirectCount[1]");
    assert_eq!(page.count(".message"), 0);
}

#[test]
fn an_address_that_cannot_be_followed_says_why_and_keeps_the_rest() {
    let page = Page::at(&format!("{}#view=1&event=999&panel=state&state.filter=[1]", static_site()));
    page.open(&fixture("gl-quads"));
    wait_for_panels(&page, &["State"]);
    page.wait_for_text(".message", "state.filter");
    for (fragment, cause) in [("view=1&event=999", "no event 999"), ("view=7", "newer"), ("view=1&event=x", "damaged")]
    {
        page.eval(&format!("location.hash = {fragment:?}"));
        page.wait_for_text(".message", cause);
        page.wait_for(".workspace");
    }

    page.eval("location.hash = 'view=1&panel=state&state.filter=[2]'");
    page.wait_for_text(".message", "state.filter");
    page.wait_until("location.hash.includes('capture=') && !location.hash.includes('state.filter')");
}

#[test]
fn an_address_of_another_capture_closes_nothing_and_the_latest_address_wins() {
    let page = Page::with_capture("gl-quads");
    page.open(&fixture("vk-quads"));
    page.eval("location.hash = 'view=1&event=5&capture=0123456789abcdef'");
    page.wait_for_text(".awaited", "to go on at event 5");
    page.click_text(".welcome .way-back", "Back to vk-quads.rdc");
    page.click_text(".top .way-back", "Back to gl-quads.rdc");
    page.wait_for_text(".file-name", "gl-quads.rdc");

    // The first needs the worker, and the second does not.
    page.run_script("location.hash = 'view=1&call=78.0.0&panel=state'; location.hash = 'view=1&event=13&panel=event'");
    wait_for_selection(&page, "13 glDrawArrays");
    page.settle();
    assert!(page.address().contains("event=13"));

    // That other capture is no longer asked for.
    page.open(&fixture("gles-quads"));
    assert_eq!(page.count(".message"), 0);
}

#[test]
fn stray_files_folders_and_damaged_links_never_close_the_capture() {
    let folder = TempDir::new().unwrap();
    let path = |name: &str| folder.path().join(name).display().to_string();
    let link = run(&["share", &fixture("vk-quads")]).expect(0).stdout;
    fs::write(path("iPhone photo.png"), b"\x89PNG\r\n\x1a\n\0\0\0\0").unwrap();
    fs::write(path("mail.txt"), &link[..link.len() - 40]).unwrap();
    fs::create_dir(path("captures")).unwrap();

    let page = Page::with_capture("gl-quads");
    page.select_event(21);
    let causes = [
        ("iPhone photo.png", " could not be opened"),
        ("mail.txt", ": the link was cut"),
        ("captures", " is a folder"),
    ];
    for (name, cause) in causes {
        page.drop_file(&path(name), ".top");
        page.wait_for_text(".message .failure", &format!("{name}{cause}"));
        wait_for_selection(&page, "21 glDrawElements");
    }
    assert_eq!(
        page.eval("getComputedStyle(document.querySelector('.failure'), '::first-letter').textTransform"),
        "none"
    );

    page.drop_files(&[&fixture("vk-quads"), &fixture("gles-quads"), &path("captures")], ".top");
    page.wait_for_text(".welcome .notice", "Folders cannot be opened: captures");
    page.click_text(".members button", "gles-quads.rdc");
    page.wait_for_text(".file-name", "gles-quads.rdc");
    assert_eq!(page.count(".message"), 0);
}

/// The file in `fixtures/links` is never made again.
#[test]
fn an_address_of_version_1_still_opens() {
    let fragment = fs::read_to_string(Path::new(&fixture("")).with_file_name("links/address-v1.txt")).unwrap();
    let page = Page::at(&(static_site() + fragment.trim()));
    page.open(&fixture("gl-quads"));
    wait_for_panels(&page, &["State", "Textures"]);
    wait_for_selection(&page, "21 glDrawElements");
    page.wait_for(".viewer [aria-label=X]");
    let labels = ["Filter state", "Search", "X", "Y"];
    let values = labels.map(|label| page.eval(&format!("document.querySelector('[aria-label={label:?}]').value")));
    assert_eq!(values, ["blend & #1", "textured", "1", "0"]);
    assert_eq!(page.count(".message"), 0);
}
