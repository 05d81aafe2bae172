//! Is shown an archive's files in turn. It lists the captures, and copies out the one that is wanted.

use std::{
    io::{self, Read, Write},
    mem,
};

use rdc_core::{container::MAGIC, limits};

use crate::archive::{Error, Flaw, Member, TELLTALE_BYTES, choose, entry::is_capture_name};

const PIECE_BYTES: usize = 256 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    /// No capture, but the list of all.
    Listing,
    /// The first, which must turn out to be the only one.
    Only,
    Member(u32),
}

pub struct Picker<'a> {
    wanted: Wanted,
    out: &'a mut dyn Write,
    members: Vec<Member>,
    /// How copying the wanted capture went, once it has been met.
    copied: Option<Result<Option<Flaw>, Error>>,
    /// Of the archive as a whole.
    flaw: Option<Flaw>,
    /// Why some part of the archive cannot be read. If no capture is found, it may be there.
    obstacle: Option<Error>,
}

impl<'a> Picker<'a> {
    pub fn new(wanted: Wanted, out: &'a mut dyn Write) -> Self {
        Self { wanted, out, members: Vec::new(), copied: None, flaw: None, obstacle: None }
    }

    /// Whether later files no longer matter.
    pub fn is_satisfied(&self) -> bool {
        matches!(self.wanted, Wanted::Member(_)) && self.copied.is_some()
    }

    /// Reads no more of `contents` than it needs.
    pub fn offer(&mut self, member: Member, crc: Option<u32>, contents: &mut dyn Read) -> Result<(), Error> {
        let mut start = Vec::new();
        if let Err(error) = contents.take(MAGIC.len() as u64).read_to_end(&mut start) {
            let damage = Error::recover(error)?;
            return self.offer_unreadable(member, Error::Damaged(damage.to_string()));
        }
        if start != MAGIC {
            return self.offer_other(&member, start, contents);
        }
        if self.wants_next() {
            self.copied = Some(Ok(self.copy(&mut start.chain(contents), member.size, crc)?));
        }
        self.list(member)
    }

    /// Takes a file that cannot be decoded, for the reason `cause`.
    pub fn offer_unreadable(&mut self, member: Member, cause: Error) -> Result<(), Error> {
        if !is_capture_name(&member.name) {
            self.obstacle.get_or_insert(cause);
            return Ok(());
        }
        if self.wants_next() {
            self.copied = Some(Err(cause));
        }
        self.list(member)
    }

    /// Notes a flaw of the whole archive, and the error to give if no capture is found.
    pub fn add_flaw(&mut self, flaw: Flaw, obstacle: Error) {
        self.flaw.get_or_insert(flaw);
        self.obstacle.get_or_insert(obstacle);
    }

    /// There is at least one.
    pub fn take_members(&mut self) -> Result<Vec<Member>, Error> {
        if self.members.is_empty() {
            return Err(self.obstacle.take().unwrap_or(Error::NoCapture));
        }
        Ok(mem::take(&mut self.members))
    }

    /// Fails unless the wanted capture has been copied.
    pub fn into_flaw(mut self) -> Result<Option<Flaw>, Error> {
        let choice = if let Wanted::Member(index) = self.wanted { Some(index) } else { None };
        choose(self.take_members()?, choice)?;
        Ok(self.copied.ok_or(Error::NoCapture)??.or(self.flaw))
    }

    /// Takes a file that is no capture, of which `start` has been read. It may be an archive that holds one.
    fn offer_other(&mut self, member: &Member, mut start: Vec<u8>, rest: &mut dyn Read) -> Result<(), Error> {
        let obstacle = match rest.take((TELLTALE_BYTES - start.len()) as u64).read_to_end(&mut start) {
            Ok(_) => Error::if_nested(member, &start),
            Err(error) => Some(Error::Damaged(Error::recover(error)?.to_string())),
        };
        self.obstacle = self.obstacle.take().or(obstacle);
        Ok(())
    }

    fn wants_next(&self) -> bool {
        match self.wanted {
            Wanted::Listing => false,
            Wanted::Only => self.members.is_empty(),
            Wanted::Member(index) => self.members.len() == index as usize,
        }
    }

    fn list(&mut self, member: Member) -> Result<(), Error> {
        self.members.push(member);
        if self.members.len() > limits::ARCHIVE_ENTRIES { Err(Error::TooManyEntries) } else { Ok(()) }
    }

    /// Keeps what precedes any damage. `size` is 0 if it is not known.
    fn copy(&mut self, contents: &mut dyn Read, size: u64, crc: Option<u32>) -> Result<Option<Flaw>, Error> {
        let mut piece = vec![0; PIECE_BYTES];
        let mut hasher = crc32fast::Hasher::new();
        let mut copied = 0;
        let damage = loop {
            let length = match contents.read(&mut piece) {
                Ok(0) => break None,
                Ok(length) => length,
                Err(error) => break Some(Error::recover(error)?),
            };
            hasher.update(&piece[..length]);
            self.out.write_all(&piece[..length]).map_err(|error| Error::Output(error.to_string()))?;
            copied += length as u64;
        };
        Ok(match damage {
            _ if copied < size => Some(Flaw::Cut),
            _ if crc.is_some_and(|crc| crc != hasher.finalize()) => Some(Flaw::Checksum),
            Some(damage) if damage.kind() == io::ErrorKind::UnexpectedEof => Some(Flaw::Cut),
            Some(_) => Some(Flaw::Damaged),
            None => None,
        })
    }
}
