//! `rdscope counters --loop --select`

use std::{
    io::{self, Write},
    ops::ControlFlow,
};

use anyhow::Result;
use rdc_protocol::{
    Command, Reply,
    counters::{self, Counter, GPU_DURATION, Unit},
};
use rdc_views::{profile::format, text::printable};
use serde_json::json;

use crate::cli::{output, replayer::Replayer};

/// JSON has the form of the plain loop's: one array if the loop ends, and otherwise an object on each line.
pub fn run(replayer: &mut Replayer, frames: Option<u64>, select: Vec<String>, is_json: bool) -> Result<()> {
    let (mut counters, mut seen, mut printed) = (Vec::new(), 0, Ok(()));
    let is_array = is_json && frames.is_some();
    let outcome = replayer.ask(Command::Counters(counters::Command::LiveValues { frames, select }), &mut |reply| {
        match reply {
            Reply::Counters(counters::Reply::LiveCounters(listed)) => counters = listed,
            Reply::Counters(counters::Reply::FrameValues { seconds, values }) if printed.is_ok() => {
                seen += 1;
                let named = counters.iter().map(|Counter { key, unit, .. }| (&**key, *unit)).zip(values);
                let named = [((GPU_DURATION, Unit::Seconds), seconds)].into_iter().chain(named);
                let line = spell(seen, named.filter_map(|((key, unit), value)| Some((key, unit, value?))), is_json);
                printed = print(&match seen {
                    _ if !is_array => format!("{line}\n"),
                    1 => format!("[\n{line}"),
                    _ => format!(",\n{line}"),
                });
            }
            _ => {}
        }
        if printed.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    printed?;
    if is_array && seen > 0 {
        print("\n]\n")?;
    }
    outcome.map(drop)
}

fn spell<'a>(frame: u64, values: impl Iterator<Item = (&'a str, Unit, f64)>, is_json: bool) -> String {
    if is_json {
        let counters = values.map(|(key, _, value)| (key, value)).collect();
        return json!(super::live::LiveRow { frame, counters }).to_string();
    }
    let values: Vec<_> =
        values.map(|(key, unit, value)| format!("{} {}", printable(key), format(unit, value))).collect();
    format!("Frame {frame}: {}", values.join(", "))
}

fn print(text: &str) -> io::Result<()> {
    let mut out = output::stdout();
    out.write_all(text.as_bytes())?;
    out.flush()
}
