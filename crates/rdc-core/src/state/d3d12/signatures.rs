//! Root signatures of versions 1.0 to 1.2, from their serialised form.

use alloc::vec::Vec;

use crate::{
    Api, Blob, Chunk, Finding, Problem, ResourceId,
    api::d3d12::{
        D3D12_COMPARISON_FUNC, D3D12_FILTER, D3D12_SAMPLER_DESC2, D3D12_SAMPLER_FLAGS, D3D12_TEXTURE_ADDRESS_MODE,
    },
    limits::ROOT_SIGNATURE_ITEMS,
    state::{
        Binding, Class, Origin, Sampler, Stage, Stages, View,
        d3d::container::{self, tagged, words},
    },
};

/// A root signature holds this many 32-bit values at most, and so no more parameters.
pub const ROOT_WORDS: u32 = 64;

const VERSION_1_1: u32 = 2;
const VERSION_1_2: u32 = 3;
const OFFSET_APPEND: u32 = u32::MAX;
const INDEXES_RESOURCE_HEAP: u32 = 0x400;
const INDEXES_SAMPLER_HEAP: u32 = 0x800;

/// In the order of `D3D12_SHADER_VISIBILITY`, each with the flag that denies it the root.
const STAGES: [(Stage, u32); 7] = [
    (Stage::Vertex, 0x2),
    (Stage::TessControl, 0x4),
    (Stage::TessEvaluation, 0x8),
    (Stage::Geometry, 0x10),
    (Stage::Fragment, 0x20),
    (Stage::Task, 0x100),
    (Stage::Mesh, 0x200),
];

#[derive(Clone, Copy)]
pub struct Register {
    pub class: Class,
    pub slot: u32,
    pub space: u32,
}

/// Consecutive registers, fed from consecutive descriptors of a table.
pub struct Range {
    pub first: Register,
    /// `u32::MAX` for all the rest of the heap.
    pub count: u32,
    pub offset: u32,
}

pub enum Source {
    Table(Vec<Range>),
    Constants(Register),
    /// The address of a buffer.
    Buffer(Register),
}

pub struct Parameter {
    pub source: Source,
    pub stages: Stages,
}

pub struct Signature {
    pub parameters: Vec<Parameter>,
    pub static_samplers: Vec<Binding>,
    /// Shaders index `ResourceDescriptorHeap`.
    pub indexes_resource_heap: bool,
    /// Shaders index `SamplerDescriptorHeap`.
    pub indexes_sampler_heap: bool,
}

impl Signature {
    /// `container` can also be a shader that holds its signature.
    pub fn read(chunk: &Chunk, container: Blob) -> Result<Self, Finding> {
        Self::embedded(chunk, container)?.ok_or_else(|| damaged(chunk, container))
    }

    /// `None` if the container has no root signature.
    pub fn embedded(chunk: &Chunk, container: Blob) -> Result<Option<Self>, Finding> {
        let bytes = container::read(chunk.capture, container, chunk.index)?;
        let parse = |part| Serialised::parse(part, chunk).ok_or_else(|| damaged(chunk, container));
        container::part(&bytes, b"RTS0").map(parse).transpose()
    }

    /// The subobject of a DXIL library that has that name.
    pub fn in_library(chunk: &Chunk, library: Blob, name: &str) -> Result<Self, Finding> {
        let bytes = container::read(chunk.capture, library, chunk.index)?;
        let serialised = container::part(&bytes, b"RDAT").and_then(|data| subobject(data, name));
        serialised.and_then(|it| Serialised::parse(it, chunk)).ok_or_else(|| damaged(chunk, library))
    }
}

fn damaged(chunk: &Chunk, container: Blob) -> Finding {
    Problem::Invalid("the root signature is damaged").in_stream(container.offset, Some(chunk.index))
}

/// The bytes of a named root signature in a library's runtime data.
fn subobject<'a>(data: &'a [u8], name: &str) -> Option<&'a [u8]> {
    const STRINGS: u32 = 1;
    const RAW_BYTES: u32 = 5;
    const SUBOBJECTS: u32 = 6;
    let [_version, part_count] = words(data, 0)?;
    let part = |tag| {
        let mut offsets = (0..part_count).map_while(|index| words(data, record(8, 1, index)));
        offsets.find_map(|[offset]| tagged(data, offset, tag))
    };
    let strings = part(STRINGS)?;
    let is_wanted = |at: u32| {
        let rest = strings.get(at as usize..).and_then(|text| text.strip_prefix(name.as_bytes()));
        rest.is_some_and(|rest| rest.starts_with(&[0]))
    };
    let table = part(SUBOBJECTS)?;
    let [count, stride] = words(table, 0)?;
    let mut subobjects = (0..count).map_while(|index| words(table, record(8, (stride / 4).max(1), index)));
    let [_kind, _, offset, size] = subobjects.find(|&[_, name, _, _]| is_wanted(name))?;
    part(RAW_BYTES)?.get(offset as usize..)?.get(..size as usize)
}

/// The offset of one record of an array at `start`.
fn record(start: u32, record_words: u32, index: u32) -> u64 {
    u64::from(start) + 4 * u64::from(record_words) * u64::from(index)
}

struct Serialised<'a> {
    bytes: &'a [u8],
    version: u32,
    flags: u32,
}

