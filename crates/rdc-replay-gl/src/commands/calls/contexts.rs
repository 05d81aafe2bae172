//! The capture's contexts, which one of ours stands in for.

use rdc_core::api::gl::Layout;

use super::Handler;
use crate::{commands::state::State, contents::snapshot, plan::calls};

pub fn handler(layout: Layout) -> Option<Handler> {
    calls!(|call, State { env, objects, .. }| match layout {
        DeviceInitialisation => objects.vertex_arrays.name_default(call.vao),
        ContextInit => objects.framebuffers.windows.alias_first(call.framebuffer),
        ContextConfiguration => {
            objects.framebuffers.windows.switch_to(call.framebuffer);
            objects.rebind_framebuffers(env)?;
        }
        MakeContextCurrent => snapshot::apply(env, objects, &call.state),
        ImplicitThreadSwitch => {
            objects.framebuffers.windows.switch_to(call.framebuffer);
            snapshot::apply(env, objects, &call.state);
        }
    })
}
