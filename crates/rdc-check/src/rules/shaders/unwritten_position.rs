//! The last stage before the rasteriser never writes the position, or part of it. Where its vertices land is undefined.

use rdc_protocol::problems::{Panel, Phase, Severity};
use rdc_replay::Result;
use rdc_shader::ir::BuiltIn;

use crate::{
    Work,
    context::Context,
    rule::{Check, Rule, Standing, start},
};

pub const RULE: Rule = Rule {
    name: "unwritten-position",
    summary: "A shader that never writes the position",
    remedy: "Write all four components of gl_Position or SV_Position.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<UnwrittenPosition>,
};

#[derive(Default)]
struct UnwrittenPosition;

impl Check for UnwrittenPosition {
    fn work(&mut self, cx: &mut Context, work: Work) -> Result<()> {
        let state = work.state;
        let stages = cx.stages(work);
        let Some(stage) = stages.last_before_fragments(work) else { return Ok(()) };
        let has_other_purpose = state.feedback.is_some() || stages.iter().any(|it| it.survey.stores);
        if has_other_purpose || state.fixed_function.rasteriser.discard.value || state.targets.is_empty() {
            return Ok(());
        }
        let outputs = || stage.survey.ir().outputs.iter().zip(&stage.survey.is_written);
        let is_written = |component| {
            outputs().any(|(slot, &written)| {
                written && slot.built_in == Some(BuiltIn::Position) && slot.component == component
            })
        };
        let missing: String =
            (0..).zip("xyzw".chars()).filter(|&(index, _)| !is_written(index)).map(|(_, name)| name).collect();
        if !missing.is_empty() {
            cx.report(work.eid, Severity::Error, stage.survey.id(), |problem| {
                let part = if missing.len() == 4 { String::new() } else { format!("`.{missing}` of ") };
                let writer = problem.facts.stage(&stage.shader);
                problem.say(format!(
                    "The {writer} never writes {part}the position, so its vertices land nowhere in particular."
                ));
                problem.shader(&stage.shader, None).panel(Panel::Mesh);
            });
        }
        Ok(())
    }
}
