//! The chunks of each API that hold shader code.

use std::collections::BTreeMap;

use rdc_core::{
    Api, Blob, Capture, Finding, ResourceId,
    api::{d3d11, d3d12, gl, vulkan},
};
use rdc_shader::{Language, Stage, glsl};

use super::Shader;

pub struct Lister<'a> {
    capture: &'a Capture,
    /// The index of the chunk that is being visited.
    chunk: u32,
    shaders: Vec<Shader>,
    gl_stages: BTreeMap<ResourceId, Option<Stage>>,
}

impl<'a> Lister<'a> {
    pub fn new(capture: &'a Capture) -> Self {
        Self { capture, chunk: 0, shaders: Vec::new(), gl_stages: BTreeMap::new() }
    }

    /// Reads the chunk at `index` if its `id` is that of one with shader code.
    pub fn visit(&mut self, index: u32, id: u16) -> Result<(), Finding> {
        self.chunk = index;
        match self.capture.api() {
            Api::Vulkan => self.vulkan(id),
            Api::Gl => self.gl(id),
            Api::D3d11 => self.d3d11(id),
            Api::D3d12 => self.d3d12(id),
            _ => Ok(()),
        }
    }

    pub fn finish(self) -> Vec<Shader> {
        self.shaders
    }

    fn chunk(&self) -> rdc_core::Chunk<'a> {
        self.capture.chunk(self.chunk)
    }

    /// A binary, with the language and the stage that its own code states.
    fn binary(&self, resource: ResourceId, blob: Blob) -> Shader {
        let mut shader = Shader {
            resource,
            stage: None,
            language: Language::Unknown,
            chunk: self.chunk,
            size: blob.size,
            blob: Some(blob),
            edited: None,
        };
        // Code that cannot be read is still listed. Whoever asks for it gets the error.
        if let Ok(code) = shader.code(self.capture) {
            shader.language = rdc_shader::language(&code);
            shader.stage = rdc_shader::stage(shader.language, &code);
        }
        shader
    }

    /// `stage` is the one that the call states, if any.
    fn add_binary(&mut self, resource: ResourceId, stage: Option<Stage>, blob: Blob) {
        if !blob.is_empty() {
            let shader = self.binary(resource, blob);
            self.shaders.push(Shader { stage: stage.or(shader.stage), ..shader });
        }
    }

    fn vulkan(&mut self, id: u16) -> Result<(), Finding> {
        match vulkan::Layout::of(id) {
            Some(vulkan::Layout::VkCreateShaderModule) => {
                let call: vulkan::VkCreateShaderModule = self.chunk().read()?;
                self.add_binary(call.shader_module, None, call.create_info.p_code);
            }
            Some(vulkan::Layout::VkCreateShadersEXT) => {
                let call: vulkan::VkCreateShadersEXT = self.chunk().read()?;
                self.add_binary(call.shader, vulkan_stage(call.create_info.stage), call.create_info.p_code);
            }
            Some(vulkan::Layout::VkCreateGraphicsPipelines) => {
                let call: vulkan::VkCreateGraphicsPipelines = self.chunk().read()?;
                self.add_inline_modules(call.pipeline, &call.create_info.p_stages);
            }
            Some(vulkan::Layout::VkCreateComputePipelines) => {
                let call: vulkan::VkCreateComputePipelines = self.chunk().read()?;
                self.add_inline_modules(call.pipeline, &[call.create_info.stage]);
            }
            Some(vulkan::Layout::VkCreateRayTracingPipelinesKHR) => {
                let call: vulkan::VkCreateRayTracingPipelinesKHR = self.chunk().read()?;
                self.add_inline_modules(call.pipeline, &call.create_info.p_stages);
            }
            _ => {}
        }
        Ok(())
    }

    /// A stage that names no module can have its code in its chain.
    fn add_inline_modules(&mut self, pipeline: ResourceId, stages: &[vulkan::VkPipelineShaderStageCreateInfo]) {
        for stage in stages.iter().filter(|stage| stage.module.is_null()) {
            if let Some(inline) = stage.next.find::<vulkan::VkShaderModuleCreateInfo>() {
                self.add_binary(pipeline, vulkan_stage(stage.stage), inline.p_code);
            }
        }
    }

    fn gl(&mut self, id: u16) -> Result<(), Finding> {
        let shader = match gl::Layout::of(id) {
            Some(gl::Layout::GlCreateShader) => {
                let call: gl::GlCreateShader = self.chunk().read()?;
                self.gl_stages.insert(call.shader, gl_stage(call.type_));
                return Ok(());
            }
            Some(gl::Layout::GlShaderSource) => {
                let call: gl::GlShaderSource = self.chunk().read()?;
                self.glsl(call.shader, self.created_stage(call.shader), &call.sources)
            }
            Some(gl::Layout::GlCreateShaderProgramv) => {
                let call: gl::GlCreateShaderProgramv = self.chunk().read()?;
                self.glsl(call.program, gl_stage(call.type_), &call.sources)
            }
            Some(gl::Layout::GlShaderBinary) => {
                let call: gl::GlShaderBinary = self.chunk().read()?;
                Shader { stage: self.created_stage(call.shader), ..self.binary(call.shader, call.binary) }
            }
            _ => return Ok(()),
        };
        self.shaders.push(shader);
        Ok(())
    }

    /// The stage that a GL shader was created for.
    fn created_stage(&self, shader: ResourceId) -> Option<Stage> {
        self.gl_stages.get(&shader).copied().flatten()
    }

    fn glsl(&self, resource: ResourceId, stage: Option<Stage>, strings: &[String]) -> Shader {
        let size = glsl::join_sources(strings).len() as u64;
        Shader { resource, stage, language: Language::Glsl, chunk: self.chunk, size, blob: None, edited: None }
    }

    fn d3d11(&mut self, id: u16) -> Result<(), Finding> {
        // Each call has a type of its own, with the same two fields.
        macro_rules! add {
            ($call:ty, $stage:expr) => {{
                let call: $call = self.chunk().read()?;
                self.add_binary(call.p_shader, Some($stage), call.p_shader_bytecode);
            }};
        }
        match d3d11::Layout::of(id) {
            Some(d3d11::Layout::CreateVertexShader) => add!(d3d11::CreateVertexShader, Stage::Vertex),
            Some(d3d11::Layout::CreateHullShader) => add!(d3d11::CreateHullShader, Stage::TessControl),
            Some(d3d11::Layout::CreateDomainShader) => add!(d3d11::CreateDomainShader, Stage::TessEvaluation),
            Some(d3d11::Layout::CreateGeometryShader) => add!(d3d11::CreateGeometryShader, Stage::Geometry),
            Some(d3d11::Layout::CreateGeometryShaderWithStreamOutput) => {
                add!(d3d11::CreateGeometryShaderWithStreamOutput, Stage::Geometry)
            }
            Some(d3d11::Layout::CreatePixelShader) => add!(d3d11::CreatePixelShader, Stage::Fragment),
            Some(d3d11::Layout::CreateComputeShader) => add!(d3d11::CreateComputeShader, Stage::Compute),
            _ => {}
        }
        Ok(())
    }

    fn d3d12(&mut self, id: u16) -> Result<(), Finding> {
        match d3d12::Layout::of(id) {
            Some(d3d12::Layout::CreateComputePipelineState) => {
                let call: d3d12::CreateComputePipelineState = self.chunk().read()?;
                self.add_stages(call.p_pipeline_state, &[(Stage::Compute, call.p_desc.cs)]);
            }
            Some(d3d12::Layout::CreateGraphicsPipelineState) => {
                let call: d3d12::CreateGraphicsPipelineState = self.chunk().read()?;
                let stages = [
                    (Stage::Vertex, call.p_desc.vs),
                    (Stage::TessControl, call.p_desc.hs),
                    (Stage::TessEvaluation, call.p_desc.ds),
                    (Stage::Geometry, call.p_desc.gs),
                    (Stage::Fragment, call.p_desc.ps),
                ];
                self.add_stages(call.p_pipeline_state, &stages);
            }
            Some(d3d12::Layout::CreatePipelineState) => {
                let call: d3d12::CreatePipelineState = self.chunk().read()?;
                let stages = [
                    (Stage::Compute, call.p_desc.cs),
                    (Stage::Vertex, call.p_desc.vs),
                    (Stage::TessControl, call.p_desc.hs),
                    (Stage::TessEvaluation, call.p_desc.ds),
                    (Stage::Geometry, call.p_desc.gs),
                    (Stage::Fragment, call.p_desc.ps),
                    (Stage::Task, call.p_desc.amplification),
                    (Stage::Mesh, call.p_desc.mesh),
                ];
                self.add_stages(call.p_pipeline_state, &stages);
            }
            Some(d3d12::Layout::CreateStateObject) => {
                let call: d3d12::CreateStateObject = self.chunk().read()?;
                self.add_libraries(call.p_state_object, call.p_desc);
            }
            Some(d3d12::Layout::AddToStateObject) => {
                let call: d3d12::AddToStateObject = self.chunk().read()?;
                self.add_libraries(call.p_new_state_object, call.addition);
            }
            _ => {}
        }
        Ok(())
    }

    fn add_stages(&mut self, pipeline: ResourceId, stages: &[(Stage, d3d12::D3D12_SHADER_BYTECODE)]) {
        for (stage, code) in stages {
            self.add_binary(pipeline, Some(*stage), code.p_shader_bytecode);
        }
    }

    fn add_libraries(&mut self, state_object: ResourceId, description: d3d12::D3D12_STATE_OBJECT_DESC) {
        for library in description.p_subobjects.into_iter().filter_map(|subobject| subobject.library) {
            self.add_binary(state_object, None, library.dxil_library.p_shader_bytecode);
        }
    }
}

fn vulkan_stage(flags: vulkan::VkShaderStageFlags) -> Option<Stage> {
    use Stage::{Compute, Fragment, Geometry, Mesh, Task, TessControl, TessEvaluation, Vertex};
    let by_bit = [Vertex, TessControl, TessEvaluation, Geometry, Fragment, Compute, Task, Mesh];
    by_bit.get(flags.0.trailing_zeros() as usize).copied()
}

fn gl_stage(shader_type: gl::GLenum) -> Option<Stage> {
    Some(match shader_type {
        gl::GLenum::GL_VERTEX_SHADER => Stage::Vertex,
        gl::GLenum::GL_TESS_CONTROL_SHADER => Stage::TessControl,
        gl::GLenum::GL_TESS_EVALUATION_SHADER => Stage::TessEvaluation,
        gl::GLenum::GL_GEOMETRY_SHADER => Stage::Geometry,
        gl::GLenum::GL_FRAGMENT_SHADER => Stage::Fragment,
        gl::GLenum::GL_COMPUTE_SHADER => Stage::Compute,
        _ => return None,
    })
}
