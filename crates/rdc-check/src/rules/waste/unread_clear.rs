//! A clear of an image that is replaced, or left at the frame's end, before anything reads it or draws into it.

use rdc_protocol::problems::{Phase, Unit};
use rdc_replay::Result;

use super::unread::{Unread, Write, Writer};
use crate::{
    Event,
    context::Context,
    rule::{Check, Rule, Standing, start},
    uses::Plane,
};

pub const RULE: Rule = Rule {
    name: "unread-clear",
    summary: "A clear that nothing reads",
    remedy: "Leave out the clear.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<UnreadClear>,
};

#[derive(Default)]
struct UnreadClear(Unread);

impl Check for UnreadClear {
    fn event(&mut self, cx: &mut Context, event: &Event) -> Result<()> {
        self.0.follow(cx.facts, event).into_iter().for_each(|write| advise(cx, write));
        Ok(())
    }

    fn finish(&mut self, cx: &mut Context) {
        self.0.finish(cx.facts).into_iter().for_each(|write| advise(cx, write));
    }
}

fn advise(cx: &mut Context, write: Write) {
    // Stencil lies among the depths, and clearing both is quicker than clearing one.
    if write.writer == Writer::Clear && write.plane != Plane::Stencil {
        cx.advise(write.eid, (write.resource, write.plane), Unit::Bytes.times(write.bytes), |problem| {
            problem.say(format!("It clears {}.", write.plane.of(problem.facts, write.resource)));
            write.tell_fate(problem);
        });
    }
}
