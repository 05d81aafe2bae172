//! Buffers, and the map from each captured allocation to wherever its buffers now lie.

use std::{cell::Cell, collections::BTreeMap, ops::Range, rc::Rc};

use ash::vk::{self, BufferUsageFlags as Usage, MemoryPropertyFlags as Property};
use rdc_core::{ResourceId, api::vulkan::*};
use rdc_protocol::NoteKind;

use super::{
    device::Owned,
    fault::{Result, check, fits, invalid, missing},
    images::LinearImage,
    memory::{Location, Tenant},
    objects::{Object, Objects, Resolve, resolves},
};

/// The usages up to conditional rendering, transform feedback and device addresses. The rest are not replayed.
const KNOWN_USAGE: u32 = 0x2_1bff;

/// A run of captured memory that stays in one piece, because the buffers in it overlap.
pub struct Extent {
    pub captured: Range<u64>,
    /// A buffer of our own over all of it.
    pub window: Owned<vk::Buffer>,
    /// From the first byte that the frame may write to the last, and the first step that writes.
    pub written: Cell<Option<(u64, u64, usize)>>,
}

impl Extent {
    pub fn mark_written(&self, offset: u64, size: u64, step: usize) {
        let (start, end, first) = self.written.get().unwrap_or((u64::MAX, 0, step));
        self.written.set(Some((start.min(offset), end.max(offset + size), first)));
    }
}

#[derive(Default)]
pub struct Memory {
    /// In order, and apart.
    extents: Vec<Rc<Extent>>,
    /// Buffers that this device could not keep where they overlapped others.
    moved: Vec<Rc<Extent>>,
    pub linear_images: Vec<LinearImage>,
}

impl Memory {
    /// Each extent that has some of a captured range, with that part of the range.
    pub fn overlapping(&self, range: Range<u64>) -> impl Iterator<Item = (&Rc<Extent>, Range<u64>)> {
        let first = self.extents.partition_point(|extent| extent.captured.end <= range.start);
        let near = self.extents[first..].iter().take_while(move |extent| extent.captured.start < range.end);
        let shared = move |extent: &Extent| extent.captured.start.max(range.start)..extent.captured.end.min(range.end);
        near.chain(&self.moved).map(move |extent| (extent, shared(extent))).filter(|(_, shared)| !shared.is_empty())
    }
}

pub struct Buffer {
    pub id: ResourceId,
    pub handle: Owned<vk::Buffer>,
    pub size: u64,
    extent: Rc<Extent>,
    offset: u64,
}

impl Buffer {
    /// Where our own copies find a byte of it.
    pub fn at(&self, offset: u64) -> Location {
        (*self.extent.window, self.offset + offset)
    }

    /// Gives the size, which can be `VK_WHOLE_SIZE`, in bytes.
    pub fn check(&self, offset: u64, size: u64) -> Result<u64> {
        let size = if size == vk::WHOLE_SIZE { self.size.saturating_sub(offset) } else { size };
        check!(
            fits(offset, size, self.size),
            "{size} bytes at {offset} do not fit in the {} of buffer {}",
            self.size,
            self.id
        );
        Ok(size)
    }

    /// Whether any step of the frame may write some of a range.
    pub fn is_written(&self, offset: u64, size: u64) -> bool {
        let start = self.offset.saturating_add(offset);
        self.extent.written.get().is_some_and(|(first, end, _)| start < end && first < start.saturating_add(size))
    }

    /// The same, for a range that `step` writes.
    pub fn write(&self, offset: u64, size: u64, step: usize) -> Result<u64> {
        self.check(offset, size).inspect(|&size| self.extent.mark_written(self.offset + offset, size, step))
    }
}

impl Resolve for vk::Buffer {
    fn resolve(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        objects.buffer(id).map(|buffer| *buffer.handle)
    }
}

/// A buffer that has no memory yet.
struct Unbound {
    id: ResourceId,
    handle: Owned<vk::Buffer>,
    captured: Range<u64>,
    needs: vk::MemoryRequirements,
    has_address: bool,
}

