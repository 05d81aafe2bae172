//! SPIR-V: what a module asks of a device, and rewriting it for replay.
//!
//! `binary` is the one reader of the format. Opcodes and enumerants are those of the `spirv` crate. One that is newer
//! than that crate is passed over when a module is read, and kept when it is rewritten.

pub mod addresses;
mod binary;
mod module;
#[cfg(test)]
mod testing;

pub use ::spirv::{BuiltIn, Capability};

pub use self::{binary::Error, module::Module};
