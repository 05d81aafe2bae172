//! Lists a sampler's values. GL and D3D each fold several filters into one name.

use alloc::{vec, vec::Vec};

use super::{
    Entry, Setting, Settings, Value,
    symbols::{Term, symbol},
};
use crate::{
    Api,
    api::{d3d11::D3D11_FILTER, d3d12::D3D12_FILTER, gl::GLenum, vulkan::VkSamplerMipmapMode},
    state::model::*,
};

impl Settings {
    pub(in crate::state) fn of_sampling(api: Api, it: &Sampling, origin: Origin) -> Self {
        let mut values = filters(api, it);
        let axes = [Setting::WrapU, Setting::WrapV, Setting::WrapW];
        values.extend(axes.into_iter().zip(it.address.map(|mode| mode.shown(api))));
        values.extend([
            (Setting::Compare, Value::Flag(it.compares)),
            (Setting::CompareFunction, it.compare_op.shown(api)),
            (Setting::Anisotropy, Value::numbers(&[it.max_anisotropy.unwrap_or(1.0)])),
            (Setting::MinLod, Value::numbers(&[it.min_lod])),
            (Setting::MaxLod, Value::numbers(&[it.max_lod])),
            (Setting::LodBias, Value::numbers(&[it.lod_bias])),
            (Setting::Border, Value::numbers(&it.border.to_f32())),
            (Setting::Reduction, it.reduction.shown(api)),
            (Setting::Unnormalised, Value::Flag(it.is_unnormalised)),
            (Setting::Seamless, Value::Flag(it.is_seamless)),
            (Setting::SrgbDecode, Value::Flag(it.decodes_srgb)),
        ]);
        Self(values.into_iter().map(|(setting, value)| Entry { setting, index: 0, value, origin }).collect())
    }
}

fn filters(api: Api, it: &Sampling) -> Vec<(Setting, Value)> {
    let magnification = (Setting::MagFilter, it.mag_filter.shown(api));
    match api {
        Api::D3d11 => vec![(Setting::Filter, Value::symbol(D3D11_FILTER(d3d_filter(it))))],
        Api::D3d12 => vec![(Setting::Filter, Value::symbol(D3D12_FILTER(d3d_filter(it))))],
        Api::Gl => vec![(Setting::MinFilter, gl_minification(it)), magnification],
        _ => {
            let mut values = vec![(Setting::MinFilter, it.min_filter.shown(api)), magnification];
            let mips = it.mip_filter.and_then(symbol::<VkSamplerMipmapMode>);
            values.extend(mips.map(|mode| (Setting::MipFilter, mode)));
            values
        }
    }
}

fn gl_minification(it: &Sampling) -> Value {
    Value::symbol(match (it.min_filter, it.mip_filter) {
        (Filter::Nearest, Some(Filter::Nearest)) => GLenum::GL_NEAREST_MIPMAP_NEAREST,
        (Filter::Nearest, Some(Filter::Linear)) => GLenum::GL_NEAREST_MIPMAP_LINEAR,
        (Filter::Linear, Some(Filter::Nearest)) => GLenum::GL_LINEAR_MIPMAP_NEAREST,
        (Filter::Linear, Some(Filter::Linear)) => GLenum::GL_LINEAR_MIPMAP_LINEAR,
        (filter, _) => return filter.shown(Api::Gl),
    })
}

/// The bits of `D3D12_ENCODE_BASIC_FILTER`, and of its anisotropic form.
fn d3d_filter(it: &Sampling) -> u32 {
    let is_linear = |filter| u32::from(filter == Filter::Linear);
    let reduction = match it.reduction {
        Reduction::Min => 2,
        Reduction::Max => 3,
        _ => u32::from(it.compares),
    };
    let filters = is_linear(it.min_filter) << 4 | is_linear(it.mag_filter) << 2 | it.mip_filter.map_or(0, is_linear);
    reduction << 7 | u32::from(it.max_anisotropy.is_some()) << 6 | filters
}
