//! A capture's summary, to pass on as a link, a report file or Markdown. Nothing is uploaded: a link holds all of it in
//! its fragment. `docs/sharing.md` states the format.

mod base;
mod fingerprint;
mod fit;
mod gather;
mod handover;
mod link;
mod received;
mod report;
mod summary;
mod thumbnail;
mod words;

#[cfg(feature = "schema")]
pub use self::report::schema;
pub use base::Base;
pub use fingerprint::fingerprint;
pub use fit::{Form, SHORT_LINK};
pub use handover::{Handover, MOST_NOTE_BYTES};
pub use link::{find_fragment, fragment_of, open};
pub use received::is_text;
pub use report::{MOST_REPORT_BYTES, TELLTALE_BYTES, is_report};
pub use summary::{Column, Counts, LeftOut, Memory, Pass, Row, Selection, Summary};
pub use thumbnail::is_thumbnail;
pub(crate) use words::{code, counted};

pub(crate) use self::{received::decode, report::excerpt};

/// The newest format, of links and report files alike.
const VERSION: u32 = 2;

/// For the sender, while the base [`is_loopback`](Base::is_loopback).
pub const LOOPBACK_WARNING: &str = "This link opens only where rdscope is installed, with `rdscope LINK` or pasted into its page. For a link that opens anywhere, publish the page and set its address as the base.";

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("this is no rdscope link: it has no #share= part")]
    NotALink,
    #[error(
        "the link was cut short: its last {missing} characters are missing. Ask for it again, or for a report file"
    )]
    Cut { missing: usize },
    #[error("the link was cut short, just after its start. Ask for it again, or for a report file")]
    CutAtStart,
    #[error("the link was changed or cut on its way, and fails its checksum. Ask for it again, or for a report file")]
    Altered,
    #[error("a newer rdscope made this, in format {0}. This one reads formats up to {VERSION}: update it")]
    Newer(u32),
    #[error("the summary is larger than any that rdscope makes, so it was not opened")]
    TooLarge,
    #[error("this cannot be read as an rdscope report: {0}")]
    Report(String),
    #[error("the base of a link {0}")]
    Base(&'static str),
}
