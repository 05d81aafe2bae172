//! A shader uses a slot that holds nothing. It reads zeros, or on Vulkan anything at all.
//!
//! Engines often leave a slot empty that a branch avoids, or whose zeros are what they want. So it is an error only where
//! every invocation uses the slot, and the API forbids that or its zeros leave nothing to see.

use rdc_core::{
    Api,
    state::{Binding, Lack, State},
};
use rdc_protocol::problems::{Panel, Phase, Severity};
use rdc_replay::Result;
use rdc_shader::{Kind, Resource};

use crate::{
    Work,
    code::{Reach, Surveyed},
    context::{Context, Facts},
    rule::{Check, Rule, Standing, start},
};

pub const RULE: Rule = Rule {
    name: "unbound-resource",
    summary: "A shader uses a slot that holds nothing",
    remedy: "Bind it to the slot that the shader names. D3D11 also empties a slot whose resource is bound as a target.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<UnboundResource>,
};

#[derive(Default)]
struct UnboundResource;

impl Check for UnboundResource {
    fn work(&mut self, cx: &mut Context, work: Work) -> Result<()> {
        let (api, state) = (cx.facts.api, work.state);
        if !state.faults.is_empty() || state.omissions.iter().any(|omission| omission.hides_bindings()) {
            return Ok(());
        }
        for stage in cx.stages(work).iter() {
            for (index, resource, reach) in stage.used_resources() {
                if !is_empty(api, state, stage, resource) {
                    continue;
                }
                let Some(severity) = severity(cx.facts, state, stage, index, reach) else { continue };
                cx.report(work.eid, severity, (stage.survey.id(), index), |problem| {
                    let slot = state.unsupplied.iter().find(|slot| resource.element_named(&slot.name).is_some());
                    let place = match (slot, resource.kind) {
                        (_, Kind::PushConstants) => "push constants".into(),
                        (Some(slot), Kind::Texture) => format!("unit {}", slot.slot),
                        (Some(slot), _) => format!("binding {}", slot.slot),
                        (None, _) => resource.slot(api),
                    };
                    let user = problem.facts.stage(&stage.shader);
                    let verb = if reach.is_surely_used() { "uses" } else { "can use" };
                    problem.say(format!(
                        "The {user} {verb} `{}` ({place}), and nothing is bound there.",
                        resource.label()
                    ));
                    if let Some(slot) = slot {
                        problem.call("slot chosen", slot.origin);
                    }
                    problem.concerns(&stage.shader).panel(Panel::State).shader(&stage.shader, None);
                });
            }
        }
        Ok(())
    }
}

fn is_empty(api: Api, state: &State, stage: &Surveyed, resource: &Resource) -> bool {
    // An array may be bound in part.
    if resource.kind == Kind::Uniforms
        || resource.count != Some(1)
        || state.arrays.iter().any(|it| it.space == resource.set)
    {
        return false;
    }
    // GLSL need not state its bindings, so only the driver's description says what such a program reads.
    if api == Api::Gl && stage.shader.entry_point.is_none() {
        return state
            .unsupplied
            .iter()
            .any(|it| it.cause == Lack::Unbound && resource.element_named(&it.name).is_some());
    }
    let holds_its_kind = |binding: &Binding| match resource.kind {
        Kind::Sampler => binding.sampler.is_some(),
        _ => binding.bytes.is_some() || !binding.view.resource.is_null(),
    };
    !stage.bindings(api, state, resource).any(holds_its_kind)
}

fn severity(facts: &Facts, state: &State, stage: &Surveyed, index: usize, reach: Reach) -> Option<Severity> {
    let resource = &stage.survey.ir().resources[index];
    let is_defined = match facts.api {
        Api::Vulkan => facts.features().is_none_or(|features| features.has("nullDescriptor")),
        Api::Gl => resource.kind == Kind::Texture,
        _ => true,
    };
    if !reach.is_surely_used() {
        return (!is_defined).then_some(Severity::Warning);
    }
    let mut alike = stage.used_resources().filter(|(_, other, _)| other.kind == resource.kind);
    let has_no_other = alike.all(|(_, other, _)| is_empty(facts.api, state, stage, other));
    let is_fatal = has_no_other && stage.survey.depends_on(index);
    Some(if !is_defined || is_fatal { Severity::Error } else { Severity::Warning })
}
