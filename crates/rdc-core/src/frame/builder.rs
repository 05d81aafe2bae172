//! Numbers events and nests them, the same way for every API.

use alloc::{boxed::Box, string::String, vec::Vec};

use super::{
    Action, Certainty, Draw, Eid, Event, Frame, Kind, Part, Readbacks, Wanted, Work, Writes, indirect::Indirect,
};
use crate::{Capture, Finding, Problem, ResourceId, finding::record, limits, system, typed::Read};

/// A label takes the room of one event for each of this many bytes.
const LABEL_BYTES_PER_EVENT: usize = 64;
/// How much work a frame may spend on finding indirect arguments. Replay is asked for the rest.
const SEARCH_STEPS: u64 = 1 << 28;

/// What one chunk adds to the frame.
pub enum Step {
    Omitted,
    Event,
    Action(Kind, Work),
    Marker(Box<str>),
    Push(Box<str>),
    Pop,
    Indirect(Box<Indirect>),
    /// Secondary command buffers, as indices of their recordings.
    Execute(Box<[usize]>),
}

impl Step {
    pub fn of(kind: Kind) -> Self {
        Self::Action(kind, Work::None)
    }

    pub fn draw(draw: Draw) -> Self {
        Self::Action(Kind::Draw, Work::Draw(draw))
    }

    pub fn dispatch(groups: [u32; 3]) -> Self {
        Self::Action(Kind::Dispatch, Work::Groups(groups))
    }
}

pub struct Builder<'a> {
    pub capture: &'a Capture,
    frame: Frame,
    /// How many more events there may be.
    room: usize,
    /// The open regions and groups, as indices of their actions.
    open: Vec<usize>,
    /// How many regions are open beyond the limit on depth.
    too_deep: usize,
    readbacks: &'a Readbacks,
    next_key: u32,
    /// Made at the first indirect call.
    writes: Option<Writes>,
    search_steps: u64,
}

impl<'a> Builder<'a> {
    pub fn new(capture: &'a Capture, readbacks: &'a Readbacks) -> Self {
        Self {
            capture,
            frame: Frame::default(),
            room: limits::EVENTS.min(capture.chunk_ids().len() + limits::EXTRA_EVENTS),
            open: Vec::new(),
            too_deep: 0,
            readbacks,
            next_key: 0,
            writes: None,
            search_steps: SEARCH_STEPS,
        }
    }

    /// Hands `visit` the index and ID of each chunk in the frame, and ends the frame with a present.
    pub fn each_chunk(&mut self, is_present: impl Fn(u16) -> bool, mut visit: impl FnMut(&mut Self, u32, u16)) {
        let mut has_presented = false;
        for chunk in self.capture.frame_chunks() {
            let id = self.capture.chunk_ids()[chunk as usize];
            if id == system::CAPTURE_END && !has_presented {
                self.labelled(chunk, Part::Call, Kind::Present, "End of Capture");
            }
            if id == system::CAPTURE_END || self.is_full() {
                break;
            }
            has_presented = is_present(id);
            if has_presented {
                self.action(chunk, Part::Call, Kind::Present, Work::None);
            } else {
                visit(self, chunk, id);
            }
        }
    }

    pub fn step(&mut self, chunk: u32, step: &Step) {
        match step {
            Step::Omitted => {}
            Step::Event | Step::Execute(_) => self.event(chunk, Part::Call),
            Step::Action(kind, work) => self.action(chunk, Part::Call, *kind, *work),
            Step::Marker(label) => self.labelled(chunk, Part::Call, Kind::Marker, label),
            Step::Push(label) => self.push(chunk, Some(label)),
            Step::Pop => self.pop(chunk, Part::Call),
            Step::Indirect(call) => call.number(self, chunk),
        }
    }

    /// Further events are dropped, so a loop whose length comes from the capture should stop.
    pub fn is_full(&self) -> bool {
        self.room == 0
    }

    pub fn event(&mut self, chunk: u32, part: Part) {
        if !self.is_full() {
            let parent = self.open.last().map_or(0, |&at| self.frame.actions[at].eid);
            self.frame.events.push(Event { chunk, parent, part });
            self.room -= 1;
        }
    }

