//! A vertex input that no attribute or no buffer feeds. Every vertex gets the same value, or on Vulkan an undefined one.
//!
//! GL and D3D define the value, and programs use it for what a mesh lacks. That never works for the position.

use rdc_core::{
    Api,
    state::{Components, State},
};
use rdc_protocol::problems::{Panel, Phase, Severity};
use rdc_replay::Result;
use rdc_shader::{Stage, ir::BuiltIn};

use crate::{
    Work,
    code::VertexInput,
    context::Context,
    rule::{Check, Rule, Standing, start},
};

pub const RULE: Rule = Rule {
    name: "missing-attribute",
    summary: "A vertex input that nothing feeds",
    remedy: "Describe the attribute and bind its buffer. On GL, bind the vertex array and call glEnableVertexAttribArray.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<MissingAttribute>,
};

/// What GL gives an attribute until the program sets a constant.
const GL_DEFAULT: Components = Components::Float([0.0, 0.0, 0.0, 1.0]);

#[derive(Default)]
struct MissingAttribute;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Lack {
    Attribute,
    Array,
    Buffer,
}

impl Check for MissingAttribute {
    fn work(&mut self, cx: &mut Context, work: Work) -> Result<()> {
        let (api, state) = (cx.facts.api, work.state);
        let stages = cx.stages(work);
        let Some(vertex) = stages.get(Stage::Vertex).filter(|_| state.faults.is_empty()) else { return Ok(()) };
        let inputs = stages.vertex_inputs(api, state);
        let has_positions = vertex.survey.reach_of(BuiltIn::VertexIndex).moves_position()
            || inputs.iter().any(|input| input.reach.moves_position() && lack(api, state, input).is_none());
        for input in &inputs {
            let Some(lack) = lack(api, state, input) else { continue };
            let is_defined = api == Api::Gl || lack == Lack::Buffer && api != Api::Vulkan;
            let is_fatal = input.reach.surely_moves_position() && !has_positions;
            let severity = match input.reach.is_surely_used() {
                true if is_fatal || !is_defined && !cx.facts.features().is_some_and(|it| it.has("nullDescriptor")) => {
                    Severity::Error
                }
                false if is_defined => continue,
                _ => Severity::Warning,
            };
            cx.report(work.eid, severity, (vertex.survey.id(), input.slot.location, lack), |problem| {
                let cause = match lack {
                    Lack::Attribute if api == Api::D3d11 && state.attributes.is_empty() => {
                        "no input layout is bound".into()
                    }
                    Lack::Attribute => "no attribute describes it".into(),
                    Lack::Array => "its array is not enabled, so every vertex gets 0, 0, 0, 1".into(),
                    Lack::Buffer => format!("its slot, {}, has no buffer", input.attribute.map_or(0, |it| it.slot)),
                };
                problem.say(format!("The vertex shader reads {}, but {cause}.", input.name(api)));
                problem.panel(Panel::State).shader(&vertex.shader, None);
            });
        }
        Ok(())
    }
}

fn lack(api: Api, state: &State, input: &VertexInput) -> Option<Lack> {
    let Some(attribute) = input.attribute else {
        return Some(if api == Api::Gl { Lack::Array } else { Lack::Attribute });
    };
    if let Some(constant) = attribute.constant {
        return (constant == GL_DEFAULT).then_some(Lack::Array);
    }
    let is_bound = state.vertex_buffers.iter().any(|it| it.slot == attribute.slot && !it.buffer.is_null());
    (!is_bound).then_some(Lack::Buffer)
}
