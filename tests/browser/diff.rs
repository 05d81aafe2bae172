//! Comparing the open capture with a second one.

use crate::{
    harness::Page,
    support::{VERTEX_HASHES, fixture},
};

#[test]
fn a_second_capture_is_compared_with_no_sidecar() {
    let page = Page::with_capture("vk-changes");
    page.drop_file(&fixture("vk-changes-shader"), ".compare");
    assert_eq!(page.texts(".change h3"), ["1 draw changed shader vkCmdDraw under Textured"]);
    assert!(page.text(".line.added").ends_with("result = texel.bgra;"));
    page.wait_for_text(".side", "Replay needs the sidecar");

    page.drop_file(&fixture("vk-changes-draw"), ".compare");
    page.wait_for_text(".change h3", "1 draw added");
    page.wait_for_text("[aria-label=Totals] tr", "draws 5 6 +1");

    page.drop_file(&fixture("vk-changes-again"), ".compare");
    page.wait_for_text(".same", "The frames are the same.");

    page.drop_file(&fixture("../scenes/README").replace(".rdc", ".md"), ".compare");
    page.wait_for_text(".failure", "README.md");
}

#[test]
fn the_sidecar_adds_pictures_and_counters() {
    let page = Page::with_replay("gl-changes");
    page.drop_file(&fixture("gl-changes-draw"), ".compare");
    page.wait_for_text(".verdict", "64 of 4,096 pixels differ. The targets first diverge at event 16 in B.");
    let at = |title| page.pixel(&format!("canvas[aria-label={title}]"), 20, 20);
    assert_eq!(["A", "B", "Difference"].map(at), [[32, 32, 64, 255], [255; 4], [255, 0, 255, 255]]);
    page.wait_for_text("[aria-label=Counters] tr", "samples_passed 704 768 +9.1%");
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
