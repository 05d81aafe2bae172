//! An indexed draw whose type of index is not one that the API has. The driver refuses the draw.

use rdc_protocol::problems::{Panel, Phase, Severity};
use rdc_replay::Result;

use crate::{
    Work,
    context::Context,
    rule::{Check, Rule, Standing, start},
};

pub const RULE: Rule = Rule {
    name: "index-type",
    summary: "Indices of a type that the API does not have",
    remedy: "Name the type that the buffer holds: unsigned integers of 16 or 32 bits.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<IndexType>,
};

#[derive(Default)]
struct IndexType;

impl Check for IndexType {
    fn work(&mut self, cx: &mut Context, work: Work) -> Result<()> {
        let is_indexed = work.draw().is_some_and(|draw| draw.is_indexed);
        if let Some(indices) = work.state.index_buffer.filter(|indices| is_indexed && indices.width == 0) {
            cx.report(work.eid, Severity::Error, (), |problem| {
                problem.say("The type of its indices is not an unsigned integer, so the driver refuses the draw.");
                problem.resource(indices.buffer).panel(Panel::State);
            });
        }
        Ok(())
    }
}
