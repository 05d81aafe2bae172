//! What a shader declares, in one form for every language.

use std::{collections::BTreeMap, ops::Range};

use rdc_core::{
    Api,
    state::{Binding, Class},
};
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
    /// The lines of GLSL, from 0, that its conditions leave out.
    pub skipped_lines: Vec<Range<u32>>,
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

    /// Which of its elements `binding` is, if the shader of `stage` reads that binding through it.
    pub fn element(&self, api: Api, stage: Stage, binding: &Binding) -> Option<u32> {
        let class = match (self.kind, api) {
            (Kind::Uniforms, _) => return None,
            (Kind::PushConstants, _) => Class::PushConstants,
            (Kind::Constants, _) => Class::Constants,
            (Kind::Sampler, _) => Class::Sampler,
            (Kind::AtomicCounter, _) => Class::Counter,
            (Kind::Texture, Api::Gl | Api::Vulkan) if self.is_storage => Class::Image,
            _ if self.is_storage => Class::Storage,
            _ => Class::Resource,
        };
        let element = match (api, &binding.name) {
            _ if !binding.stages.contains(stage) => None,
            _ if [class, binding.class].contains(&Class::PushConstants) => (class == binding.class).then_some(0),
            // One descriptor can be read as an image and as a sampler.
            (Api::Vulkan, _) => {
                ((self.set, self.binding) == (binding.space, Some(binding.slot))).then_some(binding.element)
            }
            _ if (class, self.set) != (binding.class, binding.space) => None,
            (Api::Gl, Some(name)) if !name.is_empty() => {
                let index = name.strip_suffix(']').and_then(|name| name.rsplit('[').next()?.parse().ok());
                without_indices(name).eq(without_indices(&self.name)).then_some(index.unwrap_or(0))
            }
            _ => binding.slot.checked_sub(self.binding.unwrap_or(0)),
        };
        element.filter(|&element| self.count.is_none_or(|count| element < count))
    }

    /// Its type, or for a block, what kind of block it is.
    pub fn description(&self) -> String {
        let packing = match self.packing {
            Packing::Std140 => ", std140",
            Packing::Std430 => ", std430",
            Packing::Assumed => ", std140 assumed",
            Packing::Explicit | Packing::Unknown => "",
        };
        match self.kind {
            Kind::Constants => format!("constant buffer{packing}"),
            Kind::PushConstants => "push constants".into(),
            Kind::Uniforms => "default block".into(),
            Kind::Buffer if self.is_storage => format!("storage buffer{packing}"),
            _ => self.type_name.clone(),
        }
    }

    /// Where it is bound, as its API's programmers say it.
    pub fn slot(&self, api: Api) -> String {
        match (api, self.binding, self.set) {
            (_, None, _) => String::new(),
            (Api::Vulkan, Some(binding), set) => format!("set {set}, binding {binding}"),
            (Api::Gl, Some(binding), _) => format!("binding {binding}"),
            (_, Some(register), 0) => format!("{}{register}", self.register_class()),
            (_, Some(register), space) => format!("{}{register}, space {space}", self.register_class()),
        }
    }

    /// The letter of its D3D register.
    pub(super) fn register_class(&self) -> char {
        match self.kind {
            Kind::Constants => 'b',
            Kind::Sampler => 's',
            _ if self.is_storage => 'u',
            _ => 't',
        }
    }
}

fn without_indices(name: &str) -> impl Iterator<Item = &str> {
    name.split(['[', ']']).step_by(2).filter(|piece| !piece.is_empty())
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
