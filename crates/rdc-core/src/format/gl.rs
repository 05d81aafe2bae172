//! GL's internal formats, its pairs of pixel format and type, and its vertex attribute types.

use super::{Codec::*, Fields, Format, Layout, Numeric, Numeric::*, vulkan::ASTC_BLOCKS};
use crate::api::gl::GLenum as Gl;

const COLOURS: [Gl; 4] = [Gl::GL_RED, Gl::GL_RG, Gl::GL_RGB, Gl::GL_RGBA];
const INTEGERS: [Gl; 4] = [Gl::GL_RED_INTEGER, Gl::GL_RG_INTEGER, Gl::GL_RGB_INTEGER, Gl::GL_RGBA_INTEGER];

/// Internal formats of one to four channels, their pixel formats, and their type.
const REGULAR: &[([Gl; 4], [Gl; 4], Gl)] = &[
    (COLOURS, COLOURS, Gl::GL_UNSIGNED_BYTE),
    (INTEGERS, INTEGERS, Gl::GL_BYTE),
    (SRGB, COLOURS, Gl::GL_UNSIGNED_BYTE),
    ([Gl::GL_R8, Gl::GL_RG8, Gl::GL_RGB8, Gl::GL_RGBA8], COLOURS, Gl::GL_UNSIGNED_BYTE),
    ([Gl::GL_R8_SNORM, Gl::GL_RG8_SNORM, Gl::GL_RGB8_SNORM, Gl::GL_RGBA8_SNORM], COLOURS, Gl::GL_BYTE),
    ([Gl::GL_R16, Gl::GL_RG16, Gl::GL_RGB16, Gl::GL_RGBA16], COLOURS, Gl::GL_UNSIGNED_SHORT),
    ([Gl::GL_R16_SNORM, Gl::GL_RG16_SNORM, Gl::GL_RGB16_SNORM, Gl::GL_RGBA16_SNORM], COLOURS, Gl::GL_SHORT),
    ([Gl::GL_R16F, Gl::GL_RG16F, Gl::GL_RGB16F, Gl::GL_RGBA16F], COLOURS, Gl::GL_HALF_FLOAT),
    ([Gl::GL_R32F, Gl::GL_RG32F, Gl::GL_RGB32F, Gl::GL_RGBA32F], COLOURS, Gl::GL_FLOAT),
    ([Gl::GL_R8UI, Gl::GL_RG8UI, Gl::GL_RGB8UI, Gl::GL_RGBA8UI], INTEGERS, Gl::GL_UNSIGNED_BYTE),
    ([Gl::GL_R8I, Gl::GL_RG8I, Gl::GL_RGB8I, Gl::GL_RGBA8I], INTEGERS, Gl::GL_BYTE),
    ([Gl::GL_R16UI, Gl::GL_RG16UI, Gl::GL_RGB16UI, Gl::GL_RGBA16UI], INTEGERS, Gl::GL_UNSIGNED_SHORT),
    ([Gl::GL_R16I, Gl::GL_RG16I, Gl::GL_RGB16I, Gl::GL_RGBA16I], INTEGERS, Gl::GL_SHORT),
    ([Gl::GL_R32UI, Gl::GL_RG32UI, Gl::GL_RGB32UI, Gl::GL_RGBA32UI], INTEGERS, Gl::GL_UNSIGNED_INT),
    ([Gl::GL_R32I, Gl::GL_RG32I, Gl::GL_RGB32I, Gl::GL_RGBA32I], INTEGERS, Gl::GL_INT),
];
const SRGB: [Gl; 4] = [Gl::GL_SR8_EXT, Gl::GL_SRG8_EXT, Gl::GL_SRGB8, Gl::GL_SRGB8_ALPHA8];

