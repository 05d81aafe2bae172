//! Some devices have robust buffer access, and buffer descriptors that are updated after they are bound, but not both
//! at once (VUID-VkDeviceCreateInfo-robustBufferAccess-10247).
//!
//! Soundness: the one call asks a device of Vulkan 1.2 for a structure of that version.

use ash::vk;

use super::{Need, selection::Selection};
use crate::driver::instance::{Instance, PhysicalDevice};

const ROBUST_ACCESS: [&str; 2] = ["robustBufferAccess", "robustBufferAccess2"];
const UPDATES_AFTER_BIND: [&str; 4] = [
    "descriptorBindingStorageBufferUpdateAfterBind",
    "descriptorBindingStorageTexelBufferUpdateAfterBind",
    "descriptorBindingUniformBufferUpdateAfterBind",
    "descriptorBindingUniformTexelBufferUpdateAfterBind",
];

/// On such a device, robust access stays unless the frame's layouts need the other.
pub fn settle(instance: &Instance, physical: &PhysicalDevice, wanted: &mut Selection, needs: &[Need]) {
    let mut indexing = vk::PhysicalDeviceDescriptorIndexingProperties::default();
    let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut indexing);
    unsafe { instance.get_physical_device_properties2(physical.handle, &mut chain) };
    if indexing.robust_buffer_access_update_after_bind == vk::FALSE {
        let updates = UPDATES_AFTER_BIND.iter().any(|&feature| needs.contains(&Need::Feature(feature)));
        let dropped: &[_] = if updates { &ROBUST_ACCESS } else { &UPDATES_AFTER_BIND };
        wanted.features.retain(|feature| !dropped.contains(feature));
    }
}
