//! Tells which calls set the same state, so that replay repeats only the last of them when it resumes.

use std::hash::{DefaultHasher, Hash, Hasher};

use rdc_core::api::vulkan::Layout;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StateKey(u64);

impl StateKey {
    /// `which` says all that the call sets, so that it leaves nothing of an earlier call with the same key.
    pub fn new(call: Layout, which: &[u32]) -> Self {
        let mut hasher = DefaultHasher::new();
        call.hash(&mut hasher);
        which.hash(&mut hasher);
        Self(hasher.finish())
    }
}
