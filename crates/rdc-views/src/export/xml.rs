//! The XML export. Its elements and attributes are RenderDoc's, so that scripts written for that keep working.

use std::ops::Range;

use rdc_core::{
    Capture, Chunk,
    container::SectionKind,
    fields::{Field, Shape, Value, Visitor},
    frame::Eid,
};

use super::{Output, Syntax};
use crate::text::is_unsafe_unicode;

/// The first bytes of the characters that may need an escape. Every name is looked through, so it is a table.
static IS_SPECIAL: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < table.len() {
        table[byte] =
            matches!(byte as u8, b'&' | b'<' | b'>' | b'"' | 0..=8 | 11 | 12 | 14..=31 | 0x7f | 0xc2 | 0xe2 | 0xef);
        byte += 1;
    }
    table
};

#[derive(Default)]
pub struct Xml {
    /// RenderDoc numbers byte buffers, and leaves their contents out.
    buffers: u64,
}

impl Syntax for Xml {
    fn begin(&mut self, capture: &Capture, provisional_after: Option<Eid>, out: &mut Output) {
        let (container, header) = (capture.container(), &capture.container().header);
        out.put("<?xml version=\"1.0\"?>").line(0).put("<rdc>").line(1).put("<header>");
        out.line(2).put("<driver").number("id", header.driver.0).put(">").text(&header.driver_name).put("</driver>");
        out.line(2).put("<machineIdent>").integer(header.machine.0).put("</machineIdent>").line(2).put("<thumbnail");
        match header.thumbnail {
            Some(it) => out.number("width", it.width).number("height", it.height).put(">thumb.jpg</thumbnail>"),
            None => out.put(" />"),
        };
        out.line(2).put("<timebase").number("base", header.time_base.origin);
        out.put(" frequency=\"").show(header.time_base.ticks_per_microsecond).put("\" />").line(1).put("</header>");

        for section in container.sections.iter().filter(|section| section.kind != SectionKind::FRAME) {
            out.line(1).put("<section").number("length", section.decoded_size).put(">");
            out.line(2).put("<name>").text(&section.name).put("</name>");
            out.line(2).put("<version>").integer(section.version).put("</version>");
            out.line(2).put("<type>").integer(section.kind.0).put("</type>").line(1).put("</section>");
        }
        if let Some(eid) = provisional_after {
            out.line(1).put("<!-- Chosen by event IDs that are provisional after ").integer(eid).put(" -->");
        }
        out.line(1).put("<chunks").number("version", capture.version()).put(">");
    }

    fn chunk(&mut self, chunk: &Chunk, out: &mut Output) -> bool {
        let header = &chunk.header;
        out.line(2)
            .put("<chunk")
            .number("id", chunk.id)
            .number("chunkIndex", chunk.index)
            .attribute("name", &chunk.name());
        out.number("length", header.payload.end - header.payload.start);
        header.thread.map(|thread| out.number("threadID", thread));
        header.timestamp.map(|timestamp| out.number("timestamp", timestamp));
        header.duration.map(|duration| out.number("duration", duration));
        out.flag("opaque", !chunk.capture.api().is_decoded()).put(">");
        if header.callstack.is_some() {
            out.line(3).put("<callstack>");
            for address in chunk.callstack() {
                out.line(4).put("<address>").integer(address).put("</address>");
            }
            out.line(3).put("</callstack>");
        }

        let outcome = chunk.walk(&mut Fields { out, depth: 3, buffers: &mut self.buffers });
        if let Err(fault) = &outcome {
            out.line(3).put("<fault>").text(&fault.to_string()).put("</fault>");
        }
        out.line(2).put("</chunk>");
        outcome.is_ok()
    }

    fn end(&mut self, out: &mut Output) {
        out.line(1).put("</chunks>").line(0).put("</rdc>").line(0);
    }
}

struct Fields<'a, 'b> {
    out: &'a mut Output<'b>,
    depth: usize,
    buffers: &'a mut u64,
}

impl Fields<'_, '_> {
    fn open(&mut self, tag: &str, field: &Field, has_type_name: bool, width: Option<u8>) {
        let out = self.out.line(self.depth).put("<").put(tag);
        if !field.name.is_empty() {
            out.attribute("name", field.name);
        }
        if has_type_name {
            out.attribute("typename", field.type_name);
        }
        width.map(|width| out.number("width", width));
        out.flag("hidden", field.hidden).flag("nullable", field.nullable && tag != "null").flag("important", field.key);
    }
}

