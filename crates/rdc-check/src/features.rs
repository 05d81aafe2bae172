//! The features and extensions that a Vulkan device was created with.

use std::{collections::BTreeSet, ops::Range};

use rdc_core::{
    Api, Capture,
    api::vulkan::Layout,
    fields::{Field, Value, Visitor},
    state::Origin,
};

pub struct Features {
    /// A feature has one name in whichever structure holds it.
    names: BTreeSet<String>,
    pub origin: Origin,
}

impl Features {
    /// `None` for another API, and where the call cannot be read whole.
    pub fn of(capture: &Capture) -> Option<Self> {
        let is_creation = |id| capture.api() == Api::Vulkan && Layout::of(id) == Some(Layout::VkCreateDevice);
        let chunk = capture.chunks_where(is_creation).next()?;
        let mut features = Self { names: BTreeSet::new(), origin: Origin { eid: 0, chunk: chunk.index } };
        chunk.walk(&mut features).ok().map(|()| features)
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.contains(name)
    }
}

impl Visitor for Features {
    fn value(&mut self, field: &Field, value: Value, _: Range<u64>) {
        match value {
            Value::Bool(true) | Value::Unsigned(1.., _) | Value::Enum(1.., _) => self.names.insert(field.name.into()),
            Value::String(Some(extension)) => self.names.insert(extension),
            _ => false,
        };
    }
}
