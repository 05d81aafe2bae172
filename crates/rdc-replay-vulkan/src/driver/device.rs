//! The device that the frame is replayed on.
//!
//! Soundness: a [`Gpu`] owns its instance and device, and everything that is made from it holds it, so it goes last.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    ffi::CString,
    mem,
    ops::Deref,
    rc::Rc,
};

use ash::vk;
use rdc_protocol::Device;
use rdc_replay::{
    Preference, Result, choose_device, fault,
    quirks::{Driver, Quirks},
    require,
};

use super::{
    allocator::{Allocator, Placement, ResourceClass},
    features::{Features, Need, Requested},
    instance::{Instance, OLDEST_VERSION, PhysicalDevice},
};

pub struct Gpu {
    raw: ash::Device,
    pub instance: Instance,
    pub physical: vk::PhysicalDevice,
    pub description: Device,
    pub properties: vk::PhysicalDeviceProperties,
    pub driver: vk::DriverId,
    pub features: Features,
    pub quirks: Quirks,
    pub queue_family: u32,
    /// The valid bits of the queue's timestamps. It is 0 if the queue has none.
    pub timestamp_bits: u32,
    /// Nanoseconds for each tick, as last read.
    pub timestamp_period: Cell<f32>,
    pub allocator: RefCell<Allocator>,
    pub(super) queue: vk::Queue,
    functions: RefCell<HashMap<&'static str, vk::PFN_vkVoidFunction>>,
}

impl Gpu {
    /// `wanted` is the user's choice of device.
    pub fn open(instance: Instance, wanted: Option<&str>, requested: Requested, needs: &[Need]) -> Result<Rc<Self>> {
        let mut devices = instance.devices()?;
        let physical = devices.swap_remove(choose(&devices, wanted, requested.gpu)?);
        let Device { name, api_version, .. } = &physical.description;
        let is_recent = physical.properties.api_version >= OLDEST_VERSION;
        require!(is_recent, Unsupported, "{name} has {api_version}, and replay needs Vulkan 1.2");

        // A family with both can do all that any captured queue did.
        let needed = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let families = unsafe { instance.get_physical_device_queue_family_properties(physical.handle) };
        let Some((queue_family, family)) = (0..).zip(families).find(|(_, family)| family.queue_flags.contains(needed))
        else {
            return Err(fault!(Unsupported, "{name} has no queue for graphics"));
        };

        let features = Features::choose(&instance, &physical, requested, needs)?;
        let raw = features.create_device(&instance, &physical, queue_family)?;
        let queue = unsafe { raw.get_device_queue(queue_family, 0) };
        let memory = unsafe { instance.get_physical_device_memory_properties(physical.handle) };
        let memory_types = memory.memory_types_as_slice().iter().map(|kind| kind.property_flags).collect();
        let quirks = Quirks::of(|driver| match physical.driver {
            vk::DriverId::MESA_LLVMPIPE => driver == Driver::Lavapipe,
            vk::DriverId::GOOGLE_SWIFTSHADER => driver == Driver::SwiftShader,
            _ => false,
        });
        Ok(Rc::new(Self {
            raw,
            instance,
            physical: physical.handle,
            description: physical.description,
            properties: physical.properties,
            driver: physical.driver,
            features,
            quirks,
            queue_family,
            timestamp_bits: family.timestamp_valid_bits,
            timestamp_period: Cell::new(physical.properties.limits.timestamp_period),
            allocator: RefCell::new(Allocator::new(memory_types)),
            queue,
            functions: RefCell::default(),
        }))
    }

    pub fn limits(&self) -> &vk::PhysicalDeviceLimits {
        &self.properties.limits
    }

    pub fn has_feedback_loops(&self) -> bool {
        self.features.has("attachmentFeedbackLoopLayout")
    }

    /// The layout itself, unless it is that for feedback loops and the device lacks it.
    pub fn layout(&self, wanted: vk::ImageLayout) -> vk::ImageLayout {
        let is_lacking = wanted == vk::ImageLayout::ATTACHMENT_FEEDBACK_LOOP_OPTIMAL_EXT && !self.has_feedback_loops();
        if is_lacking { vk::ImageLayout::GENERAL } else { wanted }
    }

