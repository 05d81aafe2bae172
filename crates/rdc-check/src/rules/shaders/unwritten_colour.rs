//! A fragment shader that writes no colour, in a draw that may write a colour target. What lands there is undefined.
//!
//! Drivers mostly leave the target alone, and depth passes often count on that. So those are passed over.

use rdc_core::state::Attachment;
use rdc_protocol::problems::{Panel, Phase, Severity};
use rdc_replay::Result;
use rdc_shader::{Stage, ir::BuiltIn};

use crate::{
    Work,
    context::Context,
    rule::{Check, Rule, Standing, start},
};

pub const RULE: Rule = Rule {
    name: "unwritten-colour",
    summary: "A fragment shader that writes no colour to its targets",
    remedy: "Write the output at the target's location, or mask the target.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<UnwrittenColour>,
};

#[derive(Default)]
struct UnwrittenColour;

impl Check for UnwrittenColour {
    fn work(&mut self, cx: &mut Context, work: Work) -> Result<()> {
        let fixed = &work.state.fixed_function;
        let stages = cx.stages(work);
        let Some(stage) = stages.get(Stage::Fragment).filter(|it| !it.survey.stores) else { return Ok(()) };
        let has_depth =
            work.state.targets.iter().any(|it| matches!(it.attachment, Attachment::Depth | Attachment::Stencil));
        let is_depth_pass =
            has_depth && (fixed.depth_stencil.depth_test.value || fixed.depth_stencil.stencil_test.value);
        let is_written = |location| {
            let mut outputs = stage.survey.ir().outputs.iter().zip(&stage.survey.is_written);
            outputs.any(|(slot, &written)| {
                written && (slot.location == Some(location) || slot.built_in == Some(BuiltIn::EveryColour))
            })
        };
        let mut open = Vec::new();
        for target in &work.state.targets {
            let Attachment::Colour(location) = target.attachment else { continue };
            let blending = fixed.blending.targets.get(location as usize).copied().unwrap_or_default();
            if is_written(location) {
                return Ok(());
            } else if blending.writes.value && blending.write_mask.value != 0 {
                open.push((location, target.view.resource));
            }
        }
        let is_meant = fixed.rasteriser.discard.value || is_depth_pass && !stage.survey.is_written.contains(&true);
        if let Some(&(location, texture)) = open.first().filter(|_| !is_meant) {
            cx.report(work.eid, Severity::Warning, stage.survey.id(), |problem| {
                let (writer, target) = (problem.facts.stage(&stage.shader), problem.facts.name(texture));
                problem.say(format!("The {writer} never writes output {location}, which goes to {target}, or any other that has a target."));
                problem.shader(&stage.shader, None).panel(Panel::State);
            });
        }
        Ok(())
    }
}
