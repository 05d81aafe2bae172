//! Gives resources what they held at the start of the frame: all of them once, and then only those that it wrote.

use std::{collections::HashMap, mem, rc::Rc};

use ash::vk::{self, ImageLayout};
use rdc_core::{Blob, ResourceId, api::vulkan::*};
use rdc_protocol::NoteKind;

use super::{
    barriers::{Scope, Transitions},
    buffers::Extent,
    device::{Commands, Gpu},
    fault::{Fault, Result, invalid},
    formats,
    images::{Image, LinearImage},
    lower::without_window,
    memory::{Location, Staging},
    multisample::{Samples, Temporary},
    objects::Objects,
    plan::Plan,
};

/// Uploads go to the GPU whenever this much is waiting.
const BATCH_BYTES: usize = 64 << 20;
const FILLING: ImageLayout = ImageLayout::TRANSFER_DST_OPTIMAL;

/// Where an image's first contents come from.
#[derive(Default)]
struct Fill {
    is_cleared: bool,
    copies: Vec<(vk::Buffer, vk::BufferImageCopy)>,
    /// No copy from a buffer reaches a multisampled image.
    twin: Option<Temporary>,
}

struct Start {
    image: Rc<Image>,
    layouts: Vec<ImageLayout>,
    /// Kept only if the frame writes the image.
    fill: Fill,
}

pub struct Pristine {
    images: Vec<Start>,
    /// The extents that the frame writes, each with a copy of that part.
    buffers: Vec<(Rc<Extent>, Location)>,
    staging: Staging,
}

/// Uploads that nothing needs once they have run.
struct Batch {
    commands: Commands,
    staging: Staging,
    twins: Vec<Temporary>,
}

impl Batch {
    fn new(gpu: &Rc<Gpu>) -> Result<Self> {
        let commands = gpu.commands()?;
        gpu.barrier(commands.handle, Scope::EVERYTHING);
        Ok(Self { commands, staging: Staging::new(gpu), twins: Vec::new() })
    }

    fn run_if_full(&mut self, objects: &Objects) -> Result<()> {
        objects.journal.progress(0, 1);
        if self.staging.size() < BATCH_BYTES {
            return Ok(());
        }
        let full = mem::replace(self, Self::new(&objects.gpu)?);
        full.commands.run()
    }
}

impl Pristine {
    pub fn load(objects: &Objects, samples: &Samples) -> Result<Self> {
        let gpu = &objects.gpu;
        let mut pristine = Self { images: Vec::new(), buffers: Vec::new(), staging: Staging::new(gpu) };
        let (mut batch, mut layouts) = (Batch::new(gpu)?, start_layouts(objects));
        let saved = |id| objects.defined.contents.get(&id).map(|saved| saved.contents).unwrap_or_default();
        // In the order of the stream, which is then decompressed only once.
        let images = objects.images.iter().filter(|(id, image)| image.as_ref().is_ok_and(|image| image.id == **id));
        let mut ids: Vec<_> = objects.memories.keys().chain(images.map(|(id, _)| id)).copied().collect();
        ids.sort_by_key(|&id| saved(id).offset);
        for id in ids {
            if let Some(memory) = objects.memories.get(&id) {
                for (extent, _) in memory.overlapping(0..u64::MAX) {
                    pristine.load_extent(objects, &mut batch, extent, saved(id))?;
                }
            } else if let Ok(image) = objects.image(id) {
                let layouts = layouts.remove(&id).unwrap_or_else(|| general(&image));
                pristine.load_image(
                    objects,
                    samples,
                    &mut batch,
                    Start { image, layouts, fill: Fill::default() },
                    saved(id),
                )?;
            }
        }
        gpu.barrier(batch.commands.handle, Scope::EVERYTHING);
        for (extent, copy) in &pristine.buffers {
            let (start, end, _) = extent.written.get().unwrap_or_default();
            gpu.copy(batch.commands.handle, (*extent.window, start), *copy, end - start);
        }
        batch.commands.run()?;
        Ok(pristine)
    }

    fn load_extent(&mut self, objects: &Objects, batch: &mut Batch, extent: &Rc<Extent>, memory: Blob) -> Result<()> {
        let (gpu, window, captured) = (&objects.gpu, *extent.window, &extent.captured);
        let known = memory.size.clamp(captured.start, captured.end) - captured.start;
        if known < captured.end - captured.start {
            unsafe { gpu.cmd_fill_buffer(batch.commands.handle, window, known & !3, vk::WHOLE_SIZE, 0) };
            gpu.barrier(batch.commands.handle, Scope::EVERYTHING);
        }
        for offset in (0..known).step_by(BATCH_BYTES) {
            let piece =
                memory.slice(captured.start + offset, (known - offset).min(BATCH_BYTES as u64)).unwrap_or_default();
            gpu.copy(
                batch.commands.handle,
                batch.staging.add_blob(&objects.capture, piece)?,
                (window, offset),
                piece.size,
            );
            batch.run_if_full(objects)?;
        }
        if let Some((start, end, _)) = extent.written.get().filter(|(start, end, _)| start < end) {
            self.buffers.push((extent.clone(), self.staging.reserve(end - start)?.0));
        }
        Ok(())
    }

