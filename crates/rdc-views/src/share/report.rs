//! A summary as a JSON file, which has room for more than a link.

use serde::{Deserialize, Serialize};

use super::{Error, Summary, VERSION};

/// A larger file is refused unread.
pub const MOST_REPORT_BYTES: u64 = 64 << 20;
/// How much of a file [`is_report`] needs.
pub const TELLTALE_BYTES: u64 = 64;

/// Whether a file that begins like this is JSON, and so a report if it is anything.
pub fn is_report(start: &[u8]) -> bool {
    start.iter().find(|byte| byte.is_ascii_graphic()) == Some(&b'{') && !start.starts_with(b"\x1f\x8b")
}

#[derive(Serialize, Deserialize)]
struct Report<T> {
    rdscope_report: u32,
    summary: T,
}

impl Summary {
    /// The text of its report file.
    pub fn report(&self) -> String {
        let report = Report { rdscope_report: VERSION, summary: self };
        serde_json::to_string(&report).expect("a summary has no maps") + "\n"
    }

    pub fn from_report(file: &[u8]) -> Result<Self, Error> {
        if file.len() as u64 > MOST_REPORT_BYTES {
            return Err(Error::TooLarge);
        }
        let text = str::from_utf8(file).map_err(|_| Error::Report("it is not UTF-8 text".into()))?;
        let text = text.trim_start_matches('\u{feff}');
        match parse::<serde::de::IgnoredAny>(text)?.rdscope_report {
            ..=VERSION => parse::<Self>(text)?.summary.checked(),
            newer => Err(Error::Newer(newer)),
        }
    }
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<Report<T>, Error> {
    serde_json::from_str(text)
        .map_err(|error| Error::Report(if error.is_eof() { "it was cut short".into() } else { error.to_string() }))
}
