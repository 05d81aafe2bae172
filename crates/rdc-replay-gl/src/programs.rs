//! Programs and pipelines. A program is linked once, when the frame first uses it, with the locations that it had.

use std::cell::OnceCell;

use super::{
    prelude::*,
    shaders::{Body, Code, c_string, joined, link},
    uniforms::{self, Locations},
};

/// In the order of a pipeline's initial contents.
const STAGE_BITS: [u32; 6] = [
    gl::VERTEX_SHADER_BIT,
    gl::TESS_CONTROL_SHADER_BIT,
    gl::TESS_EVALUATION_SHADER_BIT,
    gl::GEOMETRY_SHADER_BIT,
    gl::FRAGMENT_SHADER_BIT,
    gl::COMPUTE_SHADER_BIT,
];
pub const VERTEX: usize = 0;
pub const COMPUTE: usize = 5;

/// What takes effect at the next link.
#[derive(Clone, Default)]
struct Interface {
    attributes: BTreeMap<String, u32>,
    /// The colour number and the index.
    outputs: BTreeMap<String, [u32; 2]>,
    feedback: Option<(Vec<String>, u32)>,
    is_separable: bool,
}

/// A program as one call linked it.
struct Link {
    code: Vec<Rc<Code>>,
    interface: Interface,
    /// It was linked before the frame, so its uniforms begin as the initial contents have them.
    takes_start: bool,
    /// `None` inside if it failed.
    linked: OnceCell<Option<Rc<Linked>>>,
}

pub struct Linked {
    pub name: gl::Program,
    pub locations: Locations,
    pub is_spirv: bool,
    /// A bit for each attribute location that it reads.
    pub attributes: u32,
    pub may_read_draw_id: bool,
}

#[derive(Clone, Default)]
pub struct Program {
    attached: Vec<ResourceId>,
    interface: Interface,
    link: Option<Rc<Link>>,
    pub start: Option<Rc<api::InitialContents>>,
}

pub struct Programs {
    pub objects: Store<Program>,
    pub pipelines: Store<[ResourceId; 6]>,
    in_use: ResourceId,
    pipeline: ResourceId,
    /// The driver's pipelines, each with the programs that it has been given.
    live: HashMap<ResourceId, (u32, [u32; 6])>,
}

impl Default for Programs {
    fn default() -> Self {
        let (in_use, pipeline, live) = Default::default();
        Self { objects: Store::new("program"), pipelines: Store::new("pipeline"), in_use, pipeline, live }
    }
}

impl Interface {
    /// Adds the locations that the capturing driver chose, which the frame's calls rely on.
    fn with_captured(mut self, start: &api::InitialContents) -> Self {
        let chosen = |bindings: &[api::ProgramBinding]| -> Vec<(String, u32)> {
            let own = bindings.iter().filter(|binding| !binding.name.starts_with("gl_"));
            own.filter_map(|it| Some((it.name.trim_end_matches("[0]").into(), it.binding.try_into().ok()?))).collect()
        };
        self.attributes.extend(chosen(&start.inputs));
        let outputs = chosen(&start.outputs);
        // Two that share a location feed dual-source blending, and their indices were not captured.
        let is_alone = |location| outputs.iter().filter(|output| output.1 == location).count() == 1;
        for (name, location) in outputs.iter().take(64).filter(|output| is_alone(output.1)) {
            self.outputs.entry(name.clone()).or_insert([*location, 0]);
        }
        self
    }

    fn give(&self, gl: &Gl, program: gl::Program) -> Result<()> {
        unsafe {
            for (name, &location) in &self.attributes {
                gl.bind_attrib_location(program, location, up_to_nul(name));
            }
            // On ES without the call, a shader states its outputs' locations itself.
            for (name, &[colour, index]) in &self.outputs {
                gl.ext.glBindFragDataLocationIndexed(program.0.get(), colour, index, c_string(name).as_ptr()).ok();
            }
            if let Some((names, mode)) = &self.feedback {
                let names: Vec<_> = names.iter().map(|name| up_to_nul(name)).collect();
                gl.transform_feedback_varyings(program, &names, *mode);
            }
            Ok(gl.ext.glProgramParameteri(program.0.get(), gl::PROGRAM_SEPARABLE, self.is_separable.into())?)
        }
    }
}