/// The pixel format and type in which a capture holds the initial contents of a texture with this internal format.
/// `None` for a compressed format, whose blocks are stored as they are.
pub fn gl_stored_as(internal_format: u32) -> Option<(u32, u32)> {
    let internal = Gl(internal_format);
    let (format, kind) = match internal {
        Gl::GL_SRGB => (Gl::GL_RGB, Gl::GL_UNSIGNED_BYTE),
        Gl::GL_SRGB_ALPHA | Gl::GL_RGBA2 => (Gl::GL_RGBA, Gl::GL_UNSIGNED_BYTE),
        Gl::GL_BGRA | Gl::GL_BGRA8_EXT => (Gl::GL_BGRA, Gl::GL_UNSIGNED_BYTE),
        Gl::GL_R3_G3_B2 => (Gl::GL_RGB, Gl::GL_UNSIGNED_BYTE_3_3_2),
        Gl::GL_RGB4 => (Gl::GL_RGB, Gl::GL_UNSIGNED_SHORT_4_4_4_4),
        Gl::GL_RGBA4 => (Gl::GL_RGBA, Gl::GL_UNSIGNED_SHORT_4_4_4_4),
        Gl::GL_RGB5 | Gl::GL_RGB565 => (Gl::GL_RGB, Gl::GL_UNSIGNED_SHORT_5_6_5),
        Gl::GL_RGB5_A1 => (Gl::GL_RGBA, Gl::GL_UNSIGNED_SHORT_5_5_5_1),
        Gl::GL_RGB10 => (Gl::GL_RGB, Gl::GL_UNSIGNED_INT_10_10_10_2),
        Gl::GL_RGB10_A2 => (Gl::GL_RGBA, Gl::GL_UNSIGNED_INT_2_10_10_10_REV),
        Gl::GL_RGB10_A2UI => (Gl::GL_RGBA_INTEGER, Gl::GL_UNSIGNED_INT_2_10_10_10_REV),
        Gl::GL_RGB12 => (Gl::GL_RGB, Gl::GL_UNSIGNED_SHORT),
        Gl::GL_RGBA12 => (Gl::GL_RGBA, Gl::GL_UNSIGNED_SHORT),
        Gl::GL_R11F_G11F_B10F => (Gl::GL_RGB, Gl::GL_UNSIGNED_INT_10F_11F_11F_REV),
        Gl::GL_RGB9_E5 => (Gl::GL_RGB, Gl::GL_UNSIGNED_INT_5_9_9_9_REV),
        Gl::GL_ALPHA | Gl::GL_ALPHA8 => (Gl::GL_ALPHA, Gl::GL_UNSIGNED_BYTE),
        Gl::GL_LUMINANCE | Gl::GL_LUMINANCE8 => (Gl::GL_LUMINANCE, Gl::GL_UNSIGNED_BYTE),
        Gl::GL_LUMINANCE_ALPHA | Gl::GL_LUMINANCE8_ALPHA8 => (Gl::GL_LUMINANCE_ALPHA, Gl::GL_UNSIGNED_BYTE),
        Gl::GL_INTENSITY | Gl::GL_INTENSITY8 => (Gl::GL_INTENSITY, Gl::GL_UNSIGNED_BYTE),
        Gl::GL_DEPTH_COMPONENT16 => (Gl::GL_DEPTH_COMPONENT, Gl::GL_UNSIGNED_SHORT),
        Gl::GL_DEPTH_COMPONENT | Gl::GL_DEPTH_COMPONENT24 | Gl::GL_DEPTH_COMPONENT32 => {
            (Gl::GL_DEPTH_COMPONENT, Gl::GL_UNSIGNED_INT)
        }
        Gl::GL_DEPTH_COMPONENT32F => (Gl::GL_DEPTH_COMPONENT, Gl::GL_FLOAT),
        Gl::GL_DEPTH24_STENCIL8 => (Gl::GL_DEPTH_STENCIL, Gl::GL_UNSIGNED_INT_24_8),
        Gl::GL_DEPTH_STENCIL | Gl::GL_DEPTH32F_STENCIL8 => {
            (Gl::GL_DEPTH_STENCIL, Gl::GL_FLOAT_32_UNSIGNED_INT_24_8_REV)
        }
        Gl::GL_STENCIL_INDEX | Gl::GL_STENCIL_INDEX1 | Gl::GL_STENCIL_INDEX4 | Gl::GL_STENCIL_INDEX8 => {
            (Gl::GL_STENCIL_INDEX, Gl::GL_UNSIGNED_BYTE)
        }
        Gl::GL_STENCIL_INDEX16 => (Gl::GL_STENCIL_INDEX, Gl::GL_UNSIGNED_SHORT),
        _ => REGULAR.iter().find_map(|(internals, formats, kind)| {
            Some((formats[internals.iter().position(|&known| known == internal)?], *kind))
        })?,
    };
    Some((format.0, kind.0))
}

