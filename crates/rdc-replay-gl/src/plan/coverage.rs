//! The kinds of chunk that are not replayed as plain calls: draws and dispatches, those with no effect, and those that
//! are not supported.

use rdc_core::api::gl::Layout::{self, *};

#[cfg(test)]
pub fn is_draw_or_dispatch(layout: Layout) -> bool {
    super::draws::decoder(layout).is_some() || super::dispatches::decoder(layout).is_some()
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

/// The reason that a kind of chunk is left out.
pub fn unsupported(layout: Layout) -> Option<&'static str> {
    match layout {
        GlTextureFoveationParametersQCOM => Some("foveated rendering is not supported"),
        _ => None,
    }
}
