//! The resources and samplers that an action's shaders can reach, as facts.

use std::{collections::BTreeMap, rc::Rc};

use rdc_core::{
    Api, Finding,
    frame::Eid,
    state::{Binding, Class, DescriptorArray, ImageAccess, Lack, Role, Sampler, Stage, State, Unsupplied},
};

use super::{
    ChangeKind, Side,
    data::Data,
    digest::{digest, digest_of_bytes, hash_text},
    facts::{Behind, Fact, Section, Sections},
    fixed,
    programs::{Reader, Readers},
};

/// So many of an array's elements are facts of their own. The others are one fact for each block of indices.
const NAMED_ELEMENTS: usize = 1024;
const BLOCK: u32 = 256;
/// No further array is begun once so many descriptors have been read, and one more for each of the capture's chunks.
const FREE_DESCRIPTORS: u64 = 1 << 20;
/// Passing over so many empty slots costs as much as reading one descriptor.
const SLOTS_PER_DESCRIPTOR: usize = 16;

/// The arrays that a state does not list. Each version is read once, with its resources as they are at its first use.
pub struct Arrays<'a> {
    side: Side<'a>,
    budget: u64,
    /// The first event at which an array was not read.
    pub unread_from: Option<Eid>,
    /// The first descriptor that could not be read.
    pub fault: Option<Finding>,
}

impl<'a> Arrays<'a> {
    pub fn new(side: Side<'a>) -> Self {
        let budget = FREE_DESCRIPTORS + u64::from(side.capture.chunk_count());
        Self { side, budget, unread_from: None, fault: None }
    }

    /// `None` if no shader reads the array.
    pub fn section(
        &mut self,
        array: &DescriptorArray,
        readers: &Readers,
        data: &mut Data,
        shared: &mut Sections,
        eid: Eid,
    ) -> Option<Rc<Section>> {
        let declared = readers.of_array(array);
        if declared.is_none() && array.space != DescriptorArray::HEAP && !readers.can_read_anything() {
            return None;
        }
        let label = match declared.filter(|it| !it.name.is_empty()) {
            Some(declared) => declared.name.clone(),
            None if array.space == DescriptorArray::HEAP => "heap".into(),
            None => format!("{}.{}", array.space, array.slot),
        };
        let stages: Vec<_> = GRAPHICS_STAGES.into_iter().filter(|&stage| array.stages.contains(stage)).collect();
        let title = format!("array {:?} {}.{} {stages:?}", array.class, array.space, array.slot);
        let key = digest((&title, &label, array.version, [array.elements.start, array.elements.end]));
        Some(shared.cached(key, || {
            if self.budget == 0 {
                self.unread_from.get_or_insert(eid);
                return Section::unread(ChangeKind::Resources, title);
            }
            Section::new(ChangeKind::Resources, title, self.elements(array, &label, data, eid))
        }))
    }

    fn elements(&mut self, array: &DescriptorArray, label: &str, data: &mut Data, eid: Eid) -> Vec<Fact> {
        let mut facts = Vec::new();
        let mut blocks = BTreeMap::new();
        let mut cost = (array.elements.len() / SLOTS_PER_DESCRIPTOR) as u64;
        for element in array.read(self.side.capture, array.elements.clone()) {
            let Ok(binding) = element.map_err(|fault| _ = self.fault.get_or_insert(fault)) else { continue };
            cost += 1;
            let index = array.index_of(&binding);
            let fact = element_fact(format!("{label}[{index}]"), &binding, data, eid);
            if facts.len() < NAMED_ELEMENTS {
                facts.push(fact);
            } else {
                let so_far = blocks.entry(index - index % BLOCK).or_insert(0);
                *so_far = digest((*so_far, index, fact.digest));
            }
        }
        self.budget = self.budget.saturating_sub(cost);
        let block = |(first, digest): (u32, u64)| {
            Fact::digested(format!("{label}[{first} to {}]", first + (BLOCK - 1)), digest, hash_text(digest))
        };
        facts.extend(blocks.into_iter().map(block));
        facts
    }
}