fn compressed(internal: Gl) -> Option<Format> {
    let astc = |first: Gl| ASTC_BLOCKS.get(internal.0.checked_sub(first.0)? as usize).map(|&[x, y]| Astc(x, y));
    let (codec, numeric) = match internal {
        Gl::GL_COMPRESSED_RGB_S3TC_DXT1_EXT => (Bc1Rgb, Unorm),
        Gl::GL_COMPRESSED_SRGB_S3TC_DXT1_EXT => (Bc1Rgb, Srgb),
        Gl::GL_COMPRESSED_RGBA_S3TC_DXT1_EXT => (Bc1, Unorm),
        Gl::GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT1_EXT => (Bc1, Srgb),
        Gl::GL_COMPRESSED_RGBA_S3TC_DXT3_EXT => (Bc2, Unorm),
        Gl::GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT3_EXT => (Bc2, Srgb),
        Gl::GL_COMPRESSED_RGBA_S3TC_DXT5_EXT => (Bc3, Unorm),
        Gl::GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT => (Bc3, Srgb),
        Gl::GL_COMPRESSED_RED_RGTC1 => (Bc4, Unorm),
        Gl::GL_COMPRESSED_SIGNED_RED_RGTC1 => (Bc4, Snorm),
        Gl::GL_COMPRESSED_RG_RGTC2 => (Bc5, Unorm),
        Gl::GL_COMPRESSED_SIGNED_RG_RGTC2 => (Bc5, Snorm),
        Gl::GL_COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT => (Bc6h, Ufloat),
        Gl::GL_COMPRESSED_RGB_BPTC_SIGNED_FLOAT => (Bc6h, Float),
        Gl::GL_COMPRESSED_RGBA_BPTC_UNORM => (Bc7, Unorm),
        Gl::GL_COMPRESSED_SRGB_ALPHA_BPTC_UNORM => (Bc7, Srgb),
        Gl::GL_ETC1_RGB8_OES | Gl::GL_COMPRESSED_RGB8_ETC2 => (Etc2Rgb, Unorm),
        Gl::GL_COMPRESSED_SRGB8_ETC2 => (Etc2Rgb, Srgb),
        Gl::GL_COMPRESSED_RGB8_PUNCHTHROUGH_ALPHA1_ETC2 => (Etc2RgbA1, Unorm),
        Gl::GL_COMPRESSED_SRGB8_PUNCHTHROUGH_ALPHA1_ETC2 => (Etc2RgbA1, Srgb),
        Gl::GL_COMPRESSED_RGBA8_ETC2_EAC => (Etc2Rgba, Unorm),
        Gl::GL_COMPRESSED_SRGB8_ALPHA8_ETC2_EAC => (Etc2Rgba, Srgb),
        Gl::GL_COMPRESSED_R11_EAC => (EacR, Unorm),
        Gl::GL_COMPRESSED_SIGNED_R11_EAC => (EacR, Snorm),
        Gl::GL_COMPRESSED_RG11_EAC => (EacRg, Unorm),
        Gl::GL_COMPRESSED_SIGNED_RG11_EAC => (EacRg, Snorm),
        Gl::GL_COMPRESSED_RGB_PVRTC_2BPPV1_IMG | Gl::GL_COMPRESSED_RGBA_PVRTC_2BPPV1_IMG => (Pvrtc(2), Unorm),
        Gl::GL_COMPRESSED_RGB_PVRTC_4BPPV1_IMG | Gl::GL_COMPRESSED_RGBA_PVRTC_4BPPV1_IMG => (Pvrtc(4), Unorm),
        Gl::GL_COMPRESSED_SRGB_PVRTC_2BPPV1_EXT | Gl::GL_COMPRESSED_SRGB_ALPHA_PVRTC_2BPPV1_EXT => (Pvrtc(2), Srgb),
        Gl::GL_COMPRESSED_SRGB_PVRTC_4BPPV1_EXT | Gl::GL_COMPRESSED_SRGB_ALPHA_PVRTC_4BPPV1_EXT => (Pvrtc(4), Srgb),
        _ => match astc(Gl::GL_COMPRESSED_RGBA_ASTC_4x4) {
            Some(codec) => (codec, Unorm),
            None => (astc(Gl::GL_COMPRESSED_SRGB8_ALPHA8_ASTC_4x4)?, Srgb),
        },
    };
    Some(Format { layout: Layout::Compressed(codec), numeric })
}

