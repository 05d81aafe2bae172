//! A set of features and extensions, and how they relate to each other and to the versions of Vulkan.

use std::collections::HashSet;

use ash::vk;

use super::{
    Need, Requested,
    structures::{FeatureStructure, captured_features},
};

/// What the forms of an extension, and the structure of its features, have in common: `linerasterization` for
/// `VK_EXT_line_rasterization`, `VK_KHR_line_rasterization` and `VkPhysicalDeviceLineRasterizationFeatures`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Subject(String);

impl Subject {
    pub fn of(extension: &str) -> Self {
        let name = match extension {
            "VK_AMD_draw_indirect_count" => "draw_indirect_count",
            "VK_NV_compute_shader_derivatives" => "compute_shader_derivatives",
            "VK_NV_fragment_shader_barycentric" => "fragment_shader_barycentric",
            other => other,
        };
        let stripped = ["VK_KHR_", "VK_EXT_", "VK_VALVE_"].iter().find_map(|prefix| name.strip_prefix(prefix));
        Self(stripped.unwrap_or(name).replace('_', ""))
    }

    /// Whether it is the subject of `name`, which has no prefix.
    fn is(&self, name: &str) -> bool {
        name.bytes().filter(|&byte| byte != b'_').eq(self.0.bytes())
    }
}

/// Extensions that became core in one version. They stand in for that version on an older device.
struct Promotion {
    minor_version: u32,
    extensions: &'static str,
}

const PROMOTIONS: [Promotion; 2] = [
    Promotion {
        minor_version: 3,
        extensions: "4444_formats dynamic_rendering extended_dynamic_state extended_dynamic_state2 \
            format_feature_flags2 image_robustness inline_uniform_block maintenance4 \
            shader_demote_to_helper_invocation shader_integer_dot_product shader_non_semantic_info \
            shader_terminate_invocation subgroup_size_control synchronization2 texture_compression_astc_hdr \
            ycbcr_2plane_444_formats zero_initialize_workgroup_memory",
    },
    Promotion {
        minor_version: 4,
        extensions: "dynamic_rendering_local_read index_type_uint8 line_rasterization load_store_op_none maintenance5 \
            maintenance6 pipeline_robustness push_descriptor shader_expect_assume shader_float_controls2 \
            shader_subgroup_rotate vertex_attribute_divisor",
    },
];

/// Something that must not be enabled without the names in `implies`.
struct Implication {
    name: &'static str,
    implies: &'static str,
}

const FEATURES_OF_EXTENSIONS: &[Implication] = &[
    Implication { name: "4444_formats", implies: "formatA4B4G4R4 formatA4R4G4B4" },
    Implication { name: "descriptor_indexing", implies: "descriptorIndexing" },
    Implication { name: "draw_indirect_count", implies: "drawIndirectCount" },
    Implication { name: "push_descriptor", implies: "pushDescriptor" },
    Implication { name: "sampler_filter_minmax", implies: "samplerFilterMinmax" },
    Implication { name: "sampler_mirror_clamp_to_edge", implies: "samplerMirrorClampToEdge" },
    Implication { name: "shader_draw_parameters", implies: "shaderDrawParameters" },
    Implication { name: "shader_viewport_index_layer", implies: "shaderOutputLayer shaderOutputViewportIndex" },
    Implication { name: "ycbcr_2plane_444_formats", implies: "ycbcr2plane444Formats" },
];

/// Those that Vulkan 1.2 does not meet. Each row comes before any that it leads to.
const EXTENSION_DEPENDENCIES: &[Implication] = &[
    Implication { name: "attachment_feedback_loop_dynamic_state", implies: "attachment_feedback_loop_layout" },
    Implication { name: "border_color_swizzle", implies: "custom_border_color" },
    Implication { name: "dynamic_rendering_local_read", implies: "dynamic_rendering" },
    Implication { name: "graphics_pipeline_library", implies: "pipeline_library" },
    Implication { name: "maintenance5", implies: "dynamic_rendering" },
    Implication { name: "primitives_generated_query", implies: "transform_feedback" },
    Implication { name: "shader_atomic_float2", implies: "shader_atomic_float" },
    Implication { name: "shader_object", implies: "dynamic_rendering" },
    Implication { name: "shader_quad_control", implies: "shader_maximal_reconvergence" },
];

const FEATURE_DEPENDENCIES: &[Implication] = &[
    Implication { name: "shaderImageInt64Atomics", implies: "shaderBufferInt64Atomics" },
    Implication { name: "variablePointers", implies: "variablePointersStorageBuffer" },
];

#[derive(Clone)]
pub struct Selection {
    pub features: HashSet<&'static str>,
    /// Those that are asked for by name, whether or not they are core.
    pub extensions: HashSet<Subject>,
    pub minor_version: u32,
}

impl Selection {
    pub fn new(minor_version: u32) -> Self {
        Self { features: HashSet::new(), extensions: HashSet::new(), minor_version }
    }

    pub fn of_program(program: Requested) -> Self {
        let mut selection = Self::new(vk::api_version_minor(program.api_version));
        selection.features.extend(captured_features(program.device));
        selection.extensions.extend(program.device.pp_enabled_extension_names.iter().map(|name| Subject::of(name)));
        selection.add_implied();
        selection
    }

    /// The same in another version of Vulkan, with extensions for what an older one lacks.
    pub fn for_version(&self, minor_version: u32) -> Self {
        let lacking_versions = minor_version + 1..=self.minor_version;
        let mut selection = Self { minor_version, ..self.clone() };
        for promotion in PROMOTIONS.iter().filter(|promotion| lacking_versions.contains(&promotion.minor_version)) {
            selection.extensions.extend(promotion.extensions.split_whitespace().map(Subject::of));
        }
        selection
    }

    pub fn add(&mut self, need: Need) {
        match need {
            Need::Feature(feature) => self.add_feature(feature),
            Need::AnyFeature(features) => features.iter().for_each(|feature| self.add_feature(feature)),
            Need::Extension(name) => _ = self.extensions.insert(Subject::of(name)),
        }
    }

    fn add_feature(&mut self, feature: &'static str) {
        self.features.insert(feature);
        self.extensions.extend(FeatureStructure::extension_of(feature, self.minor_version));
    }

    pub fn add_implied(&mut self) {
        for Implication { name, implies } in EXTENSION_DEPENDENCIES {
            if self.extensions.contains(&Subject::of(name)) {
                self.extensions.extend(implies.split_whitespace().map(Subject::of));
            }
        }
        for Implication { name, implies } in FEATURES_OF_EXTENSIONS {
            if self.extensions.contains(&Subject::of(name)) {
                self.features.extend(implies.split_whitespace());
            }
        }
        for Implication { name, implies } in FEATURE_DEPENDENCIES {
            if self.features.contains(name) {
                self.features.extend(implies.split_whitespace());
            }
        }
    }

    pub fn has_extension(&self, subject: &Subject) -> bool {
        let promotions = PROMOTIONS.iter().filter(|promotion| promotion.minor_version <= self.minor_version);
        let mut core = promotions.flat_map(|promotion| promotion.extensions.split_whitespace());
        self.extensions.contains(subject) || core.any(|name| subject.is(name))
    }

    pub fn meets(&self, need: Need) -> bool {
        match need {
            Need::Feature(feature) => self.features.contains(feature),
            Need::AnyFeature(features) => features.iter().any(|feature| self.features.contains(feature)),
            Need::Extension(name) => self.has_extension(&Subject::of(name)),
        }
    }
}
