//! Vulkan's state: that of the command buffer that is running, and of the descriptor sets.

mod descriptors;
mod passes;
mod pipelines;
mod settings;
mod uses;

use alloc::{boxed::Box, collections::BTreeMap, rc::Rc, vec::Vec};

use self::{
    descriptors::{Bound, Layouts, Set},
    passes::{Passes, Rendering},
    pipelines::{Input, Pipeline},
};
use super::{
    IndexBuffer, Objects, Origin, Settings, Shader, Stage, State, Target, Topology, Tracker, VertexBuffer, View, bind,
    slots,
};
use crate::{
    Capture, ResourceId,
    api::vulkan::{Call, Layout, VkIndexType, VkPipelineBindPoint, VkPrimitiveTopology},
    contents::Contents,
    frame::Part,
};

/// The objects that no call can change.
#[derive(Default)]
struct Fixed {
    contents: Rc<Contents>,
    pipelines: BTreeMap<ResourceId, Pipeline>,
    shader_objects: BTreeMap<ResourceId, Shader>,
    layouts: Layouts,
    passes: Passes,
    /// The buffers in each memory, by where they start.
    buffers: BTreeMap<ResourceId, BTreeMap<(u64, ResourceId), u64>>,
}

/// Graphics, or compute and ray tracing.
#[derive(Clone, Default)]
struct Point {
    pipeline: Option<(ResourceId, Origin)>,
    shader_objects: BTreeMap<Stage, Shader>,
    sets: BTreeMap<u32, Bound>,
    has_descriptor_buffers: bool,
}

/// What a command buffer has set.
#[derive(Clone, Default)]
struct Commands {
    points: [Point; 2],
    push_constants: Option<(Rc<[u8]>, Origin)>,
    dynamic: Settings,
    topology: Option<(VkPrimitiveTopology, Origin)>,
    input: Option<Rc<Input>>,
    index_buffer: Option<IndexBuffer>,
    vertex_buffers: BTreeMap<u32, VertexBuffer>,
    feedback: BTreeMap<u32, (View, Origin)>,
    is_feeding_back: bool,
}

#[derive(Clone)]
pub struct Vulkan {
    fixed: Rc<Fixed>,
    sets: Objects<Set>,
    commands: Commands,
    /// The command buffers that wait for a secondary.
    outer: Vec<Commands>,
    rendering: Rendering,
}

fn point_of(bind_point: VkPipelineBindPoint) -> usize {
    usize::from(bind_point != VkPipelineBindPoint::VK_PIPELINE_BIND_POINT_GRAPHICS)
}

impl Vulkan {
    pub fn new(capture: &Capture, contents: Rc<Contents>, faults: &mut super::Faults) -> Self {
        let mut fixed = Fixed { contents, ..Fixed::default() };
        let made = (0..capture.frame_chunks().start).map(|chunk| capture.chunk(chunk));
        for chunk in made.filter(|chunk| Layout::of(chunk.id) != Some(Layout::InitialContents)) {
            let Some(call) = faults.note(Origin { eid: 0, chunk: chunk.index }, Call::read(&chunk)) else { continue };
            pipelines::create(&mut fixed, capture, &call);
            fixed.layouts.create(&call, Origin { eid: 0, chunk: chunk.index });
            fixed.passes.create(&call);
            match &call {
                Call::VkBindBufferMemory(c) => fixed.place(c.buffer, c.memory, c.memory_offset),
                Call::VkBindBufferMemory2(c) => {
                    c.p_bind_infos.iter().for_each(|it| fixed.place(it.buffer, it.memory, it.memory_offset));
                }
                _ => {}
            }
        }
        let (sets, commands, outer, rendering) = Default::default();
        Self { fixed: Rc::new(fixed), sets, commands, outer, rendering }
    }
}

impl Fixed {
    fn place(&mut self, buffer: ResourceId, memory: ResourceId, offset: u64) {
        let end = offset.saturating_add(self.contents.size(buffer).unwrap_or(0));
        self.buffers.entry(memory).or_default().insert((offset, buffer), end);
    }
}

