//! A draw or dispatch that lacks something which every one needs. It then does nothing, or nothing that is defined.
//!
//! D3D11 starts with no topology, viewport or target, and a flip-model present unbinds the back buffer.

use rdc_core::{
    Api,
    state::{Stage, State, Traced},
};
use rdc_protocol::problems::{Panel, Phase, Severity};
use rdc_replay::Result;

use crate::{
    Work,
    code::Survey,
    context::Context,
    rule::{Check, Rule, Standing, start},
};

pub const RULE: Rule = Rule {
    name: "missing-state",
    summary: "No shader, topology, index buffer, viewport, scissor or target",
    remedy: "Set it before the draw, in the same context or command list.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<MissingState>,
};

#[derive(Default)]
struct MissingState;

impl Check for MissingState {
    fn work(&mut self, cx: &mut Context, work: Work) -> Result<()> {
        // Such a state lacks what only the capture lacks.
        if !work.state.faults.is_empty() || !work.state.omissions.is_empty() {
            return Ok(());
        }
        if let Some((severity, message)) = lack(cx, work) {
            cx.report(work.eid, severity, message, |problem| _ = problem.say(message).panel(Panel::State));
        }
        Ok(())
    }
}

fn lack(cx: &mut Context, work: Work) -> Option<(Severity, &'static str)> {
    let (api, state) = (cx.facts.api, work.state);
    let has = |stage| work.shaders().any(|shader| shader.stage == stage);
    let error = |message| Some((Severity::Error, message));
    if work.shaders().next().is_none() && state.pipeline.is_none() {
        return match api {
            // The compatibility profile then draws with its fixed functions.
            Api::Gl => {
                Some((Severity::Warning, "No program is in use. One that failed to link cannot be made current."))
            }
            Api::D3d11 => error("No shader is bound."),
            _ => error("No pipeline is bound."),
        };
    }
    if state.is_compute || has(Stage::Mesh) {
        return None;
    }
    if api == Api::D3d11 && !has(Stage::Vertex) {
        return error("No vertex shader is bound.");
    }
    if state.topology.is_none() && has(Stage::Vertex) {
        return error("No valid topology is set, so its vertices make no primitives.");
    }
    if work.draw().is_some_and(|draw| draw.is_indexed) && state.index_buffer.is_none() {
        return error("It is indexed, and no index buffer is bound.");
    }
    if state.fixed_function.rasteriser.discard.value || state.feedback.is_some() || !has(Stage::Fragment) {
        return None;
    }
    let viewport = state.fixed_function.viewports.first().copied().unwrap_or_default();
    if api != Api::Gl && is_unset(viewport.area) {
        return error("No viewport is set, so nothing is rasterised.");
    }
    if api != Api::Gl && viewport.scissor_test.value && is_unset(viewport.scissor) {
        return error("The scissor test applies, and no scissor rectangle is set. So nothing is rasterised.");
    }
    let has_no_effect =
        !has_target(state) && cx.stages(work).get(Stage::Fragment).is_some_and(|it| writes_only_colours(&it.survey));
    has_no_effect.then_some((Severity::Warning, "Its shader writes a colour, and no target is bound."))
}

/// An empty one that a call of the frame has set may be meant.
fn is_unset<T: Default + PartialEq>(setting: Traced<T>) -> bool {
    setting.value == T::default() && setting.origin.is_none_or(|origin| origin.eid == 0)
}

fn has_target(state: &State) -> bool {
    state.targets.iter().any(|target| !target.view.resource.is_null())
}

fn writes_only_colours(survey: &Survey) -> bool {
    !survey.stores && survey.is_written.contains(&true)
}
