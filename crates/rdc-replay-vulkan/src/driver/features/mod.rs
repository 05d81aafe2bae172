//! The extensions and features to enable: those that the program asked for, those that its frame needs, and our own.
//!
//! Programs ask for far more than they use, so one that the device lacks counts only where a call or a shader needs it.
//!
//! Soundness: the driver sees only extensions that it listed, and features that it said it has.

mod need;
mod robustness;
mod selection;
mod structures;
mod subset;

use std::ffi::CString;

use ash::vk;
use rdc_core::api::vulkan::VkDeviceCreateInfo;
use rdc_hardware::amd_gpa;
use rdc_replay::{Result, require};

pub use self::{need::Need, subset::Subset};
use self::{
    selection::{Selection, Subject},
    structures::{FeatureRow, FeatureStructure},
};
use super::{
    error::OrFault,
    instance::{Instance, PhysicalDevice, text},
};

/// For measuring, for our own shader code and barriers, and so that a draw cannot reach outside its buffers or
/// descriptors.
const OUR_FEATURES: &str = "extendedDynamicState extendedDynamicState2 multiDrawIndirect nullDescriptor \
    occlusionQueryPrecise performanceCounterQueryPools pipelineExecutableInfo pipelineStatisticsQuery \
    robustBufferAccess robustBufferAccess2 sampleRateShading separateDepthStencilLayouts shaderInt64";
const OUR_EXTENSIONS: &str = "performance_query pipeline_executable_properties portability_subset robustness2";

/// Features whose use shows only in data, or deep in a shader. They only lift rules, so they are always enabled.
const PRECAUTIONS: &str = "drawIndirectFirstInstance fragmentStoresAndAtomics fullDrawIndexUint32 independentBlend \
    maintenance4 scalarBlockLayout shaderSampledImageArrayDynamicIndexing shaderStorageBufferArrayDynamicIndexing \
    shaderStorageImageArrayDynamicIndexing shaderSubgroupExtendedTypes shaderUniformBufferArrayDynamicIndexing \
    shaderStorageImageReadWithoutFormat shaderStorageImageWriteWithoutFormat \
    textureCompressionASTC_LDR textureCompressionBC textureCompressionETC2 uniformBufferStandardLayout \
    vertexPipelineStoresAndAtomics";

/// Words in the names of extensions for windows, other processes and tools, and of ones that replay does without.
const UNWANTED_EXTENSIONS: &str = "ANDROID WIN32 acceleration_structure debug descriptor_buffer diagnostic display \
    drm_format external_ full_screen hdr_metadata negative_viewport_height present ray_ swapchain tool validation \
    video win32 EXT_buffer_device_address compression_control";
/// How the names of their features begin.
const UNWANTED_FEATURES: &str = "accelerationStructure descriptorBuffer imageCompression present protectedMemory \
    ray sparse swapchain";

/// What the captured program asked of its device.
#[derive(Clone, Copy)]
pub struct Requested<'a> {
    pub api_version: u32,
    pub device: &'a VkDeviceCreateInfo,
    /// The name of the GPU that it ran on.
    pub gpu: Option<&'a str>,
}

pub struct Features {
    rows: Vec<FeatureRow>,
    extension_names: Vec<String>,
    enabled: Selection,
    /// What the program had.
    requested: Selection,
    /// What would be enabled on a device that had everything.
    wanted: Selection,
    pub subset: Subset,
}

impl Features {
    pub(super) fn choose(
        instance: &Instance,
        physical: &PhysicalDevice,
        program: Requested,
        needs: &[Need],
    ) -> Result<Self> {
        let minor_version = vk::api_version_minor(physical.properties.api_version.min(instance.api_version));
        let requested = Selection::of_program(program);
        let mut wanted = wanted(&requested, needs, minor_version);
        robustness::settle(instance, physical, &mut wanted, needs);
        let mut features = Self {
            rows: Vec::new(),
            extension_names: Vec::new(),
            enabled: Selection::new(minor_version),
            requested,
            wanted: wanted.clone(),
            subset: Subset::default(),
        };

        let offered = unsafe { instance.enumerate_device_extension_properties(physical.handle) }.or_fault()?;
        for extension in &offered {
            let name = text(extension.extension_name_as_c_str());
            let subject = Subject::of(&name);
            let is_unwanted = UNWANTED_EXTENSIONS.split_whitespace().any(|word| name.contains(word));
            if wanted.extensions.contains(&subject) && !is_unwanted {
                features.enabled.extensions.insert(subject);
                features.extension_names.push(name);
            }
        }

        let mut structures = FeatureStructure::of_core(minor_version);
        structures.extend(FeatureStructure::of_extensions(minor_version).filter(|structure| {
            features.enabled.extensions.contains(&structure.subject()) || structure.is_in(program.device)
        }));
        for mut row in FeatureRow::offered(instance, physical, &structures) {
            row.retain(|feature| wanted.features.contains(feature));
            features.enabled.features.extend(row.features());
            let is_first = features.rows.is_empty();
            if is_first || row.features().next().is_some() {
                features.rows.push(row);
            }
        }
        features.subset = Subset::of(instance, physical, &features.enabled);
        Ok(features)
    }

