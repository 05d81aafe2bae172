//! The parameters that initial contents give a texture or a sampler.

use alloc::vec::Vec;

use super::{Parameter, SWIZZLES, Value, is_es, is_multisampled};
use crate::{
    Capture,
    api::gl::{GLenum, SamplerInitialData, TextureStateInitialData},
};

/// The first frame version that stores a sampler's anisotropy.
const SAMPLER_ANISOTROPY_VERSION: u64 = 0x23;

/// The parameters of a saved sampler.
pub fn saved_sampler_parameters(saved: &SamplerInitialData, capture: &Capture) -> Vec<Parameter> {
    let mut parameters = sampling(saved, capture);
    if capture.version() < SAMPLER_ANISOTROPY_VERSION {
        parameters.retain(|parameter| parameter.name != GLenum::GL_TEXTURE_MAX_ANISOTROPY);
    }
    parameters
}

/// The parameters of a saved texture. RenderDoc saves none for a buffer texture, or for one with no storage.
pub fn saved_texture_parameters(saved: &TextureStateInitialData, capture: &Capture) -> Vec<Parameter> {
    if saved.internal_format == GLenum::GL_NONE || saved.target == GLenum::GL_TEXTURE_BUFFER {
        return Vec::new();
    }
    let mut parameters = Vec::from_iter(known_symbol(GLenum::GL_DEPTH_STENCIL_TEXTURE_MODE, saved.depth_mode));
    if saved.swizzle != [GLenum::GL_NONE; 4] {
        let swizzle = SWIZZLES.into_iter().zip(saved.swizzle);
        parameters.extend(swizzle.map(|(name, source)| Parameter::symbol(name, source)));
    }
    if is_multisampled(saved.target) {
        return parameters;
    }

    parameters.extend(sampling(&own_sampler(saved), capture));
    parameters.extend(known_symbol(GLenum::GL_TEXTURE_SRGB_DECODE_EXT, saved.srgb_decode));
    parameters.push(Parameter::integer(GLenum::GL_TEXTURE_CUBE_MAP_SEAMLESS, saved.seamless));
    if saved.target == GLenum::GL_TEXTURE_RECTANGLE {
        parameters.retain(|it| !matches!(it.name, GLenum::GL_TEXTURE_MIN_LOD | GLenum::GL_TEXTURE_MAX_LOD));
    } else {
        parameters.push(Parameter::integer(GLenum::GL_TEXTURE_BASE_LEVEL, saved.base_level));
        parameters.push(Parameter::integer(GLenum::GL_TEXTURE_MAX_LEVEL, saved.max_level));
    }
    parameters
}

/// A symbol that the capturing driver lacked is stored as 0.
fn known_symbol(name: GLenum, value: GLenum) -> Option<Parameter> {
    (value != GLenum::GL_NONE).then(|| Parameter::symbol(name, value))
}

/// The part of a texture's state that a sampler has too.
fn own_sampler(texture: &TextureStateInitialData) -> SamplerInitialData {
    let mut sampler = SamplerInitialData::default();
    sampler.border = texture.border;
    sampler.compare_func = texture.compare_func;
    sampler.compare_mode = texture.compare_mode;
    sampler.lod_bias = texture.lod_bias;
    sampler.min_lod = texture.min_lod;
    sampler.max_lod = texture.max_lod;
    sampler.min_filter = texture.min_filter;
    sampler.mag_filter = texture.mag_filter;
    sampler.max_aniso = texture.max_aniso;
    sampler.wrap = texture.wrap;
    sampler
}

/// The parameters that textures and samplers share.
fn sampling(saved: &SamplerInitialData, capture: &Capture) -> Vec<Parameter> {
    let [wrap_r, wrap_s, wrap_t] = saved.wrap;
    // RenderDoc saves white where it takes an ES driver to have no borders. The recorded calls then know better.
    let has_border = !is_es(capture) || saved.border != [1.0; 4];
    let parameters = [
        known_symbol(GLenum::GL_TEXTURE_MIN_FILTER, saved.min_filter),
        known_symbol(GLenum::GL_TEXTURE_MAG_FILTER, saved.mag_filter),
        known_symbol(GLenum::GL_TEXTURE_WRAP_R, wrap_r),
        known_symbol(GLenum::GL_TEXTURE_WRAP_S, wrap_s),
        known_symbol(GLenum::GL_TEXTURE_WRAP_T, wrap_t),
        known_symbol(GLenum::GL_TEXTURE_COMPARE_FUNC, saved.compare_func),
        Some(Parameter::symbol(GLenum::GL_TEXTURE_COMPARE_MODE, saved.compare_mode)),
        Some(Parameter::float(GLenum::GL_TEXTURE_MIN_LOD, saved.min_lod)),
        Some(Parameter::float(GLenum::GL_TEXTURE_MAX_LOD, saved.max_lod)),
        Some(Parameter::float(GLenum::GL_TEXTURE_LOD_BIAS, saved.lod_bias)),
        has_border.then_some(Parameter { name: GLenum::GL_TEXTURE_BORDER_COLOR, value: Value::Floats(saved.border) }),
        (saved.max_aniso >= 1.0).then(|| Parameter::float(GLenum::GL_TEXTURE_MAX_ANISOTROPY, saved.max_aniso)),
    ];
    parameters.into_iter().flatten().collect()
}