    /// MoltenVK starts from a guess at the period, and refines it as work runs.
    pub fn refresh_timestamp_period(&self) {
        let properties = unsafe { self.instance.get_physical_device_properties(self.physical) };
        self.timestamp_period.set(properties.limits.timestamp_period);
    }

    /// Finds memory, with the `wanted` properties if it can, for a resource that lives as long as the replay.
    pub fn place(
        &self,
        needs: vk::MemoryRequirements,
        wanted: vk::MemoryPropertyFlags,
        class: ResourceClass,
    ) -> Result<Placement> {
        self.allocator.borrow_mut().place(&self.raw, needs, wanted, class)
    }

    /// The address of a function, under whichever of its core and extension names this device has.
    pub fn function_address(&self, name: &'static str) -> Result<unsafe extern "system" fn()> {
        let found = *self.functions.borrow_mut().entry(name).or_insert_with(|| {
            let stem = name.trim_end_matches("KHR").trim_end_matches("EXT");
            ["", "KHR", "EXT"].iter().find_map(|suffix| {
                let name = CString::new(format!("{stem}{suffix}")).ok()?;
                unsafe { self.instance.get_device_proc_addr(self.handle(), name.as_ptr()) }
            })
        });
        found.ok_or_else(|| fault!(Unsupported, "the function {name}"))
    }

    /// The function at [`Self::function_address`].
    ///
    /// # Safety
    /// `F` is a function pointer with the signature of `name`.
    pub unsafe fn function<F: Copy>(&self, name: &'static str) -> Result<F> {
        let address = self.function_address(name)?;
        Ok(unsafe { mem::transmute_copy(&address) })
    }
}

/// A device that is too old to replay is the default only if all are.
fn choose(devices: &[PhysicalDevice], wanted: Option<&str>, captured: Option<&str>) -> Result<usize> {
    if wanted.is_some() {
        let descriptions: Vec<_> = devices.iter().map(|device| device.description.clone()).collect();
        return choose_device(&descriptions, wanted);
    }
    let rank = |PhysicalDevice { description, properties, .. }: &PhysicalDevice| {
        let is_discrete = properties.device_type == vk::PhysicalDeviceType::DISCRETE_GPU;
        (properties.api_version < OLDEST_VERSION, Preference::of(description, is_discrete, captured))
    };
    Ok((0..devices.len()).min_by_key(|&index| rank(&devices[index])).unwrap_or(0))
}

impl Deref for Gpu {
    type Target = ash::Device;

    fn deref(&self) -> &ash::Device {
        &self.raw
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        unsafe { self.allocator.get_mut().free_all(&self.raw) };
        unsafe { self.destroy_device(None) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_is_the_captured_gpu_and_then_a_discrete_one() {
        use vk::PhysicalDeviceType as Type;
        let device = |(name, kind, version): (&str, Type, u32)| PhysicalDevice {
            handle: vk::PhysicalDevice::null(),
            description: Device { name: name.into(), is_software: kind == Type::CPU, ..Device::cpu() },
            properties: vk::PhysicalDeviceProperties::default().device_type(kind).api_version(version),
            driver: vk::DriverId::default(),
        };
        let devices = [
            ("llvmpipe", Type::CPU, OLDEST_VERSION),
            ("Old", Type::DISCRETE_GPU, vk::API_VERSION_1_1),
            ("Small", Type::INTEGRATED_GPU, OLDEST_VERSION),
            ("Large", Type::DISCRETE_GPU, OLDEST_VERSION),
        ]
        .map(device);
        let defaults = ["Small", "Absent", "Old", "llvmpipe"].map(|name| choose(&devices, None, Some(name)).unwrap());
        assert_eq!(defaults, [2, 3, 3, 3]);
        assert_eq!(choose(&devices, Some("llvm"), Some("Small")), Ok(0));
    }
}
