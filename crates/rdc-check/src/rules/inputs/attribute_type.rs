//! A vertex input of integers that is fed floats, or the reverse. The shader gets the bits unconverted, if anything.
//!
//! D3D defines that, and a few programs rely on it.

use rdc_core::{Api, format::Numeric};
use rdc_protocol::problems::{Panel, Phase, Severity};
use rdc_replay::Result;
use rdc_shader::Scalar;

use crate::{
    Work,
    context::Context,
    rule::{Check, Rule, Standing, start},
};

pub const RULE: Rule = Rule {
    name: "attribute-type",
    summary: "A vertex input of integers is fed floats, or the reverse",
    remedy: "Give the attribute a format of the input's type. On GL, integers need glVertexAttribIPointer.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<AttributeType>,
};

#[derive(Default)]
struct AttributeType;

impl Check for AttributeType {
    fn work(&mut self, cx: &mut Context, work: Work) -> Result<()> {
        let api = cx.facts.api;
        for input in cx.stages(work).vertex_inputs(api, work.state) {
            let Some(attribute) = input.attribute.filter(|attribute| attribute.constant.is_none()) else { continue };
            let Some(format) = attribute.format.filter(|format| format.numeric != Numeric::Typeless) else { continue };
            let (declared, fed) = match (input.slot.scalar, format.is_integer()) {
                (Scalar::Float(..=4), true) => ("floats", "integers"),
                (Scalar::Int(..=4), false) => ("signed integers", "floats"),
                (Scalar::Uint(..=4), false) => ("unsigned integers", "floats"),
                _ => continue,
            };
            let is_error = input.reach.is_surely_used() && !matches!(api, Api::D3d11 | Api::D3d12);
            let severity = if is_error { Severity::Error } else { Severity::Warning };
            cx.report(work.eid, severity, (&input.slot.name, input.slot.location, format), |problem| {
                let name = input.name(api);
                problem.say(format!(
                    "The vertex input {name} is of {declared}, but its attribute is {format}, which gives {fed}."
                ));
                problem.call("described", attribute.origin).panel(Panel::Mesh).panel(Panel::State);
            });
        }
        Ok(())
    }
}
