//! The calls that bind pipelines, descriptors, constants and buffers.
//!
//! Soundness: a binding holds live handles, arrays of equal lengths, and offsets that have been checked against their
//! buffers and the device's limits. Each function is looked up under the name of its type.

use std::{ptr, rc::Rc};

use ash::vk::{self, PipelineBindPoint as Point};
use rdc_core::{
    Chunk, ResourceId,
    api::vulkan::{Call as Captured, *},
    meaning::vulkan::{BindIndices, BindPoints, BindSets, BindingCommand, PushConstants},
};
use rdc_replay::{Result, fault, require};

use super::{
    context::{Context, Shaders},
    pushes,
    state_key::StateKey,
};
use crate::{
    driver::{CommandBuffer, Location},
    objects::{
        LiveSet, Objects, PipelineLayout, SetLayout, ShaderObject, descriptors::Write, if_present, lower,
        pipelines::Pipeline,
    },
    plan::{check_optional_array, descriptors::invalid, fits, misrouted},
};

pub struct Binding {
    pub key: StateKey,
    pub call: Call,
}

#[derive(Clone)]
pub enum Call {
    Nothing,
    Pipeline(Rc<Pipeline>),
    Shaders {
        function: vk::PFN_vkCmdBindShadersEXT,
        stages: Vec<vk::ShaderStageFlags>,
        shaders: Vec<vk::ShaderEXT>,
        /// One for each of `shaders`.
        ids: Vec<ResourceId>,
    },
    Sets {
        points: Points,
        layout: vk::PipelineLayout,
        sets: Vec<IndexedSet>,
    },
    PushedSet {
        function: vk::PFN_vkCmdPushDescriptorSetKHR,
        points: Points,
        layout: vk::PipelineLayout,
        index: u32,
        writes: Vec<Write>,
    },
    Constants {
        layout: vk::PipelineLayout,
        stages: vk::ShaderStageFlags,
        offset: u32,
        bytes: Vec<u8>,
    },
    Indices {
        buffer: vk::Buffer,
        offset: u64,
        kind: vk::IndexType,
    },
    SizedIndices {
        function: vk::PFN_vkCmdBindIndexBuffer2KHR,
        buffer: vk::Buffer,
        offset: u64,
        size: u64,
        kind: vk::IndexType,
    },
    Vertices(BufferRow),
    SizedVertices {
        function: vk::PFN_vkCmdBindVertexBuffers2,
        row: BufferRow,
        strides: Vec<u64>,
    },
    Feedback {
        function: vk::PFN_vkCmdBindTransformFeedbackBuffersEXT,
        row: BufferRow,
    },
}

#[derive(Clone)]
pub struct IndexedSet {
    pub index: u32,
    pub live: Rc<LiveSet>,
    pub dynamic_offsets: Vec<u32>,
}

/// The bind points that a call is for.
#[derive(Clone, Copy)]
pub struct Points {
    graphics: bool,
    compute: bool,
}

impl Points {
    pub fn new(BindPoints { graphics, compute, .. }: BindPoints) -> Result<Self> {
        require!(graphics || compute, Unsupported, "ray tracing, which rdscope does not replay");
        Ok(Self { graphics, compute })
    }

    pub fn only(point: Point) -> Self {
        Self { graphics: point == Point::GRAPHICS, compute: point == Point::COMPUTE }
    }

    pub fn iter(self) -> impl Iterator<Item = Point> + Clone {
        self.graphics.then_some(Point::GRAPHICS).into_iter().chain(self.compute.then_some(Point::COMPUTE))
    }

    /// The start of a [`StateKey`]'s words.
    pub fn key_words(self) -> Vec<u32> {
        vec![self.graphics.into(), self.compute.into()]
    }
}

/// Buffers for consecutive binding numbers. Any of them can be null.
#[derive(Clone, Default)]
pub struct BufferRow {
    pub first: u32,
    pub buffers: Vec<vk::Buffer>,
    pub offsets: Vec<u64>,
    /// It is empty where each binding runs to the end of its buffer.
    sizes: Vec<u64>,
}

