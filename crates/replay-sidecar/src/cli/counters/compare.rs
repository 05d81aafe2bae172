//! `rdscope counters --compare`

use std::io::Write;

use anyhow::{Result, bail};
use rdc_protocol::{
    Command, Reply,
    counters::Per,
    edits::{self, TimeChange, Verdict},
};
use rdc_views::{
    edits::{time_change, timing_sentence},
    text::{printable, seconds},
};

use crate::cli::{output, replayer::Replayer};

/// The frame and its passes, with and without the edits.
pub fn time(replayer: &mut Replayer, pairs: u32) -> Result<Vec<TimeChange>> {
    match replayer.get(Command::Edits(edits::Command::Time { pairs }))?.0 {
        Reply::Edits(edits::Reply::Timed(changes)) => Ok(changes),
        _ => bail!("the replay process did not time the edits"),
    }
}

pub fn run(replayer: &mut Replayer, pairs: u32, is_json: bool) -> Result<()> {
    let changes = time(replayer, pairs)?;
    if is_json {
        return Ok(output::json_rows(changes)?);
    }
    // Of many passes that nothing changed, one in twenty would seem to have changed.
    let edited = changes.iter().filter(|timed| timed.is_edited);
    output::table(&[">EID", "Name", ">Original", ">Edited", ">Change", "95% interval", "Verdict"], edited.map(row))?;
    let mut out = output::stdout();
    for frame in changes.iter().filter(|timed| timed.row.per == Per::Frame) {
        writeln!(out, "\n{}", printable(&timing_sentence(frame)))?;
    }
    Ok(out.flush()?)
}

fn row(timed: &TimeChange) -> Vec<String> {
    let verdict = match timed.verdict() {
        Verdict::Faster => "faster",
        Verdict::Slower => "slower",
        Verdict::Unclear => "unclear",
    };
    vec![
        timed.row.eid.to_string(),
        timed.row.name.clone(),
        seconds(timed.original.median),
        seconds(timed.edited.median),
        time_change(timed.change),
        timed.interval.map(time_change).join(" to "),
        verdict.into(),
    ]
}
