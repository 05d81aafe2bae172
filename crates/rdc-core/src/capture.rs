//! An open capture: its container, and its frame as numbered chunks.

use alloc::vec::Vec;
use core::ops::{ControlFlow, Range};

use rdc_calls::{Blocks, Context, Reader};
use serde::{Deserialize, Serialize};

use crate::{
    Api, Blob, Chunk, ChunkHeader, Container, Error, Finding, Problem, Result, Source,
    container::{Section, SectionKind},
    finding::record,
    index::{Cursor, Index},
    limits,
    stream::Stream,
    system,
};

/// How far a long job has come, in units of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Progress {
    /// Out of `total`.
    pub done: u64,
    /// What `done` is when the job ends.
    pub total: u64,
}

/// A file whose chunks have been found. Their fields are read on demand.
pub struct Capture {
    container: Container,
    section: Section,
    context: Context,
    pub(crate) stream: Stream,
    index: Index,
}

/// [`Capture::index`] in steps, for a caller that has to fetch the file's bytes in between.
pub struct Opening {
    capture: Capture,
    cursor: Cursor,
}

impl Opening {
    /// Fails if the file has no frame.
    pub fn new(container: Container) -> Result<Self> {
        let Some(section) = container.section(SectionKind::FRAME).cloned() else {
            let problem = if container.sections.is_empty() { Problem::CutBeforeFrame } else { Problem::NoFrameSection };
            return Err(Error::NoFrame(
                container.findings.last().cloned().unwrap_or(problem.in_file(container.file_size())),
            ));
        };
        let header = &container.header;
        let context = Context {
            version: section.version,
            release: header.release(),
            pointer_size: header.machine.pointer_size(),
            in_frame: false,
        };
        let stream = container.stream(&section);
        let capture = Capture { container, section, context, stream, index: Index::default() };
        Ok(Self { capture, cursor: Cursor::default() })
    }

    /// Finds chunks until `pauses` holds, which is asked after each. Gives whether all have been found.
    pub fn advance(
        &mut self,
        report: &mut dyn FnMut(Progress) -> ControlFlow<()>,
        pauses: &dyn Fn() -> bool,
    ) -> Result<bool> {
        let schema = self.capture.api().schema();
        let Capture { section, context, stream, index, .. } = &mut self.capture;
        let total = section.stored.end - section.stored.start;
        let report = &mut || report(Progress { done: stream.stored_bytes_seen(), total });
        let is_finished = index.extend(&mut self.cursor, (stream, schema, *context), report, pauses);
        self.capture.check_source()?;
        is_finished
    }

    /// With the chunks found so far.
    pub fn finish(self) -> Capture {
        self.capture
    }
}

impl Capture {
    /// Reads the header and makes one pass over the frame. For progress and cancelling, use [`index`](Self::index).
    pub fn open(source: impl Source + 'static) -> Result<Self> {
        Self::index(Container::read(source)?, &mut |_| ControlFlow::Continue(()))
    }

    /// Finds the chunks, in one pass over the frame. `report` can cancel it.
    pub fn index(container: Container, report: &mut dyn FnMut(Progress) -> ControlFlow<()>) -> Result<Self> {
        let mut opening = Opening::new(container)?;
        opening.advance(report, &|| false)?;
        Ok(opening.capture)
    }

    /// The header and the sections.
    pub fn container(&self) -> &Container {
        &self.container
    }

    /// Fails if any read of the file has, as when it changed on disk. Whatever was built from the capture since then
    /// lacks what could not be read, so call this before you use a result. The error lasts until the file is opened anew.
    pub fn check_source(&self) -> Result<()> {
        Ok(self.container.status().check()?)
    }

    /// GL and GLES are one.
    pub fn api(&self) -> Api {
        self.container.header.driver.api()
    }

    /// The frame section's version, which is counted for each API on its own.
    pub fn version(&self) -> u64 {
        self.section.version
    }

    /// The size of the decompressed frame.
    pub fn stream_size(&self) -> u64 {
        self.stream.size()
    }

    /// The ID of every chunk. Filtering on these costs no reading.
    pub fn chunk_ids(&self) -> &[u16] {
        &self.index.ids
    }

    /// Those before the frame included.
    pub fn chunk_count(&self) -> u32 {
        self.index.ids.len() as u32
    }

    /// The chunks after `CaptureBegin`. Those before create the resources and fill them.
    pub fn frame_chunks(&self) -> Range<u32> {
        self.index.capture_begin.map_or(self.chunk_count(), |begin| begin + 1)..self.chunk_count()
    }

