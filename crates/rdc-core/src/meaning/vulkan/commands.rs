//! The commands that bind descriptors, constants and indices. Each has several forms, which are read as one.

use super::SetLayout;
use crate::{
    Blob, Problem, ResourceId,
    api::vulkan::{self as vk, Call, VkPipelineBindPoint as Point, VkShaderStageFlags as Stages},
};

/// The bind points that a command is for. Each has a pipeline and descriptor sets of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are the API's own")]
pub struct BindPoints {
    pub graphics: bool,
    pub compute: bool,
    pub ray_tracing: bool,
}

impl From<Point> for BindPoints {
    fn from(point: Point) -> Self {
        Self {
            graphics: point == Point::VK_PIPELINE_BIND_POINT_GRAPHICS,
            compute: point == Point::VK_PIPELINE_BIND_POINT_COMPUTE,
            ray_tracing: point == Point::VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR,
        }
    }
}

/// The commands of Vulkan 1.4 name stages, and not a bind point.
impl From<Stages> for BindPoints {
    fn from(stages: Stages) -> Self {
        let graphics = Stages::VK_SHADER_STAGE_ALL_GRAPHICS
            | Stages::VK_SHADER_STAGE_TASK_BIT_EXT
            | Stages::VK_SHADER_STAGE_MESH_BIT_EXT;
        let ray_tracing = Stages::VK_SHADER_STAGE_RAYGEN_BIT_KHR
            | Stages::VK_SHADER_STAGE_ANY_HIT_BIT_KHR
            | Stages::VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR
            | Stages::VK_SHADER_STAGE_MISS_BIT_KHR
            | Stages::VK_SHADER_STAGE_INTERSECTION_BIT_KHR
            | Stages::VK_SHADER_STAGE_CALLABLE_BIT_KHR;
        Self {
            graphics: stages.intersects(graphics),
            compute: stages.intersects(Stages::VK_SHADER_STAGE_COMPUTE_BIT),
            ray_tracing: stages.intersects(ray_tracing),
        }
    }
}

/// A command that binds descriptors, constants or indices.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum BindingCommand<'a> {
    /// `vkCmdBindDescriptorSets`, in either form.
    Sets(BindSets<'a>),
    /// `vkCmdPushDescriptorSet`, in any of its four.
    PushedSet(PushSet<'a>),
    /// `vkCmdPushConstants`, in either form.
    Constants(PushConstants),
    /// `vkCmdBindIndexBuffer`, in either form.
    Indices(BindIndices),
}

/// Binds descriptor sets at consecutive indices.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct BindSets<'a> {
    /// Where.
    pub points: BindPoints,
    /// The pipeline layout.
    pub layout: ResourceId,
    /// The index of the first.
    pub first: u32,
    /// Any of them can be null.
    pub ids: &'a [ResourceId],
    /// For all the sets that are not null.
    pub dynamic_offsets: DynamicOffsets<'a>,
}

impl BindSets<'_> {
    /// Each set, after its index. A null one leaves its index as it was, and takes no dynamic offsets.
    pub fn sets(&self) -> impl Iterator<Item = (u32, ResourceId)> {
        (self.first..=u32::MAX).zip(self.ids.iter().copied()).filter(|(_, id)| !id.is_null())
    }
}

/// The dynamic offsets that the sets of one command have not yet taken.
#[derive(Clone, Copy)]
pub struct DynamicOffsets<'a>(&'a [u32]);

impl<'a> DynamicOffsets<'a> {
    /// Those of the next set. A set that the capture lacks takes those of its place in the pipeline layout.
    pub fn take(&mut self, layout: &SetLayout) -> Result<&'a [u32], Problem> {
        self.0.split_off(..layout.dynamic_offset_count()).ok_or(Problem::Invalid("it has too few dynamic offsets"))
    }
}

/// Writes descriptors that belong to the command buffer.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct PushSet<'a> {
    /// Where.
    pub points: PushPoints,
    /// The pipeline layout.
    pub layout: ResourceId,
    /// That of the set.
    pub index: u32,
    /// The descriptors that they leave out stay as they were.
    pub writes: &'a [vk::VkWriteDescriptorSet],
}

