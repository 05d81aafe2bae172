//! The frame as a list: its events as a tree, or the file's chunks.

mod captions;
mod details;
mod listing;
mod rows;
pub(crate) mod search;
mod steps;
mod tree;

use std::ops::Range;

use rdc_core::frame::{self, Action, Eid, Kind};
use rdc_views::events::{self, ApiProblem};
use serde::{Deserialize, Serialize};

pub use self::{
    captions::{Caption, Captions},
    listing::{Fold, Folds, Listing, Preset, Show},
    rows::{Branch, PassImage, Row, Subject},
    search::{Tallied, Tally},
    steps::{Move, Step, Stepped},
    tree::{Located, Position},
};
use self::{
    details::{Details, Stateful, Stateless},
    tree::Tree,
};
use super::window;
use crate::{Early, Query, Result, Session};

impl Session {
    /// Every event in order, or only the actions, for a client that takes the whole list at once.
    pub fn events(&self, with_calls: bool) -> impl Iterator<Item = events::Row<'_>> {
        let frame = self.frame();
        let is_listed = move |&eid: &Eid| with_calls || frame.action(eid).is_some_and(|it| it.kind != Kind::Pop);
        (1..=frame.last_eid()).filter(is_listed).filter_map(|eid| events::row(self.capture(), frame, eid))
    }
}

/// How many rows a listing has.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Count {
    pub listing: Listing,
}

impl Query for Count {
    const NAME: &str = "events.count";
    type Answer = u32;

    fn answer(self, session: &Session) -> Result<u32> {
        Ok(Tree::new(session, self.listing).row_count())
    }
}

impl Early for Count {
    fn answer_early(self, session: &Session) -> Option<u32> {
        Some(Tree::early(session, self.listing)?.row_count())
    }
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Rows {
    pub listing: Listing,
    pub rows: Range<u32>,
}

impl Query for Rows {
    const NAME: &str = "events.rows";
    type Answer = Vec<Row>;

    fn answer(self, session: &Session) -> Result<Vec<Row>> {
        Ok(Tree::new(session, self.listing).describe(self.rows))
    }
}

impl Early for Rows {
    fn answer_early(self, session: &Session) -> Option<Vec<Row>> {
        let tree = Tree::early(session, self.listing)?;
        let chunks = window(&tree.rows, self.rows.clone()).filter_map(|&index| tree.chunk(index));
        Stateless::can_describe(session, chunks).then(|| tree.describe(self.rows))
    }
}

/// Finds the row of an event or a chunk.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Locate {
    pub listing: Listing,
    pub subject: Subject,
    /// The row of the pass around the subject is wanted, if there is one.
    #[serde(default)]
    pub is_pass: bool,
}

impl Query for Locate {
    const NAME: &str = "events.locate";
    type Answer = Located;

    fn answer(self, session: &Session) -> Result<Located> {
        Ok(Tree::new(session, self.listing).locate(Position { subject: self.subject, is_pass: self.is_pass }))
    }
}

impl Early for Locate {
    fn answer_early(self, session: &Session) -> Option<Located> {
        Some(Tree::early(session, self.listing)?.locate(Position { subject: self.subject, is_pass: self.is_pass }))
    }
}

/// The first event that a chunk stands for.
pub(super) fn first_event(session: &Session, chunk: u32) -> Option<Eid> {
    let index = session.frame().events().iter().position(|event| event.chunk == chunk)?;
    Some(index as Eid + 1)
}

/// The actions before `eid`, and those from it on.
fn split_actions(session: &Session, eid: Eid) -> (&[Action], &[Action]) {
    let actions = session.frame().actions();
    actions.split_at(actions.partition_point(|action| action.eid < eid))
}

/// The run of calls that holds an event: from just after the previous action, up to and with the next one.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Calls {
    pub events: Range<Eid>,
}

impl Query for Calls {
    const NAME: &str = "events.calls";
    type Answer = Vec<Row>;

    fn answer(self, session: &Session) -> Result<Vec<Row>> {
        Ok(self.describe(session, &Stateful))
    }
}

impl Early for Calls {
    fn answer_early(self, session: &Session) -> Option<Vec<Row>> {
        let chunks = self.existing(session).filter_map(|eid| Some(session.frame().event(eid)?.chunk));
        Stateless::can_describe(session, chunks).then(|| self.describe(session, &Stateless))
    }
}

impl Calls {
    fn existing(&self, session: &Session) -> Range<Eid> {
        self.events.start..self.events.end.min(session.frame().last_eid() + 1)
    }

    fn describe(&self, session: &Session, details: &dyn Details) -> Vec<Row> {
        self.existing(session).map(|eid| Row::of_event(session, details, eid)).collect()
    }
}

/// The API's errors and warnings at some events. It reads each call, so ask for a long frame in parts.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Problems {
    pub events: Range<Eid>,
}

impl Query for Problems {
    const NAME: &str = "events.problems";
    type Answer = Vec<ApiProblem>;

    fn answer(self, session: &Session) -> Result<Vec<ApiProblem>> {
        Ok(events::api_problems(session.capture(), session.frame(), self.events).collect())
    }
}

/// The bytes that settled the frame, with which a second session of the capture gets the same IDs.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Readbacks;

impl Query for Readbacks {
    const NAME: &str = "events.readbacks";
    type Answer = frame::Readbacks;

    fn answer(self, session: &Session) -> Result<frame::Readbacks> {
        Ok(session.readbacks().cloned().unwrap_or_default())
    }
}
