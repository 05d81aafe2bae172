//! Draws and dispatches.

use rdc_core::{Chunk, ResourceId, api::vulkan::*};
use rdc_replay::Result;

use super::coverage::misrouted;

/// A byte of a captured buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BufferOffset {
    pub buffer: ResourceId,
    pub offset: u64,
}

/// Where a draw's primitives come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DrawKind {
    Vertices,
    Indexed,
    MeshTasks,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Draw {
    Vertices {
        vertex_count: u32,
        instance_count: u32,
        first_vertex: u32,
        first_instance: u32,
    },
    Indexed {
        index_count: u32,
        instance_count: u32,
        first_index: u32,
        vertex_offset: i32,
        first_instance: u32,
    },
    MeshTasks {
        groups: [u32; 3],
    },
    /// As many vertices as transform feedback wrote.
    ByteCount {
        instance_count: u32,
        first_instance: u32,
        counter: BufferOffset,
        /// The bytes to take off the counter's value.
        counter_offset: u32,
        vertex_stride: u32,
    },
    Indirect(IndirectDraw),
}

/// Any number of draws, whose arguments are in a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IndirectDraw {
    pub kind: DrawKind,
    pub arguments: BufferOffset,
    pub stride: u32,
    /// The number of draws. With a `count_buffer`, it is the most that there can be.
    pub draw_count: u32,
    pub count_buffer: Option<BufferOffset>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dispatch {
    Direct { first_group: [u32; 3], groups: [u32; 3] },
    Indirect { arguments: BufferOffset },
}

impl DrawKind {
    /// The size of one indirect draw's arguments.
    pub fn argument_bytes(self) -> u32 {
        match self {
            Self::Vertices => 16,
            Self::Indexed => 20,
            Self::MeshTasks => 12,
        }
    }
}

impl Draw {
    pub fn read(layout: Layout, chunk: &Chunk) -> Result<Self> {
        Ok(match layout {
            Layout::VkCmdDraw => {
                let VkCmdDraw { vertex_count, instance_count, first_vertex, first_instance, .. } = chunk.read()?;
                Self::Vertices { vertex_count, instance_count, first_vertex, first_instance }
            }
            Layout::VkCmdDrawIndexed => {
                let VkCmdDrawIndexed {
                    index_count, instance_count, first_index, vertex_offset, first_instance, ..
                } = chunk.read()?;
                Self::Indexed { index_count, instance_count, first_index, vertex_offset, first_instance }
            }
            Layout::VkCmdDrawMeshTasksEXT => {
                let call: VkCmdDrawMeshTasksEXT = chunk.read()?;
                Self::MeshTasks { groups: [call.group_count_x, call.group_count_y, call.group_count_z] }
            }
            Layout::VkCmdDrawIndirectByteCountEXT => {
                let call: VkCmdDrawIndirectByteCountEXT = chunk.read()?;
                Self::ByteCount {
                    instance_count: call.instance_count,
                    first_instance: call.first_instance,
                    counter: BufferOffset { buffer: call.counter_buffer, offset: call.counter_buffer_offset },
                    counter_offset: call.counter_offset,
                    vertex_stride: call.vertex_stride,
                }
            }
            _ => Self::Indirect(IndirectDraw::read(layout, chunk)?),
        })
    }

    pub fn kind(&self) -> DrawKind {
        match self {
            Self::Vertices { .. } | Self::ByteCount { .. } => DrawKind::Vertices,
            Self::Indexed { .. } => DrawKind::Indexed,
            Self::MeshTasks { .. } => DrawKind::MeshTasks,
            Self::Indirect(draw) => draw.kind,
        }
    }
}

