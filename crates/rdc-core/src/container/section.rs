//! Section headers, in their binary and ASCII forms.

use alloc::{string::String, vec::Vec};
use core::ops::Range;

use serde::{Deserialize, Serialize};

use super::Cursor;
use crate::{Finding, Problem, Result, Source, limits};

const LONGEST_HEADER: usize = 64 + limits::SECTION_NAME_BYTES as usize;

/// A part of the file, such as the frame or the bookmarks.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Section {
    /// What it holds.
    pub kind: SectionKind,
    /// Such as `renderdoc/internal/framecapture`.
    pub name: String,
    /// Of its contents. The frame's decides which layouts apply.
    pub version: u64,
    /// How its bytes are stored.
    pub codec: Codec,
    /// Its header is lines of text, as for a section that was added by hand.
    pub is_ascii: bool,
    /// Where its bytes are in the file. It ends early if the file does.
    pub stored: Range<u64>,
    /// As its header says. Nothing relies on it.
    pub decoded_size: u64,
    /// The file ends before the section does.
    pub is_cut: bool,
}

/// RenderDoc's number for what a section holds. Unknown ones are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SectionKind(pub u32);

impl SectionKind {
    /// Another tool's, known by its name alone.
    pub const THIRD_PARTY: Self = Self(0);
    /// The chunks.
    pub const FRAME: Self = Self(1);
    /// The program's modules, for its callstacks.
    pub const MODULES: Self = Self(2);
    /// JSON: events that a user marked.
    pub const BOOKMARKS: Self = Self(3);
    /// JSON: a user's comments.
    pub const NOTES: Self = Self(4);
    /// JSON: a user's names for resources.
    pub const RENAMES: Self = Self(5);
    /// A profile of AMD's Radeon GPU Profiler.
    pub const RGP_PROFILE: Self = Self(6);
    /// A thumbnail in a format other than the header's JPEG.
    pub const EXTENDED_THUMBNAIL: Self = Self(7);
    /// RenderDoc's own log.
    pub const LOG: Self = Self(8);
    /// Shaders that a user edited.
    pub const SHADER_EDITS: Self = Self(9);
    /// The Agility SDK's `D3D12Core.dll`.
    pub const D3D12_CORE: Self = Self(10);
    /// The Agility SDK's debug layer.
    pub const D3D12_SDK_LAYERS: Self = Self(11);
    /// Files that the capture refers to, such as shaders' debug information.
    pub const EMBEDDED_FILES: Self = Self(12);
}

/// How a section is compressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Codec {
    /// Not compressed.
    Raw,
    /// Blocks that each need the one before.
    Lz4,
    /// Independent blocks.
    Zstd,
}

impl Codec {
    /// As people write it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Raw => "none",
            Self::Lz4 => "LZ4",
            Self::Zstd => "zstd",
        }
    }
}

pub(super) fn read_all(source: &dyn Source, mut offset: u64, findings: &mut Vec<Finding>) -> Result<Vec<Section>> {
    let (mut sections, file_size) = (Vec::new(), source.size());
    while offset < file_size {
        if sections.len() == limits::SECTIONS {
            findings.push(Problem::Limit { what: "sections", limit: limits::SECTIONS as u64 }.in_file(offset));
            break;
        }
        let bytes = source.read_up_to(offset, LONGEST_HEADER)?;
        let parsed = if bytes[0] == b'A' { ascii(&bytes, offset) } else { binary(&bytes, offset) };
        let Some(mut section) = parsed else {
            let is_cut = sections.is_empty() && bytes.len() < LONGEST_HEADER;
            let problem = if is_cut { Problem::CutBeforeFrame } else { Problem::BadSection(file_size - offset) };
            findings.push(problem.in_file(offset));
            break;
        };

        if section.kind.0 > SectionKind::EMBEDDED_FILES.0 {
            findings.push(Problem::UnknownSection(section.kind.0).in_file(offset));
        }
        // RenderDoc writes a section's sizes last.
        if section.kind == SectionKind::FRAME && section.stored.is_empty() {
            findings.push(Problem::Unfinished.in_file(offset));
            (section.stored.end, section.is_cut) = (file_size, true);
        }
        if section.stored.end > file_size {
            let missing = section.stored.end - file_size;
            findings.push(Problem::CutSection { section: section.name.clone(), missing }.in_file(file_size));
            (section.stored.end, section.is_cut) = (file_size, true);
        }
        offset = section.stored.end;
        sections.push(section);
    }
    Ok(sections)
}

fn binary(bytes: &[u8], offset: u64) -> Option<Section> {
    let mut cursor = Cursor(bytes);
    cursor.bytes(4).filter(|form| form[0] == 0)?;
    let kind = SectionKind(cursor.number(u32::from_le_bytes)?);
    let stored_size = cursor.number(u64::from_le_bytes)?;
    let decoded_size = cursor.number(u64::from_le_bytes)?;
    let version = cursor.number(u64::from_le_bytes)?;
    let codec = match cursor.number(u32::from_le_bytes)? {
        flags if flags & 2 != 0 => Codec::Lz4,
        flags if flags & 4 != 0 => Codec::Zstd,
        _ => Codec::Raw,
    };
    let name_length = cursor.number(u32::from_le_bytes).filter(|&length| length != 0)?;
    let name = cursor.text(name_length as usize)?;
    let start = offset + (bytes.len() - cursor.0.len()) as u64;
    let stored = start..start.saturating_add(stored_size);
    Some(Section { kind, name, version, codec, is_ascii: false, stored, decoded_size, is_cut: false })
}

/// `A`, then a line each for length, type, version and name. People type these, so a line may end in CR LF.
fn ascii(bytes: &[u8], offset: u64) -> Option<Section> {
    let mut start = offset;
    let mut lines = bytes.split_inclusive(|&byte| byte == b'\n');
    let mut line = || {
        let line = lines.next().filter(|line| line.ends_with(b"\n"))?;
        start += line.len() as u64;
        Some(str::from_utf8(line).ok()?.trim())
    };
    line().filter(|&form| form == "A")?;
    let decoded_size = line()?.parse().ok()?;
    let (kind, version, name) = (SectionKind(line()?.parse().ok()?), line()?.parse().ok()?, line()?.into());
    let stored = start..start.saturating_add(decoded_size);
    Some(Section { kind, name, version, codec: Codec::Raw, is_ascii: true, stored, decoded_size, is_cut: false })
}
