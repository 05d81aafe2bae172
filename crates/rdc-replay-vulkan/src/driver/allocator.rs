//! Memory for what lives as long as the replay. Nothing of the capture's layout is assumed: each resource is placed by
//! this device's requirements.
//!
//! Soundness: every allocation is of a memory type that the device listed, and is freed only once.

use std::collections::HashMap;

use ash::vk::{self, MemoryPropertyFlags as Property};
use rdc_replay::{Result, require};

use super::error::{OrFault, driver_fault};

const BLOCK_BYTES: u64 = 64 << 20;

/// Kinds of resource that do not share a block, so that `bufferImageGranularity` never matters.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ResourceClass {
    Buffer,
    AddressedBuffer,
    Image,
    LinearImage,
}

/// Where to bind a resource.
#[derive(Clone, Copy)]
pub struct Placement {
    pub memory: vk::DeviceMemory,
    pub offset: u64,
}

/// The resources that can share a block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Pool {
    memory_type: u32,
    class: ResourceClass,
}

/// Nothing is given back singly, so a block only fills up.
pub struct Allocator {
    types: Vec<Property>,
    allocations: Vec<vk::DeviceMemory>,
    /// The first free byte of the block that each pool is filling.
    free: HashMap<Pool, Placement>,
}

impl Allocator {
    pub(super) fn new(types: Vec<Property>) -> Self {
        Self { types, allocations: Vec::new(), free: HashMap::new() }
    }

    /// The memory types in the mask `allowed` that have all of `needed`, those nearest to `wanted` first.
    pub(super) fn candidates(&self, allowed: u32, needed: Property, wanted: Property) -> Vec<u32> {
        let special = Property::PROTECTED | Property::LAZILY_ALLOCATED | Property::DEVICE_COHERENT_AMD;
        let mut found = Vec::new();
        for (index, flags) in (0..).zip(&self.types) {
            if allowed & (1 << index) != 0 && flags.contains(needed) && !flags.intersects(special) {
                found.push(index);
            }
        }
        found.sort_by_key(|&index| {
            let flags = self.types[index as usize];
            let lacking = (wanted & !flags).as_raw().count_ones();
            let surplus = (flags & !wanted).as_raw().count_ones();
            (lacking, surplus)
        });
        found
    }

    /// Uses the first memory type that has room.
    pub(super) fn place(
        &mut self,
        device: &ash::Device,
        needs: vk::MemoryRequirements,
        wanted: Property,
        class: ResourceClass,
    ) -> Result<Placement> {
        let mut outcome = Err(driver_fault(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY));
        for memory_type in self.candidates(needs.memory_type_bits, Property::empty(), wanted) {
            outcome = self.place_in(device, Pool { memory_type, class }, needs);
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }

    fn place_in(&mut self, device: &ash::Device, pool: Pool, needs: vk::MemoryRequirements) -> Result<Placement> {
        if let Some(free) = self.free.get_mut(&pool) {
            let offset = free.offset.next_multiple_of(needs.alignment.max(1));
            if offset.saturating_add(needs.size) <= BLOCK_BYTES {
                free.offset = offset + needs.size;
                return Ok(Placement { memory: free.memory, offset });
            }
        }
        let is_shared = needs.size < BLOCK_BYTES / 4;
        let size = if is_shared { BLOCK_BYTES } else { needs.size };
        let mut info = vk::MemoryAllocateInfo::default().allocation_size(size).memory_type_index(pool.memory_type);
        let mut flags = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        if pool.class == ResourceClass::AddressedBuffer {
            info = info.push_next(&mut flags);
        }
        let memory = unsafe { self.allocate(device, &info) }?;
        if is_shared {
            self.free.insert(pool, Placement { memory, offset: needs.size });
        }
        Ok(Placement { memory, offset: 0 })
    }

    /// # Safety
    /// `device` is the allocator's own, and has the features that the chain of `info` needs.
    pub unsafe fn allocate(&mut self, device: &ash::Device, info: &vk::MemoryAllocateInfo) -> Result<vk::DeviceMemory> {
        let has_type = (info.memory_type_index as usize) < self.types.len();
        require!(has_type, Invalid, "the device has no such type of memory");
        let memory = unsafe { device.allocate_memory(info, None) }.or_fault()?;
        self.allocations.push(memory);
        Ok(memory)
    }

    /// # Safety
    /// `device` is the allocator's own, and nothing uses the memory again.
    pub unsafe fn free_all(&mut self, device: &ash::Device) {
        self.free.clear();
        for memory in self.allocations.drain(..) {
            unsafe { device.free_memory(memory, None) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_is_chosen_by_its_properties() {
        let local = Property::DEVICE_LOCAL;
        let host = Property::HOST_VISIBLE | Property::HOST_COHERENT;
        let allocator = Allocator::new(vec![Property::empty(), local | host, local, host, local | Property::PROTECTED]);
        assert_eq!(allocator.candidates(!0, Property::empty(), local), [2, 1, 0, 3]);
        assert_eq!(allocator.candidates(!0, host, host), [3, 1]);
        assert_eq!(allocator.candidates(0b1001, Property::empty(), local), [0, 3]);
    }
}
