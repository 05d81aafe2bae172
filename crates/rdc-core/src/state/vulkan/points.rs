//! What is bound at each bind point: a pipeline or shader objects, and descriptor sets.

use alloc::{collections::BTreeMap, rc::Rc};

use super::{
    Fixed, check_slots,
    layouts::PipelineLayout,
    pipelines::{self, Pipeline},
    sets::{Set, Writer},
};
use crate::{
    Capture, Problem, ResourceId,
    api::vulkan::{self as vk, Call},
    meaning::vulkan::{BindPoints, BindSets, PushSet, SetLayout},
    state::{Origin, Shader, Stage},
};

const UNKNOWN_LAYOUT: Problem = Problem::Invalid("it names a pipeline layout that the capture lacks");

#[derive(Clone, Default)]
pub struct Points {
    pub graphics: Point,
    pub compute: Point,
    pub ray_tracing: Point,
}

#[derive(Clone, Default)]
pub struct Point {
    pub pipeline: Option<BoundPipeline>,
    pub shader_objects: BTreeMap<Stage, Shader>,
    pub sets: BTreeMap<u32, BoundSet>,
    pub has_descriptor_buffers: bool,
}

#[derive(Clone)]
pub struct BoundPipeline {
    pub id: ResourceId,
    /// It is empty if the capture lacks it.
    pub definition: Rc<Pipeline>,
    pub origin: Origin,
}

#[derive(Clone)]
pub struct BoundSet {
    /// Null for pushed descriptors.
    pub id: ResourceId,
    pub pushed: Option<Rc<Set>>,
    pub layout: SetLayout,
    pub dynamic_offsets: Rc<[u32]>,
    /// `None` if the capture lacks it.
    pipeline_layout: Option<Rc<PipelineLayout>>,
    is_disturbed: bool,
    pub origin: Origin,
}

impl BoundSet {
    /// Whether Vulkan lets a pipeline of that layout use it at `index`.
    pub fn serves(&self, layout: Option<&PipelineLayout>, index: u32) -> bool {
        let layouts = self.pipeline_layout.as_deref().zip(layout);
        !self.is_disturbed && layouts.is_none_or(|(own, other)| own.is_compatible_for(other, index))
    }
}

impl Points {
    fn each(&mut self, which: impl Into<BindPoints>) -> impl Iterator<Item = &mut Point> {
        let which: BindPoints = which.into();
        let graphics = which.graphics.then_some(&mut self.graphics);
        let compute = which.compute.then_some(&mut self.compute);
        [graphics, compute, which.ray_tracing.then_some(&mut self.ray_tracing)].into_iter().flatten()
    }

    pub fn apply(&mut self, fixed: &Fixed, call: &Call, origin: Origin) -> Result<(), Problem> {
        match call {
            Call::VkCmdBindPipeline(c) => return self.bind_pipeline(fixed, c, origin),
            Call::VkCmdBindShadersEXT(c) => return self.bind_shaders(fixed, c, origin),
            Call::VkCmdSetDescriptorBufferOffsetsEXT(c) => self.use_descriptor_buffers(c.pipeline_bind_point),
            Call::VkCmdBindDescriptorBufferEmbeddedSamplersEXT(c) => self.use_descriptor_buffers(c.pipeline_bind_point),
            Call::VkCmdSetDescriptorBufferOffsets2EXT(c) => {
                self.use_descriptor_buffers(c.set_descriptor_buffer_offsets_info.stage_flags);
            }
            Call::VkCmdBindDescriptorBufferEmbeddedSamplers2EXT(c) => {
                self.use_descriptor_buffers(c.bind_descriptor_buffer_embedded_samplers_info.stage_flags);
            }
            _ => {}
        }
        Ok(())
    }

    fn bind_pipeline(&mut self, fixed: &Fixed, call: &vk::VkCmdBindPipeline, origin: Origin) -> Result<(), Problem> {
        let known = fixed.pipelines.by_id.get(&call.pipeline);
        for point in self.each(call.pipeline_bind_point) {
            let definition = known.cloned().unwrap_or_default();
            point.pipeline = Some(BoundPipeline { id: call.pipeline, definition, origin });
            point.shader_objects.clear();
        }
        known.map(drop).ok_or(Problem::Invalid("it binds a pipeline that the capture lacks"))
    }

