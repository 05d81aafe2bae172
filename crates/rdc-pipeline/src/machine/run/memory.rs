//! Finds the bytes of buffers and of shared memory, and reads and writes them.

use rdc_shader::ir::{Memory, Value};

use super::Context;
use crate::{BufferView, Descriptor, Lanes, Mask, Resources, Storage, lanes::vectorised, lanes_of, mask_where};

/// Buffers can overlap, so one that starts earlier can hold an address which the nearest does not.
const OVERLAPPING_BUFFERS: usize = 8;

static NO_DESCRIPTOR: Descriptor = Descriptor {
    buffer: None,
    format: None,
    counter: None,
    texture: None,
    sampling: None,
    is_opaque_when_empty: false,
    minification: None,
};

/// All that a shader can read.
#[derive(Clone, Copy)]
pub struct Memories<'a> {
    pub resources: &'a Resources,
    pub storage: &'a Storage,
    pub shared: &'a [u8],
}

/// The part of a buffer that offsets count from.
struct Region<'a> {
    buffer: &'a BufferView,
    start: usize,
}

#[inline]
pub fn descriptor(resources: &Resources, resource: u32, element: u32) -> &Descriptor {
    resources.tables.get(resource as usize).and_then(|table| table.get(element)).unwrap_or(&NO_DESCRIPTOR)
}

#[inline]
fn region<'a>(resources: &'a Resources, memory: &Memory, word: impl Fn(Value) -> u32) -> Option<Region<'a>> {
    let buffer = match *memory {
        Memory::Buffer(handle) => &descriptor(resources, handle.resource, word(handle.element)).buffer,
        Memory::Counter(handle) => &descriptor(resources, handle.resource, word(handle.element)).counter,
        Memory::Address([low, high]) => return region_at(resources, join_words([word(low), word(high)])),
        Memory::Shared => return None,
    };
    Some(Region { buffer: buffer.as_ref()?, start: 0 })
}

fn region_at(resources: &Resources, address: u64) -> Option<Region<'_>> {
    let before = &resources.addressed[..resources.addressed.partition_point(|&(start, _)| start <= address)];
    let regions = before.iter().rev().take(OVERLAPPING_BUFFERS).filter_map(|(start, buffer)| {
        let start = usize::try_from(address - start).ok().filter(|&start| start < buffer.size)?;
        Some(Region { buffer, start })
    });
    regions.max_by_key(|region| region.buffer.size - region.start)
}

impl<'a> Memories<'a> {
    #[inline]
    pub fn descriptor(self, resource: u32, element: u32) -> &'a Descriptor {
        descriptor(self.resources, resource, element)
    }

    /// Empty where nothing is bound.
    #[inline]
    pub fn bytes(self, memory: &Memory, word: impl Fn(Value) -> u32) -> &'a [u8] {
        match region(self.resources, memory, word) {
            Some(Region { buffer, start }) => buffer.bytes(self.storage).get(start..).unwrap_or_default(),
            None if *memory == Memory::Shared => self.shared,
            None => &[],
        }
    }
}

impl Context<'_, '_> {
    /// Visits each of some lanes in order, with the bytes that it can write.
    #[inline]
    pub(super) fn for_each_writer(
        &mut self,
        memory: &Memory,
        registers: &[Lanes],
        mut mask: Mask,
        mut write: impl FnMut(usize, &mut [u8]),
    ) {
        let is_common = is_common(memory, registers, mask);
        while let Some(first) = lanes_of(mask).next() {
            let bytes = match region(self.bound.resources, memory, |value| registers[value.0 as usize][first]) {
                Some(Region { buffer, start }) => buffer.bytes_mut(self.storage).get_mut(start..).unwrap_or_default(),
                None if *memory == Memory::Shared => &mut *self.shared,
                None => &mut [],
            };
            let lanes = if is_common { mask } else { 1 << first };
            lanes_of(lanes).for_each(|lane| write(lane, bytes));
            mask &= !lanes;
        }
    }
}

/// Whether some lanes all name the same memory.
pub fn is_common(memory: &Memory, registers: &[Lanes], mask: Mask) -> bool {
    let mut is_common = true;
    { *memory }.visit_operands(&mut |value| is_common &= like_first(&registers[value.0 as usize], mask) == mask);
    is_common
}

vectorised! {
    /// The lanes of a mask that hold what its first does.
    pub fn like_first(lanes: &Lanes, mask: Mask) -> Mask {
        let word = lanes_of(mask).next().map_or(0, |first| lanes[first]);
        mask & mask_where(|lane| lanes[lane] == word)
    }
}

pub fn join_words([low, high]: [u32; 2]) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

pub fn split_words(bits: u64) -> [u32; 2] {
    [bits as u32, (bits >> 32) as u32]
}

/// Zero unless all of its `size` bytes are in range.
#[inline(always)]
pub fn read(bytes: &[u8], offset: u32, size: u8) -> u32 {
    let rest = bytes.get(offset as usize..).unwrap_or_default();
    match size {
        1 => rest.first().map_or(0, |&byte| byte.into()),
        2 => rest.first_chunk().map_or(0, |&bytes| u16::from_le_bytes(bytes).into()),
        _ => rest.first_chunk().map_or(0, |&bytes| u32::from_le_bytes(bytes)),
    }
}

/// Does nothing unless all of its `size` bytes are in range.
#[inline(always)]
pub fn write(bytes: &mut [u8], offset: u32, size: u8, word: u32) {
    match (size, bytes.get_mut(offset as usize..).unwrap_or_default()) {
        (1, [byte, ..]) => *byte = word as u8,
        (2, [low, high, ..]) => [*low, *high] = (word as u16).to_le_bytes(),
        (4, rest) => rest.first_chunk_mut().into_iter().for_each(|bytes| *bytes = word.to_le_bytes()),
        _ => {}
    }
}
