//! The calls that bind pipelines, descriptors, constants and buffers.

use ash::vk::{self, PipelineBindPoint as Point};
use rdc_core::{Blob, ResourceId, api::vulkan::*};

use super::{
    device::Owned,
    fault::{Result, check, fits, if_present, invalid, missing},
    lower::{Lower, check_optional},
    objects::{Object, Objects, resolves},
    plan::{Bound, Command, Handlers, Op, Planner, command, handlers},
    set_layouts::SetLayout,
    shaders::ShaderObject,
};

struct PipelineLayout {
    handle: Owned<vk::PipelineLayout>,
    sets: Vec<ResourceId>,
}

impl Object for PipelineLayout {
    fn create(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        let captured = &objects.defined.get::<VkCreatePipelineLayout>("pipeline layout", id)?.create_info;
        let (sets, limits) = (captured.p_set_layouts.clone(), objects.gpu.limits());
        if sets.len() > limits.max_bound_descriptor_sets as usize {
            return Err(missing!("{} descriptor sets at once", sets.len()));
        }
        let most = limits.max_push_constants_size;
        if captured.p_push_constant_ranges.iter().any(|range| !fits(range.offset, range.size, most)) {
            return Err(missing!("more than {most} bytes of push constants"));
        }
        let info = captured.lower(objects)?;
        Ok(Self { handle: objects.gpu.own(unsafe { objects.gpu.create_pipeline_layout(&info, None) })?, sets })
    }
}

resolves!(PipelineLayout, |layout: PipelineLayout| *layout.handle);

fn point(captured: VkPipelineBindPoint) -> Result<Point> {
    match Point::from_raw(captured.0.cast_signed()) {
        known @ (Point::GRAPHICS | Point::COMPUTE) => Ok(known),
        _ => Err(missing!("ray tracing, which rdscope does not replay")),
    }
}

/// The calls of Vulkan 1.4 name stages, not a bind point.
fn points(stages: VkShaderStageFlags) -> Vec<Point> {
    let compute = vk::ShaderStageFlags::COMPUTE.as_raw();
    let all = [(!compute, Point::GRAPHICS), (compute, Point::COMPUTE)];
    all.into_iter().filter(|(bits, _)| stages.0 & bits != 0).map(|(_, point)| point).collect()
}

fn in_turn(commands: Vec<Command>) -> Command {
    Box::new(move |buffer| commands.iter().for_each(|command| command(buffer)))
}

