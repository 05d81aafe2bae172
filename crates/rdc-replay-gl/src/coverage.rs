//! What becomes of each kind of chunk: a module replays it, it has no effect on replay, or it is not supported.

use rdc_core::api::gl::Layout::{self, *};

use super::{plan::Handler, *};

/// The handlers that modules declare for it. There is at most one.
pub fn handlers(layout: Layout) -> impl Iterator<Item = Handler> {
    const MODULES: &[fn(Layout) -> Option<Handler>] = &[
        uniforms::handler,
        draws::handler,
        state::handler,
        textures::handler,
        buffers::handler,
        vertex_arrays::handler,
        programs::handler,
        parameters::handler,
        framebuffers::handler,
        transfers::handler,
        clears::handler,
        multi_draws::handler,
        shaders::handler,
        queries::handler,
        feedback::handler,
        windows::handler,
        snapshot::handler,
        contents::handler,
    ];
    MODULES.iter().filter_map(move |handler| handler(layout))
}

#[rustfmt::skip]
pub fn has_no_effect(layout: Layout) -> bool {
    matches!(
        layout,
        // The capture's own frame. Windows and the first snapshot are set up apart from the other calls.
        DriverInit | InitialContentsList | CaptureScope | CaptureBegin | CaptureEnd | Present | CreateTextureSwapChain
        // Text for people.
        | GlObjectLabel | GlDebugMessageInsert | GlPushDebugGroup | GlPopDebugGroup | GlInsertEventMarkerEXT
        | SetCommandAnnotation
        // Hints. Contents that the program gives up stay as they are, so that every run shows the same.
        | GlInvalidateBufferData | GlInvalidateBufferSubData | GlInvalidateTexImage | GlInvalidateTexSubImage
        | GlInvalidateNamedFramebufferData | GlInvalidateNamedFramebufferSubData | GlPrimitiveBoundingBox
        // One context runs every call in order, and mapped writes are uploads, so there is nothing to wait for.
        | GlFenceSync | GlClientWaitSync | GlWaitSync
        // A query gets a name of the driver's when it first runs.
        | GlGenQueries | GlCreateQueries
        // Shaders are compiled later than the program did it, so their includes must stay.
        | GlDeleteNamedStringARB
        // What was shared with another API gets storage of its own.
        | GlCreateMemoryObjectsEXT | GlMemoryObjectParameterivEXT | GlImportMemoryFdEXT | GlImportMemoryWin32HandleEXT
        | GlImportMemoryWin32NameEXT | GlGenSemaphoresEXT | GlSemaphoreParameterui64vEXT | GlImportSemaphoreFdEXT
        | GlImportSemaphoreWin32HandleEXT | GlImportSemaphoreWin32NameEXT | GlWaitSemaphoreEXT | GlSignalSemaphoreEXT
        | GlAcquireKeyedMutexWin32EXT | GlReleaseKeyedMutexWin32EXT
    )
}

pub fn unsupported(layout: Layout) -> Option<&'static str> {
    match layout {
        GlTextureFoveationParametersQCOM => Some("foveated rendering is not supported"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_chunk_is_replayed_or_has_no_effect_or_is_declared_unsupported() {
        let fates = |layout| {
            handlers(layout).count() + usize::from(has_no_effect(layout)) + usize::from(unsupported(layout).is_some())
        };
        let unsettled: Vec<_> = Layout::ALL.iter().filter(|&&layout| fates(layout) != 1).collect();
        assert!(unsettled.is_empty(), "{unsettled:?}");
    }
}
