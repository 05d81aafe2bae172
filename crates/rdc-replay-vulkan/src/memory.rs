//! Device memory. Nothing of the capture's layout is assumed: each resource is placed by this device's requirements.

use std::{collections::HashMap, rc::Rc, slice};

use ash::vk::{self, MemoryPropertyFlags as Property};

use super::{
    device::{Gpu, Owned},
    fault::{Result, check},
};

const BLOCK_BYTES: u64 = 64 << 20;
const STAGING_BYTES: u64 = 8 << 20;

/// Kinds of resource that do not share a block, so that `bufferImageGranularity` never matters.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Tenant {
    Buffer,
    AddressedBuffer,
    Image,
    LinearImage,
}

/// Memory for what lives as long as the replay. It is never given back, so a block only fills up.
pub struct Allocator {
    types: Vec<Property>,
    blocks: Vec<vk::DeviceMemory>,
    /// The block that is being filled, and how far.
    open: HashMap<(u32, Tenant), (vk::DeviceMemory, u64)>,
}

impl Allocator {
    pub fn new(properties: vk::PhysicalDeviceMemoryProperties) -> Self {
        let types = properties.memory_types_as_slice().iter().map(|kind| kind.property_flags).collect();
        Self { types, blocks: Vec::new(), open: HashMap::new() }
    }

    /// The allowed types that have all of `needed`, those nearest to `wanted` first.
    fn candidates(&self, allowed: u32, needed: Property, wanted: Property) -> Vec<u32> {
        let special = Property::PROTECTED | Property::LAZILY_ALLOCATED | Property::DEVICE_COHERENT_AMD;
        let suits = |&(index, flags): &(u32, &Property)| {
            allowed & 1 << index != 0 && flags.contains(needed) && !flags.intersects(special)
        };
        let mut found: Vec<_> = (0..).zip(&self.types).filter(suits).collect();
        found.sort_by_key(|&(_, &flags)| {
            ((wanted & !flags).as_raw().count_ones(), (flags & !wanted).as_raw().count_ones())
        });
        found.into_iter().map(|(index, _)| index).collect()
    }

    pub fn allocate(&mut self, device: &ash::Device, info: &vk::MemoryAllocateInfo) -> Result<vk::DeviceMemory> {
        check!((info.memory_type_index as usize) < self.types.len(), "the device has no such type of memory");
        let block = unsafe { device.allocate_memory(info, None) }?;
        self.blocks.push(block);
        Ok(block)
    }

    /// Gives back all of it.
    pub fn free(&mut self, device: &ash::Device) {
        self.open.clear();
        self.blocks.drain(..).for_each(|block| unsafe { device.free_memory(block, None) });
    }
}

/// The first of `types` for which `attempt` works.
fn first_that_works<T>(types: Vec<u32>, mut attempt: impl FnMut(u32) -> Result<T>) -> Result<T> {
    let none = Err(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY.into());
    types.into_iter().fold(none, |outcome, kind| outcome.or_else(|_| attempt(kind)))
}

impl Gpu {
    /// Gives the memory and the offset in it.
    pub fn place(
        &self,
        needs: vk::MemoryRequirements,
        wanted: Property,
        tenant: Tenant,
    ) -> Result<(vk::DeviceMemory, u64)> {
        let allocator = &mut *self.allocator.borrow_mut();
        first_that_works(allocator.candidates(needs.memory_type_bits, Property::empty(), wanted), |kind| {
            if let Some((block, used)) = allocator.open.get_mut(&(kind, tenant))
                && let offset = used.next_multiple_of(needs.alignment.max(1))
                && offset.saturating_add(needs.size) <= BLOCK_BYTES
            {
                *used = offset + needs.size;
                return Ok((*block, offset));
            }
            let is_shared = needs.size < BLOCK_BYTES / 4;
            let size = if is_shared { BLOCK_BYTES } else { needs.size };
            let mut info = vk::MemoryAllocateInfo::default().allocation_size(size).memory_type_index(kind);
            let mut flags = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
            if tenant == Tenant::AddressedBuffer {
                info = info.push_next(&mut flags);
            }
            let block = allocator.allocate(self, &info)?;
            if is_shared {
                allocator.open.insert((kind, tenant), (block, needs.size));
            }
            Ok((block, 0))
        })
    }

