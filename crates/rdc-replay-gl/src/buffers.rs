//! Buffers, their contents and their bindings. Each has mutable storage, so that replay can always write and read it.

use std::ptr;

use super::prelude::*;

#[derive(Clone)]
pub struct Buffer {
    pub name: gl::Buffer,
    pub size: u64,
    pub usage: u32,
}

/// Every call that edits a buffer names it, so the two copy bindings are ours to use.
impl Buffer {
    pub fn new(gl: &Gl) -> Result<Self> {
        let name = unsafe { gl.create_buffer() }.map_err(Error::msg)?;
        unsafe { gl.bind_buffer(gl::COPY_WRITE_BUFFER, Some(name)) };
        Ok(Self { name, size: 0, usage: gl::STATIC_DRAW })
    }

    /// `bytes` fill it from the start, as far as they go.
    pub fn allocate(&mut self, gl: &Gl, size: u64, bytes: &[u8]) -> Result<()> {
        let is_whole = size > 0 && bytes.len() as u64 >= size;
        unsafe {
            gl.bind_buffer(gl::COPY_WRITE_BUFFER, Some(self.name));
            let data = if is_whole { bytes.as_ptr().cast() } else { ptr::null() };
            // Drivers disagree on what an empty buffer does to a draw.
            gl.ext.glBufferData(gl::COPY_WRITE_BUFFER, fit(if size == 0 { 4 } else { size })?, data, self.usage)?;
        }
        self.size = size;
        if is_whole || size == 0 { Ok(()) } else { self.write(gl, 0, bytes) }
    }

    pub fn write(&self, gl: &Gl, offset: u64, bytes: &[u8]) -> Result<()> {
        self.holds(offset, bytes.len() as u64)?;
        unsafe {
            gl.bind_buffer(gl::COPY_WRITE_BUFFER, Some(self.name));
            Ok(gl.ext.glBufferSubData(gl::COPY_WRITE_BUFFER, fit(offset)?, fit(bytes.len())?, bytes.as_ptr().cast())?)
        }
    }

    pub fn read(&self, gl: &Gl, offset: u64, size: u64) -> Result<Vec<u8>> {
        if size == 0 {
            return Ok(Vec::new());
        }
        self.holds(offset, size)?;
        // Through a copy, because a buffer that transform feedback is writing cannot be mapped.
        let mut copy = Self { usage: gl::STREAM_READ, ..Self::new(gl)? };
        copy.allocate(gl, size, &[])?;
        unsafe {
            gl.memory_barrier(gl::BUFFER_UPDATE_BARRIER_BIT);
            self.copy_to(gl, offset, &copy, 0, size)?;
            let mapped = gl.ext.glMapBufferRange(gl::COPY_WRITE_BUFFER, 0, fit(size)?, gl::MAP_READ_BIT)?.cast::<u8>();
            let bytes = (!mapped.is_null()).then(|| std::slice::from_raw_parts(mapped, size as usize).to_vec());
            gl.delete_buffer(copy.name);
            bytes.context("the driver cannot map the buffer")
        }
    }

    pub fn copy_to(&self, gl: &Gl, offset: u64, to: &Self, to_offset: u64, size: u64) -> Result<()> {
        self.holds(offset, size)?;
        to.holds(to_offset, size)?;
        let (read, write) = (gl::COPY_READ_BUFFER, gl::COPY_WRITE_BUFFER);
        unsafe {
            gl.bind_buffer(read, Some(self.name));
            gl.bind_buffer(write, Some(to.name));
            Ok(gl.ext.glCopyBufferSubData(read, write, fit(offset)?, fit(to_offset)?, fit(size)?)?)
        }
    }

    pub fn holds(&self, offset: u64, size: u64) -> Result<()> {
        inside(offset, size, self.size, "the buffer")
    }
}

/// A size of 0 stands for the whole buffer.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct BufferRange {
    pub buffer: ResourceId,
    pub offset: u64,
    pub size: u64,
}

