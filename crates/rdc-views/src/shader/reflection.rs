//! What a shader declares, in one form for every language.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Member, Scalar, Stage, Type};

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
    /// Such as the version, the compiler and the group size, each under its title.
    pub facts: Vec<(&'static str, String)>,
    pub inputs: Vec<Parameter>,
    pub outputs: Vec<Parameter>,
    pub resources: Vec<Resource>,
    pub specialisation: Vec<Specialisation>,
    /// What is missing, damaged or assumed.
    pub notes: Vec<String>,
}

impl Reflection {
    pub(super) fn note(&mut self, note: &str) {
        if !self.notes.iter().any(|known| known == note) {
            self.notes.push(note.into());
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Parameter {
    /// On D3D, the semantic with its index, such as `TEXCOORD1`.
    pub name: String,
    pub type_name: String,
    /// Or register. `None` for a built-in, and where GL's linker chooses.
    pub location: Option<u32>,
    pub is_built_in: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// A uniform or constant buffer.
    Constants,
    PushConstants,
    /// GL's uniforms outside any block.
    Uniforms,
    /// A storage, structured or raw buffer.
    Buffer,
    /// With or without its sampler. Texel buffers and storage images too.
    Texture,
    Sampler,
    AccelerationStructure,
    AtomicCounter,
}

/// Where the offsets of a block come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Packing {
    /// The binary states them.
    Explicit,
    Std140,
    Std430,
    /// GLSL's `shared` or `packed`, which the driver lays out as it likes. They are worked out as for std140.
    Assumed,
    /// The binary names no members, so the block is shown as rows of four numbers.
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Resource {
    pub name: String,
    pub kind: Kind,
    /// Such as `sampler2D`, `RWTexture2D`, or the name of a block's type.
    pub type_name: String,
    /// The descriptor set or register space.
    pub set: u32,
    /// Or register. On GL it is only the default, which the program can change.
    pub binding: Option<u32>,
    /// `None` for an array with no bound.
    pub count: Option<u32>,
    /// It is bound as a storage buffer or image, or as a UAV.
    pub is_storage: bool,
    /// Code that the entry point can reach names it.
    pub is_used: bool,
    /// Of a block or buffer.
    pub contents: Option<Type>,
    pub packing: Packing,
}

impl Resource {
    pub(super) fn new(name: String, kind: Kind, type_name: &str) -> Self {
        Self {
            name,
            kind,
            type_name: type_name.into(),
            set: 0,
            binding: None,
            count: Some(1),
            is_storage: false,
            is_used: true,
            contents: None,
            packing: Packing::Explicit,
        }
    }

    /// GL's default block, if it has any members. They have no offsets.
    pub(super) fn uniforms(members: Vec<Member>) -> Option<Self> {
        (!members.is_empty()).then(|| Self {
            contents: Some(Type::structure("", members)),
            ..Self::new("Uniforms".into(), Kind::Uniforms, "")
        })
    }

    /// The letter of its D3D register.
    pub fn register_class(&self) -> char {
        match self.kind {
            Kind::Constants => 'b',
            Kind::Sampler => 's',
            _ if self.is_storage => 'u',
            _ => 't',
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Specialisation {
    pub id: u32,
    pub name: String,
    pub scalar: Scalar,
    /// What the [`Entry`] sets, or else the shader's default.
    pub bits: u64,
    pub is_default: bool,
}
