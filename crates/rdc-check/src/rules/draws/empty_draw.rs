//! A draw that can never draw, whatever else is in the scene: its positions are NaN, its scissor is empty, it has no target.
//!
//! Working programs do hide things so, by a scale of 0 for one, and therefore it is no error.

use rdc_protocol::{
    explain::Outlook,
    problems::{Phase, Severity},
};
use rdc_replay::Result;

use super::losses::{self, Losses};
use crate::{
    Event,
    context::Context,
    rule::{Check, Rule, Standing, start},
};

pub const RULE: Rule = Rule {
    name: "empty-draw",
    summary: "A draw whose state or positions let it draw nothing",
    remedy: "Change the state or the input that is named. If the draw is meant to do nothing, leave it out.",
    phase: Phase::Running,
    standing: Standing::Consequence,
    start: start::<EmptyDraw>,
};

#[derive(Default)]
struct EmptyDraw(Losses);

impl Check for EmptyDraw {
    fn event(&mut self, cx: &mut Context, event: &Event) -> Result<()> {
        for (funnel, loss) in losses::with_outlook(&self.0.release(cx, event)?, &[Outlook::Impossible]) {
            cx.report(funnel.eid, Severity::Warning, losses::kind(cx, loss), |problem| {
                losses::describe(problem.say("It draws nothing."), loss);
            });
        }
        Ok(())
    }
}