    /// A device with these features, and one queue of `family`.
    pub(super) fn create_device(
        &self,
        instance: &Instance,
        physical: &PhysicalDevice,
        family: u32,
    ) -> Result<ash::Device> {
        let names: Vec<_> = self.extension_names.iter().filter_map(|name| CString::new(name.as_str()).ok()).collect();
        let pointers: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let mut rows = self.rows.clone();
        let mut info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&pointers);
        info.p_next = FeatureRow::link(&mut rows);
        unsafe { instance.create_device(physical.handle, &info, None) }.or_fault()
    }

    pub fn has(&self, feature: &str) -> bool {
        self.enabled.features.contains(feature)
    }

    pub fn meets(&self, need: Need) -> bool {
        self.enabled.meets(need)
    }

    /// Whether the program asked for a feature or uses it, and the device lacks it.
    pub fn lacks_wanted(&self, feature: &str) -> bool {
        self.wanted.features.contains(feature) && !self.has(feature)
    }

    /// Whether the program had a feature that replay does without.
    pub fn lacks_requested(&self, feature: &str) -> bool {
        self.requested.features.contains(feature) && !self.has(feature)
    }

    /// `name` stands for the KHR, EXT and core forms of the extension, and can leave out its prefix.
    pub fn has_extension(&self, name: &str) -> bool {
        self.enabled.has_extension(&Subject::of(name))
    }

    /// Refuses a feature that the device lacks. It was among the needs that the device was opened with.
    pub fn need(&self, feature: &'static str) -> Result<()> {
        self.need_all([Need::Feature(feature)])
    }

    pub fn need_all(&self, needs: impl IntoIterator<Item = Need>) -> Result<()> {
        for need in needs {
            require!(self.enabled.meets(need), Unsupported, "{need}");
        }
        Ok(())
    }

    /// Names what is enabled for `need`, if the program had not enabled it.
    pub fn added_for(&self, need: Need) -> Option<String> {
        if !self.enabled.meets(need) {
            return None;
        }
        if !self.requested.meets(need) {
            return Some(need.to_string());
        }
        // A program can also ask for a feature, and forget its extension.
        let Need::Feature(feature) = need else { return None };
        let subject = FeatureStructure::extension_of(feature, self.enabled.minor_version)?;
        let name = self.extension_names.iter().find(|name| Subject::of(name) == subject)?;
        (!self.requested.has_extension(&subject)).then(|| format!("the extension {name}"))
    }
}

/// All that is enabled if the device has it. The device has Vulkan 1.`minor_version`.
fn wanted(requested: &Selection, needs: &[Need], minor_version: u32) -> Selection {
    let mut wanted = requested.for_version(minor_version);
    wanted.features.extend(OUR_FEATURES.split_whitespace().chain(PRECAUTIONS.split_whitespace()));
    wanted.extensions.extend(OUR_EXTENSIONS.split_whitespace().chain(amd_gpa::VULKAN_EXTENSIONS).map(Subject::of));
    wanted.features.extend(subset::STRUCTURE.members);
    for &need in needs {
        wanted.add(need);
    }
    wanted.add_implied();
    wanted.features.retain(|feature| !UNWANTED_FEATURES.split_whitespace().any(|start| feature.starts_with(start)));
    if wanted.features.contains("bufferDeviceAddress") {
        wanted.features.insert("bufferDeviceAddressCaptureReplay");
    }
    wanted
}
