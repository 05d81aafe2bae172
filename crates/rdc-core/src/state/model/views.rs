//! The part of a buffer or texture that a slot sees.

use alloc::string::ToString;

use serde::{Serialize, Serializer};

use crate::{
    ResourceId,
    contents::{Aspect, Contents, Dimension, Swizzle, TextureKind},
    format::Format,
};

/// Part of a buffer or of a texture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct View {
    /// The view object, where the API has one.
    pub id: ResourceId,
    /// The buffer or texture. For a GL window, its framebuffer.
    pub resource: ResourceId,
    /// `None` for the resource's own. A raw D3D buffer has typeless `R32`.
    #[serde(serialize_with = "format_by_name")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<alloc::string::String>"))]
    pub format: Option<Format>,
    /// In a buffer, in bytes.
    pub offset: u64,
    /// `None` for the rest of a buffer, and for a texture.
    pub size: Option<u64>,
    /// The first, of a texture.
    pub mip: u32,
    /// The first, of a texture.
    pub layer: u32,
    /// How many, from `mip`. `None` for the rest.
    pub mips: Option<u32>,
    /// How many, from `layer`. `None` for the rest.
    pub layers: Option<u32>,
    /// `None` for a buffer, and where it is the texture's own.
    pub dimension: Option<Dimension>,
    /// The part of each texel that is seen.
    pub aspect: Aspect,
    /// Where a shader's channels come from.
    pub swizzle: Swizzle,
    /// The finest level that sampling may use, counted from the texture's largest mip.
    pub min_lod: f32,
    /// The bytes in an element of a D3D structured buffer.
    pub stride: Option<u32>,
    /// Where a D3D append, consume or counted buffer keeps its count.
    pub counter: Option<Counter>,
}

impl View {
    pub(crate) fn whole(resource: ResourceId) -> Self {
        Self { resource, ..Self::default() }
    }

    /// A view object. Any other ID stands for the whole of itself.
    pub(crate) fn of(contents: &Contents, id: ResourceId) -> Self {
        contents.view(id).map_or(Self::whole(id), |view| {
            if contents.buffer(view.resource).is_some() {
                return Self { id, format: view.format, ..Self::range(view.resource, view.offset, view.size) };
            }
            Self {
                id,
                format: view.format,
                mip: view.first_mip,
                layer: view.first_layer,
                mips: Some(view.mips),
                layers: Some(view.layers),
                dimension: view.dimension,
                aspect: view.aspect,
                swizzle: view.swizzle,
                ..Self::whole(view.resource)
            }
        })
    }

    /// The depth of a format with no stencil is the whole texel, and so is the reverse.
    pub(crate) fn with_plain_aspect(self, contents: &Contents) -> Self {
        let format = self.format.or_else(|| contents.texture(self.resource)?.format);
        let has_both = format.is_some_and(|format| format.has_depth() && format.has_stencil());
        if has_both { self } else { Self { aspect: Aspect::All, ..self } }
    }

    /// A view that samples a volume has all its slices, though it counts one layer.
    pub(crate) fn with_all_slices(self, contents: &Contents) -> Self {
        let is_volume = contents.texture(self.resource).is_some_and(|texture| texture.kind == TextureKind::D3);
        if is_volume { Self { layer: 0, layers: None, ..self } } else { self }
    }

    pub(crate) fn range(resource: ResourceId, offset: u64, size: u64) -> Self {
        Self { offset, size: Some(size).filter(|size| !matches!(*size, 0 | u64::MAX)), ..Self::whole(resource) }
    }
}

/// The count that goes with a D3D unordered access view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Counter {
    /// D3D11 keeps it inside the view.
    Hidden {
        /// What the call that bound the view set it to. `None` keeps it.
        initial: Option<u32>,
    },
    /// D3D12 keeps it in a buffer.
    InBuffer {
        /// The one that holds it.
        buffer: ResourceId,
        /// In bytes.
        offset: u64,
    },
}

pub(super) fn format_by_name<S: Serializer>(format: &Option<Format>, serializer: S) -> Result<S::Ok, S::Error> {
    format.map(|format| format.to_string()).serialize(serializer)
}
