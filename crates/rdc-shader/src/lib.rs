//! Shader code, apart from the capture that holds it.

pub mod spirv;
