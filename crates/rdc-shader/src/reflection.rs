//! What a shader declares, in one form for every language.

use std::{collections::BTreeMap, ops::Range};

use serde::{Deserialize, Serialize};

use crate::{Resource, Scalar, Stage};

/// Which use of a shader to reflect. The default is a module's first entry point, unspecialised.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub stage: Option<Stage>,
    pub name: Option<String>,
    /// The bits of each specialisation constant that the pipeline sets, by ID.
    pub specialisation: BTreeMap<u32, u64>,
}

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Reflection {
    /// Facts such as the version, the compiler and the group size, each as a title and a text.
    pub facts: Vec<(&'static str, String)>,
    pub inputs: Vec<Parameter>,
    pub outputs: Vec<Parameter>,
    pub resources: Vec<Resource>,
    pub specialisation: Vec<Specialisation>,
    /// On GL, the location of each uniform outside a block, where the code states it.
    pub uniform_locations: BTreeMap<String, u32>,
    /// Whether GLSL would declare something else on a driver with other extensions.
    pub depends_on_extensions: bool,
    pub(crate) has_includes: bool,
    /// The code can reach buffers by their addresses, with no binding.
    pub has_pointers: bool,
    /// The lines of GLSL, from 0, that its conditions leave out on any driver.
    pub skipped_lines: Vec<Range<u32>>,
    /// Sentences on what is missing, damaged or assumed.
    pub notes: Vec<String>,
}

impl Reflection {
    /// The reflection of code that cannot be read: nothing but the reason, as a note.
    pub fn unreadable(reason: &str) -> Self {
        Self { notes: vec![reason.into()], ..Self::default() }
    }

    /// Adds a note, unless it is there already.
    pub(crate) fn note(&mut self, note: &str) {
        if !self.notes.iter().any(|known| known == note) {
            self.notes.push(note.into());
        }
    }

    pub(crate) fn add_fact(&mut self, title: &'static str, text: String) {
        self.facts.push((title, text));
    }

    pub(crate) fn add_group_size(&mut self, [x, y, z]: [u32; 3]) {
        self.add_fact("Group size", format!("{x} × {y} × {z}"));
    }
}

/// An input or output of a stage.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Parameter {
    /// The variable's name, or on D3D the semantic with its index, such as `TEXCOORD1`.
    pub name: String,
    pub type_name: String,
    /// The location, or on D3D the register. `None` for a built-in, and where GL's linker chooses.
    pub location: Option<u32>,
    pub is_built_in: bool,
    /// How many more locations it takes after its first, as a matrix or an array does.
    #[serde(default)]
    pub further_locations: u32,
}

/// A specialisation constant of SPIR-V.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Specialisation {
    pub id: u32,
    pub name: String,
    pub scalar: Scalar,
    /// The value that the [`Entry`] sets, or else the shader's default.
    pub bits: u64,
    pub is_default: bool,
}
