//! Shader binaries as text.
//!
//! This crate's readers check a module's framing and find a container's program. The grammar of the instructions is
//! left to third parties' decoders, which can panic on damaged code. Natively that becomes an [`Error`]. In a browser
//! it ends the wasm instance, so the page runs this module in an instance of its own, apart from the open capture.

mod decompile;
mod names;

use rspirv::{binary::Disassemble, dr};

use self::names::Names;
use crate::{d3d::container::Container, limits, spirv};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("the code is neither SPIR-V nor DXBC")]
    Unknown,
    #[error("DXIL is not disassembled. Save the shader, and run `dxc -dumpbin` on it")]
    Dxil,
    #[error("only SPIR-V is decompiled")]
    NotSpirv,
    #[error("the shader has {0} bytes, and the limit is 16 MiB")]
    TooLarge(usize),
    #[error("the shader is damaged, or newer than its decoder: {0}")]
    Unreadable(String),
}

/// SPIR-V, with the module's own names for its IDs, or DXBC.
pub fn disassemble(code: &[u8]) -> Result<String, Error> {
    guarded(code, |code| match Container::new(code) {
        Some(container) => disassemble_dxbc(container),
        None if spirv::has_magic(code) => disassemble_spirv(code),
        None => Err(Error::Unknown),
    })
}

/// SPIR-V as pseudocode in the manner of GLSL. It is for reading, and does not compile.
pub fn decompile(code: &[u8]) -> Result<String, Error> {
    guarded(code, |code| {
        if !spirv::has_magic(code) {
            return Err(Error::NotSpirv);
        }
        decompile::module(&load_spirv(code)?)
    })
}

/// Runs `decode` if the code is within the limit, and turns a panic into an error.
fn guarded(code: &[u8], decode: fn(&[u8]) -> Result<String, Error>) -> Result<String, Error> {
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

/// Only the program goes to the `dxbc` crate, whose own reader of containers allocates whatever a header asks for.
fn disassemble_dxbc(container: Container) -> Result<String, Error> {
    let program = container.parts().find(|part| part.is_tokens() || part.is_bitcode());
    match program {
        None => Err(unreadable("the container holds no program")),
        Some(part) if part.is_bitcode() => Err(Error::Dxil),
        Some(part) if part.is_truncated => Err(unreadable("its program is cut short")),
        Some(part) => {
            let program = dxbc::shex::decode(part.data.0).map_err(unreadable)?;
            Ok(dxbc::shex::format_program(&program))
        }
    }
}
