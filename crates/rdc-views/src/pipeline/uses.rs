//! The uses of resources, with the shaders' reflection to say which bindings count.

use rdc_core::{Capture, frame::Frame, state::Usage};

use super::Readers;
use crate::shader::Library;

/// Every use of every resource. A binding counts only where a shader reads it, or might.
pub fn usage(capture: &Capture, frame: &Frame, library: &Library) -> Usage {
    let mut readers = Readers::new(capture, library);
    Usage::of(capture, frame, &mut |state, binding| readers.is_used(state, binding))
}
