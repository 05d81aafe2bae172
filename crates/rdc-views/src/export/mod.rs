//! Every chunk with every field, as XML or JSON. Both are written as they are read, in constant memory.

mod json;
mod xml;

use std::{
    io::{self, Write},
    ops::{ControlFlow, RangeInclusive},
};

use rdc_core::{
    Capture, Chunk, Progress,
    frame::{Eid, Frame, Readbacks},
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Format {
    /// With the structure of `renderdoccmd convert -c xml`.
    Xml,
    Json,
}

/// Which chunks to write. By default, all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Filter {
    /// Only those behind these events.
    pub events: Option<RangeInclusive<Eid>>,
    /// Only those whose name holds one of these, in any case.
    pub names: Vec<String>,
}

/// Writes the export, and says how many of its chunks did not decode whole. Those carry their fault.
pub fn write(
    capture: &Capture,
    readbacks: &Readbacks,
    format: Format,
    filter: &Filter,
    out: &mut dyn Write,
    report: &mut dyn FnMut(Progress) -> ControlFlow<()>,
) -> io::Result<u32> {
    let mut wanted = vec![filter.events.is_none(); capture.chunk_count() as usize];
    if let Some(range) = &filter.events {
        let frame = Frame::settle(capture, readbacks);
        let events = (1..).zip(frame.events()).filter(|(eid, _)| range.contains(eid));
        events.for_each(|(_, event)| wanted[event.chunk as usize] = true);
    }
    let names: Vec<_> = filter.names.iter().map(|name| name.to_lowercase()).collect();
    let is_named = |id| {
        names.is_empty() || names.iter().any(|part| capture.api().chunk_name(id).to_lowercase().contains(part.as_str()))
    };

    let mut out = Output { out, buffer: Vec::new(), error: None };
    let mut syntax: Box<dyn Syntax> = match format {
        Format::Xml => Box::new(xml::Xml::default()),
        Format::Json => Box::new(json::Json::default()),
    };
    let mut faults = 0;
    syntax.begin(capture, &mut out);
    for (index, &id) in (0..).zip(capture.chunk_ids()) {
        if wanted[index as usize] && is_named(id) {
            faults += u32::from(!syntax.chunk(&capture.chunk(index), &mut out));
        }
        out.error.take().map_or(Ok(()), Err)?;
        if index % 1024 == 0 && report(Progress { done: index.into(), total: capture.chunk_count().into() }).is_break()
        {
            return Err(io::Error::other(rdc_core::Error::Cancelled));
        }
    }
    syntax.end(&mut out);
    out.drain();
    out.error.map_or(Ok(faults), Err)
}

trait Syntax {
    fn begin(&mut self, capture: &Capture, out: &mut Output);
    /// Returns whether the chunk decoded whole.
    fn chunk(&mut self, chunk: &Chunk, out: &mut Output) -> bool;
    fn end(&mut self, out: &mut Output);
}

/// A buffer whose first error sticks, because a field visitor cannot fail.
struct Output<'a> {
    out: &'a mut dyn Write,
    buffer: Vec<u8>,
    error: Option<io::Error>,
}

impl Output<'_> {
    const BUFFER_BYTES: usize = 256 << 10;

    #[inline]
    fn put(&mut self, text: &str) -> &mut Self {
        self.buffer.extend_from_slice(text.as_bytes());
        self
    }

    fn integer(&mut self, value: impl itoa::Integer) -> &mut Self {
        self.put(itoa::Buffer::new().format(value))
    }

    fn show(&mut self, value: impl std::fmt::Display) -> &mut Self {
        write!(self.buffer, "{value}").expect("a Vec takes any write");
        self
    }

    /// Ends a line, and begins one that is indented by `depth`.
    fn line(&mut self, depth: usize) -> &mut Self {
        self.drain_if_full();
        self.buffer.push(b'\n');
        self.buffer.resize(self.buffer.len() + depth, b'\t');
        self
    }

    fn drain_if_full(&mut self) {
        if self.buffer.len() >= Self::BUFFER_BYTES {
            self.drain();
        }
    }

    fn drain(&mut self) {
        if self.error.is_none() {
            self.error = self.out.write_all(&self.buffer).err();
        }
        self.buffer.clear();
    }
}
