//! The internal format that this driver gets in place of the one that the program asked for.

use glow as gl;
use rdc_core::{
    api::gl::GLenum,
    format::{Codec, Format, gl_stored_as},
    meaning::gl::{LegacyFormat, UNSWIZZLED},
};
use rdc_replay::{Result, fault};

use super::{Gl, checks::MOST_OBJECT_BYTES};

pub const BGRA8: u32 = GLenum::GL_BGRA8_EXT.0;
const INTENSITY: u32 = GLenum::GL_INTENSITY.0;
const HALF_FLOAT_OES: u32 = GLenum::GL_HALF_FLOAT_OES.0;
const ETC1_RGB8: u32 = GLenum::GL_ETC1_RGB8_OES.0;

/// The formats that compressed blocks decode to.
const DECODED: [u32; 7] = [gl::RGBA8, gl::SRGB8_ALPHA8, gl::RGBA16F, gl::R16, gl::R16_SNORM, gl::RG16, gl::RG16_SNORM];

/// How a texture is stored on this driver.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TexelFormat {
    /// The internal format that the program asked for.
    pub requested: u32,
    /// Always sized, so that a copy of the texture can be given the same.
    pub internal: u32,
    pub format: Format,
    /// Makes `internal` read as `requested` does.
    pub swizzle: [GLenum; 4],
    /// The compressed format that uploads are decoded from, because the driver lacks it.
    pub decoded_from: Option<Format>,
}

impl TexelFormat {
    /// `upload_type` is the data type of the first upload, where that decides what an unsized format holds, as on ES.
    pub fn new(gl: &Gl, requested: u32, upload_type: Option<u32>) -> Result<Self> {
        let legacy = LegacyFormat::of(GLenum(requested));
        let internal = legacy.map_or(requested, |legacy| legacy.stand_in.0);
        let swizzle = legacy.map_or(UNSWIZZLED, |legacy| legacy.stand_in_swizzle);
        let upload_type = upload_type.unwrap_or(gl::NONE);
        let internal = sized(internal, upload_type, gl.is_es);
        let format = Format::from_gl_internal(internal)
            .ok_or_else(|| fault!(Unsupported, "the format {} is not supported", GLenum(requested)))?;
        if format.codec().is_none_or(|codec| has_codec(gl, codec, format.is_srgb())) {
            return Ok(Self { requested, internal, format, swizzle, decoded_from: None });
        }

        let decoded = format.decompressed();
        let stand_in = DECODED.into_iter().find(|&plain| Format::from_gl_internal(plain) == Some(decoded));
        let internal =
            stand_in.ok_or_else(|| fault!(Unsupported, "this driver lacks the format {}", GLenum(requested)))?;
        Ok(Self { requested, internal, format: decoded, swizzle, decoded_from: Some(format) })
    }

    /// The same storage, read as it is stored.
    pub fn unswizzled(self) -> Self {
        Self { swizzle: UNSWIZZLED, ..self }
    }

    /// The pixel format and data type that match the storage exactly. `None` if it is compressed.
    pub fn transfer(&self) -> Option<Transfer> {
        Transfer::matching(self.internal)
    }

    /// The format of the blocks in a compressed upload.
    pub fn blocks(&self) -> Option<Format> {
        self.decoded_from.or(self.format.is_compressed().then_some(self.format))
    }
}

fn sized(internal: u32, upload_type: u32, is_es: bool) -> u32 {
    let by_type = |bytes, halves, floats| match upload_type {
        gl::HALF_FLOAT | HALF_FLOAT_OES => halves,
        gl::FLOAT => floats,
        _ => bytes,
    };
    match (internal, upload_type) {
        (gl::RGB, gl::UNSIGNED_SHORT_5_6_5) => gl::RGB565,
        (gl::RGBA, gl::UNSIGNED_SHORT_4_4_4_4) => gl::RGBA4,
        (gl::RGBA, gl::UNSIGNED_SHORT_5_5_5_1) => gl::RGB5_A1,
        (gl::RGBA, gl::UNSIGNED_INT_2_10_10_10_REV) | (gl::RGB10, _) => gl::RGB10_A2,
        (gl::RED | gl::COMPRESSED_RED, _) => by_type(gl::R8, gl::R16F, gl::R32F),
        (gl::RG | gl::COMPRESSED_RG, _) => by_type(gl::RG8, gl::RG16F, gl::RG32F),
        // GL 1.0 named a format by its number of channels.
        (gl::RGB | gl::RGB4 | gl::COMPRESSED_RGB | 3, _) => by_type(gl::RGB8, gl::RGB16F, gl::RGB32F),
        (gl::RGBA | gl::COMPRESSED_RGBA | 4, _) => by_type(gl::RGBA8, gl::RGBA16F, gl::RGBA32F),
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
        (ETC1_RGB8, _) => gl::COMPRESSED_RGB8_ETC2,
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

/// The `format` and `type` arguments of an upload, a clear or a readback.
#[derive(Clone, Copy, PartialEq)]
pub struct Transfer {
    pub format: u32,
    pub data_type: u32,
}

impl Transfer {
    pub fn new(format: GLenum, data_type: GLenum) -> Self {
        Self { format: format.0, data_type: data_type.0 }
    }

    /// The one in which RenderDoc stores an internal format. `None` if that is compressed.
    pub fn matching(internal: u32) -> Option<Self> {
        gl_stored_as(internal).map(|(format, data_type)| Self { format, data_type })
    }
}

/// A [`Transfer`] whose texel size is known, with legacy formats changed to those of their stand-ins.
#[derive(Clone, Copy, PartialEq)]
pub struct Pixels {
    pub format: u32,
    pub data_type: u32,
    pub layout: Format,
}

impl Pixels {
    pub fn new(Transfer { format, data_type }: Transfer) -> Result<Self> {
        let layout = Format::from_gl_pixels(format, data_type).ok_or_else(|| {
            fault!(Unsupported, "pixels of {} and {} are not supported", GLenum(format), GLenum(data_type))
        })?;
        let format = match format {
            gl::ALPHA | gl::LUMINANCE | INTENSITY => gl::RED,
            gl::LUMINANCE_ALPHA => gl::RG,
            gl::SRGB => gl::RGB,
            gl::SRGB_ALPHA => gl::RGBA,
            other => other,
        };
        let data_type = if data_type == HALF_FLOAT_OES { gl::HALF_FLOAT } else { data_type };
        Ok(Self { format, data_type, layout })
    }
}

/// The bytes of an image with tight rows, if it is within the limit.
pub fn image_bytes(format: Format, [width, height, depth]: [u32; 3]) -> Result<u64> {
    let bytes = format.image_bytes(width, height, depth).filter(|&bytes| bytes <= MOST_OBJECT_BYTES);
    bytes.ok_or_else(|| {
        fault!(Unsupported, "{width} x {height} x {depth} texels are past the limit of {MOST_OBJECT_BYTES} bytes")
    })
}
