//! Samplers.

use super::from_each;
use crate::{
    api::{d3d11::*, d3d12::*},
    state::model::*,
};

/// What a null sampler means on D3D11.
pub fn null_sampling() -> Sampling {
    Sampling {
        address: [AddressMode::ClampToEdge; 3],
        border: Components::Float([1.0; 4]),
        compare_op: CompareOp::Never,
        min_lod: f32::MIN,
        max_lod: f32::MAX,
        ..filtering(D3D11_FILTER::D3D11_FILTER_MIN_MAG_MIP_LINEAR.0, 1)
    }
}

/// Takes apart the bits that `D3D12_ENCODE_BASIC_FILTER` puts together.
fn filtering(bits: u32, max_anisotropy: u32) -> Sampling {
    let filter = |shift: u32| if bits >> shift & 1 == 0 { Filter::Nearest } else { Filter::Linear };
    let is_anisotropic = bits & 0x40 != 0;
    let reduction = bits >> 7 & 3;
    Sampling {
        min_filter: filter(4),
        mag_filter: filter(2),
        mip_filter: Some(filter(0)),
        max_anisotropy: is_anisotropic.then_some(max_anisotropy as f32),
        compares: reduction == 1,
        reduction: match reduction {
            2 => Reduction::Min,
            3 => Reduction::Max,
            _ => Reduction::Average,
        },
        ..Sampling::default()
    }
}

macro_rules! sampling {
    ($it:ident, $border:expr) => {
        Sampling {
            address: [$it.address_u, $it.address_v, $it.address_w].map(Into::into),
            border: $border,
            compare_op: $it.comparison_func.into(),
            min_lod: $it.min_lod,
            max_lod: $it.max_lod,
            lod_bias: $it.mip_lod_bias,
            ..filtering($it.filter.0, $it.max_anisotropy)
        }
    };
}

from_each! { Sampling:
    |it: D3D11_SAMPLER_DESC| sampling!(it, Components::Float(it.border_color));
    |it: D3D12_SAMPLER_DESC2| {
        // The capture holds either type of border as floats, bit for bit.
        let border = if it.flags.contains(D3D12_SAMPLER_FLAGS::D3D12_SAMPLER_FLAG_UINT_BORDER_COLOR) {
            Components::Uint(it.float_border_color.map(f32::to_bits))
        } else {
            Components::Float(it.float_border_color)
        };
        let is_unnormalised = it.flags.contains(D3D12_SAMPLER_FLAGS::D3D12_SAMPLER_FLAG_NON_NORMALIZED_COORDINATES);
        Self { is_unnormalised, ..sampling!(it, border) }
    };
}
