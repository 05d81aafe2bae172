//! The blocks, buffers, textures and samplers that a shader declares.

use std::collections::BTreeMap;

use rdc_core::contents::Dimension;
use serde::{Deserialize, Serialize};

use crate::{Member, Scalar, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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
    /// A texture, with or without its sampler; a texel buffer; or a storage image.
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
    /// The binary states the offsets.
    Explicit,
    Std140,
    Std430,
    /// GLSL's `shared` or `packed`, which the driver lays out as it likes. The offsets are worked out as for std140.
    Assumed,
    /// The binary names no members, so the block is shown as rows of four numbers.
    Unknown,
}

/// What a shader expects of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TextureType {
    /// `None` for a texel buffer, and for an input attachment.
    pub dimension: Option<Dimension>,
    pub is_multisampled: bool,
    /// The type of each channel that it returns.
    pub scalar: Scalar,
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
    /// The binding or register. On GL it is only the default, which the program can change.
    pub binding: Option<u32>,
    /// The units of the elements of a GL array that calls have moved from their defaults.
    pub(crate) moved_elements: BTreeMap<u32, u32>,
    /// The number of array elements. `None` for an array with no bound.
    pub count: Option<u32>,
    /// The length of each array on the way to a GL resource that is run, as for `lights[4].maps[2]`. Its elements are
    /// numbered through them all. Reflection leaves it empty, and counts the last array alone.
    pub(crate) lengths: Vec<u32>,
    /// Whether it is bound as a storage buffer or image, or as a UAV.
    pub is_storage: bool,
    /// Whether the shader cannot write it: it is no storage or counter, is declared `readonly`, or is SPIR-V's
    /// and no instruction can write it.
    pub is_read_only: bool,
    /// What a texture or storage image must be. `None` for other kinds, and where the code does not say.
    pub texture: Option<TextureType>,
    /// Whether code that the entry point can reach names it.
    pub is_used: bool,
    /// The layout of a block or buffer.
    pub contents: Option<Type>,
    pub packing: Packing,
    /// With [`Packing::Assumed`], the layout by std430's rules, which some drivers choose.
    pub contents_if_std430: Option<Type>,
    /// Sentences on what the capture does not settle about its layout or its binding.
    pub caveats: Vec<String>,
}

impl Resource {
    pub fn new(name: String, kind: Kind, type_name: &str) -> Self {
        Self {
            name,
            kind,
            type_name: type_name.into(),
            set: 0,
            binding: None,
            moved_elements: BTreeMap::new(),
            count: Some(1),
            lengths: Vec::new(),
            is_storage: false,
            is_read_only: true,
            texture: None,
            is_used: true,
            contents: None,
            packing: Packing::Explicit,
            contents_if_std430: None,
            caveats: Vec::new(),
        }
    }

    /// GL's default uniform block, if it has any members. They have no offsets.
    pub(crate) fn default_block(members: Vec<Member>) -> Option<Self> {
        if members.is_empty() {
            return None;
        }
        let contents = Some(Type::structure("", members));
        Some(Self { contents, ..Self::new("Uniforms".into(), Kind::Uniforms, "") })
    }

    /// Adds a caveat, unless it is there already.
    pub fn add_caveat(&mut self, caveat: &str) {
        if !self.caveats.iter().any(|known| known == caveat) {
            self.caveats.push(caveat.into());
        }
    }

    /// Its name, or that of its type for a block that has none.
    pub fn label(&self) -> &str {
        if self.name.is_empty() { &self.type_name } else { &self.name }
    }

    /// The resource's type, or for a block, what kind of block it is.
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

    /// The letter of the resource's D3D register.
    pub(crate) fn register_class(&self) -> char {
        match self.kind {
            Kind::Constants => 'b',
            Kind::Sampler => 's',
            _ if self.is_storage => 'u',
            _ => 't',
        }
    }
}

/// How many coordinates a dimension has, and whether a layer follows them.
pub fn axes(dimension: Dimension) -> (usize, bool) {
    match dimension {
        Dimension::D1 => (1, false),
        Dimension::D1Array => (1, true),
        Dimension::D2Array => (2, true),
        Dimension::D3 | Dimension::Cube => (3, false),
        Dimension::CubeArray => (3, true),
        _ => (2, false),
    }
}
