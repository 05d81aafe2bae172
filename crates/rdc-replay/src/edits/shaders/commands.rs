//! What each tool is asked.

use rdc_core::{Api, state::Stage};
use rdc_protocol::edits::Source;
use rdc_shader::{Language, glsl::is_name};

use super::{
    Original,
    confinement::confined,
    tools::{Job, Tool, Toolbox},
};
use crate::{
    Result,
    edits::{Code, Refusal},
    fault, require,
};

/// What new code must be, to take the original's place.
pub struct Target {
    pub api: Api,
    /// The word of the original's SPIR-V version.
    pub version: u32,
    language: Language,
    stage: Stage,
    /// As the capture has it, so it can be anything.
    entry_point: String,
    /// The `5` of shader model 6.5.
    minor_model: u8,
}

/// A stage, as each compiler names it.
struct StageNames {
    glslang: &'static str,
    dxc: &'static str,
    slang: &'static str,
}

impl Target {
    pub fn new(original: &Original, code: &Code) -> Self {
        let reflection = original.reflection();
        let profile = reflection.facts.iter().find(|(title, _)| *title == "Profile");
        let minor_model = profile.and_then(|(_, name)| name.split_once("_6_")?.1.parse().ok()).unwrap_or(0);
        let recorded = || Some(rdc_shader::entry_points(code.language, &code.bytes, &[], &[]).pop()?.name);
        Self {
            api: original.capture.api(),
            version: spirv_version(&code.bytes),
            language: code.language,
            stage: original.shader.stage,
            entry_point: code.entry_point.as_deref().map(String::from).or_else(recorded).unwrap_or_default(),
            minor_model,
        }
    }

    pub fn compile(&self, source: &Source, tools: Toolbox) -> Result<Job, Refusal> {
        let is_d3d = matches!(self.language, Language::Dxbc | Language::Dxil);
        let is_vulkan = self.api == Api::Vulkan;
        let (tool, name, flags) = match source {
            Source::Glsl(_) if self.language == Language::Spirv => (Tool::Glslang, "shader.glsl", self.glslang()?),
            // glslang reads HLSL too, and some programs' was compiled by it.
            Source::Hlsl(text) if is_vulkan && !tools.has(Tool::Dxc) && tools.has(Tool::Glslang) => {
                (Tool::Glslang, "shader.hlsl", format!("{} -D -e {}", self.glslang()?, self.entry_point(text)?))
            }
            Source::Hlsl(text) if is_vulkan || is_d3d => (Tool::Dxc, "shader.hlsl", self.dxc(text)?),
            Source::Slang(text) if is_vulkan || is_d3d => (Tool::Slangc, "shader.slang", self.slangc(text)?),
            _ => {
                let takes = match self.language {
                    Language::Glsl => "GLSL, as its program's other shaders are",
                    Language::Spirv if is_vulkan => "GLSL, HLSL, Slang or SPIR-V",
                    Language::Spirv => "GLSL or SPIR-V",
                    _ => "HLSL, Slang, DXBC or DXIL",
                };
                return Err(fault!(BadRequest, "it is in the wrong language: this shader must be {takes}").into());
            }
        };
        Ok(job(tool, &flags, name, confined(source)?.into()))
    }

    fn glslang(&self) -> Result<String> {
        let client = match (self.api, self.version >> 8 & 0xff) {
            (Api::Gl, _) => "-G".into(),
            (_, 4) => "--target-env vulkan1.1 --target-env spirv1.4".into(),
            _ => format!("--target-env {}", environment(self.version, "")),
        };
        Ok(format!("{client} --quiet -g -S {} -o {}", self.stage_names()?.glslang, Job::OUTPUT_NAME))
    }

    fn dxc(&self, text: &str) -> Result<String> {
        let output = match self.language {
            Language::Spirv => format!("-spirv -fspv-target-env={} -Zi", environment(self.version, "spirv1.4")),
            // What fxc took is not always HLSL 2021.
            Language::Dxbc => "-HV 2018 -Zi -Qembed_debug".into(),
            _ => "-Zi -Qembed_debug".into(),
        };
        let (stage, entry_point) = (self.stage_names()?.dxc, self.entry_point(text)?);
        Ok(format!("{output} -T {stage}_6_{} -E {entry_point} -Fo {}", self.minor_model(), Job::OUTPUT_NAME))
    }

