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
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Format {
    /// With the structure of `renderdoccmd convert -c xml`.
    Xml,
    Json,
}

/// Which chunks to write. By default, all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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
    let chunks = match &filter.events {
        Some(events) => Chunks::of_events(capture, &Frame::settle(capture, readbacks), events),
        None => Chunks::all(capture),
    };
    chunks.named(&filter.names).write(format, out, report)
}

/// The chunks that an export holds.
pub struct Chunks<'a> {
    capture: &'a Capture,
    /// By the chunk's index.
    is_chosen: Vec<bool>,
    provisional_after: Option<Eid>,
}

impl<'a> Chunks<'a> {
    pub fn all(capture: &'a Capture) -> Self {
        Self { capture, is_chosen: vec![true; capture.chunk_count() as usize], provisional_after: None }
    }

    /// The chunks behind some events of `frame`, which must be the capture's.
    pub fn of_events(capture: &'a Capture, frame: &Frame, events: &RangeInclusive<Eid>) -> Self {
        let mut is_chosen = vec![false; capture.chunk_count() as usize];
        for (eid, event) in (1..).zip(frame.events()) {
            if events.contains(&eid) {
                is_chosen[event.chunk as usize] = true;
            }
        }
        let provisional_after = frame.provisional_after().filter(|call| events.end() > call);
        Self { capture, is_chosen, provisional_after }
    }

    /// Keeps the chunks whose name holds one of `parts`, in any case. With no parts, it keeps all.
    pub fn named(mut self, parts: &[String]) -> Self {
        if parts.is_empty() {
            return self;
        }
        let parts: Vec<_> = parts.iter().map(|part| part.to_lowercase()).collect();
        for (is_chosen, &id) in self.is_chosen.iter_mut().zip(self.capture.chunk_ids()) {
            if *is_chosen {
                let name = self.capture.api().chunk_name(id).to_lowercase();
                *is_chosen = parts.iter().any(|part| name.contains(part.as_str()));
            }
        }
        self
    }

    pub fn is_empty(&self) -> bool {
        !self.is_chosen.contains(&true)
    }

    /// If the chunks were chosen by provisional IDs, the last event whose ID is certain.
    pub fn provisional_after(&self) -> Option<Eid> {
        self.provisional_after
    }

    /// Writes the export, and says how many of its chunks did not decode whole. Those carry their fault.
    pub fn write(
        &self,
        format: Format,
        out: &mut dyn Write,
        report: &mut dyn FnMut(Progress) -> ControlFlow<()>,
    ) -> io::Result<u32> {
        const PROGRESS_STEP: u32 = 1024;
        let mut out = Output { out, capture: self.capture, buffer: Vec::new(), error: None };
        let mut syntax: Box<dyn Syntax> = match format {
            Format::Xml => Box::new(xml::Xml::default()),
            Format::Json => Box::new(json::Json::default()),
        };
        let total = self.capture.chunk_count().into();
        let mut faults = 0;
        syntax.begin(self.capture, self.provisional_after, &mut out);
        for (index, &is_chosen) in (0..).zip(&self.is_chosen) {
            if is_chosen {
                faults += u32::from(!syntax.chunk(&self.capture.chunk(index), &mut out));
            }
            out.error.take().map_or(Ok(()), Err)?;
            if index % PROGRESS_STEP == 0 && report(Progress { done: index.into(), total }).is_break() {
                return Err(io::Error::other(rdc_core::Error::Cancelled));
            }
        }
        syntax.end(&mut out);
        out.drain();
        out.error.map_or(Ok(faults), Err)
    }
}

trait Syntax {
    fn begin(&mut self, capture: &Capture, provisional_after: Option<Eid>, out: &mut Output);
    /// Returns whether the chunk decoded whole.
    fn chunk(&mut self, chunk: &Chunk, out: &mut Output) -> bool;
    fn end(&mut self, out: &mut Output);
}

/// A buffer whose first error sticks, because a field visitor cannot fail.
struct Output<'a> {
    out: &'a mut dyn Write,
    capture: &'a Capture,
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

    /// Nothing is written once a read of the capture has failed.
    fn drain(&mut self) {
        if self.error.is_none() {
            let readable = self.capture.check_source().map_err(io::Error::other);
            self.error = readable.and_then(|()| self.out.write_all(&self.buffer)).err();
        }
        self.buffer.clear();
    }
}