    pub fn action(&mut self, chunk: u32, part: Part, kind: Kind, work: Work) {
        self.add(chunk, part, kind, None, work);
    }

    pub fn labelled(&mut self, chunk: u32, part: Part, kind: Kind, label: &str) {
        self.add(chunk, part, kind, Some(label), Work::None);
    }

    /// Opens a region of the program's if there is a `label`, otherwise a group.
    pub fn push(&mut self, chunk: u32, label: Option<&str>) {
        if self.is_full() || self.open.len() == limits::MARKER_DEPTH {
            self.too_deep += 1;
        } else {
            self.add(chunk, Part::Call, if label.is_some() { Kind::Region } else { Kind::Group }, label, Work::None);
            return self.open.push(self.frame.actions.len() - 1);
        }
        self.add(chunk, Part::Call, Kind::Marker, label, Work::None);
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
    pub fn read<T: Read>(&mut self, chunk: u32) -> Option<T> {
        self.capture.chunk(chunk).read().map_err(|finding| self.note(finding)).ok()
    }

    /// What `step` makes of a chunk, or an action of unknown size if the chunk cannot be read.
    pub fn work<T: Read>(&mut self, chunk: u32, kind: Kind, step: impl FnOnce(T) -> Step) -> Step {
        self.read(chunk).map_or(Step::Action(kind, Work::Unknown), step)
    }

    /// A marker whose text cannot be read still nests.
    pub fn label<T: Read>(&mut self, chunk: u32, text: impl FnOnce(T) -> String) -> Box<str> {
        self.read(chunk).map(text).unwrap_or_default().into()
    }

    pub fn note(&mut self, finding: Finding) {
        record(&mut self.frame.findings, finding);
    }

    /// Bytes of `buffer` as the next event finds them: replay's if it has answered, otherwise the capture's where
    /// they are certain. With neither, replay will be asked. Calls must come in the same order whatever their answers are.
    pub fn fetch(&mut self, buffer: ResourceId, offset: u64, size: u64) -> Option<Vec<u8>> {
        let key = self.next_key;
        self.next_key += 1;
        let bytes = self.readbacks.get(&key).cloned().or_else(|| self.known(buffer, offset, size));
        if bytes.is_none() && !self.is_full() {
            self.frame.wanted.push(Wanted { key, eid: self.next_eid(), buffer, offset, size });
        }
        bytes
    }

    /// The next event is a call whose commands, `bytes`, change bindings.
    pub fn keep_arguments(&mut self, bytes: &[u8]) {
        self.frame.arguments.insert(self.next_eid(), bytes.into());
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
            self.note(Problem::Limit { what: "events", limit: self.frame.last_eid().into() }.in_stream(0, None));
        }
        self.frame
    }

    fn known(&mut self, buffer: ResourceId, offset: u64, size: u64) -> Option<Vec<u8>> {
        if size == 0 {
            return Some(Vec::new());
        }
        let (capture, eid) = (self.capture, self.next_eid());
        let writes = self.writes.get_or_insert_with(|| Writes::before_frame(capture));
        writes.follow(capture, &self.frame);
        let held = writes.search(capture, buffer, offset..offset.saturating_add(size), eid, &mut self.search_steps)?;
        (held.certainty == Certainty::Exact).then_some(held.bytes)
    }

    fn next_eid(&self) -> Eid {
        self.frame.last_eid() + 1
    }

    fn add(&mut self, chunk: u32, part: Part, kind: Kind, label: Option<&str>, work: Work) {
        if !self.is_full() {
            let label: Option<Box<str>> =
                label.map(|text| text[..text.floor_char_boundary(limits::LABEL_BYTES)].into());
            let eid = self.next_eid();
            self.event(chunk, part);
            self.room = self.room.saturating_sub(label.as_ref().map_or(0, |text| text.len() / LABEL_BYTES_PER_EVENT));
            self.frame.actions.push(Action { eid, kind, last: eid, label, work });
        }
    }
}
