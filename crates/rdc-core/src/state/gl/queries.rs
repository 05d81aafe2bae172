//! The queries that the frame has begun.

use alloc::collections::BTreeMap;

use crate::{
    ResourceId,
    api::gl::{Call, GLenum},
    state::{Counted, Objects},
};

/// Where one query at a time can be active.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct QueryPoint {
    pub target: GLenum,
    pub stream: u32,
}

impl QueryPoint {
    /// `None` for times, statistics and the other streams, which the model does not hold.
    pub fn counts(self) -> Option<Counted> {
        match self.target {
            _ if self.stream != 0 => None,
            GLenum::GL_SAMPLES_PASSED => Some(Counted::Samples),
            GLenum::GL_ANY_SAMPLES_PASSED | GLenum::GL_ANY_SAMPLES_PASSED_CONSERVATIVE => Some(Counted::AnySamples),
            GLenum::GL_PRIMITIVES_GENERATED => Some(Counted::PrimitivesGenerated),
            GLenum::GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN => Some(Counted::PrimitivesWritten),
            _ => None,
        }
    }
}

/// A query that a call begins or ends.
#[derive(Clone, Copy)]
pub struct Change {
    pub query: ResourceId,
    pub point: QueryPoint,
    pub begins: bool,
}

#[derive(Clone, Default)]
pub struct Queries {
    active: BTreeMap<QueryPoint, ResourceId>,
    /// Where each query last ran.
    points: Objects<Option<QueryPoint>>,
    /// That of the last call.
    pub change: Option<Change>,
}

impl Queries {
    pub fn apply(&mut self, call: &Call) {
        let point = |target, stream| QueryPoint { target, stream };
        self.change = match call {
            Call::GlBeginQuery(c) => Some(self.begin(point(c.target, 0), c.query)),
            Call::GlBeginQueryIndexed(c) => Some(self.begin(point(c.target, c.index), c.query)),
            Call::GlEndQuery(c) => self.end(point(c.target, 0)),
            Call::GlEndQueryIndexed(c) => self.end(point(c.target, c.index)),
            Call::GlQueryCounter(c) => {
                *self.points.edit(c.query) = Some(point(c.target, 0));
                None
            }
            _ => None,
        };
    }

    fn begin(&mut self, point: QueryPoint, query: ResourceId) -> Change {
        self.active.insert(point, query);
        *self.points.edit(query) = Some(point);
        Change { query, point, begins: true }
    }

    fn end(&mut self, point: QueryPoint) -> Option<Change> {
        self.active.remove(&point).map(|query| Change { query, point, begins: false })
    }

    /// `None` for a query that the frame has not run.
    pub fn point(&self, query: ResourceId) -> Option<QueryPoint> {
        **self.points.get(query)?
    }

    pub fn weight(&self) -> usize {
        32 * self.active.len() + self.points.weight(|_| 32)
    }
}
