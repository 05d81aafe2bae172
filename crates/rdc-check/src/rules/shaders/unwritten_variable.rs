//! A shader computes with a variable before any statement has written it. Some drivers give 0 and some do not, so the
//! program works on one machine and fails on the next.
//!
//! Only a read that no write can have come before is found: not one that some paths reach unwritten.

use rdc_protocol::problems::{Phase, Severity};
use rdc_replay::Result;

use crate::{
    Work,
    context::Context,
    rule::{Check, Rule, Standing, start},
};

pub const RULE: Rule = Rule {
    name: "unwritten-variable",
    summary: "A variable that is read before it is written",
    remedy: "Give the variable a value where it is declared.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<UnwrittenVariable>,
};

#[derive(Default)]
struct UnwrittenVariable;

impl Check for UnwrittenVariable {
    fn work(&mut self, cx: &mut Context, work: Work) -> Result<()> {
        for stage in cx.stages(work).iter() {
            let name = |index: u32| &stage.survey.ir().variables[index as usize];
            // One with no name is the translation's own.
            let reads = stage.survey.unwritten_reads.iter().filter(|(read, _)| !name(read.variable.0).is_empty());
            let Some((read, reach)) = reads.min_by_key(|(_, reach)| !reach.surely_moves_position()) else { continue };
            let severity = if reach.surely_moves_position() { Severity::Error } else { Severity::Warning };
            cx.report(work.eid, severity, stage.survey.id(), |problem| {
                let (reader, name) = (problem.facts.stage(&stage.shader), name(read.variable.0));
                let place = read.line.map(|line| format!(" at line {line}")).unwrap_or_default();
                let effect = if reach.moves_position() { ", and the position depends on it" } else { "" };
                problem.say(format!("The {reader} reads `{name}`{place} before anything has written it{effect}."));
                problem.shader(&stage.shader, read.line);
            });
        }
        Ok(())
    }
}
