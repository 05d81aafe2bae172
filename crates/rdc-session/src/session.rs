//! The open capture, and the numbering of its events.

use std::{cell::OnceCell, ops::ControlFlow};

use rdc_core::{
    Api, Capture, Progress, ResourceId,
    frame::{Eid, Frame, Readbacks},
};
use rdc_protocol::explain::UsedDescriptor;
use rdc_views::inventory::Reached;
use serde::{Deserialize, Serialize};

use crate::{Error, Query, Result, indexes::Cache};

pub struct Session {
    capture: Capture,
    /// What replay found for the frame's wanted bytes. `None` until the frame is settled.
    readbacks: Option<Readbacks>,
    /// It is built on first use, because an export or an extraction needs no events.
    frame: OnceCell<Frame>,
    /// The user's own names for resources.
    pub(crate) names: Vec<(ResourceId, String)>,
    /// What replay has told of events that index arrays of descriptors.
    pub(crate) reached: Reached,
    /// The indexes that hold none of `names`, and so outlast a change of them.
    pub(crate) lasting: Cache,
    pub(crate) cache: Cache,
    on_progress: Box<dyn Fn(Progress) -> ControlFlow<()>>,
}

/// The size of an open capture, and how certain its event IDs are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Extent {
    pub last_eid: Eid,
    pub chunks: u32,
    pub api: Api,
    /// Some draw counts or sizes are known only to the GPU, so [`Session::settle`] would change the frame.
    pub wants_readbacks: bool,
    pub is_settled: bool,
}

impl Extent {
    /// Whether there is a replay device for the capture's API.
    pub fn can_replay(self) -> bool {
        matches!(self.api, Api::Vulkan | Api::Gl | Api::D3d11 | Api::D3d12)
    }
}

impl Session {
    pub fn new(capture: Capture) -> Self {
        Self {
            capture,
            readbacks: None,
            frame: OnceCell::new(),
            names: Vec::new(),
            reached: Reached::default(),
            lasting: Cache::default(),
            cache: Cache::default(),
            on_progress: Box::new(|_| ControlFlow::Continue(())),
        }
    }

    /// Has long queries tell `listener` how far they have come. A break cancels `overview.check` and `export`.
    pub fn on_progress(&mut self, listener: impl Fn(Progress) -> ControlFlow<()> + 'static) {
        self.on_progress = Box::new(listener);
    }

    /// Once a read of the file has failed, that error is the answer to this query and to every later one.
    pub fn ask<Q: Query>(&self, query: Q) -> Result<Q::Answer> {
        self.check_source()?;
        let answer = query.answer(self);
        self.check_source()?;
        answer
    }

    /// Fails if any read of the file has. [`ask`](Self::ask) checks this itself. A client that uses the frame or an
    /// index directly calls it afterwards, because those pass over what they cannot read.
    pub fn check_source(&self) -> Result<()> {
        Ok(self.capture.check_source()?)
    }

    pub fn capture(&self) -> &Capture {
        &self.capture
    }

    pub fn frame(&self) -> &Frame {
        self.frame.get_or_init(|| match &self.readbacks {
            Some(readbacks) => Frame::settle(&self.capture, readbacks),
            None => Frame::build(&self.capture),
        })
    }

    pub fn extent(&self) -> Extent {
        let frame = self.frame();
        Extent {
            last_eid: frame.last_eid(),
            chunks: self.capture.chunk_count(),
            api: self.capture.api(),
            wants_readbacks: !frame.wanted().is_empty(),
            is_settled: self.readbacks.is_some(),
        }
    }

    /// Numbers the events again, with replay's reply to [`Command::Settle`](rdc_protocol::Command::Settle). Earlier
    /// answers may hold IDs that have changed.
    pub fn settle(&mut self, readbacks: Readbacks) {
        self.readbacks = Some(readbacks);
        self.frame = OnceCell::new();
        self.reached = Reached::default();
        self.lasting = Cache::default();
        self.cache = Cache::default();
    }

    /// Gives resources the user's own names, in place of those that were given before. Earlier answers hold the old ones.
    pub fn name_resources(&mut self, names: Vec<(ResourceId, String)>) {
        self.names = names;
        self.cache = Cache::default();
    }

    /// Narrows an event's uses to the elements of arrays that it really reached, as replay has answered
    /// [`Descriptors`](rdc_protocol::explain::Command::Descriptors). Earlier answers hold all that it can reach.
    pub fn learn_descriptors(&mut self, eid: Eid, used: Vec<UsedDescriptor>) {
        self.reached.insert(eid, used);
    }

    pub(crate) fn readbacks(&self) -> Option<&Readbacks> {
        self.readbacks.as_ref()
    }

    /// The first call whose number of draws only the GPU knows. Later IDs, and the frame's counts, are provisional.
    pub fn provisional_after(&self) -> Option<Eid> {
        self.frame().provisional_after()
    }

    /// Whether an ID can stand for one call with replay, and for another without.
    pub(crate) fn ids_depend_on_replay(&self) -> bool {
        self.provisional_after().is_some() || self.readbacks.as_ref().is_some_and(|found| !found.is_empty())
    }

    /// Whether `eid` may stand for another call once the frame is settled.
    pub fn is_provisional(&self, eid: Eid) -> bool {
        self.provisional_after().is_some_and(|call| eid > call)
    }

    /// Fails unless the frame has the event.
    pub fn require_event(&self, eid: Eid) -> Result<()> {
        if self.frame().event(eid).is_some() { Ok(()) } else { Err(self.missing_event(eid)) }
    }

    pub(crate) fn missing_event(&self, eid: Eid) -> Error {
        let last = self.frame().last_eid();
        match self.provisional_after() {
            Some(provisional_after) if eid > last => Error::UnsettledEvent { eid, last, provisional_after },
            _ => Error::NoEvent { eid, last },
        }
    }

    pub(crate) fn report(&self, progress: Progress) -> ControlFlow<()> {
        (self.on_progress)(progress)
    }
}
