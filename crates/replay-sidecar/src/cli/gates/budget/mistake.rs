//! A mistake in a budget, shown at its place.

use anyhow::anyhow;
use rdc_session::filter::nearest;
use rdc_views::text::printable;

/// The most characters of a name that are repeated, and of a line that are shown each side of a mistake.
const SHOWN: usize = 60;

/// A part of a budget's text.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub text: &'a str,
    /// In the whole text, in bytes.
    pub offset: usize,
}

pub struct Mistake {
    pub offset: usize,
    pub message: String,
}

impl Piece<'_> {
    pub fn trim(self) -> Self {
        let rest = self.text.trim_start();
        Self { text: rest.trim_end(), offset: self.offset + self.text.len() - rest.len() }
    }

    pub fn split_at(self, middle: usize) -> (Self, Self) {
        let (before, after) = self.text.split_at(middle);
        (Self { text: before, ..self }, Self { text: after, offset: self.offset + middle })
    }

    /// Splits it before the first character that fits, or else at its end.
    pub fn split_before(self, fits: impl Fn(char) -> bool) -> (Self, Self) {
        self.split_at(self.text.find(fits).unwrap_or(self.text.len()))
    }

    pub fn mistake(self, message: impl Into<String>) -> Mistake {
        Mistake { offset: self.offset, message: message.into() }
    }

    /// The mistake of a name that is none of the `known` ones. `kind` says what those are, such as `measure`.
    pub fn unknown<'a>(self, kind: &str, known: impl IntoIterator<Item = &'a str>) -> Mistake {
        let known: Vec<_> = known.into_iter().collect();
        let help = match nearest(self.text, &known) {
            Some(nearest) => format!("the nearest is \"{nearest}\""),
            None => format!("there are {}", known.join(", ")),
        };
        self.mistake(format!("there is no {kind} \"{:.SHOWN$}\": {help}", self.text))
    }
}

impl Mistake {
    /// As compilers print it, with the line of `text` and a mark under the place.
    pub fn in_text(self, origin: &str, text: &str) -> anyhow::Error {
        let (before, after) = text.split_at(text.floor_char_boundary(self.offset));
        let line = 1 + before.matches('\n').count();
        let before: Vec<char> = before.rsplit('\n').next().unwrap_or_default().chars().collect();
        let column = 1 + before.len();

        let shown = |part: &str| printable(&part.replace('\t', " ")).to_string();
        let before = shown(&String::from_iter(&before[before.len().saturating_sub(SHOWN)..]));
        let after = shown(&format!("{:.SHOWN$}", after.lines().next().unwrap_or_default()));
        let indent = " ".repeat(before.chars().count());
        anyhow!("{origin}:{line}:{column}: {}\n{before}{after}\n{indent}^", printable(&self.message))
    }
}
