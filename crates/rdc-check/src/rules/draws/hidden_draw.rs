//! A draw that is out of sight, faces away, lies behind others or has no vertices.
//!
//! Every scene has some. Each still costs its call and its vertex shaders.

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
    name: "hidden-draw",
    summary: "A draw that is out of sight, or has no vertices",
    remedy: "If it should be seen, look at its funnel. If not, culling it on the CPU saves its call and its vertices.",
    phase: Phase::Running,
    standing: Standing::Consequence,
    start: start::<HiddenDraw>,
};

#[derive(Default)]
struct HiddenDraw(Losses);

impl Check for HiddenDraw {
    fn event(&mut self, cx: &mut Context, event: &Event) -> Result<()> {
        for (funnel, loss) in losses::with_outlook(&self.0.release(cx, event)?, &[Outlook::Hidden, Outlook::Empty]) {
            let size = if funnel.vertices == 0 { Unit::Draws.times(1) } else { Unit::Vertices.times(funnel.vertices) };
            cx.advise(funnel.eid, losses::kind(cx, loss), size, |problem| {
                losses::describe(problem.say("It draws nothing."), loss)
            });
        }
        Ok(())
    }
}
