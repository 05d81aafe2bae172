//! Which call set each value.

use serde::Serialize;

use crate::frame::Eid;

/// The call that set a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Origin {
    /// 0 for a call before the frame.
    pub eid: Eid,
    /// The index of its chunk.
    pub chunk: u32,
}

impl Origin {
    /// `value`, as set by this call.
    pub(crate) fn sets<T>(self, value: T) -> Traced<T> {
        Traced { value, origin: Some(self) }
    }
}

/// A value, and the call that set it. It is serialised as its value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct Traced<T> {
    /// What the pipeline goes by.
    pub value: T,
    /// `None` where the API's own rules imply the value, or no call has set it.
    #[serde(skip)]
    pub origin: Option<Origin>,
}

impl<T> Traced<T> {
    pub(crate) const fn implied(value: T) -> Self {
        Self { value, origin: None }
    }
}
