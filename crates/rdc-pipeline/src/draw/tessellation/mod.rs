//! The control shader, the tessellator and the evaluation shader.

use super::vertices::{Context, Primitives, Shader};
use crate::{Error, Result};

/// Turns patches into points, lines or triangles. With no `control`, `evaluation` is linked to the vertex shader.
pub fn run(
    control: Option<&Shader>,
    evaluation: &Shader,
    patches: &Primitives,
    context: &mut Context,
) -> Result<Primitives> {
    Err(Error::Unsupported("tessellation".into()))
}
