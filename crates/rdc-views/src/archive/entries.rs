//! Finds the captures in a zip or gzip file, by their first bytes and not by their names.

use std::{
    io::{self, BufReader, Read, Seek, SeekFrom},
    ops::Range,
    rc::Rc,
};

use miniz_oxide::{
    DataFormat, MZFlush,
    inflate::stream::{InflateState, inflate},
};
use rdc_core::{Source, container::MAGIC, limits};
use zip::{CompressionMethod, ZipArchive};

use super::{Error, Member};

/// Enough for any header that has a name and an extra field of the longest kind.
const HEADER_BYTES: usize = 256 << 10;

pub struct Entry {
    pub member: Member,
    pub method: Method,
    pub stored: Range<u64>,
    pub crc: Option<u32>,
}

pub enum Method {
    Stored,
    Deflated,
    Encrypted,
    Other(String),
}

/// `None` if the file is no archive.
pub fn captures(file: &Rc<dyn Source>) -> Result<Option<Vec<Entry>>, Error> {
    let entries = match file.read_up_to(0, 2)?[..] {
        [0x1f, 0x8b] => vec![gzip(file)?],
        [b'P', b'K'] => zip(file)?,
        _ => return Ok(None),
    };
    Ok(Some(entries))
}

/// RFC 1952. The crates for it only stream, and a capture is read out of order.
fn gzip(file: &dyn Source) -> Result<Entry, Error> {
    const HAS_HEADER_CRC: u8 = 2;
    const HAS_EXTRA: u8 = 4;
    const HAS_NAME: u8 = 8;
    const HAS_COMMENT: u8 = 16;
    let header = file.read_up_to(0, HEADER_BYTES)?;
    let length = || {
        let (flags, mut length) = (*header.get(3)?, 10);
        if flags & HAS_EXTRA != 0 {
            length += 2 + u16_at(&header, length)?;
        }
        for _ in 0..(flags & (HAS_NAME | HAS_COMMENT)).count_ones() {
            length += 1 + header.get(length..)?.iter().position(|&byte| byte == 0)?;
        }
        Some(length + usize::from(flags & HAS_HEADER_CRC)).filter(|&length| length < header.len())
    };
    let start = length().ok_or_else(|| Error::Damaged("it ends inside its header".into()))? as u64;
    let crc = file.read_up_to(file.size().saturating_sub(8), 4)?.try_into().ok().map(u32::from_le_bytes);
    let member = Member { name: String::new(), size: 0 };
    Ok(Entry { member, method: Method::Deflated, stored: start..file.size(), crc })
}

fn zip(file: &Rc<dyn Source>) -> Result<Vec<Entry>, Error> {
    let mut archive = match ZipArchive::new(BufReader::new(Stream { file: file.clone(), position: 0 })) {
        Ok(archive) => archive,
        Err(error) => {
            return match first_without_directory(file, &file.read_up_to(0, HEADER_BYTES)?) {
                Some(entry) if is_capture(file, &entry)? => Ok(vec![entry]),
                _ => Err(Error::Damaged(error.to_string())),
            };
        }
    };
    if archive.len() > limits::ARCHIVE_ENTRIES {
        return Err(Error::TooManyEntries);
    }
    let mut entries = Vec::new();
    for index in 0..archive.len() {
        // A damaged entry costs only itself.
        let Ok(found) = archive.by_index_raw(index) else { continue };
        let start = found.data_start().unwrap_or(u64::MAX).min(file.size());
        let entry = Entry {
            member: Member { name: found.name().unwrap_or_default().into_owned(), size: found.size() },
            method: if found.encrypted() { Method::Encrypted } else { method(found.compression()) },
            stored: start..start.saturating_add(found.compressed_size()).min(file.size()),
            crc: Some(found.crc32()),
        };
        if is_capture(file, &entry)? {
            entries.push(entry);
        }
    }
    Ok(entries)
}

/// The directory is last, so a cut archive has none. Its first entry still has a header of its own.
fn first_without_directory(file: &dyn Source, header: &[u8]) -> Option<Entry> {
    let start = 30 + u16_at(header, 26)? + u16_at(header, 28)?;
    let name = String::from_utf8_lossy(header.get(30..start)?.get(..u16_at(header, 26)?)?).into_owned();
    let method = match (u16_at(header, 6)? & 1, u16_at(header, 8)?) {
        (0, 0) => Method::Stored,
        (0, 8) => Method::Deflated,
        _ => return None,
    };
    Some(Entry { member: Member { name, size: 0 }, method, stored: start as u64..file.size(), crc: None })
}

fn method(method: CompressionMethod) -> Method {
    match method {
        CompressionMethod::STORE => Method::Stored,
        CompressionMethod::DEFLATE => Method::Deflated,
        CompressionMethod::DEFLATE64 => Method::Other("Deflate64".into()),
        CompressionMethod::BZIP2 => Method::Other("bzip2".into()),
        CompressionMethod::LZMA => Method::Other("LZMA".into()),
        CompressionMethod::ZSTD => Method::Other("zstd".into()),
        other => Method::Other(format!("method {other}")),
    }
}

fn is_capture(file: &dyn Source, entry: &Entry) -> Result<bool, Error> {
    let start = file.read_up_to(entry.stored.start, (entry.stored.end - entry.stored.start).min(1024) as usize)?;
    Ok(match entry.method {
        Method::Stored => start.starts_with(MAGIC),
        Method::Deflated => {
            let mut magic = [0; MAGIC.len()];
            inflate(&mut InflateState::new_boxed(DataFormat::Raw), &start, &mut magic, MZFlush::None);
            magic == *MAGIC
        }
        // The name is all there is to go by.
        Method::Encrypted | Method::Other(_) => entry.member.name.to_lowercase().ends_with(".rdc"),
    })
}

fn u16_at(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u16::from_le_bytes(*bytes.get(at..)?.first_chunk()?).into())
}

/// A [`Source`] as the zip crate wants it.
struct Stream {
    file: Rc<dyn Source>,
    position: u64,
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length =
            self.file.read_up_to(self.position, buffer.len()).map_err(io::Error::other)?.as_slice().read(buffer)?;
        self.position += length as u64;
        Ok(length)
    }
}

impl Seek for Stream {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.file.size().checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
