//! What changed between two captures, whatever their resource IDs, addresses, threads and times.
//!
//! ```text
//! each frame -> outline (actions as facts) -> align -> actions, calls -> groups -> Diff
//!          \-> problems                            \-> Steps -> replayed, measuring
//! ```

mod actions;
mod align;
mod arguments;
mod bindings;
mod calls;
mod clear_values;
mod counterpart;
mod counters;
mod data;
mod differences;
mod digest;
mod distance;
mod facts;
mod filter;
mod fixed;
mod groups;
mod layouts;
mod limit;
mod lines;
mod measuring;
mod meter;
mod notes;
mod outline;
mod outputs;
mod problems;
mod programs;
mod replayed;
mod report;
mod samples;
mod summaries;
mod targets;
mod totals;

use std::{borrow::Cow, ops::ControlFlow};

use rdc_core::{
    Capture, Error, Progress,
    contents::Contents,
    frame::{Eid, Frame},
    resources::Resources,
};
use serde::{Deserialize, Serialize};

pub use self::{
    counterpart::Counterpart,
    counters::CounterChange,
    limit::Limit,
    lines::Binaries,
    measuring::Measure,
    problems::{Problem, ProblemKind},
    replayed::{Ask, Divergence, Pictures, Steps},
    report::{Change, ChangeKind, Detail, Diff, Line, NamedKind, NamedResource, Place, Total},
    summaries::compare_summaries,
    targets::{Developed, Difference, TargetImage},
};
use self::{
    groups::Groups,
    meter::{Meter, Phase},
    outline::Outliner,
};
use crate::{extras::named_resources, pipeline::Sources, shader::Library};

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
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Comparison {
    pub diff: Diff,
    /// What replay needs to go further.
    pub steps: Steps,
    pub binaries: Vec<Binaries>,
    /// In each frame, the call after which event IDs are provisional.
    #[serde(default)]
    pub provisional_after: [Option<Eid>; 2],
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

    let meter = &mut Meter::new(report);
    meter.begin(Phase::Outline, sides.iter().map(|side| side.frame.actions().len()).sum())?;
    let mut outliners = sides.map(Outliner::new);
    let mut items = [Vec::new(), Vec::new()];
    for (outliner, items) in outliners.iter_mut().zip(&mut items) {
        for action in outliner.side.frame.actions() {
            items.extend(outliner.item(action));
            meter.advance(1)?;
        }
    }

    let steps = actions::steps(&items, meter)?;
    let mut groups = Groups::new(sides);
    actions::compare(&steps, &mut groups, meter)?;
    calls::compare(&steps, &mut outliners, &mut groups, meter)?;

    let work = || steps.iter().enumerate().filter(|(_, step)| step.item().kind.is_work());
    let replay = Steps {
        places: work().map(|(_, step)| step.place()).collect(),
        first_suspect: groups
            .first_position()
            .map(|first| work().take_while(|(position, _)| *position < first).count()),
        last_events: sides.map(|side| side.frame.last_eid()),
    };
    let (changes, binaries) = groups.into_changes();
    let mut diff = Diff {
        same: changes.is_empty(),
        changes,
        problems: Vec::new(),
        totals: totals::totals(&sides),
        notes: notes::of(&outliners),
    };
    diff.add_problems(problems::compare(&sides, meter)?);
    Ok(Comparison {
        diff,
        steps: replay,
        binaries,
        provisional_after: sides.map(|side| side.frame.provisional_after()),
    })
}
