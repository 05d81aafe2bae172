//! What happens outside command buffers: submissions, writes through mappings, and presents.

use std::{collections::HashMap, rc::Rc};

use ash::vk;
use rdc_core::{Blob, Chunk, ResourceId, api::vulkan::*, frame::Eid};
use rdc_protocol::{NoteKind, Subresource, Targets};

use super::{
    barriers::Scope,
    fault::{Result, check, fits},
    images::LinearImage,
    plan::{Handlers, Op, Planner, handlers},
};

#[derive(Default)]
pub struct Queues {
    first: Option<ResourceId>,
    /// The highest value waited for on each timeline semaphore, and the event that waits.
    awaited: HashMap<ResourceId, (u64, Option<Eid>)>,
}

type Points = Vec<(ResourceId, u64)>;

/// The queue of a batch, and the timeline values that it waits for and signals. Binary semaphores have 0.
fn semaphores(chunk: &Chunk, index: usize) -> Result<(ResourceId, [Points; 2])> {
    if Layout::of(chunk.id) == Some(Layout::VkQueueSubmit2) {
        let call: VkQueueSubmit2 = chunk.read()?;
        let batch = call.p_submits.into_iter().nth(index).unwrap_or_default();
        let sides = [batch.p_wait_semaphore_infos, batch.p_signal_semaphore_infos];
        return Ok((call.queue, sides.map(|side| side.iter().map(|one| (one.semaphore, one.value)).collect())));
    }
    let call: VkQueueSubmit = chunk.read()?;
    let batch = call.p_submits.into_iter().nth(index).unwrap_or_default();
    let values = batch.next.find::<VkTimelineSemaphoreSubmitInfo>().cloned().unwrap_or_default();
    let sides = [
        (batch.p_wait_semaphores, values.p_wait_semaphore_values),
        (batch.p_signal_semaphores, values.p_signal_semaphore_values),
    ];
    Ok((call.queue, sides.map(|(ids, values)| ids.into_iter().zip(values).collect())))
}

impl LinearImage {
    /// The copies that give it the captured bytes from `start` to `end`, where `start` is at `staged` of a buffer.
    pub fn rows(&self, start: u64, end: u64, staged: u64) -> Vec<vk::BufferImageCopy> {
        let (size, texel) = (self.image.info.extent, u64::from(self.image.format.block_bytes()));
        let layers = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let row = |y: u32| {
            let row = self.offset.checked_add(u64::from(y) * self.pitch)?;
            let (left, right) =
                (start.saturating_sub(row).div_ceil(texel), (end.checked_sub(row)? / texel).min(size.width.into()));
            let extent =
                vk::Extent3D { width: right.checked_sub(left).filter(|&width| width > 0)? as u32, height: 1, depth: 1 };
            let copy = vk::BufferImageCopy::default()
                .buffer_offset(staged + row + left * texel - start)
                .image_subresource(layers);
            Some(copy.image_offset(vk::Offset3D { x: left as i32, y: y as i32, z: 0 }).image_extent(extent))
        };
        (0..size.height).filter_map(row).collect()
    }

    pub const GUESS: &str = "the row pitch of linear images is not in the capture, so it is a guess";
}

impl Planner<'_> {
    pub fn batch(&mut self, chunk: &Chunk, index: u32) -> Result<Op> {
        self.outside_pass()?;
        let (queue, [waits, signals]) = semaphores(chunk, index as usize)?;
        if *self.queues.first.get_or_insert(queue) != queue {
            self.objects.note(NoteKind::Timing, "the frame's queues run as one, so their work does not overlap");
        }
        for (semaphore, value) in signals {
            if let Some(&(_, eid)) =
                self.queues.awaited.get(&semaphore).filter(|awaited| (1..=awaited.0).contains(&value))
            {
                let text = "a submission waits for a later one, but they run in the order in which they were made";
                self.objects.journal.note(NoteKind::Suspect, eid, text);
            }
        }
        self.queues.awaited.extend(waits.into_iter().map(|(semaphore, value)| (semaphore, (value, self.objects.eid))));
        Ok(Op::Wait)
    }

    /// The CPU would race with earlier work, so the bytes are staged now, and the GPU copies them in their turn.
    fn mapped_write(&mut self, id: ResourceId, start: u64, bytes: Blob) -> Result<Op> {
        self.outside_pass()?;
        let (objects, step) = (&*self.objects, self.objects.step);
        let Some(memory) = objects.memories.get(&id) else { return Ok(Op::None) };
        let room = objects.defined.get::<VkAllocateMemory>("memory", id)?.allocate_info.allocation_size;
        check!(
            fits(start, bytes.size, room),
            "{} bytes at {start} do not fit in the {room} of memory {id}",
            bytes.size
        );
        let (mut copies, mut uploads, end) = (Vec::new(), Vec::new(), start + bytes.size);
        for (extent, shared) in memory.overlapping(start..end) {
            let (offset, size) = (shared.start - extent.captured.start, shared.end - shared.start);
            let part = bytes.slice(shared.start - start, size).unwrap_or_default();
            extent.mark_written(offset, size, step);
            copies.push((self.staging.add_blob(&objects.capture, part)?, (*extent.window, offset), size));
        }
        for linear in memory.linear_images.iter().filter(|linear| !linear.rows(start, end, 0).is_empty()) {
            objects.note(NoteKind::Pixels, LinearImage::GUESS);
            linear.image.mark_written(step);
            let (buffer, staged) = self.staging.add_blob(&objects.capture, bytes)?;
            uploads.push((buffer, linear.image.clone(), linear.rows(start, end, staged)));
        }
        let gpu = objects.gpu.clone();
        Ok(Op::Plain(Box::new(move |commands| {
            gpu.barrier(commands, Scope::EVERYTHING);
            copies.iter().for_each(|&(from, to, size)| gpu.copy(commands, from, to, size));
            uploads.iter().for_each(|(buffer, image, rows)| gpu.upload(commands, *buffer, image, rows));
        })))
    }

    fn present(&mut self, image: ResourceId) -> Op {
        if let Some(resource) = image.non_null() {
            self.targets =
                Rc::new(Targets { colour: vec![Subresource { resource, ..Subresource::default() }], depth: None });
        }
        Op::None
    }
}

pub const CALLS: Handlers = handlers! { plan;
    VkUnmapMemory(call) => plan.mapped_write(call.memory, call.map_offset, call.map_data)?,
    VkUnmapMemory2(call) => plan.mapped_write(call.unmap_info.memory, call.map_offset, call.map_data)?,
    VkFlushMappedMemoryRanges(call) => plan.mapped_write(call.mem_range.memory, call.mem_range.offset, call.map_data)?,
    VkQueuePresentKHR(call) => plan.present(call.presented_image),
    CaptureEnd(call) => plan.present(call.presented_image),
    // These are calls of their own only when they have no batches.
    VkQueueSubmit(_) => plan.outside_pass().map(|()| Op::Wait)?,
    VkQueueSubmit2(_) => plan.outside_pass().map(|()| Op::Wait)?,
};
