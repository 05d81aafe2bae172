//! Creates every buffer and gives it memory. Buffers that overlapped in the capture stay together where they can.
//!
//! Soundness: a buffer has only usages that replay knows, lies inside its captured allocation, and is bound once, to
//! memory that was placed for the needs of all the buffers in it.

use std::{collections::BTreeMap, ops::Range, rc::Rc};

use ash::vk::{self, BufferUsageFlags as Usage, MemoryPropertyFlags as Property};
use rdc_core::{ResourceId, api::vulkan::*};
use rdc_protocol::NoteKind;
use rdc_replay::{Result, fault, require};

use super::{
    allocation::Allocation,
    buffer::{Buffer, Extent},
    store::Objects,
};
use crate::{
    driver::{OrFault, Owned, Placement, ResourceClass, memory},
    plan::fits,
};

/// The usages up to conditional rendering, transform feedback and device addresses. The rest are not replayed.
const KNOWN_USAGE: u32 = 0x2_1bff;
/// No address space is larger, and sums of such sizes cannot overflow.
const LARGEST_ALLOCATION: u64 = 1 << 48;

/// A buffer that has no memory yet.
struct Unbound {
    id: ResourceId,
    handle: Owned<vk::Buffer>,
    memory: ResourceId,
    /// Where it lay in that memory.
    captured: Range<u64>,
    needs: vk::MemoryRequirements,
    has_address: bool,
}

/// Where an extent's memory comes from.
#[derive(Clone, Copy)]
enum Backing {
    /// The whole allocation, at its captured address.
    Pinned(vk::DeviceMemory),
    /// Any memory, with these properties if there is such.
    Placed(Property),
}

/// It must come before any other allocation, which might take one of the captured addresses.
pub(super) fn create_all(objects: &mut Objects) {
    let definitions = &objects.definitions;
    let captured_gpu = definitions.find::<VkEnumeratePhysicalDevices>(definitions.device.physical_device);
    if let Some(captured_gpu) = &captured_gpu {
        unsafe { objects.addresses.pin(&objects.gpu, definitions, &captured_gpu.phys_props) };
    }

    let mut by_memory = BTreeMap::<_, Vec<_>>::new();
    for call in definitions.all::<VkCreateBuffer>() {
        match create(objects, call.buffer, &call.create_info) {
            Ok(buffer) => by_memory.entry(buffer.memory).or_default().push(buffer),
            Err(fault) => _ = objects.buffers.insert(call.buffer, Err(fault)),
        }
    }
    for (memory, buffers) in by_memory {
        let ids: Vec<_> = buffers.iter().map(|buffer| buffer.id).collect();
        if let Err(fault) = bind_allocation(objects, memory, buffers, captured_gpu.as_deref()) {
            objects.buffers.extend(ids.into_iter().map(|id| (id, Err(fault.clone()))));
        }
    }
}

fn create(objects: &Objects, id: ResourceId, captured: &VkBufferCreateInfo) -> Result<Unbound> {
    let gpu = &objects.gpu;
    let is_sparse = captured.flags.contains(VkBufferCreateFlags::VK_BUFFER_CREATE_SPARSE_BINDING_BIT);
    require!(!is_sparse, Unsupported, "sparse resources, which rdscope does not replay");
    let binding = objects.definitions.bindings.get(&id).ok_or_else(|| fault!(Invalid, "buffer {id} has no memory"))?;
    let room = objects.definitions.allocation_size(binding.memory)?.min(LARGEST_ALLOCATION);
    let is_inside = captured.size > 0 && fits(binding.offset, captured.size, room);
    require!(is_inside, Invalid, "buffer {id} does not fit in its memory");

    let newer_usage = captured.next.find::<VkBufferUsageFlags2CreateInfo>();
    let captured_usage = newer_usage.map_or(captured.usage.0, |info| info.usage.0 as u32);
    let mut usage = Usage::from_raw(captured_usage & KNOWN_USAGE) | Usage::TRANSFER_DST;
    if !gpu.features.has("bufferDeviceAddress") {
        usage &= !Usage::SHADER_DEVICE_ADDRESS;
    }
    let mut info = vk::BufferCreateInfo::default().size(captured.size).usage(usage);
    let mut address = vk::BufferOpaqueCaptureAddressCreateInfo::default();
    if objects.addresses.pinned.contains_key(&binding.memory)
        && let Some(captured) = captured.next.find::<VkBufferOpaqueCaptureAddressCreateInfo>()
    {
        address.opaque_capture_address = captured.opaque_capture_address;
        info = info.flags(vk::BufferCreateFlags::DEVICE_ADDRESS_CAPTURE_REPLAY).push_next(&mut address);
    }
    let handle = unsafe { Owned::new(gpu, gpu.create_buffer(&info, None)) }?;
    Ok(Unbound {
        id,
        memory: binding.memory,
        captured: binding.offset..binding.offset + captured.size,
        needs: unsafe { gpu.get_buffer_memory_requirements(*handle) },
        has_address: usage.contains(Usage::SHADER_DEVICE_ADDRESS),
        handle,
    })
}

