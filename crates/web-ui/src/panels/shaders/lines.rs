//! A shader's text as lines, highlighted and searchable.

use std::ops::Range;

use rdc_views::shader::{Ink, highlight};

use crate::prelude::*;

/// The rest of a longer line is left out.
const LINE_BYTES: usize = 2000;

pub struct Lines {
    pub text: String,
    /// Where each line is, and whether it begins inside a comment.
    starts: Vec<(Range<usize>, bool)>,
}

impl Lines {
    pub fn new(text: String) -> Self {
        let (mut starts, mut at, mut is_in_comment) = (Vec::new(), 0, false);
        for line in text.split_inclusive('\n') {
            starts.push((at..at + line.trim_end().len(), is_in_comment));
            if is_in_comment || line.contains("/*") {
                highlight(line, &mut is_in_comment);
            }
            at += line.len();
        }
        Self { text, starts }
    }

    pub fn count(&self) -> u32 {
        self.starts.len() as u32
    }

    /// A line's text, without its indentation, and as far as it is shown.
    pub fn plain(&self, number: u32) -> String {
        let line = self.starts.get(number as usize).map_or("", |(range, _)| self.text[range.clone()].trim_start());
        printable(&line[..line.floor_char_boundary(LINE_BYTES)].replace('\t', " "))
    }

    pub fn find(&self, wanted: &str) -> Vec<u32> {
        let (text, wanted) = (self.text.to_ascii_lowercase(), wanted.to_ascii_lowercase());
        let lines = (0..).zip(&self.starts).filter(|_| !wanted.is_empty());
        lines.filter(|(_, (line, _))| text[line.clone()].contains(&wanted)).map(|(number, _)| number).collect()
    }

    pub fn pieces(&self, number: u32, wanted: &str) -> Vec<View> {
        let Some((range, mut is_in_comment)) = self.starts.get(number as usize).cloned() else { return Vec::new() };
        let whole = &self.text[range];
        let line = &whole[..whole.floor_char_boundary(LINE_BYTES)];
        let mut is_marked = vec![false; line.len()];
        for (at, found) in line.to_ascii_lowercase().match_indices(&wanted.to_ascii_lowercase()) {
            is_marked[at..at + found.len()].fill(true);
        }
        let (mut views, mut at) = (Vec::new(), 0);
        for (ink, piece) in highlight(line, &mut is_in_comment) {
            for run in is_marked[at..at + piece.len()].chunk_by(bool::eq) {
                let part = txt(class(ink), printable(&line[at..at + run.len()].replace('\t', "    ")));
                views.push(if run[0] { tags::mark().children(part).into() } else { part.into() });
                at += run.len();
            }
        }
        views.extend((line.len() < whole.len()).then(|| txt("muted", " …").into()));
        views
    }
}

fn class(ink: Ink) -> &'static str {
    match ink {
        Ink::Comment => "muted",
        Ink::Directive | Ink::String => "string",
        Ink::Keyword => "keyword",
        Ink::Type => "type",
        Ink::Number => "literal",
        _ => "",
    }
}