/// The bind points of a [`PushSet`].
#[derive(Clone, Copy)]
pub enum PushPoints {
    /// The command names them.
    Named(BindPoints),
    /// The one that this update template was created for.
    OfTemplate(ResourceId),
}

/// Writes some of the push constants.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct PushConstants {
    /// The pipeline layout.
    pub layout: ResourceId,
    /// Those that read the range.
    pub stages: Stages,
    /// In bytes.
    pub offset: u32,
    /// What is written.
    pub bytes: Blob,
}

/// Binds the index buffer.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct BindIndices {
    /// It can be null.
    pub buffer: ResourceId,
    /// In bytes.
    pub offset: u64,
    /// `None` for the rest of the buffer.
    pub size: Option<u64>,
    /// That of an index.
    pub kind: vk::VkIndexType,
}

impl BindIndices {
    /// The bytes in an index.
    pub fn width(&self) -> Result<u8, Problem> {
        match self.kind {
            vk::VkIndexType::VK_INDEX_TYPE_UINT8 => Ok(1),
            vk::VkIndexType::VK_INDEX_TYPE_UINT16 => Ok(2),
            vk::VkIndexType::VK_INDEX_TYPE_UINT32 => Ok(4),
            _ => Err(Problem::Invalid("its indices are of no known type")),
        }
    }
}

/// `None` in place of `VK_WHOLE_SIZE`.
pub fn stated_size(size: u64) -> Option<u64> {
    (size != u64::MAX).then_some(size)
}

impl<'a> BindingCommand<'a> {
    /// `None` for any other call.
    pub fn of(call: &'a Call) -> Option<Self> {
        let sets = |points, layout, first, ids, offsets| {
            Self::Sets(BindSets { points, layout, first, ids, dynamic_offsets: DynamicOffsets(offsets) })
        };
        let pushed = |points, layout, index, writes| Self::PushedSet(PushSet { points, layout, index, writes });
        let constants =
            |layout, stages, offset, bytes| Self::Constants(PushConstants { layout, stages, offset, bytes });
        let indices = |buffer, offset, size, kind| Self::Indices(BindIndices { buffer, offset, size, kind });
        Some(match call {
            Call::VkCmdBindDescriptorSets(c) => {
                sets(c.pipeline_bind_point.into(), c.layout, c.first_set, &c.p_descriptor_sets, &c.p_dynamic_offsets)
            }
            Call::VkCmdBindDescriptorSets2(c) => {
                let it = &c.bind_descriptor_sets_info;
                sets(it.stage_flags.into(), it.layout, it.first_set, &it.p_descriptor_sets, &it.p_dynamic_offsets)
            }
            Call::VkCmdPushDescriptorSet(c) => {
                pushed(PushPoints::Named(c.pipeline_bind_point.into()), c.layout, c.set, &c.p_descriptor_writes)
            }
            Call::VkCmdPushDescriptorSet2(c) => {
                let it = &c.push_descriptor_set_info;
                pushed(PushPoints::Named(it.stage_flags.into()), it.layout, it.set, &it.p_descriptor_writes)
            }
            Call::VkCmdPushDescriptorSetWithTemplate(c) => {
                pushed(PushPoints::OfTemplate(c.descriptor_update_template), c.layout, c.set, &c.writes)
            }
            Call::VkCmdPushDescriptorSetWithTemplate2(c) => {
                let it = &c.push_descriptor_set_with_template_info;
                pushed(PushPoints::OfTemplate(it.descriptor_update_template), it.layout, it.set, &c.writes)
            }
            Call::VkCmdPushConstants(c) => constants(c.layout, c.stage_flags, c.start, c.values),
            Call::VkCmdPushConstants2(c) => {
                let it = &c.push_constants_info;
                constants(it.layout, it.stage_flags, it.offset, it.p_values)
            }
            Call::VkCmdBindIndexBuffer(c) => indices(c.buffer, c.offset, None, c.index_type),
            Call::VkCmdBindIndexBuffer2(c) => indices(c.buffer, c.offset, stated_size(c.size), c.index_type),
            _ => return None,
        })
    }
}
