//! The clears and copies that D3D11 and D3D12 have in common, as [`Operation`]s.

mod clears;
mod copies;

use alloc::{string::ToString, vec, vec::Vec};

pub use self::copies::{Area, Pitches, Subresource};
use crate::{
    ResourceId,
    contents::Contents,
    state::{Bytes, Condition, Operation, Place, TexelBox, View},
};

/// The operations of one event.
pub struct Operations<'a> {
    pub contents: &'a Contents,
    pub list: &'a mut Vec<Operation>,
}

impl Operations<'_> {
    pub fn push(&mut self, operation: Operation) {
        self.list.push(operation);
    }

    /// Makes those that there are so far depend on a predicate.
    pub fn predicate(&mut self, condition: Option<Condition>) {
        if let Some(condition) = condition.filter(|_| !self.list.is_empty()) {
            self.list.insert(0, Operation::OnlyIf(condition));
        }
    }

    pub fn write_word(&mut self, target: Place, word: u32) {
        self.push(Operation::Write { source: Bytes::Inline(word.to_le_bytes().into()), target, size: 4 });
    }

    pub fn present(&mut self, texture: ResourceId) {
        if !texture.is_null() {
            self.push(Operation::Present(TexelBox::of(&View { layers: Some(1), ..View::whole(texture) })));
        }
    }

    pub fn omit(&mut self, what: &str, written: ResourceId) {
        self.push(Operation::Omitted { what: what.to_string(), writes: vec![written] });
    }
}
