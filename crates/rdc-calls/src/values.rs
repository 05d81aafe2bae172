//! The values that have no counterpart in Rust: handles and byte buffers.

use core::fmt;

use serde::{Deserialize, Serialize};

/// RenderDoc's name for an API object. It can name one that the file never creates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ResourceId(pub u64);

impl ResourceId {
    /// No object.
    pub const NULL: Self = Self(0);

    /// Whether it names no object.
    #[inline]
    pub fn is_null(self) -> bool {
        self == Self::NULL
    }

    /// `None` in place of [`NULL`](Self::NULL).
    #[inline]
    pub fn non_null(self) -> Option<Self> {
        (!self.is_null()).then_some(self)
    }
}

impl fmt::Display for ResourceId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

/// A range of the stream. `Capture::bytes` reads it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Blob {
    /// In the decompressed frame.
    pub offset: u64,
    /// In bytes.
    pub size: u64,
}

impl Blob {
    /// Whether it has no bytes.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.size == 0
    }

    /// `None` unless all `size` bytes at `offset` are inside it.
    #[inline]
    pub fn slice(self, offset: u64, size: u64) -> Option<Self> {
        (offset.checked_add(size)? <= self.size).then(|| Self { offset: self.offset + offset, size })
    }
}
