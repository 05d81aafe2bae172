//! The session that a worker holds, and the jobs that open and change it.

use std::cell::RefCell;

use rdc_core::{Container, ResourceId, Source, container::MAGIC, frame::Readbacks};
use rdc_session::{Extent, Session, queries::overview::Header};
use rdc_views::archive::Member;
use serde::{Deserialize, Serialize};

use super::{FileHandle, Found, Job, Registry, Result, ahead, report};
use crate::later::Later;

const NOT_OPEN: &str = "no capture is open";

thread_local! {
    /// A worker opens one capture, and ends with it.
    static SESSION: RefCell<Option<Session>> = const { RefCell::new(None) };
    /// Kept from `Peek` for `Index`, because unpacking an archive takes a pass over it. Each message makes a new `File`,
    /// and what is read ahead must be of the one that the container reads.
    static PEEKED: RefCell<Option<(Container, FileHandle)>> = const { RefCell::new(None) };
}

/// Once a read of the file has failed, that error replaces whatever `read` gives.
pub fn with_session<T>(read: impl FnOnce(&Session) -> Result<T>) -> Result<T> {
    SESSION.with_borrow(|session| {
        let outcome = read(session.as_ref().ok_or(NOT_OPEN)?);
        check(session.as_ref())?;
        outcome
    })
}

/// It stands apart so that each query's copy of `with_session` stays small.
#[inline(never)]
fn check(session: Option<&Session>) -> Result<()> {
    Ok(session.ok_or(NOT_OPEN)?.check_source()?)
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
        let (container, file) = if self.file.read_up_to(0, MAGIC.len())? == MAGIC {
            (Container::read(self.file.clone())?, self.file)
        } else {
            let open_archive = Later::fetch().await?.open_archive;
            match open_archive(self.file, self.member).await? {
                Found::Capture { container, file } => (*container, file),
                Found::Several(members) => return Ok(Peeked::Several(members)),
            }
        };
        let header = Header::of(&container);
        container.status().check()?;
        PEEKED.set(Some((container, file)));
        Ok(Peeked::Capture(header))
    }
}

/// Opens the capture that this worker has [peeked](Peek) at.
#[derive(Serialize, Deserialize)]
pub struct Index;

impl Job for Index {
    const NAME: &str = "index";
    type Answer = Extent;

    async fn run(self) -> Result<Extent> {
        let (container, file) = PEEKED.take().ok_or(NOT_OPEN)?;
        let mut session = Session::new(ahead::index(container, file).await?);
        session.on_progress(report);
        Later::prefetch();
        SESSION.set(Some(session));
        with_session(|session| Ok(session.extent()))
    }
}

/// Numbers the events again, with the counts that replay has read.
#[derive(Serialize, Deserialize)]
pub struct Settle(pub Readbacks);

impl Job for Settle {
    const NAME: &str = "settle";
    type Answer = Extent;

    async fn run(self) -> Result<Extent> {
        SESSION.with_borrow_mut(|session| session.as_mut().map(|session| session.settle(self.0)));
        with_session(|session| Ok(session.extent()))
    }
}

/// Gives resources the user's own names, in place of any before.
#[derive(Serialize, Deserialize)]
pub struct NameResources(pub Vec<(ResourceId, String)>);

impl Job for NameResources {
    const NAME: &str = "name_resources";
    type Answer = ();

    async fn run(self) -> Result<()> {
        SESSION.with_borrow_mut(|session| session.as_mut().map(|session| session.name_resources(self.0)));
        with_session(|_| Ok(()))
    }
}

/// Tells the session which elements of arrays an event used.
#[derive(Serialize, Deserialize)]
pub struct LearnDescriptors {
    pub eid: rdc_core::frame::Eid,
    pub used: Vec<rdc_protocol::explain::UsedDescriptor>,
}

impl Job for LearnDescriptors {
    const NAME: &str = "learn_descriptors";
    type Answer = ();

    async fn run(self) -> Result<()> {
        SESSION.with_borrow_mut(|session| session.as_mut().map(|it| it.learn_descriptors(self.eid, self.used)));
        with_session(|_| Ok(()))
    }
}
