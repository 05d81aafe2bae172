//! The parameters that initial contents give a texture or a sampler.

use glow as gl;
use rdc_core::api::gl::{GLenum, SamplerInitialData, TextureStateInitialData};

use crate::objects::{
    parameters::{Parameter, SRGB_DECODE, SWIZZLES},
    textures::is_multisampled,
};

/// The first frame version that stores a sampler's anisotropy.
const SAMPLER_ANISOTROPY_VERSION: u64 = 0x23;

/// A symbol that the capturing driver lacked is stored as 0.
fn known_symbol(name: u32, GLenum(value): GLenum) -> Option<Parameter> {
    (value != 0).then(|| Parameter::symbol(name, value))
}

pub fn of_sampler(state: &SamplerInitialData, frame_version: u64) -> Vec<Parameter> {
    let mut parameters = sampling(state);
    if frame_version < SAMPLER_ANISOTROPY_VERSION {
        parameters.retain(|parameter| parameter.name != gl::TEXTURE_MAX_ANISOTROPY);
    }
    parameters
}

pub fn of_texture(state: &TextureStateInitialData, target: u32) -> Vec<Parameter> {
    let mut parameters = Vec::from_iter(known_symbol(gl::DEPTH_STENCIL_TEXTURE_MODE, state.depth_mode));
    if state.swizzle.iter().any(|source| source.0 != gl::ZERO) {
        let swizzle = SWIZZLES.into_iter().zip(state.swizzle);
        parameters.extend(swizzle.map(|(name, source)| Parameter::symbol(name, source.0)));
    }
    if is_multisampled(target) {
        return parameters;
    }

    parameters.extend(sampling(&own_sampler(state)));
    parameters.extend(known_symbol(SRGB_DECODE, state.srgb_decode));
    parameters.extend([
        Parameter::integer(gl::TEXTURE_CUBE_MAP_SEAMLESS, state.seamless),
        Parameter::integer(gl::TEXTURE_BASE_LEVEL, state.base_level),
        Parameter::integer(gl::TEXTURE_MAX_LEVEL, state.max_level),
    ]);
    if target == gl::TEXTURE_RECTANGLE {
        let of_mips = [gl::TEXTURE_MIN_LOD, gl::TEXTURE_MAX_LOD, gl::TEXTURE_BASE_LEVEL, gl::TEXTURE_MAX_LEVEL];
        parameters.retain(|parameter| !of_mips.contains(&parameter.name));
    }
    parameters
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
fn sampling(state: &SamplerInitialData) -> Vec<Parameter> {
    let [wrap_r, wrap_s, wrap_t] = state.wrap;
    let parameters = [
        known_symbol(gl::TEXTURE_MIN_FILTER, state.min_filter),
        known_symbol(gl::TEXTURE_MAG_FILTER, state.mag_filter),
        known_symbol(gl::TEXTURE_WRAP_R, wrap_r),
        known_symbol(gl::TEXTURE_WRAP_S, wrap_s),
        known_symbol(gl::TEXTURE_WRAP_T, wrap_t),
        known_symbol(gl::TEXTURE_COMPARE_FUNC, state.compare_func),
        Some(Parameter::symbol(gl::TEXTURE_COMPARE_MODE, state.compare_mode.0)),
        Some(Parameter::float(gl::TEXTURE_MIN_LOD, state.min_lod)),
        Some(Parameter::float(gl::TEXTURE_MAX_LOD, state.max_lod)),
        Some(Parameter::float(gl::TEXTURE_LOD_BIAS, state.lod_bias)),
        Some(Parameter::floats(gl::TEXTURE_BORDER_COLOR, state.border)),
        (state.max_aniso >= 1.0).then(|| Parameter::float(gl::TEXTURE_MAX_ANISOTROPY, state.max_aniso)),
    ];
    parameters.into_iter().flatten().collect()
}
