//! Captures as people send them: bare, or inside a zip or gzip file, under any name. Nothing is unpacked to disk.

mod entries;
mod inflated;

use std::{ops::ControlFlow, rc::Rc};

use rdc_core::{Container, Finding, Place, Problem, Progress, Source, SourceError, limits};
use serde::{Deserialize, Serialize};

use self::{
    entries::{Entry, Method},
    inflated::Inflated,
};

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Capture(#[from] rdc_core::Error),
    /// Open it again with a choice.
    #[error("the archive holds {} captures", .0.len())]
    Several(Vec<Member>),
    #[error("the archive has no capture number {}", u64::from(*.0) + 1)]
    NoSuchMember(u32),
    #[error("this zip archive holds no RenderDoc capture")]
    NoCapture,
    #[error("the archive is cut short or damaged: {0}")]
    Damaged(String),
    #[error("the capture in this archive is encrypted. Unpack it with its password, and open the .rdc file")]
    Encrypted,
    #[error(
        "the capture in this archive is packed with {0}, which rdscope does not read. Unpack it, and open the .rdc file"
    )]
    Method(String),
    #[error("the archive has more than {} entries, which is the limit. Unpack it", limits::ARCHIVE_ENTRIES)]
    TooManyEntries,
    #[error("the archive unpacks to more than {0} bytes, which is the limit for one of its size. Unpack it yourself")]
    TooLarge(u64),
}

impl From<SourceError> for Error {
    fn from(error: SourceError) -> Self {
        Self::Capture(error.into())
    }
}

/// A capture in an archive. Its place in the list chooses it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Member {
    pub name: String,
    /// Unpacked, as the archive says.
    pub size: u64,
}

/// The capture that `file` is or holds. `member` is needed only after [`Error::Several`]. `report` follows the one pass
/// over a member, and can cancel it.
pub fn open(
    file: impl Source + 'static,
    member: Option<u32>,
    report: &mut dyn FnMut(Progress) -> ControlFlow<()>,
) -> Result<Container, Error> {
    let file: Rc<dyn Source> = Rc::new(file);
    let Some(mut entries) = entries::captures(&file)? else { return Ok(Container::read(file)?) };
    let entry = match (member, entries.len()) {
        (_, 0) => return Err(Error::NoCapture),
        (None, 1) => entries.remove(0),
        (None, _) => return Err(Error::Several(entries.into_iter().map(|entry| entry.member).collect())),
        (Some(member), _) => entries.into_iter().nth(member as usize).ok_or(Error::NoSuchMember(member))?,
    };

    let Entry { method, stored, crc, .. } = entry;
    let part = Part { file, start: stored.start, size: stored.end - stored.start };
    let (checksum, unpacked): (_, Rc<dyn Source>) = match method {
        Method::Stored => (Some(part.checksum(report)?), Rc::new(part)),
        Method::Deflated => Inflated::new(part, report).map(|it| (it.checksum(), Rc::new(it) as _))?,
        Method::Encrypted => return Err(Error::Encrypted),
        Method::Other(name) => return Err(Error::Method(name)),
    };
    let problem = match checksum {
        None if unpacked.size() == 0 => return Err(Error::Damaged("nothing in it can be unpacked".into())),
        None => Some("the archive around the capture is cut short or damaged, so the capture ends here"),
        Some(found) if crc.is_some_and(|crc| crc != found) => Some("the capture does not match its archive's checksum"),
        Some(_) => None,
    };
    let place = Place::File(unpacked.size());
    let mut container = Container::read(unpacked)?;
    container.findings.extend(problem.map(|problem| Finding { place, problem: Problem::Invalid(problem) }));
    Ok(container)
}

/// A range of a file.
struct Part {
    file: Rc<dyn Source>,
    start: u64,
    size: u64,
}

impl Part {
    fn checksum(&self, report: &mut dyn FnMut(Progress) -> ControlFlow<()>) -> Result<u32, Error> {
        const PIECE_BYTES: usize = 1 << 20;
        let mut crc = crc32fast::Hasher::new();
        for done in (0..self.size).step_by(PIECE_BYTES) {
            crc.update(&self.read_up_to(done, PIECE_BYTES)?);
            if report(Progress { done, total: self.size }).is_break() {
                return Err(rdc_core::Error::Cancelled.into());
            }
        }
        Ok(crc.finalize())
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
