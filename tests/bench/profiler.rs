//! How far timings move from one run to the next, and what measuring a frame costs.

use anyhow::Result;
use rdc_views::text::seconds;
use serde_json::Value;

use crate::{commands::cost, median, quantile, rdscope, report, support::Ran};

const RUNS: usize = 7;
/// The difference between two lengths of run leaves out the time to open the capture.
const FRAMES: [u32; 2] = [20, 520];

pub fn run(capture: &str) -> Result<()> {
    spread("spread of one sample", &["counters", capture, "--repeats", "1"]);
    spread("spread of the default", &["counters", capture]);

    // A counter that needs no query leaves plain replay.
    let plain = per_frame(&["counters", capture, "--per", "frame", "--select", "cpu_duration", "--repeats"])?;
    let live = per_frame(&["counters", capture, "--loop", "--frames"])?;
    report("a frame, replayed", seconds(plain));
    report("a frame, under --loop", format_args!("{}, {:+.0}%", seconds(live), 100.0 * (live / plain - 1.0)));
    Ok(())
}

/// An action's spread is the range of its `gpu_duration` over several processes, as a share of their median.
fn spread(what: &str, args: &[&str]) {
    let durations = |_| -> Vec<Option<f64>> {
        let rows = Ran::of(rdscope(args).args(["--select", "gpu_duration", "--json"])).expect(0).json();
        rows.as_array().unwrap().iter().map(|row: &Value| row["counters"]["gpu_duration"].as_f64()).collect()
    };
    let runs: Vec<_> = (0..RUNS).map(durations).collect();
    let of_action = |action: usize| {
        let times: Vec<_> = runs.iter().map(|run| run[action]).collect::<Option<_>>()?;
        let [least, middle, most] = [0.0, 0.5, 1.0].map(|share| quantile(times.iter().copied(), share));
        (middle > 0.0).then(|| 100.0 * (most - least) / middle)
    };
    let spreads: Vec<_> = (0..runs[0].len()).filter_map(of_action).collect();
    let (usual, wide) = (median(spreads.iter().copied()), quantile(spreads.iter().copied(), 0.95));
    report(what, format_args!("median {usual:.1}%; 95% within {wide:.1}%; {} actions", spreads.len()));
}

fn per_frame(args: &[&str]) -> Result<f64> {
    let [short, long] = FRAMES.map(|frames| cost(&[args, &[&frames.to_string()]].concat()));
    Ok((long?.seconds - short?.seconds) / f64::from(FRAMES[1] - FRAMES[0]))
}
