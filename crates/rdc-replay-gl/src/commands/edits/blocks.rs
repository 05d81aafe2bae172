//! Edits of uniform blocks. The work reads a patched copy of the bound range, and the buffer stays as it is.
//!
//! # Safety
//!
//! The calls here pass names, enums and binding points alone.

use std::collections::{BTreeMap, HashMap};

use glow::{self as gl, HasContext};
use rdc_core::{ResourceId, state::Class};
use rdc_replay::{
    Result,
    edits::{ConstantPatch, Slot},
    fault, require,
};

use crate::{
    contents::Saved,
    driver::{Gl, checks::check_range},
    objects::buffers::{Buffer, Buffers},
};

#[derive(Default)]
pub struct PatchedBlocks {
    copies: HashMap<Recipe, Buffer>,
    /// The binding points that hold a copy now.
    bound: Vec<u32>,
}

#[derive(PartialEq, Eq, Hash)]
struct Recipe {
    buffer: ResourceId,
    offset: u64,
    size: u64,
    /// The run has changed the buffer by now, so the copy is made anew. Any other is made once.
    is_written: bool,
    /// The new bytes, each after their offset.
    patches: Vec<(u64, Vec<u8>)>,
}

pub fn check(gl: &Gl, slot: &Slot, offset: u64, bytes: &[u8]) -> Result<()> {
    require!(slot.class == Class::Constants, Unsupported, "only uniforms and uniform blocks can be edited");
    check_range(offset, bytes.len() as u64, gl.limits.uniform_block_bytes, "this device's largest uniform block")
}

impl PatchedBlocks {
    pub fn bind(&mut self, gl: &Gl, buffers: &Buffers, saved: &Saved, constants: &[ConstantPatch]) -> Result<()> {
        let mut by_index = BTreeMap::<_, Vec<_>>::new();
        for constant in constants {
            if let ConstantPatch::Bytes { slot, offset, bytes } = constant {
                by_index.entry(slot.slot).or_default().push((*offset, bytes.clone()));
            }
        }
        for (index, patches) in by_index {
            let range = buffers.uniform_range(index);
            let range = range.ok_or_else(|| fault!(BadRequest, "the edited uniform binding {index} is empty"))?;
            let source = buffers.records.get(range.buffer)?;
            let offset = range.offset.min(source.size);
            let stated_size = if range.size == 0 { u64::MAX } else { range.size };
            let size = stated_size.min(source.size - offset).min(gl.limits.uniform_block_bytes);
            let is_written = saved.is_written(range.buffer)
                || buffers.records.at_start(range.buffer).is_none_or(|start| start.size != source.size);

            let copy = self.copy(gl, source, Recipe { buffer: range.buffer, offset, size, is_written, patches })?;
            self.bound.push(index);
            unsafe { gl.bind_buffer_base(gl::UNIFORM_BUFFER, index, Some(copy)) };
        }
        Ok(())
    }

    fn copy(&mut self, gl: &Gl, source: &Buffer, recipe: Recipe) -> Result<gl::Buffer> {
        if let Some(copy) = self.copies.get(&recipe) {
            if recipe.is_written {
                recipe.fill(gl, source, copy)?;
            }
            return Ok(copy.name);
        }
        let mut copy = Buffer::new(gl, gl::DYNAMIC_DRAW)?;
        let filled = copy.allocate(gl, recipe.size, &[]).and_then(|()| recipe.fill(gl, source, &copy));
        filled.inspect_err(|_| copy.delete(gl))?;
        Ok(self.copies.entry(recipe).or_insert(copy).name)
    }

    /// Gives the binding points their own ranges again.
    pub fn unbind(&mut self, gl: &Gl, buffers: &Buffers) -> Result<()> {
        self.bound.drain(..).try_for_each(|index| buffers.rebind_uniform_range(gl, index))
    }

    pub fn delete(self, gl: &Gl) {
        self.copies.values().for_each(|copy| copy.delete(gl));
    }
}

impl Recipe {
    fn fill(&self, gl: &Gl, source: &Buffer, copy: &Buffer) -> Result<()> {
        // The program's own barrier after a shader's writes need only cover uniforms.
        unsafe { gl.memory_barrier(gl::BUFFER_UPDATE_BARRIER_BIT) };
        source.copy_to(gl, self.offset, copy, 0, self.size)?;
        self.patches.iter().try_for_each(|(offset, bytes)| copy.write(gl, *offset, bytes))
    }
}
