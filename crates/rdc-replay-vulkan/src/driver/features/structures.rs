//! The `VkPhysicalDevice…Features` structures, through which features are asked about and enabled.
//!
//! Soundness: the driver sees only structures that [`FeatureRow`] has room for.

use std::{any::Any, ffi::c_void, ptr};

use ash::vk::{self, StructureType};
use rdc_core::api::vulkan::*;

use super::{selection::Subject, subset};
use crate::driver::instance::{Instance, PhysicalDevice};

pub struct FeatureStructure {
    pub(super) s_type: u32,
    /// The middle of its name, in lower case.
    pub(super) subject: &'static str,
    pub(super) members: &'static [&'static str],
}

// Defines `FEATURE_STRUCTURES`, and `captured_values`, which gives the members of a captured one.
include!(concat!(env!("OUT_DIR"), "/features.rs"));

/// The `sType` of the structure that has the features of each minor version of Vulkan.
const CORE_TYPES: [u32; 5] = [
    VkStructureType::VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2.0,
    VkStructureType::VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES.0,
    VkStructureType::VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES.0,
    VkStructureType::VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES.0,
    VkStructureType::VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_4_FEATURES.0,
];

impl FeatureStructure {
    fn find(s_type: u32) -> Option<&'static Self> {
        FEATURE_STRUCTURES.iter().find(|known| known.s_type == s_type)
    }

    /// Those of Vulkan 1.0 to 1.`minor_version`, in that order.
    pub fn of_core(minor_version: u32) -> Vec<&'static Self> {
        CORE_TYPES.into_iter().take(minor_version as usize + 1).filter_map(Self::find).collect()
    }

    /// Those whose features are not core in a version. Only they may share a chain with that version's own.
    pub fn of_extensions(minor_version: u32) -> impl Iterator<Item = &'static Self> {
        let core = Self::of_core(minor_version);
        let is_core = move |feature| core.iter().any(|structure| structure.members.contains(feature));
        let extensions = FEATURE_STRUCTURES.iter().filter(|structure| !CORE_TYPES.contains(&structure.s_type));
        extensions.filter(move |structure| !structure.members.iter().all(&is_core)).chain([&subset::STRUCTURE])
    }

    /// The extension that a feature belongs to, unless it is core.
    pub fn extension_of(feature: &str, minor_version: u32) -> Option<Subject> {
        Self::of_extensions(minor_version).find(|structure| structure.members.contains(&feature)).map(Self::subject)
    }

    pub fn subject(&self) -> Subject {
        Subject::of(self.subject)
    }

    pub fn is_in(&self, device: &VkDeviceCreateInfo) -> bool {
        device.next.iter().any(|(s_type, _)| s_type == self.s_type)
    }
}

/// The features that a program enabled.
pub fn captured_features(device: &VkDeviceCreateInfo) -> Vec<&'static str> {
    let chained_core = device.next.find::<VkPhysicalDeviceFeatures2>().map(|chained| &chained.features);
    let core = chained_core.or(device.p_enabled_features.as_ref()).cloned().unwrap_or_default();

    let mut features = Vec::new();
    for (s_type, link) in [(CORE_TYPES[0], &core as &dyn Any)].into_iter().chain(device.next.iter()) {
        // The chain has more than features.
        let Some(structure) = FeatureStructure::find(s_type) else { continue };
        for (&name, value) in structure.members.iter().zip(captured_values(link)) {
            if value != vk::FALSE {
                features.push(name);
            }
        }
    }
    features
}

/// Any feature structure, as the driver sees it: they are all a header and a row of booleans.
#[repr(C)]
#[derive(Clone)]
pub struct FeatureRow {
    s_type: StructureType,
    next: *mut c_void,
    flags: [vk::Bool32; 64],
    /// The name of each flag. It lies past all that the driver reads.
    names: &'static [&'static str],
}

impl FeatureRow {
    /// What the device has of `structures`, of which the first is that of Vulkan 1.0.
    pub fn offered(instance: &Instance, physical: &PhysicalDevice, structures: &[&FeatureStructure]) -> Vec<Self> {
        // A driver leaves the structures that it does not know as they are, all false.
        let mut rows: Vec<_> = structures.iter().map(|structure| Self::empty(structure)).collect();
        unsafe { instance.get_physical_device_features2(physical.handle, &mut *Self::link(&mut rows).cast()) };
        rows
    }

    fn empty(structure: &FeatureStructure) -> Self {
        let s_type = StructureType::from_raw(structure.s_type.cast_signed());
        Self { s_type, next: ptr::null_mut(), flags: [vk::FALSE; 64], names: structure.members }
    }

    /// The features that are set.
    pub fn features(&self) -> impl Iterator<Item = &'static str> {
        self.names.iter().zip(self.flags).filter(|&(_, flag)| flag != vk::FALSE).map(|(&name, _)| name)
    }

    pub fn retain(&mut self, is_wanted: impl Fn(&str) -> bool) {
        for (flag, name) in self.flags.iter_mut().zip(self.names) {
            if !is_wanted(name) {
                *flag = vk::FALSE;
            }
        }
    }

    /// Makes a `pNext` chain of the rows, and gives its start.
    pub fn link(rows: &mut [Self]) -> *mut c_void {
        let mut next = ptr::null_mut();
        for row in rows.iter_mut().rev() {
            row.next = next;
            next = ptr::from_mut(row).cast();
        }
        next
    }
}