impl Objects {
    pub fn create_buffers(&mut self) {
        let captured = self.defined.find::<VkEnumeratePhysicalDevices>(self.defined.device.physical_device);
        captured.iter().for_each(|gpu| self.pin_addresses(gpu));

        let mut by_memory = BTreeMap::<_, Vec<_>>::new();
        for call in self.defined.all::<VkCreateBuffer>() {
            match self.create_buffer(&call) {
                Ok((memory, buffer)) => by_memory.entry(memory).or_default().push(buffer),
                Err(fault) => _ = self.buffers.insert(call.buffer, Err(fault)),
            }
        }
        for (memory, buffers) in by_memory {
            let ids: Vec<_> = buffers.iter().map(|buffer| buffer.id).collect();
            if let Err(fault) = self.bind_all(memory, buffers, captured.as_deref()) {
                self.buffers.extend(ids.into_iter().map(|id| (id, Err(fault.clone()))));
            }
        }
    }

    fn create_buffer(&self, call: &VkCreateBuffer) -> Result<(ResourceId, Unbound)> {
        let (id, captured) = (call.buffer, &call.create_info);
        if captured.flags.contains(VkBufferCreateFlags::VK_BUFFER_CREATE_SPARSE_BINDING_BIT) {
            return Err(missing!("sparse resources, which rdscope does not replay"));
        }
        let &(memory, offset) = self.defined.binds.get(&id).ok_or_else(|| invalid!("buffer {id} has no memory"))?;
        let room = self.defined.get::<VkAllocateMemory>("memory", memory)?.allocate_info.allocation_size;
        check!(
            captured.size > 0 && fits(offset, captured.size, room.min(1 << 48)),
            "buffer {id} does not fit in its memory"
        );

        let usage =
            captured.next.find::<VkBufferUsageFlags2CreateInfo>().map_or(captured.usage.0, |more| more.usage.0 as u32);
        let mut usage = Usage::from_raw(usage & KNOWN_USAGE) | Usage::TRANSFER_DST;
        if !self.gpu.features.has("bufferDeviceAddress") {
            usage &= !Usage::SHADER_DEVICE_ADDRESS;
        }
        let mut info = vk::BufferCreateInfo::default().size(captured.size).usage(usage);
        let mut address = vk::BufferOpaqueCaptureAddressCreateInfo::default();
        if let Some(old) = captured
            .next
            .find::<VkBufferOpaqueCaptureAddressCreateInfo>()
            .filter(|_| self.addresses.pinned.contains_key(&memory))
        {
            address.opaque_capture_address = old.opaque_capture_address;
            info = info.flags(vk::BufferCreateFlags::DEVICE_ADDRESS_CAPTURE_REPLAY).push_next(&mut address);
        }
        let handle = self.gpu.own(unsafe { self.gpu.create_buffer(&info, None) })?;
        let needs = unsafe { self.gpu.get_buffer_memory_requirements(*handle) };
        let has_address = usage.contains(Usage::SHADER_DEVICE_ADDRESS);
        Ok((memory, Unbound { id, handle, captured: offset..offset + captured.size, needs, has_address }))
    }

    fn bind_all(
        &mut self,
        id: ResourceId,
        mut buffers: Vec<Unbound>,
        gpu: Option<&VkEnumeratePhysicalDevices>,
    ) -> Result<()> {
        let allocation = &self.defined.get::<VkAllocateMemory>("memory", id)?.allocate_info;
        let kind = gpu.and_then(|gpu| gpu.mem_props.memory_types.get(allocation.memory_type_index as usize));
        // Nothing maps it, so all that matters is the side of the bus that it is on.
        let wanted = kind.map(|kind| Property::from_raw(kind.property_flags.0));
        let wanted = wanted.filter(|flags| !flags.contains(Property::DEVICE_LOCAL)).unwrap_or(Property::DEVICE_LOCAL);
        let mut memory = Memory::default();
        if let Some(&pinned) = self.addresses.pinned.get(&id) {
            memory.extents.push(self.bind(buffers, 0, wanted, Some(pinned))?);
        } else {
            buffers.sort_by_key(|buffer| buffer.captured.start);
            let mut buffers = buffers.into_iter().peekable();
            while let Some(first) = buffers.next() {
                let Range { start, mut end } = first.captured;
                let mut together = vec![first];
                while let Some(next) = buffers.next_if(|next| next.captured.start < end) {
                    let place = next.captured.start;
                    if (place - start).is_multiple_of(next.needs.alignment) {
                        end = end.max(next.captured.end);
                        together.push(next);
                    } else {
                        let text = format!("buffer {} no longer shares memory with those that it overlapped", next.id);
                        self.note(NoteKind::Pixels, text);
                        memory.moved.push(self.bind(vec![next], place, wanted, None)?);
                    }
                }
                memory.extents.push(self.bind(together, start, wanted, None)?);
            }
        }
        self.memories.insert(id, memory);
        Ok(())
    }

