//! Samplers, and the least level of detail that a view allows them.

use alloc::collections::{BTreeMap, BTreeSet};

use crate::{
    Api, ResourceId,
    api::vulkan::{self as vk, Call, VkBorderColor as Border},
    contents::ycbcr_sampling,
    state::{Components, Origin, Reduction, Sampler, Sampling, YcbcrSampling},
};

#[derive(Default)]
pub struct Samplers {
    pub by_id: BTreeMap<ResourceId, Sampler>,
    pub converting_ycbcr: BTreeSet<ResourceId>,
    conversions: BTreeMap<ResourceId, YcbcrSampling>,
    /// By image view.
    pub min_lods: BTreeMap<ResourceId, f32>,
}

impl Samplers {
    pub fn create(&mut self, call: &Call, origin: Origin) {
        match call {
            Call::VkCreateSampler(c) => {
                let named = c.create_info.next.find::<vk::VkSamplerYcbcrConversionInfo>();
                let ycbcr = named.and_then(|named| self.conversions.get(&named.conversion)).copied();
                let sampling = Sampling { ycbcr, ..sampling(&c.create_info) };
                self.by_id.insert(c.sampler, Sampler::new(Api::Vulkan, c.sampler, sampling, origin));
                self.converting_ycbcr.extend(named.map(|_| c.sampler));
            }
            Call::VkCreateSamplerYcbcrConversion(c) => {
                self.conversions.insert(c.ycbcr_conversion, ycbcr_sampling(&c.create_info));
            }
            Call::VkCreateImageView(c) => {
                let limit = c.create_info.next.find::<vk::VkImageViewMinLodCreateInfoEXT>();
                self.min_lods.extend(limit.map(|it| (c.view, it.min_lod)));
            }
            _ => {}
        }
    }
}

fn sampling(info: &vk::VkSamplerCreateInfo) -> Sampling {
    let reduction = info.next.find::<vk::VkSamplerReductionModeCreateInfo>();
    Sampling {
        min_filter: info.min_filter.into(),
        mag_filter: info.mag_filter.into(),
        mip_filter: Some(info.mipmap_mode.into()),
        reduction: reduction.map_or(Reduction::Average, |it| it.reduction_mode.into()),
        address: [info.address_mode_u, info.address_mode_v, info.address_mode_w].map(Into::into),
        border: border(info),
        compares: info.compare_enable != 0,
        compare_op: info.compare_op.into(),
        max_anisotropy: (info.anisotropy_enable != 0).then_some(info.max_anisotropy),
        min_lod: info.min_lod,
        max_lod: info.max_lod,
        lod_bias: info.mip_lod_bias,
        is_unnormalised: info.unnormalized_coordinates != 0,
        is_seamless: !info.flags.contains(vk::VkSamplerCreateFlags::VK_SAMPLER_CREATE_NON_SEAMLESS_CUBE_MAP_BIT_EXT),
        decodes_srgb: true,
        ycbcr: None,
    }
}

fn border(info: &vk::VkSamplerCreateInfo) -> Components {
    let custom = info.next.find::<vk::VkSamplerCustomBorderColorCreateInfoEXT>();
    match (info.border_color, custom) {
        (Border::VK_BORDER_COLOR_FLOAT_CUSTOM_EXT, Some(it)) => Components::Float(it.custom_border_color.float32),
        (Border::VK_BORDER_COLOR_INT_CUSTOM_EXT, Some(it)) => Components::Int(it.custom_border_color.int32),
        (Border::VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK, _) => Components::Float([0.0, 0.0, 0.0, 1.0]),
        (Border::VK_BORDER_COLOR_INT_OPAQUE_BLACK, _) => Components::Int([0, 0, 0, 1]),
        (Border::VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE, _) => Components::Float([1.0; 4]),
        (Border::VK_BORDER_COLOR_INT_OPAQUE_WHITE, _) => Components::Int([1; 4]),
        (Border::VK_BORDER_COLOR_INT_TRANSPARENT_BLACK, _) => Components::Int([0; 4]),
        _ => Components::Float([0.0; 4]),
    }
}
