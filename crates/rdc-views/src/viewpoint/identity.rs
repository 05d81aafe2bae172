//! A name for an event that stays the same when replay gives the events other IDs.

use std::{fmt, num::ParseIntError, ops::RangeInclusive, str::FromStr};

use rdc_core::frame::{Eid, Frame, Part};
use serde::{Deserialize, Serialize};

/// Settling only adds events to a call's own run of events, so it changes no chunk's number of runs. Links and notes
/// store this as its text, `CHUNK.RUN.STEP`, so that must never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct EventIdentity {
    chunk: u32,
    /// Which of the chunk's runs of events: a command buffer can be submitted many times.
    run: u32,
    step: Step,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    FromStart(u32),
    /// The event that closes a multi-draw, however many draws that has.
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FoundEvent {
    pub eid: Eid,
    /// If not, the event is a draw that only the GPU knows of, and `eid` is the call that makes it.
    pub is_exact: bool,
}

impl EventIdentity {
    /// `None` if the frame has no such event.
    pub fn of(frame: &Frame, eid: Eid) -> Option<Self> {
        let event = frame.event(eid)?;
        let (run, events) = (0..).zip(runs(frame, event.chunk)).find(|(_, events)| events.contains(&eid))?;
        let is_end = event.part == Part::Close && eid == *events.end();
        Some(Self {
            chunk: event.chunk,
            run,
            step: if is_end { Step::End } else { Step::FromStart(eid - events.start()) },
        })
    }

    /// `None` if the frame does not have the call.
    pub fn find(self, frame: &Frame) -> Option<FoundEvent> {
        let events = runs(frame, self.chunk).nth(self.run as usize)?;
        let eid = match self.step {
            Step::FromStart(step) => events.start().saturating_add(step),
            Step::End => *events.end(),
        };
        let is_exact = Self::of(frame, eid) == Some(self);
        Some(FoundEvent { eid: if is_exact { eid } else { *events.start() }, is_exact })
    }
}

/// Each stretch of consecutive events that come from one chunk.
fn runs(frame: &Frame, chunk: u32) -> impl Iterator<Item = RangeInclusive<Eid>> {
    let mut last = 0;
    frame.events().chunk_by(|a, b| a.chunk == b.chunk).filter_map(move |run| {
        let first = last + 1;
        last += run.len() as Eid;
        (run[0].chunk == chunk).then_some(first..=last)
    })
}

impl fmt::Display for EventIdentity {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}.{}.", self.chunk, self.run)?;
        match self.step {
            Step::FromStart(step) => write!(out, "{step}"),
            Step::End => out.write_str("end"),
        }
    }
}

impl FromStr for EventIdentity {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, ParseIntError> {
        let mut parts = text.splitn(3, '.');
        let [chunk, run, step] = [(); 3].map(|()| parts.next().unwrap_or_default());
        let step = if step == "end" { Step::End } else { Step::FromStart(step.parse()?) };
        Ok(Self { chunk: chunk.parse()?, run: run.parse()?, step })
    }
}

impl From<EventIdentity> for String {
    fn from(identity: EventIdentity) -> Self {
        identity.to_string()
    }
}

impl TryFrom<String> for EventIdentity {
    type Error = ParseIntError;

    fn try_from(text: String) -> Result<Self, ParseIntError> {
        text.parse()
    }
}
