//! What each row of the frame's list says.

use std::ops::Range;

use rdc_core::frame::{Eid, Kind, Part, Work};
use rdc_protocol::Subresource;
use rdc_views::{call, outline::Pass, text};
use serde::{Deserialize, Serialize};

use super::{Details, Fold, Position, Show, Tree, split_actions};
use crate::Session;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Event(Eid),
    Chunk(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Row {
    /// What choosing the row selects.
    pub subject: Subject,
    /// The event's ID, or the chunk's index. A pass has neither.
    pub number: Option<u32>,
    pub is_provisional: bool,
    /// The events that the row stands for. A chunk's row has none.
    pub events: Range<Eid>,
    /// The events whose errors it shows: its own, the unlisted calls that set it up, and all under it while it is closed.
    pub covers: Range<Eid>,
    pub depth: u32,
    /// It is there if rows are under this one.
    pub branch: Option<Branch>,
    /// An action's kind, `call`, `pass`, `chunk`, or `setup` for a chunk before the frame.
    pub kind: String,
    pub name: String,
    pub arguments: String,
    pub bookmark: Option<String>,
    /// How many are in a pass, a region or a group, listed or not.
    pub draws: u32,
    /// Likewise.
    pub dispatches: u32,
    pub image: Option<PassImage>,
}

/// What a pass has drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PassImage {
    /// The event after which it is whole.
    pub eid: Eid,
    pub of: Subresource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Branch {
    pub fold: Fold,
    pub is_open: bool,
}

/// The IDs of the frame's draws and dispatches, in order.
struct WorkIndex {
    draws: Vec<Eid>,
    dispatches: Vec<Eid>,
}

impl WorkIndex {
    fn of(session: &Session) -> Self {
        let of_kind = |kind| session.frame().actions().iter().filter(|it| it.kind == kind).map(|it| it.eid).collect();
        Self { draws: of_kind(Kind::Draw), dispatches: of_kind(Kind::Dispatch) }
    }
}

impl Row {
    pub fn position(&self) -> Position {
        Position { subject: self.subject, is_pass: self.branch.is_some_and(|branch| branch.fold.is_pass) }
    }

    pub(super) fn of_chunk(session: &Session, details: &dyn Details, index: u32) -> Self {
        let is_in_frame = session.capture().frame_chunks().contains(&index);
        Self {
            subject: Subject::Chunk(index),
            number: Some(index),
            is_provisional: false,
            events: 0..0,
            covers: 0..0,
            depth: 0,
            branch: None,
            kind: if is_in_frame { "chunk" } else { "setup" }.into(),
            name: session.capture().chunk(index).name().into(),
            arguments: chunk_arguments(session, details, index),
            bookmark: None,
            draws: 0,
            dispatches: 0,
            image: None,
        }
    }

    /// An event's row, outside any tree.
    pub(super) fn of_event(session: &Session, details: &dyn Details, eid: Eid) -> Self {
        let action = session.frame().action(eid);
        let last = action.map_or(eid, |action| action.last);
        Self {
            subject: Subject::Event(eid),
            number: Some(eid),
            is_provisional: session.is_provisional(eid),
            events: eid..last + 1,
            covers: eid..eid + 1,
            depth: 0,
            branch: None,
            kind: action.map_or("call", |action| action.kind.name()).into(),
            name: session.short_name(eid),
            arguments: event_arguments(session, details, eid),
            bookmark: session.bookmark(eid),
            draws: 0,
            dispatches: 0,
            image: None,
        }
    }

    pub(super) fn of_line(tree: &Tree, index: u32) -> Self {
        let line = &tree.lines[index as usize];
        let is_open = tree.listing.is_open(line);
        let mut row = Self::of_event(tree.session, tree.details, line.eid);
        row.events = line.eid..line.last + 1;
        row.depth = line.depth;
        row.branch = tree.has_children(index).then_some(Branch { fold: Fold::of(line), is_open });
        if tree.listing.show != Show::Calls && !tree.listing.is_search() {
            row.covers.start = first_setup_call(tree.session, line.eid);
        }
        if !is_open {
            row.covers.end = row.events.end;
        }
        if line.last > line.eid || line.pass.is_some() {
            row.count_work(tree.session);
        }
        if let Some(pass) = line.pass {
            row.subject = tree.position(index).subject;
            row.become_pass(&tree.details.passes(tree.session)[pass as usize], is_open);
        }
        row
    }

    fn count_work(&mut self, session: &Session) {
        let work = session.lasting.get(|| WorkIndex::of(session));
        let Range { start, end } = self.events;
        let count = |all: &[Eid]| all.partition_point(|&eid| eid < end) - all.partition_point(|&eid| eid < start);
        self.draws = count(&work.draws) as u32;
        self.dispatches = count(&work.dispatches) as u32;
    }

    fn become_pass(&mut self, pass: &Pass, is_open: bool) {
        self.number = None;
        self.kind = "pass".into();
        self.name.clone_from(&pass.name);
        self.arguments = text::printable(&pass.targets).to_string();
        self.bookmark = None;
        if let (Some(of), Subject::Event(eid)) = (pass.image, self.subject) {
            self.image = Some(PassImage { eid, of });
        }
        // The row of its first event shows that one's errors.
        if is_open {
            self.covers = 0..0;
        }
    }
}

/// The event after the previous action. A pop does not count, as it has no row.
fn first_setup_call(session: &Session, eid: Eid) -> Eid {
    let (earlier, _) = split_actions(session, eid);
    earlier.iter().rfind(|action| action.kind != Kind::Pop).map_or(1, |action| action.eid + 1)
}

fn chunk_arguments(session: &Session, details: &dyn Details, index: u32) -> String {
    let chunk = session.capture().chunk(index);
    let uniform = details.uniform_name(session, &chunk);
    call::arguments_with_uniform(&chunk, &session.resources(), uniform.as_deref())
}

/// A marker has none, because its text is its name.
fn event_arguments(session: &Session, details: &dyn Details, eid: Eid) -> String {
    let Some(event) = session.frame().event(eid) else { return String::new() };
    let action = session.frame().action(eid);
    if action.is_some_and(|action| action.label.is_some()) {
        return String::new();
    }
    match (event.part, action.map_or(Work::None, |action| action.work)) {
        (Part::Draw(_), Work::Draw(draw)) => format!("{}, {}", draw.vertices, draw.instances),
        (Part::Draw(_), Work::Groups([x, y, z])) => format!("{x}, {y}, {z}"),
        (Part::Call | Part::Batch(0) | Part::Begin, _) => chunk_arguments(session, details, event.chunk),
        _ => String::new(),
    }
}
