//! Which rows the frame's list has.

use std::{collections::BTreeSet, rc::Rc};

use rdc_core::{
    Progress,
    frame::{Action, Eid, Kind},
};
use rdc_views::{
    outline::{self, Line},
    search::Search,
};
use serde::{Deserialize, Serialize};

use crate::Session;

/// A search tells its progress once in so many events or chunks.
const PROGRESS_STEP: u32 = 0x4000;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listing {
    pub show: Show,
    #[serde(default)]
    pub search: String,
    #[serde(default)]
    pub folds: Folds,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Show {
    #[default]
    Actions,
    Calls,
    Only(Kind),
    Markers,
    /// The file's chunks, in place of the frame's events.
    Chunks,
}

/// Which rows are closed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Folds {
    pub are_closed: bool,
    pub exceptions: BTreeSet<Fold>,
}

/// A row that can be closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Fold {
    pub eid: Eid,
    /// A pass has the ID of its first event, which can have a fold of its own.
    pub is_pass: bool,
}

impl Fold {
    pub(super) fn of(line: &Line) -> Self {
        Self { eid: line.eid, is_pass: line.pass.is_some() }
    }
}

impl Folds {
    pub fn toggle(&mut self, fold: Fold) {
        if !self.exceptions.remove(&fold) {
            self.exceptions.insert(fold);
        }
    }

    pub(super) fn is_open(&self, line: &Line) -> bool {
        self.are_closed == self.exceptions.contains(&Fold::of(line))
    }
}

/// The part of a listing that decides its lines, so that closing a row repeats no search.
#[derive(Clone, PartialEq)]
struct Filter {
    show: Show,
    search: String,
}

impl Listing {
    /// For each row, the index of its chunk, or its index in [`lines`](Self::lines).
    pub(super) fn rows(&self, session: &Session) -> Rc<Vec<u32>> {
        session.cached_for(self, || match self.show {
            Show::Chunks => self.find_chunks(session),
            _ => self.unfolded(&self.lines(session)),
        })
    }

    /// The tree of events, with every row open.
    pub(super) fn lines(&self, session: &Session) -> Rc<Vec<Line>> {
        let filter = Filter { show: self.show, search: self.search.clone() };
        session.cached_for(&filter, || self.find_lines(session))
    }

    fn find_chunks(&self, session: &Session) -> Vec<u32> {
        let resources = session.resources();
        let total = session.capture().chunk_count();
        let Some(mut search) = Search::new(session.capture(), &resources, &self.search) else {
            return (0..total).collect();
        };
        let is_found = |&chunk: &u32| {
            report_search(session, chunk, total);
            search.finds_chunk(chunk)
        };
        (0..total).filter(is_found).collect()
    }

    fn find_lines(&self, session: &Session) -> Vec<Line> {
        let frame = session.frame();
        let resources = session.resources();
        let passes = session.passes();
        let mut search = Search::new(session.capture(), &resources, &self.search);
        // Whoever searches wants the calls that set state too.
        let show = if search.is_some() && self.show == Show::Actions { Show::Calls } else { self.show };
        let is_found = |line: &Line| {
            let Some(search) = &mut search else { return true };
            report_search(session, line.eid, frame.last_eid());
            if let Some(pass) = line.pass.map(|pass| &passes[pass as usize]) {
                return search.finds_text(&format!("{} {}", pass.name, pass.targets));
            }
            match frame.action(line.eid).and_then(|action| action.label.as_deref()) {
                Some(label) => search.finds_text(label),
                None => frame.event(line.eid).is_some_and(|event| search.finds_chunk(event.chunk)),
            }
        };
        outline::lines(frame, &passes, |action| show.admits(action), is_found)
    }

    /// The indices of the lines that are under no closed row.
    fn unfolded(&self, lines: &[Line]) -> Vec<u32> {
        let mut rows = Vec::new();
        let mut deepest_shown = u32::MAX;
        for (index, line) in (0..).zip(lines) {
            if line.depth <= deepest_shown {
                rows.push(index);
                deepest_shown = if self.folds.is_open(line) { u32::MAX } else { line.depth };
            }
        }
        rows
    }
}

impl Show {
    /// `action` is `None` for a call that only sets state.
    fn admits(self, action: Option<&Action>) -> bool {
        let kind = action.map(|action| action.kind);
        match self {
            Self::Only(only) => kind == Some(only),
            Self::Markers => matches!(kind, Some(Kind::Region | Kind::Marker)),
            Self::Actions => !matches!(kind, None | Some(Kind::Pop)),
            Self::Calls | Self::Chunks => true,
        }
    }
}

/// A search runs to its end, because its result is kept.
fn report_search(session: &Session, done: u32, total: u32) {
    if done % PROGRESS_STEP == PROGRESS_STEP - 1 {
        _ = session.report(Progress { done: done.into(), total: total.into() });
    }
}
