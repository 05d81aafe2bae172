//! Buffers and their bindings. Each has mutable storage, so that replay can always write and read it.
//!
//! Every captured call that edits a buffer names it, so the two copy bindings are ours to use.
//!
//! # Safety
//!
//! Each pointer comes from a slice, and goes to the driver with that slice's length or less. A mapping is read for the
//! size that was mapped.

use std::{
    collections::{BTreeMap, HashMap, hash_map::Entry},
    ptr, slice,
};

use glow::{self as gl, HasContext};
use rdc_core::{ResourceId, api::gl::GLenum, meaning::gl::BufferRange};
use rdc_protocol::NoteKind;
use rdc_replay::{Result, fault, require};

use super::{
    Env,
    store::{Store, Undone},
};
use crate::driver::{
    Gl,
    checks::{check_range, fit},
    refused,
};

/// Drivers disagree on what an empty buffer does to a draw, so one gets this much storage.
const EMPTY_BUFFER_BYTES: u64 = 4;

#[derive(Clone)]
pub struct Buffer {
    pub name: gl::Buffer,
    pub size: u64,
    pub usage: u32,
}

impl Buffer {
    /// A buffer with no storage.
    pub fn new(gl: &Gl, usage: u32) -> Result<Self> {
        let name = unsafe { gl.create_buffer() }.map_err(refused)?;
        unsafe { gl.bind_buffer(gl::COPY_WRITE_BUFFER, Some(name)) };
        Ok(Self { name, size: 0, usage })
    }

    /// Gives it new storage, which `bytes` fill from the start, as far as they go.
    pub fn allocate(&mut self, gl: &Gl, size: u64, bytes: &[u8]) -> Result<()> {
        let is_filled_whole = size > 0 && bytes.len() as u64 >= size;
        let data = if is_filled_whole { bytes.as_ptr().cast() } else { ptr::null() };
        let storage = fit(if size == 0 { EMPTY_BUFFER_BYTES } else { size })?;
        unsafe {
            gl.bind_buffer(gl::COPY_WRITE_BUFFER, Some(self.name));
            gl.ext.glBufferData(gl::COPY_WRITE_BUFFER, storage, data, self.usage)?;
        }
        self.size = size;
        if size > 0 && !is_filled_whole {
            self.write(gl, 0, bytes)?;
        }
        Ok(())
    }

    pub fn delete(&self, gl: &Gl) {
        unsafe { gl.delete_buffer(self.name) };
    }

    pub fn write(&self, gl: &Gl, offset: u64, bytes: &[u8]) -> Result<()> {
        self.check_range(offset, bytes.len() as u64)?;
        unsafe {
            gl.bind_buffer(gl::COPY_WRITE_BUFFER, Some(self.name));
            gl.ext.glBufferSubData(gl::COPY_WRITE_BUFFER, fit(offset)?, fit(bytes.len())?, bytes.as_ptr().cast())
        }
    }

    pub fn read(&self, gl: &Gl, offset: u64, size: u64) -> Result<Vec<u8>> {
        if size == 0 {
            return Ok(Vec::new());
        }
        self.check_range(offset, size)?;
        // Through a copy, because a buffer that transform feedback is writing cannot be mapped.
        let mut copy = Self::new(gl, gl::STREAM_READ)?;
        copy.allocate(gl, size, &[])?;
        unsafe { gl.memory_barrier(gl::BUFFER_UPDATE_BARRIER_BIT) };
        self.copy_to(gl, offset, &copy, 0, size)?;
        let bytes = copy.map_whole(gl);
        copy.delete(gl);
        bytes
    }

    /// Leaves the buffer mapped, which deleting it ends.
    fn map_whole(&self, gl: &Gl) -> Result<Vec<u8>> {
        unsafe { gl.bind_buffer(gl::COPY_WRITE_BUFFER, Some(self.name)) };
        let mapped = unsafe { gl.ext.glMapBufferRange(gl::COPY_WRITE_BUFFER, 0, fit(self.size)?, gl::MAP_READ_BIT) }?;
        require!(!mapped.is_null(), Driver, "the driver cannot map the buffer");
        Ok(unsafe { slice::from_raw_parts(mapped.cast::<u8>(), fit(self.size)?) }.to_vec())
    }

    pub fn copy_to(&self, gl: &Gl, offset: u64, to: &Self, to_offset: u64, size: u64) -> Result<()> {
        self.check_range(offset, size)?;
        to.check_range(to_offset, size)?;
        let read = gl::COPY_READ_BUFFER;
        let write = gl::COPY_WRITE_BUFFER;
        unsafe {
            gl.bind_buffer(read, Some(self.name));
            gl.bind_buffer(write, Some(to.name));
            gl.ext.glCopyBufferSubData(read, write, fit(offset)?, fit(to_offset)?, fit(size)?)
        }
    }

    pub fn check_range(&self, offset: u64, size: u64) -> Result<()> {
        check_range(offset, size, self.size, "the buffer")
    }
}

/// A binding point of a target that has several, such as `GL_UNIFORM_BUFFER`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct IndexedBinding {
    pub target: u32,
    pub index: u32,
}

