//! A call's arguments as facts, from the schema and so for every API.

use std::{fmt::Write, ops::Range, vec};

use rdc_core::{
    Blob, Capture, Chunk, ResourceId,
    fields::{Field, Shape, Value, Visitor},
    resources::Resources,
};

use super::{
    clear_values::Cleared,
    digest::{digest, digest_of_blobs, hash_text},
    facts::{Behind, Fact},
};
use crate::text;

/// Later values are compared as one.
const MOST_FACTS: usize = 1024;
const MOST_SHOWN_BYTES: usize = 200;
/// The schema's type for which there is a [`Cleared`].
const CLEAR_VALUE: &str = "VkClearValue";

/// Fields that differ between two runs of one program, though they are neither handles nor typed as addresses.
const INCIDENTAL: [&str; 11] = [
    "pImageIndices",
    "pResults",
    "pWaitSemaphoreValues",
    "pSignalSemaphoreValues",
    "pPresentIds",
    "deviceAddress",
    "hostAddress",
    "pipelineCache",
    "CachedPSO",
    "pCreateInfoFeedback",
    "threadID",
];

/// `describe` makes the fact for a handle.
pub fn arguments(
    chunk: &Chunk,
    resources: &Resources,
    describe: &mut dyn FnMut(String, ResourceId) -> Fact,
) -> Vec<Fact> {
    let mut list = List {
        capture: chunk.capture,
        describe,
        clear_values: Cleared::in_call(chunk, resources).into_iter(),
        open: Vec::new(),
        path: String::new(),
        facts: Vec::new(),
    };
    if chunk.walk(&mut list).is_err() || !chunk.capture.api().is_decoded() {
        let payload =
            Blob { offset: chunk.header.payload.start, size: chunk.header.payload.end - chunk.header.payload.start };
        list.facts.push(bytes_fact("bytes that are not understood".into(), chunk.capture, payload));
    }
    list.facts
}

fn bytes_fact(name: String, capture: &Capture, blob: Blob) -> Fact {
    let digest = digest_of_blobs(capture, [blob]);
    Fact::digested(name, digest, format!("{}, {}", text::bytes(blob.size), hash_text(digest)))
}

struct List<'a> {
    capture: &'a Capture,
    describe: &'a mut dyn FnMut(String, ResourceId) -> Fact,
    /// Those that are yet to be read.
    clear_values: vec::IntoIter<Cleared>,
    open: Vec<Open>,
    path: String,
    facts: Vec<Fact>,
}

/// A structure, union or array that is being read.
struct Open {
    shape: Shape,
    /// The length of the path outside it.
    outside: usize,
    children: u64,
    /// The plain values of an array, which make one fact.
    values: Option<Fact>,
    /// Of a clear value and its arms, the parts that count.
    cleared: Option<Cleared>,
}

impl List<'_> {
    /// Adds the field to the path. `false` if it is not compared.
    fn step(&mut self, field: &Field) -> bool {
        let Some(open) = self.open.last_mut() else {
            self.path.push_str(field.name);
            return is_compared(field);
        };
        open.children += 1;
        let is_first = open.children == 1;
        match (open.shape, open.cleared) {
            (Shape::Array { .. }, _) => write!(self.path, "[{}]", open.children - 1).is_ok(),
            // A clear value's arms are a colour, and then a depth with a stencil.
            (Shape::Union, Some(cleared)) => is_first == cleared.colour,
            (Shape::Struct, Some(cleared)) if !(if is_first { cleared.depth } else { cleared.stencil }) => false,
            // Every arm holds the same bytes.
            (Shape::Union, None) => is_first,
            (Shape::Struct, _) => write!(self.path, ".{}", field.name).is_ok() && is_compared(field),
        }
    }

    fn add(&mut self, fact: Fact) {
        match self.facts.get_mut(MOST_FACTS) {
            Some(rest) => {
                let digest = digest((rest.digest, fact.digest));
                *rest = Fact::digested("later values", digest, hash_text(digest));
            }
            None => self.facts.push(fact),
        }
    }

    fn fact(&mut self, value: Value) -> Fact {
        let name = self.path.clone();
        let shown = match value {
            Value::Resource(id) if !id.is_null() => return (self.describe)(name, id),
            Value::Bytes(blob) => return bytes_fact(name, self.capture, blob),
            Value::Null | Value::Resource(_) | Value::Address(0) | Value::String(None) => "null".to_owned(),
            Value::Address(_) => "an address".to_owned(),
            Value::Bool(value) => value.to_string(),
            Value::Char(value) => char::from(value).to_string(),
            Value::Unsigned(value, _) => value.to_string(),
            Value::Signed(value, _) => value.to_string(),
            Value::Float(value) => format!("{value:?}"),
            Value::Double(value) => format!("{value:?}"),
            Value::Enum(value, names) => return Fact::new(name, names.spell(value).to_string()).with(Behind::Symbol),
            Value::String(Some(text)) => {
                return Fact::digested(name, digest(&text), &text[..text.floor_char_boundary(MOST_SHOWN_BYTES)]);
            }
        };
        Fact::new(name, shown)
    }
}

fn is_compared(field: &Field) -> bool {
    !field.hidden && !INCIDENTAL.contains(&field.name)
}

impl Visitor for List<'_> {
    fn value(&mut self, field: &Field, value: Value, _: Range<u64>) {
        let (outside, is_plain) = (self.path.len(), !matches!(value, Value::Resource(_) | Value::Bytes(_)));
        let fact = self.step(field).then(|| self.fact(value));
        self.path.truncate(outside);
        match (fact, self.open.last_mut()) {
            (Some(fact), Some(Open { shape: Shape::Array { .. }, values, .. })) if is_plain => match values {
                Some(all) => {
                    all.digest = digest((all.digest, fact.digest));
                    if all.shown.len() < MOST_SHOWN_BYTES {
                        all.shown += &format!(", {}", fact.shown);
                    } else if !all.shown.ends_with('…') {
                        all.shown += ", …";
                    }
                }
                None => *values = Some(Fact { name: self.path.clone(), ..fact }),
            },
            (Some(fact), _) => self.add(fact),
            (None, _) => {}
        }
    }

    fn enter(&mut self, field: &Field, shape: Shape) -> bool {
        let outside = self.path.len();
        let is_compared = self.step(field);
        let cleared = match shape {
            Shape::Union if field.type_name == CLEAR_VALUE => self.clear_values.next(),
            Shape::Struct => self.open.last().and_then(|union| union.cleared),
            _ => None,
        };
        self.open.push(Open { shape, outside, children: 0, values: None, cleared });
        is_compared
    }

    fn leave(&mut self, _: &Field, _: Shape, _: Range<u64>) {
        let Some(open) = self.open.pop() else { return };
        self.path.truncate(open.outside);
        if let Some(values) = open.values {
            self.add(values);
        }
    }
}
