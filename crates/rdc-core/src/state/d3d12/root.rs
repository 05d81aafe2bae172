//! Root signatures, from the `RTS0` part of their container.

use alloc::{rc::Rc, vec::Vec};

use super::descriptors::sampler;
use crate::{
    api::d3d12::{D3D12_COMPARISON_FUNC, D3D12_FILTER, D3D12_SAMPLER_DESC2, D3D12_TEXTURE_ADDRESS_MODE},
    state::{Binding, Class, Origin, Sampler, Stage, Stages, View},
};

/// The most parameters, ranges in a table, or static samplers that are read.
const ITEMS: u32 = 256;

#[derive(Clone, Copy)]
pub struct Register {
    pub class: Class,
    pub slot: u32,
    pub space: u32,
}

/// Consecutive registers, fed from consecutive descriptors of a table.
pub struct Range {
    pub first: Register,
    pub count: u32,
    pub offset: u32,
}

pub enum Parameter {
    Table(Vec<Range>),
    /// Constants, or the address of a buffer.
    Direct(Register),
}

#[derive(Default)]
pub struct Signature {
    pub parameters: Vec<(Parameter, Stages)>,
    pub samplers: Vec<Binding>,
    /// Shaders index the heaps themselves.
    pub is_bindless: bool,
}

fn word(bytes: &[u8], offset: u32, index: u32) -> Option<u32> {
    let at = usize::try_from(u64::from(offset) + 4 * u64::from(index)).ok()?;
    bytes.get(at..)?.first_chunk().copied().map(u32::from_le_bytes)
}

fn visibility(value: u32) -> Stages {
    use Stage::*;
    let stage = [Vertex, TessControl, TessEvaluation, Geometry, Fragment, Task, Mesh]
        .get(value.wrapping_sub(1) as usize)
        .copied();
    if stage.is_some() { stage.into_iter().collect() } else { Stages::ALL }
}

impl Signature {
    /// `container` can also be a shader that holds its signature.
    pub fn parse(container: &[u8], origin: Origin) -> Option<Self> {
        let mut parts = (0..word(container, 28, 0)?.min(ITEMS)).filter_map(|index| word(container, 32, index));
        let part = parts.find(|&at| word(container, at, 0) == Some(u32::from_le_bytes(*b"RTS0")))?;
        let bytes = container.get(part as usize..)?.get(8..)?;
        let header = |index| word(bytes, 0, index);
        let (version, parameters_at, samplers_at) = (header(0)?, header(2)?, header(4)?);
        let parameter = |index: u32| {
            let field = |field| word(bytes, parameters_at, 3 * index + field);
            Some((parameter(bytes, version, field(0)?, field(2)?)?, visibility(field(1)?)))
        };
        let sampler_words = if version >= 3 { 14 } else { 13 };
        let sampler =
            |index: u32| static_sampler(|field| word(bytes, samplers_at, sampler_words * index + field), origin);
        Some(Self {
            parameters: (0..header(1)?.min(ITEMS)).map_while(parameter).collect(),
            samplers: (0..header(3)?.min(ITEMS)).map_while(sampler).collect(),
            is_bindless: header(5)? & 0xC00 != 0,
        })
    }
}

fn parameter(bytes: &[u8], version: u32, kind: u32, at: u32) -> Option<Parameter> {
    let (first, second) = (word(bytes, at, 0)?, word(bytes, at, 1)?);
    if kind > 0 {
        let class = *[Class::Constants, Class::Constants, Class::Resource, Class::Storage].get(kind as usize - 1)?;
        return Some(Parameter::Direct(Register { class, slot: first, space: second }));
    }
    // From version 1.1, a range has flags before its offset.
    let words = if version >= 2 { 6 } else { 5 };
    let mut end = 0;
    let range = |index: u32| {
        let field = |field| word(bytes, second, words * index + field);
        let class = *[Class::Resource, Class::Storage, Class::Constants, Class::Sampler].get(field(0)? as usize)?;
        let (count, offset) = (field(1)?, Some(field(words - 1)?).filter(|&offset| offset != u32::MAX).unwrap_or(end));
        end = offset.saturating_add(count);
        Some(Range { first: Register { class, slot: field(2)?, space: field(3)? }, count, offset })
    };
    Some(Parameter::Table((0..first.min(ITEMS)).map_while(range).collect()))
}

fn static_sampler(field: impl Fn(u32) -> Option<u32>, origin: Origin) -> Option<Binding> {
    let float = |index| field(index).map(f32::from_bits);
    let mut description = D3D12_SAMPLER_DESC2::default();
    description.filter = D3D12_FILTER(field(0)?);
    description.address_u = D3D12_TEXTURE_ADDRESS_MODE(field(1)?);
    description.address_v = D3D12_TEXTURE_ADDRESS_MODE(field(2)?);
    description.address_w = D3D12_TEXTURE_ADDRESS_MODE(field(3)?);
    description.mip_lod_bias = float(4)?;
    description.max_anisotropy = field(5)?;
    description.comparison_func = D3D12_COMPARISON_FUNC(field(6)?);
    description.min_lod = float(8)?;
    description.max_lod = float(9)?;
    let sampler = Some(Sampler { settings: Rc::new(sampler(&description, origin)), ..Sampler::default() });
    let binding = Binding::new(Class::Sampler, visibility(field(12)?), field(10)?, View::default(), origin);
    Some(Binding { space: field(11)?, sampler, ..binding })
}
