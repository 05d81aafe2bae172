//! The capture's objects. Each is created when the frame first needs it, so one that it never uses cannot fail.

use std::{
    any::{Any, TypeId},
    collections::{BTreeMap, HashMap},
    rc::Rc,
};

use ash::vk;
use bumpalo::Bump;
use rdc_core::{Capture, Chunk, Finding, ResourceId, api::vulkan::*, frame::Eid};
use rdc_protocol::NoteKind;

use super::{
    addresses::Addresses,
    buffers::{Buffer, Memory},
    device::Gpu,
    fault::{Fault, Result, invalid},
    images::Image,
    pipelines::Pipeline,
};
use rdc_replay::Journal;

/// What the chunks before the frame say.
#[derive(Default)]
pub struct Definitions {
    by_id: HashMap<ResourceId, Rc<dyn Any>>,
    /// In the order of the stream.
    order: Vec<ResourceId>,
    pub instance: VkInitParams,
    pub device: VkCreateDevice,
    /// The memory and offset of each buffer and image.
    pub binds: HashMap<ResourceId, (ResourceId, u64)>,
    pub contents: HashMap<ResourceId, Rc<InitialContents>>,
    pub begin: CaptureBegin,
}

type Reader = fn(&mut Definitions, &Chunk) -> std::result::Result<(), Finding>;

macro_rules! readers {
    (defines { $($layout:ident.$id:ident)* } $($other:ident($call:ident) => |$all:ident| $body:expr,)*) => {&[
        $((Layout::$layout, |all, chunk| chunk.read().map(|call: $layout| all.define(call.$id, call))),)*
        $((Layout::$other, |$all, chunk| chunk.read().map(|$call: $other| { let _ = $body; })),)*
    ]};
}

pub const READERS: &[(Layout, Reader)] = readers! {
    defines {
        VkAllocateDescriptorSets.descriptor_set VkAllocateMemory.memory VkCreateBuffer.buffer VkCreateBufferView.view
        VkCreateComputePipelines.pipeline VkCreateDescriptorSetLayout.set_layout
        VkCreateDescriptorUpdateTemplate.descriptor_update_template VkCreateFramebuffer.framebuffer
        VkCreateGraphicsPipelines.pipeline VkCreateImage.image VkCreateImageView.view
        VkCreatePipelineLayout.pipeline_layout VkCreateQueryPool.query_pool VkCreateRenderPass.render_pass
        VkCreateRenderPass2.render_pass VkCreateSampler.sampler VkCreateSamplerYcbcrConversion.ycbcr_conversion
        VkCreateShaderModule.shader_module VkCreateShadersEXT.shader VkCreateSwapchainKHR.swap_chain
        VkEnumeratePhysicalDevices.physical_device VkGetSwapchainImagesKHR.swapchain_image
    }
    DriverInit(call) => |all| all.instance = call.init_params,
    VkCreateDevice(call) => |all| all.device = call,
    CaptureBegin(call) => |all| all.begin = call,
    InitialContents(call) => |all| all.contents.insert(call.id, Rc::new(call)),
    VkBindBufferMemory(call) => |all| all.binds.insert(call.buffer, (call.memory, call.memory_offset)),
    VkBindImageMemory(call) => |all| all.binds.insert(call.image, (call.memory, call.memory_offset)),
    VkBindBufferMemory2(call) => |all| {
        all.binds.extend(call.p_bind_infos.iter().map(|bind| (bind.buffer, (bind.memory, bind.memory_offset))))
    },
    VkBindImageMemory2(call) => |all| {
        all.binds.extend(call.p_bind_infos.iter().map(|bind| (bind.image, (bind.memory, bind.memory_offset))))
    },
};

impl Definitions {
    /// The version of Vulkan that the program asked for. It is in the first chunk.
    pub fn version(capture: &Capture) -> u32 {
        let first = capture.chunks_where(|id| Layout::of(id) == Some(Layout::DriverInit)).next();
        first.and_then(|chunk| chunk.read::<DriverInit>().ok()).map_or(0, |call| call.init_params.api_version)
    }

    pub fn read(capture: &Capture, journal: &Journal) -> Self {
        let (mut all, readers): (_, HashMap<_, _>) = (Self::default(), READERS.iter().copied().collect());
        let end = capture.frame_chunks().start;
        for (index, &id) in (0..end).zip(capture.chunk_ids()) {
            journal.progress(index.into(), end.into());
            if let Some(read) = Layout::of(id).and_then(|layout| readers.get(&layout))
                && let Err(finding) = read(&mut all, &capture.chunk(index))
            {
                journal.note(NoteKind::Suspect, None, format!("a chunk before the frame is left out: {finding}"));
            }
        }
        all
    }