/// An element's resource and its sampler, in one.
fn element_fact(name: String, binding: &Binding, data: &mut Data, eid: Eid) -> Fact {
    let fact = resource(&name, binding, data, eid).unwrap_or_else(|| Fact::new(name, "no resource"));
    match &binding.sampler {
        Some(sampler) => fact.and(&format!("a sampler with {}", hash_text(fixed::sampler_key(sampler)))),
        None => fact,
    }
}

/// The bytes, buffer or texture of a binding, if it has any. It also notes that the action may write them.
pub fn resource(name: &str, binding: &Binding, data: &mut Data, eid: Eid) -> Option<Fact> {
    if let Some(bytes) = &binding.bytes {
        let digest = digest_of_bytes(bytes);
        return Some(Fact::digested(name, digest, hash_text(digest)));
    }
    let resource = binding.view.resource.non_null()?;
    let fact = data.input(name.into(), &binding.view, eid);
    if matches!(binding.class, Class::Storage | Class::Image) && binding.access != Some(ImageAccess::ReadOnly) {
        data.write(resource, Role::ShaderWrite, eid);
    }
    Some(match binding.access {
        Some(ImageAccess::ReadOnly) => fact.and("read only"),
        Some(ImageAccess::WriteOnly) => fact.and("write only"),
        Some(ImageAccess::ReadWrite) | None => fact,
    })
}

pub struct BoundSampler<'a> {
    pub name: String,
    /// It is bound together with a texture.
    pub is_combined: bool,
    pub sampler: &'a Sampler,
}

impl BoundSampler<'_> {
    /// Stands for its facts.
    pub fn key(&self) -> u64 {
        digest((&self.name, self.is_combined, fixed::key(&fixed::of_sampler(self.sampler))))
    }

    pub fn facts(&self) -> impl Iterator<Item = Fact> {
        let prefix = format!("{}: ", self.name);
        fixed::of_sampler(self.sampler).into_iter().map(move |setting| match setting.fact(&prefix) {
            fact @ Fact { behind: Behind::Nothing, .. } if self.is_combined => fact.with(Behind::Combined),
            fact => fact,
        })
    }
}

/// Says which of `inputs` give their shader nothing, and adds the slots that hold nothing.
pub fn add_unsupplied(inputs: &mut Vec<Fact>, state: &State) {
    for Unsupplied { name, cause, .. } in &state.unsupplied {
        let lack = match cause {
            Lack::Unbound => "nothing is bound",
            Lack::OtherTarget => "the unit has only a texture of another type",
            Lack::TypeConflict => "samplers of two types share the unit",
            Lack::Incomplete => "the texture is incomplete",
            _ => "nothing of use is bound",
        };
        match inputs.iter_mut().find(|fact| fact.name == **name) {
            Some(bound) => *bound = bound.clone().and(lack),
            None => inputs.push(Fact::new(&**name, lack)),
        }
    }
}

const GRAPHICS_STAGES: [Stage; 5] =
    [Stage::Vertex, Stage::TessControl, Stage::TessEvaluation, Stage::Geometry, Stage::Fragment];

/// On D3D each stage has slots, and so names, of its own.
pub fn name(api: Api, binding: &Binding, reader: Option<&Reader>) -> String {
    let Binding { class, space, slot, element, .. } = binding;
    let name = match (&binding.name, reader.filter(|reader| !reader.declared.name.is_empty())) {
        (Some(name), _) => name.to_string(),
        (_, Some(Reader { declared, .. })) if declared.count == Some(1) => declared.name.clone(),
        (_, Some(Reader { declared, element, .. })) => format!("{}[{element}]", declared.name),
        _ => format!("{class:?} {space}.{slot}[{element}]"),
    };
    let first_stage = GRAPHICS_STAGES.into_iter().find(|&stage| binding.stages.contains(stage));
    match reader.map(|it| it.shader.stage).or(first_stage).filter(|_| matches!(api, Api::D3d11 | Api::D3d12)) {
        Some(stage) => format!("{}: {name}", stage.name()),
        None => name,
    }
}
