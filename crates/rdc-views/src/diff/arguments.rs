//! A call's arguments as facts, from the schema and so for every API.

use std::{fmt::Write, hash::Hasher, ops::Range};

use rdc_core::{
    Blob, Capture, Chunk, ResourceId,
    fields::{Field, Shape, Value, Visitor},
};
use twox_hash::XxHash64;

use super::facts::{Behind, Fact, digest};
use crate::text;

/// Later values are compared as one.
const MOST_FACTS: usize = 1024;
const MOST_SHOWN_BYTES: usize = 200;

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

pub fn digest_of_bytes(capture: &Capture, blobs: impl IntoIterator<Item = Blob>) -> u64 {
    let mut hasher = XxHash64::with_seed(0);
    for blob in blobs {
        // Opening the capture has reported any damage. What is left of the bytes still counts.
        _ = capture.pieces(blob, &mut |bytes| hasher.write(bytes));
    }
    hasher.finish()
}

/// `describe` makes the fact for a handle.
pub fn arguments(chunk: &Chunk, describe: &mut dyn FnMut(String, ResourceId) -> Fact) -> Vec<Fact> {
    let mut list = List { capture: chunk.capture, describe, open: Vec::new(), path: String::new(), facts: Vec::new() };
    if chunk.walk(&mut list).is_err() || !chunk.capture.api().is_decoded() {
        let payload =
            Blob { offset: chunk.header.payload.start, size: chunk.header.payload.end - chunk.header.payload.start };
        list.facts.push(bytes_fact("bytes that are not understood".into(), chunk.capture, payload));
    }
    settle_clear_values(&mut list.facts);
    list.facts
}

/// Vulkan's clear value is a union, and programs leave the half that depth and stencil do not use uninitialised.
fn settle_clear_values(facts: &mut [Fact]) {
    let is_depth = |facts: &[Fact], name: &str| {
        let value = |facts: &[Fact], name: String| facts.iter().find(|it| it.name == name).map(|it| it.shown.clone());
        if let Some(attachment) = name.strip_suffix(".clearValue") {
            let aspects = value(facts, format!("{attachment}.aspectMask"));
            return Some(aspects.map_or(!attachment.contains("Color"), |aspects| !aspects.contains("COLOR")));
        }
        let index = name.strip_prefix("RenderPassBegin.pClearValues")?;
        let pass = facts.iter().find_map(|it| if let Behind::Object(pass) = &it.behind { Some(pass) } else { None })?;
        let format = value(&pass.facts, format!("CreateInfo.pAttachments{index}.format"))?;
        Some(format.contains("_D") || format.contains("_S8"))
    };
    for at in 0..facts.len() {
        if is_depth(facts, &facts[at].name) == Some(true)
            && let [depth, stencil, ..] = facts[at].shown.split(", ").collect::<Vec<_>>()[..]
        {
            let stencil = stencil.parse().map_or(u8::MAX, |bits: f32| bits.to_bits() as u8);
            facts[at] = Fact::new(facts[at].name.clone(), format!("depth {depth}, stencil {stencil}"));
        }
    }
}

fn bytes_fact(name: String, capture: &Capture, blob: Blob) -> Fact {
    let digest = digest_of_bytes(capture, [blob]);
    Fact::digested(name, digest, format!("{}, hash {:08x}", text::bytes(blob.size), digest as u32))
}

struct List<'a> {
    capture: &'a Capture,
    describe: &'a mut dyn FnMut(String, ResourceId) -> Fact,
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
}

impl List<'_> {
    /// Adds the field to the path. `false` if it is not compared.
    fn step(&mut self, field: &Field) -> bool {
        let Some(open) = self.open.last_mut() else {
            self.path.push_str(field.name);
            return is_compared(field);
        };
        open.children += 1;
        match open.shape {
            Shape::Array { .. } => write!(self.path, "[{}]", open.children - 1).is_ok(),
            // Every arm holds the same bytes.
            Shape::Union => open.children == 1,
            Shape::Struct => write!(self.path, ".{}", field.name).is_ok() && is_compared(field),
        }
    }

    fn add(&mut self, fact: Fact) {
        match self.facts.get_mut(MOST_FACTS) {
            Some(rest) => {
                let digest = digest((rest.digest, fact.digest));
                *rest = Fact::digested("later values", digest, format!("hash {:08x}", digest as u32));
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
            Value::Enum(value, names) => names.spell(value).to_string(),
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
        self.open.push(Open { shape, outside, children: 0, values: None });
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
