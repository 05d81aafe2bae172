//! A draw whose indices are all the same. Its primitives have no extent, so it shows nothing.
//!
//! The buffer has mostly never been filled.

use rdc_protocol::problems::{Panel, Phase, Severity};
use rdc_replay::Result;
use rdc_views::text::count;

use super::vertices::{index_buffer, indices, needs_extent};
use crate::{
    Work,
    context::Context,
    rule::{Check, Rule, Standing, start},
};

pub const RULE: Rule = Rule {
    name: "equal-indices",
    summary: "A draw whose indices are all the same",
    remedy: "Check that the indices are uploaded, to this buffer, before the draw.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<EqualIndices>,
};

#[derive(Default)]
struct EqualIndices;

impl Check for EqualIndices {
    fn work(&mut self, cx: &mut Context, work: Work) -> Result<()> {
        let Some(bound) = index_buffer(work).filter(|_| needs_extent(work)) else { return Ok(()) };
        // Nearly every draw is cleared by its first few.
        if only_index(cx, work, 8)?.is_none() {
            return Ok(());
        }
        if let Some((index, all)) = only_index(cx, work, u32::MAX)? {
            cx.report(work.eid, Severity::Error, bound.buffer, |problem| {
                let buffer = problem.facts.name(bound.buffer);
                problem.say(format!(
                    "All {} indices that it reads from {buffer} are {index}, so no primitive has any extent.",
                    count(all)
                ));
                problem.panel(Panel::Mesh).resource(bound.buffer).call("bound", bound.origin);
            });
        }
        Ok(())
    }
}

/// The value that the first `count` indices share, and how many they are.
fn only_index(cx: &mut Context, work: Work, count: u32) -> Result<Option<(u32, u64)>> {
    let shared = indices(cx, work, count)?.and_then(|mut indices| {
        let first = indices.next()?;
        indices.try_fold((first, 1), |(first, all), index| (index == first).then_some((first, all + 1)))
    });
    Ok(shared.filter(|&(_, all)| all > 1))
}
