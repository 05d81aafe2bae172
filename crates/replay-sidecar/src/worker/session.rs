//! An open capture in the replay process, and the answer to each request about it.

use std::{ops::ControlFlow, path::Path, rc::Rc};

use anyhow::{Context, Result, bail, ensure};
use rdc_core::{
    Capture, Progress, Severity,
    frame::{Eid, Frame, Readbacks},
};
use rdc_protocol::{Command, Device, NoteKind, Reply};
use rdc_views::archive;

use super::Answer;
use crate::{
    counters,
    file::DiskFile,
    replay::{self, Cancelled, Journal, Replay, Setup},
};

pub struct Session {
    capture: Rc<Capture>,
    frame: Rc<Frame>,
    readbacks: Readbacks,
    replay: Box<dyn Replay>,
    journal: Rc<Journal>,
}

impl Session {
    pub fn open(path: &Path, member: Option<u32>, device: Option<String>, journal: Rc<Journal>) -> Result<Self> {
        let report = &mut |Progress { done, total }| {
            journal.pulse(done, total);
            if journal.go_on().is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let capture = Rc::new(Capture::index(archive::open(DiskFile::open(path)?, member, report)?, report)?);
        if let Some(damage) = capture.findings().iter().find(|finding| finding.problem.severity() == Severity::Damage) {
            journal.note(NoteKind::Suspect, None, format!("the capture is damaged: {damage}"));
        }
        let frame = Rc::new(Frame::build(&capture));
        let replay =
            replay::open(Setup { capture: capture.clone(), frame: frame.clone(), device, journal: journal.clone() })?;
        Ok(Self { capture, frame, readbacks: Readbacks::new(), replay, journal })
    }

    pub fn device(&self) -> Device {
        self.replay.device()
    }

    /// Replies before the last go to `stream`.
    pub fn answer(&mut self, command: Command, stream: &mut dyn FnMut(Reply)) -> Result<Answer> {
        Ok(match command {
            Command::Settle => {
                self.settle()?;
                (Reply::Settled(self.readbacks.clone()), Vec::new())
            }
            Command::Targets { eid } => (Reply::Targets(self.at(eid)?.targets()?), Vec::new()),
            Command::Texture { eid, of } => {
                let replay = self.at(eid)?;
                let of = match of {
                    Some(of) => of,
                    None => {
                        let targets = replay.targets()?;
                        let first = targets.colour.first().copied().or(targets.depth);
                        first.with_context(|| format!("event {eid} has no target"))?
                    }
                };
                let (texels, bytes) = replay.read_texture(of)?;
                (Reply::Texels(texels), bytes)
            }
            Command::Buffer { eid, resource, offset, size } => {
                (Reply::Bytes, self.at(eid)?.read_buffer(resource, offset, size)?)
            }
            Command::Counters(command) => {
                self.settle()?;
                let Self { capture, frame, replay, journal, .. } = self;
                let subject = counters::Subject { capture, frame, replay: &mut **replay, journal };
                let reply = counters::answer(command, subject, &mut |reply| stream(Reply::Counters(reply)))?;
                (Reply::Counters(reply), Vec::new())
            }
            _ => bail!("that request is not for the replay process"),
        })
    }

    fn at(&mut self, eid: Eid) -> Result<&mut dyn Replay> {
        let last = self.frame.last_eid();
        ensure!(eid <= last, "there is no event {eid}: the frame's last is {last}");
        self.replay.run_to(eid)?;
        Ok(&mut *self.replay)
    }

    /// One run reads all that is wanted, because a call whose draws are not listed yet still runs whole.
    fn settle(&mut self) -> Result<()> {
        let frame = self.frame.clone();
        if frame.wanted().is_empty() {
            return Ok(());
        }
        for wanted in frame.wanted() {
            self.journal.go_on()?;
            let bytes = match self.at(wanted.eid - 1)?.read_buffer(wanted.buffer, wanted.offset, wanted.size) {
                Err(error) if !error.is::<Cancelled>() => {
                    self.journal.note(
                        NoteKind::Suspect,
                        Some(wanted.eid),
                        format!("indirect arguments cannot be read: {error:#}"),
                    );
                    Vec::new()
                }
                read => read?,
            };
            self.readbacks.insert(wanted.key, bytes);
        }
        let settled = Rc::new(Frame::settle(&self.capture, &self.readbacks));
        self.replay.renumber(settled.clone())?;
        self.frame = settled;
        Ok(())
    }
}
