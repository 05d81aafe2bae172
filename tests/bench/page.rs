//! How quickly the page answers, in headless Chromium. `page.js` does the timing, on the page's own clock.

use std::{thread, time::Duration};

use anyhow::Result;
use rdc_views::text::seconds;
use serde_json::Value;

use crate::{harness::Page, median, quantile, report};

/// A person takes this long to bring a file, in which the page starts its worker.
const REACH: Duration = Duration::from_secs(1);

pub fn run(capture: &str) -> Result<()> {
    let (page, opening) = open(capture);
    report("header", seconds(number(&opening["header"])));
    report("tree", format_args!("{}, after {} steps of progress", seconds(number(&opening["tree"])), opening["steps"]));

    page.settle();
    let frames = numbers(&page.eval("bench.scroll()"));
    let (rate, slowest) = (frames.len() as f64 / frames.iter().sum::<f64>(), seconds(quantile(frames, 0.95)));
    report("scrolling", format_args!("{rate:.1} frames a second; 95% within {slowest}"));

    for panel in ["Event", "State"] {
        page.show_panel(panel);
        report(&format!("selection, {panel} panel"), spread(&page.eval("bench.select()")));
    }
    report("search", seconds(median((0..3).map(|_| number(&page.eval("bench.search()"))))));

    let page = watched(Page::empty());
    page.eval("void (bench.cancelled = bench.cancel())");
    page.drop_file(capture, ".app");
    report("cancel", page.eval("bench.cancelled").as_f64().map_or_else(|| "it had opened already".into(), seconds));
    Ok(())
}

pub fn seconds_to_index(capture: &str) -> f64 {
    number(&open(capture).1["indexed"])
}

pub fn watched(page: Page) -> Page {
    page.run_script(include_str!("page.js"));
    thread::sleep(REACH);
    page
}

fn open(capture: &str) -> (Page, Value) {
    let page = watched(Page::empty());
    page.eval("void (bench.opened = bench.open())");
    page.drop_file(capture, ".app");
    let opening = page.eval("bench.opened");
    (page, opening)
}

/// Describes an array of times.
pub fn spread(times: &Value) -> String {
    let [usual, slow, worst] = [0.5, 0.95, 1.0].map(|share| seconds(quantile(numbers(times), share)));
    format!("median {usual}; 95% within {slow}; at most {worst}")
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn numbers(value: &Value) -> Vec<f64> {
    value.as_array().unwrap().iter().map(number).collect()
}
