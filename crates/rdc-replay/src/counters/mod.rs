//! Measures a frame: one scheduler for every source of counters.
//!
//! `boundaries` lists the rows to measure, `schedule` packs rows and counters into passes, `pass` runs each one, and
//! `samples` turns its readings into statistics. Back ends describe their counters with [`builtin`] and [`vendor`].

pub(crate) mod boundaries;
pub mod builtin;
mod host;
mod layers;
mod live;
mod pass;
pub mod sampled;
mod samples;
mod sampling;
mod schedule;
mod select;
mod source;
#[cfg(test)]
mod tests;
pub mod vendor;

use std::collections::BTreeMap;

use rdc_core::{Capture, Progress, frame::Frame};
use rdc_protocol::{
    Device,
    counters::{Command, Reply, Settings},
};

pub(crate) use self::sampling::throughputs;
use self::{samples::Cell, schedule::Schedule};
use crate::{Journal, Measure, Result, fault};

/// The most rows in one reply.
const BATCH: usize = 4096;

/// What a request is answered from.
pub struct Subject<'a> {
    pub capture: &'a Capture,
    pub frame: &'a Frame,
    pub device: Device,
    pub meter: &'a mut dyn Measure,
    pub journal: &'a Journal,
}

/// Gives the final reply. Earlier ones go to `stream`.
pub fn answer(command: Command, mut subject: Subject, stream: &mut dyn FnMut(Reply)) -> Result<Reply> {
    match command {
        Command::List => return Ok(Reply::List(select::offered(&mut subject))),
        Command::Plan(settings) => return Ok(Reply::Planned(Schedule::new(settings, &mut subject)?.plan)),
        Command::MachineCode { eid } => return subject.meter.machine_code(eid).map(Reply::MachineCode),
        Command::Measure(settings) => measure(settings, subject, stream)?,
        Command::Live { frames } => live::run(frames, subject, stream)?,
        Command::LiveValues { frames, select } => sampling::live(frames, &select, subject, stream)?,
        _ => return Err(fault!(BadRequest, "this sidecar does not know that request")),
    }
    Ok(Reply::Finished)
}

fn measure(settings: Settings, mut subject: Subject, stream: &mut dyn FnMut(Reply)) -> Result<()> {
    let schedule = Schedule::new(settings, &mut subject)?;
    let Subject { capture, frame, journal, .. } = subject;
    stream(Reply::Started(schedule.plan.clone()));
    for batch in schedule.rows.chunks(BATCH) {
        journal.check_cancelled()?;
        stream(Reply::Rows(batch.iter().map(|row| row.describe(capture, frame)).collect()));
    }
    for (counter, recorded) in schedule.recorded() {
        let cells = schedule.rows.iter().zip(0..).map(|(row, index)| {
            journal.progress(index.into(), schedule.rows.len() as u64);
            Cell { row: index, summary: recorded.read(capture, frame, row.span).map(samples::exactly) }
        });
        send(counter, cells, stream);
    }

    let mut progress = Progress { done: 0, total: schedule.plan.runs };
    for pass in &schedule.passes {
        let (columns, tracks) = pass.run(&schedule.plan, &schedule.rows, &mut subject, &mut |runs| {
            progress.done += u64::from(runs);
            stream(Reply::Ran(progress));
        })?;
        for column in columns {
            journal.check_cancelled()?;
            send(column.counter, column.cells(), stream);
        }
        tracks.into_iter().map(Reply::Tracks).for_each(&mut *stream);
    }
    Ok(())
}

/// Streams one counter's value for each row, or the reason that it is missing.
fn send(counter: u32, cells: impl Iterator<Item = Cell>, stream: &mut dyn FnMut(Reply)) {
    let mut cells = cells.peekable();
    while cells.peek().is_some() {
        let mut values = Vec::new();
        let mut absent = BTreeMap::<_, Vec<_>>::new();
        for Cell { row, summary } in cells.by_ref().take(BATCH) {
            match summary {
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
