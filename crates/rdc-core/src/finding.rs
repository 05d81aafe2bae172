//! Everything in a capture that was damaged or not understood, each with its place.

use alloc::{string::String, vec::Vec};
use core::fmt;

use serde::{Deserialize, Serialize};

use crate::{SourceError, limits};

/// Something in a file that is damaged or not understood.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub struct Finding {
    /// Where.
    pub place: Place,
    /// What.
    pub problem: Problem,
}

/// Where a [`Finding`] lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// An offset in the file.
    File(u64),
    /// A place in the decompressed frame.
    Stream {
        /// In bytes.
        offset: u64,
        /// The index of the chunk around it, if there is one.
        chunk: Option<u32>,
    },
}

/// What a [`Finding`] costs, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// Nothing was lost.
    Note,
    /// The bytes may well be sound, but we cannot say what they mean.
    Unknown,
    /// Something that was written has been lost.
    Damage,
}

impl Severity {
    /// In lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Unknown => "unknown",
            Self::Damage => "damage",
        }
    }
}

/// What is wrong. It displays as a phrase for users.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant is")]
pub enum Problem {
    #[error("the {what} has version {version:#x}, which is newer than {known:#x}; it is read as {known:#x}")]
    NewerVersion { what: &'static str, version: u64, known: u64 },
    #[error("section type {0} is unknown, so the section is only listed")]
    UnknownSection(u32),
    #[error("the chunks of this API are listed, but their fields are not decoded")]
    UndecodedApi,

    #[error("chunk ID {0} is unknown; a newer RenderDoc may have written it")]
    UnknownChunk(u16),
    #[error("pNext structure type {0} is unknown, which hides the rest of the chunk")]
    UnknownLink(u32),
    #[error("this {0} is unknown, which hides the rest of the chunk")]
    UnknownVariant(&'static str),
    #[error("{0} bytes follow the last known field")]
    TrailingBytes(u64),

    #[error(transparent)]
    Source(#[from] SourceError),
    #[error("the file is cut short: section \"{}\" lacks its last {missing} bytes", .section.escape_debug())]
    CutSection { section: String, missing: u64 },
    #[error("the file is cut short before its frame begins")]
    CutBeforeFrame,
    #[error("the frame's size was never filled in, as when a program dies while it saves a capture")]
    Unfinished,
    #[error("no section begins here, so the last {0} bytes of the file are not read")]
    BadSection(u64),
    #[error("none of its sections holds one")]
    NoFrameSection,
    #[error("a compressed block is damaged, which spoils the frame from its byte {0} and can spoil later blocks")]
    BadBlock(u64),
    #[error("the frame has {found} bytes, where its header promises {declared}")]
    WrongStreamSize { declared: u64, found: u64 },
    #[error("no chunk begins here; reading goes on at byte {0}")]
    BadHeader(u64),
    #[error("the chunk's length is wrong; reading goes on at byte {0}")]
    BadLength(u64),
    #[error("no chunk begins here or later")]
    NoMoreChunks,
    #[error("the frame ends inside this chunk")]
    CutChunk,
    #[error("the frame ends before its last chunk")]
    NoCaptureEnd,
    #[error("a field runs past the end of its chunk")]
    PastChunkEnd,
    #[error("{0}")]
    Invalid(&'static str),
    #[error("there are more than {limit} {what}, which is the limit; the rest are not read")]
    Limit { what: &'static str, limit: u64 },
    #[error("{0} more findings are not listed")]
    More(u64),
    #[error("the archive is cut short or damaged. This capture is whole, but others may have been lost")]
    CutArchive,
}

impl Problem {
    /// What it costs.
    pub fn severity(&self) -> Severity {
        match self {
            Self::NewerVersion { .. }
            | Self::UnknownSection(_)
            | Self::UndecodedApi
            | Self::More(_)
            | Self::CutArchive => Severity::Note,
            Self::UnknownChunk(_) | Self::UnknownLink(_) | Self::UnknownVariant(_) | Self::TrailingBytes(_) => {
                Severity::Unknown
            }
            _ => Severity::Damage,
        }
    }

    pub(crate) fn in_file(self, offset: u64) -> Finding {
        Finding { place: Place::File(offset), problem: self }
    }

    pub(crate) fn in_stream(self, offset: u64, chunk: Option<u32>) -> Finding {
        Finding { place: Place::Stream { offset, chunk }, problem: self }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.place {
            Place::File(offset) => write!(out, "at byte {offset} of the file, ")?,
            Place::Stream { offset, chunk: None } => write!(out, "at byte {offset} of the frame, ")?,
            Place::Stream { offset, chunk: Some(chunk) } => {
                write!(out, "in chunk {chunk}, at byte {offset} of the frame, ")?
            }
        }
        self.problem.fmt(out)
    }
}

/// Adds `finding`, or only counts it once the list is full.
pub(crate) fn record(findings: &mut Vec<Finding>, finding: Finding) {
    let full = findings.len() >= limits::FINDINGS;
    match findings.last_mut() {
        Some(Finding { problem: Problem::More(count), .. }) => *count += 1,
        _ if full => findings.push(Finding { problem: Problem::More(1), ..finding }),
        _ => findings.push(finding),
    }
}