impl Commands {
    fn apply(&mut self, fixed: &Fixed, call: &Call, origin: Origin) {
        let indices = |buffer: ResourceId, offset, kind| {
            let width = match kind {
                VkIndexType::VK_INDEX_TYPE_UINT8 => 1,
                VkIndexType::VK_INDEX_TYPE_UINT16 => 2,
                _ => 4,
            };
            buffer.non_null().map(|buffer| IndexBuffer { buffer, offset, size: None, width, origin })
        };
        match call {
            Call::VkCmdBindPipeline(c) => {
                let point = &mut self.points[point_of(c.pipeline_bind_point)];
                point.pipeline = Some((c.pipeline, origin));
                point.shader_objects.clear();
            }
            Call::VkCmdBindShadersEXT(c) => {
                for (at, stage) in c.p_stages.iter().enumerate() {
                    let Some(stage) = pipelines::stages(*stage).next() else { continue };
                    let point = &mut self.points[usize::from(stage == Stage::Compute)];
                    point.pipeline = None;
                    point.shader_objects.remove(&stage);
                    let shader = c.p_shaders.get(at).and_then(|id| fixed.shader_objects.get(id));
                    point.shader_objects.extend(shader.map(|shader| (stage, Shader { origin, ..shader.clone() })));
                }
            }
            Call::VkCmdBindIndexBuffer(c) => self.index_buffer = indices(c.buffer, c.offset, c.index_type),
            Call::VkCmdBindIndexBuffer2(c) => self.index_buffer = indices(c.buffer, c.offset, c.index_type),
            Call::VkCmdBindVertexBuffers(c) => {
                self.bind_vertices(c.first_binding, &c.p_buffers, &c.p_offsets, &[], origin)
            }
            Call::VkCmdBindVertexBuffers2(c) => {
                self.bind_vertices(c.first_binding, &c.p_buffers, &c.p_offsets, &c.p_strides, origin);
            }
            Call::VkCmdSetPrimitiveTopology(c) => self.topology = Some((c.primitive_topology, origin)),
            Call::VkCmdSetVertexInputEXT(c) => {
                let input = Input::dynamic(c, origin);
                input
                    .strides
                    .iter()
                    .for_each(|(&slot, &stride)| self.vertex_buffers.entry(slot).or_default().stride = stride);
                self.input = Some(Rc::new(input));
            }
            Call::VkCmdBindTransformFeedbackBuffersEXT(c) => {
                for (at, (slot, &buffer)) in slots(c.first_binding).zip(&c.p_buffers).enumerate() {
                    let view =
                        View::range(buffer, *c.p_offsets.get(at).unwrap_or(&0), *c.p_sizes.get(at).unwrap_or(&0));
                    bind(&mut self.feedback, slot, buffer, (view, origin));
                }
            }
            Call::VkCmdBeginTransformFeedbackEXT(_) => self.is_feeding_back = true,
            Call::VkCmdEndTransformFeedbackEXT(_) => self.is_feeding_back = false,
            _ => settings::apply(&mut self.dynamic.by(origin), call),
        }
    }

    fn bind_vertices(&mut self, first: u32, buffers: &[ResourceId], offsets: &[u64], strides: &[u64], origin: Origin) {
        for (at, ((slot, &buffer), &offset)) in slots(first).zip(buffers).zip(offsets).enumerate() {
            let bound = self.vertex_buffers.entry(slot).or_default();
            let stride = strides.get(at).map_or(bound.stride, |&stride| stride as u32);
            *bound = VertexBuffer { slot, buffer, offset, size: None, stride, origin };
        }
    }

