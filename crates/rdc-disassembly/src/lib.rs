//! Shader binaries as text.
//!
//! The parsers here are third parties', and can panic on damaged code. Natively that becomes an [`Error`]. In a browser
//! it ends the wasm instance, so the page runs this crate in a module of its own, apart from the open capture.

mod decompile;
mod names;

use std::panic;

use rspirv::{binary::Disassemble, dr::Module};

const SPIRV_MAGIC: [u8; 4] = rspirv::spirv::MAGIC_NUMBER.to_le_bytes();
const CODE_BYTES: usize = 16 << 20;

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
    guarded(code, |code| {
        if code.starts_with(b"DXBC") {
            return disassemble_dxbc(code);
        }
        let module = load(code).ok_or(Error::Unknown)??;
        Ok(names::Names::of(&module).put_into(&module.disassemble()))
    })
}

/// SPIR-V as pseudocode in the manner of GLSL. It is for reading, and does not compile.
pub fn decompile(code: &[u8]) -> Result<String, Error> {
    guarded(code, |code| decompile::module(&load(code).ok_or(Error::NotSpirv)??))
}

fn guarded(code: &[u8], decode: fn(&[u8]) -> Result<String, Error>) -> Result<String, Error> {
    if code.len() > CODE_BYTES {
        return Err(Error::TooLarge(code.len()));
    }
    panic::catch_unwind(|| decode(code)).unwrap_or_else(|_| Err(unreadable("the decoder gave up")))
}

fn unreadable(cause: impl ToString) -> Error {
    Error::Unreadable(cause.to_string())
}

fn load(code: &[u8]) -> Option<Result<Module, Error>> {
    code.starts_with(&SPIRV_MAGIC).then(|| rspirv::dr::load_bytes(code).map_err(unreadable))
}

fn disassemble_dxbc(code: &[u8]) -> Result<String, Error> {
    // The crate's own reader of containers allocates what the header asks for.
    let word = |at: usize| Some(u32::from_le_bytes(*code.get(at..)?.first_chunk()?) as usize);
    let part = |index: usize| {
        let start = word(32 + 4 * index)?;
        let (header, rest) = code.get(start..)?.split_at_checked(8)?;
        Some((&header[..4], rest.get(..word(start + 4)?)?))
    };
    let mut parts = (0..word(28).unwrap_or(0)).map_while(part);
    match parts.find(|(name, _)| matches!(*name, b"SHEX" | b"SHDR" | b"DXIL")) {
        Some((b"DXIL", _)) => Err(Error::Dxil),
        Some((_, tokens)) => Ok(dxbc::shex::format_program(&dxbc::shex::decode(tokens).map_err(unreadable)?)),
        None => Err(unreadable("the container holds no program")),
    }
}
