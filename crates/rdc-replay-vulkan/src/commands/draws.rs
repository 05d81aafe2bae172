//! Checks draws and dispatches, and is the one place that records them.
//!
//! Soundness: only a checked draw or dispatch can be recorded. Its shaders are bound, it is on the right side of a
//! pass, the device has its function, and the arguments that the GPU reads lie inside their buffers.

use ash::vk;
use rdc_replay::{Fault, Result, fault, quirks::Quirk, require};

use super::{
    baking::BakedDraw,
    context::{Context, Shaders},
    mirroring::MirrorCopies,
    probe::Work,
};
use crate::{
    driver::{CommandBuffer, Location},
    objects::{Buffer, Objects},
    plan::{BufferOffset, Dispatch, Draw, DrawKind, IndirectDraw, fits},
};

const DRAW_MESH_TASKS: &str = "vkCmdDrawMeshTasksEXT";
const DRAW_BYTE_COUNT: &str = "vkCmdDrawIndirectByteCountEXT";
const COUNT_BYTES: u64 = 4;
const DISPATCH_ARGUMENT_BYTES: u64 = 12;

/// The functions for all kinds have the signature of `vkCmdDrawIndirect`.
fn indirect_function(kind: DrawKind) -> &'static str {
    match kind {
        DrawKind::Vertices => "vkCmdDrawIndirect",
        DrawKind::Indexed => "vkCmdDrawIndexedIndirect",
        DrawKind::MeshTasks => "vkCmdDrawMeshTasksIndirectEXT",
    }
}

/// The functions for all kinds have the signature of `vkCmdDrawIndirectCount`.
fn counted_function(kind: DrawKind) -> &'static str {
    match kind {
        DrawKind::Vertices => "vkCmdDrawIndirectCount",
        DrawKind::Indexed => "vkCmdDrawIndexedIndirectCount",
        DrawKind::MeshTasks => "vkCmdDrawMeshTasksIndirectCountEXT",
    }
}

pub struct CheckedDraw {
    draw: Draw,
    pub reads_draw_index: bool,
    pub baked: Option<BakedDraw>,
    /// The count buffer for an indirect draw that has none, on a driver that would use an earlier draw's.
    endless_count: Option<Location>,
}

/// The arguments of some indirect draws.
#[derive(Clone, Copy)]
pub struct DrawList {
    pub arguments: Location,
    pub count: u32,
    pub stride: u32,
}

impl CheckedDraw {
    pub fn new(context: &mut Context, mut draw: Draw) -> Result<Self> {
        check_direct_arguments(context, draw)?;
        context.require_pass()?;
        let shaders = usable_shaders(context, context.bound.graphics)?;
        let has_indices = draw.kind() != DrawKind::Indexed || context.bound.index_count.is_some();
        require!(has_indices, Invalid, "no index buffer is bound");

        let mut endless_count = None;
        if let Draw::Indirect(indirect) = &mut draw {
            indirect.draw_count = check_indirect_arguments(context.objects, indirect)?;
            endless_count = endless_count_for(context, indirect)?;
        }
        let mirrored = context.bound.mirrors.at(vk::PipelineBindPoint::GRAPHICS);
        context.require_pass()?.pass.mirror_copies.borrow_mut().add(mirrored);
        let baked = BakedDraw::new(context)?;
        Ok(Self { draw, reads_draw_index: shaders.read_draw_index, baked, endless_count })
    }

    /// The call, if it can have several draws. Its `draw_count` is no more than its buffer has room for.
    pub fn indirect(&self) -> Option<&IndirectDraw> {
        match &self.draw {
            Draw::Indirect(indirect) => Some(indirect),
            _ => None,
        }
    }

    pub fn work(&self) -> Work {
        if self.draw.kind() == DrawKind::MeshTasks { Work::MeshDraw } else { Work::Other }
    }

