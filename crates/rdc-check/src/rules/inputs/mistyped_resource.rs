//! A slot holds a texture of another type than the shader declares: another dimension, integers for floats, or one
//! sample for several. GL's sampler then sees no texture, and elsewhere the result is undefined.

use rdc_core::state::{Lack, Unsupplied};
use rdc_protocol::problems::{Panel, Phase, Severity};
use rdc_replay::Result;
use rdc_views::pipeline::texture_mismatch;

use crate::{
    Work,
    code::{Reach, Surveyed},
    context::Context,
    rule::{Check, Rule, Standing, start},
};

pub const RULE: Rule = Rule {
    name: "mistyped-resource",
    summary: "A texture of another type than the shader declares",
    remedy: "Make the shader's declaration and the texture agree, or give the sampler a unit of its own.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<MistypedResource>,
};

#[derive(Default)]
struct MistypedResource;

impl Check for MistypedResource {
    fn work(&mut self, cx: &mut Context, work: Work) -> Result<()> {
        if let Some(slot) = work.state.unsupplied.iter().find(|slot| slot.cause == Lack::TypeConflict) {
            cx.report(work.eid, Severity::Error, (&slot.name, slot.slot), |problem| {
                let sharers = work.state.unsupplied.iter().filter(|it| it.cause == slot.cause && it.slot == slot.slot);
                let names: Vec<_> = sharers.map(|it| format!("`{}`", it.name)).collect();
                let names = names.join(", ");
                problem.say(format!(
                    "Samplers of different types ({names}) name unit {}, so GL refuses the draw.",
                    slot.slot
                ));
                problem.call("unit chosen", slot.origin).panel(Panel::State);
            });
        }
        for stage in cx.stages(work).iter() {
            for (index, resource, reach) in stage.used_resources().filter(|(_, it, _)| it.count == Some(1)) {
                let is_own = |slot: &&Unsupplied| {
                    slot.cause == Lack::OtherTarget && resource.element_named(&slot.name).is_some()
                };
                match work.state.unsupplied.iter().find(is_own) {
                    Some(slot) if reach.is_surely_used() => report_other_target(cx, work, stage, index, slot),
                    _ => check_view(cx, work, stage, index, reach),
                }
            }
        }
        Ok(())
    }
}

fn report_other_target(cx: &mut Context, work: Work, stage: &Surveyed, index: usize, slot: &Unsupplied) {
    let resource = &stage.survey.ir().resources[index];
    // Beside other textures, the sampler may be an optional one, and what its unit holds a leftover.
    let has_other = stage
        .used_resources()
        .any(|(_, it, _)| it.kind == resource.kind && stage.bindings(cx.facts.api, work.state, it).next().is_some());
    let severity = if has_other || !stage.survey.depends_on(index) { Severity::Warning } else { Severity::Error };
    cx.report(work.eid, severity, (stage.survey.id(), &slot.name), |problem| {
        let Unsupplied { name, slot: unit, .. } = slot;
        let held = problem.facts.texture(slot.resource);
        problem.say(format!("`{name}` is a {}, but unit {unit} has only {held}.", resource.type_name));
        problem.say("The sampler sees no texture, and gives black.");
        problem
            .concerns(&stage.shader)
            .call("bound", slot.origin)
            .resource(slot.resource)
            .panel(Panel::State)
            .shader(&stage.shader, None);
    });
}

fn check_view(cx: &mut Context, work: Work, stage: &Surveyed, index: usize, reach: Reach) {
    let facts = cx.facts;
    let Some(binding) = stage.bindings(facts.api, work.state, &stage.survey.ir().resources[index]).next() else {
        return;
    };
    let Some(texture) = facts.contents.texture(binding.view.resource) else { return };
    let Some(reflection) = cx.model.reflection(&stage.shader) else { return };
    let declared = reflection
        .resources
        .iter()
        .filter(|it| it.is_used && it.element(facts.api, stage.shader.stage, binding).is_some());
    let mut differences =
        declared.filter_map(|it| Some((it, texture_mismatch(it.texture?, texture, &binding.view, facts.api))));
    // Aliases may declare one slot with several types, so it is wrong only if it suits none.
    let Some((resource, Some(difference))) = differences.next() else { return };
    if differences.all(|(_, difference)| difference.is_some()) {
        let severity = if reach.is_surely_used() { Severity::Error } else { Severity::Warning };
        cx.report(work.eid, severity, (stage.survey.id(), index), |problem| {
            let held = facts.texture(texture.id);
            problem.say(format!("`{}` is a {}, but {difference}: it is {held}.", resource.label(), resource.type_name));
            problem
                .concerns(&stage.shader)
                .call("bound", binding.origin)
                .resource(texture.id)
                .panel(Panel::State)
                .shader(&stage.shader, None);
        });
    }
}
