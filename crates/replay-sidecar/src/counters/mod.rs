//! Measures a frame: one scheduler for every source of counters.
//!
//! [`rows`] lists what is measured, [`schedule`] packs rows and counters into passes, and [`pass`] runs each one.

pub mod builtin;
mod host;
mod live;
mod pass;
mod rows;
mod schedule;
mod select;
#[cfg(test)]
mod tests;
pub mod vendor;

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use rdc_core::{Capture, Progress, frame::Frame};
use rdc_protocol::counters::{Command, Reply, Settings, Summary};

use self::schedule::Schedule;
use crate::replay::{Journal, Replay};

/// The most rows in one reply.
const BATCH: usize = 4096;

/// What a request is answered from.
pub struct Subject<'a> {
    pub capture: &'a Capture,
    pub frame: &'a Frame,
    pub replay: &'a mut dyn Replay,
    pub journal: &'a Journal,
}

/// Gives the final reply. Earlier ones go to `stream`.
pub fn answer(command: Command, mut subject: Subject, stream: &mut dyn FnMut(Reply)) -> Result<Reply> {
    match command {
        Command::List => return Ok(Reply::List(select::offered(subject.replay))),
        Command::Plan(settings) => return Ok(Reply::Planned(Schedule::new(settings, &mut subject)?.plan)),
        Command::Measure(settings) => measure(settings, subject, stream)?,
        Command::Live { frames } => live::run(frames, subject, stream)?,
        _ => bail!("this sidecar does not know that request"),
    }
    Ok(Reply::Finished)
}

fn measure(settings: Settings, mut subject: Subject, stream: &mut dyn FnMut(Reply)) -> Result<()> {
    let schedule = Schedule::new(settings, &mut subject)?;
    let Subject { capture, frame, journal, .. } = subject;
    stream(Reply::Started(schedule.plan.clone()));
    for batch in schedule.rows.chunks(BATCH) {
        journal.go_on()?;
        stream(Reply::Rows(batch.iter().map(|row| row.describe(capture, frame)).collect()));
    }
    for (counter, recorded) in schedule.recorded() {
        let cells = schedule.rows.iter().zip(0..).map(|(row, index)| {
            journal.pulse(index.into(), schedule.rows.len() as u64);
            (index, recorded.read(capture, frame, row.span).map(pass::exactly))
        });
        send(counter, cells, stream);
    }

    let mut progress = Progress { done: 0, total: schedule.plan.runs };
    for pass in &schedule.passes {
        let samples = pass.run(&schedule, &mut subject, &mut |runs| {
            progress.done += u64::from(runs);
            stream(Reply::Ran(progress));
        })?;
        for column in samples {
            journal.go_on()?;
            send(column.counter, column.summaries(), stream);
        }
    }
    Ok(())
}

/// Streams one counter's value for each row, or the reason why it has none.
fn send(
    counter: u32,
    cells: impl Iterator<Item = (u32, Result<Summary, &'static str>)>,
    stream: &mut dyn FnMut(Reply),
) {
    let mut cells = cells.peekable();
    while cells.peek().is_some() {
        let (mut values, mut absent) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for (row, cell) in cells.by_ref().take(BATCH) {
            match cell {
                Ok(summary) => values.push((row, summary)),
                Err(reason) => absent.entry(reason).or_default().push(row),
            }
        }
        if !values.is_empty() {
            stream(Reply::Values { counter, values });
        }
        for (reason, rows) in absent {
            stream(Reply::Absent { counter, reason: reason.into(), rows });
        }
    }
}
