//! The instance, and the devices that it finds.
//!
//! Soundness: every call is given this instance, a device that it listed, and structures that are built on the spot.

use std::{
    ffi::{CStr, FromBytesUntilNulError},
    ops::Deref,
};

use ash::vk;
use rdc_protocol::{Backend, Device};
use rdc_replay::{Result, fault, require};

pub const OLDEST_VERSION: u32 = vk::API_VERSION_1_2;

/// An instance has the first of these that it can.
///
/// A loader hides MoltenVK without portability enumeration. That is the loader's own extension, so MoltenVK refuses it when
/// it is called directly. AMD's GPUPerfAPI asks for the other extension's functions by their old names.
const EXTENSION_SETS: [&[&CStr]; 3] = [
    &[vk::KHR_GET_PHYSICAL_DEVICE_PROPERTIES2_NAME, vk::KHR_PORTABILITY_ENUMERATION_NAME],
    &[vk::KHR_GET_PHYSICAL_DEVICE_PROPERTIES2_NAME],
    &[],
];

pub struct Instance {
    raw: ash::Instance,
    pub entry: ash::Entry,
    pub api_version: u32,
}

pub struct PhysicalDevice {
    pub handle: vk::PhysicalDevice,
    pub description: Device,
    pub properties: vk::PhysicalDeviceProperties,
    pub driver: vk::DriverId,
}

impl Instance {
    /// `captured_version` is the version of Vulkan that the captured program asked for.
    pub fn new(entry: ash::Entry, captured_version: u32) -> Result<Self> {
        let minor = vk::api_version_minor(captured_version).clamp(3, 4);
        let api_version = vk::make_api_version(0, 1, minor, 0);
        let application = vk::ApplicationInfo::default().application_name(c"rdscope").api_version(api_version);
        let info = vk::InstanceCreateInfo::default().application_info(&application);
        let create = |extensions: &[&CStr]| {
            let pointers: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
            let mut info = info.enabled_extension_names(&pointers);
            if extensions.contains(&vk::KHR_PORTABILITY_ENUMERATION_NAME) {
                info.flags = vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
            }
            unsafe { entry.create_instance(&info, None) }
        };
        let mut attempts = EXTENSION_SETS.into_iter().map(create);
        let lacks_extension = vk::Result::ERROR_EXTENSION_NOT_PRESENT;
        let created = attempts.find(|created| created.as_ref().err() != Some(&lacks_extension));
        let created = created.unwrap_or(Err(lacks_extension));
        let raw = created.map_err(|error| fault!(Unsupported, "there is no working Vulkan driver: {error}"))?;
        Ok(Self { raw, entry, api_version })
    }

    /// There is at least one.
    pub fn devices(&self) -> Result<Vec<PhysicalDevice>> {
        let listed = unsafe { self.enumerate_physical_devices() };
        let handles = listed.map_err(|error| fault!(Unsupported, "no Vulkan driver found a device: {error}"))?;
        require!(!handles.is_empty(), Unsupported, "no Vulkan driver found a device");
        Ok((0..).zip(handles).map(|(index, handle)| self.describe(index, handle)).collect())
    }

    fn describe(&self, index: u32, handle: vk::PhysicalDevice) -> PhysicalDevice {
        let properties = unsafe { self.get_physical_device_properties(handle) };
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        if properties.api_version >= OLDEST_VERSION {
            let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
            unsafe { self.get_physical_device_properties2(handle, &mut chain) };
        }
        let major = vk::api_version_major(properties.api_version);
        let minor = vk::api_version_minor(properties.api_version);
        let patch = vk::api_version_patch(properties.api_version);
        let description = Device {
            backend: Backend::Vulkan,
            index,
            name: text(properties.device_name_as_c_str()),
            driver: format!("{} {}", text(driver.driver_name_as_c_str()), text(driver.driver_info_as_c_str())),
            api_version: format!("Vulkan {major}.{minor}.{patch}"),
            is_software: properties.device_type == vk::PhysicalDeviceType::CPU,
        };
        PhysicalDevice { handle, description, properties, driver: driver.driver_id }
    }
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

/// One of the driver's fixed-size strings.
pub fn text(field: Result<&CStr, FromBytesUntilNulError>) -> String {
    field.unwrap_or_default().to_string_lossy().into_owned()
}