fn attributes_read(gl: &Gl, program: gl::Program) -> u32 {
    let mask = |index| unsafe {
        let attribute = gl.get_active_attribute(program, index)?;
        let count =
            uniforms::matrix_shape(attribute.atype).map_or(1, |[columns, _]| columns) * attribute.size.unsigned_abs();
        u32::MAX
            .checked_shr(32_u32.saturating_sub(count))?
            .checked_shl(gl.get_attrib_location(program, &attribute.name)?)
    };
    (0..unsafe { gl.get_active_attributes(program) }).filter_map(mask).fold(0, |all, one| all | one)
}

impl Player {
    /// `None` if there is no such program, or it has not been linked, or this driver cannot link it.
    pub fn linked(&self, id: ResourceId) -> Option<Rc<Linked>> {
        let program = self.programs.objects.find(id)?;
        let link = program.link.as_ref()?;
        let report = |error: &Error| {
            self.note(NoteKind::Suspect, format!("nothing is drawn with program {id}, because {error:#}"));
        };
        link.linked
            .get_or_init(|| self.link(link, program.start.as_deref()).inspect_err(report).ok().map(Rc::new))
            .clone()
    }

    fn link(&self, recipe: &Link, start: Option<&api::InitialContents>) -> Result<Linked> {
        let gl = &*self.gl;
        let shaders = recipe.code.iter().map(|code| self.compiled(code)).collect::<Result<Vec<_>>>()?;
        let is_spirv = recipe.code.iter().any(|code| code.is_spirv());
        let has_vertex_stage = recipe.code.iter().any(|code| code.stage == gl::VERTEX_SHADER);
        let interface = recipe.interface.clone();
        let interface = start.filter(|_| !is_spirv).into_iter().fold(interface, Interface::with_captured);
        let name = link(gl, &shaders, |program| interface.give(gl, program)).context("it does not link")?;
        let linked = Linked {
            name,
            locations: Locations::new(gl, name, start.filter(|_| !is_spirv).map(|start| &start.uniforms)),
            is_spirv,
            attributes: if has_vertex_stage && !is_spirv { attributes_read(gl, name) } else { 0 },
            may_read_draw_id: recipe.code.iter().any(|code| code.may_read_draw_id()),
        };
        if let Some(start) = start.filter(|_| recipe.takes_start) {
            linked.set_all(gl, &start.uniforms);
        }
        self.journal.progress(self.at.into(), self.frame.last_eid().into());
        Ok(linked)
    }

    /// The program that runs a stage. `None` if it could not be linked, which the user has been told.
    pub fn program_for(&self, stage: usize) -> Result<Option<Rc<Linked>>> {
        let Programs { in_use, pipeline, pipelines, objects, .. } = &self.programs;
        let id = in_use.non_null().or_else(|| pipelines.find(*pipeline)?[stage].non_null());
        let id = id.context("no program is bound")?;
        ensure!(objects.get(id)?.link.is_some(), "the capture never links program {id}");
        let partners = pipelines
            .find(*pipeline)
            .filter(|_| in_use.is_null() && stage != COMPUTE)
            .map_or(&[][..], |all| &all[..COMPUTE]);
        Ok(self
            .linked(id)
            .filter(|_| partners.iter().all(|&partner| partner.is_null() || self.linked(partner).is_some())))
    }

    pub fn use_program(&mut self, id: ResourceId) {
        self.programs.in_use = id;
        if self.is_in_frame() {
            unsafe { self.gl.use_program(self.linked(id).map(|linked| linked.name)) };
        }
    }

    pub fn bind_pipeline(&mut self, id: ResourceId) -> Result<()> {
        self.programs.pipeline = id;
        let Some(programs) = self.programs.pipelines.find(id).filter(|_| self.is_in_frame()) else {
            return Ok(unsafe { self.gl.ext.glBindProgramPipeline(0) }?);
        };
        let (ext, wanted) = (&self.gl.ext, programs.map(|id| self.linked(id).map_or(0, |linked| linked.name.0.get())));
        let (name, given) = self.programs.live.entry(id).or_default();
        unsafe {
            if *name == 0 {
                ext.glGenProgramPipelines(1, name)?;
            }
            ext.glBindProgramPipeline(*name)?;
            for stage in (0..6).filter(|&stage| wanted[stage] != given[stage]) {
                ext.glUseProgramStages(*name, STAGE_BITS[stage], wanted[stage])?;
            }
        }
        *given = wanted;
        Ok(())
    }