    fn load_image(
        &mut self,
        objects: &Objects,
        samples: &Samples,
        batch: &mut Batch,
        mut start: Start,
        saved: Blob,
    ) -> Result<()> {
        let (image, commands, is_kept) = (&start.image, batch.commands.handle, start.image.first_write.get().is_some());
        let staging = if is_kept { &mut self.staging } else { &mut batch.staging };
        let fill = match fill_of(objects, samples, staging, image, saved) {
            Err(Fault::Invalid(cause) | Fault::Missing(cause)) => {
                objects.note(NoteKind::Suspect, format!("image {} starts empty: {cause}", image.id));
                fill_of(objects, samples, staging, image, Blob::default())?
            }
            fill => fill?,
        };
        objects.gpu.transition(commands, image, |_| FILLING);
        fill.record(&objects.gpu, commands, image);
        objects.gpu.transition(commands, image, |slot| start.layouts[slot]);
        if is_kept {
            start.fill = fill;
        } else {
            batch.twins.extend(fill.twin);
        }
        self.images.push(start);
        batch.run_if_full(objects)
    }

    /// Undoes the first `steps` steps of the frame.
    pub fn restore(&self, gpu: &Gpu, plan: &Plan, commands: vk::CommandBuffer, steps: usize) {
        let written: Vec<_> =
            self.images.iter().filter(|start| start.image.first_write.get().is_some_and(|step| step < steps)).collect();
        let mut transitions = Transitions::default();
        written.iter().for_each(|start| transitions.add(&start.image, start.image.whole(), |_| FILLING));
        transitions.record(gpu, commands, Scope::EVERYTHING);
        written.iter().for_each(|start| start.fill.record(gpu, commands, &start.image));
        for (extent, copy) in &self.buffers {
            if let Some((start, end, _)) = extent.written.get().filter(|&(_, _, step)| step < steps) {
                gpu.copy(commands, *copy, (*extent.window, start), end - start);
            }
        }
        for pool in &plan.consumed_pools {
            pool.handle
                .iter()
                .for_each(|handle| unsafe { gpu.cmd_reset_query_pool(commands, **handle, 0, pool.count) });
        }
        let mut transitions = Transitions::default();
        for start in &self.images {
            transitions.add(&start.image, start.image.whole(), |slot| start.layouts[slot]);
        }
        transitions.record(gpu, commands, Scope::EVERYTHING);
    }
}

impl Fill {
    fn record(&self, gpu: &Gpu, commands: vk::CommandBuffer, image: &Image) {
        let (handle, whole) = (*image.handle, [image.whole()]);
        if self.is_cleared && image.format.has_colour() {
            unsafe { gpu.cmd_clear_color_image(commands, handle, FILLING, &vk::ClearColorValue::default(), &whole) };
        } else if self.is_cleared {
            let far = vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 };
            unsafe { gpu.cmd_clear_depth_stencil_image(commands, handle, FILLING, &far, &whole) };
        }
        if self.is_cleared && !self.copies.is_empty() {
            gpu.barrier(commands, Scope::EVERYTHING);
        }
        for (buffer, region) in &self.copies {
            unsafe { gpu.cmd_copy_buffer_to_image(commands, *buffer, handle, FILLING, &[*region]) };
        }
        self.twin.iter().for_each(|twin| {
            gpu.copy_image(commands, (&twin.image, ImageLayout::GENERAL, 0), (image, FILLING), image.info.array_layers)
        });
    }
}

