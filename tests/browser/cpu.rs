//! The `cpu` device in the tab: with no sidecar, and in the place of one that has gone.

use crate::{
    harness::Page,
    replay::{BACKGROUND, PICTURE, RED, wait_for_picture},
    support::{archive, fixture},
};

const GREEN: [u8; 4] = [0, 204, 0, 255];
const MAKER: &str = ".target .maker";

/// `cpu.meddle` is called in the place of each slice that the device's worker would be given, while it is set.
const WATCH_WORKER: &str = r#"
    window.cpu = { loads: 0, meddle: null };
    const post = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (message) {
        if (message[0] == 'load') cpu.loads++;
        message[0] == 'slice' && cpu.meddle ? cpu.meddle(this) : post.call(this, message);
    };
"#;

fn drawing(path: &str) -> Page {
    let page = Page::drawing();
    page.run_script(WATCH_WORKER);
    page.open(path);
    page
}

#[test]
pub fn a_static_host_draws_each_step_and_counts_its_work() {
    for (scene, [first, second]) in [("gl-quads", [13, 21]), ("vk-quads", [18, 26])] {
        let page = drawing(&fixture(scene));
        page.click(".navigator [data-kind=draw] .name");
        wait_for_picture(&page, first);
        assert_eq!([page.pixel(PICTURE, 10, 10), page.pixel(PICTURE, 34, 10)], [RED, BACKGROUND]);
        page.press("j");
        wait_for_picture(&page, second);
        assert_eq!([page.pixel(PICTURE, 10, 10), page.pixel(PICTURE, 34, 10)], [RED, GREEN]);
        assert_eq!([page.text(MAKER), page.text(".replay-status")], ["cpu", "cpu, in this tab"]);

        page.click_text(".top button", "Measure");
        page.wait_for_text(".panel.event .counters", "Samples passed 384");
        page.show_panel("Profiler");
        page.wait_for_text(".panel.profiler", "gives no GPU times");
        assert_eq!(page.eval("cpu.loads"), 1);
    }
}

#[test]
fn it_settles_ids_and_reads_what_shaders_wrote_also_in_a_new_worker() {
    let page = drawing(&fixture("gl-multidraw"));
    page.choose("[aria-label=Show]", "Draws");
    let last_draw = "[...document.querySelectorAll('.navigator [data-kind=draw]')].at(-1)?.firstElementChild.innerText";
    page.wait_until(&format!("{last_draw} == '75'"));

    page.run_script(
        "cpu.meddle = worker => setTimeout(worker.onmessage, 0, new MessageEvent('message', { data: { Crashed: 'trap' } }))",
    );
    page.select_event(74);
    page.wait_for_text(".target .failure", "the cpu device failed, or ran out of memory: trap");
    page.run_script("cpu.meddle = null");
    page.select_event(75);
    wait_for_picture(&page, 75);
    assert!(page.eval("cpu.loads").as_u64() > Some(1));

    page.open(&fixture("vk-compute"));
    page.select_event(17);
    page.show_panel("Buffers");
    page.click_text(".chooser .row", "Values");
    page.wait_for_text(".buffer .origin", "Read from the replay on cpu");
    page.wait_for_text(".buffer .rows", "2401");
}

#[test]
fn a_picture_that_depends_on_left_out_work_is_marked() {
    let page = drawing(&fixture("gl-endless"));
    page.select_event(27);
    page.wait_for_text(".target .left-out", "its loop may never end");
    page.wait_for_text(".target .left-out", "(event 11)");
    page.select_event(19);
    wait_for_picture(&page, 19);
    assert_eq!(page.count(".target .notice"), 0);
    page.wait_for(".navigator .problem.left-out");
}

#[test]
fn a_worker_that_is_stuck_can_be_stopped_and_started_again() {
    let page = drawing(&fixture("gl-quads"));
    page.select_event(13);
    wait_for_picture(&page, 13);
    page.run_script("cpu.meddle = () => {}");
    page.press("j");
    page.click_text(".top button", "Stop drawing");
    page.wait_for_text(".absence", "the cpu device is stopped");
    page.run_script("cpu.meddle = null");
    page.click_text(".top button", "Draw in this tab");
    wait_for_picture(&page, 21);
    assert_eq!(page.pixel(PICTURE, 34, 10), GREEN);
}

#[test]
fn a_diff_has_pictures_with_no_sidecar_and_an_archive_is_drawn() {
    let page = drawing(&fixture("vk-changes"));
    page.drop_file(&fixture("vk-changes-shader"), ".compare");
    page.wait_for_text(".outcome .verdict", "pixels differ. The targets first diverge");
    page.wait_for_text(".outcome .origin", "Replayed on cpu.");
    page.click_text(".panel.diff .parts button", "Counters");
    page.wait_for_text("[aria-label=Counters]", "samples_passed");

    page.open(&archive("one.xz"));
    page.wait_for_text(MAKER, "cpu");
}

#[test]
fn it_can_be_chosen_in_the_sidecar_and_stands_in_once_that_has_gone() {
    let mut page = Page::with_replay("gl-quads");
    page.allow_drawing(true);
    page.wait_for_text(MAKER, "llvmpipe");
    page.choose("[aria-label=Device]", "cpu");
    page.wait_for_text(MAKER, "cpu");
    assert_eq!(page.text(".replay-status"), "cpu");

    page.wait_until("navigator.serviceWorker.controller != null");
    page.sidecar = None;
    page.wait_for_text(".replay-status", "cpu, in this tab");
    page.wait_for_text("[aria-label='Overview'] .failure", "the sidecar does not answer");
    page.select_event(21);
    wait_for_picture(&page, 21);
    assert_eq!(page.pixel(PICTURE, 34, 10), GREEN);
}
