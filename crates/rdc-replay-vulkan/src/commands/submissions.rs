//! What happens outside command buffers: submissions, writes through mappings, descriptor updates, and presents.
//!
//! Soundness: a mapped write has been checked against its allocation, and each of its copies lies inside one extent or
//! one linear image.

use std::{collections::HashMap, rc::Rc};

use ash::vk;
use rdc_core::{Chunk, ResourceId, api::vulkan::*, frame::Eid};
use rdc_protocol::{NoteKind, Subresource, Targets};
use rdc_replay::{Result, require};

use super::context::Context;
use crate::{
    contents::copies,
    driver::{CommandBuffer, Location},
    objects::{Image, LinearImage},
    plan::{Batch, MappedWrite, fits, misrouted},
};

/// Watches for what is lost when all submissions run on one queue, in the order in which they were made.
#[derive(Default)]
pub struct Queues {
    first: Option<ResourceId>,
    /// The last wait for each semaphore.
    waits: HashMap<ResourceId, Wait>,
}

struct Wait {
    value: u64,
    eid: Option<Eid>,
}

impl Queues {
    pub fn submit(&mut self, context: &Context, batch: &Batch) {
        let cursor = &context.objects.cursor;
        if *self.first.get_or_insert(batch.queue) != batch.queue {
            cursor.note(NoteKind::Timing, "the frame's queues run as one, so their work does not overlap");
        }
        for signal in &batch.signals {
            if let Some(wait) = self.waits.get(&signal.semaphore)
                && (1..=wait.value).contains(&signal.value)
            {
                let text = "a submission waits for a later one, but they run in the order in which they were made";
                cursor.journal.note(NoteKind::Suspect, wait.eid, text);
            }
        }
        for wait in &batch.waits {
            self.waits.insert(wait.semaphore, Wait { value: wait.value, eid: cursor.eid });
        }
    }
}

/// Checks a submission that has no batches.
pub fn check_empty(context: &Context, layout: Layout, chunk: &Chunk) -> Result<()> {
    match layout {
        Layout::VkQueueSubmit => _ = chunk.read::<VkQueueSubmit>()?,
        Layout::VkQueueSubmit2 => _ = chunk.read::<VkQueueSubmit2>()?,
        _ => return Err(misrouted()),
    }
    context.require_no_pass()
}

/// The presented image becomes the event's target.
pub fn present(context: &mut Context, layout: Layout, chunk: &Chunk) -> Result<()> {
    let image = match layout {
        Layout::VkQueuePresentKHR => chunk.read::<VkQueuePresentKHR>()?.presented_image,
        Layout::CaptureEnd => chunk.read::<CaptureEnd>()?.presented_image,
        _ => return Err(misrouted()),
    };
    if let Some(resource) = image.non_null() {
        let colour = vec![Subresource { resource, ..Subresource::default() }];
        context.targets = Rc::new(Targets { colour, depth: None });
    }
    Ok(())
}

/// Plays an update now. It leaves nothing to record.
pub fn update_sets(context: &mut Context, layout: Layout, chunk: &Chunk) -> Result<()> {
    match layout {
        Layout::VkUpdateDescriptorSets => {
            let call: VkUpdateDescriptorSets = chunk.read()?;
            for write in &call.p_descriptor_writes {
                context.sets.write(context.objects, write.dst_set, write)?;
            }
            for copy in &call.p_descriptor_copies {
                context.sets.copy(context.objects, copy)?;
            }
        }
        Layout::VkUpdateDescriptorSetWithTemplate => {
            let call: VkUpdateDescriptorSetWithTemplate = chunk.read()?;
            for write in &call.writes {
                context.sets.write(context.objects, call.descriptor_set, write)?;
            }
        }
        _ => return Err(misrouted()),
    }
    Ok(())
}

/// A mapped write. The CPU would race with earlier work, so the GPU copies the bytes in their turn.
#[derive(Default)]
pub struct StagedWrite {
    to_buffers: Vec<BufferCopy>,
    to_images: Vec<ImageUpload>,
    /// The bytes that the program wrote.
    size: u64,
}

struct BufferCopy {
    from: Location,
    to: Location,
    size: u64,
}

struct ImageUpload {
    from: vk::Buffer,
    to: Rc<Image>,
    rows: Vec<vk::BufferImageCopy>,
}

impl StagedWrite {
    /// Gives `None` for an allocation that no buffer or linear image lies in.
    pub fn new(context: &mut Context, write: &MappedWrite) -> Result<Option<Self>> {
        context.require_no_pass()?;
        let objects = &*context.objects;
        let MappedWrite { memory: id, offset: start, bytes } = *write;
        let Some(allocation) = objects.allocations.get(&id) else { return Ok(None) };
        let room = objects.definitions.allocation_size(id)?;
        let size = bytes.size;
        require!(fits(start, size, room), Invalid, "{size} bytes at {start} do not fit in the {room} of memory {id}");
        let range = start..start + size;

        let mut staged = Self { size, ..Self::default() };
        for overlap in allocation.overlaps(range.clone()) {
            let offset = overlap.captured.start - overlap.extent.captured.start;
            let size = overlap.captured.end - overlap.captured.start;
            overlap.extent.mark_written(offset, size, objects.cursor.step);
            let part = bytes.slice(overlap.captured.start - start, size).unwrap_or_default();
            let from = context.staging.add_blob(&objects.capture, part)?;
            staged.to_buffers.push(BufferCopy { from, to: overlap.extent.at(offset), size });
        }
        for linear in &allocation.linear_images {
            if linear.row_copies(range.clone(), 0).is_empty() {
                continue;
            }
            objects.cursor.note(NoteKind::Pixels, LinearImage::PITCH_NOTE);
            linear.image.mark_written(objects.cursor.step);
            let from = context.staging.add_blob(&objects.capture, bytes)?;
            let rows = linear.row_copies(range.clone(), from.offset);
            staged.to_images.push(ImageUpload { from: from.buffer, to: linear.image.clone(), rows });
        }
        Ok(Some(staged))
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn record(&self, commands: &CommandBuffer) {
        commands.full_barrier();
        for &BufferCopy { from, to, size } in &self.to_buffers {
            unsafe { commands.copy(from, to, size) };
        }
        for ImageUpload { from, to, rows } in &self.to_images {
            unsafe { copies::upload(commands, *from, to, rows) };
        }
    }
}
