//! Numbers events and nests them, the same way for every API.

use alloc::{boxed::Box, vec::Vec};

use super::{Action, Eid, Event, Frame, Kind, Part, Readbacks, Wanted, Work};
use crate::{Chunk, Finding, Problem, ResourceId, finding::record, limits, typed::Read};

pub struct Builder<'a> {
    frame: Frame,
    /// The open regions and groups, as indices of their actions.
    open: Vec<usize>,
    /// How many regions are open beyond the limit on depth.
    too_deep: usize,
    readbacks: &'a Readbacks,
    next_key: u32,
}

impl<'a> Builder<'a> {
    pub fn new(readbacks: &'a Readbacks) -> Self {
        Self { frame: Frame::default(), open: Vec::new(), too_deep: 0, readbacks, next_key: 0 }
    }

    /// Further events are dropped, so a loop whose length comes from the capture should stop.
    pub fn is_full(&self) -> bool {
        self.frame.events.len() >= limits::EVENTS
    }

    pub fn event(&mut self, chunk: u32, part: Part) {
        if !self.is_full() {
            let parent = self.open.last().map_or(0, |&at| self.frame.actions[at].eid);
            self.frame.events.push(Event { chunk, parent, part });
        }
    }

    pub fn action(&mut self, chunk: u32, part: Part, kind: Kind, work: Work) {
        self.add(chunk, part, kind, None, work);
    }

    pub fn labelled(&mut self, chunk: u32, part: Part, kind: Kind, label: &str) {
        self.add(chunk, part, kind, Some(label.into()), Work::None);
    }

    /// Opens a region of the program's if there is a `label`, otherwise a group.
    pub fn push(&mut self, chunk: u32, label: Option<&str>) {
        if self.is_full() || self.open.len() == limits::MARKER_DEPTH {
            self.too_deep += 1;
        } else {
            self.add(
                chunk,
                Part::Call,
                if label.is_some() { Kind::Region } else { Kind::Group },
                label.map(Box::from),
                Work::None,
            );
            return self.open.push(self.frame.actions.len() - 1);
        }
        self.add(chunk, Part::Call, Kind::Marker, label.map(Box::from), Work::None);
    }

    /// Adds the last event of the innermost region or group, and closes that.
    pub fn pop(&mut self, chunk: u32, part: Part) {
        self.action(chunk, part, Kind::Pop, Work::None);
        self.close();
    }

    /// Closes the innermost region or group with no event. One too many does nothing.
    pub fn close(&mut self) {
        if self.too_deep > 0 {
            self.too_deep -= 1;
        } else if let Some(at) = self.open.pop() {
            self.frame.actions[at].last = self.frame.last_eid();
        }
    }

    /// Reads a chunk, and notes it if that fails.
    pub fn read<T: Read>(&mut self, chunk: &Chunk) -> Option<T> {
        chunk.read().map_err(|finding| self.note(finding)).ok()
    }

    pub fn note(&mut self, finding: Finding) {
        record(&mut self.frame.findings, finding);
    }

    /// Bytes of `buffer` as the next event finds them: replay's if it has answered, otherwise those `known` from the
    /// capture. With neither, replay will be asked. Calls must come in the same order whatever their answers are.
    pub fn fetch(&mut self, buffer: ResourceId, offset: u64, size: u64, known: Option<Vec<u8>>) -> Option<Vec<u8>> {
        let key = self.next_key;
        self.next_key += 1;
        let bytes = self.readbacks.get(&key).cloned().or(known);
        if bytes.is_none() && !self.is_full() {
            self.frame.wanted.push(Wanted { key, eid: self.next_eid(), buffer, offset, size });
        }
        bytes
    }

    /// The next event is a call whose number of draws is not known.
    pub fn mark_provisional(&mut self) {
        self.frame.provisional_after = self.frame.provisional_after.or(Some(self.next_eid()));
    }

    pub fn finish(mut self) -> Frame {
        while !self.open.is_empty() {
            self.close();
        }
        if self.is_full() {
            self.note(Problem::Limit { what: "events", limit: limits::EVENTS as u64 }.in_stream(0, None));
        }
        self.frame
    }

    fn next_eid(&self) -> Eid {
        self.frame.last_eid() + 1
    }

    fn add(&mut self, chunk: u32, part: Part, kind: Kind, label: Option<Box<str>>, work: Work) {
        if !self.is_full() {
            let eid = self.next_eid();
            self.event(chunk, part);
            self.frame.actions.push(Action { eid, kind, last: eid, label, work });
        }
    }
}
