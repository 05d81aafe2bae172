//! Comparing the open capture with a second one.

use std::fs;

use tempfile::TempDir;

use crate::{
    harness::{Page, Sidecar},
    support::{Picture, VERTEX_HASHES, archive, fixture, json},
};

const LAYER: &str = ".panel.diff .stage > canvas";
const WIPED: &str = ".panel.diff .wiped canvas";
const BACKGROUND: [u8; 4] = [32, 32, 64, 255];
const WHITE: [u8; 4] = [255; 4];

fn show_tab(page: &Page, title: &str) {
    page.click_text(".panel.diff .parts button", title);
}

fn wait_for_side(page: &Page, letter: &str, file: &str) {
    page.wait_for_text(".top .sides [aria-pressed=true]", letter);
    page.wait_for_text(".top .file-name", file);
}

fn wait_for_selection(page: &Page, row: &str) {
    page.wait_for_text(".navigator [aria-selected=true]", row);
}

#[test]
fn a_diff_needs_no_sidecar_and_stays_until_another_replaces_it() {
    let page = Page::with_capture("vk-changes");
    page.drop_file(&fixture("vk-changes-shader"), ".compare");
    assert_eq!(page.texts(".change h3"), ["1 draw changed shader vkCmdDraw under Textured"]);
    assert!(page.text(".line.added").ends_with("result = texel.bgra;"));
    page.wait_for_text(".outcome", "the cpu device is stopped");

    let folder = TempDir::new().unwrap();
    let cut = folder.path().join("cut.rdc");
    fs::write(&cut, &fs::read(fixture("vk-changes-draw")).unwrap()[..8000]).unwrap();
    let stray = fixture("../scenes/README").replace(".rdc", ".md");
    for (path, name) in [(stray.as_str(), "README.md"), (cut.to_str().unwrap(), "cut.rdc")] {
        page.drop_file(path, ".compare");
        page.wait_for_text(".panel.diff .failure", name);
        page.wait_for_text(".change h3", "1 draw changed shader");
    }

    page.click_text(".panel.diff button", "Compare what is readable");
    page.wait_for_text(".problem h3", "call left out");
    page.drop_file(&fixture("vk-changes-shader"), ".compare");
    page.wait_for_text(".change h3", "1 draw changed shader");

    // B is replaced while it is on show.
    page.click(".change .detail a[data-side=B]");
    wait_for_side(&page, "B", "vk-changes-shader.rdc");
    page.wait_for_text(".panel.shaders", "texel.bgra");
    page.drop_file(&fixture("vk-changes-draw"), ".compare");
    page.wait_for_text(".change h3", "1 draw added");
    wait_for_side(&page, "A", "vk-changes.rdc");
    assert_eq!(page.count(".panel.diff .failure"), 0);
    show_tab(&page, "Counters");
    page.wait_for_text("[aria-label=Totals] tr", "draws 5 6 +1");

    show_tab(&page, "Changes");
    page.drop_file(&fixture("vk-changes-again"), ".compare");
    page.wait_for_text(".same", "The frames are the same.");
    page.press("x");
    wait_for_side(&page, "B", "vk-changes-again.rdc");
    page.click_text(".panel.diff button", "Close B");
    page.wait_for_text(".invitation", "Drop a second capture");
    assert_eq!((page.text(".top .file-name").as_str(), page.count(".top .sides")), ("vk-changes.rdc", 0));
}

