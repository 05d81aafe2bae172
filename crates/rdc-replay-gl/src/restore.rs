//! Sets the capture's objects up, saves whatever the frame is about to write for the first time, and puts it back.

use std::{collections::BTreeSet, ops::Range};

use super::{
    buffers::{Buffer, BufferRange},
    images::{Backing, Image, Shape},
    parameters::Parameters,
    plan::{Current, Operation},
    prelude::*,
};

#[derive(Default)]
pub struct Saved {
    /// Copies of contents as the frame found them, on the GPU. Each is made once.
    buffers: HashMap<ResourceId, Buffer>,
    levels: HashMap<(ResourceId, u32), Image>,
    /// What this run has written.
    written_bytes: HashMap<ResourceId, Range<u64>>,
    written_levels: BTreeSet<(ResourceId, u32)>,
    /// All that a draw could write with the present bindings is among those.
    covers_outputs: bool,
}

impl Saved {
    pub fn outputs_changed(&mut self) {
        self.covers_outputs = false;
    }

    /// Makes what a flat image holds now its starting contents.
    pub fn keep_image(&mut self, gl: &Gl, id: ResourceId) {
        self.written_levels.remove(&(id, 0));
        self.levels.remove(&(id, 0)).inspect(|copy| copy.delete(gl));
    }
}

impl Player {
    /// Runs the chunks before the frame, and leaves replay at its start.
    pub fn set_up(&mut self) -> Result<()> {
        let capture = self.capture.clone();
        let end = capture.frame_chunks().start;
        self.create_windows()?;
        for chunk in 0..end {
            self.journal.progress(chunk.into(), end.into());
            self.journal.check_cancelled()?;
            self.current = Current { chunk, ..Current::default() };
            self.perform(&Operation::decode(&capture, chunk), true);
        }
        self.clear_unfilled_images();
        let begin = end.checked_sub(1).map(|chunk| capture.chunk(chunk));
        let begin = begin.filter(|chunk| chunk.id == rdc_core::system::CAPTURE_BEGIN);
        let begin = begin.context("the capture ends before its frame begins, so there is nothing to replay")?;
        self.start = begin.read::<api::CaptureBegin>().map_err(|finding| anyhow!("{finding}"))?.state;
        self.rewind()
    }

    pub fn rewind(&mut self) -> Result<()> {
        self.current = Current { eid: Some(0), ..Current::default() };
        self.gl.check_alive()?;
        self.end_queries()?;
        self.end_all_feedback()?;
        unsafe { self.gl.memory_barrier(gl::ALL_BARRIER_BITS) };
        self.restore_buffers()?;
        self.restore_images()?;
        for (id, left) in self.samplers.objects.roll_back() {
            for (name, value) in self.samplers.objects.get(id)?.parameters.changes_from(&left.parameters, 0) {
                value.give_sampler(&self.gl, left.name, name);
            }
        }
        self.restore_programs();
        // The driver's copies of these catch up when they are next bound.
        self.framebuffers.objects.roll_back();
        self.vertex_arrays.objects.roll_back();
        self.feedback.objects.roll_back();
        self.programs.pipelines.roll_back();
        self.shaders.objects.roll_back();
        self.windows.rewind();
        self.saved.outputs_changed();
        self.at = 0;
        let start = std::mem::take(&mut self.start);
        self.apply_snapshot(&start);
        self.start = start;
        Ok(())
    }

    pub fn save_buffer(&mut self, id: ResourceId, offset: u64, size: u64) -> Result<()> {
        let Some(start) = self.buffers.objects.at_start(id).filter(|start| start.size > 0) else { return Ok(()) };
        if !self.saved.buffers.contains_key(&id) {
            let mut copy = Buffer { usage: gl::STATIC_COPY, ..Buffer::new(&self.gl)? };
            copy.allocate(&self.gl, start.size, &[])?;
            start.copy_to(&self.gl, 0, &copy, 0, start.size)?;
            self.saved.buffers.insert(id, copy);
        }
        let range = offset.min(start.size)..offset.saturating_add(size).min(start.size);
        let written = self.saved.written_bytes.entry(id).or_insert(range.clone());
        *written = written.start.min(range.start)..written.end.max(range.end);
        Ok(())
    }

