//! SPIR-V: what a module declares and asks of a device, and rewriting it for replay.
//!
//! `binary` is the one reader of the format. Opcodes and enumerants are those of the `spirv` crate. One that is newer
//! than that crate is passed over when a module is read, and kept when it is rewritten.
//!
//! Reflection reads as far as it can into a damaged module. Replay and disassembly take only a whole [`Module`].
//!
//! Outside disassembly, format none of that crate's enums with `Debug`: their names would swell the page's first file.

mod accesses;
pub mod addresses;
pub(crate) mod binary;
mod entry_points;
mod module;
mod reflection;
mod sources;
#[cfg(test)]
mod testing;

pub use ::spirv::{BuiltIn, Capability};

pub use self::{binary::Error, module::Module};
pub(crate) use self::{
    binary::has_magic,
    entry_points::{EntryPoint, entry_points, stage},
    reflection::{Declarations, Image, Target, bound_resource, built_in_name, reflect},
    sources::{SourceLines, defines, sources},
};