impl BufferRow {
    pub fn check(
        objects: &mut Objects,
        first: u32,
        ids: &[ResourceId],
        offsets: &[u64],
        sizes: &[u64],
    ) -> Result<Self> {
        let most = objects.gpu.limits().max_vertex_input_bindings;
        let is_whole = ids.len() == offsets.len() && fits(first, ids.len() as u64, most);
        require!(is_whole, Invalid, "it has too many buffers or too few offsets");
        check_optional_array(sizes.len(), ids.len() as u32)?;
        let mut buffers = Vec::new();
        for (index, &id) in ids.iter().enumerate() {
            if !id.is_null() {
                let buffer = objects.buffer(id)?;
                buffer.check(offsets[index], 0)?;
                buffer.check(offsets[index], sizes.get(index).copied().unwrap_or(0))?;
            }
            buffers.push(lower::handle(objects, id)?);
        }
        Ok(Self { first, buffers, offsets: offsets.to_vec(), sizes: sizes.to_vec() })
    }

    pub fn single(number: u32, Location { buffer, offset }: Location) -> Self {
        Self { first: number, buffers: vec![buffer], offsets: vec![offset], sizes: Vec::new() }
    }

    pub fn count(&self) -> u32 {
        self.buffers.len() as u32
    }
}

/// Records that the current step may write any of each buffer.
pub fn mark_written(objects: &Objects, ids: &[ResourceId]) -> Result<()> {
    for &id in ids.iter().filter(|id| !id.is_null()) {
        objects.buffer(id)?.mark_written(objects.cursor.step);
    }
    Ok(())
}

/// An optional array, as the driver takes it.
pub fn or_null<T>(items: &[T]) -> *const T {
    if items.is_empty() { ptr::null() } else { items.as_ptr() }
}

pub fn translate(context: &mut Context, layout: Layout, chunk: &Chunk) -> Result<Binding> {
    match layout {
        Layout::VkCmdBindPipeline => pipeline(context, &chunk.read()?),
        Layout::VkCmdBindShadersEXT => shaders(context, &chunk.read()?),
        Layout::VkCmdBindVertexBuffers => vertex_buffers(context, &chunk.read()?),
        Layout::VkCmdBindVertexBuffers2 => sized_vertex_buffers(context, chunk.read()?),
        Layout::VkCmdBindTransformFeedbackBuffersEXT => feedback_buffers(context.objects, &chunk.read()?),
        Layout::VkCmdBindDescriptorSets
        | Layout::VkCmdBindDescriptorSets2
        | Layout::VkCmdBindIndexBuffer
        | Layout::VkCmdBindIndexBuffer2
        | Layout::VkCmdPushConstants
        | Layout::VkCmdPushConstants2
        | Layout::VkCmdPushDescriptorSet
        | Layout::VkCmdPushDescriptorSet2
        | Layout::VkCmdPushDescriptorSetWithTemplate
        | Layout::VkCmdPushDescriptorSetWithTemplate2 => shared_command(context, &Captured::read(chunk)?),
        _ => Err(misrouted()),
    }
}

/// A command that the inspector reads too.
fn shared_command(context: &mut Context, call: &Captured) -> Result<Binding> {
    match BindingCommand::of(call) {
        Some(BindingCommand::Sets(command)) => sets(context, command),
        Some(BindingCommand::PushedSet(command)) => pushes::translate(context, command),
        Some(BindingCommand::Constants(command)) => constants(context.objects, command),
        Some(BindingCommand::Indices(command)) => index_buffer(context, command),
        _ => Err(fault!(Invalid, "it binds nothing that rdscope knows")),
    }
}

fn pipeline(context: &mut Context, call: &VkCmdBindPipeline) -> Result<Binding> {
    let point = if Points::new(call.pipeline_bind_point.into())?.compute { Point::COMPUTE } else { Point::GRAPHICS };
    let pipeline = context.objects.get::<Pipeline>(call.pipeline)?;
    require!(pipeline.bind_point() == point, Invalid, "pipeline {} is not for that bind point", call.pipeline);
    let bound = if point == Point::COMPUTE { &mut context.bound.compute } else { &mut context.bound.graphics };
    *bound = Some(Shaders { read_draw_index: pipeline.reads_draw_index });
    let key = StateKey::new(Layout::VkCmdBindPipeline, &[call.pipeline_bind_point.0]);
    if point == Point::GRAPHICS {
        context.bound.unbaked.template = pipeline.is_template.then(|| pipeline.clone());
    }
    Ok(Binding { key, call: if pipeline.is_template { Call::Nothing } else { Call::Pipeline(pipeline) } })
}