impl BufferRange {
    pub fn whole(buffer: ResourceId) -> Self {
        Self { buffer, ..Self::default() }
    }
}

pub struct Buffers {
    pub objects: Store<Buffer>,
    /// By target. The driver gets these only for the calls that read them.
    pub bound: HashMap<u32, ResourceId>,
    /// By target and index.
    pub indexed: BTreeMap<(u32, u32), BufferRange>,
    /// By index, the uniform ranges that this driver cannot bind where they are.
    misaligned: BTreeMap<u32, BufferRange>,
    stand_ins: HashMap<u32, Buffer>,
}

impl Default for Buffers {
    fn default() -> Self {
        let (bound, indexed, misaligned, stand_ins) = Default::default();
        Self { objects: Store::new("buffer"), bound, indexed, misaligned, stand_ins }
    }
}

impl Buffers {
    pub fn name(&self, id: ResourceId) -> Option<gl::Buffer> {
        Some(self.objects.find(id)?.name)
    }

    pub fn raw_name(&self, id: ResourceId) -> u32 {
        self.name(id).map_or(0, |name| name.0.get())
    }

    pub fn bound_to(&self, target: u32) -> Result<&Buffer> {
        let buffer = self.bound.get(&target).and_then(|&id| self.objects.find(id));
        buffer.with_context(|| format!("no buffer is bound to {}", GLenum(target)))
    }

    /// GL lets a range reach past its buffer, and cuts it short when it is used.
    pub fn bind_range(&self, gl: &Gl, target: u32, index: u32, range: BufferRange) -> Result<()> {
        unsafe {
            match self.name(range.buffer) {
                Some(name) if range.size > 0 => {
                    gl.ext.glBindBufferRange(target, index, name.0.get(), fit(range.offset)?, fit(range.size)?)?;
                }
                name => gl.bind_buffer_base(target, index, name),
            }
        }
        Ok(())
    }

    /// Copies each misaligned uniform range to a buffer of its own, as it is now.
    pub fn refresh_stand_ins(&mut self, gl: &Gl) -> Result<()> {
        for (&index, range) in &self.misaligned {
            let source = self.objects.get(range.buffer)?;
            let size = range.size.min(source.size.saturating_sub(range.offset));
            let mut copy = self.stand_ins.get(&index).cloned().map_or_else(|| Buffer::new(gl), Ok)?;
            if copy.size < size {
                copy.allocate(gl, size, &[])?;
            }
            source.copy_to(gl, range.offset.min(source.size), &copy, 0, size)?;
            unsafe { gl.bind_buffer_base(gl::UNIFORM_BUFFER, index, Some(copy.name)) };
            self.stand_ins.insert(index, copy);
        }
        Ok(())
    }
}

impl Player {
    pub fn allocate_buffer(&mut self, id: ResourceId, size: u64, data: Blob, usage: u32) -> Result<()> {
        ensure!(size <= OBJECT_BYTES, "a buffer of {size} bytes is past the limit of {OBJECT_BYTES}");
        let bytes = if data.is_empty() { Rc::default() } else { self.bytes(data, size)? };
        let most = self.gl.limits.buffer_bytes;
        if size > most {
            self.note(NoteKind::Suspect, format!("buffer {id} is cut to the {most} bytes that this driver can reach"));
        }
        self.save_buffer(id, 0, u64::MAX)?;
        let buffer = self.buffers.objects.edit(id)?;
        buffer.usage = usage;
        buffer.allocate(&self.gl, size.min(most), &bytes)
    }

    /// Checks a range that is about to be written, and saves what it holds.
    pub fn buffer_to_write(&mut self, id: ResourceId, offset: u64, size: u64) -> Result<Buffer> {
        let buffer = self.buffers.objects.get(id)?.clone();
        inside(offset, size, buffer.size, format_args!("buffer {id}"))?;
        self.save_buffer(id, offset, size)?;
        Ok(buffer)
    }

