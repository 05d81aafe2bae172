//! Shaders. A call only records its code, which is compiled when a program that the frame uses first needs it.

use std::{cell::OnceCell, ffi::CString};

use super::prelude::*;

pub enum Body {
    Glsl { text: String, include_paths: Vec<String> },
    SpirV { binary: Blob, entry_point: String, indices: Vec<u32>, values: Vec<u32> },
}

/// A shader as one call compiled it.
pub struct Code {
    id: ResourceId,
    pub stage: u32,
    body: Body,
    compiled: OnceCell<Result<gl::Shader, String>>,
}

impl Code {
    pub fn is_spirv(&self) -> bool {
        matches!(self.body, Body::SpirV { .. })
    }

    pub fn may_read_draw_id(&self) -> bool {
        match &self.body {
            Body::Glsl { text, .. } => text.contains("gl_DrawID") || text.contains("#include"),
            Body::SpirV { .. } => true,
        }
    }
}

#[derive(Clone)]
pub struct Shader {
    stage: u32,
    text: String,
    binary: Blob,
    pub code: Option<Rc<Code>>,
}

pub struct Shaders {
    pub objects: Store<Shader>,
    /// By the chunk that compiles it, so that later runs do not compile it again.
    compiled_by: HashMap<u32, Rc<Code>>,
}

impl Default for Shaders {
    fn default() -> Self {
        Self { objects: Store::new("shader"), compiled_by: HashMap::new() }
    }
}

pub fn joined(sources: &[String]) -> String {
    sources.iter().map(|source| up_to_nul(source)).collect()
}

pub fn c_string(text: &str) -> CString {
    CString::new(up_to_nul(text)).unwrap_or_default()
}

/// Makes a shader, which `feed` gives its code and compiles. The error is the driver's log.
fn build(gl: &Gl, stage: u32, feed: impl FnOnce(gl::Shader) -> Result<()>) -> Result<gl::Shader> {
    unsafe {
        let shader = gl.create_shader(stage).map_err(|_| anyhow!("this driver has no {}", GLenum(stage)))?;
        feed(shader)?;
        ensure!(gl.get_shader_compile_status(shader), "{}", gl.get_shader_info_log(shader).trim());
        Ok(shader)
    }
}

pub fn compile(gl: &Gl, stage: u32, text: &str, include_paths: &[String]) -> Result<gl::Shader> {
    build(gl, stage, |shader| unsafe {
        gl.shader_source(shader, text);
        if include_paths.is_empty() {
            gl.compile_shader(shader);
            return Ok(());
        }
        let paths: Vec<_> = include_paths.iter().map(|path| c_string(path)).collect();
        let paths: Vec<_> = paths.iter().map(|path| path.as_ptr()).collect();
        Ok(gl.ext.glCompileShaderIncludeARB(shader.0.get(), fit(paths.len())?, paths.as_ptr(), std::ptr::null())?)
    })
}

/// `prepare` runs just before the link. The error is the driver's log.
pub fn link(gl: &Gl, shaders: &[gl::Shader], prepare: impl FnOnce(gl::Program) -> Result<()>) -> Result<gl::Program> {
    unsafe {
        let program = gl.create_program().map_err(Error::msg)?;
        shaders.iter().for_each(|&shader| gl.attach_shader(program, shader));
        prepare(program)?;
        gl.link_program(program);
        ensure!(gl.get_program_link_status(program), "{}", gl.get_program_info_log(program).trim());
        Ok(program)
    }
}

/// External images were captured as plain textures, so shaders must sample them as such.
fn without_external_samplers(text: &str) -> String {
    let is_request = |line: &str| line.contains("#extension") && line.contains("GL_OES_EGL_image_external");
    let lines = text.split_inclusive('\n').map(|line| if is_request(line) { "\n" } else { line });
    lines.collect::<String>().replace("samplerExternalOES", "sampler2D")
}

impl Player {
    pub fn compiled(&self, code: &Code) -> Result<gl::Shader> {
        let gl = &*self.gl;
        let compile = || match &code.body {
            Body::Glsl { text, include_paths } if text.contains("samplerExternalOES") => {
                compile(gl, code.stage, &without_external_samplers(text), include_paths)
            }
            Body::Glsl { text, include_paths } => compile(gl, code.stage, text, include_paths),
            Body::SpirV { binary, entry_point, indices, values } => build(gl, code.stage, |shader| unsafe {
                let (bytes, name, entry) = (self.capture.bytes(*binary)?, shader.0.get(), c_string(entry_point));
                let (format, count) = (gl::SHADER_BINARY_FORMAT_SPIR_V, fit(indices.len().min(values.len()))?);
                gl.ext.glShaderBinary(1, &name, format, bytes.as_ptr().cast(), fit(bytes.len())?)?;
                Ok(gl.ext.glSpecializeShader(name, entry.as_ptr(), count, indices.as_ptr(), values.as_ptr())?)
            }),
        };
        let compiled = code.compiled.get_or_init(|| compile().map_err(|error| format!("{error:#}")));
        compiled.clone().map_err(|log| anyhow!("shader {} does not compile: {log}", code.id))
    }

    /// The code that the current call compiles.
    pub fn code(&mut self, id: ResourceId, stage: u32, body: Body) -> Rc<Code> {
        let new = || Rc::new(Code { id, stage, body, compiled: OnceCell::new() });
        self.shaders.compiled_by.entry(self.current.chunk).or_insert_with(new).clone()
    }

    fn compile_later(&mut self, id: ResourceId, include_paths: &[String]) -> Result<()> {
        let Shader { stage, text, .. } = self.shaders.objects.get(id)?.clone();
        let code = self.code(id, stage, Body::Glsl { text, include_paths: include_paths.to_vec() });
        self.shaders.objects.edit(id)?.code = Some(code);
        Ok(())
    }
}

calls! { |p, c|
    GlCreateShader => p.shaders.objects.create(c.shader, || {
        Ok(Shader { stage: c.type_.0, text: String::new(), binary: Blob::default(), code: None })
    })?,
    GlShaderSource => p.shaders.objects.edit(c.shader)?.text = joined(&c.sources),
    GlCompileShader => p.compile_later(c.shader, &[])?,
    GlCompileShaderIncludeARB => p.compile_later(c.shader, &c.paths)?,
    GlShaderBinary => {
        ensure!(c.format.0 == gl::SHADER_BINARY_FORMAT_SPIR_V, "a driver's own shader binary is not portable");
        p.shaders.objects.edit(c.shader)?.binary = c.binary;
    },
    GlSpecializeShader => {
        let &Shader { stage, binary, .. } = p.shaders.objects.get(c.shader)?;
        let (entry_point, indices, values) = (c.entry_point.clone(), c.indices.clone(), c.values.clone());
        let code = p.code(c.shader, stage, Body::SpirV { binary, entry_point, indices, values });
        p.shaders.objects.edit(c.shader)?.code = Some(code);
    },
    GlNamedStringARB => {
        let (name, text) = (c_string(&c.name), c_string(&c.value));
        p.gl.ext.glNamedStringARB(c.type_.0, -1, name.as_ptr(), -1, text.as_ptr())?;
    },
}
