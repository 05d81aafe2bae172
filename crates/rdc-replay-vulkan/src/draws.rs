//! Draws and dispatches, and the transform feedback and conditions around them.

use std::rc::Rc;

use ash::vk;
use rdc_core::{ResourceId, api::vulkan::*};

use super::{
    buffers::Buffer,
    fault::{Fault, Result, check, fits, invalid},
    lower::check_optional,
    memory::Location,
    plan::{Bound, Command, Handlers, Op, Planner, Scope, Work, command, handlers},
};

/// Records a number of draws, with a stride, whose arguments begin at a location.
type DrawSome = Rc<dyn Fn(vk::CommandBuffer, Location, u32, u32)>;

/// A call with several draws, which replay can stop among or measure one by one.
pub struct MultiDraw {
    pub whole: Command,
    pub work: Work,
    pub draw: DrawSome,
    pub arguments: Rc<Buffer>,
    pub offset: u64,
    pub stride: u32,
    /// The bytes of one draw's arguments, and how many draws there can be.
    pub size: u32,
    pub most: u32,
    pub reads_draw_index: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Plain,
    Indexed,
    Mesh,
}

impl Planner<'_> {
    fn shaders(&self, is_compute: bool) -> Result<Bound> {
        if self.is_spoiled {
            return Err(Fault::Consequence);
        }
        self.bound[usize::from(is_compute)].ok_or_else(|| invalid!("no pipeline is bound"))
    }

    fn can_draw(&self, form: Form) -> Result<Work> {
        self.in_pass()?;
        self.shaders(false)?;
        check!(form != Form::Indexed || self.indices.is_some(), "no index buffer is bound");
        Ok(if form == Form::Mesh { Work::Mesh } else { Work::Other })
    }

    fn draw(&self, form: Form, command: Command) -> Result<Op> {
        Ok(Op::Work(self.can_draw(form)?, command))
    }

    fn dispatch(&self, groups: [u32; 3], command: Command) -> Result<Op> {
        self.outside_pass()?;
        self.shaders(true)?;
        let most = self.objects.gpu.limits().max_compute_work_group_count;
        check!(
            groups.iter().zip(most).all(|(&count, most)| count <= most),
            "it has more groups than the device's {most:?}"
        );
        Ok(Op::Work(Work::Other, command))
    }

    /// `counter` is the buffer and offset of the count, of which `count` is then the most.
    fn indirect(
        &mut self,
        form: Form,
        (id, offset): (ResourceId, u64),
        count: u32,
        stride: u32,
        counter: Option<(ResourceId, u64)>,
    ) -> Result<Op> {
        let (work, arguments) = (self.can_draw(form)?, self.objects.buffer(id)?);
        let (size, name, counted_name) = match form {
            Form::Plain => (16, "vkCmdDrawIndirect", "vkCmdDrawIndirectCount"),
            Form::Indexed => (20, "vkCmdDrawIndexedIndirect", "vkCmdDrawIndexedIndirectCount"),
            Form::Mesh => (12, "vkCmdDrawMeshTasksIndirectEXT", "vkCmdDrawMeshTasksIndirectCountEXT"),
        };
        let room = arguments.check(offset, vk::WHOLE_SIZE)?.checked_sub(size.into());
        let most = room.map_or(0, |room| {
            room.checked_div(stride.into()).map_or(count, |more| (more + 1).min(count.into()) as u32)
        });
        let (gpu, buffer) = (&self.objects.gpu, *arguments.handle);
        if count > 1 {
            gpu.features.need("multiDrawIndirect")?;
        }
        // The plain, indexed and mesh forms have one signature.
        let plain: vk::PFN_vkCmdDrawIndirect = unsafe { gpu.function(name) }?;
        let counted = unsafe { gpu.function::<vk::PFN_vkCmdDrawIndirectCount>(counted_name) };
        // lavapipe 26.2 takes the count of every indirect draw from the last count buffer that it was given.
        if counter.is_some() && gpu.description.is_software && self.endless_count.is_none() {
            self.endless_count = Some(self.staging.add(&i32::MAX.to_ne_bytes())?);
        }
        let draw: DrawSome = match (self.endless_count, counted.clone()) {
            (Some((endless, at)), Ok(counted)) => Rc::new(move |commands, (buffer, offset), count, stride| unsafe {
                counted(commands, buffer, offset, endless, at, count, stride.max(size));
            }),
            _ => Rc::new(move |commands, (buffer, offset), count, stride| unsafe {
                plain(commands, buffer, offset, count, stride);
            }),
        };
        let whole: Command = if let Some((counter, at)) = counter {
            let (counter, counted) = (self.objects.buffer(counter)?, counted?);
            counter.check(at, 4)?;
            Box::new(move |commands| unsafe { counted(commands, buffer, offset, *counter.handle, at, most, stride) })
        } else {
            check!(
                most == count,
                "the arguments of {count} draws do not fit in the {} bytes of buffer {id}",
                arguments.size
            );
            let draw = draw.clone();
            Box::new(move |commands| draw(commands, (buffer, offset), count, stride))
        };
        let reads_draw_index = self.shaders(false)?.reads_draw_index;
        Ok(Op::MultiDraw(Box::new(MultiDraw {
            whole,
            work,
            draw,
            arguments,
            offset,
            stride,
            size,
            most,
            reads_draw_index,
        })))
    }

    pub fn mark_buffers(&self, ids: &[ResourceId]) -> Result<()> {
        let mark = |&id| self.objects.buffer(id)?.write(0, vk::WHOLE_SIZE, self.objects.step).map(drop);
        ids.iter().filter(|id| !id.is_null()).try_for_each(mark)
    }

    fn counters(
        &mut self,
        first: u32,
        ids: &[ResourceId],
        offsets: &[u64],
    ) -> Result<(u32, *mut vk::Buffer, *mut u64)> {
        self.in_pass()?;
        self.mark_buffers(ids)?;
        let zeros = vec![0; ids.len()];
        check_optional(offsets, ids.len() as u32)?;
        self.buffers(first, ids, if offsets.is_empty() { &zeros } else { offsets })
    }
}

