//! Answers the protocol's requests about one capture, with any replay device.

mod bounds;
mod edits;
mod subjects;

use std::rc::Rc;

use rdc_core::{
    Capture, Severity,
    frame::{Eid, Frame, Readbacks},
};
use rdc_protocol::{Command, Device, NoteKind, Reply, Subresource, explain};

use self::edits::Editing;
use crate::{
    Explain, FaultKind, Image, Journal, OpenExplainer, Renumbering, Replay, Result, Setup, Span, counters, fault,
    require,
};

/// The last reply to a request, and the bulk data that goes with it.
#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    pub reply: Reply,
    pub data: Vec<u8>,
}

impl From<Reply> for Answer {
    fn from(reply: Reply) -> Self {
        Self { reply, data: Vec::new() }
    }
}

pub struct Service {
    capture: Rc<Capture>,
    frame: Rc<Frame>,
    readbacks: Readbacks,
    replay: Box<dyn Replay>,
    journal: Rc<Journal>,
    open_explainer: Option<OpenExplainer>,
    /// It is made on first need.
    explainer: Option<Box<dyn Explain>>,
    editing: Editing,
}

impl Service {
    /// `device` is the user's choice, which `open_device` finds in its [`Setup`].
    pub fn open(
        capture: Rc<Capture>,
        device: Option<String>,
        journal: Rc<Journal>,
        open_device: impl FnOnce(Setup) -> Result<Box<dyn Replay>>,
    ) -> Result<Self> {
        if let Some(damage) = capture.findings().iter().find(|finding| finding.problem.severity() == Severity::Damage) {
            journal.note(NoteKind::Suspect, None, format!("the capture is damaged: {damage}"));
        }
        let frame = Rc::new(Frame::build(&capture));
        let setup = Setup { capture: capture.clone(), frame: frame.clone(), device, journal: journal.clone() };
        let replay = open_device(setup);
        capture.check_source()?;
        Ok(Self {
            capture,
            frame,
            readbacks: Readbacks::new(),
            replay: replay?,
            journal,
            open_explainer: None,
            explainer: None,
            editing: Editing::default(),
        })
    }

    /// Lets it explain a frame whose device cannot.
    pub fn explaining_with(self, open: OpenExplainer) -> Self {
        Self { open_explainer: Some(open), ..self }
    }

    pub fn device(&self) -> Device {
        self.replay.device()
    }

    /// After a read that was cancelled, the image that the device was drawing into and the event that it had reached.
    pub fn picture_so_far(&mut self) -> Option<Answer> {
        let (eid, Image { texels, bytes }) = self.replay.picture_so_far()?;
        Some(Answer { reply: Reply::SoFar { eid, texels }, data: bytes })
    }

    /// Replies before the last go to `stream`. Once a read of the file has failed, that error is the only answer.
    pub fn answer(&mut self, command: Command, stream: &mut dyn FnMut(Reply)) -> Result<Answer> {
        let capture = self.capture.clone();
        capture.check_source()?;
        let answer = self.dispatch(command, &mut |reply| {
            if capture.check_source().is_ok() {
                stream(reply);
            }
        });
        capture.check_source()?;
        answer
    }

    fn dispatch(&mut self, command: Command, stream: &mut dyn FnMut(Reply)) -> Result<Answer> {
        self.restore_edits_for(&command)?;
        match command {
            Command::Settle => {
                self.settle()?;
                Ok(Reply::Settled(self.readbacks.clone()).into())
            }
            Command::Targets { eid } => Ok(Reply::Targets(self.at(eid)?.targets()?).into()),
            Command::Texture { eid, of } => {
                let Image { texels, bytes } = self.read_texture(eid, of)?;
                Ok(Answer { reply: Reply::Texels(texels), data: bytes })
            }
            Command::Buffer { eid, resource, offset, size } => {
                let data = self.at(eid)?.read_buffer(resource, offset, size)?;
                Ok(Answer { reply: Reply::Bytes, data })
            }
            Command::Counters(rdc_protocol::counters::Command::Bounds { first, last, rounds }) => {
                self.settle()?;
                let bounds = self.bounds(Span { first, last }, rounds, stream)?;
                Ok(Reply::Counters(rdc_protocol::counters::Reply::Bounds(Box::new(bounds))).into())
            }
            Command::Counters(rdc_protocol::counters::Command::Subjects) => {
                self.settle()?;
                Ok(self.subjects())
            }
            Command::Counters(command) => {
                self.settle()?;
                let subject = self.counter_subject()?;
                let reply = counters::answer(command, subject, &mut |reply| stream(Reply::Counters(reply)))?;
                Ok(Reply::Counters(reply).into())
            }
            Command::LeftOut => {
                // A device may find a call's fault only when it reaches that call.
                self.at(self.frame.last_eid())?.run_whole()?;
                Ok(Reply::LeftOut(self.journal.left_out()).into())
            }
            Command::LeftOutOf { eid, resource } => Ok(Reply::LeftOut(self.at(eid)?.left_out_of(resource)?).into()),
            Command::SetWindowGuess { enabled } => {
                self.replay.set_window_guess(enabled)?;
                Ok(Reply::Done.into())
            }
            Command::Explain(command) => self.explain(command),
            Command::Edits(command) => self.edit(command, stream),
            Command::Problems(query) => {
                self.settle()?;
                let report = self.with_explainer(|explainer, gpu| explainer.problems(query, gpu))?;
                Ok(Reply::Problems(report).into())
            }
            _ => Err(fault!(BadRequest, "that request is not for a replay device")),
        }
    }

