//! `rdscope counters --loop`

use std::{
    collections::BTreeMap,
    io::{self, Write},
    ops::ControlFlow,
    time::{Duration, Instant},
};

use anyhow::Result;
use rdc_protocol::{
    Command, Reply,
    counters::{self, GPU_DURATION},
};
use rdc_views::{profile::FrameTimes, text};
use serde::Serialize;
use serde_json::json;

use crate::cli::{output, replayer::Replayer};

/// People get a line for the frames of each such stretch.
const PERIOD: Duration = Duration::from_secs(1);

/// One frame of a live run.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct LiveRow<'a> {
    pub frame: u64,
    pub counters: BTreeMap<&'a str, f64>,
}

struct Printer {
    is_json: bool,
    /// A loop that ends gives one JSON array. One that does not gives a JSON object on each line.
    has_end: bool,
    /// Those that are still to be summed up.
    times: Vec<f64>,
    seen: usize,
    unprinted: usize,
    printed_at: Instant,
}

pub fn run(replayer: &mut Replayer, frames: Option<u64>, is_json: bool) -> Result<()> {
    let (has_end, printed_at) = (frames.is_some(), Instant::now());
    let (mut printer, mut printed) =
        (Printer { is_json, has_end, times: Vec::new(), seen: 0, unprinted: 0, printed_at }, Ok(()));
    let outcome = replayer.ask(Command::Counters(counters::Command::Live { frames }), &mut |reply| {
        if let (Reply::Counters(counters::Reply::FrameTimes(times)), Ok(())) = (reply, &printed) {
            printed = if is_json { printer.rows(&times) } else { printer.lines(&times) };
        }
        if printed.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    printed?;
    printer.finish()?;
    outcome.map(drop)
}

impl Printer {
    fn rows(&mut self, times: &[f64]) -> io::Result<()> {
        let mut out = output::stdout();
        for seconds in times {
            self.seen += 1;
            let row = json!(LiveRow { frame: self.seen as u64, counters: [(GPU_DURATION, *seconds)].into() });
            match self.seen {
                _ if !self.has_end => writeln!(out, "{row}"),
                1 => write!(out, "[\n{row}"),
                _ => write!(out, ",\n{row}"),
            }?;
        }
        out.flush()
    }

    fn lines(&mut self, times: &[f64]) -> io::Result<()> {
        self.times.extend(times);
        self.unprinted += times.len();
        if self.printed_at.elapsed() >= PERIOD {
            sum_up("", &self.times[self.times.len() - self.unprinted..])?;
            (self.unprinted, self.printed_at) = (0, Instant::now());
            if !self.has_end {
                self.times.clear();
            }
        }
        Ok(())
    }

    fn finish(&self) -> io::Result<()> {
        match (self.is_json, self.has_end) {
            (true, true) => writeln!(io::stdout(), "{}\n]", if self.seen == 0 { "[" } else { "" }),
            (false, true) => sum_up("In all, ", &self.times),
            (_, false) => Ok(()),
        }
    }
}

fn sum_up(opening: &str, times: &[f64]) -> io::Result<()> {
    let Some(percentiles) = FrameTimes::of(times.iter().copied()) else { return Ok(()) };
    let figures = percentiles.labelled().map(|(label, seconds)| format!("{label} {}", text::seconds(seconds)));
    writeln!(io::stdout(), "{opening}{} frames: {}", text::count(times.len() as u64), figures.join(", "))
}
