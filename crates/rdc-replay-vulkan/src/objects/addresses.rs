//! Buffer device addresses. The GPU that made the capture can give buffers their old ones. On any other, shaders look
//! up the new ones in a table.
//!
//! Soundness: addresses are pinned only with the feature for that, and asked only of bound buffers that have one.

use std::{cmp::Reverse, collections::HashMap, rc::Rc};

use ash::vk::{self, MemoryAllocateFlags};
use rdc_core::{ResourceId, api::vulkan::*};
use rdc_protocol::NoteKind;
use rdc_replay::{Result, fault, require};
use rdc_shader::spirv::{
    Module,
    addresses::{self as rewriting, Table},
};

use super::{buffer::Buffer, cursor::Cursor};
use crate::{
    driver::{CommandBuffer, Gpu, Location, OrFault, Owned, ResourceClass, Staging, memory},
    plan::Definitions,
};

/// As much as one load or store is taken to touch.
const STRAY_BYTES: u64 = 64 << 10;

#[derive(Default)]
pub struct Addresses {
    /// The allocations that have their captured addresses again: all that had one, or none.
    pub(super) pinned: HashMap<ResourceId, vk::DeviceMemory>,
    /// The buffers that have an address.
    pub(super) buffers: Vec<Rc<Buffer>>,
    table: Option<AddressTable>,
    /// Some shader writes through an address, so all of `buffers` count as written.
    pub(super) are_written: bool,
}

impl Addresses {
    /// Gives allocations their captured addresses, if this is the GPU that made the capture.
    ///
    /// # Safety
    /// Nothing has been allocated yet. If any address is refused, all of the device's memory is freed again.
    pub(super) unsafe fn pin(&mut self, gpu: &Gpu, definitions: &Definitions, captured: &VkPhysicalDeviceProperties) {
        let is_same_gpu =
            captured.vendor_id == gpu.properties.vendor_id && captured.device_id == gpu.properties.device_id;
        if !is_same_gpu || !gpu.features.has("bufferDeviceAddressCaptureReplay") {
            return;
        }
        let mut allocator = gpu.allocator.borrow_mut();
        for call in definitions.all::<VkAllocateMemory>() {
            let Some(address) = captured_address(&call) else { continue };
            let mut address = vk::MemoryOpaqueCaptureAddressAllocateInfo::default().opaque_capture_address(address);
            let mut flags = vk::MemoryAllocateFlagsInfo::default()
                .flags(MemoryAllocateFlags::DEVICE_ADDRESS | MemoryAllocateFlags::DEVICE_ADDRESS_CAPTURE_REPLAY);
            let info = vk::MemoryAllocateInfo::default()
                .allocation_size(call.allocate_info.allocation_size)
                .memory_type_index(call.allocate_info.memory_type_index)
                .push_next(&mut address)
                .push_next(&mut flags);
            let Ok(memory) = (unsafe { allocator.allocate(gpu, &info) }) else {
                // Shaders will be rewritten instead, with a note that says so.
                self.pinned.clear();
                unsafe { allocator.free_all(gpu) };
                return;
            };
            self.pinned.insert(call.memory, memory);
        }
    }

    /// Makes a shader that uses device addresses reach the buffers that it reached in the capture.
    pub(super) fn adapt_shader(
        &mut self,
        gpu: &Rc<Gpu>,
        definitions: &Definitions,
        cursor: &Cursor,
        module: Module,
    ) -> Result<Vec<u32>> {
        if !self.are_written && rewriting::writes(module) {
            self.are_written = true;
            for buffer in &self.buffers {
                buffer.mark_written(cursor.step);
            }
        }
        if !self.pinned.is_empty() {
            return Ok(module.to_words());
        }
        let table = self.table(gpu, definitions, cursor)?;
        rewriting::translate(module, table).map_err(|error| fault!(Invalid, "{error}"))
    }

