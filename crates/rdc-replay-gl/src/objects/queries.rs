//! The program's own queries. They matter only where conditional rendering or a buffer takes their result.
//!
//! The first run that reaches such a call waits for the result and keeps it. Later runs are given that one, so they
//! repeat the first even where it is a time, and leave every kind of query free for measuring.
//!
//! # Safety
//!
//! The calls here pass names and enums alone.

use std::collections::{BTreeMap, HashMap, hash_map::Entry};

use glow::{self as gl, HasContext};
use rdc_core::{ResourceId, api::gl::GLenum, meaning::gl::is_inverted_condition};
use rdc_protocol::NoteKind;
use rdc_replay::Result;

use super::Env;
use crate::driver::{Gl, refused};

/// Where one query at a time can be active.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct QueryPoint {
    pub target: u32,
    pub stream: u32,
}

/// The driver ties a name to one target, so a query that changes its target needs another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct QueryKey {
    id: ResourceId,
    target: u32,
}

struct ActiveQuery {
    id: ResourceId,
    name: gl::Query,
}

#[derive(Default)]
pub struct Queries {
    is_any_consumed: bool,
    /// By the chunk that takes it. `None` where the query ran before the frame.
    results: HashMap<u32, Option<u64>>,
    names: HashMap<QueryKey, gl::Query>,
    active: BTreeMap<QueryPoint, ActiveQuery>,
    /// The queries that have ended in this run.
    ended: HashMap<ResourceId, gl::Query>,
    suppresses_drawing: bool,
}

impl Queries {
    pub(super) fn new(is_any_consumed: bool) -> Self {
        Self { is_any_consumed, ..Self::default() }
    }

    /// Whether any call takes a query's result. If none does, no query needs to run.
    pub fn is_any_consumed(&self) -> bool {
        self.is_any_consumed
    }

    /// Whether conditional rendering is discarding draws.
    pub fn suppresses_drawing(&self) -> bool {
        self.suppresses_drawing
    }

    fn name(&mut self, gl: &Gl, id: ResourceId, target: u32) -> Result<gl::Query> {
        match self.names.entry(QueryKey { id, target }) {
            Entry::Occupied(name) => Ok(*name.get()),
            Entry::Vacant(place) => {
                let name = unsafe { gl.create_query() }.map_err(refused)?;
                Ok(*place.insert(name))
            }
        }
    }

    pub fn begin(&mut self, gl: &Gl, point: QueryPoint, id: ResourceId) -> Result<()> {
        let name = self.name(gl, id, point.target)?;
        match point.stream {
            0 => unsafe { gl.begin_query(point.target, name) },
            stream => unsafe { gl.ext.glBeginQueryIndexed(point.target, stream, name.0.get()) }?,
        }
        self.ended.remove(&id);
        self.active.insert(point, ActiveQuery { id, name });
        Ok(())
    }

    pub fn end(&mut self, gl: &Gl, point: QueryPoint) -> Result<()> {
        let Some(ActiveQuery { id, name }) = self.active.remove(&point) else { return Ok(()) };
        match point.stream {
            0 => unsafe { gl.end_query(point.target) },
            stream => unsafe { gl.ext.glEndQueryIndexed(point.target, stream) }?,
        }
        self.ended.insert(id, name);
        Ok(())
    }

    pub fn write_timestamp(&mut self, gl: &Gl, target: u32, id: ResourceId) -> Result<()> {
        let name = self.name(gl, id, target)?;
        unsafe { gl.ext.glQueryCounter(name.0.get(), target) }?;
        self.ended.insert(id, name);
        Ok(())
    }

    pub(super) fn end_all(&mut self, gl: &Gl) -> Result<()> {
        while let Some(&point) = self.active.keys().next() {
            self.end(gl, point)?;
        }
        self.ended.clear();
        self.suppresses_drawing = false;
        Ok(())
    }

    /// `None` if the query has not run.
    pub fn target_of(&self, id: ResourceId) -> Option<u32> {
        self.names.keys().find(|key| key.id == id).map(|key| key.target)
    }

    /// The result that the current call takes. `None` if the query ran before the frame.
    pub fn result(&mut self, env: &Env, id: ResourceId) -> Option<u64> {
        let wait_for_it = || self.ended.get(&id).map(|&name| env.gl.query_result(name));
        *self.results.entry(env.chunk).or_insert_with(wait_for_it)
    }

    /// Has the next run take its own results.
    pub fn forget_results(&mut self) {
        self.results.clear();
    }

    pub fn begin_condition(&mut self, env: &Env, id: ResourceId, mode: GLenum) {
        let is_inverted = is_inverted_condition(mode);
        match self.result(env, id) {
            Some(result) => self.suppresses_drawing = (result == 0) != is_inverted,
            None => env.note_call(NoteKind::Pixels, "draws all: its query ran before the frame, and has no result"),
        }
    }

    pub fn end_condition(&mut self) {
        self.suppresses_drawing = false;
    }
}
