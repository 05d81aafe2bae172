//! What DXIL says in its bitcode's metadata: the entry point, signatures, resources, their types, and the source.

mod annotations;
pub mod debug;
pub mod entry;
pub mod operations;
pub mod resources;

use super::{
    bitcode::{Extent, Module},
    bytes::Bytes,
    container::Container,
};
use crate::{
    Reflection, Scalar, SourceFile,
    ir::{Error, Result},
    limits,
};

const MAGIC: &[u8] = b"DXIL";
/// A program begins with its profile and its size. The offset of its bitcode counts from after them.
const PROGRAM_HEADER_WORDS: u32 = 2;

/// The program, with its debug information if the container has that.
pub fn program(container: Container) -> Result<Module> {
    let part = container.part(b"ILDB").or_else(|| container.bitcode());
    read(part.unwrap_or_default(), Extent::Whole)
}

fn read(part: Bytes, extent: Extent) -> Result<Module> {
    let header = part.skip_words(PROGRAM_HEADER_WORDS);
    let [_magic, _version, offset, size] = header.words();
    if !header.0.starts_with(MAGIC) {
        return Err(Error::Invalid("its program lacks DXIL's header".into()));
    }
    Module::read(header.skip(offset).take(size).0, extent)
}

/// The compiler moves names and types out of the program, to a module of their own, unless it is told to drop them.
fn declarations(container: Container) -> Result<Module> {
    let is_module = |part: &Bytes| part.skip_words(PROGRAM_HEADER_WORDS).0.starts_with(MAGIC);
    let part = [b"STAT", b"ILDB", b"DXIL"].into_iter().filter_map(|name| container.part(name)).find(is_module);
    read(part.unwrap_or_default(), Extent::Declarations)
}

/// Replaces the resources of `reflection`, which have only registers, with ones that have names and types.
pub fn reflect(container: Container, reflection: &mut Reflection) {
    let module = match declarations(container) {
        Ok(module) => module,
        Err(error) => return reflection.note(&format!("The shader's names and types were not read, as {error}.")),
    };
    if let Some(compiler) = module.named("llvm.ident").next() {
        reflection.add_fact("Compiler", compiler.at(0).name());
    }
    let declared = resources::declared(&module);
    if declared.iter().any(|resource| resource.name.is_empty()) {
        reflection.note("The shader was stripped of its names and types.");
    }
    annotations::describe(&module, &declared, reflection);
}

/// Damage is left for reflection and the disassembly to tell of.
pub fn sources(container: Container) -> Vec<SourceFile> {
    let module = container.part(b"ILDB").or_else(|| container.bitcode()).map(|part| read(part, Extent::Declarations));
    module.and_then(Result::ok).as_ref().map(debug::sources).unwrap_or_default()
}

pub fn defines(container: Container) -> Option<Vec<String>> {
    let module = read(container.part(b"ILDB").or_else(|| container.bitcode())?, Extent::Declarations).ok()?;
    let lists = module.named("dx.source.defines").chain(module.named("llvm.dbg.defines")).take(1);
    Some(lists.flat_map(|list| list.members()).take(limits::DECLARATIONS).map(|define| define.name()).collect())
}

pub fn entry_point(container: Container) -> Option<String> {
    let module = declarations(container).ok()?;
    Some(entry::EntryPoint::of(&module)?.name).filter(|name| !name.is_empty())
}

/// The scalar of a `DXIL::ComponentType`.
fn scalar(component_type: u32) -> Option<Scalar> {
    Some(match component_type {
        1 => Scalar::Bool,
        2 => Scalar::Int(2),
        3 => Scalar::Uint(2),
        4 => Scalar::Int(4),
        5 | 17 | 18 => Scalar::Uint(4),
        6 => Scalar::Int(8),
        7 => Scalar::Uint(8),
        8 | 11 | 12 => Scalar::Float(2),
        9 | 13 | 14 => Scalar::Float(4),
        10 | 15 | 16 => Scalar::Float(8),
        _ => return None,
    })
}

/// The type that holds a scalar in a register, or in a buffer where 16 bits are only a minimum precision.
pub fn widened(scalar: Scalar) -> Scalar {
    match scalar {
        Scalar::Int(..4) => Scalar::Int(4),
        Scalar::Uint(..4) => Scalar::Uint(4),
        Scalar::Float(2) => Scalar::Float(4),
        _ => scalar,
    }
}