fn fill_of(objects: &Objects, samples: &Samples, staging: &mut Staging, image: &Image, saved: Blob) -> Result<Fill> {
    let can_clear = image.format.block_size() == [1, 1] && image.format.planes().count() == 1;
    if saved.is_empty() && can_clear {
        return Ok(Fill { is_cleared: true, copies: from_memory(objects, staging, image)?, twin: None });
    }
    if image.captured_samples > 1 {
        return Ok(Fill { twin: Some(samples.write(image, &objects.capture.bytes(saved)?)?), ..Fill::default() });
    }
    let (live_parts, parts) = (formats::parts(image.format), formats::parts(image.captured_format));
    let alignment = if image.captured_format.block_size() == [1, 1] { 4 } else { image.captured_format.block_bytes() };
    let (mut fill, mut at) = (Fill { is_cleared: parts.len() != live_parts.len(), ..Fill::default() }, 0_u64);
    for (layer, mip) in
        (0..image.info.array_layers).flat_map(|layer| (0..image.info.mip_levels).map(move |mip| (layer, mip)))
    {
        for &(aspect, plane) in &parts {
            let whole = image.extent(mip);
            let [width, height] = plane.size(whole.width, whole.height);
            let (extent, size) = (vk::Extent3D { width, height, ..whole }, |format: rdc_core::format::Format| {
                format.image_bytes(width, height, whole.depth).unwrap_or(u64::MAX)
            });
            let live = live_parts.iter().find(|part| part.0 == aspect).map_or(plane.format, |part| part.1.format);
            let (buffer, offset) = if saved.is_empty() {
                let (location, room) = staging.reserve(size(live))?;
                room.fill(0);
                location
            } else {
                at = at.next_multiple_of(alignment.into());
                let bytes = saved
                    .slice(at, size(plane.format))
                    .ok_or_else(|| invalid!("the capture has too few bytes for it"))?;
                at += bytes.size;
                match live == plane.format {
                    true => staging.add_blob(&objects.capture, bytes)?,
                    false => {
                        staging.add(&formats::convert(&objects.capture.bytes(bytes)?, plane.format, live, extent)?)?
                    }
                }
            };
            let layers = vk::ImageSubresourceLayers {
                aspect_mask: aspect,
                mip_level: mip,
                base_array_layer: layer,
                layer_count: 1,
            };
            let region =
                vk::BufferImageCopy::default().buffer_offset(offset).image_subresource(layers).image_extent(extent);
            fill.copies.push((buffer, region));
        }
    }
    Ok(fill)
}

/// A linear image that only the CPU wrote has its texels in its memory's contents.
fn from_memory(
    objects: &Objects,
    staging: &mut Staging,
    image: &Image,
) -> Result<Vec<(vk::Buffer, vk::BufferImageCopy)>> {
    let found = objects.defined.binds.get(&image.id).and_then(|(memory, _)| {
        let linear = objects.memories.get(memory)?.linear_images.iter().find(|linear| linear.image.id == image.id)?;
        let saved = objects.defined.contents.get(memory)?.contents;
        let size = saved.size.checked_sub(linear.offset)?.min(linear.pitch * u64::from(image.info.extent.height));
        Some((linear, saved.slice(linear.offset, size)?))
    });
    let Some((linear, bytes)) = found else { return Ok(Vec::new()) };
    objects.note(NoteKind::Pixels, LinearImage::GUESS);
    let (buffer, staged) = staging.add_blob(&objects.capture, bytes)?;
    Ok(linear.rows(linear.offset, linear.offset + bytes.size, staged).into_iter().map(|row| (buffer, row)).collect())
}

fn general(image: &Image) -> Vec<ImageLayout> {
    vec![ImageLayout::GENERAL; image.layouts.borrow().len()]
}

/// An undefined or unknown layout cannot be changed to, so those become `GENERAL`.
fn start_layouts(objects: &Objects) -> HashMap<ResourceId, Vec<ImageLayout>> {
    let (begin, mut all) = (&objects.defined.begin, HashMap::new());
    for (index, image) in
        begin.images.iter().enumerate().filter_map(|(index, &id)| Some((index, objects.image(id).ok()?)))
    {
        let newer = begin.states.get(index).into_iter().flat_map(|state| &state.subresource_states).map(|one| {
            let (mut range, own) = (VkImageSubresourceRange::default(), &one.range);
            (range.aspect_mask, range.base_mip_level, range.level_count) =
                (own.aspect_mask, own.base_mip_level, own.level_count);
            (range.base_array_layer, range.layer_count) = (own.base_array_layer, own.layer_count);
            (range, one.state.old_layout)
        });
        let older = begin.old_states.get(index).into_iter().flat_map(|state| &state.subresource_states);
        let layouts = all.entry(image.id).or_insert_with(|| general(&image));
        for (range, layout) in newer.chain(older.map(|one| (one.subresource_range.clone(), one.new_layout))) {
            if let (Ok(range), 1..0x7fff_ffff) = (image.range(&range), layout.0) {
                image
                    .subresources(range)
                    .for_each(|(mip, layer, aspect)| layouts[image.slot(mip, layer, aspect)] = without_window(layout));
            }
        }
    }
    all
}
