//! Bound resources and samplers, under the names that the shaders give them.

use std::rc::Rc;

use rdc_core::{
    Api, Capture,
    state::{self, Binding, Class, Sampler, Setting, Stage, State},
};

use super::{Row, Sources};
use crate::shader::{Library, Parameter, Reflection, Resource};

/// The reflection of a state's shaders. It is kept while they stay the same.
pub struct Readers<'a> {
    capture: &'a Capture,
    library: &'a Library,
    shaders: Vec<state::Shader>,
    /// `None` where the code does not say what it reads.
    reflections: Vec<(Stage, Option<Rc<Reflection>>)>,
}

impl<'a> Readers<'a> {
    pub fn new(capture: &'a Capture, library: &'a Library) -> Self {
        Self { capture, library, shaders: Vec::new(), reflections: Vec::new() }
    }

    fn follow(&mut self, state: &State) {
        if self.shaders != state.shaders {
            self.shaders.clone_from(&state.shaders);
            let reflect = |shader: &state::Shader| {
                let reflection = self.library.reflection(self.capture, shader);
                (shader.stage, reflection.filter(|it| it.notes.is_empty() || !it.resources.is_empty()))
            };
            self.reflections = state.shaders.iter().map(reflect).collect();
        }
    }

    /// Each declaration of `binding`, with the element of it that the binding is.
    fn declarations<'b>(&'b self, binding: &'b Binding) -> impl Iterator<Item = (&'b Resource, u32)> {
        let known = self.reflections.iter().filter_map(|(stage, reflection)| Some((*stage, reflection.as_ref()?)));
        let all = known.flat_map(|(stage, reflection)| reflection.resources.iter().map(move |it| (stage, it)));
        all.filter_map(|(stage, it)| Some((it, it.element(self.capture.api(), stage, binding)?)))
    }

    pub fn is_used(&mut self, state: &State, binding: &Binding) -> bool {
        // GL's driver has named what it reads, and ray tracing lists no shaders.
        if binding.name.is_some() || state.shaders.is_empty() && state.pipeline.is_some() {
            return true;
        }
        self.follow(state);
        self.reflections.iter().any(|(stage, reflection)| reflection.is_none() && binding.stages.contains(*stage))
            || self.declarations(binding).any(|(resource, _)| resource.is_used)
    }

    /// What the shaders call a binding.
    pub fn name(&mut self, state: &State, binding: &Binding) -> Option<String> {
        self.follow(state);
        let declared = || {
            let (resource, element) = self.declarations(binding).min_by_key(|(resource, _)| !resource.is_used)?;
            let name = if resource.name.is_empty() { &resource.type_name } else { &resource.name };
            Some(if resource.count == Some(1) { name.clone() } else { format!("{name}[{element}]") })
        };
        binding.name.as_deref().map(String::from).or_else(declared)
    }

    /// Whether an attribute with no name is one that the vertex shader lacks. A matrix names only its first location.
    pub(super) fn knows_inputs(&self) -> bool {
        let reflection = self.reflections.first().and_then(|(_, reflection)| reflection.as_ref());
        let is_wide = |input: &Parameter| ["mat", "[", "dvec"].iter().any(|part| input.type_name.contains(part));
        reflection.is_some_and(|it| !it.inputs.iter().any(is_wide))
    }

    /// What the first stage calls a vertex attribute.
    pub(super) fn input(&mut self, state: &State, location: u32) -> Option<String> {
        self.follow(state);
        let inputs = &self.reflections.first()?.1.as_ref()?.inputs;
        inputs.iter().find(|input| input.location == Some(location)).map(|input| input.name.clone())
    }
}

