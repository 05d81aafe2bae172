//! An action's shaders, and the constants and resources that they read, as facts.

use std::{
    collections::{HashMap, HashSet},
    rc::Rc,
};

use rdc_core::{
    Api, ResourceId,
    frame::Eid,
    state::{self, Binding, Class, DescriptorArray, Program, Stage, State},
};
use serde::Serialize;

use super::{
    ChangeKind, Side,
    bindings::{self, Arrays, BoundSampler, name},
    data::{Data, Range},
    digest::{digest, digest_of_bytes, hash_text},
    facts::{Behind, Fact, Section, Sections},
};
use crate::{
    mesh::Buffers,
    shader::{Constant, Content, Language, Reflection, Resource, Shape},
    text,
};

/// What a block that ends in an array of no length is taken to be.
const LONGEST_BLOCK: u64 = 64 << 10;

pub struct Programs<'a> {
    side: Side<'a>,
    code: HashMap<(ResourceId, u8, Option<u32>), Fact>,
}

/// A shader's declaration of a binding.
pub struct Reader<'a> {
    pub shader: &'a state::Shader,
    /// The digest of its code.
    code: u64,
    pub declared: &'a Resource,
    pub element: u32,
}

/// An action's shaders, each with its code and its reflection.
pub struct Readers<'a> {
    api: Api,
    shaders: &'a [state::Shader],
    code: &'a [Fact],
    reflections: &'a [Option<Rc<Reflection>>],
}

impl<'a> Readers<'a> {
    /// Whether some shader's code does not say what it reads.
    pub fn can_read_anything(&self) -> bool {
        self.reflections.iter().any(|it| it.as_ref().is_none_or(|it| it.resources.is_empty() && !it.notes.is_empty()))
    }

    /// A declaration that reaches into an array.
    pub fn of_array(&self, array: &DescriptorArray) -> Option<&'a Resource> {
        let reaches = |declared: &&Resource| {
            let first = declared.binding.unwrap_or(0);
            let end = |before: u32| declared.count.map_or(u32::MAX, |count| before.saturating_add(count));
            let is_within = match self.api {
                Api::Vulkan => first == array.slot && end(0) > array.elements.start,
                _ => {
                    first < array.slot.saturating_add(array.elements.end)
                        && end(first) > array.slot.saturating_add(array.elements.start)
                        && array.class.is_none_or(|class| declared.class(self.api) == Some(class))
                }
            };
            declared.is_used && declared.set == array.space && is_within
        };
        let visible = self.shaders.iter().zip(self.reflections).filter(|(it, _)| array.stages.contains(it.stage));
        visible.filter_map(|(_, it)| it.as_ref()).flat_map(|it| &it.resources).find(reaches)
    }

    fn of(&self, binding: &Binding) -> Vec<Reader<'a>> {
        let shaders = self.shaders.iter().zip(self.code).zip(self.reflections);
        let readers = shaders.filter_map(|((shader, code), reflection)| {
            let mut used = reflection.as_ref()?.resources.iter().filter(|declared| declared.is_used);
            used.find_map(|declared| {
                let element = declared.element(self.api, shader.stage, binding)?;
                Some(Reader { shader, code: code.digest, declared, element })
            })
        });
        readers.collect()
    }
}

impl<'a> Programs<'a> {
    pub fn new(side: Side<'a>) -> Self {
        Self { side, code: HashMap::new() }
    }

    pub fn sections(
        &mut self,
        state: &State,
        data: &mut Data,
        arrays: &mut Arrays,
        shared: &mut Sections,
        eid: Eid,
    ) -> Vec<Rc<Section>> {
        let Side { capture, library, .. } = self.side;
        let code: Vec<_> = state.shaders.iter().map(|shader| self.code(shader)).collect();
        let reflections: Vec<_> = state.shaders.iter().map(|shader| library.reflection(capture, shader)).collect();
        let readers = Readers { api: capture.api(), shaders: &state.shaders, code: &code, reflections: &reflections };

        let mut sections = self.bindings(state, &readers, data, shared, eid);
        sections.extend(state.arrays.iter().filter_map(|array| arrays.section(array, &readers, data, shared, eid)));
        for (at, program) in state.programs.iter().enumerate() {
            let values: Vec<_> = program.uniforms.values().map(|uniform| &uniform.values).collect();
            sections.push(shared.cached(digest((at, program.id, values)), || {
                Section::new(ChangeKind::Constants, format!("uniforms {at}"), uniforms(program, state))
            }));
        }
        let specialisation = specialisation(state, &reflections);
        sections.push(shared.share(Section::new(ChangeKind::Constants, "specialisation", specialisation)));
        sections.push(shared.share(Section::new(ChangeKind::Shader, "", code)));
        sections
    }

    /// The blocks of constants, the samplers and the other inputs.
    fn bindings(
        &self,
        state: &State,
        all_readers: &Readers,
        data: &mut Data,
        shared: &mut Sections,
        eid: Eid,
    ) -> Vec<Rc<Section>> {
        let mut sections = Vec::new();
        let mut inputs = Vec::new();
        let mut samplers = Vec::new();
        for binding in &state.bindings {
            let readers = all_readers.of(binding);
            if readers.is_empty() && binding.name.is_none() && !all_readers.can_read_anything() {
                continue;
            }
            let name = name(all_readers.api, binding, readers.first());
            let has_members = |reader: &Reader| reader.declared.contents.is_some();
            if binding.class <= Class::Constants && !readers.is_empty() && readers.iter().all(has_members) {
                sections.extend(readers.iter().filter_map(|reader| self.block(reader, binding, data, shared, eid)));
            } else {
                inputs.extend(bindings::resource(&name, binding, data, eid));
            }
            let is_combined = binding.class != Class::Sampler;
            samplers.extend(binding.sampler.as_ref().map(|sampler| BoundSampler { name, is_combined, sampler }));
        }
        bindings::add_unsupplied(&mut inputs, state);

        sections.push(shared.cached(digest(samplers.iter().map(BoundSampler::key).collect::<Vec<_>>()), || {
            Section::new(ChangeKind::State, "samplers", samplers.iter().flat_map(BoundSampler::facts).collect())
        }));
        sections.push(shared.share(Section::new(ChangeKind::Resources, "inputs", inputs)));
        sections
    }

