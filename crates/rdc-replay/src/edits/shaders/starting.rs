//! The text from which an edit starts.

use rdc_protocol::edits::Source;
use rdc_shader::{Language, disassembly};

use super::{Original, Tools, commands::Target, compile, embedded_source, tools::Toolbox};
use crate::{Result, edits::Code, fault};

/// For SPIR-V, it is the most readable text that compiles back here.
pub fn source(original: &Original, tools: Option<&dyn Tools>) -> Result<Source> {
    let code = original.code()?;
    match code.language {
        Language::Glsl => Ok(Source::Glsl(String::from_utf8_lossy(&code.bytes).into_owned())),
        Language::Spirv => of_spirv(&code, original, Toolbox(tools)),
        _ => embedded_source(&code).ok_or_else(|| {
            let advice = "Give HLSL for `dxc` to compile, or a compiled shader, in its place";
            fault!(Unsupported, "it was compiled without `/Zi`, so it holds no source. {advice}")
        }),
    }
}

fn of_spirv(code: &Code, original: &Original, tools: Toolbox) -> Result<Source> {
    let target = Target::new(original, code);
    let text_of = |job| -> Result<String> {
        let outcome = tools.run(&job)?;
        let text = String::from_utf8(outcome.output).ok().filter(|_| outcome.is_success);
        text.ok_or_else(|| fault!(Invalid, "{} cannot read the shader: {}", job.tool.name(), outcome.messages.trim()))
    };
    let candidates: [&dyn Fn() -> Option<Source>; 3] =
        [&|| embedded_source(code), &|| target.decompile(code).and_then(text_of).ok().map(Source::Glsl), &|| {
            disassembly::disassemble(&code.bytes).ok().map(Source::SpirvAssembly)
        }];
    let mut offered = candidates.into_iter().filter_map(|candidate| candidate());
    match offered.find(|source| compile(source, original, tools.0).is_ok()) {
        Some(source) => Ok(source),
        None => text_of(target.disassemble(code)).map(Source::SpirvAssembly),
    }
}