impl Sources<'_> {
    /// Resources, then samplers.
    pub(super) fn bindings(self, state: &State, readers: &mut Readers) -> [Vec<Row>; 2] {
        let [mut resources, mut samplers] = [Vec::new(), Vec::new()];
        for binding in &state.bindings {
            let row = Row::new(slot(self.capture.api(), state, binding), "", binding.origin);
            let row = row.with([
                ("space", binding.space.into()),
                ("slot", binding.slot.into()),
                ("element", binding.element.into()),
            ]);
            let row = Row {
                shader_name: readers.name(state, binding),
                class: Some(binding.class),
                unused: !readers.is_used(state, binding),
                ..row
            };
            if let Some(sampler) = &binding.sampler {
                samplers.push(Row { resource: self.named(sampler.id), value: sampling(sampler), ..row.clone() });
            }
            match &binding.bytes {
                Some(bytes) => resources.push(Row { value: words(bytes), ..row }),
                None if binding.view.resource.is_null() => {}
                None => resources.push(self.with_view(row, &binding.view)),
            }
        }
        [resources, samplers]
    }
}

/// Where a binding is, as its API's programmers say it.
fn slot(api: Api, state: &State, binding: &Binding) -> String {
    let Binding { class, space, slot, element, .. } = *binding;
    let (on_gl, register) = match class {
        Class::PushConstants => return "Push constants".into(),
        Class::Constants => ("Uniform buffer", 'b'),
        Class::Storage => ("Storage buffer", 'u'),
        Class::Image => ("Image unit", 'u'),
        Class::Counter => ("Counter buffer", 'u'),
        Class::Sampler => ("Texture unit", 's'),
        _ => ("Texture unit", 't'),
    };
    match api {
        Api::Gl => format!("{on_gl} {slot}"),
        Api::Vulkan if element == 0 => format!("Set {space}, binding {slot}"),
        Api::Vulkan => format!("Set {space}, binding {slot}[{element}]"),
        _ => {
            let only = state.shaders.iter().find(|shader| binding.stages == [shader.stage].into_iter().collect());
            let stage = only.map(|shader| format!("{} ", shader.stage.name_in(api))).unwrap_or_default();
            if space == 0 {
                format!("{stage}{register}{slot}")
            } else {
                format!("{stage}{register}{slot}, space {space}")
            }
        }
    }
}

/// Constants that are in no buffer, as words. The shader's view of them is with its constants.
fn words(bytes: &[u8]) -> String {
    const SHOWN: usize = 64;
    let words = bytes.as_chunks().0.iter().take(SHOWN).map(|word| format!(" {:08x}", u32::from_le_bytes(*word)));
    format!("{} bytes:{}{}", bytes.len(), words.collect::<String>(), if bytes.len() > 4 * SHOWN { " …" } else { "" })
}

/// Leaves out what has no effect.
fn sampling(sampler: &Sampler) -> String {
    let compares = sampler.settings.is_on(Setting::Compare, 0);
    let wraps = [Setting::WrapU, Setting::WrapV, Setting::WrapW].map(|axis| sampler.settings.get(axis, 0));
    let wraps_alike = wraps.iter().all(|wrap| *wrap == wraps[0]);
    let parts = sampler.settings.entries().iter().filter_map(|entry| {
        let number = if let state::Value::Numbers([number, ..], _) = entry.value { number } else { 0.0 };
        let is_shown = match entry.setting {
            Setting::Compare => false,
            Setting::WrapV | Setting::WrapW => !wraps_alike,
            Setting::CompareFunction => compares,
            Setting::Anisotropy => number > 1.0,
            Setting::MinLod => number > 0.0,
            Setting::MaxLod => number < 32.0,
            Setting::LodBias => number != 0.0,
            _ => true,
        };
        let name = if wraps_alike && entry.setting == Setting::WrapU { "UVW" } else { entry.setting.name() };
        is_shown.then(|| format!("{name} {}", short(&entry.value.to_string())))
    });
    parts.collect::<Vec<_>>().join(", ")
}

/// A sampler has many values, and its row says what they are.
fn short(symbol: &str) -> &str {
    let kinds =
        ["_ADDRESS_MODE_", "_ADDRESS_", "_MIPMAP_MODE_", "_FILTER_", "_COMPARE_OP_", "_FUNC_", "_COMPARISON_", "GL_"];
    kinds.into_iter().find_map(|kind| symbol.split_once(kind)).map_or(symbol, |(_, rest)| rest)
}
