//! A Vulkan shader or draw that needs a feature which the device was not created with. It may work on one driver, and
//! crash the next.
//!
//! RenderDoc turns some features on for itself, and the capture shows those as on.

use std::collections::HashMap;

use rdc_core::{
    ResourceId,
    state::{FillMode, State},
};
use rdc_protocol::problems::{Panel, Phase, Severity};
use rdc_replay::Result;
use rdc_shader::spirv::{Capability, Module};

use crate::{
    Work,
    context::Context,
    features::Features,
    rule::{Check, Rule, Standing, start},
};

pub const RULE: Rule = Rule {
    name: "disabled-feature",
    summary: "A Vulkan feature that is used but not enabled",
    remedy: "Enable the feature in VkDeviceCreateInfo, or in a structure of its chain.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<DisabledFeature>,
};

#[derive(Default)]
struct DisabledFeature {
    /// The first capability of each module that the device lacks, and the feature that would give it.
    lacks: HashMap<ResourceId, Option<(Capability, &'static str)>>,
}

impl Check for DisabledFeature {
    fn work(&mut self, cx: &mut Context, work: Work) -> Result<()> {
        let Some(features) = cx.facts.features() else { return Ok(()) };
        for shader in work.shaders() {
            let find = || lacking_capability(features, &cx.model.binary(shader)?);
            let Some((capability, feature)) = *self.lacks.entry(shader.resource).or_insert_with(find) else { continue };
            cx.report(work.eid, Severity::Error, feature, |problem| {
                let user = problem.facts.stage(shader);
                problem.say(format!("The {user} declares the capability {capability:?}, but the device does not have `{feature}` enabled."));
                problem.shader(shader, None).call("device created", features.origin);
            });
        }
        // Desktop drivers do these whether or not they were asked to.
        for (what, feature) in needs_of_state(work.state).filter(|(_, feature)| !features.has(feature)) {
            cx.report(work.eid, Severity::Warning, feature, |problem| {
                problem.say(format!("It uses {what}, but the device does not have `{feature}` enabled."));
                problem.panel(Panel::State).call("device created", features.origin);
            });
        }
        Ok(())
    }
}

fn lacking_capability(features: &Features, code: &[u8]) -> Option<(Capability, &'static str)> {
    Module::parse(code).ok()?.capabilities().find_map(|capability| {
        let givers = givers(capability);
        Some((capability, *givers.first()?)).filter(|_| !givers.iter().any(|name| features.has(name)))
    })
}

/// The features and extensions, any of which gives a capability, by the SPIR-V appendix of Vulkan's specification.
fn givers(capability: Capability) -> &'static [&'static str] {
    use Capability::*;
    match capability {
        Geometry => &["geometryShader"],
        Tessellation => &["tessellationShader"],
        Float64 => &["shaderFloat64"],
        Int64 => &["shaderInt64"],
        Int16 => &["shaderInt16"],
        Int8 => &["shaderInt8"],
        Float16 => &["shaderFloat16", "VK_AMD_gpu_shader_half_float"],
        Int64Atomics => &["shaderBufferInt64Atomics", "shaderSharedInt64Atomics", "shaderImageInt64Atomics"],
        ClipDistance => &["shaderClipDistance"],
        CullDistance => &["shaderCullDistance"],
        ImageGatherExtended => &["shaderImageGatherExtended"],
        ImageCubeArray | SampledCubeArray => &["imageCubeArray"],
        SampleRateShading | InterpolationFunction => &["sampleRateShading"],
        StorageImageMultisample | ImageMSArray => &["shaderStorageImageMultisample"],
        MinLod => &["shaderResourceMinLod"],
        SparseResidency => &["shaderResourceResidency"],
        MultiViewport => &["multiViewport"],
        MultiView => &["multiview"],
        DrawParameters => &["shaderDrawParameters", "VK_KHR_shader_draw_parameters"],
        StorageBuffer16BitAccess => &["storageBuffer16BitAccess"],
        UniformAndStorageBuffer16BitAccess => &["uniformAndStorageBuffer16BitAccess"],
        StoragePushConstant16 => &["storagePushConstant16"],
        StorageInputOutput16 => &["storageInputOutput16"],
        StorageBuffer8BitAccess => &["storageBuffer8BitAccess"],
        UniformAndStorageBuffer8BitAccess => &["uniformAndStorageBuffer8BitAccess"],
        StoragePushConstant8 => &["storagePushConstant8"],
        VariablePointers => &["variablePointers"],
        VariablePointersStorageBuffer => &["variablePointersStorageBuffer"],
        RuntimeDescriptorArray => &["runtimeDescriptorArray"],
        SampledImageArrayNonUniformIndexing => &["shaderSampledImageArrayNonUniformIndexing"],
        StorageImageArrayNonUniformIndexing => &["shaderStorageImageArrayNonUniformIndexing"],
        StorageBufferArrayNonUniformIndexing => &["shaderStorageBufferArrayNonUniformIndexing"],
        UniformBufferArrayNonUniformIndexing => &["shaderUniformBufferArrayNonUniformIndexing"],
        PhysicalStorageBufferAddresses => &["bufferDeviceAddress"],
        VulkanMemoryModel => &["vulkanMemoryModel"],
        DemoteToHelperInvocation => &["shaderDemoteToHelperInvocation"],
        TransformFeedback => &["transformFeedback"],
        RayQueryKHR => &["rayQuery"],
        _ => &[],
    }
}

fn needs_of_state(state: &State) -> impl Iterator<Item = (&'static str, &'static str)> {
    let fixed = &state.fixed_function;
    let mut samplers = state.bindings.iter().filter_map(|binding| binding.sampler.as_ref());
    let is_draw = !state.is_compute;
    let needs = [
        (samplers.any(|it| it.sampling.max_anisotropy.is_some()), "anisotropic filtering", "samplerAnisotropy"),
        (
            is_draw && fixed.rasteriser.fill_mode.value != FillMode::Fill,
            "a polygon mode other than fill",
            "fillModeNonSolid",
        ),
        (is_draw && fixed.rasteriser.depth_clamp.value, "depth clamping", "depthClamp"),
        (is_draw && fixed.depth_stencil.bounds_test.value, "the depth bounds test", "depthBounds"),
        (is_draw && fixed.blending.logic_test.value, "a logic operation", "logicOp"),
        (is_draw && fixed.multisampling.sample_shading.value, "sample shading", "sampleRateShading"),
    ];
    needs.into_iter().filter_map(|(is_needed, what, feature)| is_needed.then_some((what, feature)))
}
