//! Gives resources what they held at the start of the frame: all of them once, and then only those that it wrote.
//!
//! Soundness: each copy stays inside its extent and its staged bytes. Staging is kept until its batch has run, or, for
//! what the frame writes, as long as [`InitialContents`].

use std::{mem, rc::Rc};

use ash::vk::{self, ImageLayout};
use rdc_core::{Blob, ResourceId};
use rdc_protocol::NoteKind;
use rdc_replay::{FaultKind, Result};

use super::{
    fill::{FILLING, Fill},
    multisample::SampleAccess,
    start_layouts::StartLayouts,
};
use crate::{
    driver::{CommandBuffer, Dependency, Gpu, Location, Staging},
    objects::{
        Extent, Image, Objects, QueryPool,
        transitions::{Layouts, Transitions, transition},
    },
};

/// Uploads go to the GPU whenever this much is waiting.
const BATCH_BYTES: u64 = 64 << 20;

pub struct InitialContents {
    images: Vec<InitialImage>,
    /// The parts of buffers that the frame writes.
    backups: Vec<Backup>,
    staging: Staging,
}

struct InitialImage {
    image: Rc<Image>,
    layouts: Vec<ImageLayout>,
    /// It is empty unless the frame writes the image.
    fill: Fill,
}

struct Backup {
    original: Location,
    copy: Location,
    size: u64,
    first_write: usize,
}

impl InitialContents {
    /// It must come after the frame's calls have been checked, which finds what they write.
    pub fn load(objects: &Objects, samples: &SampleAccess) -> Result<Self> {
        let mut loader = Loader {
            objects,
            samples,
            layouts: StartLayouts::read(objects),
            batch: Batch::begin(&objects.gpu)?,
            loaded: Self { images: Vec::new(), backups: Vec::new(), staging: Staging::new(&objects.gpu) },
        };
        for id in in_stream_order(objects) {
            let saved = objects.definitions.saved_bytes(id);
            if let Some(allocation) = objects.allocations.get(&id) {
                for extent in allocation.extents() {
                    loader.load_extent(extent, saved)?;
                }
            } else {
                loader.load_image(objects.image(id)?, saved)?;
            }
        }
        loader.finish()
    }

    /// Undoes the first `steps` steps of the frame, and resets the query pools that it uses.
    pub fn restore(&self, commands: &CommandBuffer, steps: usize, query_pools: &[Rc<QueryPool>]) {
        let is_written = |initial: &&InitialImage| initial.image.first_write.get().is_some_and(|step| step < steps);
        let mut transitions = Transitions::default();
        for InitialImage { image, .. } in self.images.iter().filter(is_written) {
            transitions.add(image, image.whole(), Layouts::All(FILLING));
        }
        transitions.record(commands, Dependency::EVERYTHING);

        for InitialImage { image, fill, .. } in self.images.iter().filter(is_written) {
            unsafe { fill.record(commands, image) };
        }
        for backup in self.backups.iter().filter(|backup| backup.first_write < steps) {
            unsafe { commands.copy(backup.copy, backup.original, backup.size) };
        }
        for pool in query_pools {
            if let Some(handle) = &pool.handle {
                unsafe { commands.gpu().cmd_reset_query_pool(commands.handle(), **handle, 0, pool.count) };
            }
        }

        let mut transitions = Transitions::default();
        for InitialImage { image, layouts, .. } in &self.images {
            transitions.add(image, image.whole(), Layouts::BySlot(layouts));
        }
        transitions.record(commands, Dependency::EVERYTHING);
    }
}

/// The allocations and images to load. In this order, the stream is decompressed only once.
fn in_stream_order(objects: &Objects) -> Vec<ResourceId> {
    let mut ids: Vec<_> = objects.allocations.keys().copied().collect();
    for (&id, image) in &objects.images {
        // An alias has the ID of the image that it shares.
        if image.as_ref().is_ok_and(|image| image.id == id) {
            ids.push(id);
        }
    }
    ids.sort_by_key(|&id| objects.definitions.saved_bytes(id).offset);
    ids
}

