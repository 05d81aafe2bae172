//! Finds the shaders of a capture.

use std::collections::BTreeMap;

use rdc_core::{
    Api, Blob, Capture, Chunk, Error, Finding, ResourceId,
    api::{d3d11, d3d12, gl, vulkan},
};
use serde::Serialize;

use super::{Language, Stage, d3d, limits, spirv};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Shader {
    /// The shader or module. For code that is part of a pipeline or of a separable program, that object.
    pub resource: ResourceId,
    /// `None` for a library, for ray tracing, and for a module with entry points of several stages.
    pub stage: Option<Stage>,
    pub language: Language,
    /// The chunk that holds the code.
    pub chunk: u32,
    pub size: u64,
    /// `None` for GLSL, which is in several strings.
    #[serde(skip)]
    blob: Option<Blob>,
}

impl Shader {
    /// The binary, or GLSL as UTF-8.
    pub fn code(&self, capture: &Capture) -> rdc_core::Result<Vec<u8>> {
        if self.size > limits::CODE_BYTES {
            return Err(Error::TooLarge { what: "the shader", size: self.size, limit: limits::CODE_BYTES });
        }
        let chunk = capture.chunk(self.chunk);
        let strings = match (self.blob, gl::Layout::of(chunk.id)) {
            (Some(blob), _) => return capture.bytes(blob),
            (None, Some(gl::Layout::GlShaderSource)) => chunk.read::<gl::GlShaderSource>()?.sources,
            (None, _) => chunk.read::<gl::GlCreateShaderProgramv>()?.sources,
        };
        Ok(strings.concat().into_bytes())
    }

    /// The one that other tools expect of a file with this code.
    pub fn extension(&self) -> &'static str {
        match (self.language, self.stage) {
            (Language::Glsl, Some(Stage::Vertex)) => "vert",
            (Language::Glsl, Some(Stage::TessControl)) => "tesc",
            (Language::Glsl, Some(Stage::TessEvaluation)) => "tese",
            (Language::Glsl, Some(Stage::Geometry)) => "geom",
            (Language::Glsl, Some(Stage::Fragment)) => "frag",
            (Language::Glsl, Some(Stage::Compute)) => "comp",
            (Language::Glsl, _) => "glsl",
            (Language::Spirv, _) => "spv",
            (Language::Dxbc, _) => "dxbc",
            (Language::Dxil, _) => "dxil",
            (Language::Unknown, _) => "bin",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Shaders {
    all: Vec<Shader>,
    findings: Vec<Finding>,
}

impl Shaders {
    pub fn list(capture: &Capture) -> Self {
        let mut lister =
            Lister { capture, found: Self::default(), gl_stages: BTreeMap::new(), gl_code: BTreeMap::new() };
        for (index, &id) in (0..).zip(capture.chunk_ids()) {
            let chunk = || capture.chunk(index);
            let outcome = match capture.api() {
                Api::Vulkan => lister.vulkan(id, chunk),
                Api::Gl => lister.gl(id, chunk),
                Api::D3d11 => lister.d3d11(id, chunk),
                Api::D3d12 => lister.d3d12(id, chunk),
                _ => break,
            };
            if lister.found.findings.len() < rdc_core::limits::FINDINGS {
                lister.found.findings.extend(outcome.err());
            }
        }
        let mut found = lister.found;
        found.all.extend(lister.gl_code.into_values());
        found.all.sort_by_key(|shader| (shader.resource, shader.stage));
        found
    }

    /// In the order of their resources, then of their stages.
    pub fn all(&self) -> &[Shader] {
        &self.all
    }

    /// One for a shader object, and one for each stage of a pipeline that holds its own code.
    pub fn of(&self, resource: ResourceId) -> &[Shader] {
        let rest = &self.all[self.all.partition_point(|shader| shader.resource < resource)..];
        &rest[..rest.partition_point(|shader| shader.resource == resource)]
    }

    pub fn find(&self, resource: ResourceId, stage: Stage) -> Option<&Shader> {
        let of = self.of(resource);
        of.iter().find(|shader| shader.stage == Some(stage)).or(of.first().filter(|shader| shader.stage.is_none()))
    }

    /// The chunks that hold shaders and could not be read.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }
}

struct Lister<'a> {
    capture: &'a Capture,
    found: Shaders,
    gl_stages: BTreeMap<ResourceId, Option<Stage>>,
    /// A GL shader can be given code many times. The last counts.
    gl_code: BTreeMap<ResourceId, Shader>,
}

impl<'a> Lister<'a> {
    fn describe(&self, chunk: u32, resource: ResourceId, blob: Blob) -> Shader {
        let mut shader =
            Shader { resource, stage: None, language: Language::Unknown, chunk, size: blob.size, blob: Some(blob) };
        let code = shader.code(self.capture).unwrap_or_default();
        shader.language = Language::of_binary(&code);
        shader.stage = if shader.language == Language::Spirv { spirv::stage(&code) } else { d3d::stage(&code) };
        shader
    }

