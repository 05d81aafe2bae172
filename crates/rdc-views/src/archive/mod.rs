//! Captures as people send them: bare, or inside an archive, under any name.
//!
//! ```text
//! zip, gzip, tar, tar.gz   open     read in place, at any offset
//! 7z, xz, tar.xz           unpack   decoded from the start, so the capture is first copied out
//! ```

mod entry;
mod error;
mod gzip;
mod inflated;
mod part;
mod solid;
mod tar;
mod unbounded;
mod zip;

use std::{ops::ControlFlow, rc::Rc};

use rdc_core::{Container, Finding, Place, Problem, Progress, Source, SourceStatus, container::MAGIC};
use serde::{Deserialize, Serialize};

use self::entry::Listing;
pub use self::{error::Error, solid::needs_unpacking};

/// How much of a file tells its kind.
pub const TELLTALE_BYTES: usize = 512;

/// Follows a pass over an archive, and can cancel it.
type Report<'a> = dyn FnMut(Progress) -> ControlFlow<()> + 'a;

/// A capture in an archive. Its place in the list chooses it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Member {
    /// Empty if the archive has no names, or has lost them.
    pub name: String,
    /// Unpacked, as the archive says. 0 if it does not say.
    pub size: u64,
}

impl Member {
    /// Its name, or what stands for one that is missing.
    pub fn label(&self) -> &str {
        if self.name.is_empty() { "(no name)" } else { &self.name }
    }
}

/// What is wrong with the archive around a capture that can still be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Flaw {
    /// The archive breaks off inside the capture.
    Cut,
    /// The archive breaks off after the capture.
    CutLater,
    Checksum,
    /// A decoder refused its input or its own checksum, which cover more than the capture.
    Damaged,
    /// The archive has lost its sizes, so other files may follow the capture in its copy. [`read_unpacked`] finds where
    /// the capture ends, and with that whether this is [`Cut`](Self::Cut) or [`CutLater`](Self::CutLater).
    SizesLost,
}

impl Flaw {
    /// Makes it a finding of the capture.
    pub fn add_to(self, container: &mut Container) {
        let problem = match self {
            Self::Cut => {
                Problem::Invalid("the archive around the capture is cut short or damaged, so the capture ends here")
            }
            Self::CutLater | Self::SizesLost => Problem::CutArchive,
            Self::Checksum => Problem::Invalid("the capture does not match its archive's checksum"),
            Self::Damaged => Problem::Invalid("the archive around the capture is damaged, or fails its checksum"),
        };
        container.findings.push(Finding { place: Place::File(container.file_size()), problem });
    }
}

/// The capture that `file` is or holds, read in place. `member` is needed only after [`Error::Several`]. `report` follows
/// the one pass over a member, and can cancel it. It refuses a file that [`needs_unpacking`].
pub fn open(
    file: impl Source + 'static,
    member: Option<u32>,
    report: &mut dyn FnMut(Progress) -> ControlFlow<()>,
) -> Result<Container, Error> {
    with_watched(Rc::new(file), |file| {
        let Some(listing) = list(file, report)? else { return Ok(Container::read(file.clone())?) };
        let contents = listing.entries[choose(listing.members(), member)?].open(report)?;
        read_unpacked(contents.source, contents.flaw.or(listing.flaw))
    })
}

/// Writes the capture in a file that [`needs_unpacking`] to `out`, for [`read_unpacked`]. `member` and `report` are as
/// for [`open`]. After an error, `out` holds nothing of use.
pub fn unpack(
    file: impl Source + 'static,
    member: Option<u32>,
    out: &mut dyn std::io::Write,
    report: &mut dyn FnMut(Progress) -> ControlFlow<()>,
) -> Result<Option<Flaw>, Error> {
    with_watched(Rc::new(file), |file| solid::unpack(file, member, out, report))
}

/// The capture that [`unpack`] wrote, with the flaw that it found.
pub fn read_unpacked(copy: impl Source + 'static, flaw: Option<Flaw>) -> Result<Container, Error> {
    let copy: Rc<dyn Source> = Rc::new(copy);
    if flaw == Some(Flaw::SizesLost) {
        return unbounded::read(&copy);
    }
    let mut container = Container::read(copy)?;
    if let Some(flaw) = flaw {
        flaw.add_to(&mut container);
    }
    Ok(container)
}

/// The captures in an archive of any kind, of which there is at least one. `None` if `file` is itself a capture.
pub fn members(
    file: impl Source + 'static,
    report: &mut dyn FnMut(Progress) -> ControlFlow<()>,
) -> Result<Option<Vec<Member>>, Error> {
    with_watched(Rc::new(file), |file| {
        if needs_unpacking(&file.read_up_to(0, TELLTALE_BYTES)?) {
            return solid::members(file, report).map(Some);
        }
        match list(file, report)? {
            Some(listing) => Ok(Some(listing.members())),
            None => Ok(Container::read(file.clone()).map(|_| None)?),
        }
    })
}

/// Decoders take a failed read for damage, and carry on. Its error therefore replaces whatever `read` gives.
fn with_watched<T>(file: Rc<dyn Source>, read: impl FnOnce(&Rc<dyn Source>) -> Result<T, Error>) -> Result<T, Error> {
    let status = SourceStatus::default();
    let outcome = read(&status.watch(file));
    status.check()?;
    outcome
}

/// `None` if the file is no archive that can be read in place.
fn list(file: &Rc<dyn Source>, report: &mut Report) -> Result<Option<Listing>, Error> {
    let start = file.read_up_to(0, TELLTALE_BYTES)?;
    let listing = match start[..] {
        _ if start.starts_with(MAGIC) => return Ok(None),
        _ if tar::is_tar(&start) => tar::list(file, report)?,
        [0x1f, 0x8b, ..] => gzip::list(file, report)?,
        [b'P', b'K', ..] => zip::list(file, report)?,
        _ => return Ok(None),
    };
    if listing.entries.is_empty() { Err(listing.obstacle.unwrap_or(Error::NoCapture)) } else { Ok(Some(listing)) }
}

/// The index of the chosen member, or of the only one.
fn choose(members: Vec<Member>, choice: Option<u32>) -> Result<usize, Error> {
    match (choice, members.len()) {
        (None, 1) => Ok(0),
        (None, _) => Err(Error::Several(members)),
        (Some(index), count) if (index as usize) < count => Ok(index as usize),
        (Some(index), _) => Err(Error::NoSuchMember(index)),
    }
}

/// Tells `report` how far a pass has come, and fails if it cancels.
fn advance(report: &mut Report, done: u64, total: u64) -> Result<(), Error> {
    if report(Progress { done, total }).is_break() { Err(rdc_core::Error::Cancelled.into()) } else { Ok(()) }
}
