//! The state of a batch, and how a run begins.

mod arithmetic;
mod arrays;
mod atomics;
mod dots;
mod general;
mod interpreter;
mod loads;
mod memory;
mod remarks;
mod scalars;
mod slow;
mod textures;

use std::sync::atomic::{AtomicU64, Ordering};

use rdc_shader::ir::SUBGROUP_SIZE;

use self::memory::Memories;
use super::{Access, Host, Program, Watch, code::ZERO_REGISTER, limits};
use crate::{Backing, BufferView, Error, Lanes, Mask, Resources, Result, Storage};

/// A program with its resources. It is `Sync`.
pub struct Bound<'a> {
    pub program: &'a Program,
    pub resources: &'a Resources,
    scalars: Vec<u32>,
    /// The scalars can depend on a [`Storage`] that was not at hand, so each run works them out.
    awaits_storage: bool,
    /// The steps of all its long runs.
    steps: AtomicU64,
}

/// The registers of one batch. A thread keeps one for each stage, from draw to draw.
#[derive(Default)]
pub struct Batch {
    registers: Vec<Lanes>,
    scalars: Vec<u32>,
    arrays: Vec<Lanes>,
    results: general::Results,
    /// By level: the lanes that go on at its next `Else` or `End`.
    waiting: Vec<Mask>,
    /// The index of the next instruction.
    next: usize,
    /// The lanes that run it.
    mask: Mask,
    /// Those that are neither helpers nor discarded.
    live: Mask,
    discarded: Mask,
}

/// The lanes that a run starts with.
#[derive(Clone, Copy)]
pub struct Active {
    /// Those that count.
    pub live: Mask,
    /// Those that only serve derivatives, and write nothing.
    pub helpers: Mask,
}

/// All that a batch can reach outside itself.
pub(super) struct Context<'a, 'w> {
    pub bound: &'a Bound<'a>,
    pub storage: &'a mut Storage,
    pub shared: &'a mut [u8],
    pub host: &'a mut dyn Host,
    pub watch: Option<&'a mut Watch<'w>>,
    /// The invocation that is in the batch's first lane.
    pub first_lane: usize,
    pub steps: u64,
}

/// Why a batch has stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stop {
    Finished,
    AtBarrier,
    /// It has run for a while, and can go on.
    Paused,
}

impl<'a> Bound<'a> {
    pub(super) fn new(program: &'a Program, resources: &'a Resources, storage: Option<&Storage>) -> Self {
        let awaits_storage = storage.is_none() && reads_storage(program, resources);
        let mut bound = Self { program, resources, scalars: Vec::new(), awaits_storage, steps: AtomicU64::new(0) };
        let mut scalars = program.code.scalars.clone();
        if !awaits_storage {
            bound.run_prologue(&mut scalars, storage.unwrap_or(&Storage::default()));
        }
        bound.scalars = scalars;
        bound
    }

    fn run_prologue(&self, scalars: &mut [u32], storage: &Storage) {
        let code = &self.program.code;
        scalars::run(code, 0..code.prologue, scalars, Memories { resources: self.resources, storage, shared: &[] });
    }
}

/// Whether the prologue can read what is in a [`Storage`].
fn reads_storage(program: &Program, resources: &Resources) -> bool {
    let is_stored = |buffer: &BufferView| matches!(buffer.backing, Backing::Stored(_));
    let tables = program.usage.in_prologue.iter().filter_map(|&resource| resources.tables.get(resource));
    let mut descriptors = tables.flat_map(|table| &table.0).map(|(_, descriptor)| descriptor);
    descriptors.any(|descriptor| {
        descriptor.buffer.iter().chain(&descriptor.counter).any(is_stored)
            || descriptor.texture.as_ref().is_some_and(|texture| matches!(texture.backing, Backing::Stored(_)))
    }) || (program.address_access() != Access::None && resources.addressed.iter().any(|(_, view)| is_stored(view)))
}

