//! GLSL to the IR.

use crate::ir::{Error, Result, Shader};

pub fn translate(_source: super::Source) -> Result<Shader> {
    Err(Error::Unsupported("GLSL".into()))
}
