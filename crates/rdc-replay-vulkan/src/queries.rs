//! The program's own queries. They matter only where their results are copied to a buffer, so the rest are dropped.
//!
//! Our counters cannot be active together with them. A run that counts leaves them all out, and supplies the results
//! that a plain run saved.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeSet,
    rc::Rc,
};

use ash::vk;
use rdc_core::{ResourceId, api::vulkan::*};
use rdc_protocol::NoteKind;

use super::{
    barriers,
    device::{Gpu, Owned},
    fault::{Result, check, fits, invalid},
    lower::Lower,
    memory::Location,
    objects::{Object, Objects},
    plan::{Command, Handlers, Op, Planner, Scope, command, handlers},
};

const MOST_QUERIES: u32 = 1 << 24;

pub struct Pool {
    /// `None` for a kind of query that this replay cannot make.
    pub handle: Option<Owned<vk::QueryPool>>,
    pub count: u32,
    /// The numbers in one result.
    values: u64,
    pub is_consumed: Cell<bool>,
    /// The queries that have results at the step being planned.
    issued: RefCell<BTreeSet<u32>>,
}

impl Object for Pool {
    fn create(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        let mut captured = objects.defined.get::<VkCreateQueryPool>("query pool", id)?.create_info.clone();
        captured.next = Default::default();
        let (info, gpu) = (captured.lower(objects)?.flags(Default::default()), &objects.gpu);
        check!((1..=MOST_QUERIES).contains(&info.query_count), "query pool {id} has {} queries", info.query_count);
        let (values, is_possible) = match info.query_type {
            vk::QueryType::OCCLUSION => (1, true),
            vk::QueryType::TIMESTAMP => (1, gpu.timestamp_bits > 0),
            vk::QueryType::PIPELINE_STATISTICS => {
                (info.pipeline_statistics.as_raw().count_ones(), gpu.features.has("pipelineStatisticsQuery"))
            }
            vk::QueryType::TRANSFORM_FEEDBACK_STREAM_EXT => (2, gpu.features.has("transformFeedback")),
            vk::QueryType::PRIMITIVES_GENERATED_EXT => (1, gpu.features.has("primitivesGeneratedQuery")),
            vk::QueryType::MESH_PRIMITIVES_GENERATED_EXT => (1, gpu.features.has("meshShaderQueries")),
            _ => (1, false),
        };
        let handle = is_possible.then(|| gpu.own(unsafe { gpu.create_query_pool(&info, None) })).transpose()?;
        let (is_consumed, issued) = Default::default();
        Ok(Self { handle, count: info.query_count, values: values.into(), is_consumed, issued })
    }
}

/// A copy of results to a buffer.
pub struct Results {
    copies: Vec<Command>,
    destination: Location,
    saved: Location,
    size: u64,
}

impl Results {
    pub fn record(&self, gpu: &Gpu, commands: vk::CommandBuffer, has_queries: bool) {
        if has_queries {
            self.copies.iter().for_each(|copy| copy(commands));
            gpu.barrier(commands, barriers::Scope::EVERYTHING);
            gpu.copy(commands, self.destination, self.saved, self.size);
        } else {
            gpu.copy(commands, self.saved, self.destination, self.size);
        }
        gpu.barrier(commands, barriers::Scope::EVERYTHING);
    }
}

