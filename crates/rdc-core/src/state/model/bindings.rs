//! The resources and samplers that shaders can reach.

use alloc::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Origin, Sampler, Stages, View};
use crate::ResourceId;

/// What a slot is for. On GL and D3D each class has slots of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Class {
    /// Vulkan's push constants.
    PushConstants,
    /// A uniform or constant buffer, or root constants: D3D's `b`.
    Constants,
    /// What shaders only read: a texture, a texel buffer, or D3D's `t`.
    Resource,
    /// A storage buffer, or D3D's `u`.
    Storage,
    /// A storage image or storage texel buffer of GL or Vulkan.
    Image,
    /// GL's atomic counters.
    Counter,
    /// A sampler alone: D3D's `s`.
    Sampler,
}

/// A resource or sampler that shaders can reach.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Binding {
    /// What the slot is for.
    pub class: Class,
    /// The stages that can see it.
    pub stages: Stages,
    /// The descriptor set or register space.
    pub space: u32,
    /// The binding, register or unit.
    pub slot: u32,
    /// On Vulkan, its place in the binding's array.
    pub element: u32,
    /// On GL, the uniform or block that reads this slot.
    pub name: Option<Rc<str>>,
    /// A dynamic offset is included.
    pub view: View,
    /// Alone, or combined with the view.
    pub sampler: Option<Sampler>,
    /// Push constants from offset 0, root constants, or an inline uniform block.
    pub bytes: Option<Rc<[u8]>>,
    /// For each four of `bytes`, the last call that wrote them, if any has.
    #[serde(skip)]
    pub word_origins: Option<Rc<[Option<Origin>]>>,
    /// What shaders may do with a GL image unit. `None` leaves it to the class and the shader.
    pub access: Option<ImageAccess>,
    /// Vulkan leaves it undefined: its set was bound with a layout that does not suit the pipeline, or a later bind.
    pub is_disturbed: bool,
    /// The call that bound it.
    pub origin: Origin,
}

impl Binding {
    pub(crate) fn new(class: Class, stages: Stages, slot: u32, view: View, origin: Origin) -> Self {
        Self {
            class,
            stages,
            space: 0,
            slot,
            element: 0,
            name: None,
            view,
            sampler: None,
            bytes: None,
            word_origins: None,
            access: None,
            is_disturbed: false,
            origin,
        }
    }
}

/// What `glBindImageTexture` allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "the names are the API's own")]
pub enum ImageAccess {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

/// A slot that a GL program reads, and that holds nothing that it can use.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Unsupplied {
    /// What the slot is for.
    pub class: Class,
    /// The unit or binding.
    pub slot: u32,
    /// The uniform or block that reads it.
    pub name: Rc<str>,
    /// Why it is of no use.
    pub cause: Lack,
    /// The texture that is there instead, or null.
    pub resource: ResourceId,
    /// The call that bound that texture, or else the one that chose the slot.
    pub origin: Origin,
}

/// Why a slot gives a shader nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Lack {
    /// Nothing is bound.
    Unbound,
    /// The unit has a texture, but on another target than the sampler's, such as a cube for a `sampler2D`.
    OtherTarget,
    /// Uniforms of two sampler types name the unit, so GL refuses the draw.
    TypeConflict,
    /// The texture's mips or format do not suit its filter, so it samples as opaque black.
    Incomplete,
}
