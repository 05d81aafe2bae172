//! Queries. They matter only where the frame copies their results to a buffer, so other pools are not followed.

use alloc::{collections::BTreeMap, rc::Rc, vec, vec::Vec};

use crate::{
    Capture, ResourceId,
    api::vulkan::{self as vk, Call, Layout, VkQueryResultFlags as Flags, VkQueryType as Type},
    frame::footprints::vulkan_query_values,
    state::{Counted, Operation, Place},
};

/// The queries of a pool that are followed.
const QUERIES: u32 = 1 << 16;

#[derive(Clone, Default)]
pub struct Queries {
    pools: BTreeMap<ResourceId, Rc<Pool>>,
}

#[derive(Clone, Default)]
struct Pool {
    /// What each value of a query counts. Empty for the kinds that the model lacks.
    counts: &'static [Counted],
    values: u64,
    queries: Vec<Status>,
}

#[derive(Clone, Copy, PartialEq)]
enum Status {
    /// It is as it was before the frame, which captures do not record.
    Untouched,
    Reset,
    Counted,
    /// With multiview a query takes a place for each view, and the first has the whole count.
    Zero,
    Uncounted,
}

/// What a call does to some queries of a pool.
struct Change {
    pool: ResourceId,
    first: u32,
    step: Step,
}

#[derive(Clone, Copy)]
enum Step {
    Reset { count: u32 },
    Begin { stream: u32 },
    End,
}

impl Change {
    fn of(call: &Call) -> Option<Self> {
        let change = |pool, first, step| Some(Self { pool, first, step });
        match call {
            Call::VkCmdResetQueryPool(c) => change(c.query_pool, c.first_query, Step::Reset { count: c.query_count }),
            Call::VkResetQueryPool(c) => change(c.query_pool, c.first_query, Step::Reset { count: c.query_count }),
            Call::VkCmdBeginQuery(c) => change(c.query_pool, c.query, Step::Begin { stream: 0 }),
            Call::VkCmdBeginQueryIndexedEXT(c) => change(c.query_pool, c.query, Step::Begin { stream: c.index }),
            Call::VkCmdWriteTimestamp(c) => change(c.query_pool, c.query, Step::Begin { stream: 0 }),
            Call::VkCmdWriteTimestamp2(c) => change(c.query_pool, c.query, Step::Begin { stream: 0 }),
            Call::VkCmdEndQuery(c) => change(c.query_pool, c.query, Step::End),
            Call::VkCmdEndQueryIndexedEXT(c) => change(c.query_pool, c.query, Step::End),
            _ => None,
        }
    }
}

impl Queries {
    /// A copy that cannot be read is reported when its event is reached.
    pub fn new(capture: &Capture) -> Self {
        let copies = capture.chunks_where(|id| Layout::of(id) == Some(Layout::VkCmdCopyQueryPoolResults));
        let copies = copies.filter_map(|chunk| chunk.read::<vk::VkCmdCopyQueryPoolResults>().ok());
        Self { pools: copies.map(|call| (call.query_pool, Rc::default())).collect() }
    }

    pub fn create(&mut self, call: &Call) {
        let Call::VkCreateQueryPool(c) = call else { return };
        let Some(pool) = self.pools.get_mut(&c.query_pool) else { return };
        let counts: &[_] = match c.create_info.query_type {
            Type::VK_QUERY_TYPE_OCCLUSION => &[Counted::Samples],
            Type::VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT => {
                &[Counted::PrimitivesWritten, Counted::PrimitivesGenerated]
            }
            Type::VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT => &[Counted::PrimitivesGenerated],
            _ => &[],
        };
        let queries = vec![Status::Untouched; c.create_info.query_count.min(QUERIES) as usize];
        *pool = Rc::new(Pool { counts, values: vulkan_query_values(&c.create_info).unwrap_or(0), queries });
    }

