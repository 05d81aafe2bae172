//! What the chunks before the frame say: the objects that the program had, and what they held.

use std::{any::Any, collections::HashMap, rc::Rc};

use rdc_core::{Blob, Capture, Chunk, ResourceId, api::vulkan::*, typed::Read};
use rdc_protocol::NoteKind;
use rdc_replay::{Fault, Journal, Result};

use super::coverage::{Treatment, misrouted, treatment};
use crate::driver::Requested;

/// Where a buffer or an image lay in the captured memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MemoryBinding {
    pub memory: ResourceId,
    pub offset: u64,
}

#[derive(Default)]
pub struct Definitions {
    /// The call that created each object.
    calls: HashMap<ResourceId, Rc<dyn Any>>,
    /// The objects, in the order of the stream.
    order: Vec<ResourceId>,
    pub instance: VkInitParams,
    pub device: VkCreateDevice,
    gpu_name: Option<String>,
    pub bindings: HashMap<ResourceId, MemoryBinding>,
    pub contents: HashMap<ResourceId, InitialContents>,
    pub begin: CaptureBegin,
}

impl Definitions {
    /// The version of Vulkan that the program asked for, from the first chunk. [`Self::read`] reports any damage there.
    pub fn api_version(capture: &Capture) -> u32 {
        let first = capture.chunks_where(|id| Layout::of(id) == Some(Layout::DriverInit)).next();
        let init = first.and_then(|chunk| chunk.read::<DriverInit>().ok());
        init.map_or(0, |init| init.init_params.api_version)
    }

    pub fn read(capture: &Capture, journal: &Journal) -> Self {
        let mut definitions = Self::default();
        let end = capture.frame_chunks().start;
        for (index, &id) in (0..end).zip(capture.chunk_ids()) {
            journal.progress(index.into(), end.into());
            if treatment(id) == Some(Treatment::Defines)
                && let Some(layout) = Layout::of(id)
                && let Err(fault) = definitions.read_chunk(layout, &capture.chunk(index))
            {
                journal.note(NoteKind::Suspect, None, format!("a chunk before the frame is left out: {fault}"));
            }
        }
        let gpu = definitions.find::<VkEnumeratePhysicalDevices>(definitions.device.physical_device);
        definitions.gpu_name = gpu.map(|gpu| gpu.phys_props.device_name.clone());
        definitions
    }

