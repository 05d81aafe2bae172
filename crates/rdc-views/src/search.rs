//! Finds calls by their names, their arguments and the resources that they name or use.

use std::{collections::HashMap, ops::Range};

use rdc_core::{
    Capture, ResourceId,
    fields::{Field, Value, Visitor},
    frame::Eid,
    resources::Resources,
};

/// A set of the query's words, a bit for each.
type Words = u32;

/// A call is found if each word of the query is in its name or in one of its arguments, in any case. A number must be a
/// whole argument. Words that stand together in a resource's name count as one, so `texture 36` is that texture.
pub struct Search<'a> {
    capture: &'a Capture,
    resources: &'a Resources,
    words: Vec<Word>,
    /// What has been found in the names of chunks, resources and enumerators, which come up again and again.
    in_names: HashMap<Named, Words>,
    /// By event ID, what has been found in the names of the resources that the event uses.
    in_uses: Vec<Words>,
    missing: Words,
}

struct Word {
    text: String,
    integer: Option<i128>,
    float: Option<f64>,
}

impl Word {
    fn new(text: String) -> Self {
        let integer = text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| i128::from_str_radix(hex, 16)).ok();
        Self { integer, float: text.parse().ok(), text }
    }

    /// `text` is in lower case. A phrase does not end inside a number, so `texture 3` is not in `texture 36`.
    fn is_in(&self, text: &str) -> bool {
        if !(self.text.contains(' ') && self.text.ends_with(char::is_numeric)) {
            return text.contains(&self.text);
        }
        text.match_indices(&self.text).any(|(at, _)| !text[at + self.text.len()..].starts_with(char::is_numeric))
    }

    /// Whether it asks for a resource's uses. Nearly every draw uses some `Buffer 36`, so that takes both its words.
    fn names(&self, resources: &Resources, id: ResourceId) -> bool {
        match resources.label(id) {
            Some(label) if self.integer.is_some() => label == self.text,
            Some(label) => self.is_in(&label.to_lowercase()),
            None => self.text.contains(' ') && self.is_in(&resources.name(id).to_lowercase()),
        }
    }
}

fn words(query: &str, resources: &Resources) -> Vec<Word> {
    let names: Vec<_> = resources.iter().map(|resource| resources.name(resource.id).to_lowercase()).collect();
    let mut words: Vec<Word> = Vec::new();
    for text in query.to_lowercase().split_whitespace().take(Words::BITS as usize) {
        let phrase = words.last().map(|last| Word::new(format!("{} {text}", last.text)));
        match phrase.filter(|phrase| names.iter().any(|name| phrase.is_in(name))) {
            Some(phrase) => *words.last_mut().expect("the phrase began with it") = phrase,
            None => words.push(Word::new(text.into())),
        }
    }
    words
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
        if query.trim().is_empty() {
            return None;
        }
        let words = words(query, resources);
        Some(Self { capture, resources, words, in_names: HashMap::new(), in_uses: Vec::new(), missing: 0 })
    }

    /// Has [`finds_call`](Self::finds_call) look at what events use. For each word that names any resources, `users` is
    /// given those, and a function to call with each event that uses one.
    pub fn include_uses(&mut self, last_eid: Eid, mut users: impl FnMut(&[ResourceId], &mut dyn FnMut(Eid))) {
        for (bit, word) in self.words.iter().enumerate() {
            let all = self.resources.iter().map(|resource| resource.id);
            let named: Vec<_> = all.filter(|&id| word.names(self.resources, id)).collect();
            if !named.is_empty() {
                self.in_uses.resize(last_eid as usize + 1, 0);
                users(&named, &mut |eid| {
                    if let Some(words) = self.in_uses.get_mut(eid as usize) {
                        *words |= 1 << bit;
                    }
                });
            }
        }
    }

    pub fn finds_text(&self, text: &str) -> bool {
        self.in_text(text) == self.all()
    }

    pub fn finds_chunk(&mut self, index: u32) -> bool {
        self.finds_call(index, None, None)
    }

    /// As [`finds_chunk`](Self::finds_chunk), also by what its event uses, and by the name of the uniform that it sets.
    pub fn finds_call(&mut self, index: u32, eid: Option<Eid>, uniform: Option<&str>) -> bool {
        let (capture, id) = (self.capture, self.capture.chunk_ids()[index as usize]);
        self.missing = self.all() & !self.in_name(Named::Chunk(id), || capture.api().chunk_name(id));
        self.missing &= !eid.and_then(|eid| self.in_uses.get(eid as usize)).unwrap_or(&0);
        self.missing &= !uniform.map_or(0, |name| self.in_text(name));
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
        self.those(|word| word.is_in(&text))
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
