//! Shader binaries as text.
//!
//! This crate's readers check a module's framing and find a container's program. The grammar of the instructions is
//! left to third parties' decoders, but for DXIL's, which can panic on damaged code. Natively that becomes an [`Error`]. In a browser
//! it ends the wasm instance, so the page runs this module in an instance of its own, apart from the open capture.

mod assembly;
mod decompile;
mod hlsl;
mod llvm;
mod names;

use std::panic::UnwindSafe;

use rspirv::{binary::Disassemble, dr};
use serde::{Deserialize, Serialize};

pub(crate) use self::hlsl::{name_resources, system_value, view as view_ir};
use self::names::Names;
use crate::{Entry, d3d::container::Container, entry_point, limits, spirv, translate::spirv::View};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("the code is not SPIR-V, DXBC or DXIL")]
    Unknown,
    /// No function gives it.
    #[error("DXIL is not disassembled. Save the shader, and run `dxc -dumpbin` on it")]
    Dxil,
    /// The code is no binary that can be decompiled.
    #[error("only SPIR-V, DXBC and DXIL are decompiled")]
    NotSpirv,
    #[error("the shader has {0} bytes, and the limit is 16 MiB")]
    TooLarge(usize),
    #[error("the shader is damaged, or newer than its decoder: {0}")]
    Unreadable(String),
    #[error("the shader cannot be decompiled, as {0}")]
    Untranslated(String),
}

/// A kind of text that a binary can be shown as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Notation {
    /// That of [`decompile`].
    Pseudocode,
    /// Instructions. DXBC's operands have the names of the shader's variables, resources and semantics.
    Named,
    /// Instructions. DXBC's operands are registers.
    Registers,
}

/// A shader's text, for reading.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listing {
    pub text: String,
    /// The line, from 0, at which the entry point begins.
    pub entry_line: Option<u32>,
}

/// The text of a binary, and the place of `entry` in it.
pub fn list(code: &[u8], notation: Notation, entry: &Entry) -> Result<Listing, Error> {
    guarded(code, |code| match Container::new(code) {
        _ if spirv::has_magic(code) => list_spirv(code, notation, entry),
        Some(_) if notation == Notation::Pseudocode => hlsl::list(code),
        None if notation == Notation::Pseudocode => Err(Error::NotSpirv),
        Some(container) if container.bitcode().is_some() => llvm::list(code, container),
        Some(container) => {
            let program = load_dxbc(container)?;
            let symbols = (notation == Notation::Named).then(|| assembly::Symbols::of(code)).flatten();
            Ok(assembly::list(&program, symbols))
        }
        None => Err(Error::Unknown),
    })
}

/// SPIR-V, with the module's own names for its IDs; DXBC; or DXIL.
pub fn disassemble(code: &[u8]) -> Result<String, Error> {
    guarded(code, |code| match Container::new(code) {
        Some(container) if container.bitcode().is_some() => Ok(llvm::list(code, container)?.text),
        Some(container) => Ok(assembly::list(&load_dxbc(container)?, None).text),
        None if spirv::has_magic(code) => disassemble_spirv(code),
        None => Err(Error::Unknown),
    })
}

/// Pseudocode, in the manner of GLSL for SPIR-V, and of HLSL for DXBC and DXIL. It is for reading, and does not compile.
pub fn decompile(code: &[u8]) -> Result<String, Error> {
    guarded(code, |code| match Container::new(code) {
        Some(_) => Ok(hlsl::list(code)?.text),
        None if spirv::has_magic(code) => decompile::module(&load_spirv(code)?),
        None => Err(Error::NotSpirv),
    })
}

/// SPIR-V's pseudocode, and where it shows each instruction.
pub(crate) fn view_spirv(code: &[u8]) -> Result<(View, String), Error> {
    guarded(code, |code| decompile::view(&load_spirv(code)?))
}

/// Runs `decode` if the code is within the limit, and turns a panic into an error.
fn guarded<T>(code: &[u8], decode: impl FnOnce(&[u8]) -> Result<T, Error> + UnwindSafe) -> Result<T, Error> {
    if code.len() > limits::DISASSEMBLY_BYTES {
        return Err(Error::TooLarge(code.len()));
    }
    crate::containment::contain(|| decode(code)).unwrap_or_else(|| Err(unreadable("the decoder gave up")))
}

fn unreadable(cause: impl ToString) -> Error {
    Error::Unreadable(cause.to_string())
}

fn load_spirv(code: &[u8]) -> Result<dr::Module, Error> {
    let module = spirv::Module::parse(code).map_err(|error| match error {
        spirv::Error::NotSpirv => unreadable("its header is cut short"),
        spirv::Error::WrongLength { offset } => {
            unreadable(format!("the instruction at byte {offset} has a wrong length"))
        }
        other => unreadable(other),
    })?;
    dr::load_words(module.to_words()).map_err(unreadable)
}

fn disassemble_spirv(code: &[u8]) -> Result<String, Error> {
    let module = load_spirv(code)?;
    Ok(Names::of(&module).substitute(&module.disassemble()))
}

fn list_spirv(code: &[u8], notation: Notation, entry: &Entry) -> Result<Listing, Error> {
    let module = load_spirv(code)?;
    let names = Names::of(&module);
    let function = spirv::entry_points(code).find(|it| it.matches(entry)).map(|it| it.function());
    if notation == Notation::Pseudocode {
        let text = decompile::module(&module)?;
        let entry_line = function.and_then(|id| entry_point::definitions(&text, &[]).remove(&names.get(id)));
        return Ok(Listing { text, entry_line });
    }
    let text = names.substitute(&module.disassemble());
    let definition = function.map(|id| names.substitute(&format!("%{id} = OpFunction ")));
    let entry_line = definition.and_then(|start| text.lines().position(|line| line.starts_with(&start)));
    Ok(Listing { text, entry_line: entry_line.map(|line| line as u32) })
}

/// Only the program goes to the `dxbc` crate, whose own reader of containers allocates whatever a header asks for.
fn load_dxbc(container: Container) -> Result<dxbc::shex::Program, Error> {
    let program = container.parts().find(|part| part.is_tokens());
    match program {
        None => Err(unreadable("the container holds no program")),
        Some(part) if part.is_truncated => Err(unreadable("its program is cut short")),
        Some(part) => dxbc::shex::decode(part.data.0).map_err(unreadable),
    }
}
