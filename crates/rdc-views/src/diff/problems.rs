//! What goes wrong in B and not in A: the API's own messages, and calls that are left out.

use std::collections::HashMap;

use rdc_core::{
    Error, Finding, Place, Problem as Cause, Severity,
    api::common::MessageSeverity,
    frame::{Eid, Part},
};
use rdc_protocol::{Note, NoteKind};
use serde::{Deserialize, Serialize};

use super::{
    Diff, Side,
    meter::{Meter, Phase},
};
use crate::{extras, share::counted};

/// Something that goes wrong more often in B than in A.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Problem {
    pub kind: ProblemKind,
    /// Such as `2 new API errors`.
    pub summary: String,
    /// As it first is in B. The others may name other objects and numbers.
    pub text: String,
    /// How often it happens in each.
    pub a: u64,
    pub b: u64,
    /// Where it happens in B. It is empty for what lies before the frame, or touches all of it.
    pub events: Vec<Eid>,
}

/// In the order of listing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ProblemKind {
    /// A debug message of high severity, from when the frame was captured.
    ApiError,
    /// A call that cannot be read, or that replay skipped.
    LeftOut,
    /// A call that the replaying driver refused, or an adaptation to it that can change pixels.
    ReplayNote,
    /// A debug message of medium or low severity.
    ApiWarning,
}

impl Problem {
    /// How many more B has.
    pub fn rise(&self) -> u64 {
        self.b.saturating_sub(self.a)
    }
}

impl ProblemKind {
    fn summary(self, count: usize) -> String {
        match self {
            Self::ApiError => counted(count, "new API error", "new API errors"),
            Self::LeftOut => counted(count, "more call left out", "more calls left out"),
            Self::ReplayNote => counted(count, "new note from replay", "new notes from replay"),
            Self::ApiWarning => counted(count, "new API warning", "new API warnings"),
        }
    }
}

impl Diff {
    /// Takes in what the replay of each capture has noted.
    pub fn add_replay_notes(&mut self, notes: [&[Note]; 2]) {
        let mut problems = new_in_b(notes.map(|notes| notes.iter().filter_map(Occurrence::of_note).collect()));
        // Replay leaves out an unreadable call too.
        let unreadable = self.problems.iter().filter(|it| it.kind == ProblemKind::LeftOut);
        let unreadable: Vec<_> = unreadable.flat_map(|it| it.events.first()).collect();
        problems.retain(|it| it.events.first().is_none_or(|eid| !unreadable.contains(&eid)));
        self.add_problems(problems);
    }

    /// Drivers do not always repeat their warnings, so those alone make no difference.
    pub(super) fn add_problems(&mut self, problems: Vec<Problem>) {
        self.same &= problems.iter().all(|problem| problem.kind == ProblemKind::ApiWarning);
        self.problems.extend(problems);
        self.problems.sort_by_key(|problem| problem.kind);
    }
}

struct Occurrence {
    kind: ProblemKind,
    eid: Option<Eid>,
    text: String,
}

impl Occurrence {
    fn of_note(note: &Note) -> Option<Self> {
        let kind = match note.kind {
            NoteKind::Suspect => ProblemKind::LeftOut,
            NoteKind::Pixels => ProblemKind::ReplayNote,
            NoteKind::Timing => return None,
        };
        Some(Self { kind, eid: note.eid, text: note.text.clone() })
    }

    /// Its words but for the numbers, which are handles, addresses and IDs that differ from run to run.
    fn wording(&self) -> Vec<&str> {
        let words = self.text.split(|letter: char| !letter.is_alphanumeric() && !"_-".contains(letter));
        words.filter(|word| word.starts_with(char::is_alphabetic)).collect()
    }
}

pub fn compare(sides: &[Side; 2], meter: &mut Meter) -> Result<Vec<Problem>, Error> {
    let steps = |side: &Side| side.capture.chunk_count() as usize + side.frame.events().len();
    meter.begin(Phase::Problems, sides.iter().map(steps).sum())?;
    Ok(new_in_b([occurrences(&sides[0], meter)?, occurrences(&sides[1], meter)?]))
}

