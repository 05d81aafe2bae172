//! The driver: its devices, the one that we replay on, and its one queue.

use std::{
    cell::RefCell,
    collections::HashMap,
    ffi::{CStr, CString},
    ops::Deref,
    rc::Rc,
};

use anyhow::{Context, bail};
use ash::vk;

use rdc_protocol::{Backend, Device};

use super::{
    fault::{Result, missing},
    features::Features,
    memory::Allocator,
    objects::Definitions,
};

const OLDEST_VERSION: u32 = vk::API_VERSION_1_2;

pub struct Instance {
    raw: ash::Instance,
    pub entry: ash::Entry,
    version: u32,
}

pub fn loader() -> anyhow::Result<ash::Entry> {
    unsafe { ash::Entry::load() }.context("there is no Vulkan loader on this machine")
}

impl Instance {
    /// `version` is the one that the captured program asked for.
    pub fn new(entry: ash::Entry, version: u32) -> anyhow::Result<Self> {
        let version = vk::make_api_version(0, 1, vk::api_version_minor(version).clamp(3, 4), 0);
        let program = vk::ApplicationInfo::default().application_name(c"rdscope").api_version(version);
        let mut info = vk::InstanceCreateInfo::default().application_info(&program);
        // MoltenVK stays hidden without this.
        let portability = [vk::KHR_PORTABILITY_ENUMERATION_NAME.as_ptr()];
        if cfg!(target_vendor = "apple") {
            info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR).enabled_extension_names(&portability);
        }
        let raw = unsafe { entry.create_instance(&info, None) }.context("there is no working Vulkan driver")?;
        Ok(Self { raw, entry, version })
    }

    pub fn devices(&self) -> anyhow::Result<(Vec<vk::PhysicalDevice>, Vec<Device>)> {
        let handles = unsafe { self.enumerate_physical_devices() }.context("no Vulkan driver found a device")?;
        if handles.is_empty() {
            bail!("no Vulkan driver found a device");
        }
        let described = (0..).zip(&handles).map(|(index, &handle)| self.describe(index, handle)).collect();
        Ok((handles, described))
    }

    fn describe(&self, index: u32, handle: vk::PhysicalDevice) -> Device {
        let properties = unsafe { self.get_physical_device_properties(handle) };
        let (version, mut driver) = (properties.api_version, vk::PhysicalDeviceDriverProperties::default());
        if version >= OLDEST_VERSION {
            let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
            unsafe { self.get_physical_device_properties2(handle, &mut chain) };
        }
        let (minor, patch) = (vk::api_version_minor(version), vk::api_version_patch(version));
        Device {
            backend: Backend::Vulkan,
            index,
            name: text(properties.device_name_as_c_str()),
            driver: format!("{} {}", text(driver.driver_name_as_c_str()), text(driver.driver_info_as_c_str())),
            api_version: format!("Vulkan {}.{minor}.{patch}", vk::api_version_major(version)),
            is_software: properties.device_type == vk::PhysicalDeviceType::CPU,
        }
    }
}

/// One of the driver's fixed-size strings.
pub fn text<E>(field: std::result::Result<&CStr, E>) -> String {
    field.unwrap_or_default().to_string_lossy().into_owned()
}

impl Deref for Instance {
    type Target = ash::Instance;

    fn deref(&self) -> &ash::Instance {
        &self.raw
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        unsafe { self.destroy_instance(None) };
    }
}

pub struct Gpu {
    raw: ash::Device,
    pub instance: Instance,
    pub physical: vk::PhysicalDevice,
    pub description: Device,
    pub properties: vk::PhysicalDeviceProperties,
    pub features: Features,
    pub family: u32,
    pub timestamp_bits: u32,
    pub allocator: RefCell<Allocator>,
    queue: vk::Queue,
    functions: RefCell<HashMap<&'static str, vk::PFN_vkVoidFunction>>,
}

impl Gpu {
    pub fn open(instance: Instance, wanted: Option<&str>, defined: &Definitions) -> anyhow::Result<Rc<Self>> {
        let (handles, mut devices) = instance.devices()?;
        let index = rdc_replay::choose_device(&devices, wanted)?;
        let (physical, description) = (handles[index], devices.swap_remove(index));
        let properties = unsafe { instance.get_physical_device_properties(physical) };
        if properties.api_version < OLDEST_VERSION {
            bail!("{} has {}, and replay needs Vulkan 1.2", description.name, description.api_version);
        }
        // A family with both can do all that any captured queue did.
        let needed = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let families = unsafe { instance.get_physical_device_queue_family_properties(physical) };
        let Some(family) = families.iter().position(|family| family.queue_flags.contains(needed)) else {
            bail!("{} has no queue for graphics", description.name);
        };
        let (timestamp_bits, family) = (families[family].timestamp_valid_bits, family as u32);
        let features = Features::choose(&instance, physical, properties.api_version.min(instance.version), defined)?;
        let raw = features.create_device(&instance, physical, family)?;
        let queue = unsafe { raw.get_device_queue(family, 0) };
        let allocator = Allocator::new(unsafe { instance.get_physical_device_memory_properties(physical) }).into();
        let functions = RefCell::default();
        Ok(Rc::new(Self {
            raw,
            instance,
            physical,
            description,
            properties,
            features,
            family,
            timestamp_bits,
            allocator,
            queue,
            functions,
        }))
    }

    pub fn limits(&self) -> &vk::PhysicalDeviceLimits {
        &self.properties.limits
    }

