//! Finds the descriptors that a heap held when the frame began. They vary in size, so one pass notes where each is.

use alloc::{collections::BTreeMap, vec::Vec};
use core::ops::Range;

use rdc_calls::{Cause, Read};

use super::heaps::{Heap, Held, Kind};
use crate::{
    Chunk, Finding, ResourceId,
    api::d3d12::{D3D12Descriptor, D3D12ResourceType},
    state::{Objects, Origin},
};

/// The saved descriptors of one [`Kind`] in one heap. Those that hold nothing take no memory.
#[derive(Default)]
pub struct Saved {
    pub chunk: u32,
    /// Where the chunk's payload begins in the stream.
    start: u64,
    /// In the order of their indices.
    entries: Vec<Entry>,
}

#[derive(Clone, Copy)]
struct Entry {
    index: u32,
    /// From `start`.
    offset: u32,
}

impl Saved {
    pub fn held(&self, indices: Range<u32>) -> impl Iterator<Item = (u32, Held)> {
        let first = self.entries.partition_point(|entry| entry.index < indices.start);
        let origin = Origin { eid: 0, chunk: self.chunk };
        let entries = self.entries[first..].iter().take_while(move |entry| entry.index < indices.end);
        entries.map(move |entry| (entry.index, Held { offset: self.start + u64::from(entry.offset), origin }))
    }
}

/// Takes in the initial contents of a descriptor heap. The descriptors before a fault are kept.
pub fn restore(chunk: &Chunk, heaps: &mut Objects<Heap>) -> Result<(), Finding> {
    let start = chunk.header.payload.start;
    let mut reader = chunk.reader();
    let id = ResourceId::read(&mut reader);
    D3D12ResourceType::read(&mut reader);
    let count = reader.count();

    let mut by_kind = BTreeMap::<Kind, Vec<Entry>>::new();
    for index in 0..count.try_into().unwrap_or(u32::MAX) {
        let Ok(offset) = u32::try_from(reader.position() - start) else {
            reader.fail(Cause::TooLarge);
            break;
        };
        let descriptor = D3D12Descriptor::read(&mut reader);
        if !reader.is_sound() {
            break;
        }
        if let Some(kind) = Kind::of(&descriptor)
            && reader.spend(size_of::<Entry>() as u64)
        {
            by_kind.entry(kind).or_default().push(Entry { index, offset });
        }
    }
    for (kind, mut entries) in by_kind {
        entries.shrink_to_fit();
        heaps.edit(id).restore(kind, Saved { chunk: chunk.index, start, entries });
    }
    chunk.outcome(reader)
}
