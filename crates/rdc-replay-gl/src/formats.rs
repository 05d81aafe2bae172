//! The internal format that this driver gets in place of the one that the program asked for.

use rdc_core::format::{Codec, Format, Numeric, gl_stored_as};

use super::prelude::*;

pub const BGRA8: u32 = GLenum::GL_BGRA8_EXT.0;
const INTENSITY: u32 = GLenum::GL_INTENSITY.0;
const HALF_FLOAT_OES: u32 = GLenum::GL_HALF_FLOAT_OES.0;
pub const UNSWIZZLED: [u32; 4] = [gl::RED, gl::GREEN, gl::BLUE, gl::ALPHA];

/// Core GL has no alpha, luminance or intensity. Each row has the unsized, 8-bit, 16-bit, half and float formats, and
/// the swizzle that makes red and green read as they do.
const LEGACY: [([u32; 5], [u32; 4]); 4] = [
    ([gl::ALPHA, 0x803C, 0x803E, 0x881C, 0x8816], [gl::ZERO, gl::ZERO, gl::ZERO, gl::RED]),
    ([gl::LUMINANCE, 0x8040, 0x8042, 0x881E, 0x8818], [gl::RED, gl::RED, gl::RED, gl::ONE]),
    ([INTENSITY, 0x804B, 0x804D, 0x881D, 0x8817], [gl::RED; 4]),
    ([gl::LUMINANCE_ALPHA, 0x8045, 0x8048, 0x881F, 0x8819], [gl::RED, gl::RED, gl::RED, gl::GREEN]),
];
const RED: [u32; 5] = [gl::RED, gl::R8, gl::R16, gl::R16F, gl::R32F];
const RED_GREEN: [u32; 5] = [gl::RG, gl::RG8, gl::RG16, gl::RG16F, gl::RG32F];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TexelFormat {
    pub asked: u32,
    /// Always sized, so that a copy of the texture can be given the same.
    pub internal: u32,
    pub format: Format,
    pub swizzle: [u32; 4],
    /// The compressed format that uploads are decoded from, because the driver lacks it.
    pub decoded_from: Option<Format>,
}

impl TexelFormat {
    /// `kind` is the type of the first upload, or 0. On ES it decides what an unsized format holds.
    pub fn new(gl: &Gl, asked: u32, kind: u32) -> Result<Self> {
        let legacy = LEGACY.iter().find_map(|(formats, swizzle)| {
            let width = formats.iter().position(|&format| format == asked)?;
            Some((if swizzle[3] == gl::GREEN { RED_GREEN[width] } else { RED[width] }, *swizzle))
        });
        let (internal, swizzle) = legacy.unwrap_or((asked, UNSWIZZLED));
        let internal = sized(internal, if gl.is_es { kind } else { 0 }, gl.is_es);
        let describe = |internal| {
            Format::from_gl_internal(internal).with_context(|| format!("the format {} is not supported", GLenum(asked)))
        };
        let format = describe(internal)?;
        if format.codec().is_none_or(|codec| has_codec(gl, codec, format.is_srgb())) {
            return Ok(Self { asked, internal, format, swizzle, decoded_from: None });
        }
        let plain = [gl::RGBA8, gl::SRGB8_ALPHA8, gl::RGBA16F, gl::R16, gl::R16_SNORM, gl::RG16, gl::RG16_SNORM];
        let stand_in = plain.into_iter().find(|&plain| Format::from_gl_internal(plain) == Some(format.decompressed()));
        let internal = stand_in.with_context(|| format!("this driver lacks the format {}", GLenum(asked)))?;
        Ok(Self { asked, internal, format: describe(internal)?, swizzle, decoded_from: Some(format) })
    }

    /// The pixel format and type that match it exactly. `None` if it is compressed.
    pub fn transfer(&self) -> Option<(u32, u32)> {
        gl_stored_as(self.internal)
    }

    /// The format of the blocks in a compressed upload.
    pub fn blocks(&self) -> Option<Format> {
        self.decoded_from.or(Some(self.format).filter(|format| format.is_compressed()))
    }

    /// What GLSL puts before `sampler2D` and `vec4` for it.
    pub fn glsl_prefix(&self) -> &'static str {
        match self.format.numeric {
            Numeric::Uint => "u",
            Numeric::Sint => "i",
            _ => "",
        }
    }
}

