//! Shaders. A call only records its code, which is compiled when a program that the frame uses first needs it.
//!
//! # Safety
//!
//! Each pointer comes from a `CString` or a slice that outlives the call, and goes with that slice's length.

use std::{cell::OnceCell, collections::HashMap, ptr, rc::Rc};

use glow::{self as gl, HasContext};
use rdc_core::{Blob, ResourceId, api::gl::GLenum, state::Stage};
use rdc_replay::{Result, edits, fault, require};
use rdc_shader::{Entry, Language, Reflection, glsl};

use super::{Env, source_text, store::Store};
use crate::driver::{
    Gl,
    checks::{c_string, fit},
    refused,
};

/// The entry point and the constants that `glSpecializeShader` gives a SPIR-V module.
#[derive(PartialEq)]
pub struct Specialisation {
    pub entry_point: String,
    pub constant_ids: Vec<u32>,
    pub constant_values: Vec<u32>,
}

#[derive(PartialEq)]
enum Source {
    Glsl { text: String, include_paths: Vec<String> },
    SpirV { module: Blob, specialisation: Specialisation },
}

/// A shader as one call compiled it.
pub struct Code {
    id: ResourceId,
    pub stage: u32,
    source: Source,
    compiled: OnceCell<Result<gl::Shader>>,
}

impl PartialEq for Code {
    fn eq(&self, other: &Self) -> bool {
        self.stage == other.stage && self.source == other.source
    }
}

impl Code {
    pub fn is_spirv(&self) -> bool {
        matches!(self.source, Source::SpirV { .. })
    }

    pub fn may_read_draw_id(&self) -> bool {
        match &self.source {
            Source::Glsl { text, .. } => glsl::may_read_draw_id(text),
            Source::SpirV { .. } => true,
        }
    }

    /// How edits name it.
    pub fn key(&self) -> (ResourceId, Stage) {
        let stage = match self.stage {
            gl::VERTEX_SHADER => Stage::Vertex,
            gl::TESS_CONTROL_SHADER => Stage::TessControl,
            gl::TESS_EVALUATION_SHADER => Stage::TessEvaluation,
            gl::GEOMETRY_SHADER => Stage::Geometry,
            gl::FRAGMENT_SHADER => Stage::Fragment,
            _ => Stage::Compute,
        };
        (self.id, stage)
    }

    pub fn reflect_edit(&self, edit: &edits::Code) -> Reflection {
        let name = edit.entry_point.as_deref().map(String::from);
        let entry = Entry { stage: Some(self.key().1), name, ..Entry::default() };
        rdc_shader::reflect_for_gl(edit.language, &edit.bytes, &entry)
    }

    /// Compiles other code as this was compiled, into a shader that the caller deletes. Fails with the driver's log.
    pub fn compile_edit(&self, env: &Env, edit: &edits::Code) -> Result<gl::Shader> {
        let gl = &env.gl;
        match (edit.language, &self.source) {
            (Language::Glsl, Source::Glsl { include_paths, .. }) => {
                let text = without_line_directives(&String::from_utf8_lossy(&edit.bytes));
                compile_glsl(gl, self.stage, &source_text::for_driver(env, &text), include_paths)
            }
            (Language::Spirv, Source::SpirV { specialisation, .. }) => {
                // GL refuses a constant that the module lacks.
                let declared = self.reflect_edit(edit).specialisation;
                let constants = specialisation.constant_ids.iter().zip(&specialisation.constant_values);
                let (constant_ids, constant_values) =
                    constants.filter(|&(&id, _)| declared.iter().any(|constant| constant.id == id)).unzip();
                let entry_point = edit.entry_point.as_deref().unwrap_or(&specialisation.entry_point).into();
                let specialisation = Specialisation { entry_point, constant_ids, constant_values };
                compile_spirv(gl, self.stage, &edit.bytes, &specialisation)
            }
            _ => {
                let own = if self.is_spirv() { Language::Spirv } else { Language::Glsl };
                Err(fault!(Unsupported, "GL cannot put {} in the place of {}", edit.language.name(), own.name()))
            }
        }
    }

    /// The driver's shader, which is compiled on the first call.
    pub fn compiled(&self, env: &Env) -> Result<gl::Shader> {
        let compiled = self.compiled.get_or_init(|| self.compile(env));
        compiled.clone().map_err(|fault| fault.about(format!("shader {} does not compile", self.id)))
    }

    fn compile(&self, env: &Env) -> Result<gl::Shader> {
        match &self.source {
            Source::Glsl { text, include_paths } => {
                compile_glsl(&env.gl, self.stage, &source_text::for_driver(env, text), include_paths)
            }
            Source::SpirV { module, specialisation } => {
                compile_spirv(&env.gl, self.stage, &env.capture.bytes(*module)?, specialisation)
            }
        }
    }
}

/// Blanks each `#line`, so that the driver's log counts lines as an editor does.
fn without_line_directives(text: &str) -> String {
    let is_directive = |line: &str| {
        line.trim_start().strip_prefix('#').is_some_and(|rest| rest.split_whitespace().next() == Some("line"))
    };
    text.split_inclusive('\n').map(|line| if is_directive(line) { "\n" } else { line }).collect()
}

fn create_shader(gl: &Gl, stage: u32) -> Result<gl::Shader> {
    unsafe { gl.create_shader(stage) }.map_err(|_| fault!(Unsupported, "this driver has no {}", GLenum(stage)))
}