    fn link_later(&mut self, id: ResourceId, code: Vec<Rc<Code>>) -> Result<()> {
        let takes_start = !self.is_in_frame();
        let program = self.programs.objects.edit(id)?;
        let interface = program.interface.clone();
        program.link = Some(Rc::new(Link { code, interface, takes_start, linked: OnceCell::new() }));
        if self.programs.in_use == id {
            self.use_program(id);
        }
        self.bind_pipeline(self.programs.pipeline)
    }

    /// Gives the programs that the frame changed their first uniforms again.
    pub fn restore_programs(&mut self) {
        for (id, left) in self.programs.objects.roll_back() {
            let Ok(program) = self.programs.objects.amend(id) else { continue };
            let linked = |program: &Program| program.link.as_ref()?.linked.get()?.clone();
            let (first, last) = (linked(program), linked(&left));
            if let Some(last) = last.filter(|last| first.as_ref().is_none_or(|first| first.name != last.name)) {
                unsafe { self.gl.delete_program(last.name) };
            }
            match (first, &program.start, &program.link) {
                (Some(first), Some(start), _) => first.set_all(&self.gl, &start.uniforms),
                // Only a new link brings back the values that the shaders state.
                (Some(first), None, Some(link)) => {
                    unsafe { self.gl.delete_program(first.name) };
                    let (code, interface) = (link.code.clone(), link.interface.clone());
                    program.link = Some(Rc::new(Link { code, interface, takes_start: true, linked: OnceCell::new() }));
                }
                _ => {}
            }
        }
    }

    fn interface(&mut self, id: ResourceId) -> Result<&mut Interface> {
        Ok(&mut self.programs.objects.edit(id)?.interface)
    }
}

calls! { |p, c|
    GlCreateProgram => p.programs.objects.create_default(c.program),
    GlAttachShader => p.programs.objects.edit(c.program)?.attached.push(c.shader),
    GlDetachShader => p.programs.objects.edit(c.program)?.attached.retain(|&shader| shader != c.shader),
    GlLinkProgram => {
        let mut attached = p.programs.objects.get(c.program)?.attached.clone();
        attached.sort();
        attached.dedup();
        p.link_later(c.program, attached.iter().filter_map(|&id| p.shaders.objects.find(id)?.code.clone()).collect())?;
    },
    GlCreateShaderProgramv => {
        p.programs.objects.create_default(c.program);
        p.interface(c.program)?.is_separable = true;
        let code = p.code(c.program, c.type_.0, Body::Glsl { text: joined(&c.sources), include_paths: Vec::new() });
        p.link_later(c.program, vec![code])?;
    },
    GlProgramParameteri => if c.pname.0 == gl::PROGRAM_SEPARABLE {
        p.interface(c.program)?.is_separable = c.value != 0;
    },
    GlBindAttribLocation => p.interface(c.program)?.attributes.extend([(c.name.clone(), c.index)]),
    GlBindFragDataLocation => p.interface(c.program)?.outputs.extend([(c.name.clone(), [c.color, 0])]),
    GlBindFragDataLocationIndexed => p.interface(c.program)?.outputs.extend([(c.name.clone(), [c.color, c.index])]),
    GlTransformFeedbackVaryings => p.interface(c.program)?.feedback = Some((c.varyings.clone(), c.buffer_mode.0)),
    GlUseProgram => p.use_program(c.program),
    GlGenProgramPipelines | GlCreateProgramPipelines => p.programs.pipelines.create_default(c.pipeline),
    GlBindProgramPipeline => p.bind_pipeline(c.pipeline)?,
    GlUseProgramStages => {
        let stages = p.programs.pipelines.edit(c.pipeline)?.iter_mut().zip(STAGE_BITS);
        stages.filter(|(_, bit)| c.stages.0 & bit != 0).for_each(|(program, _)| *program = c.program);
        p.bind_pipeline(p.programs.pipeline)?;
    },
}
