//! A draw's input vertices as a file for other tools.

mod csv;
mod geometry;
mod gltf;
mod obj;
mod stream;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Attribute, Buffers, Lack, Mesh, Provenance};

/// A file is made in memory, and a draw can claim any size.
const VERTICES: u64 = 16_000_000;
const NUMBERS: u64 = 100_000_000;
const INSTANCES: usize = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FileFormat {
    /// Binary glTF 2.0.
    Glb,
    Obj,
    Csv,
}

impl FileFormat {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Glb => "glb",
            Self::Obj => "obj",
            Self::Csv => "csv",
        }
    }
}

/// Why a draw gives no file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    #[error(transparent)]
    Empty(#[from] Lack),
    #[error("A mesh's file can have at most 16 million vertices, 100 million numbers and a million instances.")]
    TooLarge,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exported {
    pub file: Result<Vec<u8>, Refusal>,
    /// Sentences on what the file leaves out or changes.
    pub notes: Vec<String>,
    pub provenance: Provenance,
}

impl Mesh {
    /// The vertices of `instances`, one after another. glTF and OBJ take the attribute at `position` for their points.
    pub fn export(&self, buffers: Buffers, format: FileFormat, position: usize, instances: Range<u32>) -> Exported {
        let mut notes = Vec::new();
        let mut provenance = Provenance::default();
        let file = self.check_size(instances.len()).and_then(|()| {
            let mut geometry = || self.geometry(buffers, position, instances.clone(), &mut provenance, &mut notes);
            Ok(match format {
                FileFormat::Glb => gltf::write(&geometry()?, &mut notes),
                FileFormat::Obj => obj::write(&geometry()?, &mut notes),
                FileFormat::Csv if self.draw.vertices == 0 => return Err(self.lack_of_count().into()),
                FileFormat::Csv => self.csv(buffers, instances, &mut provenance),
            })
        });
        if file.is_ok() {
            let unread = self.attributes.iter().filter(|attribute| attribute.components() == 0);
            notes.extend(unread.map(|it| format!("{} has no buffer or no known format, and is left out.", it.name)));
        }
        let file =
            file.and_then(|file| if provenance.error.is_some() { Err(Lack::Unreadable.into()) } else { Ok(file) });
        Exported { file, notes, provenance }
    }

    fn check_size(&self, instances: usize) -> Result<(), Refusal> {
        let vertices = u64::from(self.draw.vertices) * instances as u64;
        let numbers = vertices.saturating_mul(self.attributes.iter().map(Attribute::components).sum::<usize>() as u64);
        if vertices > VERTICES || numbers > NUMBERS || instances > INSTANCES { Err(Refusal::TooLarge) } else { Ok(()) }
    }
}
