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
use rdc_core::api::vulkan::VkPhysicalDeviceFeatures2;

use super::{
    device::text,
    fault::{Result, missing},
    lower::{FEATURES, feature_values},
    objects::Definitions,
};

/// For measuring, for our own shader code, and so that a draw cannot reach outside its buffers or descriptors.
const OUR_FEATURES: &str = "extendedDynamicState extendedDynamicState2 multiDrawIndirect nullDescriptor \
    occlusionQueryPrecise performanceCounterQueryPools pipelineStatisticsQuery robustBufferAccess robustBufferAccess2 \
    sampleRateShading shaderInt64";
const OUR_EXTENSIONS: &str = "performance_query portability_subset robustness2";

/// Words in the names of extensions for windows, other processes and tools, and of ones that replay does without.
const UNWANTED: &str = "ANDROID WIN32 acceleration_structure debug descriptor_buffer diagnostic display drm_format \
    external_ full_screen hdr_metadata negative_viewport_height present ray_ swapchain tool validation video win32 \
    EXT_buffer_device_address compression_control";
const UNWANTED_FEATURES: &str = "accelerationStructure descriptorBuffer imageCompression present protectedMemory \
    ray sparse swapchain";

/// Extensions that became core in a minor version. They stand in for it on an older device.
const PROMOTED: [(u32, &str); 2] = [
    (
        3,
        "4444_formats dynamic_rendering extended_dynamic_state extended_dynamic_state2 image_robustness \
         inline_uniform_block maintenance4 shader_demote_to_helper_invocation shader_integer_dot_product \
         shader_non_semantic_info shader_terminate_invocation subgroup_size_control synchronization2 \
         zero_initialize_workgroup_memory",
    ),
    (
        4,
        "dynamic_rendering_local_read index_type_uint8 line_rasterization load_store_op_none maintenance5 \
         maintenance6 pipeline_robustness push_descriptor shader_expect_assume shader_float_controls2 \
         shader_subgroup_rotate vertex_attribute_divisor",
    ),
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
    /// The features and extensions that the program had.
    asked: HashSet<String>,
    minor_version: u32,
}

impl Features {
    pub fn choose(
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        version: u32,
        defined: &Definitions,
    ) -> Result<Self> {
        let (captured, minor_version) = (&defined.device.create_info, vk::api_version_minor(version));
        let newer = minor_version + 1..=vk::api_version_minor(defined.instance.api_version);
        let promoted = PROMOTED.iter().filter(|(minor, _)| newer.contains(minor)).map(|&(_, names)| names);
        let added: Vec<_> = promoted.chain([OUR_EXTENSIONS]).flat_map(str::split_whitespace).collect();
        let asked: HashSet<_> = captured.pp_enabled_extension_names.iter().map(|name| subject(name).into()).collect();

        let offered = unsafe { instance.enumerate_device_extension_properties(physical) }?;
        let mut extensions: Vec<_> = offered.iter().map(|offer| text(offer.extension_name_as_c_str())).collect();
        extensions.retain(|name| {
            let is_unwanted = UNWANTED.split_whitespace().any(|word| name.contains(word));
            !is_unwanted && (asked.contains(subject(name)) || added.contains(&subject(name)))
        });
        let mut chosen = Self { rows: Vec::new(), extensions, enabled: HashSet::new(), asked, minor_version };

        let chained = captured.next.find::<VkPhysicalDeviceFeatures2>().map(|chained| &chained.features);
        let core = chained.or(captured.p_enabled_features.as_ref()).cloned().unwrap_or_default();
        let core = (vk::StructureType::PHYSICAL_DEVICE_FEATURES_2.as_raw().cast_unsigned(), &core as &dyn Any);
        let mut structures = Vec::new();
        for (s_type, link) in [core].into_iter().chain(captured.next.iter()) {
            let Some(structure) = FEATURES.iter().find(|known| known.0 == s_type) else { continue };
            let asked = structure.2.iter().zip(feature_values(link)).filter(|&(_, value)| value != 0);
            chosen.asked.extend(asked.map(|(&name, _)| name.into()));
            structures.push(structure);
        }
        for name in added.into_iter().filter(|name| chosen.has_extension(name)) {
            structures.extend(FEATURES.iter().find(|known| known.1 == name.replace('_', "")));
        }
        // The first form of device addresses has functions of its own, which replay does not use.
        let mut seen = HashSet::from([vk::StructureType::PHYSICAL_DEVICE_BUFFER_ADDRESS_FEATURES_EXT.as_raw()]);
        structures.retain(|structure| seen.insert(structure.0.cast_signed()));

        // A driver leaves the structures that it does not know as they are, all false.
        let mut rows: Vec<_> =
            structures.iter().map(|&&(s_type, ..)| Row { s_type, next: ptr::null_mut(), flags: [0; 64] }).collect();
        unsafe { instance.get_physical_device_features2(physical, &mut *link(&mut rows).cast()) };
        for (mut row, (.., names)) in rows.into_iter().zip(structures) {
            for (flag, name) in row.flags.iter_mut().zip(*names) {
                *flag = u32::from(*flag != 0 && chosen.wants(name));
                chosen.enabled.extend((*flag != 0).then_some(name));
            }
            if chosen.rows.is_empty() || row.flags.contains(&1) {
                chosen.rows.push(row);
            }
        }
        Ok(chosen)
    }

    fn wants(&self, feature: &str) -> bool {
        let is_ours = OUR_FEATURES.split_whitespace().any(|ours| ours == feature)
            || (feature == "bufferDeviceAddressCaptureReplay" && self.has("bufferDeviceAddress"));
        let is_unwanted = UNWANTED_FEATURES.split_whitespace().any(|start| feature.starts_with(start));
        !is_unwanted && (is_ours || self.asked.contains(feature))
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
        self.asked.contains(feature) && !self.has(feature)
    }

    /// A vendor's SPIR-V extension has the name of the Vulkan extension that allows it. The others have features.
    pub fn need_for_shader(&self, extension: &str) -> Result<()> {
        let name = extension.replacen("SPV_", "VK_", 1);
        let is_lacking = !name.starts_with("VK_GOOGLE") && self.asked.contains(&name) && !self.has_extension(&name);
        if is_lacking { Err(missing!("the extension {name}")) } else { Ok(()) }
    }

    pub fn need(&self, feature: &str) -> Result<()> {
        if self.lacks(feature) { Err(missing!("the feature {feature}")) } else { Ok(()) }
    }

    /// `name` has no prefix, so it stands for any vendor's form of the extension, and for the core one.
    pub fn has_extension(&self, name: &str) -> bool {
        let is_core = |&(minor, names): &(u32, &str)| {
            minor <= self.minor_version && names.split_whitespace().any(|promoted| promoted == name)
        };
        self.extensions.iter().any(|extension| subject(extension) == name) || PROMOTED.iter().any(is_core)
    }
}

/// `line_rasterization` for both `VK_EXT_line_rasterization` and `VK_KHR_line_rasterization`.
fn subject(extension: &str) -> &str {
    match extension {
        "VK_AMD_draw_indirect_count" => "draw_indirect_count",
        _ => ["VK_KHR_", "VK_EXT_", "VK_VALVE_"]
            .iter()
            .find_map(|prefix| extension.strip_prefix(prefix))
            .unwrap_or(extension),
    }
}

fn link(rows: &mut [Row]) -> *mut c_void {
    rows.iter_mut().rev().fold(ptr::null_mut(), |next, row| {
        row.next = next;
        ptr::from_mut(row).cast()
    })
}
