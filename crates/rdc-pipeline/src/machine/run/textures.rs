//! Hands a shader's work on textures to their descriptors, once for each that its lanes choose.

use rdc_core::state::Sampling;
use rdc_shader::ir::{self, Handle, Sample, Texel, Value};

use super::memory::{Memories, descriptor, like_first};
use crate::{
    Descriptor, Lanes, Mask, Resources, lanes_of,
    machine::code::ZERO_REGISTER,
    texture::{Level, Lookup, Texels},
};

/// Some lanes, and the descriptor that they all choose.
pub struct Choice<'a> {
    pub descriptor: &'a Descriptor,
    pub mask: Mask,
}

pub fn choices<'a>(
    handle: Handle,
    registers: &'a [Lanes],
    mut left: Mask,
    resources: &'a Resources,
) -> impl Iterator<Item = Choice<'a>> {
    let elements = &registers[handle.element.0 as usize];
    std::iter::from_fn(move || {
        let element = elements[lanes_of(left).next()?];
        let mask = if handle.element.0 == u32::from(ZERO_REGISTER) { left } else { like_first(elements, left) };
        left &= !mask;
        Some(Choice { descriptor: descriptor(resources, handle.resource, element), mask })
    })
}

pub fn texels<'a>(texel: &Texel, registers: &'a [Lanes]) -> Texels<'a> {
    let lanes = |value: Value| &registers[value.0 as usize];
    Texels { coordinates: texel.coordinates.map(lanes), mip: lanes(texel.mip), sample: lanes(texel.sample) }
}

pub fn lookup<'a>(sample: &Sample, registers: &'a [Lanes], channels: u8) -> Lookup<'a> {
    let lanes = |value: Value| &registers[value.0 as usize];
    Lookup {
        dimension: sample.dimension,
        coordinates: sample.coordinates.map(lanes),
        layer: lanes(sample.layer),
        level: match sample.level {
            ir::Level::Implicit => Level::Implicit,
            ir::Level::Bias(bias) => Level::Bias(lanes(bias)),
            ir::Level::Explicit(level) => Level::Explicit(lanes(level)),
            ir::Level::Gradients { across, down } => {
                Level::Gradients { across: across.map(lanes), down: down.map(lanes) }
            }
        },
        offset: sample.offset.map(|offset| offset.map(lanes)),
        reference: sample.reference.map(lanes),
        min_lod: sample.min_lod.map(lanes),
        gather: sample.gather,
        channels,
    }
}

/// What a batch's reads of textures have in common. Each method gives how many descriptors it used.
pub struct Reader<'a> {
    pub registers: &'a [Lanes],
    pub mask: Mask,
    pub memories: Memories<'a>,
    pub results: &'a mut [Lanes; 4],
}

impl Reader<'_> {
    pub fn sample(&mut self, sample: &Sample, channels: u8) -> u64 {
        let (lookup, storage) = (lookup(sample, self.registers, channels), self.memories.storage);
        self.for_each_pair(sample, &|texture, sampling, results| {
            texture.descriptor.sample(sampling, &lookup, texture.mask, storage, results);
        })
    }

    pub fn level_of_detail(&mut self, sample: &Sample) -> u64 {
        let (lookup, storage) = (lookup(sample, self.registers, 0b11), self.memories.storage);
        self.for_each_pair(sample, &|texture, sampling, results| {
            results[..2].copy_from_slice(&texture.descriptor.level_of_detail(sampling, &lookup, storage));
        })
    }

    pub fn fetch(&mut self, texel: &Texel) -> u64 {
        let (texels, storage) = (texels(texel, self.registers), self.memories.storage);
        let mut count = 0;
        for Choice { descriptor, mask } in choices(texel.texture, self.registers, self.mask, self.memories.resources) {
            self.gather(mask, &|results| descriptor.fetch(&texels, mask, storage, results));
            count += 1;
        }
        count
    }

    fn for_each_pair(&mut self, sample: &Sample, read: &dyn Fn(&Choice, &Sampling, &mut [Lanes; 4])) -> u64 {
        let (registers, resources) = (self.registers, self.memories.resources);
        let mut count = 0;
        for sampler in choices(sample.sampler, registers, self.mask, resources) {
            let sampling = match &sampler.descriptor.sampling {
                Some(sampling) => sampling,
                None => &Sampling::default(),
            };
            for texture in choices(sample.texture, registers, sampler.mask, resources) {
                self.gather(texture.mask, &|results| read(&texture, sampling, results));
                count += 1;
            }
        }
        count
    }

    /// Takes some lanes' results from a read that can write every lane.
    fn gather(&mut self, mask: Mask, read: &dyn Fn(&mut [Lanes; 4])) {
        if mask == self.mask {
            return read(self.results);
        }
        let mut part = [Lanes::ZERO; 4];
        read(&mut part);
        for (results, part) in self.results.iter_mut().zip(&part) {
            lanes_of(mask).for_each(|lane| results[lane] = part[lane]);
        }
    }
}