    pub fn read_chunk(&mut self, layout: Layout, chunk: &Chunk) -> Result<()> {
        match layout {
            Layout::DriverInit => self.instance = chunk.read::<DriverInit>()?.init_params,
            Layout::VkCreateDevice => self.device = chunk.read()?,
            Layout::CaptureBegin => self.begin = chunk.read()?,
            Layout::InitialContents => {
                let contents: InitialContents = chunk.read()?;
                self.contents.insert(contents.id, contents);
            }
            Layout::VkBindBufferMemory => {
                let call: VkBindBufferMemory = chunk.read()?;
                self.bind(call.buffer, call.memory, call.memory_offset);
            }
            Layout::VkBindImageMemory => {
                let call: VkBindImageMemory = chunk.read()?;
                self.bind(call.image, call.memory, call.memory_offset);
            }
            Layout::VkBindBufferMemory2 => {
                for info in chunk.read::<VkBindBufferMemory2>()?.p_bind_infos {
                    self.bind(info.buffer, info.memory, info.memory_offset);
                }
            }
            Layout::VkBindImageMemory2 => {
                for info in chunk.read::<VkBindImageMemory2>()?.p_bind_infos {
                    self.bind(info.image, info.memory, info.memory_offset);
                }
            }
            Layout::VkAllocateDescriptorSets => {
                self.define(chunk, |call: &VkAllocateDescriptorSets| call.descriptor_set)?
            }
            Layout::VkAllocateMemory => self.define(chunk, |call: &VkAllocateMemory| call.memory)?,
            Layout::VkCreateBuffer => self.define(chunk, |call: &VkCreateBuffer| call.buffer)?,
            Layout::VkCreateBufferView => self.define(chunk, |call: &VkCreateBufferView| call.view)?,
            Layout::VkCreateComputePipelines => self.define(chunk, |call: &VkCreateComputePipelines| call.pipeline)?,
            Layout::VkCreateDescriptorSetLayout => {
                self.define(chunk, |call: &VkCreateDescriptorSetLayout| call.set_layout)?
            }
            Layout::VkCreateDescriptorUpdateTemplate => {
                self.define(chunk, |call: &VkCreateDescriptorUpdateTemplate| call.descriptor_update_template)?
            }
            Layout::VkCreateFramebuffer => self.define(chunk, |call: &VkCreateFramebuffer| call.framebuffer)?,
            Layout::VkCreateGraphicsPipelines => {
                self.define(chunk, |call: &VkCreateGraphicsPipelines| call.pipeline)?
            }
            Layout::VkCreateImage => self.define(chunk, |call: &VkCreateImage| call.image)?,
            Layout::VkCreateImageView => self.define(chunk, |call: &VkCreateImageView| call.view)?,
            Layout::VkCreatePipelineLayout => {
                self.define(chunk, |call: &VkCreatePipelineLayout| call.pipeline_layout)?
            }
            Layout::VkCreateQueryPool => self.define(chunk, |call: &VkCreateQueryPool| call.query_pool)?,
            Layout::VkCreateRenderPass => self.define(chunk, |call: &VkCreateRenderPass| call.render_pass)?,
            Layout::VkCreateRenderPass2 => self.define(chunk, |call: &VkCreateRenderPass2| call.render_pass)?,
            Layout::VkCreateSampler => self.define(chunk, |call: &VkCreateSampler| call.sampler)?,
            Layout::VkCreateSamplerYcbcrConversion => {
                self.define(chunk, |call: &VkCreateSamplerYcbcrConversion| call.ycbcr_conversion)?
            }
            Layout::VkCreateShaderModule => self.define(chunk, |call: &VkCreateShaderModule| call.shader_module)?,
            Layout::VkCreateShadersEXT => self.define(chunk, |call: &VkCreateShadersEXT| call.shader)?,
            Layout::VkCreateSwapchainKHR => self.define(chunk, |call: &VkCreateSwapchainKHR| call.swap_chain)?,
            Layout::VkEnumeratePhysicalDevices => {
                self.define(chunk, |call: &VkEnumeratePhysicalDevices| call.physical_device)?
            }
            Layout::VkGetSwapchainImagesKHR => {
                self.define(chunk, |call: &VkGetSwapchainImagesKHR| call.swapchain_image)?
            }
            _ => return Err(misrouted()),
        }
        Ok(())
    }

    fn bind(&mut self, resource: ResourceId, memory: ResourceId, offset: u64) {
        self.bindings.insert(resource, MemoryBinding { memory, offset });
    }

    /// Keeps a call under the ID of the object that it `creates`.
    fn define<T: Read + Any>(&mut self, chunk: &Chunk, creates: fn(&T) -> ResourceId) -> Result<()> {
        let call = chunk.read()?;
        let id = creates(&call);
        if self.calls.insert(id, Rc::new(call)).is_none() {
            self.order.push(id);
        }
        Ok(())
    }

    pub fn requested(&self) -> Requested<'_> {
        Requested {
            api_version: self.instance.api_version,
            device: &self.device.create_info,
            gpu: self.gpu_name.as_deref(),
        }
    }

    /// The call that created an object, if it was a `T`.
    pub fn find<T: Any>(&self, id: ResourceId) -> Option<Rc<T>> {
        self.calls.get(&id)?.clone().downcast().ok()
    }

    /// Like [`Self::find`]. `noun` names the object in the fault.
    pub fn get<T: Any>(&self, noun: &str, id: ResourceId) -> Result<Rc<T>> {
        self.find(id).ok_or_else(|| Fault::absent(noun, id))
    }

    /// Every call that is a `T`, in the order of the stream.
    pub fn all<T: Any>(&self) -> Vec<Rc<T>> {
        self.order.iter().filter_map(|&id| self.find(id)).collect()
    }

    pub fn allocation_size(&self, memory: ResourceId) -> Result<u64> {
        Ok(self.get::<VkAllocateMemory>("memory", memory)?.allocate_info.allocation_size)
    }

    /// The bytes that an allocation or an image held at the start of the frame. There are none if it was not saved.
    pub fn saved_bytes(&self, id: ResourceId) -> Blob {
        self.contents.get(&id).map(|saved| saved.contents).unwrap_or_default()
    }
}
