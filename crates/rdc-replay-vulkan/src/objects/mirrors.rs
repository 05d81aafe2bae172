//! Mirrors of buffers that the frame binds at offsets which this device does not allow. A GPU can stop at such a one.
//!
//! One buffer can be bound at many offsets, so moving it would not help. A mirror has the same bytes, each a little
//! nearer to its start, which aligns all the offsets that were out by that much.
//!
//! Soundness: a mirror is bound once, to memory that was placed for it. A range lies inside both it and its buffer.

use std::{collections::HashMap, ops::Range, rc::Rc};

use ash::vk::{self, BufferUsageFlags as Usage, DescriptorType as Type};
use rdc_core::meaning::vulkan::{Descriptor, is_buffer, is_texel_buffer};
use rdc_protocol::NoteKind;
use rdc_replay::Result;

use super::{
    buffer::Buffer,
    store::{Key, Objects},
    views::BufferView,
};
use crate::{
    driver::{Location, OrFault, Owned, ResourceClass, memory},
    plan::descriptors::{alignment, descriptor_type},
};

const READ_NOTE: &str =
    "buffers are bound at offsets that this device does not allow, so each pass and dispatch uses aligned copies";
const WRITE_NOTE: &str = "storage buffers are bound at offsets that this device does not allow. Within one pass or \
    dispatch, their aligned copies do not share writes with bindings that overlap them";

pub struct Mirror {
    handle: Owned<vk::Buffer>,
    pub original: Rc<Buffer>,
    /// The byte of the original that the mirror begins with.
    pub shift: u64,
}

impl Mirror {
    fn new(objects: &Objects, original: Rc<Buffer>, shift: u64) -> Result<Self> {
        let gpu = &objects.gpu;
        let usage =
            Usage::UNIFORM_BUFFER | Usage::STORAGE_BUFFER | Usage::UNIFORM_TEXEL_BUFFER | Usage::STORAGE_TEXEL_BUFFER;
        let handle = memory::transfer_buffer(gpu, (original.size - shift).max(1), usage)?;
        let needs = unsafe { gpu.get_buffer_memory_requirements(*handle) };
        let place = gpu.place(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL, ResourceClass::Buffer)?;
        unsafe { gpu.bind_buffer_memory(*handle, place.memory, place.offset) }.or_fault()?;
        objects.cursor.note(NoteKind::Timing, READ_NOTE);
        Ok(Self { handle, original, shift })
    }

    /// The mirror in which `offset` is aligned, unless it is so already. `offset` has been checked.
    fn aligning(objects: &mut Objects, buffer: &Rc<Buffer>, offset: u64, alignment: u64) -> Result<Option<Rc<Self>>> {
        let shift = offset % alignment.max(1);
        if shift == 0 {
            return Ok(None);
        }
        let key = Key::Shifted { buffer: buffer.id, shift };
        objects.get_or(key, &|objects| Self::new(objects, buffer.clone(), shift)).map(Some)
    }

    /// Where it has a byte of the original.
    pub fn at(&self, offset: u64) -> Location {
        Location { buffer: *self.handle, offset: offset - self.shift }
    }
}

/// The part of a mirror that a descriptor names. It must be brought up to date before each use.
#[derive(Clone)]
pub struct MirroredRange {
    pub mirror: Rc<Mirror>,
    /// In the original.
    pub bytes: Range<u64>,
    pub is_writable: bool,
}

/// Where shaders find a buffer from `offset` on: in the buffer itself, or in a mirror. `offset` has been checked.
pub(super) fn aligned(objects: &mut Objects, buffer: &Rc<Buffer>, offset: u64, alignment: u64) -> Result<Location> {
    Ok(match Mirror::aligning(objects, buffer, offset, alignment)? {
        Some(mirror) => mirror.at(offset),
        None => Location { buffer: *buffer.handle, offset },
    })
}

/// The buffer whose bytes a descriptor reaches through some handle.
pub struct Origin {
    pub buffer: Rc<Buffer>,
    /// The byte of the buffer that the handle begins with.
    pub shift: u64,
}

/// The origin of every buffer and every mirror, by its handle.
pub fn origins(objects: &Objects) -> HashMap<vk::Buffer, Origin> {
    let buffers = objects.buffers.values().flatten().map(|it| (*it.handle, Origin { buffer: it.clone(), shift: 0 }));
    let mirrors =
        objects.all::<Mirror>().map(|it| (*it.handle, Origin { buffer: it.original.clone(), shift: it.shift }));
    buffers.chain(mirrors).collect()
}

/// The ranges of mirrors that descriptors name.
pub fn ranges(objects: &mut Objects, descriptors: &[Descriptor]) -> Result<Vec<MirroredRange>> {
    let mut ranges = Vec::new();
    for &descriptor in descriptors {
        let Some(BoundRange { buffer, bytes, alignment }) = BoundRange::of(objects, descriptor) else { continue };
        let Some(mirror) = Mirror::aligning(objects, &buffer, bytes.start, alignment)? else { continue };
        let is_writable = matches!(
            descriptor.kind.map(descriptor_type),
            Some(Type::STORAGE_BUFFER | Type::STORAGE_BUFFER_DYNAMIC | Type::STORAGE_TEXEL_BUFFER)
        );
        if is_writable {
            objects.cursor.note(NoteKind::Pixels, WRITE_NOTE);
        }
        ranges.push(MirroredRange { mirror, bytes, is_writable });
    }
    Ok(ranges)
}

struct BoundRange {
    buffer: Rc<Buffer>,
    bytes: Range<u64>,
    alignment: u64,
}

impl BoundRange {
    /// Gives `None` also for a faulty descriptor, which was left blank with a note when it was written.
    fn of(objects: &mut Objects, descriptor: Descriptor) -> Option<Self> {
        let kind = descriptor.kind.filter(|_| !descriptor.resource.is_null())?;
        if is_texel_buffer(kind) {
            let view = objects.get::<BufferView>(descriptor.resource).ok()?;
            let alignment = objects.gpu.limits().min_texel_buffer_offset_alignment;
            return Some(Self { buffer: view.buffer.clone(), bytes: view.bytes.clone(), alignment });
        }
        if !is_buffer(kind) {
            return None;
        }
        let buffer = objects.buffer(descriptor.resource).ok()?;
        let Descriptor { offset, range, .. } = descriptor;
        let bytes = offset..offset.saturating_add(range).min(buffer.size);
        let alignment = alignment(descriptor_type(kind), objects.gpu.limits());
        (!bytes.is_empty()).then_some(Self { buffer, bytes, alignment })
    }
}