impl Planner<'_> {
    fn bind_pipeline(&mut self, point: Point, id: ResourceId) -> Result<Op> {
        let pipeline = self.objects.pipeline(id)?;
        check!(pipeline.is_compute() == (point == Point::COMPUTE), "pipeline {id} is not for that bind point");

        self.bound[point.as_raw() as usize] = Some(Bound { reads_draw_index: pipeline.reads_draw_index });
        let bind = self.objects.gpu.fp_v1_0().cmd_bind_pipeline;
        Ok(Op::state(
            (Layout::VkCmdBindPipeline, point),
            Box::new(move |commands| unsafe { bind(commands, point, pipeline.handle()) }),
        ))
    }

    fn bind_shaders(&mut self, call: &VkCmdBindShadersEXT) -> Result<Op> {
        check_optional(&call.p_shaders, call.p_stages.len() as u32)?;
        let mut shaders = Vec::new();
        for (stage, id) in call.p_stages.iter().zip(&call.p_shaders) {
            let shader = id.non_null().map(|id| self.objects.get::<ShaderObject>(id)).transpose()?;
            let bound =
                self.bound[usize::from(stage.0 == vk::ShaderStageFlags::COMPUTE.as_raw())].get_or_insert_default();
            bound.reads_draw_index |= shader.as_ref().is_some_and(|shader| shader.reads_draw_index);
            shaders.push(shader.map(|shader| *shader.handle).unwrap_or_default());
        }
        let (count, stages) = (call.p_stages.len() as u32, self.objects.array(&call.p_stages)?);
        Ok(Op::state(
            (Layout::VkCmdBindShadersEXT, &call.p_stages),
            command!(self, PFN_vkCmdBindShadersEXT(count, stages, self.objects.keep(&shaders))),
        ))
    }

    /// One by one, since a set can be null or absent.
    fn bind_sets(
        &mut self,
        points: &[Point],
        layout: ResourceId,
        first: u32,
        ids: &[ResourceId],
        mut offsets: &[u32],
    ) -> Result<Op> {
        let layout = self.objects.get::<PipelineLayout>(layout)?;
        check!(fits(first, ids.len() as u64, layout.sets.len() as u64), "it binds sets that its layout lacks");
        let (mut commands, mut bound) = (Vec::new(), Vec::new());
        for (index, &id) in (first..).zip(ids).filter(|(_, id)| !id.is_null()) {
            let Some((set, own)) = if_present(self.sets.bind(self.objects, id, &mut offsets))? else {
                let absent = self.objects.get::<SetLayout>(layout.sets[index as usize])?;
                offsets = offsets.get(absent.dynamic_offsets()..).unwrap_or_default();
                continue;
            };
            let (set, count, own) = (self.objects.keep(&[set]), own.len() as u32, self.objects.keep(own));
            for &point in points {
                commands.push(command!(
                    self,
                    PFN_vkCmdBindDescriptorSets(point, *layout.handle, index, 1, set, count, own)
                ));
            }
            bound.push(index);
        }
        Ok(Op::state((Layout::VkCmdBindDescriptorSets, points, bound), in_turn(commands)))
    }

    fn push_set(
        &mut self,
        points: &[Point],
        layout: ResourceId,
        set: u32,
        writes: &[VkWriteDescriptorSet],
    ) -> Result<Op> {
        let layout = self.objects.get::<PipelineLayout>(layout)?;
        let &own = layout.sets.get(set as usize).ok_or_else(|| invalid!("it pushes a set that its layout lacks"))?;
        let own = self.objects.get::<SetLayout>(own)?;
        let writes = self.objects.pushed(&own, writes)?;
        let slots: Vec<_> =
            writes.iter().map(|one| [one.dst_binding, one.dst_array_element, one.descriptor_count]).collect();
        let (count, writes, mut commands) = (writes.len() as u32, self.objects.keep(&writes), Vec::new());
        for &point in points.iter().filter(|_| count > 0) {
            commands.push(command!(self, PFN_vkCmdPushDescriptorSetKHR(point, *layout.handle, set, count, writes)));
        }
        Ok(Op::state((Layout::VkCmdPushDescriptorSet, points, set, slots), in_turn(commands)))
    }

    fn push_with_template(
        &mut self,
        template: ResourceId,
        layout: ResourceId,
        set: u32,
        writes: &[VkWriteDescriptorSet],
    ) -> Result<Op> {
        let template = self.objects.defined.get::<VkCreateDescriptorUpdateTemplate>("update template", template)?;
        self.push_set(&[point(template.create_info.pipeline_bind_point)?], layout, set, writes)
    }

    fn push_constants(
        &mut self,
        layout: ResourceId,
        stages: VkShaderStageFlags,
        offset: u32,
        values: Blob,
    ) -> Result<Op> {
        let most = self.objects.gpu.limits().max_push_constants_size;
        check!(fits(offset, values.size, most), "{} bytes at {offset} do not fit in the push constants", values.size);
        let (layout, stages) = (self.objects.get::<PipelineLayout>(layout)?, stages.lower(self.objects)?);
        let (size, bytes) = (values.size as u32, self.objects.bytes(values)?.cast());
        let command = command!(self, PFN_vkCmdPushConstants(*layout.handle, stages, offset, size, bytes));
        Ok(Op::state((Layout::VkCmdPushConstants, stages, offset, size), command))
    }

    /// Checks a row of buffer bindings, and gives its count, buffers and offsets.
    pub fn buffers(
        &mut self,
        first: u32,
        ids: &[ResourceId],
        offsets: &[u64],
    ) -> Result<(u32, *mut vk::Buffer, *mut u64)> {
        let most = self.objects.gpu.limits().max_vertex_input_bindings;
        check!(
            ids.len() == offsets.len() && fits(first, ids.len() as u64, most),
            "it has too many buffers or too few offsets"
        );
        for (id, &offset) in ids.iter().zip(offsets).filter(|(id, _)| !id.is_null()) {
            self.objects.buffer(*id)?.check(offset, 0)?;
        }
        Ok((ids.len() as u32, self.objects.handles(ids)?, self.objects.keep(offsets)))
    }

    /// Each must end where its buffer does, or sooner.
    fn sizes(&self, ids: &[ResourceId], offsets: &[u64], sizes: &[u64]) -> Result<*mut u64> {
        check_optional(sizes, ids.len() as u32)?;
        for ((id, &offset), &size) in ids.iter().zip(offsets).zip(sizes).filter(|((id, _), _)| !id.is_null()) {
            self.objects.buffer(*id)?.check(offset, size)?;
        }
        Ok(self.objects.keep(sizes))
    }

    fn index_buffer(&mut self, id: ResourceId, offset: u64, size: u64, kind: VkIndexType) -> Result<Op> {
        let bytes = id.non_null().map_or(Ok(0), |id| self.objects.buffer(id)?.check(offset, size))?;
        let (buffer, kind) = (self.objects.handle::<vk::Buffer>(id)?, vk::IndexType::from_raw(kind.0.cast_signed()));
        let width = match kind {
            vk::IndexType::UINT8_KHR => self.objects.gpu.features.need("indexTypeUint8").map(|()| 1)?,
            vk::IndexType::UINT16 => 2,
            vk::IndexType::UINT32 => 4,
            _ => return Err(invalid!("its indices are of no known type")),
        };
        self.indices = Some(bytes / width);
        Ok(Op::state(
            Layout::VkCmdBindIndexBuffer,
            match size {
                vk::WHOLE_SIZE => command!(self, PFN_vkCmdBindIndexBuffer(buffer, offset, kind)),
                _ => command!(self, PFN_vkCmdBindIndexBuffer2KHR(buffer, offset, size, kind)),
            },
        ))
    }
}

