//! DXBC to the IR.

use crate::ir::{Error, Result, Shader};

pub fn translate(_code: &[u8]) -> Result<Shader> {
    Err(Error::Unsupported("DXBC".into()))
}
