//! A draw samples an image while it draws into that image. What it reads depends on the GPU's caches.
//!
//! GL allows some of that with texture barriers, and Vulkan for input attachments and with an extension. D3D11 empties the
//! shader's slot instead, which `unbound-resource` finds.

use rdc_core::{
    Api,
    state::{Region, Role},
};
use rdc_protocol::problems::{Panel, Phase, Severity};
use rdc_replay::Result;
use rdc_shader::Kind;

use crate::{
    Event, Work,
    context::{Context, Facts},
    rule::{Check, Rule, Standing, start},
    uses::PlaneUse,
};

pub const RULE: Rule = Rule {
    name: "feedback-loop",
    summary: "A draw that samples its own target",
    remedy: "Draw into another texture, or sample a copy.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<FeedbackLoop>,
};

#[derive(Default)]
struct FeedbackLoop {
    /// Whether the program uses its API's means for such loops, once that has mattered.
    is_aware: Option<bool>,
}

impl Check for FeedbackLoop {
    fn event(&mut self, cx: &mut Context, event: &Event) -> Result<()> {
        let facts = cx.facts;
        let Some(state) = event.work.first() else { return Ok(()) };
        for drawn in event.plane_uses(facts).filter(|used| matches!(used.role, Role::ColourTarget | Role::DepthTarget))
        {
            let overlaps =
                |read: &PlaneUse| read.key() == drawn.key() && Region::Images(read.images).has_any(drawn.images);
            let Some(read) = event.plane_uses(facts).find(|read| read.role == Role::ShaderRead && overlaps(read))
            else {
                continue;
            };
            if *self.is_aware.get_or_insert_with(|| is_aware(facts)) {
                return Ok(());
            }
            let id = drawn.texture.id;
            for stage in cx.stages(Work { eid: event.eid, index: 0, state }).iter() {
                for (_, resource, reach) in stage.used_resources().filter(|(_, it, _)| it.kind == Kind::Texture) {
                    let mut bindings = stage.bindings(facts.api, state, resource);
                    let Some(binding) = bindings.find(|binding| binding.view.resource == id) else { continue };
                    let reflection = cx.model.reflection(&stage.shader);
                    let mut declared = reflection
                        .iter()
                        .flat_map(|it| &it.resources)
                        .filter(|it| it.element(facts.api, stage.shader.stage, binding).is_some());
                    let is_input_attachment =
                        declared.any(|it| it.texture.is_some_and(|texture| texture.dimension.is_none()));
                    // With more to choose from, the shader may keep to other mips or layers, as when it makes the next mip.
                    let has_no_other = read.images.mips == 1 && read.images.layers <= drawn.images.layers;
                    let severity = match reach.is_surely_used() {
                        _ if is_input_attachment || resource.count != Some(1) => continue,
                        _ if read.images.mip != drawn.images.mip => continue,
                        true if has_no_other => Severity::Error,
                        _ => Severity::Warning,
                    };
                    cx.report(event.eid, severity, id, |problem| {
                        let name = drawn.plane.of(facts, id);
                        problem.say(format!(
                            "It draws into {name}, which `{}` samples at the same time.",
                            resource.label()
                        ));
                        problem.resource(id).call("bound", binding.origin).panel(Panel::State);
                    });
                }
            }
        }
        Ok(())
    }
}

fn is_aware(facts: &Facts) -> bool {
    match facts.api {
        Api::Gl => facts.call_names().any(|name| name.starts_with("glTextureBarrier")),
        _ => facts.features().is_some_and(|features| features.has("attachmentFeedbackLoopLayout")),
    }
}
