//! The extensions and features to enable: those that the program asked for and this device has, and our own.
//!
//! Programs ask for far more than they use, so one that is lacking counts only where a call or a shader needs it.

use std::{
    any::Any,
    collections::HashSet,
    ffi::{CString, c_void},
    ptr,
};

use ash::vk;
use rdc_core::api::vulkan::{
    VkDeviceCreateInfo, VkPhysicalDeviceFeatures2, VkPhysicalDevicePerformanceQueryFeaturesKHR,
};

use super::{
    device::text,
    fault::{Result, missing},
    lower::features_in,
};

/// For measuring, for reading samples, and so that a shader cannot reach outside its buffers.
const OUR_FEATURES: &str = "multiDrawIndirect occlusionQueryPrecise performanceCounterQueryPools \
    pipelineStatisticsQuery robustBufferAccess sampleRateShading";
const OUR_EXTENSIONS: [&str; 2] = ["VK_KHR_performance_query", "VK_KHR_portability_subset"];

/// Words in the names of extensions for windows, other processes and tools, and of ones that replay does without.
const UNWANTED: &str = "ANDROID WIN32 acceleration_structure debug descriptor_buffer diagnostic display drm_format \
    external_ full_screen hdr_metadata negative_viewport_height present ray_ tool validation video win32 \
    swapchain_maint swapchain_mutable EXT_buffer_device_address compression_control";
const UNWANTED_FEATURES: &str = "accelerationStructure descriptorBuffer imageCompression present protectedMemory \
    ray sparse swapchain";

/// Extensions that have no function or structure left to enable from this version on.
const PROMOTED: [(u32, &str); 2] = [
    (3, "dynamic_rendering synchronization2"),
    (4, "dynamic_rendering_local_read line_rasterization maintenance5 pipeline_robustness vertex_attribute_divisor"),
];

/// One structure of features, as Vulkan lays them all out.
#[repr(C)]
#[derive(Clone)]
struct Row {
    s_type: u32,
    next: *mut c_void,
    flags: [u32; 64],
}

pub struct Features {
    rows: Vec<Row>,
    extensions: Vec<String>,
    enabled: HashSet<&'static str>,
    /// The program asked for these, and the device does not have them.
    lacking: HashSet<&'static str>,
    minor_version: u32,
}

impl Features {
    pub fn choose(
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        version: u32,
        captured: &VkDeviceCreateInfo,
    ) -> Result<Self> {
        let offered = unsafe { instance.enumerate_device_extension_properties(physical) }?;
        let mut extensions: Vec<_> = offered.iter().map(|offer| text(offer.extension_name_as_c_str())).collect();
        extensions.retain(|name| {
            let is_asked = captured.pp_enabled_extension_names.iter().any(|asked| subject(asked) == subject(name));
            let is_unwanted = name == "VK_KHR_swapchain" || UNWANTED.split_whitespace().any(|word| name.contains(word));
            (is_asked && !is_unwanted) || OUR_EXTENSIONS.contains(&name.as_str())
        });
        let minor_version = vk::api_version_minor(version);
        let (enabled, lacking) = Default::default();
        let mut chosen = Self { rows: Vec::new(), extensions, enabled, lacking, minor_version };

        let chained = captured.next.find::<VkPhysicalDeviceFeatures2>().map(|chained| chained.features.clone());
        let core = chained.or(captured.p_enabled_features.clone()).unwrap_or_default();
        let counters = VkPhysicalDevicePerformanceQueryFeaturesKHR::default();
        let mut asked: Vec<(u32, &dyn Any)> = vec![(s_type::<vk::PhysicalDeviceFeatures2>(), &core)];
        asked.extend(captured.next.iter());
        if chosen.has_extension("performance_query") {
            asked.push((s_type::<vk::PhysicalDevicePerformanceQueryFeaturesKHR>(), &counters));
        }
        let mut seen = HashSet::new();
        let asked = asked.into_iter().filter_map(|(s_type, link)| Some((s_type, features_in(link)?)));
        let asked: Vec<_> = asked.filter(|(s_type, _)| seen.insert(*s_type)).collect();

        // A driver leaves the structures that it does not know as they are, all false.
        let mut rows: Vec<_> =
            asked.iter().map(|&(s_type, _)| Row { s_type, next: ptr::null_mut(), flags: [0; 64] }).collect();
        unsafe { instance.get_physical_device_features2(physical, &mut *link(&mut rows).cast()) };
        for (mut row, (_, features)) in rows.into_iter().zip(asked) {
            for (flag, (name, is_asked)) in row.flags.iter_mut().zip(features) {
                *flag = chosen.decide(name, is_asked != 0, *flag != 0).into();
            }
            if chosen.rows.is_empty() || row.flags.contains(&1) {
                chosen.rows.push(row);
            }
        }
        Ok(chosen)
    }

    fn decide(&mut self, name: &'static str, is_asked: bool, is_offered: bool) -> bool {
        let is_ours = OUR_FEATURES.split_whitespace().any(|ours| ours == name)
            || (name == "bufferDeviceAddressCaptureReplay" && self.has("bufferDeviceAddress"));
        let is_unwanted = UNWANTED_FEATURES.split_whitespace().any(|start| name.starts_with(start));
        let is_enabled = is_offered && !is_unwanted && (is_asked || is_ours);
        if is_enabled {
            self.enabled.insert(name);
        } else if is_asked {
            self.lacking.insert(name);
        }
        is_enabled
    }

    pub fn create_device(
        &self,
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        family: u32,
    ) -> Result<ash::Device> {
        let names: Vec<_> = self.extensions.iter().filter_map(|name| CString::new(name.as_str()).ok()).collect();
        let names: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let mut rows = self.rows.clone();
        let mut info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&names);
        info.p_next = link(&mut rows);
        Ok(unsafe { instance.create_device(physical, &info, None) }?)
    }

    pub fn has(&self, feature: &str) -> bool {
        self.enabled.contains(feature)
    }

    /// Whether the program had it and we do not.
    pub fn lacks(&self, feature: &str) -> bool {
        self.lacking.contains(feature) && !self.has(feature)
    }

    pub fn need(&self, feature: &str) -> Result<()> {
        if self.lacks(feature) { Err(missing!("the feature {feature}")) } else { Ok(()) }
    }

    /// `name` has no prefix, so it stands for any vendor's form of the extension, and for the core one.
    pub fn has_extension(&self, name: &str) -> bool {
        let is_core =
            |&(minor, names): &(u32, &str)| minor <= self.minor_version && names.split(' ').any(|n| n == name);
        self.extensions.iter().any(|extension| subject(extension) == name) || PROMOTED.iter().any(is_core)
    }
}

/// `line_rasterization` for both `VK_EXT_line_rasterization` and `VK_KHR_line_rasterization`.
fn subject(extension: &str) -> &str {
    let shared = ["VK_KHR_", "VK_EXT_", "VK_VALVE_"].iter().find_map(|prefix| extension.strip_prefix(prefix));
    shared.unwrap_or(extension)
}

fn s_type<T: vk::TaggedStructure>() -> u32 {
    T::STRUCTURE_TYPE.as_raw().cast_unsigned()
}

fn link(rows: &mut [Row]) -> *mut c_void {
    rows.iter_mut().rev().fold(ptr::null_mut(), |next, row| {
        row.next = next;
        ptr::from_mut(row).cast()
    })
}
