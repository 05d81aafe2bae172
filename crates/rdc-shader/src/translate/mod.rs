//! The front ends, from each language to the [`ir`](crate::ir). None knows of the others.

mod d3d;
mod dxbc;
mod dxil;
mod glsl;
#[cfg(feature = "disassembly")]
mod listing;
pub(crate) mod spirv;

use std::rc::Rc;

pub use self::glsl::vulkan::{Declarations, Descriptor, SpecialisationConstant, vulkan_glsl};
#[cfg(feature = "disassembly")]
pub use self::listing::{Listed, ListedFile, listed};
use crate::{
    Entry, Language, Packing,
    ir::{Error, Result, Shader},
};

/// One stage of a pipeline, as a capture holds it.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub language: Language,
    /// GL can link several GLSL sources into one stage. Everything else has one.
    pub code: &'a [Vec<u8>],
    pub entry: &'a Entry,
    /// SPIR-V that GL runs has loose uniforms, and GL's built-ins.
    pub is_for_gl: bool,
    /// The uniforms, blocks, inputs and outputs that a GL driver found in the program. They tell which extensions it had.
    pub active_names: &'a [Rc<str>],
    /// GL's subroutine index at each subroutine uniform's location.
    pub subroutines: &'a [u32],
    /// How the GL driver lays out `shared` and `packed` blocks, if that is known.
    pub driver_packing: Option<Packing>,
}

impl<'a> Source<'a> {
    pub fn new(language: Language, code: &'a [Vec<u8>], entry: &'a Entry) -> Self {
        Self { language, code, entry, is_for_gl: false, active_names: &[], subroutines: &[], driver_packing: None }
    }
}

/// No input makes it panic, and [`limits`](crate::limits) bounds its work.
pub fn translate(source: Source) -> Result<Shader> {
    match (source.language, source.code) {
        (Language::Glsl, _) => glsl::translate(source, false),
        (Language::Spirv, [code]) => spirv::translate(code, source.entry, source.is_for_gl),
        (Language::Dxbc, [code]) => dxbc::translate(code, None),
        (Language::Dxil, [code]) => dxil::translate(code),
        _ => Err(Error::Invalid("its code is not GLSL, SPIR-V, DXBC or DXIL".into())),
    }
}
