//! A render pass stores a depth buffer, or samples that it has resolved, and nothing reads them. A tiled GPU could have kept
//! them on the chip, and never written them to memory.

use rdc_protocol::problems::{Phase, Unit};

use super::unread::{self, Write, Writer};
use crate::{
    context::Context,
    rule::{Rule, Standing},
};

pub const RULE: Rule = Rule {
    name: "unread-store",
    summary: "A render pass stores an attachment that nothing reads",
    remedy: "Set the attachment's store operation to DONT_CARE, or its ending access to DISCARD.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: || unread::check(advise),
};

fn advise(cx: &mut Context, write: Write) {
    if write.writer == Writer::Store {
        cx.advise(write.eid, (write.resource, write.plane), Unit::Bytes.times(write.bytes), |problem| {
            problem.say(format!("The pass stores {}.", write.plane.of(problem.facts, write.resource)));
            write.tell_fate(problem);
        });
    }
}
