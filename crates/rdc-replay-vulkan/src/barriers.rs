//! Barriers and image layouts. A transition starts from the layout that we know the image to have, whatever the
//! capture says, so a release and an acquire between queues change it once.

use std::{mem, rc::Rc};

use ash::vk::{self, AccessFlags as Access, ImageAspectFlags as Aspect, ImageLayout, PipelineStageFlags as Stage};
use rdc_core::api::vulkan::*;

use super::{
    device::Gpu,
    fault::{Result, if_present},
    images::Image,
    lower::without_window,
    plan::{Handlers, Op, Planner, handlers},
};

/// What a barrier waits for, and what waits for it.
#[derive(Clone, Copy, Default)]
pub struct Scope {
    stages: [Stage; 2],
    access: [Access; 2],
    flags: vk::DependencyFlags,
}

impl Scope {
    pub const EVERYTHING: Self = Self {
        stages: [Stage::ALL_COMMANDS; 2],
        access: [Access::MEMORY_WRITE, Access::from_raw(Access::MEMORY_READ.as_raw() | Access::MEMORY_WRITE.as_raw())],
        flags: vk::DependencyFlags::empty(),
    };
    pub const BEFORE_HOST: Self = Self {
        stages: [Stage::ALL_COMMANDS, Stage::HOST],
        access: [Access::MEMORY_WRITE, Access::HOST_READ],
        ..Self::EVERYTHING
    };

    /// Takes masks of either synchronisation API, and folds the newer one's finer bits into the older one's.
    fn widen(&mut self, stages: [u64; 2], access: [u64; 2]) {
        let fold = |mask: u64, table: &[(u64, u32)]| {
            let replace = |mask: u64, &(bits, to): &(u64, u32)| {
                if mask & bits == 0 { mask } else { mask & !bits | u64::from(to) }
            };
            table.iter().fold(mask, replace) as u32
        };
        // The last row of each also has the bits of ray tracing, which is never enabled.
        let stage_table = [
            (0xf << 32, Stage::TRANSFER.as_raw()),
            (0x30 << 32, Stage::VERTEX_INPUT.as_raw()),
            (0x40 << 32, Stage::ALL_GRAPHICS.as_raw()),
            (!0 << 32 | 0x220_0000, Stage::ALL_COMMANDS.as_raw()),
        ];
        let access_table = [
            (0x3 << 32, Access::SHADER_READ.as_raw()),
            (0x4 << 32, Access::SHADER_WRITE.as_raw()),
            (!0 << 32 | 0x60_0000, Self::EVERYTHING.access[1].as_raw()),
        ];
        for side in 0..2 {
            self.stages[side] |= Stage::from_raw(fold(stages[side], &stage_table));
            // What the host wrote arrives by copies, and it reads nothing.
            self.access[side] |=
                Access::from_raw(fold(access[side], &access_table)) & !(Access::HOST_READ | Access::HOST_WRITE);
        }
    }
}

impl Image {
    /// A subresource's place in `layouts`. Stencil has one of its own.
    pub fn slot(&self, mip: u32, layer: u32, aspect: Aspect) -> usize {
        2 * (mip as usize * self.info.array_layers as usize + layer as usize) + usize::from(aspect == Aspect::STENCIL)
    }

    /// The mip, layer and aspect of each subresource in a range that has been checked.
    pub fn subresources(&self, range: vk::ImageSubresourceRange) -> impl Iterator<Item = (u32, u32, Aspect)> + use<> {
        let present = range.aspect_mask & self.whole().aspect_mask;
        let aspects =
            [Aspect::COLOR, Aspect::DEPTH, Aspect::STENCIL].into_iter().filter(move |&one| present.contains(one));
        let layers = range.base_array_layer..range.base_array_layer + range.layer_count;
        let mips = range.base_mip_level..range.base_mip_level + range.level_count;
        let places = mips.flat_map(move |mip| layers.clone().map(move |layer| (mip, layer)));
        places.flat_map(move |(mip, layer)| aspects.clone().map(move |aspect| (mip, layer, aspect)))
    }
}