pub const CALLS: Handlers = handlers! { plan;
    VkCmdDraw(c) => {
        let draw = command!(plan, PFN_vkCmdDraw(c.vertex_count, c.instance_count, c.first_vertex, c.first_instance));
        plan.draw(Form::Plain, draw)?
    },
    VkCmdDrawIndexed(c) => {
        let (first, count, room) = (c.first_index, c.index_count, plan.indices.unwrap_or(u64::MAX));
        let is_safe = count == 0 || fits(first, count, room) || plan.objects.gpu.features.has("robustBufferAccess2");
        check!(is_safe, "{count} indices from {first} do not fit in the {room} of its index buffer");
        let draw = command!(plan, PFN_vkCmdDrawIndexed(count, c.instance_count, first, c.vertex_offset, c.first_instance));
        plan.draw(Form::Indexed, draw)?
    },
    VkCmdDrawMeshTasksEXT(c) => {
        let draw = command!(plan, PFN_vkCmdDrawMeshTasksEXT(c.group_count_x, c.group_count_y, c.group_count_z));
        plan.draw(Form::Mesh, draw)?
    },
    VkCmdDrawIndirect(c) => plan.indirect(Form::Plain, (c.buffer, c.offset), c.count, c.stride, None)?,
    VkCmdDrawIndexedIndirect(c) => plan.indirect(Form::Indexed, (c.buffer, c.offset), c.count, c.stride, None)?,
    VkCmdDrawMeshTasksIndirectEXT(c) => plan.indirect(Form::Mesh, (c.buffer, c.offset), c.draw_count, c.stride, None)?,
    VkCmdDrawIndirectCount(c) => {
        let counter = Some((c.count_buffer, c.count_buffer_offset));
        plan.indirect(Form::Plain, (c.buffer, c.offset), c.max_draw_count, c.stride, counter)?
    },
    VkCmdDrawIndexedIndirectCount(c) => {
        let counter = Some((c.count_buffer, c.count_buffer_offset));
        plan.indirect(Form::Indexed, (c.buffer, c.offset), c.max_draw_count, c.stride, counter)?
    },
    VkCmdDrawMeshTasksIndirectCountEXT(c) => {
        let counter = Some((c.count_buffer, c.count_buffer_offset));
        plan.indirect(Form::Mesh, (c.buffer, c.offset), c.max_draw_count, c.stride, counter)?
    },
    VkCmdDrawIndirectByteCountEXT(c) => {
        let (counter, at) = (plan.objects.buffer(c.counter_buffer)?, c.counter_buffer_offset);
        counter.check(at, 4)?;
        check!(c.vertex_stride > 0, "its vertices have no size");
        plan.draw(Form::Plain, command!(plan, PFN_vkCmdDrawIndirectByteCountEXT(
            c.instance_count, c.first_instance, *counter.handle, at, c.counter_offset, c.vertex_stride
        )))?
    },
    VkCmdDispatch(c) => plan.dispatch([c.x, c.y, c.z], command!(plan, PFN_vkCmdDispatch(c.x, c.y, c.z)))?,
    VkCmdDispatchBase(c) => {
        let [x, y, z] = [c.group_count_x, c.group_count_y, c.group_count_z];
        let dispatch = command!(plan, PFN_vkCmdDispatchBase(c.base_group_x, c.base_group_y, c.base_group_z, x, y, z));
        plan.dispatch([x, y, z], dispatch)?
    },
    VkCmdDispatchIndirect(c) => {
        let arguments = plan.objects.buffer(c.buffer)?;
        arguments.check(c.offset, 12)?;
        plan.dispatch([0; 3], command!(plan, PFN_vkCmdDispatchIndirect(*arguments.handle, c.offset)))?
    },
    VkCmdBeginTransformFeedbackEXT(c) => {
        let (count, buffers, offsets) = plan.counters(c.first_buffer, &c.p_counter_buffers, &c.p_counter_buffer_offsets)?;
        let begin = command!(plan, PFN_vkCmdBeginTransformFeedbackEXT(c.first_buffer, count, buffers, offsets));
        let cut = command!(plan, PFN_vkCmdEndTransformFeedbackEXT(0, 0, std::ptr::null(), std::ptr::null()));
        Op::Open(Scope::Feedback, Box::new([begin, cut]))
    },
    VkCmdEndTransformFeedbackEXT(c) => {
        let (count, buffers, offsets) = plan.counters(c.first_buffer, &c.p_counter_buffers, &c.p_counter_buffer_offsets)?;
        let end = command!(plan, PFN_vkCmdEndTransformFeedbackEXT(c.first_buffer, count, buffers, offsets));
        Op::Close(Scope::Feedback, end)
    },
    VkCmdBeginConditionalRenderingEXT(c) => {
        let (condition, buffer) = (&c.p_conditional_rendering_begin, plan.objects.buffer(c.p_conditional_rendering_begin.buffer)?);
        buffer.check(condition.offset, 4)?;
        let info = vk::ConditionalRenderingBeginInfoEXT::default().buffer(*buffer.handle).offset(condition.offset);
        let info = plan.objects.keep(&[info.flags(vk::ConditionalRenderingFlagsEXT::from_raw(condition.flags.0))]);
        let begin = command!(plan, PFN_vkCmdBeginConditionalRenderingEXT(info));
        Op::Open(Scope::Condition, Box::new([begin, command!(plan, PFN_vkCmdEndConditionalRenderingEXT())]))
    },
    VkCmdEndConditionalRenderingEXT(_) => {
        Op::Close(Scope::Condition, command!(plan, PFN_vkCmdEndConditionalRenderingEXT()))
    },
};
