//! Patched copies of uniform buffers. The buffers themselves stay as they are.
//!
//! Soundness: each copy has been checked against its buffer and has room of its own, within which its patches lie. It
//! is recorded outside any pass.

use std::{
    collections::{BTreeMap, HashMap},
    rc::Rc,
};

use ash::vk::{self, MemoryPropertyFlags as Property};
use rdc_core::ResourceId;
use rdc_replay::{Result, require};

use crate::{
    driver::{CommandBuffer, Gpu, Location, OrFault, Owned, Staging, memory},
    objects::Buffer,
};

/// Copies share allocations of this size, as a device may allow only a few thousand.
const SLAB_BYTES: u64 = 1 << 20;

/// New bytes, by their offset in a block.
pub type NewBytes = BTreeMap<u64, u8>;

#[derive(Default)]
pub struct BlockCopies {
    /// By the step that they precede. Those under `None` are of bytes that the frame never writes, and are made once.
    by_step: HashMap<Option<usize>, Vec<BlockCopy>>,
    known: HashMap<Recipe, Location>,
    slabs: Vec<Slab>,
    /// How much of the last slab is taken.
    used: u64,
    staging: Option<Staging>,
}

#[derive(PartialEq, Eq, Hash)]
struct Recipe {
    step: Option<usize>,
    buffer: ResourceId,
    offset: u64,
    size: u64,
    bytes: NewBytes,
}

struct BlockCopy {
    whole: Transfer,
    /// They do not overlap.
    patches: Vec<Transfer>,
}

struct Transfer {
    from: Location,
    to: Location,
    size: u64,
}

struct Slab {
    handle: Owned<vk::Buffer>,
    size: u64,
    _memory: Owned<vk::DeviceMemory>,
}

impl BlockCopies {
    /// Gives a copy of up to `range` bytes at `offset`, as they are just before `step`, with `bytes` in it.
    pub fn add(
        &mut self,
        step: usize,
        buffer: &Buffer,
        offset: u64,
        range: u64,
        bytes: NewBytes,
    ) -> Result<vk::DescriptorBufferInfo> {
        let gpu = buffer.handle.gpu();
        let size = range.min(buffer.check(offset, vk::WHOLE_SIZE)?).min(gpu.limits().max_uniform_buffer_range.into());
        let last = bytes.keys().next_back().copied().unwrap_or(0);
        require!(last < size, BadRequest, "the edited constant lies past the {size} bytes that are bound");

        let step = buffer.is_written(offset, size).then_some(step);
        let recipe = Recipe { step, buffer: buffer.id, offset, size, bytes };
        let copy = match self.known.get(&recipe) {
            Some(&copy) => copy,
            None => self.plan(buffer, recipe)?,
        };
        Ok(vk::DescriptorBufferInfo { buffer: copy.buffer, offset: copy.offset, range: size })
    }

    fn plan(&mut self, buffer: &Buffer, recipe: Recipe) -> Result<Location> {
        let gpu = buffer.handle.gpu();
        let copy = self.reserve(gpu, recipe.size)?;
        let staging = self.staging.get_or_insert_with(|| Staging::new(gpu));
        let bytes: Vec<_> = recipe.bytes.iter().map(|(&offset, &byte)| (offset, byte)).collect();
        let mut patches = Vec::new();
        for run in bytes.chunk_by(|(offset, _), (next, _)| offset + 1 == *next) {
            let values: Vec<_> = run.iter().map(|&(_, byte)| byte).collect();
            patches.push(Transfer { from: staging.add(&values)?, to: copy.plus(run[0].0), size: run.len() as u64 });
        }
        let whole = Transfer { from: buffer.at(recipe.offset), to: copy, size: recipe.size };
        self.by_step.entry(recipe.step).or_default().push(BlockCopy { whole, patches });
        self.known.insert(recipe, copy);
        Ok(copy)
    }

    fn reserve(&mut self, gpu: &Rc<Gpu>, size: u64) -> Result<Location> {
        let mut offset = self.used.next_multiple_of(gpu.limits().min_uniform_buffer_offset_alignment.max(1));
        if self.slabs.last().is_none_or(|slab| offset + size > slab.size) {
            self.slabs.push(Slab::new(gpu, size.max(SLAB_BYTES))?);
            offset = 0;
        }
        self.used = offset + size;
        let slab = self.slabs.last().expect("there is a slab by now");
        Ok(Location { buffer: *slab.handle, offset })
    }

    /// Records the copies that precede a step, or with `None` those that are made once.
    pub fn record(&self, commands: &CommandBuffer, step: Option<usize>) {
        let Some(copies) = self.by_step.get(&step) else { return };
        let record = |&Transfer { from, to, size }| unsafe { commands.copy(from, to, size) };
        commands.full_barrier();
        copies.iter().map(|copy| &copy.whole).for_each(record);
        commands.full_barrier();
        copies.iter().flat_map(|copy| &copy.patches).for_each(record);
        commands.full_barrier();
    }
}

impl Slab {
    fn new(gpu: &Rc<Gpu>, size: u64) -> Result<Self> {
        let handle = memory::transfer_buffer(gpu, size, vk::BufferUsageFlags::UNIFORM_BUFFER)?;
        let needs = unsafe { gpu.get_buffer_memory_requirements(*handle) };
        let memory = memory::allocate_temporary(gpu, needs, Property::empty(), Property::DEVICE_LOCAL)?;
        unsafe { gpu.bind_buffer_memory(*handle, *memory, 0) }.or_fault()?;
        Ok(Self { handle, size, _memory: memory })
    }
}
