//! Draws into a colour target that is replaced, or left at the frame's end, before anything reads it.

use rdc_protocol::problems::{Phase, Unit};
use rdc_views::text::counted;

use super::unread::{self, Write, Writer};
use crate::{
    context::Context,
    rule::{Rule, Standing},
};

pub const RULE: Rule = Rule {
    name: "unread-pass",
    summary: "Draws into a target that nothing reads",
    remedy: "Leave out the draws or that target, unless the CPU reads it back.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: || unread::check(advise),
};

fn advise(cx: &mut Context, write: Write) {
    let Writer::Draws(draws) = write.writer else { return };
    cx.advise(write.eid, write.resource, Unit::Draws.times(draws), |problem| {
        let target = problem.facts.name(write.resource);
        problem.say(format!("From here on, {target} takes the colours of {}.", counted(draws, "draw", "draws")));
        write.tell_fate(problem);
    });
}