impl Visitor for Fields<'_, '_> {
    fn value(&mut self, field: &Field, value: Value, _: Range<u64>) {
        let (tag, width) = tag_and_width(&value);
        self.open(tag, field, true, width);
        let out = &mut *self.out;
        match value {
            Value::Bool(value) => out.put(if value { ">true" } else { ">false" }),
            Value::Char(value) => out.put(">").text(char::from(value).encode_utf8(&mut [0; 4])),
            Value::Unsigned(value, _) | Value::Address(value) => out.put(">").integer(value),
            Value::Signed(value, _) => out.put(">").integer(value),
            Value::Float(value) => out.put(">").float(value.into()),
            Value::Double(value) => out.put(">").float(value),
            Value::Resource(id) => out.put(">").integer(id.0),
            Value::Enum(value, names) => match names.name_of(value) {
                Some(name) => out.attribute("string", name).put(">").integer(value),
                None => out.attribute("string", &names.spell(value).to_string()).put(">").integer(value),
            },
            Value::String(Some(text)) => out.put(">").text(&text),
            Value::Bytes(blob) => {
                *self.buffers += 1;
                out.number("byteLength", blob.size).put(">").integer(*self.buffers - 1)
            }
            Value::String(None) | Value::Null => {
                out.flag("nullstring", tag == "string").put(" />");
                return;
            }
        };
        out.put("</").put(tag).put(">");
    }

    fn enter(&mut self, field: &Field, shape: Shape) -> bool {
        let (length, is_fixed) = match shape {
            Shape::Array { length, is_fixed } => (Some(length), is_fixed),
            Shape::Struct | Shape::Union => (None, false),
        };
        self.open(if length.is_some() { "array" } else { "struct" }, field, length.unwrap_or(0) == 0, None);
        self.out.flag("fixedarray", is_fixed).flag("union", shape == Shape::Union);
        self.out.put(if length == Some(0) { " />" } else { ">" });
        self.depth += 1;
        true
    }

    fn leave(&mut self, _: &Field, shape: Shape, _: Range<u64>) {
        self.depth -= 1;
        match shape {
            Shape::Array { length: 0, .. } => {}
            Shape::Array { .. } => _ = self.out.line(self.depth).put("</array>"),
            Shape::Struct | Shape::Union => _ = self.out.line(self.depth).put("</struct>"),
        }
    }
}

/// The JSON export uses the same words for kinds of value.
pub fn tag_and_width(value: &Value) -> (&'static str, Option<u8>) {
    match value {
        Value::Null => ("null", None),
        Value::Bool(_) => ("bool", None),
        Value::Char(_) => ("char", None),
        Value::Unsigned(_, width) => ("uint", Some(*width)),
        Value::Signed(_, width) => ("int", Some(*width)),
        Value::Float(_) => ("float", Some(4)),
        Value::Double(_) => ("float", Some(8)),
        Value::Address(_) => ("GPUAddress", Some(8)),
        Value::Resource(_) => ("ResourceId", Some(8)),
        Value::Enum(_, names) => ("enum", Some(names.number.width())),
        Value::String(_) => ("string", None),
        Value::Bytes(_) => ("buffer", None),
    }
}

impl Output<'_> {
    fn number(&mut self, name: &str, value: impl itoa::Integer) -> &mut Self {
        self.put(" ").put(name).put("=\"").integer(value).put("\"")
    }

    fn attribute(&mut self, name: &str, value: &str) -> &mut Self {
        self.put(" ").put(name).put("=\"").text(value).put("\"")
    }

    fn flag(&mut self, name: &str, is_set: bool) -> &mut Self {
        if is_set { self.put(" ").put(name).put("=\"true\"") } else { self }
    }

    fn float(&mut self, value: f64) -> &mut Self {
        self.put(zmij::Buffer::new().format(value).trim_end_matches(".0"))
    }

    fn text(&mut self, mut text: &str) -> &mut Self {
        while let Some(at) = text.bytes().position(|byte| IS_SPECIAL[usize::from(byte)]) {
            let (plain, rest) = text.split_at(at);
            let mut rest = rest.chars();
            self.put(plain).character(rest.next().expect("the byte begins a character"));
            text = rest.as_str();
        }
        self.put(text)
    }

    fn character(&mut self, c: char) -> &mut Self {
        match c {
            '&' => self.put("&amp;"),
            '<' => self.put("&lt;"),
            '>' => self.put("&gt;"),
            '"' => self.put("&quot;"),
            // XML 1.0 has no way to write these.
            ..' ' | '\u{fffe}' | '\u{ffff}' => self.put("?"),
            _ if is_unsafe_unicode(c) => self.put("&#").integer(u32::from(c)).put(";"),
            _ => self.show(c),
        }
    }
}