    /// A function under whichever of its core and extension names this device has.
    ///
    /// # Safety
    /// `name` is that of `F`, one of ash's `PFN_` types.
    pub unsafe fn function<F: Copy>(&self, name: &'static str) -> Result<F> {
        let plain = name.trim_start_matches("PFN_");
        let found = *self.functions.borrow_mut().entry(name).or_insert_with(|| {
            let stem = plain.trim_end_matches("KHR").trim_end_matches("EXT");
            ["", "KHR", "EXT"].iter().find_map(|suffix| {
                let name = CString::new(format!("{stem}{suffix}")).ok()?;
                unsafe { self.instance.get_device_proc_addr(self.handle(), name.as_ptr()) }
            })
        });
        found.map(|found| unsafe { std::mem::transmute_copy(&found) }).ok_or_else(|| missing!("the function {plain}"))
    }

    pub fn own<H: Destroy>(self: &Rc<Self>, made: ash::prelude::VkResult<H>) -> Result<Owned<H>> {
        Ok(Owned { gpu: self.clone(), handle: made? })
    }

    /// A command buffer that is ready to be recorded.
    pub fn commands(self: &Rc<Self>) -> Result<Commands> {
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(self.family);
        let pool = self.own(unsafe { self.create_command_pool(&info, None) })?;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(*pool).command_buffer_count(1);
        let handle = unsafe { self.allocate_command_buffers(&info) }?[0];
        unsafe { self.begin_command_buffer(handle, &vk::CommandBufferBeginInfo::default()) }?;
        Ok(Commands { pool, handle })
    }
}

impl Deref for Gpu {
    type Target = ash::Device;

    fn deref(&self) -> &ash::Device {
        &self.raw
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        self.allocator.get_mut().free(&self.raw);
        unsafe { self.destroy_device(None) };
    }
}

pub struct Commands {
    pool: Owned<vk::CommandPool>,
    pub handle: vk::CommandBuffer,
}

impl Commands {
    pub fn finish(self) -> Result<Recorded> {
        let gpu = &self.pool.gpu;
        unsafe { gpu.end_command_buffer(self.handle) }?;
        let info = vk::FenceCreateInfo::default().flags(vk::FenceCreateFlags::SIGNALED);
        Ok(Recorded { fence: gpu.own(unsafe { gpu.create_fence(&info, None) })?, commands: self })
    }

    pub fn run(self) -> Result<()> {
        self.finish()?.run()
    }
}

/// A command buffer that can be submitted, again and again. Dropping it waits for the GPU.
pub struct Recorded {
    commands: Commands,
    fence: Owned<vk::Fence>,
}

impl Recorded {
    /// `pass` is the pass of the performance queries in it.
    pub fn submit(&self, pass: Option<u32>) -> Result<()> {
        let (gpu, handles) = (&self.fence.gpu, [self.commands.handle]);
        let mut info = vk::SubmitInfo::default().command_buffers(&handles);
        let mut pass = pass.map(|pass| vk::PerformanceQuerySubmitInfoKHR::default().counter_pass_index(pass));
        if let Some(pass) = &mut pass {
            info = info.push_next(pass);
        }
        self.wait()?;
        unsafe { gpu.reset_fences(&[*self.fence]) }?;
        Ok(unsafe { gpu.queue_submit(gpu.queue, &[info], *self.fence) }?)
    }

    /// It has no time limit of its own: the worker's deadline ends a hang.
    pub fn wait(&self) -> Result<()> {
        Ok(unsafe { self.fence.gpu.wait_for_fences(&[*self.fence], true, u64::MAX) }?)
    }

    pub fn run(&self) -> Result<()> {
        self.submit(None)?;
        self.wait()
    }
}

impl Drop for Recorded {
    fn drop(&mut self) {
        // Not the fence, which nothing signals after a submission that failed.
        let _ = unsafe { self.fence.gpu.queue_wait_idle(self.fence.gpu.queue) };
    }
}

/// A handle that is destroyed when dropped.
pub struct Owned<H: Destroy> {
    pub gpu: Rc<Gpu>,
    handle: H,
}

impl<H: Destroy> Deref for Owned<H> {
    type Target = H;

    fn deref(&self) -> &H {
        &self.handle
    }
}

impl<H: Destroy> Drop for Owned<H> {
    fn drop(&mut self) {
        unsafe { self.handle.destroy(&self.gpu) };
    }
}

pub trait Destroy: Copy {
    /// # Safety
    /// The GPU has finished with it.
    unsafe fn destroy(self, gpu: &Gpu);
}

macro_rules! destroyed_by {
    ($($handle:ident $function:ident,)*) => {$(
        impl Destroy for vk::$handle {
            unsafe fn destroy(self, gpu: &Gpu) {
                unsafe { gpu.$function(self, None) };
            }
        }
    )*};
}

destroyed_by! {
    Buffer destroy_buffer,
    BufferView destroy_buffer_view,
    CommandPool destroy_command_pool,
    DescriptorPool destroy_descriptor_pool,
    DescriptorSetLayout destroy_descriptor_set_layout,
    DeviceMemory free_memory,
    Fence destroy_fence,
    Framebuffer destroy_framebuffer,
    Image destroy_image,
    ImageView destroy_image_view,
    Pipeline destroy_pipeline,
    PipelineLayout destroy_pipeline_layout,
    QueryPool destroy_query_pool,
    RenderPass destroy_render_pass,
    Sampler destroy_sampler,
    SamplerYcbcrConversion destroy_sampler_ycbcr_conversion,
    ShaderModule destroy_shader_module,
}
