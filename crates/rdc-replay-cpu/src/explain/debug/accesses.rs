//! The entries for what an invocation does with memory and textures.

use std::collections::BTreeMap;

use rdc_core::{ResourceId, contents, frame::Eid};
use rdc_pipeline::{
    machine::Target,
    texture::{Look, Tap},
};
use rdc_protocol::{
    Aspect, Subresource,
    explain::{self, Entry, EntryKind, Lookup, Number, Output, Spot},
};
use rdc_shader::{
    Scalar,
    ir::{Expression, Handle, Memory, Sample, Texel, Value},
};

use super::{
    edit::handles,
    entries::Word,
    members::{Part, holds_constants, label, numbers},
    origins::Origin,
    recorder::Recorder,
};

const FLOAT: Scalar = Scalar::Float(4);

/// What a shader's code does not say.
pub struct Surroundings {
    pub eid: Eid,
    pub is_bottom_up: bool,
    /// By the shader's resource and its element.
    pub bound: BTreeMap<(u32, u32), ResourceId>,
}

pub struct Accesses {
    surroundings: Surroundings,
    /// What the machine has said of the next access: what it misses and whether it writes, and its texels.
    pub miss: Option<(Target, bool)>,
    pub look: Option<Look>,
    /// In all lookups.
    pub texels: usize,
    /// The entry and the bits of the latest store to each word, by its name and its index there.
    stored: BTreeMap<(String, u32), (u32, u32)>,
    /// The entries that wrote a buffer or a texture.
    effects: Vec<u32>,
    has_global_atomics: bool,
}

impl Accesses {
    pub fn new(surroundings: Surroundings) -> Self {
        Self {
            surroundings,
            miss: None,
            look: None,
            texels: 0,
            stored: BTreeMap::new(),
            effects: Vec::new(),
            has_global_atomics: false,
        }
    }

    /// A compute thread's outputs are its stores.
    pub fn outputs(&mut self, entries: &[Entry]) -> Vec<Output> {
        self.effects.sort_unstable();
        self.effects.dedup();
        let output = |&index: &u32| {
            let Entry { name, value, .. } = &entries[index as usize];
            Output { name: name.clone(), value: value.clone(), entry: Some(index) }
        };
        self.effects.iter().map(output).collect()
    }

    pub fn caveat(&self) -> Option<String> {
        let text =
            "it ran without the rest of its draw or dispatch, so its atomics can find other values than they did";
        self.has_global_atomics.then(|| text.into())
    }
}

