//! The captures in a zip file that has lost its directory, which comes last. Each entry also has a header of its own.
//!
//! The layouts are those of PKWARE's APPNOTE.TXT, 4.3.7, 4.3.9, 4.5.3 and 8.5.

use std::rc::Rc;

use memchr::memmem;
use rdc_core::{Source, limits};

use crate::archive::{
    Error, Flaw, Member, Report, advance,
    entry::{Entry, Listing, Method},
    part::Part,
};

const LOCAL_HEADER: &[u8] = b"PK\x03\x04";
const DIRECTORY_HEADER: &[u8] = b"PK\x01\x02";
const DESCRIPTOR: &[u8] = b"PK\x07\x08";
/// One of these begins a split archive. The second says that it needed only one part after all.
const SPLIT_MARKERS: [&[u8]; 2] = [b"PK\x07\x08", b"PK00"];
const HEADER_BYTES: usize = 30;
const LONGEST_DESCRIPTOR: u64 = 24;

const IS_ENCRYPTED: u64 = 1;
/// The sizes and the checksum follow the data, because the writer could not go back.
const HAS_DESCRIPTOR: u64 = 8;
const ZIP64_FIELD: u64 = 1;

pub fn list(file: &Rc<dyn Source>, report: &mut Report) -> Result<Listing, Error> {
    let mut listing = Listing::default();
    let signature = file.read_up_to(0, LOCAL_HEADER.len())?;
    let mut offset = if SPLIT_MARKERS.contains(&&signature[..]) { signature.len() as u64 } else { 0 };
    let mut count = 0;
    while let Some(header) = Header::read(file, offset)? {
        count += 1;
        if count > limits::ARCHIVE_ENTRIES {
            return Err(Error::TooManyEntries);
        }
        let extent = match header.extent {
            Some(extent) => Some(extent),
            None => find_descriptor(file, header.data, report)?,
        };
        let stored_size = extent.map_or(u64::MAX, |extent| extent.stored_size);
        let stored = Part::new(file, header.data, stored_size);
        listing.offer(Entry {
            member: Member { name: header.name, size: extent.map_or(0, |extent| extent.size) },
            method: header.method,
            is_cut: stored.size() < stored_size,
            stored,
            crc: extent.map(|extent| extent.crc),
        })?;
        offset = extent.map_or(u64::MAX, |extent| extent.next).min(file.size());
    }

    // Where the directory begins, no entry has been lost.
    if file.read_up_to(offset, DIRECTORY_HEADER.len())? != DIRECTORY_HEADER {
        listing.flaw = Some(Flaw::CutLater);
        listing.obstacle.get_or_insert(Error::Damaged("this zip archive breaks off before any capture".into()));
    }
    Ok(listing)
}

struct Header {
    name: String,
    method: Method,
    /// Where the entry's data begin.
    data: u64,
    /// `None` if a descriptor has it.
    extent: Option<Extent>,
}

#[derive(Clone, Copy)]
struct Extent {
    crc: u32,
    stored_size: u64,
    size: u64,
    /// Where the next header begins.
    next: u64,
}

impl Header {
    /// `None` unless a whole one is at `offset`.
    fn read(file: &dyn Source, offset: u64) -> Result<Option<Self>, Error> {
        let fixed = file.read_up_to(offset, HEADER_BYTES)?;
        if fixed.len() < HEADER_BYTES || !fixed.starts_with(LOCAL_HEADER) {
            return Ok(None);
        }
        let flags = number(&fixed[6..8]);
        let name_length = number(&fixed[26..28]) as usize;
        let length = name_length + number(&fixed[28..30]) as usize;
        let variable = file.read_up_to(offset + HEADER_BYTES as u64, length)?;
        if variable.len() < length {
            return Ok(None);
        }
        let (name, fields) = variable.split_at(name_length);
        let method = match number(&fixed[8..10]) {
            _ if flags & IS_ENCRYPTED != 0 => Method::Encrypted,
            0 => Method::Stored,
            8 => Method::Deflated,
            other => Method::Other(format!("method {other}")),
        };

        let data = offset + (HEADER_BYTES + length) as u64;
        let (size, stored_size) = match zip64_field(fields) {
            Some(sizes) if sizes.len() >= 16 => (number(&sizes[..8]), number(&sizes[8..16])),
            _ => (number(&fixed[22..26]), number(&fixed[18..22])),
        };
        let crc = number(&fixed[14..18]) as u32;
        let extent = Extent { crc, stored_size, size, next: data.saturating_add(stored_size) };
        let name = String::from_utf8_lossy(name).into_owned();
        Ok(Some(Self { name, method, data, extent: (flags & HAS_DESCRIPTOR == 0).then_some(extent) }))
    }
}

/// Each of a header's extra fields is an ID, a length and its bytes.
fn zip64_field(mut fields: &[u8]) -> Option<&[u8]> {
    loop {
        let id = number(fields.split_off(..2)?);
        let length = number(fields.split_off(..2)?);
        let field = fields.split_off(..length as usize)?;
        if id == ZIP64_FIELD {
            return Some(field);
        }
    }
}

/// The end of the data that begin at `data`: the first header that follows a descriptor with their size.
fn find_descriptor(file: &dyn Source, data: u64, report: &mut Report) -> Result<Option<Extent>, Error> {
    const STEP_BYTES: usize = 64 << 10;
    for step in (data..file.size()).step_by(STEP_BYTES) {
        advance(report, step, file.size())?;
        // Windows overlap, so that one of them holds all of a descriptor and the signature after it.
        let start = step.saturating_sub(LONGEST_DESCRIPTOR + LOCAL_HEADER.len() as u64).max(data);
        let window = file.read_up_to(start, (step - start) as usize + STEP_BYTES)?;
        let is_header = |at: &usize| [LOCAL_HEADER, DIRECTORY_HEADER].iter().any(|it| window[*at..].starts_with(it));
        let mut headers = memmem::find_iter(&window, b"PK").filter(is_header);
        if let Some(extent) = headers.find_map(|at| descriptor_ending(&window[..at], data, start + at as u64)) {
            return Ok(Some(extent));
        }
    }
    Ok(None)
}

/// The descriptor at the end of `bytes`, which reach to `next`, if it is that of the data at `data`.
///
/// It is a signature, which can be left out, the CRC, and two sizes of four bytes each or of eight.
fn descriptor_ending(bytes: &[u8], data: u64, next: u64) -> Option<Extent> {
    [4, 8].into_iter().find_map(|width| {
        let (before, fields) = bytes.split_at(bytes.len().checked_sub(4 + 2 * width)?);
        let (crc, sizes) = fields.split_at(4);
        let (stored_size, size) = sizes.split_at(width);
        let extent = Extent { crc: number(crc) as u32, stored_size: number(stored_size), size: number(size), next };
        let signature = if before.ends_with(DESCRIPTOR) { DESCRIPTOR.len() } else { 0 };
        (extent.stored_size == next - data - (signature + fields.len()) as u64).then_some(extent)
    })
}

/// Little-endian, of at most eight bytes.
fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}
