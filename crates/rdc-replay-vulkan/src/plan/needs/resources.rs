//! What objects other than pipelines and shaders need. A capture has few that its frame does not use, so all count.

use ash::vk::{self, BufferUsageFlags, DescriptorType as Type, Format, ImageUsageFlags, QueryType};
use rdc_core::api::vulkan::*;

use super::List;
use crate::{driver::Need, plan::Definitions};

pub(super) fn of_all(definitions: &Definitions) -> Vec<Need> {
    let mut needs = List::default();
    for call in definitions.all::<VkCreateBuffer>() {
        buffer(&mut needs, &call.create_info);
    }
    for call in definitions.all::<VkCreateImage>() {
        image(&mut needs, &call.create_info);
    }
    for call in definitions.all::<VkCreateImageView>() {
        image_view(&mut needs, &call.create_info);
    }
    for call in definitions.all::<VkCreateSampler>() {
        sampler(&mut needs, &call.create_info);
    }
    for call in definitions.all::<VkCreateDescriptorSetLayout>() {
        let flags = vk::DescriptorSetLayoutCreateFlags::from_raw(call.create_info.flags.0);
        let is_pushed = flags.contains(vk::DescriptorSetLayoutCreateFlags::PUSH_DESCRIPTOR_KHR);
        needs.extension_if(is_pushed, "VK_KHR_push_descriptor");
        needs.0.extend(of_set_layout(&call.create_info));
    }
    for call in definitions.all::<VkCreateRenderPass>() {
        render_pass(&mut needs, &call.create_info);
    }
    for call in definitions.all::<VkCreateRenderPass2>() {
        render_pass2(&mut needs, &call.create_info);
    }
    for call in definitions.all::<VkCreateQueryPool>() {
        query_pool(&mut needs, &call.create_info);
    }
    needs.feature_if(!definitions.all::<VkCreateSamplerYcbcrConversion>().is_empty(), "samplerYcbcrConversion");
    needs.0
}

fn buffer(needs: &mut List, info: &VkBufferCreateInfo) {
    let newer_usage = info.next.find::<VkBufferUsageFlags2CreateInfo>();
    let usage = BufferUsageFlags::from_raw(newer_usage.map_or(info.usage.0, |newer| newer.usage.0 as u32));
    needs.feature_if(usage.contains(BufferUsageFlags::SHADER_DEVICE_ADDRESS), "bufferDeviceAddress");
    needs.extension_if(usage.contains(BufferUsageFlags::TRANSFORM_FEEDBACK_BUFFER_EXT), "VK_EXT_transform_feedback");
    needs.extension_if(usage.contains(BufferUsageFlags::CONDITIONAL_RENDERING_EXT), "VK_EXT_conditional_rendering");
}

fn image(needs: &mut List, info: &VkImageCreateInfo) {
    let usage = ImageUsageFlags::from_raw(info.usage.0);
    let has_rates = usage.contains(ImageUsageFlags::FRAGMENT_SHADING_RATE_ATTACHMENT_KHR);
    needs.feature_if(has_rates, "attachmentFragmentShadingRate");
    needs.feature_if(usage.contains(ImageUsageFlags::FRAGMENT_DENSITY_MAP_EXT), "fragmentDensityMap");
    needs.feature_if(usage.contains(ImageUsageFlags::ATTACHMENT_FEEDBACK_LOOP_EXT), "attachmentFeedbackLoopLayout");
    let flags = vk::ImageCreateFlags::from_raw(info.flags.0);
    needs.feature_if(flags.contains(vk::ImageCreateFlags::TYPE_2D_VIEW_COMPATIBLE_EXT), "image2DViewOf3D");
    format(needs, info.format);
}

/// A core format needs no feature: the device says of each whether it has it.
fn format(needs: &mut List, format: VkFormat) {
    let format = Format::from_raw(format.0.cast_signed());
    let is_among = |first, last| (first..=last).contains(&format);
    needs.extension_if(is_among(Format::A4R4G4B4_UNORM_PACK16, Format::A4B4G4R4_UNORM_PACK16), "VK_EXT_4444_formats");
    let is_two_plane_444 = is_among(Format::G8_B8R8_2PLANE_444_UNORM, Format::G16_B16R16_2PLANE_444_UNORM);
    needs.extension_if(is_two_plane_444, "VK_EXT_ycbcr_2plane_444_formats");
    let is_astc_hdr = is_among(Format::ASTC_4X4_SFLOAT_BLOCK, Format::ASTC_12X12_SFLOAT_BLOCK);
    needs.feature_if(is_astc_hdr, "textureCompressionASTC_HDR");
    needs.feature_if(is_among(Format::A1B5G5R5_UNORM_PACK16_KHR, Format::A8_UNORM_KHR), "maintenance5");
}

fn image_view(needs: &mut List, info: &VkImageViewCreateInfo) {
    needs.feature_if(info.view_type == VkImageViewType::VK_IMAGE_VIEW_TYPE_CUBE_ARRAY, "imageCubeArray");
    needs.feature_if(info.next.find::<VkImageViewMinLodCreateInfoEXT>().is_some(), "minLod");
    needs.extension_if(info.next.find::<VkImageViewASTCDecodeModeEXT>().is_some(), "VK_EXT_astc_decode_mode");
    format(needs, info.format);
}

