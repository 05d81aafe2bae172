//! Why a job could not be done. What costs only a part of a capture is a [`Finding`] instead.

use crate::{Finding, SourceError, container::Foreign};

/// With this crate's [`Error`].
pub type Result<T> = core::result::Result<T, Error>;

/// Why nothing could be read. What costs only one item is a [`Finding`](crate::Finding).
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant is")]
pub enum Error {
    #[error(transparent)]
    Source(#[from] SourceError),
    /// The file is something other than a capture that we can read.
    #[error(transparent)]
    Foreign(#[from] Foreign),
    #[error("the capture is cut short: it ends after {size} bytes, inside its header. Ask for the whole file")]
    CutInHeader { size: u64 },
    #[error("the capture's header is damaged: {0}")]
    DamagedHeader(&'static str),
    #[error("the capture has no frame in it: {0}")]
    NoFrame(Finding),
    #[error("{what} has {size} bytes, and the limit is {limit}")]
    TooLarge { what: &'static str, size: u64, limit: u64 },
    /// The one item that was asked for is damaged or unknown.
    #[error(transparent)]
    Unreadable(#[from] Finding),
    #[error("cancelled")]
    Cancelled,
}