/// Binds all the buffers of the captured allocation `id`.
fn bind_allocation(
    objects: &mut Objects,
    id: ResourceId,
    buffers: Vec<Unbound>,
    captured_gpu: Option<&VkEnumeratePhysicalDevices>,
) -> Result<()> {
    let allocation = if let Some(&pinned) = objects.addresses.pinned.get(&id) {
        let extent = bind_extent(objects, buffers, 0, Backing::Pinned(pinned))?;
        Allocation { extents: vec![extent], ..Allocation::default() }
    } else {
        let call = objects.definitions.get::<VkAllocateMemory>("memory", id)?;
        let wanted = wanted_properties(captured_gpu, call.allocate_info.memory_type_index);
        bind_in_extents(objects, buffers, Backing::Placed(wanted))?
    };
    objects.allocations.insert(id, allocation);
    Ok(())
}

/// Nothing maps the memory, so all that matters is the side of the bus that it was on.
fn wanted_properties(captured_gpu: Option<&VkEnumeratePhysicalDevices>, memory_type: u32) -> Property {
    let captured = captured_gpu.and_then(|gpu| gpu.mem_props.memory_types.get(memory_type as usize));
    match captured.map(|memory_type| Property::from_raw(memory_type.property_flags.0)) {
        Some(properties) if !properties.contains(Property::DEVICE_LOCAL) => properties,
        _ => Property::DEVICE_LOCAL,
    }
}

/// Gives an extent to each run of buffers that overlap.
fn bind_in_extents(objects: &mut Objects, mut buffers: Vec<Unbound>, backing: Backing) -> Result<Allocation> {
    let mut allocation = Allocation::default();
    buffers.sort_by_key(|buffer| buffer.captured.start);
    let mut buffers = buffers.into_iter().peekable();
    while let Some(first) = buffers.next() {
        let Range { start, mut end } = first.captured;
        let mut together = vec![first];
        while let Some(next) = buffers.next_if(|next| next.captured.start < end) {
            let next_start = next.captured.start;
            if (next_start - start).is_multiple_of(next.needs.alignment) {
                end = end.max(next.captured.end);
                together.push(next);
            } else {
                let text = format!("buffer {} no longer shares memory with those that it overlapped", next.id);
                objects.cursor.note(NoteKind::Pixels, text);
                allocation.moved.push(bind_extent(objects, vec![next], next_start, backing)?);
            }
        }
        allocation.extents.push(bind_extent(objects, together, start, backing)?);
    }
    Ok(allocation)
}

/// Gives `buffers` one extent, which begins at `start` of their captured memory.
fn bind_extent(objects: &mut Objects, buffers: Vec<Unbound>, start: u64, backing: Backing) -> Result<Rc<Extent>> {
    let gpu = &objects.gpu;
    let end = buffers.iter().map(|buffer| buffer.captured.end).max().unwrap_or(start);
    // A fill covers whole words, but pinned memory may end with the last buffer.
    let size = match backing {
        Backing::Pinned(_) => end - start,
        Backing::Placed(_) => (end - start).next_multiple_of(4),
    };
    let window = memory::transfer_buffer(gpu, size, Usage::empty())?;

    let mut needs = unsafe { gpu.get_buffer_memory_requirements(*window) };
    for buffer in &buffers {
        needs.size = needs.size.max(buffer.captured.start - start + buffer.needs.size);
        needs.alignment = needs.alignment.max(buffer.needs.alignment);
        needs.memory_type_bits &= buffer.needs.memory_type_bits;
    }
    let has_address = buffers.iter().any(|buffer| buffer.has_address);
    let class = if has_address { ResourceClass::AddressedBuffer } else { ResourceClass::Buffer };
    let place = match backing {
        Backing::Pinned(memory) => Placement { memory, offset: 0 },
        Backing::Placed(wanted) => gpu.place(needs, wanted, class)?,
    };
    unsafe { gpu.bind_buffer_memory(*window, place.memory, place.offset) }.or_fault()?;

    let extent = Rc::new(Extent::new(start..end, window));
    for Unbound { id, handle, captured, has_address, .. } in buffers {
        let offset = captured.start - start;
        unsafe { gpu.bind_buffer_memory(*handle, place.memory, place.offset + offset) }.or_fault()?;
        let buffer =
            Rc::new(Buffer { id, handle, size: captured.end - captured.start, extent: extent.clone(), offset });
        if has_address {
            objects.addresses.buffers.push(buffer.clone());
        }
        objects.buffers.insert(id, Ok(buffer));
    }
    Ok(extent)
}
