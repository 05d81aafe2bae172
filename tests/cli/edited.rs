//! Fixtures with one field changed.

use std::{fs, io::Write, ops::Range};

use rdc_core::{
    Blob, Capture,
    container::SectionKind,
    fields::{Field, Value, Visitor},
};
use tempfile::{NamedTempFile, TempDir, TempPath};

use crate::{
    replaying::replay,
    support::{Picture, Ran, fixture},
};

pub struct Edited {
    file: Vec<u8>,
    capture: Capture,
    stream: Vec<u8>,
}

struct FirstField<'a>(&'a str, Option<Range<u64>>);

impl Visitor for FirstField<'_> {
    fn value(&mut self, field: &Field, _: Value, bytes: Range<u64>) {
        if field.name == self.0 {
            self.1.get_or_insert(bytes);
        }
    }
}

impl Edited {
    pub fn new(scene: &str) -> Self {
        let file = fs::read(fixture(scene)).unwrap();
        let capture = Capture::open(file.clone()).unwrap();
        let stream = capture.bytes(Blob { offset: 0, size: capture.stream_size() }).unwrap();
        Self { file, capture, stream }
    }

    fn chunk(&self, name: &str, nth: usize) -> rdc_core::Chunk<'_> {
        self.capture.chunks().filter(|chunk| chunk.name() == name).nth(nth).expect(name)
    }

    /// Sets the first field with that name, in the `nth` chunk with that name.
    pub fn set(mut self, chunk: &str, nth: usize, field: &str, value: u64) -> Self {
        let mut found = FirstField(field, None);
        self.chunk(chunk, nth).walk(&mut found).unwrap();
        let Range { start, end } = found.1.expect(field);
        let bytes = &mut self.stream[start as usize..end as usize];
        bytes.copy_from_slice(&value.to_le_bytes()[..bytes.len()]);
        self
    }

    pub fn replace<const N: usize>(mut self, old: &[u8; N], new: &[u8; N]) -> Self {
        let start = self.stream.windows(N).position(|bytes| bytes == old).unwrap();
        self.stream[start..][..N].copy_from_slice(new);
        self
    }

    pub fn renumber(mut self, chunk: &str, id: u16) -> Self {
        let start = self.chunk(chunk, 0).header.offset as usize;
        self.stream[start..start + 2].copy_from_slice(&id.to_le_bytes());
        self
    }

    /// Adds copies of the first chunk with that name. It must be the last edit.
    pub fn repeat(mut self, chunk: &str, copies: usize) -> Self {
        let index = self.chunk(chunk, 0).index;
        let [start, end] = [index, index + 1].map(|index| self.capture.chunk(index).header.offset as usize);
        let added = self.stream[start..end].repeat(copies);
        self.stream.splice(start..start, added);
        self
    }

    /// With the frame as its only section, uncompressed.
    pub fn save(self) -> TempPath {
        let frame = self.capture.container().section(SectionKind::FRAME).unwrap();
        let mut start = self.file[..frame.stored.start as usize].to_vec();
        let header = start.len() - frame.name.len() - 1 - 40;
        start[header + 8..][..8].copy_from_slice(&(self.stream.len() as u64).to_le_bytes());
        start[header + 16..][..8].copy_from_slice(&(self.stream.len() as u64).to_le_bytes());
        start[header + 32..][..4].fill(0);
        let mut file = NamedTempFile::new().unwrap();
        file.write_all(&[start, self.stream].concat()).unwrap();
        file.into_temp_path()
    }

    /// Gives the notes, and the picture at an event.
    pub fn replay(self, eid: u32) -> (String, Picture) {
        let (path, out) = (self.save(), TempDir::new().unwrap());
        let report = Ran::of(&mut replay(path.to_str().unwrap(), &[eid], &[], &out)).expect(0).json();
        (report["notes"].to_string(), Picture::read(&out.path().join(format!("{eid}.png"))))
    }
}
