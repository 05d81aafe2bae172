//! The extensions and features to enable: those that the program asked for and this device has, and our own.
//!
//! Programs ask for far more than they use, so one that is lacking counts only where a call or a shader needs it.
//!
//! Soundness: the driver sees only extensions that it listed, and feature structures that [`FeatureRow`] has room for.

use std::{
    any::Any,
    collections::HashSet,
    ffi::{CString, c_void},
    ptr,
};

use ash::vk;
use rdc_core::api::vulkan::*;
use rdc_replay::{Result, require};

use super::{
    error::OrFault,
    instance::{Instance, PhysicalDevice, text},
};

/// For measuring, for our own shader code, and so that a draw cannot reach outside its buffers or descriptors.
const OUR_FEATURES: &str = "extendedDynamicState extendedDynamicState2 multiDrawIndirect nullDescriptor \
    occlusionQueryPrecise performanceCounterQueryPools pipelineStatisticsQuery robustBufferAccess robustBufferAccess2 \
    sampleRateShading shaderInt64";
const OUR_EXTENSIONS: &str = "performance_query portability_subset robustness2";

/// Words in the names of extensions for windows, other processes and tools, and of ones that replay does without.
const UNWANTED_EXTENSIONS: &str = "ANDROID WIN32 acceleration_structure debug descriptor_buffer diagnostic display \
    drm_format external_ full_screen hdr_metadata negative_viewport_height present ray_ swapchain tool validation \
    video win32 EXT_buffer_device_address compression_control";
/// How the names of their features begin.
const UNWANTED_FEATURES: &str = "accelerationStructure descriptorBuffer imageCompression present protectedMemory \
    ray sparse swapchain";

/// Extensions that became core in one version. They stand in for that version on an older device.
struct Promotion {
    minor_version: u32,
    extensions: &'static str,
}

const PROMOTIONS: [Promotion; 2] = [
    Promotion {
        minor_version: 3,
        extensions: "4444_formats dynamic_rendering extended_dynamic_state extended_dynamic_state2 image_robustness \
            inline_uniform_block maintenance4 shader_demote_to_helper_invocation shader_integer_dot_product \
            shader_non_semantic_info shader_terminate_invocation subgroup_size_control synchronization2 \
            zero_initialize_workgroup_memory",
    },
    Promotion {
        minor_version: 4,
        extensions: "dynamic_rendering_local_read index_type_uint8 line_rasterization load_store_op_none maintenance5 \
            maintenance6 pipeline_robustness push_descriptor shader_expect_assume shader_float_controls2 \
            shader_subgroup_rotate vertex_attribute_divisor",
    },
];

/// One of the `VkPhysicalDevice…Features` structures.
struct FeatureStructure {
    s_type: u32,
    /// The middle of its name, in lower case.
    subject: &'static str,
    members: &'static [&'static str],
}

// Defines `FEATURE_STRUCTURES`, and `captured_values`, which gives the members of a captured one.
include!(concat!(env!("OUT_DIR"), "/features.rs"));

/// Any feature structure, as the driver sees it: they are all a header and a row of booleans.
#[repr(C)]
#[derive(Clone)]
struct FeatureRow {
    s_type: u32,
    next: *mut c_void,
    flags: [vk::Bool32; 64],
}

/// What the captured program asked of its device.
#[derive(Clone, Copy)]
pub struct Requested<'a> {
    pub api_version: u32,
    pub device: &'a VkDeviceCreateInfo,
}

pub struct Features {
    rows: Vec<FeatureRow>,
    extensions: Vec<String>,
    enabled: HashSet<&'static str>,
    /// The features and extensions that the program had.
    requested: HashSet<String>,
    minor_version: u32,
}

impl Features {
    pub(super) fn choose(instance: &Instance, physical: &PhysicalDevice, requested: Requested) -> Result<Self> {
        let api_version = physical.properties.api_version.min(instance.api_version);
        let mut features = Self {
            rows: Vec::new(),
            extensions: Vec::new(),
            enabled: HashSet::new(),
            requested: requested.device.pp_enabled_extension_names.iter().map(|name| subject(name).into()).collect(),
            minor_version: vk::api_version_minor(api_version),
        };
        let added = features.added_extensions(requested);

        let offered = unsafe { instance.enumerate_device_extension_properties(physical.handle) }.or_fault()?;
        for extension in &offered {
            let name = text(extension.extension_name_as_c_str());
            let is_unwanted = UNWANTED_EXTENSIONS.split_whitespace().any(|word| name.contains(word));
            let is_wanted = features.requested.contains(subject(&name)) || added.contains(&subject(&name));
            if is_wanted && !is_unwanted {
                features.extensions.push(name);
            }
        }

        let mut structures = features.read_requested(requested.device);
        for extension in added.into_iter().filter(|name| features.has_extension(name)) {
            let subject = extension.replace('_', "");
            structures.extend(FEATURE_STRUCTURES.iter().find(|structure| structure.subject == subject));
        }
        // The first form of device addresses has functions of its own, which replay does not use.
        let mut seen = HashSet::from([vk::StructureType::PHYSICAL_DEVICE_BUFFER_ADDRESS_FEATURES_EXT.as_raw()]);
        structures.retain(|structure| seen.insert(structure.s_type.cast_signed()));

        features.enable(instance, physical, &structures);
        Ok(features)
    }

