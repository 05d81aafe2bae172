//! What SPIR-V needs, by the tables in the specification's appendix on its environment.

use rdc_shader::{
    Stage,
    spirv::{Capability, Module},
};

use crate::driver::Need::{self, AnyFeature, Extension, Feature};

/// What a device must have to run a module.
pub fn of_module(module: Module) -> Vec<Need> {
    let mut needs: Vec<_> = module.capabilities().filter_map(of_capability).collect();
    needs.extend(module.extensions().filter_map(|name| of_extension(&name)));
    needs.extend(module.stage_that_writes().and_then(of_writes));
    needs
}

/// What a module's other declarations call for. A driver can run it without them.
pub(super) fn of_annotations(module: Module) -> Vec<Need> {
    module.extensions().filter_map(|name| of_annotation(&name)).collect()
}

fn of_writes(stage: Stage) -> Option<Need> {
    match stage {
        Stage::Fragment => Some(Feature("fragmentStoresAndAtomics")),
        Stage::Vertex | Stage::TessControl | Stage::TessEvaluation | Stage::Geometry => {
            Some(Feature("vertexPipelineStoresAndAtomics"))
        }
        _ => None,
    }
}

/// `None` for one that every device has, that a property allows, or that comes with a row of [`of_extension`].
fn of_capability(capability: Capability) -> Option<Need> {
    use Capability::*;
    Some(match capability {
        Geometry => Feature("geometryShader"),
        Tessellation => Feature("tessellationShader"),
        Float16 => Feature("shaderFloat16"),
        Float64 => Feature("shaderFloat64"),
        Int8 => Feature("shaderInt8"),
        Int16 => Feature("shaderInt16"),
        Int64 => Feature("shaderInt64"),
        Int64ImageEXT => Feature("shaderImageInt64Atomics"),
        TessellationPointSize | GeometryPointSize => Feature("shaderTessellationAndGeometryPointSize"),
        ClipDistance => Feature("shaderClipDistance"),
        CullDistance => Feature("shaderCullDistance"),
        MultiViewport => Feature("multiViewport"),
        MultiView => Feature("multiview"),
        ShaderLayer => Feature("shaderOutputLayer"),
        ShaderViewportIndexLayerEXT => Extension("VK_EXT_shader_viewport_index_layer"),
        ShaderViewportIndex => Feature("shaderOutputViewportIndex"),
        DrawParameters => Feature("shaderDrawParameters"),
        SampleRateShading | InterpolationFunction => Feature("sampleRateShading"),
        ImageGatherExtended => Feature("shaderImageGatherExtended"),
        StorageImageMultisample | ImageMSArray => Feature("shaderStorageImageMultisample"),
        ImageCubeArray | SampledCubeArray => Feature("imageCubeArray"),
        SparseResidency => Feature("shaderResourceResidency"),
        MinLod => Feature("shaderResourceMinLod"),
        RuntimeDescriptorArray => Feature("runtimeDescriptorArray"),
        UniformBufferArrayDynamicIndexing => Feature("shaderUniformBufferArrayDynamicIndexing"),
        UniformBufferArrayNonUniformIndexing => Feature("shaderUniformBufferArrayNonUniformIndexing"),
        SampledImageArrayDynamicIndexing => Feature("shaderSampledImageArrayDynamicIndexing"),
        SampledImageArrayNonUniformIndexing => Feature("shaderSampledImageArrayNonUniformIndexing"),
        StorageBufferArrayDynamicIndexing => Feature("shaderStorageBufferArrayDynamicIndexing"),
        StorageBufferArrayNonUniformIndexing => Feature("shaderStorageBufferArrayNonUniformIndexing"),
        StorageImageArrayDynamicIndexing => Feature("shaderStorageImageArrayDynamicIndexing"),
        StorageImageArrayNonUniformIndexing => Feature("shaderStorageImageArrayNonUniformIndexing"),
        InputAttachmentArrayDynamicIndexing => Feature("shaderInputAttachmentArrayDynamicIndexing"),
        InputAttachmentArrayNonUniformIndexing => Feature("shaderInputAttachmentArrayNonUniformIndexing"),
        UniformTexelBufferArrayDynamicIndexing => Feature("shaderUniformTexelBufferArrayDynamicIndexing"),
        UniformTexelBufferArrayNonUniformIndexing => Feature("shaderUniformTexelBufferArrayNonUniformIndexing"),
        StorageTexelBufferArrayDynamicIndexing => Feature("shaderStorageTexelBufferArrayDynamicIndexing"),
        StorageTexelBufferArrayNonUniformIndexing => Feature("shaderStorageTexelBufferArrayNonUniformIndexing"),
        StorageBuffer16BitAccess => Feature("storageBuffer16BitAccess"),
        UniformAndStorageBuffer16BitAccess => Feature("uniformAndStorageBuffer16BitAccess"),
        StoragePushConstant16 => Feature("storagePushConstant16"),
        StorageInputOutput16 => Feature("storageInputOutput16"),
        StorageBuffer8BitAccess => Feature("storageBuffer8BitAccess"),
        UniformAndStorageBuffer8BitAccess => Feature("uniformAndStorageBuffer8BitAccess"),
        StoragePushConstant8 => Feature("storagePushConstant8"),
        VariablePointersStorageBuffer => Feature("variablePointersStorageBuffer"),
        VariablePointers => Feature("variablePointers"),
        VulkanMemoryModel => Feature("vulkanMemoryModel"),
        VulkanMemoryModelDeviceScope => Feature("vulkanMemoryModelDeviceScope"),
        TransformFeedback => Feature("transformFeedback"),
        GeometryStreams => Feature("geometryStreams"),
        FragmentShaderSampleInterlockEXT => Feature("fragmentShaderSampleInterlock"),
        FragmentShaderPixelInterlockEXT => Feature("fragmentShaderPixelInterlock"),
        FragmentShaderShadingRateInterlockEXT => Feature("fragmentShaderShadingRateInterlock"),
        ComputeDerivativeGroupQuadsKHR => Feature("computeDerivativeGroupQuads"),
        ComputeDerivativeGroupLinearKHR => Feature("computeDerivativeGroupLinear"),
        WorkgroupMemoryExplicitLayoutKHR => Feature("workgroupMemoryExplicitLayout"),
        WorkgroupMemoryExplicitLayout8BitAccessKHR => Feature("workgroupMemoryExplicitLayout8BitAccess"),
        WorkgroupMemoryExplicitLayout16BitAccessKHR => Feature("workgroupMemoryExplicitLayout16BitAccess"),
        RayQueryKHR => Feature("rayQuery"),
        PhysicalStorageBufferAddresses => Feature("bufferDeviceAddress"),
        DemoteToHelperInvocation => Feature("shaderDemoteToHelperInvocation"),
        DotProduct => Feature("shaderIntegerDotProduct"),
        FragmentBarycentricKHR => Feature("fragmentShaderBarycentric"),
        FragmentDensityEXT => Feature("fragmentDensityMap"),
        GroupNonUniformRotateKHR => Feature("shaderSubgroupRotate"),
        ExpectAssumeKHR => Feature("shaderExpectAssume"),
        FloatControls2 => Feature("shaderFloatControls2"),
        QuadControlKHR => Feature("shaderQuadControl"),
        BFloat16TypeKHR => Feature("shaderBFloat16Type"),
        BFloat16DotProductKHR => Feature("shaderBFloat16DotProduct"),
        MeshShadingEXT => Feature("meshShader"),
        Int64Atomics => {
            AnyFeature(&["shaderBufferInt64Atomics", "shaderSharedInt64Atomics", "shaderImageInt64Atomics"])
        }
        AtomicFloat16AddEXT => AnyFeature(&["shaderBufferFloat16AtomicAdd", "shaderSharedFloat16AtomicAdd"]),
        AtomicFloat32AddEXT => {
            AnyFeature(&["shaderBufferFloat32AtomicAdd", "shaderSharedFloat32AtomicAdd", "shaderImageFloat32AtomicAdd"])
        }
        AtomicFloat64AddEXT => AnyFeature(&["shaderBufferFloat64AtomicAdd", "shaderSharedFloat64AtomicAdd"]),
        AtomicFloat16MinMaxEXT => AnyFeature(&["shaderBufferFloat16AtomicMinMax", "shaderSharedFloat16AtomicMinMax"]),
        AtomicFloat32MinMaxEXT => AnyFeature(&[
            "shaderBufferFloat32AtomicMinMax",
            "shaderSharedFloat32AtomicMinMax",
            "shaderImageFloat32AtomicMinMax",
        ]),
        AtomicFloat64MinMaxEXT => AnyFeature(&["shaderBufferFloat64AtomicMinMax", "shaderSharedFloat64AtomicMinMax"]),
        ShaderClockKHR => AnyFeature(&["shaderSubgroupClock", "shaderDeviceClock"]),
        FragmentShadingRateKHR => AnyFeature(&[
            "pipelineFragmentShadingRate",
            "primitiveFragmentShadingRate",
            "attachmentFragmentShadingRate",
        ]),
        _ => return None,
    })
}