    /// With no pipeline, shader objects take everything from the command buffer.
    fn describe_graphics(&self, pipeline: Option<&Pipeline>, bound: Origin, state: &mut State) {
        if let Some(pipeline) = pipeline {
            state.settings.by(bound).copy(&pipeline.settings);
        }
        let is_dynamic = |setting| pipeline.is_none_or(|pipeline| pipeline.dynamic.contains(&setting));
        self.dynamic.entries().iter().filter(|it| is_dynamic(it.setting)).for_each(|it| state.settings.insert(*it));

        let topology = pipeline.and_then(|it| it.topology).map(|topology| (topology, bound)).or(self.topology);
        let patch_size = state.settings.patch_size();
        state.topology = topology.and_then(|(kind, origin)| Some((topology_of(kind, patch_size)?, origin)));
        state.index_buffer = self.index_buffer;
        let restarts = state.settings.is_on(super::Setting::PrimitiveRestart, 0);
        state.restart_index = self.index_buffer.filter(|_| restarts).map(IndexBuffer::greatest_index);
        state.stream_outputs = self.feedback.values().copied().filter(|_| self.is_feeding_back).collect();

        let fixed_input = pipeline.and_then(|it| it.input.as_ref());
        let Some(input) = fixed_input.or(self.input.as_ref()) else { return };
        state.attributes = input.attributes.clone();
        if fixed_input.is_some() {
            state.attributes.iter_mut().for_each(|attribute| attribute.origin = bound);
        }
        let has_fixed_strides = fixed_input.is_some() && pipeline.is_some_and(|it| !it.has_dynamic_strides);
        for (slot, &stride) in &input.strides {
            let buffer = self.vertex_buffers.get(slot).copied().filter(|it| !it.buffer.is_null());
            state
                .vertex_buffers
                .extend(buffer.map(|it| if has_fixed_strides { VertexBuffer { stride, ..it } } else { it }));
        }
    }
}

impl Tracker for Vulkan {
    fn apply(&mut self, capture: &Capture, origin: Origin, part: Part) -> Result<(), crate::Finding> {
        match part {
            Part::Begin => self.outer.push(core::mem::take(&mut self.commands)),
            Part::End => self.commands = self.outer.pop().unwrap_or_default(),
            Part::Call
                if origin.eid > 0 || capture.chunk_ids()[origin.chunk as usize] == crate::system::INITIAL_CONTENTS =>
            {
                let call = Call::read(&capture.chunk(origin.chunk))?;
                self.commands.apply(&self.fixed, &call, origin);
                self.rendering.apply(&self.fixed, &call, origin);
                descriptors::apply(self, capture, &call, origin);
            }
            _ => {}
        }
        Ok(())
    }

    fn state(&self, _capture: &Capture, is_compute: bool) -> State {
        let point = &self.commands.points[usize::from(is_compute)];
        let mut state = State { is_compute, pipeline: point.pipeline, ..State::default() };
        let (id, origin) = point.pipeline.unwrap_or_default();
        let pipeline = self.fixed.pipelines.get(&id);
        let in_pipeline = pipeline.iter().flat_map(|it| &it.shaders).map(|shader| Shader { origin, ..shader.clone() });
        state.shaders = in_pipeline.chain(point.shader_objects.values().cloned()).collect();
        descriptors::describe(self, point, pipeline.map(|it| it.layout), &mut state);
        if !is_compute {
            self.commands.describe_graphics(pipeline, origin, &mut state);
            state.targets = self.targets();
        }
        state
    }

    fn targets(&self) -> Vec<Target> {
        self.rendering.targets.clone()
    }

    fn snapshot(&self) -> Box<dyn Tracker> {
        Box::new(self.clone())
    }

    fn weight(&self) -> usize {
        8192 * (1 + self.outer.len()) + self.sets.weight(Set::weight)
    }
}

fn topology_of(kind: VkPrimitiveTopology, patch_size: u32) -> Option<Topology> {
    use Topology::*;
    let plain = [Points, Lines, LineStrip, Triangles, TriangleStrip, TriangleFan];
    let adjacent = [LinesAdjacent, LineStripAdjacent, TrianglesAdjacent, TriangleStripAdjacent];
    plain.into_iter().chain(adjacent).chain([Patches(patch_size)]).nth(kind.0 as usize)
}
