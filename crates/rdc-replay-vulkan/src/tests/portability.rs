//! Devices with `VK_KHR_portability_subset`, such as MoltenVK's.

use ash::vk;
use rdc_core::{api::vulkan::*, format::Format};
use rdc_protocol::Subresource;
use rdc_replay::Result;
use rdc_shader::spirv::Module;

use super::{Scene, driver::Fake};
use crate::{driver::Subset, plan::needs::portability};

type Features = vk::PhysicalDevicePortabilitySubsetFeaturesKHR<'static>;

/// As `MVKDevice.mm` gives them for an Apple M1.
fn molten_vk() -> Features {
    Features::default()
        .constant_alpha_color_blend_factors(true)
        .events(true)
        .image_view_format_reinterpretation(true)
        .image_view_format_swizzle(true)
        .image_view2_d_on3_d_image(true)
        .multisample_array_image(true)
        .mutable_comparison_samplers(true)
        .separate_stencil_mask_ref(true)
        .shader_sample_rate_interpolation_functions(true)
        .triangle_fans(true)
        .vertex_attribute_access_beyond_stride(true)
}

fn device(features: Features, stride_alignment: u32) -> Fake {
    Fake { subset: Some(features), stride_alignment, ..Fake::default() }
}

/// Holds that `check` passes on a whole device, and is refused by name on one that lacks `feature`.
#[track_caller]
fn assert_needs(feature: &'static str, check: impl Fn(&Subset) -> Result<()>) {
    assert_eq!(check(&Subset::default()), Ok(()));
    let refusal = check(&Subset { lacking: vec![feature], ..Subset::default() }).unwrap_err();
    assert_eq!(refusal.to_string(), format!("the feature {feature} of VK_KHR_portability_subset"));
}

#[test]
fn a_frame_replays_on_molten_vk_with_the_loader_and_without() {
    for has_no_loader in [false, true] {
        let mut scene = Scene::open("vk-steps", Fake { has_no_loader, ..device(molten_vk(), 4) }).unwrap();
        assert_eq!(scene.texel(16, "Mips", Subresource { mip: 1, ..Default::default() }, [0, 0]), [0, 255, 0, 255]);
        assert!(scene.notes.borrow().is_empty());
    }
}

#[test]
fn a_frame_is_refused_for_what_it_uses_of_the_subset() {
    let refusal = |name, fake| Scene::open(name, fake).err().expect("it was not refused").to_string();
    assert!(Scene::open("vk-sets", device(molten_vk(), 4)).is_ok());
    let message = refusal("vk-sets", device(molten_vk().image_view_format_swizzle(false), 4));
    assert!(message.contains("the feature imageViewFormatSwizzle of VK_KHR_portability_subset (event "), "{message}");

    assert!(Scene::open("vk-quads", device(Features::default(), 4)).is_ok());
    let message = refusal("vk-quads", device(molten_vk(), 64));
    assert!(message.contains("bytes, where minVertexInputBindingStrideAlignment is 64 (event "), "{message}");
}

#[test]
fn pipelines_need_features_by_their_state() {
    type Info = VkGraphicsPipelineCreateInfo;
    let needs = |feature, change: fn(&mut Info)| {
        let mut info = Info::default();
        info.p_rasterization_state = Some(Default::default());
        let lacking = Subset { lacking: vec![feature], ..Subset::default() };
        assert_eq!(portability::check_pipeline(&lacking, &info), Ok(()));
        change(&mut info);
        assert_needs(feature, |subset| portability::check_pipeline(subset, &info));
    };
    needs("triangleFans", |info| {
        info.p_input_assembly_state.get_or_insert_default().topology =
            VkPrimitiveTopology::VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN;
    });
    needs("pointPolygons", |info| {
        info.p_rasterization_state.get_or_insert_default().polygon_mode = VkPolygonMode::VK_POLYGON_MODE_POINT;
    });
    needs("separateStencilMaskRef", |info| {
        let state = info.p_depth_stencil_state.get_or_insert_default();
        state.stencil_test_enable = vk::TRUE;
        state.back.reference = 1;
    });
    needs("constantAlphaColorBlendFactors", |info| {
        let targets = &mut info.p_color_blend_state.get_or_insert_default().p_attachments;
        targets.push(Default::default());
        targets[0].dst_color_blend_factor = VkBlendFactor::VK_BLEND_FACTOR_CONSTANT_ALPHA;
    });
    needs("vertexAttributeAccessBeyondStride", |info| {
        let state = info.p_vertex_input_state.get_or_insert_default();
        state.p_vertex_binding_descriptions.push(Default::default());
        state.p_vertex_binding_descriptions[0].stride = 4;
        state.p_vertex_attribute_descriptions.push(Default::default());
        state.p_vertex_attribute_descriptions[0].format = VkFormat::VK_FORMAT_R32G32_SFLOAT;
    });
}

#[test]
fn images_views_and_samplers_need_features_by_their_form() {
    let mut image = VkImageCreateInfo::default();
    image.samples = VkSampleCountFlags::VK_SAMPLE_COUNT_4_BIT;
    image.array_layers = 2;
    assert_needs("multisampleArrayImage", |subset| portability::check_image(subset, &image));

    let mut sampler = VkSamplerCreateInfo::default();
    sampler.compare_enable = vk::TRUE;
    assert_needs("mutableComparisonSamplers", |subset| portability::check_mutable_sampler(subset, &sampler));

    let mut view = VkImageViewCreateInfo::default();
    view.view_type = VkImageViewType::VK_IMAGE_VIEW_TYPE_2D;
    view.format = VkFormat::VK_FORMAT_B8G8R8A8_SRGB;
    view.components.g = VkComponentSwizzle::VK_COMPONENT_SWIZZLE_G;
    let lacking = vec!["imageViewFormatSwizzle", "imageViewFormatReinterpretation", "imageView2DOn3DImage"];
    assert_eq!(portability::check_view(&Subset { lacking, ..Subset::default() }, &view, Format::RGBA8, false), Ok(()));
    assert_needs("imageView2DOn3DImage", |subset| portability::check_view(subset, &view, Format::RGBA8, true));
    view.format = VkFormat::VK_FORMAT_R32_UINT;
    assert_needs("imageViewFormatReinterpretation", |it| portability::check_view(it, &view, Format::RGBA8, false));
}

#[test]
fn shaders_need_features_by_their_declarations() {
    // `OpCapability Shader`, and then `OpCapability InterpolationFunction` or an `OpExecutionMode`.
    let start = [0x0723_0203, 0x1_0000, 0, 2, 0, 0x2_0011, 1];
    for (feature, declaration) in [
        ("shaderSampleRateInterpolationFunctions", &[0x2_0011, 52][..]),
        ("tessellationIsolines", &[0x3_0010, 1, 25]),
        ("tessellationPointMode", &[0x3_0010, 1, 10]),
    ] {
        let code: Vec<_> = start.iter().chain(declaration).copied().flat_map(u32::to_le_bytes).collect();
        assert_needs(feature, |subset| portability::check_module(subset, Module::parse(&code).unwrap()));
    }
}
