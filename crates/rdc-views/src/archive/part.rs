//! A range of a file, and the way to read one as a stream.

use std::{
    io::{self, Read, Seek, SeekFrom},
    rc::Rc,
};

use rdc_core::{Source, SourceError, limits};

#[derive(Clone)]
pub struct Part {
    file: Rc<dyn Source>,
    start: u64,
    size: u64,
}

impl Part {
    /// As much of the range as the file has.
    pub fn new(file: &Rc<dyn Source>, start: u64, size: u64) -> Self {
        let start = start.min(file.size());
        Self { file: file.clone(), start, size: size.min(file.size() - start) }
    }

    pub fn whole(file: &Rc<dyn Source>) -> Self {
        Self::new(file, 0, u64::MAX)
    }

    /// The limit on what it may unpack to.
    pub fn most_unpacked(&self) -> u64 {
        limits::ARCHIVE_ALLOWANCE_BYTES.saturating_add(limits::ARCHIVE_EXPANSION.saturating_mul(self.size))
    }

    pub fn stream_from(&self, position: u64) -> Stream {
        Stream { part: self.clone(), position }
    }
}

impl Source for Part {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<(), SourceError> {
        self.file.read_at(self.start + offset, buffer)
    }
}

/// A [`Part`] as the archives' crates want it.
pub struct Stream {
    part: Part,
    position: u64,
}

impl Stream {
    /// The cause of a stream's error.
    pub fn cause(error: io::Error) -> SourceError {
        error.downcast().unwrap_or_else(|other| SourceError(other.to_string()))
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.part.size.saturating_sub(self.position).min(buffer.len() as u64) as usize;
        if length > 0 {
            self.part.read_at(self.position, &mut buffer[..length]).map_err(io::Error::other)?;
        }
        self.position += length as u64;
        Ok(length)
    }
}

impl Seek for Stream {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.part.size.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