/// `channels` in the type `kind`, where integers mean `unsigned` or `signed`.
fn of_type(channels: &str, kind: Gl, [unsigned, signed]: [Numeric; 2]) -> Option<Format> {
    const DOWN: bool = true;
    const UP: bool = false;
    let count = channels.len();
    // The widths are in the order of the channels, which a packed type lays out from the top bit down unless it is _REV.
    let (widths, is_down, numeric): (&[u8], _, _) = match kind {
        Gl::GL_UNSIGNED_BYTE => (&[8; 4][..count], UP, unsigned),
        Gl::GL_BYTE => (&[8; 4][..count], UP, signed),
        Gl::GL_UNSIGNED_SHORT => (&[16; 4][..count], UP, unsigned),
        Gl::GL_SHORT => (&[16; 4][..count], UP, signed),
        Gl::GL_UNSIGNED_INT => (&[32; 4][..count], UP, unsigned),
        Gl::GL_INT => (&[32; 4][..count], UP, signed),
        Gl::GL_HALF_FLOAT | Gl::GL_HALF_FLOAT_OES => (&[16; 4][..count], UP, Float),
        Gl::GL_FLOAT => (&[32; 4][..count], UP, Float),
        Gl::GL_DOUBLE => (&[64; 4][..count], UP, Float),
        Gl::GL_FIXED => (&[32; 4][..count], UP, Fixed),
        Gl::GL_UNSIGNED_BYTE_3_3_2 => (&[3, 3, 2], DOWN, unsigned),
        Gl::GL_UNSIGNED_BYTE_2_3_3_REV => (&[3, 3, 2], UP, unsigned),
        Gl::GL_UNSIGNED_SHORT_5_6_5 => (&[5, 6, 5], DOWN, unsigned),
        Gl::GL_UNSIGNED_SHORT_5_6_5_REV => (&[5, 6, 5], UP, unsigned),
        Gl::GL_UNSIGNED_SHORT_4_4_4_4 => (&[4; 4], DOWN, unsigned),
        Gl::GL_UNSIGNED_SHORT_4_4_4_4_REV => (&[4; 4], UP, unsigned),
        Gl::GL_UNSIGNED_SHORT_5_5_5_1 => (&[5, 5, 5, 1], DOWN, unsigned),
        Gl::GL_UNSIGNED_SHORT_1_5_5_5_REV => (&[5, 5, 5, 1], UP, unsigned),
        Gl::GL_UNSIGNED_INT_8_8_8_8 => (&[8; 4], DOWN, unsigned),
        Gl::GL_UNSIGNED_INT_8_8_8_8_REV => (&[8; 4], UP, unsigned),
        Gl::GL_UNSIGNED_INT_10_10_10_2 => (&[10, 10, 10, 2], DOWN, unsigned),
        Gl::GL_UNSIGNED_INT_2_10_10_10_REV => (&[10, 10, 10, 2], UP, unsigned),
        Gl::GL_INT_2_10_10_10_REV => (&[10, 10, 10, 2], UP, signed),
        Gl::GL_UNSIGNED_INT_10F_11F_11F_REV => (&[11, 11, 10], UP, Ufloat),
        Gl::GL_UNSIGNED_INT_24_8 => (&[24, 8], DOWN, Unorm),
        Gl::GL_UNSIGNED_INT_5_9_9_9_REV => return Some(Format::plain("R9G9B9E5", Ufloat)),
        Gl::GL_FLOAT_32_UNSIGNED_INT_24_8_REV => return Some(Format::plain("D32S8X24", Float)),
        _ => return None,
    };
    let (mut fields, mut offset) = (Fields::EMPTY, 0u8);
    for step in 0..widths.len() {
        let index = if is_down { widths.len() - 1 - step } else { step };
        fields.push(*channels.as_bytes().get(index).unwrap_or(&b'X'), offset, widths[index]);
        offset = offset.wrapping_add(widths[index]);
    }
    Some(Format { layout: Layout::Plain(fields), numeric })
}

