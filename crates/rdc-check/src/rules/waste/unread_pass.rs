//! Draws into a colour target that is replaced, or left at the frame's end, before anything reads it.

use rdc_protocol::problems::{Phase, Unit};
use rdc_replay::Result;
use rdc_views::text::counted;

use super::unread::{Unread, Write, Writer};
use crate::{
    Event,
    context::Context,
    rule::{Check, Rule, Standing, start},
};

pub const RULE: Rule = Rule {
    name: "unread-pass",
    summary: "Draws into a target that nothing reads",
    remedy: "Leave out the draws or that target, unless the CPU reads it back.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<UnreadPass>,
};

#[derive(Default)]
struct UnreadPass(Unread);

impl Check for UnreadPass {
    fn event(&mut self, cx: &mut Context, event: &Event) -> Result<()> {
        self.0.follow(cx.facts, event).into_iter().for_each(|write| advise(cx, write));
        Ok(())
    }

    fn finish(&mut self, cx: &mut Context) {
        self.0.finish(cx.facts).into_iter().for_each(|write| advise(cx, write));
    }
}

fn advise(cx: &mut Context, write: Write) {
    let Writer::Draws(draws) = write.writer else { return };
    cx.advise(write.eid, write.resource, Unit::Draws.times(draws), |problem| {
        let target = problem.facts.name(write.resource);
        problem.say(format!("From here on, {target} takes the colours of {}.", counted(draws, "draw", "draws")));
        write.tell_fate(problem);
    });
}
