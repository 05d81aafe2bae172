//! One event as a filter sees it. Its state, rows and constants are each built on first use.

use std::{
    cell::{OnceCell, RefCell},
    collections::BTreeSet,
};

use rdc_core::{
    frame::{Eid, Kind, Work},
    state::{Role, State},
};
use rdc_views::{
    mesh::Buffers,
    pipeline::Row,
    shader::{Block, Blocks},
};

use super::{
    Cell, Counters,
    fields::{Operand, Source},
    paths,
    value::{Value, Values, number},
};
use crate::Session;

/// Reads the fields of many events, and gathers why some were absent. It is quickest in the order of events.
pub struct Reader<'a> {
    session: &'a Session,
    counters: &'a Counters,
    notes: RefCell<BTreeSet<&'static str>>,
}

impl<'a> Reader<'a> {
    pub fn new(session: &'a Session, counters: &'a Counters) -> Self {
        Self { session, counters, notes: RefCell::default() }
    }

    pub fn subject(&self, eid: Eid) -> Subject<'_> {
        let (state, rows, blocks) = (OnceCell::new(), OnceCell::new(), OnceCell::new());
        Subject { session: self.session, eid, reader: self, state, rows, blocks }
    }

    pub fn into_notes(self) -> impl Iterator<Item = String> {
        self.notes.into_inner().into_iter().map(String::from)
    }
}

pub struct Subject<'a> {
    pub(super) session: &'a Session,
    pub(super) eid: Eid,
    reader: &'a Reader<'a>,
    state: OnceCell<Option<State>>,
    rows: OnceCell<Vec<Row>>,
    blocks: OnceCell<Vec<Block>>,
}

impl Subject<'_> {
    pub fn cell(&self, operand: &Operand) -> Cell {
        Cell::of(self.session, self.values(operand), matches!(operand, Operand::Listed(field) if field.is_list))
    }

    pub(super) fn values(&self, operand: &Operand) -> Values {
        let counter = |key| number(self.reader.counters.get(key, self.eid)?);
        match operand {
            Operand::Listed(field) => match field.source {
                Source::Event(read) => read(self),
                Source::State(read) => read(self.state()?, self),
                Source::Fixed(read) => read(&self.state().filter(|state| !state.is_compute)?.fixed_function),
                Source::Uses(has_role) => Some(self.uses(has_role)),
                Source::Counter => counter(field.name),
            },
            Operand::Hardware(key) => counter(key),
            Operand::Row(path) => paths::row_values(self.rows(), path),
            Operand::Constant(path) => self.constant(path),
        }
    }

    /// `None` for a call that only sets state.
    pub(super) fn kind(&self) -> Option<Kind> {
        self.session.frame().action(self.eid).map(|action| action.kind)
    }

    pub(super) fn work(&self) -> Work {
        let work = self.session.frame().action(self.eid).map_or(Work::None, |action| action.work);
        if work == Work::Unknown {
            self.note("only replay knows the size of some draws or dispatches, so it is absent");
        }
        work
    }

    pub(super) fn runs_shaders(&self) -> bool {
        matches!(self.kind(), Some(Kind::Draw | Kind::Dispatch))
    }

    fn note(&self, note: &'static str) {
        self.reader.notes.borrow_mut().insert(note);
    }

    fn state(&self) -> Option<&State> {
        let session = self.session;
        let build = || session.states().borrow_mut().model_at(session.capture(), session.frame(), self.eid);
        let state = self.state.get_or_init(|| self.runs_shaders().then(build).flatten()).as_ref()?;
        if !state.faults.is_empty() {
            self.note("some calls cannot be read, so the state after them may be wrong");
        }
        Some(state)
    }

    pub(super) fn rows(&self) -> &[Row] {
        self.rows.get_or_init(|| {
            // Rows need the state's named settings, which no other field does.
            let Some(state) = self.runs_shaders().then(|| self.session.state(self.eid)).flatten() else {
                return Vec::new();
            };
            let sections = self.session.with_sources(|sources| sources.sections(&state, false));
            sections.into_iter().flat_map(|section| section.rows).collect()
        })
    }

    /// The blocks of constants that the shaders read.
    pub(super) fn blocks(&self) -> &[Block] {
        self.blocks.get_or_init(|| {
            let Some(state) = self.state() else { return Vec::new() };
            let (contents, library) = (self.session.contents(), self.session.library());
            let buffers = Buffers::for_event(self.session.capture(), self.session.frame(), &contents, self.eid);
            let stages: BTreeSet<_> = state.shaders.iter().map(|shader| shader.stage).collect();
            stages.into_iter().flat_map(|stage| library.stage_blocks(buffers, state, stage, Blocks::Used)).collect()
        })
    }

    /// Its numbers in the first stage that has it.
    fn constant(&self, path: &str) -> Values {
        let (block, values) = self.blocks().iter().find_map(|it| Some((it, paths::constant_values(it, path)?)))?;
        if block.provenance.stale_since.is_some() {
            self.note("the GPU may have written some constants, so they are absent");
            return None;
        }
        Some(values).filter(|values| !values.is_empty())
    }

    /// Tests do not come here: they look the other way, from a resource to its events.
    fn uses(&self, has_role: fn(Role) -> bool) -> Vec<Value> {
        let usage = self.session.usage();
        let is_used = |&id: &_| {
            let uses = usage.uses(id);
            let from_here = &uses[uses.partition_point(|used| used.eid < self.eid)..];
            from_here.iter().take_while(|used| used.eid == self.eid).any(|used| has_role(used.role))
        };
        usage.resources().filter(is_used).map(Value::Resource).collect()
    }
}
