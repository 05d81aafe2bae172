//! What each row of the frame's list says.

use std::ops::Range;

use rdc_core::frame::{Eid, Part, Work};
use rdc_views::{call, outline::Line, text};
use serde::{Deserialize, Serialize};

use super::{Fold, Folds, work_before};
use crate::Session;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Event(Eid),
    Chunk(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Row {
    /// What choosing the row selects.
    pub subject: Subject,
    /// The event's ID, or the chunk's index. A pass has neither.
    pub number: Option<u32>,
    pub is_provisional: bool,
    /// The events that the row stands for. A chunk's row has none.
    pub events: Range<Eid>,
    pub depth: u32,
    /// It is there if rows are under this one.
    pub branch: Option<Branch>,
    /// An action's kind, `call`, `pass`, `chunk`, or `setup` for a chunk before the frame.
    pub kind: String,
    pub name: String,
    pub arguments: String,
    pub bookmark: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Branch {
    pub fold: Fold,
    pub is_open: bool,
}

impl Row {
    pub(super) fn of_chunk(session: &Session, index: u32) -> Self {
        let chunk = session.capture().chunk(index);
        let is_in_frame = session.capture().frame_chunks().contains(&index);
        Self {
            subject: Subject::Chunk(index),
            number: Some(index),
            is_provisional: false,
            events: 0..0,
            depth: 0,
            branch: None,
            kind: if is_in_frame { "chunk" } else { "setup" }.into(),
            name: chunk.name().into(),
            arguments: call::arguments(&chunk, &session.resources()),
            bookmark: None,
        }
    }

    /// An event's row, outside any tree.
    pub(super) fn of_event(session: &Session, eid: Eid) -> Self {
        let action = session.frame().action(eid);
        let last = action.map_or(eid, |action| action.last);
        Self {
            subject: Subject::Event(eid),
            number: Some(eid),
            is_provisional: session.is_provisional(eid),
            events: eid..last + 1,
            depth: 0,
            branch: None,
            kind: action.map_or("call", |action| action.kind.name()).into(),
            name: session.short_name(eid),
            arguments: arguments(session, eid),
            bookmark: session.bookmark(eid),
        }
    }

    pub(super) fn of_line(session: &Session, lines: &[Line], index: usize, folds: &Folds) -> Self {
        let line = &lines[index];
        let has_children = lines.get(index + 1).is_some_and(|next| next.depth > line.depth);
        let row = Self {
            events: line.eid..line.last + 1,
            depth: line.depth,
            branch: has_children.then(|| Branch { fold: Fold::of(line), is_open: folds.is_open(line) }),
            ..Self::of_event(session, line.eid)
        };
        let Some(pass) = line.pass else { return row };
        let pass = &session.passes()[pass as usize];
        let last_work = work_before(session, line.last + 1).unwrap_or(0);
        Self {
            subject: Subject::Event(last_work.max(line.eid)),
            number: None,
            kind: "pass".into(),
            name: pass.name.clone(),
            arguments: text::printable(&pass.targets).to_string(),
            bookmark: None,
            ..row
        }
    }
}

/// A marker has none, because its text is its name.
fn arguments(session: &Session, eid: Eid) -> String {
    let Some(event) = session.frame().event(eid) else { return String::new() };
    let action = session.frame().action(eid);
    if action.is_some_and(|action| action.label.is_some()) {
        return String::new();
    }
    match (event.part, action.map_or(Work::None, |action| action.work)) {
        (Part::Draw(_), Work::Draw(draw)) => format!("{}, {}", draw.vertices, draw.instances),
        (Part::Draw(_), Work::Groups([x, y, z])) => format!("{x}, {y}, {z}"),
        (Part::Call | Part::Batch(0) | Part::Begin, _) => {
            call::arguments(&session.capture().chunk(event.chunk), &session.resources())
        }
        _ => String::new(),
    }
}
