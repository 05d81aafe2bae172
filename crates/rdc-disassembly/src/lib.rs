//! Shader binaries as text: [`rdc_shader::disassembly`] under a name of its own, with its feature turned on.

pub use rdc_shader::disassembly::{Error, Listing, Notation, decompile, disassemble, list};