    fn define(&mut self, id: ResourceId, call: impl Any) {
        if self.by_id.insert(id, Rc::new(call)).is_none() {
            self.order.push(id);
        }
    }

    pub fn find<T: Any>(&self, id: ResourceId) -> Option<Rc<T>> {
        self.by_id.get(&id)?.clone().downcast().ok()
    }

    pub fn get<T: Any>(&self, kind: &'static str, id: ResourceId) -> Result<Rc<T>> {
        self.find(id).ok_or(Fault::Absent(kind, id))
    }

    pub fn all<T: Any>(&self) -> Vec<Rc<T>> {
        self.order.iter().filter_map(|&id| self.find(id)).collect()
    }
}

pub trait Object: Any + Sized {
    fn create(objects: &mut Objects, id: ResourceId) -> Result<Self>;
}

/// A handle that structures can hold.
pub trait Resolve: Copy + Default {
    fn resolve(objects: &mut Objects, id: ResourceId) -> Result<Self>;
}

/// Makes the handles of a kind of [`Object`] resolve.
macro_rules! resolves {
    ($handle:ident, |$object:ident: $kind:ty| $live:expr) => {
        impl $crate::objects::Resolve for vk::$handle {
            fn resolve(objects: &mut Objects, id: ResourceId) -> Result<Self> {
                objects.get::<$kind>(id).map(|$object| $live)
            }
        }
    };
}

pub(super) use resolves;

pub struct Objects {
    pub gpu: Rc<Gpu>,
    pub capture: Rc<Capture>,
    pub journal: Rc<Journal>,
    pub defined: Definitions,
    pub arena: Bump,
    /// Buffers and images are all made at the start, since the user can ask for any of them.
    pub buffers: HashMap<ResourceId, Result<Rc<Buffer>>>,
    pub images: BTreeMap<ResourceId, Result<Rc<Image>>>,
    pub memories: BTreeMap<ResourceId, Memory>,
    pub pipelines: Vec<Rc<Pipeline>>,
    pub addresses: Addresses,
    /// With `VK_AMD_negative_viewport_height`, a flipped viewport's `y` is still its top.
    pub flips_in_place: bool,
    /// The step that is being planned, and its event.
    pub step: usize,
    pub eid: Option<Eid>,
    made: HashMap<(TypeId, ResourceId), Result<Rc<dyn Any>>>,
}

impl Objects {
    pub fn new(gpu: Rc<Gpu>, capture: Rc<Capture>, journal: Rc<Journal>, defined: Definitions) -> Self {
        let extensions = &defined.device.create_info.pp_enabled_extension_names;
        let flips_in_place = extensions.iter().any(|name| name == "VK_AMD_negative_viewport_height")
            && extensions.iter().all(|name| name != "VK_KHR_maintenance1")
            && defined.instance.api_version < vk::API_VERSION_1_1;
        let (arena, buffers, images, memories, pipelines, addresses, made) = Default::default();
        let mut objects = Self {
            gpu,
            capture,
            journal,
            defined,
            arena,
            buffers,
            images,
            memories,
            pipelines,
            addresses,
            flips_in_place,
            step: 0,
            eid: None,
            made,
        };
        objects.create_buffers();
        objects.create_images();
        objects
    }

    pub fn get<T: Object>(&mut self, id: ResourceId) -> Result<Rc<T>> {
        self.get_or(id, |objects| T::create(objects, id))
    }

    pub fn get_or<T: Any>(&mut self, id: ResourceId, create: impl FnOnce(&mut Self) -> Result<T>) -> Result<Rc<T>> {
        let key = (TypeId::of::<T>(), id);
        let made = match self.made.get(&key) {
            Some(made) => made.clone(),
            None => {
                self.made.insert(key, Err(invalid!("object {id} is made from itself")));
                let made = create(self).map(|object| Rc::new(object) as Rc<dyn Any>);
                self.made.insert(key, made.clone());
                made
            }
        };
        Ok(made?.downcast().expect("the key holds its type"))
    }

    pub fn buffer(&self, id: ResourceId) -> Result<Rc<Buffer>> {
        self.buffers.get(&id).cloned().unwrap_or(Err(Fault::Absent("buffer", id)))
    }

    pub fn image(&self, id: ResourceId) -> Result<Rc<Image>> {
        self.images.get(&id).cloned().unwrap_or(Err(Fault::Absent("image", id)))
    }

    pub fn note(&self, kind: NoteKind, text: impl Into<String>) {
        self.journal.note(kind, self.eid, text);
    }
}
