//! Barriers of either synchronisation API, in the form of the older one. Those for buffers become ones for all memory.

use ash::vk::{self, AccessFlags as Access, ImageLayout, PipelineStageFlags as Stage};
use rdc_core::{Chunk, ResourceId, api::vulkan::*};
use rdc_replay::Result;

use super::coverage::misrouted;
use crate::driver::{Dependency, Scope};

/// The dependency flags of Vulkan 1.1, and that for feedback loops.
const KNOWN_DEPENDENCY_FLAGS: u32 = 0xf;

/// Bits of the newer API's masks, and the coarser bits of the older one that cover them.
struct Fold {
    newer: u64,
    older: u32,
}

/// The last row of each table also has the bits of ray tracing, which is never enabled.
const STAGE_FOLDS: &[Fold] = &[
    Fold { newer: 0xf << 32, older: Stage::TRANSFER.as_raw() },
    Fold { newer: 0x30 << 32, older: Stage::VERTEX_INPUT.as_raw() },
    Fold { newer: 0x40 << 32, older: Stage::ALL_GRAPHICS.as_raw() },
    Fold { newer: (!0 << 32) | 0x220_0000, older: Stage::ALL_COMMANDS.as_raw() },
];
const ACCESS_FOLDS: &[Fold] = &[
    Fold { newer: 0x3 << 32, older: Access::SHADER_READ.as_raw() },
    Fold { newer: 0x4 << 32, older: Access::SHADER_WRITE.as_raw() },
    Fold { newer: (!0 << 32) | 0x60_0000, older: Dependency::EVERYTHING.destination.access.as_raw() },
];

#[derive(Default)]
pub struct Barrier {
    pub dependency: Dependency,
    pub layout_changes: Vec<LayoutChange>,
    /// The barrier stands in for a wait for events, whose signals may predate the frame.
    pub is_event_wait: bool,
}

pub struct LayoutChange {
    pub image: ResourceId,
    pub range: VkImageSubresourceRange,
    /// What the program took the layout to be. Replay starts from the one that it knows the image to have, so a release
    /// and an acquire between queues change it once.
    pub old: ImageLayout,
    pub new: ImageLayout,
}

/// A captured layout. Replay has no window and no mapped images, so their layouts become `GENERAL`.
pub fn image_layout(captured: VkImageLayout) -> ImageLayout {
    match ImageLayout::from_raw(captured.0.cast_signed()) {
        ImageLayout::PRESENT_SRC_KHR | ImageLayout::SHARED_PRESENT_KHR | ImageLayout::PREINITIALIZED => {
            ImageLayout::GENERAL
        }
        other => other,
    }
}

impl Barrier {
    pub fn read(layout: Layout, chunk: &Chunk) -> Result<Self> {
        let mut barrier = Self::default();
        match layout {
            Layout::VkCmdPipelineBarrier => {
                let call: VkCmdPipelineBarrier = chunk.read()?;
                barrier.add_stages(call.src_stage_mask.0.into(), call.dest_stage_mask.0.into());
                barrier.add_lists(
                    &call.p_memory_barriers,
                    &call.p_buffer_memory_barriers,
                    &call.p_image_memory_barriers,
                );
                barrier.set_flags(call.dependency_flags);
            }
            Layout::VkCmdPipelineBarrier2 => {
                let info = chunk.read::<VkCmdPipelineBarrier2>()?.dependency_info;
                barrier.add_dependency_info(&info);
                barrier.set_flags(info.dependency_flags);
            }
            Layout::VkCmdWaitEvents => {
                let call: VkCmdWaitEvents = chunk.read()?;
                barrier.add_stages(call.src_stage_mask.0.into(), call.dst_stage_mask.0.into());
                barrier.add_lists(
                    &call.p_memory_barriers,
                    &call.p_buffer_memory_barriers,
                    &call.p_image_memory_barriers,
                );
                barrier.is_event_wait = true;
            }
            Layout::VkCmdWaitEvents2 => {
                for info in &chunk.read::<VkCmdWaitEvents2>()?.p_dependency_infos {
                    barrier.add_dependency_info(info);
                }
                barrier.is_event_wait = true;
            }
            Layout::VkTransitionImageLayout => {
                barrier.dependency = Dependency::EVERYTHING;
                for image in &chunk.read::<VkTransitionImageLayout>()?.p_transitions {
                    barrier.add_layout_change(
                        image.image,
                        &image.subresource_range,
                        image.old_layout,
                        image.new_layout,
                    );
                }
            }
            _ => return Err(misrouted()),
        }
        Ok(barrier)
    }

