//! Runs a compute shader's workgroups, one after another.
//!
//! A large group is several batches, each of which runs up to a barrier before any goes past it. Small groups share a
//! batch, unless the shader could tell.

use rdc_shader::ir::BuiltIn;

use super::{
    Active, Batch, Bound, Program, Watch, limits,
    run::{Context, Stop},
};
use crate::{LANES, Lanes, Resources, Result, Storage, Tick, first_lanes};

/// What starting a batch costs.
const START_STEPS: u64 = 16;

/// A run of a compute shader.
pub struct Dispatch<'a> {
    pub program: &'a Program,
    pub resources: &'a Resources,
    pub groups: [u32; 3],
    pub first_group: [u32; 3],
}

/// Gives the number of invocations.
pub fn dispatch(dispatch: &Dispatch, storage: &mut Storage, tick: Tick) -> Result<u64> {
    let mut runner = Runner::new(dispatch, storage, tick)?;
    let invocations = product(dispatch.groups).saturating_mul(runner.group_size as u64);
    limits::INVOCATIONS.check(invocations)?;
    let usage = &dispatch.program.usage;
    let can_tell = usage.uses_shared_memory || usage.uses_subgroups || usage.needs_quads;
    let together = if can_tell { 1 } else { (LANES / runner.group_size).max(1) };

    let [width, height, _] = dispatch.groups;
    let count = (invocations / runner.group_size as u64) as u32;
    let mut groups = Vec::new();
    for first in (0..count).step_by(together) {
        groups.clear();
        groups.extend((first..count).take(together).map(|index| {
            let place = [index % width, index / width % height, index / width / height];
            [0, 1, 2].map(|axis| place[axis].wrapping_add(dispatch.first_group[axis]))
        }));
        runner.run(&groups, storage, None)?;
    }
    Ok(invocations)
}

/// Runs the workgroup with one ID alone, and tells `watch` what its invocation does.
pub fn trace_group(dispatch: &Dispatch, group: [u32; 3], storage: &mut Storage, watch: &mut Watch) -> Result<()> {
    Runner::new(dispatch, storage, &mut || {})?.run(&[group], storage, Some(watch))
}

fn product(size: [u32; 3]) -> u64 {
    size.iter().fold(1, |product, &side| product.saturating_mul(side.into()))
}

struct Runner<'a> {
    bound: Bound<'a>,
    group_count: [u32; 3],
    group_size: usize,
    /// By batch. Its lanes go on into the next group.
    local_ids: Vec<LocalIds>,
    /// Without barriers, one serves for all.
    batches: Vec<Batch>,
    shared: Vec<u8>,
    tick: Tick<'a>,
    steps_since_tick: u64,
}

struct LocalIds {
    index: Lanes,
    place: [Lanes; 3],
}

impl<'a> Runner<'a> {
    fn new(dispatch: &Dispatch<'a>, storage: &Storage, tick: Tick<'a>) -> Result<Self> {
        let program = dispatch.program;
        let sides = program.modes.group_size.map(|side| side.max(1));
        limits::GROUP_SIZE.check(product(sides))?;
        limits::SHARED_BYTES.check(program.shared_bytes.into())?;
        let group_size = product(sides) as usize;
        let local_ids = (0..group_size).step_by(LANES).map(|first| {
            let index = Lanes::from_fn(|lane| ((first + lane) % group_size) as u32);
            let strides = [1, sides[0], sides[0] * sides[1]];
            LocalIds {
                index,
                place: [0, 1, 2].map(|axis| Lanes::from_fn(|lane| index[lane] / strides[axis] % sides[axis])),
            }
        });
        let local_ids: Vec<_> = local_ids.collect();

        let batches = if program.usage.has_barriers { local_ids.len() } else { 1 };
        let words = (program.code.registers + program.code.array_words) as u64;
        limits::GROUP_BYTES.check(batches as u64 * words * size_of::<Lanes>() as u64)?;
        let bound = Bound::new(program, dispatch.resources, Some(storage));
        let mut batches: Vec<_> = (0..batches).map(|_| Batch::default()).collect();
        batches.iter_mut().for_each(|batch| batch.load(&bound));
        let shared = vec![0; if program.usage.uses_shared_memory { program.shared_bytes as usize } else { 0 }];
        Ok(Self {
            bound,
            group_count: dispatch.groups,
            group_size,
            local_ids,
            batches,
            shared,
            tick,
            steps_since_tick: 0,
        })
    }

    /// Runs one group, or several that fit a batch.
    fn run(&mut self, groups: &[[u32; 3]], storage: &mut Storage, mut watch: Option<&mut Watch>) -> Result<()> {
        self.shared.fill(0);
        let mut steps = self.shared.len() as u64 / size_of::<Lanes>() as u64;
        for first in (0..self.local_ids.len()).step_by(self.batches.len()) {
            for batch in 0..self.batches.len() {
                self.start(batch, first + batch, groups, storage);
            }
            steps += self.batches.len() as u64 * (START_STEPS + self.bound.program.code.array_words as u64);
            let mut unfinished = first_lanes(self.batches.len());
            while unfinished != 0 {
                for batch in crate::lanes_of(unfinished) {
                    if self.advance(batch, first + batch, &mut steps, storage, watch.as_deref_mut())? == Stop::Finished
                    {
                        unfinished &= !(1 << batch);
                    }
                }
            }
        }
        Ok(())
    }

    /// Runs a batch, which holds the group's `part`, up to a barrier or its end.
    fn advance(
        &mut self,
        batch: usize,
        part: usize,
        steps: &mut u64,
        storage: &mut Storage,
        watch: Option<&mut Watch>,
    ) -> Result<Stop> {
        let (bound, shared) = (&self.bound, &mut self.shared[..]);
        let mut context =
            Context { bound, storage, shared, host: &mut (), watch, first_lane: part * LANES, steps: *steps };
        loop {
            context.steps += START_STEPS;
            let stop = self.batches[batch].resume(&mut context)?;
            self.steps_since_tick += context.steps - std::mem::replace(steps, context.steps);
            if self.steps_since_tick > limits::STEPS_PER_TICK {
                self.steps_since_tick = 0;
                (self.tick)();
            }
            if stop != Stop::Paused {
                return Ok(stop);
            }
        }
    }

    fn start(&mut self, batch: usize, part: usize, groups: &[[u32; 3]], storage: &Storage) {
        let (batch, program, local) = (&mut self.batches[batch], self.bound.program, &self.local_ids[part]);
        let group_ids = |axis: usize| {
            let mut ids = Lanes::ZERO;
            ids.chunks_mut(self.group_size).zip(groups).for_each(|(lanes, group)| lanes.fill(group[axis]));
            ids
        };
        for (index, slot) in program.inputs.iter().enumerate() {
            let Some(input) = batch.input(&self.bound, index) else { continue };
            let axis = slot.component as usize % 3;
            *input = match slot.built_in {
                Some(BuiltIn::GroupId) => group_ids(axis),
                Some(BuiltIn::GroupCount) => Lanes::splat(self.group_count[axis]),
                Some(BuiltIn::LocalId) => local.place[axis],
                Some(BuiltIn::LocalIndex) => local.index,
                Some(BuiltIn::GlobalId) => {
                    let (ids, side) = (group_ids(axis), program.modes.group_size[axis].max(1));
                    Lanes::from_fn(|lane| ids[lane].wrapping_mul(side).wrapping_add(local.place[axis][lane]))
                }
                _ => Lanes::ZERO,
            };
        }
        let live = first_lanes(self.group_size * groups.len() - part * LANES);
        batch.start(&self.bound, Active { live, helpers: 0 }, storage);
    }
}