    fn table(&mut self, gpu: &Rc<Gpu>, definitions: &Definitions, cursor: &Cursor) -> Result<Table> {
        if let Some(uploaded) = &self.table {
            return Ok(uploaded.table);
        }
        require!(
            gpu.features.has("shaderInt64"),
            Unsupported,
            "the feature shaderInt64, to translate device addresses"
        );
        let text = "device addresses are translated in shaders, taking the capturing driver's opaque ones to be real";
        cursor.note(NoteKind::Pixels, text);
        let mut rows = Vec::new();
        for buffer in &self.buffers {
            if let Some(row) = Row::of(gpu, definitions, buffer) {
                rows.push(row);
            } else {
                let text = format!("the capture lacks the address of buffer {}, so no pointer reaches it", buffer.id);
                cursor.note(NoteKind::Suspect, text);
            }
        }
        Ok(self.table.insert(AddressTable::upload(gpu, rows)?).table)
    }
}

fn captured_address(memory: &VkAllocateMemory) -> Option<u64> {
    let info = memory.allocate_info.next.find::<VkMemoryOpaqueCaptureAddressAllocateInfo>()?;
    Some(info.opaque_capture_address).filter(|&address| address != 0)
}

/// # Safety
/// `buffer` is bound, and has the usage `SHADER_DEVICE_ADDRESS`.
pub unsafe fn address_of(gpu: &Gpu, buffer: vk::Buffer) -> u64 {
    unsafe { gpu.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(buffer)) }
}

/// A buffer's addresses in the capture and in replay.
#[derive(Clone, Copy)]
pub struct Row {
    pub captured: u64,
    pub size: u64,
    pub live: u64,
}

impl Row {
    /// It comes after every address, and covers none.
    const PADDING: Self = Self { captured: u64::MAX, size: 0, live: 0 };

    fn of(gpu: &Gpu, definitions: &Definitions, buffer: &Buffer) -> Option<Self> {
        let binding = definitions.bindings.get(&buffer.id)?;
        let allocation = definitions.find::<VkAllocateMemory>(binding.memory)?;
        let captured = captured_address(&allocation)?.checked_add(binding.offset)?;
        Some(Self { captured, size: buffer.size, live: unsafe { address_of(gpu, *buffer.handle) } })
    }

    fn captured_end(&self) -> u64 {
        self.captured.saturating_add(self.size)
    }
}

/// The rows in device memory, after some room for the accesses that no row covers.
pub struct AddressTable {
    pub table: Table,
    _buffer: Owned<vk::Buffer>,
}

impl AddressTable {
    pub fn upload(gpu: &Rc<Gpu>, mut rows: Vec<Row>) -> Result<Self> {
        // A search finds the last row that starts early enough, so none may lie wholly inside another.
        rows.sort_by_key(|row| (row.captured, Reverse(row.size)));
        rows.dedup_by(|next, last| next.captured_end() <= last.captured_end());
        rows.resize(rows.len().next_power_of_two(), Row::PADDING);
        let mut bytes = vec![0; STRAY_BYTES as usize];
        for row in &rows {
            bytes.extend([row.captured, row.size, row.live].map(u64::to_ne_bytes).as_flattened());
        }
        let size = bytes.len() as u64;

        let buffer = memory::transfer_buffer(gpu, size, vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS)?;
        let needs = unsafe { gpu.get_buffer_memory_requirements(*buffer) };
        let place = gpu.place(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL, ResourceClass::AddressedBuffer)?;
        unsafe { gpu.bind_buffer_memory(*buffer, place.memory, place.offset) }.or_fault()?;

        let mut staging = Staging::new(gpu);
        let commands = CommandBuffer::begin(gpu)?;
        let staged = staging.add(&bytes)?;
        unsafe { commands.copy(staged, Location::start_of(*buffer), size) };
        commands.full_barrier();
        commands.run()?;

        let stray = unsafe { address_of(gpu, *buffer) };
        Ok(Self { table: Table { address: stray + STRAY_BYTES, rows: rows.len() as u64, stray }, _buffer: buffer })
    }
}
