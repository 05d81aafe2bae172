//! The session that a worker holds, and the jobs that open and settle it.

use std::cell::RefCell;

use rdc_core::{Container, frame::Readbacks};
use rdc_session::{Extent, Session, queries::overview::Header};
use rdc_views::archive::{self, Member};
use serde::{Deserialize, Serialize};

use super::{FileHandle, Job, Registry, Result, ahead, report};
use crate::later::Later;

const NOT_OPEN: &str = "no capture is open";

thread_local! {
    /// A worker opens one capture, and ends with it.
    static SESSION: RefCell<Option<Session>> = const { RefCell::new(None) };
    /// Kept from `Peek` for `Index`, because unpacking an archive takes a pass over it. Each message makes a new `File`,
    /// and what is read ahead must be of the one that the container reads.
    static PEEKED: RefCell<Option<(Container, FileHandle)>> = const { RefCell::new(None) };
}

pub fn with_session<T>(read: impl FnOnce(&Session) -> Result<T>) -> Result<T> {
    SESSION.with_borrow(|session| read(session.as_ref().ok_or(NOT_OPEN)?))
}

pub(super) fn register(registry: &mut Registry) {
    registry.job::<Peek>().job::<Index>().job::<Settle>();
}

/// Reads a capture's header.
#[derive(Serialize, Deserialize)]
pub struct Peek {
    pub file: FileHandle,
    pub member: Option<u32>,
}

#[derive(Serialize, Deserialize)]
pub enum Peeked {
    Capture(Header),
    /// An archive in which the user must choose.
    Several(Vec<Member>),
}

impl Job for Peek {
    const NAME: &str = "peek";
    type Answer = Peeked;

    async fn run(self) -> Result<Peeked> {
        let container = match archive::open(self.file.clone(), self.member, &mut report) {
            Err(archive::Error::Several(members)) => return Ok(Peeked::Several(members)),
            other => other?,
        };
        let header = Header::of(&container);
        PEEKED.set(Some((container, self.file)));
        Ok(Peeked::Capture(header))
    }
}

/// Opens a capture in this worker.
#[derive(Serialize, Deserialize)]
pub struct Index {
    pub file: FileHandle,
    pub member: Option<u32>,
}

impl Job for Index {
    const NAME: &str = "index";
    type Answer = Extent;

    async fn run(self) -> Result<Extent> {
        let (container, file) = match PEEKED.take() {
            Some(peeked) => peeked,
            None => (archive::open(self.file.clone(), self.member, &mut report)?, self.file),
        };
        let mut session = Session::new(ahead::index(container, file).await?);
        session.on_progress(report);
        Later::prefetch();
        let extent = session.extent();
        SESSION.set(Some(session));
        Ok(extent)
    }
}

/// Numbers the events again, with the counts that replay has read.
#[derive(Serialize, Deserialize)]
pub struct Settle(pub Readbacks);

impl Job for Settle {
    const NAME: &str = "settle";
    type Answer = Extent;

    async fn run(self) -> Result<Extent> {
        SESSION.with_borrow_mut(|session| {
            let session = session.as_mut().ok_or(NOT_OPEN)?;
            session.settle(self.0);
            Ok(session.extent())
        })
    }
}