    pub fn record(&self, commands: &CommandBuffer, objects: &Objects) -> Result<()> {
        let gpu = commands.gpu();
        let handle = commands.handle();
        match self.draw {
            Draw::Vertices { vertex_count, instance_count, first_vertex, first_instance } => unsafe {
                gpu.cmd_draw(handle, vertex_count, instance_count, first_vertex, first_instance);
            },
            Draw::Indexed { index_count, instance_count, first_index, vertex_offset, first_instance } => unsafe {
                gpu.cmd_draw_indexed(handle, index_count, instance_count, first_index, vertex_offset, first_instance);
            },
            Draw::MeshTasks { groups: [x, y, z] } => unsafe {
                let draw: vk::PFN_vkCmdDrawMeshTasksEXT = gpu.function(DRAW_MESH_TASKS)?;
                draw(handle, x, y, z);
            },
            Draw::ByteCount { instance_count, first_instance, counter, counter_offset, vertex_stride } => unsafe {
                let Location { buffer, offset } = locate(objects, counter)?;
                let draw: vk::PFN_vkCmdDrawIndirectByteCountEXT = gpu.function(DRAW_BYTE_COUNT)?;
                draw(handle, instance_count, first_instance, buffer, offset, counter_offset, vertex_stride);
            },
            Draw::Indirect(IndirectDraw { arguments, stride, draw_count, count_buffer, .. }) => {
                let list = DrawList { arguments: locate(objects, arguments)?, count: draw_count, stride };
                match count_buffer {
                    Some(count) => unsafe { self.record_counted(commands, list, locate(objects, count)?) }?,
                    None => unsafe { self.record_list(commands, list) }?,
                }
            }
        }
        Ok(())
    }

    /// Records other draws of the same kind in place of an indirect call: some of its own, or copies of them.
    ///
    /// # Safety
    /// All the list's arguments lie in a buffer that is for indirect draws, and that lives until they have run.
    pub unsafe fn record_list(&self, commands: &CommandBuffer, list: DrawList) -> Result<()> {
        let kind = self.draw.kind();
        if let Some(endless_count) = self.endless_count {
            // With a count buffer, even a single draw needs a stride.
            let list = DrawList { stride: list.stride.max(kind.argument_bytes()), ..list };
            return unsafe { self.record_counted(commands, list, endless_count) };
        }
        let draw: vk::PFN_vkCmdDrawIndirect = unsafe { commands.gpu().function(indirect_function(kind)) }?;
        unsafe { draw(commands.handle(), list.arguments.buffer, list.arguments.offset, list.count, list.stride) };
        Ok(())
    }

    /// # Safety
    /// As for [`Self::record_list`], and the same holds for the word at `count`.
    unsafe fn record_counted(&self, commands: &CommandBuffer, list: DrawList, count: Location) -> Result<()> {
        let Location { buffer, offset } = list.arguments;
        let draw: vk::PFN_vkCmdDrawIndirectCount =
            unsafe { commands.gpu().function(counted_function(self.draw.kind())) }?;
        unsafe { draw(commands.handle(), buffer, offset, count.buffer, count.offset, list.count, list.stride) };
        Ok(())
    }
}

fn check_direct_arguments(context: &Context, draw: Draw) -> Result<()> {
    let gpu = &context.objects.gpu;
    match draw {
        Draw::Indexed { index_count: count, first_index: first, .. } => {
            let room = context.bound.index_count.unwrap_or(u64::MAX);
            let is_safe = count == 0 || fits(first, count, room) || gpu.features.has("robustBufferAccess2");
            require!(is_safe, Invalid, "{count} indices from {first} do not fit in the {room} of its index buffer");
        }
        Draw::MeshTasks { .. } => {
            gpu.function_address(DRAW_MESH_TASKS)?;
        }
        Draw::ByteCount { counter, vertex_stride, .. } => {
            context.objects.buffer(counter.buffer)?.check(counter.offset, COUNT_BYTES)?;
            require!(vertex_stride > 0, Invalid, "its vertices have no size");
            gpu.function_address(DRAW_BYTE_COUNT)?;
        }
        Draw::Vertices { .. } | Draw::Indirect(_) => {}
    }
    Ok(())
}

