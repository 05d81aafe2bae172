//! Numbers with their units, and text from a capture made safe to show.

use std::{
    fmt::{self, Display, Write},
    io,
};

use rdc_core::frame::Eid;
use rdc_protocol::problems::{Size, Unit};

/// `12.4 µs`, to three figures.
pub fn seconds(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (scale, unit) = units.into_iter().find(|(scale, _)| seconds.abs() >= scale * 0.9995).unwrap_or((1e-9, "ns"));
    format!("{} {unit}", three_figures(seconds / scale))
}

/// `1.50 MiB`, to three figures.
pub fn bytes(bytes: u64) -> String {
    match bytes.checked_ilog(1024).unwrap_or(0).min(4) {
        0 => format!("{bytes} B"),
        power => {
            let unit = ["KiB", "MiB", "GiB", "TiB"][power as usize - 1];
            format!("{} {unit}", three_figures(bytes as f64 / 1024_f64.powi(power as i32)))
        }
    }
}

/// `1,234,567`
pub fn count(count: u64) -> String {
    match count / 1000 {
        0 => count.to_string(),
        thousands => format!("{},{:03}", self::count(thousands), count % 1000),
    }
}

/// `1 draw`, `1,200 draws`
pub fn counted(number: u64, one: &str, many: &str) -> String {
    format!("{} {}", count(number), if number == 1 { one } else { many })
}

/// What a problem wastes.
pub fn amount(Size { amount, unit }: Size) -> String {
    match unit {
        Unit::Bytes => bytes(amount),
        Unit::Calls => counted(amount, "call", "calls"),
        Unit::Draws => counted(amount, "draw", "draws"),
        Unit::Vertices => counted(amount, "vertex", "vertices"),
        Unit::Fragments => counted(amount, "fragment", "fragments"),
        _ => count(amount),
    }
}

fn three_figures(value: f64) -> String {
    let decimals = match value.abs() {
        0.0 | 99.95.. => 0,
        9.995.. => 1,
        _ => 2,
    };
    format!("{value:.decimals$}")
}

/// Why a text names no event.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EidError {
    #[error("an event ID is needed, such as 120")]
    Empty,
    #[error("\"{}\" is not an event ID, which is a whole number such as 120 or 1,234", printable(.0))]
    NotANumber(String),
    #[error("there is no event 0: IDs count from 1")]
    Zero,
    #[error("{0} is too large for an event ID")]
    TooLarge(String),
}

/// An event ID as people write or paste it: `120`, `1,234`, `EID 120`, `#120` or `≥120`. The frame may lack that event.
pub fn parse_eid(typed: &str) -> Result<Eid, EidError> {
    const SEPARATORS: [char; 7] = [',', '.', '_', '\'', ' ', '\u{a0}', '\u{202f}'];
    let typed = typed.trim();
    if typed.is_empty() {
        return Err(EidError::Empty);
    }
    let lower = typed.to_ascii_lowercase();
    let unlabelled = lower.trim_start_matches("event").trim_start().trim_start_matches("eid").trim_start_matches("id");
    // The commands mark a provisional ID with a `?`.
    let number = unlabelled.trim_start_matches([' ', ':', '#', '@', '≥', '>', '=']).trim_end_matches('?');
    let groups: Vec<_> = number.split(SEPARATORS).collect();
    // Separators stand only between thousands, so that `1.5` and `12,34` are not taken for other events.
    let is_grouped = groups.len() == 1 || groups[0].len() <= 3 && groups[1..].iter().all(|group| group.len() == 3);
    let is_digits = |group: &&str| !group.is_empty() && group.bytes().all(|byte| byte.is_ascii_digit());
    if !is_grouped || !groups.iter().all(is_digits) {
        return Err(EidError::NotANumber(typed.into()));
    }
    match groups.concat().parse() {
        Ok(0) => Err(EidError::Zero),
        Ok(eid) => Ok(eid),
        Err(_) => Err(EidError::TooLarge(number.into())),
    }
}

