//! `VK_KHR_portability_subset`: the parts of core Vulkan that a driver on top of another API, such as MoltenVK, may lack.
//!
//! Soundness: the driver is asked about the extension only if it listed it.

use ash::vk;
use rdc_replay::{Result, require};

use super::{selection::Selection, structures::FeatureStructure};
use crate::driver::instance::{Instance, PhysicalDevice};

/// RenderDoc does not record this structure, so the schema lacks it.
pub(super) static STRUCTURE: FeatureStructure = FeatureStructure {
    s_type: vk::StructureType::PHYSICAL_DEVICE_PORTABILITY_SUBSET_FEATURES_KHR.as_raw().cast_unsigned(),
    subject: "portabilitysubset",
    members: &[
        "constantAlphaColorBlendFactors",
        "events",
        "imageViewFormatReinterpretation",
        "imageViewFormatSwizzle",
        "imageView2DOn3DImage",
        "multisampleArrayImage",
        "mutableComparisonSamplers",
        "pointPolygons",
        "samplerMipLodBias",
        "separateStencilMaskRef",
        "shaderSampleRateInterpolationFunctions",
        "tessellationIsolines",
        "tessellationPointMode",
        "triangleFans",
        "vertexAttributeAccessBeyondStride",
    ],
};

/// What a device lacks of core Vulkan. The default lacks nothing.
#[derive(Default)]
pub struct Subset {
    pub lacking: Vec<&'static str>,
    /// What the strides of vertex buffers must be multiples of.
    pub stride_alignment: Option<u32>,
}

impl Subset {
    pub(super) fn of(instance: &Instance, physical: &PhysicalDevice, enabled: &Selection) -> Self {
        if !enabled.extensions.contains(&STRUCTURE.subject()) {
            return Self::default();
        }
        let mut properties = vk::PhysicalDevicePortabilitySubsetPropertiesKHR::default();
        let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut properties);
        unsafe { instance.get_physical_device_properties2(physical.handle, &mut chain) };
        Self {
            lacking: STRUCTURE.members.iter().copied().filter(|name| !enabled.features.contains(name)).collect(),
            stride_alignment: Some(properties.min_vertex_input_binding_stride_alignment).filter(|&bytes| bytes > 1),
        }
    }

    pub fn is_whole(&self) -> bool {
        self.lacking.is_empty() && self.stride_alignment.is_none()
    }

    pub fn lacks(&self, feature: &str) -> bool {
        debug_assert!(STRUCTURE.members.contains(&feature));
        self.lacking.contains(&feature)
    }

    pub fn need_if(&self, is_used: bool, feature: &str) -> Result<()> {
        require!(!(is_used && self.lacks(feature)), Unsupported, "the feature {feature} of VK_KHR_portability_subset");
        Ok(())
    }

    /// The specification forbids a stride of 0 too, but MoltenVK takes that as a constant attribute.
    pub fn need_stride(&self, stride: u64) -> Result<()> {
        let alignment = self.stride_alignment.unwrap_or(1);
        require!(
            stride.is_multiple_of(alignment.into()),
            Unsupported,
            "a vertex stride of {stride} bytes, where minVertexInputBindingStrideAlignment is {alignment}"
        );
        Ok(())
    }
}
