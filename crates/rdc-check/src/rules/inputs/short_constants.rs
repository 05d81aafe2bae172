//! A block of constants that ends before what its shader reads. The rest are zeros on D3D, and undefined elsewhere.

use rdc_core::Api;
use rdc_protocol::problems::{Panel, Phase, Severity};
use rdc_replay::Result;

use crate::{
    Work,
    context::Context,
    rule::{Check, Rule, Standing, start},
};

pub const RULE: Rule = Rule {
    name: "short-constants",
    summary: "A block of constants that is smaller than its shader needs",
    remedy: "Make the buffer, its bound range or the pushed range as large as the shader's block, with its padding.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<ShortConstants>,
};

#[derive(Default)]
struct ShortConstants;

impl Check for ShortConstants {
    fn work(&mut self, cx: &mut Context, work: Work) -> Result<()> {
        let stages = cx.stages(work);
        for stage in stages.iter() {
            for block in cx.blocks(work, stage)? {
                let (held, needed) = (block.bytes.len() as u64, block.needed_bytes());
                let Some(binding) = block.binding.filter(|_| held < needed) else { continue };
                let lacks_placing = block.fields().any(|field| {
                    field.element.is_none() && field.used.range(held..).any(|(_, reach)| reach.surely_moves_position())
                });
                let is_error = lacks_placing || !matches!(cx.facts.api, Api::D3d11 | Api::D3d12);
                let severity = if is_error { Severity::Error } else { Severity::Warning };
                cx.report(work.eid, severity, (block.resource.label(), held), |problem| {
                    let (user, name) = (problem.facts.stage(block.shader), block.resource.label());
                    problem.say(format!("The {user} reads {needed} bytes of `{name}`, but it is given only {held}."));
                    problem
                        .concerns(block.shader)
                        .call("bound", binding.origin)
                        .resource(binding.view.resource)
                        .panel(Panel::State);
                });
            }
        }
        Ok(())
    }
}
