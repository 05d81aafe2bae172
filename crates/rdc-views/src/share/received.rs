//! Text that someone was sent, with a link or a report somewhere in it.

use std::borrow::Cow;

use super::{Error, Summary, link, report};

const UTF_16_LE: &[u8] = b"\xff\xfe";
const UTF_16_BE: &[u8] = b"\xfe\xff";

/// Whether a file that begins like this is text, and so no capture or archive. It may hold a summary.
pub fn is_text(start: &[u8]) -> bool {
    let is_binary = |byte: &u8| matches!(byte, ..b'\t' | 0x1f);
    start.starts_with(UTF_16_LE) || start.starts_with(UTF_16_BE) || !start.is_empty() && !start.iter().any(is_binary)
}

impl Summary {
    /// The summary of the report or the link in `text`. `None` if it has neither.
    pub fn find(text: &[u8]) -> Result<Option<Self>, Error> {
        let characters = decode(text).characters;
        if characters.contains(report::KEY) {
            // A broken report can stand beside a sound link.
            return Self::from_report(text).or_else(|error| link::open(&characters).or(Err(error))).map(Some);
        }
        match link::open(&characters) {
            Err(Error::NotALink) => Ok(None),
            opened => opened.map(Some),
        }
    }
}

pub(crate) struct Text<'a> {
    pub characters: Cow<'a, str>,
    /// No bytes had to be replaced.
    pub is_exact: bool,
}

/// UTF-8, or UTF-16 after its byte order mark, as Windows PowerShell saves a command's output.
pub(crate) fn decode(bytes: &[u8]) -> Text<'_> {
    let (pairs, unit): (_, fn([u8; 2]) -> u16) = match bytes.split_at_checked(2) {
        Some((UTF_16_LE, pairs)) => (pairs, u16::from_le_bytes),
        Some((UTF_16_BE, pairs)) => (pairs, u16::from_be_bytes),
        _ => {
            let characters = String::from_utf8_lossy(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes));
            return Text { is_exact: matches!(characters, Cow::Borrowed(_)), characters };
        }
    };
    let units: Vec<_> = pairs.as_chunks().0.iter().copied().map(unit).collect();
    let is_exact = char::decode_utf16(units.iter().copied()).all(|c| c.is_ok());
    Text { characters: String::from_utf16_lossy(&units).into(), is_exact }
}
