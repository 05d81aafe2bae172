//! The profiler's tracks, groups, heat map and experiments. Times and samples are put into the sidecar's replies.

use crate::{harness::Page, wire};

/// Every row takes 64 µs, one after the other. Over the frame, each counter is 10 for its first half and 30 for its second.
const KNOWN_RESULTS: &str = r#"
    let plan, rows;
    wire.rewrite = reply => {
        if (reply.started) [plan, rows] = [reply.started, []];
        rows?.push(...reply.rows ?? []);
        const key = plan?.counters[reply.values?.counter]?.key;
        for (const [row, value] of key?.startsWith('gpu_') ? reply.values.values : []) {
            const before = rows.slice(0, row).filter(other => other.per == rows[row].per).length;
            const seconds = key == 'gpu_start' ? before * 64e-6 : 64e-6;
            Object.assign(value, { median: seconds, min: seconds, max: seconds, spread: 0 });
        }
        if (reply != 'finished') return [reply];
        const counters = plan.counters.map((_, counter) => ({ counter, is_rate: counter == 2, values: [10, 30] }));
        return [{ tracks: { rows: [[rows.length - 1, [5, 7]]], points: [[5, 6], [6, 7]], counters } }, reply];
    };
"#;

const MANY_COUNTERS: &str = r#"
    wire.rewrite = reply => {
        const counter = n => ({ ...reply.list[0], key: `many.${n}`, name: `Metric ${n}`, category: 'many' });
        return [reply.list ? { list: [...reply.list, ...Array.from({ length: 1000 }, (_, n) => counter(n))] } : reply];
    };
"#;

fn measured(scene: &str) -> Page {
    let page = wire::watched(scene);
    page.run_script(KNOWN_RESULTS);
    page.show_panel("Profiler");
    page.choose("[aria-label='Samples of each value']", "1 sample");
    page.click_text(".measure button", "Measure");
    page.wait_for(".track");
    page.wait_for(".measure .primary:enabled");
    page
}

#[test]
fn tracks_follow_the_zoom_and_give_the_value_under_the_pointer() {
    let page = measured("gl-heavy");
    assert_eq!((page.count(".track"), page.text(".track-controls .place").as_str()), (16, "1 to 16 of 18"));
    page.click("[aria-label='Next tracks']");
    assert_eq!(page.count(".track"), 2);

    page.fill("[aria-label='Filter the tracks']", "samples_passed");
    assert_eq!(page.texts(".track .name"), ["Samples passed"]);
    assert_eq!(page.texts(".scales span"), ["30/s"]);
    let value_at = |x| {
        page.hover(".chart canvas", x, 0.9);
        page.text(".track .value")
    };
    // The axis is at least three passes long, of which the frame's slice is one.
    assert_eq!([0.02, 0.9].map(value_at), ["10/s", ""]);
    page.eval("document.querySelector('.chart canvas').focus()");
    page.press("+");
    page.press("+");
    (0..10).for_each(|_| page.press("ArrowLeft"));
    assert_eq!([0.02, 0.9].map(value_at), ["10/s", "30/s"]);
}

#[test]
fn a_category_of_a_thousand_counters_is_listed_in_parts() {
    let page = wire::watched("gl-quads");
    page.run_script(MANY_COUNTERS);
    page.show_panel("Profiler");
    page.click_text(".profiler button", "Counters");
    page.wait_for_text(".picker", "950 left");
    page.fill("[aria-label='Search counters']", "many.999");
    assert_eq!(page.count(".picker .about"), 1);
}

#[test]
fn groups_and_the_heat_map_share_out_the_measured_times() {
    let page = measured("gl-heavy");
    page.click_text(".results [role=tab]", "Pipelines");
    let groups = page.texts("[aria-label=Groups] .rows > .row");
    assert_eq!(groups, ["↗ Flat 256 µs 66.7% 4", "↗ Heavy 64.0 µs 16.7% 1"]);
    page.click_text("[aria-label=Groups] .cell span", "Heavy");
    assert_eq!(page.texts("[aria-label='Events of the group'] .rows > .row > :first-child"), ["21"]);

    page.click_text(".frame-time button", "Heat map");
    page.select_event(27);
    // One draw's time is spread over all 4,096 pixels, and that of two others over 64 each.
    page.wait_for_text(".overlay-legend", "3,968");
    let legend = page.texts(".overlay-legend tbody tr:not(.muted)");
    assert_eq!(legend, ["≥ 10.0 ns 3,968", "≥ 1.00 µs 128"]);
}

#[test]
fn experiments_explain_a_draw_and_can_be_cancelled() {
    let page = measured("gl-heavy");
    page.select_event(10);
    page.run_script(r#"wire.withheld = /"bounds"/"#);
    page.click_text(".bounds button", "The selected draw");
    page.wait_for(".bounds progress[value]");
    page.click_text(".bounds button", "Cancel");
    assert_eq!(page.count(".bounds :is(progress, .sentence)"), 0);

    page.run_script("wire.withheld = null");
    page.click_text(".bounds button", "The selected draw");
    page.wait_for_text(".bounds .sentence", "10 glDrawArrays: ");
    assert_eq!(page.count(".bounds table:first-child tbody tr"), 5);
}
