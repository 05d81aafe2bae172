//! Bound resources and samplers, under the names that the shaders give them.

use rdc_core::{
    Api,
    state::{self, Binding, Class, Sampler, Setting, State},
};

use super::{Readers, Row, Sources};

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
