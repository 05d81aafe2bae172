//! The frame as a list: its events as a tree, or the file's chunks.

mod listing;
mod rows;

use std::ops::Range;

use rdc_core::frame::{self, Action, Eid, Kind};
use serde::{Deserialize, Serialize};

pub use self::{
    listing::{Fold, Folds, Listing, Show},
    rows::{Branch, Row, Subject},
};
use super::window;
use crate::{Query, Result, Session};

impl Session {
    /// Every event in order, or only the actions, for a client that takes the whole list at once.
    pub fn events(&self, with_calls: bool) -> impl Iterator<Item = rdc_views::events::Row<'_>> {
        let frame = self.frame();
        let is_listed = move |&eid: &Eid| with_calls || frame.action(eid).is_some_and(|it| it.kind != Kind::Pop);
        (1..=frame.last_eid()).filter(is_listed).filter_map(|eid| rdc_views::events::row(self.capture(), frame, eid))
    }
}

/// How many rows a listing has.
#[derive(Serialize, Deserialize)]
pub struct Count {
    pub listing: Listing,
}

impl Query for Count {
    const NAME: &str = "events.count";
    type Answer = u32;

    fn answer(self, session: &Session) -> Result<u32> {
        Ok(self.listing.rows(session).len() as u32)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Rows {
    pub listing: Listing,
    pub rows: Range<u32>,
}

impl Query for Rows {
    const NAME: &str = "events.rows";
    type Answer = Vec<Row>;

    fn answer(self, session: &Session) -> Result<Vec<Row>> {
        let listed = self.listing.rows(session);
        let indices = window(&listed, self.rows);
        if self.listing.show == Show::Chunks {
            return Ok(indices.map(|&chunk| Row::of_chunk(session, chunk)).collect());
        }
        let lines = self.listing.lines(session);
        Ok(indices.map(|&line| Row::of_line(session, &lines, line as usize, &self.listing.folds)).collect())
    }
}

/// Finds the row of an event or a chunk.
#[derive(Serialize, Deserialize)]
pub struct Locate {
    pub listing: Listing,
    pub subject: Subject,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Located {
    At(u32),
    /// The subject is not listed, and would come before this row.
    Before(u32),
    /// The subject is under a closed row.
    Under {
        row: u32,
        fold: Fold,
    },
    Nowhere,
}

impl Query for Locate {
    const NAME: &str = "events.locate";
    type Answer = Located;

    fn answer(self, session: &Session) -> Result<Located> {
        Ok(match (self.listing.show, self.subject) {
            (Show::Chunks, Subject::Chunk(chunk)) => self.chunk(session, chunk),
            (Show::Chunks, Subject::Event(eid)) => match session.frame().event(eid) {
                Some(event) => self.chunk(session, event.chunk),
                None => Located::Nowhere,
            },
            (_, Subject::Chunk(_)) => Located::Nowhere,
            (_, Subject::Event(eid)) => self.event(session, eid),
        })
    }
}

impl Locate {
    fn chunk(&self, session: &Session, chunk: u32) -> Located {
        match self.listing.rows(session).binary_search(&chunk) {
            Ok(row) => Located::At(row as u32),
            Err(row) => Located::Before(row as u32),
        }
    }

    fn event(&self, session: &Session, eid: Eid) -> Located {
        let lines = self.listing.lines(session);
        let rows = self.listing.rows(session);
        let next_row = rows.partition_point(|&line| lines[line as usize].eid <= eid) as u32;
        let Some(row) = next_row.checked_sub(1) else { return Located::Before(0) };
        let line = &lines[rows[row as usize] as usize];
        if line.eid == eid && line.pass.is_none() {
            Located::At(row)
        } else if line.last >= eid && !self.listing.folds.is_open(line) {
            Located::Under { row, fold: Fold::of(line) }
        } else {
            Located::Before(next_row)
        }
    }
}

/// The row that `row` is under.
#[derive(Serialize, Deserialize)]
pub struct Parent {
    pub listing: Listing,
    pub row: u32,
}

impl Query for Parent {
    const NAME: &str = "events.parent";
    type Answer = Option<u32>;

    fn answer(self, session: &Session) -> Result<Option<u32>> {
        let rows = self.listing.rows(session);
        if self.listing.show == Show::Chunks || self.row as usize >= rows.len() {
            return Ok(None);
        }
        let lines = self.listing.lines(session);
        let depth = |row: u32| lines[rows[row as usize] as usize].depth;
        Ok((0..self.row).rfind(|&row| depth(row) < depth(self.row)))
    }
}

/// The next or previous event on which the GPU spends time.
#[derive(Serialize, Deserialize)]
pub struct Neighbour {
    pub eid: Eid,
    pub is_later: bool,
}

impl Query for Neighbour {
    const NAME: &str = "events.neighbour";
    type Answer = Option<Eid>;

    fn answer(self, session: &Session) -> Result<Option<Eid>> {
        Ok(if self.is_later { work_after(session, self.eid) } else { work_before(session, self.eid) })
    }
}

fn work_after(session: &Session, eid: Eid) -> Option<Eid> {
    let (_, later) = split_actions(session, eid.saturating_add(1));
    later.iter().find(|action| action.kind.is_work()).map(|action| action.eid)
}

fn work_before(session: &Session, eid: Eid) -> Option<Eid> {
    let (earlier, _) = split_actions(session, eid);
    earlier.iter().rfind(|action| action.kind.is_work()).map(|action| action.eid)
}

/// The actions before `eid`, and those from it on.
fn split_actions(session: &Session, eid: Eid) -> (&[Action], &[Action]) {
    let actions = session.frame().actions();
    actions.split_at(actions.partition_point(|action| action.eid < eid))
}

/// The run of calls that holds an event: from just after the previous action, up to and with the next one.
#[derive(Serialize, Deserialize)]
pub struct Run {
    pub eid: Eid,
}

impl Query for Run {
    const NAME: &str = "events.run";
    type Answer = Range<Eid>;

    fn answer(self, session: &Session) -> Result<Range<Eid>> {
        let (earlier, later) = split_actions(session, self.eid);
        let first = earlier.last().map_or(1, |action| action.eid + 1);
        let last = later.first().map_or(session.frame().last_eid(), |action| action.eid);
        Ok(first..last + 1)
    }
}

/// A row for each event of a range, outside any tree.
#[derive(Serialize, Deserialize)]
pub struct Calls {
    pub events: Range<Eid>,
}

impl Query for Calls {
    const NAME: &str = "events.calls";
    type Answer = Vec<Row>;

    fn answer(self, session: &Session) -> Result<Vec<Row>> {
        let last = session.frame().last_eid();
        Ok(self.events.take_while(|&eid| eid <= last).map(|eid| Row::of_event(session, eid)).collect())
    }
}

/// The bytes that settled the frame, with which a second session of the capture gets the same IDs.
#[derive(Serialize, Deserialize)]
pub struct Readbacks;

impl Query for Readbacks {
    const NAME: &str = "events.readbacks";
    type Answer = frame::Readbacks;

    fn answer(self, session: &Session) -> Result<frame::Readbacks> {
        Ok(session.readbacks().cloned().unwrap_or_default())
    }
}