    fn binary(&mut self, chunk: &Chunk, resource: ResourceId, stage: Option<Stage>, blob: Blob) {
        if !blob.is_empty() {
            let shader = self.describe(chunk.index, resource, blob);
            self.found.all.push(Shader { stage: stage.or(shader.stage), ..shader });
        }
    }

    fn vulkan(&mut self, id: u16, chunk: impl Fn() -> Chunk<'a>) -> Result<(), Finding> {
        use vulkan::{Layout, VkShaderModuleCreateInfo};
        let (pipeline, stages) = match Layout::of(id) {
            Some(Layout::VkCreateShaderModule) => {
                let call: vulkan::VkCreateShaderModule = chunk().read()?;
                self.binary(&chunk(), call.shader_module, None, call.create_info.p_code);
                return Ok(());
            }
            Some(Layout::VkCreateShadersEXT) => {
                let call: vulkan::VkCreateShadersEXT = chunk().read()?;
                self.binary(&chunk(), call.shader, vulkan_stage(call.create_info.stage), call.create_info.p_code);
                return Ok(());
            }
            Some(Layout::VkCreateGraphicsPipelines) => {
                let call: vulkan::VkCreateGraphicsPipelines = chunk().read()?;
                (call.pipeline, call.create_info.p_stages)
            }
            Some(Layout::VkCreateComputePipelines) => {
                let call: vulkan::VkCreateComputePipelines = chunk().read()?;
                (call.pipeline, vec![call.create_info.stage])
            }
            Some(Layout::VkCreateRayTracingPipelinesKHR) => {
                let call: vulkan::VkCreateRayTracingPipelinesKHR = chunk().read()?;
                (call.pipeline, call.create_info.p_stages)
            }
            _ => return Ok(()),
        };
        for stage in stages.iter().filter(|stage| stage.module.is_null()) {
            if let Some(inline) = stage.next.find::<VkShaderModuleCreateInfo>() {
                self.binary(&chunk(), pipeline, vulkan_stage(stage.stage), inline.p_code);
            }
        }
        Ok(())
    }

    fn gl(&mut self, id: u16, chunk: impl Fn() -> Chunk<'a>) -> Result<(), Finding> {
        let glsl = |resource, stage, strings: &[String]| {
            let size = strings.iter().map(|string| string.len() as u64).sum();
            Shader { resource, stage, language: Language::Glsl, chunk: chunk().index, size, blob: None }
        };
        let stage_of = |shader| self.gl_stages.get(&shader).copied().flatten();
        let shader = match gl::Layout::of(id) {
            Some(gl::Layout::GlCreateShader) => {
                let call: gl::GlCreateShader = chunk().read()?;
                self.gl_stages.insert(call.shader, gl_stage(call.type_));
                return Ok(());
            }
            Some(gl::Layout::GlShaderSource) => {
                let call: gl::GlShaderSource = chunk().read()?;
                glsl(call.shader, stage_of(call.shader), &call.sources)
            }
            Some(gl::Layout::GlCreateShaderProgramv) => {
                let call: gl::GlCreateShaderProgramv = chunk().read()?;
                glsl(call.program, gl_stage(call.type_), &call.sources)
            }
            Some(gl::Layout::GlShaderBinary) => {
                let call: gl::GlShaderBinary = chunk().read()?;
                Shader { stage: stage_of(call.shader), ..self.describe(chunk().index, call.shader, call.binary) }
            }
            _ => return Ok(()),
        };
        self.gl_code.insert(shader.resource, shader);
        Ok(())
    }