fn sampler(needs: &mut List, info: &VkSamplerCreateInfo) {
    let modes = [info.address_mode_u, info.address_mode_v, info.address_mode_w];
    let mirrors_once = modes.contains(&VkSamplerAddressMode::VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE);
    needs.feature_if(mirrors_once, "samplerMirrorClampToEdge");
    needs.feature_if(info.anisotropy_enable != vk::FALSE, "samplerAnisotropy");
    let flags = vk::SamplerCreateFlags::from_raw(info.flags.0);
    needs.feature_if(flags.contains(vk::SamplerCreateFlags::NON_SEAMLESS_CUBE_MAP_EXT), "nonSeamlessCubeMap");
    let filters = [info.min_filter, info.mag_filter].map(|filter| vk::Filter::from_raw(filter.0.cast_signed()));
    needs.extension_if(filters.contains(&vk::Filter::CUBIC_EXT), "VK_EXT_filter_cubic");

    if let Some(link) = info.next.find::<VkSamplerReductionModeCreateInfo>() {
        let averages = link.reduction_mode == VkSamplerReductionMode::VK_SAMPLER_REDUCTION_MODE_WEIGHTED_AVERAGE;
        needs.feature_if(!averages, "samplerFilterMinmax");
    }
    if let Some(link) = info.next.find::<VkSamplerCustomBorderColorCreateInfoEXT>() {
        needs.0.push(Need::Feature("customBorderColors"));
        needs.feature_if(link.format == VkFormat::VK_FORMAT_UNDEFINED, "customBorderColorWithoutFormat");
    }
    let has_swizzle = info.next.find::<VkSamplerBorderColorComponentMappingCreateInfoEXT>().is_some();
    needs.feature_if(has_swizzle, "borderColorSwizzle");
}

/// What a device must have for a descriptor set layout.
pub fn of_set_layout(info: &VkDescriptorSetLayoutCreateInfo) -> Vec<Need> {
    use vk::DescriptorBindingFlags as Flags;
    let mut needs = List::default();

    let all_flags = info.next.find::<VkDescriptorSetLayoutBindingFlagsCreateInfo>().map(|link| &link.p_binding_flags);
    for (index, binding) in info.p_bindings.iter().enumerate() {
        let kind = Type::from_raw(binding.descriptor_type.0.cast_signed());
        needs.feature_if(kind == Type::INLINE_UNIFORM_BLOCK, "inlineUniformBlock");
        needs.feature_if(kind == Type::MUTABLE_EXT, "mutableDescriptorType");

        let flags = Flags::from_raw(all_flags.and_then(|all| all.get(index)).map_or(0, |flags| flags.0));
        needs.feature_if(flags.contains(Flags::PARTIALLY_BOUND), "descriptorBindingPartiallyBound");
        needs.feature_if(flags.contains(Flags::VARIABLE_DESCRIPTOR_COUNT), "descriptorBindingVariableDescriptorCount");
        let changes_in_use = flags.contains(Flags::UPDATE_UNUSED_WHILE_PENDING);
        needs.feature_if(changes_in_use, "descriptorBindingUpdateUnusedWhilePending");
        if let Some(feature) = update_after_bind(kind) {
            needs.feature_if(flags.contains(Flags::UPDATE_AFTER_BIND), feature);
        }
    }
    needs.0
}

fn update_after_bind(kind: Type) -> Option<&'static str> {
    Some(match kind {
        Type::SAMPLER | Type::COMBINED_IMAGE_SAMPLER | Type::SAMPLED_IMAGE => {
            "descriptorBindingSampledImageUpdateAfterBind"
        }
        Type::STORAGE_IMAGE => "descriptorBindingStorageImageUpdateAfterBind",
        Type::UNIFORM_TEXEL_BUFFER => "descriptorBindingUniformTexelBufferUpdateAfterBind",
        Type::STORAGE_TEXEL_BUFFER => "descriptorBindingStorageTexelBufferUpdateAfterBind",
        Type::UNIFORM_BUFFER => "descriptorBindingUniformBufferUpdateAfterBind",
        Type::STORAGE_BUFFER => "descriptorBindingStorageBufferUpdateAfterBind",
        Type::INLINE_UNIFORM_BLOCK => "descriptorBindingInlineUniformBlockUpdateAfterBind",
        _ => return None,
    })
}

fn render_pass(needs: &mut List, info: &VkRenderPassCreateInfo) {
    if let Some(link) = info.next.find::<VkRenderPassMultiviewCreateInfo>() {
        needs.feature_if(link.p_view_masks.iter().any(|&mask| mask != 0), "multiview");
    }
    for attachment in &info.p_attachments {
        load_op(needs, attachment.load_op);
        load_op(needs, attachment.stencil_load_op);
    }
}

fn render_pass2(needs: &mut List, info: &VkRenderPassCreateInfo2) {
    needs.feature_if(info.p_subpasses.iter().any(|subpass| subpass.view_mask != 0), "multiview");
    for attachment in &info.p_attachments {
        load_op(needs, attachment.load_op);
        load_op(needs, attachment.stencil_load_op);
    }
    for dependency in &info.p_dependencies {
        needs.feature_if(dependency.next.find::<VkMemoryBarrier2>().is_some(), "synchronization2");
    }
}

pub(super) fn load_op(needs: &mut List, op: VkAttachmentLoadOp) {
    needs.extension_if(op.0.cast_signed() == vk::AttachmentLoadOp::NONE_KHR.as_raw(), "VK_KHR_load_store_op_none");
}

fn query_pool(needs: &mut List, info: &VkQueryPoolCreateInfo) {
    let kind = QueryType::from_raw(info.query_type.0.cast_signed());
    needs.feature_if(kind == QueryType::PIPELINE_STATISTICS, "pipelineStatisticsQuery");
    needs.feature_if(kind == QueryType::TRANSFORM_FEEDBACK_STREAM_EXT, "transformFeedback");
    needs.feature_if(kind == QueryType::PRIMITIVES_GENERATED_EXT, "primitivesGeneratedQuery");
    needs.feature_if(kind == QueryType::MESH_PRIMITIVES_GENERATED_EXT, "meshShaderQueries");
}