/// `text` on one line, with nothing that a terminal would obey or that reorders the text around it.
pub fn printable(text: &str) -> impl Display {
    fmt::from_fn(move |out| {
        text.chars().try_for_each(|c| match c {
            _ if c.is_ascii_control() || is_unsafe_unicode(c) => c.escape_default().fmt(out),
            _ => out.write_char(c),
        })
    })
}

/// `text` as Markdown's code, so that it cannot become a link, a picture, a mention or another cell of a table.
pub fn markdown_code(text: &str) -> String {
    crate::share::code(text)
}

/// The text in a file of UTF-8, or of UTF-16 with a byte order mark. `None` if it is neither.
pub fn decode(file: &[u8]) -> Option<String> {
    let text = crate::share::decode(file);
    text.is_exact.then(|| text.characters.into_owned())
}

/// `name` with only ASCII letters, digits and `_`, and no digit first.
pub(crate) fn identifier(name: &str) -> String {
    let guard = if name.starts_with(|first: char| !first.is_ascii_digit()) { "" } else { "_" };
    format!("{guard}{}", name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
}

/// DEL, the C1 controls and the bidirectional overrides. JSON and XML allow them raw, but a terminal obeys them.
pub(crate) fn is_unsafe_unicode(c: char) -> bool {
    matches!(c, '\u{7f}'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Passes JSON on, with `\u` escapes for all that a terminal would obey. A parser reads the same values.
///
/// Each write must be whole characters, as those of `serde_json` and of `write!` are.
pub struct PrintableJson<W>(pub W);

impl<W: io::Write> io::Write for PrintableJson<W> {
    #[inline]
    fn write(&mut self, json: &[u8]) -> io::Result<usize> {
        if json.iter().all(|&byte| byte < 0x7f) {
            return self.0.write(json);
        }
        for c in str::from_utf8(json).map_err(io::Error::other)?.chars() {
            if is_unsafe_unicode(c) {
                write!(self.0, "\\u{:04x}", u32::from(c))?;
            } else {
                self.0.write_all(c.encode_utf8(&mut [0; 4]).as_bytes())?;
            }
        }
        Ok(json.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// The words of a filter. A row matches if each of them is somewhere in it, in any case.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Words(Vec<String>);

impl Words {
    pub fn of(filter: &str) -> Self {
        Self(filter.split_whitespace().map(str::to_lowercase).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `texts` are all that the user sees of the row, the titles above it included.
    pub fn are_in(&self, texts: &[&str]) -> bool {
        self.is_empty() || {
            let row = texts.join("\n").to_lowercase();
            self.0.iter().all(|word| row.contains(word))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_carry_their_unit() {
        let times = [12.4e-6, 0.0, 999.96e-6, 2.5, 3e-9].map(seconds);
        assert_eq!(times, ["12.4 µs", "0 ns", "1.00 ms", "2.50 s", "3.00 ns"]);
        assert_eq!([0, 1023, 1536, 10 << 30].map(bytes), ["0 B", "1023 B", "1.50 KiB", "10.0 GiB"]);
        assert_eq!([999, 1000, 12_034_005].map(count), ["999", "1,000", "12,034,005"]);
    }

    #[test]
    fn an_event_id_is_read_as_people_write_it() {
        for typed in ["1234", " 1,234 ", "1 234", "EID 1234", "eid:1.234", "Event #1234", "EID ≥1,234", "1234?"] {
            assert_eq!(parse_eid(typed), Ok(1234), "{typed}");
        }
        for typed in ["1.5", "12,34", "1234,567", ",123", "-3", "12a", "EID"] {
            assert_eq!(parse_eid(typed), Err(EidError::NotANumber(typed.into())));
        }
        assert_eq!([" ", "#0"].map(parse_eid), [Err(EidError::Empty), Err(EidError::Zero)]);
        assert_eq!(parse_eid("4,294,967,296"), Err(EidError::TooLarge("4,294,967,296".into())));
    }

    #[test]
    fn escapes_do_not_reach_the_terminal() {
        assert_eq!(printable("\x1b[31mGröße\n\u{202e}").to_string(), r"\u{1b}[31mGröße\n\u{202e}");
    }
}