fn occurrences(side: &Side, meter: &mut Meter) -> Result<Vec<Occurrence>, Error> {
    let mut found = Vec::new();
    let mut first_events = vec![None; side.capture.chunk_count() as usize];
    for (eid, event) in (1..).zip(side.frame.events()) {
        meter.advance(1)?;
        first_events[event.chunk as usize].get_or_insert(eid);
        if matches!(event.part, Part::Call | Part::Batch(0) | Part::Arguments(0)) {
            found.extend(messages(side, event.chunk, eid));
        }
    }
    let left_out = |finding: Finding| {
        let chunk = match finding.place {
            Place::Stream { chunk, .. } => chunk.filter(|&chunk| chunk < side.capture.chunk_count()),
            Place::File(_) => None,
        };
        let subject = chunk.map_or("part of the file".into(), |chunk| side.call_name(chunk));
        let text = format!("{subject} cannot be read: {}", finding.problem);
        Occurrence { kind: ProblemKind::LeftOut, eid: chunk.and_then(|chunk| first_events[chunk as usize]), text }
    };
    found.extend(side.capture.findings().into_iter().filter(costs_calls).map(left_out));
    for chunk in side.capture.chunks() {
        meter.advance(1)?;
        // What a newer RenderDoc appends to a call costs none of its known fields.
        let fault = chunk.check().err().filter(|it| !matches!(it.problem, Cause::TrailingBytes(_)));
        found.extend(fault.map(left_out));
    }
    Ok(found)
}

/// Damage to the archive, the header or another section costs none. A frame that is cut short has a finding in its stream.
fn costs_calls(finding: &Finding) -> bool {
    match finding.problem {
        Cause::BadBlock(_) | Cause::Source(_) => true,
        // The next chunk has been found all the same.
        Cause::BadLength(_) => false,
        _ => matches!(finding.place, Place::Stream { .. }) && finding.problem.severity() == Severity::Damage,
    }
}

fn messages(side: &Side, chunk: u32, eid: Eid) -> impl Iterator<Item = Occurrence> {
    extras::debug_messages(&side.capture.chunk(chunk)).into_iter().filter_map(move |message| {
        let kind = match MessageSeverity(message.level) {
            MessageSeverity::High => ProblemKind::ApiError,
            MessageSeverity::Info => return None,
            _ => ProblemKind::ApiWarning,
        };
        Some(Occurrence { kind, eid: Some(eid), text: message.text })
    })
}

fn new_in_b([in_a, in_b]: [Vec<Occurrence>; 2]) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut index = HashMap::new();
    for it in &in_b {
        let at = *index.entry((it.kind, it.wording())).or_insert(problems.len());
        if at == problems.len() {
            let text = it.text.clone();
            problems.push(Problem { kind: it.kind, summary: String::new(), text, a: 0, b: 0, events: Vec::new() });
        }
        problems[at].b += 1;
        problems[at].events.extend(it.eid);
    }
    for &at in in_a.iter().filter_map(|it| index.get(&(it.kind, it.wording()))) {
        problems[at].a += 1;
    }
    problems.retain(|problem| problem.rise() > 0);
    for problem in &mut problems {
        problem.events.dedup();
        problem.summary = problem.kind.summary(problem.rise() as usize);
    }
    problems
}

#[cfg(test)]
mod tests {
    use super::*;

    fn errors(texts: &[&str]) -> Vec<Occurrence> {
        let error = |(eid, text): (Eid, &&str)| Occurrence {
            kind: ProblemKind::ApiError,
            eid: Some(eid),
            text: (*text).into(),
        };
        (1..).zip(texts).map(error).collect()
    }

    #[test]
    fn another_handle_makes_no_new_message_and_another_rule_does() {
        let a = errors(&["[ VUID-vkCmdDraw-None-02699 ] VkImage 0x5f30[] of 12 bytes"]);
        let b = errors(&[
            "[ VUID-vkCmdDraw-None-02699 ] VkImage 0xab10[] of 16 bytes",
            "[ VUID-vkCmdDraw-None-02700 ] VkImage 0xab10[] of 16 bytes",
        ]);
        let [problem] = &new_in_b([a, b])[..] else { panic!() };
        assert_eq!((problem.a, problem.b, &problem.events[..]), (0, 1, &[2][..]));
    }
}
