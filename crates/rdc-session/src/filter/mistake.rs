//! What is wrong with a filter, and where.

use std::{fmt, ops::Range};

use serde::{Deserialize, Serialize};

/// The bytes of a filter's text that a token takes.
pub(crate) type Span = Range<usize>;

/// How many characters are shown on each side of a mistake's start.
const CONTEXT: usize = 80;

/// It is displayed as three lines: the [`summary`](Self::summary), the text, and carets under the place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Mistake {
    /// The filter, or the name of a column.
    pub text: String,
    /// In characters. It is empty where something is missing.
    pub place: Range<u32>,
    pub message: String,
    /// The valid text that is most like what stands at `place`.
    pub nearest: Option<String>,
}

/// A mistake that does not hold its text yet.
#[derive(Debug)]
pub(crate) struct Slip {
    span: Span,
    message: String,
    nearest: Option<String>,
}

impl Slip {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), nearest: None }
    }

    pub fn suggest(self, nearest: Option<impl Into<String>>) -> Self {
        Self { nearest: nearest.map(Into::into), ..self }
    }

    pub fn within(self, text: &str) -> Box<Mistake> {
        let characters = |end| text.char_indices().take_while(|&(at, _)| at < end).count() as u32;
        let place = characters(self.span.start)..characters(self.span.end);
        Box::new(Mistake { text: text.into(), place, message: self.message, nearest: self.nearest })
    }
}

impl Mistake {
    /// The message, with the nearest name.
    pub fn summary(&self) -> String {
        match &self.nearest {
            Some(nearest) => format!("{}. Did you mean {nearest}?", self.message),
            None => self.message.clone(),
        }
    }

    /// The text before the place, at it, and after it.
    pub fn parts(&self) -> [&str; 3] {
        let byte = |place: u32| self.text.char_indices().nth(place as usize).map_or(self.text.len(), |(at, _)| at);
        let (start, end) = (byte(self.place.start), byte(self.place.end.max(self.place.start)));
        [&self.text[..start], &self.text[start..end], &self.text[end..]]
    }

    /// The text with the nearest name in the place.
    pub fn mended(&self) -> Option<String> {
        let [before, _, after] = self.parts();
        Some(format!("{before}{}{after}", self.nearest.as_ref()?))
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let start = self.place.start as usize;
        let indent = start.min(CONTEXT);
        let shown = self.text.chars().skip(start - indent).take(indent + CONTEXT);
        // A tab or a new line would move the text away from its carets.
        let line: String = shown.map(|character| if character.is_control() { ' ' } else { character }).collect();
        let carets = "^".repeat(self.place.len().clamp(1, CONTEXT));
        write!(out, "{}\n{line}\n{:indent$}{carets}", self.summary(), "")
    }
}

impl std::error::Error for Mistake {}

/// The name that is most like `typed`, in any case, unless none is much like it.
pub fn nearest<N: AsRef<str>>(typed: &str, names: impl IntoIterator<Item = N>) -> Option<N> {
    const LEAST_LIKENESS: f64 = 0.5;
    /// Comparing takes the product of two lengths.
    const COMPARED: usize = 96;
    let folded = |text: &str| text.chars().take(COMPARED).flat_map(char::to_lowercase).collect::<String>();
    let typed = folded(typed);
    let likeness = |name: &str| {
        let name = folded(name);
        let spelling = strsim::normalized_damerau_levenshtein(&typed, &name);
        // `samples` is far from `samples_passed` by its edits alone.
        let is_part = typed.len() > 2 && name.contains(&typed);
        if is_part { spelling.max(LEAST_LIKENESS + spelling / 2.0) } else { spelling }
    };
    let scored = names.into_iter().map(|name| (likeness(name.as_ref()), name));
    scored.filter(|(likeness, _)| *likeness >= LEAST_LIKENESS).min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, name)| name)
}
