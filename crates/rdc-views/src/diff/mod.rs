//! What changed between two captures, whatever their resource IDs, addresses, threads and times.
//!
//! ```text
//! each frame -> outline (actions as facts) -> align -> actions, calls -> groups -> Diff
//!                                                  \-> Steps -> replayed, counters
//! ```

mod actions;
mod align;
mod arguments;
mod calls;
mod counters;
mod data;
mod facts;
mod fixed;
mod groups;
mod limit;
mod lines;
mod outline;
mod programs;
mod replayed;
mod report;
mod totals;

use std::{borrow::Cow, ops::ControlFlow};

use rdc_core::{Capture, Error, Progress, Severity, contents::Contents, frame::Frame, resources::Resources};
use serde::{Deserialize, Serialize};

pub use self::{
    counters::CounterChange,
    limit::Limit,
    lines::Binaries,
    replayed::{Ask, Divergence, Pictures, Steps},
    report::{Change, ChangeKind, Detail, Diff, Line, Place, Total},
};
use self::{groups::Groups, outline::Outliner};
use crate::{extras::named_resources, pipeline::Sources, shader::Library};

/// Progress is told once in so many actions.
const PROGRESS_STEP: u64 = 256;

/// One of the two captures, with what is known of it.
#[derive(Clone, Copy)]
struct Side<'a> {
    capture: &'a Capture,
    frame: &'a Frame,
    contents: &'a Contents,
    resources: &'a Resources,
    library: &'a Library,
}

impl Side<'_> {
    fn call_name(&self, chunk: u32) -> Cow<'static, str> {
        self.capture.api().chunk_name(self.capture.chunk_ids()[chunk as usize])
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Comparison {
    pub diff: Diff,
    /// What replay needs to go further.
    pub steps: Steps,
    pub binaries: Vec<Binaries>,
}

/// `report` can cancel it.
pub fn compare(
    frames: [(&Capture, &Frame); 2],
    report: &mut dyn FnMut(Progress) -> ControlFlow<()>,
) -> Result<Comparison, Error> {
    let known = frames
        .map(|(capture, frame)| (Contents::build(capture, frame), named_resources(capture), Library::new(capture)));
    let sources = [0, 1].map(|side| {
        let ((capture, frame), (contents, resources, library)) = (frames[side], &known[side]);
        Sources { capture, frame, contents, resources, library }
    });
    compare_sources(sources, report)
}

/// As [`compare`], for a caller that has the indexes of both captures.
pub fn compare_sources(
    sources: [Sources; 2],
    report: &mut dyn FnMut(Progress) -> ControlFlow<()>,
) -> Result<Comparison, Error> {
    let sides = sources.map(|Sources { capture, frame, contents, resources, library }| Side {
        capture,
        frame,
        contents,
        resources,
        library,
    });

    let (mut outliners, mut items) = (sides.map(Outliner::new), [Vec::new(), Vec::new()]);
    let total = sides.iter().map(|side| side.frame.actions().len() as u64).sum();
    let all = (0..2).flat_map(|side| sides[side].frame.actions().iter().map(move |action| (side, action)));
    for (done, (side, action)) in (0..).zip(all) {
        if done % PROGRESS_STEP == 0 && report(Progress { done, total }).is_break() {
            return Err(Error::Cancelled);
        }
        items[side].extend(outliners[side].item(action));
    }

    let (steps, mut groups) = (actions::steps(&items), Groups::default());
    actions::compare(&steps, &mut groups);
    calls::compare(&steps, &mut outliners, &mut groups);

    let work = || steps.iter().enumerate().filter(|(_, step)| step.item().kind.is_work());
    let replay = Steps {
        places: work().map(|(_, step)| step.place()).collect(),
        first_suspect: groups
            .first_position()
            .map(|first| work().take_while(|(position, _)| *position < first).count()),
        last_events: sides.map(|side| side.frame.last_eid()),
    };
    let (changes, binaries) = groups.into_changes(&sides);
    let diff = Diff { same: changes.is_empty(), changes, totals: totals::totals(&sides), notes: notes(&outliners) };
    Ok(Comparison { diff, steps: replay, binaries })
}

fn notes(outliners: &[Outliner; 2]) -> Vec<String> {
    let mut notes = Vec::new();
    for (name, outliner) in ["A", "B"].into_iter().zip(outliners) {
        let Side { capture, frame, .. } = outliner.side;
        let is_damaged = capture.findings().iter().any(|finding| finding.problem.severity() == Severity::Damage);
        let damage = is_damaged.then(|| "the file is damaged, so only what could be read was compared".to_owned());
        let counts = frame.provisional_after().map(|eid| format!("only replay can tell the draws of event {eid}"));
        notes.extend(damage.into_iter().chain(counts).chain(outliner.gaps()).map(|gap| format!("In {name}, {gap}.")));
    }
    let [a, b] = outliners.each_ref().map(|outliner| outliner.side.capture.container().header.api_name());
    notes.extend((a != b).then(|| format!("A is of {a}, and B of {b}.")));
    notes
}
