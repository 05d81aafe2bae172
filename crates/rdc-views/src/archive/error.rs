//! Why an archive gives no capture.

use std::io;

use rdc_core::{SourceError, container::Foreign, limits};

use super::Member;
use crate::text::bytes;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Capture(#[from] rdc_core::Error),
    /// Open it again with a choice.
    #[error("the archive holds {} captures", .0.len())]
    Several(Vec<Member>),
    #[error("the archive has no capture number {}", u64::from(*.0) + 1)]
    NoSuchMember(u32),
    #[error("this archive holds no RenderDoc capture")]
    NoCapture,
    #[error("the archive is cut short or damaged: {0}")]
    Damaged(String),
    #[error("the capture in this archive is encrypted. Unpack it with its password, and open the .rdc file")]
    Encrypted,
    #[error(
        "the capture in this archive is packed with {0}, which rdscope does not read. Unpack it, and open the .rdc file"
    )]
    Method(String),
    #[error("the archive has more than {} entries, which is the limit. Unpack it", limits::ARCHIVE_ENTRIES)]
    TooManyEntries,
    #[error("the archive unpacks to more than {0} bytes, which is the limit for one of its size. Unpack it yourself")]
    TooLarge(u64),
    #[error(
        "the archive needs a dictionary of more than {}, which is the limit. Unpack it yourself",
        bytes(limits::ARCHIVE_DICTIONARY_BYTES)
    )]
    Dictionary,
    #[error(
        "the archive's directory is larger than {}, or needs a dictionary of more than {}, which are the limits. \
         Unpack it yourself",
        bytes(limits::ARCHIVE_DIRECTORY_BYTES),
        bytes(limits::ARCHIVE_DIRECTORY_DICTIONARY_BYTES)
    )]
    Directory,
    /// The copy of the capture could not be written.
    #[error("the unpacked capture cannot be stored: {0}")]
    Output(String),
    /// It has the inner archive's name.
    #[error(
        "the capture may be in \"{}\", an archive inside this one. Unpack this archive, and open that file",
        .0.escape_debug()
    )]
    Nested(String),
}

impl From<SourceError> for Error {
    fn from(error: SourceError) -> Self {
        Self::Capture(error.into())
    }
}

impl Error {
    /// The error to give for `member` if no capture is found. `None` unless its first bytes are those of an archive.
    pub(super) fn if_nested(member: &Member, start: &[u8]) -> Option<Self> {
        matches!(Foreign::identify(start), Foreign::Archive(_)).then(|| Self::Nested(member.label().into()))
    }

    /// Takes one of these back out of a reader's error. Any other is the reader's own, and so means damage.
    pub(super) fn recover(error: io::Error) -> Result<io::Error, Self> {
        match error.downcast::<Self>() {
            Ok(ours) => Err(ours),
            Err(damage) => Ok(damage),
        }
    }
}
