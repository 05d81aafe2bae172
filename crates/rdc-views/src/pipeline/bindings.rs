//! Bound resources and samplers, under the names that the shaders give them.

use rdc_core::{
    Api, Finding,
    contents::TextureKind,
    state::{Binding, Class, DescriptorArray, ImageAccess, LISTED_DESCRIPTORS, Origin, Stages, State},
};

use super::{Elements, Readers, Row, Sources, Unlisted, samplers};

const DISTURBED: &str = "Its set is bound or disturbed by an incompatible pipeline layout, so it is undefined.";

/// Where a shader finds a resource.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub class: Class,
    pub stages: Stages,
    pub space: u32,
    pub slot: u32,
    pub element: u32,
}

impl Sources<'_> {
    /// Up to 256 elements of `state.arrays[array]` that hold something, from index `first`.
    pub fn elements(self, state: &State, array: usize, first: u32) -> Result<Elements, Finding> {
        let Some(array) = state.arrays.get(array) else { return Ok(Elements::default()) };
        let held = array.read(self.capture, first..u32::MAX).take(LISTED_DESCRIPTORS + 1);
        let mut held = held.collect::<Result<Vec<_>, _>>()?;
        let next = held.split_off(held.len().min(LISTED_DESCRIPTORS)).pop().map(|binding| array.index_of(&binding));
        let mut readers = Readers::new(self.capture, self.library);
        Ok(Elements { next, ..self.bindings(state, &held, &mut readers) })
    }

    pub(super) fn unlisted(self, state: &State) -> Vec<Unlisted> {
        let name = |array: &DescriptorArray| {
            if array.space == DescriptorArray::HEAP {
                return self.resources.name(array.version.owner).into_owned();
            }
            let DescriptorArray { stages, space, slot, .. } = *array;
            Slot { class: array.class.unwrap_or(Class::Resource), stages, space, slot, element: 0 }
                .name(self.capture.api(), state)
        };
        state.arrays.iter().map(|array| Unlisted { name: name(array), elements: array.elements.clone() }).collect()
    }

    pub(super) fn bindings(self, state: &State, bindings: &[Binding], readers: &mut Readers) -> Elements {
        let mut rows = Elements::default();
        for binding in bindings {
            let Binding { class, stages, space, slot, element, .. } = *binding;
            let mut names = readers.names(state, binding).into_iter();
            let is_used = readers.is_used(state, binding);
            let row = Row {
                shader_name: names.next(),
                aliases: names.collect(),
                unused: !is_used,
                problem: (is_used && binding.is_disturbed).then(|| DISTURBED.into()),
                ..Slot { class, stages, space, slot, element }.row(self.capture.api(), state, binding.origin)
            };
            if let Some(sampler) = &binding.sampler {
                let mut value = samplers::describe(sampler);
                let texture = self.contents.texture(binding.view.resource);
                if !sampler.sampling.is_seamless && texture.is_some_and(|it| it.kind == TextureKind::Cube) {
                    value += ", not seamless";
                }
                rows.samplers.push(Row { resource: self.named(sampler.id), value, ..row.clone() });
            }
            match &binding.bytes {
                Some(bytes) => rows.resources.push(Row { value: words(bytes), ..row }),
                None if binding.view.resource.is_null() => {}
                None => rows.resources.push(self.resource(row, binding, readers)),
            }
        }
        rows
    }

    fn resource(self, row: Row, binding: &Binding, readers: &Readers) -> Row {
        let mut row = self.with_view(row, &binding.view);
        row.value += match binding.access {
            Some(ImageAccess::ReadOnly) => ", read-only",
            Some(ImageAccess::WriteOnly) => ", write-only",
            Some(ImageAccess::ReadWrite) | None => "",
        };
        Row { problem: self.mismatch(binding, readers).or(row.problem), ..row }
    }
}

impl Slot {
    pub fn row(self, api: Api, state: &State, origin: Origin) -> Row {
        let numbers = [("space", self.space.into()), ("slot", self.slot.into()), ("element", self.element.into())];
        Row { class: Some(self.class), ..Row::new(self.name(api, state), "", origin).with(numbers) }
    }

    /// As its API's programmers say it.
    fn name(self, api: Api, state: &State) -> String {
        let Self { class, stages, space, slot, element } = self;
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
            _ if space == DescriptorArray::HEAP && class == Class::Sampler => format!("SamplerDescriptorHeap[{slot}]"),
            _ if space == DescriptorArray::HEAP => format!("ResourceDescriptorHeap[{slot}]"),
            _ => {
                let only = state.shaders.iter().find(|shader| stages == [shader.stage].into_iter().collect());
                let stage = only.map(|shader| format!("{} ", shader.stage.name_in(api))).unwrap_or_default();
                let space = if space == 0 { String::new() } else { format!(", space {space}") };
                format!("{stage}{register}{slot}{space}")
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
