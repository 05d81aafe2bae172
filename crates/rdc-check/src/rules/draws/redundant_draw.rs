//! A draw whose fragments are shaded and written, and leave every pixel as it was.
//!
//! A target that the frame has not cleared can hold the same picture from the frame before, so draws into one do not count.

use rdc_protocol::{
    explain::Outlook,
    problems::{Phase, Unit},
};
use rdc_replay::Result;

use super::losses::{self, Losses};
use crate::{
    Event,
    context::Context,
    rule::{Check, Rule, Standing, start},
};

pub const RULE: Rule = Rule {
    name: "redundant-draw",
    summary: "A draw that writes fragments, and changes no pixel",
    remedy: "Leave out what is fully transparent, or is drawn twice. If it should be seen, debug one of its fragments.",
    phase: Phase::Running,
    standing: Standing::Consequence,
    start: start::<RedundantDraw>,
};

#[derive(Default)]
struct RedundantDraw(Losses);

impl Check for RedundantDraw {
    fn event(&mut self, cx: &mut Context, event: &Event) -> Result<()> {
        for (funnel, loss) in losses::with_outlook(&self.0.release(cx, event)?, &[Outlook::Redundant]) {
            cx.advise(funnel.eid, &loss.reason, Unit::Fragments.times(funnel.written), |problem| {
                losses::describe(problem.say("It changes no pixel."), loss);
            });
        }
        Ok(())
    }
}
