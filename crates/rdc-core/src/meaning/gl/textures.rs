//! Texture targets, the uniforms that read them, and the formats that core GL lacks.

use crate::{api::gl::GLenum as Gl, contents::Dimension};

/// The number of a unit such as `GL_TEXTURE3`.
pub fn unit_number(unit: Gl) -> u32 {
    unit.0.wrapping_sub(Gl::GL_TEXTURE0.0)
}

/// The cube face that a call's target names, if it is one.
pub fn cube_face(target: Gl) -> Option<u32> {
    target.0.checked_sub(Gl::GL_TEXTURE_CUBE_MAP_POSITIVE_X.0).filter(|&face| face < 6)
}

/// The kind of texture that a call's target means. An external image is captured as plain texels.
pub fn texture_target(call_target: Gl) -> Gl {
    match call_target {
        _ if cube_face(call_target).is_some() => Gl::GL_TEXTURE_CUBE_MAP,
        Gl::GL_TEXTURE_EXTERNAL_OES | Gl::GL_RENDERBUFFER => Gl::GL_TEXTURE_2D,
        _ => call_target,
    }
}

/// Whether a target's textures have samples, and so no mips or filters.
pub fn is_multisampled(target: Gl) -> bool {
    matches!(target, Gl::GL_TEXTURE_2D_MULTISAMPLE | Gl::GL_TEXTURE_2D_MULTISAMPLE_ARRAY)
}

/// How a target's textures are addressed. `None` for buffer textures, and for what is no target.
pub fn dimension(target: Gl) -> Option<Dimension> {
    Some(match target {
        Gl::GL_TEXTURE_1D => Dimension::D1,
        Gl::GL_TEXTURE_1D_ARRAY => Dimension::D1Array,
        Gl::GL_TEXTURE_2D | Gl::GL_TEXTURE_2D_MULTISAMPLE => Dimension::D2,
        Gl::GL_TEXTURE_2D_ARRAY | Gl::GL_TEXTURE_2D_MULTISAMPLE_ARRAY => Dimension::D2Array,
        Gl::GL_TEXTURE_3D => Dimension::D3,
        Gl::GL_TEXTURE_CUBE_MAP => Dimension::Cube,
        Gl::GL_TEXTURE_CUBE_MAP_ARRAY => Dimension::CubeArray,
        Gl::GL_TEXTURE_RECTANGLE => Dimension::Rectangle,
        _ => return None,
    })
}

/// The target that a uniform of this type samples. `None` if it is no sampler.
pub fn sampled_target(uniform_type: Gl) -> Option<Gl> {
    Some(match uniform_type {
        Gl::GL_SAMPLER_1D | Gl::GL_SAMPLER_1D_SHADOW | Gl::GL_INT_SAMPLER_1D | Gl::GL_UNSIGNED_INT_SAMPLER_1D => {
            Gl::GL_TEXTURE_1D
        }
        Gl::GL_SAMPLER_1D_ARRAY
        | Gl::GL_SAMPLER_1D_ARRAY_SHADOW
        | Gl::GL_INT_SAMPLER_1D_ARRAY
        | Gl::GL_UNSIGNED_INT_SAMPLER_1D_ARRAY => Gl::GL_TEXTURE_1D_ARRAY,
        Gl::GL_SAMPLER_2D
        | Gl::GL_SAMPLER_2D_SHADOW
        | Gl::GL_INT_SAMPLER_2D
        | Gl::GL_UNSIGNED_INT_SAMPLER_2D
        | Gl::GL_SAMPLER_EXTERNAL_OES => Gl::GL_TEXTURE_2D,
        Gl::GL_SAMPLER_2D_ARRAY
        | Gl::GL_SAMPLER_2D_ARRAY_SHADOW
        | Gl::GL_INT_SAMPLER_2D_ARRAY
        | Gl::GL_UNSIGNED_INT_SAMPLER_2D_ARRAY => Gl::GL_TEXTURE_2D_ARRAY,
        Gl::GL_SAMPLER_2D_RECT
        | Gl::GL_SAMPLER_2D_RECT_SHADOW
        | Gl::GL_INT_SAMPLER_2D_RECT
        | Gl::GL_UNSIGNED_INT_SAMPLER_2D_RECT => Gl::GL_TEXTURE_RECTANGLE,
        Gl::GL_SAMPLER_2D_MULTISAMPLE
        | Gl::GL_INT_SAMPLER_2D_MULTISAMPLE
        | Gl::GL_UNSIGNED_INT_SAMPLER_2D_MULTISAMPLE => Gl::GL_TEXTURE_2D_MULTISAMPLE,
        Gl::GL_SAMPLER_2D_MULTISAMPLE_ARRAY
        | Gl::GL_INT_SAMPLER_2D_MULTISAMPLE_ARRAY
        | Gl::GL_UNSIGNED_INT_SAMPLER_2D_MULTISAMPLE_ARRAY => Gl::GL_TEXTURE_2D_MULTISAMPLE_ARRAY,
        Gl::GL_SAMPLER_3D | Gl::GL_INT_SAMPLER_3D | Gl::GL_UNSIGNED_INT_SAMPLER_3D => Gl::GL_TEXTURE_3D,
        Gl::GL_SAMPLER_CUBE
        | Gl::GL_SAMPLER_CUBE_SHADOW
        | Gl::GL_INT_SAMPLER_CUBE
        | Gl::GL_UNSIGNED_INT_SAMPLER_CUBE => Gl::GL_TEXTURE_CUBE_MAP,
        Gl::GL_SAMPLER_CUBE_MAP_ARRAY
        | Gl::GL_SAMPLER_CUBE_MAP_ARRAY_SHADOW
        | Gl::GL_INT_SAMPLER_CUBE_MAP_ARRAY
        | Gl::GL_UNSIGNED_INT_SAMPLER_CUBE_MAP_ARRAY => Gl::GL_TEXTURE_CUBE_MAP_ARRAY,
        Gl::GL_SAMPLER_BUFFER | Gl::GL_INT_SAMPLER_BUFFER | Gl::GL_UNSIGNED_INT_SAMPLER_BUFFER => Gl::GL_TEXTURE_BUFFER,
        _ => return None,
    })
}

