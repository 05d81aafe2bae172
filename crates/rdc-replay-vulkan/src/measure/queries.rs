//! Replay's own queries: as many of one kind as a run turns out to need.
//!
//! Soundness: a slot is handed out once, from a pool that has it, and results are read into a list sized for them.

use std::rc::Rc;

use ash::vk::{self, PipelineStageFlags as Stage, QueryPipelineStatisticFlags as Statistics, QueryType};
use rdc_replay::{Edge, Result};

use crate::{
    commands::Place,
    driver::{CommandBuffer, Gpu, Owned, driver_fault},
};

pub const NO_RESULT: &str = "the driver gave no result";
const POOL_SLOTS: u32 = 1024;

pub struct Queries {
    gpu: Rc<Gpu>,
    kind: QueryType,
    statistics: Statistics,
    pools: Vec<Pool>,
    /// The slots that are taken in all the pools.
    taken: usize,
}

struct Pool {
    handle: Owned<vk::QueryPool>,
    taken: u32,
}

/// The first slot of a query.
#[derive(Clone, Copy)]
pub struct Slot {
    pool: vk::QueryPool,
    number: u32,
    /// Its place among the slots of all the pools, as the results have them.
    index: usize,
}

impl Queries {
    pub fn timestamps(gpu: &Rc<Gpu>) -> Self {
        Self::new(gpu, QueryType::TIMESTAMP, Statistics::empty())
    }

    pub fn occlusion(gpu: &Rc<Gpu>) -> Self {
        Self::new(gpu, QueryType::OCCLUSION, Statistics::empty())
    }

    pub fn statistics(gpu: &Rc<Gpu>, statistics: Statistics) -> Self {
        Self::new(gpu, QueryType::PIPELINE_STATISTICS, statistics)
    }

    fn new(gpu: &Rc<Gpu>, kind: QueryType, statistics: Statistics) -> Self {
        Self { gpu: gpu.clone(), kind, statistics, pools: Vec::new(), taken: 0 }
    }

    /// Takes `count` slots in a row.
    fn take(&mut self, count: u32) -> Result<Slot> {
        if self.pools.last().is_none_or(|pool| pool.taken + count > POOL_SLOTS) {
            let info = vk::QueryPoolCreateInfo::default()
                .query_type(self.kind)
                .query_count(POOL_SLOTS)
                .pipeline_statistics(self.statistics);
            let handle = unsafe { Owned::new(&self.gpu, self.gpu.create_query_pool(&info, None)) }?;
            self.pools.push(Pool { handle, taken: 0 });
        }
        let pool = self.pools.last_mut().expect("there is a pool by now");
        let slot = Slot { pool: *pool.handle, number: pool.taken, index: self.taken };
        pool.taken += count;
        self.taken += count as usize;
        Ok(slot)
    }

    /// Gives the timestamp's place among the results.
    pub fn write_timestamp(&mut self, place: Place, edge: Edge) -> Result<usize> {
        let slot = self.take(place.views)?;
        let stage = if edge == Edge::Start { Stage::TOP_OF_PIPE } else { Stage::BOTTOM_OF_PIPE };
        unsafe { self.gpu.cmd_write_timestamp(place.commands.handle(), stage, slot.pool, slot.number) };
        Ok(slot.index)
    }

    pub fn begin(&mut self, place: Place) -> Result<Slot> {
        let slot = self.take(place.views)?;
        let is_occlusion = self.kind == QueryType::OCCLUSION;
        let flags = if is_occlusion { vk::QueryControlFlags::PRECISE } else { vk::QueryControlFlags::empty() };
        unsafe { self.gpu.cmd_begin_query(place.commands.handle(), slot.pool, slot.number, flags) };
        Ok(slot)
    }

    /// Ends the query that [`Self::begin`] gave.
    pub fn end(&self, place: Place, slot: Slot) {
        unsafe { self.gpu.cmd_end_query(place.commands.handle(), slot.pool, slot.number) };
    }

    /// `commands` must run before those that use the queries.
    pub fn record_reset(&self, commands: &CommandBuffer) {
        for pool in &self.pools {
            unsafe { self.gpu.cmd_reset_query_pool(commands.handle(), *pool.handle, 0, pool.taken) };
        }
    }

    /// The values of each slot in turn, once the commands have run. A value is `None` if the driver has no result.
    pub fn results(&self) -> Result<Vec<Option<u64>>> {
        let values_per_slot = self.statistics.as_raw().count_ones().max(1) as usize;
        // A word that says whether they are available follows the values.
        let words_per_slot = values_per_slot + 1;
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WITH_AVAILABILITY;
        let get_results = self.gpu.fp_v1_0().get_query_pool_results;

        if self.kind == QueryType::TIMESTAMP {
            self.gpu.refresh_timestamp_period();
        }

        let mut results = Vec::new();
        for pool in &self.pools {
            let mut words = vec![0_u64; pool.taken as usize * words_per_slot];
            let size = size_of_val(&words[..]);
            let stride = (words_per_slot * size_of::<u64>()) as u64;
            let out = words.as_mut_ptr().cast();
            match unsafe { get_results(self.gpu.handle(), *pool.handle, 0, pool.taken, size, out, stride, flags) } {
                vk::Result::SUCCESS | vk::Result::NOT_READY => {}
                error => return Err(driver_fault(error)),
            }
            for slot in words.chunks(words_per_slot) {
                let is_available = slot[values_per_slot] != 0;
                results.extend(slot[..values_per_slot].iter().map(|&value| is_available.then_some(value)));
            }
        }
        Ok(results)
    }
}
