//! Replay's own buffers and short-lived memory, through which bytes go to and from the GPU.
//!
//! Soundness: each buffer is bound once, to memory that was allocated for its requirements and that it keeps.

use std::{rc::Rc, slice};

use ash::vk::{self, BufferUsageFlags as Usage, MemoryPropertyFlags as Property};
use rdc_core::{Blob, Capture};
use rdc_replay::Result;

use super::{
    device::Gpu,
    error::{OrFault, driver_fault},
    owned::Owned,
    queue::Location,
};

const STAGING_BLOCK_BYTES: u64 = 8 << 20;
/// A multiple of every texel's size, as copies to images need.
const STAGING_ALIGNMENT: usize = 96;

/// An allocation of its own, for something that goes before the replay does.
pub fn allocate_temporary(
    gpu: &Rc<Gpu>,
    needs: vk::MemoryRequirements,
    needed: Property,
    wanted: Property,
) -> Result<Owned<vk::DeviceMemory>> {
    let mut outcome = Err(driver_fault(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY));
    for memory_type in gpu.allocator.borrow().candidates(needs.memory_type_bits, needed, wanted) {
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(memory_type);
        outcome = unsafe { Owned::new(gpu, gpu.allocate_memory(&info, None)) };
        if outcome.is_ok() {
            break;
        }
    }
    outcome
}

/// A buffer with no memory yet, that can be copied to and from.
pub fn transfer_buffer(gpu: &Rc<Gpu>, size: u64, usage: Usage) -> Result<Owned<vk::Buffer>> {
    let info = vk::BufferCreateInfo::default().size(size).usage(usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
    unsafe { Owned::new(gpu, gpu.create_buffer(&info, None)) }
}

/// A buffer that the CPU can read and write.
pub struct HostBuffer {
    handle: Owned<vk::Buffer>,
    _memory: Owned<vk::DeviceMemory>,
    mapping: *mut u8,
    size: usize,
}

impl HostBuffer {
    pub fn new(gpu: &Rc<Gpu>, size: u64) -> Result<Self> {
        let handle = transfer_buffer(gpu, size.max(1), Usage::STORAGE_BUFFER | Usage::INDIRECT_BUFFER)?;
        let needs = unsafe { gpu.get_buffer_memory_requirements(*handle) };
        let mappable = Property::HOST_VISIBLE | Property::HOST_COHERENT;
        let memory = allocate_temporary(gpu, needs, mappable, mappable | Property::HOST_CACHED)?;
        unsafe { gpu.bind_buffer_memory(*handle, *memory, 0) }.or_fault()?;
        let mapping = unsafe { gpu.map_memory(*memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty()) }.or_fault()?;
        Ok(Self { handle, _memory: memory, mapping: mapping.cast(), size: size as usize })
    }

    pub fn start(&self) -> Location {
        Location::start_of(*self.handle)
    }

    pub fn size(&self) -> u64 {
        self.size as u64
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        unsafe { slice::from_raw_parts_mut(self.mapping, self.size) }
    }
}

/// Bytes on their way to the GPU. They stay until it is dropped.
pub struct Staging {
    gpu: Rc<Gpu>,
    blocks: Vec<HostBuffer>,
    /// How much of the last block is taken.
    used: usize,
}

/// Room in a [`Staging`], as the GPU and the CPU see it.
pub struct Reserved<'a> {
    pub location: Location,
    pub bytes: &'a mut [u8],
}

impl Staging {
    pub fn new(gpu: &Rc<Gpu>) -> Self {
        Self { gpu: gpu.clone(), blocks: Vec::new(), used: 0 }
    }

    pub fn size(&self) -> u64 {
        self.blocks.iter().map(HostBuffer::size).sum()
    }

    pub fn reserve(&mut self, size: u64) -> Result<Reserved<'_>> {
        let mut start = self.used.next_multiple_of(STAGING_ALIGNMENT);
        let end = (start as u64).saturating_add(size);
        if self.blocks.last().is_none_or(|block| end > block.size()) {
            self.blocks.push(HostBuffer::new(&self.gpu, size.max(STAGING_BLOCK_BYTES))?);
            start = 0;
        }
        self.used = start + size as usize;
        let block = self.blocks.last_mut().expect("there is a block by now");
        Ok(Reserved { location: block.start().plus(start as u64), bytes: &mut block.bytes()[start..self.used] })
    }

    pub fn add(&mut self, bytes: &[u8]) -> Result<Location> {
        let room = self.reserve(bytes.len() as u64)?;
        room.bytes.copy_from_slice(bytes);
        Ok(room.location)
    }

    pub fn add_blob(&mut self, capture: &Capture, blob: Blob) -> Result<Location> {
        let room = self.reserve(blob.size)?;
        let mut filled = 0;
        capture.pieces(blob, &mut |piece| {
            room.bytes[filled..filled + piece.len()].copy_from_slice(piece);
            filled += piece.len();
        })?;
        Ok(room.location)
    }
}
