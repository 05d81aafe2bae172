//! Shaders as a debugger runs them: with their listings, and compiled to be watched.

use std::{rc::Rc, sync::Arc};

use rdc_core::{
    ResourceId,
    state::{Stage, State},
};
use rdc_pipeline::{
    draw::{Pipeline, Wanted},
    machine::Program,
};
use rdc_replay::{Result, fault};
use rdc_shader::{
    Language, ir,
    translate::{Listed, listed},
};

use super::{Code, Compiled, Linked, Pipelines, Translated, language_of, place, read_stage, running_shaders};
use crate::{pipeline_fault, player::Subject};

/// The shaders of a state, whose last reports all that it does.
pub struct Traced {
    pub id: ResourceId,
    pub language: Language,
    pub listed: Listed,
    /// The listed shader, with its locations.
    pub last: Rc<Translated>,
    pub linked: Linked,
}

impl Pipelines {
    pub fn traced(&mut self, subject: &Subject, state: &State) -> Result<Rc<Traced>> {
        let key: Vec<_> = running_shaders(state).into_iter().map(Code::of).collect();
        if let Some(known) = self.traced.get(&key) {
            return known.clone();
        }
        let traced = self.link_traced(subject, state).map(Rc::new);
        self.traced.insert(key, traced.clone());
        traced
    }

    fn link_traced(&mut self, subject: &Subject, state: &State) -> Result<Traced> {
        let mut shaders = running_shaders(state);
        let shader = shaders.pop().ok_or_else(|| fault!(Invalid, "no shader is bound"))?;
        let earlier = self.stages(subject, state, &shaders)?;
        let listed = read_stage(subject, state, shader, listed)?;
        let last = place(subject, state, shader, listed.shader.clone());
        let program = Program::compile_for_tracing(&last.ir).map_err(pipeline_fault)?;
        let linked = Linked::ending_with(earlier, last.clone(), program)?;
        Ok(Traced { id: shader.resource, language: language_of(subject, shader), listed, last, linked })
    }
}

impl Traced {
    /// Links an edited form of the last shader, which is not traced.
    pub fn link_edited(&self, edited: ir::Shader, wants_output: &dyn Fn(&ir::Slot) -> bool) -> Result<Linked> {
        let program = Program::compile(&edited, wants_output).map_err(pipeline_fault)?;
        let earlier = self.linked.stages.split_last().map(|(_, earlier)| earlier.to_vec()).unwrap_or_default();
        Linked::ending_with(earlier, self.last.edited(edited), program)
    }
}

impl Translated {
    /// `ir` has the same uniforms.
    fn edited(&self, ir: ir::Shader) -> Rc<Self> {
        Rc::new(Self { ir, uniforms: self.uniforms.clone() })
    }
}

impl Linked {
    /// Links an edited form of each stage, for their effects alone.
    pub fn edited(&self, edited: Vec<ir::Shader>) -> Result<Self> {
        Self::new(self.stages.iter().zip(edited).map(|(stage, ir)| stage.edited(ir)).collect(), Wanted::default())
    }

    fn ending_with(mut stages: Vec<Rc<Translated>>, last: Rc<Translated>, program: Program) -> Result<Self> {
        let earlier: Vec<_> = stages.iter().map(|stage| &stage.ir).collect();
        let compiled = match program.stage {
            Stage::Compute => Compiled::Compute(Box::new(program)),
            _ => Compiled::Draw(Arc::new(Pipeline::link_to(&earlier, program).map_err(pipeline_fault)?)),
        };
        stages.push(last);
        Ok(Self { stages, compiled })
    }
}
