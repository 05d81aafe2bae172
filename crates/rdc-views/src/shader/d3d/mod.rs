//! Reflection from the container that holds DXBC and DXIL alike.

mod declarations;
mod definitions;
mod pdb;
#[cfg(test)]
mod tests;

use super::{Language, Numeric, Parameter, Reflection, Scalar, SourceFile, Stage, limits, types::terminated};

/// Little-endian fields at offsets that the file chooses.
#[derive(Clone, Copy, Default)]
struct Bytes<'a>(&'a [u8]);

impl Bytes<'_> {
    fn from(self, offset: u32) -> Self {
        Self(self.0.get(offset as usize..).unwrap_or_default())
    }

    fn first(self, size: u32) -> Self {
        Self(self.0.get(..size as usize).unwrap_or(self.0))
    }

    /// The word with this index, or 0.
    fn word(self, index: u32) -> u32 {
        self.from(index.saturating_mul(4)).0.first_chunk().map_or(0, |word| u32::from_le_bytes(*word))
    }

    fn name(self, offset: u32) -> String {
        terminated(self.from(offset).0)
    }

    /// As many of `count` records as are there.
    fn table(self, count: u32, record_size: u32) -> impl Iterator<Item = Self> {
        self.0.chunks_exact(record_size.max(1) as usize).take((count as usize).min(limits::DECLARATIONS)).map(Self)
    }
}

/// Each part, with its four-letter name.
fn parts(code: &[u8]) -> impl Iterator<Item = (&[u8; 4], Bytes<'_>)> {
    const MOST_PARTS: u32 = 64;
    let file = Bytes(if code.starts_with(b"DXBC") { code } else { &[] });
    file.from(32).table(file.word(7).min(MOST_PARTS), 4).filter_map(move |offset| {
        let part = file.from(offset.word(0));
        Some((part.0.first_chunk()?, part.from(8).first(part.word(1))))
    })
}

fn part<'a>(code: &'a [u8], names: &[&[u8; 4]]) -> Option<Bytes<'a>> {
    parts(code).find(|(name, _)| names.contains(name)).map(|(_, part)| part)
}

fn tokens(code: &[u8]) -> Option<Bytes<'_>> {
    part(code, &[b"SHEX", b"SHDR"])
}

pub fn language(code: &[u8]) -> Language {
    match part(code, &[b"DXIL", b"ILDB"]) {
        Some(_) => Language::Dxil,
        None if code.starts_with(b"DXBC") => Language::Dxbc,
        None => Language::Unknown,
    }
}

/// Both kinds of program begin with their stage and shader model.
fn version(code: &[u8]) -> Option<u32> {
    Some(tokens(code).or_else(|| part(code, &[b"DXIL", b"ILDB"]))?.word(0))
}

pub fn stage(code: &[u8]) -> Option<Stage> {
    profile(version(code)?).0
}

fn profile(version: u32) -> (Option<Stage>, &'static str) {
    match version >> 16 {
        0 => (Some(Stage::Fragment), "ps"),
        1 => (Some(Stage::Vertex), "vs"),
        2 => (Some(Stage::Geometry), "gs"),
        3 => (Some(Stage::TessControl), "hs"),
        4 => (Some(Stage::TessEvaluation), "ds"),
        5 => (Some(Stage::Compute), "cs"),
        13 => (Some(Stage::Mesh), "ms"),
        14 => (Some(Stage::Task), "as"),
        _ => (None, "lib"),
    }
}

pub fn sources(code: &[u8]) -> Vec<SourceFile> {
    part(code, &[b"SPDB"]).and_then(pdb::sources).unwrap_or_default()
}

pub fn reflect(code: &[u8]) -> Reflection {
    let mut reflection = Reflection::default();
    match version(code) {
        Some(version) => {
            let name = format!("{}_{}_{}", profile(version).1, version >> 4 & 15, version & 15);
            reflection.facts.push(("Profile", name));
        }
        None => reflection.note("The container holds no program."),
    }
    let sizes = parts(code).map(|(name, part)| format!("{} ({} B)", name.escape_ascii(), part.0.len()));
    reflection.facts.push(("Parts", sizes.collect::<Vec<_>>().join(", ")));
    if let Some(debug_name) = part(code, &[b"ILDN"]) {
        reflection.facts.push(("Debug file", debug_name.name(4)));
    }
    reflection.inputs = signature(code, [b"ISGN", b"ISG5", b"ISG1"]);
    reflection.outputs = signature(code, [b"OSGN", b"OSG5", b"OSG1"]);

    if let Some(program) = tokens(code) {
        declarations::from_tokens(program, &mut reflection);
        if let Some(statistics) = part(code, &[b"STAT"]) {
            let counts = format!("{} instructions, {} temporary registers", statistics.word(0), statistics.word(1));
            reflection.facts.push(("Size", counts));
        }
    } else if let Some(validation) = part(code, &[b"PSV0"]) {
        declarations::from_validation(validation, stage(code), &mut reflection);
    }
    match (part(code, &[b"RDEF"]), language(code)) {
        (Some(definitions), _) => definitions::read(definitions, &mut reflection),
        (None, Language::Dxil) => reflection.note("DXIL's names and types are in its bitcode, which is not read."),
        (None, _) => reflection.note("The shader was stripped of its names and types."),
    }
    reflection
}

/// `names` are those of the three forms that a signature can have.
fn signature(code: &[u8], names: [&[u8; 4]; 3]) -> Vec<Parameter> {
    let forms = names.into_iter().zip([(24, 0), (28, 4), (32, 4)]);
    let Some((part, (size, stream_size))) = forms.rev().find_map(|(name, form)| Some((part(code, &[name])?, form)))
    else {
        return Vec::new();
    };
    let parameter = |element: Bytes| {
        let element = element.from(stream_size);
        let (semantic, index, register) = (part.name(element.word(0)), element.word(1), element.word(4));
        let scalar = match element.word(3) {
            1 => Scalar::Uint(4),
            2 => Scalar::Int(4),
            4 => Scalar::Uint(2),
            5 => Scalar::Int(2),
            6 => Scalar::Float(2),
            7 => Scalar::Uint(8),
            8 => Scalar::Int(8),
            9 => Scalar::Float(8),
            _ => Scalar::Float(4),
        };
        Parameter {
            name: if index == 0 { semantic } else { format!("{semantic}{index}") },
            type_name: Numeric::vector(scalar, (element.word(5) & 15).count_ones() as u8).hlsl_name(),
            location: Some(register).filter(|&register| register != u32::MAX),
            is_built_in: element.word(2) != 0,
        }
    };
    part.from(part.word(1)).table(part.word(0), size).map(parameter).collect()
}
