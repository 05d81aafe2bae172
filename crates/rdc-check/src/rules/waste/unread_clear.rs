//! A clear of an image that is replaced, or left at the frame's end, before anything reads it or draws into it.

use rdc_protocol::problems::{Phase, Unit};

use super::unread::{self, Write, Writer};
use crate::{
    context::Context,
    rule::{Rule, Standing},
    uses::Plane,
};

pub const RULE: Rule = Rule {
    name: "unread-clear",
    summary: "A clear that nothing reads",
    remedy: "Leave out the clear.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: || unread::check(advise),
};

fn advise(cx: &mut Context, write: Write) {
    // Stencil lies among the depths, and clearing both is quicker than clearing one.
    if write.writer == Writer::Clear && write.plane != Plane::Stencil {
        cx.advise(write.eid, (write.resource, write.plane), Unit::Bytes.times(write.bytes), |problem| {
            problem.say(format!("It clears {}.", write.plane.of(problem.facts, write.resource)));
            write.tell_fate(problem);
        });
    }
}
