//! The program's own queries, and its buffer markers. Queries matter only where their results are copied to a buffer,
//! so those of other pools are dropped.
//!
//! Our counters cannot be active together with them. A run that counts leaves them all out, and supplies the results
//! that a plain run saved.
//!
//! Soundness: slots have been checked against their pools and destinations against their buffers. Only queries that the
//! frame issues are copied.

use std::rc::Rc;

use ash::vk::{self, PipelineStageFlags as Stage, QueryResultFlags};
use rdc_core::{Chunk, ResourceId, api::vulkan::*};
use rdc_protocol::NoteKind;
use rdc_replay::{Result, require};

use super::{
    context::Context,
    regions::{Query, RegionOp},
};
use crate::{
    driver::{CommandBuffer, Location},
    objects::QueryPool,
    plan::{fits, misrouted},
};

const MARKER_BYTES: u64 = 4;

pub enum QueryOp {
    /// The call is for a kind of query that this replay cannot make.
    Dropped,
    Region {
        pool: Rc<QueryPool>,
        op: RegionOp,
    },
    Write {
        pool: Rc<QueryPool>,
        write: PoolWrite,
    },
    CopyResults(ResultCopy),
    Marker(Marker),
}

pub fn translate(context: &mut Context, layout: Layout, chunk: &Chunk) -> Result<QueryOp> {
    match layout {
        Layout::VkCmdResetQueryPool => {
            let call: VkCmdResetQueryPool = chunk.read()?;
            reset(context, call.query_pool, call.first_query, call.query_count)
        }
        Layout::VkResetQueryPool => {
            let call: VkResetQueryPool = chunk.read()?;
            reset(context, call.query_pool, call.first_query, call.query_count)
        }
        Layout::VkCmdWriteTimestamp => {
            let call: VkCmdWriteTimestamp = chunk.read()?;
            timestamp(context, call.query_pool, call.query)
        }
        Layout::VkCmdWriteTimestamp2 => {
            let call: VkCmdWriteTimestamp2 = chunk.read()?;
            timestamp(context, call.query_pool, call.query)
        }
        Layout::VkCmdBeginQuery => {
            let call: VkCmdBeginQuery = chunk.read()?;
            begin(context, call.query_pool, call.query, 0, call.flags)
        }
        Layout::VkCmdBeginQueryIndexedEXT => {
            let call: VkCmdBeginQueryIndexedEXT = chunk.read()?;
            begin(context, call.query_pool, call.query, call.index, call.flags)
        }
        Layout::VkCmdEndQuery => {
            let call: VkCmdEndQuery = chunk.read()?;
            end(context, call.query_pool, call.query, 0)
        }
        Layout::VkCmdEndQueryIndexedEXT => {
            let call: VkCmdEndQueryIndexedEXT = chunk.read()?;
            end(context, call.query_pool, call.query, call.index)
        }
        Layout::VkCmdCopyQueryPoolResults => ResultCopy::new(context, &chunk.read()?).map(QueryOp::CopyResults),
        Layout::VkCmdWriteBufferMarkerAMD => {
            let call: VkCmdWriteBufferMarkerAMD = chunk.read()?;
            Marker::new(context, call.dst_buffer, call.dst_offset, call.marker).map(QueryOp::Marker)
        }
        Layout::VkCmdWriteBufferMarker2AMD => {
            let call: VkCmdWriteBufferMarker2AMD = chunk.read()?;
            Marker::new(context, call.dst_buffer, call.dst_offset, call.marker).map(QueryOp::Marker)
        }
        _ => Err(misrouted()),
    }
}

/// The pool, if it has `count` slots from `first`.
fn pool_with(context: &mut Context, id: ResourceId, first: u32, count: u32) -> Result<Rc<QueryPool>> {
    let pool = context.objects.get::<QueryPool>(id)?;
    require!(fits(first, count, pool.count), Invalid, "query pool {id} has only {} queries", pool.count);
    Ok(pool)
}

fn live_query(pool: &QueryPool, slot: u32) -> Option<Query> {
    pool.handle.as_deref().map(|&pool| Query { pool, slot })
}

fn reset(context: &mut Context, id: ResourceId, slot: u32, count: u32) -> Result<QueryOp> {
    context.require_no_pass()?;
    let pool = pool_with(context, id, slot, count)?;
    let Some(first) = live_query(&pool, slot) else { return Ok(QueryOp::Dropped) };
    pool.issued.borrow_mut().extract_if(slot..slot + count, |_| true).for_each(drop);
    Ok(QueryOp::Write { pool, write: PoolWrite(Write::Reset { first, count }) })
}

fn timestamp(context: &mut Context, id: ResourceId, slot: u32) -> Result<QueryOp> {
    let views = context.views();
    let pool = pool_with(context, id, slot, views)?;
    let Some(query) = live_query(&pool, slot) else { return Ok(QueryOp::Dropped) };
    pool.issued.borrow_mut().extend(slot..slot + views);
    Ok(QueryOp::Write { pool, write: PoolWrite(Write::Timestamp(query)) })
}

fn begin(context: &mut Context, id: ResourceId, slot: u32, stream: u32, flags: VkQueryControlFlags) -> Result<QueryOp> {
    let views = context.views();
    let pool = pool_with(context, id, slot, views)?;
    let Some(query) = live_query(&pool, slot) else { return Ok(QueryOp::Dropped) };
    let flags = vk::QueryControlFlags::from_raw(flags.0);
    let op = unsafe { RegionOp::begin_query(&context.objects.gpu, query, stream, flags) }?;
    pool.issued.borrow_mut().extend(slot..slot + views);
    Ok(QueryOp::Region { pool, op })
}