    /// Adds the barriers of the older API.
    fn add_lists(
        &mut self,
        memory: &[VkMemoryBarrier],
        buffers: &[VkBufferMemoryBarrier],
        images: &[VkImageMemoryBarrier],
    ) {
        for global in memory {
            self.add_access(global.src_access_mask.0.into(), global.dst_access_mask.0.into());
        }
        for buffer in buffers {
            self.add_access(buffer.src_access_mask.0.into(), buffer.dst_access_mask.0.into());
        }
        for image in images {
            self.add_access(image.src_access_mask.0.into(), image.dst_access_mask.0.into());
            self.add_layout_change(image.image, &image.subresource_range, image.old_layout, image.new_layout);
        }
    }

    /// Adds the barriers of the newer API.
    fn add_dependency_info(&mut self, info: &VkDependencyInfo) {
        for global in &info.p_memory_barriers {
            self.add_stages(global.src_stage_mask.0, global.dst_stage_mask.0);
            self.add_access(global.src_access_mask.0, global.dst_access_mask.0);
        }
        for buffer in &info.p_buffer_memory_barriers {
            self.add_stages(buffer.src_stage_mask.0, buffer.dst_stage_mask.0);
            self.add_access(buffer.src_access_mask.0, buffer.dst_access_mask.0);
        }
        for image in &info.p_image_memory_barriers {
            self.add_stages(image.src_stage_mask.0, image.dst_stage_mask.0);
            self.add_access(image.src_access_mask.0, image.dst_access_mask.0);
            self.add_layout_change(image.image, &image.subresource_range, image.old_layout, image.new_layout);
        }
    }

    fn add_stages(&mut self, source: u64, destination: u64) {
        self.dependency.source.stages |= Stage::from_raw(fold(source, STAGE_FOLDS));
        self.dependency.destination.stages |= Stage::from_raw(fold(destination, STAGE_FOLDS));
    }

    fn add_access(&mut self, source: u64, destination: u64) {
        widen_access(&mut self.dependency.source, source);
        widen_access(&mut self.dependency.destination, destination);
    }

    fn add_layout_change(
        &mut self,
        image: ResourceId,
        range: &VkImageSubresourceRange,
        old: VkImageLayout,
        new: VkImageLayout,
    ) {
        if old != new {
            let change = LayoutChange { image, range: range.clone(), old: image_layout(old), new: image_layout(new) };
            self.layout_changes.push(change);
        }
    }

    fn set_flags(&mut self, flags: VkDependencyFlags) {
        self.dependency.flags = vk::DependencyFlags::from_raw(flags.0 & KNOWN_DEPENDENCY_FLAGS);
    }
}

fn widen_access(scope: &mut Scope, mask: u64) {
    // What the host wrote arrives by copies, and the host reads nothing.
    let host = Access::HOST_READ | Access::HOST_WRITE;
    scope.access |= Access::from_raw(fold(mask, ACCESS_FOLDS)) & !host;
}

fn fold(mut mask: u64, table: &[Fold]) -> u32 {
    for Fold { newer, older } in table {
        if mask & newer != 0 {
            mask = (mask & !newer) | u64::from(*older);
        }
    }
    mask as u32
}