pub const CALLS: Handlers = handlers! { plan;
    VkCmdBindPipeline(call) => plan.bind_pipeline(point(call.pipeline_bind_point)?, call.pipeline)?,
    VkCmdBindShadersEXT(call) => plan.bind_shaders(&call)?,
    VkCmdBindDescriptorSets(call) => {
        let points = [point(call.pipeline_bind_point)?];
        plan.bind_sets(&points, call.layout, call.first_set, &call.p_descriptor_sets, &call.p_dynamic_offsets)?
    },
    VkCmdBindDescriptorSets2(call) => {
        let info = call.bind_descriptor_sets_info;
        let points = points(info.stage_flags);
        plan.bind_sets(&points, info.layout, info.first_set, &info.p_descriptor_sets, &info.p_dynamic_offsets)?
    },
    VkCmdPushDescriptorSet(call) => {
        plan.push_set(&[point(call.pipeline_bind_point)?], call.layout, call.set, &call.p_descriptor_writes)?
    },
    VkCmdPushDescriptorSet2(call) => {
        let info = call.push_descriptor_set_info;
        plan.push_set(&points(info.stage_flags), info.layout, info.set, &info.p_descriptor_writes)?
    },
    VkCmdPushDescriptorSetWithTemplate(call) => {
        plan.push_with_template(call.descriptor_update_template, call.layout, call.set, &call.writes)?
    },
    VkCmdPushDescriptorSetWithTemplate2(call) => {
        let info = call.push_descriptor_set_with_template_info;
        plan.push_with_template(info.descriptor_update_template, info.layout, info.set, &call.writes)?
    },
    VkCmdPushConstants(call) => plan.push_constants(call.layout, call.stage_flags, call.start, call.values)?,
    VkCmdPushConstants2(call) => {
        let info = call.push_constants_info;
        plan.push_constants(info.layout, info.stage_flags, info.offset, info.p_values)?
    },
    VkCmdBindIndexBuffer(call) => plan.index_buffer(call.buffer, call.offset, vk::WHOLE_SIZE, call.index_type)?,
    VkCmdBindIndexBuffer2(call) => plan.index_buffer(call.buffer, call.offset, call.size, call.index_type)?,
    VkCmdBindVertexBuffers(call) => {
        let (count, buffers, offsets) = plan.buffers(call.first_binding, &call.p_buffers, &call.p_offsets)?;
        let command = command!(plan, PFN_vkCmdBindVertexBuffers(call.first_binding, count, buffers, offsets));
        Op::state((Layout::VkCmdBindVertexBuffers, call.first_binding, count), command)
    },
    VkCmdBindVertexBuffers2(call) => {
        let (count, buffers, offsets) = plan.buffers(call.first_binding, &call.p_buffers, &call.p_offsets)?;
        check_optional(&call.p_strides, count)?;
        let sizes = plan.sizes(&call.p_buffers, &call.p_offsets, &call.p_sizes)?;
        let (first, strides) = (call.first_binding, plan.objects.keep(&call.p_strides));
        let command = command!(plan, PFN_vkCmdBindVertexBuffers2(first, count, buffers, offsets, sizes, strides));
        Op::state((Layout::VkCmdBindVertexBuffers2, first, count, strides.is_null()), command)
    },
    VkCmdBindTransformFeedbackBuffersEXT(call) => {
        let (count, buffers, offsets) = plan.buffers(call.first_binding, &call.p_buffers, &call.p_offsets)?;
        let (first, sizes) = (call.first_binding, plan.sizes(&call.p_buffers, &call.p_offsets, &call.p_sizes)?);
        plan.mark_buffers(&call.p_buffers)?;
        let command = command!(plan, PFN_vkCmdBindTransformFeedbackBuffersEXT(first, count, buffers, offsets, sizes));
        Op::state((Layout::VkCmdBindTransformFeedbackBuffersEXT, first, count), command)
    },
};