    /// # Panics
    /// If `index` is not below [`chunk_count`](Self::chunk_count).
    pub fn chunk(&self, index: u32) -> Chunk<'_> {
        let (offset, id) = (self.index.offsets[index as usize], self.index.ids[index as usize]);
        // The header is gone only if the file has changed or failed since it was indexed.
        let header = ChunkHeader::read(&self.stream, offset).filter(|header| header.id == id);
        let mut header =
            header.unwrap_or(ChunkHeader { id, offset, payload: offset..offset, ..ChunkHeader::default() });
        if let Some(&end) = self.index.repaired.get(&index) {
            header.payload.end = end.max(header.payload.start);
        }
        Chunk { capture: self, index, id, header }
    }

    /// In the order of the stream.
    pub fn chunks(&self) -> impl Iterator<Item = Chunk<'_>> {
        self.chunks_where(|_| true)
    }

    /// The chunks whose ID passes `wanted`. The others are not read.
    pub fn chunks_where(&self, wanted: impl Fn(u16) -> bool) -> impl Iterator<Item = Chunk<'_>> {
        (0..self.chunk_count())
            .filter(move |&index| wanted(self.index.ids[index as usize]))
            .map(|index| self.chunk(index))
    }

    /// The contents of a byte buffer, in one piece.
    pub fn bytes(&self, blob: Blob) -> Result<Vec<u8>> {
        let too_large = Error::TooLarge { what: "the buffer", size: blob.size, limit: limits::BLOB_BYTES };
        let size = usize::try_from(blob.size).ok().filter(|_| blob.size <= limits::BLOB_BYTES);
        let mut bytes = Vec::new();
        size.and_then(|size| bytes.try_reserve_exact(size).ok()).ok_or(too_large)?;
        self.pieces(blob, &mut |piece| bytes.extend_from_slice(piece))?;
        Ok(bytes)
    }

    /// Hands over the bytes of `blob` in order, with no copy and at any size.
    pub fn pieces(&self, blob: Blob, take: &mut dyn FnMut(&[u8])) -> Result<()> {
        let mut reader = self.stream.reader(blob.offset..blob.offset.saturating_add(blob.size), self.context);
        reader.pieces(blob.size, take);
        self.check_source()?;
        Ok(self.stream.outcome(&reader, None)?)
    }

    /// What opening found. Faults inside chunks take [`verify`](Self::verify).
    pub fn findings(&self) -> Vec<Finding> {
        let (size, place) = (self.stream.size(), self.section.stored.start);
        let mut findings = self.container.findings.clone();
        if let Some(known) = self.api().newest_version().filter(|&known| self.version() > known) {
            findings.push(Problem::NewerVersion { what: "frame", version: self.version(), known }.in_file(place));
        }
        if !self.api().is_decoded() {
            findings.push(Problem::UndecodedApi.in_file(place));
        }
        findings.extend(self.stream.findings());
        if size != self.section.decoded_size && !self.section.is_cut {
            findings.push(Problem::WrongStreamSize { declared: self.section.decoded_size, found: size }.in_file(place));
        }
        findings.extend_from_slice(&self.index.findings);
        if self.api().is_decoded() && !self.index.ids.iter().rev().any(|&id| id == system::CAPTURE_END) {
            findings.push(Problem::NoCaptureEnd.in_stream(size, None));
        }
        findings
    }

    /// Decodes every block and every field, and gives all that is damaged or not understood.
    pub fn verify(&self, report: &mut dyn FnMut(Progress) -> ControlFlow<()>) -> Result<Vec<Finding>> {
        let (total, mut done) = (self.stream.size(), 0);
        let mut in_chunks = Vec::new();
        for chunk in self.chunks() {
            if let Err(finding) = chunk.check() {
                record(&mut in_chunks, finding);
            }
            // Independent blocks inside a byte buffer have not been decoded yet.
            while done < chunk.header.payload.end
                && let Some(block) = self.stream.block_at(done)
            {
                done = block.end();
                if report(Progress { done, total }).is_break() {
                    return Err(Error::Cancelled);
                }
            }
        }
        let findings = [self.findings(), in_chunks].concat();
        self.check_source()?;
        Ok(findings)
    }

    pub(crate) fn is_repaired(&self, chunk: u32) -> bool {
        self.index.repaired.contains_key(&chunk)
    }

    pub(crate) fn payload_reader(&self, chunk: u32, payload: Range<u64>) -> Reader<'_> {
        self.stream.reader(payload, Context { in_frame: chunk >= self.frame_chunks().start, ..self.context })
    }
}
