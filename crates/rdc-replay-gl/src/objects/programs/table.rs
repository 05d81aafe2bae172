//! All programs and pipelines, and which of them a draw or a dispatch runs.
//!
//! # Safety
//!
//! The calls here pass names and enums, and a pointer to the one name that is generated.

use std::{collections::HashMap, rc::Rc};

use glow::{self as gl, HasContext};
use rdc_core::{
    ResourceId,
    api::gl::InitialContents,
    meaning::gl::{Relink, Relinks, relink_time},
};
use rdc_replay::{Result, fault, require};

use super::{
    Linked,
    interface::Interface,
    link::{Description, Link},
    replaced::Replaced,
};
use crate::{
    driver::Gl,
    objects::{
        Env,
        shaders::{Code, Shaders},
        store::{Store, Undone},
    },
};

pub struct Stage {
    pub shader_type: u32,
    bit: u32,
}

/// In the order in which a capture lists stages.
pub const STAGES: [Stage; 6] = [
    Stage { shader_type: gl::VERTEX_SHADER, bit: gl::VERTEX_SHADER_BIT },
    Stage { shader_type: gl::TESS_CONTROL_SHADER, bit: gl::TESS_CONTROL_SHADER_BIT },
    Stage { shader_type: gl::TESS_EVALUATION_SHADER, bit: gl::TESS_EVALUATION_SHADER_BIT },
    Stage { shader_type: gl::GEOMETRY_SHADER, bit: gl::GEOMETRY_SHADER_BIT },
    Stage { shader_type: gl::FRAGMENT_SHADER, bit: gl::FRAGMENT_SHADER_BIT },
    Stage { shader_type: gl::COMPUTE_SHADER, bit: gl::COMPUTE_SHADER_BIT },
];
const COMPUTE_STAGE: usize = 5;

/// The program of each stage.
type Pipeline = [ResourceId; STAGES.len()];

/// What a program is wanted for.
#[derive(Clone, Copy)]
pub enum Work {
    Draw,
    Dispatch,
}

#[derive(Clone, Default)]
pub struct Program {
    pub attached: Vec<ResourceId>,
    pub interface: Interface,
    pub initial_contents: Option<Rc<InitialContents>>,
    pub(super) link: Option<Rc<Link>>,
}

impl Program {
    /// The driver's program, if it has been made.
    fn linked_so_far(&self) -> Option<Rc<Linked>> {
        self.link.as_ref()?.result()
    }
}

#[derive(Default)]
struct DriverPipeline {
    /// 0 until it is first bound.
    name: u32,
    /// The name of the program that each stage has been given.
    applied: [u32; STAGES.len()],
}

pub struct Programs {
    pub records: Store<Program>,
    pub pipelines: Store<Pipeline>,
    pub(super) relinks: Relinks<Rc<Link>>,
    pub(super) replaced: Replaced,
    in_use: ResourceId,
    bound_pipeline: ResourceId,
    driver_pipelines: HashMap<ResourceId, DriverPipeline>,
}

impl Programs {
    pub(in crate::objects) fn new() -> Self {
        Self {
            records: Store::new("program"),
            pipelines: Store::new("pipeline"),
            relinks: Relinks::default(),
            replaced: Replaced::default(),
            in_use: ResourceId::NULL,
            bound_pipeline: ResourceId::NULL,
            driver_pipelines: HashMap::new(),
        }
    }

    /// `None` if there is no such program, or the capture has not linked it, or this driver cannot.
    pub fn linked(&self, env: &Env, id: ResourceId) -> Option<Rc<Linked>> {
        let program = self.records.find(id)?;
        let later_link = self.relinks.last_of(id).map(Rc::as_ref);
        let description = Description { contents: program.initial_contents.as_deref(), later_link };
        program.link.as_ref()?.get_or_link(env, id, description)
    }

    /// The program, to set a uniform of. Before the frame there is none: initial contents have the last word.
    pub fn linked_to_edit(&mut self, env: &Env, id: ResourceId) -> Option<Rc<Linked>> {
        if !env.is_in_frame() {
            return None;
        }
        // Counting it as edited has its uniforms put back before the next run.
        self.records.edit(id).ok()?;
        self.linked(env, id)
    }

    /// The program that runs the first stage of `work`. `None` if it, or the program of a later stage, could not be
    /// linked, which the user has been told.
    pub fn first_for(&self, env: &Env, work: Work) -> Result<Option<Rc<Linked>>> {
        let stages = match (self.pipelines.find(self.bound_pipeline), work) {
            (Some(pipeline), Work::Draw) if self.in_use.is_null() => &pipeline[..COMPUTE_STAGE],
            (Some(pipeline), Work::Dispatch) if self.in_use.is_null() => &pipeline[COMPUTE_STAGE..],
            _ => std::slice::from_ref(&self.in_use),
        };
        let id = stages[0].non_null().ok_or_else(|| fault!(Invalid, "no program is bound"))?;
        require!(self.records.get(id)?.link.is_some(), Invalid, "the capture never links program {id}");
        let first = self.linked(env, id);
        Ok(first.filter(|_| stages[1..].iter().all(|&later| later.is_null() || self.linked(env, later).is_some())))
    }