fn shaders(context: &mut Context, call: &VkCmdBindShadersEXT) -> Result<Binding> {
    check_optional_array(call.p_shaders.len(), call.p_stages.len() as u32)?;
    let stages = lower::list(context.objects, &call.p_stages)?;
    let mut shaders = Vec::new();
    for (&stage, &id) in stages.iter().zip(&call.p_shaders) {
        let is_compute = stage == vk::ShaderStageFlags::COMPUTE;
        let bound = if is_compute { &mut context.bound.compute } else { &mut context.bound.graphics };
        let bound = bound.get_or_insert_default();
        context.bound.unbaked.template.take_if(|_| !is_compute);
        if id.is_null() {
            shaders.push(vk::ShaderEXT::null());
        } else {
            let shader = context.objects.get::<ShaderObject>(id)?;
            bound.read_draw_index |= shader.reads_draw_index;
            shaders.push(*shader.handle);
        }
    }
    let function = unsafe { context.objects.gpu.function("vkCmdBindShadersEXT") }?;
    let which: Vec<_> = stages.iter().map(|stage| stage.as_raw()).collect();
    let key = StateKey::new(Layout::VkCmdBindShadersEXT, &which);
    Ok(Binding { key, call: Call::Shaders { function, stages, shaders, ids: call.p_shaders.clone() } })
}

/// The sets are bound one by one, since any of them can be null or absent.
fn sets(context: &mut Context, command: BindSets) -> Result<Binding> {
    let points = Points::new(command.points)?;
    let layout = context.objects.get::<PipelineLayout>(command.layout)?;
    let has_sets = fits(command.first, command.ids.len() as u64, layout.set_layouts.len() as u64);
    require!(has_sets, Invalid, "it binds sets that its layout lacks");
    let mut offsets = command.dynamic_offsets;
    let mut sets = Vec::new();
    for (index, id) in command.sets() {
        if let Some(set) = if_present(context.sets.bind(context.objects, id, &mut offsets))? {
            context.bound.mirrors.bind_set(points.iter(), index, &set.mirrored);
            sets.push(IndexedSet { index, live: set.live, dynamic_offsets: set.dynamic_offsets });
        } else {
            let set_layout = context.objects.get::<SetLayout>(layout.set_layouts[index as usize])?;
            offsets.take(&set_layout.captured).map_err(invalid)?;
        }
    }
    let mut which = points.key_words();
    which.extend(sets.iter().map(|set| set.index));
    let key = StateKey::new(Layout::VkCmdBindDescriptorSets, &which);
    Ok(Binding { key, call: Call::Sets { points, layout: *layout.handle, sets } })
}

fn constants(objects: &mut Objects, command: PushConstants) -> Result<Binding> {
    let PushConstants { layout, stages, offset, bytes: values, .. } = command;
    let size = values.size;
    let most = objects.gpu.limits().max_push_constants_size;
    require!(fits(offset, size, most), Invalid, "{size} bytes at {offset} do not fit in the push constants");
    let layout = *objects.get::<PipelineLayout>(layout)?.handle;
    let bytes = objects.capture.bytes(values)?.to_vec();
    let key = StateKey::new(Layout::VkCmdPushConstants, &[stages.0, offset, size as u32]);
    let stages = vk::ShaderStageFlags::from_raw(stages.0);
    Ok(Binding { key, call: Call::Constants { layout, stages, offset, bytes } })
}

fn index_buffer(context: &mut Context, command: BindIndices) -> Result<Binding> {
    let BindIndices { buffer: id, offset, size, kind, .. } = command;
    let size = size.unwrap_or(vk::WHOLE_SIZE);
    let objects = &mut *context.objects;
    let bytes = if id.is_null() { 0 } else { objects.buffer(id)?.check(offset, size)? };
    let buffer = lower::handle(objects, id)?;
    let kind = vk::IndexType::from_raw(kind.0.cast_signed());
    let width = command.width().map_err(invalid)?;
    if width == 1 {
        objects.gpu.features.need("indexTypeUint8")?;
    }
    context.bound.index_count = Some(bytes / u64::from(width));
    let call = if size == vk::WHOLE_SIZE {
        Call::Indices { buffer, offset, kind }
    } else {
        let function = unsafe { objects.gpu.function("vkCmdBindIndexBuffer2KHR") }?;
        Call::SizedIndices { function, buffer, offset, size, kind }
    };
    Ok(Binding { key: StateKey::new(Layout::VkCmdBindIndexBuffer, &[]), call })
}

fn vertex_buffers(context: &mut Context, call: &VkCmdBindVertexBuffers) -> Result<Binding> {
    let row = BufferRow::check(context.objects, call.first_binding, &call.p_buffers, &call.p_offsets, &[])?;
    context.bound.unbaked.bind_vertex_buffers(row.first, &call.p_buffers, &row.offsets, &[]);
    let key = StateKey::new(Layout::VkCmdBindVertexBuffers, &[row.first, row.count()]);
    Ok(Binding { key, call: Call::Vertices(row) })
}

