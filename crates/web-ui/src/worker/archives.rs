//! Finds the capture in a file of any kind. A bare capture does not wait for this code, which comes [later](crate::later).

use rdc_core::{Capture, Container, Source};
use rdc_views::archive::{self, Member};

use super::{FileHandle, Remote, Result, ahead, report};
use crate::jobs::archives::{Unpack, Unpacked};

pub enum Found {
    /// `file` is the one that the container reads, which can be a copy from the archive.
    Capture {
        container: Box<Container>,
        file: FileHandle,
    },
    Several(Vec<Member>),
}

impl Found {
    /// For a caller that cannot ask the user to choose.
    pub fn only(self) -> Result<Container> {
        match self {
            Self::Capture { container, .. } => Ok(*container),
            Self::Several(members) => Err(archive::Error::Several(members).into()),
        }
    }
}

/// Opens and indexes a capture that the user has already chosen.
pub async fn index_capture(file: FileHandle, member: Option<u32>) -> Result<Capture> {
    match open_archive(file, member).await? {
        Found::Capture { container, file } => ahead::index(*container, file).await,
        Found::Several(members) => Err(archive::Error::Several(members).into()),
    }
}

pub async fn open_archive(file: FileHandle, member: Option<u32>) -> Result<Found> {
    if !archive::needs_unpacking(&file.read_up_to(0, archive::TELLTALE_BYTES)?) {
        return match archive::open(file.clone(), member, &mut report) {
            Err(archive::Error::Several(members)) => Ok(Found::Several(members)),
            container => Ok(Found::Capture { container: container?.into(), file }),
        };
    }
    // The decoders get a worker of their own. It ends with this job or with this worker, and frees their dictionary.
    let decoders = Remote::start("decoders");
    match decoders.run_with_progress(Unpack { file, member }, |progress| _ = report(progress)).await? {
        Unpacked::Capture { copy, flaw } => {
            Ok(Found::Capture { container: archive::read_unpacked(copy.clone(), flaw)?.into(), file: copy })
        }
        Unpacked::Several(members) => Ok(Found::Several(members)),
    }
}
