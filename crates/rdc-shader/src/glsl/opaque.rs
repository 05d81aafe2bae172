//! Samplers, images and atomic counters, by the keywords of their types.

use rdc_core::contents::Dimension;

use crate::{Kind, Resource, Scalar, TextureType};

/// The resource that a uniform is. `None` for a keyword that we do not know.
pub fn resource(name: &str, keyword: &str, is_declared_read_only: bool) -> Option<Resource> {
    if keyword == "atomic_uint" {
        return Some(Resource { is_read_only: false, ..Resource::new(name.into(), Kind::AtomicCounter, keyword) });
    }
    let is_image = keyword.contains("image");
    (is_image || keyword.contains("sampler")).then(|| Resource {
        is_storage: is_image,
        is_read_only: !is_image || is_declared_read_only,
        texture: texture_type(keyword),
        ..Resource::new(name.into(), Kind::Texture, keyword)
    })
}

/// What the keyword of a sampler or an image says, such as `usampler2DArray`.
pub fn texture_type(keyword: &str) -> Option<TextureType> {
    let (prefix, shape) = keyword.split_once("image").or_else(|| keyword.split_once("sampler"))?;
    let scalar = match prefix {
        "" => Scalar::Float(4),
        "i" => Scalar::Int(4),
        "u" => Scalar::Uint(4),
        "i64" => Scalar::Int(8),
        "u64" => Scalar::Uint(8),
        _ => return None,
    };
    let dimension = match shape.trim_end_matches("Shadow") {
        "1D" => Some(Dimension::D1),
        "1DArray" => Some(Dimension::D1Array),
        "2D" | "2DMS" | "ExternalOES" => Some(Dimension::D2),
        "2DArray" | "2DMSArray" => Some(Dimension::D2Array),
        "2DRect" => Some(Dimension::Rectangle),
        "3D" => Some(Dimension::D3),
        "Cube" => Some(Dimension::Cube),
        "CubeArray" => Some(Dimension::CubeArray),
        "Buffer" => None,
        _ => return None,
    };
    Some(TextureType { dimension, is_multisampled: shape.starts_with("2DMS"), scalar })
}
