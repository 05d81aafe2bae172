//! A summary as a JSON file, which has room for more than a link.

use serde::{Deserialize, Serialize, de::IgnoredAny};

use super::{Error, Handover, Summary, VERSION, received::decode};
use crate::text::PrintableJson;

/// A larger file is refused unread.
pub const MOST_REPORT_BYTES: u64 = 64 << 20;
/// How much of a file [`is_report`] and [`is_text`](super::is_text) need.
pub const TELLTALE_BYTES: u64 = 64;

/// The member that every report has.
pub(super) const KEY: &str = "\"rdscope_report\"";
const FENCES: [&str; 2] = ["```", "~~~"];

/// Whether a file that begins like this is JSON, and so a report if it is anything.
pub fn is_report(start: &[u8]) -> bool {
    start.iter().find(|byte| byte.is_ascii_graphic()) == Some(&b'{') && !start.starts_with(b"\x1f\x8b")
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Report<S, H> {
    rdscope_report: u32,
    summary: S,
    #[serde(skip_serializing_if = "Option::is_none")]
    handover: Option<H>,
}

/// The JSON Schema of a report file.
#[cfg(feature = "schema")]
pub fn schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
    <Report<Summary, Handover> as schemars::JsonSchema>::json_schema(generator)
}

impl Summary {
    /// The text of its report file.
    pub fn report(&self) -> String {
        let mut json = Vec::new();
        let report = Report { rdscope_report: self.version(), summary: self, handover: self.handover.as_ref() };
        serde_json::to_writer(PrintableJson(&mut json), &report).expect("a summary has no maps");
        String::from_utf8(json).expect("JSON is UTF-8") + "\n"
    }

    /// The report in a file, where it can stand among other text, in a Markdown fence or in quoted mail.
    pub fn from_report(file: &[u8]) -> Result<Self, Error> {
        if file.len() as u64 > MOST_REPORT_BYTES {
            return Err(Error::TooLarge);
        }
        let text = decode(file);
        let json = excerpt(&text.characters, KEY);
        if !text.is_exact && json.contains(char::REPLACEMENT_CHARACTER) {
            return Err(Error::Report("it is not UTF-8 text".into()));
        }
        match parse::<IgnoredAny, IgnoredAny>(&json)?.rdscope_report {
            ..=VERSION => {
                let Report { summary, handover, .. } = parse::<Self, Handover>(&json)?;
                Self { handover, ..summary }.checked()
            }
            newer => Err(Error::Newer(newer)),
        }
    }
}

/// `text` from the brace before `key` to the end of the fence around it, without the marks of quoted mail.
pub(crate) fn excerpt(text: &str, key: &str) -> String {
    // No line of JSON begins with a fence, a `>` or a space that matters.
    let lines: Vec<_> = text.lines().map(|line| line.trim_start_matches(['>', ' ', '\t', '\u{a0}'])).collect();
    let mut blocks = lines.split(|line| FENCES.iter().any(|fence| line.starts_with(fence)) && !line.contains(key));
    let block = blocks.find(|block| block.iter().any(|line| line.contains(key))).unwrap_or(&lines).join("\n");

    let before_key = block.find(key).map_or("", |at| block[..at].trim_end());
    // An editor can have moved the key from its first place.
    let start = before_key.strip_suffix('{').map(str::len).or_else(|| block.find('{'));
    block[start.unwrap_or(0)..].trim_end().to_owned()
}

/// Whatever follows the report is passed over.
fn parse<'a, S: Deserialize<'a>, H: Deserialize<'a>>(text: &'a str) -> Result<Report<S, H>, Error> {
    Report::deserialize(&mut serde_json::Deserializer::from_str(text))
        .map_err(|error| Error::Report(if error.is_eof() { "it was cut short".into() } else { error.to_string() }))
}