fn end(context: &mut Context, id: ResourceId, slot: u32, stream: u32) -> Result<QueryOp> {
    let pool = pool_with(context, id, slot, context.views())?;
    let Some(query) = live_query(&pool, slot) else { return Ok(QueryOp::Dropped) };
    Ok(QueryOp::Region { pool, op: RegionOp::end_query(&context.objects.gpu, query, stream)? })
}

/// A call that writes slots of a pool at once.
pub struct PoolWrite(Write);

enum Write {
    Reset { first: Query, count: u32 },
    Timestamp(Query),
}

impl PoolWrite {
    pub fn record(&self, commands: &CommandBuffer) {
        let gpu = commands.gpu();
        match self.0 {
            Write::Reset { first, count } => unsafe {
                gpu.cmd_reset_query_pool(commands.handle(), first.pool, first.slot, count);
            },
            Write::Timestamp(query) => unsafe {
                gpu.cmd_write_timestamp(commands.handle(), Stage::BOTTOM_OF_PIPE, query.pool, query.slot);
            },
        }
    }
}

/// A copy of results to a buffer.
pub struct ResultCopy {
    runs: Vec<IssuedRun>,
    stride: u64,
    flags: QueryResultFlags,
    /// All that the call writes, and where a plain run saves that.
    written: Location,
    saved: Location,
    size: u64,
}

/// Consecutive queries that the frame issues.
struct IssuedRun {
    first: Query,
    count: u32,
    destination: Location,
}

impl ResultCopy {
    fn new(context: &mut Context, call: &VkCmdCopyQueryPoolResults) -> Result<Self> {
        context.require_no_pass()?;
        let VkCmdCopyQueryPoolResults { first_query, query_count, dest_offset, dest_stride: stride, .. } = *call;
        let pool = context.objects.get::<QueryPool>(call.query_pool)?;
        let buffer = context.objects.buffer(call.dest_buffer)?;
        let has_queries = query_count > 0 && fits(first_query, query_count, pool.count);
        require!(has_queries, Invalid, "query pool {} has only {} queries", call.query_pool, pool.count);

        let flags = QueryResultFlags::from_raw(call.flags.0);
        let value_bytes = if flags.contains(QueryResultFlags::TYPE_64) { 8 } else { 4 };
        let values = pool.values + u32::from(flags.contains(QueryResultFlags::WITH_AVAILABILITY));
        let last_start = stride.saturating_mul((query_count - 1).into());
        let size = last_start.saturating_add(value_bytes * u64::from(values)).min(vk::WHOLE_SIZE - 1);
        buffer.check_write(dest_offset, size, context.step())?;

        // Waiting for a query that was issued before the frame would never end.
        let issued = pool.issued.borrow();
        let slots: Vec<_> = (first_query..first_query + query_count).collect();
        let mut runs = Vec::new();
        for run in slots.chunk_by(|a, b| issued.contains(a) == issued.contains(b)) {
            if let Some(first) = live_query(&pool, run[0]).filter(|first| issued.contains(&first.slot)) {
                let offset = dest_offset + stride * u64::from(first.slot - first_query);
                let destination = Location { buffer: *buffer.handle, offset };
                runs.push(IssuedRun { first, count: run.len() as u32, destination });
            } else {
                let text = "results of queries that the frame does not make are not copied";
                context.objects.cursor.note(NoteKind::Pixels, text);
            }
        }
        pool.is_consumed.set(true);
        let saved = context.staging.reserve(size)?.location;
        Ok(Self { runs, stride, flags, written: buffer.at(dest_offset), saved, size })
    }

    /// Copies the results, and saves them.
    pub fn record(&self, commands: &CommandBuffer) {
        for &IssuedRun { first, count, destination } in &self.runs {
            let Location { buffer, offset } = destination;
            let copy = commands.gpu().fp_v1_0().cmd_copy_query_pool_results;
            unsafe { copy(commands.handle(), first.pool, first.slot, count, buffer, offset, self.stride, self.flags) };
        }
        commands.full_barrier();
        unsafe { commands.copy(self.written, self.saved, self.size) };
        commands.full_barrier();
    }

    /// Supplies the saved results, in a run that leaves the queries out.
    pub fn record_saved(&self, commands: &CommandBuffer) {
        unsafe { commands.copy(self.saved, self.written, self.size) };
        commands.full_barrier();
    }
}

/// A word that `VK_AMD_buffer_marker` writes.
pub struct Marker {
    destination: Location,
    value: u32,
    /// Outside a pass a fill does as well, and needs no extension.
    function: Option<vk::PFN_vkCmdWriteBufferMarkerAMD>,
}

impl Marker {
    fn new(context: &Context, id: ResourceId, offset: u64, value: u32) -> Result<Self> {
        let gpu = &context.objects.gpu;
        let buffer = context.objects.buffer(id)?;
        buffer.check_write(offset, MARKER_BYTES, context.step())?;
        let mut function = None;
        if context.open_pass().is_some() {
            let has_extension = gpu.features.has_extension("VK_AMD_buffer_marker");
            require!(has_extension, Invalid, "the device cannot write a marker inside a pass");
            function = Some(unsafe { gpu.function("vkCmdWriteBufferMarkerAMD") }?);
        }
        Ok(Self { destination: Location { buffer: *buffer.handle, offset }, value, function })
    }

    pub fn record(&self, commands: &CommandBuffer) {
        let Location { buffer, offset } = self.destination;
        match self.function {
            Some(write) => unsafe { write(commands.handle(), Stage::BOTTOM_OF_PIPE, buffer, offset, self.value) },
            None => unsafe {
                commands.gpu().cmd_fill_buffer(commands.handle(), buffer, offset, MARKER_BYTES, self.value)
            },
        }
    }
}
