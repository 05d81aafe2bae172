//! Vulkan's events. A command takes no ID where it was recorded, and one at each submission.

use alloc::vec::Vec;

use super::{
    Draw, Kind, Part, Work,
    builder::{Builder, Step},
    indirect::{Command, Indirect, Location, Shape},
    recordings::Recordings,
};
use crate::{
    Api, ResourceId,
    api::vulkan::{self as vk, Layout},
};

pub fn number(builder: &mut Builder) {
    let mut recordings = Recordings::new(Api::Vulkan, "vkCmd");
    let is_present = |id| Layout::of(id) == Some(Layout::VkQueuePresentKHR);
    builder.each_chunk(is_present, |builder, chunk, id| match Layout::of(id) {
        Some(Layout::VkBeginCommandBuffer) => {
            if let Some(call) = builder.read::<vk::VkBeginCommandBuffer>(chunk) {
                recordings.begin(chunk, [call.command_buffer, call.baked_command_buffer]);
            }
        }
        Some(Layout::VkEndCommandBuffer) => recordings.end(builder, chunk),
        Some(Layout::VkQueueSubmit) => {
            let batches = builder.read::<vk::VkQueueSubmit>(chunk).unwrap_or_default().p_submits;
            submit(builder, &recordings, chunk, batches.into_iter().map(|batch| batch.p_command_buffers).collect());
        }
        Some(Layout::VkQueueSubmit2) => {
            let batches = builder.read::<vk::VkQueueSubmit2>(chunk).unwrap_or_default().p_submits;
            let ids =
                |batch: &vk::VkSubmitInfo2| batch.p_command_buffer_infos.iter().map(|i| i.command_buffer).collect();
            submit(builder, &recordings, chunk, batches.iter().map(ids).collect());
        }
        layout => {
            let step = layout.map_or(Step::Event, |layout| step(builder, &recordings, chunk, layout));
            if recordings.is_command(id) {
                recordings.record(builder, chunk, step);
            } else {
                builder.step(chunk, &step);
            }
        }
    });
}

fn submit(builder: &mut Builder, recordings: &Recordings, chunk: u32, batches: Vec<Vec<ResourceId>>) {
    if batches.is_empty() {
        builder.event(chunk, Part::Call);
        builder.labelled(chunk, Part::Close, Kind::Boundary, "No batches");
    }
    for (index, batch) in (0..).zip(batches) {
        builder.event(chunk, Part::Batch(index));
        if batch.is_empty() {
            builder.labelled(chunk, Part::Close, Kind::Boundary, "No command buffers");
        }
        for id in batch {
            recordings.submit(builder, chunk, id);
        }
    }
}

fn step(builder: &mut Builder, recordings: &Recordings, chunk: u32, layout: Layout) -> Step {
    use Layout::*;
    // Each of these has one layout for commands and queues, and for beginning and inserting.
    let mut label = || match layout {
        VkCmdDebugMarkerBeginEXT | VkCmdDebugMarkerInsertEXT => {
            builder.label(chunk, |call: vk::VkCmdDebugMarkerBeginEXT| call.p_marker.p_marker_name)
        }
        _ => builder.label(chunk, |call: vk::VkCmdBeginDebugUtilsLabelEXT| call.label.p_label_name),
    };
    match layout {
        VkCmdDebugMarkerBeginEXT | VkCmdBeginDebugUtilsLabelEXT | VkQueueBeginDebugUtilsLabelEXT => Step::Push(label()),
        VkCmdDebugMarkerInsertEXT | VkCmdInsertDebugUtilsLabelEXT | VkQueueInsertDebugUtilsLabelEXT => {
            Step::Marker(label())
        }
        VkCmdDebugMarkerEndEXT | VkCmdEndDebugUtilsLabelEXT | VkQueueEndDebugUtilsLabelEXT => Step::Pop,
        SetCommandAnnotation | SetQueueAnnotation => Step::Omitted,
        VkCmdExecuteCommands => {
            recordings.execute(&builder.read::<vk::VkCmdExecuteCommands>(chunk).unwrap_or_default().p_command_buffers)
        }
        VkCmdBeginRenderPass | VkCmdBeginRenderPass2 | VkCmdBeginRendering => Step::of(Kind::BeginPass),
        VkCmdNextSubpass | VkCmdNextSubpass2 | VkCmdBeginCustomResolveEXT => Step::of(Kind::NextSubpass),
        VkCmdEndRenderPass | VkCmdEndRenderPass2 | VkCmdEndRendering | VkCmdEndRendering2EXT => Step::of(Kind::EndPass),
        VkCmdClearColorImage | VkCmdClearDepthStencilImage | VkCmdClearAttachments | VkCmdFillBuffer => {
            Step::of(Kind::Clear)
        }
        VkCmdCopyBuffer
        | VkCmdCopyBuffer2
        | VkCmdCopyImage
        | VkCmdCopyImage2
        | VkCmdCopyBufferToImage
        | VkCmdCopyBufferToImage2
        | VkCmdCopyImageToBuffer
        | VkCmdCopyImageToBuffer2
        | VkCmdBlitImage
        | VkCmdBlitImage2
        | VkCmdResolveImage
        | VkCmdResolveImage2
        | VkCmdUpdateBuffer
        | VkCopyImageToImage
        | VkCopyImageToMemory
        | VkCopyMemoryToImage => Step::of(Kind::Copy),
        VkCmdBuildAccelerationStructuresKHR
        | VkCmdCopyAccelerationStructureKHR
        | VkCmdCopyMemoryToAccelerationStructureKHR => Step::of(Kind::Other),
        _ => draw(builder, chunk, layout).or_else(|| dispatch(builder, chunk, layout)).unwrap_or(Step::Event),
    }
}