    pub fn apply(&mut self, call: &Call, view_mask: u32) {
        let Some(change) = Change::of(call) else { return };
        let Some(pool) = self.pools.get_mut(&change.pool).map(Rc::make_mut) else { return };
        let (count, first, rest) = match change.step {
            Step::Reset { count } => (count, Status::Reset, Status::Reset),
            Step::Begin { stream: 0 } if !pool.counts.is_empty() => {
                (view_mask.count_ones().max(1), Status::Counted, Status::Zero)
            }
            Step::Begin { .. } => (view_mask.count_ones().max(1), Status::Uncounted, Status::Uncounted),
            Step::End => return,
        };
        for (place, status) in pool.queries.iter_mut().skip(change.first as usize).take(count as usize).enumerate() {
            *status = if place == 0 { first } else { rest };
        }
    }

    pub fn weight(&self) -> usize {
        self.pools.values().map(|pool| 32 + pool.queries.len()).sum()
    }

    pub fn operate(&self, call: &Call, out: &mut Vec<Operation>) {
        if let Call::VkCmdCopyQueryPoolResults(c) = call {
            match self.copy(c) {
                Ok(operations) => out.extend(operations),
                Err(what) => out.push(Operation::Omitted { what: what.into(), writes: vec![c.dest_buffer] }),
            }
        }
        let Some(Change { pool: id, first, step }) = Change::of(call) else { return };
        let is_counted = |pool: &&Rc<Pool>| pool.queries.get(first as usize) == Some(&Status::Counted);
        let Some(pool) = self.pools.get(&id).filter(is_counted) else { return };
        for (query, &counts) in pool.places(id, first).zip(pool.counts) {
            out.push(match step {
                Step::Begin { .. } => Operation::BeginQuery { query, counts },
                Step::End | Step::Reset { .. } => Operation::EndQuery { query },
            });
        }
    }

    /// Fails with the name of what cannot be copied.
    fn copy(&self, call: &vk::VkCmdCopyQueryPoolResults) -> Result<Vec<Operation>, &'static str> {
        const MISSING: &str = "a copy of queries that their pool lacks";
        let pool = self.pools.get(&call.query_pool).ok_or(MISSING)?;
        let queries = pool.queries.get(call.first_query as usize..).and_then(|it| it.get(..call.query_count as usize));
        let width: u8 = if call.flags.contains(Flags::VK_QUERY_RESULT_64_BIT) { 8 } else { 4 };
        let mut operations = Vec::new();
        for (index, &status) in (0..call.query_count).zip(queries.ok_or(MISSING)?) {
            let start = call.dest_offset.saturating_add(call.dest_stride.saturating_mul(index.into()));
            let at = |value: u64| Place::Buffer {
                resource: call.dest_buffer,
                offset: start.saturating_add(value * u64::from(width)),
            };
            let zeros = || Operation::Fill { target: at(0), size: pool.values * u64::from(width), pattern: vec![0] };
            match status {
                Status::Untouched => return Err("a copy of a query from before the frame"),
                Status::Uncounted => return Err("a copy of timestamps, of statistics or of a later stream's counts"),
                Status::Counted => {
                    let values = pool.places(call.query_pool, call.first_query + index).zip(0..);
                    operations.extend(values.map(|(query, value)| Operation::CopyQuery {
                        query,
                        target: at(value),
                        width,
                    }));
                }
                Status::Reset if !call.flags.contains(Flags::VK_QUERY_RESULT_PARTIAL_BIT) => {}
                Status::Reset | Status::Zero => operations.push(zeros()),
            }
            if call.flags.contains(Flags::VK_QUERY_RESULT_WITH_AVAILABILITY_BIT) {
                let pattern = u64::from(status != Status::Reset).to_le_bytes().into();
                operations.push(Operation::Fill { target: at(pool.values), size: width.into(), pattern });
            }
        }
        Ok(operations)
    }
}

impl Pool {
    /// One for each of a query's values.
    fn places(&self, owner: ResourceId, query: u32) -> impl Iterator<Item = Place> {
        let values = self.counts.len() as u32;
        (query * values..(query + 1) * values).map(move |index| Place::Query { owner, index })
    }
}
