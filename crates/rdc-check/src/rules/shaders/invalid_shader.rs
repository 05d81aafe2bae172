//! GLSL that breaks the language's rules. A program that has such a shader does not link, and GL draws nothing with it.
//!
//! A capture does not say whether the link succeeded. The verdict is that of rdscope's compiler, so it is a warning.

use rdc_core::Api;
use rdc_protocol::problems::{Phase, Severity};
use rdc_replay::FaultKind;
use rdc_replay::Result;

use crate::{
    Work,
    context::Context,
    rule::{Check, Rule, Standing, start},
};

pub const RULE: Rule = Rule {
    name: "invalid-shader",
    summary: "GLSL that does not compile",
    remedy: "Read the logs of glCompileShader and glLinkProgram.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<InvalidShader>,
};

#[derive(Default)]
struct InvalidShader;

impl Check for InvalidShader {
    fn work(&mut self, cx: &mut Context, work: Work) -> Result<()> {
        let stages = cx.stages(work);
        let is_gl = cx.facts.api == Api::Gl;
        for shader in work.shaders().filter(|shader| is_gl && stages.get(shader.stage).is_none()) {
            if let Some(fault) =
                cx.model.code(work.state, shader).err().filter(|fault| fault.kind() == FaultKind::Invalid)
            {
                cx.report(work.eid, Severity::Warning, shader.resource, |problem| {
                    problem.say(format!("Its code does not compile: {fault}.")).shader(shader, None);
                });
            }
        }
        Ok(())
    }
}
