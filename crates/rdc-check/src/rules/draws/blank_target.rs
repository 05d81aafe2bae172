//! A colour target that the frame draws into, and whose colours no draw changes.
//!
//! One draw that is out of sight is normal. If all are, then the camera, the winding or the depth test is probably wrong.
//! It is an error where the whole frame does nothing: no fragment passes, and no shader has any other effect.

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
    name: "blank-target",
    summary: "A target, or a whole frame, in which every draw comes to nothing",
    remedy: "Mend any problem that is listed before this one. Then look at the step of the draw's funnel that loses everything.",
    phase: Phase::Running,
    standing: Standing::Consequence,
    start: start::<BlankTarget>,
};

#[derive(Default)]
struct BlankTarget {
    losses: Losses,
    /// Some draw or dispatch has written something, or may have.
    has_worked: bool,
}

impl Check for BlankTarget {
    fn event(&mut self, cx: &mut Context, event: &Event) -> Result<()> {
        self.losses.release(cx, event)?;
        self.has_worked |= event.work.iter().any(|state| state.is_compute);
        if let Some(drawn) = cx.model.drawn(event)? {
            let funnel = &drawn.funnel;
            self.has_worked |= funnel.written > 0 || funnel.has_effects || funnel.caveat.is_some();
            if funnel.caveat.is_some() {
                cx.note("the results of draws that the cpu device leaves out, or that depend on such work".into());
            }
        }
        Ok(())
    }

    fn finish(&mut self, cx: &mut Context) {
        for (&target, draws) in &self.losses.held {
            // A pass of depth alone can have a colour target that it does not use.
            if self.losses.has_coloured() && draws.iter().any(|drawn| drawn.funnel.changes.any()) {
                continue;
            }
            let lost = || draws.iter().filter_map(|drawn| Some((&drawn.funnel, drawn.funnel.loss.as_ref()?)));
            let is_error = !self.has_worked && lost().any(|(_, loss)| loss.outlook != Outlook::Empty);
            // It must not be listed before a warning that names its cause.
            let cause = lost().filter_map(|(funnel, _)| cx.worst_at(funnel.eid)).min();
            let severity = if is_error { cause.unwrap_or(Severity::Error) } else { Severity::Warning };
            for (funnel, loss) in lost() {
                cx.report(funnel.eid, severity, (target, losses::kind(cx, loss)), |problem| {
                    problem.say(match self.has_worked {
                        true => format!("No draw changes a colour of {}.", problem.facts.name(target)),
                        false => "Nothing is drawn in the whole frame.".into(),
                    });
                    losses::describe(problem, loss);
                    problem.resource(target);
                });
            }
        }
    }
}
