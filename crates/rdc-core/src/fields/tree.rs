//! One level of a chunk's field tree at a time, so that a million descriptors cost only those on screen.

use alloc::vec::Vec;
use core::ops::Range;

use super::{Field, Shape, Value, Visitor};
use crate::{Chunk, Finding};

/// One row of a chunk's tree of fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Child {
    /// Its name and type.
    pub field: Field,
    /// Its place among its siblings, hidden ones included: the next step of a path.
    pub position: u64,
    /// Its value or shape.
    pub content: Content,
    /// Where it is in the stream.
    pub bytes: Range<u64>,
}

/// A value, or the promise of more rows.
#[derive(Clone, Debug)]
pub enum Content {
    /// It has no children.
    Value(Value),
    /// Its children are read by a longer path.
    Compound(Shape),
}

impl Chunk<'_> {
    /// The children at `positions` of the field that `path` leads to, and the chunk's first fault if it has one. The
    /// empty path is the chunk itself.
    pub fn children(&self, path: &[u64], positions: Range<u64>) -> (Vec<Child>, Option<Finding>) {
        let mut level = Level { path, positions, seen: Vec::from([0]), children: Vec::new() };
        let fault = self.walk(&mut level).err();
        (level.children, fault)
    }
}

struct Level<'a> {
    path: &'a [u64],
    positions: Range<u64>,
    /// How many children of each open field have ended.
    seen: Vec<u64>,
    children: Vec<Child>,
}

impl Level<'_> {
    fn end(&mut self, field: &Field, content: Content, bytes: Range<u64>) {
        let depth = self.seen.len() - 1;
        let position = self.seen[depth];
        self.seen[depth] += 1;
        if depth == self.path.len() && self.positions.contains(&position) {
            self.children.push(Child { field: *field, position, content, bytes });
        }
    }
}

impl Visitor for Level<'_> {
    fn value(&mut self, field: &Field, value: Value, bytes: Range<u64>) {
        self.end(field, Content::Value(value), bytes);
    }

    fn enter(&mut self, _: &Field, _: Shape) -> bool {
        let is_on_path = self.path.starts_with(&self.seen);
        self.seen.push(0);
        is_on_path
    }

    fn leave(&mut self, field: &Field, shape: Shape, bytes: Range<u64>) {
        self.seen.pop();
        self.end(field, Content::Compound(shape), bytes);
    }
}
