//! The page with its sidecar: pictures, measurements, and a connection that comes and goes.

use crate::{
    harness::{Page, Sidecar},
    support::fixture,
    wire,
};

pub const PICTURE: &str = ".target canvas";
pub const BACKGROUND: [u8; 4] = [32, 32, 64, 255];
pub const RED: [u8; 4] = [255, 0, 0, 255];

pub fn wait_for_picture(page: &Page, eid: u32) {
    page.wait_until(&format!("document.querySelector('.target .caption')?.textContent.endsWith('after event {eid}')"));
}

/// The main job.
fn drop_select_and_measure(scene: &str, draws: [u32; 3]) {
    let page = Page::with_replay(scene);
    assert!(!page.address().contains("token"));
    page.click(".navigator [data-kind=draw] .name");
    wait_for_picture(&page, draws[0]);
    assert_eq!([page.pixel(PICTURE, 10, 10), page.pixel(PICTURE, 34, 10)], [RED, BACKGROUND]);
    page.press("j");
    wait_for_picture(&page, draws[1]);
    assert_eq!([page.pixel(PICTURE, 10, 10), page.pixel(PICTURE, 34, 10)], [RED, [0, 204, 0, 255]]);

    page.click_text(".top button", "Measure");
    let rows = "[...document.querySelectorAll('.navigator [data-kind=draw]')]";
    page.wait_until(&format!(r"{rows}.filter(row => /\d (ns|µs|ms|s)\b/.test(row.innerText)).length == 3"));
    for (eid, (vertices, samples)) in draws.into_iter().zip([(6, 256), (6, 384), (12, 192)]) {
        page.select_event(eid);
        page.wait_for_text(".panel.event .counters", &format!("Samples passed {samples}"));
        page.wait_for_text(".panel.event .counters", &format!("Input vertices {vertices}"));
    }
}

#[test]
pub fn a_dropped_gl_capture_is_replayed_and_measured() {
    drop_select_and_measure("gl-quads", [13, 21, 28]);
}

#[test]
fn the_guess_at_a_windows_earlier_pixels_can_be_turned_off() {
    let page = Page::with_replay("gl-piecemeal");
    page.select_event(6);
    wait_for_picture(&page, 6);
    assert_eq!(page.pixel(PICTURE, 40, 40), [0, 255, 0, 255]);

    page.show_panel("Overview");
    page.wait_for_text("[aria-label='Overview']", "replay guesses");
    page.wait_for_text("[aria-label='Overview'] .effect", "Pixels may differ");
    page.click_text("[aria-label='Overview'] label", "Guess the window");
    page.show_panel("Event");
    wait_for_picture(&page, 6);
    assert_eq!(page.pixel(PICTURE, 40, 40)[..3], [0; 3]);
    page.show_panel("Overview");
    page.wait_for_text("[aria-label='Overview']", "the window starts blank");
}

#[test]
fn a_dropped_vulkan_capture_is_replayed_and_measured() {
    drop_select_and_measure("vk-quads", [18, 26, 33]);
}

#[test]
fn the_sidecars_own_capture_opens_by_itself_and_shows_its_depth() {
    let page = Page::served(&[&fixture("vk-steps")]);
    page.select_event(35);
    wait_for_picture(&page, 35);
    page.click_text(".target button", "Depth");
    page.wait_for_text(".target [aria-selected=true]", "Depth");
    let grey = |x| page.pixel(PICTURE, x, x)[0];
    assert_eq!([grey(4), grey(20), grey(40)], [128, 191, 255]);
}

#[test]
fn replay_settles_the_ids_that_only_the_gpu_knows() {
    let last_draw = "[...document.querySelectorAll('.navigator [data-kind=draw]')].at(-1)?.firstElementChild.innerText";
    let page = Page::with_replay("gl-multidraw");
    page.choose("[aria-label=Show]", "Draws");
    page.wait_until(&format!("{last_draw} == '75'"));
}

#[test]
fn the_page_outlives_its_sidecar_and_takes_up_with_the_next() {
    let mut page = Page::with_replay("gl-quads");
    page.select_event(13);
    wait_for_picture(&page, 13);
    page.sidecar = None;
    page.wait_for_text(".absence", "the sidecar does not answer");
    page.select_event(21);
    page.wait_for_text(".heading", "glDrawElements");

    let next = Sidecar::start(&["--port", page.eval("location.port").as_str().unwrap()]);
    page.eval(&format!("location.href = '{}'", next.url));
    wait_for_picture(&page, 21);
    assert_eq!(page.pixel(PICTURE, 34, 10), [0, 204, 0, 255]);
}

#[test]
fn a_replay_comes_back_after_its_connection_closes_and_after_being_shelved() {
    let page = wire::watched("gl-quads");
    page.eval("wire.replays[0].close()");
    page.wait_until("wire.replays.length == 2");
    page.select_event(13);
    wait_for_picture(&page, 13);
    assert_eq!(page.count(".failure"), 0);

    page.open(&fixture("vk-quads"));
    page.wait_until(&format!("wire.replays.length == 3 && {} == 1", wire::sent("close")));
    let pieces = page.eval(&wire::sent("piece"));
    page.click(".way-back");
    page.wait_until(&format!("wire.replays.length == 4 && {} == 2", wire::sent("close")));
    page.select_event(21);
    wait_for_picture(&page, 21);
    assert_eq!(page.eval(&wire::sent("piece")), pieces);
}
