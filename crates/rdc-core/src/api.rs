//! The graphics APIs, each with its schema and a typed reader for every layout. `docs/schema.md` says how those are named.

use alloc::{borrow::Cow, boxed::Box, format};

use once_cell::race::OnceBox;
use rdc_schema::Schema;
use serde::{Deserialize, Serialize};

/// A set of chunk layouts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
            Self::Vulkan => vulkan::schema(),
            Self::Gl => gl::schema(),
            Self::D3d11 => d3d11::schema(),
            Self::D3d12 => d3d12::schema(),
            Self::Metal => metal::schema(),
            Self::Other => common::schema(),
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

macro_rules! generated {
    ($(#[$doc:meta])* $name:ident $(uses $shared:ident)?) => {
        $(#[$doc])*
        // The names are the API's own, and the code is the same for every layout.
        #[allow(clippy::all, missing_docs, non_camel_case_types, non_upper_case_globals, unused)]
        pub mod $name {
            $(pub use super::$shared::*;)?
            use super::{Box, OnceBox, Schema};
            use crate::typed::prelude::*;

            pub(super) fn schema() -> &'static Schema {
                static SCHEMA: OnceBox<Schema> = OnceBox::new();
                let compiled = include_bytes!(concat!(env!("OUT_DIR"), "/", stringify!($name), ".schema"));
                SCHEMA.get_or_init(|| Box::new(postcard::from_bytes(compiled).expect("the build script wrote it")))
            }

            include!(concat!(env!("OUT_DIR"), "/", stringify!($name), ".rs"));
        }
    };
}

generated!(
    /// What all APIs share.
    common
);
generated!(
    /// What D3D11 and D3D12 share.
    dxgi uses common
);
generated!(
    /// Vulkan.
    vulkan uses common
);
generated!(
    /// OpenGL and OpenGL ES.
    gl uses common
);
generated!(
    /// Direct3D 11.
    d3d11 uses dxgi
);
generated!(
    /// Direct3D 12.
    d3d12 uses dxgi
);
generated!(
    /// Metal, which has chunk names and no layouts.
    metal uses common
);
