//! An action's shaders, and the constants and resources that they read, as facts.

use std::{collections::HashMap, rc::Rc};

use rdc_core::{
    Api, ResourceId,
    frame::Eid,
    state::{self, Binding, Class, Program, Role, Stage, State},
};

use super::{
    ChangeKind, Side,
    data::{Data, Range},
    facts::{Behind, Fact, Section, Sections, digest},
    fixed,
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
struct Reader<'a> {
    shader: &'a state::Shader,
    /// The digest of its code.
    code: u64,
    declared: &'a Resource,
    element: u32,
}

impl<'a> Programs<'a> {
    pub fn new(side: Side<'a>) -> Self {
        Self { side, code: HashMap::new() }
    }

    pub fn sections(&mut self, state: &State, data: &mut Data, shared: &mut Sections, eid: Eid) -> Vec<Rc<Section>> {
        let Side { capture, library, .. } = self.side;
        let code: Vec<_> = state.shaders.iter().map(|shader| self.code(shader)).collect();
        let reflections: Vec<_> = state.shaders.iter().map(|shader| library.reflection(capture, shader)).collect();
        let is_opaque =
            |it: &Option<Rc<Reflection>>| it.as_ref().is_none_or(|it| it.resources.is_empty() && !it.notes.is_empty());
        let can_read_anything = reflections.iter().any(is_opaque);

        let (mut sections, mut inputs, mut samplers) = (Vec::new(), Vec::new(), Vec::new());
        for binding in &state.bindings {
            let shaders = state.shaders.iter().zip(&code).zip(&reflections);
            let readers = shaders.filter_map(|((shader, code), reflection)| {
                let mut used = reflection.as_ref()?.resources.iter().filter(|declared| declared.is_used);
                used.find_map(|declared| {
                    Some(Reader {
                        shader,
                        code: code.digest,
                        declared,
                        element: declared.element(capture.api(), shader.stage, binding)?,
                    })
                })
            });
            let readers: Vec<_> = readers.collect();
            if readers.is_empty() && binding.name.is_none() && !can_read_anything {
                continue;
            }
            let name = name(capture.api(), binding, readers.first());
            let has_members = |reader: &Reader| reader.declared.contents.is_some();
            if binding.class <= Class::Constants && !readers.is_empty() && readers.iter().all(has_members) {
                sections.extend(readers.iter().filter_map(|reader| self.block(reader, binding, data, shared, eid)));
            } else if let Some(bytes) = &binding.bytes {
                inputs.push(Fact::digested(name.clone(), digest(bytes), format!("hash {:08x}", digest(bytes) as u32)));
            } else if !binding.view.resource.is_null() {
                inputs.push(data.input(name.clone(), &binding.view, eid));
            }
            samplers.extend(binding.sampler.as_ref().map(|sampler| (name, &sampler.settings)));
            if matches!(binding.class, Class::Storage | Class::Image) {
                data.write(binding.view.resource, Role::ShaderWrite, eid);
            }
        }

        let key = digest(samplers.iter().map(|(name, settings)| (name, fixed::key(settings))).collect::<Vec<_>>());
        sections.push(shared.cached(key, || {
            let facts =
                samplers.iter().flat_map(|(name, settings)| fixed::settings(settings, &format!("{name}: "), |_| true));
            Section::new(ChangeKind::State, "samplers", facts.collect())
        }));
        for (at, program) in state.programs.iter().enumerate() {
            let values =
                program.uniforms.values().flat_map(|uniform| uniform.values.iter().map(|value| value.to_bits()));
            let key = digest((at, program.id, values.collect::<Vec<_>>()));
            sections.push(shared.cached(key, || {
                Section::new(ChangeKind::Constants, format!("uniforms {at}"), uniforms(program, state))
            }));
        }
        let others = [
            Section::new(ChangeKind::Constants, "specialisation", specialisation(state, &reflections)),
            Section::new(ChangeKind::Resources, "inputs", inputs),
            Section::new(ChangeKind::Shader, "", code),
        ];
        sections.extend(others.map(|section| shared.share(section)));
        sections
    }

