//! The files in a tar archive, whether it is read in place or as it is decoded.

use std::{
    cell::Cell,
    io::{self, Read, Seek, SeekFrom},
    rc::Rc,
};

use rdc_core::{Source, limits};
use tar::{Archive, EntryType};

use super::{
    Error, Flaw, Member, Report, advance,
    entry::{Entry, Listing, Method},
    part::Part,
};

/// The crate holds an entry's long name and attributes in memory, however long they claim to be.
const MOST_HEADER_BYTES: u64 = 1 << 20;
const LONGEST_NAME: usize = 4096;

pub fn is_tar(start: &[u8]) -> bool {
    start.get(257..262) == Some(b"ustar")
}

pub struct File<'a> {
    pub member: Member,
    /// Where its bytes begin in the archive. `None` for a sparse file, which is stored in pieces.
    pub start: Option<u64>,
    pub contents: &'a mut dyn Read,
}

pub fn list(file: &Rc<dyn Source>, report: &mut Report) -> Result<Listing, Error> {
    let mut listing = Listing::default();
    let is_whole = for_each_file(&mut Part::whole(file).stream_from(0), &mut |File { member, start, .. }| {
        let method = start.map_or_else(|| Method::Other("tar's sparse format".into()), |_| Method::Stored);
        let start = start.unwrap_or_default();
        let stored = Part::new(file, start, member.size);
        listing.offer(Entry { is_cut: stored.size() < member.size, member, method, stored, crc: None })?;
        advance(report, start, file.size())
    })?;
    if !is_whole {
        listing.flaw = Some(Flaw::CutLater);
        listing.obstacle = Some(cut_before_capture());
    }
    Ok(listing)
}

pub fn cut_before_capture() -> Error {
    Error::Damaged("this tar archive breaks off before any capture".into())
}

/// Shows `visit` each plain file, and gives whether the archive has its end. It seeks only forwards.
pub fn for_each_file(
    archive: &mut (impl Read + Seek),
    visit: &mut dyn FnMut(File) -> Result<(), Error>,
) -> Result<bool, Error> {
    let allowance = Cell::new(MOST_HEADER_BYTES);
    let mut archive = Archive::new(Rationed { input: archive, allowance: &allowance, has_run_out: false });
    let entries = archive.entries_with_seek().map_err(|error| Error::Damaged(error.to_string()))?;
    for (index, entry) in entries.enumerate() {
        if index == limits::ARCHIVE_ENTRIES {
            return Err(Error::TooManyEntries);
        }
        let mut entry = match entry {
            Ok(entry) => entry,
            Err(error) => return Error::recover(error).map(|_damage| false),
        };
        let kind = entry.header().entry_type();
        if matches!(kind, EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse) {
            let name = String::from_utf8_lossy(&entry.path_bytes()).chars().take(LONGEST_NAME).collect();
            let member = Member { name, size: entry.size() };
            let start = (kind != EntryType::GNUSparse).then(|| entry.raw_file_position());
            allowance.set(u64::MAX);
            visit(File { member, start, contents: &mut entry })?;
        }
        allowance.set(MOST_HEADER_BYTES);
    }
    // The crate takes the end of its input for the end of the archive.
    Ok(!archive.into_inner().has_run_out)
}

/// Reads no more than its allowance.
struct Rationed<'a, R> {
    input: R,
    allowance: &'a Cell<u64>,
    has_run_out: bool,
}

impl<R: Read> Read for Rationed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.input.by_ref().take(self.allowance.get()).read(buffer)?;
        self.allowance.update(|allowance| allowance - length as u64);
        self.has_run_out |= length == 0 && !buffer.is_empty();
        Ok(length)
    }
}

impl<R: Seek> Seek for Rationed<'_, R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.input.seek(to)
    }
}
