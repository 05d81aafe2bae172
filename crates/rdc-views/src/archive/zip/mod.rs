//! The captures in a zip file, by its directory.

mod local;

use std::{io::BufReader, rc::Rc};

use memchr::memmem;
use rdc_core::{Source, limits};
use zip::{CompressionMethod, ZipArchive};

use super::{
    Error, Member, Report,
    entry::{Entry, Listing, Method},
    part::{Part, Stream},
};

const END_RECORD: &[u8] = b"PK\x05\x06";
/// With a comment of the longest kind.
const LONGEST_END_RECORD: usize = 22 + u16::MAX as usize;

type Archive = ZipArchive<BufReader<Stream>>;

pub fn list(file: &Rc<dyn Source>, report: &mut Report) -> Result<Listing, Error> {
    let Some(mut archive) = directory(file)? else { return local::list(file, report) };
    if archive.len() > limits::ARCHIVE_ENTRIES {
        return Err(Error::TooManyEntries);
    }
    let mut listing = Listing::default();
    for index in 0..archive.len() {
        listing.offer(entry(file, &mut archive, index))?;
    }
    Ok(listing)
}

/// `None` if it is missing or damaged.
fn directory(file: &Rc<dyn Source>) -> Result<Option<Archive>, Error> {
    // The crate would search all of a cut file.
    let tail = file.read_up_to(file.size().saturating_sub(LONGEST_END_RECORD as u64), LONGEST_END_RECORD)?;
    if memmem::find(&tail, END_RECORD).is_none() {
        return Ok(None);
    }
    let archive = ZipArchive::new(BufReader::new(Part::whole(file).stream_from(0))).ok();
    // An archive that begins later is one of this one's files.
    Ok(archive.filter(|archive| archive.offset() == 0))
}

/// A damaged entry costs only itself.
fn entry(file: &Rc<dyn Source>, archive: &mut Archive, index: usize) -> Entry {
    let name = archive.name_for_index(index).and_then(Result::ok).unwrap_or_default().into_owned();
    match archive.by_index_raw(index) {
        Ok(found) => {
            let stored = Part::new(file, found.data_start().unwrap_or(u64::MAX), found.compressed_size());
            Entry {
                member: Member { name, size: found.size() },
                method: if found.encrypted() { Method::Encrypted } else { method(found.compression()) },
                is_cut: stored.size() < found.compressed_size(),
                stored,
                crc: Some(found.crc32()),
            }
        }
        Err(error) => Entry {
            member: Member { name, size: 0 },
            method: Method::Damaged(error.to_string()),
            stored: Part::new(file, 0, 0),
            is_cut: false,
            crc: None,
        },
    }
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
