//! What GL's calls mean, and the records that RenderDoc saves of its objects and contexts.

mod buffer_writes;
mod constants;
mod context;
mod parameters;
mod relinks;
mod saved_parameters;
mod textures;
mod unpack;
mod vertex_arrays;

pub(crate) use self::buffer_writes::{BufferContent, BufferWrite};
pub use self::{
    constants::*, context::*, parameters::*, relinks::*, saved_parameters::*, textures::*, unpack::*, vertex_arrays::*,
};
use crate::{Capture, api::gl::GLenum, container::Driver};

/// Whether a capture is of OpenGL ES.
pub fn is_es(capture: &Capture) -> bool {
    capture.container().header.driver == Driver::OPENGL_ES
}

/// The bytes in an index. `None` for a type that indices cannot have.
pub fn index_width(index_type: GLenum) -> Option<u8> {
    match index_type {
        GLenum::GL_UNSIGNED_BYTE => Some(1),
        GLenum::GL_UNSIGNED_SHORT => Some(2),
        GLenum::GL_UNSIGNED_INT => Some(4),
        _ => None,
    }
}

/// Whether a mode of `glBeginConditionalRender` draws if its query's result is zero, and not otherwise.
pub fn is_inverted_condition(mode: GLenum) -> bool {
    (GLenum::GL_QUERY_WAIT_INVERTED..=GLenum::GL_QUERY_BY_REGION_NO_WAIT_INVERTED).contains(&mode)
}

/// The first four values, padded with zeros.
pub(crate) fn first_four<T: Copy + Default>(values: &[T]) -> [T; 4] {
    core::array::from_fn(|index| values.get(index).copied().unwrap_or_default())
}