fn sized(internal: u32, kind: u32, is_es: bool) -> u32 {
    let (is_half, is_float) = (matches!(kind, gl::HALF_FLOAT | HALF_FLOAT_OES), kind == gl::FLOAT);
    let by_type =
        |[bytes, halves, floats]: [u32; 3]| [bytes, halves, floats][usize::from(is_half) + 2 * usize::from(is_float)];
    match (internal, kind) {
        (gl::RGB, gl::UNSIGNED_SHORT_5_6_5) => gl::RGB565,
        (gl::RGBA, gl::UNSIGNED_SHORT_4_4_4_4) => gl::RGBA4,
        (gl::RGBA, gl::UNSIGNED_SHORT_5_5_5_1) => gl::RGB5_A1,
        (gl::RGBA, gl::UNSIGNED_INT_2_10_10_10_REV) | (gl::RGB10, _) => gl::RGB10_A2,
        (gl::RED | gl::COMPRESSED_RED, _) => by_type([gl::R8, gl::R16F, gl::R32F]),
        (gl::RG | gl::COMPRESSED_RG, _) => by_type([gl::RG8, gl::RG16F, gl::RG32F]),
        (gl::RGB | gl::RGB4 | gl::COMPRESSED_RGB | 3, _) => by_type([gl::RGB8, gl::RGB16F, gl::RGB32F]),
        (gl::RGBA | gl::COMPRESSED_RGBA | 4, _) => by_type([gl::RGBA8, gl::RGBA16F, gl::RGBA32F]),
        (gl::SRGB | gl::COMPRESSED_SRGB, _) => gl::SRGB8,
        (gl::SRGB_ALPHA | gl::COMPRESSED_SRGB_ALPHA, _) => gl::SRGB8_ALPHA8,
        (gl::BGRA | BGRA8, _) if is_es => BGRA8,
        (gl::BGRA | BGRA8, _) => gl::RGBA8,
        (gl::DEPTH_COMPONENT, gl::UNSIGNED_SHORT) => gl::DEPTH_COMPONENT16,
        (gl::DEPTH_COMPONENT, gl::FLOAT) => gl::DEPTH_COMPONENT32F,
        (gl::DEPTH_COMPONENT, _) => gl::DEPTH_COMPONENT24,
        (gl::DEPTH_COMPONENT32, _) if is_es => gl::DEPTH_COMPONENT24,
        (gl::DEPTH_STENCIL, _) => gl::DEPTH24_STENCIL8,
        (gl::STENCIL | gl::STENCIL_INDEX | gl::STENCIL_INDEX1 | gl::STENCIL_INDEX4, _) => gl::STENCIL_INDEX8,
        // ETC2 reads ETC1's blocks, and every context here has it.
        _ if internal == GLenum::GL_ETC1_RGB8_OES.0 => gl::COMPRESSED_RGB8_ETC2,
        _ => internal,
    }
}

fn has_codec(gl: &Gl, codec: Codec, is_srgb: bool) -> bool {
    match codec {
        Codec::Bc1Rgb | Codec::Bc1 | Codec::Bc2 | Codec::Bc3 => {
            gl.has("EXT_texture_compression_s3tc")
                && (!is_srgb || gl.has("EXT_texture_sRGB EXT_texture_compression_s3tc_srgb"))
        }
        Codec::Bc4 | Codec::Bc5 => gl.has("4.3 EXT_texture_compression_rgtc"),
        Codec::Bc6h | Codec::Bc7 => gl.has("4.3 EXT_texture_compression_bptc"),
        Codec::Etc2Rgb | Codec::Etc2RgbA1 | Codec::Etc2Rgba | Codec::EacR | Codec::EacRg => true,
        Codec::Astc(..) => gl.has("KHR_texture_compression_astc_ldr"),
        Codec::Pvrtc(_) => gl.has("IMG_texture_compression_pvrtc"),
        _ => false,
    }
}

/// The format and type of an upload, as they go with the formats above.
#[derive(Clone, Copy, PartialEq)]
pub struct Pixels {
    pub format: u32,
    pub kind: u32,
    pub layout: Format,
}

impl Pixels {
    pub fn new(format: u32, kind: u32) -> Result<Self> {
        let layout = Format::from_gl_pixels(format, kind)
            .with_context(|| format!("pixels of {} and {} are not supported", GLenum(format), GLenum(kind)))?;
        let format = match format {
            gl::ALPHA | gl::LUMINANCE | INTENSITY => gl::RED,
            gl::LUMINANCE_ALPHA => gl::RG,
            gl::SRGB => gl::RGB,
            gl::SRGB_ALPHA => gl::RGBA,
            other => other,
        };
        Ok(Self { format, kind: if kind == HALF_FLOAT_OES { gl::HALF_FLOAT } else { kind }, layout })
    }
}

/// The bytes of an image with tight rows, if it is within the limit.
pub fn image_bytes(format: Format, [width, height, depth]: [u32; 3]) -> Result<u64> {
    let bytes = format.image_bytes(width, height, depth).filter(|&bytes| bytes <= OBJECT_BYTES);
    bytes.with_context(|| format!("{width} x {height} x {depth} texels are past the limit of {OBJECT_BYTES} bytes"))
}
