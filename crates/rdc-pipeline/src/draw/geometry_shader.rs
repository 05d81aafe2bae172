//! The geometry shader.

use super::vertices::{Context, Primitives, Shader};
use crate::{Error, Result};

/// Gives the points, lines or triangles of each stream, from stream 0 to the last that has any.
pub fn run(shader: &Shader, primitives: &Primitives, context: &mut Context) -> Result<Vec<Primitives>> {
    Err(Error::Unsupported("a geometry shader".into()))
}
