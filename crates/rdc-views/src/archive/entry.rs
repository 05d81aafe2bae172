//! A file in an archive that is read in place. Captures are told by their first bytes, and not by their names.

use std::rc::Rc;

use miniz_oxide::{
    DataFormat, MZFlush,
    inflate::stream::{InflateState, inflate},
};
use rdc_core::{Source, container::MAGIC};

use super::{
    Error, Flaw, Member, Report, TELLTALE_BYTES, advance,
    inflated::{Framing, Inflated},
    part::Part,
};

/// The captures in an archive.
#[derive(Default)]
pub struct Listing {
    pub entries: Vec<Entry>,
    /// Of the archive as a whole.
    pub flaw: Option<Flaw>,
    /// Why some other entry cannot be read. If no capture is found, that may be the one.
    pub obstacle: Option<Error>,
}

pub struct Entry {
    pub member: Member,
    pub method: Method,
    pub stored: Part,
    /// The archive ends before the entry does.
    pub is_cut: bool,
    pub crc: Option<u32>,
}

pub enum Method {
    Stored,
    Deflated,
    /// Deflated, as a run of gzip members without the first one's header.
    Gzip,
    Encrypted,
    Other(String),
    /// The entry's header cannot be read, for this reason.
    Damaged(String),
}

pub struct Contents {
    pub source: Rc<dyn Source>,
    pub flaw: Option<Flaw>,
}

/// For an entry that cannot be decoded, its name is all there is to go by.
pub fn is_capture_name(name: &str) -> bool {
    name.to_lowercase().ends_with(".rdc")
}

impl Listing {
    /// Adds `entry` if it is a capture.
    pub fn offer(&mut self, entry: Entry) -> Result<(), Error> {
        let start = entry.start()?;
        if start.as_ref().map_or_else(|| is_capture_name(&entry.member.name), |start| start.starts_with(MAGIC)) {
            self.entries.push(entry);
            return Ok(());
        }
        let obstacle = match entry.method {
            Method::Encrypted => Some(Error::Encrypted),
            Method::Other(name) => Some(Error::Method(name)),
            _ => start.and_then(|start| Error::if_nested(&entry.member, &start)),
        };
        self.obstacle = self.obstacle.take().or(obstacle);
        Ok(())
    }

    pub fn members(&self) -> Vec<Member> {
        self.entries.iter().map(|entry| entry.member.clone()).collect()
    }
}

impl Entry {
    /// Its first bytes. `None` if it cannot be decoded.
    pub fn start(&self) -> Result<Option<Vec<u8>>, Error> {
        /// Enough for a block's tables, and for bytes that do not compress.
        const INPUT_BYTES: usize = 4 * TELLTALE_BYTES;
        match self.method {
            Method::Stored => Ok(Some(self.stored.read_up_to(0, TELLTALE_BYTES)?)),
            Method::Deflated | Method::Gzip => {
                let input = self.stored.read_up_to(0, INPUT_BYTES)?;
                let mut start = vec![0; TELLTALE_BYTES];
                let step = inflate(&mut InflateState::new_boxed(DataFormat::Raw), &input, &mut start, MZFlush::None);
                start.truncate(step.bytes_written);
                Ok((step.status.is_ok() || !start.is_empty()).then_some(start))
            }
            Method::Encrypted | Method::Other(_) | Method::Damaged(_) => Ok(None),
        }
    }

    /// It takes one pass over the entry, if there is anything to inflate or to check.
    pub fn open(&self, report: &mut Report) -> Result<Contents, Error> {
        let framing = match &self.method {
            Method::Stored => return Ok(Contents { flaw: self.check(report)?, source: Rc::new(self.stored.clone()) }),
            Method::Deflated => Framing::Raw { crc: self.crc },
            Method::Gzip => Framing::Gzip,
            Method::Encrypted => return Err(Error::Encrypted),
            Method::Other(name) => return Err(Error::Method(name.clone())),
            Method::Damaged(cause) => return Err(Error::Damaged(cause.clone())),
        };
        let inflated = Inflated::new(self.stored.clone(), framing, report)?;
        if inflated.size() == 0 && inflated.flaw().is_some() {
            return Err(Error::Damaged("nothing in it can be unpacked".into()));
        }
        Ok(Contents { flaw: inflated.flaw(), source: Rc::new(inflated) })
    }

    /// The flaw of a stored entry.
    fn check(&self, report: &mut Report) -> Result<Option<Flaw>, Error> {
        const PIECE_BYTES: usize = 1 << 20;
        if self.is_cut {
            return Ok(Some(Flaw::Cut));
        }
        let Some(expected) = self.crc else { return Ok(None) };
        let mut crc = crc32fast::Hasher::new();
        for done in (0..self.stored.size()).step_by(PIECE_BYTES) {
            crc.update(&self.stored.read_up_to(done, PIECE_BYTES)?);
            advance(report, done, self.stored.size())?;
        }
        Ok((crc.finalize() != expected).then_some(Flaw::Checksum))
    }
}
