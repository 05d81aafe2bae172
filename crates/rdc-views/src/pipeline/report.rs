//! A report's sections and rows, as the page and the commands show them.

use std::{collections::BTreeMap, ops::Range};

use rdc_core::{
    ResourceId,
    frame::Eid,
    state::{Class, Origin, Stage},
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Report {
    pub eid: Eid,
    pub name: String,
    /// The previous draw, or the previous dispatch if this is the state for compute.
    pub compared_with: Option<Eid>,
    pub sections: Vec<Section>,
    /// The descriptors that `sections` has no room for. [`Sources::elements`](super::Sources::elements) lists them.
    #[serde(default)]
    pub arrays: Vec<Unlisted>,
    /// What only the GPU knows, or the capture lacks.
    pub notes: Vec<String>,
}

impl Report {
    /// Adds rows at the end of a section.
    pub fn extend(&mut self, subject: Subject, rows: Vec<Row>) {
        match self.sections.binary_search_by_key(&subject, |section| section.subject) {
            Ok(at) => self.sections[at].rows.extend(rows),
            Err(_) if rows.is_empty() => {}
            Err(at) => self.sections.insert(at, Section::new(subject, rows)),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Section {
    pub title: String,
    #[serde(default)]
    pub subject: Subject,
    pub rows: Vec<Row>,
    /// What the action that it is compared with used, and this one does not. `was` says what each held.
    #[serde(default)]
    pub removed: Vec<Row>,
}

impl Section {
    pub(super) fn new(subject: Subject, rows: Vec<Row>) -> Self {
        Self { title: subject.title().into(), subject, rows, removed: Vec::new() }
    }
}

/// What a [`Section`] is about, in the order of a report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Subject {
    #[default]
    Shaders,
    Targets,
    Pass,
    VertexInput,
    Resources,
    Samplers,
    StreamOutput,
    Viewports,
    DepthStencil,
    Blending,
    Rasteriser,
    Multisampling,
    Clearing,
}

impl Subject {
    pub fn title(self) -> &'static str {
        match self {
            Self::Shaders => "Shaders",
            Self::Targets => "Targets",
            Self::Pass => "Pass",
            Self::VertexInput => "Vertex input",
            Self::Resources => "Resources",
            Self::Samplers => "Samplers",
            Self::StreamOutput => "Stream output",
            Self::Viewports => "Viewports",
            Self::DepthStencil => "Depth and stencil",
            Self::Blending => "Blending",
            Self::Rasteriser => "Rasteriser",
            Self::Multisampling => "Multisampling",
            Self::Clearing => "Clearing",
        }
    }

    /// Whether its rows are slots that hold objects, and not fixed-function values.
    pub fn has_objects(self) -> bool {
        self < Self::Viewports
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Row {
    /// A setting, stage or slot.
    pub name: String,
    /// What the shaders call it.
    pub shader_name: Option<String>,
    /// The other names under which they declare the same slot.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// Of a binding.
    pub class: Option<Class>,
    pub resource: Option<Named>,
    /// `resource` holds a shader's code.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_code: bool,
    /// The stage that runs that code.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stage: Option<Stage>,
    pub value: String,
    /// Why a shader that needs this slot gets nothing from it, or not what it declares.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    /// Such as `offset`, `stride` and `mip`, for programs.
    pub numbers: BTreeMap<String, u64>,
    pub set_by: SetBy,
    pub changed: bool,
    /// If it changed, what it was. `None` if it was not there.
    pub was: Option<String>,
    /// It is bound or set, but has no effect on this action.
    pub unused: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Named {
    pub id: ResourceId,
    pub name: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct SetBy {
    /// `None` before the frame.
    pub eid: Option<Eid>,
    pub chunk: u32,
}

impl From<Origin> for SetBy {
    fn from(origin: Origin) -> Self {
        Self { eid: Some(origin.eid).filter(|&eid| eid > 0), chunk: origin.chunk }
    }
}

/// The rest of a long array of descriptors.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Unlisted {
    /// The slot of its first element, or the heap.
    pub name: String,
    /// Their indices in the array.
    pub elements: Range<u32>,
}

/// Some elements of an [`Unlisted`] array that hold something.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Elements {
    pub resources: Vec<Row>,
    pub samplers: Vec<Row>,
    /// The index of the next that holds something, if there is one.
    pub next: Option<u32>,
}

impl Row {
    pub(super) fn new(name: impl Into<String>, value: impl ToString, origin: Origin) -> Self {
        Self { name: name.into(), value: value.to_string(), set_by: origin.into(), ..Self::default() }
    }

    pub(super) fn with<const N: usize>(mut self, numbers: [(&str, u64); N]) -> Self {
        self.numbers.extend(numbers.map(|(name, number)| (name.into(), number)));
        self
    }

    /// Its resource and value on one line.
    pub fn text(&self) -> String {
        match &self.resource {
            Some(resource) if self.value.is_empty() => resource.name.clone(),
            Some(resource) => format!("{}: {}", resource.name, self.value),
            None => self.value.clone(),
        }
    }

    /// Where the slot begins in its `resource`, if that is a buffer.
    pub fn buffer_offset(&self) -> Option<u64> {
        self.resource.as_ref().and(self.numbers.get("offset").copied())
    }

    /// Every name that the shaders have for it.
    pub fn shader_names(&self) -> Option<String> {
        let names: Vec<_> = self.shader_name.iter().chain(&self.aliases).map(String::as_str).collect();
        (!names.is_empty()).then(|| names.join(", "))
    }
}
