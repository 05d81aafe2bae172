//! A listing's rows, and where among them an event or a chunk is.

use std::{ops::Range, rc::Rc};

use rdc_core::frame::Eid;
use rdc_views::outline::Line;
use serde::{Deserialize, Serialize};

use super::{Details, Fold, Listing, Row, Show, Stateful, Stateless, Subject, first_event, split_actions, window};
use crate::{Session, queries::filter::supplies};

/// What a row selects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Position {
    pub subject: Subject,
    /// The row is that of a pass, which selects its last draw.
    #[serde(default)]
    pub is_pass: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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

pub(super) struct Tree<'a> {
    pub session: &'a Session,
    pub details: &'a dyn Details,
    pub listing: Listing,
    /// The events with every row open. A listing of chunks has none.
    pub lines: Rc<Vec<Line>>,
    /// For each row, the index of its line or of its chunk.
    pub rows: Rc<Vec<u32>>,
}

/// The part of a listing that decides its lines, so that closing a row repeats no search.
#[derive(Clone, PartialEq)]
struct Filter {
    show: Show,
    search: String,
    /// How often counters have been supplied, which a filter may name.
    supplies: u32,
}

impl<'a> Tree<'a> {
    pub fn new(session: &'a Session, listing: Listing) -> Self {
        Self::with_details(session, &Stateful, listing)
    }

    /// `None` if the listing needs state.
    pub fn early(session: &'a Session, listing: Listing) -> Option<Self> {
        Stateless::can_list(session, &listing).then(|| Self::with_details(session, &Stateless, listing))
    }

    fn with_details(session: &'a Session, details: &'a dyn Details, listing: Listing) -> Self {
        let filter = Filter { show: listing.show, search: listing.search.clone(), supplies: supplies(session) };
        if listing.show == Show::Chunks {
            let rows = session.cached_for(&filter, || details.chunks(session, &listing));
            return Self { session, details, listing, lines: Rc::default(), rows };
        }
        let lines = session.cached_for(&filter, || details.lines(session, &listing));
        let rows = unfolded(session, &listing, &lines);
        Self { session, details, listing, lines, rows }
    }

    pub fn toggle(&mut self, fold: Fold) {
        self.listing.folds.toggle(fold);
        self.rows = unfolded(self.session, &self.listing, &self.lines);
    }

    pub fn row_count(&self) -> u32 {
        self.rows.len() as u32
    }

    /// `None` for the row of a chunk.
    pub fn line(&self, row: u32) -> Option<&Line> {
        self.lines.get(*self.rows.get(row as usize)? as usize)
    }

    /// The chunk behind one of `rows`.
    pub fn chunk(&self, index: u32) -> Option<u32> {
        match self.lines.get(index as usize) {
            Some(line) => Some(self.session.frame().event(line.eid)?.chunk),
            None => Some(index),
        }
    }

    /// Whether one of `rows` can be opened and closed.
    pub fn has_children(&self, index: u32) -> bool {
        matches!(self.lines.get(index as usize..), Some([line, next, ..]) if next.depth > line.depth)
    }

    pub fn describe(&self, rows: Range<u32>) -> Vec<Row> {
        let describe = |&index: &u32| match self.listing.show {
            Show::Chunks => Row::of_chunk(self.session, self.details, index),
            _ => Row::of_line(self, index),
        };
        window(&self.rows, rows).map(describe).collect()
    }

    /// What one of `rows` selects.
    pub fn position(&self, index: u32) -> Position {
        let Some(line) = self.lines.get(index as usize) else {
            return Position { subject: Subject::Chunk(index), is_pass: false };
        };
        let is_pass = line.pass.is_some();
        Position { subject: Subject::Event(if is_pass { self.last_work(line) } else { line.eid }), is_pass }
    }

    /// The last event of a pass on which the GPU spends time, or else its first.
    fn last_work(&self, pass: &Line) -> Eid {
        let (earlier, _) = split_actions(self.session, pass.last + 1);
        let mut inside = earlier.iter().rev().take_while(|action| action.eid >= pass.eid);
        inside.find(|action| action.kind.is_work()).map_or(pass.eid, |action| action.eid)
    }

    /// `None` for a chunk that is no event.
    pub fn event_of(&self, subject: Subject) -> Option<Eid> {
        match subject {
            Subject::Event(eid) => Some(eid),
            Subject::Chunk(chunk) => first_event(self.session, chunk),
        }
    }

    pub fn locate(&self, position: Position) -> Located {
        let located = match (self.listing.show, position.subject) {
            (Show::Chunks, Subject::Chunk(chunk)) => Some(self.locate_chunk(chunk)),
            (Show::Chunks, Subject::Event(eid)) => {
                self.session.frame().event(eid).map(|it| self.locate_chunk(it.chunk))
            }
            (_, Subject::Event(eid)) if position.is_pass => self.locate_pass(eid).or(Some(self.locate_event(eid))),
            (_, subject) => self.event_of(subject).map(|eid| self.locate_event(eid)),
        };
        located.unwrap_or(Located::Nowhere)
    }

    fn locate_chunk(&self, chunk: u32) -> Located {
        match self.rows.binary_search(&chunk) {
            Ok(row) => Located::At(row as u32),
            Err(row) => Located::Before(row as u32),
        }
    }

    fn locate_pass(&self, eid: Eid) -> Option<Located> {
        let passes = self.details.passes(self.session);
        let pass = passes.get(passes.partition_point(|pass| *pass.events.end() < eid))?;
        let row = self.rows.partition_point(|&line| self.lines[line as usize].eid < *pass.events.start()) as u32;
        let line = self.line(row)?;
        (line.pass.is_some() && (line.eid..=line.last).contains(&eid)).then_some(Located::At(row))
    }

    fn locate_event(&self, eid: Eid) -> Located {
        let next_row = self.rows.partition_point(|&line| self.lines[line as usize].eid <= eid) as u32;
        let Some(row) = next_row.checked_sub(1) else { return Located::Before(0) };
        let line = &self.lines[self.rows[row as usize] as usize];
        if line.eid == eid && line.pass.is_none() {
            Located::At(row)
        } else if line.last >= eid && !self.listing.is_open(line) {
            Located::Under { row, fold: Fold::of(line) }
        } else {
            Located::Before(next_row)
        }
    }
}

/// The indices of the lines that are under no closed row.
fn unfolded(session: &Session, listing: &Listing, lines: &[Line]) -> Rc<Vec<u32>> {
    session.cached_for(&(listing.clone(), supplies(session)), || {
        let mut rows = Vec::new();
        let mut deepest_shown = u32::MAX;
        for (index, line) in (0..).zip(lines) {
            if line.depth <= deepest_shown {
                rows.push(index);
                deepest_shown = if listing.is_open(line) { u32::MAX } else { line.depth };
            }
        }
        rows
    })
}