impl Recorder<'_> {
    /// Gives whether the access was out of range.
    pub(super) fn report_miss(&mut self) -> bool {
        let miss = self.accesses.miss.take();
        miss.inspect(|&(target, is_write)| self.warnings.missed(target, is_write, self.moment)).is_some()
    }

    /// Gives the entry of an expression that reaches memory or a texture.
    pub(super) fn access(&mut self, site: u32, expression: &Expression, results: &[u32], from: &Origin) -> Option<u32> {
        for Handle { resource, element } in handles(expression) {
            if !self.accesses.surroundings.bound.contains_key(&(resource, self.word(element))) {
                self.warnings.empty_descriptor(resource, self.word(element), self.moment);
            }
        }
        let is_missed = self.report_miss();
        Some(match *expression {
            Expression::Load { memory, offset, bytes } => self.load(memory, offset, bytes, results[0], from),
            Expression::Store { memory, offset, bytes, value } => {
                let part = self.part(memory, offset, bytes);
                self.store(part, self.word(value), from, memory != Memory::Shared && !is_missed)
            }
            Expression::Atomic { memory, offset, ref atomic } => {
                self.accesses.has_global_atomics |= memory != Memory::Shared;
                self.warnings.check_written(from, "an atomic");
                let entry = self.load(memory, offset, 4, results[0], from);
                if atomic.is_wide {
                    let mut high = self.part(memory, offset, 4);
                    high.index += 1;
                    self.entries
                        .add_word(Word { kind: EntryKind::Load, part: high, bits: results[1], site: None }, from);
                }
                entry
            }
            Expression::Sample(ref sample) => self.sample(site, sample, results, from),
            Expression::Fetch(ref texel) => self.texel(EntryKind::Texture, texel, results, from, Some(site)),
            Expression::TexelAtomic(ref texel, ref atomic) => {
                self.accesses.has_global_atomics = true;
                self.texel(EntryKind::Texture, texel, &results[..1 + usize::from(atomic.is_wide)], from, None)
            }
            Expression::StoreTexel(ref texel, values) => {
                self.warnings.check_written(from, "a store");
                let words = values.map(|value| self.word(value));
                let entry = self.texel(EntryKind::Store, texel, &words, from, None);
                self.accesses.effects.extend((!is_missed).then_some(entry));
                entry
            }
            _ => return None,
        })
    }

    fn part(&self, memory: Memory, offset: Value, bytes: u8) -> Part {
        let offset = self.word(offset);
        match memory {
            Memory::Buffer(Handle { resource, element }) => {
                Part::in_buffer(&self.traced.listed, resource, self.word(element), offset, bytes)
            }
            Memory::Counter(handle) => Part::alone(format!("the counter of {}", self.label(handle))),
            Memory::Shared => Part::alone(format!("shared memory at byte {offset}")),
            Memory::Address([low, high]) => {
                let address = u64::from(self.word(high)) << 32 | u64::from(self.word(low));
                Part::alone(format!("memory at {:#x}", address.wrapping_add(offset.into())))
            }
        }
    }

    fn load(&mut self, memory: Memory, offset: Value, bytes: u8, bits: u32, from: &Origin) -> u32 {
        let part = self.part(memory, offset, bytes);
        let is_constant =
            matches!(memory, Memory::Buffer(it) if holds_constants(&self.shader.resources[it.resource as usize]));
        let kind = if is_constant { EntryKind::Constant } else { EntryKind::Load };
        // If the bits differ, another invocation has written there since.
        let own = self.accesses.stored.get(&(part.member.name.clone(), part.index)).filter(|it| it.1 == bits);
        let from = own.map_or_else(Origin::default, |&(entry, _)| Origin::entry(entry)).with(from);
        self.entries.add_word(Word { kind, bits: part.member.widened(bits), part, site: None }, &from)
    }

    fn store(&mut self, part: Part, bits: u32, from: &Origin, is_effect: bool) -> u32 {
        self.warnings.check_written(from, "a store");
        let key = (part.member.name.clone(), part.index);
        let word = Word { kind: EntryKind::Store, bits: part.member.widened(bits), part, site: None };
        let entry = self.entries.add_word(word, from);
        self.accesses.stored.insert(key, (entry, bits));
        self.accesses.effects.extend(is_effect.then_some(entry));
        entry
    }

    fn sample(&mut self, site: u32, sample: &Sample, results: &[u32], from: &Origin) -> u32 {
        let float = |value| Number::from(f32::from_bits(self.word(value)));
        let (axes, is_layered) = rdc_shader::axes(sample.dimension);
        let layer = is_layered.then_some(sample.layer);
        let coordinates = sample.coordinates[..axes].iter().copied().chain(layer).map(float).collect();
        let reference = sample.reference.map(float);
        let results = if reference.is_some() && sample.gather.is_none() { &results[..1] } else { results };
        let value = numbers(self.texel_scalar(sample.texture), results);
        let entry = self.entries.add(EntryKind::Texture, self.label(sample.texture), value, from, Some(site));
        let lookup = Lookup { reference, ..self.lookup(sample.texture, coordinates) };
        self.entries.set_lookup(entry, lookup);
        entry
    }

    fn texel(&mut self, kind: EntryKind, texel: &Texel, words: &[u32], from: &Origin, site: Option<u32>) -> u32 {
        let dimension = self.shader.resources[texel.texture.resource as usize].texture.and_then(|it| it.dimension);
        let [x, y, z] = texel.coordinates.map(|value| Number::Int(self.word(value).cast_signed().into()));
        let coordinates = match dimension.map(rdc_shader::axes) {
            Some((1, false)) => vec![x],
            Some((1, true)) => vec![x, z],
            Some((2, false)) => vec![x, y],
            Some(_) => vec![x, y, z],
            None if self.accesses.look.is_some() => vec![x, y],
            None => vec![x],
        };
        let value = numbers(self.texel_scalar(texel.texture), words);
        let mut lookup = self.lookup(texel.texture, coordinates);
        if kind == EntryKind::Store {
            lookup.texels.iter_mut().for_each(|texel| texel.value.clone_from(&value));
        }
        let entry = self.entries.add(kind, self.label(texel.texture), value, from, site);
        self.entries.set_lookup(entry, lookup);
        entry
    }

    fn lookup(&mut self, handle: Handle, coordinates: Vec<Number>) -> Lookup {
        let look = self.accesses.look.take();
        let Surroundings { eid, is_bottom_up, ref bound } = self.accesses.surroundings;
        let texture =
            bound.get(&(handle.resource, self.word(handle.element))).copied().filter(|&id| id != ResourceId::NULL);
        let mut lookup = Lookup { texture, coordinates, level: 0.0.into(), reference: None, texels: Vec::new() };
        let Some((look, resource)) = look.zip(texture) else { return lookup };
        let aspect = match look.aspect {
            contents::Aspect::Depth => Aspect::Depth,
            contents::Aspect::Stencil => Aspect::Stencil,
            _ => Aspect::Colour,
        };
        let texel = |&Tap { mip, layer, sample, pixel: [x, y], height, weight, ref words, .. }| {
            let image = Subresource { resource, mip, layer, sample, aspect };
            let spot = Spot { eid: eid - 1, image, pixel: [x, if is_bottom_up { height - 1 - y } else { y }] };
            explain::Texel { spot, weight, value: numbers(self.texel_scalar(handle), words) }
        };
        lookup.level = look.level.into();
        lookup.texels = look.taps.iter().map(texel).collect();
        self.accesses.texels += lookup.texels.len();
        lookup
    }

    fn label(&self, Handle { resource, element }: Handle) -> String {
        label(&self.shader.resources[resource as usize], self.word(element))
    }

    fn texel_scalar(&self, handle: Handle) -> Option<Scalar> {
        self.shader.resources[handle.resource as usize].texture.map(|texture| word_scalar(texture.scalar))
    }
}

/// A texture's channels come in words, whatever their declared size.
pub fn word_scalar(declared: Scalar) -> Scalar {
    match declared {
        Scalar::Int(_) => Scalar::Int(4),
        Scalar::Uint(_) => Scalar::Uint(4),
        _ => FLOAT,
    }
}