impl Batch {
    /// Readies the registers for any number of runs of `bound`.
    pub fn load(&mut self, bound: &Bound) {
        let code = &bound.program.code;
        if self.registers.len() < code.registers {
            self.registers.resize(code.registers, Lanes::ZERO);
        }
        self.scalars.clone_from(&bound.scalars);
    }

    /// Where an input with no vertex index is put before each run. `None` if the program does not read it.
    #[inline]
    pub fn input(&mut self, bound: &Bound, slot: usize) -> Option<&mut Lanes> {
        let register = (*bound.program.code.inputs.get(slot)?)?;
        self.registers.get_mut(usize::from(register))
    }

    /// Gives the live lanes that were not discarded. `storage` is empty unless some stage of the draw has effects.
    pub fn run(&mut self, bound: &Bound, active: Active, storage: &mut Storage, host: &mut dyn Host) -> Result<Mask> {
        self.trace(bound, active, storage, host, None)
    }

    /// As [`run`](Self::run), and tells `watch` what its lane does.
    pub fn trace(
        &mut self,
        bound: &Bound,
        active: Active,
        storage: &mut Storage,
        host: &mut dyn Host,
        watch: Option<&mut Watch>,
    ) -> Result<Mask> {
        self.start(bound, active, storage);
        let mut context = Context { bound, storage, shared: &mut [], host, watch, first_lane: 0, steps: 0 };
        // A patch is never split between batches, so its barriers have nothing to wait for.
        while self.resume(&mut context)? != Stop::Finished {}
        Ok(self.live)
    }

    /// An output, as the last run left it. Tessellation control's go to the [`Host`] instead.
    #[inline]
    pub fn output(&self, bound: &Bound, slot: usize) -> &Lanes {
        let register = bound.program.code.outputs.get(slot).unwrap_or(&ZERO_REGISTER);
        self.registers.get(usize::from(*register)).unwrap_or(&Lanes::ZERO)
    }

    pub(super) fn start(&mut self, bound: &Bound, active: Active, storage: &Storage) {
        let code = &bound.program.code;
        if bound.program.usage.can_see_stale_lanes {
            self.registers[code.first_temporary..code.registers].fill(Lanes::ZERO);
            self.scalars.clone_from(&bound.scalars);
            self.results = Default::default();
        }
        if bound.awaits_storage {
            bound.run_prologue(&mut self.scalars, storage);
        }
        for &register in &code.subgroup_invocations {
            self.registers[usize::from(register)] = Lanes::from_fn(|lane| lane as u32 % SUBGROUP_SIZE);
        }
        self.arrays.clear();
        self.arrays.resize(code.array_words, Lanes::ZERO);
        self.waiting.clear();
        self.waiting.resize(code.levels, 0);
        self.next = 0;
        self.mask = active.live | active.helpers;
        self.live = active.live;
        self.discarded = 0;
    }

    pub(super) fn resume(&mut self, context: &mut Context) -> Result<Stop> {
        let (bound, before) = (context.bound, context.steps);
        let endless = |steps| Err(Error::Endless { stage: bound.program.stage, steps });
        if before > limits::STEPS {
            return endless(limits::STEPS);
        }
        let stop = interpreter::interpret(self, context);
        if context.steps > limits::UNCOUNTED_STEPS {
            let steps = context.steps - before;
            if bound.steps.fetch_add(steps, Ordering::Relaxed) + steps > limits::ALL_STEPS {
                return endless(limits::ALL_STEPS);
            }
        }
        Ok(stop)
    }

    /// The active lanes go on only as long as they can help one that is live.
    fn discard(&mut self, needs_quads: bool) {
        const FIRST_OF_EACH_QUAD: Mask = Mask::MAX / 0xf;
        self.discarded |= self.mask;
        self.live &= !self.mask;
        let pairs = self.live | self.live >> 1;
        let quads = ((pairs | pairs >> 2) & FIRST_OF_EACH_QUAD) * 0xf;
        self.mask &= if needs_quads { quads } else { self.live };
    }
}

impl Context<'_, '_> {
    fn memories(&self) -> Memories<'_> {
        Memories { resources: self.bound.resources, storage: self.storage, shared: self.shared }
    }
}
