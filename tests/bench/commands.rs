//! The time and peak memory of whole commands.

use std::{
    fmt,
    io::{BufRead, BufReader},
    process::Stdio,
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use rdc_views::text::seconds;
use wait4::Wait4;

use crate::{median, rdscope, report};

const RUNS: usize = 3;
/// A command that takes longer is run once.
const LONG_SECONDS: f64 = 10.0;

pub struct Cost {
    pub seconds: f64,
    /// Of the process or its replay process, whichever is larger.
    pub resident_bytes: u64,
}

impl fmt::Display for Cost {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}, {:.1} MB", seconds(self.seconds), self.resident_bytes as f64 / 1e6)
    }
}

pub fn inspecting(capture: &str) -> Result<()> {
    let draw = last_draw(capture)?.to_string();
    show(&["events", capture, "--json"])?;
    show(&["state", capture, "--event", &draw, "--json"])?;
    show(&["export", capture, "--format", "xml"])?;
    show(&["diff", capture, capture])
}

pub fn replaying(capture: &str) -> Result<()> {
    let out = tempfile::tempdir()?;
    show(&["replay", capture, "--out", &out.path().to_string_lossy()])?;
    show(&["counters", capture, "--json", "--repeats", "1"])
}

/// With one sample on a software driver, times and counts share a pass. Everywhere else they do not.
pub fn counter_passes(capture: &str) -> Result<()> {
    let time = |flags: &[&str]| cost(&[&["counters", capture, "--json"], flags].concat()).map(|cost| cost.seconds);
    report("one sample, one pass", seconds(time(&["--repeats", "1"])?));
    let times = time(&["--repeats", "1", "--select", "time,cpu"])?;
    let counts = time(&["--repeats", "1", "--select", "pipeline"])?;
    report("one sample, separate passes", seconds(times + counts));
    report("the default", seconds(time(&[])?));
    Ok(())
}

pub fn cost(args: &[&str]) -> Result<Cost> {
    cost_with(args, &[])
}

pub fn cost_with(args: &[&str], environment: &[(&str, &str)]) -> Result<Cost> {
    let once = |args| once(args, environment);
    let mut runs = vec![once(args)?];
    while runs.len() < RUNS && runs[0].seconds < LONG_SECONDS {
        runs.push(once(args)?);
    }
    let resident_bytes = runs.iter().map(|run| run.resident_bytes).max().unwrap_or_default();
    Ok(Cost { seconds: median(runs.iter().map(|run| run.seconds)), resident_bytes })
}

fn once(args: &[&str], environment: &[(&str, &str)]) -> Result<Cost> {
    let start = Instant::now();
    let ended =
        rdscope(args).envs(environment.iter().copied()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?.wait4()?;
    ensure!(ended.status.success(), "`rdscope {}` failed: {}", args.join(" "), ended.status);
    Ok(Cost { seconds: start.elapsed().as_secs_f64(), resident_bytes: ended.rusage.maxrss })
}

fn show(args: &[&str]) -> Result<()> {
    report(args[0], cost(args)?);
    Ok(())
}

/// A child's peak memory starts from its parent's, so the list is never held whole.
fn last_draw(capture: &str) -> Result<u64> {
    let mut events = rdscope(&["events", capture]).stdout(Stdio::piped()).spawn()?;
    let lines = BufReader::new(events.stdout.take().expect("it was piped")).lines().map_while(Result::ok);
    let last = lines.filter(|line| line.split_whitespace().nth(1) == Some("draw")).last();
    events.wait()?;
    Ok(last.context("it has no draw")?.trim_start().split([' ', '?']).next().unwrap_or_default().parse()?)
}
