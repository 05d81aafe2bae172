//! An agent's questions, from its request to the whole answer, on a capture that is open.

use std::time::Instant;

use anyhow::{Context, Result};
use rdc_views::text::{bytes, seconds};
use serde_json::{Value, json};

use crate::{
    median, quantile, report,
    support::{self, agent::Agent},
};

const QUESTIONS: usize = 200;
/// A prime, so that the questions jump about the frame and none repeats before all have been asked.
const STRIDE: usize = 7919;

pub fn run(capture: &str) -> Result<()> {
    let events = support::json(&["events", capture, "--where", "kind == draw"]);
    let draws = events.as_array().context("there are no events")?.iter().filter(|event| event["kind"] == "draw");
    let draws: Vec<_> = draws.map(|event| event["eid"].clone()).collect();
    let draw = |question: usize| &draws[question * STRIDE % draws.len()];

    let mut agent = Agent::start(&[]);
    let mut measure = |what: &str, tool: &str, count: usize, arguments: &dyn Fn(usize) -> Value| {
        let ask = |question| {
            let start = Instant::now();
            agent.call(tool, arguments(question));
            (start.elapsed().as_secs_f64(), agent.last_bytes as f64)
        };
        let (times, sizes): (Vec<_>, Vec<_>) = (0..count).map(ask).unzip();
        let [middle, high] = [median(times.clone()), quantile(times, 0.95)].map(seconds);
        report(what, format_args!("median {middle}; 95% within {high}; median size {}", bytes(median(sizes) as u64)));
    };
    measure("open", "open", 1, &|_| json!({ "path": capture }));
    measure("the first state", "state", 1, &|_| json!({ "eid": draws.last() }));
    measure("state of any draw", "state", QUESTIONS, &|question| json!({ "eid": draw(question) }));
    let filter = |question| format!("kind == draw and depth_test and eid >= {}", draw(question));
    measure("a filter on state", "find_events", 11, &|question| json!({ "where": filter(question), "limit": 20 }));
    measure("picture of any draw", "picture", 11, &|question| json!({ "eid": draw(question) }));

    let start = Instant::now();
    support::run(&["state", capture, "--event", &draws[draws.len() - 1].to_string()]).expect(0);
    report("`rdscope state`, which reopens", seconds(start.elapsed().as_secs_f64()));
    Ok(())
}
