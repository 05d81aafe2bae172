//! Programs and program pipelines, and which of them a draw or a dispatch runs.

mod description;
mod history;
mod links;
mod shaders;
mod uniforms;

use alloc::{rc::Rc, vec::Vec};

pub use self::history::{LinkedProgram, ProgramHistory};
use self::{
    links::{Executable, Inputs},
    shaders::Shaders,
    uniforms::Update,
};
use crate::{
    Capture, ResourceId,
    api::gl::{Call, GLNamespace, GLRenderState, GLenum, InitialContents},
    meaning::gl::{Relink, Relinks, relink_time},
    state::{Class, Objects, Origin, Shader, Stage, State},
};

struct GlStage {
    stage: Stage,
    shader_type: GLenum,
    /// Its bit in `glUseProgramStages`.
    bit: u32,
}

/// In the order in which a capture lists stages.
const STAGES: [GlStage; 6] = [
    GlStage { stage: Stage::Vertex, shader_type: GLenum::GL_VERTEX_SHADER, bit: 0x1 },
    GlStage { stage: Stage::TessControl, shader_type: GLenum::GL_TESS_CONTROL_SHADER, bit: 0x8 },
    GlStage { stage: Stage::TessEvaluation, shader_type: GLenum::GL_TESS_EVALUATION_SHADER, bit: 0x10 },
    GlStage { stage: Stage::Geometry, shader_type: GLenum::GL_GEOMETRY_SHADER, bit: 0x4 },
    GlStage { stage: Stage::Fragment, shader_type: GLenum::GL_FRAGMENT_SHADER, bit: 0x2 },
    GlStage { stage: Stage::Compute, shader_type: GLenum::GL_COMPUTE_SHADER, bit: 0x20 },
];

type PerStage<T> = [T; STAGES.len()];

/// The place of a type of shader in [`STAGES`].
fn stage_index(shader_type: GLenum) -> Option<usize> {
    STAGES.iter().position(|stage| stage.shader_type == shader_type)
}

#[derive(Clone, Copy, Default)]
struct Bound {
    id: ResourceId,
    origin: Origin,
}

#[derive(Clone, Default)]
pub struct Programs {
    shaders: Shaders,
    inputs: Objects<Inputs>,
    /// What each program's last link made.
    executables: Objects<Executable>,
    relinks: Relinks<Executable>,
    pipelines: Objects<PerStage<ResourceId>>,
    program: Bound,
    pipeline: Bound,
    /// Empty where the driver's own choice stands.
    subroutines: PerStage<Rc<[u32]>>,
}

impl Programs {
    pub fn apply(&mut self, call: &Call, origin: Origin, capture: &Capture) {
        while origin.eid > 0
            && let Some(relink) = self.relinks.take_due(capture, origin.chunk)
        {
            self.install(relink.executable);
        }
        self.shaders.apply(call, origin);
        self.apply_to_links(call, origin, capture);
        self.apply_to_executables(call, origin);
        self.apply_to_context(call, origin);
    }

    fn apply_to_links(&mut self, call: &Call, origin: Origin, capture: &Capture) {
        match call {
            Call::GlAttachShader(c) => self.inputs.edit(c.program).attach(c.shader),
            Call::GlDetachShader(c) => self.inputs.edit(c.program).detach(c.shader),
            Call::GlBindAttribLocation(c) => self.inputs.edit(c.program).bind_input(&c.name, c.index),
            Call::GlBindFragDataLocation(c) => self.inputs.edit(c.program).bind_output(&c.name, c.color, 0),
            Call::GlBindFragDataLocationIndexed(c) => {
                self.inputs.edit(c.program).bind_output(&c.name, c.color, c.index)
            }
            Call::GlTransformFeedbackVaryings(c) => self.inputs.edit(c.program).record(&c.varyings, c.buffer_mode),
            Call::GlLinkProgram(c) => {
                let executable = self.inputs.edit(c.program).link(c.program, origin, &self.shaders);
                let is_first_link = self.executables.get(c.program).is_none();
                match relink_time(capture, origin.chunk, is_first_link) {
                    Some(time) => self.relinks.defer(Relink { program: c.program, time, executable }),
                    None => self.install(executable),
                }
            }
            Call::GlCreateShaderProgramv(c) => {
                let shader = shaders::compiled(c.type_, c.program, origin.chunk);
                self.install(Executable::new(c.program, origin, Vec::from_iter(shader)));
            }
            Call::InitialContents(c) if c.kind == GLNamespace::Program => self.take_description(c, origin, capture),
            _ => {}
        }
    }