fn sized_vertex_buffers(context: &mut Context, call: VkCmdBindVertexBuffers2) -> Result<Binding> {
    let objects = &mut *context.objects;
    let row = BufferRow::check(objects, call.first_binding, &call.p_buffers, &call.p_offsets, &call.p_sizes)?;
    let mut strides = call.p_strides;
    check_optional_array(strides.len(), row.count())?;
    context.bound.unbaked.bind_vertex_buffers(row.first, &call.p_buffers, &row.offsets, &strides);
    let key = StateKey::new(Layout::VkCmdBindVertexBuffers2, &[row.first, row.count(), strides.len() as u32]);
    let features = &objects.gpu.features;
    if objects.lacking_states.contains(vk::DynamicState::VERTEX_INPUT_BINDING_STRIDE) && !features.has("shaderObject") {
        if !features.has_extension("extended_dynamic_state") {
            return Ok(Binding { key, call: Call::Vertices(row) });
        }
        strides.clear();
    }
    let function = unsafe { objects.gpu.function("vkCmdBindVertexBuffers2") }?;
    Ok(Binding { key, call: Call::SizedVertices { function, row, strides } })
}

fn feedback_buffers(objects: &mut Objects, call: &VkCmdBindTransformFeedbackBuffersEXT) -> Result<Binding> {
    let row = BufferRow::check(objects, call.first_binding, &call.p_buffers, &call.p_offsets, &call.p_sizes)?;
    mark_written(objects, &call.p_buffers)?;
    let function = unsafe { objects.gpu.function("vkCmdBindTransformFeedbackBuffersEXT") }?;
    let key = StateKey::new(Layout::VkCmdBindTransformFeedbackBuffersEXT, &[row.first, row.count()]);
    Ok(Binding { key, call: Call::Feedback { function, row } })
}

impl Call {
    pub fn binds_graphics_shaders(&self) -> bool {
        match self {
            Self::Pipeline(pipeline) => pipeline.bind_point() == Point::GRAPHICS,
            Self::Shaders { stages, .. } => stages.iter().any(|&stage| stage != vk::ShaderStageFlags::COMPUTE),
            _ => false,
        }
    }

    pub fn record(&self, commands: &CommandBuffer) {
        let gpu = commands.gpu();
        let handle = commands.handle();
        match self {
            Call::Nothing => {}
            Call::Pipeline(pipeline) => unsafe {
                gpu.cmd_bind_pipeline(handle, pipeline.bind_point(), pipeline.handle());
            },
            Call::Shaders { function, stages, shaders, .. } => unsafe {
                function(handle, stages.len() as u32, stages.as_ptr(), or_null(shaders));
            },
            Call::Sets { points, layout, sets } => {
                for IndexedSet { index, live, dynamic_offsets } in sets {
                    for point in points.iter() {
                        unsafe {
                            gpu.cmd_bind_descriptor_sets(
                                handle,
                                point,
                                *layout,
                                *index,
                                &[live.handle],
                                dynamic_offsets,
                            )
                        };
                    }
                }
            }
            Call::PushedSet { function, points, layout, index, writes } => {
                for point in points.iter() {
                    unsafe { function(handle, point, *layout, *index, writes.len() as u32, writes.as_ptr()) };
                }
            }
            Call::Constants { layout, stages, offset, bytes } => unsafe {
                gpu.cmd_push_constants(handle, *layout, *stages, *offset, bytes);
            },
            &Call::Indices { buffer, offset, kind } => unsafe {
                gpu.cmd_bind_index_buffer(handle, buffer, offset, kind);
            },
            &Call::SizedIndices { function, buffer, offset, size, kind } => unsafe {
                function(handle, buffer, offset, size, kind);
            },
            Call::Vertices(row) => unsafe {
                gpu.cmd_bind_vertex_buffers(handle, row.first, &row.buffers, &row.offsets);
            },
            Call::SizedVertices { function, row, strides } => {
                let BufferRow { first, buffers, offsets, sizes } = row;
                unsafe {
                    function(
                        handle,
                        *first,
                        row.count(),
                        buffers.as_ptr(),
                        offsets.as_ptr(),
                        or_null(sizes),
                        or_null(strides),
                    )
                };
            }
            Call::Feedback { function, row } => {
                let BufferRow { first, buffers, offsets, sizes } = row;
                unsafe { function(handle, *first, row.count(), buffers.as_ptr(), offsets.as_ptr(), or_null(sizes)) };
            }
        }
    }
}
