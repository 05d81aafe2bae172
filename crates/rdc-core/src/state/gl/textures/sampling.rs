//! A texture's or a sampler object's parameters, in the model's terms.

use crate::{
    api::gl::GLenum,
    format::{Format, Numeric},
    meaning::gl::{Parameter, Parameters, Value, WRAPS},
    state::{Components, Filter, Origin, Sampling},
};

/// Parameters, and the call that last changed one.
#[derive(Clone, Default)]
pub struct TracedParameters {
    pub values: Parameters,
    pub origin: Origin,
}

impl TracedParameters {
    pub fn set(&mut self, parameters: impl IntoIterator<Item = Parameter>, target: GLenum, origin: Origin) {
        for parameter in parameters.into_iter().flat_map(Parameter::parts) {
            if self.values.set(parameter, target) {
                self.origin = origin;
            }
        }
    }

    /// `target` is `GL_NONE` for a sampler object. `sampled` is the format of the texels that it filters.
    pub fn sampling(&self, target: GLenum, sampled: Option<Format>) -> Sampling {
        let get = |name| self.values.get(name, target);
        let (min_filter, mip_filter) = minification(get(GLenum::GL_TEXTURE_MIN_FILTER).as_symbol());
        Sampling {
            min_filter,
            mag_filter: get(GLenum::GL_TEXTURE_MAG_FILTER).as_symbol().into(),
            mip_filter,
            reduction: get(GLenum::GL_TEXTURE_REDUCTION_MODE_EXT).as_symbol().into(),
            address: WRAPS.map(|name| get(name).as_symbol().into()),
            border: border(get(GLenum::GL_TEXTURE_BORDER_COLOR), sampled),
            compares: get(GLenum::GL_TEXTURE_COMPARE_MODE).as_symbol() != GLenum::GL_NONE,
            compare_op: get(GLenum::GL_TEXTURE_COMPARE_FUNC).as_symbol().into(),
            max_anisotropy: Some(get(GLenum::GL_TEXTURE_MAX_ANISOTROPY).as_float()).filter(|&most| most > 1.0),
            min_lod: get(GLenum::GL_TEXTURE_MIN_LOD).as_float(),
            max_lod: get(GLenum::GL_TEXTURE_MAX_LOD).as_float(),
            lod_bias: get(GLenum::GL_TEXTURE_LOD_BIAS).as_float(),
            is_unnormalised: false,
            is_seamless: get(GLenum::GL_TEXTURE_CUBE_MAP_SEAMLESS).as_integer() != 0,
            decodes_srgb: get(GLenum::GL_TEXTURE_SRGB_DECODE_EXT).as_symbol() != GLenum::GL_SKIP_DECODE_EXT,
            ycbcr: None,
        }
    }
}

/// The filters inside a mip and between mips.
fn minification(filter: GLenum) -> (Filter, Option<Filter>) {
    match filter {
        GLenum::GL_NEAREST_MIPMAP_NEAREST => (Filter::Nearest, Some(Filter::Nearest)),
        GLenum::GL_NEAREST_MIPMAP_LINEAR => (Filter::Nearest, Some(Filter::Linear)),
        GLenum::GL_LINEAR_MIPMAP_NEAREST => (Filter::Linear, Some(Filter::Nearest)),
        GLenum::GL_LINEAR_MIPMAP_LINEAR => (Filter::Linear, Some(Filter::Linear)),
        _ => (filter.into(), None),
    }
}

/// Drivers keep a border's bits, and RenderDoc saves those as floats. An integer texture reads them as integers.
fn border(value: Value, sampled: Option<Format>) -> Components {
    match (value, sampled.map(|format| format.numeric)) {
        (Value::Floats(floats), Some(Numeric::Uint)) => Components::Uint(floats.map(f32::to_bits)),
        (Value::Floats(floats), Some(Numeric::Sint)) => Components::Int(floats.map(|it| it.to_bits().cast_signed())),
        (Value::Floats(floats), _) => Components::Float(floats),
        (Value::Unsigned(integers), _) => Components::Uint(integers),
        (Value::Integer(_) | Value::Integers(_), _) => Components::Int(value.as_integers()),
    }
}