    /// An allocation of its own, for something that goes before the replay does.
    pub fn borrow_memory(
        self: &Rc<Self>,
        needs: vk::MemoryRequirements,
        needed: Property,
        wanted: Property,
    ) -> Result<Owned<vk::DeviceMemory>> {
        first_that_works(self.allocator.borrow().candidates(needs.memory_type_bits, needed, wanted), |kind| {
            let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(kind);
            self.own(unsafe { self.allocate_memory(&info, None) })
        })
    }

    /// A buffer with no memory yet, that can be copied to and from.
    pub fn transfer_buffer(self: &Rc<Self>, size: u64, usage: vk::BufferUsageFlags) -> Result<Owned<vk::Buffer>> {
        let usage = usage | vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST;
        self.own(unsafe { self.create_buffer(&vk::BufferCreateInfo::default().size(size).usage(usage), None) })
    }

    pub fn copy(&self, commands: vk::CommandBuffer, from: Location, to: Location, size: u64) {
        let region = vk::BufferCopy { src_offset: from.1, dst_offset: to.1, size };
        unsafe { self.cmd_copy_buffer(commands, from.0, to.0, &[region]) };
    }
}

/// A buffer, and an offset in it.
pub type Location = (vk::Buffer, u64);

/// A buffer of our own that the CPU can read and write.
pub struct HostBuffer {
    pub handle: Owned<vk::Buffer>,
    _memory: Owned<vk::DeviceMemory>,
    start: *mut u8,
    size: usize,
}

impl HostBuffer {
    pub fn new(gpu: &Rc<Gpu>, size: u64) -> Result<Self> {
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::INDIRECT_BUFFER;
        let handle = gpu.transfer_buffer(size.max(1), usage)?;
        let needs = unsafe { gpu.get_buffer_memory_requirements(*handle) };
        let mapped = Property::HOST_VISIBLE | Property::HOST_COHERENT;
        let memory = gpu.borrow_memory(needs, mapped, mapped | Property::HOST_CACHED)?;
        unsafe { gpu.bind_buffer_memory(*handle, *memory, 0) }?;
        let start = unsafe { gpu.map_memory(*memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty()) }?.cast();
        Ok(Self { handle, _memory: memory, start, size: size as usize })
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        unsafe { slice::from_raw_parts_mut(self.start, self.size) }
    }
}

/// Bytes on their way to the GPU. They stay until it is dropped.
pub struct Staging {
    gpu: Rc<Gpu>,
    blocks: Vec<HostBuffer>,
    used: usize,
}

impl Staging {
    pub fn new(gpu: &Rc<Gpu>) -> Self {
        Self { gpu: gpu.clone(), blocks: Vec::new(), used: 0 }
    }

    pub fn size(&self) -> usize {
        self.blocks.iter().map(|block| block.size).sum()
    }

    pub fn reserve(&mut self, size: u64) -> Result<(Location, &mut [u8])> {
        // A multiple of every texel's size, as copies to images need.
        let mut start = self.used.next_multiple_of(96);
        if self.blocks.last().is_none_or(|block| (start as u64).saturating_add(size) > block.size as u64) {
            self.blocks.push(HostBuffer::new(&self.gpu, size.max(STAGING_BYTES))?);
            start = 0;
        }
        self.used = start + size as usize;
        let block = self.blocks.last_mut().expect("there is a block by now");
        Ok(((*block.handle, start as u64), &mut block.bytes()[start..self.used]))
    }

    pub fn add(&mut self, bytes: &[u8]) -> Result<Location> {
        let (location, room) = self.reserve(bytes.len() as u64)?;
        room.copy_from_slice(bytes);
        Ok(location)
    }

    pub fn add_blob(&mut self, capture: &rdc_core::Capture, blob: rdc_core::Blob) -> Result<Location> {
        let (location, mut room) = self.reserve(blob.size)?;
        capture
            .pieces(blob, &mut |piece| room.split_off_mut(..piece.len()).unwrap_or_default().copy_from_slice(piece))?;
        Ok(location)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_is_chosen_by_its_properties() {
        let (local, host) = (Property::DEVICE_LOCAL, Property::HOST_VISIBLE | Property::HOST_COHERENT);
        let types = vec![Property::empty(), local | host, local, host, local | Property::PROTECTED];
        let allocator = Allocator { types, blocks: Vec::new(), open: HashMap::new() };
        assert_eq!(allocator.candidates(!0, Property::empty(), local), [2, 1, 0, 3]);
        assert_eq!(allocator.candidates(!0, host, host), [3, 1]);
        assert_eq!(allocator.candidates(0b1001, Property::empty(), local), [0, 3]);
    }
}
