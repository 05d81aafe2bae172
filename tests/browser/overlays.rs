//! What is laid over a picture.

use std::fs;

use crate::{
    harness::Page,
    history::{drawing_at, share},
    replay::{BACKGROUND, PICTURE, wait_for_picture},
};

const COVER: &str = ".viewer .cover:not([hidden])";
const CHOOSER: &str = ".viewer [aria-label=Overlay]";
const LEGEND: &str = ".overlay-legend tbody tr";
const YELLOW: [u8; 4] = [240, 228, 66, 255];

/// Counts the times that an outline is in sight on the picture after event 21 before it has been drawn anew.
const WATCH_FOR_STALE: &str = "window.stale = 0; new MutationObserver(() => {
    const cover = document.querySelector('.cover:not([hidden])');
    const isOld = cover?.getContext('2d').getImageData(7, 10, 1, 1).data[3];
    if (isOld && document.querySelector('.target .caption').textContent.endsWith('21')) stale++;
}).observe(document.body, { subtree: true, childList: true, attributes: true, characterData: true })";

#[test]
fn the_selected_draw_is_outlined_until_the_user_wants_none() {
    let page = Page::with_replay("gl-quads");
    page.select_event(13);
    assert_eq!([7, 10].map(|x| page.pixel(COVER, x, 10)), [YELLOW, [0; 4]]);
    assert_eq!(page.pixel(PICTURE, 7, 10), BACKGROUND);

    page.run_script(WATCH_FOR_STALE);
    page.press("j");
    wait_for_picture(&page, 21);
    assert_eq!([7, 31].map(|x| page.pixel(COVER, x, 10)), [[0; 4], YELLOW]);
    assert_eq!(page.eval("stale"), 0);

    // At a quarter of the size, the line at 31 is still whole.
    page.click_text(".viewer button", "1:1");
    page.click(".viewer .stage");
    (0..2).for_each(|_| page.press("-"));
    assert_eq!(page.pixel(COVER, 7, 3), YELLOW);

    page.select_event(5);
    wait_for_picture(&page, 5);
    assert_eq!([page.count(COVER), page.count(".overlay-legend > *")], [0, 0]);

    page.select_event(13);
    page.wait_for(COVER);
    page.choose(CHOOSER, "No overlay");
    assert_eq!(page.count(COVER), 0);
    page.open(&crate::support::fixture("gl-pixels"));
    page.wait_for(CHOOSER);
    assert_eq!(page.eval(&format!("document.querySelector('{CHOOSER}').value")), "No overlay");
}

#[test]
fn an_overlay_has_a_legend_and_a_readout_and_can_be_saved() {
    let page = drawing_at(21);
    page.press("y");
    assert_eq!(page.eval("document.activeElement.ariaLabel"), "Overlay");
    page.choose(CHOOSER, "Depth test");
    assert_eq!(page.texts(LEGEND), ["Fails the depth test 256", "Passes 256"]);
    page.hover(PICTURE, share(10), share(10));
    page.wait_for_text(".pointed .class", "Fails the depth test");
    page.choose(CHOOSER, "Stencil test");
    page.wait_for_text(".overlay-legend", "event 21 has no stencil test");

    page.choose(CHOOSER, "outside 0 to 1");
    page.select_event(91);
    assert_eq!(page.texts(LEGEND), ["Below 0 8", "Above 1 16", "NaN 4"]);
    page.click_text(".viewer .opens-menu:enabled", "Save");
    page.click_text("[role=menuitem]", "with the overlay");
    let png = data_encoding::BASE64.encode(&fs::read(page.downloaded("eid91-range.png")).unwrap());
    let above_one = format!(
        "createImageBitmap(new Blob([Uint8Array.from(atob('{png}'), it => it.charCodeAt())])).then(image => {{
            const pen = new OffscreenCanvas(64, 64).getContext('2d');
            pen.drawImage(image, 0, 0);
            return pen.getImageData(9, 49, 1, 1).data.join();
        }})"
    );
    assert_eq!(page.eval(&above_one), "230,159,0,255");
}
