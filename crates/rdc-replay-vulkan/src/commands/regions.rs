//! Transform feedback, conditional rendering and queries: what one call begins and another ends. Replay must end each
//! itself if it stops in between.
//!
//! Soundness: offsets have been checked against their buffers, and each function is looked up under the name of its
//! type. The recorder never begins a region that is open, or ends one that is not.

use ash::vk;
use rdc_core::{Chunk, ResourceId, api::vulkan::*};
use rdc_replay::Result;

use super::{
    bindings::{BufferRow, mark_written, or_null},
    context::Context,
};
use crate::{
    driver::{CommandBuffer, Gpu},
    plan::{check_optional_array, misrouted},
};

const CONDITION_BYTES: u64 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Region {
    Feedback,
    Condition,
    Query(Query),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Query {
    pub pool: vk::QueryPool,
    pub slot: u32,
}

pub enum RegionOp {
    /// `cut` ends the region if replay stops before the program does.
    Begin {
        region: Region,
        call: RegionCall,
        cut: RegionCall,
    },
    End {
        region: Region,
        call: RegionCall,
    },
}

pub struct RegionCall(Call);

enum Call {
    /// The functions that begin and end transform feedback have one signature.
    Feedback {
        function: vk::PFN_vkCmdBeginTransformFeedbackEXT,
        counters: BufferRow,
    },
    BeginCondition {
        function: vk::PFN_vkCmdBeginConditionalRenderingEXT,
        info: vk::ConditionalRenderingBeginInfoEXT<'static>,
    },
    EndCondition {
        function: vk::PFN_vkCmdEndConditionalRenderingEXT,
    },
    BeginQuery {
        query: Query,
        flags: vk::QueryControlFlags,
    },
    EndQuery {
        query: Query,
    },
    BeginStreamQuery {
        function: vk::PFN_vkCmdBeginQueryIndexedEXT,
        query: Query,
        flags: vk::QueryControlFlags,
        stream: u32,
    },
    EndStreamQuery {
        function: vk::PFN_vkCmdEndQueryIndexedEXT,
        query: Query,
        stream: u32,
    },
}

pub fn translate(context: &mut Context, layout: Layout, chunk: &Chunk) -> Result<RegionOp> {
    match layout {
        Layout::VkCmdBeginTransformFeedbackEXT => {
            let call: VkCmdBeginTransformFeedbackEXT = chunk.read()?;
            let counters =
                counters(context, call.first_buffer, &call.p_counter_buffers, &call.p_counter_buffer_offsets)?;
            let gpu = &context.objects.gpu;
            let function = unsafe { gpu.function("vkCmdBeginTransformFeedbackEXT") }?;
            let call = RegionCall(Call::Feedback { function, counters });
            Ok(RegionOp::Begin { region: Region::Feedback, call, cut: end_feedback(gpu, BufferRow::default())? })
        }
        Layout::VkCmdEndTransformFeedbackEXT => {
            let call: VkCmdEndTransformFeedbackEXT = chunk.read()?;
            let counters =
                counters(context, call.first_buffer, &call.p_counter_buffers, &call.p_counter_buffer_offsets)?;
            Ok(RegionOp::End { region: Region::Feedback, call: end_feedback(&context.objects.gpu, counters)? })
        }
        Layout::VkCmdBeginConditionalRenderingEXT => {
            let call: VkCmdBeginConditionalRenderingEXT = chunk.read()?;
            let call = begin_condition(context, &call.p_conditional_rendering_begin)?;
            Ok(RegionOp::Begin { region: Region::Condition, call, cut: end_condition(&context.objects.gpu)? })
        }
        Layout::VkCmdEndConditionalRenderingEXT => {
            chunk.read::<VkCmdEndConditionalRenderingEXT>()?;
            Ok(RegionOp::End { region: Region::Condition, call: end_condition(&context.objects.gpu)? })
        }
        _ => Err(misrouted()),
    }
}

/// The buffers in which transform feedback keeps its place.
fn counters(context: &mut Context, first: u32, ids: &[ResourceId], offsets: &[u64]) -> Result<BufferRow> {
    context.require_pass()?;
    mark_written(context.objects, ids)?;
    check_optional_array(offsets.len(), ids.len() as u32)?;
    let mut offsets = offsets.to_vec();
    offsets.resize(ids.len(), 0);
    BufferRow::check(context.objects, first, ids, &offsets, &[])
}

fn end_feedback(gpu: &Gpu, counters: BufferRow) -> Result<RegionCall> {
    let function = unsafe { gpu.function("vkCmdEndTransformFeedbackEXT") }?;
    Ok(RegionCall(Call::Feedback { function, counters }))
}

fn begin_condition(context: &Context, captured: &VkConditionalRenderingBeginInfoEXT) -> Result<RegionCall> {
    let buffer = context.objects.buffer(captured.buffer)?;
    buffer.check(captured.offset, CONDITION_BYTES)?;
    let info = vk::ConditionalRenderingBeginInfoEXT::default()
        .buffer(*buffer.handle)
        .offset(captured.offset)
        .flags(vk::ConditionalRenderingFlagsEXT::from_raw(captured.flags.0));
    let function = unsafe { context.objects.gpu.function("vkCmdBeginConditionalRenderingEXT") }?;
    Ok(RegionCall(Call::BeginCondition { function, info }))
}

fn end_condition(gpu: &Gpu) -> Result<RegionCall> {
    let function = unsafe { gpu.function("vkCmdEndConditionalRenderingEXT") }?;
    Ok(RegionCall(Call::EndCondition { function }))
}

impl RegionOp {
    /// # Safety
    /// The pool is live, and has the slot and one more for each further view.
    pub unsafe fn begin_query(gpu: &Gpu, query: Query, stream: u32, flags: vk::QueryControlFlags) -> Result<Self> {
        let cut = end_query_call(gpu, query, stream)?;
        let call = if stream == 0 {
            Call::BeginQuery { query, flags }
        } else {
            let function = unsafe { gpu.function("vkCmdBeginQueryIndexedEXT") }?;
            Call::BeginStreamQuery { function, query, flags, stream }
        };
        Ok(Self::Begin { region: Region::Query(query), call: RegionCall(call), cut })
    }

    pub fn end_query(gpu: &Gpu, query: Query, stream: u32) -> Result<Self> {
        Ok(Self::End { region: Region::Query(query), call: end_query_call(gpu, query, stream)? })
    }
}

fn end_query_call(gpu: &Gpu, query: Query, stream: u32) -> Result<RegionCall> {
    if stream == 0 {
        return Ok(RegionCall(Call::EndQuery { query }));
    }
    let function = unsafe { gpu.function("vkCmdEndQueryIndexedEXT") }?;
    Ok(RegionCall(Call::EndStreamQuery { function, query, stream }))
}

impl RegionCall {
    pub fn record(&self, commands: &CommandBuffer) {
        let gpu = commands.gpu();
        let handle = commands.handle();
        match self.0 {
            Call::Feedback { function, ref counters } => unsafe {
                function(
                    handle,
                    counters.first,
                    counters.count(),
                    or_null(&counters.buffers),
                    or_null(&counters.offsets),
                );
            },
            Call::BeginCondition { function, ref info } => unsafe { function(handle, info) },
            Call::EndCondition { function } => unsafe { function(handle) },
            Call::BeginQuery { query, flags } => unsafe { gpu.cmd_begin_query(handle, query.pool, query.slot, flags) },
            Call::EndQuery { query } => unsafe { gpu.cmd_end_query(handle, query.pool, query.slot) },
            Call::BeginStreamQuery { function, query, flags, stream } => unsafe {
                function(handle, query.pool, query.slot, flags, stream);
            },
            Call::EndStreamQuery { function, query, stream } => unsafe {
                function(handle, query.pool, query.slot, stream);
            },
        }
    }
}
