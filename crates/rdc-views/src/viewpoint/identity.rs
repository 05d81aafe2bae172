//! A name for an event that stays the same when replay gives the events other IDs.

use std::{collections::BTreeMap, fmt, num::ParseIntError, ops::RangeInclusive, str::FromStr};

use rdc_core::frame::{Eid, Frame, Part};
use serde::{Deserialize, Serialize};

/// Settling only adds events to a call's own run of events, so it changes no chunk's number of runs. Links and notes
/// store this as its text, `CHUNK.RUN.STEP`, so that must never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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
        Some(Self { chunk: event.chunk, run, step: Step::to(frame, eid, &events) })
    }

    /// `None` if the frame does not have the call.
    pub fn find(self, frame: &Frame) -> Option<FoundEvent> {
        Some(self.step.take(frame, &runs(frame, self.chunk).nth(self.run as usize)?))
    }

    /// [Finds](Self::find) any number of events, in one pass over the frame.
    pub fn find_each(identities: impl Iterator<Item = Self> + Clone, frame: &Frame) -> BTreeMap<Self, FoundEvent> {
        let mut wanted: BTreeMap<_, _> = identities.clone().map(|identity| (identity.chunk, Vec::new())).collect();
        for (chunk, events) in all_runs(frame) {
            if let Some(runs) = wanted.get_mut(&chunk) {
                runs.push(events);
            }
        }
        let find = |it: Self| Some((it, it.step.take(frame, wanted[&it.chunk].get(it.run as usize)?)));
        identities.filter_map(find).collect()
    }
}

impl Step {
    /// The step that leads to one event of a run.
    fn to(frame: &Frame, eid: Eid, run: &RangeInclusive<Eid>) -> Self {
        let is_end = eid == *run.end() && frame.event(eid).is_some_and(|event| event.part == Part::Close);
        if is_end { Self::End } else { Self::FromStart(eid - run.start()) }
    }

    fn take(self, frame: &Frame, run: &RangeInclusive<Eid>) -> FoundEvent {
        let eid = match self {
            Self::FromStart(step) => run.start().saturating_add(step),
            Self::End => *run.end(),
        };
        let is_exact = run.contains(&eid) && Self::to(frame, eid, run) == self;
        FoundEvent { eid: if is_exact { eid } else { *run.start() }, is_exact }
    }
}

/// Each stretch of consecutive events that come from one chunk, with that chunk.
fn all_runs(frame: &Frame) -> impl Iterator<Item = (u32, RangeInclusive<Eid>)> {
    let mut last = 0;
    frame.events().chunk_by(|a, b| a.chunk == b.chunk).map(move |run| {
        let first = last + 1;
        last += run.len() as Eid;
        (run[0].chunk, first..=last)
    })
}

fn runs(frame: &Frame, chunk: u32) -> impl Iterator<Item = RangeInclusive<Eid>> {
    all_runs(frame).filter_map(move |(own, events)| (own == chunk).then_some(events))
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
