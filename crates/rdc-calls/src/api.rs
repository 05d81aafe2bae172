//! A typed reader for every layout, in a module for each API. `docs/schema.md` says how those are named.

/// What the generated code names.
mod prelude {
    pub(crate) use alloc::{boxed::Box, string::String, vec::Vec};

    pub(crate) use rdc_schema::{Operator, Variable};

    pub(crate) use crate::{
        Blob, Chain, Computed, Operand, Read, ReadBoxed, Reader, ResourceId,
        chain::{LinkReader, Members, link},
        macros::{flag_set, layouts, open_enum, spell},
    };
}

macro_rules! generated {
    ($(#[$doc:meta])* $name:ident $(uses $shared:ident)?) => {
        $(#[$doc])*
        // The names are the API's own, and the code is the same for every layout.
        #[allow(clippy::all, missing_docs, non_camel_case_types, non_upper_case_globals, unused)]
        pub mod $name {
            $(pub use super::$shared::*;)?
            use super::prelude::*;
            use crate::tables::$name as schema;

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
