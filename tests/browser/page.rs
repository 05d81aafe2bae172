//! Opening captures, and finding one's way in them, with no sidecar.

use crate::harness::Page;

#[test]
fn a_capture_opens_from_a_static_host() {
    let page = Page::with_capture("gl-quads");
    page.select_event(3);
    assert_eq!(page.text(".tabs [aria-selected=true]"), "Event");
}
