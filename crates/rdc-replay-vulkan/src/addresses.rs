//! Buffer device addresses. The GPU that made the capture can give buffers their old ones. On any other, shaders look up
//! the new ones in a table.

use std::{collections::HashMap, rc::Rc};

use ash::vk::{self, BufferUsageFlags as Usage, MemoryPropertyFlags as Property};
use rdc_core::{ResourceId, api::vulkan::*};
use rdc_protocol::NoteKind;

use super::{
    barriers::Scope,
    buffers::Buffer,
    device::{Gpu, Owned},
    fault::{Result, missing},
    memory::{Staging, Tenant},
    objects::Objects,
    pointers::{self, Table},
};

/// As much as one load or store is taken to touch.
const STRAY_BYTES: u64 = 64 << 10;

#[derive(Default)]
pub struct Addresses {
    /// The allocations that have their captured addresses again: all that had one, or none.
    pub pinned: HashMap<ResourceId, vk::DeviceMemory>,
    /// The buffers that have an address.
    pub buffers: Vec<Rc<Buffer>>,
    table: Option<(Table, Owned<vk::Buffer>)>,
    are_written: bool,
}

fn captured_address(memory: &VkAllocateMemory) -> Option<u64> {
    let info = memory.allocate_info.next.find::<VkMemoryOpaqueCaptureAddressAllocateInfo>();
    info.map(|info| info.opaque_capture_address).filter(|&address| address != 0)
}

impl Gpu {
    pub fn address_of(&self, buffer: vk::Buffer) -> u64 {
        unsafe { self.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(buffer)) }
    }

    /// Each row has a captured address, a size and a live address.
    pub fn address_table(self: &Rc<Self>, mut rows: Vec<[u64; 3]>) -> Result<(Table, Owned<vk::Buffer>)> {
        // A search finds the last row that starts early enough, so none may lie wholly inside another.
        rows.sort_by_key(|&[start, size, _]| (start, !size));
        rows.dedup_by(|next, last| next[0].saturating_add(next[1]) <= last[0].saturating_add(last[1]));
        rows.resize(rows.len().next_power_of_two(), [u64::MAX, 0, 0]);
        let mut bytes = vec![0; STRAY_BYTES as usize];
        bytes.extend(rows.as_flattened().iter().flat_map(|word| word.to_ne_bytes()));

        let buffer = self.transfer_buffer(bytes.len() as u64, Usage::SHADER_DEVICE_ADDRESS)?;
        let needs = unsafe { self.get_buffer_memory_requirements(*buffer) };
        let (memory, offset) = self.place(needs, Property::DEVICE_LOCAL, Tenant::AddressedBuffer)?;
        unsafe { self.bind_buffer_memory(*buffer, memory, offset) }?;
        let (mut staging, commands) = (Staging::new(self), self.commands()?);
        self.copy(commands.handle, staging.add(&bytes)?, (*buffer, 0), bytes.len() as u64);
        self.barrier(commands.handle, Scope::EVERYTHING);
        commands.run()?;
        let stray = self.address_of(*buffer);
        Ok((Table { address: stray + STRAY_BYTES, rows: rows.len() as u64, stray }, buffer))
    }
}

impl Objects {
    /// It comes before any other allocation, which might take one of the addresses.
    pub fn pin_addresses(&mut self, captured: &VkEnumeratePhysicalDevices) {
        let (gpu, then) = (&self.gpu, &captured.phys_props);
        let is_same = (then.vendor_id, then.device_id) == (gpu.properties.vendor_id, gpu.properties.device_id);
        if !is_same || !gpu.features.has("bufferDeviceAddressCaptureReplay") {
            return;
        }
        let allocator = &mut *gpu.allocator.borrow_mut();
        let pinned = self.defined.all::<VkAllocateMemory>().into_iter().filter_map(|call| {
            let old = captured_address(&call)?;
            let mut address = vk::MemoryOpaqueCaptureAddressAllocateInfo::default().opaque_capture_address(old);
            let flags =
                vk::MemoryAllocateFlags::DEVICE_ADDRESS | vk::MemoryAllocateFlags::DEVICE_ADDRESS_CAPTURE_REPLAY;
            let mut flags = vk::MemoryAllocateFlagsInfo::default().flags(flags);
            let info = vk::MemoryAllocateInfo::default().allocation_size(call.allocate_info.allocation_size);
            let info = info.memory_type_index(call.allocate_info.memory_type_index);
            let memory = allocator.allocate(gpu, &info.push_next(&mut address).push_next(&mut flags));
            Some(memory.map(|memory| (call.memory, memory)))
        });
        match pinned.collect() {
            Ok(pinned) => self.addresses.pinned = pinned,
            Err(_) => allocator.free(gpu),
        }
    }

    /// Makes a shader that uses device addresses reach the buffers that it reached in the capture.
    pub fn with_live_pointers(&mut self, words: Vec<u32>) -> Result<Vec<u32>> {
        if !self.gpu.features.has("bufferDeviceAddress") {
            return Err(missing!("the feature bufferDeviceAddress"));
        }
        if !self.addresses.are_written && pointers::writes(&words)? {
            self.addresses.are_written = true;
            self.addresses.buffers.iter().try_for_each(|buffer| buffer.write(0, buffer.size, self.step).map(drop))?;
        }
        if self.addresses.pinned.is_empty() { pointers::translate(&words, self.address_table()?) } else { Ok(words) }
    }

    fn address_table(&mut self) -> Result<Table> {
        if let Some((table, _)) = self.addresses.table {
            return Ok(table);
        }
        if !self.gpu.features.has("shaderInt64") {
            return Err(missing!("the feature shaderInt64, to translate device addresses"));
        }
        let text = "device addresses are translated in shaders, taking the capturing driver's opaque ones to be real";
        self.note(NoteKind::Pixels, text);
        let row = |buffer: &Rc<Buffer>| {
            let &(memory, offset) = self.defined.binds.get(&buffer.id)?;
            let start = captured_address(&*self.defined.find(memory)?)?.checked_add(offset)?;
            Some([start, buffer.size, self.gpu.address_of(*buffer.handle)])
        };
        let made = self.gpu.address_table(self.addresses.buffers.iter().filter_map(row).collect())?;
        Ok(self.addresses.table.insert(made).0)
    }
}