    fn bind_shaders(&mut self, fixed: &Fixed, call: &vk::VkCmdBindShadersEXT, origin: Origin) -> Result<(), Problem> {
        let mut outcome = Ok(());
        for (index, &flags) in call.p_stages.iter().enumerate() {
            let stage = pipelines::stage(flags)?;
            let point = if stage == Stage::Compute { &mut self.compute } else { &mut self.graphics };
            point.pipeline = None;
            point.shader_objects.remove(&stage);
            let Some(id) = call.p_shaders.get(index).and_then(|id| id.non_null()) else { continue };
            match fixed.pipelines.shader_objects.get(&id) {
                Some(shader) => _ = point.shader_objects.insert(stage, Shader { origin, ..shader.clone() }),
                None => outcome = Err(Problem::Invalid("it binds a shader that the capture lacks")),
            }
        }
        outcome
    }

    /// Descriptor buffers and sets exclude each other, but pushed descriptors go with either.
    fn use_descriptor_buffers(&mut self, which: impl Into<BindPoints>) {
        for point in self.each(which) {
            point.sets.retain(|_, set| set.pushed.is_some());
            point.has_descriptor_buffers = true;
        }
    }

    /// A set that lacks its dynamic offsets is bound without them.
    pub fn bind_sets(&mut self, fixed: &Fixed, command: BindSets, origin: Origin) -> Result<(), Problem> {
        check_slots(command.first, command.ids.len())?;
        let pipeline_layout = fixed.layouts.of_pipeline(command.layout);
        let mut outcome = pipeline_layout.map(drop).ok_or(UNKNOWN_LAYOUT);
        let mut offsets = command.dynamic_offsets;
        for (index, id) in command.sets() {
            let layout = fixed.layouts.of_set(id).or_else(|| pipeline_layout?.set(index)).cloned().unwrap_or_default();
            let taken = offsets.take(&layout);
            let set = BoundSet {
                id,
                pushed: None,
                layout,
                dynamic_offsets: taken.clone().unwrap_or_default().into(),
                pipeline_layout: pipeline_layout.cloned(),
                is_disturbed: false,
                origin,
            };
            outcome = outcome.and(taken.map(drop));
            for point in self.each(command.points) {
                point.bind_set(index, set.clone());
                point.has_descriptor_buffers = false;
            }
        }
        outcome
    }

    pub fn push_set(&mut self, capture: &Capture, fixed: &Fixed, push: PushSet, origin: Origin) -> Result<(), Problem> {
        let pipeline_layout = fixed.layouts.of_pipeline(push.layout).ok_or(UNKNOWN_LAYOUT)?;
        let layout =
            pipeline_layout.set(push.index).ok_or(Problem::Invalid("it pushes a set that its layout lacks"))?;
        let mut outcome = Ok(());
        for point in self.each(fixed.layouts.points(push.points)?) {
            let earlier = point.sets.get_mut(&push.index).filter(|set| set.serves(Some(pipeline_layout), push.index));
            let mut pushed = earlier.and_then(|set| set.pushed.take()).unwrap_or_default();
            outcome =
                outcome.and(Rc::make_mut(&mut pushed).write(Writer { capture, fixed, origin }, layout, push.writes));
            let set = BoundSet {
                id: ResourceId::NULL,
                pushed: Some(pushed),
                layout: layout.clone(),
                dynamic_offsets: Rc::default(),
                pipeline_layout: Some(pipeline_layout.clone()),
                is_disturbed: false,
                origin,
            };
            point.bind_set(push.index, set);
        }
        outcome
    }
}

impl Point {
    /// A set disturbs each lower one that does not suit its layout, and all higher ones if the one it replaces did not.
    fn bind_set(&mut self, index: u32, set: BoundSet) {
        let is_compatible = |other: &BoundSet, index| {
            let layouts = other.pipeline_layout.as_ref().zip(set.pipeline_layout.as_ref());
            layouts.is_none_or(|(old, new)| old.is_compatible_for(new, index))
        };
        let disturbs_higher = self.sets.get(&index).is_some_and(|replaced| !is_compatible(replaced, index));
        for (&other_index, other) in &mut self.sets {
            let is_disturbed = if other_index < index { !is_compatible(other, other_index) } else { disturbs_higher };
            if is_disturbed {
                // From now on it counts as bound with the layout that disturbed it.
                other.pipeline_layout.clone_from(&set.pipeline_layout);
                other.is_disturbed = true;
            }
        }
        self.sets.insert(index, set);
    }
}