    pub fn save_range(&mut self, range: BufferRange) -> Result<()> {
        self.save_buffer(range.buffer, range.offset, if range.size == 0 { u64::MAX } else { range.size })
    }

    pub fn save_level(&mut self, id: ResourceId, level: u32) -> Result<()> {
        let key = match self.textures.objects.find(id).map(|image| image.backing) {
            Some(Backing::View { of, first_level }) => (of, level.saturating_add(first_level)),
            Some(Backing::Buffer { range, .. }) => return self.save_range(range),
            _ => (id, level),
        };
        let Some(start) = self.textures.objects.at_start(key.0).filter(|start| !start.shape.is_void) else {
            return Ok(());
        };
        let Some(&level) = start.shape.levels.get(&key.1) else { return Ok(()) };
        if !self.saved.levels.contains_key(&key) {
            let copy = Image::new(&self.gl, Shape { levels: [(0, level)].into(), ..start.shape.clone() })?;
            // The parameters that the driver has now are the ones to put back after the copy.
            let source = Image { parameters: self.textures.objects.get(key.0)?.parameters.clone(), ..start.clone() };
            source.at(key.1, [0; 3]).copy_to(&self.gl, copy.at(0, [0; 3]), level.size)?;
            self.saved.levels.insert(key, copy);
        }
        self.saved.written_levels.insert(key);
        Ok(())
    }

    pub fn save_image(&mut self, id: ResourceId) -> Result<()> {
        self.saved.outputs_changed();
        let levels: Vec<_> = self.textures.objects.get(id)?.shape.levels.keys().copied().collect();
        levels.into_iter().try_for_each(|level| self.save_level(id, level))
    }

    /// Saves what a draw, dispatch or clear could write.
    pub fn save_outputs(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.saved.covers_outputs, true) {
            return Ok(());
        }
        self.save_attachments(self.framebuffers.draw)?;
        let images = self.textures.image_units.values().filter(|unit| unit.access != gl::READ_ONLY);
        for unit in images.copied().collect::<Vec<_>>() {
            self.save_level(unit.texture, unit.level)?;
        }
        let ranges = self.buffers.indexed.iter().filter(|((target, _), _)| *target != gl::UNIFORM_BUFFER);
        ranges.map(|(_, &range)| range).collect::<Vec<_>>().into_iter().try_for_each(|range| self.save_range(range))
    }

    fn restore_buffers(&mut self) -> Result<()> {
        for (id, left) in self.buffers.objects.roll_back() {
            let buffer = self.buffers.objects.amend(id)?;
            if (left.size, left.usage) != (buffer.size, buffer.usage) {
                buffer.allocate(&self.gl, buffer.size, &[])?;
            }
        }
        for (id, Range { start, end }) in self.saved.written_bytes.drain() {
            self.saved.buffers[&id].copy_to(&self.gl, start, self.buffers.objects.get(id)?, start, end - start)?;
        }
        Ok(())
    }

    fn restore_images(&mut self) -> Result<()> {
        for (id, mut left) in self.textures.objects.roll_back() {
            let image = self.textures.objects.amend(id)?;
            if left.name != image.name || left.shape != image.shape {
                if left.name == image.name {
                    image.name = Image::new(&self.gl, image.shape.clone())?.name;
                }
                self.framebuffers.forget(&self.gl, left.name);
                left.delete(&self.gl);
                left.parameters = Parameters::default();
            }
            for (name, value) in image.parameters.changes_from(&left.parameters, image.shape.target) {
                image.give_parameter(&self.gl, name, value);
            }
            if image.shape.target == gl::TEXTURE_BUFFER && image.backing != left.backing {
                self.give_texture_buffer(id)?;
            }
        }
        for key in std::mem::take(&mut self.saved.written_levels) {
            let (copy, image) = (&self.saved.levels[&key], self.textures.objects.get(key.0)?);
            copy.at(0, [0; 3]).copy_to(&self.gl, image.at(key.1, [0; 3]), copy.shape.level(0)?.size)?;
        }
        Ok(())
    }
}