/// `None` for one that is in Vulkan 1.2, or that comes with a row of [`of_capability`].
fn of_extension(name: &str) -> Option<Need> {
    Some(match name {
        "SPV_AMD_gcn_shader" => Extension("VK_AMD_gcn_shader"),
        "SPV_AMD_shader_ballot" => Extension("VK_AMD_shader_ballot"),
        "SPV_AMD_shader_explicit_vertex_parameter" => Extension("VK_AMD_shader_explicit_vertex_parameter"),
        "SPV_AMD_shader_fragment_mask" => Extension("VK_AMD_shader_fragment_mask"),
        "SPV_AMD_shader_image_load_store_lod" => Extension("VK_AMD_shader_image_load_store_lod"),
        "SPV_AMD_shader_trinary_minmax" => Extension("VK_AMD_shader_trinary_minmax"),
        "SPV_AMD_texture_gather_bias_lod" => Extension("VK_AMD_texture_gather_bias_lod"),
        "SPV_EXT_fragment_fully_covered" => Extension("VK_EXT_conservative_rasterization"),
        "SPV_EXT_shader_stencil_export" => Extension("VK_EXT_shader_stencil_export"),
        "SPV_KHR_post_depth_coverage" => Extension("VK_EXT_post_depth_coverage"),
        "SPV_KHR_shader_ballot" => Extension("VK_EXT_shader_subgroup_ballot"),
        "SPV_KHR_subgroup_vote" => Extension("VK_EXT_shader_subgroup_vote"),
        "SPV_NV_geometry_shader_passthrough" => Extension("VK_NV_geometry_shader_passthrough"),
        "SPV_NV_mesh_shader" => Extension("VK_NV_mesh_shader"),
        "SPV_NV_sample_mask_override_coverage" => Extension("VK_NV_sample_mask_override_coverage"),
        "SPV_NV_shader_image_footprint" => Extension("VK_NV_shader_image_footprint"),
        "SPV_NV_shader_subgroup_partitioned" => Extension("VK_NV_shader_subgroup_partitioned"),
        "SPV_NV_viewport_array2" => Extension("VK_NV_viewport_array2"),
        "SPV_KHR_maximal_reconvergence" => Feature("shaderMaximalReconvergence"),
        "SPV_KHR_subgroup_uniform_control_flow" => Feature("shaderSubgroupUniformControlFlow"),
        "SPV_KHR_terminate_invocation" => Extension("VK_KHR_shader_terminate_invocation"),
        _ => return None,
    })
}

fn of_annotation(extension: &str) -> Option<Need> {
    Some(match extension {
        "SPV_GOOGLE_decorate_string" => Extension("VK_GOOGLE_decorate_string"),
        "SPV_GOOGLE_hlsl_functionality1" => Extension("VK_GOOGLE_hlsl_functionality1"),
        "SPV_GOOGLE_user_type" => Extension("VK_GOOGLE_user_type"),
        "SPV_KHR_non_semantic_info" => Extension("VK_KHR_shader_non_semantic_info"),
        "SPV_KHR_relaxed_extended_instruction" => Feature("shaderRelaxedExtendedInstruction"),
        _ => return None,
    })
}
