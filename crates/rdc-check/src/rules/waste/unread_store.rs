//! A render pass stores a depth buffer, or samples that it has resolved, and nothing reads them. A tiled GPU could have kept
//! them on the chip, and never written them to memory.

use rdc_protocol::problems::{Phase, Unit};
use rdc_replay::Result;

use super::unread::{Unread, Write, Writer};
use crate::{
    Event,
    context::Context,
    rule::{Check, Rule, Standing, start},
};

pub const RULE: Rule = Rule {
    name: "unread-store",
    summary: "A render pass stores an attachment that nothing reads",
    remedy: "Set the attachment's store operation to DONT_CARE, or its ending access to DISCARD.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<UnreadStore>,
};

#[derive(Default)]
struct UnreadStore(Unread);

impl Check for UnreadStore {
    fn event(&mut self, cx: &mut Context, event: &Event) -> Result<()> {
        self.0.follow(cx.facts, event).into_iter().for_each(|write| advise(cx, write));
        Ok(())
    }

    fn finish(&mut self, cx: &mut Context) {
        self.0.finish(cx.facts).into_iter().for_each(|write| advise(cx, write));
    }
}

fn advise(cx: &mut Context, write: Write) {
    if write.writer == Writer::Store {
        cx.advise(write.eid, (write.resource, write.plane), Unit::Bytes.times(write.bytes), |problem| {
            problem.say(format!("The pass stores {}.", write.plane.of(problem.facts, write.resource)));
            write.tell_fate(problem);
        });
    }
}
