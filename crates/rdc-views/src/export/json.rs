//! The JSON export: what the XML holds, with a line for each chunk.

use std::ops::Range;

use rdc_core::{
    Capture, Chunk,
    fields::{Field, Shape, Value, Visitor},
    frame::Eid,
};
use serde::Serialize;
use serde_json::json;

use super::{Output, Syntax, xml::tag_and_width};
use crate::text::PrintableJson;

#[derive(Default)]
pub struct Json {
    has_chunks: bool,
}

impl Syntax for Json {
    fn begin(&mut self, capture: &Capture, provisional_after: Option<Eid>, out: &mut Output) {
        let (container, header) = (capture.container(), &capture.container().header);
        let sections = container.sections.iter().map(|section| {
            json!({"name": section.name, "type": section.kind.0, "version": section.version, "length": section.decoded_size})
        });
        out.put("{\"version\":").integer(capture.version()).member("sections", sections.collect::<Vec<_>>()).member(
            "header",
            json!({
                "driver": {"id": header.driver.0, "name": header.driver_name},
                "machine": header.machine.0,
                "thumbnail": header.thumbnail.map(|it| json!({"width": it.width, "height": it.height})),
                "time_base": {"base": header.time_base.origin, "frequency": header.time_base.ticks_per_microsecond},
            }),
        );
        if let Some(eid) = provisional_after {
            out.member("provisional", true).member("provisional_after", eid);
        }
        out.put(",\"chunks\":[");
    }

    fn chunk(&mut self, chunk: &Chunk, out: &mut Output) -> bool {
        let header = &chunk.header;
        out.put(if std::mem::replace(&mut self.has_chunks, true) { "," } else { "" }).line(0);
        out.put("{\"index\":").integer(chunk.index).member("id", chunk.id).member("name", chunk.name());
        out.member("length", header.payload.end - header.payload.start).member("thread", header.thread);
        out.member("timestamp", header.timestamp).member("duration", header.duration);
        if header.callstack.is_some() {
            out.member("callstack", chunk.callstack());
        }
        out.put(",\"fields\":[");
        let outcome = chunk.walk(&mut Fields { out, is_first: true });
        out.put("]");
        if let Err(fault) = &outcome {
            out.member("fault", fault.to_string());
        }
        out.put("}");
        outcome.is_ok()
    }

    fn end(&mut self, out: &mut Output) {
        out.line(0).put("]}").line(0);
    }
}

struct Fields<'a, 'b> {
    out: &'a mut Output<'b>,
    is_first: bool,
}

impl Fields<'_, '_> {
    fn open(&mut self, kind: &str, field: &Field) {
        self.out.drain_if_full();
        self.out
            .put(if std::mem::take(&mut self.is_first) { "{\"kind\":\"" } else { ",{\"kind\":\"" })
            .put(kind)
            .put("\"");
        if !field.name.is_empty() {
            self.out.member("name", field.name);
        }
        self.out.member("type", field.type_name);
        if field.hidden {
            self.out.member("hidden", true);
        }
    }
}

impl Visitor for Fields<'_, '_> {
    fn value(&mut self, field: &Field, value: Value, _: Range<u64>) {
        self.open(tag_and_width(&value).0, field);
        let out = &mut *self.out;
        match value {
            Value::Null => out.member("value", ()),
            Value::Bool(value) => out.member("value", value),
            Value::Char(value) => out.member("value", char::from(value)),
            Value::Unsigned(value, _) | Value::Address(value) => out.member("value", value),
            Value::Signed(value, _) => out.member("value", value),
            // JSON has no numbers for these.
            Value::Float(value) if !value.is_finite() => out.member("value", value.to_string()),
            Value::Double(value) if !value.is_finite() => out.member("value", value.to_string()),
            Value::Float(value) => out.member("value", value),
            Value::Double(value) => out.member("value", value),
            Value::Resource(id) => out.member("value", id),
            Value::Enum(value, names) => out.member("value", value).member("string", names.spell(value).to_string()),
            Value::String(text) => out.member("value", text),
            Value::Bytes(blob) => out.member("length", blob.size),
        };
        out.put("}");
    }

    fn enter(&mut self, field: &Field, shape: Shape) -> bool {
        let kind = match shape {
            Shape::Struct => "struct",
            Shape::Union => "union",
            Shape::Array { .. } => "array",
        };
        self.open(kind, field);
        self.out.put(",\"children\":[");
        self.is_first = true;
        true
    }

    fn leave(&mut self, _: &Field, _: Shape, _: Range<u64>) {
        self.out.put("]}");
        self.is_first = false;
    }
}

impl Output<'_> {
    /// Any member of an object but its first.
    fn member(&mut self, name: &str, value: impl Serialize) -> &mut Self {
        self.put(",\"").put(name).put("\":");
        serde_json::to_writer(PrintableJson(&mut self.buffer), &value).expect("a Vec takes any write");
        self
    }
}
