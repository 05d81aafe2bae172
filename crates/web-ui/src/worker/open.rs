//! The capture that a worker holds.

use std::{any::Any, cell::RefCell, rc::Rc};

use rdc_core::{
    Capture, Container,
    frame::{Eid, Frame, Readbacks},
    resources::Resources,
};
use rdc_views::{
    archive::{self, Member},
    events, extras,
    outline::{self, Pass},
    text,
};
use serde::{Deserialize, Serialize};

use super::{FileHandle, Job, Registry, Result, ahead, report};
use crate::{later::Later, panels::overview::Header, session::Extent};

/// A worker opens one capture and ends with it, so what is cached may borrow from the capture and the frame.
pub struct Open {
    pub capture: &'static Capture,
    pub frame: &'static Frame,
    /// What replay found to settle `frame`.
    pub readbacks: Readbacks,
    cache: RefCell<Vec<Rc<dyn Any>>>,
}

thread_local! {
    static CURRENT: RefCell<Option<Rc<Open>>> = const { RefCell::new(None) };
    /// Kept from `Peek` for `Index`, because unpacking an archive takes a pass over it. Each message makes a new `File`,
    /// and what is read ahead must be of the one that the container reads.
    static PEEKED: RefCell<Option<(Container, FileHandle)>> = const { RefCell::new(None) };
}

impl Open {
    pub(super) fn current() -> Result<Rc<Self>> {
        Ok(CURRENT.with_borrow(Clone::clone).ok_or("no capture is open")?)
    }

    /// The one value of type `T`, made when it is first wanted, and again after the frame has been settled.
    pub fn cached<T: 'static>(&self, make: impl FnOnce() -> T) -> Rc<T> {
        let found = self.cache.borrow().iter().find_map(|value| value.clone().downcast().ok());
        found.unwrap_or_else(|| {
            let value = Rc::new(make());
            self.cache.borrow_mut().push(value.clone());
            value
        })
    }

    /// Every resource, under the name that the page shows for it.
    pub fn resources(&self) -> Rc<Resources> {
        self.cached(|| extras::named_resources(self.capture))
    }

    /// Those that stand in for markers in a frame that has none.
    pub fn passes(&self) -> Rc<Vec<Pass>> {
        self.cached(|| outline::passes(self.capture, self.frame, &self.resources()))
    }

    /// The one of [`passes`](Self::passes) that holds an event.
    pub fn pass_at(&self, eid: Eid) -> Option<Pass> {
        let passes = self.passes();
        passes
            .get(passes.partition_point(|pass| *pass.events.end() < eid))
            .filter(|pass| pass.events.contains(&eid))
            .cloned()
    }

    /// What a list calls an event: a D3D call goes without its interface, which would fill the column.
    pub fn short_name(&self, eid: Eid) -> String {
        let name = events::name(self.capture, self.frame, eid).unwrap_or_default();
        let is_call = self.frame.action(eid).is_none_or(|action| action.label.is_none());
        let method = name.split_once("::").filter(|(interface, _)| is_call && interface.starts_with("ID"));
        text::printable(method.map_or(&name, |(_, method)| method)).to_string()
    }

    /// The text of an event's bookmark, if it has one.
    pub fn bookmark(&self, eid: Eid) -> Option<String> {
        let bookmarks = self.cached(|| extras::bookmarks(self.capture.container()).unwrap_or_default());
        bookmarks.iter().find(|mark| mark.eid == eid).map(|mark| mark.text.clone())
    }

    fn install(capture: &'static Capture, readbacks: Readbacks) -> Extent {
        let frame = Box::leak(Box::new(Frame::settle(capture, &readbacks)));
        CURRENT.set(Some(Rc::new(Self { capture, frame, readbacks, cache: RefCell::default() })));
        Extent {
            last_eid: frame.last_eid(),
            chunks: capture.chunk_count(),
            api: capture.api(),
            wants_readbacks: !frame.wanted().is_empty(),
            is_settled: false,
        }
    }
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
    type Answer = Extent;

    async fn run(self) -> Result<Extent> {
        let (container, file) = match PEEKED.take() {
            Some(peeked) => peeked,
            None => (archive::open(self.file.clone(), self.member, &mut report)?, self.file),
        };
        let capture = ahead::index(container, file).await?;
        Later::prefetch();
        Ok(Open::install(Box::leak(Box::new(capture)), Readbacks::new()))
    }
}

/// Numbers the events again, with the counts that replay has read.
#[derive(Serialize, Deserialize)]
pub struct Settle(pub Readbacks);

impl Job for Settle {
    type Answer = Extent;

    async fn run(self) -> Result<Extent> {
        Ok(Open::install(Open::current()?.capture, self.0))
    }
}
