//! Where keys lead in the frame's list. One query takes a run of presses, so that a busy worker loses none.

use rdc_views::outline::{Line, Standing};
use serde::{Deserialize, Serialize};

use super::{Fold, Folds, Listing, Located, Position, Show, Tree};
use crate::{Early, Query, Result, Session};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Move {
    /// Down by so many rows, or up if it is negative. In a search, the rows that only hold results do not count.
    Rows(i32),
    /// To the next draw, dispatch, clear or copy, or the next result of a narrowed listing. It opens the rows around that.
    NextAction,
    PreviousAction,
    /// Opens a closed row, or goes into an open one.
    Open,
    /// Closes an open row, or goes to the row around this one.
    Close,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Step {
    pub listing: Listing,
    pub from: Position,
    pub moves: Vec<Move>,
}

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Stepped {
    pub to: Position,
    pub folds: Folds,
    /// Where `to` is, with those folds.
    pub located: Located,
}

impl Query for Step {
    const NAME: &str = "events.step";
    type Answer = Stepped;

    fn answer(self, session: &Session) -> Result<Stepped> {
        Ok(Tree::new(session, self.listing).walk(self.from, &self.moves))
    }
}

impl Early for Step {
    fn answer_early(self, session: &Session) -> Option<Stepped> {
        Some(Tree::early(session, self.listing)?.walk(self.from, &self.moves))
    }
}

impl Tree<'_> {
    fn walk(mut self, mut position: Position, moves: &[Move]) -> Stepped {
        for &step in moves {
            position = self.step(position, step).unwrap_or(position);
        }
        Stepped { to: position, located: self.locate(position), folds: self.listing.folds }
    }

    /// `None` if the selection stays.
    fn step(&mut self, from: Position, step: Move) -> Option<Position> {
        let is_of_chunks = self.listing.show == Show::Chunks;
        let row = match step {
            Move::Rows(count) => self.row_from(from, count),
            Move::NextAction if is_of_chunks => self.row_from(from, 1),
            Move::PreviousAction if is_of_chunks => self.row_from(from, -1),
            Move::NextAction | Move::PreviousAction => return self.open_action(from, step == Move::NextAction),
            Move::Open => self.open_or_enter(self.row_of(from)?),
            Move::Close => self.close_or_leave(self.row_of(from)?),
        };
        Some(self.position(self.rows[row? as usize]))
    }

    /// Its own row, or the closed one that it is under.
    fn row_of(&self, position: Position) -> Option<u32> {
        match self.locate(position) {
            Located::At(row) | Located::Under { row, .. } => Some(row),
            Located::Before(_) | Located::Nowhere => None,
        }
    }

    fn row_from(&self, from: Position, count: i32) -> Option<u32> {
        let end = self.row_count();
        let (above, below) = match self.locate(from) {
            Located::At(row) | Located::Under { row, .. } => (0..row, row + 1..end),
            // A frame opens with its end selected, from where the first result is the next.
            Located::Before(row) if row == end && self.listing.is_narrowed() => (0..end, 0..end),
            Located::Before(row) => (0..row, row..end),
            Located::Nowhere => (0..0, 0..end),
        };
        let only_holds = |line: &Line| line.standing == Standing::Holder && self.listing.is_open(line);
        let is_stop = |&row: &u32| !(self.listing.is_search() && self.line(row).is_some_and(only_holds));
        let stops = count.unsigned_abs() as usize;
        if count < 0 {
            above.rev().filter(is_stop).take(stops).last()
        } else {
            below.filter(is_stop).take(stops).last()
        }
    }

    fn open_action(&mut self, from: Position, is_later: bool) -> Option<Position> {
        let to = self.position(self.action_from(from, is_later)? as u32);
        while let Located::Under { fold, .. } = self.locate(to) {
            self.toggle(fold);
        }
        Some(to)
    }

    /// The index of its line.
    fn action_from(&self, from: Position, is_later: bool) -> Option<usize> {
        let eid = self.event_of(from.subject).unwrap_or(0);
        let own = self.lines.partition_point(|line| line.eid < eid)..self.lines.partition_point(|line| line.eid <= eid);
        let is_stop = |index: &usize| self.is_action(&self.lines[*index]);
        if !is_later {
            return (0..own.start).rfind(is_stop);
        }
        // As for rows, the first result follows an event that is past them all.
        let wraps = own.start == self.lines.len() && self.listing.is_narrowed();
        (if wraps { 0 } else { own.end }..self.lines.len()).find(is_stop)
    }

    fn is_action(&self, line: &Line) -> bool {
        let is_work = || self.session.frame().action(line.eid).is_some_and(|action| action.kind.is_work());
        match (line.standing, self.listing.show) {
            (Standing::Holder, _) => false,
            (_, Show::Only(_) | Show::Markers) => true,
            (Standing::Found, _) if self.listing.is_search() => true,
            _ => is_work(),
        }
    }

    /// The line of a row that has others under it.
    fn branch(&self, row: u32) -> Option<Line> {
        self.line(row).copied().filter(|_| self.has_children(self.rows[row as usize]))
    }

    fn open_or_enter(&mut self, row: u32) -> Option<u32> {
        let line = self.branch(row)?;
        if self.listing.is_open(&line) {
            return Some(row + 1);
        }
        self.toggle(Fold::of(&line));
        None
    }

    fn close_or_leave(&mut self, row: u32) -> Option<u32> {
        if let Some(line) = self.branch(row).filter(|line| self.listing.is_open(line)) {
            self.toggle(Fold::of(&line));
            return None;
        }
        let depth = self.line(row)?.depth;
        (0..row).rfind(|&above| self.line(above).is_some_and(|line| line.depth < depth))
    }
}
