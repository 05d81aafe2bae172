//! Writes to buffers, and the queries and transform feedback that count into them.

use alloc::{vec, vec::Vec};

use super::omitted;
use crate::{
    ResourceId,
    api::gl::{Call, GLenum},
    meaning::gl::{BufferContent, BufferWrite},
    state::{
        Bytes, Counted, Operation, Place,
        gl::{Gl, queries::Change},
    },
};

impl Gl {
    pub(super) fn operate_on_buffers(&self, call: &Call, out: &mut Vec<Operation>) {
        let write = BufferWrite::of(call).filter(|write| write.size > 0 && self.is_within_buffer(write));
        out.extend(write.map(|write| self.write_buffer(&write)));
        out.extend(self.queries.change.and_then(change_query));
        let query = self.scopes.recorded_primitives();
        match call {
            Call::GlBeginTransformFeedback(_) => {
                let restart = |target| Operation::Fill { target, size: 4, pattern: vec![0] };
                out.extend(self.scopes.recorded_bytes().map(restart));
                out.push(Operation::BeginQuery { query, counts: Counted::PrimitivesWritten });
            }
            Call::GlEndTransformFeedback(_) => out.push(Operation::EndQuery { query }),
            _ => {}
        }
    }

    /// GL refuses a write that reaches past the end. One of the whole buffer has no size of its own.
    fn is_within_buffer(&self, write: &BufferWrite) -> bool {
        let fits = |size| write.offset.checked_add(write.size).is_some_and(|end| end <= size);
        write.size == u64::MAX || self.sizes.of(write.buffer, &self.contents).is_none_or(fits)
    }

    fn write_buffer(&self, write: &BufferWrite) -> Operation {
        let target = Place::Buffer { resource: write.buffer, offset: write.offset };
        let from = |source| Operation::Write { source, target, size: write.size };
        let number = |value: u32| from(Bytes::Inline(u64::from(value).to_le_bytes()[..write.size as usize].into()));
        match write.content {
            BufferContent::Stored(data) => from(Bytes::Stored(data)),
            BufferContent::Copied { buffer, offset } => from(Bytes::At(Place::Buffer { resource: buffer, offset })),
            BufferContent::Filled(Some(pattern)) => {
                Operation::Fill { target, size: write.size, pattern: pattern.texel().to_vec() }
            }
            BufferContent::Filled(None) => omitted("a clear of a buffer in an unknown format", write.buffer),
            BufferContent::Queried { parameter: GLenum::GL_QUERY_RESULT_AVAILABLE, .. } => number(1),
            BufferContent::Queried { query, parameter } => match self.queries.point(query) {
                None => omitted("the result of a query that ran before the frame", write.buffer),
                Some(point) if parameter == GLenum::GL_QUERY_TARGET => number(point.target.0),
                Some(point) if point.counts().is_none() => {
                    omitted(format_args!("the result of a {} query", point.target), write.buffer)
                }
                Some(_) => Operation::CopyQuery { query: result_of(query), target, width: write.size as u8 },
            },
        }
    }
}

fn change_query(change: Change) -> Option<Operation> {
    let query = result_of(change.query);
    let counts = change.point.counts()?;
    Some(if change.begins { Operation::BeginQuery { query, counts } } else { Operation::EndQuery { query } })
}

fn result_of(query: ResourceId) -> Place {
    Place::Query { owner: query, index: 0 }
}