/// Uploads that nothing needs once they have run.
struct Batch {
    commands: CommandBuffer,
    staging: Staging,
    fills: Vec<Fill>,
}

impl Batch {
    fn begin(gpu: &Rc<Gpu>) -> Result<Self> {
        let commands = CommandBuffer::begin(gpu)?;
        commands.full_barrier();
        Ok(Self { commands, staging: Staging::new(gpu), fills: Vec::new() })
    }

    fn run(self) -> Result<()> {
        self.commands.run()
    }
}

struct Loader<'a> {
    objects: &'a Objects,
    samples: &'a SampleAccess,
    layouts: StartLayouts,
    batch: Batch,
    loaded: InitialContents,
}

impl Loader<'_> {
    /// `memory` is the saved contents of the whole allocation. Whatever they do not reach starts as zeros.
    fn load_extent(&mut self, extent: &Extent, memory: Blob) -> Result<()> {
        let captured = &extent.captured;
        let known = memory.size.clamp(captured.start, captured.end) - captured.start;
        if known < captured.end - captured.start {
            let commands = &self.batch.commands;
            let rest = extent.at(known & !3);
            unsafe { commands.gpu().cmd_fill_buffer(commands.handle(), rest.buffer, rest.offset, vk::WHOLE_SIZE, 0) };
            commands.full_barrier();
        }
        for offset in (0..known).step_by(BATCH_BYTES as usize) {
            let piece = memory.slice(captured.start + offset, (known - offset).min(BATCH_BYTES)).unwrap_or_default();
            let staged = self.batch.staging.add_blob(&self.objects.capture, piece)?;
            unsafe { self.batch.commands.copy(staged, extent.at(offset), piece.size) };
            self.run_batch_if_full()?;
        }
        if let Some(written) = extent.written().filter(|written| written.start < written.end) {
            let size = written.end - written.start;
            let copy = self.loaded.staging.reserve(size)?.location;
            let backup = Backup { original: extent.at(written.start), copy, size, first_write: written.first_step };
            self.loaded.backups.push(backup);
        }
        Ok(())
    }

    fn load_image(&mut self, image: Rc<Image>, saved: Blob) -> Result<()> {
        let is_written = image.first_write.get().is_some();
        let staging = if is_written { &mut self.loaded.staging } else { &mut self.batch.staging };
        let mut fill = match Fill::new(self.objects, self.samples, staging, &image, saved) {
            Err(fault) if matches!(fault.kind(), FaultKind::Invalid | FaultKind::Unsupported) => {
                self.objects.cursor.note(NoteKind::Suspect, format!("image {} starts empty: {fault}", image.id));
                Fill::new(self.objects, self.samples, staging, &image, Blob::default())?
            }
            outcome => outcome?,
        };
        let layouts = self.layouts.take(&image);
        let commands = &self.batch.commands;
        transition(commands, &image, Layouts::All(FILLING));
        unsafe { fill.record(commands, &image) };
        transition(commands, &image, Layouts::BySlot(&layouts));
        if !is_written {
            self.batch.fills.push(mem::take(&mut fill));
        }
        self.loaded.images.push(InitialImage { image, layouts, fill });
        self.run_batch_if_full()
    }

    fn run_batch_if_full(&mut self) -> Result<()> {
        self.objects.journal().progress(0, 1);
        if self.batch.staging.size() < BATCH_BYTES {
            return Ok(());
        }
        let next = Batch::begin(&self.objects.gpu)?;
        mem::replace(&mut self.batch, next).run()
    }

    /// Runs the last batch, and then takes the backups.
    fn finish(self) -> Result<InitialContents> {
        self.batch.commands.full_barrier();
        for backup in &self.loaded.backups {
            unsafe { self.batch.commands.copy(backup.original, backup.copy, backup.size) };
        }
        self.batch.run()?;
        Ok(self.loaded)
    }
}
