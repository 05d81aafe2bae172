//! The size that each buffer has now. A frame can give one another, and its contents list only the largest.

use crate::{
    ResourceId,
    api::gl::Call,
    contents::Contents,
    state::{Objects, View},
};

#[derive(Clone, Default)]
pub struct BufferSizes(Objects<u64>);

impl BufferSizes {
    /// Only those under the largest are kept, as few buffers ever change.
    pub fn apply(&mut self, call: &Call, contents: &Contents) {
        if let Call::GlNamedBufferDataEXT(c) = call
            && (self.0.get(c.buffer).is_some() || contents.buffer(c.buffer).is_some_and(|buffer| c.size < buffer.size))
        {
            *self.0.edit(c.buffer) = c.size;
        }
    }

    pub fn of(&self, id: ResourceId, contents: &Contents) -> Option<u64> {
        self.0.get(id).map(|size| **size).or_else(|| Some(contents.buffer(id)?.size))
    }

    /// Ends a view that has no size of its own where its buffer now ends.
    pub fn bound(&self, view: View, contents: &Contents) -> View {
        let largest = contents.buffer(view.resource).map(|buffer| buffer.size);
        let shrunk = self.of(view.resource, contents).filter(|&size| Some(size) < largest);
        View { size: view.size.or(shrunk.map(|size| size.saturating_sub(view.offset))), ..view }
    }

    pub fn weight(&self) -> usize {
        self.0.weight(|_| 0)
    }
}