/// Fails with the driver's log.
fn check_compiled(gl: &Gl, shader: gl::Shader) -> Result<gl::Shader> {
    if unsafe { gl.get_shader_compile_status(shader) } {
        return Ok(shader);
    }
    let log = unsafe { gl.get_shader_info_log(shader) };
    unsafe { gl.delete_shader(shader) };
    Err(fault!(Driver, "{}", log.trim()))
}

pub fn compile_glsl(gl: &Gl, stage: u32, text: &str, include_paths: &[String]) -> Result<gl::Shader> {
    let shader = create_shader(gl, stage)?;
    unsafe { gl.shader_source(shader, text) };
    if include_paths.is_empty() {
        unsafe { gl.compile_shader(shader) };
    } else {
        let paths: Vec<_> = include_paths.iter().map(|path| c_string(path)).collect();
        let pointers: Vec<_> = paths.iter().map(|path| path.as_ptr()).collect();
        let count = fit(pointers.len())?;
        unsafe { gl.ext.glCompileShaderIncludeARB(shader.0.get(), count, pointers.as_ptr(), ptr::null()) }?;
    }
    check_compiled(gl, shader)
}

fn compile_spirv(gl: &Gl, stage: u32, module: &[u8], specialisation: &Specialisation) -> Result<gl::Shader> {
    let Specialisation { entry_point, constant_ids: ids, constant_values: values } = specialisation;
    let entry_point = c_string(entry_point);
    let constants = fit(ids.len().min(values.len()))?;
    let shader = create_shader(gl, stage)?;
    let name = shader.0.get();
    unsafe {
        gl.ext.glShaderBinary(1, &name, gl::SHADER_BINARY_FORMAT_SPIR_V, module.as_ptr().cast(), fit(module.len())?)?;
        gl.ext.glSpecializeShader(name, entry_point.as_ptr(), constants, ids.as_ptr(), values.as_ptr())?;
    }
    check_compiled(gl, shader)
}

/// `prepare` runs just before the link. A failed link's fault is the driver's log.
pub fn link(gl: &Gl, shaders: &[gl::Shader], prepare: impl FnOnce(gl::Program) -> Result<()>) -> Result<gl::Program> {
    let program = unsafe { gl.create_program() }.map_err(refused)?;
    for &shader in shaders {
        unsafe { gl.attach_shader(program, shader) };
    }
    prepare(program)?;
    unsafe { gl.link_program(program) };
    if unsafe { gl.get_program_link_status(program) } {
        return Ok(program);
    }
    let log = unsafe { gl.get_program_info_log(program) };
    unsafe { gl.delete_program(program) };
    Err(fault!(Driver, "{}", log.trim()))
}

#[derive(Clone)]
struct Shader {
    stage: u32,
    text: String,
    module: Blob,
    /// What its last compilation made.
    code: Option<Rc<Code>>,
}

pub struct Shaders {
    records: Store<Shader>,
    /// By the chunk that compiles it, so that later runs do not compile it again.
    code_by_chunk: HashMap<u32, Rc<Code>>,
}

impl Shaders {
    pub(super) fn new() -> Self {
        Self { records: Store::new("shader"), code_by_chunk: HashMap::new() }
    }

    pub fn create(&mut self, id: ResourceId, stage: u32) -> Result<()> {
        self.records.create(id, || Ok(Shader { stage, text: String::new(), module: Blob::default(), code: None }))
    }

    pub fn set_sources(&mut self, id: ResourceId, sources: &[String]) -> Result<()> {
        self.records.edit(id)?.text = glsl::join_sources(sources);
        Ok(())
    }

    pub fn set_binary(&mut self, id: ResourceId, format: u32, module: Blob) -> Result<()> {
        let is_spirv = format == gl::SHADER_BINARY_FORMAT_SPIR_V;
        require!(is_spirv, Unsupported, "a driver's own shader binary is not portable");
        self.records.edit(id)?.module = module;
        Ok(())
    }

    pub fn compile_later(&mut self, env: &Env, id: ResourceId, include_paths: &[String]) -> Result<()> {
        let text = self.records.get(id)?.text.clone();
        self.set_code(env, id, Source::Glsl { text, include_paths: include_paths.to_vec() })
    }

    pub fn specialise_later(&mut self, env: &Env, id: ResourceId, specialisation: Specialisation) -> Result<()> {
        let module = self.records.get(id)?.module;
        self.set_code(env, id, Source::SpirV { module, specialisation })
    }

    /// The code of a program that is made straight from text, with no shader object.
    pub fn code_of_program(&mut self, env: &Env, program: ResourceId, stage: u32, sources: &[String]) -> Rc<Code> {
        let source = Source::Glsl { text: glsl::join_sources(sources), include_paths: Vec::new() };
        self.code_of_chunk(env.chunk, program, stage, source)
    }

    /// `None` if there is no such shader, or it has not been compiled.
    pub fn code(&self, id: ResourceId) -> Option<Rc<Code>> {
        self.records.find(id)?.code.clone()
    }

    fn set_code(&mut self, env: &Env, id: ResourceId, source: Source) -> Result<()> {
        let stage = self.records.get(id)?.stage;
        let code = self.code_of_chunk(env.chunk, id, stage, source);
        self.records.edit(id)?.code = Some(code);
        Ok(())
    }

    fn code_of_chunk(&mut self, chunk: u32, id: ResourceId, stage: u32, source: Source) -> Rc<Code> {
        let new = || Rc::new(Code { id, stage, source, compiled: OnceCell::new() });
        self.code_by_chunk.entry(chunk).or_insert_with(new).clone()
    }

    pub(super) fn roll_back(&mut self) {
        self.records.roll_back();
    }
}
