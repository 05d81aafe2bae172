//! Draws test against a depth buffer that the frame never clears. It keeps the nearest depths of all earlier frames, so
//! whatever stands still or moves away vanishes.

use std::collections::BTreeMap;

use rdc_core::{ResourceId, frame::Eid, state::Role};
use rdc_protocol::problems::{Panel, Phase, Severity};
use rdc_replay::Result;

use crate::{
    Event,
    context::Context,
    rule::{Check, Rule, Standing, start},
    uses::Plane,
};

pub const RULE: Rule = Rule {
    name: "uncleared-depth",
    summary: "A depth test against a buffer that is never cleared",
    remedy: "Clear depth at the start of the frame. On GL, glDepthMask must be on for that.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<UnclearedDepth>,
};

#[derive(Default)]
struct UnclearedDepth {
    /// By depth buffer: the first draw that tests and writes it. `None` once anything has replaced its depths.
    first_tests: BTreeMap<ResourceId, Option<Eid>>,
}

impl Check for UnclearedDepth {
    fn event(&mut self, cx: &mut Context, event: &Event) -> Result<()> {
        for used in event.plane_uses(cx.facts).filter(|used| used.plane != Plane::Stencil && used.role.is_write()) {
            let id = used.texture.id;
            if used.role == Role::DepthTarget && event.compares_depth(id) {
                self.first_tests.entry(id).or_insert(Some(event.eid));
            } else if used.plane == Plane::Depth || !used.texture.is_back_buffer {
                self.first_tests.insert(id, None);
            }
        }
        Ok(())
    }

    fn finish(&mut self, cx: &mut Context) {
        for (&id, &eid) in &self.first_tests {
            if let Some(eid) = eid.filter(|_| !cx.facts.unlisted.borrow().may_write(cx.facts, id, Plane::Depth)) {
                cx.report(eid, Severity::Warning, id, |problem| {
                    let name = Plane::Depth.of(problem.facts, id);
                    problem.say(format!("It tests against {name}, which no call of the frame clears."));
                    problem.resource(id).panel(Panel::State);
                });
            }
        }
    }
}
