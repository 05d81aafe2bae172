//! SPIR-V to the IR.

use crate::ir::{Error, Result, Shader};

pub fn translate(_code: &[u8], _entry: &crate::Entry, _is_for_gl: bool) -> Result<Shader> {
    Err(Error::Unsupported("SPIR-V".into()))
}
