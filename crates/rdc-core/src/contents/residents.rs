//! The textures and buffers that lie in each memory object or heap.

use alloc::{
    collections::{BTreeMap, BTreeSet},
    vec::Vec,
};
use core::ops::Range;

use super::Contents;
use crate::{
    ResourceId,
    range_log::{RangeLog, overlap},
};

/// A call's placing of a texture or buffer.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub id: ResourceId,
    pub memory: ResourceId,
    pub offset: u64,
}

/// Where the rows of a texture's first image lie in memory that the CPU can map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LinearRows {
    /// The memory object.
    pub memory: ResourceId,
    /// Of the first row, in bytes.
    pub offset: u64,
    /// Captures do not record it. This is the tightest that explains the texture's size in memory.
    pub pitch: u64,
}

#[derive(Default)]
pub(super) struct Residents {
    homes: BTreeMap<ResourceId, Placement>,
    by_memory: BTreeMap<ResourceId, Memory>,
}

#[derive(Default)]
struct Memory {
    all: BTreeSet<ResourceId>,
    /// The bytes of those that the CPU can write through a mapping, by where they start.
    mappable: RangeLog<ResourceId>,
}

impl Residents {
    /// `mappable_size` is `None` for a texture whose texels only the driver can address.
    pub fn new(mut placements: Vec<Placement>, mappable_size: impl Fn(ResourceId) -> Option<u64>) -> Self {
        let homes = placements.iter().map(|it| (it.id, *it)).collect();
        let mut by_memory = BTreeMap::<_, Memory>::new();
        placements.sort_unstable_by_key(|it| it.offset);
        for Placement { id, memory, offset } in placements {
            let memory = by_memory.entry(memory).or_default();
            memory.all.insert(id);
            if let Some(size) = mappable_size(id) {
                memory.mappable.push(offset..offset.saturating_add(size), id);
            }
        }
        Self { homes, by_memory }
    }
}

impl Contents {
    /// The memory object or heap that a texture or buffer lies in.
    pub fn memory_of(&self, id: ResourceId) -> Option<ResourceId> {
        Some(self.residents.homes.get(&id)?.memory)
    }

    /// `None` unless the texture is a linear Vulkan image of plain colours.
    pub fn linear_rows(&self, id: ResourceId) -> Option<LinearRows> {
        let Placement { memory, offset, .. } = *self.residents.homes.get(&id)?;
        Some(LinearRows { memory, offset, pitch: *self.row_pitches.get(&id)? })
    }

    /// The textures and buffers that lie in a memory object or heap.
    pub fn residents(&self, memory: ResourceId) -> impl Iterator<Item = ResourceId> {
        self.residents.by_memory.get(&memory).into_iter().flat_map(|memory| &memory.all).copied()
    }

    /// The buffers and linear textures that a write to a range of memory reaches, each with the bytes of it.
    pub(crate) fn mapped(
        &self,
        memory: ResourceId,
        range: Range<u64>,
    ) -> impl Iterator<Item = (ResourceId, Range<u64>)> {
        let reached = self.residents.by_memory.get(&memory).map(|memory| memory.mappable.overlapping(range.clone()));
        reached.into_iter().flatten().map(move |resident| {
            let part = overlap(&resident.range, &range);
            (resident.value, part.start - resident.range.start..part.end - resident.range.start)
        })
    }

    pub(crate) fn has_addressed_buffers(&self) -> bool {
        self.writes.has_addressed_buffers()
    }
}