    pub fn use_program(&mut self, env: &Env, id: ResourceId) {
        self.in_use = id;
        if env.is_in_frame() {
            let name = self.linked(env, id).map(|linked| linked.name);
            unsafe { env.gl.use_program(name) };
        }
    }

    pub fn bind_pipeline(&mut self, env: &Env, id: ResourceId) -> Result<()> {
        let ext = &env.gl.ext;
        self.bound_pipeline = id;
        let Some(programs) = self.pipelines.find(id).filter(|_| env.is_in_frame()) else {
            return unsafe { ext.glBindProgramPipeline(0) };
        };
        let wanted = programs.map(|program| self.linked(env, program).map_or(0, |linked| linked.name.0.get()));
        let pipeline = self.driver_pipelines.entry(id).or_default();
        if pipeline.name == 0 {
            unsafe { ext.glGenProgramPipelines(1, &mut pipeline.name) }?;
        }
        unsafe { ext.glBindProgramPipeline(pipeline.name) }?;
        for (index, stage) in STAGES.iter().enumerate() {
            if wanted[index] != pipeline.applied[index] {
                unsafe { ext.glUseProgramStages(pipeline.name, stage.bit, wanted[index]) }?;
            }
        }
        pipeline.applied = wanted;
        Ok(())
    }

    pub fn use_stages(&mut self, env: &Env, pipeline: ResourceId, stage_bits: u32, program: ResourceId) -> Result<()> {
        for (place, stage) in self.pipelines.edit(pipeline)?.iter_mut().zip(&STAGES) {
            if stage_bits & stage.bit != 0 {
                *place = program;
            }
        }
        self.bind_pipeline(env, self.bound_pipeline)
    }

    /// Records a link of the program's attached shaders.
    pub fn link_attached(&mut self, env: &Env, shaders: &Shaders, id: ResourceId) -> Result<()> {
        let mut attached = self.records.get(id)?.attached.clone();
        attached.sort();
        attached.dedup();
        let code = attached.into_iter().filter_map(|shader| shaders.code(shader)).collect();
        self.link_later(env, id, code)
    }

    /// Makes a separable program of one stage.
    pub fn create_separable(&mut self, env: &Env, id: ResourceId, code: Rc<Code>) -> Result<()> {
        self.records.create_default(id);
        self.records.edit(id)?.interface.is_separable = true;
        self.link_later(env, id, vec![code])
    }

    fn link_later(&mut self, env: &Env, id: ResourceId, code: Vec<Rc<Code>>) -> Result<()> {
        let program = self.records.get(id)?;
        let link = Link::new(code, program.interface.clone(), !env.is_in_frame());
        let Some(time) = relink_time(&env.capture, env.chunk, program.link.is_none()) else {
            return self.install(env, id, link);
        };
        self.relinks.defer(Relink { program: id, time, executable: Rc::new(link) });
        Ok(())
    }

    /// Gives effect to the links that the frame made before the current call.
    pub fn relink_due(&mut self, env: &Env) -> Result<()> {
        while let Some(relink) = self.relinks.take_due(&env.capture, env.chunk) {
            self.install(env, relink.program, relink.executable.again())?;
        }
        Ok(())
    }

    /// A link takes effect at once where its program is in use.
    fn install(&mut self, env: &Env, id: ResourceId, link: Link) -> Result<()> {
        let program = self.records.edit(id)?;
        let replaced = program.linked_so_far();
        program.link = Some(Rc::new(link.edited(&self.replaced.now)));
        self.delete_unless_first(&env.gl, id, replaced);
        if self.in_use == id {
            self.use_program(env, id);
        }
        if self.pipelines.find(self.bound_pipeline).is_some_and(|stages| stages.contains(&id)) {
            self.bind_pipeline(env, self.bound_pipeline)?;
        }
        Ok(())
    }

    /// Only the link that the frame begins with is kept from run to run.
    fn delete_unless_first(&self, gl: &Gl, id: ResourceId, linked: Option<Rc<Linked>>) {
        let first = self.records.at_start(id).and_then(Program::linked_so_far);
        if let Some(linked) = linked
            && first.is_none_or(|first| first.name != linked.name)
        {
            unsafe { gl.delete_program(linked.name) };
        }
    }

    /// Gives the programs that the frame changed their first link and their first uniforms again.
    pub(in crate::objects) fn roll_back(&mut self, gl: &Gl) -> Result<()> {
        self.pipelines.roll_back();
        self.relinks.rewind();
        for Undone { key, edited } in self.records.roll_back() {
            self.delete_unless_first(gl, key, edited.linked_so_far());
            let program = self.records.amend(key)?;
            let Some(first) = program.linked_so_far() else { continue };
            if let Some(contents) = &program.initial_contents
                && self.relinks.last_of(key).is_none()
            {
                first.uniforms.set_all(gl, &contents.uniforms);
            } else {
                // Only a new link brings back the values that the shaders state.
                unsafe { gl.delete_program(first.name) };
                program.link = program.link.as_ref().map(|link| Rc::new(link.again()));
            }
        }
        Ok(())
    }
}