fn draw(builder: &mut Builder, chunk: u32, layout: Layout) -> Option<Step> {
    // The plain, indexed and mesh forms have the same fields.
    let command = match layout {
        Layout::VkCmdDrawIndirect | Layout::VkCmdDrawIndirectCount => Command::Draw,
        Layout::VkCmdDrawIndexedIndirect | Layout::VkCmdDrawIndexedIndirectCount => Command::DrawIndexed,
        _ => Command::Mesh,
    };
    Some(match layout {
        Layout::VkCmdDraw => builder.work(chunk, Kind::Draw, |c: vk::VkCmdDraw| {
            Step::draw(Draw::of(c.vertex_count, c.instance_count, c.first_vertex, c.first_instance))
        }),
        Layout::VkCmdDrawIndexed => builder.work(chunk, Kind::Draw, |c: vk::VkCmdDrawIndexed| {
            let draw = Draw::of(c.index_count, c.instance_count, c.first_index, c.first_instance);
            Step::draw(draw.indexed(c.vertex_offset))
        }),
        Layout::VkCmdDrawMeshTasksEXT => builder.work(chunk, Kind::Draw, |c: vk::VkCmdDrawMeshTasksEXT| {
            Step::Action(Kind::Draw, Work::Groups([c.group_count_x, c.group_count_y, c.group_count_z]))
        }),
        Layout::VkCmdDrawIndirect | Layout::VkCmdDrawIndexedIndirect | Layout::VkCmdDrawMeshTasksIndirectEXT => builder
            .work(chunk, Kind::Draw, |c: vk::VkCmdDrawIndirect| {
                indirect(command, (c.buffer, c.offset), c.count, c.stride)
            }),
        Layout::VkCmdDrawIndirectCount
        | Layout::VkCmdDrawIndexedIndirectCount
        | Layout::VkCmdDrawMeshTasksIndirectCountEXT => {
            builder.work(chunk, Kind::Draw, |c: vk::VkCmdDrawIndirectCount| {
                let call = Indirect::several(Shape::Closed, command, (c.buffer, c.offset), c.max_draw_count, c.stride);
                call.counted((c.count_buffer, c.count_buffer_offset)).into()
            })
        }
        Layout::VkCmdDrawIndirectByteCountEXT => {
            builder.work(chunk, Kind::Draw, |c: vk::VkCmdDrawIndirectByteCountEXT| {
                let command = Command::ByteCount {
                    instances: c.instance_count,
                    first_instance: c.first_instance,
                    skipped: c.counter_offset,
                    stride: c.vertex_stride,
                };
                Indirect::single(command, (c.counter_buffer, c.counter_buffer_offset)).into()
            })
        }
        _ => return None,
    })
}

fn indirect(command: Command, arguments: Location, count: u32, stride: u32) -> Step {
    match (count, command) {
        (0, Command::Mesh) => Step::Action(Kind::Draw, Work::Groups([0; 3])),
        (0, _) => Step::draw(Draw { is_indexed: matches!(command, Command::DrawIndexed), ..Draw::default() }),
        (1, _) => Indirect::several(Shape::Fetched, command, arguments, 1, stride).into(),
        _ => Indirect::several(Shape::Closed, command, arguments, count, stride).into(),
    }
}

fn dispatch(builder: &mut Builder, chunk: u32, layout: Layout) -> Option<Step> {
    let kind = Kind::Dispatch;
    Some(match layout {
        Layout::VkCmdDispatch => builder.work(chunk, kind, |c: vk::VkCmdDispatch| Step::dispatch([c.x, c.y, c.z])),
        Layout::VkCmdDispatchBase => builder.work(chunk, kind, |c: vk::VkCmdDispatchBase| {
            Step::dispatch([c.group_count_x, c.group_count_y, c.group_count_z])
        }),
        Layout::VkCmdDispatchIndirect => builder.work(chunk, kind, |c: vk::VkCmdDispatchIndirect| {
            Indirect::single(Command::Dispatch, (c.buffer, c.offset)).into()
        }),
        Layout::VkCmdTraceRaysKHR => {
            builder.work(chunk, kind, |c: vk::VkCmdTraceRaysKHR| Step::dispatch([c.width, c.height, c.depth]))
        }
        Layout::VkCmdTraceRaysIndirectKHR | Layout::VkCmdTraceRaysIndirect2KHR => Step::Action(kind, Work::Unknown),
        _ => return None,
    })
}