    /// Our own extensions, and those that stand in for the program's version of Vulkan.
    fn added_extensions(&self, requested: Requested) -> Vec<&'static str> {
        let lacking_versions = self.minor_version + 1..=vk::api_version_minor(requested.api_version);
        let mut added = Vec::new();
        for promotion in PROMOTIONS.iter().filter(|promotion| lacking_versions.contains(&promotion.minor_version)) {
            added.extend(promotion.extensions.split_whitespace());
        }
        added.extend(OUR_EXTENSIONS.split_whitespace());
        added
    }

    /// Notes the program's features, and gives the structures that it had them in. The core one is first.
    fn read_requested(&mut self, device: &VkDeviceCreateInfo) -> Vec<&'static FeatureStructure> {
        let chained_core = device.next.find::<VkPhysicalDeviceFeatures2>().map(|chained| &chained.features);
        let core = chained_core.or(device.p_enabled_features.as_ref()).cloned().unwrap_or_default();
        let core_type = vk::StructureType::PHYSICAL_DEVICE_FEATURES_2.as_raw().cast_unsigned();

        let mut structures = Vec::new();
        for (s_type, link) in [(core_type, &core as &dyn Any)].into_iter().chain(device.next.iter()) {
            let Some(structure) = FEATURE_STRUCTURES.iter().find(|known| known.s_type == s_type) else { continue };
            for (&name, value) in structure.members.iter().zip(captured_values(link)) {
                if value != vk::FALSE {
                    self.requested.insert(name.into());
                }
            }
            structures.push(structure);
        }
        structures
    }

    /// Enables the members of `structures` that are wanted and that the device has.
    fn enable(&mut self, instance: &Instance, physical: &PhysicalDevice, structures: &[&FeatureStructure]) {
        // A driver leaves the structures that it does not know as they are, all false.
        let mut rows: Vec<_> = structures
            .iter()
            .map(|structure| FeatureRow { s_type: structure.s_type, next: ptr::null_mut(), flags: [vk::FALSE; 64] })
            .collect();
        unsafe { instance.get_physical_device_features2(physical.handle, &mut *link(&mut rows).cast()) };

        for (mut row, structure) in rows.into_iter().zip(structures) {
            for (flag, &name) in row.flags.iter_mut().zip(structure.members) {
                let is_enabled = *flag != vk::FALSE && self.wants(name);
                *flag = is_enabled.into();
                if is_enabled {
                    self.enabled.insert(name);
                }
            }
            let is_core = self.rows.is_empty();
            if is_core || row.flags.contains(&vk::TRUE) {
                self.rows.push(row);
            }
        }
    }

    fn wants(&self, feature: &str) -> bool {
        let is_ours = has_word(OUR_FEATURES, feature)
            || (feature == "bufferDeviceAddressCaptureReplay" && self.has("bufferDeviceAddress"));
        let is_unwanted = UNWANTED_FEATURES.split_whitespace().any(|start| feature.starts_with(start));
        !is_unwanted && (is_ours || self.requested.contains(feature))
    }

    /// A device with these features, and one queue of `family`.
    pub(super) fn create_device(
        &self,
        instance: &Instance,
        physical: &PhysicalDevice,
        family: u32,
    ) -> Result<ash::Device> {
        let names: Vec<_> = self.extensions.iter().filter_map(|name| CString::new(name.as_str()).ok()).collect();
        let pointers: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let mut rows = self.rows.clone();
        let mut info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&pointers);
        info.p_next = link(&mut rows);
        unsafe { instance.create_device(physical.handle, &info, None) }.or_fault()
    }

    pub fn has(&self, feature: &str) -> bool {
        self.enabled.contains(feature)
    }

    /// Whether the program had a feature that this device does not.
    pub fn lacks(&self, feature: &str) -> bool {
        self.requested.contains(feature) && !self.has(feature)
    }

    pub fn need(&self, feature: &str) -> Result<()> {
        require!(!self.lacks(feature), Unsupported, "the feature {feature}");
        Ok(())
    }

    /// A vendor's SPIR-V extension has the name of the Vulkan extension that allows it. The others have features.
    pub fn need_spirv_extension(&self, extension: &str) -> Result<()> {
        let name = extension.replacen("SPV_", "VK_", 1);
        let is_lacking = !name.starts_with("VK_GOOGLE") && self.requested.contains(&name) && !self.has_extension(&name);
        require!(!is_lacking, Unsupported, "the extension {name}");
        Ok(())
    }

    /// `name` is a [`subject`], so it stands for the KHR, EXT and core forms of the extension.
    pub fn has_extension(&self, name: &str) -> bool {
        let is_core = PROMOTIONS
            .iter()
            .any(|promotion| promotion.minor_version <= self.minor_version && has_word(promotion.extensions, name));
        is_core || self.extensions.iter().any(|extension| subject(extension) == name)
    }
}

fn has_word(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

/// `line_rasterization` for both `VK_EXT_line_rasterization` and `VK_KHR_line_rasterization`.
fn subject(extension: &str) -> &str {
    if extension == "VK_AMD_draw_indirect_count" {
        return "draw_indirect_count";
    }
    let stripped = ["VK_KHR_", "VK_EXT_", "VK_VALVE_"].iter().find_map(|prefix| extension.strip_prefix(prefix));
    stripped.unwrap_or(extension)
}

/// Makes a `pNext` chain of the rows, and gives its start.
fn link(rows: &mut [FeatureRow]) -> *mut c_void {
    let mut next = ptr::null_mut();
    for row in rows.iter_mut().rev() {
        row.next = next;
        next = ptr::from_mut(row).cast();
    }
    next
}