#[test]
fn either_side_opens_in_the_panels_and_history_crosses_sides() {
    let page = Page::with_capture("gl-changes");
    page.drop_file(&fixture("gl-changes-draw"), ".compare");
    page.choose("[aria-label=Beside]", "State");
    page.fill(".panel.diff [aria-label=Filter]", "added nowhere");
    page.wait_for_text(".panel.diff", "No change matches");
    page.fill(".panel.diff [aria-label=Filter]", "ROW triangles ");
    page.click_text(".event-pair a", "B 16");
    wait_for_side(&page, "B", "gl-changes-draw.rdc");
    wait_for_selection(&page, "16 glDrawArrays");
    page.wait_for(".panel.state");
    assert_eq!(page.texts(".change .detail"), ["mode GL_TRIANGLES"]);

    // A lacks that draw.
    page.press("x");
    page.wait_for_text(".top .badge", "No match");
    page.press("x");
    wait_for_side(&page, "B", "gl-changes-draw.rdc");
    wait_for_selection(&page, "16 glDrawArrays");

    page.select_event(33);
    page.click(".top .sides [data-side=A]");
    wait_for_side(&page, "A", "gl-changes.rdc");
    wait_for_selection(&page, "28 glDrawArrays");
    page.eval("history.back()");
    wait_for_side(&page, "B", "gl-changes-draw.rdc");
    wait_for_selection(&page, "33 glDrawArrays");
    page.eval("history.forward()");
    wait_for_selection(&page, "28 glDrawArrays");

    page.click_text(".panel.diff button", "Swap");
    page.wait_for_text(".change h3", "1 draw removed");
    wait_for_side(&page, "B", "gl-changes.rdc");

    // The diff is shelved with its captures.
    page.open(&fixture("vk-quads"));
    page.click(".way-back");
    page.wait_for_text(".change h3", "1 draw removed");

    assert!(!page.address().contains("changes-draw"));
    page.reload();
    page.open(&fixture("gl-changes"));
    page.wait_for_text(".invitation", "Drop gl-changes-draw.rdc here again");
    page.drop_file(&fixture("gl-changes-draw"), ".compare");
    page.wait_for_text(".panel.diff .names", "A gl-changes-draw.rdc B gl-changes.rdc");
}

#[test]
fn the_pictures_flip_and_wipe_under_one_pin() {
    let page = Page::with_replay("gl-changes");
    page.drop_file(&fixture("gl-changes-draw"), ".compare");
    page.wait_for_text(".verdict", "64 of 4,096 pixels differ. The targets first diverge at event 16 in B.");
    show_tab(&page, "Pictures");
    assert_eq!([LAYER, WIPED].map(|layer| page.pixel(layer, 20, 20)), [BACKGROUND, WHITE]);
    page.drag(".panel.diff .wipe-bar", -200.0, 0.0);
    page.wait_until("document.querySelector('.panel.diff .wipe-bar').ariaValueNow < 40");

    page.click_at(LAYER, 20.5 / 64.0, 22.5 / 64.0);
    let values = page.texts(".panel.diff .readout .value");
    assert_eq!(values, ["A 0.1254902, 0.1254902, 0.2509804, 1.0", "B 1.0, 1.0, 1.0, 1.0"]);
    for colour in [WHITE, BACKGROUND] {
        page.press("v");
        assert_eq!(page.pixel(LAYER, 20, 20), colour);
    }
    page.click_text(".panel.diff .modes button", "Difference");
    page.press("x");
    wait_for_side(&page, "B", "gl-changes-draw.rdc");
    assert_eq!(page.pixel(LAYER, 20, 20), [255, 0, 255, 255]);
    assert_eq!(page.texts(".panel.diff .readout .value"), values);
    page.click_text(".panel.diff button", "Save");
    page.click_text("[role=menuitem]", "Difference");
    let saved = page.downloaded("gl-changes-draw-gl-changes-difference-B-eid42.png");
    assert_eq!(Picture::read(&saved).rgb(20, 20), [255, 0, 255]);

    // The row's second quad is not drawn yet.
    page.choose(".panel.diff [aria-label=Target]", "First divergence");
    page.click_text(".panel.diff .modes button", "After");
    assert_eq!([(20, 20), (28, 12)].map(|(x, y)| page.pixel(LAYER, x, y)), [WHITE, BACKGROUND]);

    // A texture's look is kept by its ID, which can be another texture's on the other side.
    page.select_event(16);
    page.show_panel("Textures");
    page.wait_for(".panel.textures .layer:not([hidden])");
    page.click(".panel.textures [aria-label=Gamma]:enabled");
    page.wait_until("location.hash.includes('picture.looks')");
    page.click(".top .sides [data-side=A]");
    wait_for_side(&page, "A", "gl-changes.rdc");
    let address = page.address();
    assert!(address.contains("picture.pin") && !address.contains("picture.looks"), "{address}");
}

