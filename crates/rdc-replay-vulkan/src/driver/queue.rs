//! Command buffers, and their submission to the one queue.
//!
//! Soundness: a [`CommandBuffer`] is always in the recording state and a [`Recorded`] never is. Each has a pool of its
//! own, and a [`Recorded`] waits for its last submission before the next one, and before it is dropped.

use std::rc::Rc;

use ash::vk::{self, AccessFlags as Access, PipelineStageFlags as Stage};
use rdc_replay::Result;

use super::{device::Gpu, error::OrFault, owned::Owned};

/// A byte of a buffer.
#[derive(Clone, Copy)]
pub struct Location {
    pub buffer: vk::Buffer,
    pub offset: u64,
}

impl Location {
    pub fn start_of(buffer: vk::Buffer) -> Self {
        Self { buffer, offset: 0 }
    }

    pub fn plus(self, bytes: u64) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }
}

/// One side of a barrier.
#[derive(Clone, Copy, Default)]
pub struct Scope {
    pub stages: Stage,
    pub access: Access,
}

/// What a barrier waits for, and what waits for it.
#[derive(Clone, Copy, Default)]
pub struct Dependency {
    pub source: Scope,
    pub destination: Scope,
    pub flags: vk::DependencyFlags,
}

impl Dependency {
    /// All later work waits for all earlier work, and sees what it wrote.
    pub const EVERYTHING: Self = Self {
        source: Scope { stages: Stage::ALL_COMMANDS, access: Access::MEMORY_WRITE },
        destination: Scope {
            stages: Stage::ALL_COMMANDS,
            access: Access::from_raw(Access::MEMORY_READ.as_raw() | Access::MEMORY_WRITE.as_raw()),
        },
        flags: vk::DependencyFlags::empty(),
    };
    pub const BEFORE_HOST_READ: Self =
        Self { destination: Scope { stages: Stage::HOST, access: Access::HOST_READ }, ..Self::EVERYTHING };
}

/// A command buffer that is being recorded.
pub struct CommandBuffer {
    pool: Owned<vk::CommandPool>,
    handle: vk::CommandBuffer,
}

impl CommandBuffer {
    pub fn begin(gpu: &Rc<Gpu>) -> Result<Self> {
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(gpu.queue_family);
        let pool = unsafe { Owned::new(gpu, gpu.create_command_pool(&info, None)) }?;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(*pool).command_buffer_count(1);
        let handle = unsafe { gpu.allocate_command_buffers(&info) }.or_fault()?[0];
        unsafe { gpu.begin_command_buffer(handle, &vk::CommandBufferBeginInfo::default()) }.or_fault()?;
        Ok(Self { pool, handle })
    }

    pub fn gpu(&self) -> &Rc<Gpu> {
        self.pool.gpu()
    }

    pub fn handle(&self) -> vk::CommandBuffer {
        self.handle
    }

    /// Records a barrier for [`Dependency::EVERYTHING`].
    pub fn full_barrier(&self) {
        self.barrier(Dependency::EVERYTHING);
    }

    pub fn barrier(&self, dependency: Dependency) {
        unsafe { self.image_barrier(dependency, &mut []) };
    }

    /// Records a barrier that also changes layouts. It gives each of `images` the dependency's access masks.
    ///
    /// # Safety
    /// Each of `images` names subresources that a live image has.
    pub unsafe fn image_barrier(&self, dependency: Dependency, images: &mut [vk::ImageMemoryBarrier]) {
        let Dependency { source, destination, mut flags } = dependency;
        if !self.gpu().has_feedback_loops() {
            flags &= !vk::DependencyFlags::FEEDBACK_LOOP_EXT;
        }
        for image in images.iter_mut() {
            image.src_access_mask = source.access;
            image.dst_access_mask = destination.access;
        }
        let memory = [vk::MemoryBarrier::default().src_access_mask(source.access).dst_access_mask(destination.access)];
        let before = if source.stages.is_empty() { Stage::TOP_OF_PIPE } else { source.stages };
        let after = if destination.stages.is_empty() { Stage::BOTTOM_OF_PIPE } else { destination.stages };
        unsafe { self.gpu().cmd_pipeline_barrier(self.handle, before, after, flags, &memory, &[], images) };
    }

    /// # Safety
    /// Both buffers have `size` bytes there, allow the copy, and live until it has run.
    pub unsafe fn copy(&self, from: Location, to: Location, size: u64) {
        let region = vk::BufferCopy { src_offset: from.offset, dst_offset: to.offset, size };
        unsafe { self.gpu().cmd_copy_buffer(self.handle, from.buffer, to.buffer, &[region]) };
    }

    pub fn finish(self) -> Result<Recorded> {
        let gpu = self.gpu();
        unsafe { gpu.end_command_buffer(self.handle) }.or_fault()?;
        let info = vk::FenceCreateInfo::default().flags(vk::FenceCreateFlags::SIGNALED);
        let fence = unsafe { Owned::new(gpu, gpu.create_fence(&info, None)) }?;
        Ok(Recorded { _pool: self.pool, handle: self.handle, fence })
    }

    /// Submits the commands, and waits for them.
    pub fn run(self) -> Result<()> {
        self.finish()?.run()
    }
}

/// A command buffer that can be submitted, again and again.
pub struct Recorded {
    _pool: Owned<vk::CommandPool>,
    handle: vk::CommandBuffer,
    fence: Owned<vk::Fence>,
}

impl Recorded {
    /// `counter_pass` is the pass of the performance queries in it, if it has any.
    pub fn submit(&self, counter_pass: Option<u32>) -> Result<()> {
        let gpu = self.fence.gpu();
        let handles = [self.handle];
        let mut info = vk::SubmitInfo::default().command_buffers(&handles);
        let mut pass = counter_pass.map(|pass| vk::PerformanceQuerySubmitInfoKHR::default().counter_pass_index(pass));
        if let Some(pass) = &mut pass {
            info = info.push_next(pass);
        }
        self.wait()?;
        unsafe { gpu.reset_fences(&[*self.fence]) }.or_fault()?;
        unsafe { gpu.queue_submit(gpu.queue, &[info], *self.fence) }.or_fault()
    }

    /// The wait has no time limit of its own: the worker's deadline ends a hang.
    pub fn wait(&self) -> Result<()> {
        unsafe { self.fence.gpu().wait_for_fences(&[*self.fence], true, u64::MAX) }.or_fault()
    }

    pub fn run(&self) -> Result<()> {
        self.submit(None)?;
        self.wait()
    }
}

impl Drop for Recorded {
    fn drop(&mut self) {
        // Nothing signals the fence after a submission that failed, so this waits for the queue. If the device is
        // lost, the next call says so.
        let gpu = self.fence.gpu();
        let _ = unsafe { gpu.queue_wait_idle(gpu.queue) };
    }
}
