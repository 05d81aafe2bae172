//! How textures are filtered and addressed.

use alloc::rc::Rc;

use serde::Serialize;

use super::{AddressMode, CompareOp, Components, Filter, Origin, Reduction};
use crate::{
    Api, ResourceId,
    contents::{Matrix, Swizzle},
    state::Settings,
};

/// A sampler object, or the parameters that stand in for one.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Sampler {
    /// Null for a GL texture's own parameters, and on D3D12.
    pub id: ResourceId,
    /// What it does.
    pub sampling: Rc<Sampling>,
    /// `sampling` as named values, in the API's own words: those of [`Group::Sampler`](crate::state::Group::Sampler).
    #[serde(skip)]
    pub settings: Rc<Settings>,
}

impl Sampler {
    /// `origin` is the call that last changed it.
    pub(crate) fn new(api: Api, id: ResourceId, sampling: Sampling, origin: Origin) -> Self {
        let settings = Rc::new(Settings::of_sampling(api, &sampling, origin));
        Self { id, sampling: Rc::new(sampling), settings }
    }
}

/// How a texture is filtered and addressed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Sampling {
    /// Where a texel is smaller than a pixel.
    pub min_filter: Filter,
    /// Where it is larger.
    pub mag_filter: Filter,
    /// Between mips. `None` uses only the first, which only GL can ask for.
    pub mip_filter: Option<Filter>,
    /// How the filtered texels are combined.
    pub reduction: Reduction,
    /// For U, V and W.
    pub address: [AddressMode; 3],
    /// What lies outside the texture under [`AddressMode::ClampToBorder`].
    pub border: Components,
    /// Whether texels are compared with a reference.
    pub compares: bool,
    /// The reference is on its left.
    pub compare_op: CompareOp,
    /// `None` where filtering is not anisotropic.
    pub max_anisotropy: Option<f32>,
    /// The finest level of detail.
    pub min_lod: f32,
    /// The coarsest.
    pub max_lod: f32,
    /// Added to the level of detail.
    pub lod_bias: f32,
    /// Coordinates count texels, and do not run from 0 to 1.
    pub is_unnormalised: bool,
    /// Filtering crosses the edges of a cube's faces.
    pub is_seamless: bool,
    /// sRGB texels become linear. Only GL can turn that off.
    pub decodes_srgb: bool,
    /// How a Vulkan sampler turns video into colours.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ycbcr: Option<YcbcrSampling>,
}

/// What a sampler does with luma and chroma.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct YcbcrSampling {
    /// Where Cr, Y, Cb and alpha come from.
    pub swizzle: Swizzle,
    /// Luma is stretched from 0 to 1, and chroma from -0.5 to 0.5. Otherwise they stay as they are stored.
    pub expands_range: bool,
    /// The stored values use every code.
    pub is_full_range: bool,
    /// `None` leaves them as luma and chroma.
    pub matrix: Option<Matrix>,
    /// For a plane of chroma that has fewer texels than the luma.
    pub chroma_filter: Filter,
    /// Across and down: such chroma lies on the even texels, and not midway between two.
    pub is_cosited: [bool; 2],
}

impl Default for Sampling {
    fn default() -> Self {
        Self {
            min_filter: Filter::Nearest,
            mag_filter: Filter::Nearest,
            mip_filter: Some(Filter::Nearest),
            reduction: Reduction::Average,
            address: [AddressMode::Repeat; 3],
            border: Components::Float([0.0; 4]),
            compares: false,
            compare_op: CompareOp::LessOrEqual,
            max_anisotropy: None,
            min_lod: -1000.0,
            max_lod: 1000.0,
            lod_bias: 0.0,
            is_unnormalised: false,
            is_seamless: true,
            decodes_srgb: true,
            ycbcr: None,
        }
    }
}
