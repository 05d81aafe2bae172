//! Finds calls by their names, their arguments and the resources that they name.

use std::{collections::HashMap, ops::Range};

use rdc_core::{
    Capture,
    fields::{Field, Value, Visitor},
    resources::Resources,
};

/// A set of the query's words, a bit for each.
type Words = u32;

/// A call is found if each word of the query is in its name or in one of its arguments, in any case. A number must be a
/// whole argument.
pub struct Search<'a> {
    capture: &'a Capture,
    resources: &'a Resources,
    words: Vec<Word>,
    /// What has been found in the names of chunks, resources and enumerators, which come up again and again.
    in_names: HashMap<Named, Words>,
    missing: Words,
}

struct Word {
    text: String,
    integer: Option<i128>,
    float: Option<f64>,
}

#[derive(PartialEq, Eq, Hash)]
enum Named {
    Chunk(u16),
    Resource(u64),
    /// The address of its enum, and its value.
    Enumerator(usize, u64),
}

impl<'a> Search<'a> {
    /// `None` for a query with no words. Words past the 32nd are ignored.
    pub fn new(capture: &'a Capture, resources: &'a Resources, query: &str) -> Option<Self> {
        let word = |text: &str| Word {
            text: text.to_lowercase(),
            integer: text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| i128::from_str_radix(hex, 16)).ok(),
            float: text.parse().ok(),
        };
        let words: Vec<_> = query.split_whitespace().take(Words::BITS as usize).map(word).collect();
        (!words.is_empty()).then(|| Self { capture, resources, words, in_names: HashMap::new(), missing: 0 })
    }

    pub fn finds_text(&self, text: &str) -> bool {
        self.in_text(text) == self.all()
    }

    pub fn finds_chunk(&mut self, index: u32) -> bool {
        let (capture, id) = (self.capture, self.capture.chunk_ids()[index as usize]);
        self.missing = self.all() & !self.in_name(Named::Chunk(id), || capture.api().chunk_name(id));
        if self.missing != 0 {
            // What was read before a fault still counts.
            _ = capture.chunk(index).walk(self);
        }
        self.missing == 0
    }

    fn all(&self) -> Words {
        self.those(|_| true)
    }

    fn those(&self, test: impl Fn(&Word) -> bool) -> Words {
        self.words.iter().enumerate().filter(|(_, word)| test(word)).map(|(at, _)| 1 << at).sum()
    }

    fn in_text(&self, text: &str) -> Words {
        let text = text.to_lowercase();
        self.those(|word| text.contains(&word.text))
    }

    fn in_name<N: std::fmt::Display>(&mut self, named: Named, name: impl FnOnce() -> N) -> Words {
        if let Some(&words) = self.in_names.get(&named) {
            return words;
        }
        let words = self.in_text(&name().to_string());
        self.in_names.insert(named, words);
        words
    }
}

impl Visitor for Search<'_> {
    fn value(&mut self, field: &Field, value: Value, _: Range<u64>) {
        if field.hidden || self.missing == 0 {
            return;
        }
        let resources = self.resources;
        self.missing &= !match value {
            Value::Unsigned(number, _) | Value::Address(number) => {
                self.those(|word| word.integer == Some(number.into()))
            }
            Value::Signed(number, _) => self.those(|word| word.integer == Some(number.into())),
            Value::Float(number) => self.those(|word| word.float.map(|float| float as f32) == Some(number)),
            Value::Double(number) => self.those(|word| word.float == Some(number)),
            Value::Resource(id) => self.in_name(Named::Resource(id.0), || resources.name(id)),
            Value::Enum(number, names) => {
                self.in_name(Named::Enumerator(std::ptr::from_ref(names).addr(), number), || names.spell(number))
            }
            Value::String(Some(text)) => self.in_text(&text),
            _ => 0,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_must_be_in_the_name_or_an_argument() {
        let capture = Capture::open(std::fs::read("../../tests/fixtures/gl-quads.rdc").unwrap()).unwrap();
        let resources = Resources::scan(&capture);
        let found = |query| {
            let mut search = Search::new(&capture, &resources, query).unwrap();
            let chunks = capture.frame_chunks().filter(|&chunk| search.finds_chunk(chunk));
            chunks.map(|chunk| capture.chunk(chunk).name()).collect::<Vec<_>>()
        };
        assert_eq!(found("GLDRAW triangles"), ["glDrawArrays", "glDrawElements"]);
        assert_eq!(found("gldraw 0x3"), ["glDrawArraysInstanced"]);
        assert_eq!(found("program textured"), ["glUseProgram"]);
        assert!(found("gldraw nothing").is_empty());
    }
}
