//! The user's compilers, as a closed list.

use rdc_protocol::edits::Diagnostic;

use super::{messages, not_compiled, remark};
use crate::{Result, edits::Refusal, fault};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tool {
    Dxc,
    Glslang,
    Slangc,
    SpirvAs,
    SpirvCross,
    SpirvDis,
    SpirvVal,
}

impl Tool {
    /// The names that its program can have, the usual one first.
    pub fn programs(self) -> &'static [&'static str] {
        match self {
            Self::Dxc => &["dxc"],
            Self::Glslang => &["glslang", "glslangValidator"],
            Self::Slangc => &["slangc"],
            Self::SpirvAs => &["spirv-as"],
            Self::SpirvCross => &["spirv-cross"],
            Self::SpirvDis => &["spirv-dis"],
            Self::SpirvVal => &["spirv-val"],
        }
    }

    pub fn name(self) -> &'static str {
        self.programs()[0]
    }

    /// A sentence on how to get it.
    pub(crate) fn advice(self) -> String {
        let project = match self {
            Self::Dxc => "microsoft/DirectXShaderCompiler",
            Self::Glslang => "KhronosGroup/glslang",
            Self::Slangc => "shader-slang/slang",
            Self::SpirvCross => "KhronosGroup/SPIRV-Cross",
            Self::SpirvAs | Self::SpirvDis | Self::SpirvVal => "KhronosGroup/SPIRV-Tools",
        };
        format!("Put `{}` on the sidecar's PATH: it is in the Vulkan SDK, and at github.com/{project}", self.name())
    }
}

/// One run of a tool, in a folder that holds only its input.
#[non_exhaustive]
pub struct Job {
    pub tool: Tool,
    /// They are rdscope's own, but for an entry point's name, which is an identifier.
    pub arguments: Vec<String>,
    /// A bare name.
    pub input_name: &'static str,
    pub input: Vec<u8>,
}

impl Job {
    /// The file that the arguments tell the tool to write.
    pub const OUTPUT_NAME: &str = "output";
}

pub struct Outcome {
    pub is_success: bool,
    /// All that it printed.
    pub messages: String,
    /// Empty if it wrote no file.
    pub output: Vec<u8>,
}

/// Runs programs. A tab cannot, and has none.
pub trait Tools {
    fn has(&self, tool: Tool) -> bool;

    /// It fails only if the tool cannot be run to its end.
    fn run(&self, job: &Job) -> Result<Outcome>;
}

#[derive(Clone, Copy)]
pub struct Toolbox<'a>(pub Option<&'a dyn Tools>);

impl Toolbox<'_> {
    pub fn has(self, tool: Tool) -> bool {
        self.0.is_some_and(|tools| tools.has(tool))
    }

    pub fn run(self, job: &Job) -> Result<Outcome> {
        let (name, advice) = (job.tool.name(), job.tool.advice());
        match self.0 {
            Some(tools) if tools.has(job.tool) => tools.run(job),
            Some(_) => Err(fault!(Unsupported, "it takes `{name}`, which was not found. {advice}")),
            None => Err(fault!(Unsupported, "it takes `{name}`, which only the sidecar can run. Start `rdscope`")),
        }
    }

    /// What a compiler makes, with its warnings.
    pub fn make(self, job: &Job) -> Result<(Vec<u8>, Vec<Diagnostic>), Refusal> {
        let outcome = self.run(job)?;
        let is_made = outcome.is_success && !outcome.output.is_empty();
        let mut diagnostics = messages::parse(job, &outcome.messages, is_made);
        if !is_made {
            return Err(not_compiled(diagnostics));
        }
        diagnostics.insert(0, remark(format!("Compiled by {}.", job.tool.name())));
        Ok((outcome.output, diagnostics))
    }
}