    fn code(&mut self, bound: &state::Shader) -> Fact {
        let Side { capture, library, resources, .. } = self.side;
        let fact = self.code.entry((bound.resource, bound.stage as u8, bound.code_chunk)).or_insert_with(|| {
            let shader = library.code_of(bound);
            let code = shader.and_then(|shader| shader.code(capture).ok()).unwrap_or_default();
            let (language, hash) = (shader.map_or(Language::Unknown, |shader| shader.language), digest_of_bytes(&code));
            let label = resources.name(bound.program.non_null().unwrap_or(bound.resource));
            let size = text::bytes(code.len() as u64);
            let shown = format!("{label} ({size} of {}, {})", language.name(), hash_text(hash));
            Fact::digested(format!("{} shader", bound.stage.name()), hash, shown)
                .with(Behind::Code(Rc::new(Code { language, code, hash })))
                .naming(bound.resource)
        });
        match bound.entry_point.as_deref().filter(|&entry| entry != "main") {
            Some(entry) => Fact {
                digest: digest((fact.digest, entry)),
                shown: format!("{entry} of {}", fact.shown),
                ..fact.clone()
            },
            None => fact.clone(),
        }
    }

    /// Decodes it only if these bytes have not been decoded for this shader before.
    fn block(
        &self,
        reader: &Reader,
        binding: &Binding,
        data: &mut Data,
        shared: &mut Sections,
        eid: Eid,
    ) -> Option<Rc<Section>> {
        let (Side { capture, frame, contents, library, .. }, layout) = (self.side, reader.declared.contents.as_ref()?);
        let is_open =
            layout.members().last().is_some_and(|last| matches!(last.of.shape, Shape::Array { length: None, .. }));
        let mut range = Range::of(&binding.view);
        range.size = range.size.min(if is_open { LONGEST_BLOCK } else { layout.size });
        let name = name(capture.api(), binding, Some(reader));
        let title = format!("{} {name}", reader.shader.stage.name());
        let inline = binding.bytes.as_deref().map(digest_of_bytes);
        let Some(bytes) = inline.or_else(|| Some(data.read(range, eid)?.digest)) else {
            return Some(shared.share(Section::unread(ChangeKind::Constants, title)));
        };
        Some(shared.cached(digest((&title, reader.code, &reader.shader.specialisation, bytes)), || {
            let mut alone = State::default();
            alone.bindings.push(binding.clone());
            let blocks = library.constants(Buffers::for_event(capture, frame, contents, eid), &alone, reader.shader);
            let block = blocks.iter().find(|block| !block.slot.is_empty() && !block.constants.is_empty());
            let leaves = Constant::leaves(block.map_or(&[], |block| &block.constants));
            let fact = |(path, constant): (String, &Constant)| match constant.content {
                Content::Address => Fact::new(format!("{name}.{path}"), "an address"),
                Content::Unlisted | Content::Unsettled => {
                    Fact::new(format!("{name}, with its unlisted members"), hash_text(bytes))
                }
                _ => Fact::new(format!("{name}.{path}"), &constant.text),
            };
            Section::new(ChangeKind::Constants, title, leaves.into_iter().map(fact).collect())
        }))
    }
}

/// It is serialised, for a digest, as its hash.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Code {
    #[serde(skip)]
    pub language: Language,
    #[serde(skip)]
    pub code: Vec<u8>,
    hash: u64,
}

/// But for those that only name a texture's unit.
fn uniforms(program: &Program, state: &State) -> Vec<Fact> {
    let bound = state.bindings.iter().filter_map(|it| it.name.as_ref());
    let units: HashSet<_> = bound.chain(state.unsupplied.iter().map(|it| &it.name)).collect();
    let is_value = |(_, uniform): &(&i32, &state::Uniform)| !units.contains(&uniform.name);
    let number =
        |&value: &f64| if f64::from(value as f32) == value { (value as f32).to_string() } else { value.to_string() };
    let fact = |(location, uniform): (&i32, &state::Uniform)| {
        let name = if uniform.name.is_empty() { format!("location {location}") } else { uniform.name.to_string() };
        Fact::new(name, uniform.values.iter().map(number).collect::<Vec<_>>().join(", "))
    };
    program.uniforms.iter().filter(is_value).map(fact).collect()
}

fn specialisation(state: &State, reflections: &[Option<Rc<Reflection>>]) -> Vec<Fact> {
    let shaders = state.shaders.iter().zip(reflections).filter_map(|(shader, it)| Some((shader.stage, it.as_ref()?)));
    let constants = shaders.flat_map(|(stage, reflection)| reflection.specialisation.iter().map(move |it| (stage, it)));
    let fact = |(stage, it): (Stage, &crate::shader::Specialisation)| {
        let name = format!("{}: specialisation {} {}", stage.name(), it.id, it.name);
        Fact::new(name.trim_end(), crate::shader::Number::from_bits(it.scalar, it.bits).text)
    };
    constants.map(fact).collect()
}