    fn d3d11(&mut self, id: u16, chunk: impl Fn() -> Chunk<'a>) -> Result<(), Finding> {
        macro_rules! shaders {
            ($($layout:ident => $stage:ident,)*) => {
                match d3d11::Layout::of(id) {
                    $(Some(d3d11::Layout::$layout) => {
                        let call: d3d11::$layout = chunk().read()?;
                        self.binary(&chunk(), call.p_shader, Some(Stage::$stage), call.p_shader_bytecode);
                    })*
                    _ => {}
                }
            };
        }
        shaders! {
            CreateVertexShader => Vertex,
            CreateHullShader => TessControl,
            CreateDomainShader => TessEvaluation,
            CreateGeometryShader => Geometry,
            CreateGeometryShaderWithStreamOutput => Geometry,
            CreatePixelShader => Fragment,
            CreateComputeShader => Compute,
        }
        Ok(())
    }

    fn d3d12(&mut self, id: u16, chunk: impl Fn() -> Chunk<'a>) -> Result<(), Finding> {
        use Stage::{Compute, Fragment, Geometry, Mesh, Task, TessControl, TessEvaluation, Vertex};
        use d3d12::{D3D12_SHADER_BYTECODE, D3D12_STATE_OBJECT_DESC, Layout};
        let stages = [Compute, Vertex, TessControl, TessEvaluation, Geometry, Fragment, Task, Mesh].map(Some);
        let staged =
            |first: usize, code: Vec<D3D12_SHADER_BYTECODE>| stages[first..].iter().copied().zip(code).collect();
        let libraries = |object: D3D12_STATE_OBJECT_DESC| {
            object.p_subobjects.into_iter().filter_map(|part| Some((None, part.library?.dxil_library))).collect()
        };
        let (pipeline, shaders): (_, Vec<_>) = match Layout::of(id) {
            Some(Layout::CreateComputePipelineState) => {
                let call: d3d12::CreateComputePipelineState = chunk().read()?;
                (call.p_pipeline_state, staged(0, vec![call.p_desc.cs]))
            }
            Some(Layout::CreateGraphicsPipelineState) => {
                let d3d12::CreateGraphicsPipelineState { p_desc: of, p_pipeline_state, .. } = chunk().read()?;
                (p_pipeline_state, staged(1, vec![of.vs, of.hs, of.ds, of.gs, of.ps]))
            }
            Some(Layout::CreatePipelineState) => {
                let d3d12::CreatePipelineState { p_desc: of, p_pipeline_state, .. } = chunk().read()?;
                (p_pipeline_state, staged(0, vec![of.cs, of.vs, of.hs, of.ds, of.gs, of.ps, of.amplification, of.mesh]))
            }
            Some(Layout::CreateStateObject) => {
                let call: d3d12::CreateStateObject = chunk().read()?;
                (call.p_state_object, libraries(call.p_desc))
            }
            Some(Layout::AddToStateObject) => {
                let call: d3d12::AddToStateObject = chunk().read()?;
                (call.p_new_state_object, libraries(call.addition))
            }
            _ => return Ok(()),
        };
        for (stage, code) in shaders {
            self.binary(&chunk(), pipeline, stage, code.p_shader_bytecode);
        }
        Ok(())
    }
}

fn vulkan_stage(stage: vulkan::VkShaderStageFlags) -> Option<Stage> {
    use Stage::{Compute, Fragment, Geometry, Mesh, Task, TessControl, TessEvaluation, Vertex};
    let by_bit = [Vertex, TessControl, TessEvaluation, Geometry, Fragment, Compute, Task, Mesh];
    by_bit.get(stage.0.trailing_zeros() as usize).copied()
}

fn gl_stage(stage: gl::GLenum) -> Option<Stage> {
    Some(match stage {
        gl::GLenum::GL_VERTEX_SHADER => Stage::Vertex,
        gl::GLenum::GL_TESS_CONTROL_SHADER => Stage::TessControl,
        gl::GLenum::GL_TESS_EVALUATION_SHADER => Stage::TessEvaluation,
        gl::GLenum::GL_GEOMETRY_SHADER => Stage::Geometry,
        gl::GLenum::GL_FRAGMENT_SHADER => Stage::Fragment,
        gl::GLenum::GL_COMPUTE_SHADER => Stage::Compute,
        _ => return None,
    })
}