pub struct Buffers {
    pub records: Store<Buffer>,
    /// By target. The driver gets these only for the calls that read them.
    pub bound: HashMap<u32, ResourceId>,
    indexed: BTreeMap<IndexedBinding, BufferRange>,
    /// By index, the uniform ranges that this driver cannot bind where they are.
    misaligned: BTreeMap<u32, BufferRange>,
    /// By index, the buffers that misaligned ranges are copied to.
    aligned_copies: HashMap<u32, Buffer>,
    pub(super) has_new_outputs: bool,
}

impl Buffers {
    pub(super) fn new() -> Self {
        Self {
            records: Store::new("buffer"),
            bound: HashMap::new(),
            indexed: BTreeMap::new(),
            misaligned: BTreeMap::new(),
            aligned_copies: HashMap::new(),
            has_new_outputs: false,
        }
    }

    pub fn name(&self, id: ResourceId) -> Option<gl::Buffer> {
        Some(self.records.find(id)?.name)
    }

    /// 0 if there is no such buffer.
    pub fn raw_name(&self, id: ResourceId) -> u32 {
        self.name(id).map_or(0, |name| name.0.get())
    }

    /// 0 if there is no such buffer.
    pub fn size(&self, id: ResourceId) -> u64 {
        self.records.find(id).map_or(0, |buffer| buffer.size)
    }

    pub fn bound_to(&self, target: u32) -> Result<&Buffer> {
        let buffer = self.bound.get(&target).and_then(|&id| self.records.find(id));
        buffer.ok_or_else(|| fault!(Invalid, "no buffer is bound to {}", GLenum(target)))
    }

    /// The indexed binding points that hold a buffer.
    pub fn indexed_bindings(&self) -> impl Iterator<Item = IndexedBinding> {
        self.indexed.keys().copied()
    }

    pub fn uniform_range(&self, index: u32) -> Option<BufferRange> {
        self.indexed.get(&IndexedBinding { target: gl::UNIFORM_BUFFER, index }).copied()
    }

    /// Gives the driver a uniform range again. A misaligned one is bound before each draw anyway.
    pub fn rebind_uniform_range(&self, gl: &Gl, index: u32) -> Result<()> {
        match self.uniform_range(index).filter(|_| !self.misaligned.contains_key(&index)) {
            Some(range) => self.apply_range(gl, IndexedBinding { target: gl::UNIFORM_BUFFER, index }, range),
            None => Ok(()),
        }
    }

    /// The bound ranges that shaders can write.
    pub fn writable_ranges(&self) -> impl Iterator<Item = BufferRange> {
        self.indexed.iter().filter(|(binding, _)| binding.target != gl::UNIFORM_BUFFER).map(|(_, &range)| range)
    }

    pub(super) fn bind_range(&mut self, env: &Env, binding: IndexedBinding, range: BufferRange) -> Result<()> {
        let exists = self.records.find(range.buffer).is_some();
        if exists {
            self.indexed.insert(binding, range);
        } else {
            self.indexed.remove(&binding);
        }
        if binding.target != gl::UNIFORM_BUFFER {
            self.has_new_outputs = true;
        } else if exists && !range.offset.is_multiple_of(env.gl.limits.uniform_alignment) {
            env.note(NoteKind::Timing, "uniform ranges that this device cannot align are copied before each draw");
            self.misaligned.insert(binding.index, range);
            return Ok(());
        } else {
            self.misaligned.remove(&binding.index);
        }
        self.apply_range(&env.gl, binding, range)
    }

    /// Binds a range on the driver alone. GL lets it reach past its buffer, and cuts it short when it is used.
    pub(super) fn apply_range(&self, gl: &Gl, binding: IndexedBinding, range: BufferRange) -> Result<()> {
        let IndexedBinding { target, index } = binding;
        match self.name(range.buffer) {
            Some(name) if range.size > 0 => unsafe {
                gl.ext.glBindBufferRange(target, index, name.0.get(), fit(range.offset)?, fit(range.size)?)?;
            },
            name => unsafe { gl.bind_buffer_base(target, index, name) },
        }
        Ok(())
    }

    /// Copies each misaligned uniform range, as it is now, to a buffer of its own, and binds that.
    pub fn copy_misaligned_ranges(&mut self, gl: &Gl) -> Result<()> {
        for (&index, range) in &self.misaligned {
            let source = self.records.get(range.buffer)?;
            let offset = range.offset.min(source.size);
            let size = range.size.min(source.size - offset);
            let copy = match self.aligned_copies.entry(index) {
                Entry::Occupied(copy) => copy.into_mut(),
                Entry::Vacant(place) => place.insert(Buffer::new(gl, gl::STATIC_DRAW)?),
            };
            if copy.size < size {
                copy.allocate(gl, size, &[])?;
            }
            source.copy_to(gl, offset, copy, 0, size)?;
            unsafe { gl.bind_buffer_base(gl::UNIFORM_BUFFER, index, Some(copy.name)) };
        }
        Ok(())
    }

    pub(super) fn roll_back(&mut self, gl: &Gl) -> Result<()> {
        for Undone { key, edited } in self.records.roll_back() {
            let buffer = self.records.amend(key)?;
            if edited.size != buffer.size || edited.usage != buffer.usage {
                buffer.allocate(gl, buffer.size, &[])?;
            }
        }
        Ok(())
    }
}