impl Planner<'_> {
    /// Checks some queries, and plans what `make` does with their pool.
    fn with_pool(
        &mut self,
        id: ResourceId,
        first: u32,
        count: u32,
        make: impl FnOnce(&Self, &Pool, vk::QueryPool) -> Result<Op>,
    ) -> Result<Op> {
        let pool = self.objects.get::<Pool>(id)?;
        check!(fits(first, count, pool.count), "query pool {id} has only {} queries", pool.count);
        let Some(handle) = &pool.handle else { return Ok(Op::None) };
        let op = make(self, &pool, **handle)?;
        Ok(Op::Query(pool, Box::new(op)))
    }

    fn reset(&mut self, id: ResourceId, first: u32, count: u32) -> Result<Op> {
        self.outside_pass()?;
        self.with_pool(id, first, count, |plan, pool, handle| {
            pool.issued.borrow_mut().extract_if(first..first + count, |_| true).for_each(drop);
            Ok(Op::Plain(command!(plan, PFN_vkCmdResetQueryPool(handle, first, count))))
        })
    }

    fn timestamp(&mut self, id: ResourceId, query: u32) -> Result<Op> {
        self.with_pool(id, query, self.views(), |plan, pool, handle| {
            pool.issued.borrow_mut().extend(query..query + plan.views());
            Ok(Op::Plain(command!(
                plan,
                PFN_vkCmdWriteTimestamp(vk::PipelineStageFlags::BOTTOM_OF_PIPE, handle, query)
            )))
        })
    }

    /// Begins a query if there are `flags`, and otherwise ends it.
    fn query(&mut self, id: ResourceId, query: u32, index: u32, flags: Option<VkQueryControlFlags>) -> Result<Op> {
        self.with_pool(id, query, self.views(), |plan, pool, handle| {
            let end = match index {
                0 => command!(plan, PFN_vkCmdEndQuery(handle, query)),
                _ => command!(plan, PFN_vkCmdEndQueryIndexedEXT(handle, query, index)),
            };
            let Some(flags) = flags.map(|flags| vk::QueryControlFlags::from_raw(flags.0)) else {
                return Ok(Op::Close(Scope::Query(handle, query), end));
            };
            pool.issued.borrow_mut().extend(query..query + plan.views());
            let begin = match index {
                0 => command!(plan, PFN_vkCmdBeginQuery(handle, query, flags)),
                _ => command!(plan, PFN_vkCmdBeginQueryIndexedEXT(handle, query, flags, index)),
            };
            Ok(Op::Open(Scope::Query(handle, query), Box::new([begin, end])))
        })
    }

    fn copy_results(&mut self, call: &VkCmdCopyQueryPoolResults) -> Result<Op> {
        self.outside_pass()?;
        let (pool, buffer) = (self.objects.get::<Pool>(call.query_pool)?, self.objects.buffer(call.dest_buffer)?);
        let (first, count, stride) = (call.first_query, call.query_count, call.dest_stride);
        check!(
            count > 0 && fits(first, count, pool.count),
            "query pool {} has only {} queries",
            call.query_pool,
            pool.count
        );
        let flags = vk::QueryResultFlags::from_raw(call.flags.0);
        let width = if flags.contains(vk::QueryResultFlags::TYPE_64) { 8 } else { 4 };
        let one = width * (pool.values + u64::from(flags.contains(vk::QueryResultFlags::WITH_AVAILABILITY)));
        let size = stride.saturating_mul((count - 1).into()).saturating_add(one).min(u64::MAX - 1);
        buffer.write(call.dest_offset, size, self.objects.step)?;

        // Waiting for a query that was issued before the frame would never end.
        let (issued, mut copies) = (pool.issued.borrow(), Vec::new());
        let queries: Vec<_> = (first..first + count).collect();
        for run in queries.chunk_by(|a, b| issued.contains(a) == issued.contains(b)) {
            let offset = call.dest_offset + stride * u64::from(run[0] - first);
            match pool.handle.as_deref().filter(|_| issued.contains(&run[0])) {
                Some(&handle) => copies.push(command!(
                    self,
                    PFN_vkCmdCopyQueryPoolResults(
                        handle,
                        run[0],
                        run.len() as u32,
                        *buffer.handle,
                        offset,
                        stride,
                        flags
                    )
                )),
                None => self
                    .objects
                    .note(NoteKind::Pixels, "results of queries that the frame does not make are not copied"),
            }
        }
        pool.is_consumed.set(true);
        if !self.consumed_pools.iter().any(|known| Rc::ptr_eq(known, &pool)) {
            self.consumed_pools.push(pool.clone());
        }
        let saved = self.staging.reserve(size)?.0;
        Ok(Op::Results(Box::new(Results { copies, destination: buffer.at(call.dest_offset), saved, size })))
    }

    /// Outside a pass it needs no extension.
    fn buffer_marker(&mut self, id: ResourceId, offset: u64, marker: u32) -> Result<Op> {
        let buffer = self.objects.buffer(id)?;
        buffer.write(offset, 4, self.objects.step)?;
        let stage = vk::PipelineStageFlags::BOTTOM_OF_PIPE;
        Ok(Op::Plain(match &self.pass {
            None => command!(self, PFN_vkCmdFillBuffer(*buffer.handle, offset, 4, marker)),
            Some(_) if !self.objects.gpu.features.has_extension("VK_AMD_buffer_marker") => {
                return Err(invalid!("the device cannot write a marker inside a pass"));
            }
            Some(_) => command!(self, PFN_vkCmdWriteBufferMarkerAMD(stage, *buffer.handle, offset, marker)),
        }))
    }
}

pub const CALLS: Handlers = handlers! { plan;
    VkCmdResetQueryPool(call) => plan.reset(call.query_pool, call.first_query, call.query_count)?,
    VkResetQueryPool(call) => plan.reset(call.query_pool, call.first_query, call.query_count)?,
    VkCmdWriteTimestamp(call) => plan.timestamp(call.query_pool, call.query)?,
    VkCmdWriteTimestamp2(call) => plan.timestamp(call.query_pool, call.query)?,
    VkCmdBeginQuery(call) => plan.query(call.query_pool, call.query, 0, Some(call.flags))?,
    VkCmdBeginQueryIndexedEXT(call) => plan.query(call.query_pool, call.query, call.index, Some(call.flags))?,
    VkCmdEndQuery(call) => plan.query(call.query_pool, call.query, 0, None)?,
    VkCmdEndQueryIndexedEXT(call) => plan.query(call.query_pool, call.query, call.index, None)?,
    VkCmdCopyQueryPoolResults(call) => plan.copy_results(&call)?,
    VkCmdWriteBufferMarkerAMD(call) => plan.buffer_marker(call.dst_buffer, call.dst_offset, call.marker)?,
    VkCmdWriteBufferMarker2AMD(call) => plan.buffer_marker(call.dst_buffer, call.dst_offset, call.marker)?,
};
