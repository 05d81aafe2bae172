//! Which rows the frame's list has, and how to find one. This runs in the worker.

use std::{cell::RefCell, collections::BTreeSet};

use rdc_core::{
    Progress,
    frame::{Action, Kind},
};
use rdc_views::{
    outline::{self, Line},
    search::Search,
};

use super::rows::Subject;
use crate::{prelude::*, worker::report};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Show {
    Actions,
    Calls,
    Only(Kind),
    Markers,
    /// The file's chunks, in place of the frame's events.
    Chunks,
}

/// Tells apart the rows that can be closed: by their event, and whether they are a pass.
pub type Fold = (Eid, bool);

#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Folds {
    pub are_closed: bool,
    pub exceptions: BTreeSet<Fold>,
}

impl Folds {
    pub fn toggle(&mut self, fold: Fold) {
        if !self.exceptions.remove(&fold) {
            self.exceptions.insert(fold);
        }
    }

    pub fn is_open(&self, line: &Line) -> bool {
        self.are_closed == self.exceptions.contains(&fold(line))
    }
}

pub fn fold(line: &Line) -> Fold {
    (line.eid, line.pass.is_some())
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listing {
    pub show: Show,
    pub search: String,
    pub folds: Folds,
}

/// The latest listing's rows.
#[derive(Default)]
pub struct Listed {
    of: Option<Listing>,
    pub lines: Vec<Line>,
    /// Indices of `lines`, or of chunks.
    pub rows: Vec<u32>,
}

impl Listing {
    pub fn with<T>(self, open: &Open, read: impl FnOnce(&Listed, &Self) -> T) -> T {
        let listed = open.cached(RefCell::<Listed>::default);
        let listed = &mut *listed.borrow_mut();
        if listed.of.as_ref() != Some(&self) {
            if self.show == Show::Chunks {
                listed.rows = self.chunks(open);
            } else {
                if listed.of.as_ref().is_none_or(|old| old.show != self.show || old.search != self.search) {
                    listed.lines = self.lines(open);
                }
                listed.rows = self.unfolded(&listed.lines);
            }
        }
        let answer = read(listed, &self);
        listed.of = Some(self);
        answer
    }

    fn chunks(&self, open: &Open) -> Vec<u32> {
        let (resources, total) = (open.resources(), open.capture.chunk_count());
        let mut search = Search::new(open.capture, &resources, &self.search);
        let is_found = |&chunk: &u32| search.as_mut().is_none_or(|search| search.finds_chunk(pulse(chunk, total)));
        (0..total).filter(is_found).collect()
    }

    fn lines(&self, open: &Open) -> Vec<Line> {
        let (frame, resources, passes) = (open.frame, open.resources(), open.passes());
        let mut search = Search::new(open.capture, &resources, &self.search);
        // Whoever searches wants the calls that set state too.
        let show = if search.is_some() && self.show == Show::Actions { Show::Calls } else { self.show };
        let wanted = |action: Option<&Action>| match (show, action.map(|action| action.kind)) {
            (Show::Only(only), kind) => kind == Some(only),
            (Show::Markers, kind) => matches!(kind, Some(Kind::Region | Kind::Marker)),
            (Show::Actions, kind) => !matches!(kind, None | Some(Kind::Pop)),
            _ => true,
        };
        outline::lines(frame, &passes, wanted, |line| {
            let Some(search) = &mut search else { return true };
            let label = frame.action(pulse(line.eid, frame.last_eid())).and_then(|action| action.label.as_deref());
            match (line.pass.map(|pass| &passes[pass as usize]), label) {
                (Some(pass), _) => search.finds_text(&format!("{} {}", pass.name, pass.targets)),
                (None, Some(label)) => search.finds_text(label),
                (None, None) => frame.event(line.eid).is_some_and(|event| search.finds_chunk(event.chunk)),
            }
        })
    }

    fn unfolded(&self, lines: &[Line]) -> Vec<u32> {
        let mut hidden_below = u32::MAX;
        let shown = (0..).zip(lines).filter(|(_, line)| {
            let is_shown = line.depth <= hidden_below;
            if is_shown {
                hidden_below = if self.folds.is_open(line) { u32::MAX } else { line.depth };
            }
            is_shown
        });
        shown.map(|(index, _)| index).collect()
    }
}

/// Reports a search's progress now and then, and gives `done` back.
fn pulse(done: u32, total: u32) -> u32 {
    if done % 0x4000 == 0x3fff {
        _ = report(Progress { done: done.into(), total: total.into() });
    }
    done
}

#[derive(Serialize, Deserialize)]
pub struct Count(pub Listing);

impl Query for Count {
    type Answer = u32;

    fn answer(self, open: &Open) -> Result<u32> {
        Ok(self.0.with(open, |listed, _| listed.rows.len() as u32))
    }
}

#[derive(Serialize, Deserialize)]
pub enum Located {
    At(u32),
    /// It is not listed, and would come before this row.
    Before(u32),
    /// It is under a closed row.
    Under(u32, Fold),
    Nowhere,
}

/// Finds the row of a subject.
#[derive(Serialize, Deserialize)]
pub struct Locate {
    pub listing: Listing,
    pub subject: Subject,
}

impl Query for Locate {
    type Answer = Located;

    fn answer(self, open: &Open) -> Result<Located> {
        Ok(self.listing.with(open, |listed, listing| {
            let chunk = |chunk| {
                listed
                    .rows
                    .binary_search(&chunk)
                    .map_or_else(|row| Located::Before(row as u32), |row| Located::At(row as u32))
            };
            match (listing.show, self.subject) {
                (Show::Chunks, Subject::Chunk(index)) => chunk(index),
                (Show::Chunks, Subject::Event(eid)) => {
                    open.frame.event(eid).map_or(Located::Nowhere, |event| chunk(event.chunk))
                }
                (_, Subject::Chunk(_)) => Located::Nowhere,
                (_, Subject::Event(eid)) => {
                    let line = |&index: &u32| &listed.lines[index as usize];
                    let after = listed.rows.partition_point(|index| line(index).eid <= eid);
                    match listed.rows[..after].last().map(line) {
                        Some(line) if line.eid == eid && line.pass.is_none() => Located::At(after as u32 - 1),
                        Some(line) if line.last >= eid && !listing.folds.is_open(line) => {
                            Located::Under(after as u32 - 1, fold(line))
                        }
                        _ => Located::Before(after as u32),
                    }
                }
            }
        }))
    }
}

/// The row that another is under.
#[derive(Serialize, Deserialize)]
pub struct Parent(pub Listing, pub u32);

impl Query for Parent {
    type Answer = Option<u32>;

    fn answer(self, open: &Open) -> Result<Option<u32>> {
        Ok(self.0.with(open, |listed, listing| {
            let depth = |row: u32| Some(listed.lines.get(*listed.rows.get(row as usize)? as usize)?.depth);
            (0..self.1).rev().find(|&row| listing.show != Show::Chunks && depth(row) < depth(self.1))
        }))
    }
}

/// The next or previous event on which the GPU spends time.
#[derive(Serialize, Deserialize)]
pub struct Neighbour {
    pub eid: Eid,
    pub is_later: bool,
}

impl Query for Neighbour {
    type Answer = Option<Eid>;

    fn answer(self, open: &Open) -> Result<Option<Eid>> {
        Ok(neighbour(open, self.eid, self.is_later))
    }
}

pub fn neighbour(open: &Open, eid: Eid, is_later: bool) -> Option<Eid> {
    let actions = open.frame.actions();
    let (before, after) = actions.split_at(actions.partition_point(|action| action.eid < eid + Eid::from(is_later)));
    let is_work = |action: &&Action| action.kind.is_work();
    if is_later { after.iter().find(is_work) } else { before.iter().rfind(is_work) }.map(|action| action.eid)
}
