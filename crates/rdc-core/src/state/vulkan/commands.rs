//! What a command buffer has set, and the state that a draw or a dispatch takes from it.

use alloc::rc::Rc;
use core::cell::OnceCell;

use super::{
    Fixed, descriptors,
    feedback::TransformFeedback,
    inline::InlineBytes,
    input::InputBuffers,
    points::{Point, Points},
    sets::Sets,
    settings::{DynamicSettings, Resolved},
};
use crate::{
    Capture, Problem,
    api::vulkan::{self as vk, Call, Layout, VkPipelineBindPoint},
    meaning::vulkan::BindingCommand,
    state::{Condition, Omission, Origin, Shader, Stage, State},
};

#[derive(Clone, Default)]
pub struct Commands {
    points: Points,
    /// Ray tracing has been bound or run more lately than compute.
    traces_rays: bool,
    push_constants: Option<InlineBytes>,
    input: InputBuffers,
    pub feedback: TransformFeedback,
    pub condition: Option<Condition>,
    dynamic: DynamicSettings,
    /// The draws between two changes of the settings share them.
    resolved: OnceCell<Rc<Resolved>>,
}

impl Commands {
    /// What a command buffer that this one executes starts with.
    pub fn inherited(&self) -> Self {
        Self { condition: self.condition, ..Self::default() }
    }

    /// Notes which bind point a command runs. That takes none of its fields.
    pub fn run(&mut self, layout: Layout) {
        use Layout::*;
        match layout {
            VkCmdDispatch | VkCmdDispatchBase | VkCmdDispatchIndirect => self.traces_rays = false,
            VkCmdTraceRaysKHR | VkCmdTraceRaysIndirectKHR | VkCmdTraceRaysIndirect2KHR => self.traces_rays = true,
            _ => {}
        }
    }

    pub fn apply(&mut self, capture: &Capture, fixed: &Fixed, call: &Call, origin: Origin) -> Result<(), Problem> {
        if let Some(command) = BindingCommand::of(call) {
            return self.bind(capture, fixed, command, origin);
        }
        match call {
            Call::VkCmdBindPipeline(c) => match c.pipeline_bind_point {
                VkPipelineBindPoint::VK_PIPELINE_BIND_POINT_GRAPHICS => self.resolved = OnceCell::new(),
                point => self.traces_rays = point == VkPipelineBindPoint::VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR,
            },
            Call::VkCmdBindShadersEXT(_) => self.resolved = OnceCell::new(),
            Call::VkCmdBeginConditionalRenderingEXT(c) => {
                self.condition = Some(condition(&c.p_conditional_rendering_begin, origin));
            }
            Call::VkCmdEndConditionalRenderingEXT(_) => self.condition = None,
            _ => {}
        }
        if self.dynamic.apply(call, origin)? {
            self.resolved = OnceCell::new();
        }
        self.points.apply(fixed, call, origin)?;
        self.input.apply(call, origin)?;
        self.feedback.apply(call, origin)
    }

    fn bind(&mut self, capture: &Capture, fixed: &Fixed, it: BindingCommand, origin: Origin) -> Result<(), Problem> {
        match it {
            BindingCommand::Sets(sets) => self.points.bind_sets(fixed, sets, origin),
            BindingCommand::PushedSet(set) => self.points.push_set(capture, fixed, set, origin),
            BindingCommand::Indices(indices) => self.input.bind_indices(indices, origin),
            BindingCommand::Constants(constants) => {
                self.push_constants.get_or_insert_default().write(capture, constants.offset, constants.bytes, origin)
            }
        }
    }

    pub fn state(&self, fixed: &Rc<Fixed>, sets: &Sets, is_compute: bool) -> State {
        let mut state = State { is_compute, ..State::default() };
        if !is_compute {
            self.describe_point(fixed, sets, &self.points.graphics, &mut state);
            self.describe_graphics(&mut state);
            state.condition = self.condition;
        } else if self.traces_rays {
            self.describe_point(fixed, sets, &self.points.ray_tracing, &mut state);
            state.omissions.push(Omission::RayTracing);
        } else {
            self.describe_point(fixed, sets, &self.points.compute, &mut state);
            state.condition = self.condition;
        }
        state
    }

    fn describe_point(&self, fixed: &Rc<Fixed>, sets: &Sets, point: &Point, state: &mut State) {
        state.shaders.extend(point.shader_objects.values().cloned());
        if let Some(bound) = &point.pipeline {
            state.pipeline = Some((bound.id, bound.origin));
            state
                .shaders
                .extend(bound.definition.shaders.iter().map(|it| Shader { origin: bound.origin, ..it.clone() }));
        }
        let layout = point.pipeline.as_ref().and_then(|bound| bound.definition.layout.as_deref());
        state.bindings.extend(self.push_constants.as_ref().and_then(|it| descriptors::push_constants(it, layout)));
        descriptors::describe(fixed, sets, point, layout, state);

        if point.has_descriptor_buffers && layout.is_none_or(|layout| !layout.sets.is_empty()) {
            state.has_unlisted_bindings = true;
            state.omissions.push(Omission::DescriptorBuffers);
        }
        let mut samplers = state.bindings.iter().filter_map(|binding| binding.sampler.as_ref());
        if samplers.any(|sampler| fixed.samplers.converting_ycbcr.contains(&sampler.id)) {
            state.omissions.push(Omission::YcbcrConversion);
        }
    }

    fn describe_graphics(&self, state: &mut State) {
        let settings = self.resolved.get_or_init(|| {
            let bound = self.points.graphics.pipeline.as_ref();
            let origin = bound.map(|it| it.origin).unwrap_or_default();
            Rc::new(Resolved::new(bound.map(|it| &it.definition.settings), origin, &self.dynamic))
        });
        state.fixed_function = settings.fixed_function.clone();
        state.feedback = self.feedback.describe();
        if !state.shaders.iter().any(|shader| shader.stage == Stage::Mesh) {
            self.input.describe(settings, state);
        }
        if settings.varies_shading_rate {
            state.omissions.push(Omission::ShadingRate);
        }
    }
}

fn condition(info: &vk::VkConditionalRenderingBeginInfoEXT, origin: Origin) -> Condition {
    let inverted = vk::VkConditionalRenderingFlagsEXT::VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT;
    Condition {
        resource: info.buffer,
        offset: info.offset,
        width: 4,
        runs_if_zero: info.flags.contains(inverted),
        origin,
    }
}