impl Format {
    /// A sized, unsized or compressed internal format, in the form that [`gl_stored_as`] gives. So
    /// `GL_DEPTH_COMPONENT24` is `D32_UNORM`.
    pub fn from_gl_internal(internal_format: u32) -> Option<Self> {
        let internal = Gl(internal_format);
        let Some((format, kind)) = gl_stored_as(internal_format) else { return compressed(internal) };
        let stored = Self::from_gl_pixels(format, kind)?;
        let is_srgb = SRGB.contains(&internal) || matches!(internal, Gl::GL_SRGB | Gl::GL_SRGB_ALPHA);
        Some(if is_srgb { Self { numeric: Srgb, ..stored } } else { stored })
    }

    /// The `format` and `type` of a pixel transfer.
    pub fn from_gl_pixels(format: u32, kind: u32) -> Option<Self> {
        let (norms, integers) = ([Unorm, Snorm], [Uint, Sint]);
        let (channels, meaning) = match Gl(format) {
            Gl::GL_RED => ("R", norms),
            Gl::GL_GREEN => ("G", norms),
            Gl::GL_BLUE => ("B", norms),
            Gl::GL_ALPHA => ("A", norms),
            Gl::GL_RG => ("RG", norms),
            Gl::GL_RGB | Gl::GL_SRGB => ("RGB", norms),
            Gl::GL_BGR => ("BGR", norms),
            Gl::GL_RGBA | Gl::GL_SRGB_ALPHA => ("RGBA", norms),
            Gl::GL_BGRA => ("BGRA", norms),
            Gl::GL_RED_INTEGER => ("R", integers),
            Gl::GL_GREEN_INTEGER => ("G", integers),
            Gl::GL_BLUE_INTEGER => ("B", integers),
            Gl::GL_ALPHA_INTEGER => ("A", integers),
            Gl::GL_RG_INTEGER => ("RG", integers),
            Gl::GL_RGB_INTEGER => ("RGB", integers),
            Gl::GL_BGR_INTEGER => ("BGR", integers),
            Gl::GL_RGBA_INTEGER => ("RGBA", integers),
            Gl::GL_BGRA_INTEGER => ("BGRA", integers),
            Gl::GL_LUMINANCE => ("L", norms),
            Gl::GL_LUMINANCE_ALPHA => ("LA", norms),
            Gl::GL_INTENSITY => ("I", norms),
            Gl::GL_DEPTH_COMPONENT => ("D", norms),
            Gl::GL_STENCIL_INDEX => ("S", integers),
            Gl::GL_DEPTH_STENCIL => ("DS", norms),
            _ => return None,
        };
        of_type(channels, Gl(kind), meaning)
    }

    /// A vertex attribute. `size` is 1 to 4 or `GL_BGRA`, and `is_integer` is for the `glVertexAttribI` calls.
    pub fn from_gl_attribute(kind: u32, size: u32, is_normalised: bool, is_integer: bool) -> Option<Self> {
        let channels =
            if Gl(size) == Gl::GL_BGRA { "BGRA" } else { "RGBA".get(..size as usize).filter(|_| size > 0)? };
        let meaning = match (is_integer, is_normalised) {
            (true, _) => [Uint, Sint],
            (false, true) => [Unorm, Snorm],
            (false, false) => [Uscaled, Sscaled],
        };
        of_type(channels, Gl(kind), meaning)
    }
}