    fn code(&mut self, bound: &state::Shader) -> Fact {
        let Side { capture, library, resources, .. } = self.side;
        let fact =
            self.code.entry((bound.resource, bound.stage as u8, bound.code_chunk)).or_insert_with(|| {
                let shader = library.code_of(bound);
                let code = shader.and_then(|shader| shader.code(capture).ok()).unwrap_or_default();
                let (language, hash) = (shader.map_or(Language::Unknown, |shader| shader.language), digest(&code));
                let label = resources.name(bound.program.non_null().unwrap_or(bound.resource));
                let shown = format!(
                    "{label} ({} of {}, hash {:08x})",
                    text::bytes(code.len() as u64),
                    language.name(),
                    hash as u32
                );
                Fact::digested(format!("{} shader", bound.stage.name()), hash, shown)
                    .with(Behind::Code(Rc::new(Code { language, code, hash })))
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
        let bytes = match &binding.bytes {
            Some(bytes) => digest(bytes),
            None => data.read(range, eid)?.digest,
        };
        let name = name(capture.api(), binding, Some(reader));
        let title = format!("{} {name}", reader.shader.stage.name());
        Some(shared.cached(digest((&title, reader.code, &reader.shader.specialisation, bytes)), || {
            let mut alone = State::default();
            alone.bindings.push(binding.clone());
            let blocks = library.constants(Buffers::for_event(capture, frame, contents, eid), &alone, reader.shader);
            let block = blocks.iter().find(|block| !block.slot.is_empty() && !block.constants.is_empty());
            let leaves = Constant::leaves(block.map_or(&[], |block| &block.constants));
            let fact = |(path, constant): (String, &Constant)| match constant.content {
                Content::Address => Fact::new(format!("{name}.{path}"), "an address"),
                Content::Unlisted | Content::Unsettled => {
                    Fact::new(format!("{name}, with its unlisted members"), format!("hash {:08x}", bytes as u32))
                }
                _ => Fact::new(format!("{name}.{path}"), &constant.text),
            };
            Section::new(ChangeKind::Constants, title, leaves.into_iter().map(fact).collect())
        }))
    }
}

#[derive(Debug)]
pub struct Code {
    pub language: Language,
    pub code: Vec<u8>,
    hash: u64,
}

impl std::hash::Hash for Code {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.hash.hash(hasher);
    }
}

/// On D3D each stage has slots, and so names, of its own.
fn name(api: Api, binding: &Binding, reader: Option<&Reader>) -> String {
    let Binding { class, space, slot, element, .. } = binding;
    let name = match (&binding.name, reader.filter(|reader| !reader.declared.name.is_empty())) {
        (Some(name), _) => name.to_string(),
        (_, Some(Reader { declared, .. })) if declared.count == Some(1) => declared.name.clone(),
        (_, Some(Reader { declared, element, .. })) => format!("{}[{element}]", declared.name),
        _ => format!("{class:?} {space}.{slot}[{element}]"),
    };
    let stages = [Stage::Vertex, Stage::TessControl, Stage::TessEvaluation, Stage::Geometry, Stage::Fragment];
    let stage = reader.map(|it| it.shader.stage).or(stages.into_iter().find(|&stage| binding.stages.contains(stage)));
    match stage.filter(|_| matches!(api, Api::D3d11 | Api::D3d12)) {
        Some(stage) => format!("{}: {name}", stage.name()),
        None => name,
    }
}

/// But for those that only name a texture's unit.
fn uniforms(program: &Program, state: &State) -> Vec<Fact> {
    let is_value = |(_, uniform): &(&i32, &state::Uniform)| {
        state.bindings.iter().all(|it| it.name.as_ref() != Some(&uniform.name))
    };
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