#[derive(Default)]
pub struct Transitions(Vec<vk::ImageMemoryBarrier<'static>>);

impl Transitions {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `to` gives the new layout for each [`Image::slot`]. `UNDEFINED` leaves it as it is.
    pub fn add(&mut self, image: &Image, range: vk::ImageSubresourceRange, to: impl Fn(usize) -> ImageLayout) {
        let mut layouts = image.layouts.borrow_mut();
        let mut changes: Vec<(vk::ImageSubresourceRange, [ImageLayout; 2])> = Vec::new();
        for (mip, layer, aspect) in image.subresources(range) {
            let slot = image.slot(mip, layer, aspect);
            let new = to(slot);
            if new == ImageLayout::UNDEFINED || new == layouts[slot] {
                continue;
            }
            let change = [mem::replace(&mut layouts[slot], new), new];
            match changes.last_mut() {
                // Without `separateDepthStencilLayouts`, depth and stencil must change in one barrier.
                Some((last, same)) if (*same, last.base_mip_level, last.base_array_layer) == (change, mip, layer) => {
                    last.aspect_mask |= aspect;
                }
                _ => {
                    let one = range.aspect_mask(aspect).base_mip_level(mip).level_count(1);
                    changes.push((one.base_array_layer(layer).layer_count(1), change));
                }
            }
        }
        changes.dedup_by(|(next, change), (last, same)| {
            let follows = (change, next.aspect_mask, next.base_mip_level)
                == (same, last.aspect_mask, last.base_mip_level)
                && next.base_array_layer == last.base_array_layer + last.layer_count;
            last.layer_count += u32::from(follows);
            follows
        });
        let ignored = vk::QUEUE_FAMILY_IGNORED;
        let barrier = vk::ImageMemoryBarrier::default().src_queue_family_index(ignored).dst_queue_family_index(ignored);
        self.0.extend(changes.into_iter().map(|(range, [old, new])| {
            let range = if image.is_3d() { range.layer_count(vk::REMAINING_ARRAY_LAYERS) } else { range };
            barrier.image(*image.handle).subresource_range(range).old_layout(old).new_layout(new)
        }));
    }

    pub fn record(mut self, gpu: &Gpu, commands: vk::CommandBuffer, scope: Scope) {
        let ([source, destination], [written, used]) = (scope.stages, scope.access);
        let source = if source.is_empty() { Stage::TOP_OF_PIPE } else { source };
        let destination = if destination.is_empty() { Stage::BOTTOM_OF_PIPE } else { destination };
        self.0.iter_mut().for_each(|image| (image.src_access_mask, image.dst_access_mask) = (written, used));
        let memory = [vk::MemoryBarrier::default().src_access_mask(written).dst_access_mask(used)];
        unsafe { gpu.cmd_pipeline_barrier(commands, source, destination, scope.flags, &memory, &[], &self.0) };
    }
}

impl Gpu {
    pub fn barrier(&self, commands: vk::CommandBuffer, scope: Scope) {
        Transitions::default().record(self, commands, scope);
    }

    /// Records `work` while an image is in `layout`, and then puts the image back as it was.
    pub fn in_layout(&self, commands: vk::CommandBuffer, image: &Image, layout: ImageLayout, work: impl FnOnce()) {
        let before = image.layouts.borrow().clone();
        self.transition(commands, image, |_| layout);
        work();
        self.transition(commands, image, |slot| before[slot]);
    }

    pub fn transition(&self, commands: vk::CommandBuffer, image: &Image, to: impl Fn(usize) -> ImageLayout) {
        let mut transitions = Transitions::default();
        transitions.add(image, image.whole(), to);
        transitions.record(self, commands, Scope::EVERYTHING);
    }
}

#[derive(Default)]
pub struct Barrier {
    scope: Scope,
    images: Vec<(Rc<Image>, vk::ImageSubresourceRange, ImageLayout)>,
}

impl Barrier {
    pub fn record(&self, gpu: &Gpu, commands: vk::CommandBuffer) {
        let mut transitions = Transitions::default();
        self.images.iter().for_each(|(image, range, layout)| transitions.add(image, *range, |_| *layout));
        transitions.record(gpu, commands, self.scope);
    }
}

/// Adds the image barriers of either API.
macro_rules! add_images {
    ($barrier:ident, $plan:ident, $images:expr) => {
        for one in $images.iter().filter(|one| one.old_layout != one.new_layout && $plan.pass.is_none()) {
            if let Some(image) = if_present($plan.objects.image(one.image))? {
                $barrier.images.push((
                    image.clone(),
                    image.range(&one.subresource_range)?,
                    without_window(one.new_layout),
                ));
            }
        }
    };
}

/// The barrier of a call that has the three lists of the older API. Those for buffers become ones for all memory.
macro_rules! older {
    ($plan:ident, $call:ident, $destination:ident) => {{
        let mut barrier = Barrier::default();
        let memory = $call.p_memory_barriers.iter().map(|one| [one.src_access_mask, one.dst_access_mask]);
        let buffers = $call.p_buffer_memory_barriers.iter().map(|one| [one.src_access_mask, one.dst_access_mask]);
        let images = $call.p_image_memory_barriers.iter().map(|one| [one.src_access_mask, one.dst_access_mask]);
        barrier.scope.widen([$call.src_stage_mask.0.into(), $call.$destination.0.into()], [0; 2]);
        memory
            .chain(buffers)
            .chain(images)
            .for_each(|pair| barrier.scope.widen([0; 2], pair.map(|mask| mask.0.into())));
        add_images!(barrier, $plan, $call.p_image_memory_barriers);
        barrier
    }};
}

fn newer(plan: &Planner, dependencies: &[VkDependencyInfo]) -> Result<Barrier> {
    let mut barrier = Barrier::default();
    macro_rules! widen {
        ($($list:expr),*) => {$(for one in &$list {
            barrier.scope.widen([one.src_stage_mask.0, one.dst_stage_mask.0], [one.src_access_mask.0, one.dst_access_mask.0]);
        })*};
    }
    for info in dependencies {
        widen!(info.p_memory_barriers, info.p_buffer_memory_barriers, info.p_image_memory_barriers);
        add_images!(barrier, plan, info.p_image_memory_barriers);
    }
    Ok(barrier)
}

fn with_flags(mut barrier: Barrier, flags: VkDependencyFlags) -> Op {
    barrier.scope.flags = vk::DependencyFlags::from_raw(flags.0 & 0xf);
    Op::Barrier(Box::new(barrier))
}

/// An event's signal may predate the frame, so its wait becomes a barrier. Inside a pass, that goes before the pass.
fn wait(plan: &Planner, barrier: Barrier) -> Op {
    plan.pass.as_ref().map_or(Op::Barrier(Box::new(barrier)), |pass| {
        pass.waits.set(true);
        Op::None
    })
}

pub const CALLS: Handlers = handlers! { plan;
    VkCmdPipelineBarrier(call) => with_flags(older!(plan, call, dest_stage_mask), call.dependency_flags),
    VkCmdPipelineBarrier2(call) => {
        with_flags(newer(plan, std::slice::from_ref(&call.dependency_info))?, call.dependency_info.dependency_flags)
    },
    VkCmdWaitEvents(call) => wait(plan, older!(plan, call, dst_stage_mask)),
    VkCmdWaitEvents2(call) => wait(plan, newer(plan, &call.p_dependency_infos)?),
    VkTransitionImageLayout(call) => {
        let mut barrier = Barrier { scope: Scope::EVERYTHING, images: Vec::new() };
        add_images!(barrier, plan, call.p_transitions);
        Op::Barrier(Box::new(barrier))
    },
};
