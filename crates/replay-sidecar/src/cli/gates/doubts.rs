//! Why a frame's counts may be wrong even after replay has settled it. A limit on such a count must not pass.

use std::ops::RangeInclusive;

use anyhow::{Result, bail};
use rdc_core::{Finding, Problem, Severity, frame::Eid};
use rdc_protocol::{Command, LeftOut, Reply};
use rdc_replay::Renumbering;
use rdc_session::Session;

use crate::cli::replayer::Replayer;

pub struct Doubts {
    /// Why the frame may lack some of its calls.
    pub lost_calls: Option<String>,
    /// Why the textures may take more memory than their sum.
    pub unsized_texture: Option<String>,
    /// The indirect calls whose arguments replay may have wrong, in order, each with the reason.
    arguments: Vec<(Eid, String)>,
}

impl Doubts {
    /// Of a frame as the capture alone tells it.
    pub fn of(session: &Session) -> Self {
        let loses_calls = |finding: &Finding| {
            finding.problem.severity() == Severity::Damage || matches!(finding.problem, Problem::UnknownChunk(_))
        };
        let capture = session.capture();
        let of_chunks = capture.chunks().filter_map(|chunk| chunk.check().err());
        let first = capture.findings().into_iter().chain(of_chunks).find(loses_calls);
        let unsized_texture = session.contents().textures().find(|texture| texture.bytes().is_none()).map(|it| it.id);
        Self {
            lost_calls: first.map(|finding| format!("part of the capture cannot be read: {finding}")),
            unsized_texture: unsized_texture.map(|id| format!("the size of texture {id} is not known")),
            arguments: Vec::new(),
        }
    }

    /// Settles the session, and finds what is still in doubt.
    pub fn settle(session: &mut Session, replayer: &mut Replayer) -> Result<Self> {
        let mut doubts = Self::of(session);
        let provisional = session.frame().clone();
        let readbacks = replayer.settle()?;
        if provisional.wanted().is_empty() {
            return Ok(doubts);
        }
        session.settle(readbacks.clone());
        let renumbering = Renumbering::new(&provisional, session.frame());
        // A GPU does not follow what depends on the work that it leaves out.
        let anywhere = if replayer.device.is_cpu() { None } else { Some(left_out(replayer, Command::LeftOut)?) };
        for wanted in provisional.wanted() {
            let before = renumbering.end_of(wanted.eid - 1);
            let call = before + 1;
            let caveat = match &anywhere {
                _ if readbacks.get(&wanted.key).is_none_or(Vec::is_empty) => Some("cannot be read".into()),
                Some(anywhere) => LeftOut::caveat(anywhere),
                None => {
                    LeftOut::caveat(&left_out(replayer, Command::LeftOutOf { eid: before, resource: wanted.buffer })?)
                }
            };
            doubts
                .arguments
                .extend(caveat.map(|caveat| (call, format!("the buffer of event {call}'s arguments {caveat}"))));
        }
        doubts.arguments.sort_by_key(|(call, _)| *call);
        Ok(doubts)
    }

    /// Why the number or the sizes of the draws among `events` may be wrong.
    pub fn of_arguments(&self, events: &RangeInclusive<Eid>) -> Option<String> {
        let first = self.arguments.partition_point(|(call, _)| call < events.start());
        self.arguments.get(first).filter(|(call, _)| events.contains(call)).map(|(_, reason)| reason.clone())
    }
}

/// `question` is [`Command::LeftOut`] or [`Command::LeftOutOf`].
pub fn left_out(replayer: &mut Replayer, question: Command) -> Result<Vec<LeftOut>> {
    let (Reply::LeftOut(left_out), _) = replayer.get(question)? else {
        bail!("the replay process did not say what it left out")
    };
    Ok(left_out)
}