    pub fn write_buffer(&mut self, id: ResourceId, offset: u64, size: u64, data: Blob) -> Result<()> {
        let buffer = self.buffer_to_write(id, offset, size)?;
        let bytes = self.bytes(data, size)?;
        buffer.write(&self.gl, offset, &bytes[..size as usize])
    }

    pub fn bind_buffer_range(&mut self, target: u32, index: u32, range: BufferRange) -> Result<()> {
        if target == gl::TRANSFORM_FEEDBACK_BUFFER {
            return self.bind_feedback_buffer(self.feedback.bound, index, range);
        }
        let exists = self.buffers.objects.find(range.buffer).is_some();
        if exists {
            self.buffers.indexed.insert((target, index), range);
        } else {
            self.buffers.indexed.remove(&(target, index));
        }
        if target != gl::UNIFORM_BUFFER {
            self.saved.outputs_changed();
        } else if exists && !range.offset.is_multiple_of(self.gl.limits.uniform_alignment) {
            self.note(NoteKind::Timing, "uniform ranges that this device cannot align are copied before each draw");
            self.buffers.misaligned.insert(index, range);
            return Ok(());
        } else {
            self.buffers.misaligned.remove(&index);
        }
        self.buffers.bind_range(&self.gl, target, index, range)
    }
}

calls! { |p, c|
    GlGenBuffers | GlCreateBuffers => p.buffers.objects.create(c.buffer, || Buffer::new(&p.gl))?,
    GlNamedBufferDataEXT => p.allocate_buffer(c.buffer, c.size, c.data, c.usage.0)?,
    GlNamedBufferStorageEXT => {
        let is_dynamic = c.flags.0 & (gl::DYNAMIC_STORAGE_BIT | gl::MAP_WRITE_BIT) != 0;
        p.allocate_buffer(c.buffer, c.size, c.data, if is_dynamic { gl::DYNAMIC_DRAW } else { gl::STATIC_DRAW })?;
    },
    GlNamedBufferStorageMemEXT => p.allocate_buffer(c.buffer, c.size, Blob::default(), gl::STATIC_DRAW)?,
    GlNamedBufferSubDataEXT => p.write_buffer(c.buffer, c.offset, c.size, c.data)?,
    GlUnmapNamedBufferEXT => if c.diff_end > c.diff_start {
        p.write_buffer(c.buffer, c.offset.saturating_add(c.diff_start), c.diff_end - c.diff_start, c.data)?;
    },
    GlFlushMappedNamedBufferRangeEXT => {
        p.write_buffer(c.buffer, c.map_offset.saturating_add(c.offset), c.length, c.data)?;
    },
    GlNamedCopyBufferSubDataEXT => {
        let to = p.buffer_to_write(c.write_buffer, c.write_offset, c.size)?;
        p.buffers.objects.get(c.read_buffer)?.copy_to(&p.gl, c.read_offset, &to, c.write_offset, c.size)?;
    },
    GlBindBuffer => if c.target.0 != gl::ELEMENT_ARRAY_BUFFER {
        p.buffers.bound.insert(c.target.0, c.buffer);
    } else if p.is_in_frame() {
        p.set_element_buffer(p.vertex_arrays.bound, c.buffer)?;
    },
    GlBindBufferBase => p.bind_buffer_range(c.target.0, c.index, BufferRange::whole(c.buffer))?,
    GlBindBufferRange => {
        p.bind_buffer_range(c.target.0, c.index, BufferRange { buffer: c.buffer, offset: c.offset, size: c.size })?;
    },
    GlBindBuffersBase => for (i, index) in binding_points(c.first, c.count)? {
        p.bind_buffer_range(c.target.0, index, BufferRange::whole(at(&c.buffers, i)))?;
    },
    GlBindBuffersRange => for (i, index) in binding_points(c.first, c.count)? {
        let range = BufferRange { buffer: at(&c.buffers, i), offset: at(&c.offsets, i), size: at(&c.sizes, i) };
        p.bind_buffer_range(c.target.0, index, range)?;
    },
}
