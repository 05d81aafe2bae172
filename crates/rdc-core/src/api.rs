//! The graphics APIs, each with its schema and a typed reader for every layout. `docs/schema.md` says how those are named.

use alloc::{borrow::Cow, format};

use rdc_calls::tables;
use rdc_schema::Schema;
use serde::{Deserialize, Serialize};

/// A set of chunk layouts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Api {
    /// Every version of it.
    Vulkan,
    /// OpenGL and OpenGL ES.
    Gl,
    /// Direct3D 11.
    D3d11,
    /// Direct3D 12.
    D3d12,
    /// Its chunks are known by name only.
    Metal,
    /// Its chunks are known by number only.
    Other,
}

impl Api {
    /// Those whose chunks have layouts.
    pub const DECODED: [Self; 4] = [Self::Vulkan, Self::Gl, Self::D3d11, Self::D3d12];

    /// As people write it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Vulkan => "Vulkan",
            Self::Gl => "GL and GLES",
            Self::D3d11 => "D3D11",
            Self::D3d12 => "D3D12",
            Self::Metal => "Metal",
            Self::Other => "other",
        }
    }

    /// Whether it is one of [`DECODED`](Self::DECODED).
    pub fn is_decoded(self) -> bool {
        Self::DECODED.contains(&self)
    }

    /// Its chunks' names and layouts. The table is unpacked on first use.
    pub fn schema(self) -> &'static Schema {
        match self {
            Self::Vulkan => tables::vulkan(),
            Self::Gl => tables::gl(),
            Self::D3d11 => tables::d3d11(),
            Self::D3d12 => tables::d3d12(),
            Self::Metal => tables::metal(),
            Self::Other => tables::common(),
        }
    }

    /// RenderDoc's name for a chunk ID, or `Chunk 1234` for one that is not known.
    pub fn chunk_name(self, id: u16) -> Cow<'static, str> {
        self.schema().chunk(id).map_or_else(|| format!("Chunk {id}").into(), |known| known.name.as_str().into())
    }

    /// The frame version that RenderDoc v1.45 writes.
    pub fn newest_version(self) -> Option<u64> {
        match self {
            Self::Vulkan | Self::D3d12 => Some(0x20),
            Self::Gl => Some(0x24),
            Self::D3d11 => Some(0x14),
            Self::Metal | Self::Other => None,
        }
    }
}

/// Declares an API's `Call`, given its layouts. It is declared here, and not beside them, because it reads a [`Chunk`].
///
/// [`Chunk`]: crate::Chunk
macro_rules! call {
    () => {};
    ($($layout:ident),+) => {
        /// A chunk's payload, whichever layout it has.
        #[non_exhaustive]
        pub enum Call {
            $($layout(alloc::boxed::Box<$layout>),)+
        }

        impl Call {
            /// Fails if the chunk has no layout, or does not decode.
            pub fn read(chunk: &crate::Chunk) -> Result<Self, crate::Finding> {
                let mut reader = chunk.reader();
                let call = match Layout::of(chunk.id) {
                    $(Some(Layout::$layout) => Self::$layout(rdc_calls::ReadBoxed::read_boxed(&mut reader)),)+
                    _ => return Err(chunk.unknown()),
                };
                chunk.outcome(reader)?;
                Ok(call)
            }
        }
    };
}

macro_rules! api {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[allow(clippy::all, missing_docs, non_camel_case_types, reason = "the names are the API's own")]
        pub mod $name {
            pub use rdc_calls::api::$name::*;

            rdc_calls::with_layouts!($name, call);
        }
    };
}

api!(
    /// What all APIs share.
    common
);
api!(
    /// What D3D11 and D3D12 share.
    dxgi
);
api!(
    /// Vulkan.
    vulkan
);
api!(
    /// OpenGL and OpenGL ES.
    gl
);
api!(
    /// Direct3D 11.
    d3d11
);
api!(
    /// Direct3D 12.
    d3d12
);
api!(
    /// Metal, which has chunk names and no layouts.
    metal
);
