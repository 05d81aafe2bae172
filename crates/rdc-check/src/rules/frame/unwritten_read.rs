//! A shader samples a texture that nothing has ever written: the capture holds no contents for it, and no earlier event
//! gives it any. What it gets is undefined, and mostly black.

use std::collections::HashSet;

use rdc_core::{ResourceId, state::Role};
use rdc_protocol::problems::{Phase, Severity};
use rdc_replay::Result;
use rdc_shader::Kind;

use crate::{
    Event, Work,
    context::Context,
    rule::{Check, Rule, Standing, start},
};

pub const RULE: Rule = Rule {
    name: "unwritten-read",
    summary: "A read of a texture that was never written",
    remedy: "Upload the texture or draw into it first. Check that its file was loaded, and that the upload names it.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<UnwrittenRead>,
};

#[derive(Default)]
struct UnwrittenRead {
    written: HashSet<ResourceId>,
}

impl Check for UnwrittenRead {
    fn event(&mut self, cx: &mut Context, event: &Event) -> Result<()> {
        let facts = cx.facts;
        // A discard is another rule's.
        let writes = event.plane_uses(facts).filter(|used| used.role.is_write());
        self.written.extend(writes.map(|used| used.texture.id));
        for used in event.plane_uses(facts).filter(|used| used.role == Role::ShaderRead) {
            let (texture, id) = (used.texture, used.texture.id);
            // A capture never holds what a window showed before, and older ones hold no multisampled contents.
            let may_have_contents =
                texture.has_contents() || texture.is_back_buffer || texture.samples > 1 || texture.format.is_none();
            if may_have_contents || self.written.contains(&id) || facts.unlisted.borrow().has(id) {
                continue;
            }
            let Some(state) = event.work.first() else { continue };
            let stages = cx.stages(Work { eid: event.eid, index: 0, state });
            let reader = stages.iter().find_map(|stage| {
                let mut sure =
                    stage.used_resources().filter(|(_, it, reach)| it.kind == Kind::Texture && reach.is_surely_used());
                sure.find_map(|(_, it, _)| {
                    Some((it, stage.bindings(facts.api, state, it).find(|it| it.view.resource == id)?))
                })
            });
            if let Some((resource, binding)) = reader {
                cx.report(event.eid, Severity::Warning, id, |problem| {
                    problem.say(format!(
                        "`{}` samples {}, which nothing has written.",
                        resource.label(),
                        facts.texture(id)
                    ));
                    problem.resource(id).call("bound", binding.origin);
                });
            }
        }
        Ok(())
    }
}
