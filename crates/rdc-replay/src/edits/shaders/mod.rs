//! From an edited shader's source to code that a device runs.
//!
//! ```text
//! starting, embedded -> Source -> rdc-compiler, or a tool -> fit -> Code -> links
//! ```
//!
//! `commands` has each tool's flags, `confinement` keeps a source from naming a file, and `messages` reads what tools say.

mod commands;
mod confinement;
mod embedded;
mod fit;
mod links;
mod messages;
mod starting;
mod tools;
mod trivial;

use std::rc::Rc;

use rdc_core::{
    Api, Capture,
    state::{self, State},
};
use rdc_protocol::edits::{Diagnostic, Source};
use rdc_shader::{Entry, Language, Reflection, ir};
use rdc_views::shader::Library;

use self::{commands::Target, tools::Toolbox};
pub use self::{
    embedded::embedded_source,
    links::check_links,
    messages::diagnostic,
    starting::source,
    tools::{Job, Outcome, Tool, Tools},
    trivial::trivial_fragment,
};
use super::{Code, Refusal};
use crate::{Result, fault};

/// The shader that an edit replaces.
pub struct Original<'a> {
    pub capture: &'a Capture,
    pub library: &'a Library,
    /// That of the first work that runs it.
    pub state: &'a State,
    pub shader: &'a state::Shader,
}

pub struct Compiled {
    pub code: Code,
    pub remarks: Vec<Diagnostic>,
    /// It suits only pipelines that set its specialisation constants as the original's first does.
    pub is_specialised: bool,
}

impl Original<'_> {
    fn code(&self) -> Result<Code> {
        let listed = self.library.code_of(self.shader);
        let listed = listed.ok_or_else(|| fault!(Absent, "the capture does not hold the shader's code"))?;
        let entry_point = self.shader.entry_point.clone();
        Ok(Code { language: listed.language, bytes: listed.code(self.capture)?, entry_point })
    }

    fn reflection(&self) -> Rc<Reflection> {
        self.library.reflection(self.capture, self.shader).unwrap_or_default()
    }

    /// How the pipeline would run code whose entry point has this name.
    fn entry(&self, name: Option<&str>) -> Entry {
        let specialisation = (*self.shader.specialisation).clone();
        Entry { stage: Some(self.shader.stage), name: name.map(String::from), specialisation }
    }
}

/// GL's GLSL is passed on as it is, for the device to compile.
pub fn compile(source: &Source, original: &Original, tools: Option<&dyn Tools>) -> Result<Compiled, Refusal> {
    let tools = Toolbox(tools);
    let captured = original.code()?;
    let target = Target::new(original, &captured);
    let mut is_specialised = false;
    let (bytes, mut remarks) = match (source, captured.language) {
        (Source::Glsl(text), Language::Glsl) => {
            let code = Code { bytes: text.clone().into(), ..captured };
            return Ok(Compiled { code, remarks: Vec::new(), is_specialised: false });
        }
        (Source::Binary(bytes), _) => (bytes.clone(), Vec::new()),
        (Source::Glsl(text), Language::Spirv) if target.api == Api::Vulkan && !tools.has(Tool::Glslang) => {
            let own = rdc_compiler::compile_glsl(text, &original.entry(None)).map_err(|error| own_refusal(&error))?;
            is_specialised = own.is_specialised;
            (own.spirv, vec![remark("Compiled by rdscope's own compiler. Where glslang is installed, that is used.")])
        }
        (Source::SpirvAssembly(text), Language::Spirv) => match rdc_compiler::assemble(text, target.version) {
            Ok(bytes) => (bytes, Vec::new()),
            Err(_) if tools.has(Tool::SpirvAs) => tools.make(&target.assemble(text))?,
            Err(error) => return Err(own_refusal(&error)),
        },
        _ => tools.make(&target.compile(source, tools)?)?,
    };
    let code = fit::identify(bytes, &captured, original)?;
    if code.language == Language::Spirv {
        remarks.extend(fit::validate(&code, &captured, &target, tools)?);
    }
    fit::check(&code, original)?;
    Ok(Compiled { code, remarks, is_specialised })
}

fn own_refusal(error: &rdc_compiler::Error) -> Refusal {
    let text = match &error.fault {
        ir::Error::Unsupported(feature) => {
            format!("rdscope's own compiler lacks {feature}. {}", Tool::Glslang.advice())
        }
        fault => fault.to_string(),
    };
    not_compiled(vec![Diagnostic { line: error.line, is_error: true, text }])
}

fn not_compiled(diagnostics: Vec<Diagnostic>) -> Refusal {
    Refusal { diagnostics, ..fault!(Invalid, "it does not compile").into() }
}

fn remark(text: impl Into<String>) -> Diagnostic {
    Diagnostic { line: None, is_error: false, text: text.into() }
}
