//! Each API's compiled schema. A table is unpacked on first use.

use alloc::boxed::Box;

use once_cell::race::OnceBox;
use rdc_schema::Schema;

macro_rules! tables {
    ($($name:ident),*) => {$(
        #[doc = concat!("The table behind [`api::", stringify!($name), "`](crate::api::", stringify!($name), ").")]
        pub fn $name() -> &'static Schema {
            static SCHEMA: OnceBox<Schema> = OnceBox::new();
            unpack(&SCHEMA, include_bytes!(concat!(env!("OUT_DIR"), "/", stringify!($name), ".schema")))
        }
    )*};
}

tables!(common, dxgi, vulkan, gl, d3d11, d3d12, metal);

fn unpack(schema: &'static OnceBox<Schema>, packed: &[u8]) -> &'static Schema {
    schema.get_or_init(|| Box::new(postcard::from_bytes(packed).expect("the build script wrote it")))
}
