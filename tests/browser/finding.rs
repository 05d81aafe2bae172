//! Saving a finding, and opening the file.

use std::fs;

use serde_json::json;

use crate::{harness::Page, notes::write_note, support::run};

const HOSTILE: &str = "</p></title></style><script>window.ran = 1</script><img src=x onerror=\"window.ran = 1\"> &amp;";

#[test]
fn a_finding_holds_the_note_and_the_panels_as_text_and_pictures_and_nothing_that_acts() {
    let page = Page::with_replay("gl-diagnostics");
    page.select_event(10);
    page.show_panel("State");
    page.fill("[aria-label='Filter state']", "script");
    page.wait_for(".panel.textures .layer:not([hidden])");
    page.click_at(".panel.textures .layer:not([hidden])", 5.5 / 64.0, 6.5 / 64.0);
    page.wait_for(".panel.textures [title='Bookmark this pixel']");
    write_note(&page, HOSTILE, HOSTILE);
    page.show_panel("Notes");
    page.click_text(".panel.notes button", "Save finding");

    let path = page.downloaded("gl-diagnostics-eid10-finding.html");
    let html = fs::read_to_string(&path).unwrap();
    let token = page.sidecar.as_ref().unwrap().url.split("token=").nth(1).unwrap();
    assert!(!html.contains(token) && !html.contains("fixtures") && !html.contains("blob:"));
    assert!(html.contains("Content-Security-Policy\" content=\"default-src 'none';"));

    let file = Page::of_file(&path);
    assert_eq!(file.text(".finding-note"), HOSTILE);
    let facts = file.text("header .facts");
    let expected = ["gl-diagnostics.rdc, OpenGL", "Event 10 glDrawArrays", "<img src=x onerror=alert(1)>", "llvmpipe"];
    assert!(expected.iter().all(|fact| facts.contains(fact)), "{facts}");
    file.wait_for_text(".panel.state", "<script>alert(2)</script>");
    file.wait_for_text(".panel.textures [aria-label='Pinned pixel']", "255");
    assert_eq!(file.eval("document.querySelector('.panel.textures [aria-label=Y]').value"), "6");
    assert_eq!(file.count("script, [onerror], .panel [href], [src]:not([src^='data:image/png'])"), 0);
    assert_eq!(file.count(".magnifier img"), 1);
    assert!(file.eval("window.ran").is_null());

    let colour = "(async (image, canvas) => {
        await image.decode();
        canvas.drawImage(image, 0, 0);
        return [image.naturalWidth, ...canvas.getImageData(5, 6, 1, 1).data];
    })(document.querySelector('.stage .layer'), document.createElement('canvas').getContext('2d'))";
    assert_eq!(file.eval(colour), json!([64, 255, 0, 0, 255]));
}

#[test]
fn a_scrolled_list_is_saved_at_its_place() {
    let page = Page::with_capture("gl-markers");
    page.show_panel("Statistics");
    page.wait_for_text(".panel.statistics .list .row", "Layer");
    let top_row = "(list => (area => document.elementFromPoint(area.left + 20, area.top + 30)?.closest('.rows .row')?.textContent)
        (list.getBoundingClientRect()))(document.querySelector('.panel .list'))";
    page.run_script("document.querySelector('.panel.statistics .list').scrollTop = 3000");
    let expected = page.wait_until(&format!("{top_row} || null"));
    page.press("n");
    page.fill(".note-editor textarea", "Far down");
    page.click_text("dialog button:enabled", "Save finding");

    let file = Page::of_file(&page.downloaded(".html"));
    assert_eq!(file.text(".finding-note"), "Far down");
    file.resize(1440, 1200);
    file.wait_until(&format!("{top_row} == {expected}"));
}

#[test]
fn a_findings_link_opens_the_panel_that_it_shows() {
    let page = Page::with_capture("gl-quads");
    page.select_event(21);
    page.show_panel("Notes");
    page.choose("[aria-label=Beside]", "State");
    page.wait_for(".panel.state");
    page.click_text(".panel.notes button", "Save finding");

    let file = Page::of_file(&page.downloaded("-finding.html"));
    file.wait_for(".panel.state");
    assert_eq!(file.count(".panel"), 1);
    let link = file.eval("document.querySelector('header .facts a').href");
    let shared = run(&["share", link.as_str().unwrap(), "--json"]).expect(0).json();
    assert_eq!(shared["summary"]["selection"]["view"], "state");
}
