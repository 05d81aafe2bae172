//! What each row of the frame's list says. This runs in the worker.

use std::ops::Range;

use rdc_core::frame::{Action, Part, Work};
use rdc_views::call;

use super::listing::{Fold, Folds, Listed, Listing, Show, fold, neighbour};
use crate::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Subject {
    Event(Eid),
    Chunk(u32),
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    /// What choosing it selects.
    pub subject: Subject,
    /// Its ID, or a chunk's index. A pass has none.
    pub number: String,
    /// The first and last of the events that it stands for.
    pub events: Option<(Eid, Eid)>,
    pub depth: u32,
    /// If rows are under it, with whether they show.
    pub fold: Option<(Fold, bool)>,
    pub kind: String,
    pub name: String,
    pub arguments: String,
    pub bookmark: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Rows(pub Listing, pub Range<u32>);

impl Query for Rows {
    type Answer = Vec<Row>;

    fn answer(self, open: &Open) -> Result<Vec<Row>> {
        Ok(self.0.with(open, |listed, listing| {
            let indices = self.1.map_while(|row| listed.rows.get(row as usize).copied());
            match listing.show {
                Show::Chunks => indices.map(|chunk| chunk_row(open, chunk)).collect(),
                _ => indices.map(|line| event_row(open, listed, &listing.folds, line as usize)).collect(),
            }
        }))
    }
}

fn chunk_row(open: &Open, index: u32) -> Row {
    let chunk = open.capture.chunk(index);
    Row {
        subject: Subject::Chunk(index),
        number: index.to_string(),
        events: None,
        depth: 0,
        fold: None,
        kind: if open.capture.frame_chunks().contains(&index) { "chunk" } else { "setup" }.into(),
        name: chunk.name().into(),
        arguments: call::arguments(&chunk, &open.resources()),
        bookmark: None,
    }
}

/// An event's row, outside any tree.
pub fn plain_row(open: &Open, eid: Eid) -> Row {
    let (frame, action) = (open.frame, open.frame.action(eid));
    let is_provisional = frame.provisional_after().is_some_and(|first| eid > first);
    Row {
        subject: Subject::Event(eid),
        number: format!("{}{eid}", if is_provisional { "≥" } else { "" }),
        events: Some((eid, action.map_or(eid, |action| action.last))),
        depth: 0,
        fold: None,
        kind: action.map_or("call", |action| action.kind.name()).into(),
        name: open.short_name(eid),
        arguments: arguments(open, eid, action),
        bookmark: open.bookmark(eid),
    }
}

fn event_row(open: &Open, listed: &Listed, folds: &Folds, index: usize) -> Row {
    let line = &listed.lines[index];
    let has_children = listed.lines.get(index + 1).is_some_and(|next| next.depth > line.depth);
    let row = Row {
        events: Some((line.eid, line.last)),
        depth: line.depth,
        fold: has_children.then(|| (fold(line), folds.is_open(line))),
        ..plain_row(open, line.eid)
    };
    let Some(pass) = line.pass.map(|pass| open.passes()[pass as usize].clone()) else { return row };
    Row {
        subject: Subject::Event(neighbour(open, line.last + 1, false).unwrap_or(0).max(line.eid)),
        number: String::new(),
        kind: "pass".into(),
        name: pass.name,
        arguments: text::printable(&pass.targets).to_string(),
        bookmark: None,
        ..row
    }
}

fn arguments(open: &Open, eid: Eid, action: Option<&Action>) -> String {
    let Some(event) = open.frame.event(eid).filter(|_| action.is_none_or(|action| action.label.is_none())) else {
        return String::new();
    };
    match (event.part, action.map_or(Work::None, |action| action.work)) {
        (Part::Draw(_), Work::Draw(draw)) => format!("{}, {}", draw.vertices, draw.instances),
        (Part::Draw(_), Work::Groups([x, y, z])) => format!("{x}, {y}, {z}"),
        (Part::Call | Part::Batch(0) | Part::Begin, _) => {
            call::arguments(&open.capture.chunk(event.chunk), &open.resources())
        }
        _ => String::new(),
    }
}