/// Gives the most draws that there can be. Only with a count buffer may that be fewer than the call says.
fn check_indirect_arguments(objects: &Objects, draw: &IndirectDraw) -> Result<u32> {
    let gpu = &objects.gpu;
    let arguments = objects.buffer(draw.arguments.buffer)?;
    let most = draw.draws_within(arguments.check(draw.arguments.offset, vk::WHOLE_SIZE)?);
    if draw.draw_count > 1 {
        gpu.features.need("multiDrawIndirect")?;
    }
    gpu.function_address(indirect_function(draw.kind))?;
    if let Some(count) = draw.count_buffer {
        let buffer = objects.buffer(count.buffer)?;
        // Every device of Vulkan 1.2 has the functions, whether or not they work.
        if draw.kind != DrawKind::MeshTasks {
            gpu.features.need("drawIndirectCount")?;
        }
        gpu.function_address(counted_function(draw.kind))?;
        buffer.check(count.offset, COUNT_BYTES)?;
    } else if most < draw.draw_count {
        let Buffer { id, size, .. } = *arguments;
        let count = draw.draw_count;
        return Err(fault!(Invalid, "the arguments of {count} draws do not fit in the {size} bytes of buffer {id}"));
    }
    Ok(most)
}

/// Works round [`Quirk::StaleCountBuffer`]: from the first draw with a count buffer on, every indirect draw gets one.
fn endless_count_for(context: &mut Context, draw: &IndirectDraw) -> Result<Option<Location>> {
    let gpu = &context.objects.gpu;
    if gpu.quirks.has(Quirk::StaleCountBuffer) && draw.count_buffer.is_some() && context.endless_count.is_none() {
        context.endless_count = Some(context.staging.add(&i32::MAX.to_ne_bytes())?);
    }
    Ok(context.endless_count.filter(|_| gpu.function_address(counted_function(draw.kind)).is_ok()))
}

pub struct CheckedDispatch {
    dispatch: Dispatch,
    pub mirror_copies: MirrorCopies,
}

impl CheckedDispatch {
    pub fn new(context: &Context, dispatch: Dispatch) -> Result<Self> {
        if let Dispatch::Indirect { arguments } = dispatch {
            context.objects.buffer(arguments.buffer)?.check(arguments.offset, DISPATCH_ARGUMENT_BYTES)?;
        }
        context.require_no_pass()?;
        usable_shaders(context, context.bound.compute)?;
        if let Dispatch::Direct { groups, .. } = dispatch {
            let most = context.objects.gpu.limits().max_compute_work_group_count;
            let is_within_limits = groups.iter().zip(most).all(|(&count, most)| count <= most);
            require!(is_within_limits, Invalid, "it has more groups than the device's {most:?}");
        }
        let mut mirror_copies = MirrorCopies::default();
        mirror_copies.add(context.bound.mirrors.at(vk::PipelineBindPoint::COMPUTE));
        Ok(Self { dispatch, mirror_copies })
    }

    pub fn record(&self, commands: &CommandBuffer, objects: &Objects) -> Result<()> {
        let gpu = commands.gpu();
        let handle = commands.handle();
        match self.dispatch {
            Dispatch::Direct { first_group: [0, 0, 0], groups: [x, y, z] } => unsafe {
                gpu.cmd_dispatch(handle, x, y, z);
            },
            Dispatch::Direct { first_group: [first_x, first_y, first_z], groups: [x, y, z] } => unsafe {
                gpu.cmd_dispatch_base(handle, first_x, first_y, first_z, x, y, z);
            },
            Dispatch::Indirect { arguments } => {
                let Location { buffer, offset } = locate(objects, arguments)?;
                unsafe { gpu.cmd_dispatch_indirect(handle, buffer, offset) };
            }
        }
        Ok(())
    }
}

fn usable_shaders(context: &Context, bound: Option<Shaders>) -> Result<Shaders> {
    if context.bound.is_spoiled {
        return Err(Fault::consequence());
    }
    bound.ok_or_else(|| fault!(Invalid, "no pipeline is bound"))
}

/// The same byte of the live buffer.
pub fn locate(objects: &Objects, captured: BufferOffset) -> Result<Location> {
    Ok(Location { buffer: *objects.buffer(captured.buffer)?.handle, offset: captured.offset })
}