impl Serialised<'_> {
    fn parse(bytes: &[u8], chunk: &Chunk) -> Option<Signature> {
        let [version, parameter_count, parameters_at, sampler_count, samplers_at, flags] = words(bytes, 0)?;
        if parameter_count > ROOT_WORDS || sampler_count > ROOT_SIGNATURE_ITEMS {
            return None;
        }
        let it = Serialised { bytes, version, flags };
        let origin = Origin { eid: 0, chunk: chunk.index };
        let parameters = (0..parameter_count).map(|index| it.parameter(record(parameters_at, 3, index)));
        let sampler_words = if version >= VERSION_1_2 { 14 } else { 13 };
        let samplers = (0..sampler_count).map(|index| it.sampler(record(samplers_at, sampler_words, index), origin));
        Some(Signature {
            parameters: parameters.collect::<Option<_>>()?,
            static_samplers: samplers.collect::<Option<_>>()?,
            indexes_resource_heap: flags & INDEXES_RESOURCE_HEAP != 0,
            indexes_sampler_heap: flags & INDEXES_SAMPLER_HEAP != 0,
        })
    }

    fn stages(&self, visibility: u32) -> Stages {
        if let Some(&(only, _)) = STAGES.get(visibility.wrapping_sub(1) as usize) {
            return [only].into_iter().collect();
        }
        let allowed = STAGES.into_iter().filter(|(_, denial)| self.flags & denial == 0);
        allowed.map(|(stage, _)| stage).chain([Stage::Compute]).collect()
    }

    fn parameter(&self, at: u64) -> Option<Parameter> {
        let [kind, visibility, details_at] = words(self.bytes, at)?;
        let register =
            |class| words(self.bytes, details_at.into()).map(|[slot, space]| Register { class, slot, space });
        let source = match kind {
            0 => Source::Table(self.ranges(details_at)?),
            1 => Source::Constants(register(Class::Constants)?),
            2 => Source::Buffer(register(Class::Constants)?),
            3 => Source::Buffer(register(Class::Resource)?),
            4 => Source::Buffer(register(Class::Storage)?),
            _ => return None,
        };
        Some(Parameter { source, stages: self.stages(visibility) })
    }

    fn ranges(&self, table_at: u32) -> Option<Vec<Range>> {
        let [range_count, ranges_at] =
            words(self.bytes, table_at.into()).filter(|&[count, _]| count <= ROOT_SIGNATURE_ITEMS)?;
        // From version 1.1, a range has flags before its offset.
        let range_words = if self.version >= VERSION_1_1 { 6 } else { 5 };
        let mut end = 0;
        let range = |index| {
            let at = record(ranges_at, range_words, index);
            let [kind, count, slot, space] = words(self.bytes, at)?;
            let [stated] = words(self.bytes, at + 4 * u64::from(range_words - 1))?;
            let class = *[Class::Resource, Class::Storage, Class::Constants, Class::Sampler].get(kind as usize)?;
            let offset = if stated == OFFSET_APPEND { end } else { stated };
            end = offset.saturating_add(count);
            Some(Range { first: Register { class, slot, space }, count, offset })
        };
        (0..range_count).map(range).collect()
    }

    fn sampler(&self, at: u64, origin: Origin) -> Option<Binding> {
        let [filter, u, v, w, bias, anisotropy, comparison, border, min_lod, max_lod, slot, space, visibility] =
            words(self.bytes, at)?;
        let [flags] = if self.version >= VERSION_1_2 { words(self.bytes, at + 52)? } else { [0] };
        let mut it = D3D12_SAMPLER_DESC2::default();
        it.filter = D3D12_FILTER(filter);
        it.address_u = D3D12_TEXTURE_ADDRESS_MODE(u);
        it.address_v = D3D12_TEXTURE_ADDRESS_MODE(v);
        it.address_w = D3D12_TEXTURE_ADDRESS_MODE(w);
        it.mip_lod_bias = f32::from_bits(bias);
        it.max_anisotropy = anisotropy;
        it.comparison_func = D3D12_COMPARISON_FUNC(comparison);
        it.min_lod = f32::from_bits(min_lod);
        it.max_lod = f32::from_bits(max_lod);
        it.flags = D3D12_SAMPLER_FLAGS(flags);
        set_static_border(&mut it, border);
        let sampler = Some(Sampler::new(Api::D3d12, ResourceId::NULL, (&it).into(), origin));
        let binding = Binding::new(Class::Sampler, self.stages(visibility), slot, View::default(), origin);
        Some(Binding { space, sampler, ..binding })
    }
}

/// `colour` is a `D3D12_STATIC_BORDER_COLOR`: transparent black, opaque black and white, then those two as integers.
fn set_static_border(sampler: &mut D3D12_SAMPLER_DESC2, colour: u32) {
    let is_integer = colour >= 3;
    let one = if is_integer { f32::from_bits(1) } else { 1.0 };
    sampler.float_border_color = match colour {
        1 | 3 => [0.0, 0.0, 0.0, one],
        2 | 4 => [one; 4],
        _ => [0.0; 4],
    };
    if is_integer {
        sampler.flags = sampler.flags | D3D12_SAMPLER_FLAGS::D3D12_SAMPLER_FLAG_UINT_BORDER_COLOR;
    }
}
