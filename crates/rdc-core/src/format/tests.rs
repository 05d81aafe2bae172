//! The tables, against the names that the APIs give their formats.

use alloc::{format, string::String, string::ToString, vec::Vec};

use super::*;
use crate::api::{dxgi::DXGI_FORMAT, gl::GLenum, vulkan::VkFormat};

#[test]
fn vulkan_formats_match_their_names() {
    for number in (1..=184).chain(1_000_340_000..=1_000_340_001).chain(1_000_470_000..=1_000_470_001) {
        let (format, name) = (Format::from_vulkan(number).unwrap(), VkFormat(number).to_string());
        let mut expected = name.replace("VK_FORMAT_", "").replace("SFLOAT", "FLOAT").replace("_BLOCK", "");
        // Packed formats are named from the top bit down.
        if let Some((packed, _)) = expected.split_once("_PACK") {
            let (fields, numeric) = packed.rsplit_once('_').unwrap();
            let starts: Vec<_> =
                fields.match_indices(char::is_alphabetic).map(|(at, _)| at).chain([fields.len()]).collect();
            let reversed: String =
                starts.windows(2).rev().map(|pair| fields[pair[0]..pair[1]].trim_end_matches('_')).collect();
            expected = format!("{reversed}_{numeric}");
        }
        if !(format.has_depth() && format.has_stencil()) {
            assert_eq!(format.to_string(), expected.replace("BC1_RGBA", "BC1"), "{name}");
        }
        assert_eq!(Format::from_vulkan(format.to_vulkan().unwrap()), Some(format));
    }
}

#[test]
fn dxgi_formats_match_their_names() {
    let irregular = [19, 20, 21, 22, 26, 44, 45, 46, 47, 66, 67, 68, 69, 89, 95, 96];
    for number in (1..=99).chain([115, 191]).filter(|number| !irregular.contains(number)) {
        let expected = DXGI_FORMAT(number).to_string().replace("DXGI_FORMAT_", "").replace("UNORM_SRGB", "SRGB");
        assert_eq!(Format::from_dxgi(number).unwrap().to_string(), expected);
    }
}

#[test]
fn the_apis_agree() {
    for (gl, vulkan, dxgi) in [
        (GLenum::GL_RGB10_A2, 64, 24),
        (GLenum::GL_R11F_G11F_B10F, 122, 26),
        (GLenum::GL_RGB9_E5, 123, 67),
        (GLenum::GL_RGB565, 4, 85),
        (GLenum::GL_SRGB_ALPHA, 43, 29),
        (GLenum::GL_DEPTH32F_STENCIL8, 130, 20),
        (GLenum::GL_COMPRESSED_RGB_BPTC_SIGNED_FLOAT, 144, 96),
    ] {
        let format = Format::from_gl_internal(gl.0).unwrap();
        assert_eq!((format.to_vulkan(), format.to_dxgi()), (Some(vulkan), Some(dxgi)), "{gl}");
    }
    let attribute = Format::from_gl_attribute(GLenum::GL_INT_2_10_10_10_REV.0, GLenum::GL_BGRA.0, true, false);
    assert_eq!(attribute, Format::from_vulkan(59));
    assert_eq!(Format::from_gl_attribute(GLenum::GL_DOUBLE.0, 4, false, false), Format::from_vulkan(121));
    assert_eq!(Format::from_gl_attribute(GLenum::GL_FLOAT.0, 5, false, false), None);
}

#[test]
fn sizes_count_blocks_and_planes() {
    let bytes = |number, width, height| Format::from_vulkan(number).unwrap().image_bytes(width, height, 1);
    assert_eq!(bytes(131, 5, 1), Some(16));
    assert_eq!(bytes(1_000_156_003, 4, 2), Some(8 + 4));
    assert_eq!(bytes(1_000_156_012, 4, 2), Some(16 + 4 + 4));
    assert_eq!(bytes(109, u32::MAX, u32::MAX), None);
}

#[test]
fn uploads_are_converted() {
    let convert = |to: Format, from, texel: &[u8]| {
        let mut out = [0; 8];
        to.convert(from, texel, &mut out).unwrap();
        out[..to.block_bytes() as usize].to_vec()
    };
    assert_eq!(convert(Format::RGBA8, Format::plain("B8G8R8", Numeric::Unorm), &[1, 2, 3]), [3, 2, 1, 255]);
    assert_eq!(convert(Format::plain("B5G6R5", Numeric::Unorm), Format::RGBA8, &[255, 0, 0, 0]), [0, 0xF8]);
    let (half, float) = (Format::plain("R16", Numeric::Float), Format::plain("R32", Numeric::Float));
    assert_eq!(convert(half, float, &1.5f32.to_le_bytes()), [0, 0x3E]);
}