    /// Gives `buffers` one extent, which begins at `start` of their captured memory.
    fn bind(
        &mut self,
        buffers: Vec<Unbound>,
        start: u64,
        wanted: Property,
        pinned: Option<vk::DeviceMemory>,
    ) -> Result<Rc<Extent>> {
        let end = buffers.iter().map(|buffer| buffer.captured.end).max().unwrap_or(start);
        // A fill covers whole words, but pinned memory may end with the last buffer.
        let size = (end - start).next_multiple_of(if pinned.is_some() { 1 } else { 4 });
        let window = self.gpu.transfer_buffer(size, Usage::empty())?;
        let mut needs = unsafe { self.gpu.get_buffer_memory_requirements(*window) };
        for buffer in &buffers {
            needs.size = needs.size.max(buffer.captured.start - start + buffer.needs.size);
            needs.alignment = needs.alignment.max(buffer.needs.alignment);
            needs.memory_type_bits &= buffer.needs.memory_type_bits;
        }
        let tenant =
            if buffers.iter().any(|buffer| buffer.has_address) { Tenant::AddressedBuffer } else { Tenant::Buffer };
        let (memory, base) = pinned.map_or_else(|| self.gpu.place(needs, wanted, tenant), |memory| Ok((memory, 0)))?;
        unsafe { self.gpu.bind_buffer_memory(*window, memory, base) }?;
        let extent = Rc::new(Extent { captured: start..end, window, written: Cell::default() });
        for Unbound { id, handle, captured, has_address, .. } in buffers {
            let (offset, size) = (captured.start - start, captured.end - captured.start);
            unsafe { self.gpu.bind_buffer_memory(*handle, memory, base + offset) }?;
            let buffer = Rc::new(Buffer { id, handle, size, extent: extent.clone(), offset });
            self.addresses.buffers.extend(has_address.then(|| buffer.clone()));
            self.buffers.insert(id, Ok(buffer));
        }
        Ok(extent)
    }
}

pub struct BufferView {
    pub handle: Owned<vk::BufferView>,
    pub buffer: Rc<Buffer>,
}

impl Object for BufferView {
    fn create(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        let view = &objects.defined.get::<VkCreateBufferView>("buffer view", id)?.create_info;
        let buffer = objects.buffer(view.buffer)?;
        buffer.check(view.offset, view.range)?;
        objects.note_alignment(view.offset, objects.gpu.limits().min_texel_buffer_offset_alignment);
        let info = vk::BufferViewCreateInfo::default().buffer(*buffer.handle).offset(view.offset).range(view.range);
        let info = info.format(vk::Format::from_raw(view.format.0.cast_signed()));
        Ok(Self { handle: objects.gpu.own(unsafe { objects.gpu.create_buffer_view(&info, None) })?, buffer })
    }
}

resolves!(BufferView, |view: BufferView| *view.handle);

impl Objects {
    /// Moving a buffer does not move the offsets into it.
    pub fn note_alignment(&self, offset: u64, alignment: u64) {
        if !offset.is_multiple_of(alignment.max(1)) {
            let text =
                format!("the frame binds buffers at offsets that this device needs to be multiples of {alignment}");
            self.note(NoteKind::Pixels, text);
        }
    }
}