/// Whether a uniform of this type names an image unit.
pub fn is_image(uniform_type: Gl) -> bool {
    (Gl::GL_IMAGE_1D..=Gl::GL_UNSIGNED_INT_IMAGE_2D_MULTISAMPLE_ARRAY).contains(&uniform_type)
}

/// The swizzle that changes nothing.
pub const UNSWIZZLED: [Gl; 4] = [Gl::GL_RED, Gl::GL_GREEN, Gl::GL_BLUE, Gl::GL_ALPHA];

/// A channel of a swizzle that lies over another: what `source` reads from texels that `under` has swizzled.
pub fn swizzled(source: Gl, under: [Gl; 4]) -> Gl {
    UNSWIZZLED.iter().position(|&channel| channel == source).map_or(source, |channel| under[channel])
}

/// An alpha, luminance or intensity format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LegacyFormat {
    /// What a shader reads, where red is the luminance or intensity.
    pub swizzle: [Gl; 4],
    /// The red, or red and green, format that has the same bytes.
    pub stand_in: Gl,
    /// Makes the stand-in read as this format does.
    pub stand_in_swizzle: [Gl; 4],
}

/// The formats of one set of channels: unsized, 8-bit, 16-bit, half and float.
type Family = [Gl; 5];

const RED: Family = [Gl::GL_RED, Gl::GL_R8, Gl::GL_R16, Gl::GL_R16F, Gl::GL_R32F];
const RED_GREEN: Family = [Gl::GL_RG, Gl::GL_RG8, Gl::GL_RG16, Gl::GL_RG16F, Gl::GL_RG32F];
const ALPHA: Family = [Gl::GL_ALPHA, Gl::GL_ALPHA8, Gl::GL_ALPHA16, Gl::GL_ALPHA16F_ARB, Gl::GL_ALPHA32F_ARB];
const LUMINANCE: Family =
    [Gl::GL_LUMINANCE, Gl::GL_LUMINANCE8, Gl::GL_LUMINANCE16, Gl::GL_LUMINANCE16F_ARB, Gl::GL_LUMINANCE32F_ARB];
const INTENSITY: Family =
    [Gl::GL_INTENSITY, Gl::GL_INTENSITY8, Gl::GL_INTENSITY16, Gl::GL_INTENSITY16F_ARB, Gl::GL_INTENSITY32F_ARB];
const LUMINANCE_ALPHA: Family = [
    Gl::GL_LUMINANCE_ALPHA,
    Gl::GL_LUMINANCE8_ALPHA8,
    Gl::GL_LUMINANCE16_ALPHA16,
    Gl::GL_LUMINANCE_ALPHA16F_ARB,
    Gl::GL_LUMINANCE_ALPHA32F_ARB,
];

impl LegacyFormat {
    /// `None` for any other internal format.
    pub fn of(internal_format: Gl) -> Option<Self> {
        let [red, green, blue, alpha] = UNSWIZZLED;
        // A stand-in keeps alpha in its last channel.
        let among = |formats: Family, swizzle: [Gl; 4], stand_ins: Family, last_channel| {
            let width = formats.iter().position(|&format| format == internal_format)?;
            let stand_in_swizzle = swizzle.map(|source| swizzled(source, [red, green, blue, last_channel]));
            Some(Self { swizzle, stand_in: stand_ins[width], stand_in_swizzle })
        };
        among(ALPHA, [Gl::GL_ZERO, Gl::GL_ZERO, Gl::GL_ZERO, alpha], RED, red)
            .or_else(|| among(LUMINANCE, [red, red, red, Gl::GL_ONE], RED, red))
            .or_else(|| among(INTENSITY, [red; 4], RED, red))
            .or_else(|| among(LUMINANCE_ALPHA, [red, red, red, alpha], RED_GREEN, green))
    }
}
