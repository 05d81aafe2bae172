//! Events and state, on copies of real captures that are changed in known ways.

mod descriptors;
mod events;
mod state;
#[allow(dead_code)]
#[path = "../decode/support.rs"]
mod support;

use rdc_core::{Api, schema::Payload};

#[test]
fn every_chunk_id_of_renderdoc_1_45_has_a_layout_or_is_never_written() {
    for (api, last) in [(Api::Vulkan, 1236), (Api::Gl, 2276), (Api::D3d11, 1131), (Api::D3d12, 1138)] {
        for id in (1..=6).chain(1000..=last) {
            let payload = api.schema().chunk(id).map(|chunk| chunk.payload);
            assert!(matches!(payload, Some(Payload::Layout(_) | Payload::Unwritten)), "{api:?} chunk {id}");
        }
    }
}
