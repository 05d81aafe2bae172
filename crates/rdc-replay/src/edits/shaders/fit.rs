//! Whether a binary can take the original's place. A driver does not check, and would crash.

use rdc_core::{
    Api,
    state::{Binding, Class},
};
use rdc_protocol::edits::Diagnostic;
use rdc_shader::{Kind, Language, Resource, ir, translate};

use super::{
    Original,
    commands::Target,
    messages, remark,
    tools::{Tool, Toolbox},
};
use crate::{
    Result,
    edits::{Code, Refusal},
    fault, require,
};

/// Finds a binary's language, and its entry point for the original's stage.
pub fn identify(bytes: Vec<u8>, captured: &Code, original: &Original) -> Result<Code> {
    let language = rdc_shader::language(&bytes);
    let is_d3d = |language| matches!(language, Language::Dxbc | Language::Dxil);
    let (given, wanted) = (language.name(), captured.language.name());
    require!(language != Language::Unknown, Invalid, "it is not SPIR-V, DXBC or DXIL");
    let is_suited = language == captured.language || (is_d3d(language) && is_d3d(captured.language));
    require!(is_suited, BadRequest, "it is {given}, and the shader that it replaces is {wanted}");

    let stage = original.shader.stage;
    let mut entry_point = None;
    let is_for_stage = if language == Language::Spirv {
        rdc_compiler::check(&bytes).map_err(|error| fault!(Invalid, "its SPIR-V is malformed: {error}"))?;
        let entries = rdc_shader::entry_points(language, &bytes, &[], &[]).into_iter();
        let is_renamed = |name: &str| captured.entry_point.as_deref() != Some(name);
        let entry = entries.filter(|entry| entry.stage == Some(stage)).min_by_key(|entry| is_renamed(&entry.name));
        entry_point = entry.map(|entry| entry.name.into());
        entry_point.is_some()
    } else {
        rdc_shader::stage(language, &bytes) == Some(stage)
    };
    let name = stage.name_in(original.capture.api()).to_lowercase();
    require!(is_for_stage, BadRequest, "it is for another stage, and must be a {name} shader");
    Ok(Code { language, bytes, entry_point })
}

/// Asks `spirv-val`, if the user has it. Its verdict counts only if it accepts the original, as it may be older.
pub fn validate(code: &Code, captured: &Code, target: &Target, tools: Toolbox) -> Result<Option<Diagnostic>, Refusal> {
    if !tools.has(Tool::SpirvVal) {
        return Ok(None);
    }
    let job = target.validate(code);
    let outcome = tools.run(&job)?;
    let diagnostics = messages::parse(&job, &outcome.messages, outcome.is_success);
    let Some(Diagnostic { text, .. }) = diagnostics.iter().find(|it| it.is_error) else { return Ok(None) };
    if !tools.run(&target.validate(captured))?.is_success {
        return Ok(Some(remark(format!("spirv-val refuses this, as it does the original: {text}"))));
    }
    Err(Refusal { diagnostics, ..fault!(Invalid, "its SPIR-V is malformed, says spirv-val").into() })
}

pub fn check(code: &Code, original: &Original) -> Result<()> {
    let api = original.capture.api();
    let entry = original.entry(code.entry_point.as_deref());
    let binaries = [code.bytes.clone()];
    let source =
        translate::Source { is_for_gl: api == Api::Gl, ..translate::Source::new(code.language, &binaries, &entry) };
    // The front end follows every type in the code that can run.
    if let Err(ir::Error::Invalid(fault)) = translate::translate(source) {
        return Err(fault!(Invalid, "its {} is malformed: {fault}", code.language.name()));
    }
    // GL has no layouts, and its unbound slots are harmless.
    if api == Api::Gl {
        return Ok(());
    }
    let captured = original.reflection();
    let resources = rdc_shader::reflect(code.language, &code.bytes, &entry).resources;
    let mut used = resources.iter().filter(|resource| resource.is_used);
    used.try_for_each(|resource| check_resource(resource, &captured.resources, original))
}

fn check_resource(resource: &Resource, captured: &[Resource], original: &Original) -> Result<()> {
    let (api, stage) = (original.capture.api(), original.shader.stage);
    let is_in_place = |other: &&Resource| other.is_used && other.slot(api) == resource.slot(api);
    let mut captured = captured.iter().filter(is_in_place);
    let bound: Vec<_> =
        original.state.bindings.iter().filter(|it| resource.element(api, stage, it).is_some()).collect();
    let (name, slot) = (resource.label(), resource.slot(api));

    if resource.kind == Kind::PushConstants {
        let size_of = |resource: &Resource| resource.contents.as_ref().map_or(0, |contents| contents.size);
        let pushed = bound.iter().filter_map(|binding| Some(binding.bytes.as_ref()?.len() as u64));
        let (size, room) = (size_of(resource), captured.map(size_of).chain(pushed).max().unwrap_or(0));
        require!(size <= room, BadRequest, "`{name}` has {size} bytes of push constants, and this stage has {room}");
        return Ok(());
    }
    let is_unlisted = || {
        let mut arrays = original.state.arrays.iter().filter(|it| it.stages.contains(stage));
        arrays
            .any(|it| it.space == resource.set && Some(it.slot) == resource.binding && it.class == resource.class(api))
    };
    let is_same = |other: &Resource| Needs::of(other, api) == Needs::of(resource, api);
    let is_texel_buffer = |other: &Resource| other.texture.map(|texture| texture.dimension.is_none());
    let changes_shape =
        captured.clone().any(|it| is_texel_buffer(it).zip(is_texel_buffer(resource)).is_some_and(|(a, b)| a != b));
    let is_supplied = bound.iter().any(|binding| Needs::of(resource, api).are_met_by(binding)) && !changes_shape;
    if captured.any(is_same) || is_supplied || is_unlisted() {
        return Ok(());
    }
    require!(!bound.is_empty(), BadRequest, "it uses `{name}` at {slot}, where this stage is given nothing");
    Err(fault!(BadRequest, "it uses `{name}` at {slot} as a {}, and that holds another kind", resource.description()))
}

/// What a resource asks of its descriptor.
#[derive(PartialEq)]
struct Needs {
    class: Option<Class>,
    sampler: bool,
    is_texel_buffer: bool,
}

impl Needs {
    fn of(resource: &Resource, api: Api) -> Self {
        let is_combined =
            api == Api::Vulkan && resource.kind == Kind::Texture && resource.type_name.contains("sampler");
        let is_texel_buffer = resource.texture.is_some_and(|texture| texture.dimension.is_none());
        let sampler = api == Api::Vulkan && resource.kind == Kind::Sampler || is_combined && !is_texel_buffer;
        Self { class: resource.class(api), sampler, is_texel_buffer }
    }

    /// Vulkan's combined descriptor can serve as a sampler alone.
    fn are_met_by(&self, binding: &Binding) -> bool {
        let is_sampler_alone = self.sampler && self.class == Some(Class::Sampler);
        (is_sampler_alone || self.class == Some(binding.class)) && (!self.sampler || binding.sampler.is_some())
    }
}
