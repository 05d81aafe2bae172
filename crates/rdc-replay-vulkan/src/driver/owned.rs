//! Handles that are destroyed when they are dropped.

use std::{ops::Deref, ptr, rc::Rc};

use ash::{prelude::VkResult, vk};
use rdc_replay::Result;

use super::{device::Gpu, error::OrFault};

pub struct Owned<H: Destroy> {
    gpu: Rc<Gpu>,
    handle: H,
}

impl<H: Destroy> Owned<H> {
    /// Takes the outcome of a call that creates an object.
    ///
    /// # Safety
    /// `gpu` created the handle, nothing else destroys it, and it is kept until all commands that use it have run.
    pub unsafe fn new(gpu: &Rc<Gpu>, created: VkResult<H>) -> Result<Self> {
        Ok(Self { gpu: gpu.clone(), handle: created.or_fault()? })
    }

    pub fn gpu(&self) -> &Rc<Gpu> {
        &self.gpu
    }
}

impl<H: Destroy> Deref for Owned<H> {
    type Target = H;

    fn deref(&self) -> &H {
        &self.handle
    }
}

impl<H: Destroy> Drop for Owned<H> {
    fn drop(&mut self) {
        // SAFETY: by the promise made to `new`.
        unsafe { self.handle.destroy(&self.gpu) };
    }
}

pub trait Destroy: Copy {
    /// # Safety
    /// `gpu` created the object, and has finished with it.
    unsafe fn destroy(self, gpu: &Gpu);
}

macro_rules! destroyed_by {
    ($($handle:ident => $function:ident,)*) => {$(
        impl Destroy for vk::$handle {
            unsafe fn destroy(self, gpu: &Gpu) {
                unsafe { gpu.$function(self, None) };
            }
        }
    )*};
}

destroyed_by! {
    Buffer => destroy_buffer,
    BufferView => destroy_buffer_view,
    CommandPool => destroy_command_pool,
    DescriptorPool => destroy_descriptor_pool,
    DescriptorSetLayout => destroy_descriptor_set_layout,
    DeviceMemory => free_memory,
    Fence => destroy_fence,
    Framebuffer => destroy_framebuffer,
    Image => destroy_image,
    ImageView => destroy_image_view,
    Pipeline => destroy_pipeline,
    PipelineLayout => destroy_pipeline_layout,
    QueryPool => destroy_query_pool,
    RenderPass => destroy_render_pass,
    Sampler => destroy_sampler,
    SamplerYcbcrConversion => destroy_sampler_ycbcr_conversion,
    ShaderModule => destroy_shader_module,
}

impl Destroy for vk::ShaderEXT {
    unsafe fn destroy(self, gpu: &Gpu) {
        // A device that could create the shader has this function.
        if let Ok(destroy) = unsafe { gpu.function::<vk::PFN_vkDestroyShaderEXT>("vkDestroyShaderEXT") } {
            unsafe { destroy(gpu.handle(), self, ptr::null()) };
        }
    }
}
