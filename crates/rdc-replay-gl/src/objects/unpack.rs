//! The program's unpack state. The driver gets it only for uploads from a buffer: RenderDoc repacked the others.
//!
//! # Safety
//!
//! Uploads from our own memory rest on the driver's unpack state being tight, so [`with_unpack`] puts that
//! back, and is unsafe to call.

use glow::{self as gl, HasContext};
use rdc_core::meaning::gl::Unpack;

use crate::driver::Gl;

/// Runs `upload` with the program's unpack state, and `buffer` as the source of uploads.
///
/// # Safety
/// `upload` uploads only from offsets into the buffer.
pub unsafe fn with_unpack<T>(gl: &Gl, unpack: &Unpack, buffer: gl::Buffer, upload: impl FnOnce() -> T) -> T {
    unsafe { gl.bind_buffer(gl::PIXEL_UNPACK_BUFFER, Some(buffer)) };
    for (name, value) in unpack.changed() {
        unsafe { gl.pixel_store_i32(name.0, value) };
    }
    let outcome = upload();
    for (name, _) in unpack.changed() {
        let tight = if name.0 == gl::UNPACK_ALIGNMENT { 1 } else { 0 };
        unsafe { gl.pixel_store_i32(name.0, tight) };
    }
    unsafe { gl.bind_buffer(gl::PIXEL_UNPACK_BUFFER, None) };
    outcome
}