impl IndirectDraw {
    fn read(layout: Layout, chunk: &Chunk) -> Result<Self> {
        Ok(match layout {
            Layout::VkCmdDrawIndirect => {
                let VkCmdDrawIndirect { buffer, offset, count, stride, .. } = chunk.read()?;
                Self::new(DrawKind::Vertices, BufferOffset { buffer, offset }, count, stride)
            }
            Layout::VkCmdDrawIndexedIndirect => {
                let VkCmdDrawIndexedIndirect { buffer, offset, count, stride, .. } = chunk.read()?;
                Self::new(DrawKind::Indexed, BufferOffset { buffer, offset }, count, stride)
            }
            Layout::VkCmdDrawMeshTasksIndirectEXT => {
                let VkCmdDrawMeshTasksIndirectEXT { buffer, offset, draw_count, stride, .. } = chunk.read()?;
                Self::new(DrawKind::MeshTasks, BufferOffset { buffer, offset }, draw_count, stride)
            }
            Layout::VkCmdDrawIndirectCount => {
                let call: VkCmdDrawIndirectCount = chunk.read()?;
                let arguments = BufferOffset { buffer: call.buffer, offset: call.offset };
                Self::new(DrawKind::Vertices, arguments, call.max_draw_count, call.stride)
                    .counted_by(call.count_buffer, call.count_buffer_offset)
            }
            Layout::VkCmdDrawIndexedIndirectCount => {
                let call: VkCmdDrawIndexedIndirectCount = chunk.read()?;
                let arguments = BufferOffset { buffer: call.buffer, offset: call.offset };
                Self::new(DrawKind::Indexed, arguments, call.max_draw_count, call.stride)
                    .counted_by(call.count_buffer, call.count_buffer_offset)
            }
            Layout::VkCmdDrawMeshTasksIndirectCountEXT => {
                let call: VkCmdDrawMeshTasksIndirectCountEXT = chunk.read()?;
                let arguments = BufferOffset { buffer: call.buffer, offset: call.offset };
                Self::new(DrawKind::MeshTasks, arguments, call.max_draw_count, call.stride)
                    .counted_by(call.count_buffer, call.count_buffer_offset)
            }
            _ => return Err(misrouted()),
        })
    }

    fn new(kind: DrawKind, arguments: BufferOffset, draw_count: u32, stride: u32) -> Self {
        Self { kind, arguments, stride, draw_count, count_buffer: None }
    }

    fn counted_by(self, buffer: ResourceId, offset: u64) -> Self {
        Self { count_buffer: Some(BufferOffset { buffer, offset }), ..self }
    }

    /// How many of its draws have their arguments within `bytes` of the first one's.
    pub fn draws_within(&self, bytes: u64) -> u32 {
        let Some(after_first) = bytes.checked_sub(self.kind.argument_bytes().into()) else { return 0 };
        match after_first.checked_div(self.stride.into()) {
            Some(more) => (more + 1).min(self.draw_count.into()) as u32,
            None => self.draw_count,
        }
    }
}

impl Dispatch {
    pub fn read(layout: Layout, chunk: &Chunk) -> Result<Self> {
        Ok(match layout {
            Layout::VkCmdDispatch => {
                let VkCmdDispatch { x, y, z, .. } = chunk.read()?;
                Self::Direct { first_group: [0; 3], groups: [x, y, z] }
            }
            Layout::VkCmdDispatchBase => {
                let call: VkCmdDispatchBase = chunk.read()?;
                Self::Direct {
                    first_group: [call.base_group_x, call.base_group_y, call.base_group_z],
                    groups: [call.group_count_x, call.group_count_y, call.group_count_z],
                }
            }
            Layout::VkCmdDispatchIndirect => {
                let VkCmdDispatchIndirect { buffer, offset, .. } = chunk.read()?;
                Self::Indirect { arguments: BufferOffset { buffer, offset } }
            }
            _ => return Err(misrouted()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_draw_counts_only_if_all_its_arguments_fit() {
        let arguments = BufferOffset { buffer: ResourceId::default(), offset: 0 };
        let spaced = IndirectDraw::new(DrawKind::Indexed, arguments, 3, 32);
        assert_eq!([19, 20, 51, 52, 1000].map(|bytes| spaced.draws_within(bytes)), [0, 1, 1, 2, 3]);
        let repeated = IndirectDraw { stride: 0, ..spaced };
        assert_eq!([19, 20].map(|bytes| repeated.draws_within(bytes)), [0, 3]);
    }
}
