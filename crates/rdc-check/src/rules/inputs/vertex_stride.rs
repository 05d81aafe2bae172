//! An attribute that is larger than the stride of its buffer, so that each vertex overlaps the next.
//!
//! The stride has mostly been given as a number of floats, or of another structure.

use rdc_protocol::problems::{Panel, Phase, Severity};
use rdc_replay::Result;

use super::vertices::Stream;
use crate::{
    Work,
    context::Context,
    rule::{Check, Rule, Standing, start},
};

pub const RULE: Rule = Rule {
    name: "vertex-stride",
    summary: "A stride that is smaller than its attribute",
    remedy: "Give the stride in bytes, from the start of one vertex to the start of the next.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<VertexStride>,
};

#[derive(Default)]
struct VertexStride;

impl Check for VertexStride {
    fn work(&mut self, cx: &mut Context, work: Work) -> Result<()> {
        let facts = cx.facts;
        for input in cx.stages(work).vertex_inputs(facts.api, work.state) {
            let Some(Stream { attribute, bound, size, needed, .. }) = Stream::of(facts, work.state, &input) else {
                continue;
            };
            if !(1..size).contains(&bound.stride.into()) {
                continue;
            }
            // A format of four components can stand in for one of three that the API lacks, but no more is overread.
            let is_padded = u64::from(bound.stride) * 4 >= size * 3;
            let severity = if is_padded || needed <= bound.stride.into() { Severity::Warning } else { Severity::Error };
            cx.report(work.eid, severity, (&input.slot.name, bound.stride), |problem| {
                let name = input.name(facts.api);
                problem.say(format!(
                    "The attribute of {name} takes {size} bytes, but its buffer's stride is {}.",
                    bound.stride
                ));
                problem.call("described", attribute.origin).call("bound", bound.origin).panel(Panel::Mesh);
            });
        }
        Ok(())
    }
}
