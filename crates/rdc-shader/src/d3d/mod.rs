//! DXBC and DXIL: reflection and embedded source, from the parts of the container that holds either.

// Only the disassembly reads all that a module holds.
#[cfg_attr(not(feature = "disassembly"), allow(dead_code))]
pub mod bitcode;
pub mod bytes;
pub mod container;
pub mod declarations;
mod definitions;
pub mod dxil;
mod numbering;
pub mod opcodes;
#[cfg_attr(not(feature = "disassembly"), allow(dead_code))]
pub mod pdb;
pub mod registers;
pub mod signature;
#[cfg(test)]
mod tests;
mod validation;

use self::container::Container;
use crate::{Language, Reflection, SourceFile, Stage, locations::Direction};

pub fn language(code: &[u8]) -> Language {
    match Container::new(code) {
        None => Language::Unknown,
        Some(container) if container.bitcode().is_some() => Language::Dxil,
        Some(_) => Language::Dxbc,
    }
}

pub fn stage(code: &[u8]) -> Option<Stage> {
    Container::new(code)?.profile()?.stage()
}

pub fn sources(code: &[u8]) -> Vec<SourceFile> {
    let container = Container::new(code).unwrap_or_default();
    match container.part(b"SPDB") {
        Some(database) => pdb::sources(database).unwrap_or_default(),
        None => dxil::sources(container),
    }
}

pub fn defines(code: &[u8]) -> Vec<String> {
    let container = Container::new(code).unwrap_or_default();
    container.part(b"SPDB").map_or_else(|| dxil::defines(container), pdb::defines).unwrap_or_default()
}

/// DXBC has none without its debug information.
pub fn entry_point(code: &[u8]) -> Option<String> {
    let container = Container::new(code)?;
    container.part(b"SPDB").map_or_else(|| dxil::entry_point(container), pdb::entry_point)
}

pub fn reflect(code: &[u8]) -> Reflection {
    let container = Container::new(code).unwrap_or_default();
    let mut reflection = Reflection::default();
    describe_container(container, &mut reflection);
    reflection.inputs = signature::parameters(container, Direction::In);
    reflection.outputs = signature::parameters(container, Direction::Out);

    if let Some(program) = container.tokens() {
        declarations::read(program, &mut reflection);
        if let Some(statistics) = container.part(b"STAT") {
            let [instructions, temporaries] = statistics.words();
            reflection.add_fact("Size", format!("{instructions} instructions, {temporaries} temporary registers"));
        }
    } else if let Some(part) = container.part(b"PSV0") {
        validation::read(part, stage(code), &mut reflection);
    }

    if let Some(part) = container.part(b"RDEF") {
        definitions::read(part, &mut reflection);
    } else if container.bitcode().is_some() {
        dxil::reflect(container, &mut reflection);
    } else {
        reflection.note("The shader was stripped of its names and types.");
    }
    reflection
}

fn describe_container(container: Container, reflection: &mut Reflection) {
    match container.profile() {
        Some(profile) => reflection.add_fact("Profile", profile.name()),
        None => reflection.note("The container holds no program."),
    }
    let parts = container.parts().map(|part| format!("{} ({} B)", part.name.escape_ascii(), part.data.len()));
    reflection.add_fact("Parts", parts.collect::<Vec<_>>().join(", "));
    if let Some(debug_name) = container.part(b"ILDN") {
        // The name follows 16 bits of flags and 16 of length.
        reflection.add_fact("Debug file", debug_name.name_at(4));
    }
}