#[test]
pub fn a_diff_outlives_the_sidecar_and_gains_pictures_when_that_returns() {
    let mut page = Page::with_replay("gl-changes");
    page.drop_file(&fixture("gl-changes-draw"), ".compare");
    show_tab(&page, "Counters");
    page.wait_for_text("[aria-label=Counters] tr", "samples_passed 704 768 +9.1%");

    // The page then has the code for new workers.
    page.wait_until("!!navigator.serviceWorker.controller");
    page.sidecar = None;
    page.wait_for_text(".figures .origin", "Measured earlier, on llvmpipe");
    page.click_text(".panel.diff button", "Swap");
    page.wait_for_text("[aria-label=Counters] tr", "samples_passed 768 704 -8.3%");
    page.wait_for_text(".verdict", "first diverge at event 16 in A");
    show_tab(&page, "Pictures");
    assert_eq!([LAYER, WIPED].map(|layer| page.pixel(layer, 20, 20)), [WHITE, BACKGROUND]);

    page.drop_file(&archive("one-lzma.7z"), ".compare");
    page.wait_for_text(".panel.diff .names", "B one-lzma.7z");
    page.drop_file(&fixture("gl-changes-again"), ".compare");
    page.wait_for_text(".panel.diff .names", "A gl-changes-draw.rdc B gl-changes-again.rdc");
    show_tab(&page, "Changes");
    page.wait_for_text(".change h3", "1 draw removed");
    page.wait_for_text(".obstacle", "the sidecar does not answer");

    let next = Sidecar::start(&["--port", page.eval("location.port").as_str().unwrap()]);
    page.eval(&format!("location.href = '{}'", next.url));
    page.wait_for_text(".verdict", "64 of 4,096 pixels differ");
    assert_eq!(page.count(".obstacle, .panel.diff .failure"), 0);
}

#[test]
fn event_ids_are_those_of_replay_on_both_sides() {
    let page = Page::with_replay("vk-quads");
    page.drop_file(&fixture("vk-indirect"), ".compare");
    page.wait_for(".verdict");
    let events = json(&["events", &fixture("vk-indirect"), "--replay"]);
    let last = &events.as_array().unwrap().last().unwrap()["eid"];
    assert!(!page.text(".panel.diff .changes").contains('≥'));
    page.press("x");
    wait_for_side(&page, "B", "vk-indirect.rdc");
    wait_for_selection(&page, &format!("{last} vkQueuePresentKHR"));
}

#[test]
fn an_archive_offers_its_captures() {
    let page = Page::with_capture("vk-quads");
    let archive = archive("two-streamed.zip");
    page.drop_file(&archive, ".compare");
    page.click_text(".panel.diff .members button", "a/frame.rdc");
    page.wait_for_text(".panel.diff .names", "B a/frame.rdc");
    page.click_text(".panel.diff button", "From the archive");
    page.click_text(".panel.diff .members button", "b/frame.rdc");
    page.wait_for_text(".same", "The frames are the same.");

    page.drop_file(&archive, ".app");
    page.click_text(".welcome .members button", "a/frame.rdc");
    page.wait_for_text(".top .file-name", "a/frame.rdc");
    page.show_panel("Diff");
    page.click_text(".panel.diff button", "From the archive");
    page.click_text(".panel.diff .members button", "b/frame.rdc");
    page.wait_for_text(".panel.diff .names", "A a/frame.rdc B b/frame.rdc");
}

#[test]
fn a_buffer_has_the_hash_that_the_terminal_shows() {
    let page = Page::with_capture("gl-details-changes");
    page.drop_file(&fixture("gl-details-changes-all"), ".compare");
    for hash in VERTEX_HASHES {
        page.wait_for_text(".detail", &format!("Triangle (24 B from offset 0, hash {hash})"));
    }
}

#[test]
fn a_new_api_error_is_listed() {
    let page = Page::with_capture("gl-quads");
    page.drop_file(&fixture("gl-diagnostics"), ".compare");
    page.wait_for_text(".problem h3", "1 new API error 0 in A, 1 in B");
    page.wait_for_text(".problem .detail", "glLineWidth");
}