    fn require_event(&self, eid: Eid) -> Result<()> {
        let last = self.frame.last_eid();
        require!(eid <= last, BadRequest, "there is no event {eid}: the frame's last is {last}");
        Ok(())
    }

    /// The device, with `eid` as its current event.
    fn at(&mut self, eid: Eid) -> Result<&mut dyn Replay> {
        self.require_event(eid)?;
        self.replay.run_to(eid)?;
        Ok(&mut *self.replay)
    }

    /// Reads `of`, or by default the event's first target.
    fn read_texture(&mut self, eid: Eid, of: Option<Subresource>) -> Result<Image> {
        let replay = self.at(eid)?;
        if let Some(of) = of {
            return replay.read_texture(of);
        }
        let targets = replay.targets()?;
        let first = targets.colour.first().copied().or(targets.depth);
        replay.read_texture(first.ok_or_else(|| fault!(BadRequest, "event {eid} has no target"))?)
    }

    fn explain(&mut self, command: explain::Command) -> Result<Answer> {
        self.settle()?;
        self.require_event(command.eid())?;
        self.with_explainer(|explainer, gpu| explainer.explain(command, gpu))
    }

    /// Hands over what explains the frame, and the GPU if that is another device.
    fn with_explainer<T>(
        &mut self,
        ask: impl FnOnce(&mut dyn Explain, Option<&mut dyn Replay>) -> Result<T>,
    ) -> Result<T> {
        if let Some(own) = self.replay.as_explain() {
            return ask(own, None);
        }
        let explainer = match (self.explainer.take(), self.open_explainer) {
            (Some(opened), _) => opened,
            (None, Some(open)) => {
                let Self { capture, frame, journal, .. } = &*self;
                open(Setup { capture: capture.clone(), frame: frame.clone(), device: None, journal: journal.clone() })?
            }
            (None, None) => return Err(fault!(Unsupported, "{} cannot explain a frame", self.replay.device().name)),
        };
        let explainer = self.explainer.insert(explainer);
        explainer.follow_patches(&self.editing.patches);
        ask(&mut **explainer, Some(&mut *self.replay))
    }

    fn counter_subject(&mut self) -> Result<counters::Subject<'_>> {
        let device = self.replay.device();
        let meter = self.replay.as_measure().ok_or_else(|| fault!(Unsupported, "{} has no counters", device.name))?;
        Ok(counters::Subject { capture: &self.capture, frame: &self.frame, device, meter, journal: &self.journal })
    }

    /// One run reads all that is wanted, because a call whose draws are not listed yet still runs whole.
    fn settle(&mut self) -> Result<()> {
        let frame = self.frame.clone();
        if frame.wanted().is_empty() {
            return Ok(());
        }
        for wanted in frame.wanted() {
            // An attempt that was cancelled has read it.
            if self.readbacks.contains_key(&wanted.key) {
                continue;
            }
            self.journal.check_cancelled()?;
            let bytes = match self.at(wanted.eid - 1)?.read_buffer(wanted.buffer, wanted.offset, wanted.size) {
                Err(fault) if fault.kind() != FaultKind::Cancelled => {
                    let text = format!("indirect arguments cannot be read: {fault}");
                    self.journal.note(NoteKind::Suspect, Some(wanted.eid), text);
                    Vec::new()
                }
                read => read?,
            };
            self.readbacks.insert(wanted.key, bytes);
        }
        let settled = Rc::new(Frame::settle(&self.capture, &self.readbacks));
        self.replay.renumber(settled.clone())?;
        let renumbering = Renumbering::new(&frame, &settled);
        self.journal.renumber(|eid| renumbering.of(eid));
        self.frame = settled;
        Ok(())
    }
}
