//! The chunks that give an object its whole contents.

use rdc_core::api::gl::Layout;

use super::Handler;
use crate::{
    commands::state::State,
    contents::{Writer, initial},
    plan::calls,
};

pub fn handler(layout: Layout) -> Option<Handler> {
    calls!(|call, State { env, objects, saved, payloads, blitter, .. }| match layout {
        InitialContents => initial::apply(&mut Writer { env, objects, saved, payloads }, blitter, call)?,
        WglDXLockObjectsNV => initial::apply_shared(&mut Writer { env, objects, saved, payloads }, blitter, call)?,
    })
}