    fn slangc(&self, text: &str) -> Result<String> {
        let output = match self.language {
            Language::Spirv => format!("spirv -profile spirv_1_{}", self.version >> 8 & 0xff),
            _ => format!("dxil -profile sm_6_{}", self.minor_model()),
        };
        let (stage, entry_point) = (self.stage_names()?.slang, self.entry_point(text)?);
        Ok(format!("-target {output} -entry {entry_point} -stage {stage} -o {}", Job::OUTPUT_NAME))
    }

    fn minor_model(&self) -> u8 {
        self.minor_model.max(if matches!(self.stage, Stage::Task | Stage::Mesh) { 5 } else { 0 })
    }

    /// The original's, if the source has such a name. An identifier cannot be taken for a flag.
    fn entry_point(&self, text: &str) -> Result<&str> {
        let mut names = text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_').filter(|it| is_name(it));
        if names.clone().any(|name| name == self.entry_point) {
            return Ok(&self.entry_point);
        }
        let wanted = &self.entry_point;
        require!(names.any(|name| name == "main"), Invalid, "it has no entry point: name one {wanted:?} or \"main\"");
        Ok("main")
    }

    fn stage_names(&self) -> Result<StageNames> {
        let [glslang, dxc, slang] = match self.stage {
            Stage::Vertex => ["vert", "vs", "vertex"],
            Stage::TessControl => ["tesc", "hs", "hull"],
            Stage::TessEvaluation => ["tese", "ds", "domain"],
            Stage::Geometry => ["geom", "gs", "geometry"],
            Stage::Task => ["task", "as", "amplification"],
            Stage::Mesh => ["mesh", "ms", "mesh"],
            Stage::Fragment => ["frag", "ps", "fragment"],
            Stage::Compute => ["comp", "cs", "compute"],
            _ => return Err(fault!(Unsupported, "shaders of this stage cannot be compiled")),
        };
        Ok(StageNames { glslang, dxc, slang })
    }

    pub fn assemble(&self, text: &str) -> Job {
        let flags = format!("--target-env spv1.{} -o {}", self.version >> 8 & 0xff, Job::OUTPUT_NAME);
        job(Tool::SpirvAs, &flags, "shader.spvasm", text.into())
    }

    pub fn disassemble(&self, code: &Code) -> Job {
        job(Tool::SpirvDis, &format!("--no-color -o {}", Job::OUTPUT_NAME), "shader.spv", code.bytes.clone())
    }

    pub fn decompile(&self, code: &Code) -> Result<Job> {
        let named = code.entry_point.as_deref().filter(|&name| is_name(name) && !name.contains(char::is_whitespace));
        let entry = named.map(|name| format!("--entry {name}")).unwrap_or_default();
        let dialect = if self.api == Api::Vulkan { "--vulkan-semantics" } else { "" };
        let stage = self.stage_names()?.glslang;
        let flags = format!("{dialect} --version 460 --no-es {entry} --stage {stage} --output {}", Job::OUTPUT_NAME);
        Ok(job(Tool::SpirvCross, &flags, "shader.spv", code.bytes.clone()))
    }

    /// Which layouts of blocks the device allows is not known here, so all are.
    pub fn validate(&self, code: &Code) -> Job {
        let environment = match self.api {
            Api::Vulkan => environment(spirv_version(&code.bytes).max(self.version), "spv1.4"),
            _ => "spv1.6".into(),
        };
        let flags = format!("--target-env {environment} --scalar-block-layout");
        job(Tool::SpirvVal, &flags, "shader.spv", code.bytes.clone())
    }
}

fn job(tool: Tool, flags: &str, input_name: &'static str, input: Vec<u8>) -> Job {
    let mut arguments: Vec<_> = flags.split_whitespace().map(String::from).collect();
    // slangc takes an entry point to be in the file before it.
    arguments.insert(if tool == Tool::Slangc { 0 } else { arguments.len() }, input_name.into());
    Job { tool, arguments, input_name, input }
}

fn spirv_version(code: &[u8]) -> u32 {
    code.as_chunks().0.get(1).copied().map_or(0, u32::from_le_bytes)
}

/// The least Vulkan that has a version of SPIR-V. Each tool has its own suffix for 1.4, which is an extension of 1.1.
fn environment(version: u32, suffix: &str) -> String {
    match version >> 8 & 0xff {
        0 => "vulkan1.0".into(),
        1..=3 => "vulkan1.1".into(),
        4 => format!("vulkan1.1{suffix}"),
        5 => "vulkan1.2".into(),
        _ => "vulkan1.3".into(),
    }
}