    fn apply_to_executables(&mut self, call: &Call, origin: Origin) {
        match call {
            Call::GlProgramUniformVector(c) => self.executables.edit(c.program).set(&Update::of_vectors(c), origin),
            Call::GlProgramUniformMatrix(c) => self.executables.edit(c.program).set(&Update::of_matrices(c), origin),
            Call::GlUniformBlockBinding(c) => {
                self.executables.edit(c.program).bind_block(Class::Constants, c.index, &c.name, c.binding);
            }
            Call::GlShaderStorageBlockBinding(c) => {
                self.executables.edit(c.program).bind_block(Class::Storage, c.index, &c.name, c.binding);
            }
            _ => {}
        }
    }

    fn apply_to_context(&mut self, call: &Call, origin: Origin) {
        match call {
            Call::GlUseProgram(c) => {
                self.program = Bound { id: c.program, origin };
                self.subroutines = PerStage::default();
            }
            Call::GlBindProgramPipeline(c) => {
                self.pipeline = Bound { id: c.pipeline, origin };
                if self.program.id.is_null() {
                    self.subroutines = PerStage::default();
                }
            }
            Call::GlUseProgramStages(c) => self.use_stages(c.pipeline, c.stages.0, c.program),
            Call::InitialContents(c) if c.pipeline.valid => *self.pipelines.edit(c.id) = c.pipeline.programs,
            Call::GlUniformSubroutinesuiv(c) => {
                if let Some(index) = stage_index(c.stage) {
                    self.subroutines[index] = c.indices.as_slice().into();
                }
            }
            _ => {}
        }
    }

    fn use_stages(&mut self, pipeline: ResourceId, stage_bits: u32, program: ResourceId) {
        let is_in_use = self.program.id.is_null() && self.pipeline.id == pipeline;
        for (index, _) in STAGES.iter().enumerate().filter(|(_, stage)| stage_bits & stage.bit != 0) {
            self.pipelines.edit(pipeline)[index] = program;
            if is_in_use {
                self.subroutines[index] = Rc::default();
            }
        }
    }

    /// A link takes effect at once where its program is in use.
    fn install(&mut self, executable: Executable) {
        let id = executable.program.id;
        *self.executables.edit(id) = executable;
        for (program, subroutines) in self.in_use().into_iter().zip(&mut self.subroutines) {
            if program == id {
                *subroutines = Rc::default();
            }
        }
    }

    fn take_description(&mut self, saved: &InitialContents, origin: Origin, capture: &Capture) {
        let executable = self.relinks.last_of_mut(saved.id).unwrap_or_else(|| self.executables.edit(saved.id));
        description::apply(executable, saved, origin, capture.version());
    }

    pub fn restore(&mut self, state: &GLRenderState, origin: Origin) {
        self.program = Bound { id: state.program, origin };
        self.pipeline = Bound { id: state.pipeline, origin };
        self.subroutines = PerStage::default();
        // RenderDoc saves the choice at every location into the first, so only a lone one is right.
        for (subroutines, saved) in self.subroutines.iter_mut().zip(&state.subroutines) {
            if saved.count == 1 {
                *subroutines = saved.indices.iter().copied().take(1).collect();
            }
        }
    }

    /// The program of each stage.
    fn in_use(&self) -> PerStage<ResourceId> {
        match self.pipelines.get(self.pipeline.id) {
            Some(programs) if self.program.id.is_null() => **programs,
            _ => [self.program.id; STAGES.len()],
        }
    }

    pub fn describe(&self, state: &mut State) {
        let Bound { id, origin } = if self.program.id.is_null() { self.pipeline } else { self.program };
        state.pipeline = id.non_null().map(|id| (id, origin));
        for (index, program) in self.in_use().into_iter().enumerate() {
            let stage = STAGES[index].stage;
            let runs = state.is_compute == (stage == Stage::Compute);
            let Some(executable) = self.executables.get(program).filter(|_| runs) else { continue };
            for shader in executable.link.shaders.iter().filter(|shader| shader.stage == stage) {
                state.shaders.push(Shader {
                    program,
                    link: Some(executable.link.clone()),
                    rebindings: executable.rebindings.clone(),
                    subroutines: self.subroutines[index].clone(),
                    origin,
                    ..shader.clone()
                });
                if state.programs.iter().all(|known| known.id != program) {
                    state.programs.push(executable.program.clone());
                }
            }
        }
    }

    /// Says what the state's `feedback` records. That is up to the program of the last stage before the rasteriser.
    pub fn describe_feedback(&self, state: &mut State) {
        let last = state.shaders.iter().rfind(|shader| shader.stage <= Stage::Geometry);
        let executable = last.and_then(|shader| self.executables.get(shader.program));
        if let Some((feedback, executable)) = state.feedback.as_mut().zip(executable) {
            feedback.outputs = executable.recorded.clone();
        }
    }

    pub fn weight(&self) -> usize {
        let executables = self.executables.weight(Executable::weight);
        executables + self.shaders.weight() + self.inputs.weight(|_| 256) + self.pipelines.weight(|_| 0)
    }
}
