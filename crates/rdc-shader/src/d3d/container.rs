//! The container that holds DXBC and DXIL alike: a header, a table of offsets, and parts with four-letter names.

use super::bytes::Bytes;
use crate::{Stage, limits};

const MAGIC: &[u8] = b"DXBC";
/// The header has the magic number, a hash of four words, a version and the file's size, and then the count of parts.
const PART_COUNT_WORD: u32 = 7;
/// A part begins with its name and its size.
const PART_HEADER_BYTES: u32 = 8;

/// The default container has no parts.
#[derive(Clone, Copy, Default)]
pub struct Container<'a> {
    file: Bytes<'a>,
}

#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub name: &'a [u8; 4],
    /// The part's contents, as far as the file holds them.
    pub data: Bytes<'a>,
    /// Whether the file ends before the part does.
    #[cfg(feature = "disassembly")]
    pub is_truncated: bool,
}

impl Part<'_> {
    /// Whether the part is a DXBC program.
    pub fn is_tokens(&self) -> bool {
        matches!(self.name, b"SHEX" | b"SHDR")
    }

    /// Whether the part is a DXIL program, with or without debug information.
    pub fn is_bitcode(&self) -> bool {
        matches!(self.name, b"DXIL" | b"ILDB")
    }
}

impl<'a> Container<'a> {
    /// `None` without the magic number.
    pub fn new(code: &'a [u8]) -> Option<Self> {
        code.starts_with(MAGIC).then_some(Self { file: Bytes(code) })
    }

    pub fn parts(self) -> impl Iterator<Item = Part<'a>> {
        let count = self.file.word(PART_COUNT_WORD).min(limits::PARTS);
        let offsets = self.file.skip_words(PART_COUNT_WORD + 1).word_list(count);
        offsets.filter_map(move |offset| self.part_at(offset))
    }

    fn part_at(self, offset: u32) -> Option<Part<'a>> {
        let header = self.file.skip(offset);
        let size = header.word(1);
        let rest = header.skip(PART_HEADER_BYTES);
        Some(Part {
            name: header.0.first_chunk()?,
            data: rest.take(size),
            #[cfg(feature = "disassembly")]
            is_truncated: rest.len() < size as usize,
        })
    }

    /// The contents of the first part with this name.
    pub fn part(self, name: &[u8; 4]) -> Option<Bytes<'a>> {
        self.parts().find(|part| part.name == name).map(|part| part.data)
    }

    /// The DXBC program.
    pub fn tokens(self) -> Option<Bytes<'a>> {
        self.parts().find(Part::is_tokens).map(|part| part.data)
    }

    /// The DXIL program.
    pub fn bitcode(self) -> Option<Bytes<'a>> {
        self.parts().find(Part::is_bitcode).map(|part| part.data)
    }

    pub fn profile(self) -> Option<Profile> {
        self.tokens().or_else(|| self.bitcode()).map(Profile::of)
    }
}

/// A program's stage and shader model, which are in the first word of both DXBC and DXIL.
#[derive(Clone, Copy)]
pub struct Profile {
    program_type: u32,
    major: u32,
    minor: u32,
}

impl Profile {
    pub fn of(program: Bytes) -> Self {
        let version = program.word(0);
        Self { program_type: version >> 16, major: version >> 4 & 0xf, minor: version & 0xf }
    }

    /// `None` for a library, and for ray tracing.
    pub fn stage(self) -> Option<Stage> {
        Some(match self.program_type {
            0 => Stage::Fragment,
            1 => Stage::Vertex,
            2 => Stage::Geometry,
            3 => Stage::TessControl,
            4 => Stage::TessEvaluation,
            5 => Stage::Compute,
            13 => Stage::Mesh,
            14 => Stage::Task,
            _ => return None,
        })
    }

    /// Register spaces came with shader model 5.1.
    pub fn has_register_spaces(self) -> bool {
        (self.major, self.minor) >= (5, 1)
    }

    /// The name that compilers take, such as `ps_5_0`.
    pub fn name(self) -> String {
        let prefix = match self.stage() {
            Some(Stage::Fragment) => "ps",
            Some(Stage::Vertex) => "vs",
            Some(Stage::Geometry) => "gs",
            Some(Stage::TessControl) => "hs",
            Some(Stage::TessEvaluation) => "ds",
            Some(Stage::Compute) => "cs",
            Some(Stage::Mesh) => "ms",
            Some(Stage::Task) => "as",
            _ => "lib",
        };
        format!("{prefix}_{}_{}", self.major, self.minor)
    }
}
