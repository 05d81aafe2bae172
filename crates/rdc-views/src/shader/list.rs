//! The shaders of a capture, and where their code is.

use std::sync::Arc;

use rdc_core::{Blob, Capture, Error, Finding, ResourceId, api::gl};
use rdc_shader::{Language, Stage, glsl, limits};
use serde::Serialize;

use super::lister::Lister;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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
    /// The place of a binary. `None` for GLSL, which is in several strings.
    #[serde(skip)]
    pub(super) blob: Option<Blob>,
    /// The code that an edit has put in place of the capture's.
    #[serde(skip)]
    pub(super) edited: Option<Arc<[u8]>>,
}

impl Shader {
    /// The binary, or GLSL as UTF-8.
    pub fn code(&self, capture: &Capture) -> rdc_core::Result<Vec<u8>> {
        if let Some(edited) = &self.edited {
            return Ok(edited.to_vec());
        }
        if self.size > limits::CODE_BYTES {
            return Err(Error::TooLarge { what: "the shader", size: self.size, limit: limits::CODE_BYTES });
        }
        let chunk = capture.chunk(self.chunk);
        let strings = match (self.blob, gl::Layout::of(chunk.id)) {
            (Some(blob), _) => return capture.bytes(blob),
            (None, Some(gl::Layout::GlShaderSource)) => chunk.read::<gl::GlShaderSource>()?.sources,
            (None, _) => chunk.read::<gl::GlCreateShaderProgramv>()?.sources,
        };
        Ok(glsl::join_sources(&strings).into_bytes())
    }

    /// The file extension that other tools expect of this code.
    pub fn extension(&self) -> &'static str {
        self.language.extension(self.stage)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Shaders {
    all: Vec<Shader>,
    findings: Vec<Finding>,
}

impl Shaders {
    pub fn list(capture: &Capture) -> Self {
        let mut lister = Lister::new(capture);
        let mut findings = Vec::new();
        for (index, &id) in (0..).zip(capture.chunk_ids()) {
            if let Err(finding) = lister.visit(index, id)
                && findings.len() < rdc_core::limits::FINDINGS
            {
                findings.push(finding);
            }
        }
        let mut all = lister.finish();
        all.sort_by_key(|shader| (shader.resource, shader.stage, shader.chunk));
        Self { all, findings }
    }

    /// The shaders in the order of their resources, then of their stages, then of their chunks.
    pub fn all(&self) -> &[Shader] {
        &self.all
    }

    /// A resource's shaders: one for each time that a shader object was given code, or one for each stage of a pipeline
    /// that holds its own.
    pub fn of(&self, resource: ResourceId) -> &[Shader] {
        let rest = &self.all[self.all.partition_point(|shader| shader.resource < resource)..];
        &rest[..rest.partition_point(|shader| shader.resource == resource)]
    }

    /// The resource's last shader for `stage`, or else its module of no one stage.
    pub fn find(&self, resource: ResourceId, stage: Stage) -> Option<&Shader> {
        let shaders = self.of(resource);
        let of_stage = shaders.iter().rfind(|shader| shader.stage == Some(stage));
        of_stage.or_else(|| shaders.first().filter(|shader| shader.stage.is_none()))
    }

    /// The code that one chunk gave a GL shader object.
    pub fn version(&self, resource: ResourceId, chunk: u32) -> Option<&Shader> {
        let versions = self.of(resource);
        versions.get(versions.partition_point(|shader| shader.chunk < chunk)).filter(|shader| shader.chunk == chunk)
    }

    /// The chunks that hold shaders and could not be read.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }
}
